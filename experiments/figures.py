"""Reading the files in results/, and setting their figures as Markdown."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
Row = list[object]


def table(header: list[str], rows: Iterable[Row]) -> str:
    def show(cell: object) -> str:
        return "" if cell is None else f"{cell:,.1f}" if isinstance(cell, float) else str(cell)

    lines = [header, ["---", *["--:"] * (len(header) - 1)], *rows]
    return "\n".join(f"| {' | '.join(map(show, line))} |" for line in lines)


def read(name: str) -> dict[str, Any]:
    return json.loads((HERE / "results" / f"{name}.json").read_text(encoding="utf-8"))


def pick(row: dict[str, Any], *names: str) -> list[Any]:
    return [row[name] for name in names]


def interval(report: dict[str, Any]) -> str:
    return f"{report['score']:.1f} ({report['low']:.1f}–{report['high']:.1f})"


def change(row: dict[str, Any], prefix: str, digits: int) -> str:
    """A difference from `rnng compare`, with its interval."""
    found = pick(row, *(prefix + name for name in ("difference", "low", "high")))
    if None in found:
        return ""
    return "{} ({} to {})".format(*(f"{value:+,.{digits}f}" for value in found)).replace("-", "−")


def differences(rows: dict[str, dict[str, Any]]) -> str:
    """Of the rows that are named `a - b`."""
    lines: list[Row] = [
        [f"`{name}`".replace(" - ", "` − `"), change(row, "", 1), change(row, "perplexity_", 1)]
        for name, row in rows.items()
        if " - " in name
    ]
    return table(["Difference", "F1", "Perplexity"], lines)


def best_epoch(losses: list[float]) -> str:
    return f"{losses.index(min(losses)) + 1} of {len(losses)}"


def convergence(models: dict[str, dict[str, Any]]) -> str:
    """Where each network's dev loss was lowest."""
    lines: list[Row] = []
    for name, model in models.items():
        if losses := model["parameters"] and model["dev_losses"]:
            size = f"{model['parameters']:,}"
            lines.append([f"`{name}`", size, best_epoch(losses), f"{min(losses):.3f}"])
    return table(["Trained", "Parameters", "Best epoch", "Dev loss"], lines)
