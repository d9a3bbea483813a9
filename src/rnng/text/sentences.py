"""Sentences as they come from users' files and strings."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from rnng.choices import MAX_TOKENS
from rnng.errors import RnngError
from rnng.messages import option
from rnng.text.languages import Tokeniser, tokenise
from rnng.text.tokens import Token, with_plain_spaces
from rnng.text.typography import visible
from rnng.text.vocabulary import Vocabulary

_CHARACTERS_PER_TOKEN = 200
_PIECES_PER_TOKEN = 4


class Sentence(NamedTuple):
    """Tokens, and the place that messages name. A blank line is a sentence with no token."""

    tokens: Sequence[Token]
    place: str
    refusal: str = ""  # why it will not be analysed
    # The space typed before each token, if any; the first parts it from the sentence before.
    # Tokens that came already split have none.
    gaps: Sequence[str] | None = None

    @property
    def words(self) -> list[str]:
        return [token.text for token in self.tokens]


def from_line(line: str, place: str, tokeniser: Tokeniser, max_tokens: int) -> Sentence:
    if is_overlong(len(line), max_tokens) and line.strip():
        return overlong(len(line), place, max_tokens)
    _check_text(line, place)
    sentence = limited(tokenise(line, tokeniser), place, max_tokens)
    if tokeniser == "spaces" or not sentence.tokens:
        return sentence
    gaps = (as_gap(line[a.end : b.start]) for a, b in pairwise(sentence.tokens))
    return sentence._replace(gaps=[" ", *gaps])


def from_words(words: Sequence[str], place: str, max_tokens: int) -> Sentence:
    """Words that are already split. Their offsets are those in `" ".join(words)`."""
    for word in words:
        if not isinstance(word, str) or not word.strip():
            raise RnngError(f"{place}: {word!r} is not a word. Give strings that are not blank.")
        _check_text(word, place)
    starts = accumulate((len(word) + 1 for word in words), initial=0)
    tokens = [Token(w, start, start + len(w)) for w, start in zip(words, starts, strict=False)]
    return limited(tokens, place, max_tokens)


def as_gap(text: str) -> str:
    """What lies between two tokens, as a model should read it."""
    return visible(with_plain_spaces(text))


def is_overlong(characters: int, max_tokens: int) -> bool:
    """Whether so much text is refused without being split."""
    return characters > max_tokens * _CHARACTERS_PER_TOKEN


def overlong(characters: int, place: str, max_tokens: int) -> Sentence:
    return Sentence([], place, _too_long(f"{characters:,} characters", max_tokens))


def limit_pieces(sentence: Sentence, vocabulary: Vocabulary, max_tokens: int) -> Sentence:
    """Refuse a sentence whose few words are very many subwords, each of which costs as a word."""
    limit = _PIECES_PER_TOKEN * max(max_tokens, MAX_TOKENS)
    if sentence.refusal or sum(len(word.encode()) + 1 for word in sentence.words) <= limit:
        return sentence
    if (pieces := len(vocabulary.encode(sentence.words))) <= limit:
        return sentence
    return sentence._replace(
        refusal=(
            f"its words are {pieces:,} subword pieces, past the limit of {limit:,}. "
            f"Look for a very long token, or raise {option('max_tokens')}."
        )
    )


def _check_text(text: str, place: str) -> None:
    try:
        text.encode()
    except UnicodeEncodeError:
        raise RnngError(f"{place}: holds bytes that are not text. Give it as UTF-8.") from None


def limited(tokens: Sequence[Token], place: str, max_tokens: int) -> Sentence:
    refusal = _too_long(f"{len(tokens):,} tokens", max_tokens) if len(tokens) > max_tokens else ""
    return Sentence(tokens, place, refusal)


def _too_long(size: str, max_tokens: int) -> str:
    return (
        f"{size} is past the limit of {max_tokens:,} tokens a sentence. "
        f"Put one sentence on each line, or raise {option('max_tokens')}."
    )
