"""Settings take their values from the recipes, and one that does not apply is named."""

from pathlib import Path

import pytest
from pydantic import ValidationError

from rnng import RnngError
from rnng.choices import DESIGNS
from rnng.settings.config import Config
from rnng.settings.recipes import CorpusSize
from rnng.training.settings import configure, for_corpus, read_settings

PLAIN = [{"arch": arch} for arch in DESIGNS if arch != "span"]
VARIED = [
    {"transitions": "in-order", "max_unary": 3, "vocabulary": "subwords", "pieces": 600},
    {"arch": "discriminative", "encoder": "some/bert", "encoder_rate": 0.1, "name": "mine"},
    {"arch": "urnng", "supervised": True, "clusters": "paths"},
    {"arch": "urnng", "elbo_samples": 3},
    {"arch": "span", "encoder": "some/bert", "encoder_layers": 2},
]


@pytest.mark.parametrize("settings", [*PLAIN, *VARIED], ids=str)
def test_saving_loses_nothing_and_a_preset_draws_no_warning(settings, caplog):
    config = configure(settings | {"size": "tiny"})
    assert settings.items() <= (config.model_dump()["settings"] | dict(config.about)).items()
    assert config == Config.model_validate_json(config.model_dump_json())
    assert not caplog.text


@pytest.mark.parametrize("arch", [arch for arch in DESIGNS if arch not in ("ngram", "span")])
def test_the_default_recipe_is_for_the_supervised_lstm_networks(arch, caplog):
    training = configure({"arch": arch}).settings
    is_plain = arch == "urnng" or arch.startswith("transformer")
    expected = (10, None, 0) if is_plain else (16, 2, 0.5)
    assert (training.epochs, training.patience, training.averaging) == expected
    assert not caplog.text


def test_the_default_recipe_is_that_of_the_packaged_model():
    recipe = read_settings(Path(__file__).parents[2] / "recipes" / "english-masc.toml")
    default = configure({}).settings.in_use()
    differing = {name for name, value in recipe.items() if default.get(name) != value}
    about = {"name", "version", "licence", "credit", "notes"}
    assert differing - about == {"arch", "layers", "pieces", "precision"}


@pytest.mark.parametrize(
    "settings",
    [{"size": "tiny"}, {"init": "english-masc"}, {"arch": "discriminative", "encoder": "a/bert"}],
    ids=str,
)
def test_toys_and_trained_weights_keep_the_plain_values(settings):
    flat = dict(for_corpus(configure(settings), settings, CorpusSize(20, 400, True)).settings)
    assert (flat["epochs"], flat["batch_size"], flat["word_dropout"]) == (10, 32, 0)


@pytest.mark.parametrize(
    ("settings", "vocabulary"),
    [
        *(({"arch": arch}, "subwords") for arch in ("full", "lstm", "ngram", "transformer-words")),
        ({"size": "tiny", "pieces": 600}, "subwords"),
        ({"size": "tiny"}, "words"),
        ({"arch": "discriminative"}, "words"),
        ({"arch": "urnng"}, "words"),
        ({"min_count": 3}, "words"),
        ({"clusters": "paths"}, "words"),
    ],
    ids=str,
)
def test_a_language_model_spells_every_word_unless_whole_words_are_meant(
    settings, vocabulary, caplog
):
    assert configure(settings).settings.vocabulary == vocabulary and not caplog.text


def test_the_recipe_for_a_small_treebank_keeps_whole_words():
    recipe = read_settings(Path(__file__).parents[2] / "recipes" / "converged.toml")
    assert configure(recipe).settings.vocabulary == "words"


def test_gated_attention_is_the_released_code_s_unless_told_otherwise():
    gated = {"arch": "gated-attention"}
    assert configure(gated).settings.attention_bilstm
    assert not configure(gated | {"attention_bilstm": False}).settings.attention_bilstm


def test_whoever_gives_the_epochs_gets_them_all():
    assert configure({"epochs": 30}).settings.patience is None
    assert configure({"epochs": 30, "patience": 3}).settings.patience == 3


@pytest.mark.parametrize(
    ("settings", "sentences", "dev", "expected"),
    [
        ({}, 5, True, (1, 40)),
        ({}, 320, True, (20, 40)),
        ({}, 320, False, (20, 16)),
        ({}, 2048, True, (64, 20)),
        ({}, 40_000, True, (64, 16)),
        ({"batch_size": 64, "epochs": 3}, 320, True, (64, 3)),
    ],
)
def test_a_small_treebank_has_smaller_batches_and_more_epochs(settings, sentences, dev, expected):
    corpus = CorpusSize(sentences, 20 * sentences, dev)
    training = for_corpus(configure(settings), settings, corpus).settings
    assert (training.batch_size, training.epochs) == expected


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"order": 3}, 'order has no effect with `arch="stack-only"`'),
        ({"arch": "ngram", "width": 8, "epochs": 2}, 'have no effect with `arch="ngram"`'),
        ({"vocabulary": "words", "pieces": 600}, 'pieces has no effect with `vocabulary="words"`'),
        ({"vocabulary": "subwords", "min_count": 3}, "min_count has no effect"),
        ({"arch": "lstm", "max_open": 3}, "max_open has no effect"),
        ({"arch": "transformer-trees", "activation": "tanh"}, "activation has no effect"),
        ({"arch": "discriminative", "softmax": "full"}, "softmax has no effect"),
        ({"arch": "urnng", "supervised": True, "elbo_samples": 3}, "with `supervised=True`"),
        ({"arch": "lstm", "input": "lines", "drop_traces": True}, 'with `input="lines"`'),
    ],
)
def test_a_setting_with_no_effect_draws_one_warning(settings, message, caplog):
    configure(settings)
    assert message in caplog.text and len(caplog.records) == 1


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"order": 99}, "setting order: .*less than or equal to 10"),
        ({"arch": "transformer-words", "width": 30}, "^The width must be a multiple"),
        ({"clusters": "paths", "vocabulary": "subwords"}, 'Use `vocabulary="words"`'),
        ({"clusters": "paths", "softmax": "full"}, 'is for `softmax="classes"`'),
        ({"arch": "urnng", "max_open": 3}, "its own transition system"),
        ({"arch": "span"}, "Add `encoder`"),
        ({"arch": "urnng", "transitions": "in-order"}, "its own transition system"),
        ({"feed_forward": 8}, "of the Transformers"),
        (VARIED[1] | {"freeze_encoder": True}, "^A frozen encoder does not learn"),
    ],
)
def test_a_setting_of_another_model_is_refused(settings, message):
    with pytest.raises(RnngError, match=message):
        configure(settings)


@pytest.mark.parametrize(
    "model",
    [
        {"arch": "full", "order": 3},
        {"arch": "ngram", "width": 8},
        {"arch": "lstm", "vocabulary": "words", "pieces": 600},
        {"arch": "transformer-grammar", "transitions": "in-order"},
    ],
)
def test_what_cannot_go_together_cannot_be_written(model):
    with pytest.raises(ValidationError):
        Config(settings=model)
