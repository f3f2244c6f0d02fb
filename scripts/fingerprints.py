"""Adds reference runs' fingerprints: `python -m scripts.fingerprints dlrmv4=FOLDER_OR_ARCHIVE ...`."""

import json
import sys

from rcpscan.commands.load import load
from rcpscan.records.settings import Settings
from rcpscan.sources.resolver import Resolver
from rcpscan.sources.study import FINGERPRINTS

if __name__ == "__main__":
    listed = json.loads(FINGERPRINTS.read_bytes())
    for name, _, source in (argument.partition("=") for argument in sys.argv[1:]):
        groups = load(source, Settings(), Resolver(offline=True)).dataset.groups
        found = {run.fingerprint for group in groups for run in group.runs if run.evaluations}
        listed[name] = sorted(found.union(listed.get(name, [])))
    FINGERPRINTS.write_text(json.dumps(listed, indent=1, sort_keys=True) + "\n")
