"""The training loop. Every random choice follows from the seed and the step, so it can resume."""

import logging
import math
import time
from collections.abc import Sequence
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
import torch

from rnng.arrays import ints
from rnng.errors import RnngError
from rnng.io.progress import progress_bar
from rnng.io.saving import write_atomically
from rnng.models.bundle import Bundle
from rnng.runtime.memory import reusing_memory
from rnng.runtime.parallel import Team
from rnng.settings.schema import Settings
from rnng.storage import folder
from rnng.training import variational
from rnng.training.averaging import Average
from rnng.training.batches import batches_of_like_length, random_batches
from rnng.training.board import Log
from rnng.training.checkpoint import Checkpoint, Epoch, Progress
from rnng.training.corpus import Corpus
from rnng.training.guiding import GuideLoss
from rnng.training.objective import Learner, Loss, network_loss
from rnng.trees.tree import Tree

logger = logging.getLogger(__name__)


def learning_rate(settings: Settings, step: int, steps: int) -> float:
    """Up in a straight line during the warm-up, then down to 0 in one or along a cosine."""
    warm = max(1, round(settings.warmup * steps))
    left = min(1, (steps - step) / (steps - warm + 1))
    if settings.schedule == "cosine":
        left = (1 - math.cos(math.pi * left)) / 2
    return settings.learning_rate * min((step + 1) / warm, left)


@reusing_memory()
def fit(checkpoint: Checkpoint, corpus: Corpus, out: Path, team: Team, log: Log) -> None:
    bundle, progress = checkpoint.bundle, checkpoint.progress
    settings = bundle.settings
    loss: Loss = GuideLoss(bundle, corpus, team) if bundle.guide else network_loss
    learner = Learner(bundle, team, loss)
    learner.optimiser.restore(checkpoint.moments)
    numbers = corpus.epoch
    per_epoch = math.ceil(len(numbers) / settings.batch_size)
    average = Average(bundle, settings.averaging * per_epoch, checkpoint.average)

    cut = partial(random_batches, len(numbers))
    if encoder := bundle.pretrained_encoder:
        lengths = ints(map(encoder.count_pieces, corpus.train.sentences()))
        cut = partial(batches_of_like_length, lengths[numbers])

    def save() -> float:
        if team.is_rank_zero:
            Checkpoint(bundle, progress, learner.optimiser.moments, average.values).save(out)
        return time.monotonic()

    if bundle.config.about.parent and corpus.dev and not progress.step and team.is_rank_zero:
        progress.start_loss, _ = measure(bundle, corpus.dev, loss)
        logger.info(f"at the start: dev loss {progress.start_loss:.3f}")
    saved = save()
    for epoch in range(len(progress.history), settings.epochs):
        if team.share(_has_stalled(progress.history, settings.patience)):
            if team.is_rank_zero:
                logger.info(f"The dev loss was lowest in epoch {bundle.config.about.epoch}. Done.")
            break
        batches = cut(per_epoch, np.random.default_rng([settings.seed, epoch]))
        done = progress.step - epoch * per_epoch
        bundle.train()
        title = f"epoch {epoch + 1}/{settings.epochs}"
        with progress_bar(title, len(numbers), sum(map(len, batches[:done]))) as bar:
            for batch in batches[done:]:
                started = time.monotonic()
                trees = [corpus.train[number] for number in numbers[batch]]
                torch.manual_seed(hash((settings.seed, progress.step, team.rank)))
                rate = learning_rate(settings, progress.step, per_epoch * settings.epochs)
                sums = learner.learn(trees, rate, progress.step / per_epoch)
                if not math.isfinite(nats := sums.pop("nats")):
                    raise RnngError("Training diverged. Start again with a lower learning_rate.")
                progress.step += 1
                average.update(progress.step)
                progress.nats += nats
                progress.sums = {n: progress.sums.get(n, 0) + value for n, value in sums.items()}
                words = sum(len(tree.leaves()) for tree in trees)
                progress.words += words
                log(progress.step, {"batch/loss": nats / words, "batch/learning_rate": rate})
                progress.seconds += time.monotonic() - started
                bar.set_postfix(loss=f"{progress.nats / progress.words:.3f}", refresh=False)
                bar.update(len(trees))
                if time.monotonic() - saved >= settings.checkpoint_seconds:
                    saved = save()
        if team.is_rank_zero:
            with average.applied():
                finish_epoch(bundle, progress, corpus, out, loss)
            figures = progress.history[-1].model_dump(exclude={"epoch"})
            figures |= figures.pop("variational") or {}
            log(progress.step, {f"epoch/{name}": value for name, value in figures.items()})
        saved = save()


