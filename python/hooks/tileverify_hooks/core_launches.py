"""Tells the recorder of the tensors behind the addresses that a program gives to `cuda.core.launch`."""

import contextlib
import ctypes
import functools
import itertools
import numbers
import sys
from types import ModuleType
from typing import Any

from tileverify_hooks import buffers
from tileverify_hooks.triton_launches import RawTensor, axes_of, recorder

MAX_ADDRESSES = 4096

# The axes and the buffer of the last tensor that was asked for each address.
TENSORS: dict[int, tuple[list[tuple[int, int]], tuple[int, int, int]]] = {}


def watch_addresses(_module: ModuleType) -> None:
    """Once the program has both PyTorch and `cuda.core`."""
    tensor_class = getattr(sys.modules.get("torch"), "Tensor", None)
    if not tensor_class or "cuda.core" not in sys.modules or hasattr(tensor_class.data_ptr, "is_watched"):
        return
    ask = tensor_class.data_ptr

    @functools.wraps(ask)
    def data_ptr(tensor: Any) -> Any:
        address = ask(tensor)
        with contextlib.suppress(RuntimeError):  # it has no storage
            for buffer in buffers.buffers_of(tensor) if type(address) is int and address else ():
                TENSORS.pop(next(iter(TENSORS)) if len(TENSORS) == MAX_ADDRESSES else address, None)
                TENSORS[address] = axes_of(tensor), buffer
        return address

    vars(data_ptr)["is_watched"] = True
    tensor_class.data_ptr = data_ptr


def watch_launches(module: ModuleType) -> None:
    if not (launcher := getattr(module, "launch", None)) or not (note_buffers := buffers.recorder()):
        return

    @functools.wraps(launcher)
    def launch(stream: Any, config: Any, kernel: Any, *arguments: Any) -> Any:
        given = [TENSORS.get(int(each)) if isinstance(each, numbers.Integral) else None for each in arguments]
        known = {slot: each for slot, each in enumerate(given) if each}
        tensors = [RawTensor(slot, len(axes), *zip(*axes, strict=True)) for slot, (axes, _) in known.items()]
        words = list(itertools.chain.from_iterable({buffer for _, buffer in known.values()}))
        raw_tensors, raw_buffers = (RawTensor * len(tensors))(*tensors), (ctypes.c_uint64 * len(words))(*words)
        recorder().tileverify_note_tensors(raw_tensors, len(tensors))
        note_buffers(raw_buffers, len(words) // 3)
        try:
            return launcher(stream, config, kernel, *arguments)
        finally:
            recorder().tileverify_note_tensors(None, 0)
            note_buffers(None, 0)

    vars(module)["launch"] = launch
