"""The tables of Dyer et al. (2016): parsing F1, and perplexity against two baselines."""

from study import Study, treebank_arguments

# The RNNGs keep the defaults. The LSTM is cheap, so it gets the best of these on dev.
LSTM_CANDIDATES = {
    "lstm": {},
    "lstm-dropout-0.15": {"dropout": 0.15},
    "lstm-rate-0.006": {"learning_rate": 0.006},
}


def main() -> None:
    parser = treebank_arguments(__doc__)
    parser.add_argument("--vectors", help="pretrained word vectors for the discriminative parser")
    arguments = parser.parse_args()
    study = Study("dyer2016", arguments)

    generator = study.train("stack-only")
    vectors = {"vectors": arguments.vectors} if arguments.vectors else {}
    proposal = study.train("discriminative", arch="discriminative", tags=True, **vectors)
    ngram = study.train("ngram", arch="ngram")
    lstms = [study.train(name, arch="lstm", **more) for name, more in LSTM_CANDIDATES.items()]
    if arguments.train_only:
        return

    study.evaluate("5-gram", ngram)
    study.evaluate("LSTM", min(lstms, key=lambda model: model.info()["scores"]["dev_loss"]))
    study.evaluate("Discriminative, greedy", proposal)
    study.evaluate("Generative, importance sampling", generator, proposal=proposal)
    study.evaluate("Generative, beam", generator)
    study.save()


if __name__ == "__main__":
    main()
