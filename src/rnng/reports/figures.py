"""The figures of `rnng analyze`."""

import io
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rnng.analysis.attention import GUESSES, Row
from rnng.analysis.phrase_map import PhraseMap
from rnng.trees.svg import printable

_LABELS = 8  # the commonest; the tables have all
_COLOURS = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#222222", "#8c6d31"
_GREYS = "#555555", "#999999", "#cccccc"
_STYLE: dict[Any, Any] = {
    "axes.spines.right": False,
    "axes.spines.top": False,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "text.parse_math": False,
    "text.usetex": False,
}


def render(draw: Callable[[Any], Figure], subject: Any, file_format: str) -> bytes:
    content = io.BytesIO()
    with matplotlib.rc_context(_STYLE):
        draw(subject).savefig(content, format=file_format, dpi=110)
    return content.getvalue()


def draw_perplexities(rows: Sequence[Row]) -> Figure:
    figure = Figure(figsize=(7, 3), layout="constrained")
    axes = figure.subplots()
    _bars(axes, rows, {"perplexity": "attention", "uniform": "uniform"})
    axes.set(ylabel="Perplexity over the children", ylim=(1, None))
    figure.legend(loc="outside upper center", ncols=2)
    return figure


def draw_heads(rows: Sequence[Row]) -> Figure:
    names = list(dict.fromkeys(row["rules"] for row in rows))
    figure = Figure(figsize=(7, 0.4 + 2.2 * len(names)), layout="constrained")
    for axes, name in zip(figure.subplots(len(names), squeeze=False)[:, 0], names, strict=True):
        _bars(axes, [row for row in rows if row["rules"] == name], {way: way for way in GUESSES})
        axes.set(ylabel="Heads found (%)", ylim=(0, 100))
        axes.set_title(f"Rules: {printable(name)}", fontsize=10)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=len(GUESSES))
    return figure


def _bars(axes: Axes, rows: Sequence[Row], columns: dict[str, str]) -> None:
    """The first column is in colour, and its baselines in grey."""
    rows, width = rows[: 1 + _LABELS], 0.8 / len(columns)
    places = np.arange(len(rows))
    for number, (column, name) in enumerate(columns.items()):
        heights, colour = [row[column] for row in rows], (_COLOURS[0], *_GREYS)[number]
        axes.bar(
            places - 0.4 + number * width, heights, width, align="edge", color=colour, label=name
        )
    axes.set_xticks(places, [printable(row["label"]) for row in rows])


def draw_map(found: PhraseMap) -> Figure:
    figure = Figure(figsize=(7, 5.5), layout="constrained")
    axes = figure.subplots()
    labels = np.array([phrase.tree.label for phrase in found.phrases])
    common = [label for label, _ in Counter(labels).most_common(_LABELS)]
    groups = {printable(label): labels == label for label in common}
    if (others := ~np.isin(labels, common)).any():
        groups["(others)"] = others
    dots = [
        axes.scatter(
            found.points[chosen, 0], found.points[chosen, 1], s=8, color=colour, linewidths=0
        )
        for chosen, colour in zip(groups.values(), (*_COLOURS, _GREYS[-1]), strict=False)
    ]
    figure.legend(dots, list(groups), loc="outside right center", markerscale=2.5)
    title = "t-SNE of {phrases:,} phrases; {accuracy:.0f}% of labels can be read from the vectors"
    axes.set_title(title.format_map(found.recovery), fontsize=10)
    axes.set_axis_off()
    return figure
