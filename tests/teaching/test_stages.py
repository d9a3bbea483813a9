"""`rnng train --raw`, from end to end."""

import shutil
from collections import Counter

import pytest
from tiny_encoder import save_encoder
from toy import QUICK, SENTENCE, TREE, toy_text
from training.teams import command, finish

import rnng
from rnng import RnngError
from rnng.settings.recipes import RECIPES, CorpusSize, Recipe, with_recipes
from rnng.storage import folder
from rnng.teaching import stages
from rnng.teaching.roles import share_out
from rnng.training import run
from rnng.training.corpus import Corpus
from rnng.training.packed import PackedTrees

SETTINGS = QUICK | {"pieces": 600, "softmax": "classes"}


@pytest.fixture(scope="module")
def raw(tmp_path_factory):
    file = tmp_path_factory.mktemp("raw") / "stories.txt"
    file.write_text(toy_text(200, seed=5) + "the 0 well-known *cat* sleeps.")
    return file


@pytest.fixture(scope="module")
def teach(toy, raw):
    def teach(out, **settings):
        given = {"dev": toy / "dev.mrg", "raw": raw, "out": out} | SETTINGS | settings
        return rnng.train(toy / "train.mrg", **given)

    return teach


@pytest.fixture(scope="module")
def taught(teach, tmp_path_factory):
    teach(out := tmp_path_factory.mktemp("taught") / "pupil", licence="CC0")
    return out


def test_the_card_says_what_was_labelled_and_by_what(taught, toy):
    info, gold = rnng.load(taught).info(), rnng.read_trees(toy / "train.mrg")
    labelled = info["training_words"] - sum(len(tree.words()) for tree in gold)
    assert info["model_labelled_words"] == labelled > 1000
    assert info["labelled_by"] == "teacher (discriminative, trained on train.mrg)"
    assert (info["name"], info["licence"], info["raw_text"]) == ("pupil", "CC0", ["stories.txt"])
    assert (info["transitions"], info["vocabulary"]) == ("in-order", "subwords")
    assert info["parser_parameters"]
    assert f"| model labelled words | {labelled:,} |" in (taught / "README.md").read_text()


def test_the_methods_tell_gold_from_model_labelled_words(taught, tmp_path):
    (model := rnng.load(taught)).surprisal(SENTENCE, methods=tmp_path / "methods.md")
    words, labelled = (model.info()[name] for name in ("training_words", "model_labelled_words"))
    said = f"on {words - labelled:,} tokens and {labelled:,} tokens of text with model-labelled"
    assert said in " ".join((tmp_path / "methods.md").read_text().split())


@pytest.mark.parametrize("search", ["greedy", "importance", "particles"])
def test_every_search_works_with_no_proposal(taught, search):
    assert str(rnng.load(taught).parse(SENTENCE, search=search)) == TREE


def test_its_own_parser_proposes_as_the_same_parser_in_a_folder_does(taught, toy, tmp_path):
    folder.save(folder.load(taught).own_parser, tmp_path / "parser")
    model, dev = rnng.load(taught), toy / "dev.mrg"
    own, apart = (
        model.evaluate(dev, search="importance"),
        model.evaluate(dev, proposal=tmp_path / "parser"),
    )
    assert own["perplexity"] == apart["perplexity"]
    assert own["perplexity"] == pytest.approx(
        model.evaluate(dev, preset="plain", beam=50)["perplexity"], rel=0.02
    )
    assert model.evaluate(dev, search="greedy")["perplexity"] is None


def test_it_can_propose_for_another_generator(taught, trained):
    assert str(rnng.load(trained()).parse(SENTENCE, proposal=taught)) == TREE


def test_a_second_run_finds_every_stage_in_the_cache(taught, teach, tmp_path, monkeypatch):
    for module, work in (run, "fit"), (stages.Labeller, "_trees"):
        monkeypatch.setattr(module, work, None)
    teach(tmp_path / "again")
    assert (tmp_path / "again" / folder.WEIGHTS).read_bytes() == (
        taught / folder.WEIGHTS
    ).read_bytes()


