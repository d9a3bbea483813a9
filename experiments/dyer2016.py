"""The tables of Dyer et al. (2016): parsing F1, and perplexity against two baselines."""

from searches import difference, evaluate, parses
from study import CONVERGED, Study, treebank_arguments

GREEDY = "Discriminative, greedy"
SAMPLED, BEAM = "Generative, importance sampling", "Generative, beam"


def main() -> None:
    parser = treebank_arguments(__doc__, CONVERGED)
    parser.add_argument("--vectors", help="pretrained word vectors for the discriminative parser")
    parser.add_argument("--parser-width", type=int, help="in place of the recipe's width")
    arguments = parser.parse_args()
    study = Study("dyer2016", arguments)

    ngram, lstm, full = (study.train(arch, arch=arch) for arch in ("ngram", "lstm", "full"))
    own = {"vectors": arguments.vectors, "width": arguments.parser_width}
    own = {name: value for name, value in own.items() if value}
    proposal = study.train("discriminative", arch="discriminative", tags=True, **own)
    if arguments.train_only:
        return

    gold = study.test_trees()
    for name, model in {"5-gram": ngram, "LSTM": lstm, GREEDY: proposal, BEAM: full}.items():
        study.record(name, evaluate(model, gold))
    study.record(SAMPLED, evaluate(full, gold, proposal=proposal))

    study.record("LSTM - 5-gram", difference(gold, lstm, ngram))
    study.record(f"{BEAM} - LSTM", difference(gold, full, lstm))
    study.record(f"{SAMPLED} - LSTM", difference(gold, full, lstm, proposal=proposal))
    # A comparison has one search for both its sides, so the sampled trees are given as they are.
    sampled = parses(full, gold, proposal=proposal)
    study.record(f"{SAMPLED} - {BEAM}", difference(gold, sampled, full))
    study.record(f"{SAMPLED} - {GREEDY}", difference(gold, sampled, proposal))


if __name__ == "__main__":
    main()
