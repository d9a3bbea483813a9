"""Whether more trees close the gap in perplexity between the generator and the LSTM."""

from dyer2016 import BEAM
from study import CONVERGED, Study, treebank_arguments
from systems import Systems

DIVISORS = 4, 2, 1  # of the training trees


def main() -> None:
    arguments = treebank_arguments(__doc__, CONVERGED).parse_args()
    study = Study("amount_of_data", arguments)
    systems = Systems(study.test_trees())

    for divisor in DIVISORS:
        some = study.training_trees(divisor)
        suffix = "" if divisor == 1 else f"-1-in-{divisor}"  # the whole is dyer2016.py's
        figures = {"trees": len(some), "words": sum(len(tree.words()) for tree in some)}
        for name, arch in ("LSTM", "lstm"), (BEAM, "full"):
            study.train(arch + suffix, some if suffix else None, arch=arch)
            figures[arch] = systems.run(name + suffix, study.cache / (arch + suffix))["perplexity"]
        study.record(
            f"1 in {divisor}", figures | systems.difference(BEAM + suffix, f"LSTM{suffix}")
        )
        study.save()


if __name__ == "__main__":
    main()
