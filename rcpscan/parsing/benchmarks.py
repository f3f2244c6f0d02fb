"""The benchmarks of MLPerf Training v4.0 to v6.1, one row each."""

import operator
from dataclasses import dataclass, replace
from typing import Literal

ROUNDS = ("4.0", "4.1", "5.0", "5.1", "6.0", "6.1")
_COMPARE = {">=": operator.ge, ">": operator.gt, "<=": operator.le}
_INFINITY = float("inf")


@dataclass(frozen=True)
class Target:
    metric: str
    comparison: Literal[">=", ">", "<="]
    value: float
    floor: float = -_INFINITY
    """The rules take a value at or under this for a broken evaluation."""

    def met_by(self, value: float) -> bool:
        return self.floor < value < _INFINITY and _COMPARE[self.comparison](value, self.value)

    def __str__(self) -> str:
        return f"{self.metric} {self.comparison.replace('>=', '≥').replace('<=', '≤')} {self.value:.10g}"


@dataclass(frozen=True)
class Benchmark:
    name: str
    title: str
    first_round: str = ""
    last_round: str = ""
    targets: tuple[Target, ...] = ()
    """Several are logged apart, told by `metadata.metric`, and must hold at the same progress."""
    runs_required: int | None = None
    progress_key: str | None = "samples_count"
    unit: str = "samples"
    runs_dropped: int = 1
    aliases: tuple[str, ...] = ()
    formerly: str | None = None
    evaluated_offline: bool = False
    rcp_list: str = "Epochs to converge"
    rcp_slack: int = 0
    first_evaluation: tuple[int, int, int] | None = None
    """(a, b, c): submissions skip evaluations before (a * batch size + b) // c samples."""

    @property
    def rounds(self) -> list[str]:
        return [name for name in ROUNDS if self.first_round <= name <= self.last_round]

    @property
    def family(self) -> str:
        """One name for a benchmark that was renamed between rounds."""
        return self.formerly or self.name

    @property
    def target_text(self) -> str | None:
        return " and ".join(map(str, self.targets)) or None

    def judged_at(self, value: float | None, direction: str | None) -> "Benchmark":
        """The row with the user's target in place of its own."""
        if value is None or len(self.targets) > 1 or not (self.targets or direction):
            return self
        if not self.targets:
            return replace(self, targets=(Target("quality", ">=" if direction == "higher" else "<=", value),))
        own = self.targets[0]
        floor = own.floor if value > own.floor else -_INFINITY
        return replace(self, targets=(replace(own, value=value, floor=floor),))


def _at_least(metric: str, value: float) -> tuple[Target, ...]:
    return (Target(metric, ">=", value),)


def _at_most(metric: str, value: float, floor: float = 0.0) -> tuple[Target, ...]:
    return (Target(metric, "<=", value, floor),)


_EPOCHS = ("epoch_num", "epochs")
_SAMPLES_LIST = "samples to converge"

# fmt: off
BENCHMARKS = (
    Benchmark("resnet", "ResNet-50", "4.0", "4.0", _at_least("accuracy", 0.759), 5, *_EPOCHS),
    Benchmark("unet3d", "3D U-Net", "4.0", "4.0", _at_least("DICE", 0.908), 40, "epoch_num", runs_dropped=4),
    Benchmark("gpt3", "GPT-3 175B", "4.0", "4.1", _at_most("log perplexity", 2.69, 2.6), 3,
              "epoch_num", "tokens"),
    Benchmark("bert", "BERT", "4.0", "5.0", _at_least("accuracy", 0.72), 10, "epoch_num"),
    Benchmark("stable_diffusion", "Stable Diffusion v2", "4.0", "5.0",
              _at_most("FID", 90.0) + _at_least("CLIP", 0.15), 10, evaluated_offline=True),
    Benchmark("ssd", "RetinaNet", "4.0", "4.1", _at_least("mAP", 0.34), 5, *_EPOCHS),
    Benchmark("retinanet", "RetinaNet", "5.0", "5.1", _at_least("mAP", 0.34), 5, *_EPOCHS, formerly="ssd"),
    Benchmark("dlrm_dcnv2", "DLRM-DCNv2", "4.0", "6.0", _at_least("AUC", 0.80275), 10, *_EPOCHS),
    Benchmark("gnn", "R-GAT", "4.0", "4.1", _at_least("accuracy", 0.72), 10, *_EPOCHS),
    Benchmark("rgat", "R-GAT", "5.0", "5.1", _at_least("accuracy", 0.72), 10, *_EPOCHS, formerly="gnn"),
    Benchmark("llama2_70b_lora", "Llama 2 70B LoRA", "4.0", "6.1", _at_most("loss", 0.925), 10,
              rcp_list=_SAMPLES_LIST),
    Benchmark("llama31_405b", "Llama 3.1 405B", "5.0", "6.0", _at_most("log perplexity", 5.6), 3,
              rcp_slack=46080),
    Benchmark("llama31_8b", "Llama 3.1 8B", "5.1", "6.1", _at_most("log perplexity", 3.3), 10),
    Benchmark("flux1", "FLUX.1", "5.1", "6.1", _at_most("loss", 0.586), 10, rcp_list=_SAMPLES_LIST),
    Benchmark("gpt_oss_20b", "GPT-OSS 20B", "6.0", "6.1", _at_most("log perplexity", 3.34), 10),
    Benchmark("deepseekv3_671b", "DeepSeek-V3 671B", "6.0", "6.1", _at_most("log perplexity", 3.6), 3),
    Benchmark("qwen35_397b_grpo", "Qwen3.5 397B GRPO", "6.1", "6.1", (Target("accuracy", ">", 0.69),), 3),
    Benchmark("dlrmv4", "DLRMv4", "6.1", "6.1", _at_least("AUC", 0.75), 10, aliases=("hstu",),
              first_evaluation=(4480, 135331840, 3)),
)
# fmt: on

_BY_NAME = {name: row for row in BENCHMARKS for name in (row.name, *row.aliases)}


def find_benchmark(name: str) -> Benchmark:
    """The row of that name or alias; for an unknown name, a row with no target and no rounds."""
    known = _BY_NAME.get(name.strip().casefold().replace("-", "_"))
    return known or Benchmark(name, name, progress_key=None)
