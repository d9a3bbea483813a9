"""Recurrent Neural Network Grammars: parse text, and measure each word's surprisal.

The names in `__all__`, and the command, are the public interface. Modules are internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rnng.errors import RnngError
from rnng.trees.tree import Leaf, Tree
from rnng.trees.treebank import read_trees

if TYPE_CHECKING:
    from rnng.api.model import Model, load
    from rnng.api.state import State
    from rnng.api.train import train

__version__ = "0.1.0"
__all__ = ["Leaf", "Model", "RnngError", "State", "Tree", "load", "read_trees", "train"]

# These need PyTorch, which takes seconds to import, so they are fetched on first use.
_HOMES = {"Model": "model", "load": "model", "State": "state", "train": "train"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'rnng' has no attribute {name!r}")
    return getattr(import_module(f"rnng.api.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
