"""For --no-gpu: cuTile's own launcher still derives the specialisation, from host arrays that pose as device arrays."""

import copy
import ctypes
import dataclasses
import functools
import sys
from collections.abc import Callable
from typing import Any

from tileverify_hooks import POSE
from tileverify_hooks.buffers import with_buffers
from tileverify_hooks.host_streams import launching_on

LAUNCHERS = ("launch", "_benchmark", "_export_ipc_benchmark_payload")
DLPACK_CUDA = 2

capsule_contents = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class TensorHead(ctypes.Structure):
    _fields_ = (("data", ctypes.c_void_p), ("device_type", ctypes.c_int32))


class PosingExporter:
    def __init__(self, export: Callable[[], object]) -> None:
        self.export = export

    def __dlpack_device__(self) -> tuple[int, int]:
        return DLPACK_CUDA, 0

    def __dlpack__(self, **_options: object) -> object:
        capsule = self.export()
        TensorHead.from_address(capsule_contents(capsule, b"dltensor")).device_type = DLPACK_CUDA
        return capsule


class PosingArray:
    def __init__(self, array: Any) -> None:
        self.array = array
        self.__cuda_array_interface__ = array.__array_interface__


def posing(value: Any) -> Any:
    torch, numpy = sys.modules.get("torch"), sys.modules.get("numpy")
    if torch and isinstance(value, torch.Tensor) and not value.is_meta:
        return PosingExporter(functools.partial(torch.utils.dlpack.to_dlpack, value.detach()))
    if numpy and isinstance(value, numpy.ndarray):
        return PosingArray(value)
    if type(value) in (list, tuple):
        return type(value)(map(posing, value))
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        value = copy.copy(value)
        for field in dataclasses.fields(value):
            object.__setattr__(value, field.name, posing(getattr(value, field.name)))
    return value


def libraries_of(value: Any) -> set[str]:
    """Those whose own operations would run on the GPU."""
    if type(value) in (list, tuple):
        return {library for item in value for library in libraries_of(item)}
    if isinstance(value, getattr(sys.modules.get("torch"), "Tensor", ())):
        return {"torch"}
    return {"other"} if hasattr(value, "data_ptr") or hasattr(type(value), "__cuda_array_interface__") else set()


def with_posing_arrays(launcher: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(launcher)
    def launch(stream: object, grid: object, kernel: object, arguments: object, /, *more: Any, **options: Any) -> Any:
        with launching_on(stream, getattr(kernel, "_pyfunc", None), libraries_of(arguments)):
            return launcher(0, grid, kernel, posing(arguments), *more, **options)

    return launch


def with_posing_examples(derive: Callable[..., Any]) -> Callable[..., Any]:
    """Behind `KernelSignature.from_kernel_args`."""

    @functools.wraps(derive)
    def constraints(kernel: object, arguments: object, /, *more: Any) -> Any:
        return derive(kernel, posing(arguments), *more)

    return constraints


def accept_host_arrays(module: Any) -> None:
    for name in LAUNCHERS:
        if name == "launch" or hasattr(module, name):
            launcher = getattr(module, name)
            setattr(module, name, with_buffers(with_posing_arrays(launcher) if POSE else launcher))
    if POSE and (derive := getattr(module, "get_parameter_constraints_from_pyargs", None)):
        module.get_parameter_constraints_from_pyargs = with_posing_examples(derive)
