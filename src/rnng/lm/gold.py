"""Reading a treebank, and scoring against it, in the way that suits a model's training."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from rnng.errors import RnngError
from rnng.metrics.parameters import Parameters
from rnng.trees.notation import NOTATIONS, calls_for, hyphenated, on_and_off
from rnng.trees.treebank import Treebank

if TYPE_CHECKING:
    from rnng.lm.language_model import LanguageModel
    from rnng.models.bundle import Bundle

logger = logging.getLogger(__name__)

_MARKS = {"drop_traces": ("*", 0.01), "strip_lemmas": ("-", 0.5)}  # and how many to a word


def gold_treebank(models: Sequence["LanguageModel"], given: Treebank) -> Treebank:
    """Read `as_trained`, unless its first trees speak against that, and tell the user how."""
    treebank = as_trained(models, given)
    kept = [name for name in NOTATIONS if getattr(treebank, name) is False]
    if given.strip_lemmas is None and treebank.strip_lemmas and hyphenated(treebank.starts) < 0.5:
        treebank.strip_lemmas = False  # a second cut would halve the hyphenated words
    for name in _left_open(given):
        on, off = on_and_off(name)
        if getattr(treebank, name):
            logger.info(f"The trees are read with {on}, as in training. {off} undoes that.")
        elif name in kept and calls_for(name, treebank.starts):
            if not all(_has_learnt(name, model.bundle) for model in models if model.bundle):
                raise RnngError(
                    f"These trees seem to need {on}, which the model's training trees did not. "
                    f"Give that or, to read them as they are, {off}."
                )
            logger.info(f"The trees are read with {off}, as in training. {on} undoes that.")
    return treebank


def _has_learnt(name: str, bundle: "Bundle") -> bool:
    """Whether its training words were full of traces or lemmas. Its settings do not say."""
    mark, share = _MARKS[name]
    marks = sum(symbol.count(mark) * times for symbol, times in bundle.lexicon.words.items())
    return marks > share * bundle.config.about.words


def as_trained(models: Sequence["LanguageModel"], given: Treebank) -> Treebank:
    """What was left open is as in the models' training, if they learnt from trees."""
    bundles = [model.bundle for model in models if model.bundle]
    learnt = frozenset(name for bundle in bundles for name in bundle.lexicon.categories)
    treebank = replace(given, learnt=learnt)
    for name in _left_open(given):
        recorded = {getattr(one.settings, name) for one in bundles if one.settings.input == "trees"}
        if len(recorded) > 1:
            on, off = on_and_off(name)
            raise RnngError(f"Only one of the models was trained with {on}. Give that, or {off}.")
        if recorded:
            setattr(treebank, name, recorded.pop())
    return treebank


def _left_open(treebank: Treebank) -> list[str]:
    return [name for name in NOTATIONS if getattr(treebank, name) is None]


def bracket_rules(models: Iterable["LanguageModel"], rules: Parameters) -> Parameters:
    """EVALB's rules for these models' parses. Labels count only if every model has them."""
    bundles = [model.bundle for model in models if model.bundle]
    if all(bundle.settings.labelled for bundle in bundles):
        return rules.for_normalised_trees(x for one in bundles for x in one.lexicon.labels)
    return replace(rules, labelled=False)
