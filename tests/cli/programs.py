"""Small kernels of 32-bit integers, written as Python expressions and spelt as Tile IR text."""

import contextlib
import itertools
from dataclasses import dataclass

LANES = 16


@dataclass(frozen=True)
class Value:
    program: "Program"
    name: str
    is_tile: bool = False
    element: str = "i32"

    @property
    def type(self):
        return f"tile<{f'{LANES}x' * self.is_tile}{self.element}>"

    def apply(self, text, other, element=None, result=""):
        a, b = self.program.alike(self, other)
        kind = Value(self.program, "", a.is_tile, element or a.element)
        spelt = text.format(a.name, b.name) + f" : {a.type}" + result.format(kind.type)
        return self.program.define(spelt, a.is_tile, kind.element)

    def compare(self, predicate, other):
        return self.apply(f"cmpi {predicate} {{}}, {{}}, signed", other, "i1", " -> {}")

    def __add__(self, other):
        return self.apply("addi {}, {}", other)

    def __sub__(self, other):
        return self.apply("subi {}, {}", other)

    def __mul__(self, other):
        return self.apply("muli {}, {}", other)

    def __floordiv__(self, other):
        return self.apply("divi {}, {} signed", other)

    def __mod__(self, other):
        return self.apply("remi {}, {} signed", other)

    def __and__(self, other):
        return self.apply("andi {}, {}", other)

    def __lt__(self, other):
        return self.compare("less_than", other)

    def equals(self, other):
        return self.compare("equal", other)

    def at_most(self, other):
        return self.apply("mini {}, {} signed", other)

    def at_least(self, other):
        return self.apply("maxi {}, {} signed", other)


class Program:
    """Has the pointers `x` and `out`, and the scalar `n`. Each access follows the one before in token order."""

    def __init__(self):
        self.lines, self.numbers = [], itertools.count()
        self.x, self.out = (Value(self, f"%{name}", element="ptr<i32>") for name in ("x", "out"))
        self.n, self.block, self.row = Value(self, "%n"), Value(self, "%block"), Value(self, "%row")
        self.grid, self.rows = Value(self, "%grid"), Value(self, "%rows")
        self.lines += ["%block, %row, %z = get_tile_block_id : tile<i32>"]
        self.lines += ["%grid, %rows, %depth = get_num_tile_blocks : tile<i32>", "%start = make_token : token"]
        self.token, self.lane = "%start", self.define(f"iota : tile<{LANES}xi32>", True)

    def fresh(self):
        return f"%v{next(self.numbers)}"

    def define(self, text, is_tile=False, element="i32"):
        value = Value(self, self.fresh(), is_tile, element)
        self.lines.append(f"{value.name} = {text}")
        return value

    def alike(self, *values):
        values = [self.define(f"constant <i32: {v}> : tile<i32>") if isinstance(v, int) else v for v in values]
        return [self.spread(v) if not v.is_tile and any(w.is_tile for w in values) else v for v in values]

    def spread(self, value):
        one = self.define(f"reshape {value.name} : {value.type} -> tile<1x{value.element}>")
        wide = f"tile<{LANES}x{value.element}>"
        return self.define(f"broadcast {one.name} : tile<1x{value.element}> -> {wide}", True, value.element)

    def select(self, condition, then, otherwise):
        c, a, b = self.alike(condition, then, otherwise)
        return self.define(f"select {c.name}, {a.name}, {b.name} : {c.type}, {a.type}", a.is_tile)

    def fold(self, name, tile, attributes=""):
        a, b, total = self.fresh(), self.fresh(), self.fresh()
        body = (
            f"({a}: tile<i32>, {b}: tile<i32>) {{\n{total} = addi {a}, {b} : tile<i32>\nyield {total} : tile<i32>\n}}"
        )
        result = tile.type if name == "scan" else "tile<i32>"
        head = f"{name} {tile.name} dim=0 {attributes} identities=[0 : i32] : {tile.type} -> {result}"
        return self.define(f"{head} {body}", name == "scan")

    def total(self, tile):
        return self.fold("reduce", tile)

    def running_total(self, tile):
        return self.fold("scan", tile, "reverse=false")

    def access(self, head, pointer, index, operands, mode="", returns=True):
        pointer, index, *operands = self.alike(pointer, index, *(each for each in operands if each is not None))
        text = f"offset {pointer.name}, {index.name} : {pointer.type}, {index.type} -> {pointer.type}"
        address, found, token = self.define(text, index.is_tile, pointer.element), self.fresh(), self.fresh()
        names = ", ".join([address.name, *filter(None, [mode]), *(each.name for each in operands)])
        types = ", ".join(each.type for each in [address, *operands])
        results, kinds = (f"{found}, {token}", f"{index.type}, token") if returns else (token, "token")
        self.lines.append(f"{results} = {head} {names} token={self.token} : {types} -> {kinds}")
        self.token = token
        return Value(self, found, index.is_tile)

    def load(self, pointer, index, mask=None, order="weak"):
        return self.access(f"load_ptr_tko {order}", pointer, index, [mask, mask and 0])

    def store(self, index, value, mask=None, order="weak", pointer=None):
        self.access(f"store_ptr_tko {order}", pointer or self.out, index, [value, mask], returns=False)

    def publish(self, index, value, mask=None):
        self.store(index, value, mask, "release device")

    def update(self, mode, index, value, mask=None):
        return self.access("atomic_rmw_tko acq_rel device", self.out, index, [value, mask], mode)

    def swap(self, index, expected, value):
        return self.access("atomic_cas_tko acq_rel device", self.out, index, [expected, value])

    def forget_token(self):
        self.token = "%start"

    @contextlib.contextmanager
    def when(self, condition):
        before, after = self.token, self.fresh()
        self.lines.append(f"{after} = if {condition.name} -> (token) {{")
        yield
        self.lines += [f"yield {self.token} : token", "} else {", f"yield {before} : token", "}"]
        self.token = after

    def leave_if(self, condition):
        self.lines += [f"if {condition.name} {{", "return", "}"]

    def wait(self, attempt):
        """Until `attempt()` gives true."""
        carried, after = self.fresh(), self.fresh()
        self.lines.append(f"{after} = loop iter_values({carried} = {self.token}) : token -> token {{")
        self.token = carried
        done = attempt()
        self.lines += [f"if {done.name} {{", f"break {self.token} : token", "}", f"continue {self.token} : token", "}"]
        self.token = after

    def repeat(self, start, stop, step, body):
        """`body(counter, carry)` gives the next carry, or None. The first is 0, and the last is the result."""
        start, stop, step, zero = self.alike(start, stop, step, 0)
        counter, carry, token, result, after = (self.fresh() for _ in range(5))
        self.lines.append(
            f"{result}, {after} = for {counter} in ({start.name} to {stop.name}, step {step.name}) : tile<i32> "
            f"iter_values({carry} = {zero.name}, {token} = {self.token}) -> (tile<i32>, token) {{"
        )
        self.token = token
        following = body(Value(self, counter), Value(self, carry)) or zero
        self.lines += [f"continue {following.name}, {self.token} : tile<i32>, token", "}"]
        self.token = after
        return Value(self, result)


def spell(build):
    program = Program()
    build(program)
    head = "entry @kernel(%x: tile<ptr<i32>>, %out: tile<ptr<i32>>, %n: tile<i32>) {"
    return "\n".join([head, *program.lines, "return", "}", ""])
