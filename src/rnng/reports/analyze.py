"""Write the tables and figures of what a model has learnt about a treebank's phrases."""

import json
import logging
import os
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, get_args

from rnng.analysis import attention
from rnng.analysis.attention import Row
from rnng.analysis.phrase_map import PhraseMap, map_phrases
from rnng.analysis.phrases import compose, composer, no_attention
from rnng.choices import MAX_POINTS, PictureFormat
from rnng.dependencies.heads import load_rules
from rnng.errors import RnngError, need_extra
from rnng.io.files import PathLike, as_list
from rnng.io.progress import tracked
from rnng.io.saving import write_atomically
from rnng.messages import option
from rnng.models.bundle import Bundle
from rnng.storage.card import identify
from rnng.tables.writing import write_table
from rnng.transitions.space import ActionSpace
from rnng.trees.tree import Tree
from rnng.trees.treebank import Treebank

logger = logging.getLogger(__name__)

MAX_WORDS = 500_000  # every phrase's vector is held at once


def analyze(
    bundle: Bundle,
    treebank: Treebank,
    out: Path,
    *,
    heads: PathLike | Iterable[PathLike],
    examples: int,
    points: int,
    figures: str,
    seed: int,
) -> dict[str, Any]:
    """Returns the headline figures, which are also written as `summary.json`."""
    if examples < 1 or not 5 <= points <= MAX_POINTS or figures not in get_args(PictureFormat):
        raise RnngError(
            f"Give 1 example or more, 5 to {MAX_POINTS:,} points, and figures in png, svg or pdf."
        )
    rules = {os.fspath(name): load_rules(name) for name in as_list(heads)}
    network = composer(bundle)
    if not bundle.settings.design.attention and (out / "heads.tsv").exists():
        raise RnngError(
            f"{out} holds another model's tables of attention, and this one would leave them. "
            f"Give {option('out')} another folder."
        )
    need_extra("analysis", "`rnng analyze`", "matplotlib", "sklearn")
    from rnng.reports.figures import draw_heads, draw_map, draw_perplexities, render

    trees, left_out = _usable(treebank, network.space)
    sentences = list(tracked(compose(network, trees), "composing", len(trees)))
    phrases = list(chain.from_iterable(sentences))
    found = map_phrases(phrases, points, seed)
    tables = {"phrase_map": _map_rows(found)}
    pictures = {"phrase_map": render(draw_map, found, figures)}
    summary = {
        **identify(bundle),
        "trees": len(trees),
        "left_out": left_out,
        "phrases": len(phrases),
        "label_recovery": found.recovery,
        **dict.fromkeys(["attention", "heads", "attachment"]),
    }
    if not bundle.settings.design.attention:
        logger.warning(f"{no_attention()} Only the phrase map is written.")
    elif groups := attention.by_label(phrases):
        spread, agreement = attention.perplexities(groups), attention.head_agreement(groups, rules)
        tables |= {"attention": spread, "heads": agreement}
        tables["examples"] = attention.extremes(groups, examples)
        pictures["attention"] = render(draw_perplexities, spread, figures)
        pictures["heads"] = render(draw_heads, agreement, figures)
        summary["attention"] = spread[0]
        summary["heads"] = [row for row in agreement if row["label"] == attention.ALL]
        summary["attachment"] = attention.attachment(sentences, rules)

    out.mkdir(parents=True, exist_ok=True)
    for name, rows in tables.items():
        write_table(out / f"{name}.tsv", list(rows[0]), (list(row.values()) for row in rows))
    for name, content in pictures.items():
        write_atomically(out / f"{name}.{figures}", content)
    write_atomically(out / "summary.json", (json.dumps(summary, indent=1) + "\n").encode())
    return summary


def _usable(treebank: Treebank, space: ActionSpace) -> tuple[Sequence[Tree], int]:
    """The trees whose labels the model knows, and the number of the others."""
    trees, faults = [], []
    for tree, place in treebank:
        if treebank.words > MAX_WORDS:
            raise RnngError(f"{place}: the limit is {MAX_WORDS:,} words. Give a part of the trees.")
        if space.derive(tree) is None:
            faults.append(f"The first ({place}) {space.obstacle(tree)}.")
        else:
            trees.append(tree)
    if faults:
        problem = f"{len(faults):,} of {treebank.trees:,} trees are left out. {faults[0]}"
        if not trees:
            raise RnngError(f"{problem} Give trees of the model's own treebank.")
        logger.warning(problem)
    return trees, len(faults)


def _map_rows(found: PhraseMap) -> list[Row]:
    return [
        {"label": phrase.tree.label, "x": x, "y": y, "words": " ".join(phrase.tree.words())}
        for phrase, (x, y) in zip(found.phrases, found.points.tolist(), strict=True)
    ]
