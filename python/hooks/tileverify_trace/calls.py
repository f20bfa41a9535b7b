"""A call as it was seen: what stays the same from one run to the next, and the numbers that become variables."""

import dataclasses
import enum
import inspect
import os
import types
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch

from tileverify_trace import custom_ops, settings, watch
from tileverify_trace.settings import Setting

MAX_DEPTH = 8
MAX_ITEMS = 64  # of a list or dictionary whose members become symbolic
MAX_SAMPLE = 1 << 16
TEXT_DEPTH = 3
TIMINGS = ("bench_time", "configs_timings")  # that Triton keeps, and that differ on each run
ADDRESSES = range(0x5500_0000_0000, 0x8000_0000_0000, 8)  # of Linux's heap and mappings


@dataclass(frozen=True)
class Layout:
    """Dense in this order of axes, or else with strides of its own, which are zero on some axes."""

    order: tuple[int, ...] | None
    broadcast: tuple[int, ...] = ()


@dataclass(frozen=True)
class TensorInput:
    name: str
    dtype: Any
    rank: int
    layout: Layout
    is_cuda: bool
    requires_grad: bool
    is_parameter: bool
    is_state: bool  # an object holds it
    same_as: str  # an earlier input that is the very same view, or ""
    shares: str  # an earlier input that is another part of its allocation, or ""


@dataclass(frozen=True)
class IntInput:
    name: str


@dataclass(frozen=True)
class Literal:
    name: str
    text: str  # as Python, if it has a spelling
    has_spelling: bool
    value: Any = field(compare=False, repr=False)


@dataclass(frozen=True)
class Collection:
    kind: type
    keys: tuple[Any, ...] | None  # of a dictionary
    items: tuple["Input", ...]


@dataclass(frozen=True)
class Instance:
    kind: type
    attributes: Collection
    construction: "Arguments | None"


Input = TensorInput | IntInput | Literal | Collection | Instance


@dataclass(frozen=True)
class Arguments:
    positional: tuple[tuple[str, Input], ...]
    keywords: tuple[tuple[str, Input], ...]

    def __iter__(self) -> Iterator[tuple[str, Input]]:
        return iter(self.positional + self.keywords)


@dataclass(frozen=True)
class Form:
    """Calls of one form differ only in sizes, strides and integers."""

    name: str
    module: str
    place: tuple[str, int]
    arguments: Arguments
    tracks_gradients: bool
    environment: frozenset[tuple[str, str]] = field(repr=False)
    function: Any = field(compare=False, repr=False)
    settings: tuple[Setting, ...] = ()

    @property
    def full_name(self) -> str:
        return f"{self.module}.{self.name}"


@dataclass(frozen=True)
class Call:
    form: Form
    values: tuple[tuple[str, int], ...]
    samples: dict[str, Any] = field(compare=False)


def members(node: Input | Arguments) -> Iterator[Input]:
    """At every depth."""
    if isinstance(node, Arguments):
        inner = [member for _, member in node]
    else:
        yield node
        inner = (
            [*node.items] if isinstance(node, Collection) else [node.attributes] if isinstance(node, Instance) else []
        )
    for member in inner:
        yield from members(member)


def layout_of(tensor: Any) -> Layout:
    sizes, strides = tensor.shape, tensor.stride()
    for order in (range(len(sizes)), sorted(range(len(sizes)), key=lambda axis: (-strides[axis], -sizes[axis]))):
        step = 1
        for axis in reversed(order):
            step *= sizes[axis] if strides[axis] == step else 0
        if step or not tensor.numel():
            return Layout(tuple(order))
    return Layout(None, tuple(axis for axis, stride in enumerate(strides) if stride == 0))


def spelling(value: object) -> str | None:
    if isinstance(value, enum.Enum):
        return None
    if isinstance(value, torch.device):
        return f"torch.device({str(value)!r})"
    if isinstance(value, float) and value - value != 0:
        return f"float({str(value)!r})"
    return repr(value) if value is None or isinstance(value, int | float | str | torch.dtype) else None


