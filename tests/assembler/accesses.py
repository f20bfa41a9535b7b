"""Masks, padding and arithmetic within one block. A result is `ok`, or says what was seen instead."""

from itertools import product

import numpy as np
from experiment import (
    I32,
    OUT,
    Experiment,
    hint,
    lane_numbers,
    pointers,
    route,
    save,
    signed,
    size,
    spread,
    tile,
)

TYPES = {"i8": np.int8, "i16": np.int16, "i32": np.int32, "f16": np.float16, "f32": np.float32}
SHAPE, PITCH, GUARD = (16, 64), 128, 16
LANES = 128


def compare(found, expected):
    wrong = np.flatnonzero(found.ravel().view(np.uint8) != expected.ravel().view(np.uint8))
    return f"{len(wrong)}_bytes_wrong_from_{wrong[0]}" if len(wrong) else "ok"


def matrix(element, columns, multiple, padding):
    """Makes `%w`, a view of `%base`, and returns its type too."""
    tensor = f"tensor_view<?x{columns or '?'}x{element}, strides=[?,1]>"
    kind = f"partition_view<tile=(16x64), {f'padding_value = {padding}, ' if padding else ''}{tensor}>"
    return kind, (
        f"""%p = assume div_by<16>, %base : tile<ptr<{element}>>
        {size("m", "rows")}{size("n", "columns", multiple)}{size("s", "pitch", 16)}
        %v = make_tensor_view %p, shape = [%m, {columns or "%n"}], strides = [%s, 1] : {I32} -> {tensor}
        %w = make_partition_view %v : {kind}
        %zero = constant <i32: 0> : {I32}\n%one = constant <i32: 1> : {I32}\n"""
    )


def matrix_parameters(element):
    return f"%base: tile<ptr<{element}>>, %out: tile<ptr<{element}>>, %rows: {I32}, %columns: {I32}, %pitch: {I32}"


def edge(element, access, extent, tma):
    """A ragged corner tile, with a neighbour's data on every side. A float neighbour is -0, which adding 0 changes."""
    value = tile(SHAPE, element)
    kind, text = matrix(
        element, 21 * (extent == "static"), 16 if extent == "aligned" else 1, "zero" * (access == "load")
    )
    if access == "load":
        text += f"%x, %t = load_view_tko weak %w[%zero, %zero] {hint(tma)} : {kind}, {I32} -> {value}, token\n"
        text += save("x", SHAPE, element)
    else:
        text += f"%x = constant <{element}: {'3.0' if element[0] == 'f' else 3}> : {value}\n%t = "
        if access == "store":
            text += f"store_view_tko weak %x, %w[%zero, %zero] {hint(tma)}"
        else:
            text += f"atomic_red_view_tko relaxed device %w[%zero, %zero], add{'f' * (element[0] == 'f')}, %x"
        text += f" : {value}, {kind}, {I32} -> token"

    def observe(gpu, columns):
        columns = int(columns)
        is_float_write = element[0] == "f" and access != "load"
        memory = np.full((16 + 2 * GUARD, PITCH), -0.0 if is_float_write else 9, TYPES[element])
        inside = np.s_[GUARD : GUARD + 11, :columns]
        memory[inside] = 1
        out = gpu.write(OUT, np.full(SHAPE, 7, memory.dtype))
        gpu.launch([1], gpu.write(0, memory) + memory[:GUARD].nbytes, out, 11, columns, PITCH)
        if access == "load":
            expected = np.zeros(SHAPE, memory.dtype)
            expected[:11, :columns] = 1
            return compare(gpu.read(OUT, SHAPE, memory.dtype), expected)
        memory[inside] = 3 if access == "store" else 4
        return compare(gpu.read(0, memory.shape, memory.dtype), memory)

    widths = {"static": ("21",), "aligned": ("16", "48"), "dynamic": ("1", "21", "22", "63")}[extent]
    return Experiment(
        f"edge_{element}_{extent}_{access}_{route(tma)}", matrix_parameters(element), text, observe, widths
    )


