"""Tensors with symbolic sizes and no data. Each call of PyTorch comes to `dispatch`, which looks for a rule by name."""

import dataclasses
import dis
import functools
import itertools
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from types import CodeType
from typing import Any, TypeVar

import torch

from tileverify_trace import contents, custom_ops, terms
from tileverify_trace.calls import MAX_SAMPLE
from tileverify_trace.contents import Contents
from tileverify_trace.run import Run, Site, Untraceable, active, current
from tileverify_trace.scalars import number, term_of, value_of
from tileverify_trace.terms import ONE, ZERO, Term

Terms = tuple[Term, ...]
Rule = Callable[..., Any]
SomeRule = TypeVar("SomeRule", bound=Rule)

RULES: dict[str, Rule] = {}
ORIGINALS: dict[str, Any] = {}  # of the functions that `sandbox` replaces


@dataclass(eq=False)
class Storage:
    count: Term | None = None  # of its elements, where the wrapper allocated it
    address: Term | None = None  # in bytes, modulo any alignment that matters
    recounts: set[Term] = field(default_factory=set)  # `count`, as the sizes of reshaped views give it
    is_empty: bool = False
    place: Site | None = None  # where it was allocated empty
    parts: "list[Part]" = field(default_factory=list)  # that may have been written, while it is empty
    copy_of: "tuple[Array, Site] | None" = None  # made by an operation that gives other inputs back as they are
    used_at: int = 0  # how many launches came before its last use
    written_at: int = 0  # and before PyTorch's last write
    version: int = 0  # counts writes by PyTorch
    initial: float | None = None  # of every element, where it was allocated so
    is_opaque: bool = False  # PyTorch may have written other values than constants to it
    uniform: Term | None = None  # the value of every element
    launches: list[tuple[Any, str]] = field(default_factory=list)  # since the last write, with the parameter
    sources: frozenset[tuple[str, str]] = frozenset()  # kernels' integer parameters that its contents may come from
    twins: "list[Storage]" = field(default_factory=list)  # all that are one memory, by views that have no rule

    def forget(self) -> None:
        """Something that the tracer does not follow may have written it."""
        self.version += 1
        self.is_opaque, self.uniform, self.launches = True, None, []

    def forget_twins(self) -> None:
        for twin in self.twins:
            if twin is not self:
                twin.forget()


@dataclass(frozen=True, eq=False)
class Part:
    """A view that a launch was given under this name, or else that PyTorch wrote."""

    array: "Array"
    launch: Any = None
    name: str = ""


@dataclass(frozen=True, eq=False)
class Step:
    """A launch with the views that it was given, or else the host's use of the view `read` or `filled`."""

    arrays: "dict[str, Array]"
    launch: Any = None
    value: int = 0  # of a fill
    is_returned: bool = False


@dataclass(frozen=True, eq=False)
class Cut:
    """A range of one axis of `source`. Two that do not meet have no element in common."""

    source: tuple[Terms, Terms, Term]
    axis: int
    start: Term
    stop: Term


