"""The unsupervised RNNG (Kim et al., 2019), beside an LSTM and the supervised binary model."""

from searches import difference, evaluate
from study import CONVERGED, Study, treebank_arguments

MAX_WORDS = 60  # for the LSTM too, so that all the models have one vocabulary
SAMPLES = 200
SMALL = {"size": "small", "layers": None, "width": None}  # in place of the recipe's
MODELS = "lstm", "unsupervised", "supervised", "fine-tuned"
PAIRS = ("unsupervised", "lstm"), ("fine-tuned", "lstm"), ("fine-tuned", "supervised")


def main() -> None:
    parser = treebank_arguments(__doc__, CONVERGED)
    parser.add_argument("--models", nargs="+", choices=MODELS, default=MODELS)
    arguments = parser.parse_args()
    study = Study("kim2019", arguments)
    gold = study.test_trees()

    # Of these, only `supervised` sees the brackets.
    urnng = SMALL | {"arch": "urnng", "input": "trees"}
    start = {"init": study.cache / "supervised", "size": None, "learning_rate": None}
    # The paper's two epochs, counted in sentences of the whole treebank.
    early = dict.fromkeys(("anneal_epochs", "inference_epochs"), 2 * arguments.divisor)
    settings = {
        "lstm": SMALL | {"arch": "lstm"},
        "unsupervised": urnng | early,
        "supervised": urnng | {"supervised": True},
        "fine-tuned": urnng | start,
    }
    models = {
        name: study.train(name, max_words=MAX_WORDS, **settings[name]) for name in arguments.models
    }
    if arguments.train_only:
        return

    for name, model in models.items():
        search = {} if name == "lstm" else {"samples": SAMPLES}
        study.record(name, evaluate(model, gold, **search))
    for first, second in PAIRS:
        if first in models and second in models:
            scores = difference(gold, models[first], models[second], samples=SAMPLES)
            study.record(f"{first} - {second}", scores)


if __name__ == "__main__":
    main()
