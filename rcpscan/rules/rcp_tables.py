"""The reference convergence points of every round, from rcp_tables.json."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from rcpscan.rules.benchmarks import Rules

FILE = Path(__file__).with_suffix(".json")
Lists = dict[int, list[float]]
"""For each batch size, the progress that each reference run needed."""


@cache
def _tables() -> Any:
    return json.loads(FILE.read_bytes())


def tables_version() -> str:
    return str(_tables()["origin"])


def official_lists(rules: Rules) -> Lists:
    """Empty where the round has no table for the model."""
    lists = _tables()["tables"].get(f"{rules.suite} {rules.round} {rules.model}", {})
    return {int(batch_size): values for batch_size, values in lists.items()}