@dataclass(eq=False)
class Array:
    sizes: Terms
    strides: Terms
    dtype: Any
    device: Any
    storage: Storage
    offset: Term = ZERO
    cuts: tuple[Cut, ...] = ()
    held: Contents | None = None
    held_at: tuple[int, int] = (0, 0)  # the storage's version and number of launches
    sample: Any = None  # in a recorded call, its integers
    origin: str = ""  # the input that it is a view of
    has_windows: bool = False  # that overlap
    run: Run = field(default_factory=current)

    @property
    def rank(self) -> int:
        return len(self.sizes)

    @property
    def count(self) -> Term:
        return terms.product(self.sizes)

    @property
    def is_integer(self) -> bool:
        return not self.dtype.is_floating_point and not self.dtype.is_complex

    @property
    def geometry(self) -> tuple[Terms, Terms, Term]:
        return self.sizes, self.strides, self.offset

    @property
    def contents(self) -> Contents:
        """A kernel that was given the storage may have changed it."""
        storage = self.storage
        if self.held is None or self.held_at != (storage.version, len(storage.launches)):
            is_uniform = storage.uniform is not None and not storage.launches
            bounds = (0, 1) if self.dtype == torch.bool else ()
            self.hold(Contents(storage.uniform or ZERO) if is_uniform else contents.unknown(*bounds))
        assert self.held
        return self.held

    def hold(self, held: Contents | None) -> "Array":
        self.held, self.held_at = held, (self.storage.version, len(self.storage.launches))
        return self

    def choose_from(self, source: "Array", **manner: bool) -> "Array":
        """It is a view of some of those elements. What held before any launch is kept, for launches may only read."""
        if not source.is_integer:
            return self
        held = source.held if source.held and source.held_at == (source.storage.version, 0) else source.contents
        self.held, self.held_at = contents.selection(held, **manner), source.held_at
        return self

    def view(self, sizes: Iterable[Term], strides: Iterable[Term], **changes: Any) -> "Array":
        """It has the same elements, in some order, unless `held` says otherwise."""
        sizes = tuple(sizes)
        if self.is_integer and self.held is None:
            _ = self.contents
        if "held" not in changes and self.held and len(sizes) != 1 and (self.held.cells or self.held.is_ascending):
            changes["held"] = Contents(self.held.element, self.held.is_distinct)
        return dataclasses.replace(self, sizes=sizes, strides=tuple(strides), sample=None, **changes)

    def has_order(self, order: Sequence[int]) -> bool:
        """Whether it is dense for all sizes, with its axes in this order from the outermost."""
        run = current()
        return all(
            run.same(size, ONE) or run.same(stride, dense)
            for size, stride, dense in zip(self.sizes, self.strides, dense_strides(self.sizes, order), strict=True)
        )

    @property
    def is_row_major(self) -> bool:
        return self.has_order(range(self.rank))

    @property
    def order(self) -> list[int]:
        """The order of axes that PyTorch keeps in a result."""
        run = current()
        if self.is_row_major or not all(run.value(stride) for stride in self.strides):
            return list(range(self.rank))
        return sorted(range(self.rank), key=lambda axis: (-run.value(self.strides[axis]), -run.value(self.sizes[axis])))

    @property
    def is_whole(self) -> bool:
        count = self.storage.count
        is_all = count is not None and (self.count in self.storage.recounts or self.run.same(self.count, count))
        return is_all and not self.cuts

    def read(self, is_returned: bool = False) -> None:
        """The host uses all of it."""
        from tileverify_trace import holes

        if self.storage.launches:
            current().steps.append(Step({"read": dataclasses.replace(self)}, is_returned=is_returned))
        if self.storage.is_empty and self.is_whole:
            holes.note_read(self)

    def write(self, uniform: Term | None = None) -> None:
        storage = self.storage
        storage.version += 1
        storage.forget_twins()
        if uniform is not None and uniform.is_constant:
            current().steps.append(Step({"filled": dataclasses.replace(self)}, value=uniform.constant))
        else:
            storage.is_opaque = True
        storage.written_at, storage.launches, self.sample = len(current().launches), [], None
        storage.is_empty &= bool(self.cuts)
        storage.parts = [*storage.parts, Part(dataclasses.replace(self))] if storage.is_empty else []
        storage.uniform = uniform if self.is_whole else None
        if storage.uniform is not None:
            storage.sources = frozenset()


def dense_strides(sizes: Sequence[Term], order: Sequence[int] | None = None) -> Terms:
    strides, step = [ONE] * len(sizes), ONE
    for axis in reversed(range(len(sizes)) if order is None else order):
        strides[axis], step = step, step * sizes[axis]
    return tuple(strides)


def allocate(sizes: Iterable[Term], dtype: Any, device: Any, order: Sequence[int] | None = None) -> Array:
    sizes = tuple(sizes)
    return Array(sizes, dense_strides(sizes, order), dtype, device, Storage(terms.product(sizes), ZERO))


class Size(tuple[Any, ...]):
    def numel(self) -> Any:
        return number(terms.product(map(term_of, self)))

    def __getitem__(self, index: Any) -> Any:
        return Size(super().__getitem__(index)) if isinstance(index, slice) else super().__getitem__(index)

    def __add__(self, other: Any) -> "Size":
        return Size((*self, *other))


def asked(what: str, answer: Any) -> Any:
    """Notes that the wrapper may branch on it."""
    if active:
        current().counts[what] += 1
    return answer


@functools.cache
def _leads_to_comparison(code: CodeType, offset: int) -> bool:
    following = [each.opname for each in dis.get_instructions(code) if each.offset > offset][:8]
    before_call = itertools.takewhile(lambda name: not name.startswith(("CALL", "STORE")), following)
    return any(name in ("COMPARE_OP", "CONTAINS_OP", "IS_OP", "BINARY_SUBSCR") for name in before_call)


def _is_compared() -> bool:
    """Whether the attribute being read is about to be compared or looked up, and not merely passed on."""
    frame = sys._getframe(2)
    return _leads_to_comparison(frame.f_code, frame.f_lasti)


