"""What RNNGs learn (Kuncoro et al., 2017): ablations, gated attention, and no labels."""

from study import CONVERGED, Study, treebank_arguments
from systems import Systems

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
    systems = Systems(study.test_trees())

    for name in filter(arguments.models.__contains__, MODELS):
        study.train(name, **MODELS[name])
        if arguments.train_only:
            continue
        scores, labelled = systems.run(name, study.cache / name), "unlabelled" not in MODELS[name]
        scores["unlabelled_f1"] = systems.compare(name, name, labelled=False)["f1_a"]
        study.record(name, scores | (systems.attachment(name) if labelled else {"f1": None}))
        if rival(name) in systems.outputs.keys() - {name}:
            study.record(f"{name} - {rival(name)}", systems.difference(name, rival(name), labelled))
        study.save()


if __name__ == "__main__":
    main()
