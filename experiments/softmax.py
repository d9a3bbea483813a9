"""Which word softmax gives the lower dev loss for the same training time?

An epoch with the full softmax costs about two with classes. The full model gets one whole schedule
of one epoch. The model with classes is read part-way through its own, which is to its disadvantage.
"""

import json
import math

from study import Study, treebank_arguments


def main() -> None:
    study = Study("softmax", treebank_arguments(__doc__).parse_args())
    study.train("stack-only")
    study.train("full-softmax", softmax="full", epochs=1)
    for row, name in ("Full", "full-softmax"), ("Classes", "stack-only"):
        lines = (study.cache / name / "history.jsonl").read_text().splitlines()
        for epoch in map(json.loads, lines):
            figures = {
                "core_minutes": study.models[name]["core_minutes"] * epoch["epoch"] / len(lines),
                "dev_perplexity": math.exp(epoch["dev_loss"]),
            }
            study.record(f"{row}, epoch {epoch['epoch']} of {len(lines)}", figures)
    study.save()


if __name__ == "__main__":
    main()
