"""What a long price list adds to `plan`: `python -m benchmarks.price_lists`. Every list is synthetic."""

import random
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import xlsxwriter

from benchmarks.measuring import Case, Measurement, measure
from fixtures.price_lists import SKYPILOT, save_text

Rows = Iterator[list[object]]
CHIPS = ("B200", "H100", "H200", "MI300X", "GB200", "A100-80GB", "L4", "T4")
PLAN = ("plan", "--benchmark", "llama2_70b_lora", "--utilisation", "70%", "--electricity", 0.2, "--pue", 1.3)
REPEATS = 3


def catalogue(count: int, chance: random.Random) -> Rows:
    """Unlike a real one, it has a GPU in every row."""
    yield SKYPILOT.strip().split(",")
    for row in range(count):
        chip, gpus = chance.choice(CHIPS), chance.choice([1, 2, 4, 8])
        price = round(gpus * chance.uniform(2, 9), 4)
        yield [
            f"{chip}-{gpus}-v{row % 20}",
            chip,
            gpus,
            16 * gpus,
            200,
            price,
            f"r-{row % 97}",
            "",
            price / 4,
        ]


def vendors(how_many: int) -> Callable[[int, random.Random], Rows]:
    def rows(count: int, chance: random.Random) -> Rows:
        yield ["vendor", "accelerator", "gpus", "price", "region"]
        for row in range(count):
            price = f"${chance.uniform(20, 70):.2f}"
            yield [f"Cloud {row % how_many}", chance.choice(CHIPS), 8, price, f"r-{row % 97}"]

    return rows


def bids(count: int, chance: random.Random) -> Rows:
    yield ["vendor", "accelerator", "gpus", "purchase", "support", "years", "kw"]
    for row in range(count):
        gpus = 8 * chance.randint(1, 8)
        yield [f"Vendor {row}", "B200", gpus, gpus * chance.randint(40_000, 60_000), 10_000, 4, gpus * 2]


def saved(path: Path, rows: Rows) -> Path:
    if path.suffix == ".csv":
        return save_text(path, rows)
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    return path


def planned(*words: object) -> Measurement:
    return measure(Case((sys.executable, "-m", "rcpscan", *PLAN, *words)), REPEATS)


def main() -> None:
    alone = planned("--price", 5)
    print(f"`plan` with no list takes {alone.seconds:.2f} s and {alone.megabytes:.0f} MB.\n")
    print("| List | Rows | Adds | Ten times the rows add | In all | Times as long |\n" + "| --- " * 6 + "|")
    lists = [
        ("SkyPilot's columns", "vms.csv", catalogue, 5000),
        ("50 vendors", "a.csv", vendors(50), 5000),
        ("50 vendors, in a workbook", "a.xlsx", vendors(50), 5000),
        ("A vendor for each row", "a.csv", vendors(10**9), 5000),
        ("Bids", "a.csv", bids, 500),
    ]
    with tempfile.TemporaryDirectory() as folder:
        for title, name, make, count in lists:
            small, large = (
                planned("--prices", saved(Path(folder, name), make(rows, random.Random(1))))
                for rows in (count, 10 * count)
            )
            added = " | ".join(f"{each.seconds - alone.seconds:.2f} s" for each in (small, large))
            ratio = large.seconds / small.seconds
            print(f"| {title} | {count:,} | {added} | {large.megabytes:.0f} MB | {ratio:.1f} |", flush=True)


if __name__ == "__main__":
    main()
