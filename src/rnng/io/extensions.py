"""What the extension of a file's name says that it holds."""

import logging
from pathlib import Path
from typing import Literal

from rnng.choices import Input, TableInput
from rnng.io.files import PathLike, plain_name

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

WORKBOOKS = ".xlsx", ".xlsm", ".xlsb", ".ods", ".numbers"
_READ_AS: dict[Input | TableInput, tuple[str, ...]] = {
    "table": (".csv", *_EXTENSIONS["TSV"], ".xls", *WORKBOOKS),
    "trees": (*_EXTENSIONS["bracketed trees"], ".tree", ".trees"),
    "textgrid": (".textgrid",),
    "whisper": (".json",),
}
_WITH_NO_READER = """
    .conllu .conll .conllx .jsonl .ndjson .html .htm .xml .srt .vtt .eaf .cha
    .rtf .doc .docx .odt .pdf .zip .parquet .rds .sav
"""


def extension(path: PathLike | None) -> str:
    return Path(path or "").suffix.lower()


def input_of(path: PathLike) -> Input | TableInput | None:
    """The reader that a name calls for, under any compression. Names such as `.txt` say nothing."""
    suffix = extension(plain_name(path))
    return next((input for input, suffixes in _READ_AS.items() if suffix in suffixes), None)


def has_no_reader(path: PathLike) -> bool:
    """Whether a name is that of a format whose markup would be taken for words."""
    return extension(plain_name(path)) in _WITH_NO_READER.split()


def warn_if_misnamed(path: PathLike | None, content: Content) -> None:
    """Names such as `.txt`, `.out` and `.run1` promise nothing."""
    suffix, fitting = extension(path), _EXTENSIONS[content]
    if suffix in _OF_A_TYPE and suffix not in fitting:
        logger.warning(
            f"{path} will hold {content}, which is not what {suffix} says. "
            f"End its name in {fitting[0]}."
        )
