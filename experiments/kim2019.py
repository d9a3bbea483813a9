"""The unsupervised RNNG (Kim et al., 2019), beside an LSTM and the supervised binary model."""

from study import CONVERGED, SMALL, Study, treebank_arguments
from systems import Systems

MAX_WORDS = 60  # for the LSTM too, so that all the models have one vocabulary
SAMPLES = 200
MODELS = "lstm", "unsupervised", "supervised", "fine-tuned"
PAIRS = ("unsupervised", "lstm"), ("fine-tuned", "lstm"), ("fine-tuned", "supervised")


def main() -> None:
    parser = treebank_arguments(__doc__, CONVERGED)
    parser.add_argument("--models", nargs="+", choices=MODELS, default=MODELS)
    arguments = parser.parse_args()
    study = Study("kim2019", arguments)
    systems = Systems(study.test_trees())

    # Of these, only `supervised` sees the brackets.
    urnng = SMALL | {"arch": "urnng", "input": "trees"}
    start = {"init": str(study.cache / "supervised"), "size": None, "learning_rate": None}
    # The paper's two epochs, counted in sentences of the whole treebank.
    early = dict.fromkeys(("anneal_epochs", "inference_epochs"), 2 * arguments.divisor)
    settings = {
        "lstm": SMALL | {"arch": "lstm"},
        "unsupervised": urnng | early,
        "supervised": urnng | {"supervised": True},
        "fine-tuned": urnng | start,
    }
    for name in arguments.models:
        model = study.train(name, max_words=MAX_WORDS, **settings[name])
        if arguments.train_only:
            continue
        search = {} if name == "lstm" else {"samples": SAMPLES}
        study.evaluate(name, model, **search)
        systems.run(name, study.cache / name, **search)
        study.save()
    for first, second in PAIRS:
        if {first, second} <= systems.outputs.keys():
            study.record(f"{first} - {second}", systems.difference(first, second, labelled=False))
    study.save()


if __name__ == "__main__":
    main()
