import json
import signal
import subprocess
import sys
import time
from unittest.mock import Mock

import pytest
from toy import QUICK, SENTENCE, TREE, toy_trees

import rnng
from rnng import RnngError
from rnng.models.bundle import Bundle
from rnng.training import cache, loop
from rnng.training.corpus import read_corpus
from rnng.training.objective import Learner
from rnng.training.packed import PackedTrees

REGULARISED = {"word_dropout": 0.2, "recurrent_dropout": 0.2, "averaging": 1, "spelling_rate": 0.01}


@pytest.fixture
def train(toy, tmp_path):
    def call(out="model", files=toy / "dev.mrg", **settings):
        return rnng.train(files, out=tmp_path / out, **{"dev": toy / "dev.mrg"} | QUICK | settings)

    return call


def weights(folder):
    return (folder / "model.safetensors").read_bytes()


def history(folder):
    return [json.loads(line) for line in (folder / "history.jsonl").read_text().splitlines()]


def test_the_folder_holds_a_model_a_card_and_a_history(trained):
    names = {"config.json", "model.safetensors", "vocabulary.json", "README.md", "history.jsonl"}
    assert {path.name for path in trained().iterdir()} == names
    first, _, last = history(trained())
    assert {"epoch", "seconds", "sentences_per_second", "train_loss", "dev_loss"} <= first.keys()
    assert last["dev_loss"] < first["dev_loss"]


def test_the_seed_decides_the_model(train, tmp_path):
    train("a"), train("b"), train("c", seed=2)
    assert weights(tmp_path / "a") == weights(tmp_path / "b") != weights(tmp_path / "c")


def test_the_best_epoch_is_kept(train, tmp_path, monkeypatch):
    losses = iter([3.0, 1.0, 2.0])
    monkeypatch.setattr(loop, "measure", lambda *_: (next(losses), None))
    info = train().info()
    assert (info["scores"], info["epochs"]) == ({"dev_loss": 1.0}, 2)
    assert [epoch["dev_loss"] for epoch in history(tmp_path / "model")] == [3, 1, 2]


@pytest.mark.parametrize(("patience", "epochs"), [(1, 3), (2, 6), (3, 7), (None, 7)])
def test_a_run_stops_once_its_patience_is_spent(train, tmp_path, monkeypatch, patience, epochs):
    losses = iter([3.0, 2.0, 2.0, 1.0, 1.5, 1.2, 1.1])
    monkeypatch.setattr(loop, "measure", lambda *_: (next(losses), None))
    train(epochs=7, patience=patience)
    assert len(history(tmp_path / "model")) == epochs
    assert not (tmp_path / "model" / "checkpoint.safetensors").exists()


def test_a_run_goes_on_with_a_new_patience(train, tmp_path, monkeypatch):
    losses = [(1.0, None), (2.0, None), KeyboardInterrupt, (3.0, None), (4.0, None)]
    monkeypatch.setattr(loop, "measure", Mock(side_effect=losses))
    with pytest.raises(KeyboardInterrupt):
        train(epochs=7, patience=5)
    train(epochs=7, patience=2, resume=True)
    assert [epoch["dev_loss"] for epoch in history(tmp_path / "model")] == [1, 2, 3]


def test_a_run_with_the_default_recipe_stops_by_itself_and_resumes(tmp_path, monkeypatch, caplog):
    trees = list(map(rnng.Tree.from_string, toy_trees(32, seed=1).splitlines()))
    settings = {"dev": trees[:2], "out": tmp_path / "model", "width": 8, "resume": True}
    monkeypatch.setattr(loop, "measure", Mock(side_effect=[(3, None), KeyboardInterrupt]))
    with pytest.raises(KeyboardInterrupt):
        rnng.train(trees, **settings)
    monkeypatch.setattr(loop, "measure", Mock(side_effect=[(2, None), (4, None), (4, None)]))
    assert rnng.train(trees, **settings).info()["epochs"] == 2
    assert len(history(tmp_path / "model")) == 4 and "no effect" not in caplog.text
    config = json.loads((tmp_path / "model" / "config.json").read_bytes())
    assert config["settings"]["batch_size"] == 2


def test_patience_without_dev_trees_draws_a_warning(train, tmp_path, caplog):
    train(dev=None, epochs=3, patience=1)
    assert len(history(tmp_path / "model")) == 3 and "patience has no effect" in caplog.text


@pytest.mark.parametrize("stop_at", [0, 2, 3])
@pytest.mark.parametrize(
    "settings", [{"arch": "full"}, {"arch": "discriminative"}, {"arch": "lstm"}, REGULARISED]
)
def test_an_interrupted_run_resumes_to_the_same_model(
    train, tmp_path, monkeypatch, settings, stop_at
):
    train("whole", **settings, softmax="classes")
    learn, steps = Learner.learn, iter(range(99))

    def interrupted(*arguments):
        if next(steps) == stop_at:
            raise KeyboardInterrupt
        return learn(*arguments)

    monkeypatch.setattr(Learner, "learn", interrupted)
    with pytest.raises(KeyboardInterrupt):
        train(**settings, softmax="classes", checkpoint_seconds=0)
    with pytest.raises(RnngError, match="unfinished run"):
        train()
    with pytest.raises(RnngError, match="started with epochs = 3"):
        train(resume=True, epochs=4)
    train(resume=True)
    assert weights(tmp_path / "model") == weights(tmp_path / "whole")
    losses = [[e["train_loss"] for e in history(tmp_path / name)] for name in ("model", "whole")]
    assert losses[0] == losses[1]


