"""Training, from Python."""

from pathlib import Path
from typing import Any

from rnng.api.model import Model, load
from rnng.errors import need_extra
from rnng.files import PathLike
from rnng.runtime.devices import choose_device, enough_memory
from rnng.training.corpus import Paths
from rnng.training.run import Request, run
from rnng.training.settings import read_settings


def train(
    treebank: Paths,
    *,
    out: PathLike,
    dev: Paths | None = None,
    config: PathLike | None = None,
    resume: bool = False,
    overwrite: bool = False,
    encoding: str = "utf-8",
    device: str = "auto",
    tensorboard: PathLike | None = None,
    **settings: Any,
) -> Model:
    """Train on treebank files or folders, save the best model in `out`, and return it.

    `settings`, such as `size="small"` or `epochs=5`, take precedence over the TOML file `config`.
    """
    train_into(
        out, treebank, dev, config, resume, overwrite, encoding, device, tensorboard, **settings
    )
    return load(Path(out), device=device)


def train_into(
    out: PathLike,
    treebank: Paths,
    dev: Paths | None,
    config: PathLike | None,
    resume: bool,
    overwrite: bool,
    encoding: str,
    device: str,
    tensorboard: PathLike | None,
    **settings: Any,
) -> None:
    """`train`, less opening the result, which on several machines only the first one has."""
    given = {name: value for name, value in settings.items() if value is not None}
    given = ({} if config is None else read_settings(config)) | given
    if tensorboard is not None:
        need_extra("tensorboard", "--tensorboard", "tensorboard")
    request = Request(treebank, dev, Path(out).expanduser(), given, resume, overwrite, encoding)
    with enough_memory("Lower --batch-size or --size. The last checkpoint is intact."):
        logs = None if tensorboard is None else Path(tensorboard).expanduser()
        run(request, choose_device(str(device)), logs)
