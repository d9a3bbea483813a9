"""The tables of Dyer et al. (2016): parsing F1, and perplexity against two baselines."""

from study import CONVERGED, Study, treebank_arguments
from systems import Systems

GREEDY = "Discriminative, greedy"
SAMPLED, BEAM = "Generative, importance sampling", "Generative, beam"
PAIRS = (SAMPLED, "LSTM"), (BEAM, "LSTM"), (SAMPLED, BEAM), (SAMPLED, GREEDY), ("LSTM", "5-gram")


def main() -> None:
    parser = treebank_arguments(__doc__, CONVERGED)
    parser.add_argument("--vectors", help="pretrained word vectors for the discriminative parser")
    parser.add_argument("--parser-width", type=int, help="in place of the recipe's width")
    arguments = parser.parse_args()
    study = Study("dyer2016", arguments)

    for arch in "ngram", "lstm", "full":
        study.train(arch, arch=arch)
    own = {"vectors": arguments.vectors, "width": arguments.parser_width}
    own = {name: value for name, value in own.items() if value}
    study.train("discriminative", arch="discriminative", tags=True, **own)
    if arguments.train_only:
        return

    systems = Systems(study.test_trees())
    models = {"5-gram": "ngram", "LSTM": "lstm", GREEDY: "discriminative"}
    for name, model in (models | {SAMPLED: "full", BEAM: "full"}).items():
        options = {"proposal": study.cache / "discriminative"} if name == SAMPLED else {}
        study.record(name, systems.run(name, study.cache / model, **options))
    for first, second in PAIRS:
        study.record(f"{first} - {second}", systems.difference(first, second))
    study.save()


if __name__ == "__main__":
    main()
