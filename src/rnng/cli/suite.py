"""The command that runs test suites."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from typing import Any

import click
from wcwidth import wcswidth

from rnng.choices import PairLayout
from rnng.cli import options
from rnng.cli.output import check_destination, write_json, write_lines
from rnng.tables.writing import check_table_name, write_table

Record = Mapping[str, Any]


@click.command()
@options.files("files", required=True, metavar="FILE...")
@click.option("--limit", type=options.POSITIVE, metavar="N", help="Use each suite's first N items.")
@click.option("--good", metavar="NAME", help="The column, key or label of grammatical sentences.")
@click.option("--bad", metavar="NAME", help="That of the ungrammatical ones.")
@click.option(
    "--layout",
    type=options.one_of(PairLayout),
    help="Of pairs. labelled: lines of True or False and a sentence, as in CLAMS. good-first, "
    "bad-first: bare lines that take turns; Zorro is bad-first.  [default: columns]",
)
@options.path("--items", help="Write a table with each item's result.")
@options.path("--regions", help="Write a table with each region's surprisal.")
@options.encoding
@options.model
@options.context
@options.search
@options.output
def suite(
    files: tuple[str, ...],
    items: str | None,
    regions: str | None,
    output: str | None,
    as_json: bool,
    **rest: Any,
) -> None:
    """Print a model's accuracy on SyntaxGym suites, BLiMP and other minimal pairs.

    FILE may be a folder of suites, or your own table with the columns `good` and `bad`.
    """
    from rnng.suites.reading import Pairs, suite_files

    tables = {name: path for name, path in (("items", items), ("regions", regions)) if path}
    pairs = Pairs(rest.pop("good"), rest.pop("bad"), rest.pop("layout"))
    check_destination(output, suite_files(files, pairs), others=tables.values())
    for path in tables.values():
        check_table_name(path)
    from rnng.tasks.suite import run_suites

    model, limit, encoding = options.open_model(rest), rest.pop("limit"), rest.pop("encoding")
    report = run_suites(
        model, files, rest, limit=limit, items=bool(tables), encoding=encoding, pairs=pairs
    )
    rows = {name: report.pop(name, []) for name in ("items", "regions")}
    with ExitStack() as writes:  # each is written even if another cannot be
        for name, path in reversed(tables.items()):
            cells = (list(row.values()) for row in rows[name])
            writes.callback(write_table, path, list(rows[name][0]), cells)
        write_json(output, report) if as_json else write_lines(output, _describe(report))
    sys.exit(1 if report["failed"] else 0)


def _describe(report: Record) -> Iterator[str]:
    heads = ["items", "accuracy", "95% interval"]
    rows = [["suite", *heads, "tied", "unknown"]]
    if report["failed"]:
        rows[0].append("failed")
    for one in report["suites"]:
        rows.append(_row(one["name"], one))
        if len(one["predictions"]) > 1:
            rows += [_row(f"  prediction {n}", p) for n, p in enumerate(one["predictions"], 1)]
        rows += [_row(f"  {group['by']}: {group['value']}", group) for group in one["groups"]]
    if len(report["suites"]) > 1 and report["circuits"]:
        rows += [[""], ["circuit", *heads]]
        rows += [_row(f"{one['name']} ({one['kind']})", one) for one in report["circuits"]]
    items = sum(one["items"] for one in report["suites"])
    mean = {
        "items": items,
        "accuracy": report["score"],
        "low": report["low"],
        "high": report["high"],
    }
    return _aligned([*rows, [""], _row("score (mean over suites)", mean)])


def _row(name: str, figures: Record) -> list[str]:
    interval = f"{figures['low']:.1f}–{figures['high']:.1f}"
    shares = [f"{figures[key]:.1f}" for key in ("tied", "unknown") if key in figures]
    cells = [figures.get("items", ""), f"{figures['accuracy']:.1f}", interval, *shares]
    return [name, *map(str, cells), str(figures.get("failed") or "")]


def _aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """Names to the left, and figures to the right of columns as wide as the headings."""
    first = max(wcswidth(row[0]) for row in rows)
    widths = [max(len(head), 6) for head in rows[0][1:]]
    for name, *cells in rows:
        figures = (cell.rjust(width) for cell, width in zip(cells, widths, strict=False))
        yield "  ".join([name + " " * (first - wcswidth(name)), *figures]).rstrip()


COMMANDS = [suite]
