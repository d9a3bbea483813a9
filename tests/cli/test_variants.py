"""The other transition systems, compositions and searches, through the command."""

import json

import conllu
import pytest
from toy import SENTENCE, TREE

from rnng.lm import reader

SETTINGS = [
    {"transitions": "in-order"},
    {"transitions": "bottom-up"},
    {"arch": "gated-attention"},
    {"arch": "gated-attention", "transitions": "in-order", "vocabulary": "subwords"},
]


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
def test_a_generator_does_every_job(run, trained, settings):
    model, text = ("--model", trained(**settings)), ("--text", SENTENCE)
    proposal = "--proposal", trained("discriminative", transitions="bottom-up")
    totals = []
    for search in (), ("--search", "particles"), proposal:
        (found,) = json.loads(run("parse", *text, *model, *search, "--json").stdout)["sentences"]
        assert run("parse", *text, *model, *search).stdout == f"{TREE}\n"
        totals.append(found["log_prob"])
    assert totals == pytest.approx([totals[0]] * 3, abs=0.3)
    predicted = json.loads(run("predict", "--text", "the hungry", *model, "--json").stdout)
    assert predicted["words"][0]["word"] in ("cat", "dog", "barn", "horse")
    assert run("sample", "-n", 3, "--prefix", "the", *model).stdout.count("(DT the)") >= 3


@pytest.mark.parametrize("transitions", ["in-order", "bottom-up"])
def test_a_parser_parses(run, trained, transitions):
    model = "--model", trained("discriminative", transitions=transitions)
    for search in "greedy", "beam":
        assert run("parse", "--text", SENTENCE, *model, "--search", search).stdout == f"{TREE}\n"


def test_a_tree_nested_too_deeply_is_a_failure_that_keeps_its_place(run, trained, monkeypatch):
    monkeypatch.setattr(reader, "MAX_NESTING", 2)
    model = "--model", trained(transitions="in-order")
    result = run("parse", "-t", SENTENCE, "-t", "a dog sleeps.", *model, status=1)
    assert result.stdout.startswith("\n(S ") and "line 1: its tree is nested" in result.stderr


def test_mixed_precision_is_an_option_that_changes_little(run, trained):
    command = "surprisal", "--text", SENTENCE, "--model", trained(), "--json"
    full, mixed = (
        [row["surprisal"] for row in json.loads(run(*command, "--precision", name).stdout)["rows"]]
        for name in ("float32", "bfloat16")
    )
    assert mixed != full and mixed == pytest.approx(full, abs=0.1)


def test_trees_gives_each_systems_actions_and_node_counts(run):
    source = "(S (NP (DT the) (NN cat)) (VP (VBZ meows)))"
    actions = run("trees", "--format", "actions", "--transitions", "left-corner", stdin=source)
    assert actions.stdout.startswith("GEN(the) NT(NP) GEN(cat) REDUCE NT(S)")
    assert run("trees", "--format", "counts", stdin=source).stdout.splitlines() == [
        "sentence_id\ttoken_id\ttoken\ttop_down\tleft_corner\tbottom_up",
        "1\t1\tthe\t2\t1\t0",
        "1\t2\tcat\t0\t1\t1",
        "1\t3\tmeows\t1\t1\t2",
    ]


def test_an_unlabelled_model_is_scored_on_its_brackets(run, trained, toy):
    model = "--model", trained("gated-attention", unlabelled=True)
    assert run("parse", "--text", SENTENCE, *model).stdout.count("(X ") == 4
    scores = json.loads(run("evaluate", toy / "dev.mrg", *model, "--json").stdout)
    assert scores["f1"] == scores["unlabelled_f1"] > 95
    assert not scores["settings"]["labelled"]


@pytest.mark.parametrize("heads", ["content", "collins", "attention"])
def test_parses_and_samples_become_dependencies(run, trained, heads):
    options = "--model", trained("gated-attention"), "--format", "conllu", "--heads", heads
    parsed = conllu.parse(run("parse", "-t", SENTENCE, "-t", "", "-t", "a dog", *options).stdout)
    assert [sentence.metadata["sent_id"] for sentence in parsed] == ["1", "3"]
    for sentence in parsed + conllu.parse(run("sample", "-n", 2, *options).stdout):
        assert [token["head"] for token in sentence].count(0) == 1


def test_conllu_keeps_the_text_and_names_each_parse(run, trained):
    options = "--model", trained(), "--format", "conllu"
    text = run("parse", "-t", "", "-t", "the cat, a dog.", "--nbest", 2, *options).stdout
    assert text.startswith("#") and "\n\n\n" not in text
    notes = [(s.metadata["sent_id"], s.metadata["text"]) for s in conllu.parse(text)]
    assert notes == [("2-1", "the cat, a dog."), ("2-2", "the cat, a dog.")]
    assert "--json" in run("parse", "-t", "a dog", *options, "--json", status=2).stderr


def test_an_unlabelled_model_counts_a_bracketing_once(run, trained, tmp_path):
    model = "--model", trained("gated-attention", unlabelled=True)
    gold, candidates = tmp_path / "gold.mrg", tmp_path / "nbest"
    gold.write_text(str(TREE))
    candidates.write_text("".join(f"{TREE}\n".replace("(S ", f"({top} ") for top in "SAB"))
    one, three = (
        json.loads(run("evaluate", gold, "--candidates", path, *model, "--json").stdout)
        for path in (gold, candidates)
    )
    assert three["perplexity"] == pytest.approx(one["perplexity"])
    proposal = "--proposal", trained("discriminative")
    assert "--unlabelled" in run("evaluate", gold, *model, *proposal, status=1).stderr


def test_evaluate_prints_both_precisions(run, trained, toy):
    lines = run("evaluate", toy / "dev.mrg", "--model", trained()).stdout.splitlines()
    facts = dict(line.split(maxsplit=1) for line in lines)
    assert float(facts["precision"]) > 95
    assert facts["arithmetic"] == "float32"


def test_evaluate_scores_dependencies(run, trained, toy, tmp_path):
    gold, path = toy / "dev.mrg", tmp_path / "dev.conllu"
    run("trees", gold, "--format", "conllu", "--output", path)
    options = "--dependencies", path, "--json"
    assert json.loads(run("trees", gold, *options).stdout)["las"] == 100
    assert json.loads(run("evaluate", gold, "--model", trained(), *options).stdout)["las"] > 95
    assert json.loads(run("trees", gold, *options, "--heads", "collins").stdout)["uas"] < 100
    other = run("evaluate", toy / "train.mrg", "--model", trained(), *options, status=1)
    assert str(path) in other.stderr


def test_attention_from_a_model_without_it_names_the_architecture(run, trained):
    options = "--text", SENTENCE, "--format", "conllu", "--heads", "attention"
    assert "--arch gated-attention" in run("parse", "--model", trained(), *options, status=1).stderr
