"""The files of a pretrained language model: in a user's folder, in the cache or on the Hub."""

import json
import logging
import os
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from rnng.errors import RnngError
from rnng.io.files import PathLike
from rnng.io.progress import Bar

logger = logging.getLogger(__name__)

CONFIG = "config.json"
_WEIGHTS = "model.safetensors"
_INDEX = "model.safetensors.index.json"  # names the shards of weights that are in several files
_FAST_TOKENISER = "tokenizer.json"
_OLDER_TOKENISER = "vocab.json", "merges.txt", "tokenizer.model", "spiece.model", "vocab.txt"
_TOKENISER_SETTINGS = "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json"

_HUB_ID = re.compile(r"(?P<repository>(?P<owner>\w[\w.-]*)/\w[\w.-]*)(@(?P<revision>.+))?", re.A)


class HubId(NamedTuple):
    repository: str
    revision: str | None = None

    def __str__(self) -> str:
        return f"{self.repository}@{self.revision}" if self.revision else self.repository


class _HiddenBar(Bar):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs | {"disable": True})


def as_hub_id(model: PathLike) -> HubId | None:
    """`owner/name` is a Hub id unless `owner` exists here, so a slip in a path stays at home.

    With `@revision` it is no slip, and only a folder of that whole name comes first.
    """
    found = _HUB_ID.fullmatch(model) if isinstance(model, str) else None
    if not found or os.path.exists(found[0] if found["revision"] else found["owner"]):
        return None
    return HubId(found["repository"], found["revision"])


def find_in_cache(model: HubId) -> Path | None:
    """The folder of a model that has been downloaded whole. It asks nothing of the network."""
    from huggingface_hub import try_to_load_from_cache

    with hub_errors(model):
        config = try_to_load_from_cache(model.repository, CONFIG, revision=model.revision)
    if not isinstance(config, str):
        return None
    try:
        check_folder(Path(config).parent, str(model))
    except RnngError:
        return None
    return Path(config).parent


def download(model: HubId, check_config: Callable[[Path], object]) -> Path:
    """Fetch the configuration, and if that passes the check, the tokeniser and the weights."""
    from huggingface_hub import HfApi

    folder = fetch(model, [CONFIG])
    check_config(folder)
    with hub_errors(model):
        listing = HfApi().list_repo_tree(model.repository, revision=model.revision)
        sizes = {entry.path: getattr(entry, "size", 0) for entry in listing}
    _check_names(sizes, str(model))
    tokeniser = [_FAST_TOKENISER] if _FAST_TOKENISER in sizes else _OLDER_TOKENISER
    index = [] if _WEIGHTS in sizes else [_INDEX]
    # The weights come last, so that a folder which has them has everything.
    folder = fetch(model, [*tokeniser, *_TOKENISER_SETTINGS, *index])
    weights = [_WEIGHTS] if _WEIGHTS in sizes else _shards(folder, str(model))
    megabytes = sum(sizes.get(name, 0) for name in weights) / 1e6
    logger.info(f"Downloading {model.repository} ({megabytes:,.0f} MB). Later runs use this copy.")
    return fetch(model, weights, progress=True)


def fetch(model: HubId, files: list[str], progress: bool = False) -> Path:
    """The folder in the cache that now holds those of the files that exist."""
    from huggingface_hub import snapshot_download

    with hub_errors(model):
        folder = snapshot_download(
            model.repository,
            revision=model.revision,
            allow_patterns=files,
            tqdm_class=Bar if progress else _HiddenBar,  # type: ignore[arg-type]
        )
    return Path(folder)


@contextmanager
def hub_errors(model: HubId) -> Iterator[None]:
    """Turn what the Hub's client and its HTTP library raise into a line with the remedy."""
    try:
        yield
    except Exception as error:
        raise RnngError(f"{model}: {_explain(error, model)}") from error


def _explain(error: Exception, model: HubId) -> str:
    from huggingface_hub import errors

    if isinstance(error, errors.GatedRepoError):
        return (
            f"this model is gated. Accept its terms at https://huggingface.co/{model.repository}, "
            "and then run `hf auth login`."
        )
    if isinstance(error, errors.RevisionNotFoundError):
        return "the Hugging Face Hub has no such revision. Check what follows the @."
    if isinstance(error, OSError) and error.filename:
        return f"cannot be stored: {error.strerror}. Set HF_HOME to a folder with room."
    # When the Hub fails, the client turns to the cache, and reports only that it is not there.
    answer = getattr(error, "response", getattr(error.__cause__, "response", None))
    status = getattr(answer, "status_code", None)
    if status in (401, 403, 404) or isinstance(error, errors.HFValidationError):
        return (
            "no such folder, and the Hugging Face Hub has no such model. "
            "Check the spelling, or run `hf auth login` if it is private."
        )
    return (
        "is not downloaded yet, and the Hugging Face Hub cannot be reached "
        f"({type(error).__name__}). Run once with a network, or give a folder that holds it."
    )


def check_folder(folder: Path, name: str) -> None:
    """Refuse a folder that lacks the tokeniser, or any of the weights as safetensors."""
    present = {path.name for path in folder.iterdir() if path.is_file()}
    _check_names(present, name)
    if _WEIGHTS not in present and (missing := set(_shards(folder, name)) - present):
        raise RnngError(f"{name}: {min(missing)} is missing. Copy the folder again.")


def _check_names(present: Collection[str], name: str) -> None:
    if _WEIGHTS not in present and _INDEX not in present:
        if any(file.endswith((".bin", ".pt", ".pth", ".ckpt")) for file in present):
            raise RnngError(
                f"{name}: its weights are only a pickle, which can run code and is never loaded. "
                "If you trust it, load it in transformers and call `save_pretrained` on a folder."
            )
        raise RnngError(f"{name}: has no {_WEIGHTS}. Give a model with weights as safetensors.")
    if not any(file in present for file in (_FAST_TOKENISER, *_OLDER_TOKENISER)):
        raise RnngError(f"{name}: has no {_FAST_TOKENISER}. Save the tokeniser beside the weights.")


def _shards(folder: Path, name: str) -> list[str]:
    try:
        shards = sorted(set(json.loads((folder / _INDEX).read_bytes())["weight_map"].values()))
        if shards and all(shard.endswith(".safetensors") for shard in shards):
            return shards
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        pass
    raise RnngError(f"{name}: {_INDEX} does not list safetensors files. Save the model again.")
