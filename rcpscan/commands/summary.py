"""`summary`: what was measured, and what follows at a price and a deadline."""

from collections.abc import Mapping
from typing import Any

from rcpscan.analysis.contests import analyse
from rcpscan.commands.load import Loaded, Sources, load
from rcpscan.settings.options import parse_options
from rcpscan.sources.resolver import Resolver
from rcpscan.store.projection import project
from rcpscan.store.results import Results


def summary(sources: Sources, options: Mapping[str, Any], resolver: Resolver) -> tuple[Results, Loaded]:
    loaded = load(sources, parse_options(options), resolver)
    return project(analyse(loaded.dataset, loaded.settings)), loaded
