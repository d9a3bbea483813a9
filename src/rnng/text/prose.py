"""Finding the sentences of running text.

Sentences are cut between written words, and only then tokenised. So one rule serves text files and
tables of words, and a sentence has the tokens that it would have on a line of its own.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, pairwise
from typing import NamedTuple

import regex

from rnng.io.files import PathLike, locate
from rnng.text import english
from rnng.text.languages import Tokeniser
from rnng.text.scripts import UNSPACED
from rnng.text.sentences import Sentence, as_gap, from_line, is_overlong, overlong
from rnng.text.tokens import Token, with_plain_spaces
from rnng.text.typography import as_meant, visible

_STRAIGHT = str.maketrans("‘’“”„", '\'\'"""')

_POINT = rf"(?<={UNSPACED})(?<![\d\p{{Latin}}])(?:．|\.(?![.a-zA-Z0-9]))"  # but not that of ３．５
_WIDE_STOP = rf"(?:[。！？｡]|{_POINT}|(?<={UNSPACED}[?!]{{0,3}})[?!])"
_MARK = r"[\p{Pe}\p{Pi}\p{Pf}\"']"
_NOTE = r"\[\d{1,3}\]"
# No space follows a Chinese or Japanese stop, so it ends a word, as does each mark after it.
_WORD = regex.compile(
    rf"(?<={_WIDE_STOP}{_MARK}{{0,4}}){_MARK}|(?:(?!{_WIDE_STOP})[^ ])++{_WIDE_STOP}*+|[^ ]"
)
_SPACED_WORD = re.compile("[^ ]+")  # the same in other scripts, and far quicker
_HAS_UNSPACED = regex.compile(UNSPACED)
_CLUSTER = regex.compile(r"\X")
_WRAPPED_WORD = regex.compile(UNSPACED * 2)
# Matched from right to left.
_ENDING = regex.compile(rf"(?r)(?P<stop>[.?!…。．！？｡؟।]+)(?P<marks>(?:{_MARK}|{_NOTE}|[*_])*)$")
_TRAILER = regex.compile(rf"(?:[\p{{Pe}}»›.?!…。．！？｡]|''|{_NOTE})++")
_CONTINUATION = regex.compile(r"[,;:，、；：]")
_OPENING_MARKS = regex.compile(r"^[\p{Ps}\p{Pi}\p{Pf}\"'`¿¡*_]+")
_LIST_NUMBER = regex.compile(r"(?:\d{1,2}\.)+|[IVX]{1,4}\.|\p{Ll}\.")

# An abbreviation ends its sentence if one of these follows, unless it is one that leads on.
_FIRST_WORD = regex.compile(
    r"(?:A|An|The|This|That|These|Those|There|I|You|He|She|It|We|They|His|Her|Its|Our|Their|My|And"
    r"|But|So|Yet|However|Then|If|When|While|After|Although|As|At|In|On|For|What|Why|How)(?![\w.-])"
)
_LEADS_ON = regex.compile(r"(?i)(?:mrs?|ms|dr|prof|vs?|cf|viz|e\.g|i\.e)\.")
_SPEECH_VERB = regex.compile(
    r"(?:said|says|asks|(?:ask|answer|call|cri|demand|exclaim|repli|shout|whisper|yell)ed)\b"
)
_JAPANESE_QUOTATIVE = regex.compile("と(?!ても|ころ|にかく|もかく|うとう|りあえず)|って")
_REACH = 100  # words or letters looked back at, so that time is linear even in an endless sentence


class Word(NamedTuple):
    """A word as it is written, with its punctuation."""

    text: str
    start: int
    line: int  # or the row of a table
    spaced: bool = True  # whether a space comes before it


def from_prose(
    lines: Iterable[tuple[int, str]], path: PathLike, tokeniser: Tokeniser, max_tokens: int
) -> Iterator[Sentence]:
    """The sentences of numbered lines. A blank line ends a sentence, and a line end does not.

    Offsets count characters from the start of the text, with one for each line end.
    """
    for words in prose_sentences(lines):
        yield to_sentence(words, locate(path, words[0].line), tokeniser, max_tokens)


def prose_sentences(lines: Iterable[tuple[int, str]]) -> Iterator[list[Word]]:
    """The same sentences as written words, which no tokeniser has seen."""
    for is_blank, paragraph in groupby(_words(lines), key=lambda word: not word.text):
        if not is_blank:
            yield from split_sentences(paragraph)


def sentence_starts(text: str) -> list[int]:
    """The offsets at which a whole text is cut into sentences. The first is 0."""
    starts = [words[0].start for words in prose_sentences(enumerate(text.split("\n")))]
    return [0, *starts[1:]]


def from_passage(line: str, place: str, tokeniser: Tokeniser, max_tokens: int) -> list[Sentence]:
    """The sentences of one line, each tokenised and spaced as it would be on a line of its own."""
    starts = [words[0].start for words in split_sentences(_words([(0, line)]))]
    sentences, gap = [], " "
    for start, end in pairwise([0, *starts[1:], len(line)]):
        sentence = from_line(line[start:end], place, tokeniser, max_tokens)
        if sentence.gaps:
            sentence = sentence._replace(gaps=[gap, *sentence.gaps[1:]])
            gap = as_gap(line[start + sentence.tokens[-1].end : end])
        tokens = [Token(text, start + a, start + b) for text, a, b in sentence.tokens]
        sentences.append(sentence._replace(tokens=tokens))
    return sentences


def count_sentences(line: str) -> int:
    """A lone word, such as `Oh!` or `1a.`, is not counted as one."""
    sentences = split_sentences(_words([(0, line)]))
    return sum(len(one) > 1 or bool(_HAS_UNSPACED.search(one[0].text)) for one in sentences)


