"""Rules for operations that combine the elements along an axis."""

from typing import Any

import torch

from tileverify_trace import contents, terms, views
from tileverify_trace.contents import Contents
from tileverify_trace.elementwise import arrays_in, elementwise
from tileverify_trace.factories import MAX_CELLS, arbitrary, dtype_of, indices
from tileverify_trace.run import Seen, current
from tileverify_trace.tensor import Array, allocate, named_rule, rule
from tileverify_trace.terms import ONE, ZERO, Term
from tileverify_trace.views import axis_of, broadcast, integer, listed


def all_cells(x: Array) -> list[Term]:
    """Of a short vector that was made from numbers, such as sizes."""
    if x.rank != 1 or not x.count.is_constant or x.count.constant > MAX_CELLS:
        return []
    held = x.contents
    cells = [held.cells.get(index, held.element) for index in range(x.count.constant)]
    return [] if any(map(contents.element_variables, cells)) else cells


def sample_of(x: Array, name: str) -> int | None:
    return None if x.sample is None or not x.sample.numel() else Seen(getattr(x.sample, name)())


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
            flip(contents.truth(x.contents)), sample if name == "all" or sample is None else Seen(1 - sample)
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


@named_rule("matmul", "mm", "bmm", "mv", "dot", "addmm", "baddbmm", "linear")
def matmul(name: str, *arguments: Any, **options: Any) -> Array:
    a, b = arguments[1:3] if "add" in name else (*arguments, *arrays_in(options))[:2]
    b_sizes = b.sizes[::-1] if name == "linear" else b.sizes
    current().demand(terms.equal(a.sizes[-1], b_sizes[-min(b.rank, 2)]), "the matrices cannot be multiplied")
    a.read()
    b.read()
    sizes = [*broadcast([a.sizes[:-2], b_sizes[:-2]]), *a.sizes[-2:-1], *b_sizes[1:][-1:]]
    return allocate(sizes, options.get("out_dtype") or a.dtype, a.device)
