"""Reading users' text files."""

import gzip
import io
import json
import lzma
import os
import re
import stat
import sys
import tomllib
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from rnng.errors import RnngError
from rnng.messages import option

PathLike = str | os.PathLike[str]

STANDARD_INPUT = "-"
DRAFT = ".partial"  # ends the name of a file that is still being written
COMPRESSED: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open}
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")  # what "surrogateescape" makes of undecodable bytes


def display_name(path: PathLike) -> str:
    return "standard input" if path == STANDARD_INPUT else str(path)


def locate(path: PathLike, line: int) -> str:
    """A place in a file, as messages give it."""
    return f"{display_name(path)}, line {line}"


def plain_name(path: PathLike) -> Path:
    """A file's name, less the extension that says it is compressed."""
    return Path(Path(path).stem if Path(path).suffix.lower() in COMPRESSED else Path(path).name)


def read_lines(
    path: PathLike, encoding: str = "utf-8", remedy: str = "", later_boms: bool = False
) -> Iterator[tuple[int, str]]:
    """Stream (line number, line) with no line end or BOM. Takes `.gz`, `.xz`, and `-` for stdin.

    Files that were joined have `later_boms`, which a reader that gives offsets must keep.
    """
    number = 0
    try:
        with _open(path, encoding) as content, _decoded(content, encoding) as stream:
            for number, line in enumerate(stream, 1):
                if _NOT_TEXT.search(line):
                    raise _not_text(locate(path, number), encoding, remedy)
                if number == 1 or not later_boms:
                    line = line.removeprefix("\ufeff")
                yield number, line.removesuffix("\n")
    except UnicodeError:
        raise _not_text(locate(path, number + 1), encoding, remedy) from None


def read_text(path: PathLike, encoding: str = "utf-8") -> str:
    """The whole of a file in a format, such as JSON or Praat's, that may be UTF-8 or UTF-16."""
    with _open(path, encoding) as stream:
        content = stream.read()
        try:
            text = content.decode(
                json.detect_encoding(content) if encoding == "utf-8" else encoding
            )
        except UnicodeError:
            raise _not_text(display_name(path), encoding) from None
    return text.removeprefix("\ufeff")


def _not_text(place: str, encoding: str, remedy: str = "") -> RnngError:
    usual = "cp1252 or utf-16 (cp932 for Japanese, gbk for Chinese)"
    remedy = remedy or f"Name its encoding with {option('encoding')}, such as {usual}."
    return RnngError(f"{place}: this is not {encoding} text. {remedy}")


def read_toml(path: PathLike, remedy: str) -> dict[str, Any]:
    """TOML is UTF-8 by definition, so `--encoding` does not apply."""
    text = "".join(f"{line}\n" for _, line in read_lines(path, remedy="Save it as UTF-8."))
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise RnngError(f"{display_name(path)}: {error}. {remedy}") from None


def is_count(text: str) -> bool:
    """Whether this is a whole number of 0 or more, and small enough for an array to hold."""
    return text.isdecimal() and len(text) <= 18


@contextmanager
def _open(path: PathLike, encoding: str) -> Iterator[IO[bytes]]:
    """A block that decodes a file's bytes, and whose faults are put in the user's terms."""
    name, suffix = display_name(path), Path(path).suffix.lower()
    try:
        if path == STANDARD_INPUT:
            yield sys.stdin.buffer
        else:
            with COMPRESSED.get(suffix, open)(path, "rb") as stream:
                yield stream
    except LookupError:
        raise RnngError(f"Unknown encoding {encoding!r}. Try utf-8, cp1252 or utf-16.") from None
    except (gzip.BadGzipFile, EOFError, zlib.error, lzma.LZMAError):
        kind = "gzip" if suffix == ".gz" else "xz"
        raise RnngError(f"{name}: damaged {kind} file. Fetch or compress it again.") from None
    except OSError as error:
        raise RnngError(f"{name}: {error.strerror}. Check the path.") from None


@contextmanager
def _decoded(content: IO[bytes], encoding: str) -> Iterator[IO[str]]:
    stream = io.TextIOWrapper(content, encoding, "surrogateescape")
    try:
        yield stream
    finally:
        if not stream.closed:
            stream.detach()  # or it would close the caller's standard input


def real_path(path: PathLike) -> Path:
    """With its links followed. `Path.resolve` would fail on a loop of them."""
    return Path(os.path.realpath(path))


def identity(file: PathLike | IO[Any]) -> tuple[int, int] | None:
    """What all the names and streams of a plain file share. Anything else has none."""
    try:
        if isinstance(file, str | os.PathLike):
            status = Path(file).stat()
        else:
            status = os.fstat(file.fileno())
    except (OSError, ValueError, AttributeError):  # the last for a standard stream that is closed
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def is_standard_output(path: PathLike) -> bool:
    """Whether the shell has sent standard output to this plain file."""
    return (output := identity(sys.stdout)) is not None and identity(path) == output


def as_list(given: Any) -> list[Any]:
    """For an argument that takes one path, name or tree, or several."""
    alone = isinstance(given, str | os.PathLike) or not isinstance(given, Iterable)
    return [given] if alone else list(given)


def list_files(
    paths: PathLike | Iterable[PathLike], warn: Callable[[str], None] = lambda message: None
) -> list[PathLike]:
    """The paths, with each folder replaced by its files, sorted, less hidden ones and drafts.

    Links are followed. `warn` is told of whatever else is left out.
    """
    files: list[PathLike] = []
    for path in as_list(paths):
        files += _walk(Path(path), [real_path(path)], warn) if os.path.isdir(path) else [path]
    return files


def _walk(folder: Path, roots: list[Path], warn: Callable[[str], None]) -> Iterator[Path]:
    """`roots` holds the first folder, and those that links have led to."""
    try:
        members = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    except OSError as error:
        warn(f"{folder} is left out: {error.strerror}.")
        return
    for path in members:
        if fault := _obstacle(path, roots):
            warn(f"{path} is left out: {fault}.")
        elif path.is_dir():
            if path.is_symlink():
                roots.append(real_path(path))
            yield from _walk(path, roots, warn)
        elif path.suffix != DRAFT and (path.stat().st_size or not is_standard_output(path)):
            yield path  # but not the file that `> folder/out` has just made


def _obstacle(path: Path, roots: list[Path]) -> str | None:
    try:
        mode = path.stat().st_mode
    except PermissionError as error:
        return error.strerror
    except OSError:
        return "it is a link that leads nowhere"
    if stat.S_ISDIR(mode) and path.is_symlink():
        target = real_path(path)
        if any(target.is_relative_to(root) or root.is_relative_to(target) for root in roots):
            return "it is a link into, or above, a folder that is read already"
    return None if stat.S_ISDIR(mode) or stat.S_ISREG(mode) else "it is no plain file"
