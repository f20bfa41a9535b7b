"""What an experiment is, and pieces of Tile IR text that many share."""

from collections.abc import Callable
from dataclasses import dataclass
from math import prod

I32 = "tile<i32>"
OUT, AUX = -(1 << 28), -(1 << 29)  # where results and second inputs lie, in bytes from the base


@dataclass
class Experiment:
    name: str
    parameters: str
    body: str
    observe: Callable  # (gpu, case) -> one word on what happened
    cases: tuple = ("result",)
    is_skipped: Callable = lambda case, uses_tma: False

    @property
    def text(self):
        lure = INVITE_TMA if "tma" in self.name else ""
        return f"entry @{self.name}(%scratch: tile<ptr<i32>>, {self.parameters}) {{\n{lure}{self.body}\nreturn\n}}\n"


def signed(value, bits=32):
    return (value + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1)


def tile(shape, element):
    return f"tile<{'x'.join(map(str, (*shape, element)))}>"


def hint(tma):
    return f"optimization_hints = <sm_90 = {{allow_tma = {str(tma).lower()}}}>"


def route(tma):
    return "tma" if tma else "plain"


def spread(name, source, shape, element="i32"):
    ones = tile([1] * len(shape), element)
    return f"""%{name}_1 = reshape %{source} : tile<{element}> -> {ones}
        %{name} = broadcast %{name}_1 : {ones} -> {tile(shape, element)}\n"""


def lane_numbers(name, shape):
    flat = tile([prod(shape)], "i32")
    return f"%{name}_1 = iota : {flat}\n%{name} = reshape %{name}_1 : {flat} -> {tile(shape, 'i32')}\n"


def pointers(name, base, offsets, shape, element, index="i32"):
    kind = tile(shape, f"ptr<{element}>")
    return (
        spread(f"{name}_b", base, shape, f"ptr<{element}>")
        + f"%{name} = offset %{name}_b, %{offsets} : {kind}, {tile(shape, index)} -> {kind}\n"
    )


def save(value, shape, element, base="out"):
    """Stores a tile densely, by pointers."""
    return (
        lane_numbers(f"{value}_l", shape)
        + pointers(f"{value}_p", base, f"{value}_l", shape, element)
        + f"%{value}_t = store_ptr_tko weak %{value}_p, %{value} : "
        + f"{tile(shape, f'ptr<{element}>')}, {tile(shape, element)} -> token\n"
    )


def total(name, source, length):
    return f"""%{name} = reduce %{source} dim=0 identities=[0 : i32] : tile<{length}xi32> -> {I32}
        (%{name}_a: {I32}, %{name}_b: {I32}) {{
            %{name}_c = addi %{name}_a, %{name}_b : {I32}
            yield %{name}_c : {I32}
        }}\n"""


def size(name, source, multiple=1, kind=I32, most="?"):
    """A size or stride as cuTile Python describes it."""
    return f"""%{name}_0 = assume bounded<0, {most}>, %{source} : {kind}
        %{name} = assume div_by<{multiple}>, %{name}_0 : {kind}\n"""


# The assembler uses TMA only in a kernel that does more than work element by element. This sums up `scratch`.
INVITE_TMA = f"""%lure_l = iota : tile<32xi32>
    {pointers("lure_p", "scratch", "lure_l", [32], "i32")}
    %lure, %lure_t = load_ptr_tko weak %lure_p : tile<32xptr<i32>> -> tile<32xi32>, token
    {total("lure_s", "lure", 32)}
    %lure_u = store_ptr_tko weak %scratch, %lure_s token=%lure_t : tile<ptr<i32>>, {I32} -> token\n"""
