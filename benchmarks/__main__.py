"""Time every command and its Python twin, beside the alternatives. Prints Markdown tables."""

import argparse
import os
import shutil
import sys
from functools import cache, partial
from pathlib import Path

import rcpscan
from benchmarks.inputs import prepare
from benchmarks.measuring import Case, Measurement, measure
from fixtures.github import GitHub

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("data", type=Path, help="the folder of real logs")
parser.add_argument("work", type=Path, help="a folder for 6 GB of generated inputs")
parser.add_argument("--official", action="store_true", help="also run the official summarizer: minutes")
parser.add_argument("--clones", type=Path, help="a folder of clones of rounds, to time each")
parser.add_argument("--only", choices=["commands", "targets", "rounds", "limits"])
parser.add_argument("--repeats", type=int, default=5)
arguments = parser.parse_args()

WORK = arguments.work.resolve()
DLRMV4 = arguments.data / "training" / "recommendation" / "rcp_logs"
ROUND = WORK / "real" / "training_results_v5.1"
LORA = ROUND / "Dell" / "results" / "1xXE9680Lx8B200-SXM-180GB" / "llama2_70b_lora"
DELIVERY = WORK / "delivery"
OUT = WORK / "out"
os.environ["RCPSCAN_CACHE_DIR"] = str(WORK / "cache")
empty_cache = partial(shutil.rmtree, WORK / "cache", ignore_errors=True)


@cache
def measured(case: Case) -> Measurement:
    return measure(case, arguments.repeats)


def cli(*words: object, **options: object) -> Case:
    return Case((sys.executable, "-m", "rcpscan", *words), **options)


def api(call: str, **options: object) -> Case:
    imports = "import rcpscan.recs" if ".recs." in call else "import rcpscan"
    return Case((sys.executable, "-c", f"{imports}; {call}"), **options)


def module(*words: object) -> Case:
    return Case((sys.executable, "-m", *words))


def shown(case: Case) -> str:
    return "{:.2f} s, {:.0f} MB".format(*measured(case))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*titles: str) -> None:
    print()
    row(*titles)
    row(*["---"] * len(titles))


def commands() -> None:
    sources = [str(WORK / "real" / name) for name in ("llm_post_training", "training_results_v4.1")]
    out = str(OUT)
    with GitHub() as github:
        os.environ.update(github.environment)
        locks = []
        for source in map(Path, sources):
            files = {
                path.relative_to(source).as_posix(): path.read_bytes()
                for path in source.rglob("*")
                if path.is_file()
            }
            url = f"github.com/local/{source.name}/tree/{github.publish(files)}"
            locks.append(str(shutil.copy(rcpscan.fetch(url).lock_file, WORK / f"{source.name}.lock.json")))
        header("Command", "Small, CLI", "Small, API", "Large, CLI", "Large, API")
        pairs = [
            (cli("fetch", lock, before=empty_cache), api(f"rcpscan.fetch({lock!r})", before=empty_cache))
            for lock in locks
        ]
        row("`fetch`", *(shown(case) for pair in pairs for case in pair))
    benchmarks = dict(zip(sources, ("qwen35_397b_grpo", "llama2_70b_lora"), strict=True))
    twins = {
        "summary": lambda source: (cli("summary", source), api(f"rcpscan.summary({source!r}).groups")),
        "rcp": lambda source: (cli("rcp", source, statuses=(0, 1)), api(f"rcpscan.rcp({source!r}).groups")),
        "check": lambda source: (
            cli("check", source, source),
            api(f"rcpscan.check({source!r}, {source!r}).groups"),
        ),
        "plan": lambda source: (
            cli("plan", source, "--benchmark", benchmarks[source]),
            api(f"rcpscan.plan({source!r}, benchmark={benchmarks[source]!r}).options"),
        ),
        "report": lambda source: (
            cli("report", source, "--out", out),
            api(f"rcpscan.report({source!r}, {out!r})"),
        ),
    }
    for name, pair in twins.items():
        row(f"`{name}`", *(shown(case) for source in sources for case in pair(source)))
    reports = [str(rcpscan.report(source, WORK / f"report_{Path(source).name}").folder) for source in sources]
    row(
        "`verify`",
        *(
            shown(case)
            for each in reports
            for case in (cli("verify", each), api(f"assert rcpscan.verify({each!r}).ok"))
        ),
    )
    row(
        "`accept`",
        shown(cli("accept", DELIVERY, "--promised", "10m")),
        shown(api(f"rcpscan.accept({str(DELIVERY)!r}, promised='10m').verdict")),
        "",
        "",
    )
    events = ["demo", str(WORK / "events.csv")]
    row(
        "`recs`",
        *(
            shown(case)
            for each in events
            for case in (cli("recs", each), api(f"rcpscan.recs.evaluate({each!r}).methods"))
        ),
    )


