"""Subject-verb agreement by number of attractors, for the LSTM and each transition system.

A model that lacks either form of the verb could only guess from a class of unknown words, so such
items are counted and left out. The models share their vocabulary, and so their items.
"""

from pathlib import Path

import pandas as pd
from searches import suite
from study import TRANSITIONS, Study, treebank_arguments

import rnng

LINZEN, GULORDAVA = "subj_agr_filtered", "generated.tab"
ITEMS = 200  # of Linzen's, for each number of attractors


def known(model: rnng.Model, forms: pd.Series) -> pd.Series:
    rows = model.surprisal([[form] for form in forms.unique()], measures=["unknown"])
    return forms.map({row["token"]: not row["unknown"] for row in rows})


def sample_linzen(model: rnng.Model, source: Path, out: Path) -> pd.Series:
    """Write a fixed sample of the usable items. Returns whether each of all the items is usable."""
    lines = {
        suffix: pd.Series((source / f"{LINZEN}.{suffix}").read_text("utf-8").splitlines(True))
        for suffix in ("gold", "text")
    }
    _, right, wrong, attractors = (
        column for _, column in lines["gold"].str.split(expand=True).items()
    )
    usable = known(model, right) & known(model, wrong)
    shuffled = attractors[usable].sample(frac=1, random_state=0)
    chosen = shuffled.groupby(shuffled).head(ITEMS).index.sort_values()
    for suffix, some in lines.items():
        (out / f"{LINZEN}.{suffix}").write_text("".join(some[chosen]), "utf-8")
    return usable


def filter_gulordava(model: rnng.Model, source: Path, out: Path) -> pd.Series:
    rows = pd.read_csv(source / GULORDAVA, sep="\t", dtype=str, keep_default_na=False)
    items = known(model, rows["form"]).groupby(
        [rows[c] for c in ("pattern", "constr_id", "sent_id")]
    )
    rows[items.transform("all")].to_csv(out / GULORDAVA, sep="\t", index=False)
    return items.all()


def main() -> None:
    parser = treebank_arguments(__doc__)
    parser.add_argument("agreement", type=Path, help="the folder of the two agreement sets")
    parser.add_argument("--systems", nargs="+", default=TRANSITIONS)
    arguments = parser.parse_args()
    study = Study("agreement", arguments)

    models = {"LSTM": study.lstm(), **{s: study.generator(s) for s in arguments.systems}}
    if arguments.train_only:
        return

    lstm = rnng.load(models["LSTM"])
    for name, choose in ("Linzen", sample_linzen), ("Gulordava", filter_gulordava):
        usable = choose(lstm, arguments.agreement, study.cache)
        study.record(name, {"items": len(usable), "unknown_verb": 100 * float(1 - usable.mean())})
    for row, model in models.items():
        paths = [study.cache / f"{LINZEN}.gold", study.cache / GULORDAVA]
        report = suite(model, paths, **study.search(model))
        study.record(row, {"suites": report["suites"], "settings": report["settings"]})


if __name__ == "__main__":
    main()
