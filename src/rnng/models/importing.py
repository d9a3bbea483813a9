"""Checkpoints of rnng-pytorch (Noji and Oseki, 2021), read as plain data."""

import pickle
import re
from collections.abc import Mapping
from itertools import chain, repeat
from pathlib import Path
from typing import Any

import torch

from rnng.errors import RnngError
from rnng.models.bundle import Bundle
from rnng.models.config import About, Config, ModelConfig, TrainingConfig
from rnng.models.imported_weights import convert_weights
from rnng.models.lexicon import Lexicon
from rnng.text.imported import Conventions
from rnng.text.languages import choose_tokeniser
from rnng.trees.tree import NO_TAG, Leaf

_CLASSES = (
    "data.Vocabulary",
    "action_dict.TopDownActionDict",
    # These are read only so that their checkpoints can be refused for what they are.
    "action_dict.InOrderActionDict",
    "data.SentencePieceVocabulary",
    "sentencepiece.SentencePieceProcessor",
)
_REMEDY = "Give a file saved by rnng-pytorch's train.py."


class _StandIn:
    """Takes the place of a pickled object, and only holds its state."""

    def __setstate__(self, state: Any) -> None:
        self.state = state


def import_checkpoint(path: Path, name: str) -> Bundle:
    """The same network as a stack-only generator with a full softmax and no tagger."""
    checkpoint = _read(path)
    try:
        kind = _unsupported(checkpoint)
        if not kind:
            return _convert(checkpoint, About(name=name, notes=_notes(path)))
    except (AttributeError, LookupError, RuntimeError, TypeError, ValueError):
        raise RnngError(f"{path}: not a whole rnng-pytorch checkpoint. {_REMEDY}") from None
    raise RnngError(
        f"{path}: this model has {kind}. Only a top-down model with LSTM composition and "
        "a word vocabulary can be imported; train others anew with `rnng train`."
    )


def _read(path: Path) -> Any:
    """Unpickle tensors, containers and stand-ins. Nothing that the file names is imported."""
    stand_ins: list[Any] = [(type(name, (_StandIn,), {}), name) for name in _CLASSES]
    with path.open("rb") as stream, torch.serialization.safe_globals(stand_ins):
        try:
            return torch.load(stream, map_location="cpu", weights_only=True)
        except MemoryError:
            raise
        except Exception as error:  # damaged bytes can raise nearly anything
            named = re.search(r"GLOBAL (\S+)", str(error))
            if named and isinstance(error, pickle.UnpicklingError):
                problem = f"it names {named[1]}, and importing runs no code from a file"
            else:
                problem = "it is truncated, damaged or not a checkpoint"
            raise RnngError(f"{path}: {problem}. {_REMEDY}") from None


def _unsupported(checkpoint: Mapping[str, Any]) -> str:
    arguments = checkpoint["args"]
    kinds = {
        "in-order transitions": arguments["strategy"] != "top_down",
        "attention composition": arguments["composition"] != "lstm",
        "a subword vocabulary": checkpoint["vocab"].state["unkmethod"] == "subword",
    }
    return " and ".join(kind for kind, present in kinds.items() if present)


def _convert(checkpoint: Mapping[str, Any], about: About) -> Bundle:
    arguments, vocabulary = checkpoint["args"], checkpoint["vocab"].state
    # A symbol that is listed twice was only ever read through `w2i`. Row 0 is the padding.
    rows = {symbol: row for symbol, row in vocabulary["w2i"].items() if row}
    counts = {symbol: vocabulary["w2c"].get(symbol, 0) for symbol in rows}
    lexicon = Lexicon(
        words=counts,
        class_sizes=(len(counts),),
        labels=checkpoint["action_dict"].state["nonterminals"],
        imported=_conventions(vocabulary, checkpoint["prepro_args"]),
    )
    leaves = chain.from_iterable(repeat(Leaf(NO_TAG, word), n) for word, n in counts.items())
    model = ModelConfig(
        softmax="full",
        width=max(arguments["w_dim"], arguments["h_dim"]),
        layers=arguments["num_layers"],
        dropout=arguments["dropout"],
        tokeniser=choose_tokeniser(leaves),
    )
    # The checkpoint holds the number of the epoch to come.
    training = TrainingConfig(epochs=max(checkpoint.get("epoch", 1) - 1, 1))
    bundle = Bundle(Config(model=model, training=training, about=about), lexicon)
    weights = convert_weights(checkpoint["model_state_dict"], list(rows.values()), model)
    bundle.network.load_state_dict(weights | {"hints": bundle.network.hints})  # which stay 0
    return bundle.eval()


def _conventions(vocabulary: Mapping[str, Any], preparation: Mapping[str, Any]) -> Conventions:
    classes = tuple(vocabulary["specials"])
    # berkeleyrule2 makes no <unk>, and rnng-pytorch stops at a word whose class it lacks.
    broadest = min(sorted(classes), key=len)
    return Conventions(
        scheme=vocabulary["unkmethod"],
        classes=classes,
        last_resort="<unk>" if "<unk>" in vocabulary["w2i"] else broadest,
        lowercase=preparation.get("lowercase", False),
        replace_numbers=preparation.get("replace_num", False),
    )


def _notes(path: Path) -> str:
    return (
        f"Imported from {path.name}, a checkpoint of rnng-pytorch, which does not record the size "
        f"of its treebank. The model has no tagger, so every tag is {NO_TAG}."
    )
