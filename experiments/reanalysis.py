"""Whether `final_share` and `reanalysis` part the SAP Benchmark's garden paths from controls."""

from pathlib import Path

import pandas as pd
from garden_paths import ITEM, at_critical_word, effects
from report import Report, model_arguments, name_of

import rnng

MEASURES = ["surprisal", "reanalysis", "final_share", "final_share_lag1"]


def main() -> None:
    parser = model_arguments(__doc__)
    parser.add_argument("sap", type=Path, help="the folder that holds garden_paths.csv")
    arguments = parser.parse_args()
    report = Report(f"reanalysis-{name_of(arguments.model)}", arguments)

    items = pd.read_csv(arguments.sap / "garden_paths.csv").drop(columns="critical_word")
    words = rnng.load(arguments.model).surprisal(
        items, column="sentence", rows="sentences", measures="reanalysis,final_share", spillover=1
    )
    verbs = at_critical_word(words, arguments.sap)
    for measure, by_construction in effects(verbs, MEASURES).items():
        for construction, (difference, error) in by_construction.items():
            pairs = verbs.set_index(ITEM)[measure].xs(construction).unstack()
            figures = pairs.mean().to_dict() | {"difference": difference, "standard_error": error}
            figures["higher"] = int((pairs["ambiguous"] > pairs["unambiguous"]).sum())
            figures["lower"] = int((pairs["ambiguous"] < pairs["unambiguous"]).sum())
            report.record(f"{measure}, {construction}", figures | {"items": len(pairs)})


if __name__ == "__main__":
    main()
