"""What a model is, in figures and as its card."""

from typing import Any

from rnng.models.bundle import Bundle

_PURPOSES = {
    "generative": "A generative RNNG: it parses sentences, and gives each word's surprisal.",
    "discriminative": "A discriminative RNNG: it parses sentences, and gives no surprisals.",
    "sequential": "A language model with no syntax: it gives each word's surprisal.",
}
_FOR_THE_HUB = "---\nlibrary_name: rnng\ntags: [rnng, syntax]\n---\n"


def identify(bundle: Bundle) -> dict[str, Any]:
    """What every result says of its model."""
    about = bundle.config.about
    return {"model": about.name, "model_version": about.version or None}


def describe(bundle: Bundle) -> dict[str, Any]:
    model, about = bundle.config.model, bundle.config.about
    if model.arch == "ngram":
        shape: dict[str, Any] = {"order": model.order}
    else:
        shape = {
            "layers": model.layers,
            "width": model.width,
            "parameters": sum(parameter.numel() for parameter in bundle.parameters()),
            "epochs": bundle.config.training.epochs,
        }
    if model.design.family != "sequential":
        transitions = "binary" if model.design.latent else model.transitions
        shape |= {"transitions": transitions, "labels": len(bundle.lexicon.labels)}
        shape |= {} if model.labelled else {"unlabelled": True}
    if model.design.family != "discriminative" and model.arch != "ngram":
        shape["softmax"] = model.softmax
    if model.encoder:
        shape |= {"encoder": model.encoder, "encoder_frozen": model.freeze_encoder}
    return {
        "name": about.name,
        "version": about.version or None,
        "arch": model.arch,
        **shape,
        "vocabulary": model.vocabulary,
        "vocabulary_size": len(bundle.lexicon.words),
        "tokeniser": model.tokeniser,
        "training_data": list(about.data),
        "training_trees": about.trees,
        "training_words": about.words,
        "licence": about.licence,
        "credit": about.credit,
        "scores": about.scores,
    }


def as_rows(description: dict[str, Any]) -> list[tuple[str, str]]:
    """Names and values for people to read."""

    def show(value: Any) -> str:
        if isinstance(value, list):
            return ", ".join(value)
        return f"{value:,}" if type(value) is int else str(value)

    facts = {name: value for name, value in description.items() if name != "scores"}
    facts |= description["scores"]
    stated = {name: value for name, value in facts.items() if value not in ("", None)}
    return [(name.replace("_", " "), show(value)) for name, value in stated.items()]


def write_card(bundle: Bundle) -> str:
    lines = [
        _FOR_THE_HUB,
        f"# {bundle.config.about.name}",
        "",
        _PURPOSES[bundle.config.model.design.family],
        "Open this folder with `rnng.load`, or pass it to the `rnng` command as `--model`.",
        "",
        "| Property | Value |",
        "|---|---|",
        *(f"| {name} | {value} |" for name, value in as_rows(describe(bundle))),
    ]
    if notes := bundle.config.about.notes:
        lines += ["", notes.strip()]
    return "\n".join(lines) + "\n"
