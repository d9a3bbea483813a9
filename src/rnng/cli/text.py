"""The commands that put text through a model."""

import json
from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import click

from rnng import choices
from rnng.cli import notations, options
from rnng.cli.output import (
    check_destination,
    drawing_width,
    write_json,
    write_json_of,
    write_lines,
)
from rnng.cli.source import Source
from rnng.errors import RnngError
from rnng.io.saving import at_once
from rnng.runtime.parallel import joined

if TYPE_CHECKING:
    from rnng.lm.language_model import SentenceResult
    from rnng.tasks.dependencies import Converter
    from rnng.trees.tree import Tree


@click.command()
@options.text()
@notations.option()
@click.option(
    "--nbest",
    type=click.IntRange(1, choices.MAX_PARSES),
    help="Print up to so many trees, with scores.",
)
@options.heads
@options.model
@options.search
@options.output
def parse(
    notation: str | None,
    nbest: int | None,
    heads: str | None,
    output: str | None,
    as_json: bool,
    **rest: Any,
) -> None:
    """Print each sentence's tree."""
    from rnng.io.progress import printing_to, tracked
    from rnng.lm.reader import Reader
    from rnng.tasks.dependencies import converter
    from rnng.trees.svg import svg_page

    source = Source.take(rest)
    notation = notations.choose(notation, output, as_json) or "ptb"
    options.check_dependencies(heads, notation, as_json)
    is_list = notation == "ptb" and nbest is not None
    check_destination(
        output, [source.path, heads], "TSV" if is_list else notations.content(notation)
    )
    model = options.open_model(rest)
    to_arcs = converter(heads, model.bundle)
    failures = 0

    def counted(results: Iterator["SentenceResult"]) -> Iterator["SentenceResult"]:
        nonlocal failures
        for result in tracked(results, "working", source.count(reader)):
            failures += bool(result.failure)
            yield result

    with joined() as team, printing_to(output):
        reader = Reader.of(model, "parse", rest, nbest or 1, team)
        if not as_json:  # which gives each sentence's probability too
            reader = reader.trees_only()
        results, scores = counted(reader.read(source.texts(reader))), nbest is not None
        if as_json:
            about, settings = model.identity(), {"settings": reader.settings()}
            described = map(_describe, results)
            write_json_of(output, described, lambda done: about | {"sentences": done} | settings)
        elif notation == "svg":
            write_lines(output, at_once(_captioned(results, scores), svg_page))
        elif notation == "conllu":
            numbered = enumerate(results, 1)
            write_lines(
                output, (s for n, one in numbered for s in _conllu(one, n, to_arcs, scores))
            )
        else:
            write_lines(output, _lines(results, notation, scores, drawing_width(output)))
    click.get_current_context().exit(1 if failures else 0)


def _lines(
    results: Iterator["SentenceResult"], notation: str, scores: bool, width: int | None
) -> Iterator[str]:
    from rnng.trees.formats import write_tree

    for number, result in enumerate(results, 1):
        if not result.parses:
            yield ""
        elif not scores:
            yield write_tree(result.parses[0].tree, notation, width)
        elif notation == "json":
            yield json.dumps(_describe(result)["parses"], ensure_ascii=False)
        else:
            gap = "\n" if notation == "pretty" else "\t"
            for tree, log_prob in result.parses:
                yield f"{number}\t{log_prob:.4f}{gap}{write_tree(tree, notation, width)}"


def _conllu(
    result: "SentenceResult", number: int, to_arcs: "Converter", scores: bool
) -> Iterator[str]:
    from rnng.dependencies.conllu import write_conllu

    pairs = enumerate(pairwise(result.sentence.tokens), 1)
    joined = {place for place, (token, following) in pairs if token.end == following.start}
    for rank, (tree, log_prob) in enumerate(result.parses, 1):
        name = f"{number}-{rank}" if scores else number
        comments = {"log_prob": f"{log_prob:.4f}"} if scores else {}
        yield write_conllu(tree, to_arcs(tree), name, joined, comments)


def _captioned(results: Iterator["SentenceResult"], scores: bool) -> Iterator["Tree | str"]:
    """What a page of parses shows. A sentence with no tree keeps its place as a line of text."""
    for number, result in enumerate(results, 1):
        if not result.parses:
            yield f"Sentence {number}: {'not parsed' if result.failure else 'blank'}"
        for tree, log_prob in result.parses:
            if scores:
                yield f"Sentence {number}: log probability {log_prob:.4f}"
            yield tree


