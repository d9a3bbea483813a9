"""Finding the punctuation tags of treebanks that Collins's parameters were not written for."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from rnng.trees.tree import Tree

_NEARLY_ALL = 0.9
_PENN_TAGS = frozenset(
    re.findall(
        r"\S+",
        """
        CC CD DT EX FW IN JJ JJR JJS LS MD NN NNS NNP NNPS PDT POS PRP PRP$ RB RBR RBS RP SYM TO UH
        VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB # $ . , : `` '' -LRB- -RRB- -NONE-
        ADD AFX GW HYPH NFP XX -LSB- -RSB- -LCB- -RCB-
        """,
    )
)
# MASC adds these to the Penn set. In other languages they are punctuation tags like any other.
_ENGLISH_EXTRAS = frozenset({'"', "'", "SU"})
_ESCAPED_BRACKET = re.compile("-[LR][SC]B-")


def punctuation_tags(trees: Iterable[Tree]) -> frozenset[str]:
    """The tags, other than those of English treebanks, whose words are nearly all punctuation.

    English tags are never returned, so English scores stay comparable with published ones.
    """
    marks: Counter[str] = Counter()
    others: Counter[str] = Counter()
    for tree in trees:
        for leaf in tree.leaves():
            (marks if _is_punctuation(leaf.word) else others)[leaf.tag] += 1
    is_english = sum(others[tag] for tag in _PENN_TAGS) >= _NEARLY_ALL * others.total()
    scored = _PENN_TAGS | _ENGLISH_EXTRAS if is_english else _PENN_TAGS
    return frozenset(
        tag
        for tag in marks.keys() - scored
        if marks[tag] >= _NEARLY_ALL * (marks[tag] + others[tag])
    )


def _is_punctuation(word: str) -> bool:
    if _ESCAPED_BRACKET.fullmatch(word):
        return True
    return all(unicodedata.category(c).startswith("P") or c == "`" for c in word)
