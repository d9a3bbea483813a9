"""From a small treebank and raw text to one model folder.

    teacher -> labelled text -> generator
                             -> parser

Each stage keeps its result in the cache, in a folder that is named for all that it depends on. So
a run goes on from wherever an earlier one stopped, and repeats nothing.
"""

import logging
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, compress
from pathlib import Path
from typing import NamedTuple

import torch

from rnng.choices import MAX_RAW_WORDS
from rnng.io.files import PathLike, list_files
from rnng.lm.loading import open_model
from rnng.lm.reader import Reader
from rnng.runtime.memory import reusing_memory
from rnng.runtime.parallel import joined, launched
from rnng.settings.config import Config
from rnng.settings.recipes import Values
from rnng.settings.schema import Card, Settings
from rnng.storage import folder
from rnng.storage.folder import CHECKPOINT
from rnng.storage.hub import find_folder
from rnng.teaching.labelling import Labelled, Labeller
from rnng.teaching.raw_text import RawText, survey
from rnng.teaching.roles import OF_THE_RESULT, Roles, share_out
from rnng.text.dictionaries import is_simplified
from rnng.text.languages import choose_tokeniser
from rnng.text.segmenter import Segmenter
from rnng.text.vocabulary import comparable
from rnng.training.cache import cache_folder, digest_of, short_digest
from rnng.training.corpus import Corpus, read_corpus
from rnng.training.run import Request, check_room, claiming, file_names, outline, run
from rnng.training.settings import configure, with_initial_model
from rnng.trees.tree import Tree

logger = logging.getLogger(__name__)

_CPU = torch.device("cpu")


class Raw(NamedTuple):
    """What `--raw`, `--raw-words`, `--teacher` and `--parser-words` ask for."""

    sources: Sequence[PathLike]
    words: int | None
    teacher: PathLike | None
    parser_words: int | None = None


@dataclass(frozen=True)
class Teaching:
    request: Request
    roles: Roles
    text: RawText
    dev: list[Tree]
    segmenter: Segmenter | None  # for the raw text, and then for the model
    simplifies: bool
    device: torch.device = _CPU
    tensorboard: Path | None = None

    def train(self, role: str, settings: Values, labelled: Sequence[Path] = ()) -> Path:
        """The folder of a model that is trained to the end."""
        request = self.request._replace(
            settings={**settings, "name": role}, labelled=labelled, resume=True, overwrite=False
        )
        team = launched()
        key = team.share(_key(request) if team.is_rank_zero else "")
        out = cache_folder("teaching") / f"{role}-{key}"
        with claiming(out):
            run(
                request._replace(out=out), self.device, self.tensorboard and self.tensorboard / role
            )
        return out

    @reusing_memory()
    def label(self, teacher: PathLike) -> Labelled:
        given = self.roles.pupil
        longest = min(given.get("max_words") or MAX_RAW_WORDS, MAX_RAW_WORDS)
        options = {"max_tokens": longest, "precision": given.get("precision")}
        model = open_model(teacher, str(self.device))
        reader = Reader.of(model, "parse", options | {"as_is": True}).trees_only()
        dev = frozenset(comparable(tree.words()) for tree in self.dev)
        key = [_identity(teacher), *_described(options), *sorted(map(" ".join, dev))]
        key += [self.segmenter.weights] if self.segmenter else []
        place = cache_folder("teaching") / f"trees-{short_digest(key)}"
        return Labeller(reader, self.segmenter or model.tokeniser, dev, place).label(self.text)

    def train_parser(self, labelled: Labelled, most_words: int | None) -> Path | None:
        """With `init`, it goes on from that model's own parser, if it has one."""
        settings, init = self.roles.parser, self.roles.pupil.get("init")
        if settings is None or most_words == 0:
            return None
        if init and (earlier := folder.load(find_folder(init)).own_parser):
            start = cache_folder("teaching") / f"parser-of-{short_digest([_identity(init)])}"
            with claiming(start) as is_ours:
                if is_ours:
                    folder.save(earlier, start)
            settings = {**self.roles.parser_going_on, "init": str(start)}
        before = accumulate(labelled.values(), initial=0)
        wanted = [words < (most_words or math.inf) for words in before]
        return self.train("parser", settings, list(compress(labelled, wanted)))


def teach(request: Request, raw: Raw, device: torch.device, tensorboard: Path | None) -> list[Tree]:
    """As `run`, with raw text."""
    with joined() as team:
        (plan,) = team.share([_plan(request, raw)] if team.is_rank_zero else [])
        plan = replace(plan, device=device, tensorboard=tensorboard)
        teacher = raw.teacher or plan.train("teacher", plan.roles.teacher)
        labelled = plan.label(teacher)
        pupil = plan.train("pupil", plan.roles.pupil, list(labelled))
        parser = plan.train_parser(labelled, raw.parser_words)
        if team.is_rank_zero:
            _assemble(plan, pupil, parser, teacher, labelled)
        team.share(None)  # no process returns before the model is saved
    return plan.dev


