"""The model that a job is given. It is opened only once the job's outputs are claimed."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from rnng.io.files import PathLike

if TYPE_CHECKING:  # it needs PyTorch
    from rnng.lm.language_model import LanguageModel


@dataclass
class ModelSource:
    """A model by its name, folder or Hub id. A `Model` in Python has it `opened` already."""

    name: PathLike | None = None
    device: str = "auto"
    backbone: PathLike | None = None
    opened: "LanguageModel | None" = None

    def open(self) -> "LanguageModel":
        from rnng.lm import loading

        if self.opened is None:
            self.opened = loading.open_model(self.name, self.device, self.backbone)
        return self.opened