def test_a_killed_command_resumes_to_the_same_model(toy, tmp_path, run, trained):
    settings = "\n".join(f"{name} = {json.dumps(value)}" for name, value in QUICK.items())
    (tmp_path / "settings.toml").write_text(f"{settings}\ncheckpoint_seconds = 0")
    out = tmp_path / "model"
    arguments = ["train", toy / "train.mrg", "--dev", toy / "dev.mrg", "--out", out]
    more = ["--config", tmp_path / "settings.toml", "--threads", "1"]
    with subprocess.Popen([sys.executable, "-m", "rnng", *arguments, *more]) as process:
        while not (out / "config.json").exists():
            assert process.poll() is None
            time.sleep(0.005)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert rnng.load(out).info()["arch"] == "stack-only"
    run(*arguments, "--resume")
    assert weights(out) == weights(trained())


def test_nothing_is_overwritten_unasked(train, toy, tmp_path):
    train()
    before = weights(tmp_path / "model")
    with pytest.raises(RnngError, match="overwrite=True"):
        train(seed=2)
    with pytest.raises(RnngError, match="other trees"):
        train(files=toy / "train.mrg", resume=True)
    with pytest.raises(RnngError, match="No such file"):
        train(files=tmp_path / "missing.mrg", overwrite=True)
    train(resume=True)
    assert weights(tmp_path / "model") == before
    train(seed=2, overwrite=True)
    assert weights(tmp_path / "model") != before
    (tmp_path / "README.md").write_text("my notes")
    with pytest.raises(RnngError, match=r"already holds README\.md"):
        train(out=".", overwrite=True)
    with pytest.raises(RnngError, match="is inside"):
        train(files=tmp_path, out="below")


def test_trees_beyond_the_caps_are_named_and_left_out(train, tmp_path, caplog):
    path = tmp_path / "deep.mrg"
    path.write_text(f"{TREE}\n(S (S (S (S (NN cat)))))\n")
    model = train(files=path, dev=path, max_streak=3)
    assert f"{path}, line 2: left out" in caplog.text and "3 opened in a row" in caplog.text
    assert "1 of 2 dev trees" in caplog.text
    assert model.info()["training_trees"] == 1


@pytest.mark.parametrize("transitions", ["left-corner", "bottom-up"])
def test_the_cap_on_chains_comes_from_training_unless_it_is_set(
    train, tmp_path, caplog, transitions
):
    path, dev = tmp_path / "chains.mrg", tmp_path / "dev.mrg"
    path.write_text(f"{TREE}\n(S (S (S (NN cat))))\n")
    dev.write_text(f"{TREE}\n(S (S (S (S (NN cat)))))\n")
    settings = {"files": path, "dev": dev, "transitions": transitions}
    assert train(**settings)._model.bundle.settings.max_unary == 3
    assert f"{dev}, line 2" in caplog.text
    train(**settings, resume=True)
    assert train(**settings, max_unary=2, overwrite=True).info()["training_trees"] == 1
    assert f"{path}, line 2: left out" in caplog.text


