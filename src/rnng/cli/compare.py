"""`rnng compare`."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import click

from rnng import choices
from rnng.cli import options
from rnng.cli.output import printing, write_json, write_lines

_LEAST_P = 0.001  # that is shown


@click.command()
@click.argument("gold", type=options.PATH)
@click.argument("a", type=options.PATH)
@click.argument("b", type=options.PATH)
@options.parameters
@click.option("--resamples", default=choices.RESAMPLES, show_default=True, help="Of the sentences.")
@options.gold_treebank
@options.machine
@options.context
@options.search
@options.output
def compare(gold: str, a: str, b: str, output: str | None, as_json: bool, **rest: Any) -> None:
    """Test whether A and B differ on a treebank. Each is a model, or a file of its parses."""
    from rnng.api.jobs import treebanks

    treebank = options.take_treebank(gold, rest)
    own = options.take(rest, "parameters", "resamples", "device")
    with treebanks.compare(treebank, a, b, rest, command=printing(output), **own) as found:
        write_json(output, found) if as_json else write_lines(output, _report(found, a, b))
    models = [side for side in "ab" if "model" in found["settings"][side]]
    sys.exit(1 if any(found[f"failed_{side}"] for side in models) else 0)


def _report(found: Mapping[str, Any], a: str, b: str) -> Iterator[str]:
    for side, name in ("a", a), ("b", b):
        failed = found[f"failed_{side}"]
        yield f"{side.upper()}: {name}" + (f" ({failed:,} sentences failed)" if failed else "")
    lengths = [("all", found), *((f"{row['length']} words", row) for row in found["lengths"])]
    if found["f1_a"] is not None:
        title = "F1" if found["settings"]["labelled"] else "Unlabelled F1"
        yield from _table(title, "sentences", lengths)
    if found["perplexity_a"] is not None:
        yield from _table("Perplexity", "sentences", lengths, "perplexity_")
    if found["labels"]:
        yield from _table("F1 by label", "gold", [(row["label"], row) for row in found["labels"]])


def _table(
    title: str, count: str, rows: Sequence[tuple[str, Mapping[str, Any]]], prefix: str = ""
) -> Iterator[str]:
    lines = [[title, count, "A", "B", "A - B", "95% interval", "p"]]
    for name, row in rows:
        a, b = (row[f"{prefix or 'f1_'}{side}"] for side in "ab")
        difference, low, high, p = (row[prefix + key] for key in ("difference", "low", "high", "p"))
        if a is not None and p is None:
            lines.append([name, f"{row[count]:,}", f"{a:.2f}", f"{b:.2f}", "-", "-", "-"])
        elif a is not None:
            scores = f"{a:.2f}", f"{b:.2f}", f"{difference:+.2f}", f"{low:+.2f} to {high:+.2f}"
            shown = f"<{_LEAST_P}" if p < _LEAST_P else f"{p:.3f}"
            lines.append([name, f"{row[count]:,}", *scores, shown])
    first, *others = (max(map(len, column)) for column in zip(*lines, strict=True))
    yield ""
    for name, *cells in lines:
        yield "  ".join([name.ljust(first), *map(str.rjust, cells, others)])
