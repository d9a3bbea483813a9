"""What a model is, in figures and as its card."""

from typing import Any

from torch import nn

from rnng.models.bundle import Bundle
from rnng.models.guide import Guide
from rnng.settings.config import About, Parent
from rnng.settings.schema import Card
from rnng.storage.standing import Standing

_PURPOSES = {
    "generative": "A generative RNNG: it parses sentences, and gives each word's surprisal.",
    "discriminative": "A discriminative RNNG: it parses sentences, and gives no surprisals.",
    "chart": "A span parser on a pretrained encoder: it parses sentences, and gives no surprisals.",
    "sequential": "A language model with no syntax: it gives each word's surprisal.",
}
_FOR_THE_HUB = "---\nlibrary_name: rnng\ntags: [rnng, syntax]\n---\n"


def identify(bundle: Bundle) -> dict[str, Any]:
    """What every result says of its model."""
    about = bundle.config.about
    return {"model": about.name, "model_version": about.version or None}


def describe(bundle: Bundle) -> dict[str, Any]:
    settings, about = bundle.settings.in_use(), bundle.config.about
    shape: dict[str, Any] = {
        name: settings[name] for name in ("order", "layers", "width") if name in settings
    }
    if not bundle.ngram:
        shape["parameters"] = _size(bundle) - _size(bundle.own_parser)
        shape["epochs"] = about.epoch
    if bundle.tree_model:
        shape["transitions"] = settings.get("transitions", "binary")
        shape["labels"] = len(bundle.lexicon.labels)
    if not bundle.settings.labelled:
        shape["unlabelled"] = True
    if "softmax" in settings:
        shape["softmax"] = settings["softmax"]
    if settings.get("encoder"):
        shape |= {"encoder": settings["encoder"], "encoder_frozen": settings["freeze_encoder"]}
    if backbone := bundle.config.backbone:
        shape |= {"backbone": backbone.name, "backbone_revision": backbone.revision}
    if guide := bundle.guide:
        shape["guide_layers"] = list(guide.layers)
    if bundle.config.forecast:
        shape["forecast"] = True
    if about.forecast_check:
        shape["forecast_check"] = about.forecast_check
    shape |= {name: settings[name] for name in ("threshold", "go_back") if name in settings}
    if bundle.own_parser:
        shape["parser_parameters"] = _size(bundle.own_parser)
    labelled = {
        "raw_text": list(about.raw_data),
        "model_labelled_words": about.labelled_words,
        "labelled_by": about.labelled_by,
    }
    return {
        "name": about.name,
        "version": about.version or None,
        "arch": settings["arch"],
        **shape,
        "vocabulary": settings["vocabulary"],
        "vocabulary_size": len(bundle.lexicon.words),
        "tokeniser": settings["tokeniser"],
        **({"segmenter": "learnt from the treebank"} if bundle.lexicon.segmenter else {}),
        **({"fine_tuned_from": _titled(about.parent)} if about.parent else {}),
        "training_data": list(about.data),
        "training_trees": about.trees,
        "training_words": about.words,
        **(labelled if about.labelled_words else {}),
        "licence": _with_parents(about, "licence"),
        "credit": _with_parents(about, "credit"),
        "scores": about.scores,
    }


def _size(network: nn.Module | None) -> int:
    return sum(parameter.numel() for parameter in network.parameters()) if network else 0


def _titled(parent: Parent) -> str:
    return f"{parent.name} version {parent.version}" if parent.version else parent.name


def _with_parents(about: About, name: str) -> str:
    """A licence or a credit adds to that of the model which was fine-tuned."""
    own, parent = getattr(about, name), about.parent
    if parent is None or getattr(parent, name) in own:
        return own
    return f"{own}; for {parent.name}: {getattr(parent, name)}"


def as_rows(description: dict[str, Any]) -> list[tuple[str, str]]:
    """Names and values for people to read."""

    def show(value: Any) -> str:
        if isinstance(value, list):
            return ", ".join(map(str, value))
        return f"{value:,}" if type(value) is int else str(value)

    facts = {name: value for name, value in description.items() if name != "scores"}
    facts |= description["scores"]
    stated = {name: value for name, value in facts.items() if value not in ("", None)}
    return [(name.replace("_", " "), show(value)) for name, value in stated.items()]


def write_card(bundle: Bundle) -> str:
    opening = [
        _PURPOSES[bundle.settings.design.family],
        "Open this folder with `rnng.load`, or pass it to the `rnng` command as `--model`.",
    ]
    return _card(bundle.config.about, opening, describe(bundle))


def write_standing_card(standing: Standing, guide: Guide) -> str:
    """It states nothing of the RNNG that a later version of that could change."""
    about, base = standing.about, standing.stands_on
    opening = [
        f"A guide, by which a language model steers the RNNG [`{base}`](../{base}/README.md).",
        f'Open them together with `rnng.load("{about.name}")`, or `--model {about.name}`.',
    ]
    facts = {
        "name": about.name,
        "version": about.version,
        "stands_on": base,
        "backbone": standing.backbone.name,
        "backbone_revision": standing.backbone.revision,
        "guide_layers": list(guide.layers),
        "guide_parameters": _size(guide),
        "licence": about.licence,
        "credit": about.credit,
    }
    return _card(about, opening, facts | {"scores": {}})


def _card(about: Card, opening: list[str], description: dict[str, Any]) -> str:
    lines = [
        _FOR_THE_HUB,
        f"# {about.name}",
        "",
        *opening,
        "",
        "| Property | Value |",
        "|---|---|",
        *(f"| {name} | {value} |" for name, value in as_rows(description)),
    ]
    if about.notes:
        lines += ["", about.notes.strip()]
    return "\n".join(lines) + "\n"
