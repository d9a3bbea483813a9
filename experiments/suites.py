"""The test suites that the experiments score, and which of their items."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from searches import Figures, Model, suite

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


def agreement(model: Model, folder: Path, **search: Any) -> Figures:
    """The percentage of errors on each set, by the number of attractors."""
    with TemporaryDirectory() as scratch:
        sample_linzen(folder, Path(scratch))
        report = suite(model, [Path(scratch, f"{LINZEN}.gold"), folder / GULORDAVA], **search)
    errors = {
        one["kind"]: {
            str(group["value"]): round(100 - group["accuracy"], 3)
            for group in one["groups"]
            if group["by"] == "attractors"
        }
        for one in report["suites"]
    }
    return errors | {name: report[name] for name in ("failed", "settings")}


def sample_linzen(folder: Path, out: Path) -> None:
    """Write a fixed sample of the items, each of which has a line in both files."""
    names = f"{LINZEN}.gold", f"{LINZEN}.text"
    lines = pd.DataFrame({n: (folder / n).read_text("utf-8").splitlines(True) for n in names})
    attractors = lines[names[0]].str.split().str[-1].sample(frac=1, random_state=0)
    chosen = attractors.groupby(attractors).head(ITEMS).index.sort_values()
    for name, some in lines.loc[chosen].items():
        (out / name).write_text("".join(some), "utf-8")


def outline(report: Figures) -> Figures:
    """A report with no more than the accuracy of each suite and circuit."""
    return report | {
        part: {one["name"]: round(one["accuracy"], 3) for one in report[part]}
        for part in ("suites", "circuits")
    }
