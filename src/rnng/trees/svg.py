"""Trees drawn as SVG, for a browser, a notebook or a paper.

A drawing has no style sheet, script or id, so any number can share a web page. It brings its own
white background, so it can be read on a dark one.
"""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from html import escape
from typing import Protocol, runtime_checkable

from wcwidth import wcwidth

# In pixels.
_FONT = 14
_LINE = 20  # from a tag to its word, and from a caption to what follows
_LEVEL = 40  # from a phrase to its children
_GAP = 10  # between neighbours
_MARGIN = 12

_PHRASE = 'fill="#1a4f9c" font-weight="bold"'
_TAG = 'fill="#666"'
_WORD = 'fill="#111"'
_CAPTION = 'fill="#666" text-anchor="start"'


# What a drawing needs of `Leaf` and `Tree`, which lie above this module and show themselves by it.
@runtime_checkable
class _Leaf(Protocol):
    @property
    def tag(self) -> str: ...
    @property
    def word(self) -> str: ...


class _Phrase(Protocol):
    @property
    def label(self) -> str: ...
    @property
    def children(self) -> Sequence["_Phrase | _Leaf"]: ...
    def depth(self) -> int: ...


class _NoLeaf:
    """What hangs from a phrase with no children."""

    tag = word = ""


def svg(tree: _Phrase) -> str:
    """Draw phrases above tags above words, with the words on one line."""
    return svg_page([tree])


def svg_page(trees: Iterable[_Phrase | str]) -> str:
    """One document with the trees one below another. A string among them is a line of text."""
    elements: list[str] = []
    width, bottom, y = 0.0, 0, _MARGIN + _FONT
    for tree in trees:
        if isinstance(tree, str):
            elements.append(_text(tree, _MARGIN, y, _CAPTION))
            width, bottom = max(width, _text_width(tree)), y
            y += _LINE
        else:
            box, tag_y = _measure(tree), y + _LEVEL * tree.depth()
            elements += ["<g>", *_draw(box, _MARGIN, y, tag_y), "</g>"]
            width, bottom = max(width, box.width), tag_y + _LINE
            y = bottom + _LEVEL
    return _document(elements, round(width) + 2 * _MARGIN, bottom + _MARGIN)


@dataclass(frozen=True)
class _Box:
    """The room that a node needs. Its label is centred at `stem`, measured from its left edge."""

    node: _Phrase | _Leaf
    width: float
    stem: float
    children: tuple[tuple[float, "_Box"], ...] = ()  # each with the place of its left edge


def _measure(node: _Phrase | _Leaf) -> _Box:
    if isinstance(node, _Leaf):
        width = max(_text_width(node.tag), _text_width(node.word))
        return _Box(node, width, width / 2)
    children, width = [], -float(_GAP)
    for child in node.children or [_NoLeaf()]:
        box = _measure(child)
        children.append((width + _GAP, box))
        width += _GAP + box.width
    stems = [left + box.stem for left, box in children]
    stem, reach = (stems[0] + stems[-1]) / 2, _text_width(node.label) / 2
    shift = max(reach - stem, 0)  # a long label sticks out on the left
    shifted = tuple((left + shift, box) for left, box in children)
    return _Box(node, shift + max(width, stem + reach), shift + stem, shifted)


def _draw(box: _Box, left: float, y: int, tag_y: int) -> Iterator[str]:
    """The elements of a node whose label stands on `y`. Every tag stands on `tag_y`."""
    x = left + box.stem
    if isinstance(box.node, _Leaf):
        yield _text(box.node.tag, x, tag_y, _TAG)
        yield _text(box.node.word, x, tag_y + _LINE, _WORD)
        return
    yield _text(box.node.label, x, y, _PHRASE)
    for offset, child in box.children:
        # A branch to a word slants for one level and then drops, so that it crosses nothing.
        drop = f"V{tag_y - _FONT}" if isinstance(child.node, _Leaf) else ""
        path = f"M{x:.1f} {y + 5}L{left + offset + child.stem:.1f} {y + _LEVEL - _FONT}{drop}"
        yield f'<path d="{path}" fill="none" stroke="#888"/>'
        yield from _draw(child, left + offset, y + _LEVEL, tag_y)


def _text(text: str, x: float, y: int, style: str) -> str:
    return f'<text x="{x:.1f}" y="{y}" {style}>{escape(printable(text), quote=False)}</text>'


def _document(elements: list[str], width: int, height: int) -> str:
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="Helvetica, Arial, sans-serif" '
        f'font-size="{_FONT}" text-anchor="middle">'
    )
    background = f'<rect width="{width}" height="{height}" rx="6" fill="#fff"/>'
    return "\n".join([opening, background, *elements, "</svg>"])


def printable(text: str) -> str:
    """With U+FFFD for control characters and the others that XML forbids."""
    return "".join(
        "\ufffd" if unicodedata.category(c) in ("Cc", "Cs") or c in "\ufffe\uffff" else c
        for c in text
    )


def _text_width(text: str) -> float:
    """A generous guess, since the viewer chooses the font."""
    return _FONT * sum(map(_ems, printable(text)))


def _ems(character: str) -> float:
    columns = wcwidth(character)
    if columns != 1:
        return 0.55 * columns  # a combining mark has none, and a CJK character two
    if character in "mwMW@%—…\ufffd":
        return 1.0
    return 0.6 if character.isascii() and not character.isupper() else 0.8
