"""How common a word is in its language, by the `wordfreq` library."""

import logging
import math

from rnng.errors import RnngError, need_extra
from rnng.messages import option

LANGUAGE_OF_TOKENISER = {
    "english": "en",
    "english-whole-hyphens": "en",
    "chinese": "zh",
    "japanese": "ja",
}


def check_language(language: str | None) -> None:
    """Refuse, before any work, frequencies that cannot be had."""
    need_extra("frequency", "The measure `frequency`", "wordfreq")
    import wordfreq

    known = sorted(wordfreq.available_languages())
    if language not in known:
        fault = f"has no language {language!r}" if language else "needs the text's language"
        raise RnngError(
            f"`frequency` {fault}. Give {option('language')} as one of {', '.join(known)}."
        )
    logging.getLogger("jieba").disabled = True  # which tells of each dictionary that it loads
    try:
        wordfreq.zipf_frequency("a", language)  # which loads any segmenter
    except ImportError:
        raise RnngError(
            f"`frequency` in {language!r} needs a segmenter. Install `wordfreq[cjk]`."
        ) from None


def zipf(text: str, language: str) -> float:
    """NaN for punctuation."""
    import wordfreq

    return wordfreq.zipf_frequency(text, language) if any(map(str.isalnum, text)) else math.nan