def targets() -> None:
    baseline = WORK / "baseline.json"
    baseline.write_text(rcpscan.summary(DLRMV4).to_json())
    official = module("benchmarks.baselines", "official_parser", DLRMV4)
    summary, recs = cli("summary", ROUND), cli("recs", WORK / "events.csv")
    faster = [
        ("`summary`, 60 logs", cli("summary", DLRMV4), "official parser", official, 8),
        (
            "`plan`, the catalogue",
            cli("plan", "--benchmark", "llama2_70b_lora", "--size", 24),
            "official parser",
            official,
            4,
        ),
        (
            "`check`, ten logs a side",
            cli("check", LORA, DELIVERY, statuses=(0, 1)),
            "official parser",
            official,
            5,
        ),
        (
            "`accept`, ten logs a side",
            cli("accept", DELIVERY, "--promised", "10m", "--bid", LORA),
            "official parser",
            official,
            5,
        ),
        ("`report`, 60 logs", cli("report", DLRMV4, "--out", OUT), "official parser", official, 1),
        (
            "`check`, 60 logs against a saved baseline",
            cli("check", baseline, DLRMV4),
            "official parser",
            official,
            5,
        ),
        (
            "`summary`, v5.1",
            summary,
            "hash and `json.loads`",
            module("benchmarks.baselines", "plain_script", ROUND),
            2,
        ),
        (
            "`recs`, Yambda's size",
            recs,
            "plain counters",
            module("fixtures.naive_recs", WORK / "events.csv"),
            3,
        ),
    ]
    if arguments.official:
        # It rewrites its input, so it gets a copy.
        copy = partial(shutil.copytree, ROUND, WORK / "copy", dirs_exist_ok=True)
        summarizer = module(
            "mlperf_logging.result_summarizer",
            f"{WORK}/copy/{{*}}",
            "training",
            "5.1.0",
            "--csv",
            WORK / "out.csv",
        )
        faster.append(
            (
                "`summary`, v5.1",
                summary,
                "official summarizer",
                summarizer._replace(before=copy, once=True),
                100,
            )
        )
    header("Job", "rcpscan", "Alternative", "Its time", "Times faster", "Goal")
    for job, ours, name, theirs, goal in faster:
        ratio = measured(theirs).seconds / measured(ours).seconds
        row(
            job,
            shown(ours),
            name,
            f"{measured(theirs).seconds:.2f} s",
            f"{ratio:.1f}",
            f"{goal}{'' if ratio >= goal else ', missed'}",
        )
    header("Job", "rcpscan", "Against", "Times as long", "Goal")
    for job, ours, name, smaller, goal in (
        ("`report`, v5.1", cli("report", ROUND, "--out", OUT), "its `summary`", summary, 20),
        ("`summary`, ten times v5.1", cli("summary", WORK / "ten_rounds_v5.1"), "v5.1", summary, 12),
        ("`recs`, ten times the rows", cli("recs", WORK / "events_10x.csv"), "Yambda's size", recs, 12),
    ):
        ratio = measured(ours).seconds / measured(smaller).seconds
        row(job, shown(ours), name, f"{ratio:.1f}", f"{goal}{'' if ratio <= goal else ', missed'}")


def rounds() -> None:
    if not arguments.clones:
        return
    clones = sorted(arguments.clones.iterdir())
    header("Round", "`summary`", "Hash and `json.loads`", "Times faster")
    for clone in clones:
        ours, theirs = cli("summary", clone), module("benchmarks.baselines", "plain_script", clone)
        ratio = measured(theirs).seconds / measured(ours).seconds
        row(
            clone.name.replace("_results", ""),
            shown(ours),
            f"{measured(theirs).seconds:.2f} s",
            f"{ratio:.1f}",
        )
    row("All in one call", shown(cli("summary", *clones)), "", "")


def limits() -> None:
    refused = {"statuses": (2,), "capped": True}
    header("Job", "rcpscan")
    row("`--help`", shown(cli("--help")))
    row("`summary`, v5.1 as tar.xz", shown(cli("summary", arguments.data / "training_results_v5.1.tar.xz")))
    row("`summary`, one 1 GB log", shown(cli("summary", WORK / "noisy.log")))
    row("`summary`, the same gzipped", shown(cli("summary", WORK / "noisy.log.gz")))
    row("Refusing a tar member of 6 GiB", shown(cli("summary", WORK / "bomb.tar.gz", **refused)))
    row("Refusing a .gz that expands to 6 GiB", shown(cli("summary", WORK / "bomb.log.gz", **refused)))


prepare(arguments.data, WORK)
for table in (commands, targets, rounds, limits):
    if arguments.only in (None, table.__name__):
        table()
