"""`rnng analyze` on the test trees, for gated attention with labels and without."""

import json
import shutil
import subprocess
import sys

from kuncoro2017 import MODELS
from study import Study, treebank_arguments

FIGURES = {
    "gated-attention": ("attention.png", "heads.png"),
    "unlabelled-gated-attention": ("phrase_map.png",),
}


def main() -> None:
    arguments = treebank_arguments(__doc__).parse_args()
    study = Study("attention", arguments)
    for name, figures in FIGURES.items():
        study.train(name, **MODELS[name])
        if arguments.train_only:
            continue
        out = study.cache / f"{name}-analysis"
        options = "--model", study.cache / name, "--out", out
        subprocess.run(
            [sys.executable, "-m", "rnng", "analyze", arguments.test, *options], check=True
        )
        study.record(name, json.loads((out / "summary.json").read_bytes()))
        for figure in figures:
            shutil.copy(out / figure, arguments.results / f"{study.path.stem}-{figure}")
        study.save()


if __name__ == "__main__":
    main()
