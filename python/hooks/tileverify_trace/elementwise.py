"""The rule for operations that broadcast their operands."""

import functools
import operator
from collections.abc import Sequence
from typing import Any

import torch

from tileverify_trace import contents, terms
from tileverify_trace.contents import Contents
from tileverify_trace.run import current
from tileverify_trace.scalars import RELATIONS, term_of, value_of
from tileverify_trace.tensor import ORIGINALS, Array, allocate, leaves, rebuild
from tileverify_trace.terms import Term
from tileverify_trace.views import broadcast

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
MASKING = {"where", "masked_fill", "tril", "triu", "nan_to_num"}  # they may drop what was never written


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
    for array in arrays if name not in MASKING else ():
        array.read()
    if name in MASKING:
        current().picked_at = len(current().steps)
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
