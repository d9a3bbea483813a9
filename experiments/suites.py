"""SyntaxGym and BLiMP for the stack-only RNNG and the two baselines."""

from pathlib import Path
from typing import Any

import pandas as pd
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
LINZEN, GULORDAVA = "subj_agr_filtered", "generated.tab"
ITEMS = 200  # of Linzen's, for each number of attractors


def syntaxgym(model: Model, folder: Path, **search: Any) -> Figures:
    return suite(model, [folder / f"{name}.json" for name in STANDARD.split()], **search)


def blimp(model: Model, folder: Path, **search: Any) -> Figures:
    return suite(model, [folder], limit=BLIMP_PAIRS, **search)


def read_linzen(folder: Path) -> pd.DataFrame:
    """Each item's line in the file of each suffix."""
    files = {suffix: folder / f"{LINZEN}.{suffix}" for suffix in ("gold", "text")}
    return pd.DataFrame({s: file.read_text("utf-8").splitlines(True) for s, file in files.items()})


def sample_linzen(lines: pd.DataFrame, out: Path) -> Path:
    """Write a fixed sample of these items to a folder."""
    attractors = lines["gold"].str.split().str[-1].sample(frac=1, random_state=0)
    chosen = attractors.groupby(attractors).head(ITEMS).index.sort_values()
    for suffix, some in lines.loc[chosen].items():
        (out / f"{LINZEN}.{suffix}").write_text("".join(some), "utf-8")
    return out / f"{LINZEN}.gold"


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
