"""What to say of settings that do not go together: a refusal, or a warning of no effect."""

from pydantic import ValidationError

from rnng.choices import DESIGNS
from rnng.errors import RnngError
from rnng.messages import get_logger
from rnng.settings.flat import DEFAULTS, GUIDE_SETTINGS, Settings, flatten, nest
from rnng.settings.schema import About, Config, TrainingConfig

logger = get_logger(__name__)

_LIMITS = "max_open", "max_streak", "max_unary"
_OF_ELBO = "elbo_samples", "anneal_epochs", "inference_epochs"
_OF_URNNG = "supervised", "inference_rate", "inference_width", *_OF_ELBO
_OF_TREEBANKS = "drop_traces", "strip_lemmas"
_OF_OPTIMISING = TrainingConfig.model_fields.keys() - {"input", "max_words", *_OF_TREEBANKS}


def combine(settings: Settings, given: Settings, about: About | None) -> Config:
    """Nest the settings. Of them, those `given` by the user must have a meaning."""
    _check_choices({**DEFAULTS, **settings})
    try:
        config = nest(settings, about)
    except ValidationError as error:  # each is valid alone, so this is a rule of their family
        raise RnngError(error.errors()[0]["msg"].removeprefix("Value error, ")) from None
    held = flatten(config)
    for name, value in given.items():
        if name not in held and value != DEFAULTS[name] and (refusal := _refusal(name, held)):
            raise RnngError(refusal)
    idle: dict[str, list[str]] = {}
    for name, value in given.items():
        if value and (cause := _cause_of_no_effect(name, held)):
            idle.setdefault(cause, []).append(name)
    for cause, names in idle.items():
        verb, them = ("has", "it") if len(names) == 1 else ("have", "them")
        logger.warning(f"{', '.join(names)} {verb} no effect with {cause}. Drop {them}.")
    return config


def _check_choices(flat: Settings) -> None:
    """Refuse a kind of section, or of input, that the family cannot take."""
    arch, design = flat["arch"], DESIGNS[flat["arch"]]
    builds_trees = design.family != "sequential"
    if builds_trees and design.transformer and flat["transitions"] != "top-down":
        raise RnngError(f"--arch {arch} is always top-down. Drop --transitions.")
    is_guidable = design.family == "generative" and not design.latent
    if flat["language_model"] and not (is_guidable and flat["transitions"] == "top-down"):
        raise RnngError(
            "--language-model guides a generative RNNG that learns from trees, top-down. "
            "Drop --arch and --transitions, or give --init such a model."
        )
    if flat["vocabulary"] == "subwords" and (design.latent or design.family == "discriminative"):
        raise RnngError(f"--arch {arch} brackets whole words. Use --vocabulary words.")
    if flat["input"] != "trees" and builds_trees and (flat["supervised"] or not design.latent):
        who = "--supervised" if design.latent else f"--arch {arch}"
        raise RnngError(f"{who} learns from trees, not from text. Drop --input {flat['input']}.")


def _refusal(name: str, held: Settings) -> str | None:
    """Why a setting that this model lacks shows that another model was meant."""
    arch, design = held["arch"], DESIGNS[held["arch"]]
    if design.family == "sequential" and name in ("transitions", "unlabelled", "max_unary"):
        return f"--arch {arch} has no trees. Drop the setting {name}."
    if design.family != "sequential" and name in _LIMITS:
        limits = " and ".join(limit for limit in _LIMITS if limit in held) or "none"
        return f"{name} is no limit of this transition system, which has {limits}."
    if name == "init":
        return f"--arch {arch} has no weights to start from. Drop --init."
    if name in GUIDE_SETTINGS:
        return f"{name} is a setting of a guide. Add --language-model ID."
    if name in _OF_URNNG and not design.latent:
        return f"{name} is a setting of --arch urnng."
    match name:
        case "tags" | "vectors" | "encoder":
            return f"--{name} is an input of a parser. Add --arch discriminative."
        case "freeze_encoder" | "encoder_rate":
            return f"{name} is a setting of a pretrained encoder. Add --encoder NAME."
        case "transitions":
            return f"--arch {arch} has its own transition system. Drop --transitions."
        case "attention_heads" | "feed_forward":
            return f"{name} is a setting of the Transformers."
        case "recurrent_dropout" if design.transformer:
            return "A Transformer has no recurrent weights. Drop recurrent_dropout."
        case "attention_bilstm":
            return "attention_bilstm is a setting of --arch gated-attention."
        case "spelling_rate":
            return "spelling_rate is a setting of the networks that predict words."
        case "clusters":
            return "--clusters is for --softmax classes, in a generator or --arch lstm."
    return None


def _cause_of_no_effect(name: str, held: Settings) -> str | None:
    """The choice that leaves this setting with nothing to do, if one does."""
    if name in _OF_TREEBANKS and held["input"] != "trees":
        return f"--input {held['input']}"
    if name == "clusters" and held.get("init"):
        return "--init"
    if name in held and not (name in _OF_OPTIMISING and held["arch"] == "ngram"):
        return None
    if name in ("pieces", "min_count"):
        return f"--vocabulary {held['vocabulary']}"
    if name in _OF_ELBO and held.get("supervised"):
        return "--supervised"
    if name in _LIMITS and "transitions" in held:
        return f"--transitions {held['transitions']}"
    return f"--arch {held['arch']}"