def held(values):
    kinds = sorted({str(value) for value in values.ravel()})
    return ",".join(kinds) if len(kinds) == 1 or kinds == ["0.0", "5.0"] else "garbage"


def padding(element, value_name, use, multiple, tma):
    """The lanes past the edge of the last of several tiles. The array holds 5, and its neighbours 9."""
    value, square = tile(SHAPE, element), tile((64, 64), element)
    kind, text = matrix(element, 0, multiple, value_name)
    load = f"%x, %t = load_view_tko weak %w[%i, %zero] {hint(tma)} : {kind}, {I32} -> {value}, token\n"
    text += f"%sixteen = constant <i32: 16> : {I32}\n%count = divi %m, %sixteen signed rounding<positive_inf> : {I32}\n"
    if use == "once":
        text += f"%i = subi %count, %one : {I32}\n{load}{save('x', SHAPE, element)}"
    else:
        text += f"%none = constant <{element}: 0.0> : {value}\n"
        step = f"continue %x : {value}"
        if use == "mma":
            text += f"""{lane_numbers("k", (64, 64))}%k65 = constant <i32: 65> : tile<64x64xi32>
                %r = remi %k, %k65 signed : tile<64x64xi32>
                %k0 = constant <i32: 0> : tile<64x64xi32>
                %diagonal = cmpi equal %r, %k0, signed : tile<64x64xi32> -> tile<64x64xi1>
                %identity = itof %diagonal unsigned : tile<64x64xi1> -> {square}\n"""
            step = f"%y = mmaf %x, %identity, %a : {value}, {square}, {value}\ncontinue %y : {value}"
        text += f"""%z = for %i in (%zero to %count, step %one) : {I32} iter_values(%a = %none) -> ({value}) {{
            {load}{step}\n}}\n{save("z", SHAPE, element)}"""

    def observe(gpu, columns):
        memory = np.full((16 * 12, PITCH), 9, TYPES[element])
        memory[: 16 * 9 + 11, : int(columns)] = 5
        gpu.launch([1], gpu.write(0, memory), gpu.write(OUT, np.full(SHAPE, 7, memory.dtype)), 155, columns, PITCH)
        found = gpu.read(OUT, SHAPE, memory.dtype)
        if use == "mma":  # the sum of all ten tiles
            found[:, : int(columns)] -= 45
        is_outside = np.ones(SHAPE, bool)
        is_outside[:11, : int(columns)] = False
        return held(found[is_outside])

    name = f"padding_{element}_{value_name or 'none'}_{use}_by{multiple}_{route(tma)}"
    return Experiment(name, matrix_parameters(element), text, observe, ("48", "64") if multiple > 1 else ("21", "64"))


