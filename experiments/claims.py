"""The claims of four papers, tested on models that share one recipe and one text."""

from pathlib import Path
from typing import Any

from report import RECIPES, folder_or_name, name_of, option_value
from searches import Model, evaluate, is_parser
from study import Study, treebank_arguments
from suites import agreement, outline, syntaxgym

PARTS = "beam", "sampling", "syntaxgym", "agreement"

TRANSFORMER = {"layers": 3, "feed_forward": 512}  # as large as half an hour allows
DESIGNS: dict[str, dict[str, Any]] = {
    "lstm": {"arch": "lstm", "width": 384},  # which gives it as many parameters as an RNNG
    "full": {"arch": "full"},
    "no-stack": {"arch": "no-stack"},
    "stack-only": {},
    "in-order": {"transitions": "in-order"},
    "bottom-up": {"transitions": "bottom-up"},
    "transformer-words": {"arch": "transformer-words", **TRANSFORMER},
    "transformer-trees": {"arch": "transformer-trees", **TRANSFORMER},
    "transformer-grammar": {"arch": "transformer-grammar", **TRANSFORMER},
}


def measure(study: Study, model: Model) -> None:
    data, proposal = study.arguments.data, study.arguments.proposal
    parts = {
        "beam": lambda: evaluate(model, study.test_trees()),
        "sampling": lambda: evaluate(model, study.test_trees(), proposal=proposal),
        "syntaxgym": lambda: outline(syntaxgym(model, data / "syntaxgym")),
        "agreement": lambda: agreement(model, data / "agreement"),
    }
    for part in study.arguments.only:
        if part != "sampling" or is_parser(model):
            study.record(f"{name_of(model)}, {part}", parts[part]())


def main() -> None:
    parser = treebank_arguments(__doc__, RECIPES / "claims.toml")
    add = parser.add_argument
    add("data", type=Path, help="holds syntaxgym and agreement")
    add("--models", nargs="+", choices=DESIGNS, default=DESIGNS)
    add("--seed", type=int, default=1)
    add("--only", nargs="+", choices=PARTS, default=PARTS, help="some parts")
    add("--proposal", type=folder_or_name, default="english", help="its parser gives the samples")
    add("--trial", nargs="+", default=[], metavar="SETTING=VALUE", help="record only its dev loss")
    add("--model", type=folder_or_name, help="measure this model, and train none")
    arguments = parser.parse_args()
    study, changes = Study("claims", arguments), dict(map(option_value, arguments.trial))
    if arguments.model:
        study.introduce(arguments.model)
        measure(study, arguments.model)
        return

    for design in arguments.models:
        name = "-".join([design, *arguments.trial, f"seed-{arguments.seed}"])
        model = study.train(name, **DESIGNS[design] | changes)
        if changes:
            study.record(f"{name}, dev", {"dev_loss": study.models[name]["dev_loss"]})
        elif not arguments.train_only:
            measure(study, model)


if __name__ == "__main__":
    main()
