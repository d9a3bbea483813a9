"""The real Hub client, against a small stand-in for the Hub on this machine."""

import shutil

import pytest
from huggingface_hub import ModelCard, constants
from tiny_hub import serving
from toy import SENTENCE, TREE

import rnng
from rnng import RnngError


@pytest.fixture
def hub(trained, tmp_path, monkeypatch):
    """Serves a model folder as `someone/toy`, beside a script. Gives the paths asked for."""
    folder = shutil.copytree(trained(), tmp_path / "served")
    (folder / "run.py").write_text("pass")
    with serving(folder, tmp_path, monkeypatch) as hub:
        yield hub.asked


def test_a_hub_id_is_fetched_once_and_then_opens_offline(hub, monkeypatch, run):
    assert str(rnng.load("someone/toy").parse(SENTENCE)) == TREE
    assert not any("run.py" in path for path in hub)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    hub.clear()
    assert run("parse", "--text", SENTENCE, "--model", "someone/toy").output == f"{TREE}\n"
    assert not hub


def test_a_revision_can_be_named(hub):
    rnng.load("someone/toy@v2")
    assert any("/revision/v2" in path for path in hub)


def test_a_wrong_name_is_a_clear_error_and_a_local_path_asks_no_one(hub, tmp_path):
    (tmp_path / "models").mkdir()
    for name in "models/toy", "toy", "./someone/toy", "a/b/c":
        with pytest.raises(RnngError, match="no model here"):
            rnng.load(name)
    assert not hub
    with pytest.raises(RnngError, match="someone/else: no such folder, and the Hugging Face Hub"):
        rnng.load("someone/else")


def test_the_card_is_one_that_the_hub_reads(trained):
    assert ModelCard.load(trained() / "README.md").data.library_name == "rnng"
