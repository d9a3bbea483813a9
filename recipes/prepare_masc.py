"""Repair MASC's Penn Treebank layer, so that a model trained on it can read ordinary text.

    python recipes/prepare_masc.py SOURCE_DIR OUT_DIR

Reads train.mrg, dev.mrg and test.mrg, and writes each again, normalised, one tree a line. The
repairs undo what the annotation pipeline did to the text. They were chosen from train.mrg alone,
and they neither add nor remove a tree, but they do add words: scores are not comparable with
those on the corpus as released.
"""

import html
import re
from collections.abc import Iterator
from pathlib import Path

import click

from rnng.errors import RnngError
from rnng.io.files import read_lines
from rnng.io.saving import write_atomically
from rnng.trees.normalise import normalise
from rnng.trees.tree import Leaf, Tree, parse_brackets

Node = Tree | Leaf

SPELLINGS = {
    "RSQUO": "'",
    "XTILDE": "~",
    "$$": "/",
    "-LSB-": "[",
    "-RSB-": "]",
    "-LCB-": "{",
    "-RCB-": "}",
    "<bracket>": "[",
    "</bracket>": "]",
    "<curly>": "{",
    "</curly>": "}",
    "``": '"',
    "''": '"',
    "`": "'",
}
# Some documents lost every character outside ASCII to "?". The tag tells what stood there.
LOST_CHARACTERS = {"POS": "'", "HYPH": "-", "LS": "•", '"': '"'}
CLOSERS = {"(": ")", "[": "]", "{": "}"}
BRACKET_TAGS = dict.fromkeys(CLOSERS, "-LRB-") | dict.fromkeys(CLOSERS.values(), "-RRB-")


def repair(raw: Node) -> Tree | None:
    """The normalised tree with its text restored, or `None` if it is only mark-up."""
    if normalise(raw) is None:
        return None
    tree = normalise(restore_words(raw))
    assert tree is not None
    tree = tree.with_leaves(restore_dashes(tree.leaves()))
    return normalise(seat_brackets(tree))


def restore_words(node: Node) -> Node:
    """Respell words, and keep those that were mistaken for mark-up or for empty elements."""
    match node:
        case Tree("CD" | "LS" | "NFP" | "NN" | "SYM" as tag, [Leaf("-NONE-", word)]):
            return Leaf(tag, word)  # the text's own "0" or "*"
        case Tree():
            return Tree(node.label, tuple(restore_words(child) for child in node.children))
        case Leaf(tag, "?") if tag in LOST_CHARACTERS:
            return Leaf(tag, LOST_CHARACTERS[tag])
    word = respell(node.word)
    if word in BRACKET_TAGS and node.tag in {"CODE", "-LSB-", "-RSB-"}:
        return Leaf(BRACKET_TAGS[word], word)
    return Leaf(node.tag, word)


def respell(word: str) -> str:
    word = re.sub(r"^RSQUO(?=[gl]$)", "µ", word)  # micrograms and microlitres
    for odd, usual in SPELLINGS.items():
        word = word.replace(odd, usual)
    word = re.sub(r"&#\w+;", lambda entity: html.unescape(entity[0]), word)
    if re.fullmatch(r"n\?t|\?(s|re|ll|ve|d)", word, re.IGNORECASE):
        return word.replace("?", "'")
    if re.fullmatch(r"([A-Z]_)+[A-Z]?('?s)?", word):  # transcribers wrote O_K for spoken letters
        return word.replace("_", "")
    return word


def restore_dashes(leaves: list[Leaf]) -> Iterator[Leaf]:
    """A "?" that is tagged as a pause and leads to a word was a dash, or a space after speech."""
    words = [leaf.word for leaf in leaves] + [""]
    for index, leaf in enumerate(leaves):
        if leaf.word == "?" and leaf.tag in {",", ":"} and words[index + 1][:1].isalnum():
            after_speech = re.fullmatch(r'[,.?!]+"', "".join(words[:index][-2:]))
            leaf = Leaf("CODE" if after_speech else leaf.tag, "—")
        yield leaf


def seat_brackets(tree: Tree) -> Tree:
    """Make the two brackets of each pair sisters, as in the Penn Treebank.

    Annotators did not see brackets that were mark-up, and each was put back just before the
    next word, so a closing one is often several phrases above its partner.
    """
    children = [
        node
        for child in tree.children
        for node in (release_brackets(seat_brackets(child)) if isinstance(child, Tree) else [child])
    ]
    seated: list[Node] = []
    for child in children:
        is_closer = isinstance(child, Leaf) and child.tag == "-RRB-"
        seated = close_bracket(seated, child) if is_closer else [*seated, child]
    return Tree(tree.label, tuple(seated))


def close_bracket(nodes: list[Node], closer: Node) -> list[Node]:
    """Append `closer`, down the right edge if its partner is in the last phrase."""
    match nodes:
        case [*before, Tree() as last] if depth(last.leaves()) > 0:
            return [*before, Tree(last.label, tuple(close_bracket([*last.children], closer)))]
        case [*before, Leaf("-LRB-") as opener, Tree("PRN", inside)]:
            return [*before, Tree("PRN", (opener, *inside, closer))]
    return [*nodes, closer]


def release_brackets(tree: Tree) -> list[Node]:
    """The phrase, preceded by any first bracket whose partner lies outside it."""
    first, *rest = tree.children
    if rest and isinstance(first, Leaf) and first.tag in BRACKET_TAGS.values():
        remainder = Tree(tree.label, tuple(rest))
        if first.tag == "-RRB-" or (depth(tree.leaves()) > 0 and depth(remainder.leaves()) == 0):
            return [first, *release_brackets(remainder)]
    return [tree]


def depth(leaves: list[Leaf]) -> int:
    """How many more brackets open than close."""
    return sum((leaf.tag == "-LRB-") - (leaf.tag == "-RRB-") for leaf in leaves)


@click.command(help="Write MASC's train, dev and test trees, repaired and normalised.")
@click.argument("source_dir", type=click.Path(path_type=Path))
@click.argument("out_dir", type=click.Path(file_okay=False, path_type=Path))
def main(source_dir: Path, out_dir: Path) -> None:
    for name in ("train.mrg", "dev.mrg", "test.mrg"):
        path = source_dir / name
        try:
            repaired = (repair(raw) for _, raw in parse_brackets(read_lines(path), path))
            lines = [f"{tree}\n" for tree in repaired if tree]
        except RnngError as error:
            raise click.ClickException(str(error)) from None
        out_dir.mkdir(parents=True, exist_ok=True)
        write_atomically(out_dir / name, "".join(lines).encode())
        click.echo(f"{out_dir / name}: {len(lines):,} trees", err=True)


if __name__ == "__main__":
    main()
