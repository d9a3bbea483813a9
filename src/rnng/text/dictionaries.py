"""The libraries that know the words of Chinese and Japanese. Each is loaded on first use."""

import string
from collections.abc import Callable, Iterable, Mapping
from functools import cache, lru_cache

from rnng.choices import Unspaced
from rnng.errors import RnngError, need_extra
from rnng.messages import option

# Cuts text with no space in it. Only the lengths of the pieces are used.
Cutter = Callable[[str], Iterable[str]]

_STRAY = 0.05  # of the words. In traditional text, about two in five have a simplified form
_HALF_WIDTH = {ord(narrow) + 0xFEE0: narrow for narrow in string.digits + string.ascii_letters}
_CORNER_QUOTES = str.maketrans("「」『』", "“”‘’")


@cache
def dictionary(language: Unspaced) -> Cutter:
    try:
        return _jieba() if language == "chinese" else _janome()
    except ImportError:
        raise RnngError(
            f"Raw {language.title()} text needs a word segmenter. Install rnng with its "
            f"`{language}` extra, or put spaces between the words and use "
            f"{option('input', 'tokens')}."
        ) from None


def _jieba() -> Cutter:
    import rjieba

    return lambda text: rjieba.cut(_for_jieba(text))


def chinese_tags(text: str) -> list[str]:
    """For each character, the part of speech of the word that the dictionary puts it in."""
    import rjieba

    return [tag for word, tag in rjieba.tag(_for_jieba(text)) for _ in word]


def chinese_entries(text: str) -> list[tuple[int, int]]:
    """Where its known words start and end, with the shorter ones that lie inside them."""
    import rjieba

    return [(start, end) for _, start, end in rjieba.tokenize(_for_jieba(text), "search", False)]


def _for_jieba(text: str) -> str:
    """It knows simplified characters, and digits and letters of half width."""
    return simplified_one_for_one(text).translate(_HALF_WIDTH)


def _janome() -> Cutter:
    """With the IPA dictionary that it ships."""
    import janome.tokenizer

    analyser = janome.tokenizer.Tokenizer(wakati=True)
    return lambda text: map(str, analyser.tokenize(text))


@lru_cache(maxsize=1 << 16)
def simplified(word: str) -> str:
    """A Chinese word or quotation mark, as the mainland writes it."""
    if "著" in word:  # which Taiwan also writes for 着, so only the word tells
        return _converter("tw2s")(_converter("s2t")(word))
    return _converter("t2s")(word).translate(_CORNER_QUOTES)


def is_simplified(words: Mapping[str, int]) -> bool:
    """Whether Chinese with these counts of words is in simplified characters."""
    others = sum(count for word, count in words.items() if simplified_one_for_one(word) != word)
    return others < _STRAY * sum(words.values())


def simplified_one_for_one(text: str) -> str:
    """No character moves."""
    return "".join(map(_simplified_character, text))


@cache
def _simplified_character(character: str) -> str:
    return _converter("t2s")(character)


@cache
def _converter(name: str) -> Callable[[str], str]:
    need_extra("chinese", "Reading Chinese", "opencc")
    import opencc

    convert: Callable[[str], str] = opencc.OpenCC(name).convert
    return convert
