import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of open treebanks, which is not part of the repository."""
    folder = Path(os.environ.get("RNNG_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("set RNNG_DATA to the folder of treebanks")
    return folder


@pytest.fixture(scope="session", autouse=True)
def one_thread():
    """The models here are tiny, and a second thread only waits."""
    import torch

    torch.set_num_threads(1)
