"""Fuzz the loaders with atheris: `python -m benchmarks.fuzz log|study|results|prices -max_total_time=120`.

Any exception but RcpscanError is a crash. It makes no request.
"""

import os
import random
import re
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris

from fixtures import logs

with atheris.instrument_imports(include=["rcpscan"]):
    from rcpscan.commands.summary import summary
    from rcpscan.errors import RcpscanError
    from rcpscan.reports.summary import report_document
    from rcpscan.sources.resolver import Resolver
    from rcpscan.store.json import dump
    from rcpscan.writers.markdown import write_markdown

_STUDY = """source = "logs"
price = "2,50"
deadline = "1h30"
billing = "1m"
target = 0.7
round = "6.1"
benchmark = ["hstu"]
[gpus]
1024 = 4
[prices]
synthetic = 2
[[groups]]
batch_size = 2048
gpus = 8
"""
_PRICED = 'source = "v5.1"\nprices = "prices.csv"\nutilisation = 0.7\nelectricity = 0.2\npue = 1.3'
_PRICES = [
    "In EUR\nvendor,gpu,gpus,price,per GPU,term,date,notes\nA,X1,8,$16/h,2,3-year "
    "reserved,2026-01-02,per node\n",
    "vendor,gpu,gpus,purchase (kEUR),support (%),years,kw\nA,DGX B200,8,400,2.5,36 months,14 kW\n",
    "InstanceType,AcceleratorName,AcceleratorCount,Price,Region\n,H100,8,79,r\na3-highgpu-8g,,,9,r\n",
]
_VALUE = re.compile(rb'(?<=[:=]) ?(?:"[^"]*"|[-\w.]+|\[[^][]*\])')
_ODD_VALUES = b'0 -1 1 1e-300 1e-11 1e17 1e308 NaN null true "" "x" "\\u0000" [] {} 0.75'.split()
_ODD_VALUES += [b"9" * 23, b"9" * 400]


def mutate(data: bytes, most: int, seed: int) -> bytes:
    """Random bytes rarely stay valid JSON or TOML, so most mutations swap one value or line."""
    chance, values, lines = random.Random(seed), list(_VALUE.finditer(data)), data.splitlines(keepends=True)
    if not values or chance.random() < 0.2:
        return atheris.Mutate(data, most)
    if chance.random() < 0.3:
        lines[chance.randrange(len(lines))] = chance.choice([b"", *lines])
        return b"".join(lines)[:most]
    old, new = chance.choice(values), chance.choice([chance.choice(_ODD_VALUES), chance.choice(values)[0]])
    return (data[: old.start()] + new + data[old.end() :])[:most]


def main(kind: str, flags: list[str]) -> None:
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        os.environ["RCPSCAN_CACHE_DIR"] = str(work / "cache")
        logs.write(work / "logs", logs.scaling_set(2))
        logs.write(work, {"study.toml": _STUDY, "priced.toml": _PRICED})
        logs.write(
            work / "v5.1", logs.result("A", "one", [10, 11, 12]) | logs.result("A", "two", [6, 7, 8], nodes=2)
        )
        target, source, seeds = {
            "log": (
                "fuzzed.log",
                "fuzzed.log",
                [
                    logs.log(seed=7, status="success"),
                    logs.log(benchmark="stable_diffusion"),
                    logs.log(seed=1) + logs.log(seed=2, batch=2048),
                ],
            ),
            "prices": ("prices.csv", "priced.toml", _PRICES),
            "study": ("study.toml", "study.toml", [_STUDY]),
            "results": (
                "r.json",
                "r.json",
                [dump(summary(work / each, {}, Resolver())[0]) for each in ("study.toml", "v5.1")],
            ),
        }[kind]
        logs.write(work / "corpus", {str(index): text for index, text in enumerate(seeds)})

        def attempt(data: bytes) -> None:
            (work / target).write_bytes(data)
            for options in ({}, {"gpus": "8", "deadline": "1h"}):
                with suppress(RcpscanError):
                    results = summary(work / source, options, Resolver(offline=True))[0]
                    write_markdown(report_document(results))
                    type(results).model_validate_json(dump(results))

        atheris.Setup(
            [sys.argv[0], str(work / "corpus"), "-max_len=40000", *flags], attempt, custom_mutator=mutate
        )
        atheris.Fuzz()


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
