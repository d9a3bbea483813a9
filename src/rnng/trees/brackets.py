"""Penn bracket notation, read exactly as written."""

import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from rnng.errors import RnngError
from rnng.io.files import PathLike, locate
from rnng.messages import get_logger
from rnng.trees.normalise import OUTER_LABELS
from rnng.trees.tree import MAX_NESTING, Leaf, Tree, unescape

logger = get_logger(__name__)

# Text runs from bracket to bracket, so that a word with a space in it stays whole.
_TOKEN = re.compile(r"[()]|[^()\s](?:[^()]*[^()\s])?")
_COMMENT_MARKS = ("#", "%", ";", "//", "*x*", "<")
_TAGS_BEFORE_TREE = re.compile(r"(?:<[^<>]*>\s*)+(?=\()")
_ESCAPE_THEM = "escape brackets in words as -LRB- and -RRB-"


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
    warned = False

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
                elif stack[-1].text == "$" and "($(" in line:
                    raise error(number, "the tag $( holds a bracket. Escape it, as in $LRB.")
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
                    raise error(
                        number,
                        "unbalanced brackets. Remove the extra ')' here or above, "
                        f"or {_ESCAPE_THEM}.",
                    )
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
                if stack and not (word or top.children):
                    if not label and stack[-1].text not in ("", *OUTER_LABELS):  # no failed parse
                        raise error(number, f"'()' is no phrase. Remove it, or {_ESCAPE_THEM}.")
                    if label and not warned:
                        warned = True
                        logger.warning(
                            f"{locate(path, number)}: ({label[:40]}) holds no word, so it and any "
                            f"like it are left out. If it is text, {_ESCAPE_THEM}."
                        )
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
        raise error(
            start,
            "unbalanced brackets. The tree that starts here lacks a ')'. "
            f"Add it, or {_ESCAPE_THEM}.",
        )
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
        f"Write each word as (TAG word), and {_ESCAPE_THEM}."
    )
