"""Which logged values are settings of a run, and how much of them a report may show."""

import hashlib
import re
from functools import lru_cache
from typing import Literal

from rcpscan.records.base import Scalar
from rcpscan.records.groups import PRECISION

# These may be logged at any time. Others count only before run_start, as what follows is measurement.
_CERTAIN = re.compile(
    rf"^((lars_|sgd_)?opt_|lora_|number_of_(ranks|nodes)$)|{PRECISION.pattern}|parallel"
    r"|^(accelerators_per_node|world_size|gradient_accumulation_steps|micro_batch_size|config_filename)$"
)
_LIKELY = re.compile(
    r"learning_rate|(^|_)lr(_|$)|batch|optimi[sz]er|schedul|decay|warmup|dropout|gpus|nodes|ranks"
)
# These differ from run to run, describe the data and not a choice, or are nobody's business.
_NO_SETTING = re.compile(
    r"seed|^submission_|^(cache_clear|weights_initialization|tracked_stats|train_loss|train_samples"
    r"|target_accuracy|epoch_count|first_epoch_num|status|(local_|global_|node_)?rank)$"
    r"|(^|_)(id|pid|port|time|timestamp|seconds|date|host|hostname|nodelist|job|run|checkpoint|resumed?"
    r"|path|dir|file|url|user|token|key|secret|password|auth)(_|$)"
)
_PLAIN_WORDS = re.compile(r"[\w .,+-]{1,80}")


@lru_cache(maxsize=4096)
def certainty(key: str) -> Literal["certain", "likely", "possible"] | None:
    """How surely a key of this name is a choice that the job's author made."""
    name = key.casefold()
    if _NO_SETTING.search(name) or not _PLAIN_WORDS.fullmatch(name):
        return None
    return "certain" if _CERTAIN.search(name) else "likely" if _LIKELY.search(name) else "possible"


def division_of(text: str) -> str:
    name = text.strip().casefold()
    return "closed" if name == "close" else name


def setting_of(key: str, value: object) -> Scalar | None:
    """Free text is where paths, names and tokens would reach a report, so only its digest is kept."""
    if isinstance(value, int | float):
        return value if abs(value) < 1e18 else None
    if value is None or isinstance(value, dict):
        return None
    text = ", ".join(map(str, value)) if isinstance(value, list) else str(value).strip()
    if "/" in text or "\\" in text or not text:
        return None
    if certainty(key) != "possible" and _PLAIN_WORDS.fullmatch(text):
        return text
    return f"#{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:6]}"
