"""Every kind of model at every precision, with oneDNN's products and with the plain ones."""

import pytest
import torch
from tiny import model_of, tiny_bundle
from tiny_backbone import KINDS, on_backbone
from tiny_encoder import save_encoder

import rnng
from rnng import RnngError
from rnng.backbone.int8 import check_int8
from rnng.choices import DESIGNS
from rnng.engine import products

WORDS = ["a b a", "b a"]


@pytest.fixture(autouse=True, params=["oneDNN", "plain"])
def processor(request, monkeypatch):
    """On either kind of processor, a tiny model's products are then treated as large ones."""
    monkeypatch.setattr(products, "_has_tuned_blas", lambda: request.param == "plain")
    monkeypatch.setattr(products, "_SMALLEST_PACKED", 1)
    monkeypatch.setattr(products, "_FEWEST_ROWS", 1)


def check(numbers, precision):
    """`numbers` takes options, and gives a list."""
    if precision == "int8":
        try:
            check_int8(torch.device("cpu"))
        except RnngError as error:
            pytest.skip(str(error))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(products, "can_pack", lambda _: False)
        expected = numbers()
    tolerance = 1e-3 if precision == "float32" else 0.5
    assert numbers(precision=precision) == pytest.approx(expected, abs=tolerance)


def surprisals(model, **options):
    return lambda **more: [row["surprisal"] for row in model.surprisal(WORDS, **options, **more)]


def parse_scores(model):
    return lambda **options: [model.nbest(line, 1, **options)[0].log_prob for line in WORDS]


@pytest.mark.parametrize("precision", ["float32", "bfloat16", "int8"])
@pytest.mark.parametrize("kind", KINDS)
def test_a_pretrained_model(saved_backbone, kind, precision):
    check(surprisals(rnng.load(saved_backbone(kind))), precision)


@pytest.mark.parametrize("precision", ["float32", "bfloat16", "int8"])
def test_an_rnng_on_a_backbone(saved_backbone, precision):
    model = model_of(on_backbone(tiny_bundle().float(), saved_backbone()))

    def both(**options):
        rows = model.surprisal(WORDS, measures=["surprisal", "syntactic_surprisal"], **options)
        return [row[name] for row in rows for name in ("surprisal", "syntactic_surprisal")]

    check(both, precision)


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
@pytest.mark.parametrize("arch", [arch for arch in DESIGNS if arch != "span"])
def test_each_architecture(arch, precision):
    model = model_of(tiny_bundle(arch).float())
    check(parse_scores(model) if arch == "discriminative" else surprisals(model), precision)


@pytest.fixture(scope="module")
def span_parser(toy, tmp_path_factory):
    folder = tmp_path_factory.mktemp("span")
    encoder = save_encoder("bert", folder / "encoder")
    rnng.train(toy / "dev.mrg", out=folder / "model", arch="span", encoder=encoder, epochs=1)
    return folder / "model"


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_a_span_parser_on_an_encoder(span_parser, precision):
    check(parse_scores(rnng.load(span_parser)), precision)
