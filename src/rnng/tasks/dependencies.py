"""Dependencies of trees, with heads by rule or by a model's attention."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from rnng.dependencies.conllu import read_conllu, write_conllu
from rnng.dependencies.convert import Arc, convert
from rnng.dependencies.heads import HeadRules, load_rules
from rnng.errors import RnngError
from rnng.io.files import PathLike, as_list
from rnng.messages import option
from rnng.metrics.attachment import check_alignment, score_attachments
from rnng.trees.tree import Tree

if TYPE_CHECKING:
    from rnng.models.bundle import Bundle

Converter = Callable[[Tree], list[Arc]]
Scoring = Callable[[Iterable[Tree | None]], dict[str, float]]


def converter(heads: PathLike | None, bundle: "Bundle | None" = None) -> Converter:
    """`heads` is `attention`, or the name or file of some rules; by default the content words'."""
    if heads != "attention":
        rules = load_rules(heads) if heads else _content_rules()
        return lambda tree: convert(tree, rules)
    if bundle is None:
        raise RnngError(
            f"{option('heads', 'attention')} needs a model. Use `rnng parse` or `rnng evaluate`."
        )
    from rnng.analysis.attention import most_attended  # only these need PyTorch
    from rnng.analysis.phrases import compose, composer

    network = composer(bundle, attention=True)
    return lambda tree: convert(tree, list(map(most_attended, next(compose(network, [tree])))))


@cache
def _content_rules() -> HeadRules:
    return load_rules("content")


def as_conllu(trees: Iterable[Tree], to_arcs: Converter) -> Iterator[str]:
    return (write_conllu(tree, to_arcs(tree), number) for number, tree in enumerate(trees, 1))


def conllu_text(trees: Tree | Iterable[Tree], to_arcs: Converter) -> str:
    return "".join(f"{sentence}\n" for sentence in as_conllu(as_list(trees), to_arcs))


def attachment(path: PathLike, encoding: str, gold: Sequence[Tree], to_arcs: Converter) -> Scoring:
    """Check now that the file holds these sentences, and score their parses later."""
    sentences = read_conllu(path, encoding)
    check_alignment(sentences, [tree.words() for tree in gold], path)
    return lambda trees: score_attachments(sentences, [to_arcs(t) if t else None for t in trees])
