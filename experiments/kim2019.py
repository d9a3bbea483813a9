"""The unsupervised RNNG (Kim et al., 2019), beside an LSTM and the supervised binary model."""

from study import Study, treebank_arguments

MAX_WORDS = 60  # for the LSTM too, so that all the models have one vocabulary
SAMPLES = 200
FINE_TUNING_EPOCHS = 1
MODELS = "lstm", "unsupervised", "supervised", "fine-tuned"


def main() -> None:
    parser = treebank_arguments(__doc__)
    parser.add_argument("--models", nargs="+", choices=MODELS, default=MODELS)
    arguments = parser.parse_args()
    study = Study("kim2019", arguments)

    urnng = {"arch": "urnng", "input": "trees"}  # of which only `supervised` sees the brackets
    start = {"init": str(study.cache / "supervised"), "size": None, "epochs": FINE_TUNING_EPOCHS}
    settings = {
        "lstm": {"arch": "lstm"},
        "unsupervised": urnng,
        "supervised": urnng | {"supervised": True},
        "fine-tuned": urnng | start,
    }
    for name in arguments.models:
        model = study.train(name, max_words=MAX_WORDS, **settings[name])
        if not arguments.train_only:
            study.evaluate(name, model, **({} if name == "lstm" else {"samples": SAMPLES}))
            study.save()


if __name__ == "__main__":
    main()