def test_a_stage_is_trained_again_when_a_recipe_or_a_named_file_changes(
    teach, trained, tmp_path, monkeypatch
):
    monkeypatch.setenv("RNNG_CACHE", str(tmp_path / "cache"))
    (clusters := tmp_path / "paths").write_text("0\tcat\t5\n1\tdog\t4\n")
    settings = {"teacher": trained("discriminative"), "clusters": clusters, "pieces": None}

    def stages_after(**changes):
        teach(tmp_path / "out", overwrite=True, epochs=1, batch_size=200, **settings, **changes)
        made = (tmp_path / "cache" / "teaching").glob
        return [len(list(made(f"{role}-*"))) for role in ("trees", "pupil", "parser")]

    assert stages_after() == stages_after(checkpoint_seconds=9, threshold=5) == [1, 1, 1]
    assert folder.load_config(tmp_path / "out").settings.threshold == 5
    clusters.write_text("0\tcat\t5\n0\tdog\t4\n")
    assert stages_after() == [1, 2, 1]
    monkeypatch.setitem(RECIPES, "new", Recipe(lambda run: run.corpus, {"clip": 2.0}))
    assert stages_after() == [1, 3, 2]


def test_what_is_wrong_with_the_dev_trees_is_said_once(teach, tmp_path, caplog):
    (dev := tmp_path / "dev.mrg").write_text(f"{TREE}\n(S (ODD (NN cat)))")
    for count in 1, 2:
        teach(tmp_path / "out", dev=dev, epochs=1, batch_size=200, overwrite=True)
        assert caplog.text.count("1 of 2 dev trees cannot be derived") == count


def test_a_model_is_replaced_only_if_that_is_asked(taught, teach, trained, tmp_path):
    other = shutil.copytree(trained(), tmp_path / "other")
    for settings in {}, {"resume": True}:
        with pytest.raises(RnngError, match="already holds a model"):
            teach(other, **settings)
    assert teach(other, overwrite=True).info()["parser_parameters"]
    assert teach(other, resume=True).info()["parser_parameters"]


def test_generator_and_parser_both_go_on_from_a_taught_model(taught, toy, raw, tmp_path):
    out = tmp_path / "next"
    given = {"raw": raw, "init": taught, "teacher": taught, "epochs": 1, "learning_rate": 0.002}
    rnng.train(toy / "train.mrg", out=out, **given)
    before, after = folder.load(taught), folder.load(out)
    for old, new in (before, after), (before.own_parser, after.own_parser):
        assert new.lexicon.words == old.lexicon.words and new.config.about.parent
        assert new.settings.learning_rate == 0.002
    assert "teaching" not in (out / folder.CONFIG).read_text("utf-8")  # a path in the cache


def test_the_parser_may_learn_from_less_than_the_generator(teach, trained, tmp_path, monkeypatch):
    monkeypatch.setattr("rnng.teaching.raw_text._PASSAGE", 1000)
    settings = {"teacher": trained("discriminative"), "epochs": 1, "softmax": "full"}
    teach(tmp_path / "out", parser_words=300, **settings)
    config = folder.load_config(tmp_path / "out")
    gold = config.about.words - config.about.labelled_words
    assert 300 <= config.parser.about.words - gold < 600 < config.about.labelled_words


def test_with_no_words_for_a_parser_the_model_has_none(teach, trained, tmp_path):
    model = teach(tmp_path / "out", teacher=trained("discriminative"), epochs=1, parser_words=0)
    assert "parser_parameters" not in model.info() and model.parse(SENTENCE)


def test_fine_tuning_on_trees_alone_leaves_the_parser_behind(taught, toy, tmp_path):
    tuned = rnng.train(toy / "dev.mrg", init=taught, epochs=1, out=tmp_path / "tuned")
    assert "parser_parameters" not in tuned.info() and tuned.parse(SENTENCE)


