"""The values that options can take, and which go together. Quick to import, for `--help`."""

from typing import Any, Literal, NamedTuple, get_args

Architecture = Literal[
    "stack-only",
    "full",
    "no-history",
    "no-buffer",
    "no-stack",
    "gated-attention",
    "discriminative",
    "span",
    "urnng",
    "transformer-grammar",
    "transformer-trees",
    "transformer-words",
    "lstm",
    "ngram",
]
Size = Literal["tiny", "small", "base"]
Transitions = Literal["top-down", "in-order", "bottom-up"]
Softmax = Literal["full", "classes"]
Precision = Literal["float32", "bfloat16"]
ScoringPrecision = Literal[Precision, "int8"]  # which only a frozen language model can use
VocabularyKind = Literal["words", "subwords"]
Unspaced = Literal["chinese", "japanese"]
TokeniserName = Literal[
    "english", "english-whole-hyphens", "chinese", "japanese", "punctuation", "spaces"
]
Search = Literal["beam", "particles", "importance", "greedy"]
Preset = Literal["quick", "default", "careful", "plain"]
TextInput = Literal["lines", "tokens", "prose"]  # which Python's strings may hold too
Input = Literal[TextInput, "trees"]
LINE_INPUTS = "lines", "tokens"  # in these, each line is a sentence
Context = Literal["sentence", "text"]  # what a word is conditioned on
Rows = Literal["auto", "words", "tokens", "sentences"]  # what a row of a user's table holds
Quoting = Literal["auto", "quoted", "none"]
PairLayout = Literal["columns", "labelled", "good-first", "bad-first"]  # of minimal pairs
Combining = Literal["sum", "last", "any"]  # how the tokens of one row are put together
PictureFormat = Literal["png", "svg", "pdf"]
TableInput = Literal["table", "ibex", "textgrid", "whisper"]  # rows, which come back with measures
TABLE_LAYOUT = (
    *("column", "group", "sentence", "position", "context_column", "rows"),
    *("punctuated", "pause", "skip", "separator", "lowercase"),
)
TrainingInput = Literal["trees", "lines", "tokens"]
Unit = Literal["bits", "nats"]
Family = Literal["generative", "discriminative", "chart", "sequential"]

INPUT_HELP: dict[Input | TableInput, str] = {
    "lines": "one raw sentence a line",
    "tokens": "the same, split at spaces only",
    "prose": "running text",
    "trees": "a treebank's words",
    "table": "your rows",
    "ibex": "Ibex's or PCIbex's results",
    "textgrid": "Praat's timed words",
    "whisper": "Whisper's timed words",
}
NOTATIONS = ("ptb", "json", "pretty", "svg", "conllu")
TRANSITION_NAMES = (*get_args(Transitions), "left-corner")

MAX_TOKENS = 500
MAX_RAW_WORDS = 100  # in a sentence of raw text that is labelled
MAX_LENGTH = 100  # of a sample
MAX_COUNT = 1_000_000  # of samples
MAX_PARSES = 10_000  # of one sentence
MAX_BEAM = 100_000
MAX_PARTICLES = 10_000_000
MAX_POINTS = 20_000  # on a map of phrases
WORD_BEAM_SHARE = 2 / 3  # of the plain beam
MARGIN = 1.0
FORECAST_STATES = 400_000  # that a forecast is taught from
MAX_FORECAST_STATES = 4_000_000  # each takes about 2 kB
FORECAST_MARGIN = -0.6  # its estimate is of all a hypothesis's descendants together
THRESHOLD, GO_BACK = 7.0, 5  # nats and words, for a model that states none of its own
RERANK = 10  # trees, for a generator that holds a parser
PARTICLES = 2000
SAMPLES = 100
EXPONENT = 0.8
RESAMPLES, MIN_RESAMPLES, MAX_RESAMPLES = 10_000, 100, 100_000  # of the bootstrap
SPAN_EXPONENT = 0.5  # for the trees of an inference network


def by_usual_name(transitions: Any) -> Any:
    return "in-order" if transitions == "left-corner" else transitions


class Design(NamedTuple):
    """An architecture's family, and the encoders whose summaries make its state."""

    family: Family
    stack: bool = False
    buffer: bool = False
    history: bool = False
    attention: bool = False  # how the stack's phrases are composed
    latent: bool = False  # its trees are binary, and an inference network proposes them
    transformer: Literal["", "causal", "grammar"] = ""  # in place of the LSTMs

    @property
    def abilities(self) -> "dict[Task, tuple[Search, ...]]":
        return ABILITIES["latent" if self.latent else self.family]


DESIGNS: dict[Architecture, Design] = {
    "stack-only": Design("generative", stack=True),
    "full": Design("generative", stack=True, buffer=True, history=True),
    "no-history": Design("generative", stack=True, buffer=True),
    "no-buffer": Design("generative", stack=True, history=True),
    "no-stack": Design("generative", buffer=True, history=True),
    "gated-attention": Design("generative", stack=True, attention=True),
    "discriminative": Design("discriminative", stack=True, buffer=True, history=True),
    "span": Design("chart"),
    "urnng": Design("generative", stack=True, latent=True),
    "transformer-grammar": Design("generative", transformer="grammar"),
    "transformer-trees": Design("generative", transformer="causal"),
    "transformer-words": Design("sequential", transformer="causal"),
    "lstm": Design("sequential"),
    "ngram": Design("sequential"),
}

Task = Literal["parse", "surprisal", "predict", "sample", "evaluate", "rescore", "propose"]

ABILITIES: dict[Family | Literal["latent"], dict[Task, tuple[Search, ...]]] = {
    "generative": {
        "parse": ("beam", "particles", "importance"),
        "evaluate": ("beam", "particles", "importance"),
        "surprisal": ("beam", "particles"),
        "predict": ("beam", "particles"),
        "sample": ("beam", "particles"),
        "rescore": (),
    },
    "latent": {
        "parse": ("greedy", "beam", "particles"),
        "evaluate": ("importance", "beam", "particles"),
        "surprisal": ("beam", "particles"),
        "predict": ("beam", "particles"),
        "sample": ("beam", "particles"),
    },
    "discriminative": {
        "parse": ("greedy", "beam"),
        "evaluate": ("greedy", "beam"),
        "rescore": (),
        "propose": (),
    },
    "chart": {"parse": (), "evaluate": ()},
    "sequential": {"evaluate": (), "surprisal": (), "predict": (), "sample": ()},
}
"""What each family can do, and with which searches; the first is the default."""

WITH_OWN_PARSER: dict[Task, tuple[Search, ...]] = ABILITIES["generative"] | {
    "parse": ("beam", "particles", "importance", "greedy"),
    "evaluate": ("beam", "particles", "importance", "greedy"),
    "propose": (),
}
"""What a generator can do if its folder holds a parser too."""
