"""How every stored JSON file is written and read."""

import json
from collections.abc import Iterator
from pathlib import Path

from pydantic_core import to_json

from rcpscan import limits
from rcpscan.files import read_text
from rcpscan.records.base import Record, parse_json


def dump(record: Record) -> str:
    return "".join(pieces_of(record))


def pieces_of(record: Record) -> Iterator[str]:
    """JSON with one entry of each top-level list a line, so that diffs stay readable."""
    for index, (key, value) in enumerate(record):
        yield f"{',' if index else '{'}\n  {json.dumps(key)}: "
        if isinstance(value, list) and value:
            yield from (f"{',' if place else '['}\n    {_text(item)}" for place, item in enumerate(value))
            yield "\n  ]"
        else:
            yield _text(value)
    yield "\n}\n"


def _text(value: object) -> str:
    return value.model_dump_json() if isinstance(value, Record) else to_json(value).decode()


def read_json_file(path: Path) -> dict[str, object]:
    return parse_json(read_text(path, limits.RESULTS_FILE_BYTES), path, "Restore or rewrite the file.")
