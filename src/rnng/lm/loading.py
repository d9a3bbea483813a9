"""From a name, a folder or a Hub id to the language model that suits it."""

from functools import partial

from rnng.backbone.loading import open_backbone, open_pinned
from rnng.errors import RnngError
from rnng.io.files import PathLike
from rnng.lm.baseline import Baseline
from rnng.lm.chart import Chart
from rnng.lm.combination import Combination
from rnng.lm.grammar import Grammar
from rnng.lm.guided import GuidedCombination
from rnng.lm.language_model import LanguageModel
from rnng.lm.pretrained import Pretrained
from rnng.messages import option
from rnng.models.bundle import Bundle
from rnng.runtime.devices import choose_device, enough_memory
from rnng.storage import folder
from rnng.storage.hub import find_folder, is_pretrained


def open_model(
    model: PathLike | None, device: str = "auto", backbone: PathLike | None = None
) -> LanguageModel:
    """`backbone` is a folder to stand in for the language model that an RNNG names."""
    where = choose_device(str(device))
    with enough_memory("This model is too large for the device."):
        bundle = None if is_pretrained(model) else folder.load(find_folder(model)).to(where)
        if backbone is not None and (bundle is None or bundle.config.backbone is None):
            raise RnngError(
                f"{option('backbone')} is for an RNNG on a language model, such as english-gpt2."
            )
        if bundle is None:
            return Pretrained(open_backbone(model or "", where))
        return language_model(bundle, backbone)


def language_model(bundle: Bundle, stand_in: PathLike | None = None) -> LanguageModel:
    if bundle.word_model is not None:
        return Baseline(bundle, bundle.word_model)
    if bundle.span_parser is not None:
        return Chart(bundle, bundle.span_parser)
    assert bundle.tree_model is not None
    if (pinned := bundle.config.backbone) is None:
        return Grammar(bundle, bundle.tree_model)
    device = next(bundle.parameters()).device
    fetch = partial(open_pinned, pinned.name, pinned.revision, pinned.fingerprint, device, stand_in)
    return (GuidedCombination if bundle.guide else Combination)(bundle, bundle.tree_model, fetch)
