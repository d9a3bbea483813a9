"""Which of the words that were heard are which of the words that were written.

One edit distance over the whole would not do: where the text has more than was heard, a common
word matches as cheaply in a later chapter as in its own place. So phrases that each side has only
once are paired first, and other words are then sought only near those.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from rapidfuzz.distance import Indel, Levenshtein

_PHRASE = 4  # words
_OPENING = 20  # the words by which a passage is found, if it has no phrase of its own
_CHANCE = 2  # links; so few may lie together by chance
_DRIFT = 10  # words that one side may gain on the other, between two phrases of a passage
_NEAR = 4  # words that the two sides together may skip, between two words of a passage
_BESIDE = 2  # the same, before a word that is spelt otherwise
_PARTS = 5  # that one word may be split into
_ALIKE = 0.7  # of their letters, which two spellings of a word share; `the` and `she` have fewer
_SPELT_OUT = 8  # the words that a number may take
_NUMBER = re.compile(r".*\d.*")
_SHORTHAND = re.compile(r".*\d.*|[&%]|(?!ll|nt)[bcdfghj-np-tv-xz]{2,4}")  # Mr, km; no clitic


class Link(NamedTuple):
    """Words that were heard, and those that they stand for. Mostly there is one of each."""

    heard: range
    written: range


class _Gap(NamedTuple):
    """What lies between two links, or between a link and an end."""

    heard: range
    written: range
    heard_words: Sequence[str]  # all of them
    written_words: Sequence[str]

    @property
    def edges(self) -> list[int]:
        """The directions that lead into it from a link: 1 from its start, and -1 from its end."""
        return [1] * (self.heard.start > 0) + [-1] * (self.heard.stop < len(self.heard_words))

    def around(self, links: Sequence[Link]) -> Iterator["_Gap"]:
        """The gaps that these links leave in it, if they have words on both sides."""
        starts = [(one.heard.stop, one.written.stop) for one in links]
        stops = [(one.heard.start, one.written.start) for one in links]
        starts.insert(0, (self.heard.start, self.written.start))
        stops.append((self.heard.stop, self.written.stop))
        for (a, c), (b, d) in zip(starts, stops, strict=True):
            if a < b and c < d:
                yield self._replace(heard=range(a, b), written=range(c, d))


class Matcher:
    """The words of a text. They and the heard ones come with no capitals or punctuation."""

    def __init__(self, words: Sequence[str]) -> None:
        self._words, self._phrases = words, _unique_phrases(words)
        self._places: defaultdict[str, list[int]] = defaultdict(list)
        for place, word in enumerate(words):
            self._places[word].append(place)

    def match(self, heard: Sequence[str], after: int = 0) -> list[Link]:
        """In order. A passage that the text has several times is the first `after` that word."""
        whole = _Gap(range(len(heard)), range(len(self._words)), heard, self._words)
        links = self._by_phrases(heard) or self._by_opening(heard, after)
        passages = _passages(_filled(whole, links, _same_at_edge, _same_nearby), _are_near)
        fewest = min(_CHANCE + 1, max(map(len, passages), default=0))
        links = [link for passage in passages if len(passage) >= fewest for link in passage]
        return _filled(whole, links, _same_at_edge, _alike_at_edge, _spelt_out, _past_number)

    def _by_phrases(self, heard: Sequence[str]) -> list[Link]:
        """The first words of the phrases that each side has once, as far as their orders agree."""
        own = _unique_phrases(heard)
        shared = {self._phrases[one]: n for one, n in own.items() if one in self._phrases}
        places = list(shared)
        links = [_link(shared[places[n]], places[n]) for n, _ in _common(places, sorted(places))]
        passages = _passages(links, _keep_pace)
        return [link for passage in passages if len(passage) > _CHANCE for link in passage]

    def _by_opening(self, heard: Sequence[str], after: int) -> list[Link]:
        """A word of the place at which most of the first words fit."""
        opening = list(enumerate(heard[:_OPENING]))
        fits = [(n, place) for n, word in opening for place in self._places.get(word, [])]
        votes = Counter(place - n for n, place in fits)
        start = max(votes, key=lambda start: (votes[start], start >= after, -start), default=0)
        return [_link(n, place) for n, place in fits if place - n == start][:1]


def _link(heard: int, written: int) -> Link:
    return Link(range(heard, heard + 1), range(written, written + 1))


def _unique_phrases(words: Sequence[str]) -> dict[tuple[str, ...], int]:
    """Each with its place, in order."""
    phrases = list(zip(*(words[n:] for n in range(_PHRASE)), strict=False))
    times = Counter(phrases)
    return {phrase: place for place, phrase in enumerate(phrases) if times[phrase] == 1}


def _common(one: Sequence[Hashable], other: Sequence[Hashable]) -> Iterator[tuple[int, int]]:
    """The places of the members that the fewest edits leave alone."""
    for block in Levenshtein.editops(one, other).as_matching_blocks():
        yield from ((block.a + n, block.b + n) for n in range(block.size))


def _passages(links: Sequence[Link], together: Callable[[int, int], bool]) -> list[list[Link]]:
    """Runs of links. `together` is given the heard and the written words that lie between two."""
    passages: list[list[Link]] = []
    for last, link in zip([None, *links], links, strict=False):
        if last is None or not together(
            link.heard.start - last.heard.stop, link.written.start - last.written.stop
        ):
            passages.append([])
        passages[-1].append(link)
    return passages


def _keep_pace(heard: int, written: int) -> bool:
    return abs(heard - written) <= _DRIFT


def _are_near(heard: int, written: int) -> bool:
    return heard + written <= _NEAR


def _filled(whole: _Gap, links: list[Link], *ways: Callable[[_Gap], list[Link]]) -> list[Link]:
    """The links, with more in each gap by the first way that finds any, until none does."""
    links, gaps = list(links), list(whole.around(links))
    while gaps:
        gap = gaps.pop()
        if gap.edges and (found := next(filter(None, (way(gap) for way in ways)), None)):
            links += found
            gaps += gap.around(found)
    return sorted(links, key=lambda link: link.heard.start)


def _same_at_edge(gap: _Gap) -> list[Link]:
    """The words that simply go on from a link."""
    for step in gap.edges:
        links = []
        for heard, written in zip(gap.heard[::step], gap.written[::step], strict=False):
            if gap.heard_words[heard] != gap.written_words[written]:
                break
            links.append(_link(heard, written))
        if links:
            return links[::step]
    return []


def _same_nearby(gap: _Gap) -> list[Link]:
    """Of a long stretch of text, only the part beside a link can have been heard."""
    reach = 2 * len(gap.heard) + _NEAR
    places = sorted({place for step in gap.edges for place in gap.written[::step][:reach]})
    heard = [gap.heard_words[n] for n in gap.heard]
    written = [gap.written_words[n] for n in places]
    return [_link(gap.heard[a], places[b]) for a, b in _common(heard, written)]


def _alike_at_edge(gap: _Gap) -> list[Link]:
    """The same letters split otherwise, as in `school room`, or else most of a word's letters."""
    found = []
    for step in gap.edges:
        heard = _runs(gap.heard, gap.heard_words, step)
        written = _runs(gap.written, gap.written_words, step)
        for (skip, one, said), (other_skip, other, spelt) in product(heard, written):
            size = len(one) + len(other)
            if skip + other_skip <= _BESIDE and (said == spelt or size == 2):
                likeness = Indel.normalized_similarity(said, spelt)
                found.append(((likeness, -skip - other_skip, -size), Link(one, other)))
    (likeness, *_), link = max(found, key=lambda one: one[0])
    return [link] if likeness >= _ALIKE else []


