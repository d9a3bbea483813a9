"""From tokens, rows or fed words back to text as people write it, which a backbone has read.

Whether a space comes before a token depends on no later token, so sentences that start alike
give texts that start alike.
"""

from collections.abc import Sequence

import regex

from rnng.text.scripts import UNSPACED
from rnng.text.tokens import Token
from rnng.text.typography import as_meant

_PENN_FORMS = {"``": '"', "''": '"', "`": "'"}
_CLITIC = r"(?i:n['’]?t|['’](?:s|d|m|re|ve|ll))"
_CLOSER = r"[.,;:?!…%)\]}”’]"
_ELIDED = r"(?i:[cdjlmnst]|(?:jus|lors|puis)?qu|[dn]ell|dall|sull)['’]"  # French and Italian
_HOLDS_TO_LAST = regex.compile(rf"(?:{_CLITIC}|{_CLOSER})(?:{_CLOSER}|[\"'])*+|''")
_HOLDS_TO_NEXT = regex.compile(rf"[(\[{{“‘#]|[A-Z]{{0,2}}\p{{Sc}}|``?|{_ELIDED}")
_AFTER_OPEN_HYPHEN = regex.compile(r"(?i)and|n?or|to|but|und|oder|bis|en|of|et|ou|och|og|eller")
# Thai, Lao, Khmer and Burmese have no spaces between words either.
_NO_SPACES = regex.compile(rf"{UNSPACED}|\p{{Line_Break=Complex_Context}}")
_FUSED = frozenset({"can not", "gon na", "wan na", "got ta", "out ta", "lem me", "gim me"})


def join_tokens(words: Sequence[str]) -> tuple[str, list[Token]]:
    """The natural text of a tokenised sentence, and where in it each token stands."""
    text = ""
    tokens: list[Token] = []
    spellings = [as_meant(word) for word in words]
    for word, joined in zip(spellings, joins(spellings), strict=True):
        start = len(text) + (bool(tokens) and not joined)
        text = text.ljust(start) + _PENN_FORMS.get(word, word)
        tokens.append(Token(text[start:], start, len(text)))
    return text, tokens


def joins(words: Sequence[str], *, tokenised: bool = True) -> list[bool]:
    """For each word, whether it follows the one before with no space. The first does not.

    Only in `tokenised` text is a lone `-` a hyphen and no dash, and `can not` one word.
    """
    joined = []
    quotes: set[str] = set()  # the straight quotation marks that are open
    last, held, unspaced, spaced = "", False, 0, 0
    for word in map(as_meant, words):
        unspaced, spaced = unspaced + _has_no_spaces(word), spaced + _has_spaces(word)
        if word in ('"', "'"):
            possessive = word == "'" and last.endswith("s")
            to_last = word in quotes or possessive or last in (".", "?", "!")
            to_next = not to_last
            quotes = quotes - {word} if to_last else quotes | {word}
        elif word in ("-", "/"):
            to_last = to_next = tokenised and last[-1:].isalnum()
        else:
            fused = tokenised and f"{last} {word}".lower() in _FUSED
            to_last = fused or bool(_HOLDS_TO_LAST.fullmatch(word)) or _completes(last, word)
            to_next = bool(_HOLDS_TO_NEXT.fullmatch(word))
            quotes ^= {'"'} if word.count('"') % 2 else set()
        if unspaced >= max(spaced, 1):  # only the words of another script are set apart
            to_last = not (_has_spaces(last[-1:]) and _has_spaces(word[:1]))
        elif _has_no_spaces(last[-1:]) and _has_no_spaces(word[:1]):
            to_last = True
        joined.append(bool(last) and (held or to_last))
        last, held = word, to_next
    return joined


def is_unspaced(words: Sequence[str]) -> bool:
    """Whether a sentence is chiefly in a script that puts no spaces between words."""
    return sum(map(_has_no_spaces, words)) > sum(map(_has_spaces, words))


def _has_no_spaces(word: str) -> bool:
    return not word.isascii() and _NO_SPACES.search(word) is not None


def _has_spaces(word: str) -> bool:
    return any(map(str.isalpha, word)) and not _has_no_spaces(word)


def _completes(last: str, word: str) -> bool:
    """`second-` `hand`, but not `pre-` `and`, nor a false start such as `th-` `the`."""
    stem = last.removesuffix("-")
    if stem == last or not (stem[-1:].isalnum() and word[:1].isalnum()):
        return False
    return not (_AFTER_OPEN_HYPHEN.fullmatch(word) or word.lower().startswith(stem.lower()))
