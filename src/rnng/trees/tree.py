"""The immutable tree value."""

import json
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import repeat
from typing import Any

from rnng.errors import RnngError, need_extra
from rnng.io.files import PathLike
from rnng.trees.brackets import MAX_NESTING, PHRASE_LABEL, escape, read_brackets, unescape
from rnng.trees.svg import svg

NO_TAG = "XX"


@dataclass(frozen=True, slots=True)
class Leaf:
    """A word, as people spell it, with its part-of-speech tag."""

    tag: str
    word: str

    def __post_init__(self) -> None:
        if not (isinstance(self.tag, str) and isinstance(self.word, str)):
            raise RnngError('A Leaf takes two strings, as in Leaf("NN", "cat").')

    def __str__(self) -> str:
        return f"({self.tag} {escape(self.word)})"


@dataclass(frozen=True, slots=True, repr=False)
class Tree:
    """A phrase. `str(tree)` is its Penn Treebank notation, on one line."""

    label: str
    children: tuple["Tree | Leaf", ...]

    def __post_init__(self) -> None:
        if type(self.children) is not tuple:
            try:
                object.__setattr__(self, "children", tuple(self.children))
            except TypeError:
                raise RnngError(_HOW_TO_BUILD) from None
        if not (isinstance(self.label, str) and all(map(isinstance, self.children, _NODES))):
            raise RnngError(_HOW_TO_BUILD)

    def __str__(self) -> str:
        return "".join(
            ")" if node is None else f" ({node.label}" if isinstance(node, Tree) else f" {node}"
            for node in self.walk()
        )[1:]

    def __repr__(self) -> str:
        return f"<Tree {self}>"

    def _repr_svg_(self) -> str:
        """What Jupyter shows."""
        return svg(self)

    # The default versions of these three use up most of Python's stack on a deep tree.
    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Tree):
            return NotImplemented
        return all(
            a.label == b.label if isinstance(a, Tree) and isinstance(b, Tree) else a == b
            for a, b in zip(self.walk(), other.walk(), strict=True)
        )

    def __reduce__(self) -> tuple[type["Tree"], tuple[str, tuple["Tree | Leaf", ...]]]:
        return Tree, (self.label, self.children)

    def __deepcopy__(self, memo: object) -> "Tree":
        return self

    def walk(self) -> Iterator["Tree | Leaf | None"]:
        """The nodes in the order that they are written, with `None` for each closing bracket."""
        pending: list[Tree | Leaf | None] = [self]
        while pending:
            node = pending.pop()
            yield node
            if isinstance(node, Tree):
                pending.append(None)
                pending.extend(reversed(node.children))

    def leaves(self) -> list[Leaf]:
        from_the_right, pending = [], list(self.children)
        while pending:
            node = pending.pop()
            if isinstance(node, Leaf):
                from_the_right.append(node)
            else:
                pending += node.children
        return from_the_right[::-1]

    def words(self) -> list[str]:
        return [leaf.word for leaf in self.leaves()]

    def tags(self) -> list[str]:
        return [leaf.tag for leaf in self.leaves()]

    def depth(self) -> int:
        """The greatest number of nested phrases. Tags do not count."""
        depth, level = 0, [self]
        while level:
            depth += 1
            level = [child for node in level for child in node.children if isinstance(child, Tree)]
        return depth

    def with_leaves(self, leaves: Iterable[Leaf]) -> "Tree":
        """The same phrases over other leaves, given from left to right."""
        supply = iter(leaves)

        def rebuild(node: Tree) -> Tree:
            children = [rebuild(c) if isinstance(c, Tree) else next(supply) for c in node.children]
            return Tree(node.label, tuple(children))

        return rebuild(self)

    @staticmethod
    def from_string(text: str) -> "Tree":
        """The inverse of `str(tree)`: one tree in Penn Treebank notation, on any number of lines.

        >>> Tree.from_string("( (S (NP (PRP It)) (VP (VBZ works))) )").words()
        ['It', 'works']

        An outer bracket with no label is removed, and all else is kept as written. `read_trees`
        also removes `ROOT`, function tags and empty elements, as training does.
        """
        tree = _as_phrase(_only_tree(text))
        _check_nesting(tree.depth())
        return tree

    def to_dict(self) -> dict[str, Any]:
        """A phrase is `{"label", "children"}` and a leaf is `{"tag", "word"}`."""
        children = [
            child.to_dict() if isinstance(child, Tree) else {"tag": child.tag, "word": child.word}
            for child in self.children
        ]
        return {"label": self.label, "children": children}

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), ensure_ascii=False)

    @staticmethod
    def from_json(text: str) -> "Tree":
        if not isinstance(text, str):
            raise RnngError(f"from_json: `text` is of type {type(text).__name__}. Give a string.")

        def convert(node: object, depth: int) -> Tree | Leaf:
            match node:
                case {"tag": str(tag), "word": str(word)}:
                    return Leaf(tag, word)
                case {"label": str(label), "children": [_, *_] as children}:
                    _check_nesting(depth)
                    return Tree(label, tuple([convert(child, depth + 1) for child in children]))
            raise RnngError('A JSON node needs "label" and "children", or "tag" and "word".')

        try:
            content = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise RnngError(f"This is not a JSON tree: {error}.") from None
        return _as_phrase(convert(content, 1))

    def to_nltk(self) -> Any:
        """An `nltk.Tree`. Brackets in words are escaped, since NLTK prints words as they are."""
        need_extra("nltk", "`to_nltk`", "nltk")
        import nltk

        children = [
            c.to_nltk() if isinstance(c, Tree) else nltk.Tree(c.tag, [escape(c.word)])
            for c in self.children
        ]
        return nltk.Tree(self.label, children)

    @staticmethod
    def from_nltk(tree: Any) -> "Tree":
        """The inverse of `to_nltk`. A word with no tag above it gets the tag `XX`."""

        def convert(node: Any, depth: int) -> Tree | Leaf:
            if isinstance(node, str):
                return Leaf(NO_TAG, unescape(node))
            if not (isinstance(node, list) and hasattr(node, "label")):
                raise RnngError(f"{node!r:.40} is not an nltk.Tree, or a word in one.")
            if len(node) == 1 and isinstance(node[0], str):
                return Leaf(node.label(), unescape(node[0]))
            _check_nesting(depth)
            return Tree(node.label(), tuple([convert(child, depth + 1) for child in node]))

        return _as_phrase(convert(tree, 1))


