"""How well raw text is split into sentences and into tokens, by the F1 of exact matches.

Sentences are those of GUM, whose `# text` lines are joined again document by document. Tokens are
GUM's, and those of Chinese and Japanese treebanks, whose words are joined with no spaces.
"""

import argparse
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib import import_module
from importlib.metadata import version
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import rnng
from rnng.choices import MAX_TOKENS
from rnng.dependencies.conllu import read_conllu
from rnng.text.languages import Tokeniser, tokenise
from rnng.text.prose import ends_in_stop, from_prose

RESULTS = Path(__file__).parent / "results" / "splitting.json"
UNSPACED: dict[str, tuple[str, Tokeniser]] = {
    "MCTB": ("mctb_zh/test.mrg", "chinese"),
    "Sinica": ("sinica/test.txt", "chinese"),
    "Keyaki": ("keyaki/test.psd", "japanese"),
}

Parts = Sequence[str]  # the sentences of a text, or the tokens of a sentence
Splitter = Callable[[str], Parts]


def ends(parts: Parts) -> list[int]:
    """Where each part ends, in characters other than white space."""
    sizes = (len("".join(part.split())) for part in parts)
    return list(accumulate(size for size in sizes if size))


def boundaries(parts: Parts) -> set[int]:
    """The end of a text is given, and so is not scored."""
    return set(ends(parts)[:-1])


def spans(parts: Parts) -> set[tuple[int, int]]:
    return set(pairwise([0, *ends(parts)]))


def score(pairs: Iterable[tuple[set, set]]) -> dict[str, float]:
    """From the gold and the found items of each text."""
    counts = [(len(gold & found), len(gold), len(found)) for gold, found in pairs]
    matched, gold, found = map(sum, zip(*counts, strict=True))
    return {"gold": gold, "f1": round(200 * matched / (gold + found), 2)}


def read_documents(conllu: Path) -> list[list[str]]:
    documents = re.split("^# newdoc", conllu.read_text("utf-8"), flags=re.MULTILINE)
    found = (re.findall("^# text = (.*)", document, re.MULTILINE) for document in documents)
    return [sentences for sentences in found if sentences]


def paragraphs(documents: Iterable[Parts]) -> Iterator[Parts]:
    """The documents, cut after each sentence that has no stop, as a blank line would cut them."""
    for sentences in documents:
        cuts = [n for n, sentence in enumerate(sentences, 1) if not ends_in_stop(sentence)]
        for start, stop in pairwise(sorted({0, *cuts, len(sentences)})):
            yield sentences[start:stop]


def split_sentences(text: str) -> Parts:
    sentences = from_prose([(1, text)], "GUM", "english", MAX_TOKENS)
    return ["".join(token.text for token in sentence.tokens) for sentence in sentences]


def other_splitter(name: str) -> Splitter:
    library = import_module(name)
    if name == "pysbd":
        return library.Segmenter(language="en", clean=False).segment
    return lambda text: list(library.segment("en", text))


def score_sentences(split: Splitter, texts: Iterable[Parts]) -> dict[str, float]:
    return score((boundaries(gold), boundaries(split(" ".join(gold)))) for gold in texts)


def score_tokens(tokeniser: Tokeniser, lines: Iterable[tuple[str, Parts]]) -> dict[str, Any]:
    return {"tokeniser": tokeniser} | score(
        (spans(gold), spans([token.text for token in tokenise(line, tokeniser)]))
        for line, gold in lines
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds gum/, mctb_zh/, sinica/ and keyaki/")
    parser.add_argument("--compare", nargs="+", choices=["pysbd", "sentencex"], default=[])
    parser.add_argument("--output", type=Path, default=RESULTS)
    arguments = parser.parse_args()

    gum = arguments.data / "gum" / "test.conllu"
    documents = read_documents(gum)
    splitters = {"rnng": split_sentences}
    splitters |= {f"{name} {version(name)}": other_splitter(name) for name in arguments.compare}
    sentences = {
        name: {
            "documents": score_sentences(split, documents),
            "paragraphs": score_sentences(split, paragraphs(documents)),
        }
        for name, split in splitters.items()
    }

    lines = [line for document in documents for line in document]
    words = [sentence.words for sentence in read_conllu(gum)]
    tokens = {"GUM": score_tokens("english", zip(lines, words, strict=True))}
    for name, (file, tokeniser) in UNSPACED.items():
        trees = rnng.read_trees(arguments.data / file, drop_traces=name == "Keyaki")
        tokens[name] = score_tokens(tokeniser, (("".join(t.words()), t.words()) for t in trees))

    figures = json.dumps({"sentences": sentences, "tokens": tokens}, indent=1)
    arguments.output.write_text(figures + "\n", encoding="utf-8")
    print(figures)


if __name__ == "__main__":
    main()
