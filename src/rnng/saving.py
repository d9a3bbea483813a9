"""Writing files that are never seen half done."""

import io
import os
import stat
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO, TextIO, TypeVar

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
def whole_file(path: Path, keep_partial: bool = False) -> Iterator[BinaryIO]:
    """Write to NAME.partial, which then takes the name: a kill or a full disk leaves the old file.

    With `keep_partial`, the work so far is never deleted, and takes the name too if the run says
    why it stops. A pipe or a device is written in place, and a read-only file is refused.
    """
    if not _can_replace(path):
        with path.open("wb") as stream:
            yield stream
        return
    target, draft = path.resolve(), draft_of(path)
    try:
        with _drafting(draft, target) as stream:
            yield stream
        draft.replace(target)
    except BaseException as error:
        if not keep_partial:
            draft.unlink(missing_ok=True)
        elif isinstance(error, RnngError | KeyboardInterrupt) and draft.exists():
            draft.replace(target)
        raise


def write_atomically(path: Path, content: bytes) -> None:
    with whole_file(path) as stream:
        stream.write(content)


@contextmanager
def text_file(path: Path, live: bool = False) -> Iterator[TextIO]:
    """A `live` file, which someone is reading meanwhile, is written in place."""
    with path.open("wb") if live else whole_file(path, keep_partial=True) as stream:
        text = io.TextIOWrapper(stream, "utf-8", newline="", write_through=True)
        try:
            yield text
        finally:
            text.detach()  # the stream is closed by its own block


def draft_of(path: Path) -> Path:
    """Beside the file itself, if `path` is a link."""
    return path.resolve().with_name(path.resolve().name + DRAFT)


def _can_replace(path: Path) -> bool:
    plain = not path.exists() or (path.is_file() and os.access(path, os.W_OK))
    # These may lead to a plain file, which a shell holds open.
    held = str(path.absolute()).startswith(("/dev/std", "/dev/fd/", "/proc/"))
    return plain and not held and os.access(path.resolve().parent, os.W_OK)


@contextmanager
def _drafting(draft: Path, target: Path) -> Iterator[BinaryIO]:
    """A new file with the permissions of the one that it will replace, and in the end on disk."""
    draft.unlink(missing_ok=True)
    with draft.open("wb") as stream:
        if target.exists():
            draft.chmod(target.stat().st_mode | stat.S_IWUSR)
        yield stream
        stream.flush()
        os.fsync(stream.fileno())


def write_together(contents: Mapping[Path, bytes]) -> None:
    """Replace several files. Wherever this is stopped, `latest` finds all old or all new.

    Each is first written under another name. The renaming of the first is what commits them.
    """
    paths = list(contents)
    _settle(paths)
    try:
        for path, content in contents.items():
            with _drafting(_next(path), path) as stream:
                stream.write(content)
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
