"""Reading a treebank for a model in the way that its training read one."""

import logging
import os
from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING

from rnng.errors import RnngError
from rnng.messages import option, option_off
from rnng.trees.tree import Tree
from rnng.trees.treebank import Treebank, Trees, as_list, list_sources

if TYPE_CHECKING:
    from rnng.lm.language_model import LanguageModel

logger = logging.getLogger(__name__)

_TREES_TO_LOOK_AT = 100


def gold_treebank(
    models: Sequence["LanguageModel"],
    trees: Trees,
    encoding: str = "utf-8",
    drop_traces: bool | None = None,
    strip_lemmas: bool | None = None,
) -> Treebank:
    """None stands for what the models' training did."""
    sources, given = as_list(trees), {"drop_traces": drop_traces, "strip_lemmas": strip_lemmas}
    reading = reading_of(models, **given)
    if reading["strip_lemmas"] and strip_lemmas is None and _lacks_lemmas(sources, encoding):
        reading["strip_lemmas"] = False  # a second cut would halve the hyphenated words
    for name in reading:
        if reading[name] and given[name] is None:
            on, off = _on_and_off(name)
            logger.info(f"The trees are read with {on}, as in training. {off} undoes that.")
    treebank = Treebank(sources, encoding, reading["drop_traces"], reading["strip_lemmas"])
    lexicons = (model.bundle.lexicon for model in models if model.bundle)
    treebank.learnt = frozenset(name for lexicon in lexicons for name in lexicon.categories)
    return treebank


def reading_of(models: Sequence["LanguageModel"], **given: bool | None) -> dict[str, bool]:
    """Each of these settings as it is given, or else as it was in the models' training."""
    trainings = [model.bundle.settings for model in models if model.bundle]
    reading = {}
    for name, value in given.items():
        recorded = {getattr(one, name) for one in trainings if one.input == "trees"}
        if value is None and len(recorded) > 1:
            on, off = _on_and_off(name)
            raise RnngError(f"Only one of the models was trained with {on}. Give that, or {off}.")
        reading[name] = any(recorded) if value is None else value
    return reading


def _on_and_off(name: str) -> tuple[str, str]:
    if name == "drop_traces":
        return option("drop_traces", True), option_off("drop_traces", flag="keep_traces")
    return option("strip_lemmas", True), option_off("strip_lemmas", flag="keep_lemmas")


def _lacks_lemmas(trees: Trees, encoding: str) -> bool:
    """Whether the first trees show that, if they can be read twice, as a pipe cannot."""
    sources = list_sources(trees)
    if not all(isinstance(one, Tree) or os.path.isfile(one) for one in sources):
        return False
    first = islice(Treebank(sources, encoding, log=False), _TREES_TO_LOOK_AT)
    hyphenated = ["-" in word[1:-1] for tree, _ in first for word in tree.words()]
    return 2 * sum(hyphenated) < len(hyphenated)
