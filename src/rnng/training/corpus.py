"""The trees of a training run."""

import hashlib
import logging
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np

from rnng.arrays import Ints
from rnng.errors import RnngError
from rnng.io.files import as_list
from rnng.messages import option
from rnng.models.build import action_space
from rnng.settings.config import Config
from rnng.training.cache import Prepared, cached
from rnng.training.limits import Limits, builds_trees, pack_within, short_enough
from rnng.training.packed import PackedTrees
from rnng.training.sources import Source, files_of, open_source, settle_notation, way_of_reading
from rnng.transitions.space import ActionSpace
from rnng.transitions.system import ANY_LABEL
from rnng.trees.notation import NOTATIONS
from rnng.trees.tree import Tree
from rnng.trees.treebank import Entry, Trees

logger = logging.getLogger(__name__)

_SEEN_BY_CHANCE = 0.2  # of the dev words; any two parts of a corpus share some short sentences
_GOLD_SHARE = 0.1  # as many gold trees are read as this share of the labelled ones, if they can be
_MOST_READINGS = 4  # of a gold tree in one epoch


@dataclass(frozen=True)
class Corpus:
    train: PackedTrees
    gold: int  # how many of those trees come before a teacher's
    dev: list[Tree]
    labels: tuple[str, ...]  # those that the model will have
    max_unary: int | None  # for a transition system that limits it
    notation: Mapping[str, bool] = field(default_factory=dict)  # the settings that it was read with

    def fingerprint(self) -> str:
        parts = self.train.digest, *map(str, self.dev)
        return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:16]

    @cached_property
    def epoch(self) -> Ints:
        """The numbers of its trees. Gold trees are repeated, or much text would drown them."""
        wanted = _GOLD_SHARE * (len(self.train) - self.gold)
        readings = min(max(round(wanted / max(self.gold, 1)), 1), _MOST_READINGS)
        return np.append(np.arange(len(self.train)), np.tile(np.arange(self.gold), readings - 1))


def read_corpus(
    train: Trees,
    dev: Trees | None,
    config: Config,
    encoding: str,
    known: tuple[str, ...] = (),
    labelled: Sequence[Path] = (),
    decided: Container[str] = NOTATIONS,
) -> Corpus:
    """Read the files, and leave out, aloud, the trees that the model cannot derive.

    `known` are the labels that the model has already, which keep their numbers. The `labelled`
    files are a teacher's, and so are in none of the treebank's notations. Those settings of
    notation that are not `decided` are chosen by the trees.
    """
    train, dev = as_list(train), None if dev is None else as_list(dev)
    settings = config.settings
    gold = open_source(train, settings, encoding, known, decided, log=False)
    for_dev = None if dev is None else open_source(dev, settings, encoding, known, decided)
    notation = settle_notation(gold, for_dev)

    held_out = list(short_enough(for_dev or (), settings.max_words, logger.log))
    if dev is not None and not held_out:
        raise RnngError(f"No dev sentence is within max_words. Raise it with {option('config')}.")
    prepared, max_unary = _training_trees(train, gold, labelled, config)

    labels = known
    if builds_trees(settings):
        found = prepared.trees.labels() if settings.labelled else (ANY_LABEL,)
        labels = tuple(dict.fromkeys([*known, *found]))
        space = action_space(config.with_settings(max_unary=max_unary).settings, labels)
        held_out = _derivable(held_out, space)
    dev_trees = [entry.tree for entry in held_out]
    # A teacher labels no dev sentence.
    _warn_if_seen(dev_trees, islice(prepared.trees.sentences(), prepared.gold))
    return Corpus(prepared.trees, prepared.gold, dev_trees, labels, max_unary, notation)


def _training_trees(
    train: Trees, gold: Source, labelled: Sequence[Path], config: Config
) -> tuple[Prepared, int | None]:
    """Those within the model's limits, and its `max_unary`, which they set unless it is given."""
    settings, files = config.settings, files_of(train)

    def within(max_unary: int | None) -> Prepared:
        limits = Limits.of(config.with_settings(max_unary=max_unary).settings)
        return cached(
            [*files, *labelled] if files else [],
            repr((way_of_reading(gold), len(labelled), limits.max_words, limits.system)),
            lambda: pack_within(limits, gold, labelled),
        )

    # A run that goes on has the limit that its trees gave, and finds them as they were cached.
    prepared = within(None)
    chain = prepared.longest_chain
    max_unary = (settings.max_unary or chain) if settings.applies("max_unary") else None
    if max_unary and max_unary < chain:
        prepared = within(max_unary)
    for level, message in prepared.notes:
        logger.log(level, message)
    if not prepared.trees:
        raise RnngError(
            f"No training tree is within the model's limits. Raise them with {option('config')}."
        )
    return prepared, max_unary


def _warn_if_seen(dev: list[Tree], train: Iterable[list[str]]) -> None:
    if not (sentences := [tuple(tree.words()) for tree in dev]):
        return
    shared = set(sentences).intersection(map(tuple, train))
    seen = [words for words in sentences if words in shared]
    if sum(map(len, seen)) > _SEEN_BY_CHANCE * sum(map(len, sentences)):
        logger.warning(
            f"{len(seen):,} of {len(dev):,} dev sentences are in the training data too, so the dev "
            f"loss is too low and favours overfitting. Give {option('dev')} other sentences."
        )


def _derivable(entries: list[Entry], space: ActionSpace) -> list[Entry]:
    obstacles = [space.obstacle(entry.tree) for entry in entries]
    faults = [(e.place, why) for e, why in zip(entries, obstacles, strict=True) if why]
    if faults:
        problem = (
            f"{len(faults):,} of {len(entries):,} dev trees cannot be derived and are left out "
            f"of the dev loss. The first ({faults[0][0]}) {faults[0][1]}."
        )
        if len(faults) == len(entries):
            raise RnngError(f"{problem} Give a {option('dev')} file from the same treebank.")
        logger.warning(problem)
    return [entry for entry, why in zip(entries, obstacles, strict=True) if not why]
