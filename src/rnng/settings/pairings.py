"""What to say of settings that do not go together: a refusal, or a warning of no effect."""

import logging
from collections.abc import Iterable

from rnng.errors import RnngError
from rnng.messages import option
from rnng.settings.schema import Settings

logger = logging.getLogger(__name__)


def check(settings: Settings, given: Iterable[str]) -> None:
    """The settings must make a model, and those that the user has `given` should apply to it."""
    if problem := conflict(settings):
        raise RnngError(problem)
    idle: dict[str, list[str]] = {}
    for name in given:
        value, need = getattr(settings, name), settings.unmet_need(name)
        if need and need.refusal and value != Settings.model_fields[name].default:
            raise RnngError(need.refusal(name, settings.arch))
        if need and value:
            idle.setdefault(_choice(settings, need.other), []).append(name)
    for choice, names in idle.items():
        verb, them = ("has", "it") if len(names) == 1 else ("have", "them")
        logger.warning(f"{', '.join(names)} {verb} no effect {choice}. Drop {them}.")


def _choice(settings: Settings, name: str) -> str:
    value = getattr(settings, name)
    return f"with {option(name, value)}" if value else f"without {option(name)}"


def conflict(settings: Settings) -> str | None:
    """Why no model has these values, although each of the settings applies to it."""
    settings = settings.pruned()
    arch, design = settings.arch, settings.design
    if design.transformer and settings.transitions != "top-down":
        return f"{option('arch', arch)} is always top-down. Drop {option('transitions')}."
    if settings.transitions == "bottom-up" and not design.stack:
        return (
            f"{option('transitions', 'bottom-up')} chooses from the stack. "
            f"Use another {option('arch')}."
        )
    if design.transformer and settings.width % settings.attention_heads:
        return "The width must be a multiple of attention_heads."
    if design.family == "chart" and not settings.encoder:
        return (
            f"{option('arch', arch)} reads with a pretrained encoder. "
            f"Add {option('encoder', metavar='NAME')}."
        )
    if settings.vocabulary == "subwords":
        if design.latent or design.family in ("discriminative", "chart"):
            return (
                f"{option('arch', arch)} brackets whole words. Use {option('vocabulary', 'words')}."
            )
        if settings.clusters:
            return f"{option('clusters')} are of whole words. Use {option('vocabulary', 'words')}."
    needs_trees = settings.supervised if design.latent else design.family != "sequential"
    if needs_trees and settings.input != "trees":
        who = option("supervised", True) if design.latent else option("arch", arch)
        return f"{who} learns from trees, not from text. Drop {option('input', settings.input)}."
    return None
