"""From a treebank's own notation to the trees that models see."""

import re
import sys
from collections.abc import Callable, Container, Iterable, Sequence
from functools import lru_cache
from operator import is_

from rnng.trees.brackets import OUTER_LABELS
from rnng.trees.tree import Leaf, Tree

MARK_UP = frozenset({"-NONE-", "CODE", "ID"})
_WRAPPERS = frozenset({"", "ROOT", "TOP"})  # at any depth
_FUNCTION_TAGS = re.compile("[-=;]")
_FEATURES = re.compile("(?<=.)##.*##")  # as in SPMRL's NN##lem=Eule|num=pl##
_PARENTS = re.compile(r"(?<=.)\^<.*")  # as in NLTK's NP^<S>
_NUMBERED = re.compile(r"(\d{1,6})=(.+)")  # as in disco-dop's 0=The

Node = Tree | Leaf
Tell = Callable[[str], object]  # is told of each unusual change, in words that follow a file's name


def tell_no_one(change: str) -> None:
    pass


def normalise(
    root: Tree | Leaf,
    *,
    drop_traces: bool = False,
    strip_lemmas: bool = False,
    learnt: Container[str] = (),
    tell: Tell = tell_no_one,
) -> Tree | None:
    """Remove mark-up, empty elements, function tags and outer brackets. `None` if no word stays.

    A model that has `learnt` S1, VROOT, @NP or tags with their features goes on getting them.
    """

    def clean(nodes: Sequence[Tree | Leaf], is_outer: bool) -> list[Tree | Leaf]:
        kept: list[Tree | Leaf] = []
        for node in nodes:
            if isinstance(node, Leaf):
                if "##" in node.tag and node.tag not in learnt:
                    node = Leaf(sys.intern(_FEATURES.sub("", node.tag)), node.word)
                if not (node.tag in MARK_UP or (drop_traces and is_trace(node.word))):
                    kept.append(Leaf(node.tag, _without_lemma(node.word)) if strip_lemmas else node)
                continue
            label = _category(node.label)
            if "##" in node.label and label not in learnt:
                label = _category(_FEATURES.sub("", node.label))
            if "^<" in label and label not in learnt:
                label = sys.intern(_PARENTS.sub("", label))
            if is_binarised(node.label) and label not in learnt:
                tell("dissolved the nodes that binarising added")
                kept += clean(node.children, is_outer=False)
            elif label in _WRAPPERS or (is_outer and label in OUTER_LABELS and label not in learnt):
                kept += clean(node.children, is_outer)
            elif label not in MARK_UP and (children := clean(node.children, is_outer=False)):
                kept.append(_revised(node, label, children))
        return kept

    match clean([_without_numbers(root, tell)], is_outer=True):
        case []:
            return None
        case [Tree() as tree]:
            return tree
        case nodes:
            return Tree("ROOT", tuple(nodes))


@lru_cache(maxsize=1 << 12)
def is_binarised(label: str) -> bool:
    """As the Berkeley and Stanford parsers write such a node, @NP, or as NLTK does, NP|<JJ-NN>."""
    return (label.startswith("@") and label != "@") or "|<" in label


def numbers_of(words: Iterable[str]) -> list[int]:
    """Those of words such as 0=The, if every word has one."""
    found = [_NUMBERED.fullmatch(word) for word in words]
    return [int(one[1]) for one in found if one] if all(found) else []


def _without_numbers(root: Node, tell: Tell) -> Node:
    first = root
    while isinstance(first, Tree) and first.children:
        first = first.children[0]
    if not (isinstance(first, Leaf) and first.word.startswith("0=")):
        return root
    tree = Tree("", (root,))
    leaves = tree.leaves()
    if numbers_of(tree.words()) != list(range(len(leaves))):
        return root
    tell("took the numbers off the words")
    return tree.with_leaves(Leaf(leaf.tag, leaf.word.partition("=")[2]) for leaf in leaves)


def _revised(phrase: Tree, label: str, children: Sequence[Tree | Leaf]) -> Tree:
    """Most phrases need no change, and to build them again is slow."""
    is_same = len(children) == len(phrase.children) and all(map(is_, children, phrase.children))
    return phrase if is_same and label == phrase.label else Tree(label, tuple(children))


@lru_cache(maxsize=1 << 12)
def _category(label: str) -> str:
    return sys.intern(_FUNCTION_TAGS.split(label, maxsplit=1)[0] or label)


def is_trace(word: str) -> bool:
    return word.startswith("*") or word == "0"


def _without_lemma(leaf: str) -> str:
    """Cut `word-lemma` at its middle hyphen: a hyphenated word has a hyphenated lemma."""
    parts = leaf.split("-")
    return "-".join(parts[: (len(parts) + 1) // 2]) or leaf
