"""The reference runs that MLCommons publishes, and the demo's, by fingerprints that a resaved log keeps."""

import json
from functools import cache

from rcpscan.sources.study import BUILT_IN

FILE = BUILT_IN / "fingerprints.json"


@cache
def study_by_fingerprint() -> dict[str, str]:
    """The study's name. scripts/fingerprints.py writes the file."""
    listed: dict[str, list[str]] = json.loads(FILE.read_bytes())
    return {fingerprint: name for name, own in listed.items() for fingerprint in own}
