"""Keep the part of the Keyaki treebank from which a permissively licensed model may learn.

    python recipes/prepare_keyaki.py SOURCE_DIR OUT_DIR

Reads train.psd and dev.psd, and writes train.mrg and dev.mrg, normalised, one tree a line. The
documents that documents.tsv gives a share-alike licence are left out. So are the readings that
some words carry, as in 緩（ゆる）い, which were printed beside the text and are no part of it.
"""

import csv
from pathlib import Path

import click
import regex

from rnng.io.files import read_lines
from rnng.io.saving import write_atomically
from rnng.trees.normalise import normalise
from rnng.trees.tree import Leaf, Tree, parse_brackets

READING = regex.compile(r"(?<=\p{Han})（[\p{Hiragana}\p{Katakana}ー]+）")


def share_alike_trees(documents: Path, split: str) -> set[int]:
    """Their places in the split's file, from 0."""
    with documents.open(encoding="utf-8") as lines:
        return {
            int(row["first_tree"]) + offset
            for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
            if row["split"] == split and regex.search("Share-?Alike", row["text_terms"])
            for offset in range(int(row["trees"]))
        }


def without_readings(tree: Tree) -> Tree:
    return tree.with_leaves([Leaf(one.tag, READING.sub("", one.word)) for one in tree.leaves()])


@click.command(help="Write Keyaki's train and dev trees, without the share-alike documents.")
@click.argument("source_dir", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("out_dir", type=click.Path(file_okay=False, path_type=Path))
def main(source_dir: Path, out_dir: Path) -> None:
    out_dir.mkdir(parents=True, exist_ok=True)
    for split in "train", "dev":
        source, target = source_dir / f"{split}.psd", out_dir / f"{split}.mrg"
        left_out = share_alike_trees(source_dir / "documents.tsv", split)
        trees = (
            normalise(raw, drop_traces=True)
            for place, (_, raw) in enumerate(parse_brackets(read_lines(source), source))
            if place not in left_out
        )
        lines = [f"{without_readings(tree)}\n" for tree in trees if tree]
        write_atomically(target, "".join(lines).encode())
        click.echo(f"{target}: {len(lines):,} trees", err=True)


if __name__ == "__main__":
    main()
