"""The claims of four papers, tested on models that share one recipe and one text."""

from pathlib import Path
from typing import Any

from report import RECIPES
from searches import Figures, evaluate, is_parser, suite
from study import Study, treebank_arguments
from suites import GULORDAVA, read_linzen, sample_linzen, syntaxgym

PARTS = "beam", "sampling", "syntaxgym", "agreement"

TRANSFORMER = {"layers": 3, "width": 192}
DESIGNS: dict[str, dict[str, Any]] = {
    "lstm": {"arch": "lstm"},
    "full": {"arch": "full"},
    "no-stack": {"arch": "no-stack"},
    "stack-only": {},
    "in-order": {"transitions": "in-order"},
    "bottom-up": {"transitions": "bottom-up"},
    "transformer-words": {"arch": "transformer-words", **TRANSFORMER},
    "transformer-trees": {"arch": "transformer-trees", **TRANSFORMER},
    "transformer-grammar": {"arch": "transformer-grammar", **TRANSFORMER},
}
PROPOSAL = {"arch": "discriminative", "transitions": "in-order", "tags": True, "width": 128}


def measure(study: Study, model: Path, part: str) -> Figures:
    data, search = study.arguments.data, {"precision": study.arguments.precision}
    if part == "syntaxgym":
        return syntaxgym(model, data / "syntaxgym", **search)
    if part == "agreement":
        linzen = sample_linzen(read_linzen(data / "agreement"), study.cache)
        return suite(model, [linzen, data / "agreement" / GULORDAVA], **search)
    if part == "sampling":
        words = {"vocabulary": None, "pieces": None}
        search["proposal"] = study.train("proposal", **PROPOSAL, **words)
    return evaluate(model, study.test_trees(), **search)


def main() -> None:
    parser = treebank_arguments(__doc__, RECIPES / "claims.toml")
    parser.add_argument("data", type=Path, help="holds syntaxgym and agreement")
    parser.add_argument("--models", nargs="+", choices=DESIGNS, default=DESIGNS)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="some parts")
    arguments = parser.parse_args()
    study = Study("claims", arguments)

    for design in arguments.models:
        model = study.train(f"{design}-seed-{arguments.seed}", **DESIGNS[design])
        for part in () if arguments.train_only else arguments.only:
            if part != "sampling" or is_parser(model):
                study.record(f"{model.name}, {part}", measure(study, model, part))


if __name__ == "__main__":
    main()
