"""Subject-verb agreement: the surprisal of two forms of a verb after one prefix.

The rest of the sentence, with its `<eos>`, cannot change that surprisal and is not scored.
"""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, NonNegativeInt

from rnng.errors import RnngError
from rnng.io.files import PathLike, locate, plain_name, read_lines
from rnng.suites.formula import Formula
from rnng.suites.records import check
from rnng.suites.suite import Item, Regions, Suite
from rnng.tables.table import Table

_RIGHT_FORM_WINS = Formula.parse("(2;%good%) < (2;%bad%)")


def _conditions(prefix: str, good: str, bad: str) -> dict[str, Regions]:
    return {"good": {1: prefix, 2: good}, "bad": {1: prefix, 2: bad}}


class _Form(BaseModel, str_strip_whitespace=True):
    pattern: str
    constr_id: str
    sent_id: str
    prefix: str
    form: str = Field(min_length=1)
    verdict: Literal["correct", "wrong"] = Field(alias="class")
    type: str
    n_attr: NonNegativeInt


def gulordava_suite(name: str, table: Table) -> Suite:
    """Gulordava et al. (2018): a table with a row for the correct form and one for the wrong."""
    columns = [field.alias or key for key, field in _Form.model_fields.items()]
    pairs: dict[tuple[str, ...], dict[int, _Form]] = defaultdict(dict)
    for row, cells in enumerate(zip(*map(table.texts, columns), strict=True)):
        if "".join(cells).strip():
            form = check(_Form, dict(zip(columns, cells, strict=True)), table.place(row))
            pairs[form.pattern, form.constr_id, form.sent_id][row] = form
    items = [
        _pair(":".join(key), table.place(min(forms)), list(forms.values()))
        for key, forms in pairs.items()
    ]
    return Suite(name, "gulordava", items, [_RIGHT_FORM_WINS], tokenised=True)


def _pair(name: str, place: str, rows: list[_Form]) -> Item:
    match sorted(rows, key=lambda row: row.verdict):
        case [good, bad] if good.verdict != bad.verdict and good.prefix == bad.prefix:
            groups: dict[str, int | str] = {"attractors": good.n_attr, "type": good.type}
            return Item(name, place, _conditions(good.prefix, good.form, bad.form), groups)
    raise RnngError(f"{place}: give {name} one correct and one wrong row, with the same prefix.")


class _Answer(BaseModel):
    position: NonNegativeInt
    right: str
    wrong: str
    attractors: NonNegativeInt


def read_linzen(gold: PathLike, encoding: str) -> list[Suite]:
    """Linzen et al. (2016): line n of NAME.gold describes the verb in line n of NAME.text."""
    text = Path(gold).with_name(".text".join(Path(gold).name.rsplit(".gold", 1)))
    items = list(_linzen_items(gold, text, encoding))
    return [Suite(plain_name(gold).stem, "linzen", items, [_RIGHT_FORM_WINS], tokenised=True)]


def _linzen_items(gold: PathLike, text: PathLike, encoding: str) -> Iterator[Item]:
    answers, sentences = (_split_lines(path, encoding) for path in (gold, text))
    if len(answers) != len(sentences):
        raise RnngError(
            f"{gold} has {len(answers):,} lines but {text} has {len(sentences):,}. "
            "Give each sentence one line in both."
        )
    for (line, cells), (_, words) in zip(answers, sentences, strict=True):
        place = locate(gold, line)
        if len(cells) != len(_Answer.model_fields):
            raise RnngError(f"{place}: give a position, two forms and a number of attractors.")
        answer = check(_Answer, dict(zip(_Answer.model_fields, cells, strict=True)), place)
        prefix, rest = words[: answer.position], words[answer.position :]
        if not rest or rest[0].lower() != answer.right.lower():
            raise RnngError(
                f"{place}: {answer.right!r} is not at position {answer.position} (from 0) "
                f"of its sentence in {text}. Check that the files belong together."
            )
        conditions = _conditions(" ".join(prefix), answer.right, answer.wrong)
        yield Item(str(line), place, conditions, {"attractors": answer.attractors})


def _split_lines(path: PathLike, encoding: str) -> list[tuple[int, list[str]]]:
    return [(number, line.split()) for number, line in read_lines(path, encoding) if line.strip()]