def masked(access, element, lanes):
    """Lane k is on if k < n; in `holes`, only if it is even too. The cells hold 5, and CAS expects that."""
    shape = [lanes]
    value, places, flags, index = (tile(shape, each) for each in (element, f"ptr<{element}>", "i1", "i32"))
    suffix = ".0" * (element[0] == "f")
    text = f"""%aligned = assume div_by<16>, %base : tile<ptr<{element}>>
        %k = iota : {index}\n{pointers("p", "aligned", "k", shape, element)}
        {spread("ns", "n", shape)}{spread("hs", "holes", shape)}
        %below = cmpi less_than %k, %ns, signed : {index} -> {flags}
        %odd = andi %k, %hs : {index}\n%z = constant <i32: 0> : {index}
        %even = cmpi equal %odd, %z, signed : {index} -> {flags}
        %on = andi %below, %even : {flags}
        %three = constant <{element}: 3{suffix}> : {value}\n%five = constant <{element}: 5{suffix}> : {value}\n"""
    result = f"-> {value}, token\n{save('x', shape, element)}"
    text += {
        "load": f"%x, %t = load_ptr_tko weak %p, %on, %three : {places}, {flags}, {value} {result}",
        "bare": f"%x, %t = load_ptr_tko weak %p, %on : {places}, {flags} {result}",
        "store": f"%t = store_ptr_tko weak %p, %three, %on : {places}, {value}, {flags} -> token",
        "add": f"%x, %t = atomic_rmw_tko relaxed device %p, add{'f' * bool(suffix)}, %three, %on "
        f": {places}, {value}, {flags} {result}",
        "xchg": f"%x, %t = atomic_rmw_tko relaxed device %p, xchg, %three, %on : {places}, {value}, {flags} {result}",
        "cas": f"%x, %t = atomic_cas_tko relaxed device %p, %five, %three, %on : {places}, {value}, {flags} {result}",
    }[access]

    def observe(gpu, case):
        n, holes = {"none": (0, 0), "some": (lanes * 2 // 3 | 1, 0), "holes": (lanes, 1), "unmapped": (0, 0)}[case]
        is_on = (np.arange(lanes) < n) & (np.arange(lanes) & holes == 0)
        memory = np.full(3 * lanes + 32, 5, TYPES[element])
        cells = memory[16 : 16 + lanes]
        if suffix and access == "add":
            cells[~is_on] = -0.0
        base = gpu.write(0, memory) + 16 * memory.itemsize + (case == "unmapped") * 2**35
        gpu.launch([1], base, gpu.write(OUT, np.full(lanes, 7, memory.dtype)), n, holes)
        cells[is_on] = {"load": 5, "bare": 5, "add": 8}.get(access, 3)
        verdict = compare(gpu.read(0, memory.shape, memory.dtype), memory)
        returned = gpu.read(OUT, lanes, memory.dtype)
        if access == "store" or is_on.all():
            return verdict
        return f"{verdict if (returned[is_on] == 5).all() else 'wrong_result'},off_lanes:{held(returned[~is_on])}"

    parameters = f"%base: tile<ptr<{element}>>, %out: tile<ptr<{element}>>, %n: {I32}, %holes: {I32}"
    return Experiment(
        f"masked_{access}_{element}_x{lanes}", parameters, text, observe, ("none", "some", "holes", "unmapped")
    )


def wrapping(form, lanes):
    """Stores a byte at an offset that wraps in 32 bits, if it is below `n` as a signed number."""
    shape = [lanes]
    index, flags, places = tile(shape, "i32"), tile(shape, "i1"), tile(shape, "ptr<i8>")
    first = {
        "product": f"%t = constant <i32: {lanes}> : {I32}\n%first = muli %x, %t : {I32}",
        "positive": f"%t = constant <i32: {lanes}> : {I32}\n{size('y', 'x')}%first = muli %y, %t : {I32}",
        "unsigned": f"%first = assume div_by<1>, %x : {I32}",
    }.get(form, size("first", "x"))
    text = f"""%aligned = assume div_by<16>, %base : tile<ptr<i8>>\n{first}
        {spread("firsts", "first", shape)}{spread("ns", "n", shape)}
        %k = iota : {index}\n%o = addi %firsts, %k : {index}
        %on = cmpi less_than %o, %ns, signed : {index} -> {flags}
        %three = constant <i8: 3> : {tile(shape, "i8")}\n"""
    if form in ("widened", "unsigned"):
        text += f"%wide = exti %o {'un' * (form == 'unsigned')}signed : {index} -> {tile(shape, 'i64')}\n"
        text += pointers("p", "aligned", "wide", shape, "i8", "i64")
    elif form == "stepwise":  # two offsets, which must not be added in 32 bits
        text += f"{pointers('q', 'aligned', 'firsts', shape, 'i8')}%p = offset %q, %k : {places}, {index} -> {places}\n"
    else:
        text += pointers("p", "aligned", "o", shape, "i8")
    text += f"%u = store_ptr_tko weak %p, %three, %on : {places}, {tile(shape, 'i8')}, {flags} -> token"
    scale = lanes if form in ("product", "positive") else 1

    def observe(gpu, case):
        x = int(case)
        centres = (-(2**31), 0, 2**31, 2**32)
        for centre in centres:
            gpu.write(centre - 2**14, np.zeros(2**15, np.int8))
        gpu.launch([1], gpu.base, x, 2**31 - 2)
        found = {
            centre - 2**14 + place
            for centre in centres
            for place in np.flatnonzero(gpu.read(centre - 2**14, 2**15, np.int8)).tolist()
        }
        exact = [x * scale + k for k in range(lanes) if signed(x * scale + k) < 2**31 - 2]
        expected = {{"stepwise": each, "unsigned": each % 2**32}.get(form, signed(each)) for each in exact}
        if found == expected:
            return "ok"
        return f"{len(expected - found)}_missing,{len(found - expected)}_extra_from_{min(found - expected, default=0)}"

    starts = (2**31 - 3, 2**31 - 64) if scale == 1 else (2**31 // lanes, 2**32 // lanes, 2**32 // lanes + 1)
    starts += (-3, -64) * (form == "unsigned")
    parameters = f"%base: tile<ptr<i8>>, %x: {I32}, %n: {I32}"
    return Experiment(f"wrap_{form}_x{lanes}", parameters, text, observe, tuple(map(str, (5, *starts))))


def counter(kind, is_constant):
    """Counts the iterations of `lower:upper:step`, in units of 2^27. Each case ends even if the counter wraps."""
    text = f"""%zero = constant <i32: 0> : {I32}\n%one = constant <i32: 1> : {I32}
        %fixed = constant <i32: {5 << 27}> : {I32}
        for {kind} %i in (%lower to %upper, step %{"fixed" if is_constant else "step"}) : {I32} {{
            %old, %t = atomic_rmw_tko relaxed device %out, add, %one : tile<ptr<i32>>, {I32} -> {I32}, token
        }}"""

    def observe(gpu, case):
        gpu.launch([1], gpu.write(OUT, np.zeros(1, np.int32)), *(int(part) << 27 for part in case.split(":")))
        return str(gpu.read(OUT, 1)[0])

    ranges = ("0:10:5", "10:0:5", *(("0:30:5", "28:30:5") if kind else ("-15:15:5", "12:14:5")))
    parameters = f"%out: tile<ptr<i32>>, %lower: {I32}, %upper: {I32}, %step: {I32}"
    name = f"for_{kind or 'signed'}_{'constant' if is_constant else 'variable'}_step"
    return Experiment(name, parameters, text, observe, ranges)


def experiments():
    for element, extent in product(("i8", "f16", "f32"), ("dynamic", "static", "aligned")):
        yield from (edge(element, access, extent, tma) for access in ("load", "store") for tma in (False, True))
        if element != "i8":
            yield edge(element, "red", extent, True)
    for tma in (False, True):
        yield from (padding("f32", name, "once", 1, tma) for name in ("zero", "neg_zero", "nan", "pos_inf", "neg_inf"))
        yield padding("f16", "nan", "loop", 16, tma)
        yield padding("f16", "zero", "mma", 16, tma)
        yield from (padding("f16", "", use, by, tma) for use in ("once", "loop", "mma") for by in (1, 16))
        yield from (padding("f32", "", use, by, tma) for use in ("once", "loop") for by in (1, 16))
    for lanes in (1, 1024):
        yield from (masked(access, "i32", lanes) for access in ("load", "bare", "store", "add", "xchg", "cas"))
        yield from (masked(access, "i8", lanes) for access in ("load", "bare", "store"))
        yield masked("add", "f16", lanes)
    yield from (
        wrapping(*each)
        for each in product(("sum", "product", "positive", "widened", "unsigned", "stepwise"), (LANES, 2048))
    )
    yield from (counter(*each) for each in product(("", "unsigned"), (False, True)))
