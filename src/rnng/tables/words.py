"""The words that a user wrote, on which models agree even if they split them into other tokens."""

from bisect import bisect_right
from itertools import pairwise

from rnng.tables.steps.occurrences import tokenised
from rnng.tables.steps.passages import Written
from rnng.text.languages import Tokeniser
from rnng.text.prose import Word
from rnng.text.sentences import Sentence
from rnng.text.tokens import Token


def as_words(sentence: Sentence) -> Sentence:
    """The sentence with tokens that touch joined into one."""
    tokens, gaps = sentence.tokens, sentence.gaps
    firsts = [n for n, token in enumerate(tokens) if not n or tokens[n - 1].end < token.start]
    runs = (tokens[a:b] for a, b in pairwise([*firsts, len(tokens)]))
    words = [Token("".join(one.text for one in run), run[0].start, run[-1].end) for run in runs]
    return sentence._replace(tokens=words, gaps=gaps and [gaps[n] for n in firsts])


def split_words(words: Sentence, tokeniser: Tokeniser, max_tokens: int) -> Sentence:
    """No token crosses from one word into the next. Words that came already split stay whole."""
    if not words.gaps:
        return words
    gaps = {word.start: gap for word, gap in zip(words.tokens, words.gaps, strict=True)}
    written = [Word(text, start, 0, bool(gaps[start])) for text, start, _ in words.tokens]
    sentence = tokenised(Written(written, words.place), tokeniser, max_tokens)
    own = sentence.gaps and [gaps.get(token.start, "") for token in sentence.tokens]
    return sentence._replace(gaps=own)


def owners(tokens: Sentence, words: Sentence) -> list[int]:
    """For each token, the number of the word in which it starts."""
    starts = [word.start for word in words.tokens]
    return [bisect_right(starts, token.start) - 1 for token in tokens.tokens]
