"""Trees drawn as text, for a terminal."""

from collections.abc import Iterator
from dataclasses import dataclass

from wcwidth import wcswidth, wcwidth

from rnng.trees.tree import Leaf, Tree

_GAP = 2  # columns between neighbours


def pretty(tree: Tree, width: int | None = None) -> str:
    """Draw phrases above tags above words; or one node a line, if that needs over `width` columns.

    ```
           S             S
       ┌───┴────┐        ├─ NP
       NP       VP       │  ├─ DT The
     ┌─┴──┐     │        │  └─ NN cat
     DT   NN   VBZ       └─ VP
    The  cat  meows         └─ VBZ meows
    ```
    """
    block = _draw(tree, tree.depth())
    lines = block.lines if width is None or block.width <= width else _outline(tree)
    return "\n".join(line.rstrip() for line in lines)


@dataclass(frozen=True)
class _Block:
    """A rectangle of text, which hangs from the column `stem`. Sizes are in terminal columns."""

    lines: list[str]
    width: int
    stem: int

    def under(self, text: str) -> "_Block":
        """With `text` on top, centred on the stem, and widened if the text sticks out."""
        text = _printable(text)
        size = wcswidth(text)
        start = self.stem - max(size - 1, 0) // 2
        left, right = max(-start, 0), max(start + size - self.width, 0)
        top = " " * (start + left) + text + " " * (self.width + right - start - size)
        below = [" " * left + line + " " * right for line in self.lines]
        return _Block([top, *below], left + self.width + right, left + self.stem)


def _draw(node: Tree | Leaf, levels: int) -> _Block:
    """A block two lines high for each of `levels`, plus two for tags and words."""
    if isinstance(node, Leaf):
        block = _Block([], 1, 0).under(node.word).under(node.tag)
        line = "│".rjust(block.stem + 1).ljust(block.width)
        return _Block([line] * (2 * levels) + block.lines, block.width, block.stem)
    children = [_draw(child, levels - 1) for child in node.children or [Leaf("", "")]]
    return _join(children).under(node.label)


def _join(blocks: list[_Block]) -> _Block:
    """The blocks side by side, below a fork that reaches each stem."""
    stems, width = [], -_GAP
    for block in blocks:
        stems.append(width + _GAP + block.stem)
        width += _GAP + block.width
    stem = (stems[0] + stems[-1]) // 2
    # A stem one column off a branch looks like a kink, so it moves onto the branch.
    stem = next((branch for branch in stems[1:-1] if abs(branch - stem) <= 1), stem)
    rows = zip(*(block.lines for block in blocks), strict=True)
    lines = [(" " * _GAP).join(row) for row in rows]
    return _Block([_fork(stems, stem).ljust(width), *lines], width, stem)


def _fork(branches: list[int], stem: int) -> str:
    first, last = branches[0], branches[-1]
    if first == last:
        return " " * first + "│"
    joints = dict.fromkeys(branches, "┬") | {first: "┌", last: "┐"}
    joints[stem] = "┼" if stem in joints else "┴"
    return " " * first + "".join(joints.get(column, "─") for column in range(first, last + 1))


def _outline(node: Tree | Leaf, branch: str = "", margin: str = "") -> Iterator[str]:
    if isinstance(node, Leaf):
        yield branch + _printable(f"{node.tag} {node.word}")
        return
    yield branch + _printable(node.label)
    for number, child in enumerate(node.children, 1):
        joint, line = ("└─ ", "   ") if number == len(node.children) else ("├─ ", "│  ")
        yield from _outline(child, margin + joint, margin + line)


def _printable(text: str) -> str:
    """Control characters have no width, and would move the cursor."""
    return "".join("\N{REPLACEMENT CHARACTER}" if wcwidth(c) < 0 else c for c in text)
