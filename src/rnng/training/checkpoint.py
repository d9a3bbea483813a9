"""All that is needed to go on with a run, in one file that is replaced atomically."""

import json
from dataclasses import dataclass, field
from pathlib import Path

import safetensors.torch
import torch
from pydantic import BaseModel
from torch import Tensor

from rnng.errors import RnngError, is_out_of_memory
from rnng.io.saving import write_atomically
from rnng.messages import option
from rnng.models.bundle import Bundle
from rnng.models.lexicon import Lexicon
from rnng.storage.folder import CHECKPOINT, FORMAT_VERSION, read_tensors
from rnng.storage.upgrade import upgrade_config, upgrade_weights

_UNSTATED_FORMAT = 4  # checkpoints state theirs since format 5


class Epoch(BaseModel):
    """A line of `history.jsonl`. Losses are in nats a word."""

    epoch: int
    seconds: float
    sentences_per_second: float
    train_loss: float
    dev_loss: float | None
    dev_tag_accuracy: float | None
    variational: dict[str, float] | None = None  # from training on the evidence lower bound


class Progress(BaseModel):
    step: int = 0
    history: list[Epoch] = []
    start_loss: float | None = None  # on dev, of the model that is fine-tuned
    seconds: float = 0  # these four are sums over the current epoch
    nats: float = 0
    words: int = 0
    sums: dict[str, float] = {}  # whatever else the objective reports


@dataclass
class Checkpoint:
    bundle: Bundle
    progress: Progress = field(default_factory=Progress)
    moments: dict[int, dict[str, Tensor]] = field(
        default_factory=dict
    )  # the optimiser's, by position
    average: dict[str, Tensor] = field(default_factory=dict)  # of the weights, if one is kept

    def save(self, folder: Path) -> None:
        tensors = {f"model/{name}": value for name, value in self.bundle.state_dict().items()}
        tensors |= {f"average/{name}": value for name, value in self.average.items()}
        for number, moments in self.moments.items():
            tensors |= {f"{number}/{name}": value for name, value in moments.items()}
        metadata = {
            "format_version": str(FORMAT_VERSION),
            "config": self.bundle.config.model_dump_json(),
            "lexicon": self.bundle.lexicon.model_dump_json(),
            "progress": self.progress.model_dump_json(),
        }
        write_atomically(folder / CHECKPOINT, safetensors.torch.save(tensors, metadata))

    @staticmethod
    def load(folder: Path) -> "Checkpoint":
        try:
            tensors, metadata = read_tensors(folder / CHECKPOINT)
            groups: dict[str, dict[str, torch.Tensor]] = {}
            for key, tensor in tensors.items():
                group, name = key.split("/")
                groups.setdefault(group, {})[name] = tensor.clone()
            version = int(metadata.get("format_version", _UNSTATED_FORMAT))
            if version > FORMAT_VERSION:
                raise RnngError(f"{folder / CHECKPOINT}: a later release wrote it. Upgrade rnng.")
            bundle = Bundle(
                upgrade_config(json.loads(metadata["config"]), version),
                Lexicon.model_validate_json(metadata["lexicon"]),
            )
            bundle.load(upgrade_weights(groups.pop("model"), version))
            average = upgrade_weights(groups.pop("average", {}), version)
            moments = {int(number): group for number, group in groups.items()}
            progress = Progress.model_validate_json(metadata["progress"])
            return Checkpoint(bundle, progress, moments, average)
        except (KeyError, RuntimeError, ValueError, safetensors.SafetensorError) as error:
            if isinstance(error, RnngError) or is_out_of_memory(error):
                raise
            raise RnngError(
                f"{folder / CHECKPOINT}: damaged checkpoint. Start again with "
                f"{option('overwrite', True)} in place of {option('resume', True)}."
            ) from None
