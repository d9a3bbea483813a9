"""A trained model, as users hold it."""

import logging
import math
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from typing import TYPE_CHECKING, Any, Literal, get_args, overload

from rnng.analysis.phrases import Phrase, compose, composer
from rnng.api.state import State
from rnng.choices import MAX_LENGTH, TABLE_LAYOUT, Task, Tokeniser, Unit
from rnng.errors import RnngError
from rnng.files import PathLike
from rnng.metrics.parameters import read_parameters
from rnng.metrics.spans import span_scores
from rnng.models.bundle import Bundle
from rnng.models.discriminative import Parser
from rnng.models.generator import Generator
from rnng.progress import progress_bar
from rnng.runtime.devices import choose_device, enough_memory
from rnng.runtime.parallel import ALONE, Team
from rnng.scoring import evaluation, generation
from rnng.scoring.dependencies import attachment, converter
from rnng.scoring.options import Options, require, resolve
from rnng.scoring.reader import Analyser
from rnng.scoring.suite import run_suites
from rnng.scoring.surprisal import Scorer
from rnng.search.hypotheses import Parse
from rnng.search.prefixes import BeamPrefix, Prefix, WordPrefix
from rnng.storage import folder
from rnng.storage.card import describe, identify
from rnng.storage.hub import find_folder
from rnng.tables.alignment import align
from rnng.tables.frames import fill_frame, from_frame, is_frame
from rnng.text.languages import tokenise
from rnng.text.prose import from_prose
from rnng.text.sentences import Sentence, from_line, from_words
from rnng.text.tokens import Token
from rnng.trees.candidates import read_candidates
from rnng.trees.tree import Tree
from rnng.trees.treebank import Treebank

if TYPE_CHECKING:
    from pandas import DataFrame

logger = logging.getLogger(__name__)

Text = str | Sequence[str]
"""A sentence: a string, or a list of its tokens."""
TextInput = Literal["lines", "tokens", "prose"]


def load(model: PathLike | None = None, *, device: str = "auto") -> "Model":
    """Open a model folder or a Hugging Face Hub id, or else the packaged English model."""
    where = choose_device(str(device))
    with enough_memory("This model is too large for the device."):
        return Model(folder.load(find_folder(model)).to(where))


