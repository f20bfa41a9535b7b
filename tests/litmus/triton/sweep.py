"""Looks for a false proof among random Triton kernels that work in place.

sweep.py prove FOLDER FIRST COUNT   keep the kernels of those seeds that tileverify proves; needs no GPU
sweep.py gpu FOLDER                 run them with drifting warps, against the same with barriers
"""

import importlib
import itertools
import json
import math
import multiprocessing
import os
import random
import subprocess
import sys
from pathlib import Path

import triton
from main import compiled, contract, count_wrong, ttir_of
from programs import BARRIERS, DRIFTING, Case

HEADER = "import triton\nimport triton.language as tl\nfrom programs import own, step\n"
FAMILIES = [[(), (16,), (32,)], [(), (64,), (128,)], [(), (256,), (1024,)], [(4, 16), (4,), (16,), (4, 1)]]
FAMILIES += [[(8, 8), (8,), ()], [(32, 32), (32,), (32, 1)], [(16, 64), (16,), (64,), ()], [(64, 16), (64,), (64, 1)]]
FAMILIES += [[(2, 128), (2,), (128,)], [(64, 2), (64,), (128,)]]


class Writer:
    """x is worked on in place. y has inputs in its first quarter, and then a place for each output."""

    def __init__(self, seed):
        self.dice = random.Random(seed)
        self.shapes = self.dice.choice(FAMILIES)
        self.lines, self.values, self.pointers, self.outputs, self.indent = [], [], [], 0, 1

    def say(self, line):
        self.lines.append("    " * self.indent + line)

    def define(self, shape, text):
        self.values.append((f"v{len(self.lines)}", shape))
        self.say(f"{self.values[-1][0]} = {text}")
        return self.values[-1][0]

    def offsets(self, shape):
        if len(shape) < 2:
            lanes = f"tl.arange(0, {shape[0]})" if shape else "0"
            return self.dice.choice([lanes] * 5 + [f"{lanes} * 2", f"({lanes} ^ {math.prod(shape) - 1})"])
        rows, columns = f"tl.arange(0, {shape[0]})[:, None]", f"tl.arange(0, {shape[1]})[None, :]"
        return self.dice.choice([f"{rows} * {shape[1]} + {columns}"] * 3 + [f"{rows} + {columns} * {shape[0]}"])

    def pointer(self):
        if not self.pointers or self.dice.random() < 0.2:
            shape = self.dice.choice(self.shapes[:1] + self.shapes)
            start = self.dice.choice([0, 0, 0, 1, 2048, 4096])
            self.pointers.append((self.define(shape, f"x + {start} + ({self.offsets(shape)})"), shape))
            self.values.pop()
        return self.dice.choice(self.pointers)

    def value(self, shape):
        name, own = self.dice.choice(self.values[-3:])
        if own == shape:
            return name
        if own and math.prod(own) == math.prod(shape) > 1:
            return f"tl.reshape({name}, {shape})"
        if len(own) == 2 and shape in (own[:1], own[1:]):
            return f"tl.sum({name}, {int(shape == own[:1])})"
        if len(own) == 2 and shape == (own[0], 1):
            return f"tl.sum({name}, 1)[:, None]"
        if len(shape) == 2 and own in (shape[:1], shape[1:], (shape[0], 1)):
            name += "" if len(own) == 2 else "[:, None]" if own == shape[:1] else "[None, :]"
        elif own:
            name = f"tl.sum({name})"
        return f"({name} + tl.zeros({shape}, tl.int32))" if shape else name

    def load(self):
        name, shape = self.pointer()
        self.define(shape, f"tl.load({name}).to(tl.int32)")

    def load_input(self):
        shape = self.dice.choice(self.shapes)
        self.define(shape, f"tl.load(y + ({self.offsets(shape)})).to(tl.int32)")

    def store(self):
        name, shape = self.pointer()
        self.say(f"tl.store({name}, {self.value(shape) if self.dice.random() < 0.85 else 9} + 1)")

    def output(self):
        shape = self.dice.choice(self.shapes)
        if self.outputs < 3:
            self.outputs += 1
            self.say(f"tl.store(y + {2048 * self.outputs} + ({self.offsets(shape)}), {self.value(shape)})")

    def compute(self):
        shape = self.dice.choice(self.shapes)
        a, b = self.value(shape), self.value(shape)
        forms = [f"{a} * 3 + {b}"] * 2
        forms += [f"tl.cumsum({a}, 0)", f"tl.gather({a}, {b} & {shape[0] - 1}, 0)"] if shape else []
        forms += [f"{a} + tl.trans({b})"] if len(shape) == 2 and shape[0] == shape[1] else []
        forms += [f"tl.dot(({a}).to(tl.int8), ({b}).to(tl.int8))"] * 2 if shape == (32, 32) else []
        if shape and shape[-1] > 2:
            halves = f"tl.split(tl.reshape({a}, {(*shape[:-1], shape[-1] // 2, 2)}))"
            forms += [f"tl.reshape(tl.join({halves}[1], {halves}[0]), {shape})"]
        self.define(shape, self.dice.choice(forms))

    def update(self):
        self.define((), f"tl.atomic_add(x.to(tl.pointer_type(tl.int32)) + 2047, {self.value(())})")

    def update_and_output(self):
        """The output may want the load in another layout than the store does."""
        name, shape = self.pointer()
        old = self.define(shape, f"tl.load({name}).to(tl.int32)")
        self.say("step(MODE)")
        self.say(f"tl.store({name}, {self.dice.choice([old, old, 9])} + 1)")
        self.load_input()
        self.define(shape, f"{old} * {self.value(shape)}")
        self.say(f"tl.store(y + 1024 + ({self.offsets(shape)}), {self.values[-1][0]})")

    def exchange(self):
        """Only a barrier in the sum can order these."""
        lanes = "tl.arange(0, 512)"
        self.say(f"tl.store(x + 7168 + {lanes}, {lanes})")
        self.say("step(MODE)")
        total = self.define((), self.value(()))
        self.say(f"tl.store(y + 1536 + {lanes}, tl.load(x + 7679 - {lanes}) + {total})")

    def nest(self):
        shape = self.dice.choice(self.shapes)
        total = self.define(shape, self.value(shape))
        kept, pointers = list(self.values), list(self.pointers)
        self.say(self.dice.choice(["for _ in range(tl.program_id(0) % 2 + 2):", "if tl.program_id(0) % 4 != 0:"]))
        self.indent += 1
        self.statements(2)
        self.say(f"{total} {self.dice.choice(['+=', '+=', '='])} {self.value(shape)}")
        self.indent -= 1
        self.values, self.pointers = kept, pointers

    def statements(self, count):
        kinds = [self.load, self.store, self.compute] * 4 + [self.output, self.load_input] * 2 + [self.update]
        for _ in range(count):
            self.say("step(MODE)")
            self.dice.choice(kinds + [self.nest] * 2 * (self.indent == 1))()

    def kernel(self, name):
        self.load()
        self.statements(self.dice.randint(1, 4))
        endings = [[self.store, self.output, self.output], [self.exchange, self.output], [self.update_and_output]]
        ending = self.dice.choice(endings)
        for last in self.dice.sample(ending, len(ending)):
            self.say("step(MODE)")
            last()
        return "\n".join(
            ["@triton.jit", f"def {name}(x, y, MODE: tl.constexpr):", "    x, y = own(x, y, MODE)", *self.lines]
        )


