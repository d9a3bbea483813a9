"""Listing, describing and importing models. The list needs no PyTorch."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from rnng.api.jobs.opening import ModelSource
from rnng.api.jobs.outputs import Command, claimed
from rnng.choices import TokeniserName
from rnng.io.claims import claim_folder
from rnng.io.files import PathLike
from rnng.named import list_models


@contextmanager
def models(command: Command) -> Iterator[list[dict[str, Any]]]:
    with claimed(command, []):
        yield list_models()


class Described(NamedTuple):
    facts: dict[str, Any]
    rows: list[tuple[str, str]]  # the same, for people to read


@contextmanager
def info(model: ModelSource, command: Command) -> Iterator[Described]:
    from rnng.storage.card import as_rows

    with claimed(command, []):
        facts = model.open().describe()
        yield Described(facts, as_rows(facts))


def import_checkpoint(
    checkpoint: PathLike, out: PathLike, tokeniser: TokeniserName | None, overwrite: bool
) -> None:
    """Convert a checkpoint of rnng-pytorch into a model folder."""
    from rnng.storage import folder, importing
    from rnng.training.run import check_room

    with claim_folder(target := Path(out).expanduser()):
        check_room(target, overwrite)
        source, name = Path(checkpoint).expanduser(), target.resolve().name
        folder.save(importing.import_checkpoint(source, name, tokeniser), target)
        (target / folder.CHECKPOINT).unlink(missing_ok=True)  # or --resume would bring it back
