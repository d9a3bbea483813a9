"""Which word softmax gives the lower dev loss for the same training time?

An epoch with the full softmax costs about two with classes. The full model gets one whole schedule
of one epoch. The model with classes is read part-way through its own, which is to its disadvantage.
"""

import math

from study import Study, read_history, treebank_arguments


def main() -> None:
    study = Study("softmax", treebank_arguments(__doc__).parse_args())
    classes = study.train("stack-only")
    full = study.train("full-softmax", softmax="full", epochs=1)
    for row, model in ("Full", full), ("Classes", classes):
        history, minutes = read_history(model), study.models[model.name]["core_minutes"]
        for epoch in history:
            figures = {
                "core_minutes": minutes * epoch["epoch"] / len(history),
                "dev_perplexity": math.exp(epoch["dev_loss"]),
            }
            study.record(f"{row}, epoch {epoch['epoch']} of {len(history)}", figures)


if __name__ == "__main__":
    main()
