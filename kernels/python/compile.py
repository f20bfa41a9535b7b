"""Usage, from the repository's root: compile.py OUTPUT BYTECODE_VERSION SOURCE..."""

import sys
from pathlib import Path

from exporter import compile_sources

if __name__ == "__main__":
    output, version, *sources = sys.argv[1:]
    compile_sources([Path(source) for source in sources], Path(output), version)
