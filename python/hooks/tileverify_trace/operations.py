"""Rules for the operations that make new tensors. One without a rule is run on the meta device, at two sizes."""

import functools
import operator
from collections.abc import Sequence
from typing import Any

import torch

from tileverify_trace import contents, terms, views
from tileverify_trace.contents import Contents
from tileverify_trace.run import Untraceable, current
from tileverify_trace.scalars import RELATIONS, Int, fixed, term_of, value_of
from tileverify_trace.tensor import ORIGINALS, RULES, Array, allocate, is_tensor, leaves, named_rule, rebuild, rule
from tileverify_trace.terms import ONE, ZERO, Term
from tileverify_trace.views import axis_of, broadcast, integer, listed

MAX_CELLS = 16
FILLS = {"empty": None, "zeros": 0, "ones": 1, "full": None, "rand": None, "randn": None}
FACTORIES = {form.format(fill) for fill in FILLS for form in ("{}", "new_{}", "{}_like")}
CASTS = {"float": "float32", "double": "float64", "half": "float16", "int": "int32", "long": "int64", "short": "int16"}
CASTS |= {"bfloat16": "bfloat16", "bool": "bool", "byte": "uint8", "char": "int8"}
SYNONYMS = {"truediv": "div", "floordiv": "floor_divide", "mod": "remainder", "invert": "bitwise_not", "clip": "clamp"}
SYNONYMS |= {"and": "bitwise_and", "or": "bitwise_or", "xor": "bitwise_xor"}
SYNONYMS |= {"lshift": "bitwise_left_shift", "rshift": "bitwise_right_shift"}

# Elementwise in their sizes, besides those that PyTorch tags so.
SAME_SHAPE = {
    "softmax",
    "log_softmax",
    "dropout",
    "masked_fill",
    "floor_divide",
    "gelu",
    "silu",
    "relu",
    "tril",
    "triu",
}
SAME_SHAPE |= {"polar", "complex", "normalize", "conj", "isclose", "cumprod", "where", "softplus", "leaky_relu", "pos"}


def device_of(device: Any, default: Any) -> Any:
    if device is None:
        return default
    is_gpu = isinstance(device, int) or str(device).startswith("cuda")
    return torch.device("cuda", 0) if is_gpu else torch.device(device)


def dtype_of(dtype: Any, default: Any) -> Any:
    plain = {int: torch.int64, float: torch.float64, bool: torch.bool}
    return default if dtype is None else plain.get(dtype, dtype)


def natural_dtype(values: Sequence[Any]) -> Any:
    if any(isinstance(value, float) for value in values) or not values:
        return torch.get_default_dtype()
    return torch.bool if all(isinstance(value, bool) for value in values) else torch.int64


def create(
    sizes: Sequence[Any], options: dict[str, Any], dtype: Any, like: Array | None = None, order: Any = None
) -> Array:
    extents = [integer(size) for size in sizes]
    for extent in extents:
        current().demand(terms.at_least(extent, 0), "a size is negative")
    device = device_of(options.get("device"), like.device if like else torch.device("cpu"))
    return allocate(extents, dtype_of(options.get("dtype"), like.dtype if like else dtype), device, order)


def uniform(value: Any) -> Term | None:
    """Of floats, only zero matters."""
    return term_of(value) if isinstance(value, int) else ZERO if type(value) is float and value == 0 else None


@named_rule(*FACTORIES)
def fill(name: str, *arguments: Any, **options: Any) -> Array:
    kind = name.removeprefix("new_").removesuffix("_like")
    like, rest = (None, arguments) if kind == name else (arguments[0], arguments[1:])
    value: Any = FILLS[kind]
    if kind == "full":
        value, rest = (options["fill_value"], rest) if "fill_value" in options else (rest[-1], rest[:-1])
    dtype = natural_dtype([value] if kind == "full" else [])
    if like and name.endswith("_like"):
        made = create(like.sizes, options, dtype, like, views.format_order(like, options.get("memory_format")))
    else:
        made = create(listed(rest, options), options, dtype, like)
    made.storage.is_empty, made.storage.uniform = kind == "empty", uniform(value)
    return made


