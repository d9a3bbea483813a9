"""Checkpoints of rnng-pytorch (Noji and Oseki, 2021), read as plain data."""

import base64
import pickle
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import torch

from rnng.choices import TokeniserName
from rnng.errors import RnngError
from rnng.models.bundle import Bundle
from rnng.models.lexicon import Lexicon
from rnng.settings.config import About, Config
from rnng.settings.schema import Settings
from rnng.storage.imported_weights import convert_weights
from rnng.text.imported import Conventions
from rnng.text.imported_pieces import guess_tokeniser, marks_word_ends, open_model, usable_pieces
from rnng.text.languages import choose_tokeniser
from rnng.trees.tree import NO_TAG

_CLASSES = (
    "data.Vocabulary",
    "action_dict.TopDownActionDict",
    "action_dict.InOrderActionDict",
    "data.SentencePieceVocabulary",
    "sentencepiece.SentencePieceProcessor",
    "builtins.int",  # a SentencePieceProcessor keeps this type as a setting
)
_REMEDY = "Give a file saved by rnng-pytorch's train.py."
# A checkpoint does not record its trees' longest chain. rnng-pytorch's search stops at 3, but it
# trains on longer ones, and a tree beyond the limit could not be scored here.
_MAX_UNARY = 6


class _StandIn:
    """Takes the place of a pickled object, and only holds its state."""

    def __setstate__(self, state: Any) -> None:
        self.state = state


class _Words(NamedTuple):
    lexicon: Lexicon
    rows: list[int]  # of its words, in the checkpoint's weights
    tokeniser: TokeniserName


def import_checkpoint(path: Path, name: str, tokeniser: TokeniserName | None = None) -> Bundle:
    """The same network as a stack-only generator with a full softmax and no tagger."""
    checkpoint = _read(path)
    try:
        kind = _unsupported(checkpoint)
        if not kind:
            return _convert(checkpoint, About(name=name, notes=_notes(path)), tokeniser)
    except (AttributeError, LookupError, RuntimeError, TypeError, ValueError):
        raise RnngError(f"{path}: not a whole rnng-pytorch checkpoint. {_REMEDY}") from None
    raise RnngError(
        f"{path}: this model has {kind}, which cannot be imported. Train anew with `rnng train`."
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
    arguments, vocabulary = checkpoint["args"], checkpoint["vocab"].state
    in_pieces = vocabulary["unkmethod"] == "subword"
    older_in_order = arguments["strategy"] == "in_order" and not arguments.get("fixed_stack")
    kinds = {
        "attention composition": arguments["composition"] != "lstm",
        # Its stack LSTM reads a label and then the first child again.
        "a swapped in-order stack (neither --fixed_stack nor --not_swap_in_order_stack)": (
            older_in_order and not arguments.get("not_swap_in_order_stack")
        ),
        # Its phrases adopt only the last piece of their first word.
        "in-order subwords without --fixed_stack": older_in_order and in_pieces,
        "a SentencePiece model that does not mark the ends of words": (
            in_pieces and not marks_word_ends(open_model(_piece_model(vocabulary)))
        ),
    }
    return " and ".join(kind for kind, present in kinds.items() if present)


def _convert(
    checkpoint: Mapping[str, Any], about: About, tokeniser: TokeniserName | None
) -> Bundle:
    arguments, vocabulary = checkpoint["args"], checkpoint["vocab"].state
    labels = checkpoint["action_dict"].state["nonterminals"]
    in_pieces = vocabulary["unkmethod"] == "subword"
    lexicon, rows, guessed = (
        _pieces(_piece_model(vocabulary), labels)
        if in_pieces
        else _whole_words(vocabulary, checkpoint["prepro_args"], labels)
    )
    epochs = max(checkpoint.get("epoch", 1) - 1, 1)  # it holds the number of the epoch to come
    settings = Settings(
        transitions=arguments["strategy"].replace("_", "-"),
        max_unary=_MAX_UNARY,
        softmax="full",
        vocabulary="subwords" if in_pieces else "words",
        width=max(arguments["w_dim"], arguments["h_dim"]),
        layers=arguments["num_layers"],
        dropout=arguments["dropout"],
        tokeniser=tokeniser or guessed,
        epochs=epochs,
    ).pruned()
    bundle = Bundle(Config(settings=settings, about=about), lexicon)
    bundle.annotate(epoch=settings.epochs)
    weights = convert_weights(checkpoint["model_state_dict"], rows, settings)
    no_look_ahead = {"look_ahead_table": bundle.network.look_ahead_table}
    bundle.network.load_state_dict(weights | no_look_ahead)
    return bundle.eval()


def _whole_words(
    vocabulary: Mapping[str, Any], preparation: Mapping[str, Any], labels: tuple[str, ...]
) -> _Words:
    # A symbol that is listed twice was only ever read through `w2i`. Row 0 is the padding.
    rows = {symbol: row for symbol, row in vocabulary["w2i"].items() if row}
    counts = {symbol: vocabulary["w2c"].get(symbol, 0) for symbol in rows}
    lexicon = Lexicon(
        words=counts,
        class_sizes=(len(counts),),
        labels=labels,
        imported=_conventions(vocabulary, preparation),
    )
    return _Words(lexicon, list(rows.values()), choose_tokeniser(counts))


def _piece_model(vocabulary: Mapping[str, Any]) -> bytes:
    """SentencePiece pickles its model alone or, in later versions, among its settings."""
    state = vocabulary["sp"].state
    proto: bytes = state["model_proto"] if isinstance(state, dict) else state
    return proto


def _pieces(proto: bytes, labels: tuple[str, ...]) -> _Words:
    """With subwords, rnng-pytorch keeps no counts, and ignores --lowercase and --replace_num."""
    rows = usable_pieces(open_model(proto))
    lexicon = Lexicon(
        words=dict.fromkeys(rows, 0),
        class_sizes=(len(rows),),
        labels=labels,
        imported_subword_model=base64.b64encode(proto).decode(),
    )
    return _Words(lexicon, list(rows.values()), guess_tokeniser(list(rows)))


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
