"""Rules for operations that pick, repeat, count or join elements."""

import functools
import operator
from collections.abc import Sequence
from typing import Any

import torch

from tileverify_trace import contents, terms, views
from tileverify_trace.contents import Contents
from tileverify_trace.factories import indices, uniform
from tileverify_trace.reductions import sample_of
from tileverify_trace.run import current
from tileverify_trace.tensor import Array, allocate, named_rule, rule
from tileverify_trace.terms import ONE, ZERO, Term
from tileverify_trace.views import axis_of, integer, listed


def picked(x: Array, sizes: Sequence[Term], repeats: bool = True) -> Array:
    made = allocate(sizes, x.dtype, x.device)
    current().picked_at = len(current().steps)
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
    for each in tensors:
        each.read()
    for other in tensors[1:]:
        run.demand(terms.term(other.rank == first.rank), "the ranks differ")
        for at in set(range(first.rank)) - {axis}:
            run.demand(terms.equal(other.sizes[at], sizes[at]), "the sizes differ")
        sizes[axis] += other.sizes[axis]
    made = allocate(sizes, functools.reduce(torch.promote_types, (each.dtype for each in tensors)), first.device)
    if made.is_integer:
        has_ends = first.rank == 1 and all(run.knows(terms.at_least(each.count, 1)) for each in (first, tensors[-1]))
        made.hold(contents.joined([each.contents for each in tensors], has_ends))
        made.contents.steps = made.contents.steps if first.count is ONE else None
    return made


@rule("diff")
def diff(x: Array, n: Any = 1, dim: Any = -1, prepend: Any = None, append: Any = None) -> Any:
    if n != 1 or x.dtype == torch.bool:
        return NotImplemented
    x = cat([each for each in (prepend, x, append) if each is not None], dim)
    axis = axis_of(dim, x.rank)
    current().demand(terms.at_least(x.sizes[axis], 1), "the axis is empty")
    return allocate([size - (at == axis) for at, size in enumerate(x.sizes)], x.dtype, x.device)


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
