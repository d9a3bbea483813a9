"""Writing files that are never seen half done."""

import os
import stat
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import TextIO, TypeVar

from rnng.errors import RnngError
from rnng.files import DRAFT, PathLike

Item = TypeVar("Item")


def check_writable(path: PathLike) -> None:
    if Path(path).is_dir() or not Path(path).parent.is_dir():
        raise RnngError(f"{path}: cannot be written. Give a file in a folder that exists.")


def started(items: Iterable[Item]) -> Iterator[Item]:
    """Fetch the first item now, so that bad input is met before an old output file is emptied."""
    supply = iter(items)
    return chain(list(islice(supply, 1)), supply)


@contextmanager
def text_file(path: Path, live: bool = False) -> Iterator[TextIO]:
    """Write to NAME.partial, which takes the name once the run ends or says why it stops.

    So a killed run or a full disk leaves no file that looks whole. A pipe, a device and a `live`
    file, which someone is reading meanwhile, are written in place.
    """
    if live or not _can_replace(path):
        with path.open("w", encoding="utf-8", newline="") as stream:
            yield stream
        return
    draft = draft_of(path)
    try:
        with _start(draft, path).open("w", encoding="utf-8", newline="") as stream:
            yield stream
    except (RnngError, KeyboardInterrupt):
        draft.replace(path.resolve())
        raise
    draft.replace(path.resolve())


def draft_of(path: Path) -> Path:
    """Beside the file itself, if `path` is a link."""
    return path.resolve().with_name(path.resolve().name + DRAFT)


def _can_replace(path: Path) -> bool:
    plain = not path.exists() or (path.is_file() and os.access(path, os.W_OK))
    # These may lead to a plain file, which a shell holds open.
    held = str(path.absolute()).startswith(("/dev/std", "/dev/fd/", "/proc/"))
    return plain and not held and os.access(path.resolve().parent, os.W_OK)


def _start(draft: Path, target: Path) -> Path:
    """Make the draft anew, with the permissions of the file that it will replace."""
    draft.unlink(missing_ok=True)
    draft.touch()
    if target.exists():
        draft.chmod(target.stat().st_mode | stat.S_IWUSR)
    return draft


def write_atomically(path: Path, content: bytes) -> None:
    """Replace `path` in one step: a crash or a full disk leaves the old content.

    A pipe or a device is written in place, and a read-only file is refused, as in `text_file`.
    """
    if not _can_replace(path):
        path.write_bytes(content)
        return
    target = path.resolve()
    draft = target.with_name(f".{target.name}{DRAFT}")
    try:
        _write_through(_start(draft, target), content)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def write_together(contents: Mapping[Path, bytes]) -> None:
    """Replace several files. Wherever this is stopped, `latest` finds all old or all new.

    Each is first written under another name. The renaming of the first is what commits them.
    """
    paths = list(contents)
    _settle(paths)
    try:
        for path, content in contents.items():
            _write_through(_next(path), content)
        _next(paths[0]).replace(paths[0])
    finally:
        _settle(paths)


def latest(paths: Sequence[Path]) -> list[Path]:
    """Where the files of `write_together` are now. Give them in the same order."""
    committed = not _next(paths[0]).exists()
    return [_next(path) if committed and _next(path).exists() else path for path in paths]


def _settle(paths: Sequence[Path]) -> None:
    """Finish a replacement that was committed, and undo one that was not."""
    for path, place in reversed(list(zip(paths, latest(paths), strict=True))):
        if place == path:
            _next(path).unlink(missing_ok=True)
        else:
            place.replace(path)


def _next(path: Path) -> Path:
    return path.with_name(f".{path.name}.next")


def _write_through(path: Path, content: bytes) -> None:
    with path.open("wb") as stream:
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())
