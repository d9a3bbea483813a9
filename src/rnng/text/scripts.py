"""Which writing system a text is in."""

import unicodedata
from collections import Counter
from collections.abc import Mapping

from rnng.choices import Unspaced

# A character of Chinese or Japanese, which are written with no spaces.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\u3000-\u303f\u3099\u309a\uff00-\uff9f]"
RARE_LETTER = "\N{GOTHIC LETTER AHSA}"  # a tokeniser that can spell it can spell anything

_SHARE_OF_SCRIPT = 0.05  # of a model's letters, for it to know the script
_SCRIPT_NAMES = {"Cjk": "Han", "Ideographic": "Han", "Hiragana": "kana", "Katakana": "kana"}


def count_scripts(words: Mapping[str, int]) -> Counter[str]:
    """How many letters each script has. A letter's name in Unicode starts with its script's."""
    scripts: Counter[str] = Counter()
    for word, count in words.items():
        for letter in filter(str.isalpha, unicodedata.normalize("NFKC", word)):
            name = unicodedata.name(letter, "unnamed").replace("-", " ").split()[0].title()
            scripts[_SCRIPT_NAMES.get(name, name)] += count
    return scripts


def unspaced_language(scripts: Counter[str]) -> Unspaced | None:
    """Japanese or Chinese, if their scripts have most of the letters."""
    letters = scripts["Han"] + scripts["kana"]
    if 2 * letters <= scripts.total():
        return None
    return "japanese" if scripts["kana"] > _SHARE_OF_SCRIPT * letters else "chinese"


def strange_script(scripts: Counter[str], familiar: Counter[str]) -> str | None:
    """The chief of the scripts that are not familiar, if they have most of the letters."""
    strange = [name for name in scripts if familiar[name] < _SHARE_OF_SCRIPT * familiar.total()]
    if 2 * sum(scripts[name] for name in strange) <= scripts.total():
        return None
    return max(strange, key=scripts.__getitem__)
