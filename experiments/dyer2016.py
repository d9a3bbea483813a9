"""The tables of Dyer et al. (2016): parsing F1, and perplexity against two baselines."""

from study import Study, treebank_arguments


def main() -> None:
    parser = treebank_arguments(__doc__)
    parser.add_argument("--vectors", help="pretrained word vectors for the discriminative parser")
    arguments = parser.parse_args()
    study = Study("dyer2016", arguments)

    (_, ngram), (_, lstm), (_, generator) = study.language_models().values()
    vectors = {"vectors": arguments.vectors} if arguments.vectors else {}
    proposal = study.train("discriminative", arch="discriminative", tags=True, **vectors)
    if arguments.train_only:
        return

    study.evaluate("5-gram", ngram)
    study.evaluate("LSTM", lstm)
    study.evaluate("Discriminative, greedy", proposal)
    study.evaluate("Generative, importance sampling", generator, proposal=proposal)
    study.evaluate("Generative, beam", generator)
    study.save()


if __name__ == "__main__":
    main()
