"""What a gated-attention model loses if it never sees a phrase's label."""

import shutil

from searches import difference
from study import CONVERGED, Study, treebank_arguments

import rnng

ATTENTIVE = {"arch": "gated-attention", "attention_bilstm": True, "seed": 2}
MODELS = {
    "gated-attention": ATTENTIVE,
    "unlabelled-gated-attention": ATTENTIVE | {"unlabelled": True},
}


def main() -> None:
    arguments = treebank_arguments(__doc__, CONVERGED).parse_args()
    study = Study("labels", arguments)
    labelled, unlabelled = (study.train(name, **settings) for name, settings in MODELS.items())
    if arguments.train_only:
        return

    compared = difference(study.test_trees(), unlabelled, labelled)
    study.record(f"{unlabelled.name} - {labelled.name}", compared)
    out = study.cache / f"{unlabelled.name}-analysis"
    study.record(unlabelled.name, rnng.load(unlabelled).analyze(arguments.test, out=out))
    shutil.copy(out / "phrase_map.png", arguments.results / f"{study.path.stem}-phrase_map.png")


if __name__ == "__main__":
    main()
