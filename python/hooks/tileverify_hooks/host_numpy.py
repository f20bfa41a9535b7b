"""For --no-gpu: marks integers that were never written, so that capture derives nothing from them."""

import functools
from collections.abc import Callable
from typing import Any

# As in shims/protocol.h.
UNINITIALISED_BYTE = 0xA5

# In bytes. Past this, marking would use memory that a program may only reserve.
LARGEST_MARKED = 1 << 29


def mark(bits: int, is_signed: bool) -> int:
    return int.from_bytes(bytes([UNINITIALISED_BYTE]) * (bits // 8), signed=is_signed, byteorder="little")


def marking(allocate: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(allocate)
    def empty(*arguments: object, **options: object) -> Any:
        array = allocate(*arguments, **options)
        if type(array).__module__ == "numpy" and array.dtype.kind in "iu" and array.nbytes <= LARGEST_MARKED:
            array.fill(mark(8 * array.itemsize, array.dtype.kind == "i"))
        return array

    return empty


def mark_empty(numpy: Any) -> None:
    numpy.empty, numpy.empty_like = marking(numpy.empty), marking(numpy.empty_like)
