"""From a name, a folder or a Hub id to the language model that suits it."""

from rnng.backbone.loading import open_backbone
from rnng.files import PathLike
from rnng.models.bundle import Bundle
from rnng.runtime.devices import choose_device, enough_memory
from rnng.scoring.baseline import Baseline
from rnng.scoring.grammar import Grammar
from rnng.scoring.language_model import LanguageModel
from rnng.scoring.pretrained import Pretrained
from rnng.storage import folder
from rnng.storage.hub import find_folder, is_pretrained


def open_model(model: PathLike | None, device: str = "auto") -> LanguageModel:
    where = choose_device(str(device))
    with enough_memory("This model is too large for the device."):
        if model is not None and is_pretrained(model):
            return Pretrained(open_backbone(model, where))
        return language_model(folder.load(find_folder(model)).to(where))


def language_model(bundle: Bundle) -> LanguageModel:
    if bundle.word_model is not None:
        return Baseline(bundle, bundle.word_model)
    assert bundle.tree_model is not None
    return Grammar(bundle, bundle.tree_model)