class Tensor(torch.Tensor):  # type: ignore[misc]
    """What PyTorch sees is an empty tensor of the right type on the meta device."""

    array: Array
    requires_grad = False
    grad = grad_fn = None
    is_leaf, is_meta = True, False

    shape = property(lambda self: Size(map(number, array_of(self).sizes)))
    ndim = property(lambda self: asked("rank", self.array.rank))
    dtype = property(lambda self: asked("dtype", self.array.dtype) if _is_compared() else self.array.dtype)
    device = property(lambda self: self.array.device)
    is_cuda = property(lambda self: self.array.device.type == "cuda")
    is_cpu = property(lambda self: self.array.device.type == "cpu")
    nbytes = property(lambda self: self.numel() * self.dtype.itemsize)
    data = property(lambda self: self.detach(), lambda self, other: setattr(self, "array", array_of(other)))
    T = property(lambda self: self.permute(*reversed(range(self.ndim))))
    mT = property(lambda self: self.transpose(-2, -1))
    real = property(lambda self: torch.view_as_real(self)[..., 0] if self.dtype.is_complex else self)
    imag = property(lambda self: torch.view_as_real(self)[..., 1])

    def __repr__(self, **_options: object) -> str:
        return f"tensor(size={self.array.sizes})"

    def __format__(self, _form: str) -> str:
        return repr(self)

    def __hash__(self) -> int:
        return id(self)

    __torch_function__ = torch._C._disabled_torch_function_impl


@functools.cache
def _nothing(dtype: Any) -> Any:
    return ORIGINALS.get("empty", torch.empty)(0, dtype=dtype, device="meta")


def tensor_of(array: Array, requires_grad: bool = False) -> Any:
    with torch._C.DisableTorchFunction():
        made = torch.Tensor._make_subclass(Tensor, _nothing(array.dtype))
    made.array, made.requires_grad = array, requires_grad
    return made


def array_of(tensor: Any) -> Array:
    """A real tensor, or one that an earlier run left in a cache, has constant sizes."""
    run = current()
    if type(tensor) is Tensor:
        old = tensor.array
        if old.run is not run:
            sizes, strides = (tuple(terms.term(old.run.value(each)) for each in part) for part in old.geometry[:2])
            tensor.array = Array(sizes, strides, old.dtype, old.device, Storage())
        return tensor.array
    known: dict[int, tuple[Any, Array]] = vars(run).setdefault("real_tensors", {})
    if id(tensor) not in known:
        with torch._C.DisableTorchFunction():
            sizes, strides = (tuple(map(terms.term, part)) for part in (tensor.shape, ORIGINALS["stride"](tensor)))
            known[id(tensor)] = tensor, Array(sizes, strides, tensor.dtype, tensor.device, Storage())
    return known[id(tensor)][1]


def is_tensor(value: object) -> bool:
    return isinstance(value, torch.Tensor)


def rebuild(value: Any, convert: Callable[[Any], Any]) -> Any:
    """A copy of nested arguments or results, with each leaf converted."""
    if isinstance(value, dict):
        return {key: rebuild(item, convert) for key, item in value.items()}
    if isinstance(value, slice):
        return slice(*map(convert, (value.start, value.stop, value.step)))
    if isinstance(value, list | tuple):
        items = [rebuild(item, convert) for item in value]
        if type(value).__module__ == "torch.return_types":
            return type(value)(items)
        return items if isinstance(value, list) else tuple(items)
    return convert(value)


def leaves(value: Any) -> Iterator[Any]:
    found: list[Any] = []
    rebuild(value, found.append)
    return iter(found)


def rule(*names: str) -> Callable[[SomeRule], SomeRule]:
    """The rule gets arrays in place of tensors, and may return arrays and terms, or `NotImplemented` to decline."""

    def register(function: SomeRule) -> SomeRule:
        RULES.update(dict.fromkeys(names, function))
        return function

    return register


def named_rule(*names: str) -> Callable[[SomeRule], SomeRule]:
    """The same, with the operation's name first."""

    def register(function: SomeRule) -> SomeRule:
        RULES.update({name: functools.partial(function, name) for name in names})
        return function

    return register


def _sample(function: Any, arguments: Any, keywords: Any) -> Any:
    """The real result, where the operands are the small integer tensors of a recorded call."""
    arrays = [leaf for leaf in leaves((arguments, keywords)) if isinstance(leaf, Array)]
    if not arrays or any(a.sample is None or a.storage.launches or a.storage.version for a in arrays):
        return None

    def real(leaf: Any) -> Any:
        return leaf.sample if isinstance(leaf, Array) else "cpu" if isinstance(leaf, torch.device) else value_of(leaf)

    try:
        return function(*rebuild(arguments, real), **rebuild(keywords, real))
    except Exception:
        return None


