import json
import random

import numpy as np
import pandas as pd
import pytest
import torch
import twins
from tiny import OTHER_SYSTEMS, model_of, random_tree, tiny_bundle
from toy import SENTENCE

import rnng
from rnng import Leaf, RnngError, Tree
from rnng.analysis import attention
from rnng.analysis.phrases import Phrase, compose
from rnng.dependencies.heads import load_rules
from rnng.trees.tree import phrase_spans

TREES = [random_tree(random.Random(seed), 4) for seed in range(4)]


@pytest.mark.parametrize("system", ["", *OTHER_SYSTEMS])
def test_attention_is_the_papers_and_sums_to_one(system, monkeypatch):
    network = tiny_bundle("gated-attention" + system, max_open=9, max_streak=9, max_unary=9).network
    made, attend = [], twins.attend
    monkeypatch.setattr(twins, "attend", lambda *given: made.append(attend(*given)) or made[-1])
    for tree, phrases in zip(TREES, compose(network, TREES), strict=True):
        made.clear()
        with torch.no_grad():
            twins.tree_log_prob(network, tree)
        for phrase, (vector, weights) in zip(phrases, made, strict=True):
            assert phrase.tree.words() == tree.words()[phrase.start : phrase.end]
            assert phrase.vector == pytest.approx(vector.numpy(), abs=1e-6)
            assert phrase.attention == pytest.approx(weights.tolist())
            assert sum(phrase.attention) == pytest.approx(1)


def test_a_word_in_pieces_has_one_weight(trained):
    model = rnng.load(trained("gated-attention", transitions="in-order", vocabulary="subwords"))
    for phrase in model.phrases("the hungry zébra sleeps."):
        assert len(phrase.attention) == len(phrase.tree.children)
        assert sum(phrase.attention) == pytest.approx(1)


@pytest.mark.parametrize("arch", ["full", "discriminative/bottom-up"])
def test_any_model_that_composes_has_vectors_but_no_attention(arch):
    phrases = model_of(tiny_bundle(arch)).phrases(TREES[0])
    assert phrases[-1].tree == TREES[0] and phrases[-1].vector.shape == (6,)
    with pytest.raises(RnngError, match='arch="gated-attention"'):
        _ = phrases[0].attention


def test_what_has_no_vectors_is_refused():
    with pytest.raises(RnngError, match="gives no phrase vectors"):
        model_of(tiny_bundle("no-stack")).phrases(TREES[0])
    with pytest.raises(RnngError, match="label Z"):
        model_of(tiny_bundle()).phrases(Tree("Z", [Leaf("XX", "a")]))


def test_the_tables_worked_by_hand():
    def phrase(label, tags, *weights):
        tree = Tree(label, [Leaf(tag, tag.lower()) for tag in tags.split()])
        return Phrase(tree, 0, len(weights), np.zeros(1), weights)

    groups = attention.by_label(
        [
            phrase("NP", "DT NN", 0.0, 1.0),
            phrase("NP", "DT JJ NN", 0.5, 0.5, 0.0),
            phrase("NP", "NN", 1.0),
            phrase("PP", "IN NN", 1.0, 0.0),
        ]
    )
    assert [list(row.values()) for row in attention.perplexities(groups)] == [
        ["(all)", 3, pytest.approx(4 / 3), pytest.approx(7 / 3)],
        ["NP", 2, pytest.approx(1.5), 2.5],
        ["PP", 1, 1, 2],
    ]
    _, row, _ = attention.head_agreement(groups, {"collins": load_rules("collins")})
    assert [row[way] for way in attention.GUESSES] == pytest.approx([50, 0, 100, 100 * 5 / 12])
    examples = [(row["kind"], row["words"]) for row in attention.extremes(groups, 1)][:5]
    assert examples == [("sharpest", w) for w in ("dt", "nn")] + [
        ("flattest", w) for w in ("dt", "jj", "nn")
    ]


def test_attachment_scores_worked_by_hand():
    tree = Tree.from_string("(S (NP (DT the) (NN cat)) (VP (VBD sat) (PP (IN on) (NN it))) (. .))")
    weights = (0.1, 0.9), (0.2, 0.8), (0.6, 0.4), (0.1, 0.8, 0.1)  # `it` heads the PP
    phrases = [
        Phrase(*span, np.zeros(1), some)
        for span, some in zip(phrase_spans(tree), weights, strict=True)
    ]
    rows = attention.attachment([phrases], {n: load_rules(n) for n in ("collins", "content")})
    assert rows == [
        {"rules": "collins", "words": 5, "attention": 60, "leftmost": 40, "rightmost": 20},
        {"rules": "content", "words": 5, "attention": 100, "leftmost": 0, "rightmost": 40},
    ]


def test_analyze_writes_its_tables_and_figures(run, trained, toy, tmp_path):
    gold, out = tmp_path / "gold.mrg", tmp_path / "out"
    gold.write_text((toy / "dev.mrg").read_text() + "(S (<b>&$x$ (NN </script>) (NN a)))")
    options = gold, "--out", out, "--figures", "svg", "--json"
    unlabelled = trained("gated-attention", unlabelled=True)
    summary = json.loads(run("analyze", *options, "--model", unlabelled).stdout)
    assert summary == json.loads((out / "summary.json").read_text())
    assert summary["label_recovery"]["accuracy"] > summary["label_recovery"]["majority"]
    assert 1 <= summary["attention"]["perplexity"] <= summary["attention"]["uniform"]
    assert [row["rules"] for row in summary["attachment"]] == ["collins", "content"]
    assert "</script>" in pd.read_csv(out / "examples.tsv", sep="\t").words.tolist()
    for name in "attention", "heads", "phrase_map":
        assert "<b>&$x$" in pd.read_csv(out / f"{name}.tsv", sep="\t").label.tolist()
        assert "&lt;b&gt;&amp;$x$" in (out / f"{name}.svg").read_text()

    mixed = run("analyze", *options, "--model", trained(), status=1)
    assert "Give --out another folder" in mixed.stderr
    assert summary == json.loads((out / "summary.json").read_text())
    plain = run("analyze", *options, "--model", trained(), "--out", tmp_path / "plain")
    assert "--arch gated-attention" in plain.stderr and "1 of 13 trees" in plain.stderr
    assert json.loads(plain.stdout)["attention"] is None
    assert rnng.load(trained()).phrases(SENTENCE)[0].tree.label == "NP"
