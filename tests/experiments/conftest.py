from pathlib import Path

import pytest
from script_folder import script_folder


@pytest.fixture(scope="module")
def module():
    """Imports a script of experiments/ by its name."""
    with script_folder(Path(__file__).parents[2] / "experiments") as import_script:
        yield import_script
