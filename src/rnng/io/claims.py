"""Claiming a run's outputs before any work: each can be written, is no input, and is its alone."""

import errno
import logging
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from rnng.errors import RnngError
from rnng.io.files import STANDARD_INPUT, PathLike, identity, list_files, real_path
from rnng.io.saving import can_replace, check_writable, draft_of
from rnng.io.stopping import stopping_tidily
from rnng.messages import option

logger = logging.getLogger(__name__)

_FOLDER_LOCK = ".rnng.lock"


@contextmanager
def claim_files(
    outputs: Iterable[PathLike | None], inputs: Iterable[object] = ()
) -> Iterator[None]:
    """A block in which no other run may write these files. Inputs that are no paths are ignored."""
    if not (paths := [Path(path) for path in outputs if path is not None]):
        yield
        return
    for path in paths:
        check_writable(path)
    if len(set(map(real_path, paths))) < len(paths):
        raise RnngError("Two outputs have the same name. Give each its own file.")
    read = _files_read(inputs)
    for written in *paths, *map(draft_of, paths):
        if identity(written) in read:
            raise RnngError(f"{written} is also an input. Give the output another name.")
    with stopping_tidily(), ExitStack() as locks:
        for path in filter(can_replace, paths):
            locks.enter_context(_locked(_lock_beside(path), path))
        yield


@contextmanager
def claim_folder(folder: Path) -> Iterator[None]:
    """A block in which no other run may write into this folder. One made in vain is removed."""
    if os.path.lexists(folder) and not folder.is_dir():
        kind = "a file" if folder.exists() else "a link that leads nowhere"
        raise RnngError(f"{folder} is {kind}. Give a folder as {option('out')}.")
    missing = [one for one in (folder, *folder.parents) if not one.exists()]
    with stopping_tidily():
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with _locked(folder / _FOLDER_LOCK, folder):
                yield
        finally:
            for made in missing:
                with suppress(OSError):  # it is not empty
                    made.rmdir()


@contextmanager
def trying_turn(path: Path, wait: bool) -> Iterator[bool]:
    """For a file of a cache. While another run is writing it, this waits, or else gives False."""
    with ExitStack() as held:
        try:
            held.enter_context(_locked(_lock_beside(path), path, wait))
        except RnngError:
            yield False
        else:
            yield True


def check_standard_output(inputs: Iterable[object], outputs: Iterable[PathLike] = ()) -> None:
    """Refuse `rnng trees x.mrg >> x.mrg`, which would read what it writes for ever."""
    if (written := identity(sys.stdout)) and (name := _files_read(inputs).get(written)):
        raise RnngError(f"Standard output goes to {name}, which is also an input. Give another.")
    if written and written in map(identity, outputs):
        raise RnngError("Standard output goes to the file of another output. Give each its own.")


def _files_read(inputs: Iterable[object]) -> dict[object, PathLike]:
    """Their names, by their identity."""
    files = list_files(one for one in inputs if isinstance(one, str | os.PathLike) and one)
    names: dict[object, PathLike] = {identity(one): one for one in files if one != STANDARD_INPUT}
    if STANDARD_INPUT in files:
        names[identity(sys.stdin)] = "the file on standard input"
    names.pop(None, None)
    return names


def _lock_beside(path: Path) -> Path:
    target = real_path(path)
    return target.with_name(f".{target.name}.lock")


@contextmanager
def _locked(lock_file: Path, output: Path, wait: bool = False) -> Iterator[None]:
    """The system holds the lock, so it ends with the process. A forked worker does not share it.

    Where the system has no locks there is none, as a marker file would outlive a run that died.
    """
    from filelock import FileLock, Timeout  # which `rnng --help` need not wait for

    with ExitStack() as held:
        try:
            held.enter_context(FileLock(lock_file, blocking=wait, fallback_to_soft=False))
        except Timeout:
            raise RnngError(
                f"Another run is writing {output}. Wait for it, or give the output another name."
            ) from None
        except OSError as error:
            if error.errno == errno.ENOSYS:
                _remove(lock_file)
            logger.warning(
                f"{output} cannot be locked ({error.strerror}). Let no other run write it."
            )
        else:
            held.callback(_remove, lock_file)  # while it is still held, so it is nobody else's
        yield


def _remove(lock_file: Path) -> None:
    with suppress(OSError):  # on Windows it cannot go until it is released, and then does
        lock_file.unlink()