def test_a_run_that_has_learnt_its_cap_finds_its_cached_corpus(train, toy, tmp_path, monkeypatch):
    monkeypatch.setenv("RNNG_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(cache, "_SMALLEST", 0)
    config = train(epochs=1, transitions="in-order")._model.bundle.config
    read_corpus(toy / "dev.mrg", None, config, "utf-8")
    assert len(list((tmp_path / "cache").rglob("codes.npy"))) == 1


def test_a_run_keeps_the_corpus_that_another_cached_meanwhile(toy, tmp_path, monkeypatch):
    monkeypatch.setenv("RNNG_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(cache, "_SMALLEST", 0)
    files = [toy / "dev.mrg"]
    ours = cache.Prepared(PackedTrees.pack(rnng.read_trees(files[0])), [], 1, gold=1)

    def overtaken():
        cache.cached(files, "settings", lambda: ours._replace(gold=2))
        return ours

    assert cache.cached(files, "settings", overtaken).gold == 2


def test_word_classes_are_cached_with_the_corpus(train, toy, tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("RNNG_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(cache, "_SMALLEST", 0)
    caplog.set_level("INFO", "rnng")
    settings = {"files": toy / "dev.mrg", "epochs": 1, "softmax": "classes", "overwrite": True}
    assert train(**settings)._model.bundle.lexicon == train(**settings)._model.bundle.lexicon
    assert caplog.text.count("Clustering") == 1
    train(**settings, min_count=5)
    assert caplog.text.count("Clustering") == 2


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"dropuot": 0.1}, "Did you mean dropout"),
        ({"dropout": 2}, "dropout.*less than 1"),
        ({"arch": "gru"}, "arch.*stack-only"),
        ({"tags": True}, 'arch="discriminative"'),
        ({"arch": "discriminative", "vocabulary": "subwords"}, 'vocabulary="words"'),
        ({"arch": "no-stack", "transitions": "bottom-up"}, "chooses from the stack"),
        ({"arch": "lstm", "transitions": "in-order"}, "has no trees"),
        ({"arch": "ngram", "unlabelled": True}, "has no trees"),
        ({"attention_bilstm": True}, 'arch="gated-attention"'),
        ({"max_unary": 2}, "max_unary is no limit .* max_open and max_streak"),
        ({"max_streak": 2, "transitions": "in-order"}, "max_streak is no limit"),
        ({"max_open": 2, "transitions": "bottom-up"}, "max_open is no limit"),
        ({"encoder": "any"}, '`encoder` .* `arch="discriminative"'),
        ({"arch": "discriminative", "freeze_encoder": True}, "Add `encoder`"),
        ({"arch": "transformer-words", "recurrent_dropout": 0.1}, "no recurrent weights"),
        ({"learning_rate": 1e30}, "diverged"),
    ],
)
def test_bad_settings_are_named(train, settings, message):
    with pytest.raises(RnngError, match=message):
        train(**settings)


def test_clusters_from_a_file_become_the_classes(train, tmp_path, caplog):
    (tmp_path / "paths").write_text("0\tcat\t5\n0\tdog\t4\n10\tthe\t9\n11\tunused\t1\n")
    lexicon = train(clusters=tmp_path / "paths")._model.bundle.lexicon
    assert sorted(lexicon.class_sizes) == [1, 2, len(lexicon.words) - 3]
    assert "share one new class" in caplog.text


def test_a_parser_keeps_its_pretrained_vectors_frozen_in_its_folder(train, toy, tmp_path):
    (tmp_path / "glove.txt").write_text("cat 1 2\nlynx 1 2.5\n")
    settings = {"arch": "discriminative", "tags": True, "vectors": tmp_path / "glove.txt"}
    train(files=toy / "train.mrg", **settings)
    (tmp_path / "glove.txt").unlink()
    model = rnng.load(tmp_path / "model")
    tokens = model._model.bundle.network.tokens
    assert tokens.pretrained[tokens.vector_rows(["Lynx", "dog"])].tolist() == [[1, 2.5], [0, 0]]
    assert str(model.parse(SENTENCE)) == TREE


def test_packed_trees_come_back_from_the_disk(toy, tmp_path):
    trees = rnng.read_trees(toy / "dev.mrg")
    PackedTrees.pack(trees).save(tmp_path)
    packed = PackedTrees.open(tmp_path)
    assert list(packed) == trees and packed[2:4] == trees[2:4]
    assert list(packed.sentences()) == [tree.words() for tree in trees]
    assert packed.leaf_counts().total() == sum(len(tree.words()) for tree in trees)


def test_the_corpus_is_cached_until_its_source_or_settings_change(
    train, tmp_path, monkeypatch, caplog
):
    monkeypatch.setenv("RNNG_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(cache, "_SMALLEST", 0)
    packs, pack = [], PackedTrees.pack
    monkeypatch.setattr(PackedTrees, "pack", lambda trees: packs.append(1) or pack(trees))
    path = tmp_path / "trees.mrg"

    def packs_after(**settings):
        caplog.clear()
        model = train(files=path, epochs=1, overwrite=True, max_streak=2, **settings)
        assert "left out" in caplog.text
        return len(packs), model.info()["training_trees"]

    path.write_text(toy_trees(5, 0) + "(S (S (S (NN cat))))")
    assert [packs_after(), packs_after(seed=2)] == [(1, 5), (1, 5)]
    path.write_text(toy_trees(6, 0) + "(S (S (S (NN cat))))")
    assert packs_after() == (2, 6)
    (codes,) = (tmp_path / "cache").rglob("codes.npy")
    codes.write_bytes(codes.read_bytes()[:150])
    assert [packs_after(), packs_after(drop_traces=True)] == [(3, 6), (4, 6)]


@pytest.mark.parametrize(
    ("error", "message"),
    [(RuntimeError("can't allocate memory"), "Out of memory"), (RnngError("an extra"), "an extra")],
)
def test_what_cannot_be_opened_here_is_not_called_damaged(
    train, trained, monkeypatch, error, message
):
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Learner, "learn", Mock(side_effect=KeyboardInterrupt))
        train()
    folder = trained()
    monkeypatch.setattr(Bundle, "load", Mock(side_effect=error))
    for attempt in lambda: train(resume=True), lambda: rnng.load(folder):
        with pytest.raises(RnngError, match=f"^{message}"):
            attempt()
