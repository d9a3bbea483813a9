"""Node counts from a user's trees, on tokens that may be split otherwise than their leaves.

Text and trees are matched by their letters and digits alone. A sentence may take several trees,
and a tree several sentences.
"""

import unicodedata
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain
from typing import NamedTuple

from rnng.arrays import shared_start
from rnng.errors import RnngError
from rnng.messages import option
from rnng.text.sentences import Sentence
from rnng.text.typography import as_meant
from rnng.transitions.node_counts import NodeCounts, node_counts
from rnng.trees.treebank import Entry


class _Leaf(NamedTuple):
    counts: NodeCounts
    start: int  # its letters, among those of all the trees
    stop: int
    host: int  # the letter that it goes with: its first, or one next to a punctuation mark
    place: str


class GivenTrees:
    """Ask for the `counts` of the sentences in reading order, and then `check_finished`."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self._leaves: list[_Leaf] = []
        self._starts: list[int] = []  # of the trees
        self._whole: dict[str, int] = {}  # where the first tree with these letters starts
        self._letterless: dict[str, list[NodeCounts]] = {}
        spellings, at = [], 0
        for tree, place in entries:
            leaves = node_counts(tree)
            if not (spelling := _letters(*tree.words())):
                self._letterless["".join(tree.words())] = leaves
                continue
            spellings.append(spelling)
            self._starts.append(at)
            self._whole.setdefault(spelling, at)
            for leaf in leaves:
                stop = at + len(_letters(leaf.word))
                host = at if stop > at else max(at - 1, self._starts[-1])
                self._leaves.append(_Leaf(leaf, at, stop, host, place))
                at = stop
        self._text = "".join(spellings)
        self._boundaries = {*self._starts, at}
        self._next = 0
        self._unfinished: dict[int, str] = {}  # where a sentence stopped inside a tree, and which

    def counts(self, sentence: Sentence) -> list[NodeCounts]:
        words = sentence.words
        if not (letters := _letters(*words)):
            leaves = self._letterless.get("".join(words), [])
            return _share_out([_Leaf(leaf, 0, 0, 0, "") for leaf in leaves], words, 0)
        start = self._find(letters, sentence)
        self._next = stop = start + len(letters)
        self._unfinished.pop(start, None)
        if stop not in self._boundaries:
            self._unfinished[stop] = sentence.place
        own = self._leaves[self._leaf_from(start) : self._leaf_from(stop)]
        return _share_out(own, words, start)

    def check_finished(self) -> None:
        for stop, place in self._unfinished.items():
            leaf = self._leaf_at(stop)
            raise RnngError(
                f"{place}: the sentence ends where its tree ({leaf.place}) goes on with "
                f"{leaf.counts.word!r}. {_remedy()}"
            )

    def _find(self, letters: str, sentence: Sentence) -> int:
        """Where the last sentence ended, if that fits, so that equal sentences keep their trees."""
        fits_next = self._text.startswith(letters, self._next)
        ends_tree = self._next + len(letters) in self._boundaries
        if fits_next and (ends_tree or self._next in self._unfinished):
            return self._next
        if letters in self._whole:
            return self._whole[letters]
        for start in chain([self._next], self._unfinished, self._starts):
            if self._text.startswith(letters, start):
                return start
        raise self._mismatch(letters, sentence)

    def _mismatch(self, letters: str, sentence: Sentence) -> RnngError:
        def agreement(start: int) -> int:
            return shared_start(letters, self._text[start : start + len(letters)])

        start = max([self._next, *self._starts], key=agreement)
        agreed, words = agreement(start), sentence.words
        word = words[bisect_right(list(accumulate(len(_letters(w)) for w in words)), agreed)]
        if start + agreed == len(self._text):
            return RnngError(f"{sentence.place}: the trees end before {word!r}. {_remedy()}")
        leaf = self._leaf_at(start + agreed)
        return RnngError(
            f"{sentence.place}: the text has {word!r} where the nearest tree ({leaf.place}) has "
            f"{leaf.counts.word!r}. {_remedy()}"
        )

    def _leaf_from(self, letter: int) -> int:
        return bisect_left(self._leaves, letter, key=lambda leaf: leaf.host)

    def _leaf_at(self, letter: int) -> _Leaf:
        return self._leaves[bisect_right(self._leaves, letter, key=lambda leaf: leaf.stop)]


def _letters(*words: str) -> str:
    text = "".join(map(as_meant, words))
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def _share_out(leaves: Sequence[_Leaf], words: Sequence[str], start: int) -> list[NodeCounts]:
    """Phrases start at the token with a leaf's first letter, and end at that with its last.

    Punctuation pairs off in order. A mark that the text lacks passes its counts to a neighbour.
    """
    stops = list(accumulate((len(_letters(word)) for word in words), initial=start))[1:]
    marks: defaultdict[int, list[int]] = defaultdict(list)  # those tokens before each letter
    for number, word in enumerate(words):
        if not _letters(word):
            marks[stops[number]].append(number)

    def token_with(letter: int) -> int:
        return min(bisect_right(stops, max(letter, start)), len(words) - 1)

    sums = [[0, 0, 0] for _ in words]
    for leaf in leaves if words else ():
        first, last = token_with(leaf.start), token_with(leaf.stop - 1)
        if leaf.start == leaf.stop and (here := marks[leaf.start]):
            first = last = here.pop(0) if len(here) > 1 else here[0]
        elif leaf.start == leaf.stop:
            first = last = first if leaf.counts.top_down > leaf.counts.bottom_up else last
        sums[first][0] += leaf.counts.top_down
        sums[last][1] += leaf.counts.left_corner
        sums[last][2] += leaf.counts.bottom_up
    return [NodeCounts(word, *three) for word, three in zip(words, sums, strict=True)]


def _remedy() -> str:
    return f"Give {option('trees')} a tree for every sentence, with the same letters and digits."
