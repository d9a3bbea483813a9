"""Where results go, and in what shape."""

import json
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, TextIO, TypeVar

import click

from rnng.errors import RnngError
from rnng.io.claims import check_standard_output, claim_files
from rnng.io.extensions import Content, extension, warn_if_misnamed
from rnng.io.files import COMPRESSED, PathLike
from rnng.io.saving import at_once, started, text_file
from rnng.runtime.parallel import launched

Item = TypeVar("Item")


def check_destination(
    path: str | None,
    inputs: Iterable[PathLike | None],
    content: Content | Literal["a table"] = "plain text",
    others: Iterable[str | None] = (),
) -> None:
    """Before any work, check the output and the `others` that the command writes, and claim them.

    `content` is what the output holds without --json. Among the inputs, `-` is standard input.
    """
    context = click.get_current_context()
    given, inputs = context.params, list(inputs)
    files = [file for file in (path, *others) if file and file != "-"]
    for file in files:
        if (suffix := extension(file)) in COMPRESSED:
            raise RnngError(
                f"{file}: output is not compressed. Leave out the {suffix}, or pipe it to gzip."
            )
    if path is None or path == "-":
        check_standard_output(inputs, files)
    if launched().is_rank_zero:
        models = given.get("model"), given.get("proposal"), given.get("backbone")
        context.with_resource(claim_files(files, [*inputs, *models]))
    _check_name(path, "JSON" if given.get("as_json") else content)


def _check_name(path: str | None, content: Content | Literal["a table"]) -> None:
    if content == "a table":
        from rnng.tables.writing import check_table_name

        check_table_name(path)
    elif extension(path) == ".xlsx":
        raise RnngError(f"{path}: this output is not a table. Give it another extension.")
    else:
        warn_if_misnamed(path, content)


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
    lines = started(lines)
    with destination(path) as stream:
        for line in lines:
            print(line, file=stream, flush=True)


def write_json(path: str | None, value: Mapping[str, Any]) -> None:
    write_lines(path, [_as_json(value)])


def write_json_of(
    path: str | None, items: Iterable[Item], describe: Callable[[list[Item]], Mapping[str, Any]]
) -> None:
    """If the items are cut short, the object describes those so far, and says so."""

    def unfinished(done: list[Item]) -> str:
        return _as_json({**describe(done), "unfinished": True})

    write_lines(path, at_once(items, lambda done: _as_json(describe(done)), unfinished))


def _as_json(value: Mapping[str, Any]) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False)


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
