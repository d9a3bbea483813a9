"""The notations that trees are written in."""

from collections.abc import Iterable, Iterator

from rnng.io.saving import at_once
from rnng.trees.brackets import escape
from rnng.trees.drawing import pretty
from rnng.trees.svg import svg_page
from rnng.trees.tree import Leaf, Tree, without_spaces


def write_tree(tree: Tree, notation: str, width: int | None = None) -> str:
    """`ptb`, `json` and `tokens` take one line; `pretty` takes several and ends in a blank one."""
    match notation:
        case "json":
            return tree.to_json()
        case "pretty":
            return pretty(tree, width) + "\n"
        case "tokens":
            return " ".join(map(without_spaces, tree.words()))
        case _:
            return str(tree)


def write_trees(trees: Iterable[Tree], notation: str, width: int | None = None) -> Iterator[str]:
    """The parts of a file of trees: one for each tree, but a single document for `svg`."""
    if notation == "svg":
        yield from at_once(trees, svg_page)
    else:
        yield from (write_tree(tree, notation, width) for tree in trees)


def write_partial(stack: Iterable[Tree | Leaf | str]) -> str:
    """An unfinished parse, with no tags: `(S (NP The cat) (VP`. A string is an open phrase."""
    parts = []
    for item in stack:
        for node in item.walk() if isinstance(item, Tree) else [item]:
            if node is None:
                parts.append(")")
            elif isinstance(node, Leaf):
                parts.append(f" {escape(node.word)}")
            else:
                parts.append(f" ({node if isinstance(node, str) else node.label}")
    return "".join(parts).lstrip()
