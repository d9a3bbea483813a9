"""Which of a file's outermost brackets make one sentence."""

from collections.abc import Iterable, Iterator, Sequence

from rnng.io.files import PathLike
from rnng.trees.brackets import OUTER_LABELS
from rnng.trees.normalise import MARK_UP, Node, Tell, tell_no_one
from rnng.trees.tree import Leaf, Tree, parse_brackets


def parse_sentences(
    lines: Iterable[tuple[int, str]], path: PathLike, tell: Tell = tell_no_one
) -> Iterator[tuple[int, Node]]:
    """As `parse_brackets`, but a punctuation mark beside a tree on its line is part of it."""
    reached = 0  # the line that is being read

    def followed() -> Iterator[tuple[int, str]]:
        nonlocal reached
        for number, line in lines:
            reached = number
            yield number, line

    run: list[tuple[int, Node]] = []  # each starts on the line where the one before it ends
    end = 0
    for start, root in parse_brackets(followed(), path):
        if run and (start != end or not (_is_mark(root) or all(_is_mark(r) for _, r in run))):
            yield run[0][0], _joined([one for _, one in run], tell)
            run = []
        run.append((start, root))
        end = reached
    if run:
        yield run[0][0], _joined([one for _, one in run], tell)


def as_one(roots: Sequence[Node]) -> Sequence[Node]:
    """The brackets of a line, as one if all the others are punctuation marks."""
    return [_joined(roots)] if sum(not _is_mark(root) for root in roots) == 1 else roots


def _joined(roots: Sequence[Node], tell: Tell = tell_no_one) -> Node:
    """The marks around a tree become children of its highest phrase."""
    if len(roots) == 1:
        return roots[0]
    tell("joined each punctuation mark outside a tree to the tree of its line")
    for at, root in enumerate(roots):
        if isinstance(root, Tree):
            before, children, after = roots[:at], root.children, roots[at + 1 :]
            if root.label in ("", *OUTER_LABELS) and len(children) == 1:
                return Tree(root.label, (_joined([*before, *children, *after]),))
            return Tree(root.label, (*before, *children, *after))
    return Tree("", tuple(roots))


def _is_mark(node: Node) -> bool:
    return (
        isinstance(node, Leaf) and node.tag not in MARK_UP and not any(map(str.isalnum, node.word))
    )
