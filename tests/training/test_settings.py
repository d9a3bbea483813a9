"""Flat settings find their places in a family, and one that has none is named."""

import pytest
from pydantic import ValidationError

from rnng import RnngError
from rnng.choices import DESIGNS
from rnng.models.config import Config
from rnng.models.flat import flatten, nest
from rnng.training.settings import configure

VARIED = [
    {"transitions": "in-order", "max_unary": 3, "vocabulary": "subwords", "pieces": 600},
    {"arch": "discriminative", "encoder": "some/bert", "encoder_rate": 0.1, "name": "mine"},
    {"arch": "urnng", "supervised": True, "clusters": "paths"},
    {"arch": "urnng", "elbo_samples": 3},
]


@pytest.mark.parametrize("settings", [*({"arch": arch} for arch in DESIGNS), *VARIED], ids=str)
def test_nesting_and_saving_lose_nothing_and_a_preset_draws_no_warning(settings, caplog):
    config = configure(settings | {"size": "tiny"})
    assert settings.items() <= flatten(config).items()
    assert nest(flatten(config)) == config == Config.model_validate_json(config.model_dump_json())
    assert not caplog.text


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"order": 3}, "order has no effect with --arch stack-only"),
        ({"arch": "ngram", "width": 8, "epochs": 2}, "have no effect with --arch ngram"),
        ({"pieces": 600}, "pieces has no effect with --vocabulary words"),
        ({"vocabulary": "subwords", "min_count": 3}, "min_count has no effect"),
        ({"arch": "lstm", "max_open": 3}, "max_open has no effect"),
        ({"arch": "transformer-trees", "activation": "tanh"}, "activation has no effect"),
        ({"arch": "discriminative", "softmax": "full"}, "softmax has no effect"),
        ({"arch": "urnng", "supervised": True, "elbo_samples": 3}, "with --supervised"),
        ({"arch": "lstm", "input": "lines", "drop_traces": True}, "with --input lines"),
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
        ({"clusters": "paths", "vocabulary": "subwords"}, "Use --vocabulary words"),
        ({"clusters": "paths", "softmax": "full"}, "is for --softmax classes"),
        ({"arch": "urnng", "max_open": 3}, "which has none"),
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
        {"arch": "lstm", "vocabulary": {"kind": "words", "pieces": 600}},
        {"arch": "transformer-grammar", "transitions": {"kind": "in-order"}},
    ],
)
def test_what_cannot_go_together_cannot_be_written(model):
    with pytest.raises(ValidationError):
        Config(model=model)
