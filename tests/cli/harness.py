"""What the command-line tests share. Each test runs the program in an empty folder of its own."""

import json
import os
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("TILEVERIFY", str(ROOT / "build/tileverify"))
CORPUS = ROOT / "tests/corpus"


def kernel(name="fill", step=64, update=False, location=""):
    """Each block stores 64 elements, `step` after the last block's. `update` adds an unordered load of them."""
    load = "%old, %read = load_ptr_tko weak %address : tile<64xptr<i32>> -> tile<64xi32>, token" if update else ""
    return f"""entry @{name}(%out: tile<ptr<i32>>) {{
  %x, %y, %z = get_tile_block_id : tile<i32>
  %step = constant <i32: {step}> : tile<i32>
  %start = muli %x, %step : tile<i32>
  %one = reshape %start : tile<i32> -> tile<1xi32>
  %starts = broadcast %one : tile<1xi32> -> tile<64xi32>
  %lane = iota : tile<64xi32>
  %index = addi %starts, %lane : tile<64xi32>
  %pointer = reshape %out : tile<ptr<i32>> -> tile<1xptr<i32>>
  %base = broadcast %pointer : tile<1xptr<i32>> -> tile<64xptr<i32>>
  %address = offset %base, %index : tile<64xptr<i32>>, tile<64xi32> -> tile<64xptr<i32>>
  {load}
  %new = addi {"%old" if update else "%lane"}, %lane : tile<64xi32>
  %done = store_ptr_tko weak %address, %new : tile<64xptr<i32>>, tile<64xi32> -> token {location}
  return
}}
"""


def npy(values):
    """A .npy file of 32-bit integers."""
    header = f"{{'descr': '<i4', 'fortran_order': False, 'shape': ({len(values)}, )}}".ljust(117) + "\n"
    contents = struct.pack(f"<{len(values)}i", *values)
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header.encode() + contents


STORE_LINE = 14
SAFE = kernel()
RACY = kernel("overlap", step=48)
UNDECIDED = "entry @opaque(%t: token) {\n  return\n}\n"
BROKEN = "entry @broken() {\n  %x = iota :\n"
ONE_BLOCK = "grid: [1]\n"


class CommandTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name).resolve() / "project"
        self.folder.mkdir()
        self.cache = self.folder.parent / "cache"
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith(("GITHUB_", "NO_COLOR"))}
        self.environment |= {"TILEVERIFY_CACHE_DIR": str(self.cache), "TERM": "xterm"}

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    def read(self, name):
        return (self.folder / name).read_text()

    def files(self, folder):
        top = self.folder / folder
        return sorted(str(path.relative_to(top)) for path in top.rglob("*") if path.is_file())

    def start(self, *arguments, **options):
        defaults = {"cwd": self.folder, "env": self.environment, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen([PROGRAM, *map(str, arguments)], encoding="utf-8", **defaults | options)

    def run_program(self, status, *arguments, given=None, **options):
        """Checks the exit status, and returns standard output and standard error."""
        with self.start(*arguments, stdin=subprocess.PIPE, **options) as process:
            output, errors = process.communicate(given)
        self.assertEqual(process.returncode, status, f"{arguments}\n{output}\n{errors}")
        return output, errors

    def output(self, status, *arguments, **options):
        return self.run_program(status, *arguments, **options)[0]

    def refusal(self, *arguments, **options):
        return self.run_program(2, *arguments, **options)[1]

    def report(self, status, *arguments, **options):
        return json.loads(self.output(status, *arguments, "--format", "json", **options))

    def records(self, status, *arguments, **options):
        return self.report(status, *arguments, **options)["kernels"]

    def verdicts(self, status, *arguments, **options):
        return [(record["file"], record["verdict"]) for record in self.records(status, *arguments, **options)]


def main():
    result = unittest.main(exit=False).result
    failed = {getattr(test, "test_case", test).id() for test, _ in result.failures + result.errors}
    print(f"{result.testsRun - len(failed) - len(result.skipped)} passed, {len(failed)} failed")
    sys.exit(1 if failed else 0)
