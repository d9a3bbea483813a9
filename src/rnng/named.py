"""The models that come in the package. Listing them needs no PyTorch and no network."""

import json
from pathlib import Path
from typing import Any, NamedTuple

_PACKAGED = Path(__file__).parent / "packaged"


class Named(NamedTuple):
    folder: Path
    purpose: str
    download: str  # on first use
    scores: dict[str, float]  # in percent, from `docs/results.md`


DEFAULT = "english-masc"
NAMED = {
    "english-masc": Named(
        _PACKAGED / "english-masc",
        "An RNNG by itself. The default, which works at once.",
        "none",
        {"masc_f1": 83.1, "syntaxgym": 50.4, "blimp": 64.5},
    ),
    "english-gpt2": Named(
        _PACKAGED / "english-gpt2",
        "An RNNG on GPT-2: the model to publish with. It needs the `pretrained` extra.",
        "openai-community/gpt2, 551 MB",
        {"masc_f1": 87.0, "syntaxgym": 79.0, "blimp": 83.9},
    ),
}


def list_models() -> list[dict[str, Any]]:
    listed = []
    for name, (folder, purpose, download, scores) in NAMED.items():
        about = json.loads((folder / "config.json").read_bytes())["about"]
        facts = {"purpose": purpose, "download": download, "scores": scores}
        listed.append(
            {"name": name, "version": about["version"], "default": name == DEFAULT} | facts
        )
    return listed
