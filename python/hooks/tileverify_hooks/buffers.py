"""Tells the recorder which arguments of a launch are views of one buffer. Addresses alone do not show that."""

import contextlib
import ctypes
import dataclasses
import functools
import itertools
import sys
import weakref
from collections.abc import Callable, Iterator
from typing import Any

from tileverify_hooks import FOLDER

NEXT_SERIAL = itertools.count(1)
SERIALS: dict[int, int] = {}


@functools.cache
def recorder() -> Callable[..., int] | None:
    """There is none on a machine with no driver."""
    if not (FOLDER / "lib/libtileverify-driver.so").exists():
        return None
    return getattr(ctypes.CDLL("libcuda.so.1"), "tileverify_note_buffers", None)


def serial_of(owner: object) -> int:
    if id(owner) not in SERIALS:
        weakref.finalize(owner, SERIALS.pop, id(owner), None)
        SERIALS[id(owner)] = next(NEXT_SERIAL)
    return SERIALS[id(owner)]


def buffers_of(value: Any) -> Iterator[tuple[int, int, int]]:
    """Each is a TvRawBuffer of shims/protocol.h."""
    torch, numpy, cupy = map(sys.modules.get, ("torch", "numpy", "cupy"))
    if torch and isinstance(value, torch.Tensor):
        if type(value) in (torch.Tensor, torch.nn.Parameter) and value.layout == torch.strided:
            storage = value.untyped_storage()
            yield storage.data_ptr(), storage.nbytes(), serial_of(storage)
    elif numpy and isinstance(value, numpy.ndarray):
        base = value
        while (base := getattr(base, "base", None)) is not None:
            value = base if isinstance(base, numpy.ndarray) else value
        if value.flags.forc:
            yield value.__array_interface__["data"][0], value.nbytes, serial_of(value)
    elif cupy and isinstance(value, cupy.ndarray):
        yield value.data.mem.ptr, value.data.mem.size, serial_of(value if value.base is None else value.base)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from buffers_of(item)
    elif dataclasses.is_dataclass(value) and not isinstance(value, type):
        yield from buffers_of([getattr(value, field.name) for field in dataclasses.fields(value)])


@contextlib.contextmanager
def noted_buffers(arguments: object) -> Iterator[None]:
    note = recorder() or (lambda *_arguments: 0)
    buffers = dict.fromkeys(buffers_of(arguments))
    words = (ctypes.c_uint64 * (3 * len(buffers)))(*itertools.chain.from_iterable(buffers))
    note(words, len(buffers))
    try:
        yield
    finally:
        note(None, 0)


def with_buffers(launcher: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(launcher)
    def launch(stream: object, grid: object, kernel: object, arguments: object, /, *more: Any, **options: Any) -> Any:
        with noted_buffers(arguments):
            return launcher(stream, grid, kernel, arguments, *more, **options)

    return launch
