"""Rules for convolutions of row-major operands. Other layouts change that of the result, and go without a rule."""

from typing import Any

from tileverify_trace import terms
from tileverify_trace.elementwise import arrays_in
from tileverify_trace.run import current
from tileverify_trace.tensor import Array, allocate, rule
from tileverify_trace.terms import Term
from tileverify_trace.views import integer

PARAMETERS = ("input", "weight", "bias", "stride", "padding", "dilation", "groups")


def _by_axis(value: Any, count: int) -> list[Term]:
    given = [integer(each) for each in (value if isinstance(value, list | tuple) else [value])]
    return given * count if len(given) == 1 else given


@rule("conv1d", "conv2d", "conv3d")
def convolution(*arguments: Any, **options: Any) -> Any:
    given = {"stride": 1, "padding": 0, "dilation": 1, "groups": 1} | dict(zip(PARAMETERS, arguments, strict=False))
    given |= options
    x, weight = arrays_in(given["input"], given["weight"])
    if isinstance(given["padding"], str) or x.rank != weight.rank or not (x.is_row_major and weight.is_row_major):
        return NotImplemented
    run, sizes = current(), [x.sizes[0], weight.sizes[0]]
    run.demand(terms.equal(x.sizes[1], weight.sizes[1] * integer(given["groups"])), "the channels do not fit")
    settings = (_by_axis(given[key], x.rank - 2) for key in ("stride", "padding", "dilation"))
    for size, width, stride, padding, dilation in zip(x.sizes[2:], weight.sizes[2:], *settings, strict=True):
        room = size + 2 * padding - dilation * (width - 1) - 1
        limits = (stride, 1), (padding, 0), (dilation, 1), (room, 0)
        run.demand(terms.all_of(terms.at_least(*each) for each in limits), "the filter does not fit")
        sizes.append(room // stride + 1)
    x.read()
    weight.read()
    return allocate(sizes, x.dtype, x.device)


@rule("convolution_backward")
def convolution_backward(gradient: Array, x: Array, weight: Array, *rest: Any, **options: Any) -> Any:
    operands = gradient, x, weight
    if options or not all(each.is_row_major for each in operands):
        return NotImplemented
    for each in operands:
        each.read()
    shapes = zip((x.sizes, weight.sizes, gradient.sizes[1:2]), rest[-1], strict=True)
    return tuple(allocate(sizes, x.dtype, x.device) if is_wanted else None for sizes, is_wanted in shapes)
