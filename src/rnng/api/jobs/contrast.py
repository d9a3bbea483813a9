"""The contrasts of a scored table, and their plot. No model is opened."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

from rnng.api.jobs.outputs import Command, claimed
from rnng.contrasts.columns import Request as Request
from rnng.contrasts.paired import Effect
from rnng.contrasts.study import Result, contrast_table
from rnng.errors import RnngError
from rnng.io.files import PathLike
from rnng.reports.contrast_plot import plot_contrasts
from rnng.reports.pictures import check_plot
from rnng.tables.frames import from_frame, from_records, is_frame
from rnng.tables.reading import read_rows
from rnng.tables.table import SheetCell, Table

if TYPE_CHECKING:
    from pandas import DataFrame

_KEYS = "measure", "contrast", "region", *Effect._fields


class Contrasts(NamedTuple):
    header: list[str]
    rows: list[list[Any]]

    def records(self) -> list[dict[str, Any]]:
        return [dict(zip(self.header, row, strict=True)) for row in self.rows]

    def printed(self) -> list[list[Any]]:
        """The rows for `write_table`, whose four decimals would make 0 of a small p."""
        return [[*row, p and SheetCell(float(f"{p:.4g}"))] for *row, p in self.rows]


@contextmanager
def contrast(
    scored: "PathLike | DataFrame | list[Mapping[str, Any]]",
    request: Request,
    *,
    plot: PathLike | None,
    command: Command | None = None,
    **dialect: Any,
) -> Iterator[Contrasts]:
    """`dialect` describes a file, as `read_rows` takes it."""
    with claimed(command, [scored], [plot]):
        if plot:
            check_plot(plot)
        by, results = contrast_table(_table(scored, request, dialect), request)
        if taken := [name for name in by if name in _KEYS]:
            raise RnngError(f"The results have a column {taken[0]!r} of their own. Rename yours.")
        closed = None
        try:
            yield Contrasts([*by, *_KEYS], _rows(results))
        except BrokenPipeError as error:  # as by `head`, whose user still wants the plot
            closed = error
        if plot:  # last, so that a plot that is too large costs no result
            plot_contrasts(results, plot)
        if closed:
            raise closed


def _table(scored: Any, request: Request, dialect: Mapping[str, Any]) -> Table:
    if is_frame(scored):
        return from_frame(scored)
    if isinstance(scored, list):
        return from_records(scored)
    return read_rows(scored, "table", (request.item or ["item"])[0], **dialect)


def _rows(results: Sequence[Result]) -> list[list[Any]]:
    """Regions that are all whole numbers come back as numbers."""
    regions = [one.region for one in results]
    numbered = all(one.removeprefix("-").isdecimal() and str(int(one)) == one for one in regions)
    return [
        [*group, measure, name, int(region) if numbered else region, *effect]
        for group, measure, name, region, effect in results
    ]
