"""The command that converts a model trained with rnng-pytorch."""

import logging
from typing import get_args

import click

from rnng.choices import TokeniserName
from rnng.cli import options

logger = logging.getLogger(__name__)


@click.command("import")
@click.argument("checkpoint", type=options.PATH)
@options.new_folder
@click.option(
    "--tokeniser",
    type=click.Choice(get_args(TokeniserName)),
    help="How the model splits raw text.  [default: guessed from its vocabulary]",
)
@click.option("--overwrite", is_flag=True, help="Replace the model in DIR.")
@options.quiet
def import_(checkpoint: str, out: str, tokeniser: TokeniserName | None, overwrite: bool) -> None:
    """Convert a checkpoint of rnng-pytorch into a model folder.

    It may be top-down or in-order, with words or subwords, but must have LSTM composition.
    No code from the file is run.
    """
    from rnng.api.jobs.folders import import_checkpoint

    import_checkpoint(checkpoint, out, tokeniser, overwrite)
    logger.info(f"Imported {checkpoint} into {out}.")
