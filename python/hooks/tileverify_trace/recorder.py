"""The part that runs in the user's process: it remembers which calls led to which launches, and forks at the end."""

import atexit
import functools
import multiprocessing.util
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any

from tileverify_hooks import FOLDER, triton_launches

from tileverify_trace import watch

DEFAULT_BUDGET = 8
MAX_CALLS = 64  # of one form
MAX_CALLERS = 3  # through which a grid is followed


def is_in_graph() -> bool:
    cuda = sys.modules["torch"].cuda
    return bool(cuda.is_available() and cuda.is_current_stream_capturing())


@dataclass
class Record:
    """`launched` has, for a family and the calls under way, whether it was launched by autograd."""

    launched: dict[tuple[Any, tuple[Any, ...]], bool] = field(default_factory=dict)
    calls: dict[Any, dict[Any, Any]] = field(default_factory=dict)  # by form
    compiled: list[tuple[Any, Any]] = field(default_factory=list)  # a kernel's function, and a signature
    defined: dict[Any, Any] = field(default_factory=dict)  # kernels' functions, by their code
    used: set[Any] = field(default_factory=set)
    unreadable: dict[str, str] = field(default_factory=dict)  # the reason, by the identity of a kernel's function
    # A kernel's name, and the files and lines that launch it, innermost first.
    sites: set[tuple[str, tuple[tuple[str, int], ...]]] = field(default_factory=set)
    gpu: dict[str, Any] | None = None
    process: int = 0

    @property
    def packages(self) -> set[str]:
        """Those of the wrappers and the kernels."""
        modules = [vars(sys.modules.get(form.module, os)) for form in self.calls]
        return set(map(watch.package_of, modules + [function.__globals__ for function, _ in self.compiled]))

    def keep(self, call: Any) -> Any:
        """Returns its form. Its integers are copied, unless a CUDA graph would take the copy for its own."""
        known = self.calls.setdefault(call.form, {})
        if call not in known and len(known) < MAX_CALLS:
            for name, tensor in list(call.samples.items()):
                call.samples[name] = None if is_in_graph() else tensor.detach().to("cpu", copy=True)
            known[call] = None
        return call.form


record = Record()


def note_site(function: Any) -> None:
    if record.process != os.getpid():
        record.process = os.getpid()
        atexit.register(finish)
        multiprocessing.util.Finalize(None, finish, exitpriority=0)
    frame, stack = watch.users_frame(), list[tuple[str, int]]()
    while frame and len(stack) < MAX_CALLERS:
        stack.append((frame.f_code.co_filename, frame.f_lineno))
        frame = frame.f_back
    record.sites.add((function.__name__, tuple(stack)))


def note_launch(function: Any, read_family: Callable[[], Any]) -> None:
    from tileverify_trace import calls, sandbox
    from tileverify_trace.run import Untraceable

    record.used.add(function.__code__)
    entries, is_backward = watch.callers(function.__code__.co_filename)
    if record.gpu is None and not is_in_graph():
        record.gpu = sandbox.ask_gpu()
    try:
        family = read_family()
        for at, entry in enumerate(entries):
            entry.call = entry.call or [record.keep(call) for call in [calls.outermost(entries[at:])] if call] or [None]
    except (Exception, Untraceable) as error:
        record.unreadable[function.__name__] = str(error)
        return
    record.launched[family, tuple(entry.call[0] for entry in entries if entry.call[0])] = is_backward


def _trace_afresh(seen: Record, budget: int) -> dict[str, Any]:
    from tileverify_trace import fork

    return fork.trace(seen, budget)


def _trace() -> dict[str, Any]:
    from tileverify_trace import cache, sandbox

    record.gpu = record.gpu or sandbox.ask_gpu()
    try:
        return cache.cached(record, int(os.environ.get("TILEVERIFY_EXPLORE") or DEFAULT_BUDGET), _trace_afresh)
    except Exception as error:
        from tileverify_trace import remarks

        return {"failure": remarks.own_fault(error)}


def finish() -> None:
    if record.process != os.getpid():
        return
    from tileverify_trace import delivery, rounding

    record.process = 0
    result = _trace() if record.launched or record.unreadable else {}
    described = result.get("specialisations", ())
    traced = {each["name"] for each in described} - {each["name"] for each in described if not each["cases"]}
    sites = (site for site in record.sites if site[0] not in traced)
    result["rounded_down"] = [(name, n) for name, stack in sites for n in rounding.axes_rounded_down(stack)]
    if FOLDER.is_dir():
        delivery.deliver(result, FOLDER)


def noting(launcher: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(launcher)
    def launch(stream: object, grid: object, kernel: Any, arguments: Any, /, *more: Any, **options: Any) -> Any:
        result = launcher(stream, grid, kernel, arguments, *more, **options)
        if hasattr(kernel, "_pyfunc"):
            note_site(kernel._pyfunc)
        if "torch" in sys.modules and hasattr(kernel, "_pyfunc"):
            from tileverify_trace import cutile

            note_launch(kernel._pyfunc, lambda: cutile.family_of(cutile.request_of(kernel, arguments)))
        return result

    return launch


def watch_launches(module: ModuleType) -> None:
    for name in ("launch", "_benchmark"):
        if hasattr(module, name):
            setattr(module, name, noting(getattr(module, name)))


def watch_kernels(module: ModuleType) -> None:
    define, compile_kernel = module.kernel.__init__, module.kernel._compile

    @functools.wraps(define)
    def define_and_note(kernel: Any, *arguments: Any, **keywords: Any) -> None:
        define(kernel, *arguments, **keywords)
        record.defined[kernel._pyfunc.__code__] = kernel._pyfunc

    @functools.wraps(compile_kernel)
    def compile_and_note(kernel: Any, signature: Any, *arguments: Any, **keywords: Any) -> Any:
        record.compiled.append((kernel._pyfunc, signature))
        return compile_kernel(kernel, signature, *arguments, **keywords)

    module.kernel.__init__, module.kernel._compile = define_and_note, compile_and_note


def _note_triton_definitions(kernel_class: Any) -> None:
    """A function that another one calls is no kernel."""
    define = kernel_class.__init__
    called: set[str] = set()
    codes: dict[str, list[Any]] = {}

    @functools.wraps(define)
    def define_and_note(kernel: Any, *arguments: Any, **keywords: Any) -> None:
        define(kernel, *arguments, **keywords)
        code = kernel.fn.__code__
        record.defined[code] = kernel.fn
        codes.setdefault(code.co_name, []).append(code)
        called.update(code.co_names)
        record.used.update(each for name in called & {code.co_name, *code.co_names} for each in codes.get(name, ()))

    kernel_class.__init__ = define_and_note


def watch_triton(package: ModuleType) -> None:
    tell, known = triton_launches.record, set()

    def tell_and_note(kernel: Any, *arguments: Any, **keywords: Any) -> None:
        tell(kernel, *arguments, **keywords)
        note_site(kernel.function)
        if "torch" in sys.modules:
            from tileverify_trace import triton

            if kernel.identity not in known:
                known.add(kernel.identity)
                record.compiled.append((kernel.function, kernel))
            note_launch(kernel.function, lambda: triton.family_to_trace(kernel))

    triton_launches.record = tell_and_note
    _note_triton_definitions(package.JITFunction)
