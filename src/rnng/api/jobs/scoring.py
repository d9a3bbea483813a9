"""A model against a treebank or against test suites."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from rnng.api.jobs.opening import ModelSource
from rnng.api.jobs.outputs import Command, claimed, warn_if_given
from rnng.choices import PairLayout
from rnng.io.claims import claim_folder
from rnng.io.files import PathLike, as_list
from rnng.lm.gold import gold_treebank
from rnng.suites.reading import Pairs, suite_files
from rnng.tables.writing import check_table_name, write_table
from rnng.tasks import evaluation
from rnng.tasks.suite import run_suites
from rnng.trees.treebank import Treebank


@contextmanager
def evaluate(
    model: ModelSource,
    gold: Treebank,
    options: Mapping[str, Any],
    *,
    command: Command | None = None,
    **files: PathLike | None,
) -> Iterator[dict[str, Any]]:
    """`files` are the `candidates`, `parameters`, `dependencies` and `heads`."""
    with claimed(command, [*as_list(gold.sources), *files.values()]):
        opened = model.open()
        if "parse" not in opened.abilities:
            warn_if_given(command, "parameters", "on a model that does not parse")
        yield evaluation.evaluate(opened, gold_treebank([opened], gold), options, **files)


@contextmanager
def suite(
    model: ModelSource,
    paths: PathLike | Iterable[PathLike],
    options: Mapping[str, Any],
    *,
    limit: int | None,
    good: str | None,
    bad: str | None,
    layout: PairLayout | None,
    encoding: str,
    items: bool = False,
    tables: Mapping[str, PathLike] | None = None,
    command: Command | None = None,
) -> Iterator[dict[str, Any]]:
    """`items` adds the records `items` and `regions`. `tables` names files for them instead."""
    pairs, tables = Pairs(good, bad, layout), tables or {}
    listed = as_list(paths)
    with claimed(command, suite_files(listed, pairs), tables.values()), ExitStack() as writes:
        for path in tables.values():
            check_table_name(path)
        items = items or bool(tables)
        report = run_suites(
            model.open(), listed, options, limit=limit, items=items, encoding=encoding, pairs=pairs
        )
        records = {name: report.pop(name) for name in ("items", "regions") if tables}
        for name, path in reversed(list(tables.items())):  # each is written even if another fails
            cells = (list(record.values()) for record in records[name])
            writes.callback(write_table, path, list(records[name][0]), cells)
        yield report


def analyze(
    model: ModelSource,
    gold: Treebank,
    out: PathLike,
    *,
    command: Command | None = None,
    **settings: Any,
) -> dict[str, Any]:
    """Writes the tables and figures, and gives their summary."""
    from rnng.reports.analyze import analyze

    with claim_folder(folder := Path(out).expanduser()):
        bundle = model.open().networks("phrase vectors")
        if not bundle.settings.design.attention:
            for name in "heads", "examples":
                warn_if_given(command, name, "on a model with no attention")
        return analyze(bundle, gold_treebank([model.open()], gold), folder, **settings)
