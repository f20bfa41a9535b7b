"""Runs a wrapper once. This changes PyTorch and the user's modules for good, so it happens only in a fork."""

import collections
import contextlib
import dis
import functools
import inspect
import math
import os
import sys
import threading
import types
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import torch

from tileverify_trace import custom_ops, holes, operations, streams, stubs, tensor, watch
from tileverify_trace.calls import Form
from tileverify_trace.inputs import OUTPUT_NAMES, Builder
from tileverify_trace.run import Run, Untraceable, active, current
from tileverify_trace.scalars import RELATIONS
from tileverify_trace.tensor import ORIGINALS, RULES, Size, array_of, is_tensor

assert operations  # it has the rules

# What a wrapper may ask of the GPU. The parent asks, since a fork cannot.
QUESTIONS = ("is_available", "is_bf16_supported", "device_count", "get_device_name", "get_device_capability")
QUESTIONS += ("get_device_properties", "mem_get_info")  # type: ignore[assignment]
EFFECTS = ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.fork", "os.remove", "os.rename")
EFFECTS += ("os.mkdir", "os.rmdir", "os.truncate", "socket.connect", "socket.sendto")  # type: ignore[assignment]
CONTAINERS = (dict, list, set, collections.OrderedDict, collections.defaultdict)
OPERATORS = (
    *RELATIONS,
    "add",
    "sub",
    "mul",
    "truediv",
    "floordiv",
    "mod",
    "pow",
    "and",
    "or",
    "xor",
    "lshift",
    "rshift",
)


def ask_gpu() -> dict[str, Any]:
    answers = {}
    for question in QUESTIONS:
        with contextlib.suppress(Exception):
            answers[question] = getattr(torch.cuda, question)()
    return answers


class Idle:
    """A context that selects a device, or an object of `cuda.core`."""

    cuda_stream = 0

    def __init__(self, *_arguments: object, **_options: object) -> None:
        pass

    def __cuda_stream__(self) -> tuple[int, int]:
        return 0, 0

    def __enter__(self) -> "Idle":
        return self

    def __exit__(self, *_error: object) -> None:
        pass

    def __getattr__(self, name: str) -> Callable[..., float]:
        return lambda *_arguments, **_options: 1.0


class Context:
    """What autograd gives to `forward` and `backward`."""

    def __init__(self, arguments: tuple[Any, ...]) -> None:
        self.needs_input_grad = tuple(is_tensor(argument) and argument.requires_grad for argument in arguments)
        self.saved_tensors: tuple[Any, ...] = ()
        self.materialize_grads = True

    def save_for_backward(self, *tensors: Any) -> None:
        self.saved_tensors = tensors

    def set_materialize_grads(self, value: bool) -> None:
        self.materialize_grads = value

    def mark_dirty(self, *_tensors: object) -> None:
        pass

    mark_non_differentiable = save_for_forward = mark_dirty


tape: list[tuple[Any, Context, tuple[Any, ...]]] = []


def _apply(cls: Any, *arguments: Any, **keywords: Any) -> Any:
    context = Context(arguments)
    is_tracked = torch.is_grad_enabled() and any(context.needs_input_grad)
    with torch.no_grad():
        if cls.setup_context is torch.autograd.Function.setup_context:
            result = cls.forward(context, *arguments, **keywords)
        else:
            result = cls.forward(*arguments, **keywords)
            cls.setup_context(context, arguments, result)
    outputs = result if isinstance(result, tuple) else (result,)
    if is_tracked:
        tape.append((cls, context, tuple(array_of(each) if is_tensor(each) else None for each in outputs)))
        for output in filter(is_tensor, outputs):
            output.requires_grad = not array_of(output).is_integer
    return result


def _hand_over(result: Any) -> None:
    for array in holes.arrays_within(result):
        array.read(is_returned=True)


