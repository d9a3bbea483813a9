"""EVALB's files: pairing gold and test trees as they are written, and printing the report."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rnng.errors import RnngError
from rnng.io.files import STANDARD_INPUT, PathLike, display_name, locate, read_lines
from rnng.metrics.brackets import SentenceScore, Status, Summary, compare
from rnng.metrics.parameters import COLLINS, Parameters
from rnng.trees.tree import Leaf, Tree, parse_brackets

logger = logging.getLogger(__name__)

_RULE = "=" * 76
_HEADING = (
    "  Sent.                        Matched  Bracket   Cross        Correct Tag\n"
    " ID  Len.  Stat. Recal  Prec.  Bracket gold test Bracket Words  Tags Accracy"
)


Roots = Sequence[Tree | Leaf]


class _Sentence(NamedTuple):
    line: int
    roots: list[Tree | Leaf]  # none on an empty line


def score_files(
    gold_path: PathLike,
    test_path: PathLike,
    parameters: Parameters = COLLINS,
    encoding: str = "utf-8",
) -> Summary:
    pairs = _pair(gold_path, test_path, encoding)
    places = (locate(test_path, test.line) for _, test in pairs)
    roots = [(gold.roots, test.roots) for gold, test in pairs]
    return _score(roots, places, display_name(test_path), parameters)


def score_trees(gold: list[Tree], test: list[Tree | None], parameters: Parameters) -> Summary:
    if len(gold) != len(test):
        raise RnngError(
            f"There are {len(gold):,} gold trees but {len(test):,} test trees. "
            "Give one test tree, or None, for each gold tree."
        )
    pairs = [([ours], [theirs] if theirs else []) for ours, theirs in zip(gold, test, strict=True)]
    places = (f"tree {number}" for number in range(1, len(gold) + 1))
    return _score(pairs, places, "The test trees", parameters)


def _score(
    pairs: Sequence[tuple[Roots, Roots]], places: Iterable[str], name: str, parameters: Parameters
) -> Summary:
    """`max_errors` limits the warnings, where EVALB would stop the run."""
    scores = [compare(gold, test, parameters) for gold, test in pairs]
    problems = [
        f"{place}: {score.problem}. Not scored."
        for place, score in zip(places, scores, strict=True)
        if score.status is Status.ERROR
    ]
    for problem in problems[: parameters.max_errors]:
        logger.warning(problem)
    if len(problems) > parameters.max_errors:
        logger.warning(
            f"{name}: {len(problems):,} of {len(scores):,} sentences are not "
            "scored. Give both files the same words and the same punctuation tags."
        )
    return Summary(scores)


def _pair(
    gold_path: PathLike, test_path: PathLike, encoding: str
) -> list[tuple[_Sentence, _Sentence]]:
    if gold_path == test_path == STANDARD_INPUT:
        raise RnngError("Only one of the two files can be standard input. Name the other.")
    gold, gold_by_line = read_sentences(gold_path, encoding)
    test, test_by_line = read_sentences(test_path, encoding)
    if not _with_trees(gold):
        raise RnngError(f"{display_name(gold_path)}: no tree. Give a file of bracketed trees.")
    # Beside a multi-line file, empty lines may be mere spacing, and not failed parses.
    if not (gold_by_line and test_by_line) and len(_with_trees(gold)) == len(_with_trees(test)):
        gold, test = _with_trees(gold), _with_trees(test)
    # Empty lines at the end count only as far as the other file has trees for them.
    count = max(_count(gold), _count(test))
    gold, test = gold[:count], test[:count]
    if len(gold) != len(test):
        raise RnngError(
            f"{display_name(gold_path)} has {len(gold):,} sentences but {display_name(test_path)} "
            f"has {len(test):,}. Give one test tree, or an empty line, for each gold tree."
        )
    return list(zip(gold, test, strict=True))


def read_sentences(path: PathLike, encoding: str) -> tuple[list[_Sentence], bool]:
    """A file's sentences, and whether they are its lines: they are unless a tree spans several."""
    lines = list(read_lines(path, encoding))
    trees = list(parse_brackets(lines, path))
    roots: defaultdict[int, list[Tree | Leaf]] = defaultdict(list)
    for number, root in trees:
        roots[number].append(root)
    if any(number in roots and line.count("(") > line.count(")") for number, line in lines):
        return [_Sentence(number, [root]) for number, root in trees], False
    return [_Sentence(n, roots[n]) for n, line in lines if n in roots or not line.strip()], True


def _with_trees(sentences: list[_Sentence]) -> list[_Sentence]:
    return [sentence for sentence in sentences if sentence.roots]


def _count(sentences: list[_Sentence]) -> int:
    """The number of sentences up to the last that has a tree."""
    return max((n for n, sentence in enumerate(sentences, 1) if sentence.roots), default=0)


def report(summary: Summary, parameters: Parameters = COLLINS, *, classic: bool = False) -> str:
    """The text that EVALB prints, except that an undefined F-measure is 0.00 and not NaN.

    `classic` gives the older layout of EVALB's own `sample.rsl`. It has no F-measure, counts the
    words of unscored sentences, and totals the crossing column as sentences with no crossing.
    """
    cutoff = parameters.cutoff_length
    lines = [
        _HEADING,
        _RULE,
        *(_row(number, score, classic) for number, score in enumerate(summary.scores, 1)),
        _RULE,
        _totals(summary, classic),
        "=== Summary ===",
        *_section("All", summary, classic),
        *_section(f"len<={cutoff}", summary.up_to(cutoff), classic),
    ]
    return "\n".join(lines) + "\n"


def _row(number: int, score: SentenceScore, classic: bool) -> str:
    alone = Summary([score])
    words = score.words if classic or score.status is Status.VALID else 0
    return (
        f"{number:4}  {score.length:3}    {score.status:d}  {alone.recall:6.2f} "
        f"{alone.precision:6.2f}   {score.matched:3}    {score.gold:3}  {score.test:3}    "
        f"{score.crossing:3}   {words:4}  {score.correct_tags:4}   {alone.tagging_accuracy:6.2f}"
    )


def _totals(summary: Summary, classic: bool) -> str:
    total = summary.total
    tags = f"  {total.words:5} {total.correct_tags:5}   {summary.tagging_accuracy:6.2f}"
    if not (total.gold and total.test):
        return tags
    matches = f"{summary.recall:22.2f} {summary.precision:6.2f} {total.matched:6}"
    if classic:
        uncrossed = sum(s.status is Status.VALID and not s.crossing for s in summary.scores)
        return f"{matches} {total.gold:6} {total.test:4}  {uncrossed:5}{tags}"
    return f"{matches} {total.gold:5} {total.test:5}  {total.crossing:5}{tags}"


def _section(title: str, summary: Summary, classic: bool) -> list[str]:
    counts = {
        "Number of sentence": summary.sentences,
        "Number of Error sentence": summary.errors,
        "Number of Skip  sentence": summary.skipped,
        "Number of Valid sentence": summary.valid,
    }
    scores = {
        "Bracketing Recall": summary.recall,
        "Bracketing Precision": summary.precision,
        **({} if classic else {"Bracketing FMeasure": summary.f1}),
        "Complete match": summary.complete_match,
        "Average crossing": summary.average_crossing,
        "No crossing": summary.crossing_at_most(0),
        "2 or less crossing": summary.crossing_at_most(2),
        "Tagging accuracy": summary.tagging_accuracy,
    }
    return [
        f"\n-- {title} --",
        *(f"{name:26}= {count:6}" for name, count in counts.items()),
        *(f"{name:26}= {score:6.2f}" for name, score in scores.items()),
    ]
