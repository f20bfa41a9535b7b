"""Reads what an array will hold when a launch on a stream starts."""

import ctypes
import functools

from tileverify.guarding.errors import GuardError

MOST_BYTES = 1 << 28


@functools.cache
def driver() -> ctypes.CDLL:
    return ctypes.CDLL("libcuda.so.1")


def call(name: str, *arguments: object) -> None:
    if status := driver()[name](*arguments):
        raise GuardError(f"its contents could not be read: {name} gave the error {status}")


def read(address: int, length: int, stream: int | None) -> bytes:
    """With no stream, all the GPU's work is waited for."""
    handle, is_capturing = ctypes.c_void_p(stream), ctypes.c_int()
    if length > MOST_BYTES:
        raise GuardError(f"its contents are not read, as an array has over {MOST_BYTES >> 20} MiB")
    if stream is None:
        call("cuCtxSynchronize")
    call("cuStreamIsCapturing", handle, ctypes.byref(is_capturing))
    if is_capturing.value:
        raise GuardError("its contents cannot be read while a graph is captured")
    copy = ctypes.create_string_buffer(length)
    call("cuMemcpyDtoHAsync_v2", copy, ctypes.c_uint64(address), ctypes.c_size_t(length), handle)
    call("cuStreamSynchronize", handle)
    return copy.raw
