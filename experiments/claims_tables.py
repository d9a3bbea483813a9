"""Print the tables of claims.py's figures, as the pages have them."""

import argparse
from pathlib import Path
from statistics import fmean

from claims import DESIGNS
from report import RESULTS
from seeds import F1, PERPLEXITY, SYNTAXGYM, Measure, Results, circuit, gulordava, linzen

CIRCUITS = {
    "Agreement": "agreement",
    "Centre embedding": "centre embedding",
    "Garden paths": "garden paths",
    "Gross state": "gross syntactic state",
    "Licensing": "licensing",
    "Long distance": "long-distance dependencies",
}
MAIN = {"F1": F1, "Perplexity": PERPLEXITY, "SyntaxGym": SYNTAXGYM}
MEANS = (
    {f"{n} attractors" if n != 1 else "1 attractor": linzen(n) for n in range(5)},
    {heading: circuit(name) for heading, name in CIRCUITS.items()},
    {"No attractor": gulordava(0), "One": gulordava(1)},
)


def cell(values: list[float], with_range: bool) -> str:
    mean = f"{fmean(values):,.1f}" if values else ""
    if with_range and len(values) > 1:
        return f"{mean} [{min(values):,.1f}, {max(values):,.1f}]"
    return mean


def table(results: Results, columns: dict[str, Measure], with_range: bool = False) -> str:
    lines = [f"| Model | Seeds | {' | '.join(columns)} |", "|---|--:|" + "--:|" * len(columns)]
    for design in filter(results.runs, DESIGNS):
        cells = (cell(results.values(design, one), with_range) for one in columns.values())
        lines.append(f"| `{design}` | {len(results.runs(design))} | {' | '.join(cells)} |")
    return "\n".join(lines)


def tables(results: Results) -> list[str]:
    return [table(results, MAIN, with_range=True), *(table(results, some) for some in MEANS)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--results", type=Path, default=RESULTS)
    print(*tables(Results(parser.parse_args().results / "claims-english.json")), sep="\n\n")


if __name__ == "__main__":
    main()
