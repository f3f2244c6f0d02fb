"""What one would write without rcpscan. `python -m benchmarks.baselines NAME FOLDER`."""

import hashlib
import json
import sys
from pathlib import Path


def official_parser(folder: Path) -> None:
    """First crossings of the DLRMv4 logs with mlperf-logging's parser."""
    from mlperf_logging.compliance_checker.mlp_parser import parse_file

    for path in folder.rglob("*.log"):
        lines, _ = parse_file(str(path), "6.1.0")
        start = next(line.timestamp for line in lines if line.key == "run_start")
        crossing = next(line for line in lines if line.key == "eval_accuracy" and line.value["value"] >= 0.75)
        print(path.name, (crossing.timestamp - start) / 60_000)


def plain_script(folder: Path) -> None:
    """Hash each log of a round, and call json.loads on each event line."""
    for path in folder.rglob("result_*.txt"):
        data = path.read_bytes()
        events = []
        for line in data.splitlines():
            if b":::MLLOG" in line:
                try:  # noqa: SIM105  suppress() would slow the alternative down
                    events.append(json.loads(line.partition(b":::MLLOG")[2]))
                except ValueError:
                    pass
        print(hashlib.sha256(data).hexdigest(), len(events))


if __name__ == "__main__":
    {"official_parser": official_parser, "plain_script": plain_script}[sys.argv[1]](Path(sys.argv[2]))
