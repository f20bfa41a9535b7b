"""Rules for what a tensor says of itself, and for its views."""

import dataclasses
import itertools
from collections.abc import Sequence
from typing import Any

import torch

from tileverify_trace import contents, terms
from tileverify_trace.contents import Contents
from tileverify_trace.run import Kind, Seen, Untraceable, current, site
from tileverify_trace.scalars import Real, fixed, is_symbolic, number, term_of, value_of
from tileverify_trace.tensor import Array, Cut, Size, Terms, allocate, asked, dense_strides, named_rule, rule, tensor_of
from tileverify_trace.terms import ONE, ZERO, Term


def axis_of(dim: Any, rank: int) -> int:
    axis: int = value_of(dim)
    if is_symbolic(dim):
        current().confine(term_of(dim), axis, axis, Kind.DEMAND)
    if not -max(rank, 1) <= axis < max(rank, 1):
        raise IndexError("dimension out of range")
    return axis % max(rank, 1)


def integer(value: Any) -> Term:
    return term_of(item(value)) if isinstance(value, Array) else value if isinstance(value, Term) else term_of(value)


def listed(arguments: Sequence[Any], options: dict[str, Any]) -> Sequence[Any]:
    """Sizes or axes, given one by one or together."""
    arguments = arguments or [options[key] for key in ("size", "shape", "dims") if key in options]
    return arguments[0] if len(arguments) == 1 and isinstance(arguments[0], list | tuple) else arguments


def is_one(size: Term) -> bool:
    """A size that only happens to be 1 is taken to be so, where PyTorch would otherwise refuse."""
    return current().value(size) == 1 and current().decide(terms.equal(size, 1), Kind.DEMAND)


def broadcast(shapes: Sequence[Terms]) -> Terms:
    run, result = current(), []
    for axis in range(-max(map(len, shapes), default=0), 0):
        sizes = [shape[axis] for shape in shapes if len(shape) >= -axis and not run.same(shape[axis], ONE)]
        size = max(sizes, key=lambda each: run.value(each) != 1, default=ONE)
        for other in sizes:
            if run.value(other) == run.value(size) or not is_one(other):
                run.demand(terms.equal(other, size), "the sizes do not broadcast")
        result.append(size)
    return tuple(result)


@named_rule("size", "stride")
def extents(name: str, x: Array, dim: Any = None) -> Any:
    values = x.sizes if name == "size" else x.strides
    return values[axis_of(dim, x.rank)] if dim is not None else Size(values) if name == "size" else values


rule("dim", "ndimension")(lambda x: asked("rank", x.rank))
rule("numel", "nelement")(lambda x: x.count)
rule("element_size")(lambda x: asked("dtype", x.dtype.itemsize))
rule("storage_offset")(lambda x: x.offset)
rule("is_floating_point")(lambda x: x.dtype.is_floating_point)
rule("is_complex")(lambda x: x.dtype.is_complex)
rule("is_conj", "is_neg", "is_pinned", "is_inference")(lambda x: False)
rule("get_device")(lambda x: 0 if x.device.type == "cuda" else -1)
rule("__len__")(lambda x: current().fix(x.sizes[0]))
rule("requires_grad_", "pin_memory", "resolve_conj", "resolve_neg", "share_memory_")(lambda x, *_, **__: x)
rule("record_stream", "retain_grad", "register_hook")(lambda *_: None)
rule("detach", "alias")(lambda x: x.view(x.sizes, x.strides))


