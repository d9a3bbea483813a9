"""The commands that put text through a model."""

import json
from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import click

from rnng import choices
from rnng.cli import options
from rnng.cli.output import check_destination, drawing_width, write_json, write_lines
from rnng.cli.source import Source, counted
from rnng.errors import RnngError
from rnng.runtime.parallel import joined

if TYPE_CHECKING:
    from rnng.scoring.dependencies import Converter
    from rnng.scoring.reader import Analysis
    from rnng.trees.tree import Tree


@click.command()
@options.text()
@click.option(
    "--format", "notation", type=click.Choice(choices.NOTATIONS), default="ptb", show_default=True
)
@click.option("--nbest", type=options.POSITIVE, help="Print up to so many trees, with scores.")
@options.heads
@options.model
@options.search
@options.output
def parse(
    notation: str,
    nbest: int | None,
    heads: str | None,
    output: str | None,
    as_json: bool,
    **rest: Any,
) -> None:
    """Print each sentence's tree."""
    from rnng.scoring.dependencies import converter
    from rnng.trees.formats import write_tree
    from rnng.trees.svg import svg_page

    source = Source.take(rest)
    options.check_dependencies(heads, notation, as_json)
    check_destination(output, [source.file, heads])
    model = options.open_model(rest)
    to_arcs = converter(heads, model._bundle)
    failures = 0

    def analyse() -> Iterator["Analysis"]:
        nonlocal failures
        with joined() as team:
            analyser = model._analyser("parse", rest, nbest or 1, team)
            sentences = source.sentences(model, analyser.options.max_tokens)
            for analysis in analyser.stream(counted(sentences)):
                failures += bool(analysis.failure)
                yield analysis

    analyses = analyse()

    def lines() -> Iterator[str]:
        width = drawing_width(output)
        for number, analysis in enumerate(analyses, 1):
            if notation == "conllu":
                yield from _conllu(analysis, number, to_arcs, scores=nbest is not None)
            elif not analysis.parses:
                yield ""
            elif nbest is None:
                yield write_tree(analysis.parses[0].tree, notation, width)
            elif notation == "json":
                yield json.dumps(_describe(analysis)["parses"], ensure_ascii=False)
            else:
                gap = "\n" if notation == "pretty" else "\t"
                for tree, log_prob in analysis.parses:
                    yield f"{number}\t{log_prob:.4f}{gap}{write_tree(tree, notation, width)}"

    if as_json:
        sentences = [_describe(analysis) for analysis in analyses]
        write_json(output, {**model._identity(), "sentences": sentences})
    elif notation == "svg":
        write_lines(output, [svg_page(_captioned(analyses, scores=nbest is not None))])
    else:
        write_lines(output, lines())
    click.get_current_context().exit(1 if failures else 0)


def _conllu(analysis: "Analysis", number: int, to_arcs: "Converter", scores: bool) -> Iterator[str]:
    from rnng.dependencies.conllu import write_conllu

    pairs = enumerate(pairwise(analysis.sentence.tokens), 1)
    joined = {place for place, (token, following) in pairs if token.end == following.start}
    for rank, (tree, log_prob) in enumerate(analysis.parses, 1):
        name = f"{number}-{rank}" if scores else number
        comments = {"log_prob": f"{log_prob:.4f}"} if scores else {}
        yield write_conllu(tree, to_arcs(tree), name, joined, comments)


def _captioned(analyses: Iterator["Analysis"], scores: bool) -> Iterator["Tree | str"]:
    """What a page of parses shows. A sentence with no tree keeps its place as a line of text."""
    for number, analysis in enumerate(analyses, 1):
        if not analysis.parses:
            yield f"Sentence {number}: {'not parsed' if analysis.failure else 'blank'}"
        for tree, log_prob in analysis.parses:
            if scores:
                yield f"Sentence {number}: log probability {log_prob:.4f}"
            yield tree


def _describe(analysis: "Analysis") -> dict[str, Any]:
    return {
        "tokens": [token._asdict() for token in analysis.sentence.tokens],
        "parses": [{"log_prob": p.log_prob, "tree": p.tree.to_dict()} for p in analysis.parses],
        "log_prob": analysis.log_prob,
        "effective_sample_size": analysis.effective_samples,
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
    check_destination(output, [])
    model = options.open_model(rest)
    state = model.start(**rest)
    words, parses = state.next_words(top), state.parses(top)
    if as_json:
        result = {
            **model._identity(),
            "words": [word._asdict() for word in words],
            "end_probability": state.end_probability,
            "parses": [partial._asdict() for partial in parses],
        }
        write_json(output, result)
        return
    title = "Next word" + " (of one piece)" * (model.info()["vocabulary"] == "subwords")
    lines = [title, *(f"  {chance:.4f}  {word}" for word, chance in words)]
    lines += ["End of sentence", f"  {state.end_probability:.4f}"]
    if parses:
        lines += ["Parse so far", *(f"  {chance:.4f}  {parse}" for parse, chance in parses)]
    write_lines(output, lines)


@click.command()
@click.option("--count", "-n", type=options.POSITIVE, default=1, show_default=True)
@click.option("--prefix", default="", metavar="TEXT", help="Start every sentence so.")
@fragment_input
@click.option("--temperature", type=float, default=1.0, show_default=True)
@click.option("--max-length", type=options.POSITIVE, default=choices.MAX_LENGTH, show_default=True)
@click.option(
    "--format",
    "notation",
    type=click.Choice([*choices.NOTATIONS, "tokens"]),
    help="[default: ptb; tokens for a model with no syntax]",
)
@options.heads
@options.model
@options.beam
@options.output
def sample(
    notation: str | None, heads: str | None, output: str | None, as_json: bool, **rest: Any
) -> None:
    """Generate sentences with their trees."""
    from rnng.scoring.dependencies import as_conllu, converter
    from rnng.trees.formats import write_trees

    options.check_dependencies(heads, notation, as_json)
    check_destination(output, [heads])
    model = options.open_model(rest)
    to_arcs = converter(heads, model._bundle)
    about = model.info()
    if choices.DESIGNS[about["arch"]].family == "sequential" and notation not in (None, "tokens"):
        raise RnngError(f"A model of --arch {about['arch']} has no trees. Use --format tokens.")
    samples = model.sample(**rest)
    trees = [tree for _, tree, _ in samples if tree]  # all have one, or none has
    if as_json:
        described = [{**s._asdict(), "tree": s.tree and s.tree.to_dict()} for s in samples]
        write_json(output, {**model._identity(), "samples": described})
    elif notation == "conllu":
        write_lines(output, as_conllu(trees, to_arcs))
    elif trees:
        write_lines(output, write_trees(trees, notation or "ptb", drawing_width(output)))
    else:
        write_lines(output, (" ".join(words) for words, _, _ in samples))


COMMANDS = [parse, predict, sample]
