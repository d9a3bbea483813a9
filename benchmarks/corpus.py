"""Peak memory of `rnng train`, from nothing cached to its first steps, as the treebank grows."""

import json
import math
import os
from pathlib import Path

from clusters import MIN_COUNT, masc_clusters
from processes import watch
from safetensors import safe_open
from workload import PLAIN, RNNG, Figures, Setup

from rnng.trees.treebank import Treebank

_WORDS = 5_000_000
_STEPS = 10


def measure(setup: Setup) -> Figures:
    os.environ["RNNG_CACHE"] = str(setup.scratch / "cache")
    words = sum(len(entry.tree.words()) for entry in Treebank(setup.treebank("masc")))
    copies = setup.choose((1, math.ceil(_WORDS / words)), (2,))
    return {"steps": _STEPS, "runs": [{"words": words * n, **_train(setup, n)} for n in copies]}


def _train(setup: Setup, copies: int) -> Figures:
    out = setup.scratch / f"masc-{copies}"
    treebank, config = out.with_suffix(".mrg"), out.with_suffix(".toml")
    treebank.write_bytes(setup.treebank("masc").read_bytes() * copies)
    # Repetition would make every word frequent. This keeps the vocabulary, and so the clusters.
    settings = PLAIN | {"min_count": MIN_COUNT * copies, "batch_size": 32, "checkpoint_seconds": 1}
    config.write_text("".join(f"{name} = {value}\n" for name, value in settings.items()))
    options = "--size", setup.choose("base", "tiny"), "--clusters", masc_clusters(setup)
    command = [*RNNG, "train", treebank, "--out", out, "--config", config, "--quiet", *options]
    return watch(command, enough=lambda: _steps_done(out) >= _STEPS)._asdict()


def _steps_done(out: Path) -> int:
    path = out / "checkpoint.safetensors"
    if not path.exists():
        return 0
    with safe_open(path, "numpy") as checkpoint:
        return json.loads(checkpoint.metadata()["progress"])["step"]
