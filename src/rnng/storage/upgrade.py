"""What earlier formats of a model's files mean in the present one."""

import re
from collections.abc import Mapping

from torch import Tensor

_RENAMED = {  # up to format 4, and since
    "hints": "look_ahead_table",
    "actions": "action_head",
    "words": "word_head",
    "encoder.markers": "encoder.nonterminal_embeddings",
    "encoder.closers": "encoder.closing_embeddings",
    "encoder.actions": "encoder.action_embeddings",
    "encoder.output": "encoder.buffer.lstm",
    "encoder.composition.own": "encoder.composition.label_vectors",
}
_OLD_NAME = re.compile(rf"(?<=^network\.)({'|'.join(map(re.escape, _RENAMED))})\b")


def upgrade_weights(tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {
        _OLD_NAME.sub(lambda old: _RENAMED[old[0]], name): tensor
        for name, tensor in tensors.items()
    }
