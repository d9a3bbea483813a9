"""Writing and reading CoNLL-U (universaldependencies.org/format.html)."""

import re
import unicodedata
from collections.abc import Container, Mapping, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from rnng.dependencies.convert import Arc
from rnng.dependencies.tags import universal_tag
from rnng.errors import RnngError
from rnng.io.files import PathLike, display_name, is_count, locate, read_lines
from rnng.text.typography import unescaped
from rnng.trees.tree import NO_TAG, Tree, without_spaces

_COLUMNS = 10
_PENN_QUOTES = {"``": '"', "''": '"'}
_RANGE_OR_EMPTY_NODE = re.compile(r"\d+[-.]\d+")


class GoldSentence(NamedTuple):
    """A sentence of a dependency treebank, and the file and line of its first word."""

    words: list[str]
    arcs: list[Arc]
    punctuation: list[bool]
    place: str


def write_conllu(
    tree: Tree,
    arcs: Sequence[Arc],
    sent_id: object,
    joined: Container[int] = (),
    comments: Mapping[str, str] = {},
) -> str:
    """One sentence, ending in one newline, so that printing it leaves the blank line after it.

    `joined` holds the numbers, from 1, of the words that no space follows.
    """
    forms = list(map(as_form, tree.words()))
    # An accent that is a word by itself would merge with the letter before it.
    pairs = enumerate(pairwise(forms), 1)
    joined = {n for n, (a, b) in pairs if n in joined and unicodedata.is_normalized("NFC", a + b)}
    text = "".join(form if n in joined else f"{form} " for n, form in enumerate(forms, 1))
    notes = {"sent_id": str(sent_id), "text": text, **comments}
    lines = [f"# {_one_line(key)} = {_one_line(value)}" for key, value in notes.items()]
    for number, (leaf, form, arc) in enumerate(zip(tree.leaves(), forms, arcs, strict=True), 1):
        upos = universal_tag(leaf, arc.relation)
        xpos = "" if leaf.tag == NO_TAG else without_spaces(leaf.tag)
        misc = "SpaceAfter=No" if number in joined else ""
        fields = [str(number), form, "", upos, xpos, "", str(arc.head), arc.relation, "", misc]
        lines.append("\t".join(field or "_" for field in fields))
    return unicodedata.normalize("NFC", "\n".join(lines) + "\n")


def as_form(word: str) -> str:
    """A word as CoNLL-U spells it: in NFC, and with none of Penn's escapes."""
    return unicodedata.normalize("NFC", _one_line(_PENN_QUOTES.get(word) or unescaped(word)))


def _one_line(text: str) -> str:
    """Readers split at line ends and tabs, and some at two spaces."""
    return " ".join(text.split())


def read_conllu(path: PathLike, encoding: str = "utf-8") -> list[GoldSentence]:
    """The sentences of a CoNLL-U or CoNLL-X file, less multiword ranges and empty nodes."""
    sentences = []
    for _, block in groupby(read_lines(path, encoding), lambda item: not item[1].strip()):
        rows = [
            (locate(path, number), [field.strip() for field in line.strip().split("\t")])
            for number, line in block
            if line.strip() and not line.lstrip().startswith("#")
        ]
        if rows := [row for row in rows if not _RANGE_OR_EMPTY_NODE.fullmatch(row[1][0])]:
            sentences.append(_sentence(rows))
    if not sentences:
        raise RnngError(f"{display_name(path)}: no sentences. Give a CoNLL-U file.")
    return sentences


def _sentence(rows: list[tuple[str, list[str]]]) -> GoldSentence:
    sentence = GoldSentence([], [], [], rows[0][0])
    for number, (place, fields) in enumerate(rows, 1):
        if len(fields) != _COLUMNS:
            raise RnngError(
                f"{place}: CoNLL-U has {_COLUMNS} columns parted by tabs, and this line has "
                f"{len(fields)}. Give a CoNLL-U file, with _ in empty columns."
            )
        identifier, word, _, upos, _, _, head, relation, _, _ = fields
        if identifier != str(number):
            raise RnngError(
                f"{place}: the ID is {identifier!r}, not {number}. Number each sentence's words "
                "from 1, and leave a blank line between sentences."
            )
        if not is_count(head) or int(head) > len(rows):
            raise RnngError(
                f"{place}: the head is {head!r}. Give 0 for the root, or a word's ID, "
                f"up to {len(rows)}."
            )
        sentence.words.append(word)
        sentence.arcs.append(Arc(int(head), relation))
        sentence.punctuation.append(upos == "PUNCT" or relation.lower() in ("punct", "p"))
    return sentence
