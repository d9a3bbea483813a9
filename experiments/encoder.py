"""A discriminative parser that reads with a pretrained encoder."""

from report import RECIPES
from searches import evaluate
from study import Study, treebank_arguments


def main() -> None:
    arguments = treebank_arguments(__doc__, RECIPES / "encoder.toml").parse_args()
    study = Study("encoder", arguments)
    model = study.train("encoder")
    if not arguments.train_only:
        study.record("greedy", evaluate(model, study.test_trees()))
        study.record("beam", evaluate(model, study.test_trees(), preset="plain", beam=10))


if __name__ == "__main__":
    main()
