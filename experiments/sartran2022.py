"""A Transformer Grammar and its two baselines (Sartran et al., 2022)."""

from itertools import combinations
from pathlib import Path

from searches import difference, evaluate, is_parser
from study import CONVERGED, SMALL, Study, treebank_arguments
from suites import syntaxgym

MODELS = "transformer-words", "transformer-trees", "transformer-grammar"
LEARNING_RATE = 0.003  # that of a small Transformer, in place of the recipe's
SEARCH = {"preset": "plain", "beam": 60}


def main() -> None:
    parser = treebank_arguments(__doc__, CONVERGED)
    parser.add_argument("--models", nargs="+", choices=MODELS, default=MODELS)
    parser.add_argument("--seed", type=int, help="in place of the recipe's")
    parser.add_argument("--syntaxgym", type=Path, help="the folder of SyntaxGym suites")
    arguments = parser.parse_args()
    study = Study("sartran2022", arguments)

    suffix = "" if arguments.seed in (None, 1) else f"-seed-{arguments.seed}"
    models = [
        study.train(arch + suffix, arch=arch, **SMALL, learning_rate=LEARNING_RATE)
        for arch in sorted(arguments.models, key=MODELS.index)
    ]
    if arguments.train_only:
        return

    gold = study.test_trees()
    for model in models:
        search = SEARCH if is_parser(model) else {}
        study.record(model.name, evaluate(model, gold, **search))
        if arguments.syntaxgym:
            scores = syntaxgym(model, arguments.syntaxgym, **search)
            study.record(f"SyntaxGym, {model.name}", scores)
    for earlier, later in combinations(models, 2):
        scores = difference(gold, later, earlier, **SEARCH)
        study.record(f"{later.name} - {earlier.name}", scores)


if __name__ == "__main__":
    main()