def _backward(builder: Builder) -> None:
    run = current()
    run.is_backward = True
    while tape:
        cls, context, outputs = tape.pop()
        has_all = context.materialize_grads or len(outputs) == 1 or run.choose("gradients", 2) == 0
        gradients = [builder.gradient(out) if out and (has_all or not at) else None for at, out in enumerate(outputs)]
        first = len(run.launches)
        with torch.no_grad():
            result = cls.backward(context, *gradients)
        _hand_over(result)
        holes.find_lost_stores(run, first, result, context)


def _redirect(owner: Any, name: str) -> None:
    """PyTorch's own parser of arguments would read a symbolic size before any mode sees it."""
    original = getattr(owner, name)
    ORIGINALS.setdefault(name, original)

    @functools.wraps(original)
    def call(*arguments: Any, **keywords: Any) -> Any:
        return tensor.dispatch(name, original, arguments, keywords) if active else original(*arguments, **keywords)

    setattr(owner, name, call)
    replacements[id(original)] = original, call


files_read: list[object] = []
imported: set[str] = set()  # on a path that the program never took, for one


def _refuse_effects(event: str, arguments: tuple[Any, ...]) -> None:
    is_write = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR) and arguments[0] != os.devnull
    if active and not tensor.depth[0] and (is_write or event in EFFECTS):
        raise PermissionError(f"a traced wrapper may not use {event}")
    if active and not tensor.depth[0] and event == "open" and not str(arguments[0]).endswith((".py", ".pyc")):
        files_read.append(arguments[0])
    if event == "exec" and type(arguments[0]) is types.CodeType:
        imported.add(arguments[0].co_filename)


def _refuse_to_wait(*_arguments: object, **_options: object) -> None:
    raise Untraceable("it uses another thread")


replacements: dict[int, tuple[Any, Any]] = {}  # by the id of the original, for modules that imported its name


def replace(owner: Any, name: str, replacement: Any) -> None:
    replacements[id(getattr(owner, name))] = getattr(owner, name), replacement
    setattr(owner, name, replacement)


def prepare(gpu: dict[str, Any]) -> None:
    watch.stop()
    torch.set_num_threads(1)
    for name in RULES:
        for owner in (torch, torch.nn.functional, torch.Tensor):
            is_namesake = (owner, name) == (torch.nn.functional, "unfold")
            if inspect.isroutine(getattr(owner, name, None)) and name != "backward" and not is_namesake:
                _redirect(owner, name)
    for name in dir(torch.Tensor):
        if any(name == f"__{prefix}{operator}__" for prefix in ("", "r", "i") for operator in OPERATORS):
            _redirect(torch.Tensor, name)
    replace(torch, "Size", stubs.stub(torch.Size, Size, Size))
    torch.autograd.Function.__mro__[1].apply = classmethod(_apply)
    torch._library.custom_ops.CustomOpDef.__call__ = custom_ops.call
    answers = gpu | {"current_device": 0, "is_current_stream_capturing": False}
    answers |= dict.fromkeys(("set_device", "empty_cache"))
    for name, answer in answers.items():
        replace(torch.cuda, name, lambda *_arguments, answer=answer, **_options: answer)
    for name, replacement in (streams.replacements(torch.cuda) | {"device": Idle, "device_of": Idle}).items():
        replace(torch.cuda, name, replacement)
    for name, function in stubs.MATH.items():
        replace(math, name, function)
    for owner, name in ((threading.Condition, "wait"), (threading.Thread, "start"), (threading.Thread, "join")):
        setattr(owner, name, _refuse_to_wait)
    sys.addaudithook(_refuse_effects)


def modules_of(packages: set[str]) -> list[dict[str, Any]]:
    modules = [vars(module) for module in list(sys.modules.values()) if type(module) is types.ModuleType]
    files = [(names, names.get("__file__") or "<frozen" * (names.get("__name__") != "__main__")) for names in modules]
    return [names for names, file in files if watch.package_of(names) in packages and watch.is_users(file)]