def split_sentences(words: Iterable[Word]) -> Iterator[list[Word]]:
    """Cut a paragraph into sentences, looking two words ahead."""
    sentence: list[Word] = []
    spellings: list[str] = []
    in_quotes = False
    spelt = chain(((word, _spelling(word.text)) for word in words), [(Word("", 0, 0), "")])
    for (word, spelling), (_, following) in pairwise(spelt):
        closes_quote = in_quotes and spelling == '"'
        if sentence and not closes_quote and _ends_before(spellings, spelling, following):
            yield sentence
            sentence, spellings = [], []
        if spellings and (closes_quote or _trails(spellings, spelling)):
            spellings[-1] = (spellings[-1] + spelling)[-_REACH:]
        else:
            spellings.append(spelling[-_REACH:])
        sentence.append(word)
        in_quotes ^= spelling.count('"') % 2 == 1
    if sentence:
        yield sentence


def to_sentence(
    words: Sequence[Word], place: str, tokeniser: Tokeniser, max_tokens: int
) -> Sentence:
    """Tokenise the plain spelling of the words, and give each token the user's own again."""
    length = sum(len(word.text) + word.spaced for word in words) - words[0].spaced
    if is_overlong(length, max_tokens):
        return overlong(length, place, max_tokens)
    letters = [letter for word in words for letter in _letters(word)][words[0].spaced :]
    line = "".join(_plain(letter.text)[0] for letter in letters)
    sentence = from_line(line, place, tokeniser, max_tokens)
    spans = (letters[token.start : token.end] for token in sentence.tokens)
    tokens = [Token("".join(x.text for x in span), span[0].start, span[-1].end) for span in spans]
    if sentence.gaps and not words[0].spaced:
        sentence = sentence._replace(gaps=["", *sentence.gaps[1:]])
    return sentence._replace(tokens=tokens)


def ends_in_stop(text: str) -> bool:
    """Whether the text ends as a sentence does, closing quotes and brackets aside."""
    return _ENDING.match(as_meant("".join(text.split()))) is not None


def _words(lines: Iterable[tuple[int, str]]) -> Iterator[Word]:
    """The words of the text, and an empty one for each blank line."""
    offset, before = 0, ""
    for number, line in lines:
        text = with_plain_spaces(line)
        if not visible(text).strip():
            yield Word("", offset, number)
        # Chinese and Japanese lines are wrapped anywhere, even inside a word.
        runs_on = _WRAPPED_WORD.match(before[-1:] + text[:1])
        is_spaced = text.isascii() or not _HAS_UNSPACED.search(text)
        for match in (_SPACED_WORD if is_spaced else _WORD).finditer(text):
            start = match.start()
            spaced = text[start - 1] == " " if start else not runs_on
            if visible(match[0]):
                yield Word(match[0], offset + start, number, spaced)
        offset, before = offset + len(line) + 1, text


def _letters(word: Word) -> Iterator[Token]:
    """The word's characters after its space, if any. A letter and its accents count as one."""
    if word.spaced:
        yield Token(" ", word.start, word.start)
    start = word.start
    for cluster in word.text if word.text.isascii() else _CLUSTER.findall(word.text):
        for text in [cluster] if len(_plain(cluster)) == 1 else cluster:
            yield Token(text, start, start + len(text))
            start += len(text)


def _plain(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFC", text).translate(_STRAIGHT)


def _spelling(word: str) -> str:
    """What decides where sentences end."""
    return word if word.isalnum() and word.isascii() else _plain(as_meant(word))


def _trails(sentence: list[str], word: str) -> bool:
    """Whether the word is only more of the ending before it, as `)` is in `. )`."""
    if sentence[-1].isalnum() or not _ENDING.match(sentence[-1]):
        return False
    if word == "'":
        return any(earlier.startswith(("'", "`")) for earlier in sentence[-_REACH:])
    return _TRAILER.fullmatch(word) is not None


def _ends_before(sentence: list[str], word: str, following: str) -> bool:
    """Whether the sentence so far is complete, given the next two words."""
    if sentence[-1].isalnum() or _trails(sentence, word) or _CONTINUATION.match(word):
        return False
    ending = _ENDING.match(sentence[-1])
    if not ending or (len(sentence) == 1 and _LIST_NUMBER.fullmatch(sentence[0])):
        return False
    stop, marks = ending["stop"], ending["marks"]
    bare = _OPENING_MARKS.sub("", word) or following
    if marks and _JAPANESE_QUOTATIVE.match(word):
        return False
    if marks.endswith("》") or (stop == "．" and word[:1].isdigit()):  # a title, or a number
        return False
    if bare[:1].islower() and stop[-1] not in "。．！？｡":
        uncased = " ".join(sentence[:_REACH]).islower()  # where a small letter says nothing
        full_stop = stop == "." and not _abbreviation(sentence, word)
        return uncased and not marks and (full_stop or stop[-1] in "?!")
    if stop == ".":
        short = _abbreviation(sentence, word)
        return not short or bool(_FIRST_WORD.match(bare) and not _LEADS_ON.fullmatch(short))
    if stop.endswith((".", "…")):
        return bare[:1].isupper() and not regex.match(r"I\b", bare)
    return not (marks and bare == word and _SPEECH_VERB.match(following))  # "Why?" Ann asked.


def _abbreviation(sentence: list[str], word: str) -> str:
    """The abbreviation or initial whose full stop ends the sentence so far, if there is one."""
    context = " ".join(sentence[-2:])
    tokens = english.tokenise(f"{context} {word[:_REACH]}", split_hyphens=True)
    last = next(token for token in tokens if token.end > context.rindex("."))
    return last.text if last.text.strip(".") else ""