@rule("empty_strided")
def empty_strided(size: Sequence[Any], stride: Sequence[Any], **options: Any) -> Array:
    return views.as_strided(create(size, options, torch.get_default_dtype()), size, stride)


@rule("arange")
def arange(*arguments: Any, **options: Any) -> Array:
    names = ["end"] if len(arguments) == 1 and "end" not in options else ["start", "end", "step"]
    given: dict[str, Any] = {"start": 0, "step": 1} | dict(zip(names, arguments, strict=False)) | options
    start, end, step = (
        views.item(given[k]) if isinstance(given[k], Array) else given[k] for k in ("start", "end", "step")
    )
    made = create(
        [-((start - end) // step) if isinstance(end - start + step, int) else fixed(((end - start) / step).__ceil__())],
        options,
        natural_dtype([start, end, step]),
    )
    if isinstance(end - start + step, int):
        first, last = term_of(start), term_of(start) + (made.count - 1) * term_of(step)
        held = contents.unknown(*((first, last) if step > 0 else (last, first)))
        made.hold(Contents(held.element, True, step > 0, cells={0: first, -1: last}))
    return made


def indices(made: Array, count: Term, is_distinct: bool = False) -> Array:
    return made.hold(Contents(contents.unknown(0, count - 1).element, is_distinct))


def arbitrary(made: Array) -> Array:
    made.contents.is_computed = True
    return made


rule("randperm")(lambda n, **options: arbitrary(indices(create([n], options, torch.int64), integer(n), True)))
rule("eye")(lambda n, m=None, **options: create([n, n if m is None else m], options, torch.get_default_dtype()))
rule("linspace")(lambda start, end, steps, **options: create([steps], options, torch.get_default_dtype()))


@rule("randint")
def randint(*arguments: Any, **options: Any) -> Array:
    *limits, size = (*arguments, *(options[key] for key in ("low", "high", "size") if key in options))
    low, high = map(integer, [0, *limits][-2:])
    return arbitrary(create(size, options, torch.int64).hold(contents.unknown(low, high - 1)))


@named_rule("tensor", "as_tensor", "asarray", "scalar_tensor", "new_tensor")
def from_data(name: str, *arguments: Any, **options: Any) -> Array:
    like, data = arguments if name == "new_tensor" else (None, arguments[0] if arguments else options["data"])
    if isinstance(data, Array):
        return convert("to", data, **options, copy=name.startswith(("tensor", "new")))
    data = data.tolist() if hasattr(data, "tolist") else list(data) if hasattr(data, "__iter__") else data
    sizes, inner = [], data
    while isinstance(inner, list | tuple):
        sizes.append(len(inner))
        inner = inner[0] if inner else None
    values = [views.item(value) if isinstance(value, Array) else value for value in leaves(data)]
    made = create(sizes, options, natural_dtype(values), like)
    if made.is_integer and values and all(isinstance(value, int) for value in values):
        cells = [term_of(value) for value in values]
        if len(set(cells)) == 1:
            made.storage.uniform = cells[0]
        elif len(sizes) == 1 and len(cells) <= MAX_CELLS:
            made.hold(Contents(contents.unknown().element, cells=dict(enumerate(cells))))
        elif all(cell.is_constant for cell in cells):
            made.hold(contents.unknown(min(values), max(values)))
    return made


@named_rule("to", "type", "type_as", "cuda", "cpu", "clone", *CASTS)
def convert(name: str, x: Array, *arguments: Any, **options: Any) -> Array:
    dtype = getattr(torch, CASTS[name]) if name in CASTS else dtype_of(options.get("dtype"), x.dtype)
    device = device_of(name if name in ("cuda", "cpu") else options.get("device"), x.device)
    for argument in arguments if name != "cuda" else ():
        if isinstance(argument, Array):
            dtype, device = argument.dtype, argument.device
        elif isinstance(argument, torch.dtype | type):
            dtype = dtype_of(argument, dtype)
        elif not isinstance(argument, bool):
            device = device_of(argument, device)
    order = views.format_order(x, options.get("memory_format"))
    is_same = dtype == x.dtype and device == x.device and ("memory_format" not in options or x.has_order(order))
    return x if is_same and name != "clone" and not options.get("copy") else views.copy(x, dtype, device, order)


def arrays_in(*values: Any) -> list[Array]:
    return [leaf for leaf in leaves(values) if isinstance(leaf, Array)]


def result_dtype(function: Any, arguments: Any, options: Any) -> Any:
    """PyTorch's own answer, for tensors of one element."""

    def small(leaf: Any) -> Any:
        if isinstance(leaf, Array):
            return ORIGINALS["ones"]([1] * leaf.rank, dtype=leaf.dtype, device="cpu")
        return value_of(leaf)

    try:
        return next(leaves(function(*rebuild(arguments, small), **rebuild(options, small)))).dtype
    except Exception:
        return arrays_in(arguments, options)[0].dtype


def _element(name: str, operands: list[Term], options: dict[str, Any], is_bool: bool) -> Term | None:
    truths = [contents.truth(Contents(operand)) for operand in operands]
    if name in RELATIONS:
        return RELATIONS[name](*operands)
    if name.startswith("logical_") or (name.startswith("bitwise_") and is_bool):
        if name.endswith("_not"):
            return terms.negate(truths[0])
        return None if name.endswith(("_xor", "_shift")) else terms.BUILDERS[name.partition("_")[2]](*truths)
    if name == "div" and options.get("rounding_mode") == "floor":
        name, options = "floor_divide", {}
    if is_bool or options:
        return None
    if name in ("floor_divide", "remainder") and current().knows(terms.at_least(operands[1], 1)):
        return (terms.divide if name == "floor_divide" else terms.modulo)(*operands)
    if name in ("minimum", "maximum", "clamp_max", "clamp_min"):
        return (terms.minimum if name in ("minimum", "clamp_max") else terms.maximum)(*operands)
    if name == "where":
        return truths[0] * operands[1] + terms.negate(truths[0]) * operands[2]
    if name == "masked_fill":
        return truths[1] * operands[2] + terms.negate(truths[1]) * operands[0]
    return getattr(operator, name)(*operands) if name in ("add", "sub", "mul", "neg") else None


def elementwise(
    name: str, function: Any, arguments: Sequence[Any], options: dict[str, Any], swap: bool = False
) -> Array:
    arrays = arrays_in(arguments, options)
    sizes = broadcast([array.sizes for array in arrays])
    lead = next(array for array in arrays if array.rank == len(sizes))
    order = None if "softmax" in name or name in ("tril", "triu") else lead.order
    made = allocate(sizes, result_dtype(function, arguments, options), lead.device, order)
    for array in arrays if name not in ("where", "masked_fill", "tril", "triu", "nan_to_num") else ():
        array.read()
    if not made.is_integer or not all(array.is_integer for array in arrays):
        return made

    def element_of(value: Any) -> Term | None:
        if not isinstance(value, Array):
            return term_of(value) if isinstance(value, int) else None
        is_spread = value.rank != len(sizes) or not all(map(current().same, value.sizes, sizes))
        return (contents.selection(value.contents) if is_spread else value.contents).element

    if name == "clamp":
        element = element_of(arguments[0])
        limits = dict(zip(("min", "max"), arguments[1:], strict=False)) | options
        for key, limit in (("min", terms.maximum), ("max", terms.minimum)):
            edge = element_of(limits.get(key))
            element = element if limits.get(key) is None else element and edge and limit(element, edge)
    else:
        operands = [element_of(value) for value in (arguments[::-1] if swap else arguments)]
        known = [operand for operand in operands if operand is not None]
        element = _element(name, known, options, made.dtype == torch.bool) if len(known) == len(operands) else None
    if element is None or (made.dtype.itemsize < 4 and made.dtype != torch.bool):
        return made
    held, source = Contents(element), lead.contents
    if source.element.atom and (slope := (element - terms.replace(element, source.element, 0)) // source.element):
        is_affine = contents.element_variables(element) == [source.element.text] and not contents.element_variables(
            slope
        )
        if is_affine and terms.replace(element, source.element, 0) + slope * source.element is element:
            is_rising = current().knows(terms.at_least(slope, 1))
            held.is_distinct, held.is_ascending = source.is_distinct and is_rising, source.is_ascending and is_rising
            held.cells = {at: terms.replace(element, source.element, cell) for at, cell in source.cells.items()}
    return made.hold(held)


@functools.cache
def is_elementwise(name: str) -> bool:
    packet = getattr(torch.ops.aten, name, None) if not name.startswith("_") else None
    overloads = packet.overloads() if hasattr(packet, "overloads") else ()  # type: ignore[union-attr]
    return name in SAME_SHAPE or any(torch.Tag.pointwise in getattr(packet, each).tags for each in overloads)


def all_cells(x: Array) -> list[Term]:
    """Of a short vector that was made from numbers, such as sizes."""
    if x.rank != 1 or not x.count.is_constant or x.count.constant > MAX_CELLS:
        return []
    held = x.contents
    cells = [held.cells.get(index, held.element) for index in range(x.count.constant)]
    return [] if any(map(contents.element_variables, cells)) else cells


def sample_of(x: Array, name: str) -> int | None:
    return None if x.sample is None or not x.sample.numel() else int(getattr(x.sample, name)())


@named_rule(
    "sum", "mean", "prod", "amax", "amin", "max", "min", "argmax", "argmin", "all", "any", "logsumexp", "count_nonzero"
)
def reduction(name: str, x: Array, dim: Any = None, keepdim: bool = False, **options: Any) -> Any:
    if isinstance(other := options.get("other", dim), Array):
        return elementwise(name + "imum", getattr(torch, name + "imum"), (x, other), {})
    x.read()
    axes = [axis_of(each, x.rank) for each in listed([dim], {})] if dim not in (None, (), []) else list(range(x.rank))
    sizes = [ONE if axis in axes else size for axis, size in enumerate(x.sizes) if keepdim or axis not in axes]
    count = terms.product(x.sizes[axis] for axis in axes if x.rank)
    widens = name in ("argmax", "argmin", "count_nonzero") or (name in ("sum", "prod") and x.is_integer)
    dtype = torch.bool if name in ("all", "any") else dtype_of(options.get("dtype"), torch.int64 if widens else x.dtype)
    made, is_total = allocate(sizes, dtype, x.device), len(axes) >= x.rank
    if name.startswith("arg"):
        return arbitrary(indices(made, count))
    if name == "count_nonzero":
        return made.hold(contents.unknown(0, count))
    if x.is_integer and name in ("all", "any") and is_total:
        flip = terms.negate if name == "any" else lambda condition: condition
        sample = sample_of(x, name)
        answer = contents.whether_all(
            flip(contents.truth(x.contents)), sample if name == "all" or sample is None else 1 - sample
        )
        made.hold(Contents(flip(answer)))
    elif x.is_integer and name in ("sum", "prod") and (cells := all_cells(x)):
        made.hold(Contents(sum(cells, ZERO) if name == "sum" else terms.product(cells)))
    elif x.is_integer and name == "sum":
        natural = contents.unknown(0 if contents.is_natural(x.contents) else None)
        made.hold(Contents(contents.total(x.contents, count, sample_of(x, name))) if is_total else natural)
    elif x.is_integer and name.endswith(("max", "min")):
        what = name[-3:]
        made.hold(
            Contents(contents.extreme(x.contents, what, sample_of(x, what)))
            if is_total
            else contents.selection(x.contents)
        )
    if name in ("max", "min") and dim is not None:
        return getattr(torch.return_types, name)([made, indices(allocate(sizes, torch.int64, x.device), count)])
    return made


rule("aminmax")(lambda x, **o: torch.return_types.aminmax([reduction("amin", x, **o), reduction("amax", x, **o)]))


@rule("equal", "allclose")
def whether_equal(*_arguments: Any, **_options: Any) -> bool:
    return current().decide(terms.equal(current().fresh("equal", 0, 0, 1), 1))


@rule("_assert_async", "_assert")
def assertion(condition: Any, *_message: object, **_options: object) -> None:
    if not (views.item(condition) if isinstance(condition, Array) else condition):
        raise AssertionError


@rule("cumsum")
def cumsum(x: Array, dim: Any, dtype: Any = None) -> Array:
    axis_of(dim, x.rank)
    x.read()
    made = allocate(x.sizes, dtype_of(dtype, torch.int64 if x.is_integer else x.dtype), x.device)
    return (
        made.hold(contents.running_sum(x.contents, x.count, x.rank == 1, sample_of(x, "sum"))) if x.is_integer else made
    )


@named_rule("sort", "argsort", "topk")
def sort(name: str, x: Array, *arguments: Any, **options: Any) -> Any:
    options |= zip(("k", "dim") if name == "topk" else ("dim", "descending"), arguments, strict=False)
    axis, sizes = axis_of(options.get("dim", -1), x.rank), list(x.sizes)
    if name == "topk":
        sizes[axis] = integer(options["k"])
        inside = terms.all_of([terms.at_least(sizes[axis], 0), terms.at_least(x.sizes[axis], sizes[axis])])
        current().demand(inside, "k is out of range")
    order = indices(allocate(sizes, torch.int64, x.device), x.sizes[axis], x.rank == 1)
    order.contents.is_computed = x.rank == 1
    values = allocate(sizes, x.dtype, x.device)
    if x.is_integer:
        values.hold(contents.selection(x.contents, repeats=False))
        values.contents.is_ascending = name == "sort" and x.rank == 1 and not options.get("descending")
    return order if name == "argsort" else getattr(torch.return_types, name)([values, order])


def picked(x: Array, sizes: Sequence[Term], repeats: bool = True) -> Array:
    made = allocate(sizes, x.dtype, x.device)
    return made.hold(contents.selection(x.contents, repeats)) if x.is_integer else made


def some(limit: Term, sample: int | None = None) -> Term:
    """A size that depends on contents."""
    run = current()
    count = run.fresh("count", run.value(limit) if sample is None else sample, 0)
    run.facts.append(terms.at_least(limit, count))
    return count


rule("gather")(lambda x, dim, index, **_: picked(x, index.sizes))
rule("take_along_dim")(lambda x, indices, dim=None: picked(x, indices.sizes))
rule("masked_select")(lambda x, mask: picked(x, [some(x.count, sample_of(mask, "sum"))], repeats=False))
rule("flip", "roll")(lambda x, *_, **__: picked(x, x.sizes, repeats=False))
rule(
    "scatter", "scatter_add", "index_add", "index_copy", "index_fill", "index_put", "scatter_reduce", "masked_scatter"
)(lambda x, *_, **__: allocate(x.sizes, x.dtype, x.device))
rule("layer_norm", "rms_norm", "group_norm")(lambda x, *_, **__: allocate(x.sizes, x.dtype, x.device))
rule("embedding")(lambda ids, weight, *_, **__: allocate([*ids.sizes, weight.sizes[1]], weight.dtype, weight.device))
rule("outer")(lambda a, b: allocate([a.count, b.count], torch.promote_types(a.dtype, b.dtype), a.device))


@rule("index_select")
def index_select(x: Array, dim: Any, index: Array) -> Array:
    axis = axis_of(dim, x.rank)
    return picked(x, [*x.sizes[:axis], index.count, *x.sizes[axis + 1 :]], not index.contents.is_distinct)


@rule("nonzero")
def nonzero(x: Array, as_tuple: bool = False) -> Any:
    count = some(x.count, sample_of(x, "count_nonzero"))
    if as_tuple:
        return tuple(indices(allocate([count], torch.int64, x.device), size, x.rank == 1) for size in x.sizes)
    made = allocate([count, terms.term(x.rank)], torch.int64, x.device)
    return indices(made, functools.reduce(terms.maximum, x.sizes), x.rank == 1)


@rule("bincount")
def bincount(x: Array, weights: Array | None = None, minlength: Any = 0) -> Array:
    largest = contents.extreme(x.contents, "max", sample_of(x, "max"))
    current().facts.append(terms.at_least(x.contents.element, 0))
    size = integer(minlength) if current().decide(terms.at_least(integer(minlength), largest + 1)) else largest + 1
    if weights:
        return allocate([size], weights.dtype, x.device)
    made = allocate([size], torch.int64, x.device).hold(contents.unknown(0, x.count))
    made.contents.summaries["sum"] = x.count
    return made


@named_rule("searchsorted", "bucketize")
def search(name: str, first: Array, second: Any, **options: Any) -> Array:
    edges, values = (first, second) if name == "searchsorted" else (second, first)
    made = allocate(
        getattr(values, "sizes", ()), torch.int32 if options.get("out_int32") else torch.int64, edges.device
    )
    return indices(made, edges.sizes[-1] + 1)


@rule("repeat", "tile")
def repeat(x: Array, *given: Any, **options: Any) -> Array:
    counts = [integer(count) for count in listed(given, options)]
    sizes, counts = [ONE] * (len(counts) - x.rank) + list(x.sizes), [ONE] * (x.rank - len(counts)) + counts
    return picked(x, list(map(operator.mul, sizes, counts)))


@rule("repeat_interleave")
def repeat_interleave(x: Array, repeats: Any, dim: Any = None, output_size: Any = None) -> Array:
    sizes, axis = ([x.count], 0) if dim is None else (list(x.sizes), axis_of(dim, x.rank))
    if isinstance(repeats, Array) and repeats.rank:
        sizes[axis] = contents.total(repeats.contents, repeats.count, sample_of(repeats, "sum"))
    else:
        sizes[axis] *= integer(repeats)
    sizes[axis] = sizes[axis] if output_size is None else integer(output_size)
    made = picked(x, sizes)
    if x.is_integer:
        made.contents.is_ascending = x.rank == 1 and x.contents.is_ascending
    return made


@rule("cat", "concat", "concatenate")
def cat(tensors: Sequence[Array], dim: Any = 0) -> Array:
    run, first = current(), tensors[0]
    axis, sizes = axis_of(dim, first.rank), list(first.sizes)
    for other in tensors[1:]:
        run.demand(terms.term(other.rank == first.rank), "the ranks differ")
        for each in set(range(first.rank)) - {axis}:
            run.demand(terms.equal(other.sizes[each], sizes[each]), "the sizes differ")
        sizes[axis] += other.sizes[axis]
    made = allocate(sizes, functools.reduce(torch.promote_types, (each.dtype for each in tensors)), first.device)
    if made.is_integer:
        has_ends = first.rank == 1 and all(run.knows(terms.at_least(each.count, 1)) for each in (first, tensors[-1]))
        made.hold(contents.joined([each.contents for each in tensors], has_ends))
        made.contents.steps = made.contents.steps if first.count is ONE else None
    return made


rule("stack")(lambda tensors, dim=0: cat([views.unsqueeze(each, dim) for each in tensors], dim))


@rule("pad", "constant_pad_nd")
def pad(x: Array, pad: Sequence[Any], mode: Any = "constant", value: Any = None) -> Array:
    widths, sizes = [integer(width) for width in pad], list(x.sizes)
    for axis in range(len(widths) // 2):
        sizes[-1 - axis] += widths[2 * axis] + widths[2 * axis + 1]
    made = allocate(sizes, x.dtype, x.device)
    filler = uniform(value or 0) if mode == "constant" else None
    if x.is_integer and filler is not None:
        is_plain = x.rank == 1 and all(width.is_constant and width.constant >= 0 for width in widths)
        before, after = ([Contents(filler)] * (width is not ZERO or not is_plain) for width in widths[:2])
        made.hold(contents.joined([*before, x.contents, *after], is_plain))
        made.contents.steps = made.contents.steps if widths[:2] == [ONE, ZERO] else None
    return made


@named_rule("matmul", "mm", "bmm", "mv", "dot", "addmm", "baddbmm", "linear")
def matmul(name: str, *arguments: Any, **options: Any) -> Array:
    a, b = arguments[1:3] if "add" in name else (*arguments, *arrays_in(options))[:2]
    b_sizes = b.sizes[::-1] if name == "linear" else b.sizes
    current().demand(terms.equal(a.sizes[-1], b_sizes[-min(b.rank, 2)]), "the matrices cannot be multiplied")
    a.read()
    b.read()
    sizes = [*broadcast([a.sizes[:-2], b_sizes[:-2]]), *a.sizes[-2:-1], *b_sizes[1:][-1:]]
    return allocate(sizes, options.get("out_dtype") or a.dtype, a.device)


def subscript(x: Array, index: Any) -> tuple[Array, dict[int, Array]]:
    """The view that the plain indices select, and the tensors that index its axes."""
    items = list(index) if isinstance(index, tuple) else [index]
    items = [from_data("tensor", item) if isinstance(item, list) else item for item in items]
    used = sum(
        i.rank if isinstance(i, Array) and i.dtype == torch.bool else i is not None and i is not ... for i in items
    )
    if used > x.rank:
        raise IndexError("too many indices")
    axis, advanced = 0, {}
    for item in items:
        if item is ...:
            axis += x.rank - axis - sum(each is not None for each in items[items.index(...) + 1 :])
            continue
        if item is None:
            x = views.unsqueeze(x, axis)
        elif isinstance(item, slice):
            x = views.sliced(x, axis, item)
        elif not isinstance(item, Array) or not item.rank:
            x, axis = views.select(x, axis, item), axis - 1
        elif item.dtype == torch.bool:
            for offset, each in enumerate(nonzero(item, as_tuple=True)):
                advanced[axis + offset] = each
            axis += item.rank - 1
        else:
            advanced[axis] = item
        axis += 1
    return x, advanced


@rule("__getitem__")
def get_item(x: Array, index: Any) -> Array:
    part, advanced = subscript(x, index)
    if not advanced:
        return part.view(part.sizes, part.strides)
    axes = sorted(advanced)
    sizes = [size for axis, size in enumerate(part.sizes) if axis not in advanced]
    at = axes[0] if axes[-1] - axes[0] == len(axes) - 1 else 0
    sizes[at:at] = spread = broadcast([each.sizes for each in advanced.values()])
    whole = [each.contents for each in advanced.values() if current().same(each.count, terms.product(spread))]
    return picked(part, sizes, not any(each.is_distinct and contents.is_natural(each) for each in whole))


@rule("__setitem__")
def set_item(x: Array, index: Any, value: Any) -> None:
    part, advanced = subscript(x, index)
    if advanced:
        x.write()
    else:
        assign(part, value, x)


def assign(target: Array, value: Any, whole: Array | None = None) -> Array:
    """`whole` is the tensor that `target` was cut from."""
    if isinstance(value, Array):
        spread = terms.product(broadcast([target.sizes, value.sizes]))
        current().demand(terms.equal(spread, target.count), "the value is too large for its place")
    held = (value.contents if value.is_integer else None) if isinstance(value, Array) else None
    if not isinstance(value, Array) and (element := uniform(value)) is not None:
        held = Contents(element)
    is_flat = held is not None and not contents.element_variables(held.element)
    is_tail = whole and whole.rank == target.rank == 1 and target.cuts and target.cuts[-1].start.is_constant
    is_tail = is_tail and whole and current().same(target.cuts[-1].start + target.count, whole.count)
    head = whole.contents if whole and is_tail and whole.is_integer and target.strides == whole.strides else None
    target.write(held.element if held and is_flat else None)
    if held and target.is_integer and (is_flat or current().same(value.count, target.count)):
        target.hold(held)
        if whole and head and not contents.element_variables(head.element):
            whole.hold(contents.joined([head, held], True))
            whole.contents.steps = whole.contents.steps if target.cuts[-1].start is ONE else None
    return target


rule("copy_", "fill_")(lambda x, value, *_, **__: assign(x, value))
rule("zero_")(lambda x: assign(x, 0))


def _on_meta(function: Any, arguments: Any, options: Any, size_of: Any) -> Any:
    def meta(leaf: Any) -> Any:
        if isinstance(leaf, Array):
            return ORIGINALS["empty"]([size_of(size) for size in leaf.sizes], dtype=leaf.dtype, device="meta")
        return fixed(leaf) if issubclass(type(leaf), Int) else value_of(leaf)

    return function(*rebuild(arguments, meta), **rebuild(options, meta))


def without_rule(name: str, function: Any, arguments: Any, options: Any) -> Any:
    """A size of the result that follows one of an operand is that size. If one does not, all are fixed."""
    run, arrays = current(), arrays_in(arguments, options)
    try:
        first = _on_meta(function, arguments, options, run.value)
    except Exception as error:
        raise Untraceable(f"PyTorch's `{name}` cannot be run without data: {error}".partition("\n")[0]) from None
    results = [leaf for leaf in leaves(first) if is_tensor(leaf)]
    if name in VIEWS or not results:
        raise Untraceable(f"the tracer has no rule for PyTorch's `{name}`")
    sizes = {size: run.value(size) for array in arrays for size in array.sizes if not size.is_constant}
    try:
        second = _on_meta(function, arguments, options, lambda size: run.value(size) + 7 * (size in sizes))
        moved = [leaf.shape for leaf in leaves(second) if is_tensor(leaf)]
    except Exception:
        moved = [[-1] * result.dim() for result in results]

    def follow(value: int, other: int) -> Term:
        alike = [size for size in sizes if sizes[size] == value]
        if other == value + 7 and alike:
            for size in alike[1:]:
                run.confine(size - alike[0], 0, 0)
            return alike[0]
        for size in sizes if other != value else ():
            run.fix(size)
        return terms.term(value)

    made = {}
    for result, shape in zip(results, moved, strict=True):
        order = sorted(range(result.dim()), key=lambda axis: -result.stride(axis))
        made[id(result)] = allocate(map(follow, result.shape, shape), result.dtype, arrays[0].device, order)
    return rebuild(first, lambda leaf: made.get(id(leaf), leaf))


VIEWS = {"diagonal", "unfold", "tensor_split", "hsplit", "vsplit", "adjoint", "real", "imag", "broadcast_tensors"}


def evaluate(name: str, function: Any, arguments: Sequence[Any], options: dict[str, Any]) -> Any:
    if (out := options.pop("out", None)) is not None:
        result = evaluate(name, function, arguments, options)
        return assign(out, result) if isinstance(out, Array) else tuple(map(assign, out, result))
    swap = in_place = False
    if name not in RULES and name.startswith("__"):
        name = name.strip("_")
        swap = name.startswith("r") and name != "rshift"
        in_place = name.startswith("i") and name != "invert"
        name = name[swap or in_place :]
    elif name not in RULES and name.endswith("_"):
        name, in_place = name[:-1], True
    name = SYNONYMS.get(name, name)
    if in_place or options.get("inplace") is True:
        target: Array = arrays_in(arguments, options)[0]
        if name in ("unsqueeze", "squeeze", "transpose", "t", "detach"):
            vars(target).update(vars(RULES[name](*arguments, **options)))
        elif is_elementwise(name) and target.is_integer:
            assign(target, elementwise(name, function, arguments, options))
        else:
            target.write()
        return target
    if name in RULES:
        return RULES[name](*(arguments[::-1] if swap else arguments), **options)
    if name == "where" and len(arguments) == 1 and not options:
        return nonzero(arguments[0], as_tuple=True)
    if is_elementwise(name):
        return elementwise(name, function, arguments, options, swap)
    return without_rule(name, function, arguments, options)
