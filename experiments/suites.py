"""SyntaxGym and BLiMP for the stack-only RNNG and the two baselines."""

import time
from pathlib import Path
from statistics import fmean
from typing import Any

from study import Study, treebank_arguments

import rnng

NOT_STANDARD = {"fgd-embed3", "fgd-embed4", "nn-nv-rpl"}  # left out by Hu et al. (2020)
BLIMP_PAIRS = 100


def run(model: rnng.Model, paths: list[Path], limit: int | None = None) -> dict[str, Any]:
    started, started_cpu = time.perf_counter(), time.process_time()
    report = model.suite(paths, limit=limit)
    seconds, core_seconds = time.perf_counter() - started, time.process_time() - started_cpu
    return report | {"seconds": seconds, "core_seconds": core_seconds}


def syntaxgym(model: rnng.Model, folder: Path) -> dict[str, Any]:
    """The score and the circuits cover the standard suites; the rest count only in `*_all`."""
    files = sorted(folder.glob("*.json"))
    standard = run(model, [file for file in files if file.stem not in NOT_STANDARD])
    others = run(model, [file for file in files if file.stem in NOT_STANDARD])
    suites = standard["suites"] + others["suites"]
    first_predictions = [suite["predictions"][0]["accuracy"] for suite in standard["suites"]]
    return standard | {
        "score_first_predictions": fmean(first_predictions),
        "score_all": fmean(suite["accuracy"] for suite in suites),
        "suites": suites,
        **{key: standard[key] + others[key] for key in ("failed", "seconds", "core_seconds")},
    }


def main() -> None:
    parser = treebank_arguments(__doc__)
    parser.add_argument("syntaxgym", type=Path, help="the folder of SyntaxGym suites")
    parser.add_argument("blimp", type=Path, help="the folder of BLiMP paradigms")
    arguments = parser.parse_args()
    study = Study("suites", arguments)

    models = study.language_models()
    if arguments.train_only:
        return

    for name, (_, model) in models.items():
        study.record(f"SyntaxGym, {name}", syntaxgym(model, arguments.syntaxgym))
        study.record(f"BLiMP, {name}", run(model, [arguments.blimp], BLIMP_PAIRS))
    study.save()


if __name__ == "__main__":
    main()
