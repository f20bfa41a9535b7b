"""For --no-gpu: PyTorch's own operations never reach the driver, though they may order launches. This counts them."""

import functools
import importlib
import linecache
import re
import sys
import threading
import traceback
from collections.abc import Callable
from typing import Any

# Besides those that are tagged as pointwise or as reductions. Any other operation may wait for the GPU.
ONLY_ENQUEUE = re.compile(
    r"(new_)?(zeros|ones|full|randn?)(_like)?|(zero|fill|normal|uniform)_|arange|add?b?mm|b?mm|cat|clone|sum|mean"
    r"|_(log_)?softmax|native_layer_norm"
)
DO_NOTHING = re.compile(r"(new_)?empty(_like|_strided)?|_unsafe_view")
OVERLAP = re.compile(r"gdc_|grid_dependency_control|launch_pdl|programmatic_dependent_launch|cuda\.Stream\(")
FRAMEWORKS = ("torch.", "triton.", "cuda.", "tileverify")


class Tally:
    """Two launches with the same counts have nothing of that kind between them."""

    def __init__(self) -> None:
        self.work = self.waits = 0
        self.is_wanted = False
        self.has_blocking_stream = False
        self.thread: int | None = None
        self.mode: object = None
        self.on_first_use: list[Callable[[], None]] = []
        self.on_operation: list[Callable[..., None]] = []

    def count(self, may_wait: bool = True) -> None:
        self.work += 1
        self.waits += may_wait or self.has_blocking_stream

    def want(self) -> None:
        self.is_wanted = True
        while self.on_first_use:
            self.on_first_use.pop()()

    def watch(self) -> bool:
        """Whether every operation since the last launch was counted. PyTorch keeps modes by thread and scope."""
        if not self.is_wanted or "torch" not in sys.modules:
            return False
        last_thread, self.thread = self.thread, threading.get_ident()
        return self.enter_mode() and last_thread == self.thread

    def enter_mode(self) -> bool:
        """Whether it was on already."""
        dispatch = importlib.import_module("torch.utils._python_dispatch")
        modes = dispatch._get_current_dispatch_mode_stack()
        if not modes:
            self.mode = self.mode or counting_mode(dispatch.TorchDispatchMode)
            dispatch._push_mode(self.mode)
        return self.mode in modes


TALLY = Tally()


@functools.cache
def effect_of(operation: Any) -> str:
    name, tags = operation.overloadpacket.__name__, {tag.name for tag in operation.tags}
    if (
        operation.namespace != "aten"
        or name == "lift_fresh"
        or tags & {"dynamic_output_shape", "data_dependent_output"}
    ):
        return "waits"
    if operation.is_view or DO_NOTHING.fullmatch(name):
        return "nothing"
    return "works" if tags & {"pointwise", "reduction"} or ONLY_ENQUEUE.fullmatch(name) else "waits"


def counting_mode(base: Any) -> object:
    class Counting(base):  # type: ignore[misc]
        supports_higher_order_operators = True

        @classmethod
        def _should_skip_dynamo(cls) -> bool:
            return False

        @classmethod
        def ignore_compile_internals(cls) -> bool:
            return True

        def __torch_dispatch__(self, operation: Any, _types: object, arguments: Any = (), options: Any = None) -> Any:
            effect = effect_of(operation) if hasattr(operation, "overloadpacket") else "waits"
            if effect != "nothing":
                TALLY.count(may_wait=effect == "waits")
            result = operation(*arguments, **(options or {}))
            for tell in TALLY.on_operation if effect != "nothing" else ():
                tell(operation, arguments, options or {}, result, effect == "waits")
            return result

    return Counting()


@functools.cache
def speaks_of_overlap(path: str) -> bool:
    return any(map(OVERLAP.search, linecache.getlines(path)))


def may_overlap_launches(kernel: Any) -> bool:
    """Counting slows PyTorch, so it waits for a sign, in the file of this kernel function or of one of its callers."""
    frames = (frame for frame, _ in traceback.walk_stack(sys._getframe()))
    codes = [frame.f_code for frame in frames if not str(frame.f_globals.get("__name__")).startswith(FRAMEWORKS)]
    return any(speaks_of_overlap(code.co_filename) for code in [getattr(kernel, "__code__", None), *codes] if code)