_NODES = repeat((Tree, Leaf))
_HOW_TO_BUILD = 'A Tree takes a label and a list of nodes, as in Tree("NP", [Leaf("NN", "cat")]).'


def parse_brackets(
    lines: Iterable[tuple[int, str]], path: PathLike
) -> Iterator[tuple[int, Tree | Leaf]]:
    """Each tree of these numbered lines, just as it is written, with the line that it starts on."""
    return read_brackets(lines, path, Tree, _written_leaf)


@lru_cache(maxsize=1 << 16)  # a treebank is mostly the same few leaves
def _written_leaf(tag: str, word: str) -> Tree | Leaf:
    return Leaf(sys.intern(tag), sys.intern(unescape(word)))


def _only_tree(text: str) -> Tree | Leaf:
    """The one tree in a string, less an outer bracket that has no label."""
    example = "(S (NP (PRP It)) (VP (VBZ works)))"
    if not isinstance(text, str) or not text.lstrip().startswith("("):
        raise RnngError(f"{text!r:.40} is not a bracketed tree. Give a string such as {example}.")
    roots = [root for _, root in parse_brackets(enumerate(text.split("\n"), 1), "The string")]
    if len(roots) > 1:
        raise RnngError(
            f"The string holds {len(roots)} trees. Give one, or read a file with read_trees."
        )
    match roots[0]:
        case Tree("", (only,)):
            root = only
        case Tree("", several):
            root = Tree("ROOT", several)
        case labelled:
            root = labelled
    for node in root.walk() if isinstance(root, Tree) else [root]:
        if isinstance(node, Tree) and not (node.label and node.children):
            raise RnngError(f"Every phrase needs a label and a child, as in {example}.")
        if isinstance(node, Leaf) and " " in node.word and PHRASE_LABEL.fullmatch(node.tag):
            raise RnngError(
                f"The words of {node} have no part-of-speech tags. Write each word as (XX word)."
            )
    return root


def _as_phrase(node: Tree | Leaf) -> Tree:
    return node if isinstance(node, Tree) else Tree("ROOT", (node,))


def _check_nesting(depth: int) -> None:
    if depth > MAX_NESTING:
        raise RnngError(f"This tree is nested more than {MAX_NESTING} levels deep. Split it.")


def without_spaces(word: str) -> str:
    """For formats that part words by spaces: the rare word that holds one shows `_` instead."""
    return "_".join(word.split())


def phrase_spans(tree: Tree) -> Iterator[tuple[Tree, int, int]]:
    """Each phrase as it closes, with the place of its first word and the one after its last."""
    pending, position = [], 0
    for node in tree.walk():
        if isinstance(node, Tree):
            pending.append((node, position))
        elif node is None:
            yield *pending.pop(), position
        else:
            position += 1
