"""How every figure looks, whatever the user's own matplotlib settings."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import matplotlib.style
from matplotlib import font_manager

COLOURS = ("#2563d9", "#e69f00")
GROUP_COLOURS = (
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00",
    "#999933", "#aa4499", "#44aa99", "#cc6677", "#8877dd", "#ddcc77",
)  # as in the window  # fmt: skip

_OWN_FONT = "DejaVu Sans"  # it comes with matplotlib, and has no Chinese, Japanese or Korean
_SYSTEM_FONTS = (
    "Noto Sans CJK JP",
    "Droid Sans Fallback",
    "Microsoft YaHei",
    "Yu Gothic",
    "Malgun Gothic",
    "Hiragino Sans GB",
    "Arial Unicode MS",
)
_STYLE = {
    "text.parse_math": False,  # a name with two dollar signs is not a formula
    "svg.fonttype": "none",  # text stays text, in the reader's own fonts
    "svg.hashsalt": "gcm-studio",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#9aa3b4",
    "axes.axisbelow": True,
    "grid.color": "#e6e9ef",
    "legend.frameon": False,
}


def fallback_fonts() -> list[str]:
    """The fallback fonts that are installed: matplotlib complains of any other."""
    installed = set(font_manager.get_font_names())
    return [name for name in _SYSTEM_FONTS if name in installed]


@contextmanager
def figure_style() -> Iterator[None]:
    """Make and save a figure inside it."""
    fonts = {"font.family": [_OWN_FONT, *fallback_fonts(), "sans-serif"]}
    with matplotlib.style.context(["default", _STYLE, fonts]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield
