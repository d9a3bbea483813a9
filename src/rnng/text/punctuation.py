"""Splitting punctuation from words, with no knowledge of the language."""

import regex

from rnng.text.tokens import Token, with_plain_spaces

# Accents, soft hyphens and other invisible marks stay in their word.
LETTER = r"[\w\p{No}\p{Cf}]"
# One character as a reader sees it: a flag, or a sign with its modifiers and joined emoji.
SYMBOL = r"(?:\p{Regional_Indicator}{2}|[^ ])(?:\u200d\p{So}|[\p{M}\p{Cf}\p{Emoji_Modifier}])*+"

_WORD = rf"{LETTER}++(?:(?:[-'’]|(?<=\d)[.,:](?=\d)){LETTER}++)*+"
_TOKEN = regex.compile(rf"{_WORD}|\.{{2,}}|-{{2,}}|{SYMBOL}")


def tokenise(line: str) -> list[Token]:
    """Words keep their inner hyphens and apostrophes, and numbers their separators."""
    return [Token(match[0], *match.span()) for match in _TOKEN.finditer(with_plain_spaces(line))]
