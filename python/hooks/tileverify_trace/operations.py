"""Finds the rule for an operation. One without a rule is run on the meta device, at two sizes."""

from collections.abc import Sequence
from typing import Any

import torch

from tileverify_trace import convolutions, terms  # noqa: F401 (for its rules)
from tileverify_trace.elementwise import MASKING, arrays_in, elementwise, is_elementwise
from tileverify_trace.indexing import assign
from tileverify_trace.run import Untraceable, current
from tileverify_trace.scalars import Int, fixed, value_of
from tileverify_trace.selections import nonzero
from tileverify_trace.tensor import ORIGINALS, RULES, Array, allocate, is_tensor, leaves, rebuild
from tileverify_trace.terms import Term

SYNONYMS = {"truediv": "div", "floordiv": "floor_divide", "mod": "remainder", "invert": "bitwise_not", "clip": "clamp"}
SYNONYMS |= {"and": "bitwise_and", "or": "bitwise_or", "xor": "bitwise_xor"}
SYNONYMS |= {"lshift": "bitwise_left_shift", "rshift": "bitwise_right_shift"}
VIEWS = {"hsplit", "vsplit", "adjoint", "real", "imag"}


def _on_meta(function: Any, arguments: Any, options: Any, size_of: Any) -> tuple[Any, list[tuple[Array, Any]]]:
    """With the tensor that stood for each operand."""
    operands = []

    def meta(leaf: Any) -> Any:
        if isinstance(leaf, Array):
            tensor = ORIGINALS["empty"]([size_of(size) for size in leaf.sizes], dtype=leaf.dtype, device="meta")
            operands.append((leaf, tensor))
            return tensor
        return fixed(leaf) if issubclass(type(leaf), Int) else value_of(leaf)

    return function(*rebuild(arguments, meta), **rebuild(options, meta)), operands


def _writes_operands(function: Any) -> bool:
    """By the schemas of an operator of `torch.ops`."""
    if isinstance(function, torch._ops.OpOverloadPacket):
        return any(_writes_operands(getattr(function, name)) for name in function.overloads())
    arguments = function._schema.arguments if isinstance(function, torch._ops.OpOverload) else ()
    return any(each.alias_info and each.alias_info.is_write and not each.is_out for each in arguments)


def without_rule(name: str, function: Any, arguments: Any, options: Any) -> Any:
    """A size of the result that follows one of an operand is that size. If one does not, all are fixed."""
    run, arrays = current(), arrays_in(arguments, options)
    try:
        first, operands = _on_meta(function, arguments, options, run.value)
    except Exception as error:
        raise Untraceable(f"PyTorch's `{name}` cannot be run without data: {error}".partition("\n")[0]) from None
    results = [leaf for leaf in leaves(first) if is_tensor(leaf)]
    if name in VIEWS or not results:
        raise Untraceable(f"the tracer has no rule for PyTorch's `{name}`")
    for array in arrays if not getattr(torch.ops.aten, name, None) else ():  # An extension may write to any.
        array.storage.is_opaque = True
    sizes = {size: run.value(size) for array in arrays for size in array.sizes if not size.is_constant}
    try:
        second, _ = _on_meta(function, arguments, options, lambda size: run.value(size) + 7 * (size in sizes))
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
        for array, tensor in operands:
            if array.is_integer and tensor.untyped_storage() is result.untyped_storage():
                twins = array.storage.twins = made[id(result)].storage.twins = array.storage.twins or [array.storage]
                twins.append(made[id(result)].storage)
    return rebuild(first, lambda leaf: made.get(id(leaf), leaf))


def evaluate(name: str, function: Any, arguments: Sequence[Any], options: dict[str, Any]) -> Any:
    if (out := options.pop("out", None)) is not None:
        result = evaluate(name, function, arguments, options)
        return assign(out, result) if isinstance(out, Array) else tuple(map(assign, out, result))
    for array in arrays_in(arguments, options) if name not in RULES and _writes_operands(function) else ():
        if array.is_integer:
            array.storage.forget()
            array.storage.forget_twins()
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
            if is_elementwise(name) and name not in MASKING:
                target.read()
            for each in arrays_in(arguments[:1], {}) or [target]:  # A `_foreach` operation has several.
                each.write()
        return target
    if name == "unfold" and function is torch.nn.functional.unfold:  # a namesake of the tensor's method
        return without_rule(name, function, arguments, options)
    if name in RULES:
        result = RULES[name](*(arguments[::-1] if swap else arguments), **options)
        return without_rule(name, function, arguments, options) if result is NotImplemented else result
    if name == "where" and len(arguments) == 1 and not options:
        return nonzero(arguments[0], as_tuple=True)
    if is_elementwise(name):
        return elementwise(name, function, arguments, options, swap)
    return without_rule(name, function, arguments, options)
