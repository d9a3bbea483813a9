"""What RNNGs learn (Kuncoro et al., 2017): ablations, gated attention, and no labels."""

from searches import difference, evaluate
from study import CONVERGED, Study, treebank_arguments

import rnng

ABLATIONS = "full", "no-history", "no-buffer", "no-stack", "stack-only"
SEED = 2
ATTENTIVE = {"arch": "gated-attention", "attention_bilstm": True, "seed": SEED}
MODELS = {
    **{f"{arch}-seed-{SEED}": {"arch": arch, "seed": SEED} for arch in ABLATIONS},
    **{
        f"{arch}-seed-{seed}": {"arch": arch, "seed": seed}
        for seed in (1, 3)
        for arch in ("full", "stack-only")
    },
    "gated-attention": ATTENTIVE,
    "unlabelled-gated-attention": ATTENTIVE | {"unlabelled": True},
}


def rival(name: str) -> str:
    """The model from which this one differs in one thing, and so is compared with."""
    if name == "unlabelled-gated-attention":
        return "gated-attention"
    arch = "stack-only" if name == "gated-attention" else "full"
    return f"{arch}-seed-{MODELS[name]['seed']}"


def main() -> None:
    parser = treebank_arguments(__doc__, CONVERGED)
    parser.add_argument("--models", nargs="+", choices=MODELS, default=MODELS)
    arguments = parser.parse_args()
    study = Study("kuncoro2017", arguments)

    models = {name: study.train(name, **MODELS[name]) for name in arguments.models}
    if arguments.train_only:
        return

    # For UAS and LAS, the gold trees are converted by the same rules as the parses.
    gold, conllu = study.test_trees(), study.cache / "test.conllu"
    conllu.write_text(rnng.to_conllu(gold, heads="content"), "utf-8")
    for name, model in models.items():
        attachment = {} if "unlabelled" in MODELS[name] else {"dependencies": conllu}
        study.record(name, evaluate(model, gold, **attachment))
        if rival(name) in models.keys() - {name}:
            study.record(f"{name} - {rival(name)}", difference(gold, model, models[rival(name)]))


if __name__ == "__main__":
    main()
