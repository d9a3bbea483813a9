import pytest
from hypothesis import given
from hypothesis import strategies as st

from rnng.errors import RnngError
from rnng.suites.formula import Formula, Reference

VALUES = {Reference(1, "a"): 5.0, Reference(2, "no-gap_2"): 3.0, Reference(None, "a"): 9.0}


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("(1;%a%) > (2;%no-gap_2%)", True),
        ("[ ( 1 ; %a% )-(2;%no-gap_2%) ]=2", True),
        ("((*;%a%) - [(1;%a%) + 1.5]) > 2.5", False),
        ("10 - 3 - 2 = 5", True),
        ("1 - -2 > -.5e1", True),
        ("1 < 2 | 1 < 2 & 2 < 1", False),  # equal precedence, from the left
        ("1 < 2 | [1 < 2 & 2 < 1]", True),
        ("1.0009 = 1", True),
        ("1.0011 = 1", False),
        ("1000.01 = 1000", True),
        pytest.param("+".join("1" * 5000) + " = 5000", True, id="long"),
    ],
)
def test_meaning(text, holds):
    assert Formula.parse(text).evaluate(VALUES).holds is holds


@pytest.mark.parametrize("text", ["1 < 1", "1 > 1", "1 < 1.00001"])
def test_a_tie_is_neither_less_nor_greater(text):
    assert Formula.parse(text).evaluate({}) == (False, True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "at the end"),
        ("(1;%a%)", "compares nothing"),
        ("[1 < 2)", "']' at character 7"),
        ("1 < 2 < 3", "needs a number on each side"),
        ("1 & 2 < 3", "needs a comparison on each side"),
        ("1 <= 2", "character 4"),
        ("2 * 3 > 1", "an operator at character 3"),
        ("print(1) > 0", "character 1"),
        pytest.param("(" * 5000, "nested", id="deep"),
        pytest.param("-" * 5000, "nested", id="signs"),
    ],
)
def test_faults(text, message):
    with pytest.raises(RnngError, match=message):
        Formula.parse(text)


@given(st.lists(st.sampled_from([*"()[]+-<>=&|1 ", "(1;%a%)", "1<2"])).map("".join))
def test_whatever_parses_can_be_evaluated(text):
    try:
        formula = Formula.parse(text)
    except RnngError:
        return
    formula.evaluate(VALUES)
