"""Older stored formats, brought up to the current ones as they are read."""

from typing import Any

from rcpscan.records.groups import BY_AUTHOR, BY_SYSTEM_FILE
from rcpscan.records.settings import Scope
from rcpscan.rules.book import shipped_rulebook

_STAGES_OF_VERSION_1 = {
    **dict.fromkeys(("rcp-verdict", "rcp-round", "rcp-written-rules", "rcp-factor"), "rcp"),
    **dict.fromkeys(("gpus-unknown", "gpus-unused", "price-unused", "price-missing"), "asked"),
    **dict.fromkeys(("withheld", "rcp-audit"), "asked"),
}


def current_results(data: dict[str, Any]) -> dict[str, Any]:
    if data.get("schema_version") == 1:
        data = _from_version_1(data)
    if data.get("schema_version") == 2:
        runs = [run | {"state": _state_of(run)} for run in data["runs"]]
        # Until then, every vendor was taken for a submitter.
        offers = [
            each | {"by_submitter": bool(each.get("vendor"))} for each in data["settings"].get("offers", [])
        ]
        data = data | {"schema_version": 3, "runs": runs, "settings": data["settings"] | {"offers": offers}}
    return data


def _state_of(run: dict[str, Any]) -> str | None:
    """Version 2 told it in words."""
    because = run.get("no_figure_because") or ""
    if run.get("converged"):
        return "converged"
    if run.get("unreadable") or because.startswith("an evaluation lost"):
        return "unreadable"
    if because.startswith(("it logs no eval_accuracy", "its benchmark's target is unknown")):
        return None
    return "missed" if run.get("status") else "unfinished"


def _from_version_1(data: dict[str, Any]) -> dict[str, Any]:
    """Version 1 had one source, and told a submission by its having a system."""
    name = data["source"]["name"]
    scope = {key: value for key, value in data["settings"].items() if key in Scope.model_fields}
    source = data["source"] | {"id": name, "scope": scope}
    groups, is_study = [], bool(source.get("study"))
    for group in data["groups"]:
        is_submission = group.get("system") is not None
        # It knew the benchmarks of v4.0 and later only, so its `ssd` was RetinaNet in any round.
        rules = shipped_rulebook().rules_for(group["benchmark"])
        added = {
            "source": name,
            "kind": "submission" if is_submission else "reference" if is_study else "logs",
            "timed_by": "score" if is_submission else "mean time",
            "model": rules.model,
            "suite": rules.suite,
            "round": group.get("round"),
            "gpus_fixed": group.get("gpus_origin") == BY_SYSTEM_FILE
            or (is_study and group.get("gpus_origin") not in (None, BY_AUTHOR)),
            "provisional": group.get("too_few_runs", False),
            "scored": group.get("runs_slowest") is not None,
        }
        groups.append(group | added)
    findings = [each | {"stage": _STAGES_OF_VERSION_1.get(each["code"], "logs")} for each in data["findings"]]
    current = {"schema_version": 2, "source": source, "sources": [source]}
    return data | current | {"groups": groups, "findings": findings}
