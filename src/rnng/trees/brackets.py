"""Penn bracket notation, read exactly as written."""

import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from rnng.errors import RnngError
from rnng.files import PathLike, locate
from rnng.messages import get_logger
from rnng.trees.tree import MAX_NESTING, Leaf, Tree, unescape

logger = get_logger(__name__)

# Text runs from bracket to bracket, so that a word with a space in it stays whole.
_TOKEN = re.compile(r"[()]|[^()\s](?:[^()]*[^()\s])?")
_COMMENT_MARKS = ("#", "%", ";", "//", "*x*", "<")
_TAGS_BEFORE_TREE = re.compile(r"(?:<[^<>]*>\s*)+(?=\()")


@dataclass(slots=True)
class _Bracket:
    text: str = ""  # the label, then the word if there is one
    children: list[Tree | Leaf] = field(default_factory=list)


def parse_brackets(
    lines: Iterable[tuple[int, str]], path: PathLike
) -> Iterator[tuple[int, Tree | Leaf]]:
    """Each outermost bracket, with the line that it starts on, whatever the line layout."""
    stack: list[_Bracket] = []
    start = 0
    comment_start = 0  # the line of an unclosed /*

    def error(line: int, message: str) -> RnngError:
        return RnngError(f"{locate(path, line)}: {message}")

    for number, line in lines:
        if not stack:
            line = line.lstrip()
            if comment_start or line.startswith("/*"):
                comment_start = 0 if "*/" in line else comment_start or number
                line = line.partition("*/")[2].lstrip()
                if not line.startswith("("):
                    continue
            if tags := _TAGS_BEFORE_TREE.match(line):
                line = line[tags.end() :]
        for token in _TOKEN.findall(line):
            if token == "(":
                if not stack:
                    start = number
                elif len(stack) > MAX_NESTING + 1:  # an outer bracket and a tag are not phrases
                    raise error(
                        start,
                        f"this tree is nested more than {MAX_NESTING} levels deep. "
                        "Look for missing ')', or split it.",
                    )
                stack.append(_Bracket())
            elif not stack:
                if token.startswith(_COMMENT_MARKS):
                    break
                if token == ")":
                    raise error(number, "unbalanced brackets. Remove the extra ')' here or above.")
                raise error(
                    number,
                    f"{token[:40]!r} is outside any tree, and trees were expected, not text. "
                    "Give only files of bracketed trees; in a folder, pick them as in DIR/*.mrg.",
                )
            elif token != ")":
                top = stack[-1]
                if top.children:
                    raise error(number, _untagged(token))
                top.text = f"{top.text} {token}" if top.text else token
            else:
                top = stack.pop()
                label, *word = top.text.split(maxsplit=1) or [""]
                if word and top.children:
                    raise error(number, _untagged(word[0]))
                node = (
                    Leaf(sys.intern(label), sys.intern(unescape(word[0])))
                    if word
                    else Tree(sys.intern(label), tuple(top.children))
                )
                if stack:
                    stack[-1].children.append(node)
                else:
                    yield start, node
    if stack:
        raise error(start, "unbalanced brackets. The tree that starts here lacks a ')'; add it.")
    if comment_start:
        raise error(comment_start, "this comment never ends. Close it with */.")


def parse_tree(text: str) -> Tree | Leaf:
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
        if isinstance(node, Leaf) and " " in node.word:
            logger.warning(
                f"{node} is read as one word with a space in it. If the tree lacks "
                "part-of-speech tags, write each word as (XX word)."
            )
    return root


def _untagged(word: str) -> str:
    return (
        f"the word {word[:40]!r} has no tag of its own. "
        "Write each word as (TAG word), and brackets in words as -LRB- and -RRB-."
    )
