"""Damaged input gives a result or an `RnngError`, soon and in little memory.

The runs here are short. For a long one, set RNNG_FUZZ to a number of times as many inputs.
"""

import json
import os
import random
import re
import resource
import shutil
import signal
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest
import safetensors.torch
import torch
from toy import SENTENCE, TREE

import rnng
from rnng import RnngError
from rnng.dependencies.heads import load_rules
from rnng.metrics.evalb import report, score_files
from rnng.metrics.parameters import COLLINS, read_parameters
from rnng.suites.formula import Formula
from rnng.text.word_files import read_clusters, read_vectors
from rnng.training.settings import read_settings

TIMES = int(os.environ.get("RNNG_FUZZ", "1"))
SAVED = Path(__file__).parent / "saved"
SECONDS, BYTES = 10, 1 << 30  # of processor time and new memory, far above what any input needs

SCRAPS = [
    *"()[]<>|:;#%*-=.,\"'\\ \t\r\n\0\ufeff\u00a0\u2028²٣猫",
    *("", "/*", "-NONE-", "-LRB-", "TOP", "nan", "1e999", "9" * 5000, "()", "(A b)"),
]
VALUES = [None, True, -1, 0, 1, 3, 8192, 10**9, 10**30, 0.5, "", "x", "\ud800", [], [0], ["x"], {}]


@contextmanager
def capped():
    def too_slow(*_):
        pytest.fail(f"no answer in {SECONDS} seconds")

    limits, handler = (
        resource.getrlimit(resource.RLIMIT_AS),
        signal.signal(signal.SIGPROF, too_slow),
    )
    resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + BYTES, limits[1]))
    signal.setitimer(signal.ITIMER_PROF, SECONDS)
    try:
        with suppress(RnngError):
            yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, handler)
        resource.setrlimit(resource.RLIMIT_AS, limits)


def damage_text(text, rng):
    parts = re.findall(r"\w+|.", text, re.DOTALL)
    for _ in range(rng.randint(1, 4)):
        start = rng.randrange(len(parts) + 1)
        some = slice(start, start + rng.choice([0, 1, 1, 3, 10]))
        scrap, times = rng.choice(SCRAPS), rng.choices([2, 300, 20_000], [40, 8, 1])[0]
        repeated = "".join(parts[some])[:20] * times
        parts[some] = rng.choice([[scrap], [scrap], [scrap[:3] * times], [repeated], []])
    return "".join(parts)


def damage_json(value, rng):
    if not isinstance(value, dict | list) or not value or rng.random() < 0.05:
        return rng.choice([*VALUES, damage_text(value, rng)] if isinstance(value, str) else VALUES)
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if rng.random() < 0.15:
        del value[key]
    else:
        value[key] = damage_json(value[key], rng)
    return value


def damage_tensors(tensors, rng):
    name = rng.choice(sorted(tensors))
    old = tensors.pop(name)
    others = (
        old.flatten()[1:],
        old.bool(),
        -old,
        old * 0,
        (old * torch.nan).to(old.dtype),
        old[None],
    )
    return tensors | rng.choice([{}, {"other": old}, *({name: other} for other in others)])


def evalb(path):
    report(score_files(path, path, COLLINS, "utf-8"), COLLINS)


def formula(path):
    found = Formula.parse(path.read_bytes().decode(errors="replace"))
    found.evaluate(dict.fromkeys(found.references, 1.0))


TREES = f"# note\n( {TREE} )\n<S ID=1>\n(TOP (S-1 (-NONE- *)\n  (X (CD 1))))\n"
READERS = {
    "trees": (rnng.read_trees, TREES),
    "sinica": (rnng.read_trees, "#1:1.[1] S(theme:NP(Head:Nh:我)|Head:V:是)#。(PERIOD)\n" * 2),
    "evalb": (evalb, f"{TREE}\n(TOP (X (CD 1) (. .)))\n"),
    "json": (lambda p: rnng.Tree.from_json(p.read_text("utf-8", "replace")), None),
    "parameters": (read_parameters, "# a\nLABELED 1\nCUTOFF_LEN 40\nDELETE_LABEL .\nEQ_WORD a b"),
    "settings": (read_settings, 'arch = "full"\nsize = "tiny"\nepochs = 3\n'),
    "formula": (formula, "[(3;%bad%) - (*;%good%)] > -0.5 & (1 = 2 | 1e3 < (2;%a-b%))"),
    "clusters": (read_clusters, "0\tcat\t5\n10\tNew York\t9\n11 dog 1\n"),
    "vectors": (read_vectors, "2 3\ncat 1 2 3\ndog -0.5 1e3 .5\n"),
}


