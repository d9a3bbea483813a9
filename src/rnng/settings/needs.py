"""When a setting applies. `schema.py` marks each setting with the needs that it has."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from rnng.choices import DESIGNS, Design


@dataclass(frozen=True)
class Need:
    """What one setting asks of another. Where that is not met, the first has no effect.

    To give it all the same draws a warning. If it shows that another kind of model was meant, the
    need has a `refusal`, in which {name} is the setting and {arch} the architecture.
    """

    other: str
    is_met: Callable[[Any], object]  # by the other's value
    refusal: str = ""


def _one_of(other: str, *values: object, refusal: str = "") -> Need:
    return Need(other, lambda value: value in values, refusal)


def _design(fits: Callable[[Design], object], refusal: str = "") -> Need:
    return Need("arch", lambda arch: fits(DESIGNS[arch]), refusal)


# Networks
NETWORK = Need("arch", lambda arch: arch != "ngram")
HAS_WEIGHTS = Need(
    "arch", NETWORK.is_met, "--arch {arch} has no weights to start from. Drop --init."
)
LAYERED = Need("arch", lambda arch: arch not in ("ngram", "span"))
STACK_LSTMS = _design(lambda design: design.stack or design.history)
RECURRENT = _design(
    lambda design: not design.transformer, "A Transformer has no recurrent weights. Drop {name}."
)
TRANSFORMER = _design(lambda design: design.transformer, "{name} is a setting of the Transformers.")
GATED = _design(lambda design: design.attention, "{name} is a setting of --arch gated-attention.")
NGRAM = _one_of("arch", "ngram")

# Trees
TREES = _design(lambda design: design.family != "sequential")
ONLY_TREES = Need("arch", TREES.is_met, "--arch {arch} has no trees. Drop the setting {name}.")
ORACLE = _design(lambda design: design.family != "chart" and not design.latent)
ONLY_ORACLE = Need(
    "arch", ORACLE.is_met, "--arch {arch} has its own transition system. Drop the setting {name}."
)
_NO_LIMIT = (
    "{name} is no limit of this transition system. Top-down has max_open and max_streak, in-order "
    "has max_open and max_unary, and bottom-up has max_unary."
)
OPENS = _one_of("transitions", "top-down", "in-order", refusal=_NO_LIMIT)
STREAKS = _one_of("transitions", "top-down", refusal=_NO_LIMIT)
CHAINS = _one_of("transitions", "in-order", "bottom-up", refusal=_NO_LIMIT)
TREEBANK = _one_of("input", "trees")

# Words
WORDS = _one_of("vocabulary", "words")
SUBWORDS = _one_of("vocabulary", "subwords")
SOFTMAX = Need("arch", lambda arch: arch not in ("ngram", "discriminative", "span"))
ONLY_SOFTMAX = Need("arch", SOFTMAX.is_met, "{name} is a setting of networks that predict words.")
CLASSES = _one_of("softmax", "classes", refusal="--clusters is for --softmax classes.")
NEW_WORDS = _one_of("init", None)

# Parsers
_OF_A_PARSER = "--{name} is an input of a parser. Add --arch discriminative."
DISCRIMINATIVE = _one_of("arch", "discriminative", refusal=_OF_A_PARSER)
PARSER = _one_of("arch", "discriminative", "span", refusal=_OF_A_PARSER)
ENCODER = Need("encoder", bool, "{name} is a setting of a pretrained encoder. Add --encoder NAME.")
UNFROZEN = _one_of(
    "freeze_encoder",
    False,
    refusal="A frozen encoder does not learn. Drop {name} or --freeze-encoder.",
)

# The unsupervised RNNG
URNNG = _design(lambda design: design.latent, "{name} is a setting of --arch urnng.")
ELBO = _one_of("supervised", False)

# Guides
_NOT_GUIDABLE = (
    "--language-model guides a generative RNNG that learns from trees, top-down. "
    "Drop --arch and --transitions, or give --init such a model."
)
GUIDABLE = _design(
    lambda design: design.family == "generative" and not design.latent, _NOT_GUIDABLE
)
TOP_DOWN = _one_of("transitions", "top-down", refusal=_NOT_GUIDABLE)
GUIDE = Need("language_model", bool, "{name} is a setting of a guide. Add --language-model ID.")
