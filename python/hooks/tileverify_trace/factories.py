"""Rules for making tensors from sizes or numbers, and for converting them."""

from collections.abc import Sequence
from typing import Any

import torch

from tileverify_trace import contents, terms, views
from tileverify_trace.contents import Contents
from tileverify_trace.run import current, site
from tileverify_trace.scalars import fixed, term_of
from tileverify_trace.tensor import Array, allocate, leaves, named_rule, rule
from tileverify_trace.terms import ZERO, Term
from tileverify_trace.views import integer, listed

MAX_CELLS = 16
FILLS = {"empty": None, "zeros": 0, "ones": 1, "full": None, "rand": None, "randn": None}
FACTORIES = {form.format(fill) for fill in FILLS for form in ("{}", "new_{}", "{}_like")}
CASTS = {"float": "float32", "double": "float64", "half": "float16", "int": "int32", "long": "int64", "short": "int16"}
CASTS |= {"bfloat16": "bfloat16", "bool": "bool", "byte": "uint8", "char": "int8"}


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
    factors = (atom for extent in extents for monomial in extent.parts for atom in monomial)
    current().allocations.append(frozenset(atom.text for atom in factors if atom.op == "variable"))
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
    made.storage.place = site() if kind == "empty" else None
    made.storage.initial = value if type(value) in (bool, int, float) else None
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
    if name == "clone" or options.get("copy"):
        return views.copy(x, dtype, device, order)
    return x if is_same else views.substitute(x, dtype, device, order)
