"""Finding the words of Chinese and Japanese, with libraries that are loaded on first use."""

from collections.abc import Callable, Iterable
from functools import cache
from itertools import accumulate, pairwise

import regex

from rnng.errors import RnngError
from rnng.messages import option
from rnng.text.punctuation import SYMBOL
from rnng.text.tokens import Token, split_at_spaces, with_plain_spaces

# Cuts text with no space in it. Only the lengths of the pieces are used.
Segmenter = Callable[[str], Iterable[str]]


def tokenise(line: str, segment: Segmenter) -> list[Token]:
    """Cut at every space, and where `segment` does unless that is inside an emoji or an accent."""
    tokens = []
    for text, offset, _ in split_at_spaces(with_plain_spaces(line)):
        cuts = set(accumulate(map(len, segment(text))))
        cuts &= {character.end() for character in regex.finditer(SYMBOL, text)}
        for start, end in pairwise(sorted({0, *cuts, len(text)})):
            tokens.append(Token(text[start:end], offset + start, offset + end))
    return tokens


@cache
def load_chinese() -> Segmenter:
    """Jieba. Its dictionary is in simplified characters, so it is shown those, one for one."""
    try:
        import opencc
        import rjieba
    except ImportError:
        raise _missing_extra("chinese") from None
    simplify = cache(opencc.OpenCC("t2s").convert)
    return lambda text: rjieba.cut("".join(map(simplify, text)))


@cache
def load_japanese() -> Segmenter:
    """Janome, with the IPA dictionary that it ships."""
    try:
        import janome.tokenizer
    except ImportError:
        raise _missing_extra("japanese") from None
    analyser = janome.tokenizer.Tokenizer(wakati=True)
    return lambda text: map(str, analyser.tokenize(text))


def _missing_extra(extra: str) -> RnngError:
    return RnngError(
        f"Raw {extra.title()} text needs a word segmenter. Install rnng with its `{extra}` extra, "
        f"or put spaces between the words and use {option('input', 'tokens')}."
    )