class Describer:
    poses = False  # whether every tensor counts as a GPU's

    def __init__(self) -> None:
        self.values: dict[str, int] = {}
        self.samples: dict[str, Any] = {}
        self.views: dict[object, str] = {}
        self.within: list[int] = []

    def tensor(self, name: str, tensor: Any, is_state: bool) -> TensorInput:
        layout, storage = layout_of(tensor), tensor.untyped_storage().data_ptr() or id(tensor)
        same_as = self.views.setdefault((storage, tensor.data_ptr(), tensor.dtype, tensor.shape, tensor.stride()), name)
        shares = self.views.setdefault(storage, name)
        for axis, size in enumerate(tensor.shape):
            self.values[f"@{name}.shape[{axis}]"] = size
            if layout.order is None:
                self.values[f"@{name}.stride[{axis}]"] = tensor.stride(axis)
        if not tensor.is_floating_point() and not tensor.is_complex() and tensor.numel() <= MAX_SAMPLE:
            self.samples[name] = tensor
        flags = tensor.is_cuda or self.poses, tensor.requires_grad, isinstance(tensor, torch.nn.Parameter), is_state
        earlier = ("" if other == name else other for other in (same_as, shares))
        return TensorInput(name, tensor.dtype, tensor.dim(), layout, *flags, *earlier)

    def instance(self, name: str, value: Any) -> Instance:
        entry = watch.constructions.get(id(value))
        construction = self.construction(name, entry) if entry else None
        keys, items = [], []
        for key, member in vars(value).items():
            is_table = isinstance(value, torch.nn.Module) and key in ("_parameters", "_buffers", "_modules")
            keys.append(key)
            items.append(self.describe(name if is_table else f"{name}.{key}", member, True))
        return Instance(type(value), Collection(dict, tuple(keys), tuple(items)), construction)

    def describe(self, name: str, value: Any, is_state: bool = False) -> Input:
        if isinstance(value, torch.Tensor):
            return self.tensor(name, value, is_state)
        if type(value) is int:
            self.values[f"@{name}"] = value
            return IntInput(name)
        if len(self.within) < MAX_DEPTH and id(value) not in self.within:
            self.within.append(id(value))
            try:
                if isinstance(value, list | tuple) and len(value) <= MAX_ITEMS:
                    items = (self.describe(f"{name}[{at}]", item, is_state) for at, item in enumerate(value))
                    return Collection(type(value), None, tuple(items))
                if isinstance(value, dict) and len(value) <= MAX_ITEMS and all(type(key) is str for key in value):
                    items = (self.describe(f"{name}.{key}", item, is_state) for key, item in value.items())
                    return Collection(dict, tuple(value), tuple(items))
                if holds_state(value, is_for_constructor=":" in name):
                    return self.instance(name, value)
            finally:
                self.within.pop()
        return Literal(name, plain_text(value), spelling(value) is not None, value)

    def named(self, names: list[str], positional: Any, keywords: dict[str, Any], prefix: str = "") -> Arguments:
        names = names + [f"arg{index}" for index in range(len(names), len(positional))]
        return Arguments(
            tuple((name, self.describe(prefix + name, value)) for name, value in zip(names, positional, strict=False)),
            tuple((name, self.describe(prefix + name, value)) for name, value in keywords.items()),
        )

    def construction(self, name: str, entry: watch.Entry) -> Arguments:
        arguments, keywords = arguments_of(entry)
        return self.named(names_of(entry.code)[1:], arguments[1:], keywords, f"{name}:")


def holds_state(value: object, is_for_constructor: bool) -> bool:
    """A mere record, such as a tuning configuration, stays as it is, unless an object is sized from it."""
    if isinstance(value, type | types.ModuleType | types.FunctionType | enum.Enum) or not hasattr(value, "__dict__"):
        return False
    if isinstance(value, torch.nn.Module) or any(isinstance(member, torch.Tensor) for member in vars(value).values()):
        return True
    is_own = id(value) in watch.constructions
    return (is_own and callable(value)) or (is_for_constructor and (is_own or type(value) is types.SimpleNamespace))


def plain_text(value: object, depth: int = TEXT_DEPTH) -> str:
    """Its numbers and strings, and of all else only a name. A cache's keys may be `id`s, which differ on each run."""
    if depth < TEXT_DEPTH and type(value) is int and value in ADDRESSES:
        return "address"
    if depth and isinstance(value, list | tuple | set | frozenset | dict) and len(value) <= MAX_ITEMS:
        texts = [plain_text(item, depth - 1) for item in (value.items() if isinstance(value, dict) else value)]
        return f"[{', '.join(texts if isinstance(value, list | tuple) else sorted(texts))}]"
    if isinstance(value, enum.Enum):
        return repr(value)
    if isinstance(value, type | types.ModuleType | types.FunctionType):
        return value.__name__ if isinstance(value, types.ModuleType) else value.__qualname__
    attributes = getattr(value, "__dict__", None) if type(value).__dictoffset__ else None
    if type(value).__name__.endswith("Autotuner") and attributes:
        attributes = {name: each for name, each in attributes.items() if name not in TIMINGS}
    return spelling(value) or type(value).__name__ + (plain_text(attributes, depth) if depth and attributes else "")


