"""Where results go, and in what shape."""

import json
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

import click

from rnng.errors import RnngError
from rnng.files import PathLike, list_files
from rnng.saving import check_writable, draft_of, started, text_file


def check_destination(path: str | None, inputs: Iterable[PathLike | None]) -> None:
    """Refuse, before any work, an output file that cannot be made or would destroy an input."""
    if path is None or path == "-":
        return
    check_writable(path)
    target, given = Path(path), click.get_current_context().params
    if target.suffix.lower() == ".gz":
        raise RnngError(f"{path}: output is not compressed. Leave out the .gz, or pipe it to gzip.")
    models = given.get("model"), given.get("proposal"), given.get("backbone")
    for source in map(Path, list_files(filter(None, [*inputs, *models]))):
        for written in target, draft_of(target):
            if source.exists() and written.exists() and source.samefile(written):
                raise RnngError(f"{written} is also an input. Give the output another name.")


def check_destinations(paths: Iterable[str | None], inputs: Iterable[PathLike | None]) -> None:
    given, inputs = [path for path in paths if path], list(inputs)
    for path in given:
        check_destination(path, inputs)
    if len({Path(path).resolve() for path in given}) < len(given):
        raise RnngError("Two outputs have the same name. Give each its own file.")


def is_live() -> bool:
    """Whether someone may be waiting for each line of the output."""
    return click.get_current_context().params.get("batch_size") == 1


@contextmanager
def destination(path: str | None) -> Iterator[TextIO]:
    if path is None or path == "-":
        yield sys.stdout
        sys.stdout.flush()
    else:
        with text_file(Path(path), is_live()) as stream:
            yield stream


def write_lines(path: str | None, lines: Iterable[str]) -> None:
    if path and Path(path).suffix.lower() == ".xlsx":
        raise RnngError(f"{path}: this output is not a table. Give it another extension.")
    lines = started(lines)
    with destination(path) as stream:
        for line in lines:
            print(line, file=stream, flush=True)


def write_json(path: str | None, value: Mapping[str, Any]) -> None:
    write_lines(path, [json.dumps(value, ensure_ascii=False, allow_nan=False)])


def write_facts(path: str | None, facts: Iterable[tuple[str, Any]]) -> None:
    """Names and values, in two columns."""

    def show(value: Any) -> str:
        if isinstance(value, list):
            return " ".join(value)
        return f"{value:.2f}" if isinstance(value, float) else str(value)

    rows = [(name.replace("_", " "), show(value)) for name, value in facts if value is not None]
    width = max(len(name) for name, _ in rows)
    write_lines(path, (f"{name:{width}}  {value}" for name, value in rows))


def drawing_width(path: str | None) -> int | None:
    """The terminal's width, if that is where a drawing goes."""
    return shutil.get_terminal_size().columns if path is None and sys.stdout.isatty() else None
