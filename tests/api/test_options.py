"""The laws of a search's options: each is independent, and what is reported can be given."""

import json
import math
import re
from typing import get_args

import click
import pytest
from tiny import model_of, tiny_bundle
from tiny_backbone import on_backbone

import rnng
from rnng import RnngError
from rnng.choices import Preset
from rnng.cli import main
from rnng.settings.search import OPTIONS, fields_of
from rnng.storage import folder

GOLD = "(X (Y (P a)) (Q b))"
KINDS = ["forecast", "stack-only", "urnng", "discriminative", "ngram", "pretrained", "combined"]
COMMANDS = {  # each with the task that a model needs for it
    "parse -t a": "parse",
    "parse -t a --nbest 3": "parse",
    "report -t a --out -": "parse",
    "surprisal -t a": "surprisal",
    "suite pairs.tsv": "surprisal",
    "predict -t a": "predict",
    "sample --max-length 3": "sample",
    "evaluate gold.mrg": "evaluate",
}
METHODS = {
    "parse": lambda model, **options: model.nbest("a b", 1, **options),
    "surprisal": lambda model, **options: model.surprisal("a b", **options),
    "predict": lambda model, **options: model.start("a", **options).next_words(),
    "sample": lambda model, **options: model.sample(prefix="a", max_length=3, **options),
    "evaluate": lambda model, **options: model.evaluate("gold.mrg", **options),
}


@pytest.fixture(scope="module")
def saved(tmp_path_factory, saved_backbone):
    bundles = {
        kind: tiny_bundle(kind) for kind in ("stack-only", "urnng", "discriminative", "ngram")
    }
    bundles["forecast"] = tiny_bundle(forecast=True, threshold=4.0, go_back=2)
    bundles["combined"] = on_backbone(tiny_bundle(), saved_backbone())
    root = tmp_path_factory.mktemp("kinds")
    for kind, bundle in bundles.items():
        folder.save(bundle.float(), root / kind)
    return {kind: root / kind for kind in bundles} | {"pretrained": saved_backbone()}


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "gold.mrg").write_text(GOLD)
    (tmp_path / "pairs.tsv").write_text("good\tbad\na b\tb a\n")


def as_flags(options):
    """With the values spelt as JSON has them."""
    flags = []
    for name, value in options.items():
        flag = name.replace("_", "-")
        if isinstance(value, bool):
            flags.append(f"--{flag}" if value else f"--no-{flag}")
        elif value is not None or name in ("margin", "threshold"):
            flags += [f"--{flag}", json.dumps(value).strip('"')]
    return flags


def search_in(settings):
    return {name: value for name, value in settings.items() if name in OPTIONS}


def defaults_in_help(name):
    """The flags whose help gives one value as their default, each with that value."""
    command, found = main.get_command(None, name), {}
    for parameter in command.params:
        _, help = parameter.get_help_record(click.Context(command)) or ("", "")
        if value := re.search(r"\[default: ([\w.-]+)(]|; \S+])", help):
            found[parameter.opts[0]] = value[1]
    return {flag: value for flag, value in found.items() if flag not in ("--model", "--threads")}


@pytest.mark.parametrize("kind", KINDS)
def test_each_option_at_its_default_changes_nothing(saved, kind, caplog):
    """But without `search`, an option of one search chooses that search."""
    model = rnng.load(saved[kind])._model
    for task, searches in model.abilities.items():
        for parses in 1, 3:
            usual = model.options(task, {}, parses)
            for name, value in usual:
                chooses = OPTIONS[name].of in searches and name != "preset" and value is not None
                expected = usual.but(search=OPTIONS[name].of) if chooses else usual
                assert model.options(task, {name: value}, parses) == expected, (task, name)
                assert model.options(task, {name: value, "search": usual.search}, parses) == usual
                assert model.options(task, {name: None}, parses) == usual
    assert not caplog.text


@pytest.mark.parametrize("kind", KINDS)
def test_every_method_takes_all_the_defaults(saved, kind, caplog):
    model = rnng.load(saved[kind])
    for task in METHODS.keys() & model._model.abilities:
        defaults = dict(model._model.options(task, {}))
        usual, said = METHODS[task](model), caplog.text
        caplog.clear()
        assert METHODS[task](model, **defaults) == usual and caplog.text == said
        caplog.clear()


