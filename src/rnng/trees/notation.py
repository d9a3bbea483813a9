"""What the first trees of a treebank show of its notation."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from rnng.errors import RnngError
from rnng.messages import option, option_off
from rnng.trees.brackets import PHRASE_LABEL
from rnng.trees.normalise import is_trace
from rnng.trees.tree import Leaf

NOTATIONS = "drop_traces", "strip_lemmas"

_NAMED_TRACE = re.compile(r"\*(T|ICH|PRO|pro)\*(-\d+)?")
_FEWEST_WORDS = 5  # fewer may all have a hyphen by chance, or none


class Start(NamedTuple):
    """The words of the first trees of a file, with any traces and lemmas."""

    name: str
    leaves: Sequence[Leaf]


def on_and_off(name: str) -> tuple[str, str]:
    """The two options that settle one of the `NOTATIONS`."""
    if name == "drop_traces":
        return option("drop_traces", True), option_off("drop_traces", flag="keep_traces")
    return option("strip_lemmas", True), option_off("strip_lemmas", flag="keep_lemmas")


def calls_for(name: str, starts: Sequence[Start]) -> bool:
    """Whether these files plainly need one of the `NOTATIONS`."""
    return _has_traces(starts) if name == "drop_traces" else _has_lemmas(starts)


def _has_traces(starts: Sequence[Start]) -> bool:
    """A star that is text, as in *sigh*, has a part of speech. A trace stands for a phrase."""
    leaves = _pooled(starts)
    starred = (leaf for leaf in leaves if leaf.word.startswith("*"))
    traces = [s for s in starred if PHRASE_LABEL.fullmatch(s.tag) or _NAMED_TRACE.fullmatch(s.word)]
    return len(traces) > 0.005 * len(leaves)


def _has_lemmas(starts: Sequence[Start]) -> bool:
    shares = {one.name: hyphenated([one]) for one in starts if len(_words([one])) >= _FEWEST_WORDS}
    most = [name for name, share in shares.items() if share > 0.8]
    few = [name for name, share in shares.items() if share < 0.2]
    if most and few:
        raise RnngError(
            f"{most[0]} has its words as word-lemma, and {few[0]} does not. Convert the first with "
            f"`rnng trees`, or read both as they are with {on_and_off('strip_lemmas')[1]}."
        )
    return len(_words(starts)) >= _FEWEST_WORDS and hyphenated(starts) > 0.8


def hyphenated(starts: Sequence[Start]) -> float:
    """The share of the words that have a hyphen inside."""
    words = _words(starts)
    return sum("-" in word[1:-1] for word in words) / max(len(words), 1)


def check_tagged(start: Start) -> None:
    """Without tags, (NP the cat) would pass for one word. Some treebanks do have such words."""
    spaced = [one for one in start.leaves if " " in one.word and PHRASE_LABEL.fullmatch(one.tag)]
    if len(spaced) > 0.05 * len(start.leaves):
        raise RnngError(
            f"{start.name}: the words of {str(spaced[0])[:40]} have no part-of-speech tags. "
            "Write each word as (XX word)."
        )


def _pooled(starts: Sequence[Start]) -> list[Leaf]:
    return [leaf for start in starts for leaf in start.leaves]


def _words(starts: Sequence[Start]) -> list[str]:
    """Less what may be traces, which have no lemma."""
    return [leaf.word for leaf in _pooled(starts) if not is_trace(leaf.word)]
