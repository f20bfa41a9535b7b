"""Which elements one view access reaches, at indices inside and outside the index space.

A case is `index/extent`, then `/columns/pitch` where those are unusual. A result is `-` for no element, or `c+n` for
the n coordinates from c on, along the axis under test."""

import re
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from experiment import OUT, Experiment, hint, lane_numbers, route, save, signed, size, spread, tile
from gpu import PAGE

ACROSS = 32  # the tile and the extent on the other axis
WINDOW = 1 << 14  # words; each guard band is made of these
MARK = 1 << 30


@dataclass(frozen=True)
class View:
    access: str = "store"
    tma: bool = False
    kind: str = "partition"  # or strided, turned (a dim_map), sparse, dense (the two axes of a gather view)
    extent: str = "dynamic"  # see extent_text; `fixed` makes the other extent and the strides static too
    size: int = 40
    tile: int = 16
    step: int = 16
    inner: bool = False  # the axis under test is the contiguous one
    index: str = "i32"
    sizes: str = "i32"
    is_atomic: bool = False

    @property
    def name(self):
        axis = "inner" if self.inner else "outer"
        return (
            f"{self.kind}_{axis}_{self.extent}{self.size}_tile{self.tile}_step{self.step}_{self.index}_{self.sizes}_"
            f"{'relaxed_' * self.is_atomic}{self.access}_{route(self.tma)}"
        )

    def by_axis(self, tested, other):
        return (other, tested) if self.inner else (tested, other)

    def by_index(self, tested, other):
        return (other, tested) if self.inner != (self.kind == "turned") else (tested, other)


def extent_text(view):
    kind = f"tile<{view.sizes}>"
    return {
        "dynamic": size("n", "extent", 4 if view.inner else 1, kind),
        "static": "",
        "fixed": "",
        "constant": f"%n = constant <{view.sizes}: {view.size}> : {kind}\n",
        "divisible": size("n", "extent", 16, kind),
        "pinned": f"%n = assume bounded<{view.size}, {view.size}>, %extent : {kind}\n",
        "small": size("n", "extent", 4, kind, 1024),
        "bare": f"%n = assume div_by<4>, %extent : {kind}\n",
    }[view.extent]


def body(view):
    sizes, index, shape = f"tile<{view.sizes}>", f"tile<{view.index}>", view.by_index(view.tile, ACROSS)
    most, is_fixed = 1024 if view.extent == "small" else "?", view.extent == "fixed"
    extents = view.by_axis(view.size if is_fixed or view.extent == "static" else "%n", ACROSS if is_fixed else "%m")
    pitch = numbers(view, "0/0")[3] if is_fixed else "%s"
    tensor = re.sub(r"%.", "?", f"tensor_view<{extents[0]}x{extents[1]}xi32, strides=[{pitch},1]>")
    head = f"tile=({shape[0]}x{shape[1]}), "
    padding = "padding_value = zero, " if view.access == "load" else ""
    steps = ",".join(map(str, view.by_index(view.step, ACROSS)))
    family, details = {
        "partition": ("partition", f"{padding}{tensor}"),
        "turned": ("partition", f"{padding}{tensor}, dim_map=[1, 0]"),
        "strided": ("strided", f"traversal_strides=[{steps}], {padding}{tensor}"),
        "sparse": ("gather_scatter", f"{padding}{tensor}, sparse_dim={int(view.inner)}"),
        "dense": ("gather_scatter", f"{padding}{tensor}, sparse_dim={int(not view.inner)}"),
    }[view.kind]
    kind, value = f"{family}_view<{head}{details}>", tile(shape, "i32")
    alignment = 4 if view.access == "red" and not view.tma else 16  # a reduction takes no hint
    text = f"""%p = assume div_by<{alignment}>, %base : tile<ptr<i32>>
        {extent_text(view)}{size("m", "across", 4, sizes, most)}{size("s", "pitch", 4, sizes, most)}
        %v = make_tensor_view %p, shape = [{extents[0]}, {extents[1]}], strides = [{pitch}, 1]
            : {"" if is_fixed else f"{sizes} ->"} {tensor}
        %w = make_{family}_view %v : {kind}
        %zero = constant <{view.index}: 0> : {index}\n"""
    indices, types = view.by_index("%i", "%zero"), index
    if view.kind == "sparse":
        row = tile([view.tile], view.index)
        text += f"{spread('first', 'i', [view.tile], view.index)}%k = iota : {row}\n%js = addi %first, %k : {row}\n"
        indices, types = view.by_index("%js", "%zero"), ", ".join(view.by_index(row, index))
    elif view.kind == "dense":
        row = tile([ACROSS], view.index)
        text += f"%js = iota : {row}\n"
        indices, types = view.by_index("%i", "%js"), ", ".join(view.by_index(index, row))
    place, ordering = f"%w[{', '.join(indices)}]", "relaxed device" if view.is_atomic else "weak"
    if view.access == "load":
        text += f"%x, %t = load_view_tko {ordering} {place} {hint(view.tma)} : {kind}, {types} -> {value}, token\n"
        return text + save("x", shape, "i32")
    text += f"{lane_numbers('l', shape)}%mark = constant <i32: {MARK}> : {value}\n%x = addi %l, %mark : {value}\n"
    if view.access == "store":
        text += f"%t = store_view_tko {ordering} %x, {place} {hint(view.tma)}"
    else:
        text += f"%t = atomic_red_view_tko relaxed device {place}, add, %x"
    return f"{text} : {value}, {kind}, {types} -> token"


