"""The trees of a training run."""

import hashlib
import logging
from collections.abc import Iterable
from dataclasses import dataclass

from rnng.errors import RnngError
from rnng.files import PathLike
from rnng.models.bundle import action_space
from rnng.models.config import Config
from rnng.trees.tree import Tree
from rnng.trees.treebank import Entry, Treebank

logger = logging.getLogger(__name__)

Paths = PathLike | Iterable[PathLike]


@dataclass(frozen=True)
class Corpus:
    train: list[Tree]
    dev: list[Tree]
    labels: tuple[str, ...]

    def fingerprint(self) -> str:
        digest = hashlib.sha256()
        for part in self.train, self.dev:
            for tree in part:
                digest.update(str(tree).encode())
            digest.update(b"\n")
        return digest.hexdigest()[:16]


def read_corpus(train: Paths, dev: Paths | None, config: Config, encoding: str) -> Corpus:
    """Read the treebanks, and leave out, aloud, the trees that the model cannot derive."""

    def read(paths: Paths) -> list[Entry]:
        options = config.training
        return list(Treebank(paths, encoding, options.drop_traces, options.strip_lemmas))

    held_out, entries = [] if dev is None else read(dev), read(train)
    if config.model.design.family == "sequential":
        return Corpus([e.tree for e in entries], [e.tree for e in held_out], ())

    labels = {node.label for e in entries for node in e.tree.walk() if isinstance(node, Tree)}
    space = action_space(config.model, sorted(labels))
    trees = []
    for tree, place in entries:
        if obstacle := space.obstacle(tree):
            logger.warning(f"{place}: left out, as this tree {obstacle}. Raise it with --config.")
        else:
            trees.append(tree)
    if not trees:
        raise RnngError("No training tree is within the model's caps. Raise them with --config.")

    dev_trees = [entry.tree for entry in held_out if not space.obstacle(entry.tree)]
    if len(dev_trees) < len(held_out):
        first = next(entry for entry in held_out if space.obstacle(entry.tree))
        problem = (
            f"{len(held_out) - len(dev_trees):,} of {len(held_out):,} dev trees cannot be derived "
            f"and are left out of the dev loss. The first ({first.place}) "
            f"{space.obstacle(first.tree)}."
        )
        if not dev_trees:
            raise RnngError(f"{problem} Give a --dev file from the same treebank.")
        logger.warning(problem)
    return Corpus(trees, dev_trees, space.labels)
