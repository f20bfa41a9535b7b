#!/usr/bin/env python3
"""Usage: bench_reader.py DUMP

Times `tileverify print` on 1, 10 and 100 copies of a dump's entries, as text and as bytecode.
"""

import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

PROGRAM = os.environ.get("TILEVERIFY", "build/tileverify")
RUNS = 5


def printed(dump: Path, *options: str) -> bytes:
    command = [PROGRAM, "print", *options, str(dump)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def cpu_seconds(dump: Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    printed(dump)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def repeat_entries(text: bytes, copies: int) -> bytes:
    start, end = text.index(b"  entry @"), text.rindex(b"}")
    entries = (text[start:end].replace(b"entry @", b"entry @k%d" % copy) for copy in range(copies))
    return text[:start] + b"".join(entries) + text[end:]


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    original = printed(Path(sys.argv[1]), "--debug-info")
    with tempfile.TemporaryDirectory() as folder:
        text, bytecode = Path(folder, "text"), Path(folder, "bytecode")
        for copies in (1, 10, 100):
            text.write_bytes(repeat_entries(original, copies))
            bytecode.write_bytes(printed(text, "--debug-info", "--bytecode"))
            for dump in (text, bytecode):
                best = min(cpu_seconds(dump) for _ in range(RUNS))
                size = dump.stat().st_size
                print(f"{copies:3} copies  {dump.name:8} {size / 1e3:6.0f} kB {best * 1e3:6.1f} ms")


if __name__ == "__main__":
    main()
