"""`compare`, and how it, `evaluate` and `analyze` read gold trees."""

import json
import random

import pytest
from tiny import model_of, random_tree, tiny_bundle

import rnng
from rnng import RnngError, Tree
from rnng.storage import folder

GOLD = "( (S (NP-SBJ (-NONE- *) (N it)) (VP (V gave) (PRT (R up))) (. .)) )\n"
RIGHT = "(S1 (S (NP (X it)) (VP (X gave) (ADVP (X up)) (X .))))\n"
WRONG = "(S (NP (X it) (X gave)) (PRT (X up)) (X .))\n"
RAW = "(X (Y (XX *pro*)) (XX a-a) (XX a-b-a-b))"


@pytest.fixture
def compare(run, tmp_path):
    def of_texts(*texts, flags=("--json",), status=0):
        paths = [tmp_path / name for name in ("gold.mrg", "a.mrg", "b.mrg")]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text)
        return run("compare", *paths, "--resamples", 200, *flags, status=status)

    return of_texts


def test_two_files_are_compared_in_all_by_label_and_by_length(compare):
    found = json.loads(compare(GOLD * 40, RIGHT * 40, WRONG * 20 + RIGHT * 20).stdout)
    assert (found["f1_a"], found["f1_b"], found["difference"]) == (100, 80, 20)
    assert 10 < found["low"] < 20 < found["high"] < 30 and found["p"] < 0.02
    by_label = {row["label"]: row["f1_b"] for row in found["labels"]}
    assert by_label == pytest.approx({"S": 100, "NP": 50, "VP": 200 / 3, "ADVP/PRT": 100})
    assert [(row["length"], row["difference"]) for row in found["lengths"]] == [("1-10", 20)]
    assert found["perplexity_a"] is None
    assert "100.00  57.14  +42.86" in compare(GOLD, RIGHT, WRONG, flags=()).stdout


def test_an_empty_line_is_a_failed_parse_unless_it_is_spacing(compare):
    found = json.loads(compare(GOLD * 2, f"{RIGHT}\n{GOLD}\n", f"\n{RIGHT}\n\n").stdout)
    assert (found["failed_a"], found["failed_b"]) == (0, 1)
    assert found["f1_b"] == pytest.approx(200 / 3)


@pytest.mark.parametrize(
    ("parses", "flags", "message"),
    [
        (RIGHT * 2, (), "b.mrg has 2 sentences, and the gold trees are 1"),
        (RIGHT.replace("up", "in"), (), "b.mrg, line 1: this tree has 'in' where"),
        (RIGHT, ("--beam", 5), "--beam is for models"),
        (RIGHT, ("--resamples", 0), "--resamples from 100"),
    ],
)
def test_what_does_not_match_is_refused(compare, parses, flags, message):
    assert message in compare(GOLD, RIGHT, parses, flags=flags, status=1).stderr


def test_models_have_the_scores_that_evaluate_gives_them():
    rng = random.Random(0)
    gold = [random_tree(rng, depth=2) for _ in range(4)]
    a, b, words = (model_of(tiny_bundle(arch)) for arch in ("full", "stack-only", "ngram"))
    found = rnng.compare(gold, a, b, beam=4, resamples=100)
    for side, model in ("a", a), ("b", b):
        alone = model.evaluate(gold, beam=4)
        assert found[f"f1_{side}"] == pytest.approx(alone["f1"])
        assert found[f"perplexity_{side}"] == pytest.approx(alone["perplexity"])
    mixed = rnng.compare(gold, a, words, beam=4, resamples=100)
    assert mixed["p"] is None and mixed["perplexity_a"] == found["perplexity_a"]
    with pytest.raises(RnngError, match="share no score"):
        rnng.compare(gold, gold, words)
    with pytest.raises(RnngError, match="no such file or model"):
        rnng.compare(gold, gold, "parses/missing.mrg")


def test_perplexities_over_other_words_get_no_test(run, trained, toy, tmp_path):
    (gold := tmp_path / "gold.mrg").write_text("(S (DT the) (NN okapi))")
    models = trained("ngram"), trained("ngram", vocabulary="subwords")
    found = rnng.compare(gold, *models, resamples=100)
    assert found["perplexity_a"] < found["perplexity_b"]
    assert found["perplexity_difference"] is found["lengths"][0]["perplexity_p"] is None
    printed = run("compare", gold, *models)
    assert "do not compare" in printed.stderr and printed.stdout.split()[-3:] == ["-"] * 3


def test_gold_trees_are_read_as_in_training_unless_told_otherwise(run, tmp_path):
    bundle = tiny_bundle("ngram", drop_traces=True, strip_lemmas=True)
    folder.save(bundle, model := tmp_path / "model")
    (gold := tmp_path / "gold.psd").write_text(RAW)

    def words(*flags):
        return json.loads(run("evaluate", gold, "-m", model, "--json", *flags).stdout)["words"]

    def tokens(*flags):
        printed = run("surprisal", gold, "--input", "trees", "-m", model, "--json", *flags).stdout
        return [row["token"] for row in json.loads(printed)["rows"]]

    assert (words(), words("--keep-traces")) == (2, 3)
    assert rnng.load(model).evaluate(gold)["words"] == 2
    assert rnng.load(model).evaluate(gold, drop_traces=False)["words"] == 3
    assert (tokens(), tokens("--keep-lemmas")) == (["a", "a-b"], ["a-a", "a-b-a-b"])
    gold.write_text("(X (XX a) (XX b) (XX a-b))")  # whose lemmas are gone already
    assert tokens() == ["a", "b", "a-b"]
    with pytest.raises(RnngError, match="Give that, or `drop_traces=False`"):
        rnng.compare(gold, model, model_of(tiny_bundle("ngram")))


def test_traces_are_not_scored_unasked_by_a_model_that_dropped_none():
    model = model_of(tiny_bundle("ngram"))
    gold = [Tree.from_string("(S (NP *pro*) (XX a) (XX b))")]
    with pytest.raises(RnngError, match=r"need `drop_traces=True`.*`drop_traces=False`"):
        model.evaluate(gold)
    assert [model.evaluate(gold, drop_traces=drop)["words"] for drop in (True, False)] == [2, 3]


def test_analyze_reads_them_so_too(run, tmp_path, monkeypatch):
    def words_read(bundle, treebank, *arguments, **options):
        return [word for tree, _ in treebank for word in tree.words()]

    monkeypatch.setattr("rnng.reports.analyze.analyze", words_read)
    bundle = tiny_bundle(drop_traces=True, strip_lemmas=True)
    assert model_of(bundle).analyze([Tree.from_string(RAW)], out=tmp_path / "out") == ["a", "a-b"]
    folder.save(bundle, tmp_path / "model")
    command = "analyze", "-", "-m", tmp_path / "model", "--out", tmp_path / "out", "--json"
    assert json.loads(run(*command, stdin=RAW).stdout) == ["a", "a-b"]
