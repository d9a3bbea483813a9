"""A Transformer Grammar and its two baselines (Sartran et al., 2022)."""

from itertools import combinations
from pathlib import Path

from study import CONVERGED, SMALL, Study, treebank_arguments
from suites import standard_suites
from systems import Systems

MODELS = "transformer-words", "transformer-trees", "transformer-grammar"
LEARNING_RATE = 0.003  # that of a small Transformer, in place of the recipe's


def main() -> None:
    parser = treebank_arguments(__doc__, CONVERGED)
    parser.add_argument("--models", nargs="+", choices=MODELS, default=MODELS)
    parser.add_argument("--seed", type=int, help="in place of the recipe's")
    parser.add_argument("--syntaxgym", type=Path, help="the folder of SyntaxGym suites")
    arguments = parser.parse_args()
    study = Study("sartran2022", arguments)
    systems = Systems(study.test_trees())

    for arch in arguments.models:
        name = study.seeded(arch)
        model = study.train(name, arch=arch, **SMALL, learning_rate=LEARNING_RATE)
        if arguments.train_only:
            continue
        study.record(name, systems.run(name, study.cache / name, **study.search(model)))
        if arguments.syntaxgym:
            report = model.suite(standard_suites(arguments.syntaxgym), **study.search(model))
            study.record(f"SyntaxGym, {name}", {k: v for k, v in report.items() if k != "suites"})
        study.save()
    for earlier, later in combinations(systems.outputs, 2):
        study.record(f"{later} - {earlier}", systems.difference(later, earlier))
    study.save()


if __name__ == "__main__":
    main()