def _describe(result: "SentenceResult") -> dict[str, Any]:
    return {
        "tokens": [token._asdict() for token in result.sentence.tokens],
        "parses": [{"log_prob": p.log_prob, "tree": p.tree.to_dict()} for p in result.parses],
        "log_prob": result.log_prob,
        "effective_sample_size": result.effective_samples,
    }


fragment_input = click.option(
    "--input",
    type=click.Choice(["lines", "tokens"]),
    default="lines",
    help="Tokenise the words given, or split them at spaces.",
)


@click.command()
@click.option("--text", "-t", required=True, metavar="PREFIX", help="The start of a sentence.")
@fragment_input
@click.option("--top", type=options.POSITIVE, default=10, show_default=True, help="How many.")
@options.model
@options.beam
@options.output
def predict(top: int, output: str | None, as_json: bool, **rest: Any) -> None:
    """Print the likeliest next words and partial parses of a fragment."""
    from rnng.api.state import state_after

    check_destination(output, [])
    model, text, input = options.open_model(rest), rest.pop("text"), rest.pop("input")
    search = model.options("predict", rest)
    state = state_after(model, text, input, search)
    words, parses = state.next_words(top), state.parses(top)
    if as_json:
        result = {
            **model.identity(),
            "words": [word._asdict() for word in words],
            "end_probability": state.end_probability,
            "parses": [partial._asdict() for partial in parses],
            "settings": model.settings(search),
        }
        write_json(output, result)
        return
    in_pieces = model.describe()["vocabulary"] == "subwords"
    title = "Next word (of one piece)" if in_pieces else "Next word"
    lines = [title, *(f"  {chance:.4f}  {word}" for word, chance in words)]
    lines += [
        "End of text" if model.bundle is None else "End of sentence",
        f"  {state.end_probability:.4f}",
    ]
    if parses:
        lines += ["Parse so far", *(f"  {chance:.4f}  {parse}" for parse, chance in parses)]
    write_lines(output, lines)


@click.command()
@click.option(
    "--count", "-n", type=click.IntRange(1, choices.MAX_COUNT), default=1, show_default=True
)
@click.option("--prefix", default="", metavar="TEXT", help="Start every sentence so.")
@fragment_input
@click.option("--temperature", type=float, default=1.0, show_default=True)
@click.option("--max-length", type=options.POSITIVE, default=choices.MAX_LENGTH, show_default=True)
@notations.option("tokens", default="ptb, and tokens for a model with no syntax")
@options.heads
@options.model
@options.beam
@options.output
def sample(
    notation: str | None, heads: str | None, output: str | None, as_json: bool, **rest: Any
) -> None:
    """Generate sentences with their trees."""
    from rnng.io.progress import printing_to
    from rnng.tasks import fragments
    from rnng.tasks.dependencies import as_conllu, converter
    from rnng.trees.formats import write_trees

    model = options.open_model(rest)
    if "parse" in model.abilities:
        notation = notations.choose(notation, output, as_json) or "ptb"
    elif notation in (None, "tokens"):
        notation = "tokens"
    else:
        raise RnngError(f"A model of {model.kind} has no trees. Use --format tokens.")
    options.check_dependencies(heads, notation, as_json)
    check_destination(output, [heads], notations.content(notation))
    if not rest["prefix"]:
        options.warn_if_given("input", "without --prefix")
    to_arcs = converter(heads, model.bundle)
    asked = {n: rest.pop(n) for n in ("count", "prefix", "input", "temperature", "max_length")}
    samples = fragments.sample(model, rest, **asked)
    trees = (tree for _, tree, _ in samples if tree)  # all have one, or none has
    with printing_to(output):
        if as_json:
            about, search = model.identity(), model.options("sample", rest)
            settings = {"settings": model.settings(search) | asked | {"seed": search.seed}}
            described = ({**s._asdict(), "tree": s.tree and s.tree.to_dict()} for s in samples)
            write_json_of(output, described, lambda done: about | {"samples": done} | settings)
        elif notation == "conllu":
            write_lines(output, as_conllu(trees, to_arcs))
        elif "parse" in model.abilities:
            write_lines(output, write_trees(trees, notation, drawing_width(output)))
        else:
            write_lines(output, (" ".join(words) for words, _, _ in samples))


COMMANDS = [parse, predict, sample]
