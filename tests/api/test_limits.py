"""A request past a stated limit is refused before any search."""

import pytest
from tiny import model_of, tiny_bundle

from rnng import RnngError


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: model.surprisal("a", recheck=834), "`recheck`.*Give 833 or less"),
        (lambda model: model.surprisal("a", recheck=2, word_beam=60_000), "100,000. Drop it"),
        (lambda model: model.surprisal("a", recheck=11, particles=10**6), "Give 10 or less"),
        (lambda model: model.nbest("a", 10_001), "10,000 parses"),
        (lambda model: model.sample(1_000_001), "0 to 1,000,000"),
    ],
)
def test_sizes_in_python(call, message):
    with pytest.raises(RnngError, match=message):
        call(model_of(tiny_bundle()))


def test_sizes_in_commands(run):
    assert "<=10000" in run("parse", "-t", "a", "--nbest", 10_001, status=2).stderr
    assert "<=1000000" in run("sample", "--count", 1_000_001, status=2).stderr
