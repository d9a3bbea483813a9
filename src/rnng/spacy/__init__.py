"""`nlp.add_pipe("rnng")`. spaCy imports this whenever it starts, so it imports little itself."""

from typing import Any

from spacy.language import Language


@Language.factory(
    "rnng", default_config={"model": None, "device": "auto", "backbone": None, "options": {}}
)
def make_component(
    nlp: Language,
    name: str,
    model: str | None,
    device: str,
    backbone: str | None,
    options: dict[str, Any],
) -> Any:
    from rnng.spacy.component import Component

    component = Component(model, device, backbone, options)
    component.lend_segmenter(nlp)
    return component
