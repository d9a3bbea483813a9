"""The trees of a training run."""

import hashlib
import logging
import os
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rnng.errors import RnngError
from rnng.io.files import PathLike, as_list, identity, real_path
from rnng.io.progress import progress_bar
from rnng.messages import option
from rnng.models.build import action_space
from rnng.settings.config import Config
from rnng.training.cache import Prepared, cached
from rnng.training.packed import PackedTrees
from rnng.training.plain_text import PlainText
from rnng.transitions.space import ActionSpace
from rnng.transitions.system import ANY_LABEL, longest_chain
from rnng.trees.brackets import OUTER_LABELS
from rnng.trees.normalise import is_binarised
from rnng.trees.notation import NOTATIONS
from rnng.trees.tree import Tree
from rnng.trees.treebank import Entry, Treebank, Trees, list_sources

logger = logging.getLogger(__name__)

_SEEN_BY_CHANCE = 0.2  # of the dev words; any two parts of a corpus share some short sentences


@dataclass(frozen=True)
class Corpus:
    train: PackedTrees
    dev: list[Tree]
    labels: tuple[str, ...]  # those that the model will have
    max_unary: int | None  # for a transition system that limits it
    notation: Mapping[str, bool] = field(default_factory=dict)  # the settings that it was read with

    def fingerprint(self) -> str:
        parts = self.train.digest(), *map(str, self.dev)
        return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:16]


def training_sources(train: Trees, dev: Trees | None, out: Path) -> list[PathLike | Tree]:
    """The trees and files to learn from: not those of `dev`, unless there is nothing else."""
    given = as_list(train)
    for source in given:
        if isinstance(source, str | os.PathLike) and real_path(out).is_relative_to(
            real_path(source)
        ):
            raise RnngError(
                f"{out} is inside {source}, all of which is read. Give another {option('out')}."
            )
    sources = list_sources(given, log=True)
    of_dev = {identity(one) for one in list_sources(dev or []) if not isinstance(one, Tree)} - {
        None
    }
    kept, left_out = list[PathLike | Tree](), list[PathLike | Tree]()
    for one in sources:
        (kept if isinstance(one, Tree) or identity(one) not in of_dev else left_out).append(one)
    if kept and left_out:
        more = f" and {len(left_out) - 1:,} more" if len(left_out) > 1 else ""
        logger.info(
            f"Left out of the training data, as it is in {option('dev')}: {left_out[0]}{more}."
        )
    return kept or sources or given  # an empty folder is for its reader to refuse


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
    # An older model may have learnt brackets that are now taken out.
    outer = frozenset(
        x for x in known if x in OUTER_LABELS - {"ROOT"} or is_binarised(x) or "^<" in x
    )
    tokeniser = (settings.input == "lines" and settings.tokeniser) or "spaces"
    traces, lemmas = (
        getattr(settings, name) if name in decided or not settings.applies(name) else None
        for name in NOTATIONS
    )

    def source(paths: Trees, log: bool) -> Treebank | PlainText:
        if settings.input == "trees" or _files(paths) is None:
            return Treebank(paths, encoding, traces, lemmas, log=log, learnt=outer)
        return PlainText(_files(paths, log) or [], encoding, tokeniser)

    gold, for_dev = source(train, False), None if dev is None else source(dev, True)
    notation: dict[str, bool] = {}
    if isinstance(gold, Treebank):
        gold.settle(*([for_dev] if isinstance(for_dev, Treebank) else []))
        notation = {name: getattr(gold, name) for name in NOTATIONS}
    reading = encoding, *notation.values()

    builds_trees = settings.design.family in ("generative", "discriminative")
    held_out = [] if for_dev is None else list(_short(for_dev, settings.max_words, logger.log))
    if dev is not None and not held_out:
        raise RnngError(f"No dev sentence is within max_words. Raise it with {option('config')}.")

    def space(max_unary: int | None, labels: tuple[str, ...] = ()) -> ActionSpace:
        return action_space(config.with_settings(max_unary=max_unary).settings, labels)

    def prepared(max_unary: int | None) -> Prepared:
        limited = space(max_unary) if builds_trees else None
        system = None if limited is None else limited.system
        taught = Treebank(labelled, drop_traces=False, strip_lemmas=False, log=False)
        sources = [gold, taught] if labelled else [gold]
        return cached(
            [*files, *labelled] if (files := _files(train)) else [],
            repr((reading, sorted(outer), settings.input, tokeniser, settings.max_words, system)),
            lambda: _prepare(sources, limited, settings.max_words),
        )

    # A run that goes on has the limit that its trees gave, and finds them as they were cached.
    trees, notes, chain = prepared(None)
    max_unary = (settings.max_unary or chain) if settings.applies("max_unary") else None
    if max_unary and max_unary < chain:
        trees, notes, _ = prepared(max_unary)
    for level, message in notes:
        logger.log(level, message)
    if not trees:
        raise RnngError(
            f"No training tree is within the model's limits. Raise them with {option('config')}."
        )
    labels = () if not builds_trees else trees.labels() if settings.labelled else (ANY_LABEL,)
    labels = tuple(dict.fromkeys([*known, *labels]))
    if builds_trees:
        held_out = _derivable(held_out, space(max_unary, labels))
    dev_trees = [entry.tree for entry in held_out]
    _warn_if_seen(dev_trees, trees)
    return Corpus(trees, dev_trees, labels, max_unary, notation)


