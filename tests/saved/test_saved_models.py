"""Folders of every format version still open, and give the probabilities that they gave then.

Never write these folders again. A new format version adds its own beside them.
"""

import json
from pathlib import Path

import pytest
from toy import SENTENCE, TREE

import rnng
from rnng.storage.folder import FORMAT_VERSION
from rnng.trees.brackets import parse_brackets

HERE = Path(__file__).parent
EXPECTED = json.loads((HERE / "log_probs.json").read_text())


def test_every_version_has_a_model():
    versions = {name.partition("/")[0] for name in EXPECTED}
    assert versions == {f"v{number}" for number in range(1, FORMAT_VERSION + 1)}


@pytest.mark.parametrize("name", EXPECTED)
def test_a_saved_model_opens_whole(name):
    if "encoder" in name:
        pytest.importorskip("transformers")
    model = rnng.load(HERE / name)
    ((_, tree),) = parse_brackets([(1, TREE)], "toy")
    assert model._model.bundle.network.log_prob([tree]).item() == pytest.approx(
        EXPECTED[name], abs=1e-3
    )
    if model._model.bundle.tagger:
        assert model.parse(SENTENCE).tags() == tree.tags()
