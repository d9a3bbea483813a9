"""Three ways to build a tree (Kuncoro et al., 2018): F1, perplexity, SyntaxGym, reading times."""

from pathlib import Path

from natural_stories import record_gains
from searches import evaluate
from study import TRANSITIONS, Study, treebank_arguments
from suites import syntaxgym


def main() -> None:
    parser = treebank_arguments(__doc__)
    parser.add_argument("--systems", nargs="+", default=TRANSITIONS)
    parser.add_argument("--syntaxgym", type=Path, help="the folder of SyntaxGym suites")
    parser.add_argument("--stories", type=Path, help="the folder of the Natural Stories corpus")
    arguments = parser.parse_args()
    study = Study("kuncoro2018", arguments)

    generators = {system: study.generator(system) for system in arguments.systems}
    if arguments.train_only:
        return

    for system, model in generators.items():
        search = study.search(model)
        study.record(system, evaluate(model, study.test_trees(), **search))
        if arguments.syntaxgym:
            study.record(f"SyntaxGym, {system}", syntaxgym(model, arguments.syntaxgym, **search))
        if arguments.stories:
            record_gains(study, system, model, arguments.stories)


if __name__ == "__main__":
    main()
