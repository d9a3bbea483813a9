"""Whether `final_share` and `reanalysis` part the SAP Benchmark's garden paths from controls."""

import argparse
from pathlib import Path

import pandas as pd
from garden_paths import ITEM, at_critical_word, effects
from study import Study, add_running_options

import rnng

MEASURES = ["surprisal", "reanalysis", "final_share", "final_share_lag1"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sap", type=Path, help="the folder that holds garden_paths.csv")
    add_running_options(parser)
    parser.set_defaults(name="masc")
    arguments = parser.parse_args()
    study = Study("reanalysis", arguments)

    items = pd.read_csv(arguments.sap / "garden_paths.csv").drop(columns="critical_word")
    words = rnng.load("english-masc").surprisal(
        items, column="sentence", rows="sentences", measures="reanalysis,final_share", spillover=1
    )
    verbs = at_critical_word(words, arguments.sap)
    for measure, by_construction in effects(verbs, MEASURES).items():
        for construction, (difference, error) in by_construction.items():
            pairs = verbs.set_index(ITEM)[measure].xs(construction).unstack()
            figures = pairs.mean().to_dict() | {"difference": difference, "standard_error": error}
            figures["higher"] = int((pairs["ambiguous"] > pairs["unambiguous"]).sum())
            figures["lower"] = int((pairs["ambiguous"] < pairs["unambiguous"]).sum())
            study.record(f"{measure}, {construction}", figures | {"items": len(pairs)})
    study.save()


if __name__ == "__main__":
    main()
