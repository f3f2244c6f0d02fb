"""The look of every chart. Colour is never the only cue, so each survives grey print."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from warnings import catch_warnings, filterwarnings

import matplotlib.style

WIDTH_INCHES, NARROW_INCHES = 6.6, 3.7
INK = "#222222"
MUTED = "#666666"
# Okabe and Ito's palette for colour-blind readers.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", MUTED)
_MARKERS = ("o", "s", "^", "D", "v", "<", "X", "p", "*", ">", "P", "d", "h")
_DASHES = ("-", "--", "-.", ":")
# Alternately dark and light, with a texture each.
BAR_FILLS = (("#56B4E9", "//"), ("#000000", ""), ("#0072B2", ""), ("#E69F00", ".."), ("#DDDDDD", "xx"))

_SETTINGS: dict[Any, Any] = {
    "font.size": 8.5,
    "font.family": ["DejaVu Sans", "sans-serif"],
    "text.color": INK,
    "text.parse_math": False,
    "axes.edgecolor": MUTED,
    "axes.labelcolor": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.grid": True,
    "grid.color": "#E4E4E4",
    "grid.linewidth": 0.6,
    "hatch.linewidth": 0.5,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "svg.fonttype": "none",
    "svg.hashsalt": "rcpscan",
}


# matplotlib shares its settings and caches between figures, so one chart is drawn at a time.
_DRAWING = threading.Lock()


@contextmanager
def house_style() -> Iterator[None]:
    """Starts from matplotlib's defaults, so that a user's matplotlibrc changes no report."""
    with _DRAWING, catch_warnings(), matplotlib.style.context(["default", _SETTINGS]):
        filterwarnings("ignore", "Glyph .* missing from font")
        yield


def colour(style: int) -> str:
    return _COLOURS[style % len(_COLOURS)]


def marker(style: int) -> str:
    return _MARKERS[style % len(_MARKERS)]


def dashes(style: int) -> str:
    return _DASHES[style % len(_DASHES)]
