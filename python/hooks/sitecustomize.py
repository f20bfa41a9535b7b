"""`tileverify capture` puts this folder first on PYTHONPATH, so every Python that it starts runs this file."""

import importlib.machinery
import importlib.util
import os
import sys


def run_the_one_that_this_hides() -> None:
    here = os.path.dirname(os.path.abspath(__file__))
    spec = importlib.machinery.PathFinder.find_spec(__name__, [path for path in sys.path if path != here])
    if spec and spec.loader:
        sys.modules[__name__] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[__name__])


# cuTile Python needs 3.10, and an older Python may still serve some tool of the command.
if sys.version_info[:2] >= (3, 10):  # noqa: UP036
    from tileverify_hooks import imports

    imports.install()
run_the_one_that_this_hides()
