#!/usr/bin/env python3
"""An index array that one kernel writes for the next needs no confirmation where the first is proved to ensure it."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "cli"))

from harness import CommandTest, main

CUTILE = """
import cuda.tile as ct
import torch

@ct.kernel
def bucket(keys, found, buckets):
    at = ct.bid(0) * 32 + ct.arange(32, dtype=ct.int32)
    ct.scatter(found, at, ct.minimum(ct.maximum(ct.gather(keys, at), 0), buckets - 1))

@ct.kernel
def look_up(table, index, out):
    row = ct.load(index, ct.bid(0), ())
    ct.store(out, ct.bid(0), ct.gather(table, row, check_bounds=False))

def embed(keys, table):
    index = torch.empty(len(keys), dtype=torch.int32)
    out = table.new_empty(len(keys))
    ct.launch(0, (ct.cdiv(len(keys), 32),), bucket, (keys, index, len(table)))
    ct.launch(0, (len(keys),), look_up, (table, index, out))
    return out
"""

TRITON = """
import torch
import triton
import triton.language as tl

@triton.jit
def bucket(keys, found, count, buckets):
    at = tl.program_id(0) * 32 + tl.arange(0, 32)
    key = tl.load(keys + at, mask=at < count, other=0)
    tl.store(found + at, tl.minimum(tl.maximum(key, 0), buckets - 1), mask=at < count)

@triton.autotune([triton.Config({"STEP": 32}), triton.Config({"STEP": 16})], key=[])
@triton.jit
def tuned_bucket(keys, found, count, buckets, STEP: tl.constexpr):
    at = tl.program_id(0) * STEP + tl.arange(0, STEP)
    tl.store(found + at, 0, mask=at < count)

@triton.jit
def whole_bucket(keys, found, count, buckets):
    at = tl.program_id(0) * 32 + tl.arange(0, 32)
    tl.store(found + at, -(count % 16), mask=at < count)

@triton.jit
def mark(index, mode):
    if mode != 1:
        tl.store(index, mode)

@triton.jit
def poke(address):
    tl.store(address.to(tl.pointer_type(tl.int32)), -1)

library = torch.library.Library("ours", "DEF")
library.define("bump(Tensor(a!) x) -> Tensor")
library.impl("bump", lambda x: x.add_(1).sum(), "CompositeExplicitAutograd")
"""

TRITON_WRAPPER = """
@triton.jit
def {name}_look_up(table, index, out):
    tl.store(out + tl.program_id(0), tl.load(table + tl.load(index + tl.program_id(0))))

def {name}(keys, table):
    index = torch.empty(len(keys), dtype=torch.int32)
    out = table.new_empty(len(keys))
    bucket[(triton.cdiv(len(keys), 32),)](keys, index, len(keys), len(table))
    {name}_look_up[(len(keys),)](table, index, out)
    return out
"""

# The first is right. In the others, `bucket` does not decide all that the next kernel reads.
CHANGES = {
    "embed": ("", ""),
    "rewritten": ("    {name}_look_up[", "    index[0] = keys[0]\n    {name}_look_up["),
    "larger": ("len(keys), len(table))", "len(keys), len(table) + 1)"),
    "shifted": ("(keys, index, len(keys),", "(keys, index[1:], len(keys) - 1,"),
    "skipped": ("    bucket[", "    if len(table) < 10:\n        bucket["),
    "tuned": ("    bucket[", "    tuned_bucket["),
    "specialised": ("    bucket[", "    whole_bucket["),
    "marked": ("    {name}_look_up[", "    mark[(1,)](index, len(table) - 6)\n    {name}_look_up["),
    "poked": ("    {name}_look_up[", "    poke[(1,)](index.data_ptr())\n    {name}_look_up["),
    "extended": ("    {name}_look_up[", "    torch.ops.ours.bump(index)\n    {name}_look_up["),
    "viewed": ("    {name}_look_up[", "    torch.ops.aten._unsafe_view(index, [-1]).add_(1)\n    {name}_look_up["),
}

CALLS = """
import torch
import ops

for name in {names}:
    for count, size in zip((48, 80) if name == "specialised" else (40, 70), (7, 11)):
        getattr(ops, name)(torch.arange(count, dtype=torch.int32) % 5, torch.ones(size))
"""


class Ensured(CommandTest):
    def capture(self, source, names=("embed",)):
        self.write("ops.py", source)
        command = sys.executable, "-B", self.write("calls.py", CALLS.format(names=list(names)))
        return self.run_program(0, "capture", "--no-gpu", "--explore", 0, "-o", "k", "--", *command)[1]

    def file_of(self, function, extension=".yaml"):
        return next(f"k/{name}" for name in self.files("k") if name.startswith(function) and name.endswith(extension))

    def test_the_gate_holds_the_producer_to_it(self):
        self.assertEqual(self.capture(CUTILE).count("need no confirmation"), 1)
        producer, consumer = self.file_of("bucket"), self.file_of("look_up", ".tileirbc")
        self.output(0, "k", "--strict")
        self.output(0, consumer)
        self.output(0, "infer", "--write", consumer)
        self.write(producer, self.read(producer) + "grid: [any]\n")
        [record] = self.records(3, consumer)
        self.assertIn("not proved to ensure", record["warnings"][-1]["text"])
        (self.folder / producer).unlink()
        self.output(3, consumer)
        self.output(0, "infer", "--write", consumer)
        self.output(0, consumer)

    def test_a_pair_does_not_rest_on_a_lost_producer(self):
        pointer, clause = "tile<ptr<i32>>", "1 <= index[0] < 4"
        body = f"""entry @scatter(%index: {pointer}, %out: {pointer}) {{
            %at, %loaded = load_ptr_tko weak %index : {pointer} -> tile<i32>, token
            %place = offset %out, %at : {pointer}, tile<i32> -> {pointer}
            %done = store_ptr_tko weak %place, %at : {pointer}, tile<i32> -> token
            return
        }}"""
        common = "params: [index: pointer, out: pointer]\ngrid: [1]\nrequires: [len(index) == 1, len(out) == 4"
        self.write("head.tir", body)
        self.write("head.yaml", common + ", 'index[0] == 0']")
        self.write("rest.tir", body)
        self.write("rest.yaml", f"{common}, '{clause}']")
        pair = self.write("both.pair", "{first: head.tir, second: rest.tir, same: [[out, out]]}")
        self.output(0, pair)
        entry = f"{{clause: '{clause}', by: gone.tir, ensures: '{clause}'}}"
        self.write("rest.yaml", f"{common}]\nunconfirmed: ['{clause}']\nensured: [{entry}]")
        self.output(3, pair)

    def test_only_what_the_last_writer_leaves_is_ensured(self):
        wrappers = {name: TRITON_WRAPPER.replace(*change).format(name=name) for name, change in CHANGES.items()}
        self.capture(TRITON + "".join(wrappers.values()), CHANGES)
        ensured = [name for name in CHANGES if "ensured" in self.read(self.file_of(f"{name}_look_up"))]
        self.assertEqual(ensured, ["embed"])
        self.output(0, self.file_of("embed", ".ttir"), "--strict")
        wrappers["tuned"] = wrappers["tuned"].replace("len(keys), 32", "len(keys), 16")
        self.capture(TRITON.replace("buckets - 1", "buckets") + "".join(wrappers.values()), CHANGES)
        self.assertIn("ensured", self.read(self.file_of("tuned_look_up")))
        self.assertNotIn("ensured", self.read(self.file_of("embed")))
        self.output(3, self.file_of("embed", ".ttir"))


main()
