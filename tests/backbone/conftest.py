import functools

import pytest
from tiny_backbone import save_backbone


@pytest.fixture(scope="session")
def saved_backbone(tmp_path_factory):
    """The folder of a tiny model of some kind. Tests that change it take a copy."""
    return functools.cache(lambda kind="gpt2": save_backbone(kind, tmp_path_factory.mktemp(kind)))
