"""Three ways to build a tree (Kuncoro et al., 2018): F1, perplexity, SyntaxGym, reading times."""

from pathlib import Path
from typing import get_args

from natural_stories import reading_time_gains
from study import Study, treebank_arguments
from suites import standard_suites

from rnng.choices import Transitions


def main() -> None:
    parser = treebank_arguments(__doc__)
    parser.add_argument("--systems", nargs="+", default=get_args(Transitions))
    parser.add_argument("--syntaxgym", type=Path, help="the folder of SyntaxGym suites")
    parser.add_argument("--stories", type=Path, help="the folder of the Natural Stories corpus")
    arguments = parser.parse_args()
    study = Study("kuncoro2018", arguments)

    generators = {system: study.generator(system) for system in arguments.systems}
    if arguments.train_only:
        return

    for system, (name, model) in generators.items():
        study.evaluate(system, model)
        if arguments.syntaxgym:
            report = model.suite(standard_suites(arguments.syntaxgym), **study.search(model))
            study.record(f"SyntaxGym, {system}", {k: v for k, v in report.items() if k != "suites"})
        if arguments.stories:
            for setting, gain in reading_time_gains(study, name, model, arguments.stories).items():
                study.record(f"{system}, {setting}", gain)
        study.save()


if __name__ == "__main__":
    main()
