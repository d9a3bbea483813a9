"""Finding a model: inside the package, in a folder, or on the Hugging Face Hub."""

import re
from pathlib import Path

from rnng.errors import RnngError
from rnng.files import PathLike
from rnng.progress import Bar
from rnng.storage import folder

PACKAGED = Path(__file__).parents[1] / "packaged" / "english"

_HUB_ID = re.compile(r"(?P<repository>(?P<owner>\w[\w.-]*)/\w[\w.-]*)(@(?P<revision>.+))?", re.A)


def find_folder(model: PathLike | None) -> Path:
    """`owner/name` is a Hub id unless `owner` exists here, so a slip in a path stays at home."""
    if model is None:
        return PACKAGED
    found = _HUB_ID.fullmatch(model) if isinstance(model, str) else None
    if not found or Path(found["owner"]).exists():
        return Path(model).expanduser()
    folder.load_config(_download(found, [folder.CONFIG]))  # before weights that may be another's
    return _download(found, list(folder.FILES))


def _download(name: re.Match[str], files: list[str]) -> Path:
    from huggingface_hub import snapshot_download

    try:
        fetched = snapshot_download(
            name["repository"],
            revision=name["revision"],
            allow_patterns=files,
            tqdm_class=Bar,  # type: ignore[arg-type]
        )
    except Exception as error:  # the client's own errors, and those of its HTTP library
        raise RnngError(
            f"{name[0]}: no such folder, and the Hugging Face Hub gave no model "
            f"({type(error).__name__}). Check the name, the network and `hf auth login`."
        ) from error
    return Path(fetched)
