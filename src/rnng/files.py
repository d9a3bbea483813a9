"""Reading users' text files."""

import gzip
import io
import os
import re
import sys
import tomllib
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

from rnng.errors import RnngError

PathLike = str | os.PathLike[str]

STANDARD_INPUT = "-"
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")  # what "surrogateescape" makes of undecodable bytes


def display_name(path: PathLike) -> str:
    return "standard input" if path == STANDARD_INPUT else str(path)


def locate(path: PathLike, line: int) -> str:
    """A place in a file, as messages give it."""
    return f"{display_name(path)}, line {line}"


def read_lines(path: PathLike, encoding: str = "utf-8") -> Iterator[tuple[int, str]]:
    """Stream (line number, line) with no line end or BOM. Takes `.gz`, and `-` for stdin."""
    name, number = display_name(path), 0
    remedy = f"is not {encoding} text. Name its encoding with --encoding, such as cp1252 or utf-16."
    try:
        with io.TextIOWrapper(_open(path), encoding, "surrogateescape") as stream:
            for number, line in enumerate(stream, 1):
                if _NOT_TEXT.search(line):
                    raise RnngError(f"{locate(path, number)}: this {remedy}")
                yield number, line.removeprefix("\ufeff").removesuffix("\n")
    except UnicodeError:
        raise RnngError(f"{locate(path, number + 1)}: this {remedy}") from None
    except LookupError:
        raise RnngError(f"Unknown encoding {encoding!r}. Try utf-8, cp1252 or utf-16.") from None
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise RnngError(f"{name}: damaged gzip file. Fetch or compress it again.") from None
    except OSError as error:
        raise RnngError(f"{name}: {error.strerror}. Check the path.") from None


def read_toml(path: PathLike, remedy: str, encoding: str = "utf-8") -> dict[str, Any]:
    text = "".join(f"{line}\n" for _, line in read_lines(path, encoding))
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise RnngError(f"{display_name(path)}: {error}. {remedy}") from None


def is_count(text: str) -> bool:
    """Whether this is a whole number of 0 or more, and small enough for an array to hold."""
    return text.isdecimal() and len(text) <= 18


def _open(path: PathLike) -> IO[bytes] | gzip.GzipFile:
    if path == STANDARD_INPUT:
        return sys.stdin.buffer
    return gzip.open(path) if Path(path).suffix == ".gz" else Path(path).open("rb")


def list_files(paths: PathLike | Iterable[PathLike]) -> list[PathLike]:
    """The paths, with each folder replaced by the files below it, sorted, less hidden ones."""
    files: list[PathLike] = []
    for path in [paths] if isinstance(paths, str | os.PathLike) else paths:
        if not isinstance(path, str | os.PathLike):
            raise RnngError(f"A {type(path).__name__} is not a path. Give files or folders.")
        if Path(path).is_dir():
            files += sorted(
                file
                for file in Path(path).rglob("*")
                if file.is_file()
                and not any(part.startswith(".") for part in file.relative_to(path).parts)
            )
        else:
            files.append(path)
    return files