def test_the_notation_of_the_treebank_is_not_applied_to_raw_text(teach, trained, tmp_path):
    settings = {"arch": "lstm", "epochs": 1, "teacher": trained("discriminative")}
    settings |= {"vocabulary": "words", "min_count": 1, "pieces": None, "drop_traces": True}
    model = teach(tmp_path / "lstm", **settings)
    assert "0" in folder.load(tmp_path / "lstm").lexicon.words
    assert "parser_parameters" not in model.info()


def test_an_encoder_makes_the_teacher_a_span_parser(teach, tmp_path):
    encoder = save_encoder("bert", tmp_path / "encoder")
    model = teach(tmp_path / "out", encoder=encoder, arch="lstm", epochs=1)
    assert model.info()["labelled_by"].startswith(f"teacher (span on {encoder}")


def test_two_processes_share_the_work(toy, raw, trained, tmp_path):
    arguments = ["train", toy / "train.mrg", "--raw", raw, "--teacher", trained("discriminative")]
    finish(command, *arguments, "--size", "tiny", "--epochs", 1, "--out", tmp_path / "out")
    info = rnng.load(tmp_path / "out").info()
    assert info["model_labelled_words"] > 1000 and info["parser_parameters"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"raw": (), "teacher": "x"}, "is for raw text"),
        ({"raw": "absent.txt"}, "absent.txt"),
        ({"teacher": "absent"}, "no model here"),
        ({"teacher": "x", "encoder": "y"}, "a teacher that is trained now"),
        ({"arch": "urnng", "pieces": None}, "to add to a treebank"),
        ({"language_model": "x"}, "by itself"),
    ],
)
def test_bad_requests_are_refused_before_any_training(
    teach, tmp_path, monkeypatch, settings, message
):
    monkeypatch.setattr(stages, "run", None)
    with pytest.raises(RnngError, match=message):
        teach(tmp_path / "out", **settings)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("arch", ["transformer-grammar", "ngram", "discriminative", "no-stack"])
def test_the_pupil_gets_only_defaults_that_suit_it(arch, caplog):
    roles = share_out({"arch": arch}, has_teacher=False)
    assert not caplog.records
    assert (roles.parser is None) == (arch in ("ngram", "discriminative"))


@pytest.mark.parametrize("arch", ["stack-only", "discriminative", "lstm"])
def test_a_large_corpus_gets_no_heavy_regularisers(arch):
    small, large = (
        with_recipes({"arch": arch}, None, CorpusSize(n // 20, n, True)) for n in (10**5, 10**7)
    )
    assert small.word_dropout and small.recurrent_dropout and small.epochs > 10
    assert not (large.word_dropout or large.recurrent_dropout) and large.epochs == 2


def test_batches_grow_with_the_corpus_up_to_a_limit():
    corpora = [CorpusSize(n * 50_000, n * 10**6, True) for n in (2, 7, 9, 33, 900)]
    sizes = [with_recipes({}, None, corpus).batch_size for corpus in corpora]
    assert sizes == [128, 128, 256, 512, 512]


@pytest.mark.parametrize(("labelled", "readings"), [(0, 1), (20, 1), (40, 2), (900, 4)])
def test_gold_trees_are_read_again_where_labelled_ones_would_drown_them(labelled, readings):
    trees = PackedTrees.pack([TREE] * (2 + labelled))
    counts = Counter(Corpus(trees, 2, [], (), None).epoch.tolist())
    assert [counts[number] for number in range(len(trees))] == [readings] * 2 + [1] * labelled


def test_rounding_the_weights_moves_few_nats(taught, toy, tmp_path, monkeypatch):
    monkeypatch.setattr("rnng.storage.rounding._SMALLEST_TABLE", 10_000)
    folder.save(exact := folder.load(taught), tmp_path / "small", small=True)
    sizes = [(place / folder.WEIGHTS).stat().st_size for place in (taught, tmp_path / "small")]
    assert sizes[1] < 0.47 * sizes[0]
    trees = rnng.read_trees(toy / "dev.mrg")
    found, expected = (b.network.log_prob(trees) for b in (folder.load(tmp_path / "small"), exact))
    assert found.tolist() == pytest.approx(expected.tolist(), abs=0.1)
