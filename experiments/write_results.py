"""Write docs/results.md from the files in experiments/results."""

import json
from collections.abc import Iterable
from pathlib import Path
from string import Template
from typing import Any

HERE = Path(__file__).parent
Row = list[object]

TREEBANKS = {"masc": "MASC (English)", "mctb_zh": "MCTB (Chinese)"}
# Test F1 and perplexity on the Penn English and Chinese treebanks, as corrected in October 2016.
PUBLISHED = {
    "5-gram": (None, 169.3, None, 255.2),
    "LSTM": (None, 113.4, None, 207.3),
    "Discriminative, greedy": (91.7, None, 84.6, None),
    "Generative, importance sampling": (93.3, 105.2, 86.9, 148.5),
}


def table(header: list[str], rows: Iterable[Row]) -> str:
    def show(cell: object) -> str:
        return "" if cell is None else f"{cell:,.1f}" if isinstance(cell, float) else str(cell)

    lines = [header, ["---", *["--:"] * (len(header) - 1)], *rows]
    return "\n".join(f"| {' | '.join(map(show, line))} |" for line in lines)


def read(name: str) -> dict[str, Any]:
    return json.loads((HERE / "results" / f"{name}.json").read_text(encoding="utf-8"))


def parsing(treebank: str) -> str:
    results = read(f"dyer2016-{treebank}")
    rows, machine = results["rows"], results["machine"]
    sampled = rows["Generative, importance sampling"]
    scores = table(
        ["Model", "F1", "Perplexity", "Failed", "Core seconds"],
        (
            [name, row["f1"], row["perplexity"], row["failed"], round(row["core_seconds"])]
            for name, row in rows.items()
        ),
    )
    training = table(
        ["Trained", "Epochs", "Parameters", "Dev loss", "Core minutes"],
        (
            [
                f"`{name}`",
                *(
                    (m["settings"]["epochs"], f"{m['parameters']:,}")
                    if m["parameters"]
                    else ["", ""]
                ),
                f"{m['dev_loss']:.3f}",
                m["core_minutes"],
            ]
            for name, m in results["models"].items()
        ),
    )
    return (
        f"### {TREEBANKS.get(treebank, treebank)}\n\n"
        f"{sampled['sentences']:,} test sentences, {sampled['words']:,} words. The mean effective "
        f"sample size is {sampled['effective_sample_size']:.1f}. "
        f"{machine['processor']}, PyTorch {machine['torch']}.\n\n{scores}\n\n{training}"
    )


def suites() -> str:
    rows = read("suites-masc")["rows"]
    models = "5-gram", "LSTM", "RNNG"
    gym, blimp = ([rows[f"{kind}, {model}"] for model in models] for kind in ("SyntaxGym", "BLiMP"))

    def interval(report: dict[str, Any]) -> str:
        return f"{report['score']:.1f} ({report['low']:.1f}–{report['high']:.1f})"

    lines: list[Row] = [
        ["SyntaxGym, the 25 standard suites", *map(interval, gym)],
        ["The same, by first predictions only", *(r["score_first_predictions"] for r in gym)],
        ["SyntaxGym, all 28", *(r["score_all"] for r in gym)],
    ]
    for circuits in zip(*(report["circuits"] for report in gym), strict=True):
        lines.append([f"Circuit: {circuits[0]['name']}", *(c["accuracy"] for c in circuits)])
    lines.append(["BLiMP, the first 100 pairs of 20 paradigms", *map(interval, blimp)])
    return table(["Accuracy in percent (95% interval)", *models], lines)


def natural_stories() -> str:
    by_baseline: dict[str, dict[str, str]] = {}
    for name, row in read("natural_stories-masc")["rows"].items():
        model, _, baseline = name.partition(", ")
        gain = f"{row['millinats_per_word']:.1f} ± {row['standard_error']:.1f}"
        by_baseline.setdefault(baseline, {})[model] = gain
    models = list(next(iter(by_baseline.values())))
    return table(["Alignment", *models], ([name, *r.values()] for name, r in by_baseline.items()))


def page() -> str:
    found = [path.stem.partition("-")[2] for path in sorted(HERE.glob("results/dyer2016-*.json"))]
    softmax = read("softmax-masc")["rows"]
    return Template((HERE / "results.template.md").read_text(encoding="utf-8")).substitute(
        parsing="\n\n".join(map(parsing, found)),
        published=table(
            ["Model", "English F1", "English perplexity", "Chinese F1", "Chinese perplexity"],
            ([name, *figures] for name, figures in PUBLISHED.items()),
        ),
        softmax=table(
            ["Softmax", "Core minutes", "Dev perplexity"],
            ([name, *row.values()] for name, row in softmax.items()),
        ),
        suites=suites(),
        natural_stories=natural_stories(),
    )


if __name__ == "__main__":
    (HERE.parent / "docs" / "results.md").write_text(page(), encoding="utf-8")