def _runs(places: range, words: Sequence[str], step: int) -> Iterator[tuple[int, range, str]]:
    """Each few words near one end: the number skipped to reach them, their places and letters."""
    for skip, size in product(range(_BESIDE + 1), range(1, _PARTS + 1)):
        if skip + size <= len(places):
            run = places[::step][skip : skip + size][::step]
            yield skip, run, "".join(words[run.start : run.stop])


def _spelt_out(gap: _Gap) -> list[Link]:
    """A number, in any language, is known by its place: it is all that one side has left."""
    sizes = len(gap.heard), len(gap.written)
    if max(sizes) > _SPELT_OUT * min(sizes) or not (
        all(_SHORTHAND.fullmatch(gap.written_words[n]) for n in gap.written)
        or all(_NUMBER.fullmatch(gap.heard_words[n]) for n in gap.heard)
    ):
        return []
    if len(gap.heard) == len(gap.written):
        return list(map(_link, gap.heard, gap.written))
    return [Link(gap.heard, gap.written)]


def _past_number(gap: _Gap) -> list[Link]:
    """The word beyond a written number, however many words the number took to say."""
    for step in gap.edges:
        number, *beyond = gap.written[::step][:2]
        if beyond and _NUMBER.fullmatch(gap.written_words[number]):
            for place in gap.heard[::step][1 : 1 + _SPELT_OUT]:
                if gap.heard_words[place] == gap.written_words[beyond[0]]:
                    return [_link(place, beyond[0])]
    return []