def numbers(view, case):
    given = [sum(map(term, part.split("+"))) for part in case.split("/")]
    return given + [ACROSS, 64 if view.inner else ACROSS][len(given) - 2 :]


def term(text):
    return (-1 if text[0] == "-" else 1) * 2 ** int(text.split("^")[1]) if "^" in text else int(text)


def guarded_windows(view, index, strides, reach):
    """Wherever the access might land, by any reading of the index."""
    origins = {0, index * view.step, index % 2**32 * view.step if view.index == "i32" else 0}
    origins |= {reading for origin in origins for reading in (signed(origin), origin % 2**32)}
    offsets = {
        signed((origin + j) * strides[0] + k * strides[1], 62)
        for origin in origins
        for j in range(view.tile)
        for k in range(ACROSS)
    }
    offsets |= {reading for offset in offsets for reading in (signed(offset), offset % 2**32)}
    return sorted({offset // WINDOW + side for offset in offsets if abs(offset) < reach for side in (-1, 0, 1)})


def observe(view, gpu, case):
    index, extent, across, pitch = numbers(view, case)
    strides = (1, pitch) if view.inner else (pitch, 1)
    windows = guarded_windows(view, index, strides, (gpu.size // 2 - PAGE) // 4)
    words = np.arange(1, len(windows) * WINDOW + 1, dtype=np.int32).reshape(-1, WINDOW)
    for window, contents in zip(windows, words, strict=True):
        gpu.write(4 * WINDOW * window, contents)
    out = gpu.write(OUT, np.full(PAGE // 64, -1, np.int32))
    gpu.launch([1], gpu.base, out, index, extent, across, pitch)
    if view.access == "load":
        loaded = gpu.read(OUT, view.tile * ACROSS)
        if loaded.min() < 0 or loaded.max() > words.size:
            return "garbage"
        lanes = np.flatnonzero(loaded)
        places = loaded[lanes] - 1
    else:
        after = np.concatenate([gpu.read(4 * WINDOW * window, WINDOW) for window in windows])
        places = np.flatnonzero(after != words.ravel())
        lanes = after[places] - MARK - (places + 1 if view.access == "red" else 0)
    offsets = [windows[place // WINDOW] * WINDOW + place % WINDOW for place in places.tolist()]
    return summary(view, strides, lanes.tolist(), offsets)


def summary(view, strides, lanes, offsets):
    if not lanes:
        return "-"
    if 0 in strides:
        return f"{len(lanes)}_lanes_on_{min(offsets)}..{max(offsets)}"
    rows = {}
    for lane, offset in zip(lanes, offsets, strict=True):
        j, k = view.by_index(*divmod(lane, view.by_index(view.tile, ACROSS)[1]))
        rows.setdefault(divmod(offset - k * strides[1], strides[0]), []).append(j)
    first = min(rows)[0]
    if sorted(rows) != [(first + j, 0) for j in range(len(rows))] or len(lanes) != ACROSS * len(rows):
        return f"{len(lanes)}_lanes_on_{min(offsets)}..{max(offsets)}"
    return f"{first}+{len(rows)}"


def cases(view):
    count, shift = -(-view.size // view.step), view.step.bit_length() - 1
    indices = [count - 1, count, count + 1, 1000, -1, f"2^{31 - shift}+-1", "2^31+-1", "-2^31"]
    if view.step == 1:
        indices += [view.size - 8, -8]
    elif view.step == 2**shift:
        indices += [f"2^{31 - shift}", f"2^{32 - shift}", f"2^{32 - shift}+1"]
    else:
        indices += [2**31 // view.step, 2**32 // view.step + 1]
    indices += ["2^25"] if view.step == 16 else []  # the offset wraps, and the coordinate does not
    if view.index == "i64":
        indices += ["2^31", "2^32", "2^32+1", "2^60", "-2^63"]
    listed = [f"{index}/{view.size}" for index in dict.fromkeys([0, *indices])]
    if view.extent in ("dynamic", "divisible"):
        listed += ["0/0", "1/0", f"0/{view.size}/0", f"0/{view.size}/32/0", f"0/{view.size}/32/2^29"]
    if view.step == 16 and view.extent == "dynamic":
        listed += ["2^27+-1/2^31+-8"]
    if view.step == 16 and (view.sizes == "i64" or view.extent == "bare"):
        listed += ["0/2^31+8", "2^27/2^31+8"]
    if view.step == 16 and view.sizes == "i64":
        listed += ["0/2^32", "1/2^32+8", "2^28/2^32+8", "0/40/32/2^32+64"]
    return tuple(listed)


def is_skipped(view, case, uses_tma):
    """TMA faults on an empty view, and on a write at a negative coordinate. Each fault costs a process, so only
    a few kernels show them."""
    index, extent, across, _ = numbers(view, case)
    faults = 0 in (extent, across) or (view.access != "load" and signed(index * view.step) < 0)
    shows_it = replace(view, access="store", tma=False) == View() or case.startswith("2^27/2^31")
    return uses_tma and faults and not shows_it


def geometries():
    for inner in (False, True):
        plain = View(inner=inner)
        yield plain
        yield from (replace(plain, extent="static", size=n) for n in (8, 16, 40, 48))
        yield replace(plain, extent="divisible", size=48)
        yield replace(plain, extent="small")
    yield from (View(extent=extent, size=n) for extent in ("constant", "pinned") for n in (16, 48))
    yield View(extent="constant", size=8)
    yield View(extent="static", size=1)
    yield View(extent="bare")
    yield from (View(extent="fixed", size=n, inner=inner) for n in (8, 16, 40, 48) for inner in (False, True))
    yield from (View(extent=extent, tile=1, step=1) for extent in ("fixed", "small"))
    yield from (View(tile=1, step=1, inner=True), View(tile=1, step=1, index="i64", sizes="i64"), View(tile=2, step=2))
    yield from (View(kind="strided", tile=1, step=step) for step in (1, 2))
    yield from (View(kind="strided", step=1, extent=extent) for extent in ("dynamic", "fixed"))
    yield from (View(kind="strided", extent="fixed", size=48, step=step) for step in (8, 16, 24))
    yield View(kind="turned", extent="fixed", size=48)
    for atomic in (View(is_atomic=True), View(is_atomic=True, tile=1, step=1)):
        yield from (atomic, replace(atomic, extent="small"), replace(atomic, index="i64"))
    yield View(tile=1, step=1)
    yield from (View(extent="static", size=n, tile=1, step=1) for n in (1, 40))
    yield from (View(index=index, sizes=sizes) for index, sizes in (("i64", "i32"), ("i32", "i64"), ("i64", "i64")))
    yield View(index="i64", sizes="i64", inner=True)
    yield View(index="i64", extent="static")
    yield View(kind="turned")
    yield from (View(kind="turned", extent="static", size=n) for n in (16, 48))
    for step, sizes in ((8, (8, 16, 48)), (24, (16, 40, 48)), (16, (48,)), (32, (64,))):
        yield from (View(kind="strided", step=step, extent="static", size=n) for n in sizes)
    yield from (View(kind="strided", step=step) for step in (8, 24))
    for kind in ("sparse", "dense"):
        gather = View(kind=kind, step=1, inner=kind == "dense")
        yield from (gather, replace(gather, index="i64"), replace(gather, inner=not gather.inner))
        yield from (replace(gather, extent=extent, size=n) for extent in ("static", "fixed") for n in (16, 48))
        yield replace(gather, extent="small")
    yield View(kind="sparse", step=1, extent="static", size=1)


def experiments():
    for geometry in geometries():
        can_reduce = geometry.kind not in ("sparse", "dense") and not geometry.is_atomic
        accesses = ("load", "store", "red") if can_reduce else ("load", "store")
        for access, tma in product(accesses, (False,) if geometry.is_atomic else (False, True)):
            view = replace(geometry, access=access, tma=tma)
            sizes = ", ".join(f"%{name}: tile<{view.sizes}>" for name in ("extent", "across", "pitch"))
            yield Experiment(
                view.name,
                f"%base: tile<ptr<i32>>, %out: tile<ptr<i32>>, %i: tile<{view.index}>, {sizes}",
                body(view),
                lambda gpu, case, view=view: observe(view, gpu, case),
                cases(view),
                lambda case, uses_tma, view=view: is_skipped(view, case, uses_tma),
            )
