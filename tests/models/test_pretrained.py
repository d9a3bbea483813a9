"""Parsers with a pretrained encoder. The encoders are tiny, and made here."""

import json
import pickle
import shutil
import socket
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from tiny_encoder import save_encoder
from toy import QUICK, SENTENCE, TREE

import rnng
from rnng import RnngError
from rnng.models.pretrained import PretrainedEncoder, fetch, windows

transformers = pytest.importorskip("transformers")

WORDS = ["the", "hungry", "cat", "sees", "a", "dog", "."]


@pytest.fixture(scope="module", params=["bert", "roberta"])
def encoder(request, tmp_path_factory):
    return save_encoder(request.param, tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="module")
def reader(encoder):
    parts, weights = fetch(str(encoder))
    reader = PretrainedEncoder(parts, frozen=False).eval()
    reader.model.load_state_dict(weights)
    return reader


def train(toy, out, encoder, **settings):
    settings = QUICK | {"arch": "discriminative", "encoder": encoder, "epochs": 1} | settings
    return rnng.train(toy / "train.mrg", out=out, **settings)


def test_a_word_is_the_mean_of_its_pieces_as_transformers_reads_them(encoder, reader):
    words = ["the", "hungry", "cat"]
    pieces = transformers.AutoTokenizer.from_pretrained(encoder)(" ".join(words))
    model = transformers.AutoModel.from_pretrained(encoder)
    layers = model(torch.tensor([pieces["input_ids"]]), output_hidden_states=True).hidden_states
    vectors, owners = torch.cat(layers).mean(0), pieces.word_ids()
    assert len(owners) > len(words) + 2
    means = torch.stack([vectors[[o == n for o in owners]].mean(0) for n in range(len(words))])
    assert torch.allclose(reader([words]), torch.nn.functional.layer_norm(means, [8]), atol=1e-3)


def test_batching_changes_nothing(reader):
    sentences = [WORDS, ["cat"], WORDS * 9, ["\u200b\u0007"], ["dog", "\u0007", "猫"]] * 3
    alone = torch.cat([reader([words]) for words in sentences])
    assert alone.shape == (sum(map(len, sentences)), 8)
    assert torch.allclose(reader(sentences), alone, atol=1e-4)


def test_threads_and_other_processes_read_alike(reader):
    sentences = [[*WORDS[:length], "[SEP]", "</s>"] for length in range(7)] * 3
    expected = torch.cat([reader([words]) for words in sentences])
    with ThreadPoolExecutor(3) as pool:
        assert torch.equal(torch.cat([*pool.map(lambda w: reader([w]), sentences)]), expected)
    assert torch.allclose(pickle.loads(pickle.dumps(reader)).eval()(sentences), expected, atol=1e-4)


def test_a_special_token_in_the_text_is_text(reader):
    assert not {*reader._split(["[SEP]", "</s>"])[0]} & {*reader._after}


@given(st.integers(0, 60), st.integers(1, 16))
def test_windows_keep_each_piece_once_and_with_context(length, size):
    found = list(windows(5, 5 + length, size))
    places = range(5 + length)
    assert [n for window in found for n in places[window.kept]] == list(places[5:])
    for read, kept in found:
        assert len(places[read]) == min(size, length)
        assert read.start <= max(5, kept.start - size // 4)
        assert read.stop >= min(5 + length, kept.stop + size // 4)


@pytest.mark.parametrize("frozen", [False, True])
def test_the_folder_needs_nothing_else(encoder, reader, toy, tmp_path, monkeypatch, frozen):
    copy = shutil.copytree(encoder, tmp_path / "encoder")
    train(toy, tmp_path / "parser", copy, freeze_encoder=frozen, epochs=2)
    shutil.rmtree(copy)
    monkeypatch.setattr(socket.socket, "connect", None)
    model = rnng.load(tmp_path / "parser")
    assert str(model.parse(SENTENCE)) == TREE
    assert model.parse([WORDS * 10])[0].words() == WORDS * 10
    before, after = (
        r.model.state_dict() for r in (reader, model._model.bundle.network.tokens.context)
    )
    assert all(torch.equal(before[name], after[name]) for name in before) == frozen


def test_a_folder_cannot_ask_for_code(reader, encoder):
    parts, _ = fetch(str(encoder))
    names = "attn_implementation", "_attn_implementation_internal"
    asking = dict.fromkeys(names, "someone/kernel") | {"auto_map": {"AutoModel": "some.Model"}}
    built = PretrainedEncoder(parts.model_copy(update={"config": parts.config | asking}), False)
    assert built.model.config._attn_implementation == reader.model.config._attn_implementation
    assert not hasattr(built.model.config, "auto_map")


def test_what_is_wrong_is_named(toy, tmp_path, monkeypatch):
    with pytest.raises(RnngError, match=r'`encoder=".*"` cannot be loaded'):
        train(toy, tmp_path / "parser", toy)
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(RnngError, match="`encoder` extra"):
        train(toy, tmp_path / "parser", toy)


def test_its_parses_of_raw_text_teach_a_generator(encoder, toy, tmp_path, run):
    parser, generator, silver = tmp_path / "parser", tmp_path / "generator", tmp_path / "silver.mrg"
    train(toy, parser, encoder)
    (tmp_path / "raw.txt").write_text("the lynx sees a cat.\n\na lynx sleeps.\n" * 10)
    run("parse", tmp_path / "raw.txt", "--model", parser, "--output", silver)
    run("train", toy / "dev.mrg", silver, "--out", generator, "--size", "tiny", "--epochs", 2)
    model = rnng.load(generator)
    assert model.info()["training_trees"] == 12 + 20 and not model.start("the lynx").unknown
    options = "--model", generator, "--proposal", parser, "--samples", 5, "--json"
    scores = json.loads(run("evaluate", toy / "dev.mrg", *options).stdout)
    assert scores["failed"] == 0 and scores["effective_sample_size"] >= 1