def _plan(request: Request, raw: Raw) -> Teaching:
    """Whatever can be refused is refused here, before any training."""
    if not (request.resume and _was_taught(request.out)):
        check_room(request.out, request.overwrite)
    roles = share_out(request.settings, has_teacher=raw.teacher is not None)
    config = configure(with_initial_model(roles.pupil))
    if raw.teacher is not None:
        open_model(raw.teacher, "cpu").require("parse")
    corpus = read_corpus(request.train, request.dev, config, request.encoding, decided=roles.pupil)
    words = corpus.train.word_counts()
    text = survey(list_files(raw.sources, logger.warning), request.encoding, words, raw.words)
    logger.info(f"The raw text to learn from has about {sum(text.words.values()):,} words.")
    segmenter = _segmenter(config.settings, corpus, words)
    simplifies = bool(segmenter and segmenter.language == "chinese" and is_simplified(words))
    return Teaching(request, roles, text, corpus.dev, segmenter, simplifies)


def _segmenter(settings: Settings, corpus: Corpus, words: Counter[str]) -> Segmenter | None:
    """With `init`, it is that model's, if it has one."""
    language = settings.tokeniser or choose_tokeniser(words)
    if language != "chinese" and language != "japanese":
        return None
    if settings.init and (earlier := folder.load(find_folder(settings.init)).lexicon.segmenter):
        return earlier
    logger.info("Learning where the treebank's words end.")
    return Segmenter.learn(corpus.train.sentences(), language)


def _was_taught(out: Path) -> bool:
    return (out / folder.CONFIG).exists() and folder.load_config(out).about.labelled_words > 0


def _assemble(
    plan: Teaching, pupil: Path, parser: Path | None, teacher: PathLike, labelled: Labelled
) -> None:
    bundle, given, out = folder.load(pupil), plan.request.settings, plan.request.out
    folds = {"folds": ("widths", "traditional")} if plan.simplifies else {}
    bundle.lexicon = bundle.lexicon.model_copy(update={"segmenter": plan.segmenter, **folds})
    if parser:
        own = folder.load(parser)
        own.lexicon = own.lexicon.model_copy(update=folds)
        own.config = own.config.with_settings(init=None)  # which was a folder in the cache
        bundle.add_parser(own)
    bundle.annotate(
        name=out.resolve().name,
        raw_data=file_names(plan.text.files),
        labelled_words=sum(labelled.values()),
        labelled_by=_title(teacher),
    )
    bundle.annotate(**{name: given[name] for name in Card.model_fields if name in given})
    bundle.config = bundle.config.with_settings(
        **{n: given[n] for n in OF_THE_RESULT if n in given}
    )
    if plan.request.resume and _holds(out, bundle.config):
        logger.info(f"{out} is already trained.")
        return
    folder.save(bundle, out, (pupil / folder.HISTORY).read_text("utf-8"))
    (out / CHECKPOINT).unlink(missing_ok=True)  # of whatever run this replaces
    logger.info(f"Saved {out}.")


def _holds(out: Path, config: Config) -> bool:
    """Whether this model is there, with or without the forecast that it was then taught."""
    if not _was_taught(out) or (out / CHECKPOINT).exists():
        return False
    saved = folder.load_config(out)
    about = saved.about.model_copy(update={"forecast_check": ""})
    return saved.model_copy(update={"forecast": None, "about": about}) == config


def _title(teacher: PathLike) -> str:
    config = folder.load_config(find_folder(teacher))
    settings, about = config.settings, config.about
    encoder = f" on {settings.encoder}" if settings.encoder else ""
    return f"{about.name} ({settings.arch}{encoder}, trained on {', '.join(about.data)})"


def _key(request: Request) -> str:
    """All that a trained model depends on: its trees, its settings, and any files they name."""
    config, corpus, _ = outline(request)
    settings = config.settings
    named = [settings.clusters, settings.vectors, settings.encoder]
    named += [str(find_folder(settings.init))] if settings.init else []
    paths = [Path(name).expanduser() for name in named if name]
    files = list_files([path for path in paths if path.exists()])  # a Hub id has none
    contents = (digest_of(Path(file)) for file in files)
    return short_digest([corpus.fingerprint(), *_described(settings.in_use()), *contents])


def _identity(model: PathLike) -> str:
    """What tells a model from an earlier one of its name."""
    return "".join(map(digest_of, folder.weight_files(find_folder(model))))


def _described(settings: Values) -> list[str]:
    return sorted(f"{n} = {value}" for n, value in settings.items() if n != "checkpoint_seconds")
