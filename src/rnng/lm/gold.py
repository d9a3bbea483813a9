"""Reading a treebank for a model in the way that its training read one."""

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING

from rnng.errors import RnngError
from rnng.trees.notation import NOTATIONS, calls_for, hyphenated, on_and_off
from rnng.trees.treebank import Treebank, Trees

if TYPE_CHECKING:
    from rnng.lm.language_model import LanguageModel

logger = logging.getLogger(__name__)


def gold_treebank(
    models: Sequence["LanguageModel"],
    trees: Trees,
    encoding: str = "utf-8",
    drop_traces: bool | None = None,
    strip_lemmas: bool | None = None,
) -> Treebank:
    """None stands for what the models' training did, if they learnt from trees."""
    given = {"drop_traces": drop_traces, "strip_lemmas": strip_lemmas}
    reading = reading_of(models, **given)
    treebank = Treebank(trees, encoding, reading["drop_traces"], reading["strip_lemmas"])
    if strip_lemmas is None and treebank.strip_lemmas and hyphenated(treebank.starts) < 0.5:
        treebank.strip_lemmas = False  # a second cut would halve the hyphenated words
    for name in NOTATIONS:
        on, off = on_and_off(name)
        if given[name] is None and getattr(treebank, name):
            logger.info(f"The trees are read with {on}, as in training. {off} undoes that.")
        elif given[name] is None and reading[name] is False and calls_for(name, treebank.starts):
            logger.warning(
                f"The trees are read with {off}, as in training. "
                f"If the training trees had none to keep, give {on}."
            )
    lexicons = (model.bundle.lexicon for model in models if model.bundle)
    treebank.learnt = frozenset(name for lexicon in lexicons for name in lexicon.categories)
    return treebank


def reading_of(models: Sequence["LanguageModel"], **given: bool | None) -> dict[str, bool | None]:
    """Each of these settings as it is given, or else as it was in the models' training, if any."""
    trainings = [model.bundle.settings for model in models if model.bundle]
    reading = {}
    for name, value in given.items():
        recorded = {getattr(one, name) for one in trainings if one.input == "trees"}
        if value is None and len(recorded) > 1:
            on, off = on_and_off(name)
            raise RnngError(f"Only one of the models was trained with {on}. Give that, or {off}.")
        reading[name] = any(recorded) if value is None and recorded else value
    return reading
