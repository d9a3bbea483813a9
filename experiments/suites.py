"""SyntaxGym and BLiMP for the stack-only RNNG and the two baselines."""

from pathlib import Path
from typing import Any

from searches import Figures, Model, suite
from study import Study, treebank_arguments

# 25 of the 31 suites in the score of Hu et al. (2020).
STANDARD = """
    center_embed cleft fgd_hierarchy fgd_object fgd_subject mvrr mvrr_mod npi_orc_any npi_orc_ever
    npi_src_any npi_src_ever npz_ambig npz_ambig_mod npz_obj_mod number_orc number_prep
    reflexive_orc_masc reflexive_prep_fem reflexive_prep_masc reflexive_src_fem reflexive_src_masc
    subordination subordination_orc-orc subordination_pp-pp subordination_src-src
"""
BLIMP_PAIRS = 100


def syntaxgym(model: Model, folder: Path, **search: Any) -> Figures:
    return suite(model, [folder / f"{name}.json" for name in STANDARD.split()], **search)


def blimp(model: Model, folder: Path, **search: Any) -> Figures:
    return suite(model, [folder], limit=BLIMP_PAIRS, **search)


def main() -> None:
    parser = treebank_arguments(__doc__)
    parser.add_argument("syntaxgym", type=Path, help="the folder of SyntaxGym suites")
    parser.add_argument("blimp", type=Path, help="the folder of BLiMP paradigms")
    arguments = parser.parse_args()
    study = Study("suites", arguments)

    models = study.language_models()
    if arguments.train_only:
        return

    for name, model in models.items():
        search = study.search(model)
        study.record(f"SyntaxGym, {name}", syntaxgym(model, arguments.syntaxgym, **search))
        study.record(f"BLiMP, {name}", blimp(model, arguments.blimp, **search))


if __name__ == "__main__":
    main()
