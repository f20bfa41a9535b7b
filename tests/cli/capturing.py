"""What the tests of capture share."""

import sys
from pathlib import Path

from harness import SAFE, CommandTest


def scatter(name, position, value):
    """Block x stores one element of `out`; %row is rows[x]."""
    views = "".join(
        f"""  %{array}_tensor = make_tensor_view %{array}, shape = [%{array}_size], strides = [%{array}_stride]
      : tile<i32> -> tensor_view<?xi32, strides=[?]>
  %{array}_view = make_partition_view %{array}_tensor : {VIEW}
"""
        for array in ("rows", "out")
    )
    return f"""entry @{name}(%rows: tile<ptr<i32>>, %rows_size: tile<i32>, %rows_stride: tile<i32>,
    %out: tile<ptr<i32>>, %out_size: tile<i32>, %out_stride: tile<i32>) {{
  %x, %y, %z = get_tile_block_id : tile<i32>
{views}
  %loaded, %read = load_view_tko weak %rows_view[%x] : {VIEW}, tile<i32> -> tile<1xi32>, token
  %row = reshape %loaded : tile<1xi32> -> tile<i32>
  %value = reshape {value} : tile<i32> -> tile<1xi32>
  %done = store_view_tko weak %value, %out_view[{position}] : tile<1xi32>, {VIEW}, tile<i32> -> token
  return
}}
"""


VIEW = "partition_view<tile=(1), tensor_view<?xi32, strides=[?]>>"
PLACE = scatter("place", "%row", "%x")
COPY = scatter("copy", "%x", "%row")
NAMES = "params: [rows: array(1), out: array(1)]\n"
DISTINCT = NAMES + "requires: [distinct(rows)]\n"


class CaptureTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("producer.py", Path(__file__).with_name("producer.py").read_text())
        self.temporary = self.folder.parent / "tmp"
        self.temporary.mkdir()
        self.environment |= {"PATH": f"{self.folder}/bin:/usr/bin:/bin", "TMPDIR": str(self.temporary)}
        self.environment.pop("CUDA_HOME", None)
        # An assembler of our own. Its image has 128 bytes, which tell one bytecode from another.
        self.write("header", b"\x7fELF\2".ljust(40, b"\0") + (128).to_bytes(24, "little"))
        (self.folder / self.write("bin/tileiras", "#!/bin/sh\nsha256sum < $3 | cat header - > $5\n")).chmod(0o755)
        self.compile(SAFE)

    def compile(self, text, name="a.bc"):
        self.output(0, "print", "--bytecode", "-g", "-o", name, "-", given=text)

    def capture(self, status, program, *options, driver=("--no-gpu",)):
        command = [sys.executable, "-B", "-c", "import os, sys\nfrom producer import *\n" + program]
        errors = self.run_program(status, "capture", *driver, "-o", "k", *options, "--", *command)[1]
        self.assertEqual(list(self.temporary.iterdir()), [])
        return errors

    def share_contracts(self, **contracts):
        """By kernel. Nothing is inferred for these."""
        mapping = ", ".join(f"'k/{name}-*': {self.write(f'{name}.yaml', text)}" for name, text in contracts.items())
        self.write("tileverify.yaml", f"contracts: {{{mapping}}}\n")

    def saved(self, extension):
        [path] = self.folder.glob(f"k/*.{extension}")
        return path

    def snapshot(self):
        return {path.name: (path.read_bytes(), path.stat().st_mtime_ns) for path in self.folder.glob("k/*")}