KEYWORDS = {"axis": "dim", "keepdims": "keepdim"}
TO_NUMBERS = {
    "item",
    "tolist",
    "__bool__",
    "__int__",
    "__index__",
    "__float__",
    "is_nonzero",
    "_assert",
    "_assert_async",
}
depth = [0]  # of dispatches: a rule's own calls of PyTorch are real


def dispatch(name: str, function: Any, arguments: Sequence[Any], keywords: dict[str, Any]) -> Any:
    from tileverify_trace import factories, operations

    if depth[0]:
        return function(*arguments, **keywords)
    current().step()
    depth[0] += 1
    try:
        with torch._C.DisableTorchFunction():
            given = {id(array_of(leaf)): leaf for leaf in leaves((arguments, keywords)) if is_tensor(leaf)}
            arrays, options = rebuild((arguments, keywords), lambda leaf: array_of(leaf) if is_tensor(leaf) else leaf)
            options = {KEYWORDS.get(key, key): value for key, value in options.items()}
            if not arrays and "input" in options:
                arrays = (options.pop("input"),)
            wants_grad = options.pop("requires_grad", False) if name != "requires_grad_" else False
            versions = {
                leaf.array.storage: leaf.array.storage.version for leaf in given.values() if type(leaf) is Tensor
            }
            result = operations.evaluate(name, function, arrays, options)
            if name not in factories.FACTORIES:
                _pass_on_sources(versions, result)
            if name == "requires_grad_":
                arguments[0].requires_grad = bool([*arguments[1:], *keywords.values(), True][0])
            is_new = name in factories.FACTORIES or name == "detach"
            wants_grad |= not is_new and torch.is_grad_enabled() and any(t.requires_grad for t in given.values())
            _attach_samples(name, function, arrays, options, result, given)
            _note_uses(name, (arrays, options), result)
    finally:
        depth[0] -= 1

    def outward(leaf: Any) -> Any:
        if not isinstance(leaf, Array):
            return number(leaf) if isinstance(leaf, Term) else leaf
        return given[id(leaf)] if id(leaf) in given else tensor_of(leaf, wants_grad and not leaf.is_integer)

    return Size(rebuild(result, outward)) if isinstance(result, Size) else rebuild(result, outward)


def _pass_on_sources(versions: dict[Storage, int], result: Any) -> None:
    """To what an operation made or wrote. `versions` are those of its operands before it."""
    if sources := frozenset().union(*(storage.sources for storage in versions)):
        for storage in [*versions, *(leaf.storage for leaf in leaves(result) if isinstance(leaf, Array))]:
            if storage.version != versions.get(storage):
                storage.sources = sources


def _note_uses(name: str, operands: Any, result: Any) -> None:
    """To take a view of an array, or to ask about its layout, is no use of its contents."""
    from tileverify_trace import factories

    given, made = ({leaf.storage for leaf in leaves(each) if isinstance(leaf, Array)} for each in (operands, result))
    if name not in factories.FACTORIES and (made - given or len(given) > 1 or name in TO_NUMBERS):
        for storage in given:
            storage.used_at = len(current().launches)


def _attach_samples(name: str, function: Any, arrays: Any, options: Any, result: Any, given: dict[int, Any]) -> None:
    made = [leaf for leaf in leaves(result) if isinstance(leaf, Array) and id(leaf) not in given]
    if made and "empty" not in name and "rand" not in name and all(array.is_integer for array in made):
        for array, sample in zip(made, leaves(_sample(function, arrays, options)), strict=False):
            array.sample = sample if is_tensor(sample) and sample.numel() <= MAX_SAMPLE else None


class Mode(torch.overrides.TorchFunctionMode):  # type: ignore[misc]
    def __torch_function__(self, function: Any, _types: object, arguments: Any = (), keywords: Any = None) -> Any:
        name, keywords = getattr(function, "__name__", ""), keywords or {}
        if str(getattr(function, "__module__", "")).startswith("torch.distributed"):
            raise Untraceable(f"it calls torch.distributed.{name}")
        if operator := custom_ops.behind_overload(function):
            with self:
                return operator(*arguments, **keywords)
        if name in ("__get__", "__set__") or (
            not any(map(is_tensor, leaves((arguments, keywords)))) and name not in RULES
        ):
            return function(*arguments, **keywords)
        return dispatch(name.partition(".")[0], function, arguments, keywords)
