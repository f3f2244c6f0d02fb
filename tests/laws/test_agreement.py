"""Law 9: the catalogue equals the clone, the command line equals Python, and the workbook equals the JSON."""

import json
from contextlib import contextmanager
from functools import partial

import ironcalc
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import rcpscan
from fixtures.generated import deadlines, deliveries, law, quotes, rounds
from rcpscan.catalogue import index, tables
from rcpscan.cli import rcpscan as commands
from rcpscan.rules.book import shipped_rulebook
from rcpscan.sources.folders import list_folder
from scripts.catalogue import files_of, measure_round


@contextmanager
def catalogued(clone, folder):
    """With a catalogue that holds this clone as v5.1, in place of the shipped one."""
    publication = shipped_rulebook().publication_named("v5.1")
    folder.mkdir()
    for name, data in files_of({publication: measure_round(list_folder(clone)[0], publication)}).items():
        (folder / name).write_bytes(data)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tables, "FOLDER", folder)
        patch.setattr(index, "_entries", (folder / index.FILE.name).read_bytes)
        index.published_in.cache_clear()
        try:
            yield
        finally:
            index.published_in.cache_clear()


@law
@given(files=rounds(), rows=quotes(), deadline=deadlines, factor=st.sampled_from([1.02, 1.3]))
def test_9_the_catalogue_equals_the_clone(desk, files, rows, deadline, factor):
    desk.clear()
    first = min(name.rpartition("/")[0] for name in files if "/results/" in name)
    files = files | {f"{first}/scaling.json": json.dumps({"scaling_factor": factor})}
    clone = desk.folder(files, "training_results_v5.1")
    with catalogued(clone, desk.root / "catalogue"):
        built_in, read = (desk.summary(source, rows, deadline) for source in ("v5.1", clone))
        plans = [desk.plan(source, rows, deadline).options for source in ("v5.1", clone, ["v5.1", clone])]
    assert built_in.groups_by_id()[first].scaling_factor == factor
    assert [each.model_dump(exclude={"source"}) for each in built_in.groups] == [
        each.model_dump(exclude={"source"}) for each in read.groups
    ]
    assert built_in.decisions == read.decisions
    assert plans[0] == plans[1] == plans[2]


@law
@given(files=rounds(), own=deliveries(), rows=quotes(), deadline=deadlines)
def test_9_the_command_line_equals_python(desk, files, own, rows, deadline):
    desk.clear()
    source, delivery, asked = desk.folder(files), desk.folder(own, "delivery"), desk.asked(rows, deadline)
    for command, arguments, options in (
        ("summary", [source], asked),
        ("plan", [source], asked),
        ("rcp", [source], {}),
        ("check", [source, delivery], {}),
        ("accept", [delivery], {"promised": "llama2_70b_lora=10m", "tolerance": "2%"}),
    ):
        typed = [f"--{name}={value}" for name, value in options.items()]
        done = CliRunner().invoke(commands, [command, *map(str, arguments), *typed, "--format=json"])
        assert done.stdout == getattr(rcpscan, command)(*arguments, **options).to_json()


def recalculated(path, sheet, **inputs):
    """The rows of a sheet, once another program has worked out its formulas from these named cells."""
    book = ironcalc.load_from_xlsx(str(path), "en", "UTC")
    sheets = [each["name"] for each in book.get_worksheets_properties()]
    for defined in book.get_defined_name_list():
        if (name := defined["name"]) in inputs:
            where, column, row = defined["formula"].split("$")
            place = sheets.index(where.strip("='!")), int(row), ironcalc.column_number_from_name(column)
            book.update_cell_with_number(*place, inputs.pop(name))
    assert not inputs
    book.evaluate()
    at = sheets.index(sheet)
    rows = [[book.get_cell_value(at, row, column) for column in range(1, 8)] for row in range(1, 120)]
    header = next(row for row in rows if "Cost per run" in row)
    return [dict(zip(header, row, strict=True)) for row in rows[rows.index(header) + 1 :] if row[2]]


@partial(law, share=15)
@given(files=rounds(), rows=quotes(), deadline=deadlines, later=deadlines, used=st.sampled_from([0.2, 0.95]))
def test_9_the_workbook_equals_the_json(desk, files, rows, deadline, later, used):
    desk.clear()
    # The same offer from another vendor makes a tie.
    source, rows = desk.folder(files), [*rows, *(row._replace(vendor=f"Also {row.vendor}") for row in rows)]
    rcpscan.plan(source, out=desk.root / "plan", **desk.asked(rows, deadline))
    plan = desk.plan(source, rows, later, utilisation=used)
    is_used = any(each.offer and each.offer.is_held for each in plan.options)
    inputs = {"deadline": later} | ({"utilisation": used} if is_used else {})
    cells = recalculated(desk.root / "plan" / "report.xlsx", "Cost", **inputs) if plan.options else []
    by_label = {row["Option"].removesuffix(" (predicted)"): row for row in cells}
    assert {
        label: (row["Cost per run"] or 0, row["Choice"] == "choice") for label, row in by_label.items()
    } == {each.label: (pytest.approx(each.cost or 0), each.recommended) for each in plan.options}
    rcpscan.report(source, desk.root / "report", formats="xlsx", **desk.asked(rows, deadline))
    stored = json.loads((desk.root / "report" / "results.json").read_text())["groups"]
    cells = recalculated(desk.root / "report" / "report.xlsx", "Cost")
    assert [row["Cost per run"] or 0 for row in cells] == pytest.approx(
        [each["cost_mean"] or 0 for each in stored]
    )
