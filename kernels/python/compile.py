"""Usage, from the repository's root: compile.py OUTPUT SOURCE..."""

import sys
from pathlib import Path

from exporter import compile_sources

if __name__ == "__main__":
    compile_sources([Path(source) for source in sys.argv[2:]], Path(sys.argv[1]))