def _has_stalled(history: Sequence[Epoch], patience: int | None) -> bool:
    losses = [epoch.dev_loss for epoch in history if epoch.dev_loss is not None]
    return bool(patience and losses and losses.index(min(losses)) + patience < len(losses))


def finish_epoch(
    bundle: Bundle, progress: Progress, corpus: Corpus, out: Path, loss: Loss = network_loss
) -> None:
    """Score on dev, add to the history, and keep the model if it is the best yet."""
    dev_loss, tag_accuracy = measure(bundle, corpus.dev, loss) if corpus.dev else (None, None)
    epoch = Epoch(
        epoch=len(progress.history) + 1,
        seconds=round(progress.seconds, 2),
        sentences_per_second=round(len(corpus.epoch) / progress.seconds, 1),
        train_loss=progress.nats / progress.words,
        dev_loss=dev_loss,
        dev_tag_accuracy=tag_accuracy,
        variational=variational.describe(progress.sums, progress.words) if progress.sums else None,
    )
    best = dev_loss is None or all(dev_loss < (e.dev_loss or 0) for e in progress.history)
    progress.history.append(epoch)
    progress.seconds = progress.nats = progress.words = 0
    progress.sums = {}

    history = "".join(
        entry.model_dump_json(exclude_defaults=True) + "\n" for entry in progress.history
    )
    line = f"epoch {epoch.epoch}: train loss {epoch.train_loss:.3f}"
    if figures := epoch.variational:
        line += (
            f" (reconstruction {figures['reconstruction']:.3f}, entropy {figures['entropy']:.3f})"
        )
    scores = {}
    if dev_loss is not None:
        scores["dev_loss"] = round(dev_loss, 4)
        line += f", dev loss {dev_loss:.3f}"
    if tag_accuracy is not None:
        scores["dev_tag_accuracy"] = round(tag_accuracy, 2)
        line += f", dev tags {tag_accuracy:.1f}%"
    if best:
        bundle.annotate(epoch=epoch.epoch, scores=scores)
        folder.save(bundle, out, history)
    else:
        write_atomically(out / folder.HISTORY, history.encode())
    line += f", {epoch.sentences_per_second:,.0f} sentences/s"
    logger.info(f"{line}, saved" if best else line)
    if figures and (warning := variational.collapse(figures)):
        logger.warning(warning)


@torch.no_grad()
def measure(
    bundle: Bundle, trees: Sequence[Tree], loss: Loss = network_loss
) -> tuple[float, float | None]:
    """The loss in nats a word, and the percentage of right tags if there is a tagger."""
    bundle.eval()
    torch.manual_seed(bundle.settings.seed)  # the evidence lower bound is sampled
    size = bundle.settings.batch_size * 2
    nats, right, words = 0.0, 0, 0
    for start in range(0, len(trees), size):
        batch = trees[start : start + size]
        nats += loss(bundle, batch, math.inf)[1]["nats"]
        gold = [leaf for tree in batch for leaf in tree.leaves()]
        tagged = chain.from_iterable(bundle.tag([tree.words() for tree in batch]))
        right += sum(ours == theirs for ours, theirs in zip(tagged, gold, strict=True))
        words += len(gold)
    return nats / words, None if bundle.tagger is None else 100 * right / words
