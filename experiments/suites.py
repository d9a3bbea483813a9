"""SyntaxGym and BLiMP for the stack-only RNNG and the two baselines."""

import time
from pathlib import Path
from statistics import fmean
from typing import Any

from study import Study, treebank_arguments

import rnng

# 25 of the 31 suites in the score of Hu et al. (2020).
STANDARD = """
    center_embed cleft fgd_hierarchy fgd_object fgd_subject mvrr mvrr_mod npi_orc_any npi_orc_ever
    npi_src_any npi_src_ever npz_ambig npz_ambig_mod npz_obj_mod number_orc number_prep
    reflexive_orc_masc reflexive_prep_fem reflexive_prep_masc reflexive_src_fem reflexive_src_masc
    subordination subordination_orc-orc subordination_pp-pp subordination_src-src
"""
NOT_STANDARD = {"fgd-embed3", "fgd-embed4", "nn-nv-rpl"}  # left out by Hu et al. (2020)
BLIMP_PAIRS = 100


def standard_suites(folder: Path) -> list[Path]:
    return [folder / f"{name}.json" for name in STANDARD.split()]


def run(model: rnng.Model, paths: list[Path], **options: Any) -> dict[str, Any]:
    started, started_cpu = time.perf_counter(), time.process_time()
    report = model.suite(paths, **options)
    seconds, core_seconds = time.perf_counter() - started, time.process_time() - started_cpu
    return report | {"seconds": seconds, "core_seconds": core_seconds}


def syntaxgym(model: rnng.Model, folder: Path, **options: Any) -> dict[str, Any]:
    """The score and the circuits cover the standard suites; the rest count only in `*_all`."""
    standard = run(model, standard_suites(folder), **options)
    others = run(model, [folder / f"{name}.json" for name in sorted(NOT_STANDARD)], **options)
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
        search = study.search(model)
        study.record(f"SyntaxGym, {name}", syntaxgym(model, arguments.syntaxgym, **search))
        study.record(f"BLiMP, {name}", run(model, [arguments.blimp], limit=BLIMP_PAIRS, **search))
    study.save()


if __name__ == "__main__":
    main()
