"""What differs between two groups apart from their speed."""

from collections.abc import Iterator

from rcpscan.analysis.check.matches import RunMatch
from rcpscan.analysis.scaling import shown
from rcpscan.records.checks import Difference
from rcpscan.records.groups import PRECISION, Group
from rcpscan.text import counted, listed


def _facts(group: Group) -> dict[str, object]:
    system, statistics, score = group.system, group.statistics, group.score
    return {
        "Platform": group.setup.platform,
        "GPU count": system.gpus,
        "Accelerator": system.accelerator,
        "Global batch size": group.setup.batch_size,
        "Submitter": system.org,
        "System folder": system.system,
        "Accelerators a node": system.accelerators_per_node,
        "Processor": system.cpu,
        "Division": group.setup.division,
        "Availability": system.availability,
        "Framework": system.framework,
        "Evaluation schedule: first evaluation": statistics.first_evaluation,
        "Evaluation schedule: interval": statistics.evaluation_interval,
        # A factor that rcpscan worked out moves with every run.
        "The scaling factor": None if score.scaling_origin == "RCP test" else score.scaling_factor,
    }


def _text(value: object) -> str:
    return shown(int(value) if isinstance(value, float) and value.is_integer() else value)


def differences_between(old: Group, new: Group) -> list[Difference]:
    """Precision first, then the system, then the other settings."""
    # A fact that one side does not know has not changed.
    facts = [
        Difference(kind="system", name=name, before=_text(was), after=_text(now))
        for (name, was), now in zip(_facts(old).items(), _facts(new).values(), strict=True)
        if None not in (was, now)
    ]
    was, now = old.setup.hyperparameters, new.setup.hyperparameters
    settings = [
        Difference(
            kind="precision" if PRECISION.search(name.casefold()) else "setting",
            name=name,
            before=_text(was.get(name)),
            after=_text(now.get(name)),
        )
        for name in sorted(was.keys() | now.keys())
        # What differs from run to run in the baseline differs in any new run too.
        if was.get(name) != "varies"
    ]
    found = [each for each in facts + settings if each.before.casefold() != each.after.casefold()]
    return sorted(
        found, key=lambda each: (each.kind != "precision", "not logged" in (each.before, each.after))
    )


def provenance_changes(old: Group, new: Group, match: RunMatch) -> Iterator[str]:
    differences = differences_between(old, new)

    def of_kind(kind: str) -> str:
        return listed((f"{d.name} {d.before} to {d.after}" for d in differences if d.kind == kind), 5)

    if precision := of_kind("precision"):
        yield f"Precision changed: {precision}."
    yield from (f"{d.name} changed from {d.before} to {d.after}." for d in differences if d.kind == "system")
    if len({old.system.system_fingerprint, new.system.system_fingerprint} - {None}) > 1:
        yield "The system description changed."
    if settings := of_kind("setting"):
        yield f"Hyperparameters changed: {settings}."
    if match.bytes_only:
        yield f"{counted(len(match.bytes_only), 'log')} changed in bytes only, with the same measurements."
    # A fresh set replaces every run and may use the seeds again. One that keeps its start was edited.
    starts = {(run.seed, run.started_ms) for run in old.runs}
    if edited := [
        run for run in match.remeasured if match.shares_runs or (run.seed, run.started_ms) in starts
    ]:
        yield f"{counted(len(edited), 'run')} kept the seed but changed the measurements."
    if match.removed and match.shares_runs:
        yield f"{counted(len(match.removed), 'run')} of the baseline went missing."
