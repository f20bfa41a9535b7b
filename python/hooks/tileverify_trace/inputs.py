"""Symbolic arguments for one run of a call's form."""

import math
import types
from dataclasses import dataclass
from typing import Any

import torch

from tileverify_trace import terms
from tileverify_trace.calls import Arguments, Collection, Input, Instance, IntInput, Layout, Literal, TensorInput
from tileverify_trace.run import current
from tileverify_trace.scalars import Int, term_of, value_of
from tileverify_trace.tensor import Array, Size, Storage, Tensor, Terms, dense_strides, tensor_of

GRADIENT = "gradient"
OUTPUT_NAMES = ("out", "output")  # of an argument that the wrapper is to fill
STRIDED = Layout(None)
OTHER_TYPE = {torch.float32: torch.float16, torch.float16: torch.float32, torch.bfloat16: torch.float32}


@dataclass(frozen=True)
class Variation:
    """How a run's inputs differ from those of the recorded calls, other than in numbers."""

    layouts: tuple[tuple[str, Layout], ...] = ()
    dropped: tuple[tuple[str, int], ...] = ()  # leading axes; -1 adds one
    flipped: str = ""  # a flag
    is_retyped: bool = False  # half precision for single, and the reverse


class ConstructorDiffers(BaseException):
    """The object has changed since it was made."""


def strides_for(name: str, sizes: Terms, layout: Layout, first_axis: int = 0) -> Terms:
    """Free strides start out with gaps, and as no multiple of anything."""
    if layout.order is not None:
        return dense_strides(sizes, [axis - first_axis for axis in (-1, *layout.order) if axis >= first_axis])
    run, strides, step = current(), [terms.ZERO] * len(sizes), 3
    for axis in reversed(range(len(sizes))):
        if axis + first_axis not in layout.broadcast:
            strides[axis] = run.declare(f"@{name}.stride[{axis + first_axis}]", step, 1)
            step = run.value(strides[axis] * sizes[axis]) + 1
    return tuple(strides)


class Builder:
    def __init__(
        self, variation: Variation, floors: dict[str, float], samples: dict[str, Any] | None, constructs: bool
    ):
        """`samples` is given for a recorded call."""
        self.variation, self.floors, self.samples, self.constructs = variation, floors, samples, constructs
        self.constructed = [False]  # whether the object being built has been through its constructor
        self.leftovers: set[str] = set()  # tensors that an earlier call left in an object
        self.tensors: dict[str, Any] = {}
        self.arrays: dict[str, Array] = {}  # as they were given
        self.integers: dict[str, terms.Term] = {}

    def number(self, name: str, made: Any = None) -> terms.Term:
        """`made` is what the object's constructor put there."""
        run = current()
        if made is None:
            return run.declare(name, 1, self.floors.get(name, -math.inf))
        if self.samples is not None and value_of(made) != run.values[name]:
            raise ConstructorDiffers
        return term_of(made)

    def tensor(self, node: TensorInput, made: Any) -> Any:
        if node.same_as:
            self.arrays[node.name] = self.arrays[node.same_as]
            return self.tensors[node.same_as]
        if node.is_state and self.constructed[-1] and made is None:
            self.leftovers.add(node.name)
        shape = made.shape if type(made) is Tensor and made.ndim == node.rank else [None] * node.rank
        first = dict(self.variation.dropped).get(node.name, 0)
        sizes = tuple(
            self.number(f"@{node.name}.shape[{axis}]", shape[axis]) for axis in range(max(first, 0), node.rank)
        )
        sizes = (current().declare("@leading.shape[0]", 2, 1), *sizes) if first < 0 else sizes
        dtype = OTHER_TYPE.get(node.dtype, node.dtype) if self.variation.is_retyped else node.dtype
        layout = dict(self.variation.layouts).get(node.name, node.layout)
        storage = self.arrays[node.shares].storage if node.shares else Storage()
        if node.name in OUTPUT_NAMES and not node.shares:
            storage.is_empty, storage.count = True, terms.product(sizes)
        device = torch.device("cuda", 0) if node.is_cuda else torch.device("cpu")
        array = Array(sizes, strides_for(node.name, sizes, layout, first), dtype, device, storage, origin=node.name)
        array.sample = (self.samples or {}).get(node.name)
        if array.is_integer:
            array.contents.is_given = True
        self.arrays[node.name] = array.view(array.sizes, array.strides)
        tensor = self.tensors[node.name] = tensor_of(array, node.requires_grad)
        tensor._is_param = node.is_parameter
        return tensor

    def gradient(self, output: Array) -> Any:
        current().counts[GRADIENT] += 1
        layout = dict(self.variation.layouts).get(GRADIENT, Layout(tuple(range(output.rank))))
        layout = Layout(None, tuple(range(output.rank))) if layout.broadcast else layout
        name = f"{GRADIENT}{current().counts[GRADIENT]}"
        strides = strides_for(name, output.sizes, layout)
        array = self.arrays[name] = Array(output.sizes, strides, output.dtype, output.device, Storage(), origin=name)
        return tensor_of(array)

    def collection(self, node: Collection, made: Any) -> Any:
        if node.keys is not None:
            known = made if isinstance(made, dict) else {}
            return {key: self.build(item, known.get(key)) for key, item in zip(node.keys, node.items, strict=True)}
        fits = isinstance(made, list | tuple) and len(made) == len(node.items)
        items = [self.build(item, made[at] if fits else None) for at, item in enumerate(node.items)]
        return Size(items) if node.kind is torch.Size else getattr(node.kind, "_make", node.kind)(items)

    def instance(self, node: Instance, made: Any) -> Any:
        """The constructor's checks hold of the object, and its sizes follow from the constructor's arguments."""
        if node.construction:
            positional, keywords = self.arguments(node.construction)
            if made is None and self.constructs:
                made = node.kind(*positional, **keywords)
        self.constructed.append(made is not None)
        result: Any = node.kind() if node.kind is types.SimpleNamespace else object.__new__(node.kind)
        vars(result).update(self.collection(node.attributes, getattr(made, "__dict__", None)))
        self.constructed.pop()
        return result

    def build(self, node: Input, made: Any = None) -> Any:
        match node:
            case TensorInput():
                return self.tensor(node, made)
            case IntInput():
                term = self.integers[node.name] = self.number(f"@{node.name}", made if isinstance(made, int) else None)
                return term.constant if term.is_constant else Int(term)
            case Literal(has_spelling=False) if type(made) is type(node.value) and hasattr(made, "__dict__"):
                return made
            case Literal():
                return not node.value if node.name == self.variation.flipped else node.value
            case Collection():
                return self.collection(node, made)
            case Instance():
                return self.instance(node, made)

    def arguments(self, node: Arguments) -> tuple[list[Any], dict[str, Any]]:
        return [self.build(each) for _, each in node.positional], {
            name: self.build(each) for name, each in node.keywords
        }
