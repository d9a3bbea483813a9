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


DEFAULT = "english"
NAMED = {
    "english": Named(
        _PACKAGED / "english",
        "An RNNG by itself, with its discriminative parser. The default, which works at once.",
        "none",
        {"masc_f1": 87.6, "syntaxgym": 82.0, "blimp": 79.8},
    ),
    "english-masc": Named(
        _PACKAGED / "english-masc",
        "A top-down RNNG that has read only gold trees, and few of them.",
        "none",
        {"masc_f1": 82.8, "syntaxgym": 50.0, "blimp": 64.5},
    ),
    "english-attention": Named(
        _PACKAGED / "english-attention",
        "A top-down RNNG with gated attention, whose weights show what it keeps of each phrase.",
        "none",
        {"masc_f1": 85.7, "syntaxgym": 79.0, "blimp": 78.0},
    ),
    "english-gpt2": Named(
        _PACKAGED / "english-gpt2",
        "GPT-2's surprisals, beside an RNNG's measures of syntax. It needs the `pretrained` extra.",
        "openai-community/gpt2, 551 MB",
        {"masc_f1": 87.9, "syntaxgym": 79.0, "blimp": 83.9},
    ),
    "chinese": Named(
        _PACKAGED / "chinese",
        "An RNNG of Chinese, with its parser and segmenter. It needs the `chinese` extra.",
        "none",
        {"mctb_f1": 78.3, "sling": 73.2},
    ),
    "japanese": Named(
        _PACKAGED / "japanese",
        "An RNNG of Japanese, with its parser and segmenter. It needs the `japanese` extra.",
        "none",
        {"keyaki_f1": 86.7},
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
