#!/usr/bin/env python3
"""Programs that the real nvcc builds, with no GPU. `make test-capture` sets up the environment."""

import subprocess
import sys
import sysconfig
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "cli"))

from harness import CommandTest, main

TOOLKIT = Path(sysconfig.get_path("purelib"), "nvidia/cu13")
NVCC = [str(TOOLKIT / "bin/nvcc"), "-std=c++20", "--enable-tile", "-arch=sm_90"]

SOURCE = """#include <cuda_tile.h>
namespace ct = cuda::tiles;
template <int Width> __tile_global__ void copy_rows(const float *x, float *out, int columns) {
    const auto lanes = ct::iota<ct::tile<int, ct::shape<Width>>>();
    const int start = ct::bid().x * columns;
    ct::store(out + start + lanes, ct::load_masked(x + start + lanes, lanes < columns, 0.0f));
}
template __tile_global__ void copy_rows<64>(const float *, float *, int);
"""

WRAPPER = f"""
import os, subprocess
import numpy as np
import torch
from cuda.core import Device, LaunchConfig, ObjectCode, launch

if not os.path.exists("k.cubin"):
    subprocess.run([*{NVCC}, "-tilecubin", "k.cu", "-o", "k.cubin"], check=True)
Device().set_current()
STREAM = Device().create_stream()
KERNELS = {{"64": ObjectCode.from_cubin("k.cubin").get_kernel("_Z9copy_rowsILi64EEvPKfPfi")}}

def copy(x):
    x = x.contiguous()
    out, (rows, columns) = torch.empty_like(x), x.shape
    kernel = KERNELS[str(1 << (columns - 1).bit_length())]
    arguments = np.uint64(x.data_ptr()), np.uint64(out.data_ptr()), np.int32(columns)
    launch(STREAM, LaunchConfig(grid=rows, block=1), kernel, *arguments)
    return out

x = torch.rand(3, 64, device="cuda")
assert torch.equal(copy(x), x)
"""


class Cpp(CommandTest):
    def capture(self, status, *command, options=()):
        return self.run_program(status, "capture", "--no-gpu", "-o", "k", *options, "--", *command)

    def test_a_program_with_the_runtime(self):
        source = Path(__file__).with_name("runtime_program.cu")
        subprocess.run([*NVCC, source, "-o", self.folder / "program"], check=True)
        self.assertEqual(self.capture(0, "./program")[0], "sm_90: 1 3 1: no error\n")
        self.output(0, "infer", "--write", "k")
        self.assertEqual(
            {each["function"] for each in self.records(0, "k")}, {"ops::fill<32>", "ops::fill<64>", "place"}
        )
        self.assertIn("distinct(arg0)", next(self.folder.glob("k/place-*.yaml")).read_text())
        self.assertIn("does not provide", self.capture(2, "./program", "more")[1])
        self.assertEqual([each["verdict"] for each in self.records(1, "program")].count("race"), 2)

    def test_a_library_that_is_opened_later(self):
        launcher = 'extern "C" void run() { float *x; cudaMalloc(&x, 1024); copy_rows<64><<<2, 1>>>(x, x + 128, 64); }'
        source = self.folder / self.write("k.cu", SOURCE + launcher)
        subprocess.run([*NVCC, "-shared", "-Xcompiler", "-fPIC", source, "-o", self.folder / "libk.so"], check=True)
        self.capture(0, sys.executable, "-c", "import ctypes; ctypes.CDLL('./libk.so').run()")
        self.assertEqual(len(list(self.folder.glob("k/copy_rows-*.yaml"))), 1)

    def test_a_wrapper_that_runs_nvcc_is_traced_and_may_keep_its_cubin(self):
        self.write("k.cu", SOURCE)
        self.capture(0, sys.executable, self.write("main.py", WRAPPER))
        [record] = self.records(1, "k")
        self.assertEqual((record["function"], record["verdict"]), ("copy_rows<64>", "race"))
        self.assertIn("host:", self.read(record["contract"]))
        self.capture(0, sys.executable, "main.py", options=["--check"])


if __name__ == "__main__":
    main()
