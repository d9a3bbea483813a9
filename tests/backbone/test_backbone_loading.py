"""Opening a language model: from a folder, and from a small stand-in for the Hub."""

import json
import logging
import shutil

import pytest
import torch
from huggingface_hub import constants
from safetensors.torch import load_file, save_file
from tiny_backbone import save_backbone
from tiny_encoder import save_encoder
from tiny_hub import COMMIT, serving

from rnng import errors
from rnng.backbone.loading import open_backbone
from rnng.errors import RnngError


@pytest.fixture
def folder(saved_backbone, tmp_path):
    return shutil.copytree(saved_backbone(), tmp_path / "model")


def configure(folder, name="config.json", **settings):
    path = folder / name
    path.write_text(json.dumps(json.loads(path.read_text()) | settings))


def refusal(model):
    with pytest.raises(RnngError) as caught:
        open_backbone(model)
    assert str(caught.value).startswith(f"{model}: ")
    assert "\n" not in str(caught.value)
    return str(caught.value)


def in_shards(folder, to):
    shutil.copytree(folder, to, ignore=shutil.ignore_patterns("*.safetensors"))
    open_backbone(folder).network.model.save_pretrained(to, max_shard_size="20KB")
    return to


@pytest.fixture
def hub(folder, tmp_path, monkeypatch):
    with serving(folder, tmp_path, monkeypatch) as hub:
        yield hub


def test_only_what_is_needed_is_fetched_and_only_once(hub, folder, caplog):
    for name in "pytorch_model.bin", "modeling.py", "other.safetensors", "vocab.json":
        (folder / name).write_text("not wanted")
    with caplog.at_level(logging.INFO, "rnng"):
        first = open_backbone("someone/toy")
    assert (first.name, first.revision) == ("someone/toy", COMMIT)
    assert "Downloading someone/toy (0 MB)" in caplog.text
    needed = ["config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"]
    assert sorted(hub.fetched) == needed
    hub.asked.clear()
    for name in "someone/toy", f"someone/toy@{COMMIT}", folder:
        assert open_backbone(name).fingerprint == first.fingerprint
    assert not hub.asked


def test_shards_are_fetched_and_a_broken_download_is_finished(hub, folder, tmp_path):
    hub.folder = in_shards(folder, tmp_path / "shards")
    assert open_backbone("someone/toy@v2").fingerprint == open_backbone(folder).fingerprint
    shard = min((tmp_path / "cache").rglob("model-*.safetensors"))
    shard.unlink()
    assert "is missing" in refusal(shard.parent)
    open_backbone("someone/toy@v2")
    assert shard.exists()


def test_each_failure_of_the_hub_has_its_remedy(hub, monkeypatch):
    assert "Check the spelling" in refusal("someone/else")
    assert "Accept its terms" in refusal("someone/gated")
    assert "no such revision" in refusal("someone/toy@v9")
    assert "with its owner" in refusal("gpt2")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert "Run once with a network" in refusal("someone/toy")


def test_a_pickle_is_neither_fetched_nor_loaded(hub, folder):
    torch.save(load_file(folder / "model.safetensors"), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    for name in "someone/toy", folder:
        assert "only a pickle" in refusal(name)
    assert hub.fetched == ["config.json"]
    index = {"weight_map": {"lm_head.weight": "pytorch_model.bin"}}
    (folder / "model.safetensors.index.json").write_text(json.dumps(index))
    assert "does not list safetensors" in refusal(folder)


def test_an_encoder_is_refused_before_its_weights_are_fetched(hub, tmp_path):
    hub.folder = save_encoder("bert", tmp_path / "bert")
    assert "a bert model is not a causal language model" in refusal("someone/toy")
    assert hub.fetched == ["config.json"]


def test_a_model_that_is_set_to_look_ahead_is_refused(saved_backbone, tmp_path):
    folder = shutil.copytree(saved_backbone("llama"), tmp_path / "model")
    configure(folder, is_causal=False)
    assert "a later piece changes its predictions" in refusal(folder)


def test_a_models_own_code_is_never_run(folder):
    (folder / "own.py").write_text("raise SystemExit('ran')")
    configure(folder, auto_map={"AutoConfig": "own.A", "AutoModelForCausalLM": "own.B"})
    configure(folder, "tokenizer_config.json", auto_map={"AutoTokenizer": ["own.C", "own.C"]})
    assert open_backbone(folder).depth == 2
    configure(folder, model_type="own")
    assert "own code is never run" in refusal(folder)


def test_damaged_folders_are_refused_in_a_line(folder):
    weights = load_file(folder / "model.safetensors")
    del weights["transformer.ln_f.bias"]
    save_file(weights, folder / "model.safetensors")
    assert "its weights lack transformer.ln_f.bias" in refusal(folder)
    (folder / "model.safetensors").write_bytes(b"cut short")
    assert "cannot be loaded" in refusal(folder)
    (folder / "tokenizer.json").unlink()
    assert "has no tokenizer.json" in refusal(folder)
    configure(folder, quantization_config={"quant_method": "gptq"})
    assert "quantised" in refusal(folder)
    (folder / "config.json").write_text("[")
    assert "cannot be loaded" in refusal(folder)


def test_only_special_pieces_may_be_beyond_the_weights(folder):
    from tokenizers import Tokenizer

    path = str(folder / "tokenizer.json")
    tokeniser = Tokenizer.from_file(path)
    tokeniser.add_special_tokens(["<image>"])
    tokeniser.save(path)
    assert open_backbone(folder).splitter.highest_piece == tokeniser.get_vocab_size() - 2
    tokeniser.add_tokens(["zebra"])
    tokeniser.save(path)
    assert "pieces that its weights lack" in refusal(folder)


def test_a_missing_extra_is_named(folder, monkeypatch):
    monkeypatch.setattr(errors, "find_spec", lambda _: None)
    with pytest.raises(RnngError, match="`pretrained` extra"):
        open_backbone(folder)


def test_the_fingerprint_tells_other_weights_and_other_tokenisers(folder, tmp_path):
    same = open_backbone(folder).fingerprint
    assert open_backbone(save_backbone("gpt2", tmp_path / "other", seed=1)).fingerprint != same
    tokeniser = json.loads((folder / "tokenizer.json").read_text())
    pieces = tokeniser["model"]["vocab"]
    pieces["x"], pieces["y"] = pieces["y"], pieces["x"]
    configure(folder, "tokenizer.json", **tokeniser)
    assert open_backbone(folder).fingerprint != same


def test_loading_prints_nothing(folder, capfd):
    capfd.readouterr()
    open_backbone(folder)
    assert capfd.readouterr() == ("", "")
