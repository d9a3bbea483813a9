"""Draw SyntaxGym, agreement and perplexity against the words that a model has read."""

import argparse
from pathlib import Path
from statistics import fmean

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from report import RESULTS
from seeds import PERPLEXITY, SYNTAXGYM, WITH_ATTRACTORS, Measure, Results

PICTURE = Path(__file__).parents[1] / "docs" / "words-read.png"
PANELS = {
    "SyntaxGym, % right": SYNTAXGYM,
    "Agreement across attractors, % wrong": WITH_ATTRACTORS,
    "Perplexity": PERPLEXITY,
}
LINES = {
    "RNNG, stack only, in-order": (["in-order", "english"], "o-", "#0072b2"),
    "RNNG, stack only, top-down": (["stack-only"], "^-", "#009e73"),
    "english-attention": (["english-attention"], "v", "#cc79a7"),
    "RNNG with a buffer": (["english-masc", "full"], "s-", "#d55e00"),
    "LSTM": (["lstm"], "D-", "#555555"),
}
TICKS = {"english-masc": "english-masc", "full": "the study", "english": "english"}


def draw_panel(axes: Axes, results: Results, measure: Measure) -> None:
    """A line goes through the means, and a short dash marks each seed."""
    for label, (models, style, colour) in LINES.items():
        words = list(map(results.words_read, models))
        seeds = [results.values(model, measure) for model in models]
        axes.plot(words, list(map(fmean, seeds)), style, color=colour, label=label)
        for count, values in zip(words, seeds, strict=True):
            if len(values) > 1:
                axes.plot([count] * len(values), values, "_", color=colour, markersize=12)
    axes.set_xscale("log")
    ticks = {results.words_read(model): name for model, name in TICKS.items()}
    axes.set_xticks(list(ticks), [f"{n / 1e6:.2g}\n{name}" for n, name in ticks.items()])
    axes.minorticks_off()
    axes.margins(x=0.1)
    axes.spines[["top", "right"]].set_visible(False)


def draw(results: Results) -> Figure:
    figure = Figure(figsize=(10, 3.8), layout="constrained")
    for axes, (title, measure) in zip(figure.subplots(1, 3), PANELS.items(), strict=True):
        draw_panel(axes, results, measure)
        axes.set(title=title, xlabel="Millions of words read")
        axes.set_ylim(0, None if measure == PERPLEXITY else 100)
    figure.legend(
        *axes.get_legend_handles_labels(),
        loc="outside lower center",
        ncols=len(LINES),
        frameon=False,
    )
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--results", type=Path, default=RESULTS)
    parser.add_argument("--output", type=Path, default=PICTURE)
    arguments = parser.parse_args()
    draw(Results(arguments.results)).savefig(arguments.output, dpi=110)


if __name__ == "__main__":
    main()
