"""Which of the measures that a user asks for a model gives."""

import logging
from collections.abc import Iterable

from rnng.choices import Unit
from rnng.errors import RnngError
from rnng.lm.language_model import LanguageModel
from rnng.measures import definitions as declared
from rnng.measures.columns import Columns, nats_per
from rnng.measures.measuring import choose, names_in
from rnng.messages import option
from rnng.text.frequencies import LANGUAGE_OF_TOKENISER, check_language
from rnng.text.languages import name_of

logger = logging.getLogger(__name__)

MAX_SPILLOVER = 100


def choose_columns(
    model: LanguageModel,
    asked: str | Iterable[str],
    unit: Unit,
    spillover: int,
    language: str | None,
    given_trees: bool,
) -> Columns:
    nats_per(unit)
    if spillover not in range(MAX_SPILLOVER + 1):
        raise RnngError(f"{option('spillover')} is a number of rows, from 0 to {MAX_SPILLOVER}.")
    names, offers = names_in(asked), model.offers
    if given_trees or "the best parse" in offers:
        offers |= {"a tree"}
    if given_trees:
        names = with_node_counts(names)
    if model.has_unknown_words:
        names += ["unknown"]
    measures = choose(names, offers, model.kind)
    if declared.frequency not in measures:
        if language is not None:
            raise RnngError(
                f"{option('language')} is for the measure `frequency`. "
                f"Add it to {option('measures')}."
            )
        return Columns(measures, unit, int(spillover), None, given_trees)
    try:
        language = _language(model, language)
    except RnngError as error:
        if "frequency" in names or language is not None:
            raise
        logger.info(f"`all` leaves out `frequency`. {error}")
        measures.remove(declared.frequency)
    return Columns(measures, unit, int(spillover), language, given_trees)


def with_node_counts(names: list[str]) -> list[str]:
    """Whoever gives or saves trees gets all three counts, unless they have chosen among them."""
    counts = [name for name, one in declared.MEASURES.items() if one.needs == "a tree"]
    return [*names, *counts] if set(counts).isdisjoint(names) else names


def _language(model: LanguageModel, given: str | None) -> str | None:
    if given is None and model.bundle is None:
        raise RnngError(
            f"{model.identity()['model']} does not say what language it knows. "
            f"For `frequency`, name that of the text, as in {option('language', 'en')}."
        )
    language = given or LANGUAGE_OF_TOKENISER.get(name_of(model.tokeniser))
    check_language(language)
    return language
