"""Whether more trees close the gap in perplexity between the generator and the LSTM."""

from pathlib import Path
from typing import Any

from dyer2016 import BEAM
from matplotlib.figure import Figure
from study import CONVERGED, Study, treebank_arguments
from systems import Systems

DIVISORS = 4, 2, 1  # of the training trees


def plot(rows: list[dict[str, Any]], path: Path) -> None:
    figure = Figure(figsize=(7, 3), layout="constrained")
    both, gap = figure.subplots(1, 2, sharex=True)
    words = [row["words"] for row in rows]
    for name, arch in ("RNNG", "full"), ("LSTM", "lstm"):
        both.plot(words, [row[arch] for row in rows], "o-", label=name)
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
    systems = Systems(study.test_trees())

    for divisor in DIVISORS:
        some = study.training_trees(divisor)
        suffix = "" if divisor == 1 else f"-1-in-{divisor}"  # the whole is dyer2016.py's
        figures = {"trees": len(some), "words": sum(len(tree.words()) for tree in some)}
        for name, arch in ("LSTM", "lstm"), (BEAM, "full"):
            study.train(arch + suffix, some if suffix else None, arch=arch)
            figures[arch] = systems.run(name + suffix, study.cache / (arch + suffix))["perplexity"]
        study.record(
            f"1 in {divisor}", figures | systems.difference(BEAM + suffix, f"LSTM{suffix}")
        )
        study.save()
    plot(list(study.rows.values()), study.path.with_suffix(".png"))


if __name__ == "__main__":
    main()
