"""The attributes of spans and tokens, under the names that benepar gave them."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import Any, NamedTuple
from unicodedata import category

from spacy.tokens import Span, Token

from rnng.errors import RnngError
from rnng.trees.tree import Leaf, Tree

Extent = tuple[int, int]  # of words in a sentence, not counting white space


class Constituent(NamedTuple):
    """All the nodes over the same words."""

    top: Tree | Leaf
    labels: tuple[str, ...]  # of its phrases, outermost first
    parent: Extent | None
    children: list[Extent]


@lru_cache(maxsize=64)
def _constituents(tree: str) -> dict[Extent, Constituent]:
    found = {}

    def add(top: Tree | Leaf, start: int, parent: Extent | None) -> Extent:
        extent = start, start + (len(top.leaves()) if isinstance(top, Tree) else 1)
        labels, below = [], [top]
        while len(below) == 1 and isinstance(below[0], Tree):
            labels.append(below[0].label)
            below = list(below[0].children)
        children: list[Extent] = []
        for child in below if len(below) > 1 else ():
            children.append(add(child, children[-1][1] if children else start, extent))
        found[extent] = Constituent(top, tuple(labels), parent, children)
        return extent

    add(Tree.from_json(tree), 0, None)
    return found


def words_of(span: Span) -> list[Token]:
    """Its tokens but for white space and invisible characters, such as a zero-width space."""
    return [token for token in span if set(map(category, token.text.strip())) - {"Cf"}]


def _find(span: Span) -> tuple[Constituent | None, Callable[[Extent], Span]]:
    """The span's constituent, if it is in a tree, and a way to get spans of the same sentence."""
    sentence = span.doc[span.start].sent
    places, tree = [token.i for token in words_of(sentence)], sentence._.rnng_tree

    def span_of(extent: Extent) -> Span:
        whole = extent == (0, len(places))
        return sentence if whole else span.doc[places[extent[0]] : places[extent[1] - 1] + 1]

    own = words_of(span)
    if tree == "" or not own:
        return None, span_of
    constituents = _constituents(tree) if tree else {}
    if max((stop for _, stop in constituents), default=0) != len(places):
        raise RnngError("This sentence has no tree. Run rnng after tokens and sentences are set.")
    start = sum(place < span.start for place in places)
    if (found := constituents.get((start, start + len(own)))) is None:
        raise RnngError(f"{span.text[:40]!r} is not a constituent.")
    return found, span_of


def parse_string(span: Span) -> str:
    found, _ = _find(span)
    return str(found.top) if found else ""


def labels(span: Span) -> tuple[str, ...]:
    found, _ = _find(span)
    return found.labels if found else ()


def parent(span: Span) -> Span | None:
    found, span_of = _find(span)
    return span_of(found.parent) if found and found.parent else None


def children(span: Span) -> Iterator[Span]:
    found, span_of = _find(span)
    return map(span_of, found.children if found else ())


def constituents(span: Span) -> Iterator[Span]:
    """The span and all below it, each before its children."""
    yield span
    for child in children(span):
        yield from constituents(child)


def _of_token(getter: Callable[[Span], Any], token: Token) -> Any:
    return getter(token.doc[token.i : token.i + 1])


def register() -> None:
    """spaCy pickles the getters for its worker processes, so none is a lambda."""
    Span.set_extension("rnng_tree", default=None, force=True)
    Token.set_extension("surprisal", default=None, force=True)
    for getter in parse_string, labels, parent, children, constituents:
        Span.set_extension(getter.__name__, getter=getter, force=True)
    for getter in parse_string, labels, parent:
        Token.set_extension(getter.__name__, getter=partial(_of_token, getter), force=True)
