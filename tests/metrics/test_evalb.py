from dataclasses import replace

import pytest

from rnng.errors import RnngError
from rnng.metrics.brackets import Summary
from rnng.metrics.evalb import report, score_files
from rnng.metrics.parameters import COLLINS, Parameters, read_parameters

LINE = "(S (A a) (B b))\n"
SPREAD = "(S (A a)\n   (B b))\n\n"


@pytest.fixture
def score(tmp_path):
    def score(gold, test):
        (tmp_path / "gold").write_text(gold)
        (tmp_path / "test").write_text(test)
        return score_files(tmp_path / "gold", tmp_path / "test")

    return score


@pytest.fixture
def sample(data):
    parameters = read_parameters(data / "evalb/sample.prm")
    return score_files(data / "evalb/sample.gld", data / "evalb/sample.tst", parameters), parameters


def test_the_classic_report_is_evalbs_sample(data, sample):
    assert report(*sample, classic=True).encode() == (data / "evalb/sample.rsl").read_bytes()


def test_the_current_report(sample):
    lines = report(*sample).splitlines()
    assert "  11    4    2    0.00   0.00     0      0    0      0      0     0     0.00" in lines
    assert "                 87.76  90.53     86    98    95      1    108   106    98.15" in lines
    assert "Bracketing FMeasure       =  89.12" in lines


def test_an_empty_report_has_no_nan():
    assert "nan" not in report(Summary())


@pytest.mark.parametrize(
    ("gold", "test", "valid", "skipped"),
    [
        (LINE * 3, LINE + "\n" + LINE, 2, 1),
        (LINE * 2, LINE + "\n", 1, 1),
        (LINE + "\n", LINE, 1, 0),
        (LINE, LINE + "\n\n", 1, 0),
        (LINE, "# a comment\n" + LINE, 1, 0),
        (SPREAD * 2, SPREAD * 2, 2, 0),
        (SPREAD * 2, LINE * 2, 2, 0),
        (SPREAD * 2, (LINE + "\n") * 2, 2, 0),
        (SPREAD * 2, "\n" + LINE, 1, 1),
    ],
)
def test_pairing(score, gold, test, valid, skipped):
    summary = score(gold, test)
    assert (summary.valid, summary.skipped, summary.errors) == (valid, skipped, 0)


@pytest.mark.parametrize(
    ("gold", "test", "message"),
    [
        (LINE * 3, LINE * 2, "gold has 3 sentences but .*test has 2"),
        (SPREAD, LINE * 2, "gold has 1 sentences but .*test has 2"),
        ("\n", "\n", "gold: no tree"),
        (LINE * 2, LINE + "(S (A a)\n", "test, line 2: unbalanced"),
    ],
)
def test_files_that_cannot_be_paired(score, gold, test, message):
    with pytest.raises(RnngError, match=message):
        score(gold, test)


def test_scoring_goes_on_past_max_error(score, caplog):
    summary = score(LINE * 21, "(S (A a) (B c))\n" * 20 + LINE)
    assert (summary.errors, summary.valid) == (20, 1)
    assert len(caplog.messages) == 11
    assert "test, line 1: 'c' where the gold tree has 'b'" in caplog.messages[0]
    assert "20 of 21" in caplog.messages[-1]


def test_a_multi_line_treebank_against_itself(data):
    summary = score_files(data / "gum/dev.mrg", data / "gum/dev.mrg")
    assert (summary.sentences, summary.errors, summary.f1) == (1575, 0, 100)


def test_the_distributed_parameter_files(data):
    assert read_parameters(data / "evalb/COLLINS.prm") == COLLINS
    assert read_parameters(data / "evalb/new.prm") == replace(
        COLLINS,
        deleted_labels=COLLINS.deleted_labels | {"S1", "?", "!"},
        quote_labels=frozenset({"``", "''", "POS", "NN", "CD", "VBZ", ":"}),
    )


def test_parameters(tmp_path):
    (path := tmp_path / "a.prm").write_text(
        "# remark\n\nLABELED 0\nCUTOFF_LEN 9\nMAX_ERROR 3\nDELETE_LABEL #\nEQ_WORD -LRB- [\n"
    )
    assert read_parameters(path) == Parameters(
        labelled=False,
        cutoff_length=9,
        max_errors=3,
        deleted_labels=frozenset("#"),
        equal_words=frozenset({("(", "[")}),
    )


@pytest.mark.parametrize("line", ["LABELLED 1", "LABELED yes", "DELETE_LABEL", "EQ_LABEL A"])
def test_bad_parameters(tmp_path, line):
    (path := tmp_path / "a.prm").write_text(f"DEBUG 0\n{line}\n")
    with pytest.raises(RnngError, match=f"a.prm, line 2: .*{line.split()[0]}"):
        read_parameters(path)
