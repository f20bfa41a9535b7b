"""Finds the tileverify program that was installed with this package."""

from importlib import metadata
from pathlib import Path


def program() -> Path:
    """Its path, whether or not its folder is on PATH."""
    for file in metadata.files("tileverify") or ():
        if file.name == "tileverify" and (path := Path(file.locate()).resolve()).is_file():
            return path
    raise FileNotFoundError("the tileverify program is not where pip installed it; install the package again")
