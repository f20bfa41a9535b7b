"""Rules for subscripts and assignments."""

from typing import Any

import torch

from tileverify_trace import contents, terms, views
from tileverify_trace.contents import Contents
from tileverify_trace.factories import from_data, uniform
from tileverify_trace.run import current
from tileverify_trace.selections import nonzero, picked
from tileverify_trace.tensor import Array, rule
from tileverify_trace.terms import ONE
from tileverify_trace.views import broadcast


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
        value.read()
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
