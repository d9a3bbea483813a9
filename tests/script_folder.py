"""The scripts of experiments/ and benchmarks/, run in this process."""

import sys
from contextlib import contextmanager
from importlib import import_module
from unittest.mock import patch


@contextmanager
def script_folder(folder):
    """Gives a function that imports a script. Some have the names of folders of the tests."""
    names = [path.stem for path in folder.glob("*.py")]
    hidden = {name: sys.modules.pop(name) for name in names if name in sys.modules}
    try:
        with patch.object(sys, "path", [str(folder), *sys.path]):
            yield import_module
    finally:
        for name in names:
            sys.modules.pop(name, None)
        sys.modules.update(hidden)


def run_main(script, *arguments):
    with patch.object(sys, "argv", [script.__file__, *map(str, arguments)]):
        script.main()