@rule("data_ptr")
def address(x: Array) -> Term:
    run, storage = current(), x.storage
    if storage.address is None or storage.address is ZERO:
        run.counts["allocations"] += 1
        unit = 1 if storage.address is None else 512
        storage.address = unit * run.fresh("address", (run.counts["allocations"] << 36) // unit, 1)
    if x.is_integer:
        run.addressed.add(storage)
    return storage.address + x.offset * x.dtype.itemsize  # type: ignore[no-any-return]


@dataclasses.dataclass
class Allocation:
    """All that a wrapper may ask of `untyped_storage()`."""

    start: Term

    def data_ptr(self) -> Any:
        return number(self.start)


rule("untyped_storage")(lambda x: Allocation(address(x) - x.offset * x.dtype.itemsize))


def format_order(x: Array, memory_format: Any) -> Sequence[int]:
    if memory_format in (torch.channels_last, torch.channels_last_3d):
        return [0, *range(2, x.rank), 1]
    return x.order if memory_format in (None, torch.preserve_format) else range(x.rank)


@rule("is_contiguous")
def is_contiguous(x: Array, memory_format: Any = torch.contiguous_format) -> bool:
    order = format_order(x, memory_format)
    if len(order) != x.rank or x.has_order(order):
        return len(order) == x.rank
    axes = zip(x.sizes, x.strides, dense_strides(x.sizes, order), strict=True)
    fits = terms.all_of(
        terms.any_of([terms.equal(size, 1), terms.equal(stride, dense)]) for size, stride, dense in axes
    )
    return current().decide(fits, Kind.DEMAND)


def copy(x: Array, dtype: Any = None, device: Any = None, order: Sequence[int] | None = None) -> Array:
    x.read()
    made = allocate(x.sizes, dtype or x.dtype, device or x.device, order)
    if x.storage.is_empty and x.storage.place and not x.storage.parts:  # A caller's `out` may hold data.
        made.storage.is_empty, made.storage.place = True, site()
    if x.is_integer and made.is_integer:
        held = x.contents
        if made.dtype == torch.bool:
            made.hold(Contents(contents.truth(held)))
        elif made.dtype.itemsize >= x.dtype.itemsize and (made.dtype.is_signed or made.dtype == x.dtype):
            made.hold(held)
        elif made.dtype == torch.int32:
            is_bounded = contents.bounds(held, -1) and contents.bounds(held, 1)  # by sizes, which fit
            narrowed = dataclasses.replace(contents.selection(held), cells=held.cells, steps=held.steps)
            narrowed.is_given = held.is_given
            made.hold(held if is_bounded else narrowed)
    return made


def substitute(x: Array, dtype: Any = None, device: Any = None, order: Sequence[int] | None = None) -> Array:
    """A copy that the wrapper may take for the array itself, as which it gets other inputs back."""
    made = copy(x, dtype, device, order)
    made.storage.copy_of = x.storage.copy_of or (x, site())
    return made


@rule("contiguous")
def contiguous(x: Array, memory_format: Any = torch.contiguous_format) -> Array:
    order = format_order(x, memory_format)
    return x if x.has_order(order) else substitute(x, order=order)


def _resolve(x: Array, given: Sequence[Any]) -> Terms:
    run, sizes = current(), [integer(size) for size in given]
    for axis, size in enumerate(sizes):
        if run.value(size) == -1:
            run.fix(size)
            rest = terms.product(sizes[:axis] + sizes[axis + 1 :])
            run.demand(terms.at_least(rest, 1), "the unspecified size is ambiguous")
            count, rest = (x.count, rest) if x.count % rest is ZERO else (run.normal(x.count), run.normal(rest))
            run.demand(terms.divides(rest, count), "the shape is invalid for the input")
            sizes[axis] = count // rest
            return tuple(sizes)
    run.demand(terms.equal(terms.product(sizes), x.count), "the shape is invalid for the input")
    return tuple(sizes)


def _view_strides(x: Array, sizes: Terms, must: bool) -> Terms | None:
    """Each group of old axes that is to become a group of new ones must be evenly spaced."""
    if x.is_row_major:
        return dense_strides(sizes)
    run = current()
    old = [(size, stride) for size, stride in zip(x.sizes, x.strides, strict=True) if not run.same(size, ONE)]
    strides, axis = [ONE] * len(sizes), len(sizes)
    while old:
        (extent, unit), taken = old.pop(), ONE
        while not run.same(extent, taken) and (axis or old):
            if axis and (run.value(taken) < run.value(extent) or not old or taken is ONE):
                axis -= 1
                strides[axis], taken = unit * taken, taken * sizes[axis]
            elif run.value(taken) == run.value(extent) and run.value(old[-1][0]) != 1:
                if not axis or run.value(sizes[axis - 1]) != 1:
                    run.demand(terms.equal(taken, extent), "the sizes do not match")
                    break
                axis -= 1
                strides[axis], taken = unit * taken, taken * sizes[axis]
            else:
                size, stride = old.pop()
                is_even = terms.equal(stride, unit * extent)
                is_free = any(".stride" in name for name in is_even.variables)
                if not run.value(is_even) and is_one(size):
                    continue
                if not run.decide(
                    is_even, Kind.BRANCH if is_free or (must and not run.value(is_even)) else Kind.DEMAND
                ):
                    return None
                extent *= size
    for outer in reversed(range(axis)):
        strides[outer] = strides[outer + 1] * sizes[outer + 1] if outer + 1 < len(sizes) else ONE
    return tuple(strides)


@named_rule("view", "reshape")
def reshape(name: str, x: Array, *given: Any, **options: Any) -> Array:
    if isinstance(dtype := options.get("dtype", given[0] if given else None), torch.dtype):
        return reinterpret(x, dtype)
    sizes = _resolve(x, listed(given, options))
    if x.is_whole:
        x.storage.recounts.add(terms.product(sizes))
    if (strides := _view_strides(x, sizes, name == "view")) is not None:
        return x.view(sizes, strides)
    if name == "view":
        raise RuntimeError("the view is not compatible with the strides")
    return substitute(x).view(sizes, dense_strides(sizes))


def reinterpret(x: Array, dtype: Any) -> Array:
    old, new, run = x.dtype.itemsize, dtype.itemsize, current()
    if old == new:
        return x.view(x.sizes, x.strides, dtype=dtype, held=x.held if dtype == x.dtype else None)
    run.demand(terms.equal(x.strides[-1], 1), "the last stride must be 1")
    for extent in (x.sizes[-1], *x.strides[:-1]):
        run.demand(terms.equal(extent * old % new, 0), "the size does not divide")
    x.storage.count = x.storage.uniform = None
    strides = [*(stride * old // new for stride in x.strides[:-1]), ONE]
    return x.view(
        [*x.sizes[:-1], x.sizes[-1] * old // new], strides, dtype=dtype, offset=x.offset * old // new, held=None
    )


@rule("view_as_real")
def view_as_real(x: Array) -> Array:
    x.storage.count = None
    return x.view([*x.sizes, ONE + 1], [*(2 * s for s in x.strides), ONE], dtype=x.dtype.to_real(), offset=2 * x.offset)


@rule("view_as_complex")
def view_as_complex(x: Array) -> Array:
    current().demand(terms.equal(x.sizes[-1], 2), "the last size must be 2")
    return select(reinterpret(x, x.dtype.to_complex()), -1, 0)


rule("view_as")(lambda x, other: reshape("view", x, other.sizes))
rule("reshape_as")(lambda x, other: reshape("reshape", x, other.sizes))
rule("ravel")(lambda x: contiguous(reshape("reshape", x, [x.count])))


@rule("flatten")
def flatten(x: Array, start_dim: Any = 0, end_dim: Any = -1) -> Array:
    start, stop = axis_of(start_dim, x.rank), axis_of(end_dim, x.rank) + 1
    return reshape("reshape", x, [*x.sizes[:start], terms.product(x.sizes[start:stop]), *x.sizes[stop:]])


@rule("unflatten")
def unflatten(x: Array, dim: Any, sizes: Sequence[Any]) -> Array:
    axis = axis_of(dim, x.rank)
    return reshape("view", x, [*x.sizes[:axis], *sizes, *x.sizes[axis + 1 :]])


@rule("permute")
def permute(x: Array, *dims: Any, **options: Any) -> Array:
    order = [axis_of(dim, x.rank) for dim in listed(dims, options)]
    if sorted(order) != list(range(x.rank)):
        raise RuntimeError("the axes are no permutation")
    made = x.view((x.sizes[axis] for axis in order), (x.strides[axis] for axis in order))
    return made if order == sorted(order) else made.choose_from(x, repeats=False)


@rule("transpose", "swapaxes", "swapdims")
def transpose(x: Array, dim0: Any, dim1: Any) -> Array:
    first, second = axis_of(dim0, x.rank), axis_of(dim1, x.rank)
    return permute(x, [{first: second, second: first}.get(axis, axis) for axis in range(x.rank)])


rule("t")(lambda x: transpose(x, 0, -1))


@rule("movedim", "moveaxis")
def move_axis(x: Array, source: Any, destination: Any) -> Array:
    order = list(range(x.rank))
    order.insert(axis_of(destination, x.rank), order.pop(axis_of(source, x.rank)))
    return permute(x, order)


@rule("unsqueeze")
def unsqueeze(x: Array, dim: Any) -> Array:
    axis = axis_of(dim, x.rank + 1)
    stride = x.sizes[axis] * x.strides[axis] if axis < x.rank else ONE
    made = x.view([*x.sizes[:axis], ONE, *x.sizes[axis:]], [*x.strides[:axis], stride, *x.strides[axis:]])
    return made.hold(contents.selection(x.contents, repeats=False)) if x.is_integer and not x.storage.launches else made


@rule("squeeze")
def squeeze(x: Array, dim: Any = None) -> Array:
    axes = range(x.rank) if dim is None else [axis_of(each, x.rank) for each in listed([dim], {})]
    kept = [a for a in range(x.rank) if a not in axes or not current().decide(terms.equal(x.sizes[a], 1))]
    return x.view((x.sizes[axis] for axis in kept), (x.strides[axis] for axis in kept))


@rule("expand", "broadcast_to")
def expand(x: Array, *given: Any, **options: Any) -> Array:
    run, sizes = current(), [integer(size) for size in listed(given, options)]
    if (extra := len(sizes) - x.rank) < 0:
        raise RuntimeError("too few sizes")
    strides = [ZERO] * extra + list(x.strides)
    for axis, old in enumerate(x.sizes, extra):
        if sizes[axis] is -ONE:
            sizes[axis] = old
        elif run.same(old, ONE) and not run.same(sizes[axis], ONE):
            strides[axis] = ZERO
        elif not run.decide(terms.equal(old, sizes[axis])):
            run.demand(terms.equal(old, 1), "the size cannot be expanded")
            strides[axis] = ZERO
    made = x.view(sizes, strides)
    return made.choose_from(x) if ZERO in strides else made


rule("expand_as")(lambda x, other: expand(x, other.sizes))
rule("broadcast_tensors")(lambda *xs: tuple(expand(x, broadcast([each.sizes for each in xs])) for x in xs))


@rule("as_strided")
def as_strided(x: Array, size: Sequence[Any], stride: Sequence[Any], storage_offset: Any = None) -> Array:
    offset = x.offset if storage_offset is None else integer(storage_offset)
    x.storage.count = None
    return x.view(map(integer, size), map(integer, stride), offset=offset, held=None, cuts=())


def cut(x: Array, axis: int, start: Term, length: Term, step: Term = ONE) -> Array:
    run = current()
    if start is ZERO and step is ONE and run.same(length, x.sizes[axis]):
        return x.view(x.sizes, x.strides)
    sizes, strides = list(x.sizes), list(x.strides)
    sizes[axis], strides[axis] = length, strides[axis] * step
    cuts = (*x.cuts, Cut(x.geometry, axis, start, start + (length - 1) * step + 1))
    made = x.view(sizes, strides, offset=x.offset + start * x.strides[axis], cuts=cuts)
    return made.choose_from(x, repeats=False, keeps_order=True)


def _position(index: Term, size: Term) -> Term:
    return index if current().decide(terms.at_least(index, 0), Kind.DEMAND) else index + size


@rule("narrow")
def narrow(x: Array, dim: Any, start: Any, length: Any) -> Array:
    axis = axis_of(dim, x.rank)
    first, count = _position(integer(start), x.sizes[axis]), integer(length)
    current().demand(terms.at_least(x.sizes[axis], first + count), "the range exceeds the size")
    return cut(x, axis, first, count)


def sliced(x: Array, axis: int, index: slice) -> Array:
    run, size = current(), x.sizes[axis]

    def clamped(edge: Any, default: Term) -> Term:
        if edge is None:
            return default
        position = terms.maximum(_position(integer(edge), size), ZERO)
        position = run.ranges.simplify(position)
        is_half = position.op == "//" and position.operands[0] is size
        return position if is_half or run.knows(terms.at_least(size, position)) else terms.minimum(position, size)

    if (
        index.start is not None
        and index.stop is index.step is None
        and run.knows(terms.at_least(-1, integer(index.start)))
    ):
        length = run.ranges.simplify(terms.minimum(-integer(index.start), size))
        return cut(x, axis, size - length, length)
    start, stop = clamped(index.start, ZERO), clamped(index.stop, size)
    step = ONE if index.step is None else integer(index.step)
    length = stop - start if index.stop is None or start is ZERO else terms.maximum(stop - start, ZERO)
    return cut(x, axis, start, terms.cdiv(run.ranges.simplify(length), step), step)


@rule("select")
def select(x: Array, dim: Any, index: Any) -> Array:
    axis, index = axis_of(dim, x.rank), integer(index)
    position = _position(index, x.sizes[axis])
    inside = terms.all_of([terms.at_least(position, 0), terms.at_least(x.sizes[axis], position + 1)])
    current().demand(inside, "the index is out of range")
    made = cut(x, axis, position, ONE)
    made = made.view(made.sizes[:axis] + made.sizes[axis + 1 :], made.strides[:axis] + made.strides[axis + 1 :])
    if x.rank == 1 and x.is_integer and index.is_constant:
        held = x.contents
        if index.constant not in held.cells:
            sample = None if x.sample is None else Seen(x.sample[index.constant])
            held.cells[index.constant] = contents.one_of(held, "cell", sample)
        made.hold(Contents(held.cells[index.constant]))
    return made


@rule("unbind")
def unbind(x: Array, dim: Any = 0) -> tuple[Array, ...]:
    return tuple(select(x, dim, index) for index in range(current().fix(x.sizes[axis_of(dim, x.rank)])))


rule("__iter__")(lambda x: iter([tensor_of(row) for row in unbind(x)]))


@rule("split", "split_with_sizes")
def split(x: Array, split_size_or_sections: Any = None, dim: Any = 0, **options: Any) -> tuple[Array, ...]:
    run, axis = current(), axis_of(dim, x.rank)
    sections = options.get("split_size", options.get("split_sizes", split_size_or_sections))
    if isinstance(sections, list | tuple):
        lengths = [integer(length) for length in sections]
        run.demand(terms.equal(sum(lengths, ZERO), x.sizes[axis]), "the sections do not add up")
    else:
        full = run.fix(terms.cdiv(x.sizes[axis], integer(sections))) - 1
        lengths = [*[integer(sections)] * full, x.sizes[axis] - full * integer(sections)]
    return tuple(cut(x, axis, sum(lengths[:index], ZERO), length) for index, length in enumerate(lengths))


@rule("chunk")
def chunk(x: Array, chunks: Any, dim: Any = 0) -> tuple[Array, ...]:
    size, count = x.sizes[axis_of(dim, x.rank)], fixed(chunks)
    if current().decide(terms.equal(size % count, 0)):
        return tuple(cut(x, axis_of(dim, x.rank), size // count * index, size // count) for index in range(count))
    return split(x, terms.cdiv(size, terms.term(count)), dim)


@rule("tensor_split")
def tensor_split(x: Array, sections: Any, dim: Any = 0) -> tuple[Array, ...]:
    axis = axis_of(dim, x.rank)
    if isinstance(sections, list | tuple):
        return tuple(sliced(x, axis, slice(*ends)) for ends in itertools.pairwise([None, *sections, None]))
    size, count = x.sizes[axis], fixed(sections)
    lengths = [(size + count - 1 - index) // count for index in range(count)]
    return tuple(cut(x, axis, sum(lengths[:index], ZERO), length) for index, length in enumerate(lengths))


def _selected(x: Array, sizes: Sequence[Term], strides: Sequence[Term], **changes: Any) -> Array:
    x.storage.count = None
    return x.view(sizes, strides, **changes).choose_from(x)


@rule("unfold")
def unfold(x: Array, dimension: Any, size: Any, step: Any) -> Array:
    run, axis, width, hop = current(), axis_of(dimension, x.rank), integer(size), integer(step)
    run.demand(terms.all_of([terms.at_least(x.sizes[axis], width), terms.at_least(hop, 1)]), "no window fits")
    sizes, strides = [*x.sizes, width], [*x.strides, x.strides[axis]]
    sizes[axis], strides[axis] = (x.sizes[axis] - width) // hop + 1, strides[axis] * hop
    return _selected(x, sizes, strides, has_windows=x.has_windows or not run.decide(terms.at_least(hop, width)))


@rule("diagonal")
def diagonal(x: Array, offset: Any = 0, dim1: Any = 0, dim2: Any = 1) -> Array:
    rows, cols = axis_of(dim1, x.rank), axis_of(dim2, x.rank)
    x = sliced(x, cols, slice(offset, None)) if offset >= 0 else sliced(x, rows, slice(-offset, None))
    kept = [axis for axis in range(x.rank) if axis not in (rows, cols)]
    sizes = [*(x.sizes[axis] for axis in kept), terms.minimum(x.sizes[rows], x.sizes[cols])]
    return _selected(x, sizes, [*(x.strides[axis] for axis in kept), x.strides[rows] + x.strides[cols]])


@rule("item")
def item(x: Array) -> Any:
    current().demand(terms.equal(x.count, 1), "the tensor is no scalar")
    x.read()
    if not x.is_integer:
        return Real(1.0)
    held = x.contents
    if "item" not in held.summaries:
        held.summaries["item"] = contents.one_of(held, "item", None if x.sample is None else Seen(x.sample))
    value = held.summaries["item"]
    return current().decide(contents.truth(Contents(value))) if x.dtype == torch.bool else number(value)


rule("__bool__", "is_nonzero")(lambda x: bool(item(x)))
rule("__int__", "__index__")(lambda x: int(fixed(item(x))))
rule("__float__")(lambda x: float(item(x)))


def to_list(x: Array) -> Any:
    rows = unbind(x) if x.rank else ()
    for index, row in enumerate(rows):
        row.sample = None if x.sample is None else x.sample[index]
    return [to_list(row) for row in rows] if x.rank else item(x)


rule("tolist")(to_list)


@named_rule("numpy", "__array__", "__dlpack__", "backward", "resize_", "set_", "as_strided_")
def unsupported(name: str, *_arguments: object, **_options: object) -> None:
    raise Untraceable(f"it calls `{name}` on a tensor")
