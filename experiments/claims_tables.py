"""Print the tables of claims.py's figures, as the pages have them."""

import argparse
from pathlib import Path
from statistics import fmean

from claims import DESIGNS
from report import RESULTS
from seeds import (
    F1,
    PERPLEXITY,
    SAMPLED_PERPLEXITY,
    SYNTAXGYM,
    Measure,
    Results,
    circuit,
    gulordava,
    linzen,
)

CIRCUITS = {
    "Agreement": "agreement",
    "Centre embedding": "centre embedding",
    "Garden paths": "garden paths",
    "Gross state": "gross syntactic state",
    "Licensing": "licensing",
    "Long distance": "long-distance dependencies",
}
MAIN = {"F1": F1, "Perplexity": PERPLEXITY, "SyntaxGym": SYNTAXGYM}
PERPLEXITIES = {"Exact, or by the beam": PERPLEXITY, "By importance sampling": SAMPLED_PERPLEXITY}
MEANS = (
    {f"{n} attractors" if n != 1 else "1 attractor": linzen(n) for n in range(5)},
    {heading: circuit(name) for heading, name in CIRCUITS.items()},
    {"No attractor": gulordava(0), "One": gulordava(1)},
)

Rows = dict[str, tuple[Results, str]]
"""For each row's heading, where its figures are and the name of its design."""


def cell(values: list[float], with_range: bool) -> str:
    mean = f"{fmean(values):,.1f}" if values else ""
    if with_range and len(values) > 1:
        return f"{mean} [{min(values):,.1f}, {max(values):,.1f}]"
    return mean


def table(rows: Rows, columns: dict[str, Measure], with_range: bool = False) -> str:
    """A model that has none of these figures is left out."""
    lines = [f"| Model | Seeds | {' | '.join(columns)} |", "|---|--:|" + "--:|" * len(columns)]
    for heading, (results, design) in rows.items():
        cells = [cell(results.values(design, one), with_range) for one in columns.values()]
        if any(cells):
            lines.append(f"| {heading} | {len(results.runs(design))} | {' | '.join(cells)} |")
    return "\n".join(lines)


def tables(folder: Path) -> list[str]:
    english, chinese = Results(folder, "english"), Results(folder, "chinese")
    designs = {f"`{design}`": (english, design) for design in DESIGNS}
    rivals = {
        f"{language} `{design}`": (results, design)
        for language, results in {"English": english, "Chinese": chinese}.items()
        for design in ("lstm", "full")
    }
    return [
        table(designs, MAIN, with_range=True),
        table(rivals, PERPLEXITIES, with_range=True),
        *(table(designs, columns) for columns in MEANS),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--results", type=Path, default=RESULTS)
    print(*tables(parser.parse_args().results), sep="\n\n")


if __name__ == "__main__":
    main()