@pytest.mark.parametrize("kind", KINDS)
def test_every_command_takes_the_defaults_of_its_help_and_of_its_settings(run, saved, kind):
    abilities = rnng.load(saved[kind])._model.abilities
    for line in (line for line, task in COMMANDS.items() if task in abilities):
        name, *rest = line.split()
        command = name, *rest, "-m", saved[kind], *["--json"] * (name != "report")
        usual, flags = run(*command), defaults_in_help(name)
        stated = [part for pair in flags.items() if pair[0] not in rest for part in pair]
        found = json.loads(usual.stdout) if name != "report" else {"settings": {}}
        search = search_in(found["settings"]) or {"search": next(iter(abilities["parse"]))}
        again = run(*command, *stated, "--particles", 2000, "--samples", 100, *as_flags(search))
        assert again.stdout == usual.stdout, line


@pytest.mark.parametrize(
    "line", ["trees gold.mrg", "evalb gold.mrg gold.mrg", "compare gold.mrg gold.mrg gold.mrg"]
)
def test_so_do_the_commands_that_run_no_model(run, line):
    flags = defaults_in_help(line.split()[0])
    usual = run(*line.split()).stdout
    for flag, value in flags.items():
        assert run(*line.split(), flag, value).stdout == usual, flag


@pytest.mark.parametrize("preset", ["quick", "default", "careful"])
@pytest.mark.parametrize("name", fields_of("beam"))
def test_an_option_changes_only_itself(preset, name):
    (bundle := tiny_bundle(forecast=True)).add_parser(tiny_bundle("discriminative"))
    model = model_of(bundle)._model
    usual = model.options("surprisal", {"preset": preset})
    value = False if name == "forecast" else 3
    assert model.options("surprisal", {"preset": preset, name: value}) == usual.but(**{name: value})


def test_the_presets_follow_the_models_own_search(saved):
    model = rnng.load(saved["forecast"])
    found = {p: model.evaluate("gold.mrg", preset=p)["settings"] for p in get_args(Preset)}
    assert (model.info()["threshold"], model.info()["go_back"]) == (4, 2)
    assert found["quick"]["threshold"] < found["default"]["threshold"] == 4
    assert found["careful"]["threshold"] > 4 and found["default"]["go_back"] == 2
    plain = [found["plain"][name] for name in fields_of("beam")]
    assert plain == [120, 80, 80, 1, None, False, 0, 0]


@pytest.mark.parametrize(
    "options",
    [
        *({"preset": preset} for preset in get_args(Preset)),
        {"preset": "plain", "beam": 5, "margin": math.inf},
        {"threshold": math.inf, "beam": 5},
        {"forecast": False},
        {"particles": 30},
        {"proposal": "parser", "samples": 5, "seed": 3},
    ],
    ids=str,
)
def test_the_settings_of_a_result_give_it_again(run, saved, options, tmp_path):
    folder.save(tiny_bundle("discriminative").float(), tmp_path / "parser")
    model = rnng.load(saved["forecast"])
    first = json.loads(json.dumps(model.evaluate("gold.mrg", **options), allow_nan=False))
    search = search_in(first["settings"])
    assert model.evaluate("gold.mrg", **search) == first
    command = "evaluate", "gold.mrg", "-m", saved["forecast"], "--json"
    assert json.loads(run(*command, *as_flags(search)).stdout) == first


def test_the_call_in_the_methods_gives_its_result_again(saved, tmp_path):
    options = {"forecast": False, "threshold": math.inf, "beam": 3}
    rows = rnng.load(saved["forecast"]).surprisal("a b a", methods=tmp_path / "m.md", **options)
    methods = (tmp_path / "m.md").read_text()
    (call,) = re.findall(r"^rnng\.load.*", methods, re.MULTILINE)
    assert eval(call, {"rnng": rnng, "text": "a b a"}) == rows and "searched again" not in methods


def test_without_a_threshold_there_is_nothing_to_go_back_for():
    options = model_of(tiny_bundle())._model.options("parse", {"threshold": math.inf})
    assert options.go_back > 0 and options.pruner.going_back.words == 0


def test_an_option_of_another_search_is_refused_unless_it_is_at_its_default():
    model = model_of(tiny_bundle())
    for options in {"search": "beam", "particles": 9}, {"preset": "quick", "particles": 9}:
        with pytest.raises(RnngError, match="`particles` is an option of"):
            model.parse("a", **options)
    with pytest.raises(RnngError, match="Choose quick, default, careful or plain"):
        model.parse("a", preset="fast")


@pytest.mark.parametrize("options", [{}, {"threshold": 0.1}, {"word_beam": 2}], ids=str)
@pytest.mark.parametrize("kind", ["forecast", "discriminative"])
def test_a_sentence_with_too_few_trees_is_searched_again(saved, kind, options):
    parses = rnng.load(saved[kind]).nbest("a b a", 100, **options)
    assert len({parse.tree for parse in parses}) == 100
    assert [p.log_prob for p in parses] == sorted((p.log_prob for p in parses), reverse=True)
