"""An argument of the wrong type gets a message, wherever it is given."""

import inspect

import numpy as np
import pandas as pd
import pytest
import torch
from tiny import model_of, tiny_bundle
from toy import TREE

import rnng
from rnng import Leaf, RnngError, Tree

GOLD = Tree.from_string(TREE)


@pytest.fixture(scope="module")
def model():
    return model_of(tiny_bundle("ngram"))


def public_calls(model):
    functions = [getattr(rnng, name) for name in rnng.__all__]
    yield from filter(inspect.isfunction, functions)
    for owner in model, model.start():
        methods = [getattr(owner, name) for name in dir(owner) if not name.startswith("_")]
        yield from filter(inspect.ismethod, methods)


@pytest.mark.parametrize("wrong", [object(), [object()], b"a"], ids=["thing", "list", "bytes"])
def test_every_argument_of_every_public_call_is_checked(model, wrong):
    for call in public_calls(model):
        parameters = inspect.signature(call).parameters
        needed = [name for name, one in parameters.items() if one.default is one.empty]
        for name in parameters:
            given = {other: right_value(other) for other in needed} | {name: wrong}
            with pytest.raises(RnngError, match=f"^{call.__name__}: `{name}` is .*Give"):
                call(**given)


def right_value(name):
    tree = Tree.from_string(TREE)
    return {"count": 1, "tree": tree, "trees": tree, "rows": []}.get(name, "a")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda m: m.surprisal("a", states=True),
            "`states` is True. Give a value of type str | PathLike[str] | None.",
        ),
        (lambda m: m.surprisal("a", eos="no"), "`eos` is 'no'. Give a value of type bool."),
        (lambda m: m.surprisal(["a", np.nan]), "`text` is a list whose member 2 is nan."),
        (lambda m: m.surprisal([m.tokenise("a")]), "is a list whose member 1 is of type Token."),
        (lambda m: m.sample("The"), "`count` is 'The'. Give a value of type int."),
        (lambda m: m.sample(1.5), "`count` is 1.5."),
        (lambda m: m.tokenise(["a"]), "`text` is of type list. Give a value of type str."),
        (lambda m: m.surprisal("a", unit=2), "Give a value of type Literal['bits', 'nats']."),
        (lambda m: rnng.plot_surprisal([], "a.png", group=1), "type str | Sequence[str]."),
        (lambda m: rnng.node_counts(GOLD.to_nltk()), "from NLTK, and needs `Tree.from_nltk`."),
        (lambda m: Tree("NP", ["the", "cat"]), "A Tree takes"),
        (lambda m: Tree("NP", Leaf("NN", "cat")), "A Tree takes"),
        (lambda m: Leaf("CD", 5), "A Leaf takes"),
        (lambda m: Tree.from_json({}), "`text` is of type dict."),
        (lambda m: Tree.from_nltk(5), "not an nltk.Tree"),
    ],
)
def test_the_message_says_what_to_give(model, call, message):
    with pytest.raises(RnngError) as error:
        call(model)
    assert message in str(error.value)


def test_what_stands_for_the_right_type_is_taken(model):
    rows = model.surprisal(["a b", "b"], eos=True, spillover=1, max_tokens=9)
    for text in pd.Series(["a b", "b"]), iter(["a b", iter("b")]), [np.array(["a", "b"]), "b"]:
        assert model.surprisal(text, eos=np.True_, spillover=1.0, max_tokens="9", unit=None) == rows
    assert model.sample(np.int64(2), temperature=1) == model.sample(2)
    assert model.surprisal(["a b", "b"], eos=1, spillover=True, states=False) == rows


def test_a_device_may_be_pytorchs_and_false_may_be_zero(trained):
    model = rnng.load(trained(), device=torch.device("cpu"))
    assert model.surprisal("a", go_back=False) == model.surprisal("a", go_back=0)


@pytest.mark.parametrize(
    "call",
    [
        lambda text, model, out: rnng.read_trees(text),
        lambda text, model, out: rnng.read_words(text, "textgrid"),
        lambda text, model, out: rnng.train(text, arch="ngram", out=out),
        lambda text, model, out: rnng.load(text),
        lambda text, model, out: rnng.evalb(text, text),
        lambda text, model, out: rnng.compare([GOLD], text, [GOLD]),
        lambda text, model, out: rnng.to_conllu(GOLD, heads=text),
        lambda text, model, out: model.evaluate(text),
        lambda text, model, out: model.suite(text),
    ],
)
def test_text_that_is_too_long_for_a_path_gets_a_message(call, model, tmp_path):
    text = f"(S {'(NN dog) ' * 40})"
    with pytest.raises(RnngError, match=r"too long|no such|no model here"):
        call(text, model, tmp_path / "out")
