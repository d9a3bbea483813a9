"""A Transformer Grammar and its two baselines (Sartran et al., 2022)."""

from pathlib import Path

from study import Study, treebank_arguments
from suites import standard_suites

MODELS = "transformer-words", "transformer-trees", "transformer-grammar"


def main() -> None:
    parser = treebank_arguments(__doc__)
    parser.add_argument("--models", nargs="+", choices=MODELS, default=MODELS)
    parser.add_argument("--syntaxgym", type=Path, help="the folder of SyntaxGym suites")
    arguments = parser.parse_args()
    study = Study("sartran2022", arguments)

    for name in arguments.models:
        model = study.train(name, arch=name)
        if arguments.train_only:
            continue
        study.evaluate(name, model)
        if arguments.syntaxgym:
            report = model.suite(standard_suites(arguments.syntaxgym), **study.search(model))
            study.record(f"SyntaxGym, {name}", {k: v for k, v in report.items() if k != "suites"})
        study.save()


if __name__ == "__main__":
    main()
