"""Notes the arguments with which the user's functions are entered, so that a launch can tell what call led to it."""

import atexit
import functools
import inspect
import os
import sys
import sysconfig
import threading
import weakref
from dataclasses import dataclass
from types import CodeType, FrameType
from typing import Any

OURS = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
TOOLS = ("torch", "numpy", "cuda", "triton", "sympy", "_pytest", "pluggy", "xdist", "execnet", "coverage", "hypothesis")
RESUMABLE = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


@functools.cache
def is_users(file: str) -> bool:
    """Not Python's, a tool's or ours."""
    folders = file.split(os.sep)
    if file.startswith(os.path.join(OURS, "tileverify")):
        return False
    for installed in ("site-packages", "dist-packages"):
        if installed in folders:
            return folders[folders.index(installed) + 1] not in TOOLS
    return not file.startswith(("<frozen", sysconfig.get_path("stdlib")))


def is_test_file(file: str) -> bool:
    *folders, name = file.split(os.sep)
    return name.startswith(("test_", "conftest")) or name.endswith("_test.py") or folders[-1:] in (["tests"], ["test"])


@dataclass
class Entry:
    code: CodeType
    globals: dict[str, Any]
    locals: dict[str, Any]  # its arguments and free variables
    tracks_gradients: bool = False
    call: Any = None  # once a launch has needed it


entries: dict[FrameType, Entry] = {}
constructions: dict[int, Entry] = {}  # of living objects, by their id; without `self`
sources: set[str] = set()  # of the code that ran, which need not be in `sys.modules`


def is_apply(code: CodeType) -> bool:
    """Of torch.autograd.Function."""
    return code.co_name == "apply" and code.co_filename.endswith("autograd/function.py") and "cls" in code.co_varnames


@functools.cache
def is_watched(code: CodeType) -> bool:
    sources.add(code.co_filename)
    has_arguments = code.co_argcount or code.co_kwonlyargcount or code.co_flags & inspect.CO_VARARGS
    is_function = has_arguments and not code.co_flags & RESUMABLE and not code.co_name.startswith("<")
    return is_apply(code) or bool(is_function and is_users(code.co_filename))


def enter(frame: FrameType) -> None:
    code = frame.f_code
    entry = entries[frame] = Entry(code, frame.f_globals, dict(frame.f_locals), sys.modules["torch"].is_grad_enabled())
    if code.co_name == "__init__" and code.co_argcount:
        made = entry.locals[code.co_varnames[0]]
        if hasattr(made, "__dict__") and id(made) not in constructions and hasattr(type(made), "__weakref__"):
            constructions[id(made)] = Entry(code, entry.globals, entry.locals | {code.co_varnames[0]: None})
            weakref.finalize(made, constructions.pop, id(made), None).atexit = False


def _profile(frame: FrameType, event: str, _value: object) -> None:
    if event == "call" and is_watched(frame.f_code):
        enter(frame)
    elif event == "return":
        entries.pop(frame, None)


def _is_generated_by_a_tool(frame: FrameType) -> bool:
    """As the methods of a compiler's dataclasses are, which it calls millions of times."""
    return frame.f_code.co_filename == "<string>" and not is_users(frame.f_globals.get("__file__") or "<string>")


def _monitor(monitoring: Any, tool: int) -> None:
    def on_start(code: CodeType, _offset: int) -> object:
        if not is_watched(code) or _is_generated_by_a_tool(sys._getframe(1)):
            return monitoring.DISABLE
        enter(sys._getframe(1))
        return None

    def on_return(code: CodeType, _offset: int, _value: object) -> object:
        entries.pop(frame := sys._getframe(1), None)
        return None if is_watched(code) and not _is_generated_by_a_tool(frame) else monitoring.DISABLE

    def on_unwind(_code: CodeType, _offset: int, _error: object) -> None:
        entries.pop(sys._getframe(1), None)

    events = monitoring.events
    monitoring.use_tool_id(tool, "tileverify")
    for event, callback in ((events.PY_START, on_start), (events.PY_RETURN, on_return), (events.PY_UNWIND, on_unwind)):
        monitoring.register_callback(tool, event, callback)
    monitoring.set_events(tool, events.PY_START | events.PY_RETURN | events.PY_UNWIND)


def start(_torch: object = None) -> None:
    """Before Python 3.12 there is only the profiler's hook, which is slower."""
    atexit.register(stop)
    if monitoring := getattr(sys, "monitoring", None):
        _monitor(monitoring, next(tool for tool in (4, 3, 2) if monitoring.get_tool(tool) is None))
    else:
        threading.setprofile(_profile)
        sys.setprofile(_profile)


def stop() -> None:
    if not (monitoring := getattr(sys, "monitoring", None)):
        sys.setprofile(None)
        return
    for tool in (4, 3, 2):
        if monitoring.get_tool(tool) == "tileverify":
            monitoring.set_events(tool, 0)


def package_of(names: dict[str, Any]) -> str:
    """Modules outside any package count as one."""
    return str(names.get("__package__") or "").partition(".")[0]


def users_frame() -> FrameType | None:
    frame: FrameType | None = sys._getframe(1)
    while frame and not is_users(frame.f_code.co_filename):
        frame = frame.f_back
    return frame


def callers(kernel_file: str) -> tuple[list[Entry], bool]:
    """The calls of the launching library that are under way, outermost first, and whether autograd made the first."""
    if not (frame := users_frame()):
        return [], False
    package, own_files = package_of(frame.f_globals), (frame.f_code.co_filename, kernel_file)
    found: list[Entry] = []
    while frame and not frame.f_code.co_name.startswith("test"):
        code, entry = frame.f_code, entries.get(frame)
        if code.co_name == "apply" and code.co_filename.endswith("autograd/function.py") and not is_apply(code):
            return [], True
        is_library = package_of(frame.f_globals) == package and not is_test_file(code.co_filename)
        if entry and (is_apply(code) or is_library or code.co_filename in own_files):
            found.insert(0, entry)
        frame = frame.f_back
    return found, False
