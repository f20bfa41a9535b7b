"""Pairs of small kernels that go through views of two matrices, and the addresses that each touches.

A kernel takes the matrices as arrays, or as bare pointers with `rows`, `columns` and `pitch`. A step is "wait",
("for", STEPS) for two rounds, or (KIND, MATRIX, TILE, IS_TRANSPOSED, INDEX, HAS_TOKEN). Each axis of INDEX is
(VARIABLE, CONSTANT), for their sum.
"""

import functools
import itertools
import random

TENSOR = "tensor_view<?x?xi32, strides=[?,1]>"
SLOTS = {
    "array": ", ".join(
        f"%{name}: tile<ptr<i32>>, " + ", ".join(f"%{name}{i}: tile<i32>" for i in range(4)) for name in "pq"
    ),
    "pointer": "%p: tile<ptr<i32>>, %q: tile<ptr<i32>>, %rows: tile<i32>, %columns: tile<i32>, %pitch: tile<i32>",
}
EXTENTS = {
    "array": lambda name: (f"{name}.shape[0]", f"{name}.shape[1]", f"{name}.stride[0]"),
    "pointer": lambda _: ("rows", "columns", "pitch"),
}
GRIDS = {"[cdiv(ROWS, 2)]": lambda rows: ((rows + 1) // 2, 1), "[2, 2]": lambda _: (2, 2), "[1]": lambda _: (1, 1)}


def random_steps(dice, depth=0):
    steps = []
    for _ in range(dice.randint(1, 3 - depth)):
        kind = dice.choice(["load", "store", "store", "wait", *["for"] * (not depth)])
        index = [(dice.choice(["x", "y", "i", "zero", "zero"]), dice.choice([0, 0, 0, 1, 2])) for _ in range(2)]
        tile = dice.choice([(1, 1), (1, 2), (2, 1), (2, 2), (1, 4)])
        access = kind, dice.choice("pppq"), tile, dice.random() < 0.2, index, dice.random() < 0.9
        steps.append(kind if kind == "wait" else ("for", random_steps(dice, 1)) if kind == "for" else access)
    return steps


def spell(steps, lines, numbers, token, round_="%zero"):
    for step in steps:
        n = next(numbers)
        if step == "wait":
            lines.append(f"%t{n} = gdc_wait_tko token = {token} -> token")
        elif step[0] == "for":
            lines.append(f"%t{n} = for %i{n} in (%zero to %c2, step %c1) : tile<i32>")
            lines.append(f"iter_values(%k{n} = {token}) -> (token) {{")
            lines.append(f"continue {spell(step[1], lines, numbers, f'%k{n}', f'%i{n}')} : token\n}}")
        else:
            kind, name, (height, width), is_transposed, index, has_token = step
            view = f"partition_view<tile=({height}x{width}), {TENSOR}{', dim_map=[1, 0]' * is_transposed}>"
            tile = f"tile<{height}x{width}xi32>"
            lines.append(f"%w{n} = make_partition_view %{name}view : {view}")
            for axis, (variable, constant) in zip("ab", index, strict=True):
                lines.append(
                    f"%{axis}{n} = addi {round_ if variable == 'i' else '%' + variable}, %c{constant} : tile<i32>"
                )
            place = f"%w{n}[%a{n}, %b{n}] token = {token if has_token else '%start'}"
            if kind == "load":
                lines.append(f"%v{n}, %t{n} = load_view_tko weak {place} : {view}, tile<i32> -> {tile}, token")
            else:
                lines.append(f"%v{n} = constant <i32: 7> : {tile}")
                lines.append(f"%t{n} = store_view_tko weak %v{n}, {place} : {tile}, {view}, tile<i32> -> token")
        token = f"%t{n}"
    return token


def kernel(name, form, steps):
    lines = [f"entry @{name}({SLOTS[form]}) {{", "%x, %y, %z = get_tile_block_id : tile<i32>"]
    lines += [
        f"%{label} = constant <i32: {value}> : tile<i32>"
        for label, value in (("zero", 0), ("c0", 0), ("c1", 1), ("c2", 2))
    ]
    lines.append("%start = make_token : token")
    for matrix in "pq":
        rows, columns, pitch = [f"{matrix}{i}" for i in range(3)] if form == "array" else EXTENTS[form](matrix)
        extents = f"shape = [%{rows}, %{columns}], strides = [%{pitch}, 1]"
        lines.append(f"%{matrix}view = make_tensor_view %{matrix}, {extents} : tile<i32> -> {TENSOR}")
    spell(steps, lines, itertools.count(), "%start")
    return "\n".join([*lines, "return\n}\n"])


def unrolled(steps):
    for step in steps:
        yield from ((inner, i) for i in range(2) for inner in step[1]) if step[0] == "for" else [(step, 0)]


def touched(steps, block, geometry, stops_at_wait):
    """(KIND, MATRIX, OFFSET) for each element. A step with no token starts a chain that holds no wait."""
    found, has_waited, (rows, columns, pitch) = set(), False, geometry
    for step, round_ in unrolled(steps):
        has_waited = step == "wait" or (has_waited and step[5])
        if (has_waited and stops_at_wait) or step == "wait":
            continue
        values = {"x": block[0], "y": block[1], "i": round_, "zero": 0}
        axes = [
            range((values[v] + c) * size, (values[v] + c + 1) * size)
            for (v, c), size in zip(step[4], step[2], strict=True)
        ]
        for row, column in itertools.product(*axes[:: -1 if step[3] else 1]):
            found |= {(step[0], step[1], row * pitch + column)} if row < rows and column < columns else set()
    return found


class RandomViewPair:
    """A launch is the rows, columns and pitch that both of its matrices have."""

    def __init__(self, seed):
        dice = random.Random(seed)
        self.steps = [random_steps(dice), random_steps(dice)]
        self.forms, self.grids = dice.choices(list(SLOTS), k=2), dice.choices(list(GRIDS), k=2)
        self.is_dependent = dice.random() < 0.5
        # The replay ends at the first access that waits, and misses a later one that has no token.
        self.may_pass_wait = self.is_dependent and not all(
            step == "wait" or step[5] for step, _ in unrolled(self.steps[1])
        )
        self.links = dice.choice([["pp"], ["pp"], ["pq"], ["pp", "qq"]])
        self.overlaps = dice.random() < 0.15
        self.equal_pitch = dice.random() < 0.6
        self.most = dice.randint(2, 5), dice.randint(2, 4)
        self.footprint = functools.cache(self.find_footprint)
        self.recorded = dice.choice(self.launches()) if dice.random() < 0.5 and not self.overlaps else None
        if self.recorded and self.recorded[0] != self.recorded[1]:
            self.recorded = None  # the very same array has one geometry

    def launches(self):
        own = [
            (r, c, c + gap) for r in range(2, self.most[0] + 1) for c in range(2, self.most[1] + 1) for gap in (0, 1)
        ]
        if self.forms == ["array", "array"] and not self.overlaps:
            return list(zip(own, own, strict=True))
        return [(a, b) for a in own for b in own if a[2] == b[2] or not self.equal_pitch]

    def find_footprint(self, side, geometry):
        blocks = itertools.product(*map(range, GRIDS[self.grids[side]](geometry[0])))
        return set().union(
            *(touched(self.steps[side], block, geometry, side and self.is_dependent) for block in blocks)
        )

    def conflicts(self, geometries):
        """Matrices that overlap may do so at any distance."""
        return {
            (a[2], b[2])
            for a, b in itertools.product(self.footprint(0, geometries[0]), self.footprint(1, geometries[1]))
            if a[1] + b[1] in self.links and (a[2] == b[2] or self.overlaps) and "store" in (a[0], b[0])
        }

    def sizes_of(self, launch):
        args = launch["args"]
        if "rows" in args:
            return args["rows"], args["columns"], args["pitch"]
        return *args["p"]["shape"], args["p"].get("stride", args["p"]["shape"][1:])[0]

    def launch(self, side):
        rows, columns, pitch = self.recorded[side]
        matrix = f"{{shape: [{rows}, {columns}], stride: [{pitch}, 1]}}"
        scalars = f", rows: {rows}, columns: {columns}, pitch: {pitch}" * (self.forms[side] == "pointer")
        return f"{{grid: {list(GRIDS[self.grids[side]](rows))}, args: {{p: {matrix}, q: {matrix}{scalars}}}}}"

    def contract(self, side):
        form = self.forms[side]
        rows, columns, pitch = EXTENTS[form]("p")
        clauses = [
            f"2 <= {rows} <= {self.most[0]}",
            f"2 <= {columns} <= {self.most[1]}",
            f"{columns} <= {pitch} <= {columns} + 1",
        ]
        if form == "array":
            clauses += [f"{a} == {b}" for a, b in zip(EXTENTS[form]("p"), EXTENTS[form]("q"), strict=True)]
            clauses.append("p.stride[1] == q.stride[1] == 1")
        params = "p: array(2), q: array(2)" if form == "array" else "p: pointer, q: pointer, rows, columns, pitch"
        grid = self.grids[side].replace("cdiv(ROWS, 2)", f'"cdiv({rows}, 2)"')
        return f"params: [{params}]\ngrid: {grid}\nrequires: {clauses}\n"

    def files(self, stem):
        for side, name in enumerate("ab"):
            yield f"{stem}{name}.tir", kernel(name, self.forms[side], self.steps[side])
            yield f"{stem}{name}.yaml", self.contract(side)
        text = f"first: {stem}a.tir\nsecond: {stem}b.tir\norder: {'dependent' if self.is_dependent else 'none'}\n"
        text += f"{'overlap' if self.overlaps else 'same'}: {[list(link) for link in self.links]}\n"
        if self.equal_pitch:
            text += "requires: ['first.{} == second.{}']\n".format(*(EXTENTS[form]("p")[2] for form in self.forms))
        if self.recorded:
            text += f"launches: [{{first: {self.launch(0)}, second: {self.launch(1)}}}]\n"
        yield f"{stem}.pair", text
