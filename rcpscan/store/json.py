"""How every stored JSON file is written and read."""

import json
from pathlib import Path

from pydantic_core import to_json

from rcpscan import limits
from rcpscan.files import read_text
from rcpscan.records.base import Record, parse_json


def dump(record: Record) -> str:
    """JSON with one entry of each top-level list a line, so that diffs stay readable."""
    entries = []
    for key, value in record:
        if isinstance(value, list) and value:
            body = "[\n" + ",\n".join(f"    {_text(item)}" for item in value) + "\n  ]"
        else:
            body = _text(value)
        entries.append(f"  {json.dumps(key)}: {body}")
    return "{\n" + ",\n".join(entries) + "\n}\n"


def _text(value: object) -> str:
    return value.model_dump_json() if isinstance(value, Record) else to_json(value).decode()


def read_json_file(path: Path) -> dict[str, object]:
    return parse_json(read_text(path, limits.RESULTS_FILE_BYTES), path, "Restore or rewrite the file.")
