"""Which word softmax gives the lower dev loss for the same training time?"""

import math

from study import Study, treebank_arguments


def main() -> None:
    arguments = treebank_arguments(__doc__).parse_args()
    study = Study("softmax", arguments)
    study.train("stack-only")
    # An epoch with the full softmax costs about two with classes.
    study.train("full-softmax", softmax="full", epochs=max(1, arguments.epochs // 2))
    for row, name in ("Classes", "stack-only"), ("Full", "full-softmax"):
        model = study.models[name]
        figures = {"epochs": model["settings"]["epochs"], "core_minutes": model["core_minutes"]}
        study.record(row, figures | {"dev_perplexity": math.exp(model["dev_loss"])})
    study.save()


if __name__ == "__main__":
    main()
