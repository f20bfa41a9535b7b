#!/usr/bin/env python3
"""Tracing, with PyTorch for the CPU and the real cuTile Python. `make test-capture` sets up the environment.

Each library of libraries/ is right, and its tests pass. So do they with the fault that FAULTS plants in a copy.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "cli"))

from harness import CommandTest, main

LIBRARIES = Path(__file__).with_name("libraries")
PYTEST = (sys.executable, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider")
PADDING = ", padding_mode=ct.PaddingMode.ZERO"

# The right text and the wrong one; the kind of finding, and text of the line that it blames.
FAULTS = {
    "avg_pool1d_grad": ("stride < window", "stride <= window // 2", "between-blocks", "ct.scatter"),
    "batched_matmul": ("(1, TK, TN)" + PADDING, "(1, TK, TN)", "undefined-value", "right = "),
    "bias_gelu": ("width % TILE", "flat.numel() % TILE", "out-of-bounds", "v = ct.gather"),
    "centred_conv": ("(width // 2, ", "((width - 1) // 2, ", "out-of-bounds", "total += "),
    "cross_attention": (".expand(batch, keys)", "", "out-of-bounds", "extra = "),
    "cumsum_autograd": (PADDING, "", "undefined-value", "v = ct.load"),
    "embedding_bag": ("    ct.store(out", "    if stop > start:\n        ct.store(out", "unwritten", "ct.store"),
    "expert_histogram": ("experts + 1", "experts", "out-of-bounds", "ct.atomic_add"),
    "flash_decode": ("lse, (head, split)", "lse, (head, 0)", "between-blocks", "ct.store(lse"),
    "gated_op": (", mask=cols < half", "", "between-blocks", "ct.scatter(dx"),
    "leaky_gate": ("torch.empty_like(dy)", "dy", "between-blocks", "ct.scatter"),
    "moe_combine": (
        "ct.atomic_add(out, (token, cols), term)",
        "ct.scatter(out, (token, cols), ct.gather(out, (token, cols)) + term)",
        "between-blocks",
        "ct.scatter",
    ),
    "outer_product": ("ct.cdiv(n, 32)", "ct.cdiv(m, 32)", "unwritten", "ct.store"),
    "packed_rope": ("mask=inside, ", "", "between-blocks", "ct.scatter("),
    "prefix_sum": ("= spare, x", "= spare, x if hop < 128 else spare", "between-blocks", "ct."),
    "ragged_fill": ("mask=position < last - first, ", "mask=position < last, ", "between-blocks", "ct.scatter"),
    "resample_nearest": ("target.astype(ct.int64) *", "target *", "out-of-bounds", "v = ct.gather"),
    "rmsnorm_autograd": ("torch.empty(blocks,", "torch.empty(min(blocks, 132),", "between-blocks", "ct.store(partial"),
    "row_offsets": ("if not x.is_contiguous()", "if x.stride(1) != 1", "out-of-bounds", "v = ct.gather"),
    "scratch_maximum": ("(blocks,)", "(max(len(x) // 64, 1),)", "unwritten", "x.new_empty(SLOTS)"),
    "sinusoid_embed": ("(rows, dim, device)", "(dim, device)", "out-of-bounds", "wave = "),
    "skinny_linear": ("MemoryScope.DEVICE", "MemoryScope.BLOCK", "between-blocks", "ct.atomic_add"),
    "tuned_transpose": ("ceil(m / config.rows)", "ceil(m / config.cols)", "unwritten", "ct.store"),
    "two_pass_sum": ("mask=index < count", "mask=index <= count", "out-of-bounds", "total += "),
}

FILL = """
import cuda.tile as ct
import torch

@ct.kernel
def fill(out, width):
    cols = ct.bid(1) * 32 + ct.arange(32, dtype=ct.int32)
    ct.scatter(out, ct.bid(0) * width + cols, 1.0, mask=cols < width)

@ct.kernel
def spare(out):
    ct.store(out, 0, ct.zeros((1,), ct.float32))

def launch(out, rows, width):
    assert width < 1 << 20
    ct.launch(0, (rows, ct.cdiv(width, 32)), fill, (out.view(-1), width))
"""

# Scratch memory behind the caller's lengths, and behind its indices.
SPLIT_SUM = """
@ct.kernel
def NAME_parts(x, lengths, parts):
    row, part = ct.bid(0), ct.bid(1)
    if part * 32 < ct.gather(lengths, row) or SKIPS == 0:
        ct.scatter(parts, (row, part), ct.sum(ct.load(x, (row, part), (1, 32))))
def NAME(x, lengths):
    assert x.shape[1] == 64
    parts = x.new_empty(len(x), 2)
    ct.launch(0, (len(x), 2), NAME_parts, (x, lengths.int(), parts))
    return parts[:, 0] + parts[:, 1]
NAME(torch.ones(3, 64), torch.tensor(LENGTHS))
"""
LOOKUP_SUM = """
@ct.kernel
def NAME_parts(table, ids, parts):
    own = ct.load(ids, ct.bid(0), 32, padding_mode=ct.PaddingMode.ZERO)
    ct.scatter(parts, ct.bid(0), ct.sum(ct.gather(table, own)))
def NAME(table, ids):
    n, parts = len(ids), table.new_empty(64)
    ct.launch(0, (GRID,), NAME_parts, (table, INDICES, parts))
    return parts[: ct.cdiv(n, 32)].sum()
NAME(torch.ones(10), torch.arange(128, dtype=torch.int32) % 7)
"""
TWO_PARTS = """
@ct.kernel
def NAME_parts(x, low, high):
    own = ct.load(x, ct.bid(0), 32, padding_mode=ct.PaddingMode.ZERO).astype(ct.int32)
    ct.scatter(low, ct.bid(0), ct.min(own))
    ct.scatter(high, ct.bid(0), ct.max(own))
@ct.kernel
def NAME_total(low, high, out):
    ct.scatter(out, ct.bid(0), ct.gather(high, ct.bid(0)) OPERATOR ct.gather(low, ct.bid(0)))
def NAME(x):
    n = len(x)
    low, high, out = (torch.empty(ct.cdiv(n, 32), dtype=torch.int32) for _ in range(3))
    ct.launch(0, (GRID,), NAME_parts, (x, low, high))
    ct.launch(0, (len(out),), NAME_total, (low, high, out))
    return out
