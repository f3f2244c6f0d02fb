"""Write rcpscan/rules/rcp_tables.json from the installed mlperf-logging: `python -m scripts.rcp_tables`."""

import json
from importlib.metadata import version
from importlib.resources import files

from rcpscan.rules.book import SHIPPED, shipped_rulebook


def tables_text() -> str:
    """One line a table, with its figures and none of its text."""
    lines = []
    for rules in shipped_rulebook().rows:
        folder = files("mlperf_logging") / "rcp_checker" / f"{rules.suite.lower()}_{rules.round}.0"
        path = folder / f"rcps_{rules.name}.json"
        if path.is_file():
            lists = {entry["BS"]: entry[rules.rcp_list] for entry in json.loads(path.read_bytes()).values()}
            figures = json.dumps(lists, sort_keys=True, separators=(",", ":"))
            lines.append(f'"{rules.suite} {rules.round} {rules.model}": {figures}')
    tables = ",\n".join(lines)
    return f'{{"origin": "mlperf-logging {version("mlperf-logging")}", "tables": {{\n{tables}\n}}}}\n'


if __name__ == "__main__":
    (SHIPPED / "rcp_tables.json").write_text(tables_text(), encoding="ascii")
