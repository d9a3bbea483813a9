"""From a treebank's own notation to the trees that models see."""

import re
import sys

from rnng.trees.tree import Leaf, Tree

_MARK_UP = frozenset({"-NONE-", "CODE", "ID"})
_WRAPPERS = frozenset({"", "ROOT", "TOP"})
_FUNCTION_TAGS = re.compile("[-=;]")


def normalise(
    root: Tree | Leaf, *, drop_traces: bool = False, strip_lemmas: bool = False
) -> Tree | None:
    """Remove mark-up, empty elements, function tags and outer brackets. `None` if no word stays."""

    def clean(node: Tree | Leaf) -> list[Tree | Leaf]:
        if isinstance(node, Leaf):
            if node.tag in _MARK_UP or (drop_traces and _is_trace(node.word)):
                return []
            return [Leaf(node.tag, _without_lemma(node.word)) if strip_lemmas else node]
        label = sys.intern(_FUNCTION_TAGS.split(node.label, maxsplit=1)[0] or node.label)
        if label in _MARK_UP:
            return []
        children = [kept for child in node.children for kept in clean(child)]
        return [Tree(label, tuple(children))] if children and label not in _WRAPPERS else children

    match clean(root):
        case []:
            return None
        case [Tree() as tree]:
            return tree
        case nodes:
            return Tree("ROOT", tuple(nodes))


def _is_trace(word: str) -> bool:
    return word.startswith("*") or word == "0"


def _without_lemma(leaf: str) -> str:
    """Cut `word-lemma` at its middle hyphen: a hyphenated word has a hyphenated lemma."""
    parts = leaf.split("-")
    return "-".join(parts[: (len(parts) + 1) // 2]) or leaf
