"""The text that a command is given."""

import logging
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click

from rnng.choices import TableInput
from rnng.cli.options import take, warn_if_given
from rnng.io.files import STANDARD_INPUT
from rnng.runtime.parallel import launched

if TYPE_CHECKING:
    from rnng.api.jobs.inputs import File

logger = logging.getLogger(__name__)

_INPUT_OF_SUFFIX = {
    **dict.fromkeys([".csv", ".tsv", ".xls", ".xlsx"], "table"),
    ".textgrid": "textgrid",
    ".json": "whisper",
    **dict.fromkeys([".mrg", ".psd", ".penn", ".ptb"], "trees"),
}


def take_source(options: dict[str, Any], with_trees: bool = False) -> "File":
    """Take the options that describe the text out of those given."""
    file, text, input = take(options, "file", "text", "input").values()
    is_table, suffix = input in get_args(TableInput), Path(file or "").suffix.lower()
    if text and (file or input == "trees" or is_table):
        raise click.UsageError("--text takes the place of FILE, and is not for trees or tables.")
    if not text and file is None and sys.stdin.isatty():
        raise click.UsageError("Give a FILE, or --text, or text on standard input.")
    if not text and file in (None, STANDARD_INPUT) and launched().size > 1:
        raise click.UsageError("Processes cannot share standard input. Give a FILE.")
    if (likely := _INPUT_OF_SUFFIX.get(suffix)) and input == "lines":
        logger.warning(f"{file} is read as a sentence a line. Is it --input {likely}?")
    if not with_trees:
        if input != "trees":
            for name in "drop_traces", "strip_lemmas":
                warn_if_given(name, f"with --input {input}")
        if text:
            warn_if_given("encoding", "with --text")
        elif is_table and suffix in (".xlsx", ".xlsm"):
            warn_if_given("encoding", "on a workbook")
    from rnng.api.jobs.inputs import File

    return File(file, text, input=input, **take(options, "encoding", "drop_traces", "strip_lemmas"))
