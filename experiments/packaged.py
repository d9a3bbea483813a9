"""Measure a packaged model, or any other, part by part. packaged.md describes the parts."""

from pathlib import Path
from typing import Any

import garden_paths
import numpy as np
from natural_stories import Stories
from report import (
    QUOTES_AS_PUNCTUATION,
    Report,
    folder_or_name,
    model_arguments,
    name_of,
    option_value,
)
from searches import Figures, Model, evaluate, is_parser, score_stories
from suites import blimp, syntaxgym

import rnng

PARTS = "masc", "stories", "syntaxgym", "blimp", "sap", "times", "times-in-context"


def sap(model: Model, folder: Path, measures: list[str], **search: Any) -> Figures:
    loaded = rnng.load(model)
    right = garden_paths.right_trees(loaded, folder, **search) if is_parser(model) else None
    return {
        "right_trees": right,
        "effects": garden_paths.measured_effects(loaded, folder, measures, **search),
        "published": garden_paths.published_effects(folder),
    }


def added_to_gpt2(
    model: Model, gpt2: Model, data: Path, measures: list[str], context: str, **search: Any
) -> Figures:
    """The gain on reading times from GPT-2's surprisal, alone and with the model's measures."""
    stories = Stories(data / "naturalstories", rnng.read_trees(data / "masc" / "train.mrg"))
    baseline = score_stories(gpt2, stories.words, ["surprisal"], context=context)["surprisal"]
    if "backbone_revision" in rnng.load(model).info():  # any other model reads sentences alone
        search["context"] = context
    columns = score_stories(model, stories.words, measures, **search)
    # A model that stands on GPT-2 may give GPT-2's own surprisal, which can add nothing.
    own = {name: one for name, one in columns.items() if not np.allclose(one, baseline, atol=0.01)}
    additions = {name: {name: values} for name, values in own.items()}
    if len(own) > 1:
        additions[" and ".join(own)] = own

    alone = stories.gains({"gpt2": baseline})
    figures = {setting: {"GPT-2": stories.summarise(gain)} for setting, gain in alone.items()}
    for name, added in additions.items():
        for setting, gain in stories.gains({"gpt2": baseline} | added).items():
            over_gpt2 = {"over_gpt2": stories.summarise(gain - alone[setting])}
            figures[setting][f"with {name}"] = stories.summarise(gain) | over_gpt2
    return figures


def main() -> None:
    parser = model_arguments(__doc__)
    add = parser.add_argument
    add("data", type=Path, help="holds masc, naturalstories, syntaxgym, blimp and sap")
    add("--only", nargs="+", choices=[*PARTS, "repaired"], default=PARTS, help="some parts")
    add("--set", nargs="+", default=[], metavar="OPTION=VALUE", help="in place of a default")
    add("--measures", nargs="+", help="for garden paths and reading times")
    add("--repaired", type=Path, help="for that part: the folder from recipes/prepare_masc.py")
    add("--gpt2", type=folder_or_name, default="openai-community/gpt2")
    arguments = parser.parse_args()
    if "repaired" in arguments.only and not arguments.repaired:
        parser.error("the part `repaired` needs --repaired")
    model, data, search = arguments.model, arguments.data, dict(map(option_value, arguments.set))
    measures = arguments.measures or ["surprisal", *["syntactic_surprisal"] * is_parser(model)]

    report = Report(f"packaged-{name_of(model)}", arguments)
    report.introduce(model)

    def times(context: str) -> Figures:
        return added_to_gpt2(model, arguments.gpt2, data, measures, context, **search)

    parts = {
        "masc": lambda: evaluate(model, data / "masc/test.mrg", **search),
        "stories": lambda: evaluate(model, data / "naturalstories/all-parses.txt.penn", **search),
        "syntaxgym": lambda: syntaxgym(model, data / "syntaxgym", **search),
        "blimp": lambda: blimp(model, data / "blimp", **search),
        "sap": lambda: sap(model, data / "sap", measures, **search),
        "times": lambda: times("sentence"),
        "times-in-context": lambda: times("text"),
        "repaired": lambda: evaluate(
            model, arguments.repaired / "test.mrg", parameters=QUOTES_AS_PUNCTUATION, **search
        ),
    }
    for part in arguments.only:
        report.record(", ".join([part, *arguments.set]), parts[part]())


if __name__ == "__main__":
    main()
