"""Prepared treebanks, kept between runs and rebuilt when their files or settings change."""

import hashlib
import json
import logging
import os
import shutil
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rnng.arrays import Ints, ints
from rnng.errors import RnngError
from rnng.io.claims import trying_turn
from rnng.io.files import PathLike
from rnng.io.saving import write_atomically
from rnng.messages import in_command
from rnng.training.packed import PackedTrees

logger = logging.getLogger(__name__)


class Prepared(NamedTuple):
    trees: PackedTrees
    notes: list[tuple[int, str]]  # what was logged while reading them, as (level, message)
    longest_chain: int
    gold: int  # how many of them come before a teacher's


_VERSION = 5  # raise it when reading or packing gives something else
_SMALLEST = 1 << 20  # bytes; less is read again at once
_UNREADABLE = OSError, ValueError, EOFError  # never made, or damaged


def cached(files: Sequence[PathLike], settings: str, prepare: Callable[[], Prepared]) -> Prepared:
    paths = [Path(file) for file in files]
    if not all(map(os.path.isfile, paths)) or sum(p.stat().st_size for p in paths) < _SMALLEST:
        return prepare()
    root = cache_folder("corpora")
    source = short_digest([settings, *(str(path.resolve()) for path in paths)])
    spelling = "flags" if in_command() else "arguments"  # of the options that the notes name
    folder = root / f"{source}-{short_digest([str(_VERSION), spelling, *map(digest_of, paths)])}"
    with suppress(*_UNREADABLE):
        return _open(folder)
    prepared = prepare()
    try:
        root.mkdir(parents=True, exist_ok=True)
        with trying_turn(root / source, wait=True):
            with suppress(*_UNREADABLE):
                return _open(folder)  # which another run made meanwhile, and is reading
            for stale in root.glob(f"{source}-*"):
                shutil.rmtree(stale)
            _save(prepared, folder)
            return _open(folder)
    except OSError as error:
        logger.warning(
            f"{folder} cannot be written ({error.strerror or error}), so the corpus stays in "
            "memory. Set RNNG_CACHE to a folder with room."
        )
        return prepared


def cached_classes(trees: PackedTrees, symbols: list[str], cluster: Callable[[], Ints]) -> Ints:
    """The classes that `cluster` gives these symbols, kept if the trees themselves are."""
    if not isinstance(trees.codes, np.memmap):
        return cluster()
    key = short_digest([str(_VERSION), trees.digest, *symbols])
    path = cache_folder("corpora") / f"classes-{key}.json"
    with suppress(*_UNREADABLE):
        return ints(json.loads(path.read_bytes()))
    classes = cluster()
    with suppress(OSError, RnngError), trying_turn(path, wait=True):
        write_atomically(path, json.dumps(classes.tolist()).encode())
    return classes


def cache_folder(name: str) -> Path:
    return Path(os.environ.get("RNNG_CACHE") or "~/.cache/rnng").expanduser() / name


def _save(prepared: Prepared, folder: Path) -> None:
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        (draft := Path(scratch, "draft")).mkdir()
        prepared.trees.save(draft)
        (draft / "notes.json").write_text(json.dumps(prepared[1:]))
        draft.rename(folder)


def _open(folder: Path) -> Prepared:
    return Prepared(PackedTrees.open(folder), *json.loads((folder / "notes.json").read_text()))


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def short_digest(parts: list[str]) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]
