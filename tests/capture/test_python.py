#!/usr/bin/env python3
"""The installed package with the real cuTile Python, and no GPU. `make test-capture` sets up the environment."""

import collections
import importlib.util
import os
import re
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "cli"))

from harness import PROGRAM, ROOT, CommandTest, main

KERNELS = """
import cuda.tile as ct
import numpy as np

@ct.kernel
def copy(x, out, TILE: ct.Constant[int]):
    ct.store(out, ct.bid(0), ct.load(x, ct.bid(0), TILE))

@ct.kernel
def place(slots, out):
    ct.store(out, ct.load(slots, ct.bid(0), ()), ct.full((16,), ct.bid(0), ct.int32))

@ct.kernel
def nested(outs, pair, grid, SHAPE: ct.Constant, NAME: ct.Constant):
    ct.store(outs[0], ct.bid(0), ct.full(SHAPE, pair[1] + grid, ct.float32) + ct.load(pair[0], 0, SHAPE))

def floats(count):
    return np.zeros(count, np.float32)
"""


class Python(CommandTest):
    def setUp(self):
        super().setUp()
        self.environment["PATH"] = f"{Path(PROGRAM).parent}:{os.environ['PATH']}"
        self.environment["PYTHONDONTWRITEBYTECODE"] = "1"
        self.write("library.py", KERNELS)

    def capture(self, status, program, *options):
        self.write("main.py", "from library import *\n" + program)
        return self.run_program(status, "capture", "--no-gpu", "-o", "k", *options, "--", sys.executable, "main.py")[1]

    def contract(self, function):
        [path] = self.folder.glob(f"k/{function}-*.yaml")
        return path.read_text()

    def shell(self, command):
        options = {"cwd": self.folder, "env": self.environment, "text": True, "check": False}
        return subprocess.run(command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options)

    def test_streams_and_dependent_launches(self):
        """Only `late` is used on two streams with no order. NumPy and PyTorch hand out freed memory again."""
        program = """import torch
@ct.kernel
def follow(x, out, weights):
    early = ct.load(weights, 0, 64)
    ct.grid_dependency_control_wait()
    ct.grid_dependency_control_launch_dependents()
    ct.store(out, ct.bid(0), early * ct.load(x, ct.bid(0), 64))
def fill(out):
    ct.launch(torch.cuda.current_stream(), (2,), copy, (torch.ones(128), out, 64))
side, out, late = torch.cuda.Stream(), torch.zeros(128), torch.zeros(256)
main = torch.cuda.current_stream()
for order in (
    lambda: side.wait_stream(main), lambda: side.wait_event(main.record_event()), main.synchronize,
    torch.cuda.synchronize, lambda: main.record_event().synchronize(), lambda: out[0].item(), lambda: out.cpu(),
):
    fill(out)
    order()
    with torch.cuda.stream(side):
        fill(out)
    main.wait_stream(side)
for stream in range(2, 9):
    ct.launch(stream << 12, (2,), copy, (floats(128), floats(128), 64))
fill(late[:128])
with torch.cuda.stream(side):
    fill(late[128:])
    fill(late[64:192])
a, b, c = floats(128), floats(128), floats(128)
for arguments in ((a, b), (b, c), (b, a)):
    ct.launch(0, (2,), follow, (*arguments, floats(64)), programmatic_dependent_launch=True)
"""
        self.capture(0, program, "--no-trace")
        found = [(record["function"], record["verdict"]) for record in self.records(3, "k/*.pair")]
        self.assertEqual(found, [("copy beside copy", "unknown"), ("follow then follow", "race-free")])
        [streams] = self.folder.glob("k/copy+*.pair")
        self.assertRegex(streams.read_text(), r"(?s)unseen: without a GPU.*overlap: ..out, out...*offsets: .256.\n$")
        self.assertIn("0 files written", self.capture(0, program, "--no-trace"))

    def test_a_race_is_sure_unless_an_operation_of_pytorch_may_order_the_launches(self):
        """Each case has a tile size of its own. What only enqueues ends a chain, but orders no other stream."""
        sure, enqueues = ["None", "x[:4].view(2, 2), torch.empty_like(x)"], ["(x * 2).sum(), torch.zeros_like(x)"]
        waits = ["x.nonzero()", "bool(x[0])", "x.to('cpu')", "torch.ones(2).cuda()", "x[x > 0]"]
        program = f"""import torch
@ct.kernel
def peek(x, out, tile: ct.Constant[int]):
    early = ct.load(x, ct.bid(0), tile)
    ct.grid_dependency_control_wait()
    ct.store(out, ct.bid(0), early)
for power, between in enumerate({sure + enqueues + waits}):
    for is_dependent in (False, True):
        x, y, z = (torch.zeros(256, device='cuda') for _ in range(3))
        torch.cuda.synchronize()
        ct.launch(0, (2,), copy, (y, x, 2**power))
        eval(between)
        stream = 0 if is_dependent else torch.cuda.Stream()
        ct.launch(stream, (2,), peek, (x, z, 2**power), programmatic_dependent_launch=is_dependent)
        torch.cuda.synchronize()
"""
        self.capture(0, program, "--no-trace")
        verdicts = collections.Counter((each["function"], each["verdict"]) for each in self.records(1, "k/*.pair"))
        expected = {("beside", "race"): 3, ("beside", "unknown"): 5, ("then", "race"): 2, ("then", "unknown"): 6}
        self.assertEqual(verdicts, {(f"copy {how} peek", verdict): n for (how, verdict), n in expected.items()})

    def test_operations_of_pytorch_on_another_stream(self):
        """Each case has a function of its own. Only `mul`, `fill_` and the copy that does not block are unordered."""
        program = """import torch
side, main = torch.cuda.Stream(), torch.cuda.current_stream()
def run(x, before, after):
    out = torch.empty(128, device='cuda')
    before(x)
    ct.launch(side, (2,), copy, (x[:128], out, 64))
    after(out)
    torch.cuda.synchronize()
x, nothing = torch.empty(256, device='cuda'), lambda _: None
run(x, nothing, lambda out: out * 2)
run(x, lambda x: x.fill_(1), nothing)
run(x, lambda x: x.copy_(torch.ones(256), non_blocking=True), nothing)
run(x, lambda x: (x.zero_(), side.wait_stream(main)), lambda out: (main.wait_stream(side), out + 1))
run(x, lambda x: (x.sin(), x[128:].cos_()), torch.zeros_like)
run(x, lambda x: bool(x.exp_()[0]), nothing)
run(torch.ones(256).cuda(), nothing, nothing)
"""
        self.capture(0, program, "--no-trace")
        found = {each["function"]: each["reason"] for each in self.records(3, "k/*.pair")}
        self.assertEqual(set(found), {f"copy beside {name}" for name in ("mul", "fill_", "copy_")})
        self.assertIn("may write `out`, which `mul` at main.py:11 reads", found["copy beside mul"])
        self.capture(0, program, "--no-trace", "--check")

    def test_tutorial(self):
        """Each command succeeds and prints the lines shown, in order; `...` stands for any text."""
        page = (ROOT / "docs/tutorial.md").read_text()
        for source, name in re.findall(r"```python\n(# (\S+)\n.*?)```", page, re.DOTALL):
            self.write(name, source)
        steps = re.findall(r"^\$ (.*)\n((?:[^$`].*\n)*)", page, re.MULTILINE)
        self.assertEqual(len(steps), page.count("\n$ "))
        for command, shown in steps:
            done = self.shell(command)
            self.assertEqual(done.returncode, 0, done.stdout)
            lines = [re.escape(line).replace(r"\.\.\.", ".*") for line in shown.splitlines()]
            self.assertRegex(done.stdout, "(?m)" + r"\n(?:.*\n)*".join(f"^{line}$" for line in lines), command)

    def test_a_dump_is_stale_when_tma_is_allowed_anew(self):
        """The verdict on a kernel that reads back its own write turns on that hint."""
        launch = "ct.launch(0, (2,), copy, (floats(64), floats(64), 32))"
        self.write("library.py", KERNELS.replace("ct.bid(0), TILE))", "ct.bid(0), TILE), allow_tma=False)"))
        self.capture(0, launch)
        self.write("library.py", KERNELS)
        self.assertIn("compiles to other code", self.capture(1, launch, "--check"))

    def test_arguments(self):
        self.capture(0, """
x = floats(256)
ct.launch(0, (2,), copy, (x[:128], x[128:], 64))
ct.launch(0, (1,), copy, (x[:64], x[:64], 64))
ct.launch(0, (3,), place, (np.array([4, 9, 0, 9, 2, 9], np.int32)[::2], np.zeros(80, np.int32)))
ct.launch(0, (2,), nested, ([floats(32), floats(48)], (floats(16), 1.5), 7, (16,), "a b"))
""", "--keep-values")  # fmt: skip
        copies = "".join(path.read_text() for path in self.folder.glob("k/copy-*.yaml"))
        self.assertIn("params: [x, out, TILE: constant]", copies)
        self.assertIn("out: {shape: [128], stride: [1], same_as: x, offset: 128}", copies)
        self.assertIn("out: {shape: [64], stride: [1], same_as: x}", copies)
        place = self.contract("place")
        self.assertIn("slots: {shape: [3], stride: [2], values: [4, 0, 2]}, out: {shape: [80], stride: [1]}}", place)
        self.assertIn("distinct(slots)", place)
        nested = self.contract("nested")
        self.assertIn("params: [outs, pair_0, pair_1, grid_, SHAPE_0: constant, NAME: constant]", nested)
        self.assertIn("outs: [{shape: [32], stride: [1]}, {shape: [48], stride: [1]}]", nested)
        self.assertIn("pair_1: 1.5, grid_: 7", nested)

    def test_kernels_run_on_the_programs_arrays(self):
        errors = self.capture(1, """
from cuda.tile.compilation import CallingConvention, KernelSignature
fused = np.arange(256, dtype=np.float32)
ct.launch(0, (2,), copy, (fused[::2], fused[1::2], 64))
assert (fused == np.arange(256) // 2 * 2).all()
outs = [floats(32), floats(48)]
ct.launch(0, (2,), nested, (outs, (floats(16), 1.5), 7, (16,), ""))
assert (outs[0] == 8.5).all() and not outs[1].any()
assert KernelSignature.from_kernel_args(copy, (fused, fused, 64), CallingConvention.cutile_python_v1()).symbol
print("right", file=__import__("sys").stderr)
""", "--check")  # fmt: skip
        self.assertIn("right", errors)

    def test_empty_arrays_are_unknown_and_paths_are_relative(self):
        self.write("tileverify.yaml", "contracts: {'k/*': place.yaml}")
        self.write("place.yaml", "params: [slots, out]\nrequires: [distinct(slots)]")
        program = "slots = np.empty(2, np.int32)\n{}\nct.launch(0, (2,), place, (slots, np.zeros(32, np.int32)))"
        self.capture(0, program.format("slots[:] = 1, 0"))
        self.assertIn("was not checked", self.capture(2, program.format("slots[0] = 1")))
        [dump] = self.folder.glob("k/*.tileirbc")
        self.assertNotIn(bytes(self.folder), dump.read_bytes())
        self.assertIn(b"library.py", dump.read_bytes())

    @unittest.skipUnless(importlib.util.find_spec("torch"), "needs PyTorch")
    def test_pytorch_poses_as_a_gpu(self):
        self.capture(0, """
import torch
host = torch.arange(256.0)
fused = host.cuda()
before = fused.cpu()
ct.launch(torch.cuda.current_stream(), (2,), copy, (fused[:128], fused[128:], 64))
assert fused.cuda() is fused and fused[130] == 2 and host[130] == before[130] == 130
assert torch.empty(3, device="meta").device.type == "meta" and not fused.to("meta").is_cuda
assert torch.empty(1, dtype=torch.uint8, device="cuda").item() == 0xA5
""", "--no-trace")  # fmt: skip
        self.assertIn("same_as: x, offset: 128", self.contract("copy"))

    def test_cupy_is_numpy_where_it_is_installed(self):
        self.assertIn("No module named 'cupy'", self.capture(1, "import cupy"))
        self.write("cupy/__init__.py", "raise RuntimeError('no GPU')")
        self.capture(0, """
import cupy
x = cupy.random.default_rng().random(128, dtype=cupy.float32)
out = cupy.zeros_like(x)
ct.launch(cupy.cuda.get_current_stream(), (2,), copy, (x, out, 64))
assert x.any() and (cupy.asnumpy(x) == out.get()).all() and out[1].get() == x[1]
""")  # fmt: skip

    def test_autotuner_in_a_subprocess(self):
        self.write("tune.py", """
from library import *
ct.tune.exhaustive_search(
    [(32, 1), (32, 2), (64, 1)], 0, lambda c: (128 // c[0],), copy, lambda c: (floats(128), floats(128), c[0]),
    lambda c: {"occupancy": c[1]})
""")  # fmt: skip
        errors = self.capture(0, "import subprocess, sys\nsubprocess.run([sys.executable, 'tune.py'], check=True)")
        self.assertIn("captured 2 kernels", errors)
        self.assertEqual([verdict for _, verdict in self.verdicts(0, "k")], ["race-free"] * 2)

    def test_another_checkout_changes_nothing_and_moved_lines_only_the_dump(self):
        program = "ct.launch(0, (2,), copy, (floats(128), floats(128), 64))"
        self.capture(0, program)
        self.folder = Path(shutil.copytree(self.folder, self.folder.with_name("elsewhere")))
        self.assertIn("0 files written", self.capture(0, program, "--gpu-name", "sm_100"))
        self.write("library.py", "\n" + KERNELS)
        self.assertIn("moved", self.capture(0, program, "--check"))
        self.assertIn("1 file written", self.capture(0, program))

    def test_the_real_assembler_and_its_cache(self):
        """Without --no-gpu. The driver is a copy of the stub, and the arrays pose as a GPU's by themselves."""
        self.run_program(2, "capture", "-o", "k", "--", "sh", "-c", 'cp "$TILEVERIFY_CAPTURE/lib/stub.so" .')
        (self.folder / "stub.so").rename(self.folder / "libcuda.so.1")
        self.environment |= {"LD_LIBRARY_PATH": str(self.folder), "CUDA_TILE_CACHE_DIR": str(self.cache / "cubins")}
        self.write("main.py", """
from library import *
class OnGpu:
    def __init__(self):
        self.array = floats(128)
        self.__cuda_array_interface__ = self.array.__array_interface__
ct.launch(0, (2,), copy, (OnGpu(), OnGpu(), 64))
""")  # fmt: skip
        assembler = next(Path(sys.prefix).glob("lib/*/site-packages/nvidia/cu13/bin/tileiras"))
        counting = f'#!/bin/sh\necho "$@" >> {self.folder}/calls\nexec {assembler} "$@"\n'
        (self.folder / self.write("bin/tileiras", counting)).chmod(0o755)
        self.environment["PATH"] = f"{self.folder}/bin:/usr/bin:/bin"
        on_path = "import cuda.tile._compile as c; c._find_pip_tileiras = lambda: None; import main"
        for written in ("2 files", "0 files"):
            errors = self.run_program(0, "capture", "-o", "k", "--", sys.executable, "-c", on_path)[1]
            self.assertIn(f"captured 1 kernel: {written} written", errors)
        self.assertEqual(sum("/copy" in line for line in (self.folder / "calls").read_text().splitlines()), 1)

    def test_pytest_option_fails_on_a_race(self):
        self.write("conftest.py", "import library")
        self.write("test_it.py", """
from library import *
def test_place():
    ct.launch(0, (2,), place, (np.array([1, 1], np.int32), np.zeros(32, np.int32)))
""")  # fmt: skip
        done = self.shell("pytest -q --tileverify k --tileverify-no-gpu")
        self.assertEqual(done.returncode, 1, done.stdout)
        self.assertIn("1 passed", done.stdout)
        self.assertIn("1 kernel: 1 with a race", done.stdout)

    def test_the_package_brings_its_libraries(self):
        self.assertRegex(self.shell(f"{sys.executable} -m tileverify --version").stdout, r"^tileverify \d")
        found = re.findall(r"lib(?:z3|yaml|jansson|md|utf8proc)\S* => (\S+)", self.shell(f"ldd {PROGRAM}").stdout)
        self.assertEqual([Path(path).parent.resolve() for path in found], [Path(sys.prefix, "lib/tileverify")] * 5)


if __name__ == "__main__":
    main()
