"""The command that converts a model trained with rnng-pytorch."""

import logging
from pathlib import Path

import click

from rnng.cli import options
from rnng.errors import RnngError

logger = logging.getLogger(__name__)


@click.command("import")
@click.argument("checkpoint", type=Path)
@click.option("--out", required=True, type=Path, metavar="DIR", help="The model folder to make.")
@click.option("--overwrite", is_flag=True, help="Replace the model in DIR.")
@options.quiet
def import_(checkpoint: Path, out: Path, overwrite: bool) -> None:
    """Convert a checkpoint of rnng-pytorch into a model folder."""
    from rnng.models import folder
    from rnng.models.importing import import_checkpoint
    from rnng.training.checkpoint import CHECKPOINT

    out = out.expanduser()
    if out.exists() and not out.is_dir():
        raise RnngError(f"{out} is a file. Give a folder as --out.")
    present = [name for name in (CHECKPOINT, *folder.FILES) if (out / name).exists()]
    if present and not overwrite:
        raise RnngError(f"{out} already holds {present[0]}. Give another --out, or --overwrite.")
    bundle = import_checkpoint(checkpoint.expanduser(), out.resolve().name)
    folder.save(bundle, out)
    (out / CHECKPOINT).unlink(missing_ok=True)  # or --resume would bring the replaced model back
    logger.info(f"Imported {checkpoint} into {out}.")


COMMANDS = [import_]
