"""A text as it was written, and which of its characters each row of a table stands for."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from importlib.util import find_spec
from itertools import pairwise, zip_longest
from typing import NamedTuple

import regex

from rnng.io.files import PathLike, display_name, locate, read_lines
from rnng.tables.matching import Link, Matcher
from rnng.text.dictionaries import simplified_one_for_one
from rnng.text.prose import prose_sentences
from rnng.text.tokens import with_plain_spaces

UNSPACED_LETTER = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Line_Break=SA}]")  # SA: Thai

_LETTER = rf"(?:(?!{UNSPACED_LETTER.pattern})[\p{{L}}\p{{M}}\p{{N}}])"
_CLITIC = rf"(?i:n['’ʼ]t|['’ʼ](?:s|d|m|re|ve|ll))(?!{_LETTER})"
# The least that a row is likely to hold. In a script with no spaces, that is one character.
_UNIT = regex.compile(
    rf"{_CLITIC}|\d++(?:[.,:]\d++)++|(?:(?!{_CLITIC}){_LETTER})++|[&%]"
    rf"|{UNSPACED_LETTER.pattern}\p{{M}}*+"
)
_UNSAID = regex.compile(r"[\u0300-\u036f'’ʼ.,:]")  # accents, and the marks inside a unit
# Of the marks between two words, those that lead into the second. Matched from right to left.
_OPENING = regex.compile(r"(?r)(?:(?<= )[\p{Ps}«‹] ++)*(?:(?<= )[^ ]*+|[\p{Ps}\p{Pi}¿¡]*+)")


class Unit(NamedTuple):
    """A word or a part of one. Its spans are of characters in the text."""

    letters: str
    span: range
    with_marks: range
    sentence: int


class Hearing(NamedTuple):
    """What some rows have of the story. They are numbered from 0, in reading order."""

    owners: dict[int, int]  # of the characters that were heard, marks included
    written: list[str]  # for each row, which is blank if it has no match
    respelt: dict[int, str]  # the rows whose letters are not those of their match, each with it
    skipped: list[Unit]  # between the first that was heard and the last
    sentences: dict[int, list[int]]  # those that were heard, each with its rows
    share: float  # of the rows' words, that have a match
    end: int  # the number of the unit after the last that was heard


class Story:
    """Its sentences, and the offsets of their words, are those of running text."""

    def __init__(self, path: PathLike) -> None:
        lines = list(read_lines(path, remedy="Save it as UTF-8 text.", later_boms=True))
        self.name = display_name(path)
        self.text = "\n".join(line for _, line in lines)
        self.sentences = list(prose_sentences(lines))
        self.places = [locate(path, words[0].line) for words in self.sentences]
        plain = _in_one_script(with_plain_spaces(self.text))
        self._units = [
            unit
            for n, words in enumerate(self.sentences)
            for unit in _units(plain, words[0].start, words[-1].start + len(words[-1].text), n)
        ]
        self._matcher = Matcher([unit.letters for unit in self._units])

    def hear(self, cells: Sequence[str], after: int = 0) -> Hearing:
        """Match rows that were heard in this order. `after` is the `end` of those before them."""
        found = (map(_letters, _UNIT.findall(_in_one_script(cell))) for cell in cells)
        heard = [(row, letters) for row, some in enumerate(found) for letters in some if letters]
        links = _to_whole_rows(self._matcher.match([letters for _, letters in heard], after), heard)

        owners: dict[int, int] = {}
        respelt: dict[int, str] = {}
        sentences: defaultdict[int, list[int]] = defaultdict(list)
        for link in links:
            said, units = [heard[n] for n in link.heard], [self._units[n] for n in link.written]
            rows = [row for row, letters in said for _ in letters]
            if "".join(letters for _, letters in said) != "".join(one.letters for one in units):
                respelt |= dict.fromkeys(rows, self.spelling(units))
                rows = rows[-1:]
            for unit, offset, row in self._share_out(units, rows):
                owners[offset] = row
                if sentences[unit.sentence][-1:] != [row]:
                    sentences[unit.sentence].append(row)

        texts = respelt | self._texts(owners)
        between = (range(a.written.stop, b.written.start) for a, b in pairwise(links))
        return Hearing(
            owners,
            [texts.get(row, "") for row in range(len(cells))],
            respelt,
            [self._units[n] for skipped in between for n in skipped],
            sentences,
            sum(len(link.heard) for link in links) / max(len(heard), 1),
            links[-1].written.stop if links else after,
        )

    def spelling(self, units: Sequence[Unit]) -> str:
        return " ".join(self.text[units[0].span.start : units[-1].span.stop].split())

    def _share_out(self, units: list[Unit], rows: list[int]) -> Iterator[tuple[Unit, int, int]]:
        """Each character's row, given each letter's. The last takes whatever letters are left."""
        done = 0
        for unit in units:
            for offset in unit.with_marks:
                letter = done - (offset >= unit.span.stop)  # a mark after it goes with its last
                yield unit, offset, rows[min(letter, len(rows) - 1)]
                done += len(_letters(self.text[offset])) if offset in unit.span else 0

    def _texts(self, owners: dict[int, int]) -> dict[int, str]:
        """Each row's characters, with a space for any that it skips."""
        texts: defaultdict[int, str] = defaultdict(str)
        for offset, row in owners.items():
            texts[row] += " " * (offset - 1 not in owners) + self.text[offset]
        return {row: " ".join(text.split()) for row, text in texts.items()}


def _to_whole_rows(links: list[Link], heard: Sequence[tuple[int, str]]) -> list[Link]:
    """A part of a filler gives its link to the same word beside it, as えーと does to と."""
    unmatched = Counter(row for row, _ in heard)
    unmatched.subtract(heard[n][0] for link in links for n in link.heard)
    kept: list[Link] = []
    for link, following in zip_longest(links, links[1:]):
        row, letters = heard[link.heard.start]
        if len(link.heard) == 1 and unmatched[row]:
            start = kept[-1].heard.stop if kept else 0
            for n in range(start, following.heard.start if following else len(heard)):
                other, same = heard[n]
                if same == letters and other != row and unmatched[other] == 1:
                    link = link._replace(heard=range(n, n + 1))
                    break
        kept.append(link)
    return kept


def _in_one_script(text: str) -> str:
    """With the `chinese` extra, a traditional character matches its simplified form."""
    if not (UNSPACED_LETTER.search(text) and find_spec("opencc")):
        return text
    return simplified_one_for_one(text).replace("著", "着")


def _units(text: str, start: int, stop: int, sentence: int) -> Iterator[Unit]:
    """Those of one sentence, with every mark given to one of them."""
    found = [one for one in _UNIT.finditer(text, start, stop) if _letters(one[0])]
    cuts = [_opening(text, a.end(), b.start()) for a, b in pairwise(found)]
    for one, (first, last) in zip(found, pairwise([start, *cuts, stop]), strict=False):
        yield Unit(_letters(one[0]), range(*one.span()), range(first, last), sentence)


def _opening(text: str, start: int, stop: int) -> int:
    """Where the marks between two words stop being the first's."""
    found = _OPENING.match(text[start:stop])
    return start + found.start() if found else stop


@lru_cache(maxsize=1 << 16)
def _letters(text: str) -> str:
    """As they are compared: with no case or accents, which aligners often leave out."""
    return _UNSAID.sub("", unicodedata.normalize("NFKD", text).casefold())
