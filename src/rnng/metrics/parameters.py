"""EVALB's settings, and the `.prm` files that hold them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from rnng.errors import RnngError
from rnng.io.files import PathLike, is_count, locate, read_lines
from rnng.trees.brackets import OUTER_LABELS, unescape


@dataclass(frozen=True)
class Parameters:
    """What counts in a bracket score. The defaults are those of an empty `.prm` file."""

    labelled: bool = True
    cutoff_length: int = 40
    max_errors: int = 10
    deleted_labels: frozenset[str] = frozenset()
    deleted_for_length: frozenset[str] = frozenset()
    quote_labels: frozenset[str] = frozenset()
    equal_labels: frozenset[tuple[str, str]] = frozenset()
    equal_words: frozenset[tuple[str, str]] = frozenset()

    def same_label(self, a: str, b: str) -> bool:
        """Listed pairs are equal both ways round, but do not chain."""
        return a == b or (a, b) in self.equal_labels or (b, a) in self.equal_labels

    def same_word(self, a: str, b: str) -> bool:
        return a == b or (a, b) in self.equal_words or (b, a) in self.equal_words

    def for_normalised_trees(self, labels: Iterable[str]) -> "Parameters":
        """Ignoring one name of the outer bracket ignores ROOT, and any other of a model's."""
        if not self.deleted_labels & OUTER_LABELS:
            return self
        outer = OUTER_LABELS.intersection(["ROOT", *labels])
        return replace(self, deleted_labels=self.deleted_labels | outer)


COLLINS = Parameters(
    deleted_labels=frozenset({"TOP", "-NONE-", ",", ":", "``", "''", "."}),
    deleted_for_length=frozenset({"-NONE-"}),
    equal_labels=frozenset({("ADVP", "PRT")}),
)

_NUMBERS = {"LABELED": "labelled", "CUTOFF_LEN": "cutoff_length", "MAX_ERROR": "max_errors"}
_LABELS = {
    "DELETE_LABEL": "deleted_labels",
    "DELETE_LABEL_FOR_LENGTH": "deleted_for_length",
    "QUOTE_LABEL": "quote_labels",
}
_PAIRS = {"EQ_LABEL": "equal_labels", "EQ_WORD": "equal_words"}


def read_parameters(path: PathLike, encoding: str = "utf-8") -> Parameters:
    """Read an EVALB parameter file. `DEBUG` changes no score and is ignored."""
    fields: dict[str, Any] = {}

    def add(name: str, item: str | tuple[str, str]) -> None:
        fields[name] = fields.get(name, frozenset()) | {item}

    for number, line in read_lines(path, encoding):
        key, *values = line.split() or ["#"]
        if key.startswith("#") or key == "DEBUG":
            continue
        match values:
            case [value, *_] if key in _NUMBERS and is_count(value):
                fields[_NUMBERS[key]] = int(value) > 0 if key == "LABELED" else int(value)
            case [label] if key in _LABELS:
                add(_LABELS[key], label)
            case [a, b] if key in _PAIRS:
                add(_PAIRS[key], (unescape(a), unescape(b)) if key == "EQ_WORD" else (a, b))
            case _:
                raise RnngError(f"{locate(path, number)}: {_remedy(key)}")
    return Parameters(**fields)


def _remedy(key: str) -> str:
    if key in _NUMBERS:
        return f"give {key} a whole number."
    if key in _LABELS:
        return f"give {key} one label a line."
    if key in _PAIRS:
        return f"give {key} two values."
    return f"unknown key {key[:40]!r}. Use one of {', '.join(_NUMBERS | _LABELS | _PAIRS)}."
