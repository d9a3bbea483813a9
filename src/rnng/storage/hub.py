"""Finding a model: inside the package, in a folder, or on the Hugging Face Hub."""

import json
from pathlib import Path

from rnng.backbone.download import as_hub_id, fetch, find_in_cache
from rnng.io.files import PathLike
from rnng.named import DEFAULT, NAMED
from rnng.storage import folder


def find_folder(model: PathLike | None) -> Path:
    """That of a model which rnng trained. A folder here comes before a packaged model's name."""
    if model is None:
        return NAMED[DEFAULT].folder
    if model in NAMED and not (Path(model) / folder.CONFIG).exists():
        return NAMED[str(model)].folder
    if not (hub_id := as_hub_id(model)):
        return Path(model).expanduser()
    folder.load_config(fetch(hub_id, [folder.CONFIG]))  # before weights that may be another's
    return fetch(hub_id, list(folder.FILES), progress=True)


def is_pretrained(model: PathLike | None) -> bool:
    """Whether it is a model of `transformers`, rather than one which rnng trained."""
    if model is None:
        return False
    if hub_id := as_hub_id(model):
        place = find_in_cache(hub_id) or fetch(hub_id, [folder.CONFIG])
    else:
        place = Path(model).expanduser()
    try:
        config = json.loads((place / folder.CONFIG).read_bytes())
    except (OSError, ValueError, RecursionError):
        return False  # and loading it will say what is wrong
    return isinstance(config, dict) and "model_type" in config and "format_version" not in config
