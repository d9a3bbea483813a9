"""Find the suites among files and folders, and tell which kind each is."""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from rnng.errors import RnngError
from rnng.files import PathLike, display_name, list_files, read_lines
from rnng.messages import get_logger
from rnng.suites.agreement import read_linzen
from rnng.suites.pairs import read_blimp, read_marvin_linzen
from rnng.suites.records import plain_name
from rnng.suites.suite import Suite
from rnng.suites.syntaxgym import read_syntaxgym
from rnng.suites.tabular import read_tabular

logger = get_logger(__name__)

Reader = Callable[[PathLike, str], list[Suite]]

SUFFIXES = (".json", ".jsonl", ".gold", ".text", ".tab", ".tsv", ".csv", ".xlsx")
"""In a folder, files with other endings are passed over."""


def read_suites(paths: PathLike | Iterable[PathLike], encoding: str = "utf-8") -> list[Suite]:
    """Every suite in these files and folders, checked. A file named twice is read once."""
    given = [paths] if isinstance(paths, str | os.PathLike) else paths
    files = {Path(file).resolve(): file for path in given for file in _suite_files(path)}
    if not files:
        raise RnngError("Give at least one suite, or a folder of them.")
    return [suite for file in files.values() for suite in _read(file, encoding)]


def _suite_files(path: PathLike) -> Iterator[PathLike]:
    files = list_files(path)
    if Path(path).is_dir():
        if others := [Path(file).name for file in files if _suffix(file) not in SUFFIXES]:
            logger.info(f"{path}: passing over {', '.join(others[:5])}{'…' * (len(others) > 5)}")
        files = [file for file in files if _suffix(file) in SUFFIXES]
        if not files:
            raise RnngError(f"{path} holds no suite. Their names end in {' '.join(SUFFIXES)}")
    for file in files:
        # Linzen's two files are one suite, which goes by the name of its answers.
        yield ".gold".join(str(file).rsplit(".text", 1)) if _suffix(file) == ".text" else file


def _suffix(path: PathLike) -> str:
    return plain_name(path).suffix.lower()


def _read(path: PathLike, encoding: str) -> list[Suite]:
    suites = _reader(path, encoding)(path, encoding)
    if not any(suite.items for suite in suites):
        raise RnngError(f"{display_name(path)} holds no items. Add some, or leave it out.")
    return suites


def _reader(path: PathLike, encoding: str) -> Reader:
    match _suffix(path):
        case ".gold":
            return read_linzen
        case ".json" | ".jsonl":
            return _json_reader(path, encoding)
    return read_tabular


def _json_reader(path: PathLike, encoding: str) -> Reader:
    """By the keys of the first line, if that is a whole object, and else by the file's name."""
    first = next((line for _, line in read_lines(path, encoding) if line.strip()), "")
    try:
        record = json.loads(first)
    except (ValueError, RecursionError):
        record = None  # one object over many lines, or a fault that the reader will name
    match record:
        case {"sentence_good": _} | {"sentence_bad": _}:
            return read_blimp
        case {"sentences": _}:
            return read_marvin_linzen
    return read_syntaxgym if _suffix(path) == ".json" else read_blimp
