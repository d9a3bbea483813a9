"""What RNNGs learn (Kuncoro et al., 2017): ablations, gated attention, and no labels."""

from pathlib import Path

from study import Study, treebank_arguments

MODELS = {
    "full": {"arch": "full"},
    "no-history": {"arch": "no-history"},
    "no-buffer": {"arch": "no-buffer"},
    "no-stack": {"arch": "no-stack"},
    "stack-only": {},
    "stack-only-seed-2": {"seed": 2},
    "stack-only-seed-3": {"seed": 3},
    "gated-attention": {"arch": "gated-attention"},
    "unlabelled-gated-attention": {"arch": "gated-attention", "unlabelled": True},
}
DEPENDENCY_SAMPLE = 200


def main() -> None:
    parser = treebank_arguments(__doc__)
    parser.add_argument("--models", nargs="+", choices=MODELS, default=MODELS)
    parser.add_argument(
        "--dependencies", nargs=2, type=Path, metavar=("TREES", "CONLLU"), help="of one text"
    )
    arguments = parser.parse_args()
    study = Study("kuncoro2017", arguments)

    for name in arguments.models:
        model = study.train(name, **MODELS[name])
        if arguments.train_only:
            continue
        study.evaluate(name, model)
        if arguments.dependencies:
            trees, conllu = study.parallel_sample(*arguments.dependencies, DEPENDENCY_SAMPLE)
            heads = "attention" if "unlabelled" in MODELS[name] else "content"  # rules need labels
            study.evaluate(f"{name}, dependencies", model, trees, dependencies=conllu, heads=heads)
        study.save()


if __name__ == "__main__":
    main()