def names_of(code: types.CodeType) -> list[str]:
    return list(code.co_varnames[: code.co_argcount])


def arguments_of(entry: watch.Entry) -> tuple[list[Any], dict[str, Any]]:
    found = inspect.getargs(entry.code)
    named = [entry.locals[name] for name in found.args]
    count = entry.code.co_argcount
    keywords = dict(zip(found.args[count:], named[count:], strict=True)) | entry.locals.get(found.varkw or "", {})
    return [*named[:count], *entry.locals.get(found.varargs or "", ())], keywords


def function_of(entry: watch.Entry) -> Any:
    cells = (types.CellType(entry.locals[n]) if n in entry.locals else types.CellType() for n in entry.code.co_freevars)
    return types.FunctionType(entry.code, entry.globals, closure=tuple(cells))


def decorated(entry: watch.Entry) -> Any:
    """The function that a decorator's `wrapper(*args, **kwargs)` stands for, or None."""
    inner = [entry.locals.get(name) for name in entry.code.co_freevars if entry.code.co_flags & inspect.CO_VARARGS]
    return next((inspect.unwrap(each) for each in inner if inspect.isfunction(each)), None)


def _call(function: Any, named_after: Any, names: list[str], arguments: Any, keywords: Any, tracks: bool) -> Call:
    is_class = isinstance(named_after, type)
    code = inspect.unwrap(named_after.forward if is_class else named_after).__code__
    module = named_after.__module__ or "__main__"
    module = os.path.basename(code.co_filename).removesuffix(".py") if module == "__main__" else module
    environment = frozenset(item for item in os.environ.items() if not item[0].startswith("PYTEST_"))
    describer = Describer()
    own_name = named_after.__name__ if "<" in named_after.__qualname__ else named_after.__qualname__
    owner = arguments[0] if names[:1] == ["cls"] else type(arguments[0]) if names[:1] == ["self"] else None
    name = f"{owner.__name__}.{named_after.__name__}" if owner else own_name + ".apply" * is_class
    place = (code.co_filename, code.co_firstlineno)
    form = Form(name, module, place, describer.named(names, arguments, keywords), tracks, environment, function)
    return Call(form, tuple(describer.values.items()), describer.samples)


def call_of_apply(cls: Any, arguments: Any, keywords: dict[str, Any], tracks_gradients: bool) -> Call:
    has_context = cls.setup_context is torch.autograd.Function.setup_context
    names = names_of(inspect.unwrap(cls.forward).__code__)[has_context:]
    return _call(cls.apply, cls, names, arguments, keywords, tracks_gradients)


def call_of_function(function: Any, named_after: Any, arguments: Any, keywords: Any, tracks_gradients: bool) -> Call:
    return _call(function, named_after, names_of(named_after.__code__), arguments, keywords, tracks_gradients)


def call_of(entry: watch.Entry) -> Call | None:
    """None for the `forward` of an autograd.Function, which only `apply` can call."""
    arguments, keywords = arguments_of(entry)
    if arguments and isinstance(arguments[0], torch.autograd.function.FunctionCtx):
        return None
    if watch.is_apply(entry.code) and (operator := custom_ops.behind_function(arguments[0])):
        keywords = arguments[-1].keyword_only_args
        return call_of_function(operator, operator._init_fn, arguments[1:-1], keywords, entry.tracks_gradients)
    if watch.is_apply(entry.code):
        return call_of_apply(arguments[0], arguments[1:], keywords, entry.tracks_gradients)
    function = function_of(entry)
    return call_of_function(function, decorated(entry) or function, arguments, keywords, entry.tracks_gradients)


def outermost(entries: Sequence[watch.Entry]) -> Call | None:
    """The first of the calls under way, with the library's variables as they are now."""
    if not (call := call_of(entries[0])):
        return None
    return dataclasses.replace(
        call, form=dataclasses.replace(call.form, settings=settings.of_call(entries, plain_text))
    )
