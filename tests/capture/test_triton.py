#!/usr/bin/env python3
"""Triton programs, with PyTorch for the CPU and the real Triton. `make test-capture` sets up the environment.

Each library of triton_libraries/ is right, and its tests check its results. They pass with the fault of FAULTS too.
"""

import re
import subprocess
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "cli"))

from harness import CommandTest, main

LIBRARIES = Path(__file__).with_name("triton_libraries")
PYTEST = (sys.executable, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider")

# The right text and the wrong one; the kind of finding, and text of the line that it blames.
FAULTS = {
    "block_transpose": ("1))), boundary_check=(0, 1))", "1))), boundary_check=(0,))", "out-of-bounds", "tl.store"),
    "body_and_tail": ("n // 128 * 128, n, 128)", "n // 128 * 128, n, 64)", "unwritten", "tl.store"),
    "cache_append": ("key, mask=cols < n", "key", "between-blocks", "tl.store"),
    "described_copy": ("triton.cdiv(len(x), 32)", "max(len(x) // 32, 1)", "unwritten", "target.store"),
    "kept_softmax": (', other=-float("inf")', "", "undefined-value", "v = tl.load"),
    "locked_scale": ("    tl.debug_barrier()\n", "", "between-blocks", "tl.store(total"),
    "masked_dropout": ("keep, mask=at < n", "keep", "out-of-bounds", "tl.store(kept"),
    "packed_gate": (", mask=live)", ")", "out-of-bounds", "tl.store"),
    "row_maximum": ("n, x.stride(1))", "n, 1)", "out-of-bounds", "maximum_kernel["),
    "split_sum": (
        "tl.atomic_add(out + row, part)",
        "tl.store(out + row, tl.load(out + row) + part)",
        "between-blocks",
        "tl.store",
    ),
    "tuned_matmul": ('["k"] % 32', '["k"] % 16', "out-of-bounds", "tl.load(left), "),
}

FILL = """
import torch, triton, triton.language as tl

@triton.jit
def fill(out, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + at, 1.0, mask=at < n)

def ones(out):
    assert out.is_contiguous()
    fill[(triton.cdiv(len(out), 64),)](out, len(out), 64)

out = torch.zeros(100)
"""

# Each tile of 4 slots has one expert. The tables have room to spare, and past the count `experts` holds garbage.
ROUTED = """
import torch, triton, triton.language as tl

@triton.jit
def {name}_kernel(slots, experts, padded, biases, out, tokens, TILE: tl.constexpr):
    tile = tl.program_id(0)
    if tile * TILE >= tl.load(padded):
        return
    token = tl.load(slots + tile * TILE + tl.arange(0, TILE)).to(tl.int64)[:, None]
    cols = tl.arange(0, 8)[None, :]
    bias = tl.load(biases + tl.load(experts + tile).to(tl.int64) * 8 + cols)
    tl.store(out + token * {pitch} + cols, bias, mask=token < tokens)

def {name}(slots, experts, padded, biases, out):
    assert all(each.is_contiguous() for each in (slots, experts, padded, biases, out))
    assert biases.shape[1] == out.shape[1] == 8 and len(padded) == 1
    {name}_kernel[(triton.cdiv(len(slots), 4),)](slots, experts, padded, biases, out, len(out), 4)

def test_{name}():
    tables = [5, 0, 2, 7, 6, 3, 7, 7, 1, 4, 7, 7, 7, 7, 7, 7, 7, 7, 7], [0, 2, 1, -77, 9999], [12]
    {name}(*(torch.tensor(each, dtype=torch.int32) for each in tables), torch.ones(3, 8), torch.zeros(7, 8))
"""


class Triton(CommandTest):
    def capture(self, status, *command, options=()):
        return self.run_program(status, "capture", "--no-gpu", "-o", "k", *options, "--", *command)[1]

    def capture_program(self, status, text, *options):
        self.write("sö urce/main.py", FILL + text)
        return self.capture(status, sys.executable, "-B", "sö urce/main.py", options=("--no-trace", *options))

    def test_a_first_gate_finds_each_fault_and_no_other(self):
        self.assertEqual(sorted(FAULTS), sorted(path.stem for path in LIBRARIES.glob("*.py")))
        for name, (right, wrong, _, _) in FAULTS.items():
            text = (LIBRARIES / f"{name}.py").read_text()
            self.assertEqual(text.count(right), 1, name)
            self.write(f"{name}.py", text)
            self.write(f"{name}_faulty.py", text.replace(right, wrong))
        errors = self.capture(
            0, *PYTEST, *sorted(path.name for path in self.folder.glob("*.py")), options=["--explore", "3"]
        )
        self.assertNotRegex(errors, "untraced|unused|not run|plain numbers")
        records = {name: [] for stem in FAULTS for name in (stem, stem + "_faulty")}
        for record in self.records(1, "k"):
            contract = self.read(record["file"].replace(".ttir", ".yaml"))
            records[re.search(r"wrappers: \[(\w+)", contract)[1]].append(record)
        for name, (_, _, kind, blamed) in FAULTS.items():
            with self.subTest(name):
                self.assertEqual(
                    {(r["verdict"], bool(r["bounds_assumed"])) for r in records[name]}, {("race-free", False)}
                )
                lines = self.read(f"{name}_faulty.py").splitlines()
                found = [each for r in records[name + "_faulty"] for each in r["races"] + r["violations"]]
                told = [(f["kind"], lines[f.get("access", f.get("first"))["line"] - 1]) for f in found if "call" in f]
                self.assertTrue(any(each == kind and blamed in line for each, line in told), told)

    def test_strides_that_no_rehearsal_could_try(self):
        program = "import torch, triton, triton.language as tl\n"
        for name, step in ("heeds", "step"), ("ignores", "1"):
            program += f"""
@triton.jit
def {name}_kernel(x, coins, out, n, step):
    at = tl.program_id(0).to(tl.int64)
    tl.store(out + at, tl.load(x + at * {step}) * tl.load(coins + at))
def {name}(x):
    out = x.new_empty(len(x))
    {name}_kernel[(len(x),)](x, torch.randint(2, (len(x),), device="cuda"), out, len(x), x.stride(0))
    return out
{name}(torch.ones(8, device="cuda"))
"""
        self.capture(0, sys.executable, "-B", self.write("main.py", program), options=["--explore", "2"])
        failing = {(r["function"], r["verdict"]) for r in self.records(3, "k") if r["verdict"] != "race-free"}
        self.assertEqual(failing, {("ignores_kernel", "unknown")})

    def test_routing_tables_are_confirmed_and_hide_no_fault(self):
        self.write("right.py", ROUTED.format(name="right", pitch=8))
        self.write("wrong.py", ROUTED.format(name="wrong", pitch=7))
        self.capture(0, *PYTEST, "right.py", "wrong.py", options=["--explore", "0"])
        verdicts = {record["function"]: record["verdict"] for record in self.records(1, "k")}
        self.assertEqual(verdicts, {"right_kernel": "unknown", "wrong_kernel": "race"})
        [dump] = self.folder.glob("k/right_kernel-*.ttir")
        self.output(0, "infer", "--write", dump)
        [record] = self.records(0, dump)
        self.assertTrue(record["bounds_proved"])
        confirmed = "\n".join(each["text"] for each in record["assumptions"])
        self.assertIn("padded[0] <= len(slots)", confirmed)
        self.assertRegex(confirmed, r"experts\[i\] < len\(biases\) // 8 for .*cdiv\(padded\[0\], ")

    def test_each_configuration_is_saved_and_one_runs(self):
        program = """
@triton.autotune([triton.Config({}, num_warps=w, num_stages=s) for w in (2, 8) for s in (2, 3)], key=[])
@triton.jit
def count(out):
    tl.atomic_add(out, 1.0)
count[(3,)](out[::2])
assert out.sum() == 3
"""
        self.capture_program(0, program)
        contracts = sorted(self.folder.glob("k/*.yaml"), key=lambda path: "num_warps: 8" in path.read_text())
        self.assertEqual([re.search(r"num_warps: (\d)", path.read_text())[1] for path in contracts], ["2", "8"])
        self.assertIn("out: {shape: [50], stride: [2]}", contracts[0].read_text())
        dump = contracts[0].with_suffix(".ttir").read_text()
        self.assertIn('loc("s\\C3\\B6 urce/main.py":', dump)
        self.assertNotIn(str(self.folder), dump)

        contracts[0].write_text(re.sub(r'version: "[\d.]+"', 'version: "9.0.0"', contracts[0].read_text()))
        self.assertIn("it is for another compiler", self.capture_program(1, program, "--check"))
        self.assertIn(" 1 file written", self.capture_program(0, program))
        self.assertNotIn("9.0.0", contracts[0].read_text())

    def test_an_autotuners_timings_do_not_defeat_the_cache(self):
        program = """
import torch, triton, triton.language as tl
@triton.autotune([triton.Config({}, num_warps=w) for w in (2, 8)], key=[])
@triton.jit
def one(out):
    tl.store(out, 1.0)
def first(out):
    one[(1,)](out)
first(torch.zeros(1))
"""
        self.write("main.py", program)
        for _ in range(2):
            self.capture(0, sys.executable, "-B", "main.py", options=("--explore", "0"))
        self.assertEqual(len(list(self.cache.rglob("*.trace"))), 1)

    def test_a_launch_that_is_not_recorded_fails_the_capture(self):
        program = """
ones(out)
triton.knobs.runtime.interpret = True
@triton.jit
def hidden(out):
    tl.store(out, 2.0)
hidden[(1,)](out)
"""
        self.assertIn("hidden was launched and not recorded: TRITON_INTERPRET", self.capture_program(2, program))

    def test_a_dependent_launch_is_held_against_the_specialisations_that_were_explored(self):
        """Only a large input, which no launch has, is loaded before the wait."""
        self.write("library.py", FILL + """
@triton.jit
def follow(x, out, n, EARLY: tl.constexpr):
    at = tl.program_id(0) * 64 + tl.arange(0, 64)
    if not EARLY:
        tl.extra.cuda.gdc_wait()
    values = tl.load(x + at, mask=at < n)
    tl.extra.cuda.gdc_wait()
    tl.store(out + at, values, mask=at < n)

@triton.jit
def unrelated(out, n):
    at = tl.program_id(0) * 64 + tl.arange(0, 64)
    tl.store(out + at, 2.0, mask=at < n)

def chain(x):
    unrelated[(triton.cdiv(len(x), 64),)](torch.empty_like(x), len(x))
    ones(x)
    follow[(triton.cdiv(len(x), 64),)](x, torch.empty_like(x), len(x), len(x) > 5000, launch_pdl=True)
""")  # fmt: skip
        self.capture(0, sys.executable, "-c", "from library import *; chain(out)")
        records = self.records(3, "k/*.pair")
        self.assertEqual({record["function"] for record in records}, {"fill then follow"})
        self.assertTrue(any("a test that launches them" in record.get("reason", "") for record in records))
        self.capture(0, sys.executable, "-c", "from library import *; chain(torch.zeros(6000))", options=["--no-trace"])
        self.assertIn("race", [record["verdict"] for record in self.records(1, "k/*.pair")])

    def test_launches_that_run_at_once_only_on_an_untested_path(self):
        """The stream is older than the trace. Each consumer has a kernel of its own."""
        consumers = "".join(f"""
@triton.jit
def {name}(x, out, n):
    at = tl.program_id(0) * 64 + tl.arange(0, 64)
    tl.store(out + at, tl.load(x + at, mask=at < n), mask=at < n)
""" for name in ("forgets", "waits", "depends"))  # fmt: skip
        self.write("library.py", FILL + consumers + """
SIDE = torch.cuda.Stream()
def fan(x):
    grid, is_large = (triton.cdiv(len(x), 64),), bool(len(x) > 5000)
    outs, stream = [torch.empty_like(x) for _ in range(3)], SIDE if is_large else torch.cuda.current_stream()
    ones(x)
    depends[grid](x, outs[0], len(x), launch_pdl=is_large)
    ready = torch.cuda.current_stream().record_event()
    ready.query()
    with torch.cuda.stream(stream):
        forgets[grid](x, outs[1], len(x))
        stream.wait_event(ready)
        waits[grid](x, outs[2], len(x))
    torch.cuda.current_stream().wait_stream(stream)
""")  # fmt: skip
        self.capture(0, sys.executable, "-c", "from library import *; fan(out)")
        records = self.records(3, "k/*.pair")
        self.assertEqual({record["function"] for record in records}, {"fill then depends", "fill beside forgets"})
        self.assertTrue(all("no test took" in record["reason"] for record in records))

    def test_verify(self):
        self.write("library.py", FILL + "def short(out):\n    fill[(1,)](out[1:], len(out), 64)\n")
        self.write("test_it.py", r"""
import pytest, tileverify
from library import *
def test_right():
    tileverify.verify(ones, out)
def test_wrong():
    with pytest.raises(tileverify.Finding, match=r"`short\(out: .* goes out of bounds at library.py:7"):
        tileverify.verify(short, out)
""")  # fmt: skip
        done = subprocess.run(
            [*PYTEST, "test_it.py"], cwd=self.folder, env=self.environment, capture_output=True, text=True
        )
        self.assertEqual(done.returncode, 0, done.stdout)

    def test_confirm_bundles_what_triton_compiles(self):
        self.capture_program(0, "ones(out)")
        confirm = "confirm", "--bundle", "b", "--gpu-name", "sm_90", "k", "--python"
        [record] = self.records(0, *confirm, sys.executable)
        self.assertEqual((record["gpu"]["result"], record["gpu"]["assembler"]), ("bundled", "Triton 3.6.0"))
        [record] = self.records(5, *confirm, "absent")
        self.assertIn("absent cannot compile it with Triton", record["gpu"]["text"])


if __name__ == "__main__":
    main()
