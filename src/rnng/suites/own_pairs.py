"""A user's own minimal pairs, whatever file they came in."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

from rnng.errors import RnngError
from rnng.io.files import PathLike, display_name, plain_name
from rnng.messages import option
from rnng.suites.formula import Formula
from rnng.suites.suite import Item, Suite, whole_sentence_item

logger = logging.getLogger(__name__)

_STARS = "*＊"

SHARED_PARTS = "prefix", "suffix"

_FLAGS = frozenset({"", "0", "1", "0.0", "1.0", "true", "false", "yes", "no", "y", "n", "x"})
_GOOD_GOES_ON_BETTER = Formula.parse("(2;%good%) + (3;%good%) < (2;%bad%) + (3;%bad%)")


class Pair(NamedTuple):
    name: str
    place: str
    good: str
    bad: str
    prefix: str = ""  # what both sides come after
    suffix: str = ""


def pair_suite(path: PathLike, pairs: Sequence[Pair]) -> Suite:
    """Whole sentences, or else the two ways to go on from a prefix."""
    source = display_name(path)
    name, pairs = plain_name(source).stem, _without_stars(source, pairs)
    sides = {side.strip().casefold() for pair in pairs for side in (pair.good, pair.bad)}
    shared = [part for part in SHARED_PARTS if _is_apart(part, pairs)]
    if pairs and not shared and sides <= _FLAGS:
        raise RnngError(
            f"{pairs[0].place}: {pairs[0].good!r} and {pairs[0].bad!r} are labels, not sentences. "
            f"Name two columns of sentences with {option('good')} and {option('bad')}, or put "
            f"True or False before each sentence and use {option('layout', 'labelled')}."
        )
    if not shared:
        items = [whole_sentence_item(p.name, p.place, good=p.good, bad=p.bad) for p in pairs]
        return Suite(name, "table", items, with_end=True)
    logger.info(f"{source}: both sides of a pair are read with its {' and '.join(shared)}.")
    return Suite(
        name, "table", [_in_regions(pair, shared) for pair in pairs], [_GOOD_GOES_ON_BETTER]
    )


def _is_apart(part: str, pairs: Sequence[Pair]) -> bool:
    """Whether the sides lack it. Some sets, as MultiBLiMP, repeat a part of whole sentences."""
    given = [(_bare(getattr(pair, part)), _bare(pair.good), _bare(pair.bad)) for pair in pairs]
    within = [text in good or text in bad for text, good, bad in given if text]
    return 2 * sum(within) < len(within)


def _bare(text: str) -> str:
    return "".join(text.casefold().split())


def _in_regions(pair: Pair, shared: Sequence[str]) -> Item:
    prefix, suffix = (
        getattr(pair, part).strip() if part in shared else "" for part in SHARED_PARTS
    )
    sides = {"good": pair.good.strip(), "bad": pair.bad.strip()}
    for name, text in sides.items():
        if not (text or suffix):
            raise RnngError(f"{pair.place}: the words for {name!r} are blank. Fill them in.")
    conditions = {name: {1: prefix, 2: text, 3: suffix} for name, text in sides.items()}
    return Item(pair.name, pair.place, conditions)


def _without_stars(source: str, pairs: Sequence[Pair]) -> list[Pair]:
    """A linguist's star would be scored as a word, and so would decide the pair."""
    kept, count = [], 0
    for pair in pairs:
        good, bad = (side.lstrip().startswith(tuple(_STARS)) for side in (pair.good, pair.bad))
        if good and not bad:
            raise RnngError(
                f"{pair.place}: the star is on the good sentence. Swap the two, or give the right "
                f"{option('layout')} or {option('good')} and {option('bad')}."
            )
        count += bad and not good
        bare = pair.bad.lstrip().lstrip(_STARS)
        kept.append(pair._replace(bad=bare) if bad and not good else pair)
    if count:
        logger.info(f"{source}: took the star off {count:,} of the bad sentences.")
    return kept
