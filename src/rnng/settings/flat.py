"""Settings under the flat names of options and TOML files, and their places in a `Config`.

A setting has the same name in both. One that chooses a section, as `vocabulary` does, is that
section's `kind`.
"""

from collections.abc import Mapping
from typing import Annotated, Any, TypeVar, get_args

from pydantic import BaseModel, BeforeValidator, Field, create_model

from rnng.choices import Architecture, Softmax, Transitions, VocabularyKind, by_usual_name
from rnng.settings.schema import (
    About,
    BottomUpLimits,
    ClassSoftmax,
    Config,
    Elbo,
    EncoderConfig,
    Frozen,
    FullSoftmax,
    GuideConfig,
    InOrderLimits,
    ModelConfig,
    TopDownLimits,
    TrainingConfig,
    WholeWords,
    WordPieces,
)

Settings = Mapping[str, Any]
Section = TypeVar("Section", bound=BaseModel)

_FAMILIES: dict[str, type[ModelConfig]] = {
    arch: family
    for family in get_args(ModelConfig)
    for arch in get_args(family.model_fields["arch"].annotation)
}
_KINDS: dict[str, dict[str, type[Frozen]]] = {
    "vocabulary": {"words": WholeWords, "subwords": WordPieces},
    "softmax": {"full": FullSoftmax, "classes": ClassSoftmax},
    "transitions": {
        "top-down": TopDownLimits,
        "in-order": InOrderLimits,
        "bottom-up": BottomUpLimits,
    },
}
_CHOICES: dict[str, Any] = {
    "arch": (Architecture, Field(default="stack-only")),
    "vocabulary": (VocabularyKind, Field(default="words")),
    "softmax": (Softmax, Field(default="classes")),
    "transitions": (
        Annotated[Transitions, BeforeValidator(by_usual_name)],
        Field(default="top-down"),
    ),
    "encoder": (str | None, Field(default=None)),
    "supervised": (bool, Field(default=False)),
}
_OF_THE_CARD = "name", "version", "licence", "credit", "notes"


def _fields(*sections: type[BaseModel]) -> dict[str, Any]:
    return {
        name: (field.annotation, field)
        for section in sections
        for name, field in section.model_fields.items()
        if name not in ("kind", "source", "elbo", "inputs")
    }


_KINDS_OF_ALL = [section for kinds in _KINDS.values() for section in kinds.values()]
_OF_MODELS = _fields(*_FAMILIES.values(), *_KINDS_OF_ALL, EncoderConfig, Elbo) | _CHOICES
_OF_THE_GUIDE = _fields(GuideConfig)
_OF_THE_GUIDE["language_model"] = str | None, Field(default=None)
_ALL = _OF_MODELS | _OF_THE_GUIDE | _fields(TrainingConfig)
_ALL |= {name: _fields(About)[name] for name in _OF_THE_CARD}
_Flat = create_model("Settings", __base__=Frozen, **_ALL)

DEFAULTS: Settings = {name: field.default for name, (_, field) in _ALL.items()}
MODEL_SETTINGS, GUIDE_SETTINGS = tuple(_OF_MODELS), tuple(_OF_THE_GUIDE)


def validate(settings: Settings) -> dict[str, Any]:
    """Check each setting's type and range, whether or not they go together."""
    return _Flat.model_validate(settings).model_dump(exclude_unset=True)


def nest(settings: Settings, about: About | None = None) -> Config:
    """Put valid settings in their places. Those that their family lacks are left out."""
    flat = {**DEFAULTS, **settings}
    sections: dict[str, Frozen | None] = {
        name: _fill(kinds[flat[name]], flat) for name, kinds in _KINDS.items()
    }
    source = flat["encoder"]
    sections["encoder"] = _fill(EncoderConfig, flat | {"source": source}) if source else None
    sections["elbo"] = None if flat["supervised"] else _fill(Elbo, flat)
    if flat["language_model"]:  # `init` is then the guide's, and that network stays as it is
        sections["init"] = None
    card = {name: settings[name] for name in _OF_THE_CARD if name in settings}
    return Config(
        model=_fill(_FAMILIES[flat["arch"]], flat | sections),
        training=_fill(TrainingConfig, flat),
        guide=_fill(GuideConfig, flat) if flat["language_model"] else None,
        about=(about or About()).model_copy(update=card),
    )


def _fill(section: type[Section], flat: Settings) -> Section:
    return section(**{name: flat[name] for name in section.model_fields if name in flat})


def flatten(config: Config) -> dict[str, Any]:
    """The settings that this family has."""
    flat = config.model.model_dump()
    for name in _KINDS:
        if name in flat:
            section = flat[name]
            flat[name] = section.pop("kind")
            flat |= section
    if encoder := flat.get("encoder"):
        flat["encoder"] = encoder.pop("source")
        flat |= encoder
    if "elbo" in flat:
        elbo = flat.pop("elbo")
        flat |= {"supervised": elbo is None, **(elbo or {})}
    if config.guide:
        flat |= config.guide.model_dump(include={*GUIDE_SETTINGS})
    return flat | config.training.model_dump() | config.about.model_dump(include={*_OF_THE_CARD})


def revise(config: Config, **settings: Any) -> Config:
    """The same configuration, but for those of these settings that it has."""
    return nest(flatten(config) | settings, config.about)
