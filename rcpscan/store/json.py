"""How every stored JSON file is written and read."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from rcpscan import limits
from rcpscan.files import read_text
from rcpscan.records.base import Record, parse_json, refuse_newer, validate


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


def load_record[R: Record](model: type[R], path: Path, advice: str, data: dict[str, Any] | None = None) -> R:
    """A record whose first field is its format's version. `data` is the file's, if that has been read."""
    data = read_json_file(path) if data is None else data
    key, field = next(iter(model.model_fields.items()))
    refuse_newer(data, key, field.default, path)
    return validate(model, data, path, advice)