NAME(torch.ones(128))
"""
# Its indices are random, so it cannot be rehearsed.
UNREHEARSED_SUM = """
@ct.kernel
def NAME_parts(table, ids, parts):
    own = ct.load(ids, ct.bid(0), 32, padding_mode=ct.PaddingMode.ZERO)
    ct.scatter(parts, ct.bid(0), ct.sum(ct.gather(table, own)))
@ct.kernel
def NAME_total(parts, out):
    ct.scatter(out, ct.bid(0), ct.gather(parts, ct.bid(0)))
def NAME(table):
    n = len(table)
    ids, parts, out = torch.randint(9, (n,)).int(), table.new_empty(ct.cdiv(n, 32)), table.new_empty(ct.cdiv(n, 32))
    ct.launch(0, (GRID,), NAME_parts, (table, ids, VIEW))
    ct.launch(0, (len(out),), NAME_total, (parts, out))
    return out
NAME(torch.ones(128))
"""
ROWS = """
@ct.kernel
def NAME_rows(x, out, width):
    cols = ct.bid(1) * 16 + ct.arange(16, dtype=ct.int32)
    ct.scatter(out, ct.bid(0) * width + cols, ct.gather(x, ct.bid(0) * width + cols), mask=MASK)
def NAME(x):
    n, out = len(x), torch.zeros_like(x)
    WIDTH
    ct.launch(0, (n // width, ct.cdiv(width, 16)), NAME_rows, (x, out, width))
    return out
NAME(torch.ones(4096))
"""
DOUBLE = """
@ct.kernel
def NAME_double(x, out):
    ct.store(out, ct.bid(0), 2 * ct.load(x, ct.bid(0), 64, padding_mode=ct.PaddingMode.ZERO))
@ct.kernel
def NAME_update(x):
    ct.store(x, ct.bid(0), 2 * ct.load(x, ct.bid(0), 64, padding_mode=ct.PaddingMode.ZERO))
def NAME(x):
    n, out = len(x), torch.zeros_like(x)
    BODY
NAME(torch.ones(SIZE))
"""
COPY_INTO = """
@ct.kernel
def NAME_copy(x, target, start):
    at = ct.bid(0) * 64 + ct.arange(64, dtype=ct.int32)
    ct.scatter(target, PLACE, ct.gather(x, at), mask=MASK)
def NAME(x, target, start):
    assert 0 <= start < 1024
    ct.launch(0, (GRID,), NAME_copy, (x, target, start))
NAME(torch.ones(256), torch.ones(256), 0)
"""


def instance(template, **parts):
    return re.sub("|".join(parts), lambda match: str(parts[match[0]]), template)


class Tracing(CommandTest):
    def capture(self, status, *command, options=()):
        return self.run_program(status, "capture", "--no-gpu", "-o", "k", *options, "--", *command)[1]

    def capture_program(self, status, text, *options):
        self.write("library.py", FILL)
        self.write("main.py", "from library import *\n" + text)
        return self.capture(status, sys.executable, "-B", "main.py", options=options)

    def contracts(self):
        return {path.name: path.read_text() for path in sorted(self.folder.glob("k/*.yaml"))}

    def test_an_explored_kernel_has_no_alarm_at_indices_unlike_the_callers(self):
        program = """
@ct.kernel
def place(rows, out, FLIP: ct.Constant[bool]):
    row = ct.load(rows, ct.bid(0), ())
    ct.scatter(out, row if FLIP else ct.bid(0), ct.astype(row, ct.float32))
    if row < 0:
        ct.scatter(out, row, 0.0)

def spread(rows, out):
    ct.launch(0, (len(rows),), place, (rows, out, len(rows) > 100))

spread(torch.tensor([4, 0, 2], dtype=torch.int32), torch.zeros(8))
"""
        self.capture_program(0, program)
        self.assertEqual({record["verdict"] for record in self.records(3, "k")}, {"race-free", "unknown"})
        self.assertIn("distinct(rows)", self.output(0, "infer", "--write", "k"))
        self.output(0, "k")

    def test_a_first_gate_finds_each_fault_and_no_other(self):
        self.assertEqual(sorted(FAULTS), sorted(path.stem for path in LIBRARIES.glob("*.py")))
        for name, (right, wrong, _, _) in FAULTS.items():
            text = (LIBRARIES / f"{name}.py").read_text()
            self.assertEqual(text.count(right), 1, name)
            self.write(f"{name}.py", text)
            self.write(f"{name}_faulty.py", text.replace(right, wrong))
        command = *PYTEST, *sorted(path.name for path in self.folder.glob("*.py"))
        self.assertNotIn("untraced", self.capture(0, *command))
        records = {name: [] for stem in FAULTS for name in (stem, stem + "_faulty")}
        for record in self.records(1, "k"):
            contract = self.read(record["file"].replace(".tileirbc", ".yaml"))
            records[re.search(r"wrappers: \[(\w+)", contract)[1]].append(record)
        for name, (_, _, kind, blamed) in FAULTS.items():
            with self.subTest(name):
                self.assertEqual({record["verdict"] for record in records[name]}, {"race-free"})
                lines = self.read(f"{name}_faulty.py").splitlines()
                found = [
                    each for r in records[name + "_faulty"] for each in r.get("races", []) + r.get("violations", [])
                ]
                told = [(f["kind"], lines[f.get("access", f.get("first"))["line"] - 1]) for f in found if "call" in f]
                self.assertTrue(any(each == kind and blamed in line for each, line in told), told)

        self.assertIn(" 0 files written", self.capture(0, *command))
        self.environment["TILEVERIFY_CACHE_DIR"] = str(self.cache / "another")
        self.capture(0, *command[:7], *reversed(command[7:]), options=["--check"])

    def test_the_reported_test_makes_the_launch(self):
        self.write("ops.py", (LIBRARIES / "flash_decode.py").read_text().replace(*FAULTS["flash_decode"][:2]))
        self.capture(0, *PYTEST, "ops.py")
        race = self.records(1, "k")[0]["races"][0]
        self.assertRegex(race["call"]["summary"], r"^decode_attention\(q: \[\d+, \d+, 64\], k: ")
        self.write("test_finding.py", race["call"]["test"])
        self.run_program(0, "capture", "--no-gpu", "--no-trace", "-o", "again", "--", *PYTEST, "test_finding.py")
        self.assertEqual([verdict for _, verdict in self.verdicts(1, "--launches", "again")], ["race"])

    def test_what_is_not_traced_or_not_launched_is_named(self):
        program = """
def checked(out):
    assert out.numpy().ndim == 2
    _go(out)
def _go(out):
    ct.launch(0, (len(out), ct.cdiv(out.shape[1], 32)), fill, (out.view(-1), out.shape[1]))
checked(torch.zeros(4, 64))
"""
        errors = self.capture_program(0, program)
        self.assertIn("untraced  main.checked: it calls `numpy` on a tensor, at main.py:4", errors)
        self.assertIn("unused    library.spare: defined, and never launched", errors)
        [contract] = self.contracts().values()
        self.assertNotIn("host:", contract)

    def test_tracing_leaves_the_program_alone(self):
        program = """
import atexit, os
calls = []
atexit.register(lambda: open("state", "w").write(f"{calls} {torch.rand(1).item() == expected}"))
opened = open("opened", "w", buffering=1)
def noisy(out):
    print("x", file=opened)
    calls.append(len(calls))
    torch.manual_seed(len(calls))
    try:
        with open("log", "a") as log:
            log.write("x")
    except OSError:
        pass
    launch(out, *out.shape)
noisy(torch.zeros(4, 64))
expected = torch.rand(1, generator=torch.Generator().manual_seed(1)).item()
"""
        self.capture_program(0, program)
        self.assertTrue(all("host:" in contract for contract in self.contracts().values()))
        self.assertEqual((self.read("log"), self.read("opened"), self.read("state")), ("x", "x\n", "[0] True"))

    def test_equal_sizes_are_tied_across_inputs_only(self):
        program = """
def fill_like(out, other):
    launch(out, *other.shape)
fill_like(torch.zeros(64, 64), torch.zeros(64, 64))
"""
        self.capture_program(0, program, "--explore", "0")
        [contract] = self.contracts().values()
        self.assertIn("grid[0] * width == out.shape[0]", contract)
        self.assertNotIn("width * width", contract)

    def test_a_size_that_was_always_one_more_stays_so(self):
        program = """
def fill_rows(out, starts):
    launch(out, len(starts) - 1, out.shape[1])
fill_rows(torch.zeros(8, 64), torch.zeros(9))
"""
        self.capture_program(0, program, "--explore", "0")
        [contract] = self.contracts().values()
        self.assertRegex(contract, r"observed:.*\n(    - .*\n)*    - grid\[0\] \* width == out.shape\[0\]\n")

    def test_holes_in_slices_in_the_callers_output_and_behind_a_copy(self):
        program = """
@ct.kernel
def ones(out):
    ct.store(out, ct.bid(0), ct.ones((64,), ct.float32))
@ct.kernel
def twos(out):
    ct.store(out, ct.bid(0), ct.full((64,), 2.0, ct.float32))
@ct.kernel
def threes(out):
    ct.store(out, ct.bid(0), ct.full((64,), 3.0, ct.float32))
def by_chunks(x):
    out = torch.empty(x.numel(), device=x.device)
    for start in range(0, len(out), 4096):
        part = out[start : start + 4096]
        ct.launch(0, (len(part) // 64,), ones, (part,))
    return out
def into(x, out):
    ct.launch(0, (len(x) // 64,), twos, (out,))
def like(x):
    out = torch.empty_like(x)
    ct.launch(0, (ct.cdiv(x.numel(), 64),), threes, (out.reshape(-1),))
    return out
@ct.kernel
def doubles(out):
    ct.store(out, ct.bid(0), 2 * ct.load(out, ct.bid(0), (64,)))
def from_copy(output):
    copy = output.clone()
    ct.launch(0, (ct.cdiv(len(copy), 64),), doubles, (copy,))
    return copy
from_copy(torch.ones(128))
by_chunks(torch.ones(8192)), into(torch.ones(128), torch.ones(128)), like(torch.ones(4, 64))
"""
        self.capture_program(0, program)
        found = {(r["function"], each["kind"]) for r in self.records(1, "k") for each in r["violations"]}
        self.assertEqual(found, {("ones", "unwritten"), ("twos", "unwritten"), ("threes", "unwritten")})

    def test_holes_that_the_wrapper_leaves(self):
        """Each function has a kernel of its own. The value is the text of the line to blame, if there is a fault."""
        chunks = "out = torch.empty(len(x))\n    for at in range(0, len(x)%s, 128):\n        go(out[at : at + 128])"
        bodies = {
            "short": (chunks % " - 127" + "\n    return out", "torch.empty"),
            "whole": (chunks % "" + "\n    return out", None),
            "padded": ("out = x.new_empty(len(x) + 8); out[-4:] = 0; go(out[: len(x)]); return out", "new_empty"),
            "zeroed": ("out = x.new_empty(len(x) + 8); out[len(x) :] = 0; go(out[: len(x)]); return out", None),
            "lost": ("out = torch.zeros_like(x)\n    go(out.reshape(-1))\n    return out", "reshape"),
            "update": ("x = x\n    go(x.contiguous().view(-1))", "contiguous"),
            "kept": ("out = torch.empty_like(x).reshape(-1); go(out); return out.view(x.shape)", None),
            "back": ("dense = x.contiguous(); go(dense.view(-1)); return x.copy_(dense)", None),
        }
        program = ""
        for name, (body, _) in bodies.items():
            program += f"""
@ct.kernel
def {name}_kernel(out):
    ct.store(out, ct.bid(0), ct.ones((64,), ct.float32))
def _{name}(out):
    ct.launch(0, (ct.cdiv(len(out), 64),), {name}_kernel, (out,))
def {name}(x):
    {body.replace("go(", f"_{name}(")}
{name}(torch.ones(256, 2))
"""
        self.capture_program(0, program)
        lines, found = self.read("main.py").splitlines(), {}
        for record in self.records(1, "k", "--counterexamples", "traces"):
            for each in record["violations"]:
                self.assertEqual((each["kind"], each["access"]["file"]), ("unwritten", "main.py"))
                found[record["function"].removesuffix("_kernel")] = lines[each["access"]["line"] - 1], each["call"]
        self.assertEqual(sorted(found), sorted(name for name, (_, blamed) in bodies.items() if blamed))
        for name, (line, _) in found.items():
            self.assertIn(bodies[name][1], line)
        self.assertEqual(found["lost"][1]["summary"], "lost(x: [256, 2] with strides [1, 256])")
        self.run_program(0, "k", "--checks", "races,bounds")

    def findings(self, status):
        """By kernel function, with the records."""
        records, found = self.records(status, "k"), {}
        for record in records:
            found.setdefault(record["function"], []).extend(record["races"] + record["violations"])
        return {name: each for name, each in found.items() if each}, records

    def test_unwritten_memory_that_no_name_or_single_launch_shows(self):
        rounded_up, rounded_down = "ct.cdiv(len(x), 64)", "len(x) // 64"
        program = "".join([
            instance(SPLIT_SUM, NAME="ragged", SKIPS=1, LENGTHS=[64, 20, 50]),
            instance(SPLIT_SUM, NAME="full", SKIPS=1, LENGTHS=[64] * 3),
            instance(SPLIT_SUM, NAME="right", SKIPS=0, LENGTHS=[64] * 3),
            instance(LOOKUP_SUM, NAME="short", GRID="max(n // 32, 1)", INDICES="ids"),
            instance(LOOKUP_SUM, NAME="whole", GRID="ct.cdiv(n, 32)", INDICES="ids"),
            instance(COPY_INTO, NAME="tail", PLACE="at", MASK="at >= 0", GRID=rounded_down),
            instance(COPY_INTO, NAME="append", PLACE="at + start", MASK="at >= 0", GRID=rounded_up),
            instance(COPY_INTO, NAME="even", PLACE="at", MASK="at % 2 == 0", GRID=rounded_up),
        ])  # fmt: skip
        self.capture_program(0, program, "--explore", "1")
        found, records = self.findings(1)
        self.assertEqual(sorted(found), ["full_parts", "ragged_parts", "short_parts", "tail_copy"])
        self.assertEqual({each["kind"] for own in found.values() for each in own}, {"unwritten"})
        self.assertEqual({r["verdict"] for r in records if r["function"] not in found}, {"race-free"})
        self.assertIn("with lengths[-1] = 1", found["full_parts"][0]["call"]["summary"])
        self.assertIn("check `ids.shape[0] % 32 == 0`", found["short_parts"][0]["fix"])
        self.assertFalse([text for r in records for text in r.get("uncovered", ()) if "rehearsed" in text])

        # Only the kernel's code changes, so the calls of the cached rehearsal are the same.
        self.capture_program(0, instance(SPLIT_SUM, NAME="ragged", SKIPS=0, LENGTHS=[64, 20, 50]), "--explore", "1")
        self.assertFalse([name for name, text in self.contracts().items() if "ragged" in name and "unwritten:" in text])

    def test_integers_that_add_up_to_a_size_are_rehearsed_at_another(self):
        grids = {"short": "max(n // 32, 1)", "right": "ct.cdiv(n, 32)"}
        program = "".join(instance(TWO_PARTS, NAME=name, OPERATOR="+", GRID=grid) for name, grid in grids.items())
        self.capture_program(0, program.replace("ones(128)", "ones(128, dtype=torch.int32)"), "--explore", "1")
        found, records = self.findings(1)
        self.assertEqual(list(found), ["short_parts"])
        self.assertEqual({r["verdict"] for r in records if r["function"] not in found}, {"race-free"})

    def test_unwritten_arrays_that_cancel_or_matter_only_together(self):
        program = "".join([
            instance(TWO_PARTS, NAME="difference", OPERATOR="-", GRID="max(n // 32, 1)"),
            instance(TWO_PARTS, NAME="product", OPERATOR="*", GRID="max(n // 32, 1)"),
            instance(TWO_PARTS, NAME="right", OPERATOR="-", GRID="ct.cdiv(n, 32)"),
        ])  # fmt: skip
        self.capture_program(0, program, "--explore", "1")
        found = {name: {each["access"]["array"] for each in own} for name, own in self.findings(1)[0].items()}
        self.assertEqual(found, {"difference_parts": {"low", "high"}, "product_parts": {"low", "high"}})

    def test_a_rehearsal_that_gives_up_does_not_pass(self):
        program = "".join([
            instance(UNREHEARSED_SUM, NAME="right", GRID="ct.cdiv(n, 32)", VIEW="parts"),
            instance(UNREHEARSED_SUM, NAME="short", GRID="max(n // 32, 1)", VIEW="parts"),
            instance(UNREHEARSED_SUM, NAME="cut", GRID="ct.cdiv(n, 32)", VIEW="parts[: n // 32]"),
        ])  # fmt: skip
        self.capture_program(0, program, "--explore", "1")
        records = self.records(3, "k")
        self.assertEqual({r["function"] for r in records if r["verdict"] != "race-free"}, {"short_parts", "cut_total"})
        why = "`parts`, which was rehearsed at no size: a kernel uses contents that are not known"
        self.assertTrue(all(why in r["uncovered"] for r in records if r["function"].endswith("_parts")))
        self.run_program(0, "k", "--checks", "races,bounds")

    def test_a_function_of_a_size_hides_no_missing_mask(self):
        widths = {
            "isqrt": "width = math.isqrt(n); assert width * width == n",
            "power": "width = int(n ** 0.5); assert width ** 2 == n",
            "gcd": "width = math.gcd(n, 64)",
            "plain": "width = round(n ** (1 / 3)); assert width ** 3 == n and n < 9999 and n > 99",
        }
        program = "import math\n"
        for name, width in widths.items():
            program += instance(ROWS, NAME=name, WIDTH=width, MASK="cols >= 0")
        program += instance(ROWS, NAME="masked", WIDTH=widths["isqrt"], MASK="cols < width")
        self.capture_program(0, program, "--explore", "1")
        found, records = self.findings(1)
        self.assertEqual(sorted(found), ["gcd_rows", "isqrt_rows", "power_rows"])
        self.assertEqual({r["verdict"] for r in records if r["function"] == "masked_rows"}, {"race-free"})
        self.assertEqual({r["verdict"] for r in records if r["function"] == "plain_rows"}, {"unknown"})

    def test_a_grid_that_skips_the_tail_of_an_array_with_values(self):
        update, double = "ct.launch(0, (n // 64,), {}_update, (x,))", "ct.launch(0, (n // 64,), {}_double, (x, out))"
        bodies = {
            "in_place": (update, 256),
            "zeros": (double.replace("n // 64", "max(n // 64, 1)") + "; return out", 256),
            "tested": (update, 300),
            "checked": ("assert n % 64 == 0; " + update, 256),
            "finished": (update + "; x[n // 64 * 64 :] *= 2", 256),
            "trimmed": (double + "; return out[: n // 64 * 64]", 256),
        }
        program = "".join(
            instance(DOUBLE, NAME=n, BODY=body.format(n), SIZE=size) for n, (body, size) in bodies.items()
        )
        self.capture_program(0, program, "--explore", "1")
        found, records = self.findings(1)
        self.assertEqual(sorted(found), ["in_place_update", "zeros_double"])
        self.assertEqual({r["verdict"] for r in records if r["function"] not in found}, {"race-free"})
        for each, *_ in found.values():
            self.assertEqual(each["kind"], "unwritten")
            self.assertIn("check `x.shape[0] % 64 == 0`", each["fix"])

    def test_a_grid_with_too_few_blocks_for_an_array_with_values(self):
        update, double = "ct.launch(0, ({},), NAME_update, (x,))", "ct.launch(0, ({},), NAME_double, (x, out))"
        wrong, right = "ct.cdiv(n, 128)", "ct.cdiv(n, 64)"
        bodies = {
            "in_place": (update.format(wrong), 64),
            "zeros": (double.format(wrong) + "; return out", 64),
            "right": (update.format(right), 64),
            "tested": (update.format(wrong), 256),
            "capped": (update.format(f"min({right}, 2)"), 128),
            "padded": ("out = x.new_zeros(2 * n); " + double.format(right) + "; return out", 32),
        }
        program = "".join(
            instance(DOUBLE, NAME=n, BODY=body.replace("NAME", n), SIZE=size) for n, (body, size) in bodies.items()
        )
        self.capture_program(0, program, "--explore", "1")
        found, records = self.findings(1)
        self.assertEqual(sorted(found), ["in_place_update", "zeros_double"])
        self.assertEqual({r["verdict"] for r in records if r["function"] not in found}, {"race-free"})
        self.assertEqual({each["kind"] for own in found.values() for each in own}, {"unwritten"})
        self.assertIn("[129]", found["zeros_double"][0]["call"]["summary"])

        # Only the kernels' tile changes, so the launches whose outcome is cached are the same.
        self.capture_program(0, program.replace("ct.bid(0), 64", "ct.bid(0), 128"), "--explore", "1")
        self.assertFalse([text for text in self.contracts().values() if "too few blocks" in text])

    def test_a_short_grid_is_unknown_if_no_test_is_small_enough_to_run(self):
        body = "ct.launch(0, (ct.cdiv(n, 128),), f_update, (x,))"
        self.capture_program(0, instance(DOUBLE, NAME="f", BODY=body, SIZE=2**25), "--explore", "1")
        self.assertIn("the grid has too few blocks to write all of `x`", self.output(3, "k"))

    def test_a_finding_has_a_call_and_the_check_that_it_lacks(self):
        program = """
@ct.kernel
def by_groups(y, each):
    for at in range(each):
        ct.scatter(y, ct.bid(0) * each + at, 1.0)
@ct.kernel
def by_blocks(x, parts):
    ct.scatter(parts, ct.bid(0), ct.gather(x, ct.bid(0) * 64), check_bounds=False)
@ct.kernel
def by_squares(y, step):
    ct.scatter(y, ct.bid(0) * step + ct.arange(64, dtype=ct.int32), 1.0)
@ct.kernel
def by_offsets(x, starts, y):
    ct.scatter(y, 0, ct.gather(x, (ct.gather(starts, 1, check_bounds=False), 0)))
def groups(x, count):
    y = torch.empty_like(x)
    ct.launch(0, (count,), by_groups, (y, len(x) // count))
    return y
def blocks(x, workspace):
    count = ct.cdiv(x.numel(), 64)
    ct.launch(0, (count,), by_blocks, (x.reshape(-1), workspace[:count]))
def squares(x):
    assert len(x) < 100
    ct.launch(0, (2,), by_squares, (torch.zeros(9999), 64 + len(x) * len(x) - 2 * len(x) + 1))
def offsets(x, starts):
    ct.launch(0, (1,), by_offsets, (x, starts, torch.zeros(1)))
groups(torch.ones(8), 4), blocks(torch.ones(8, 32), torch.ones(100)), squares(torch.ones(4))
offsets(torch.ones(256, 4), torch.tensor([0, 64, 192, 256], dtype=torch.int32))
"""
        self.capture_program(0, program, "--explore", "1")
        found, records = self.findings(1)
        self.assertEqual(
            {name: {each["call"]["lacks"] for each in own} for name, own in found.items()},
            {
                "by_groups": {"`x.shape[0] % count == 0`"},
                "by_blocks": {"`cdiv(x.shape[0] * x.shape[1], 64) <= workspace.shape[0]`"},
            },
        )
        self.assertEqual({r["verdict"] for r in records if r["function"] == "by_offsets"}, {"race-free"})
        doubts = [r["reason"] for r in records if r["function"] == "by_squares" and r["verdict"] == "unknown"]
        self.assertTrue(doubts and all("no call is known to make" in reason for reason in doubts), doubts)

    def test_holes_past_a_cap_beside_indices_and_short_of_padding(self):
        row = """
@ct.kernel
def NAME_row(x, out, TILE: ct.Constant[int]):
    ct.store(out, 0, ct.load(x, 0, TILE, padding_mode=ct.PaddingMode.ZERO))
def NAME(x):
    n = len(x)
    assert n <= LIMIT
    out = x.new_empty(LENGTH)
    ct.launch(0, (1,), NAME_row, (x, out, WIDTH))
    return out
NAME(torch.ones(20))
"""
        pick = """
@ct.kernel
def NAME_pick(x, ids, out):
    at = ct.bid(0) * 32 + ct.arange(32, dtype=ct.int32)
    own = ct.gather(ids, at) & 15
    ct.atomic_xchg(out, own, 1.0) if SCATTERS else ct.scatter(out, at, ct.gather(x, own))
def NAME(x, ids, out):
    out = TARGET
    ct.launch(0, (GRID,), NAME_pick, (x, INDICES, out))
    return out
NAME(torch.ones(16), torch.arange(64, dtype=torch.int32), torch.ones(64))
"""
        module = """
class Wide(torch.nn.Module):
    def __init__(self, n):
        super().__init__()
        self.row = torch.ones(n)
    def forward(self):
        return built(self.row)
Wide(20)()
"""
        built = row.replace("NAME(torch.ones(20))", module)
        power, tiles = "1 << (n - 1).bit_length()", "(n + 63) // 64 * 64"
        plain = {"SCATTERS": False, "TARGET": "out", "GRID": "max(len(ids) // 32, 1)", "INDICES": "ids"}
        derived = {"TARGET": "x.new_empty(len(ids))", "INDICES": "(x.new_ones(len(ids)) > 0).int()"}
        program = "".join([
            instance(row, NAME="capped", LIMIT=5000, LENGTH="n", WIDTH=f"min({power}, 4096)"),
            instance(row, NAME="clamped", LIMIT=5000, LENGTH="n", WIDTH="1 << (min(n, 4096) - 1).bit_length()"),
            instance(built, NAME="built", LIMIT=5000, LENGTH="n", WIDTH=f"min({power}, 64)"),
            instance(row, NAME="refused", LIMIT=4096, LENGTH="n", WIDTH=f"min({power}, 4096)"),
            instance(row, NAME="padded", LIMIT=32, LENGTH=tiles, WIDTH=32),
            instance(row, NAME="short", LIMIT=48, LENGTH=tiles, WIDTH=32),
            instance(row, NAME="zeroed", LIMIT=65, LENGTH=tiles, WIDTH=64),
            instance(pick, NAME="given", **plain),
            instance(pick, NAME="derived", **plain | derived),
            instance(pick, NAME="scattered", **plain | {"SCATTERS": True}),
        ])  # fmt: skip
        self.capture_program(0, program, "--explore", "3")
        found, records = self.findings(1)
        faulty = ["built_row", "capped_row", "clamped_row", "derived_pick", "given_pick", "short_row", "zeroed_row"]
        self.assertEqual(sorted(found), faulty)
        self.assertEqual({each["kind"] for own in found.values() for each in own}, {"unwritten"})
        self.assertEqual({r["verdict"] for r in records if r["function"] not in found}, {"race-free"})

    def test_an_untraced_grid_that_comes_through_a_helper(self):
        kernel = """
@ct.kernel
def NAME_double(x, out):
    ct.store(out, ct.bid(0), 2 * ct.load(x, ct.bid(0), 64))
def NAME_launch(x, grid):
    ct.launch(0, GRID, NAME_double, (x, numpy.empty_like(x)))
NAME_launch(numpy.ones(256, numpy.float32), PASSED)
"""
        self.write("sizes.py", "def over(a, b):\n    return a // b\ndef up(a, b):\n    return over(a + b - 1, b)\n")
        program = "".join([
            "import cuda.tile as ct, numpy, sizes\ndef shape(x):\n    n = len(x) // 64\n    return n, 1\n",
            instance(kernel, NAME="local", GRID="shape(x)", PASSED=None),
            instance(kernel, NAME="imported", GRID="(sizes.over(len(x), 64),)", PASSED=None),
            instance(kernel, NAME="passed", GRID="grid", PASSED="(256 // 64,)"),
            instance(kernel, NAME="up", GRID="(sizes.up(len(x), 64),)", PASSED=None),
            instance(kernel, NAME="whole", GRID="(sizes.up(len(x), 64) * 64 // 64,)", PASSED=None),
        ])  # fmt: skip
        self.write("main.py", program)
        self.capture(0, sys.executable, "-B", "main.py")
        doubted = {each["function"] for each in self.records(3, "k") if each["verdict"] != "race-free"}
        self.assertEqual(doubted, {"local_double", "imported_double", "passed_double"})

    def test_an_untraced_grid_that_rounds_down(self):
        program = """
import cuda.tile as ct, numpy
@ct.kernel
def double(x, out):
    ct.store(out, ct.bid(0), 2 * ct.load(x, ct.bid(0), 64))
def run(x):
    blocks = GRID
    ct.launch(0, (blocks,), double, (x, numpy.empty_like(x)))
run(numpy.ones(256, numpy.float32))
"""
        for grid, status in ("(len(x) + 63) // 64", 0), ("len(x) // 64", 3), ("-(-len(x) // 64)", 0):
            self.write("main.py", instance(program, GRID=grid))
            self.capture(0, sys.executable, "-B", "main.py")
            [record] = self.records(status, "k")
            self.assertEqual("% 64 == 0" in (record.get("reason") or ""), status == 3)

    def test_a_check_of_contents_holds_for_every_chunk(self):
        program = """
@ct.kernel
def look_up(table, ids, out):
    ct.scatter(out, ct.bid(0), ct.gather(table, ct.load(ids, ct.bid(0), ()), check_bounds=False))
def by_chunks(table, ids):
    assert ((0 <= ids) & (ids < len(table))).all()
    out = torch.zeros(len(ids))
    for at in range(0, len(ids), 64):
        ct.launch(0, (len(ids[at : at + 64]),), look_up, (table, ids[at : at + 64], out[at : at + 64]))
by_chunks(torch.ones(8), torch.ones(192, dtype=torch.int32))
"""
        self.capture_program(0, program, "--explore", "0")
        self.run_program(0, "k", "--strict")

    def test_settings_at_the_call_size_one_and_what_the_gate_says(self):
        program = """
import types
STEP, config, calls = 64, types.SimpleNamespace(step=64), 0
@ct.kernel
def plain(out, step):
    ct.scatter(out, ct.bid(0) * step + ct.arange(64, dtype=ct.int32), 1.0)
@ct.kernel
def nested(out, step):
    ct.scatter(out, ct.bid(0) * step + ct.arange(64, dtype=ct.int32), 1.0)
@ct.kernel
def scale(x, w, out, TILE: ct.Constant[int]):
    ct.store(out, (ct.bid(1), 0), ct.load(x, (ct.bid(1), 0), (1, TILE)) * ct.gather(w, 2, check_bounds=False))
def step():
    return config.step
def both(x):
    global calls
    calls += 1
    ct.launch(0, (ct.cdiv(len(x), 64),), plain, (torch.zeros_like(x), STEP))
    ct.launch(0, (ct.cdiv(len(x), 64),), nested, (torch.zeros_like(x), step()))
def scaled(x, w):
    ct.launch(0, (1, len(x)), scale, (x, w, torch.zeros_like(x), 1 << (x.shape[1] - 1).bit_length()))
both(torch.ones(64))
STEP = config.step = 32
both(torch.ones(64))
STEP = config.step = 64
scaled(torch.ones(8, 32), torch.ones(3))
"""
        self.assertNotIn("untraced", self.capture_program(0, program, "--explore", "1"))
        records = self.records(1, "k")
        raced = {r["function"]: each["call"]["summary"] for r in records for each in r["races"]}
        self.assertEqual(sorted(raced), ["nested", "plain"])
        self.assertIn("with __main__.STEP = 32, __main__.config.step = 32", raced["plain"])
        scales = [record for record in records if record["function"] == "scale"]
        lacks = {each["call"].get("lacks") for record in scales for each in record["violations"]}
        self.assertEqual(lacks, {"`w.shape[0] == 3`", "`x.shape[0] <= 65535`"})
        self.assertTrue(any("_A2f32_1s1" in record["kernel"] for record in scales))
        self.assertTrue(all("other values of TILE" in record["uncovered"] for record in scales))
        self.assertIn("  uncovered: other values of TILE\n", self.run_program(1, "-v", "k")[0])

    def test_paths_that_are_easily_missed_and_launches_that_cannot_happen(self):
        """Each function has a kernel of its own, which races exactly if `step` is below 64."""
        racy = {
            "table": "go(x, STEPS.get(len(x), 64))",
            "flag": "big = len(x) > 4096; go(x, 32 if big and on else 64, on)",
            "squeezed": "go(x, 64 if x.view(1, -1).squeeze().dim() else 32)",
            "not_finite": "go(x, 64 if math.isfinite(x.sum().item()) else 32)",
        }
        kernel = """
@ct.kernel
def NAME_kernel(out, step, ON: ct.Constant[bool]):
    ct.scatter(out, ct.bid(0) * step + ct.arange(64, dtype=ct.int32), 1.0)
def _NAME(x, step, on=False):
    ct.launch(0, (4,), NAME_kernel, (torch.zeros(256, device=x.device), step, on))
"""
        program = "import math\nSTEPS = {4096: 32}\n"
        for name, body in racy.items():
            program += f"{kernel}def NAME(x, on=False):\n    {body}\nNAME(torch.ones(256))\n".replace("NAME", name)
            program = program.replace("go(", f"_{name}(")
        program += kernel.replace("NAME", "factory") + kernel.replace("NAME", "state")
        program += """
def factory(n):
    _factory(torch.ones(n), 64)
class State:
    def __init__(self, size):
        self.size, self.buffer = size, torch.ones(size)
    def run(self, secrets):
        _state(self.buffer, 64 + len(self.buffer) - self.size)
factory(8), State(8).run([31337, "alice@example.com"])
"""
        self.capture_program(0, program)
        self.assertNotRegex("".join(self.contracts().values()), "31337|alice")
        failing = {record["function"] for record in self.records(1, "k") if record["verdict"] != "race-free"}
        self.assertEqual(failing, {f"{name}_kernel" for name in racy})

    def test_aliasing_and_outputs_belong_to_their_cases(self):
        program = """
@ct.kernel
def move(x, out, by):
    ct.store(out, ct.bid(0), ct.load(x, ct.bid(0) + by, 64, padding_mode=ct.PaddingMode.ZERO) * 0 + 1)
@ct.kernel
def ones(out):
    ct.store(out, ct.bid(0), ct.ones((64,), ct.float32))
def in_place(x):
    ct.launch(0, (ct.cdiv(len(x), 64),), move, (x, x, 0))
def shifted(x):
    ct.launch(0, (ct.cdiv(len(x), 64),), move, (x, torch.zeros_like(x), 1))
def short(x, make):
    out = (torch.empty_like if make == "empty" else torch.zeros_like)(x)
    ct.launch(0, (len(x) // 64,), ones, (out,))
    return out
x = torch.ones(256)
in_place(x), shifted(x), short(x, "empty"), short(x, "zeros")
"""
        self.capture_program(0, program)
        records = self.records(1, "k")
        self.assertNotIn("between-blocks", [race["kind"] for record in records for race in record["races"]])
        self.assertIn(
            ("ones", "unwritten"), [(r["function"], each["kind"]) for r in records for each in r["violations"]]
        )

    def test_one_contract_covers_every_wrapper_and_process(self):
        program = """
import subprocess, sys
def narrow(out):
    assert out.shape[1] <= 64
    launch(out, *out.shape)
def wide(out):
    assert out.shape[1] >= 1024
    launch(out, *out.shape)
if sys.argv[1:]:
    wide(torch.zeros(4, 1024))
else:
    narrow(torch.zeros(4, 64))
    subprocess.run([sys.executable, "-B", "main.py", "again"], check=True)
"""
        self.capture_program(0, program, "--explore", "0")
        [(name, contract)] = self.contracts().items()
        for width, status in ((33, 0), (65, 2), (1025, 0)):
            launch = f"  - {{grid: [1, {-(-width // 32)}], args: {{out: {{shape: [{width * 16}]}}, width: {width}}}}}\n"
            self.write("k/" + name, contract + launch.replace("grid: [1,", "grid: [16,"))
            self.run_program(status, "k")

    def test_a_backward_pass_that_never_ran_may_have_indices_in_range_but_not_distinct(self):
        program = """
@ct.kernel
def read_rows(ids, table, out):
    ct.store(out, (ct.bid(0), 0), ct.load(table, (ct.load(ids, ct.bid(0), ()), 0), (1, 16)))

@ct.kernel
def write_rows(ids, table):
    ct.store(table, (ct.load(ids, ct.bid(0), ()), 0), ct.zeros((1, 16), ct.float32))

class Lookup(torch.autograd.Function):
    @staticmethod
    def forward(ctx, table, ids):
        assert table.shape[1] == 16 and ids.dim() == 1
        ctx.save_for_backward(table, ids)
        launch(torch.zeros(32, device="cuda"), 1, 32)
        return table * 2

    @staticmethod
    def backward(ctx, dy):
        table, ids = ctx.saved_tensors
        gradient = torch.zeros_like(table)
        ct.launch(0, (len(ids),), read_rows, (ids, table, table.new_zeros(len(ids), 16)))
        ct.launch(0, (len(ids),), write_rows, (ids, gradient))
        return gradient, None

Lookup.apply(torch.ones(8, 16, device="cuda", requires_grad=True), torch.ones(4, dtype=torch.int32, device="cuda"))
"""
        self.capture_program(0, program, "--explore", "1")
        failing = {record["function"] for record in self.records(1, "k") if record["verdict"] in ("race", "unsafe")}
        self.assertEqual(failing, {"write_rows"})

    def test_contents_that_an_earlier_launch_fills_are_not_made_up(self):
        program = """
@ct.kernel
def number(places, step):
    ct.store(places, ct.bid(0), ct.full((1,), (ct.bid(0) ^ 1) // step, ct.int32))
"""
        wrapper = """
@ct.kernel
def NAME(starts, ranks, out):
    i = ct.bid(0)
    ct.scatter(out, {place}, 1.0)
def run_NAME(out):
    starts, ranks = (torch.empty(len(out), dtype=torch.int32) for _ in range(2))
    ct.launch(0, (len(out),), number, (starts, {step}))
    ct.launch(0, (len(out),), number, (ranks, {step}))
    ct.launch(0, (len(out),), NAME, ({starts}, ranks, out))
run_NAME(torch.zeros(6))
"""
        difference = "2 * ct.gather(starts, i) - ct.gather(ranks, i)"
        for name, place, step, starts in [
            ("direct", difference, 1, "starts"),
            ("derived", "ct.gather(starts, i) - (i ^ 1)", 1, "starts * 2"),
            ("faulty", difference, 2, "starts"),
            ("unrelated", "i % 8", 1, "starts"),
        ]:
            program += wrapper.format(place=place, step=step, starts=starts).replace("NAME", name)
        self.capture_program(0, program, "--explore", "0")
        records = {record["function"]: record for record in self.records(1, "k")}
        self.assertEqual(
            {name: record["verdict"] for name, record in records.items()},
            {"number": "race-free", "direct": "unknown", "derived": "unknown", "faulty": "race", "unrelated": "race"},
        )
        for name in "direct", "derived":
            self.assertIn("an earlier launch decides what `starts` holds", records[name]["reason"])

    def test_ids_that_are_counted_one_hot_are_guessed_to_be_classes(self):
        program = """
@ct.kernel
def place(ids, out, CLASSES: ct.Constant[int]):
    own = ct.load(ids, 0, (2,))
    hot = (own[:, None] == ct.arange(CLASSES, dtype=ct.int32)[None, :]).astype(ct.int32)
    ct.scatter(out, ct.arange(2, dtype=ct.int32) + ct.sum(hot, axis=1) - 1, 1.0, check_bounds=False)
def run(ids, out, classes):
    assert len(ids) == 2 and len(out) == 100 and classes <= 16
    ct.launch(0, (1,), place, (ids, out, 1 << (classes - 1).bit_length()))
run(torch.tensor([3, 3], dtype=torch.int32), torch.zeros(100), 4)
"""
        self.capture_program(0, program, "--explore", "2")
        records = self.records(3, "k")
        limits = {re.search(r"ids\[i\] < (\d+) for", record["reason"])[1] for record in records}
        self.assertEqual(limits, {record["kernel"].rpartition("_I")[2] for record in records})
        self.assertGreater(len(limits), 1)

    def test_a_changed_setting_is_not_hidden_by_the_cache(self):
        program = """
LIMITS = {"gpu": {"rows": {"width": [int(open("limit").read())]}}}
def limited(out):
    assert out.shape[1] <= sum(LIMITS["gpu"]["rows"]["width"])
    launch(out, *out.shape)
limited(torch.zeros(4, 64))
"""
        self.write("library.py", FILL)
        self.write("main.py", "from library import *\n" + program)
        for limit in ("100", "200"):
            self.write("limit", limit)
            self.capture(0, sys.executable, "-B", "main.py")
            self.assertTrue(all(f"width <= {limit}" in contract for contract in self.contracts().values()))

    def test_an_edit_is_not_hidden_by_the_cache(self):
        """Of the script, of a file that is no module, and of a module that only an explored path imports."""
        program = """
import runpy
check = runpy.run_path("loose.py")["check"]
def limited(out):
    if out.shape[1] > 100:
        import late
        late.check(out.shape[1])
    check(out.shape[1])
    assert out.shape[1] <= LIMIT
    launch(out, *out.shape)
limited(torch.zeros(4, 64))
"""
        check = "def check(width):\n    assert width <= LIMIT\n"
        texts = {"main.py": FILL + program, "loose.py": check, "late.py": check}
        for name, text in texts.items():
            self.write(name, instance(text, LIMIT=900))
        for name, limit in (None, 900), ("main.py", 800), ("loose.py", 700), ("late.py", 600):
            if name:
                before = (self.folder / name).stat()
                self.write(name, instance(texts[name], LIMIT=limit))
                os.utime(self.folder / name, ns=(before.st_atime_ns, before.st_mtime_ns))
            self.capture(0, sys.executable, "-B", "main.py", options=("--explore", "1"))
            limits = re.findall(r"width <= (\d+)", "".join(self.contracts().values()))
            self.assertEqual(max(map(int, limits)), limit)

    def test_verify(self):
        self.write("right.py", (LIBRARIES / "rmsnorm_autograd.py").read_text())
        self.write("wrong.py", self.read("right.py").replace(*FAULTS["rmsnorm_autograd"][:2]))
        self.write("test_it.py", r"""
import cuda.tile as ct, pytest, torch, tileverify, right, wrong
arguments = torch.ones(32, 256, requires_grad=True), torch.ones(256)
def test_right():
    assert "rms_bwd: other values of TILE" in tileverify.verify(right.RMSNorm.apply, *arguments)
def test_wrong():
    with pytest.raises(tileverify.Finding, match=r"`RMSNorm.apply\(x: \[2\d\d\d, .*` races at wrong.py:29"):
        tileverify.verify(wrong.RMSNorm.apply, *arguments)
@ct.kernel
def copy(x, target):
    ct.store(target, ct.bid(0), ct.load(x, ct.bid(0), 64))
def test_buffer():
    def into(x, target, spare):
        ct.launch(0, ((len(x) + (63 if spare else 0)) // 64,), copy, (x, target))
    tileverify.verify(lambda x, y: into(x, y, True), torch.ones(128), torch.ones(128))
    with pytest.raises(tileverify.Finding, match="no block writes `target"):
        tileverify.verify(lambda x, y: into(x, y, False), torch.ones(128), torch.ones(128))
def test_refused():
    with pytest.raises(tileverify.NotTraced, match="does not launch any kernel"):
        tileverify.verify(lambda x: x + 1, arguments[0])
""")  # fmt: skip
        done = subprocess.run(
            [*PYTEST, "test_it.py"], cwd=self.folder, env=self.environment, capture_output=True, text=True
        )
        self.assertEqual(done.returncode, 0, done.stdout)


if __name__ == "__main__":
    main()
