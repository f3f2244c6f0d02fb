"""The runs of one configuration, and what is known of the system behind them."""

from typing import Literal

from rcpscan.model.base import Count, Factor, Figure, Number, Positive, Record, Scalar
from rcpscan.model.runs import Phases

Verdict = Literal["pass", "fail", "missing"]
AuditOutcome = Literal["equal", "part of the list", "differs", "not in the table"]


class RcpTest(Record):
    """A group held against a reference convergence table, in the group's progress unit."""

    table: str | None = None
    table_origin: str | None = None
    reason: str
    mean: Figure | None = None
    reference_batch_size: Count | None = None
    reference_mean: Figure | None = None
    reference_deviation: Figure | None = None
    bound: Figure | None = None
    margin: Figure | None = None
    norm_factor: Figure | None = None


class Audit(Record):
    """A group's first crossings beside the table's list for its batch size."""

    group: str
    outcome: AuditOutcome
    logged: Count
    listed: Count
    only_in_logs: list[Number]
    only_in_table: list[Number]


class Group(Record):
    id: str
    benchmark: str
    target: str | None = None
    progress_unit: str = "samples"
    platform: str | None = None
    batch_size: Count | None = None
    gpus: Count | None = None
    gpus_origin: str | None = None
    accelerator: str | None = None
    hyperparameters: dict[str, Scalar] = {}

    org: str | None = None
    system: str | None = None
    round: str | None = None
    round_origin: str | None = None
    division: str | None = None
    availability: str | None = None
    system_name: str | None = None
    accelerators_per_node: Count | None = None
    cpu: str | None = None
    framework: str | None = None
    system_fingerprint: str | None = None

    runs: Count
    converged: Count
    samples_min: Number | None = None
    samples_mean: Number | None = None
    samples_max: Number | None = None
    samples_cv: Figure | None = None
    samples_low: Figure | None = None
    samples_high: Figure | None = None
    minutes_min: Positive | None = None
    minutes_mean: Positive | None = None
    minutes_max: Positive | None = None
    minutes_cv: Figure | None = None
    minutes_low: Figure | None = None
    minutes_high: Figure | None = None
    first_evaluation: Number | None = None
    evaluation_interval: Number | None = None
    phases: Phases | None = None
    no_phases_because: str | None = None

    runs_required: Count | None = None
    too_few_runs: bool = False
    runs_slowest: Count | None = None
    score_raw_minutes: Positive | None = None
    scaling_factor: Positive | None = None
    score_minutes: Positive | None = None
    energy_joules: Figure | None = None
    rcp_verdict: Verdict | None = None
    rcp: RcpTest | None = None

    # From here on: set by analysis.derive from the fields above and the settings.
    label: str = ""
    withheld_because: str | None = None
    no_interval_because: str | None = None
    minutes_p90: Figure | None = None
    gpu_minutes_mean: Figure | None = None
    gpu_minutes_low: Figure | None = None
    gpu_minutes_high: Figure | None = None
    samples_per_gpu_second: Figure | None = None
    speedup: Factor | None = None
    speedup_low: Factor | None = None
    speedup_high: Factor | None = None
    efficiency: Figure | None = None
    gpu_minutes_ratio: Figure | None = None
    gpu_minutes_ratio_low: Figure | None = None
    gpu_minutes_ratio_high: Figure | None = None
    price: Figure | None = None
    billed_gpu_hours: Figure | None = None
    cost_mean: Figure | None = None
    met_deadline: Count | None = None
    fits_deadline: bool | None = None
    recommended: bool = False
    rank: Count | None = None
    p_previous: Figure | None = None
    tied_with_previous: bool | None = None
    pareto: bool | None = None
    pareto_by_cost: bool | None = None

    @property
    def is_result(self) -> bool:
        """Whether this is a submission of a results round, which is judged by its score."""
        return self.system is not None

    @property
    def minutes(self) -> float | None:
        """The time that costs and ratios rest on."""
        return self.score_minutes if self.is_result else self.minutes_mean

    @property
    def hardware(self) -> str:
        return self.accelerator or self.platform or "unnamed hardware"

    def underived(self) -> "Group":
        fields = list(Group.model_fields)
        return Group(**{name: getattr(self, name) for name in fields[: fields.index("label")]})
