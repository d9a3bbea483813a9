import csv
import json

import pytest
from click.testing import CliRunner
from tiny import model_of, tiny_bundle

from rnng.cli import main
from rnng.lm.loading import language_model


@pytest.fixture
def pairs(tmp_path):
    path = tmp_path / "pairs.tsv"
    path.write_text("good\tbad\na b\tb a\nb a\ta b\na cat\ta dog\n")
    return path


@pytest.fixture
def run(monkeypatch, pairs):
    monkeypatch.setattr(
        "rnng.lm.loading.open_model", lambda *_: language_model(tiny_bundle("ngram"))
    )
    return lambda *arguments: CliRunner().invoke(main, ["suite", *map(str, (pairs, *arguments))])


@pytest.mark.parametrize("arch", ["stack-only", "lstm", "ngram"])
def test_regions_add_up_to_the_models_surprisal(arch, pairs):
    model = model_of(tiny_bundle(arch))
    report = model.suite(pairs, items=True)
    total = sum(row["surprisal"] for row in model.surprisal("a b", eos=True))
    assert sum(row["surprisal"] for row in report["regions"][:2]) == pytest.approx(total)
    (suite,) = report["suites"]
    assert [suite[key] for key in ("accuracy", "tied", "unknown")] == pytest.approx([100 / 3] * 3)


def test_json_and_a_table_of_items(run, tmp_path):
    result = run("--json", "--limit", 2, "--items", tmp_path / "items.csv")
    assert (result.exit_code, json.loads(result.stdout)["score"]) == (0, 50)
    rows = list(csv.DictReader((tmp_path / "items.csv").read_text().splitlines()))
    assert [row["item"] for row in rows] == ["2", "3"]


def test_a_failed_sentence_is_named_and_sets_the_status(run):
    result = run("--max-tokens", 1)
    assert result.exit_code == 1
    assert "pairs.tsv, line 4, condition 'good'" in result.stderr
    assert "failed" in result.stdout


def test_an_input_is_not_overwritten(run, pairs):
    assert "also an input" in run("--items", pairs).stderr