class Model:
    """Get one from `rnng.load` or `rnng.train`.

    A string is one sentence, which is tokenised as the model's treebank is, or split at white
    space with `input="tokens"`. In a list of sentences, each may also be a list of tokens.
    `options` are the command's search options, such as `beam=200` or `proposal="parser"`.
    """

    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle

    def __repr__(self) -> str:
        config = self._bundle.config
        return f"<Model {config.about.name!r}, {config.model.arch}>"

    def info(self) -> dict[str, Any]:
        """Architecture, size, training data, licence and scores."""
        return describe(self._bundle)

    def tokenise(self, text: str) -> list[Token]:
        return tokenise(text, self._tokeniser("lines"))

    @overload
    def parse(self, text: str, **options: Any) -> Tree: ...
    @overload
    def parse(self, text: Iterable[Text], **options: Any) -> list[Tree | None]: ...
    def parse(
        self, text: str | Iterable[Text], *, input: TextInput = "lines", **options: Any
    ) -> Tree | list[Tree | None]:
        """The best tree. A list or prose gives a list, with `None` for any blank or refusal."""
        if isinstance(text, str) and input != "prose":
            return self.nbest(text, 1, input=input, **options)[0].tree
        analyser = self._analyser("parse", options)
        analyses = analyser.stream(self._sentences(text, input, analyser.options))
        return evaluation.best_trees(analyses)

    def nbest(
        self, text: Text, count: int, *, input: TextInput = "lines", **options: Any
    ) -> list[Parse]:
        """Up to `count` trees of one sentence, best first, with their log probabilities."""
        if count < 1:
            raise RnngError("The count must be 1 or more.")
        analyser = self._analyser("parse", options, count)
        (analysis,) = analyser.analyse([self._sentence(text, "text", input, analyser.options)])
        if not analysis.parses:
            raise RnngError(analysis.failure or "The text is blank. Give a sentence.")
        return analysis.parses

    def surprisal(
        self,
        text: "str | Iterable[Text] | DataFrame",
        *,
        input: TextInput = "lines",
        measures: str | Iterable[str] | None = None,
        unit: Unit = "bits",
        eos: bool = False,
        offsets: bool = False,
        recheck: int | None = None,
        states: PathLike | None = None,
        **options: Any,
    ) -> Any:
        """A record for each token: `sentence_id`, `token_id`, `token`, `surprisal`, `measures`.

        A DataFrame comes back as a copy with the new columns. It takes `column`, and perhaps
        `group`, `sentence` and `rows`, as the command does.
        """
        layout = {name: options.pop(name) for name in TABLE_LAYOUT if name in options}
        analyser = self._analyser("surprisal", options, 0)
        scorer = Scorer(
            analyser, unit=unit, measures=measures or (), recheck=recheck, states=states
        )
        if not is_frame(text) and not layout:
            sentences = self._sentences(text, input, analyser.options)
            return list(scorer.token_rows(sentences, eos, offsets))
        if not is_frame(text) or "column" not in layout or eos or offsets:
            raise RnngError("A DataFrame goes with `column`, and without `eos` and `offsets`.")
        limit = analyser.options.max_tokens
        alignment = align(
            from_frame(text), tokeniser=self._tokeniser(input), max_tokens=limit, **layout
        )
        values = scorer.table_values(alignment, alignment.sentences)
        return fill_frame(text, alignment, values, scorer.combine)

    def phrases(self, sentence: Tree | Text, **options: Any) -> list[Phrase]:
        """The phrases of a tree, or of a sentence's best parse, in the order in which they close.

        Each has its `tree`, `start`, `end` and `vector`; with gated attention, also `attention`.
        """
        network = composer(self._bundle)
        if not isinstance(sentence, Tree):
            tree = self.nbest(sentence, 1, **options)[0].tree
        elif options:
            raise RnngError(f"A tree needs no search. Drop {', '.join(options)}.")
        else:
            tree = sentence
        if network.space.derive(tree) is None:
            raise RnngError(f"This tree {network.space.obstacle(tree)}.")
        return next(compose(network, [tree]))

    def start(self, text: Text = "", *, input: TextInput = "lines", **options: Any) -> State:
        """The state at the start of a sentence, or after the fragment `text`."""
        resolved = resolve(self._bundle.config.model.arch, "predict", options)
        state = State(self._prefix(resolved), self._bundle.vocabulary, resolved.max_tokens)
        given = self._sentence(text, "text", input, resolved)
        if given.refusal:
            raise RnngError(given.refusal)
        return reduce(State.feed, given.words, state)

    def sample(
        self,
        count: int = 1,
        *,
        prefix: Text = "",
        temperature: float = 1.0,
        max_length: int = MAX_LENGTH,
        input: TextInput = "lines",
        **options: Any,
    ) -> list[generation.Sample]:
        """Draw sentences with their trees. The same `seed` gives the same ones."""
        seed = resolve(self._bundle.config.model.arch, "sample", options).seed
        if not (1e-6 <= temperature < math.inf and count >= 0):
            raise RnngError("The temperature must be at least 1e-6, and the count 0 or more.")
        start = self.start(prefix, input=input, **options)._prefix
        if max_length < max(len(start.words), 1):
            raise RnngError("The prefix is longer than a sample may be. Raise --max-length.")
        samples = list(generation.sample(self._bundle, start, count, temperature, max_length, seed))
        if cut := [number for number, sample in enumerate(samples, 1) if sample.truncated]:
            logger.warning(
                f"{len(cut)} of {count} samples were cut off at {max_length} words or in an "
                f"endless word, the first being number {cut[0]}. "
                "Raise --max-length, or change --temperature."
            )
        return samples

    def evaluate(
        self,
        gold: PathLike | Iterable[PathLike],
        *,
        candidates: PathLike | None = None,
        parameters: PathLike | None = None,
        dependencies: PathLike | None = None,
        heads: PathLike | None = None,
        encoding: str = "utf-8",
        drop_traces: bool = False,
        strip_lemmas: bool = False,
        **options: Any,
    ) -> dict[str, Any]:
        """F1 and perplexity on a treebank, by a search or over a file of candidate trees.

        With `dependencies`, a CoNLL-U file of the same sentences, it gives UAS and LAS too.
        """
        if dependencies is not None:
            require(self._bundle.config.model.arch, "parse")
        elif heads is not None:
            raise RnngError("--heads is for dependencies. Add --dependencies FILE.conllu.")
        analyser = self._analyser("evaluate" if candidates is None else "rescore", options)
        rules = None if parameters is None else read_parameters(parameters, encoding)
        treebank = Treebank(gold, encoding, drop_traces, strip_lemmas)
        entries = list(treebank)
        trees = [entry.tree for entry in entries]
        to_arcs = converter(heads, self._bundle)
        attach = (
            None if dependencies is None else attachment(dependencies, encoding, trees, to_arcs)
        )
        limit = analyser.options.max_tokens
        sentences = [from_words(tree.words(), place, limit) for tree, place in entries]
        settings = identify(self._bundle) | analyser.options.settings()

        network = self._bundle.network
        if candidates is not None and isinstance(network, Generator | Parser):
            lists = read_candidates(candidates, trees, treebank)
            stream = evaluation.rerank(network, sentences, lists)
            settings["candidates"] = os.fspath(candidates)
        else:
            stream = analyser.stream(sentences)
        analyses = []
        with progress_bar("evaluating", len(sentences)) as bar:
            for analysis in stream:
                analyses.append(analysis)
                bar.update()
        rules = rules or evaluation.parameters_for(trees)
        if not self._bundle.config.model.labelled:
            rules = replace(rules, labelled=False)
        if isinstance(network, Generator | Parser):
            settings |= {"labelled": rules.labelled, "ignored_labels": sorted(rules.deleted_labels)}
        scores = evaluation.summarise(self._bundle, trees, analyses, rules)
        if self._bundle.inference:
            parses, seed = evaluation.best_trees(analyses), analyser.options.seed
            scores |= span_scores(trees, parses, rules.deleted_labels, seed)
        if attach:
            scores |= attach(evaluation.best_trees(analyses))
            settings["heads"] = os.fspath(heads or "content")
        return {**scores, "settings": settings}

    def suite(
        self,
        paths: PathLike | Iterable[PathLike],
        *,
        limit: int | None = None,
        items: bool = False,
        encoding: str = "utf-8",
        **options: Any,
    ) -> dict[str, Any]:
        """Accuracy on SyntaxGym suites, BLiMP and other minimal pairs, from files or folders."""
        analyser, tokeniser = self._analyser("surprisal", options, 0), self._tokeniser("lines")
        return run_suites(analyser, tokeniser, paths, limit=limit, items=items, encoding=encoding)

    def _identity(self) -> dict[str, Any]:
        return identify(self._bundle)

    def _tokeniser(self, input: str) -> Tokeniser:
        if input not in get_args(TextInput):
            raise RnngError(f"Unknown input {input!r}. Choose lines, tokens or prose.")
        return (input != "tokens" and self._bundle.config.model.tokeniser) or "spaces"

    def _sentence(self, text: Text, place: str, input: str, options: Options) -> Sentence:
        if isinstance(text, str):
            return from_line(text, place, self._tokeniser(input), options.max_tokens)
        if not isinstance(text, Iterable):
            raise RnngError(f"{place}: {text!r} is not text. Give a string, or a list of tokens.")
        return from_words(list(text), place, options.max_tokens)

    def _sentences(
        self, text: str | Iterable[Any], input: str, options: Options
    ) -> Iterator[Sentence]:
        if is_frame(text) or not isinstance(text, Iterable):
            raise RnngError(f"A {type(text).__name__} is not text. Give a list of sentences.")
        for number, one in enumerate([text] if isinstance(text, str) else text, 1):
            if input == "prose" and isinstance(one, str):
                lines = enumerate(one.split("\n"), 1)
                yield from from_prose(
                    lines, f"text {number}", self._tokeniser(input), options.max_tokens
                )
            else:
                yield self._sentence(one, f"sentence {number}", input, options)

    def _analyser(
        self, task: Task, given: dict[str, Any], parses: int = 1, team: Team = ALONE
    ) -> Analyser:
        options = resolve(self._bundle.config.model.arch, task, given)
        if parses > 1 and options.search == "greedy":
            if given.get("search"):
                raise RnngError("--search greedy finds one tree. Use --search beam for --nbest.")
            options = options.model_copy(update={"search": "beam"})
        if parses > 1 and given.get("threshold") is None:  # it would leave too few trees
            options = options.model_copy(update={"threshold": math.inf})
        if options.search == "beam" and parses > options.sizes.words:
            if options.word_beam:
                raise RnngError(f"The word beam limits --nbest. Raise --word-beam to {parses}.")
            options = options.model_copy(update={"word_beam": parses})
        return Analyser(self._bundle, options, parses, self._proposal(options.proposal), team=team)

    def _proposal(self, given: "Model | PathLike | None") -> Parser | None:
        if given is None:
            return None
        device = next(self._bundle.parameters()).device
        proposal = (given if isinstance(given, Model) else load(given, device=str(device)))._bundle
        require(proposal.config.model.arch, "propose")
        if proposal.config.model.labelled != self._bundle.config.model.labelled:
            raise RnngError(
                "Train the proposal with --unlabelled if, and only if, the generator is."
            )
        if odd := sorted(set(proposal.lexicon.labels) ^ set(self._bundle.lexicon.labels)):
            raise RnngError(
                f"The proposal and the generator have different labels ({', '.join(odd[:5])}). "
                "Train a model of --arch discriminative on the generator's treebank."
            )
        assert isinstance(proposal.network, Parser)
        return proposal.network

    def _prefix(self, options: Options) -> Prefix:
        network = self._bundle.network
        assert not isinstance(network, Parser)
        if isinstance(network, Generator):
            return BeamPrefix.empty(network, options.pruner)
        return WordPrefix(network)
