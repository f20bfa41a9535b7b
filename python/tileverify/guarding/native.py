"""The library of shims/guard/, which knows a launch again faster than Python can read its arguments."""

import ctypes
import functools
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

CLOSE_ON_EXEC = 1
TORCH_FUNCTIONS = (
    *("get_data_ptr", "get_dim", "get_sizes", "get_strides", "get_dtype"),
    *("get_storage_offset", "get_storage_size", "dtype_element_size"),
)

library: Any = None
_kept: list[object] = []  # what the library points to


class KeySlot(ctypes.Structure):
    _fields_ = (
        ("mask", ctypes.c_uint64),
        *((name, ctypes.c_uint32) for name in ("bytes", "element_bytes", "rank", "argument")),
    )


class KeyPlan(ctypes.Structure):
    _fields_ = (("slots", ctypes.POINTER(KeySlot)), ("slot_count", ctypes.c_uint32), ("is_current", ctypes.c_bool))


class TorchInterface(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.py_object) for name in ("tensor_type", "cdata_name")),
        *((name, ctypes.c_void_p) for name in TORCH_FUNCTIONS),
    )


def load(image: bytes) -> None:
    """The descriptor stays open, since the loader would take another file of that name for this one."""
    global library
    if library is None:
        descriptor = ctypes.CDLL(None).memfd_create(b"tileverify-guard", CLOSE_ON_EXEC)  # conda's `os` lacks it
        with open(descriptor, "wb", closefd=False) as file:
            file.write(image)
        library = ctypes.PyDLL(f"/proc/self/fd/{descriptor}")


def address_of(function: Any) -> int:
    _kept.append(function)
    return ctypes.cast(function, ctypes.c_void_p).value or 0


def new_plan(slots: Sequence[dict[str, int]], positions: Sequence[int]) -> KeyPlan:
    items = [KeySlot(**slot, argument=at) for slot, at in zip(slots, positions or [0] * len(slots), strict=True)]
    plan = KeyPlan((KeySlot * len(items))(*items), len(items), True)
    _kept.append(plan)
    return plan


def retire_plans() -> None:
    for plan in _kept:
        if isinstance(plan, KeyPlan):
            plan.is_current = False


def triton_functions() -> list[Any]:
    """`is_known` and `remember`."""
    functions = (ctypes.py_object * 2)()
    library.tileverify_guard_functions(functions)
    return list(functions)


@functools.cache
def introduce_torch() -> None:
    """With a PyTorch that lacks one of the functions, no launch is known again."""
    torch = sys.modules["torch"]
    try:
        core = ctypes.CDLL(str(Path(torch.__file__ or "").with_name("lib") / "libtorch_cpu.so"), mode=os.RTLD_NOLOAD)
        functions = [address_of(core[f"aoti_torch_{name}"]) for name in TORCH_FUNCTIONS]
    except (OSError, AttributeError):
        return
    interface = TorchInterface(torch.Tensor, sys.intern("_cdata"), *functions)
    _kept.append(interface)
    library.tileverify_guard_torch(ctypes.byref(interface))