@pytest.mark.parametrize("name", READERS)
def test_text_readers(name, tmp_path):
    (read, clean), path = READERS[name], tmp_path / "input"
    clean = clean or rnng.Tree("S", [rnng.Tree("NP", [rnng.Leaf("N", "1")])]).to_json()
    results = 0
    for seed in range(150 * TIMES):
        rng = random.Random(seed)
        path.write_bytes(damage_text(clean, rng).encode() + b"\xff" * (seed % 50 == 0))
        with capped():
            read(path)
            results += 1
    assert 0 < results < 150 * TIMES


@pytest.mark.parametrize(
    ("read", "text"),
    [
        (read_parameters, "CUTOFF_LEN {}"),
        (read_settings, "epochs = {}"),
        (read_settings, "epochs = " + "[" * 5000),
        (read_vectors, "{} 2\ncat 1 2"),
        (load_rules, "a = {}"),
        (READERS["json"][0], "{}"),
    ],
    ids=range(6),
)
def test_found_numbers_and_lists_beyond_pythons_limits(read, text, tmp_path):
    (path := tmp_path / "input").write_text(text.format("9" * 5000))
    with pytest.raises(RnngError):
        read(path)


@pytest.mark.parametrize(
    ("name", "file", "old", "new", "message"),
    [
        ("v1/generator", "config.json", r'"width": \d+', '"width": 8192', "does not fit"),
        ("v1/parser", "vocabulary.json", r'"vector_width":\d+', '"vector_width":999999999', "fit"),
        ("v2/in-order", "vocabulary.json", r'"cat":', '"cat":' + "9" * 30, "less than"),
    ],
)
def test_found_sizes_that_the_weights_do_not_bear_out(name, file, old, new, message, tmp_path):
    path = shutil.copytree(SAVED / name, tmp_path / "model") / file
    path.write_text(re.sub(old, new, path.read_text("utf-8")), "utf-8")
    with capped(), pytest.raises(RnngError, match=message):
        rnng.load(path.parent)


@pytest.mark.parametrize(
    ("name", "tensor", "change", "message"),
    [
        ("v1/parser", "network.guard", lambda old: old * torch.nan, "not numbers"),
        ("v1/parser", "network.guard", lambda old: old / 0, "not numbers"),
        ("v1/ngram", "network.backoffs_2", lambda old: old[1:], "do not fit"),
        ("v1/ngram", "network.shares_1", lambda old: -old, "do not fit"),
    ],
)
def test_found_weights_that_no_model_has(name, tensor, change, message, tmp_path):
    path = shutil.copytree(SAVED / name, tmp_path / "model") / "model.safetensors"
    tensors = safetensors.torch.load(path.read_bytes())
    path.write_bytes(safetensors.torch.save(tensors | {tensor: change(tensors[tensor])}))
    with pytest.raises(RnngError, match=message):
        rnng.load(path.parent)


def use(folder):
    model = rnng.load(folder)
    abilities = model._model.bundle.settings.design.abilities
    options = {"beam": 4} if "sample" in abilities and "parse" in abilities else {}
    json.dumps(model.info())
    for task in abilities.keys() & {"parse", "surprisal"}:
        getattr(model, task)([SENTENCE, "猫 Qux-9"], **options)


@pytest.mark.parametrize("name", json.loads((SAVED / "log_probs.json").read_text()))
def test_model_folders(name, tmp_path):
    if "encoder" in name:
        pytest.importorskip("transformers")
    use(SAVED / name)
    refused = 15 * TIMES
    for seed in range(15 * TIMES):
        rng = random.Random(f"{name} {seed}")
        folder = shutil.copytree(SAVED / name, tmp_path / "model", dirs_exist_ok=True)
        weights = folder / "model.safetensors"
        tensors = safetensors.torch.load(weights.read_bytes())
        path = rng.choice([weights, *[folder / "config.json", folder / "vocabulary.json"] * 2])
        if path == weights:
            tensors = damage_tensors(tensors, rng)
        else:
            path.write_text(json.dumps(damage_json(json.loads(path.read_bytes()), rng)))
        weights.write_bytes(safetensors.torch.save(tensors))  # with no checksum to give it away
        if rng.random() < 0.1:
            path.write_bytes(path.read_bytes()[: rng.randrange(path.stat().st_size)])
        with capped():
            use(folder)
            refused -= 1
    assert refused
