"""The parts of docs/results.md that hold converged models to Dyer et al. (2016)."""

from dyer2016 import BEAM, GREEDY, PAIRS, SAMPLED
from figures import Row, best_epoch, change, convergence, read, table

TREEBANKS = {"masc": "MASC (English)", "mctb_zh": "MCTB (Chinese)"}
# Test F1 and perplexity on the Penn English and Chinese treebanks, as corrected in October 2016.
PUBLISHED = {
    "5-gram": (None, 169.3, None, 255.2),
    "LSTM": (None, 113.4, None, 207.3),
    GREEDY: (91.7, None, 84.6, None),
    SAMPLED: (93.3, 105.2, 86.9, 148.5),
}


def parsing(treebank: str) -> str:
    results = read(f"dyer2016-{treebank}")
    rows, sampled = results["rows"], results["rows"][SAMPLED]
    scores = table(
        ["Model", "F1", "Perplexity"],
        ([name, rows[name]["f1"], rows[name]["perplexity"]] for name in (*PUBLISHED, BEAM)),
    )
    differences: list[Row] = []
    for first, second in PAIRS:
        row = rows[f"{first} - {second}"]
        cells = (row[f"{of}p"] is not None and change(row, of, 1) for of in ("", "perplexity_"))
        differences.append([f"{first} − {second}", *(cell or None for cell in cells)])
    return "\n\n".join(
        [
            f"### {TREEBANKS[treebank]}",
            f"{sampled['sentences']:,} test sentences, {sampled['words']:,} words. The mean "
            f"effective sample size is {sampled['effective_sample_size']:.1f} of 100.",
            scores,
            table(["Difference", "F1", "Perplexity"], differences),
            convergence(results["models"]),
        ]
    )


def amount_of_data() -> str:
    lines: list[Row] = []
    for row in read("amount_of_data-mctb_zh")["rows"].values():
        gap = change(row, "perplexity_", 1), f"{row['full'] / row['lstm']:.2f}"
        lines.append([f"{row['words']:,}", row["lstm"], row["full"], *gap])
    return table(["Chinese training words", "LSTM", "RNNG", "Difference", "Ratio"], lines)


def second_opinion() -> str:
    results = read("second_opinion-mctb_zh")
    lines: list[Row] = []
    for (name, row), model in zip(results["rows"].items(), results["models"].values(), strict=True):
        losses = model["dev_losses"]
        lines.append([name, best_epoch(losses), f"{min(losses):.3f}", row["f1"], row["perplexity"]])
    return table(["Stack-only generator", "Best epoch", "Dev loss", "F1", "Perplexity"], lines)


def parts() -> dict[str, str]:
    """By their names in the template."""
    found = {
        "parsing": "\n\n".join(map(parsing, TREEBANKS)),
        "amount_of_data": amount_of_data(),
        "second_opinion": second_opinion(),
        "published": table(
            ["Model", "English F1", "English perplexity", "Chinese F1", "Chinese perplexity"],
            ([name, *figures] for name, figures in PUBLISHED.items()),
        ),
    }
    for treebank in TREEBANKS:
        rows = read(f"dyer2016-{treebank}")["rows"]
        gap = change(rows[f"{SAMPLED} - LSTM"], "perplexity_", 0)
        both = " against ".join(f"{rows[name]['perplexity']:.0f}" for name in (SAMPLED, "LSTM"))
        found[f"against_lstm_{treebank}"] = f"{both}: {gap}"
        found[f"against_beam_{treebank}"] = change(rows[f"{SAMPLED} - {BEAM}"], "", 1)
    return found
