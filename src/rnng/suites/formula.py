"""SyntaxGym's formulas, such as `[(3;%bad%) - (3;%good%)] > 0`.

From the tightest binding to the loosest: operands; `+` and `-`; one of `<`, `>` and `=`; then `&`
and `|`, which bind equally. All group from the left. An operand is a number, a formula in round
or square brackets, or `(region;%condition%)`, where the region `*` is the whole sentence.
"""

import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple, NoReturn

from rnng.errors import RnngError

MAX_NESTING = 50
TIE = 1e-4
"""Bits within which neither side is less: rounding differs from one batch to the next."""

_TOKEN = re.compile(
    r"""\(\s*(?P<region>[0-9]{1,9}|\*)\s*;\s*%(?P<condition>[^%]+)%\s*\)
    | (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    | \S""",
    re.VERBOSE,
)
_CLOSING = {"(": ")", "[": "]"}
_OPERATORS: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "<": lambda a, b: b - a > TIE,
    ">": lambda a, b: a - b > TIE,
    "=": lambda a, b: abs(a - b) <= 0.001 + 0.00001 * abs(b),
    "&": lambda a, b: a and b,
    "|": lambda a, b: a or b,
}


class Reference(NamedTuple):
    region: int | None  # None for the whole sentence
    condition: str


class Verdict(NamedTuple):
    holds: bool
    tied: bool  # the sides of some `<` or `>` were equal


@dataclass(frozen=True)
class Formula:
    text: str
    steps: tuple[Reference | float | str, ...]  # operands and operators, in postfix order

    @staticmethod
    def parse(text: str) -> "Formula":
        return Formula(text.strip(), _Parser(text).parse())

    @property
    def references(self) -> list[Reference]:
        return [step for step in self.steps if isinstance(step, Reference)]

    def evaluate(self, values: Mapping[Reference, float]) -> Verdict:
        stack: list[float] = []
        tied = False
        for step in self.steps:
            if isinstance(step, str):
                right, left = stack.pop(), stack.pop()
                tied |= step in "<>" and abs(left - right) <= TIE
                stack.append(_OPERATORS[step](left, right))
            else:
                stack.append(values[step] if isinstance(step, Reference) else step)
        return Verdict(bool(stack.pop()), tied)


_Type = Literal["number", "comparison"]


class _Parser:
    """Recursive descent. Each rule adds its steps, and returns the type of what it read."""

    def __init__(self, text: str) -> None:
        self.pending = list(_TOKEN.finditer(text))[::-1]
        self.steps: list[Reference | float | str] = []

    def parse(self) -> tuple[Reference | float | str, ...]:
        found = self.logic(0)
        if self.pending:
            self.expected("an operator")
        if found != "comparison":
            raise RnngError("it compares nothing. Use <, > or =.")
        return tuple(self.steps)

    def logic(self, depth: int) -> _Type:
        found = self.comparison(depth)
        while symbol := self.take("&", "|"):
            self.apply(symbol, "comparison", found, self.comparison(depth))
        return found

    def comparison(self, depth: int) -> _Type:
        found = self.sum(depth)
        while symbol := self.take("<", ">", "="):
            self.apply(symbol, "number", found, self.sum(depth))
            found = "comparison"
        return found

    def sum(self, depth: int) -> _Type:
        found = self.operand(depth)
        while symbol := self.take("+", "-"):
            self.apply(symbol, "number", found, self.operand(depth))
        return found

    def operand(self, depth: int) -> _Type:
        if depth > MAX_NESTING:
            raise RnngError(f"it is nested more than {MAX_NESTING} levels deep. Simplify it.")
        if sign := self.take("+", "-"):
            self.steps.append(0.0)
            self.apply(sign, "number", self.operand(depth + 1))
        elif opening := self.take(*_CLOSING):
            found = self.logic(depth + 1)
            if not self.take(_CLOSING[opening]):
                self.expected(repr(_CLOSING[opening]))
            return found
        elif self.pending and self.pending[-1].lastgroup:
            self.steps.append(_value(self.pending.pop()))
        else:
            self.expected("a number or a region such as (3;%good%)")
        return "number"

    def take(self, *symbols: str) -> str | None:
        return self.pending.pop()[0] if self.pending and self.pending[-1][0] in symbols else None

    def apply(self, symbol: str, needed: _Type, *operands: _Type) -> None:
        if set(operands) != {needed}:
            raise RnngError(f"{symbol!r} needs a {needed} on each side. Check the brackets.")
        self.steps.append(symbol)

    def expected(self, what: str) -> NoReturn:
        where = f"character {self.pending[-1].start() + 1}" if self.pending else "the end"
        raise RnngError(f"it needs {what} at {where}.")


def _value(token: re.Match[str]) -> Reference | float:
    if token["number"]:
        return float(token["number"])
    region = None if token["region"] == "*" else int(token["region"])
    return Reference(region, token["condition"].strip())
