"""Opening a causal language model by its Hub id or its folder, running no code and no pickle."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch

from rnng.backbone.download import CONFIG, as_hub_id, check_folder, download, find_in_cache
from rnng.backbone.network import Network
from rnng.backbone.pieces import PieceSplitter
from rnng.backbone.reading import Backbone
from rnng.errors import RnngError, is_out_of_memory, need_extra
from rnng.io.files import PathLike
from rnng.messages import option

# Settings by which `transformers` can be made to fetch code or load other files.
_UNSAFE = "auto_map", "attn_implementation", "experts_implementation", "transformers_weights"


def open_backbone(model: PathLike, device: torch.device | str = "cpu") -> Backbone:
    """`model` is `owner/name`, `owner/name@revision` or a folder. It is downloaded at most once."""
    name = str(model)
    need_extra("pretrained", f"The language model {name}", "transformers")
    if hub_id := as_hub_id(model):
        folder = find_in_cache(hub_id) or download(hub_id, lambda found: _read_config(found, name))
        name, revision = hub_id.repository, folder.name
    else:
        folder, revision = Path(model).expanduser(), None
    config = _read_config(folder, name)
    check_folder(folder, name)
    with _quietly(), _in_one_line(name):
        splitter = _read_tokeniser(folder, config)
        weights = _read_weights(folder, config).to(device)
        if splitter.highest_piece >= len(weights.get_output_embeddings().weight):
            raise RnngError("its tokeniser has pieces that its weights lack. Save them together.")
        network = Network(weights, splitter.starts_word)
    return Backbone(name, revision, network, splitter)


def open_pinned(
    name: str,
    revision: str | None,
    fingerprint: str,
    device: torch.device,
    stand_in: PathLike | None = None,
) -> Backbone:
    """A revision on the Hub cannot change. A folder can, so its weights are checked."""
    if stand_in is None and revision:
        return open_backbone(f"{name}@{revision}", device)
    backbone = open_backbone(Path(stand_in or name), device)
    if backbone.fingerprint != fingerprint:
        when = f"at revision {revision}" if revision else "as it was in training"
        raise RnngError(
            f"{backbone.name} has other weights or another tokeniser than this model was made "
            f"with. Give {option('backbone')} a copy of {name} {when}."
        )
    return backbone


def _read_config(folder: Path, name: str) -> Any:
    from transformers import AutoConfig
    from transformers.models.auto import modeling_auto as known

    try:
        text = (folder / CONFIG).read_bytes()
    except OSError:
        raise RnngError(
            f"{name}: no language model here, as there is no {CONFIG}. "
            "Give a folder, or a Hub id with its owner, such as openai-community/gpt2."
        ) from None
    with _quietly(), _in_one_line(name):
        settings = json.loads(text, object_hook=_without_unsafe)
        kind = settings.get("model_type")
        if kind not in known.CONFIG_MAPPING_NAMES:
            raise RnngError(
                f"transformers has no model of type {kind!r}, and a model's own code is never run. "
                "Upgrade transformers, or choose another model."
            )
        if settings.get("quantization_config"):
            raise RnngError("its weights are quantised. Give the model that it was made from.")
        config = AutoConfig.for_model(**settings)
        is_encoder = kind in known.MODEL_FOR_MASKED_LM_MAPPING_NAMES and not settings.get(
            "is_decoder"
        )
        is_listed = kind in known.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES
        if is_encoder or config.is_encoder_decoder or not is_listed:
            raise RnngError(
                f"a {kind} model is not a causal language model. "
                "Give one that reads from left to right, such as openai-community/gpt2."
            )
    if getattr(config, "activation_function", None) == "gelu_new":
        config.activation_function = "gelu_pytorch_tanh"  # the same function, as one kernel
    return config


def _without_unsafe(settings: dict[str, Any]) -> Any:
    if "__float__" in settings:  # how `transformers` writes infinity
        return float(settings["__float__"])
    return {key: value for key, value in settings.items() if key[:1] != "_" and key not in _UNSAFE}


def _read_tokeniser(folder: Path, config: Any) -> PieceSplitter:
    from transformers import AutoTokenizer

    tokeniser = AutoTokenizer.from_pretrained(
        folder, config=config, trust_remote_code=False, local_files_only=True
    )
    if not tokeniser.is_fast:
        raise RnngError("its tokeniser gives no offsets. Give a model with a tokenizer.json.")
    specials = tokeniser.bos_token_id, tokeniser.eos_token_id, tokeniser.unk_token_id
    return PieceSplitter(tokeniser.backend_tokenizer, *specials)


def _read_weights(folder: Path, config: Any) -> Any:
    from transformers import AutoModelForCausalLM

    model, found = AutoModelForCausalLM.from_pretrained(
        folder,
        config=config,
        dtype=torch.float32,
        use_safetensors=True,
        trust_remote_code=False,
        local_files_only=True,
        output_loading_info=True,
    )
    if missing := found["missing_keys"]:  # which `transformers` would fill at random
        raise RnngError(f"its weights lack {min(missing)}. Give a whole causal language model.")
    return model.requires_grad_(False).eval()


@contextmanager
def _in_one_line(name: str) -> Iterator[None]:
    try:
        yield
    except RnngError as error:
        raise RnngError(f"{name}: {error}") from None
    except Exception as error:  # each tokeniser and model has errors of its own
        if is_out_of_memory(error):
            raise RnngError(f"{name}: out of memory. Choose a smaller model.") from None
        reason = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        raise RnngError(f"{name}: cannot be loaded: {reason}. Check its files.") from error


@contextmanager
def _quietly() -> Iterator[None]:
    """Silence `transformers` for a while, and leave it as the user's program had set it."""
    from transformers.utils import logging

    level, has_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity(logging.CRITICAL)
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if has_bars:
            logging.enable_progress_bar()
