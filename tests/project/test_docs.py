"""The commands and code that the docs and `--help` show are run, and print what a `text` block shows."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import rcpscan
from fixtures.price_lists import SKYPILOT
from rcpscan.cli import rcpscan as commands

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
REPORT = ROOT / "reports" / "dlrmv4"
BLOCK = re.compile(r"(?:<!-- file: (\S+) -->\n)?```(\w+)\n(.*?)```", re.S)


@pytest.fixture
def shell(tmp_path, upstream, dlrmv4, unpacked):
    upstream.publish({"catalogs/v8/synthetic/vms.csv": f"{SKYPILOT}big,B200,8,160,1792,46,north,,"}, "prices")
    (tmp_path / "rcp_logs").symlink_to(dlrmv4)
    (tmp_path / "training_results_v5.1").symlink_to(unpacked / "training_results_v5.1")

    def run(*command):
        path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
        done = subprocess.run(command, cwd=tmp_path, env=os.environ | path, capture_output=True, text=True)
        assert done.returncode == 0, f"{command[-1]}\n{done.stderr}"
        return " ".join(done.stdout.split())

    return run


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if re.search("```(sh\nrcpscan|python)", page.read_text())],
    ids=lambda page: page.name,
)
def test_what_a_page_shows_runs(page, shell, tmp_path, request):
    printed = None
    for name, language, text in BLOCK.findall(page.read_text()):
        if name:
            (tmp_path / name).write_text(text)
        elif language == "python":
            printed = shell(sys.executable, "-c", text)
        elif language == "text":
            assert [line for line in text.splitlines() if " ".join(line.split()) not in printed] == []
        elif text.startswith("rcpscan"):
            if "ml-100k" in text and not (tmp_path / "ml-100k.inter").exists():
                (tmp_path / "ml-100k.inter").symlink_to(request.getfixturevalue("movielens"))
            if "bpr" in text:
                request.getfixturevalue("bpr")
            printed = shell("bash", "-ec", text)


def test_the_examples_in_help_run(shell, tmp_path):
    (tmp_path / "baseline.json").write_bytes((REPORT / "results.json").read_bytes())
    for command in (commands, *commands.commands.values()):
        shell("bash", "-ec", command.help.partition("Example:")[2])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r'(?:\]\(|src=")(?!https:)([^)#"]+)', page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_committed_report_is_current(upstream, tmp_path):
    assert rcpscan.verify(REPORT).differences == []
    rcpscan.report("dlrmv4", tmp_path, formats="md")
    assert (tmp_path / "report.md").read_bytes() == (REPORT / "report.md").read_bytes()


def test_the_committed_plan_is_current(tmp_path):
    rcpscan.plan(ROOT / "reports" / "plan.toml", out=tmp_path)
    assert (tmp_path / "report.md").read_bytes() == (ROOT / "reports" / "plan" / "report.md").read_bytes()


def test_the_readme_repeats_the_reports_table():
    table = re.search(r"\| Size .*?\n\n", (REPORT / "report.md").read_text(), re.S)[0]
    assert table in (ROOT / "README.md").read_text()
