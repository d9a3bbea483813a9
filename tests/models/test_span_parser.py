"""The span parser, on a tiny encoder that is made here."""

import pytest
import torch
from tiny_encoder import save_encoder
from toy import SENTENCE, TREE

import rnng
from rnng import RnngError, Tree
from rnng.engine.products import fixed_weights
from rnng.storage.folder import load
from rnng.trees.charts import chains_of


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return save_encoder("bert", tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="module")
def folder(toy, encoder, tmp_path_factory):
    out = tmp_path_factory.mktemp("span") / "model"
    settings = {"width": 32, "epochs": 8, "batch_size": 4, "learning_rate": 0.02, "dropout": 0}
    settings |= {"encoder_rate": 0.003, "tokeniser": "english"}
    rnng.train(toy / "train.mrg", out=out, arch="span", encoder=encoder, **settings)
    return out


def test_it_learns_the_toy_grammar(folder, toy, run):
    printed = run("parse", "-t", "the cat sleeps.", "--model", folder).stdout
    assert printed.startswith("(S (NP (DT the) (NN cat)) (VP")
    assert rnng.load(folder).evaluate(toy / "dev.mrg")["f1"] > 80


def slow_scores(parser, tree):
    """The log probability of each span's class, one span at a time, and that of the tags."""
    (ends, tags), chains = parser._read([tree.words()]), chains_of(tree)
    a, c, b, d = ends.chunk(4, dim=1)
    total = 0.0
    for i in range(len(ends)):
        for j in range(i, len(ends)):
            log_probs = parser.chain_head((a[i] + b[j] + c[i] * d[j]).relu()[None]).log_softmax(1)
            total += log_probs[0, [None, *parser.chains].index(chains.get((i, j + 1)))].item()
    of_tags = tags.log_softmax(1)[range(len(ends)), list(map(parser.tags.index, tree.tags()))]
    return total, of_tags.sum().item()


def test_its_scores_are_those_of_one_span_at_a_time(folder, toy):
    parser, trees = load(folder).span_parser, rnng.read_trees(toy / "dev.mrg")[:4]
    expected = [sum(slow_scores(parser, tree)) for tree in trees]
    assert parser.log_prob(trees).tolist() == pytest.approx(expected, abs=1e-3)
    for tree, score in parser.parse([tree.words()[::-1] for tree in trees]):
        assert score == pytest.approx(slow_scores(parser, tree)[0], abs=1e-3)


def test_a_label_that_training_lacked_costs_nothing(folder):
    odd = Tree.from_string(TREE.replace("VP", "ZP").replace("JJ", "ZZ"))
    assert load(folder).span_parser.log_prob([odd]).isfinite()


def test_batching_changes_nothing(folder):
    model, sentences = rnng.load(folder), [SENTENCE, "cat", "a dog sleeps " * 9]
    assert model.parse(sentences) == [model.parse(sentence) for sentence in sentences]


@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 1e-4), ("bfloat16", 0.2)])
def test_the_encoder_reads_alike_with_and_without_gradients(folder, precision, tolerance):
    encoder, sentences = load(folder).pretrained_encoder, [SENTENCE.split(), ["cat"]]
    with torch.no_grad(), fixed_weights(precision):
        quick = encoder(sentences)
    assert torch.allclose(quick, encoder(sentences), atol=tolerance)


def test_it_has_no_search_and_no_surprisal(folder):
    model = rnng.load(folder)
    with pytest.raises(RnngError, match="Give no search options"):
        model.parse(SENTENCE, beam=5)
    with pytest.raises(RnngError, match="cannot give surprisals"):
        model.surprisal(SENTENCE)


def test_only_the_lowest_layers_may_be_kept(toy, encoder, tmp_path):
    settings = {"arch": "span", "encoder": encoder, "epochs": 1}
    rnng.train(toy / "dev.mrg", out=tmp_path / "one", encoder_layers=1, **settings)
    assert len(load(tmp_path / "one").pretrained_encoder.model.encoder.layer) == 1
    with pytest.raises(RnngError, match="has 2 layers"):
        rnng.train(toy / "dev.mrg", out=tmp_path / "three", encoder_layers=3, **settings)
