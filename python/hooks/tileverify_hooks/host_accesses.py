"""For --no-gpu: tells the recorder which tensors PyTorch's own operations use, and on which stream."""

import ctypes
import os
import re
import sys
import traceback
from collections.abc import Callable, Iterator
from typing import Any

from tileverify_hooks.buffers import serial_of
from tileverify_hooks.host_operations import FRAMEWORKS
from tileverify_hooks.host_streams import current_stream, driver
from tileverify_hooks.triton_launches import MAX_RANK, RawTensor, axes_of

READS_ONLY_SIZES = re.compile(r"new_\w+|\w+_like")
COPIES = ("copy_", "_to_copy")


class RawAccess(ctypes.Structure):
    """A TvRawAccess of shims/protocol.h."""

    _fields_ = (
        ("address", ctypes.c_uint64),
        ("serial", ctypes.c_uint64),
        ("element_bytes", ctypes.c_uint32),
        ("is_written", ctypes.c_uint32),
        ("elements", RawTensor),
    )


def tensors_in(value: object) -> Iterator[Any]:
    if isinstance(value, sys.modules["torch"].Tensor):
        yield value
    elif isinstance(value, list | tuple):
        for item in value:
            yield from tensors_in(item)


def access_of(tensor: Any, is_written: bool) -> RawAccess | None:
    axes = axes_of(tensor)
    if not tensor.numel() or len(axes) > MAX_RANK or tensor.element_size() > ctypes.sizeof(ctypes.c_uint64):
        return None
    elements = RawTensor(0, len(axes), *zip(*axes, strict=True))
    return RawAccess(
        tensor.data_ptr(), serial_of(tensor.untyped_storage()), tensor.element_size(), is_written, elements
    )


def callers_line() -> str:
    """It goes into a file that is committed, so it has no folder."""
    for frame, line in traceback.walk_stack(sys._getframe()):
        if not f"{frame.f_globals.get('__name__')}.".startswith(FRAMEWORKS):
            return re.sub(r"[^\w.]", "_", os.path.basename(frame.f_code.co_filename), flags=re.ASCII) + f":{line}"
    return ""


def tell(name: str, accesses: list[RawAccess], may_wait: bool) -> None:
    raw, stream = (RawAccess * len(accesses))(*accesses), ctypes.c_void_p(current_stream().ptr)
    driver().tileverify_note_work(name.encode(), callers_line().encode(), raw, len(raw), may_wait, stream)


def may_have_waited() -> None:
    tell("", [], True)


def tell_operation(
    is_on_gpu: Callable[[Any], bool], operation: Any, arguments: Any, options: Any, result: object, may_wait: bool
) -> None:
    if not hasattr(operation, "_schema"):
        may_have_waited()
        return
    name, formals = operation.overloadpacket.__name__, operation._schema.arguments
    given = dict(zip((formal.name for formal in formals), arguments, strict=False)) | options
    uses = [
        (tensor, bool(formal.alias_info and formal.alias_info.is_write))
        for formal in ([] if READS_ONLY_SIZES.fullmatch(name) else formals)
        for tensor in tensors_in(given.get(formal.name))
    ]
    uses += [(tensor, True) for tensor in tensors_in(result) if all(tensor is not other for other, _ in uses)]
    if name in COPIES:
        may_wait = not given.get("non_blocking") and not all(is_on_gpu(tensor) for tensor, _ in uses)
    accesses = [access for tensor, writes in uses if is_on_gpu(tensor) and (access := access_of(tensor, writes))]
    if accesses:
        tell(name, accesses, may_wait)
