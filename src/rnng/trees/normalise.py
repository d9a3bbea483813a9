"""From a treebank's own notation to the trees that models see."""

import re
import sys
from collections.abc import Container, Sequence
from functools import lru_cache
from operator import is_

from rnng.trees.brackets import OUTER_LABELS
from rnng.trees.tree import Leaf, Tree

_MARK_UP = frozenset({"-NONE-", "CODE", "ID"})
_WRAPPERS = frozenset({"", "ROOT", "TOP"})  # at any depth
_FUNCTION_TAGS = re.compile("[-=;]")
_FEATURES = re.compile("(?<=.)##.*##")  # as in SPMRL's NN##lem=Eule|num=pl##


def normalise(
    root: Tree | Leaf,
    *,
    drop_traces: bool = False,
    strip_lemmas: bool = False,
    learnt: Container[str] = (),
) -> Tree | None:
    """Remove mark-up, empty elements, function tags and outer brackets. `None` if no word stays.

    A model that has `learnt` S1, VROOT or tags with their features goes on getting them.
    """

    def clean(nodes: Sequence[Tree | Leaf], is_outer: bool) -> list[Tree | Leaf]:
        kept: list[Tree | Leaf] = []
        for node in nodes:
            if isinstance(node, Leaf):
                if "##" in node.tag and node.tag not in learnt:
                    node = Leaf(sys.intern(_FEATURES.sub("", node.tag)), node.word)
                if not (node.tag in _MARK_UP or (drop_traces and _is_trace(node.word))):
                    kept.append(Leaf(node.tag, _without_lemma(node.word)) if strip_lemmas else node)
                continue
            label = _category(node.label)
            if "##" in node.label and label not in learnt:
                label = _category(_FEATURES.sub("", node.label))
            if label in _WRAPPERS or (is_outer and label in OUTER_LABELS and label not in learnt):
                kept += clean(node.children, is_outer)
            elif label not in _MARK_UP and (children := clean(node.children, is_outer=False)):
                kept.append(_revised(node, label, children))
        return kept

    match clean([root], is_outer=True):
        case []:
            return None
        case [Tree() as tree]:
            return tree
        case nodes:
            return Tree("ROOT", tuple(nodes))


def _revised(phrase: Tree, label: str, children: Sequence[Tree | Leaf]) -> Tree:
    """Most phrases need no change, and to build them again is slow."""
    is_same = len(children) == len(phrase.children) and all(map(is_, children, phrase.children))
    return phrase if is_same and label == phrase.label else Tree(label, tuple(children))


@lru_cache(maxsize=1 << 12)
def _category(label: str) -> str:
    return sys.intern(_FUNCTION_TAGS.split(label, maxsplit=1)[0] or label)


def _is_trace(word: str) -> bool:
    return word.startswith("*") or word == "0"


def _without_lemma(leaf: str) -> str:
    """Cut `word-lemma` at its middle hyphen: a hyphenated word has a hyphenated lemma."""
    parts = leaf.split("-")
    return "-".join(parts[: (len(parts) + 1) // 2]) or leaf
