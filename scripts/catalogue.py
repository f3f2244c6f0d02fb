"""Rebuild rcpscan/catalogue from clones at the pinned commits: `python -m scripts.catalogue FOLDER`.

FOLDER holds a clone of each repository in rules/publications.toml, under the repository's name. Only
ORG/results and ORG/systems need be checked out. The same clones and polars give the same bytes.
"""

import io
import json
import subprocess
import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl

from rcpscan.catalogue import index, tables
from rcpscan.commands.judging import measured
from rcpscan.files import replacing
from rcpscan.logs.sources import measurements_of, read_source
from rcpscan.records.base import Finding
from rcpscan.records.dataset import Measurements
from rcpscan.records.settings import Scope
from rcpscan.rules.book import Publication, shipped_rulebook
from rcpscan.sources.folders import SourceFile
from rcpscan.sources.layout import find_cells
from rcpscan.sources.resolver import Resolver, Source
from rcpscan.sources.selection import select
from rcpscan.store.projection import measured_columns
from rcpscan.store.results import MeasuredRow

_NOT_KEPT = {"sha256", "curve", "minutes_at_targets", "minutes_without_early_evaluations"}


def git(clone: Path, *words: str) -> str:
    return subprocess.run(["git", "-C", clone, *words], capture_output=True, check=True, text=True).stdout


def read_round(clone: Path, publication: Publication) -> Measurements:
    """Git's own listing decides what belongs to a result, so none is scored from part of its logs."""
    if git(clone, "rev-parse", "HEAD").strip() != publication.commit:
        raise SystemExit(f"{clone}: check out {publication.commit}.")
    if changed := git(clone, "diff", "--name-only", "--diff-filter=M", "HEAD"):
        raise SystemExit(f"{clone}: restore {changed.splitlines()[0]}, which differs from the commit.")
    listed = git(clone, "ls-tree", "-r", "-z", "--name-only", "HEAD").split("\0")
    paths = [path for path in listed if path.split("/")[1:2] in (["results"], ["systems"])]
    findings = [each for each in select(paths)[1] if each.code != "not-read"]
    whole = set()
    for cell in find_cells(paths):
        if absent := [path for path in cell.files() if not (clone / path).is_file()]:
            message = f"Published, but not in the catalogue: {len(absent)} of its files were not at hand."
            findings.append(
                Finding(code="not-in-catalogue", severity="info", message=message, path=cell.folder)
            )
        else:
            whole |= set(cell.files())
    files = [SourceFile(path, clone / path, (clone / path).stat().st_size) for path in sorted(whole)]
    return measure_round(files, publication, findings)


def measure_round(
    files: Sequence[SourceFile], publication: Publication, findings: Sequence[Finding] = ()
) -> Measurements:
    resolver, scope = Resolver(), Scope()
    origin = tables.origin_of(publication, resolver.book)
    source = Source(origin, tuple(files), findings=tuple(findings), address=publication.repository)
    return measured(measurements_of(*read_source(source, scope, resolver), scope, resolver.book), scope)


def frames_of(rounds: Sequence[Measurements]) -> dict[str, pl.DataFrame]:
    rows: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for part in rounds:
        source = {"source": part.origin.name}
        rows["files"] += [source | vars(file) | {"sha256": bytes.fromhex(file.sha256)} for file in part.files]
        rows["findings"] += [source | vars(finding) for finding in part.findings]
        for group in part.groups:
            owner = source | {"group": group.id}
            row = MeasuredRow(**measured_columns(group)).model_dump() | source
            rows["groups"].append(row | {"hyperparameters": json.dumps(row["hyperparameters"])})
            # A seed may be text, or too large for any column of numbers.
            rows["runs"] += [
                run.model_dump(mode="json", exclude=_NOT_KEPT) | owner | {"seed": json.dumps(run.seed)}
                for run in group.runs
            ]
            rows["findings"] += [
                vars(each) | owner for each in (*group.findings, *group.convergence_findings)
            ]
    return {name: pl.DataFrame(own, infer_schema_length=None, strict=False) for name, own in rows.items()}


def files_of(rounds: dict[Publication, Measurements]) -> dict[str, bytes]:
    files = {}
    for name, frame in frames_of(list(rounds.values())).items():
        stream = io.BytesIO()
        frame.write_parquet(stream, compression="zstd", compression_level=19, row_group_size=2500)
        files[f"{name}.parquet"] = stream.getvalue()
    keys = [
        (key, publication)
        for publication, part in rounds.items()
        for group in part.groups
        for key in (
            index.result_key(group),
            *(mark for run in group.runs if not run.unreadable for mark in run.marks),
        )
    ]
    return files | {index.FILE.name: b"".join(sorted({index.entry_of(*each) for each in keys}))}


if __name__ == "__main__":
    clones = {
        each: Path(sys.argv[1], each.repository.partition("/")[2]) for each in shipped_rulebook().catalogued
    }
    for name, data in files_of({each: read_round(clone, each) for each, clone in clones.items()}).items():
        with replacing(tables.FOLDER / name) as stream:
            stream.write(data)