def _warn_if_seen(dev: list[Tree], train: PackedTrees) -> None:
    if not (sentences := [tuple(tree.words()) for tree in dev]):
        return
    shared = set(sentences).intersection(map(tuple, train.sentences()))
    seen = [words for words in sentences if words in shared]
    if sum(map(len, seen)) > _SEEN_BY_CHANCE * sum(map(len, sentences)):
        logger.warning(
            f"{len(seen):,} of {len(dev):,} dev sentences are in the training data too, so the dev "
            f"loss is too low and favours overfitting. Give {option('dev')} other sentences."
        )


def _files(given: Trees, log: bool = False) -> list[PathLike] | None:
    """None if any trees are in memory. Those are never cached, and are not text."""
    sources = list_sources(given, log)
    files = [source for source in sources if not isinstance(source, Tree)]
    return files if len(files) == len(sources) else None


def _short(
    entries: Iterable[Entry], max_words: int | None, log: Callable[[int, str], None]
) -> Iterator[Entry]:
    total, places = 0, []
    for entry in entries:
        total += 1
        if max_words and len(entry.tree.leaves()) > max_words:
            places.append(entry.place)
        else:
            yield entry
    if places:
        log(
            logging.WARNING,
            f"Left out {len(places):,} of {total:,} sentences, which have more than {max_words} "
            f"words (the first: {places[0]}). Raise max_words with {option('config')}.",
        )


def _prepare(
    sources: Sequence[Treebank | PlainText], space: ActionSpace | None, max_words: int | None
) -> Prepared:
    notes: list[tuple[int, str]] = []
    chain = 1  # a sentence of one word needs a chain of one

    def within_limits() -> Iterator[Tree]:
        nonlocal chain
        with progress_bar("reading") as bar:
            entries = (entry for source in sources for entry in source)
            for tree, place in _short(entries, max_words, lambda *note: notes.append(note)):
                bar.update()
                if space is not None and (excess := space.excess(tree)):
                    message = (
                        f"{place}: left out, as this tree {excess}. "
                        f"Raise it with {option('config')}."
                    )
                    notes.append((logging.WARNING, message))
                else:
                    chain = max(chain, longest_chain(tree))
                    yield tree

    trees = PackedTrees.pack(within_limits())
    return Prepared(trees, notes + sources[0].notes, chain)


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
