"""Rewrites the fingerprints of built-in studies: `python -m scripts.fingerprints dlrmv4 demo`."""

import json
import sys

from rcpscan.commands.load import load
from rcpscan.records.settings import Settings
from rcpscan.sources.fingerprints import FILE
from rcpscan.sources.resolver import Resolver


def fingerprints_of(study: str, resolver: Resolver) -> list[str]:
    groups = load(study, Settings(), resolver).dataset.groups
    return sorted(run.fingerprint for group in groups for run in group.runs if run.evaluations)


if __name__ == "__main__":
    resolver = Resolver(offline="--offline" in sys.argv)
    fresh = {name: fingerprints_of(name, resolver) for name in sys.argv[1:] if name != "--offline"}
    kept = json.loads(FILE.read_bytes()) if FILE.exists() else {}
    FILE.write_text(json.dumps(kept | fresh, indent=1, sort_keys=True) + "\n")
