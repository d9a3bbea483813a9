"""Whether more trees close the gap in perplexity between the generator and the LSTM."""

from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from searches import difference
from study import CONVERGED, Study, treebank_arguments

DIVISORS = 4, 2, 1  # of the training trees


def plot(rows: list[dict[str, Any]], path: Path) -> None:
    figure = Figure(figsize=(7, 3), layout="constrained")
    both, gap = figure.subplots(1, 2, sharex=True)
    words = [row["training_words"] for row in rows]
    for name, side in ("RNNG", "a"), ("LSTM", "b"):
        both.plot(words, [row[f"perplexity_{side}"] for row in rows], "o-", label=name)
    both.legend()
    low, middle, high = (
        [row[f"perplexity_{name}"] for row in rows] for name in ("low", "difference", "high")
    )
    gap.plot(words, middle, "o-", color="black")
    gap.fill_between(words, low, high, color="black", alpha=0.15, linewidth=0)
    for axes, label in (both, "Test perplexity"), (gap, "RNNG − LSTM (95% interval)"):
        axes.set(xscale="log", xlabel="Training words", ylabel=label)
        axes.set_ylim(min(0, *low), 1.1 * axes.get_ylim()[1])
        axes.set_xticks(words, [f"{count:,}" for count in words])
        axes.minorticks_off()
    figure.savefig(path, dpi=120)


def main() -> None:
    arguments = treebank_arguments(__doc__, CONVERGED).parse_args()
    study = Study("amount_of_data", arguments)

    rows = []
    for divisor in DIVISORS:
        some = study.training_trees(divisor)
        suffix = "" if divisor == 1 else f"-1-in-{divisor}"  # the whole is dyer2016.py's
        full, lstm = (
            study.train(arch + suffix, some if suffix else None, arch=arch)
            for arch in ("full", "lstm")
        )
        if arguments.train_only:
            continue
        size = {"training_words": sum(len(tree.words()) for tree in some)}
        rows.append(size | difference(study.test_trees(), full, lstm))
        study.record(f"1 in {divisor}", rows[-1])
    if rows:
        plot(rows, study.path.with_suffix(".png"))


if __name__ == "__main__":
    main()
