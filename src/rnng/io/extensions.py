"""What the extension of an output's name promises."""

import logging
from pathlib import Path
from typing import Literal

from rnng.io.files import PathLike

logger = logging.getLogger(__name__)

Content = Literal[
    "plain text", "bracketed trees", "CoNLL-U", "HTML", "JSON", "Markdown", "SVG", "TSV"
]

_EXTENSIONS: dict[Content, tuple[str, ...]] = {
    "plain text": (".txt",),
    "bracketed trees": (".mrg", ".ptb", ".penn", ".psd"),
    "CoNLL-U": (".conllu", ".conll"),
    "HTML": (".html", ".htm"),
    "JSON": (".json", ".jsonl", ".ndjson"),
    "Markdown": (".md", ".markdown"),
    "SVG": (".svg", ".xml"),
    "TSV": (".tsv", ".tab"),
}
_OTHERS = """
    .csv .xlsx .xls .xlsb .xlsm .ods .numbers .rds .rda .rdata .sav .dta .mat .parquet .feather
    .arrow .h5 .hdf5 .npy .npz .pkl .pickle .pt .db .sqlite .yaml .yml .toml .textgrid .ipynb
    .png .jpg .jpeg .gif .tif .tiff .webp .pdf .eps .ps .dot .doc .docx .odt .rtf .pptx .tex .bib
    .gz .bz2 .xz .zst .zip .tar .7z
"""
_OF_A_TYPE = {*_OTHERS.split(), *(one for some in _EXTENSIONS.values() for one in some)} - {".txt"}


def extension(path: PathLike | None) -> str:
    return Path(path or "").suffix.lower()


def warn_if_misnamed(path: PathLike | None, content: Content) -> None:
    """Names such as `.txt`, `.out` and `.run1` promise nothing."""
    suffix, fitting = extension(path), _EXTENSIONS[content]
    if suffix in _OF_A_TYPE and suffix not in fitting:
        logger.warning(
            f"{path} will hold {content}, which is not what {suffix} says. "
            f"End its name in {fitting[0]}."
        )
