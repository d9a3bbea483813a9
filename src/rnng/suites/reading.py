"""Find the suites among files and folders, and tell which kind each is."""

import json
import logging
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from rnng.choices import PairLayout
from rnng.errors import RnngError, check_choice
from rnng.io.files import (
    PathLike,
    as_list,
    display_name,
    list_files,
    plain_name,
    read_lines,
    real_path,
)
from rnng.messages import option
from rnng.suites.agreement import read_linzen
from rnng.suites.lines import read_alternating, read_labelled
from rnng.suites.pairs import read_blimp, read_marvin_linzen, read_named_pairs
from rnng.suites.suite import Suite
from rnng.suites.syntaxgym import read_syntaxgym
from rnng.suites.tabular import GOOD_AND_BAD, read_tabular

logger = logging.getLogger(__name__)

Reader = Callable[[PathLike, str], list[Suite]]

SUFFIXES = (".json", ".jsonl", ".gold", ".text", ".tab", ".tsv", ".csv", ".xlsx")
"""In a folder, files with other endings are passed over."""
_LINE_SUFFIXES = (".txt", ".tsv")


@dataclass(frozen=True)
class Pairs:
    """How the user's pairs are laid out, if their files do not show it."""

    good: str | None = None
    bad: str | None = None
    layout: PairLayout | None = None

    def __post_init__(self) -> None:
        if self.layout is not None:
            check_choice("layout", self.layout, PairLayout)
        if (self.good is None) != (self.bad is None) or (self.good and self.good == self.bad):
            raise RnngError(
                f"{option('good')} and {option('bad')} go together, and name different things."
            )
        if self.good is not None and self.layout in ("good-first", "bad-first"):
            raise RnngError(
                f"{option('layout', self.layout)} has no names. "
                f"Leave out {option('good')} and {option('bad')}."
            )

    @property
    def on_lines(self) -> bool:
        return self.layout not in (None, "columns")

    @property
    def suffixes(self) -> tuple[str, ...]:
        return _LINE_SUFFIXES if self.on_lines else SUFFIXES

    @property
    def names(self) -> tuple[str, str] | None:
        return None if self.good is None else (str(self.good), str(self.bad))


def read_suites(
    paths: PathLike | Iterable[PathLike], encoding: str = "utf-8", pairs: Pairs | None = None
) -> list[Suite]:
    """Every suite in these files and folders, checked. A file named twice is read once."""
    pairs = pairs or Pairs()
    given = as_list(paths)
    files = {real_path(file): file for path in given for file in _find(path, pairs.suffixes)}
    if not files:
        raise RnngError("Give at least one suite, or a folder of them.")
    return [suite for file in files.values() for suite in _read(file, encoding, pairs)]


def suite_files(paths: Sequence[PathLike], pairs: Pairs) -> list[PathLike]:
    """Those that `read_suites` would open."""
    return [file for file in list_files(paths) if file in paths or _suffix(file) in pairs.suffixes]


def _find(path: PathLike, suffixes: Sequence[str]) -> Iterator[PathLike]:
    files = list_files(path, logger.warning)
    if os.path.isdir(path):
        if others := [Path(file).name for file in files if _suffix(file) not in suffixes]:
            logger.info(f"{path}: passing over {', '.join(others[:5])}{'…' * (len(others) > 5)}")
        files = [file for file in files if _suffix(file) in suffixes]
        if not files:
            raise RnngError(
                f"{path} holds no suite. Their names end in {' '.join(SUFFIXES)} or, "
                f"with {option('layout')}, in {' '.join(_LINE_SUFFIXES)}"
            )
    for file in files:
        # Linzen's two files are one suite, which goes by the name of its answers.
        yield ".gold".join(str(file).rsplit(".text", 1)) if _suffix(file) == ".text" else file


def _suffix(path: PathLike) -> str:
    return plain_name(path).suffix.lower()


def _read(path: PathLike, encoding: str, pairs: Pairs) -> list[Suite]:
    suites = _reader(path, encoding, pairs)(path, encoding)
    if not any(suite.items for suite in suites):
        raise RnngError(f"{display_name(path)} holds no items. Add some, or leave it out.")
    return suites


def _reader(path: PathLike, encoding: str, pairs: Pairs) -> Reader:
    if pairs.layout == "labelled":
        return partial(read_labelled, labels=pairs.names)
    if pairs.on_lines:
        return partial(read_alternating, good_first=pairs.layout == "good-first")
    if pairs.names and _suffix(path) in (".json", ".jsonl"):
        return partial(read_named_pairs, good=pairs.names[0], bad=pairs.names[1])
    if pairs.names:
        return partial(read_tabular, names=dict([pairs.names]))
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
        case dict() if "items" not in record:
            for good, bad in GOOD_AND_BAD.items():
                if good in record:
                    return partial(read_named_pairs, good=good, bad=bad)
            if _suffix(path) == ".jsonl":
                raise RnngError(
                    f"{display_name(path)}: name the keys of the two sentences with "
                    f"{option('good')} and {option('bad')}, "
                    f"from {', '.join(map(repr, list(record)[:30]))}."
                )
    return read_syntaxgym if _suffix(path) == ".json" else read_blimp
