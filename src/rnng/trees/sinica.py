"""The notation of the Sinica Treebank: an identifier, a tree and its closing punctuation a line.

#4:4.[39030] S(theme:NP(Head:Nhaa:我們)|Head:V_11:是|range:NP(Head:Nab:鄰居))#，(COMMACATEGORY)
"""

import re
import sys
from collections.abc import Iterable, Iterator

from rnng.errors import RnngError
from rnng.io.files import PathLike, locate
from rnng.trees.brackets import MAX_NESTING
from rnng.trees.tree import Leaf, Tree

_IDENTIFIER = re.compile(r"\s*#\d+:[\d.]*\[\d+\]\s*")
_COMMENT = re.compile(r"\s*(#(?!\d)|$)")
_NAME = re.compile(r"[^()|]*")


def is_sinica(line: str) -> bool:
    return bool(_IDENTIFIER.match(line))


def parse_sinica(
    lines: Iterable[tuple[int, str]], path: PathLike
) -> Iterator[tuple[int, Tree | Leaf]]:
    """Each line's number and tree, without roles or the closing punctuation that follows it."""
    for number, line in lines:
        if _COMMENT.match(line):
            continue
        try:
            yield number, _parse_line(line)
        except RnngError as error:
            raise RnngError(f"{locate(path, number)}: {error}") from None


def _parse_line(line: str) -> Tree | Leaf:
    identifier = _IDENTIFIER.match(line)
    if not identifier:
        raise RnngError("no identifier. Start each line of a Sinica file with one, as #1:1.[1].")
    node, rest = _parse_node(line[identifier.end() :], 1)
    if rest.strip() and not rest.lstrip().startswith("#"):
        raise RnngError(
            f"{rest[:20]!r} follows the tree. Balance the brackets, and put # before punctuation."
        )
    return node


def _parse_node(text: str, depth: int) -> tuple[Tree | Leaf, str]:
    """The `role:LABEL(child|child)` or `role:TAG:word` that starts `text`, and what follows it."""
    rest = _NAME.sub("", text, count=1)
    name = text.removesuffix(rest)
    if not rest.startswith("("):
        return _leaf(name), rest
    if depth > MAX_NESTING:
        raise RnngError(f"this tree is nested more than {MAX_NESTING} levels deep. Split it.")
    children: list[Tree | Leaf] = []
    while not children or rest.startswith("|"):
        child, rest = _parse_node(rest[1:], depth + 1)
        children.append(child)
    if not rest.startswith(")"):
        raise RnngError(f"the phrase {name[:40]!r} is not closed. Add the missing ')' or '|'.")
    return Tree(_label(name), tuple(children)), rest[1:]


def _leaf(name: str) -> Leaf:
    # Counted from the right, since a few words have two roles.
    match [field.strip() for field in name.split(":")]:
        case [_, *_, tag, word] if word and len(tag.split()) == 1:
            return Leaf(sys.intern(tag), sys.intern(word))
    raise RnngError(f"{name[:40]!r} is not a word. Write each word as role:TAG:word.")


def _label(name: str) -> str:
    match name.rpartition(":")[2].split():
        case [label]:
            # Normalising would cut a feature such as [-ASP] at its hyphen.
            return sys.intern(label.replace("[-", "[\N{MINUS SIGN}"))
    raise RnngError(f"{name[:40]!r} is not a label. Write each phrase as role:LABEL(...).")
