"""What the commands print, word for word. `RCPSCAN_TEST_UPDATE=1 pytest tests/golden` rewrites the files."""

import os
from pathlib import Path

import pytest

from fixtures.scenes import SOURCES

CASES = {
    "summary-logs": ("summary sizes --gpus 1024=4 --gpus 2048=8 --price 2.50 --deadline 30m", 0),
    "summary-round": ("summary synthetic_v5.1 --prices prices.toml --deadline 30m", 0),
    "check": ("check sizes slower", 1),
    "rcp-logs": ("rcp demo", 0),
    "rcp-round": ("rcp synthetic_v5.1", 0),
}


@pytest.mark.parametrize("name", CASES)
def test_output(name, cli, folder):
    for source, files in SOURCES.items():
        folder(files, source)
    folder({"prices.toml": 'currency = "EUR"\nX1 = 4\nY2 = 9'}, ".")
    command, status = CASES[name]
    done = cli(*command.split(), status=status, env={"COLUMNS": "100"})
    printed = f"$ rcpscan {command}\n{done.stdout}--- standard error\n{done.stderr}"
    path = Path(__file__).with_name(f"{name}.txt")
    if os.environ.get("RCPSCAN_TEST_UPDATE"):
        path.write_text(printed, encoding="utf-8")
    assert printed == path.read_text(encoding="utf-8")
