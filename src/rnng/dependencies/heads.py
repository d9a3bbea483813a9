"""Head tables: which child heads each kind of phrase. docs/treebanks.md gives the format."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from rnng.dependencies.tags import is_punctuation
from rnng.errors import RnngError
from rnng.io.files import PathLike, display_name, read_toml
from rnng.trees.tree import Leaf, Tree

TABLES = ("content", "collins")
_KEYS = ("phrases", "default", "conjunctions", "copulas", "relations")


class Search(NamedTuple):
    """Look from one side for a child in any of these categories."""

    from_left: bool
    categories: frozenset[str]


@dataclass(frozen=True)
class HeadRules:
    """A head table."""

    phrases: Mapping[str, tuple[Search, ...]]
    default: tuple[Search, ...]
    conjunctions: frozenset[str] = frozenset()
    copulas: frozenset[str] = frozenset()
    english_relations: bool = False

    def head(self, phrase: Tree) -> int:
        """The index of the head child."""
        if len(phrase.children) == 1:
            return 0
        categories = [self.category(child) for child in phrase.children]
        everything = range(len(categories))
        content = [i for i in everything if not is_punctuation(phrase.children[i])]
        for search in self.phrases.get(phrase.label, self.default):
            if found := [i for i in everything if categories[i] in search.categories]:
                break
        head = (found or content or everything)[0 if search.from_left else -1]
        before = [i for i in content if i < head]
        if len(before) > 1 and categories[before[-1]] in self.conjunctions:
            return before[-2]
        return head

    def category(self, node: Tree | Leaf) -> str:
        """The name by which the table knows a child."""
        if isinstance(node, Tree):
            return node.label
        return "COPULA" if f"{node.word.lower()}/{node.tag}" in self.copulas else node.tag


def load_rules(name_or_path: PathLike) -> HeadRules:
    """The table `content` or `collins`, or the one in a file."""
    path, name = name_or_path, display_name(name_or_path)
    if name_or_path in TABLES:
        path = Path(__file__).with_name(f"{name}.toml")
    elif not os.path.exists(path):
        raise RnngError(f"{name}: no such head table. Give {', '.join(TABLES)} or a file.")
    table = read_toml(path, "A head table is written in TOML.")
    if unknown := [key for key in table if key not in _KEYS]:
        raise RnngError(
            f"{name}: unknown key {unknown[0]!r}. The keys are {', '.join(_KEYS)}, "
            "and labels go below [phrases]."
        )
    if table.get("relations", "english") != "english":
        raise RnngError(f'{name}, key relations: write "english", or leave the key out.')
    return HeadRules(
        _phrases(table.get("phrases"), name),
        _searches(table.get("default", "left"), f"{name}, key default"),
        _names(table.get("conjunctions", ""), f"{name}, key conjunctions"),
        _names(table.get("copulas", ""), f"{name}, key copulas"),
        "relations" in table,
    )


def _phrases(rules: Any, name: str) -> dict[str, tuple[Search, ...]]:
    if not isinstance(rules, dict):
        raise RnngError(f'{name}: no rules. Write [phrases], then lines like VP = "left VB > VP".')
    phrases = {}
    for labels, rule in rules.items():
        for label in labels.split():
            place = f"{name}, key {label}"
            if label in _KEYS:
                raise RnngError(f"{place}: move this above [phrases].")
            if label in phrases:
                raise RnngError(f"{place}: this label has two rules. Keep one.")
            phrases[label] = _searches(rule, place)
    return phrases


def _searches(rule: Any, place: str) -> tuple[Search, ...]:
    searches = []
    for step in rule if isinstance(rule, list) and rule else [rule]:
        match step.split() if isinstance(step, str) else None:
            case ["left" | "right" as side, *rest]:
                groups = " ".join(rest).split(">")
                searches += [Search(side == "left", frozenset(group.split())) for group in groups]
            case _:
                raise RnngError(
                    f'{place}: {step!r} is not a rule. Start with left or right: "left VB > VP".'
                )
    return tuple(searches)


def _names(value: Any, place: str) -> frozenset[str]:
    if not isinstance(value, str):
        raise RnngError(f"{place}: write one quoted string, with spaces between the names.")
    return frozenset(value.split())
