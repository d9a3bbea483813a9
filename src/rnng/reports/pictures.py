"""Saving a figure, with the user's own words in it."""

import io
import logging
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from rnng.choices import PictureFormat
from rnng.errors import RnngError, need_extra
from rnng.io.files import PathLike
from rnng.io.saving import check_writable, write_atomically
from rnng.trees.svg import printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

logger = logging.getLogger(__name__)

FORMATS = get_args(PictureFormat)

_LONGEST_WORD = 24  # characters; a longer one ends in an ellipsis


def check_plot(path: PathLike) -> None:
    """Refuse, before any work, a plot that could not be written."""
    if _format(path) not in FORMATS:
        raise RnngError(f"{path}: give the plot a name ending in .png, .svg or .pdf.")
    check_writable(path)
    need_extra("plot", "A plot", "matplotlib")


def save_figure(draw: Callable[[], "Figure"], texts: Iterable[str], path: PathLike) -> None:
    """`texts` are the user's own, which stay text, in fonts that have their characters."""
    import matplotlib

    characters = set("".join(texts))
    fonts, missing = _fonts(characters)
    if missing:
        _add_new_fonts()
        fonts, missing = _fonts(characters)
    if missing and _format(path) != "svg":
        logger.warning(
            f"{path}: no installed font has {''.join(sorted(missing)[:10])}. "
            "Install one that does, or plot to .svg, which leaves fonts to the viewer."
        )
    settings: dict[Any, Any] = {
        "font.family": fonts,
        "font.size": 10,
        "text.parse_math": False,
        "text.usetex": False,
        "svg.fonttype": "none",
        "svg.hashsalt": "rnng",  # with no date, this makes a file the same from run to run
    }
    undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(_format(path))
    content = io.BytesIO()
    with matplotlib.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # said once, above
        draw().savefig(content, format=_format(path), dpi=150, metadata=undated)
    write_atomically(Path(path), content.getvalue())


def _format(path: PathLike) -> str:
    return Path(path).suffix.lower().removeprefix(".")


def label(word: str) -> str:
    return printable(word if len(word) <= _LONGEST_WORD else word[: _LONGEST_WORD - 1] + "…")


def _add_new_fonts() -> None:
    """Matplotlib knows only those that were installed when it was first used."""
    from matplotlib import font_manager

    known = {font.fname for font in font_manager.fontManager.ttflist}
    for path in set(font_manager.findSystemFonts()) - known:
        with suppress(OSError, RuntimeError):  # it cannot read every kind
            font_manager.fontManager.addfont(path)


def _fonts(characters: set[str]) -> tuple[list[str], set[str]]:
    """Installed font families that between them have these characters, and those still missing."""
    from matplotlib import font_manager

    default = "DejaVu Sans"  # which comes with matplotlib
    upright = [
        font
        for font in font_manager.fontManager.ttflist
        if font.style == "normal" and font.weight == 400 and "Last Resort" not in font.name
    ]
    families, missing = [default], characters
    for font in sorted(upright, key=lambda font: (font.name != default, font.name)):
        if missing and Path(font.fname).exists():
            glyph = font_manager.get_font(font.fname).get_char_index
            if found := {character for character in missing if glyph(ord(character))}:
                families.append(font.name)
                missing = missing - found
    return list(dict.fromkeys(families)), missing