def write_kernels(folder, module, seeds):
    (folder / f"{module}.py").write_text("\n\n".join([HEADER, *(Writer(seed).kernel(f"k{seed}") for seed in seeds)]))


def case_of(module, seed):
    dice = random.Random(-seed)
    types = dice.choice(["i32", "i32", "i64"]), dice.choice(["i32", "i32", "i16", "i8"])
    kernel = getattr(importlib.import_module(module), f"k{seed}")
    return Case(kernel, "", "", types, dice.choice([1, 2, 4, 4, 8]), is_x_aligned=dice.random() < 0.8)


def prove(folder, seeds):
    write_kernels(folder, "candidates", seeds)
    for seed in seeds:
        case = case_of("candidates", seed)
        # The delays keep Triton from merging loads, so they are compiled, and only then taken out.
        lines = ttir_of(case, DRIFTING).splitlines(keepends=True)
        (folder / f"{seed}.ttir").write_text("".join(line for line in lines if "nanosleep" not in line))
        (folder / f"{seed}.yaml").write_text(contract(case))
    command = [
        os.environ.get("TILEVERIFY", "build/tileverify"),
        "--checks=races",
        "--no-cache",
        "--format=json",
        folder,
    ]
    records = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)["kernels"]
    proved = [int(Path(record["file"]).stem) for record in records if record["verdict"] == "race-free"]
    write_kernels(folder, "proved", proved)
    (folder / "proved.json").write_text(json.dumps(proved))
    verdicts = [record["verdict"] for record in records]
    print(", ".join(f"{verdicts.count(verdict)} {verdict}" for verdict in sorted(set(verdicts))))


def compiles(seed):
    try:
        for mode in (BARRIERS, DRIFTING):
            compiled(case_of("proved", seed), mode)
    except RuntimeError:
        return False
    return True


def run_on_gpu(folder):
    proved = json.loads((folder / "proved.json").read_text())
    with multiprocessing.Pool() as pool:
        seeds = list(itertools.compress(proved, pool.map(compiles, proved)))
    print(f"Triton itself fails to compile {len(proved) - len(seeds)}", flush=True)
    wrong = [seed for seed in seeds if count_wrong(case_of("proved", seed), [DRIFTING], runs=2)[0]]
    print(f"Triton {triton.__version__}: {len(wrong)} of {len(seeds)} proved kernels gave wrong results", *wrong)
    return not wrong


if __name__ == "__main__":
    sys.path += sys.argv[2:3]
    if sys.argv[1:2] == ["prove"] and len(sys.argv) == 5:
        prove(Path(sys.argv[2]), range(int(sys.argv[3]), int(sys.argv[3]) + int(sys.argv[4])))
    elif sys.argv[1:2] == ["gpu"] and len(sys.argv) == 3:
        sys.exit(not run_on_gpu(Path(sys.argv[2])))
    else:
        sys.exit(__doc__)
