"""For --no-gpu: streams and events. Work is done at once, but the recorder is told what orders it."""

import contextlib
import ctypes
import functools
import itertools
import threading
from collections.abc import Callable, Iterator
from typing import Any, ClassVar

from tileverify_hooks.host_operations import TALLY, may_overlap_launches

# As in shims/stub.c, a stream with an odd handle does not wait for the default one.
HANDLES = itertools.count(1 << 40, 2)


@functools.cache
def driver() -> ctypes.CDLL:
    return ctypes.CDLL("libcuda.so.1")


def tell(call: str, *handles: int) -> bool:
    return not getattr(driver(), call)(*map(ctypes.c_void_p, handles))


class Selection(threading.local):
    def __init__(self) -> None:
        self.streams: list[Stream] = []


SELECTED = Selection()


def current_stream(*_device: object, **_options: object) -> "Stream":
    return SELECTED.streams[-1] if SELECTED.streams else Stream.null


def synchronize(*_device: object, **_options: object) -> None:
    tell("cuCtxSynchronize")


class Stream:
    """Both PyTorch's and CuPy's."""

    null: ClassVar["Stream"]

    def __init__(self, *_arguments: object, handle: int | None = None, **_options: object) -> None:
        self.cuda_stream = self.ptr = next(HANDLES) + 1 if handle is None else handle
        if self.ptr:
            TALLY.want()
        if self.ptr and TALLY.on_operation:
            TALLY.enter_mode()

    def synchronize(self) -> None:
        tell("cuStreamSynchronize", self.ptr)

    def query(self) -> bool:
        return tell("cuStreamQuery", self.ptr)

    def record_event(self, event: "Event | None" = None) -> "Event":
        event = event or Event()
        event.record(self)
        return event

    record = record_event

    def wait_event(self, event: "Event") -> None:
        tell("cuStreamWaitEvent", self.ptr, event.handle, 0)

    def wait_stream(self, stream: "Stream") -> None:
        self.wait_event(stream.record_event())

    def use(self) -> "Stream":
        SELECTED.streams[-1:] = [self]
        return self

    def __cuda_stream__(self) -> tuple[int, int]:
        return 0, self.ptr

    def __enter__(self) -> "Stream":
        SELECTED.streams.append(self)
        return self

    def __exit__(self, *_error: object) -> None:
        SELECTED.streams.pop()


Stream.null = Stream(handle=0)


class Event:
    def __init__(self, *_arguments: object, **_options: object) -> None:
        self.handle = next(HANDLES)

    def record(self, stream: Stream | None = None) -> None:
        tell("cuEventRecord", self.handle, (stream or current_stream()).ptr)

    def wait(self, stream: Stream | None = None) -> None:
        (stream or current_stream()).wait_event(self)

    def synchronize(self) -> None:
        tell("cuEventSynchronize", self.handle)

    def query(self) -> bool:
        return tell("cuEventQuery", self.handle)

    def elapsed_time(self, _end: "Event") -> float:
        """Long, so that an autotuner with a budget of time repeats a launch only a few times."""
        return 1000.0


def synchronising(function: Callable[..., Any]) -> Callable[..., Any]:
    """For what brings a result to the host."""

    @functools.wraps(function)
    def call(*arguments: object, **options: object) -> Any:
        current_stream().synchronize()
        return function(*arguments, **options)

    return call


def handle_of(stream: Any) -> int:
    protocol = getattr(stream, "__cuda_stream__", None)
    handle = protocol()[1] if callable(protocol) else getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    return int(handle) if hasattr(handle, "__int__") else 0


def pose_stream(handle: int) -> None:
    driver().tileverify_pose_stream(ctypes.c_void_p(handle), *map(ctypes.c_uint32, (TALLY.work, TALLY.waits)))


@contextlib.contextmanager
def launching_on(stream: object, function: object, libraries: set[str]) -> Iterator[None]:
    """`libraries` made its arrays. Unless their operations are counted, some are taken to lie on both sides."""
    handle = handle_of(stream)
    TALLY.has_blocking_stream |= handle != 0 and handle % 2 == 0
    if libraries and not TALLY.is_wanted and (handle or may_overlap_launches(function)):
        TALLY.want()
    if (libraries or TALLY.mode) and not (TALLY.watch() and libraries <= {"torch"}):
        TALLY.count()
    pose_stream(handle)
    try:
        yield
    finally:
        if libraries - ({"torch"} if TALLY.mode else set()):
            TALLY.count()
        pose_stream(0)