@contextlib.contextmanager
def stubbed(packages: set[str]) -> Iterator[list[dict[str, Any]]]:
    """The names of the library's modules, with stubs among them until the kernels are compiled."""
    modules = modules_of(packages)
    saved = [dict(names) for names in modules]
    for names in modules:
        names |= {name: replacements[id(value)][1] for name, value in names.items() if id(value) in replacements}
        names |= stubs.BUILTINS | names
    try:
        yield modules
    finally:
        for names, before in zip(modules, saved, strict=True):
            names.clear()
            names |= before


class State:
    """The library's variables and caches as the program left them. Each run starts from there."""

    def __init__(self, modules: list[dict[str, Any]]) -> None:
        owners = [vars(value) for names in modules for value in names.values() if is_own_class(value, names)]
        values = [value for names in (*modules, *owners) for key, value in names.items() if not key.startswith("__")]
        containers = {id(value): value for value in (*modules, *values) if type(value) in CONTAINERS}
        self.saved = [(value, value.copy()) for value in containers.values() if len(value) < 1 << 12]
        self.caches = [value for value in values if type(value) is type(watch.is_users)]

    def restore(self) -> None:
        for cache in self.caches:
            cache.cache_clear()
        for value, before in self.saved:
            if len(value) != len(before):
                value.clear()
                (value.extend if isinstance(value, list) else value.update)(before)
            elif type(value) is dict:
                value.update(before)


def is_own_class(value: object, names: dict[str, Any]) -> bool:
    return issubclass(type(value), type) and value.__module__ == names.get("__name__")


@dataclass
class Outcome:
    refusal: str = ""  # the exception that the wrapper raised
    limit: str = ""  # why the tracer gave up


def _tracebacks(error: BaseException) -> Iterator[types.TracebackType]:
    at = error.__traceback__
    while at:
        yield at
        at = at.tb_next


def _place_of(error: BaseException) -> str:
    places = [(at.tb_frame.f_code.co_filename, at.tb_lineno) for at in _tracebacks(error)]
    file, line = next((place for place in reversed(places) if watch.is_users(place[0])), places[-1])
    return f"{os.path.basename(file)}:{line}"


def _is_refusal(error: BaseException) -> bool:
    """One that nobody raised on purpose may come from the tracer's stand-ins, and must not hide a path."""
    *_, last = _tracebacks(error)
    code = last.tb_frame.f_code
    is_meant = dis.opname[code.co_code[last.tb_lasti]] == "RAISE_VARARGS" and not isinstance(
        error, OSError | ImportError
    )
    is_users = watch.is_users(last.tb_frame.f_code.co_filename)
    return (
        is_meant
        or isinstance(error, IndexError | ArithmeticError)
        or (is_users and isinstance(error, KeyError | ValueError))
    )


def execute(form: Form, run: Run, builder: Builder) -> Outcome:
    if form.environment != getattr(execute, "environment", None):
        os.environ.clear()
        os.environ.update(form.environment)
        execute.environment = form.environment  # type: ignore[attr-defined]
    tape.clear()
    active.append(run)
    try:
        with torch.set_grad_enabled(form.tracks_gradients), tensor.Mode():
            positional, keywords = builder.arguments(form.arguments)
            result = form.function(*positional, **keywords)
            _hand_over([result, *(builder.tensors[name] for name in OUTPUT_NAMES if name in builder.tensors)])
            holes.find_lost_stores(run, 0, result, [*positional, *keywords.values(), *(each[1] for each in tape)])
            _backward(builder)
    except Untraceable as limit:
        return Outcome(limit=f"{limit}, at {_place_of(limit)}")
    except (Exception, SystemExit) as error:
        message = str(error).partition("\n")[0][:200]
        reason = f"it raises {type(error).__name__} at {_place_of(error)}{': ' * bool(message)}{message}"
        return Outcome(refusal=reason) if _is_refusal(error) else Outcome(limit=reason)
    finally:
        active.pop()
    return Outcome()
