"""Subject-verb agreement by number of attractors, for the LSTM and each transition system.

A model that lacks either form of the verb could only guess from a class of unknown words, so such
items are counted and left out. The models share their vocabulary, and so their items.
"""

from pathlib import Path

import pandas as pd
from searches import suite
from study import TRANSITIONS, Study, treebank_arguments
from suites import GULORDAVA, LINZEN, read_linzen, sample_linzen

import rnng


def known(model: rnng.Model, forms: pd.Series) -> pd.Series:
    rows = model.surprisal([[form] for form in forms.unique()], measures=["unknown"])
    return forms.map({row["token"]: not row["unknown"] for row in rows})


def filter_linzen(model: rnng.Model, source: Path, out: Path) -> pd.Series:
    """Write a fixed sample of the usable items. Returns whether each of all the items is usable."""
    lines = read_linzen(source)
    fields = lines["gold"].str.split(expand=True)
    usable = known(model, fields[1]) & known(model, fields[2])
    sample_linzen(lines[usable], out)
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
    for name, choose in ("Linzen", filter_linzen), ("Gulordava", filter_gulordava):
        usable = choose(lstm, arguments.agreement, study.cache)
        study.record(name, {"items": len(usable), "unknown_verb": 100 * float(1 - usable.mean())})
    for row, model in models.items():
        paths = [study.cache / f"{LINZEN}.gold", study.cache / GULORDAVA]
        report = suite(model, paths, **study.search(model))
        study.record(row, {"suites": report["suites"], "settings": report["settings"]})


if __name__ == "__main__":
    main()
