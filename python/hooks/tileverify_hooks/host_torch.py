"""For --no-gpu: PyTorch reports one GPU, and keeps on the CPU whatever a program puts there."""

import contextlib
import ctypes
import functools
import importlib
import sys
from collections.abc import Callable
from typing import Any

from tileverify_hooks.host_device import CAPABILITY, PROPERTIES, Event, Stream
from tileverify_hooks.host_numpy import LARGEST_MARKED, UNINITIALISED_BYTE

ANSWERS = {
    "is_available": True,
    "is_bf16_supported": True,
    "is_current_stream_capturing": False,
    "device_count": 1,
    "current_device": 0,
    "get_device_name": PROPERTIES.name,
    "get_device_capability": CAPABILITY,
    "get_device_properties": PROPERTIES,
    "mem_get_info": (PROPERTIES.total_memory, PROPERTIES.total_memory),
    "current_stream": Stream(),
    "default_stream": Stream(),
    "stream": contextlib.nullcontext(),
    "device": contextlib.nullcontext(),
    "set_device": None,
    "synchronize": None,
    "empty_cache": None,
}


def is_asked_by_torch() -> bool:
    """PyTorch itself must go on seeing the truth."""
    return str(sys._getframe(2).f_globals.get("__name__")).partition(".")[0] == "torch"


def answering(answer: object, truth: Callable[..., object]) -> Callable[..., object]:
    @functools.wraps(truth, updated=())
    def ask(*arguments: object, **options: object) -> object:
        return truth(*arguments, **options) if is_asked_by_torch() else answer

    return ask


def posing_unless_meta(answer: object, truth: Callable[..., object]) -> property:
    def ask(tensor: Any) -> object:
        return truth(tensor) if is_asked_by_torch() or tensor.is_meta else answer

    return property(ask)


def names_a_gpu(value: object) -> bool:
    return isinstance(value, str | sys.modules["torch"].device) and str(value).startswith("cuda")


def mark_uninitialised(tensor: Any) -> None:
    """A tensor of a subclass, such as a fake one, may have no memory."""
    torch = sys.modules["torch"]
    if type(tensor) is not torch.Tensor or tensor.is_meta or tensor.layout != torch.strided:
        return
    if tensor.dtype in (torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64, torch.uint32, torch.uint64):
        with contextlib.suppress(RuntimeError):  # under `vmap` there is no storage
            storage = tensor.untyped_storage()
            if 0 < storage.nbytes() <= LARGEST_MARKED:
                ctypes.memset(storage.data_ptr(), UNINITIALISED_BYTE, storage.nbytes())


def on_cpu(function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def call(*arguments: object, **options: object) -> Any:
        options.pop("pin_memory", None)
        if names_a_gpu(options.get("device")) or type(options.get("device")) is int:
            options["device"] = "cpu"
        if function.__name__ == "to" and len(arguments) > 1 and type(arguments[1]) is int:
            arguments = (arguments[0], "cpu", *arguments[2:])
        result = function(*("cpu" if names_a_gpu(value) else value for value in arguments), **options)
        if "empty" in function.__name__ and "out" not in options:
            mark_uninitialised(result)
        return result

    return call


def pose_as_cuda(torch: Any) -> None:
    devices = importlib.import_module("torch.utils._device")
    constructors = devices._device_constructors()
    for name, function in list(vars(torch).items()):
        if name.endswith("_like") or any(function is constructor for constructor in constructors):
            setattr(torch, name, on_cpu(function))
    devices.DeviceContext.__init__ = on_cpu(devices.DeviceContext.__init__)

    tensor = torch.Tensor
    for name in ["to", *(name for name in dir(tensor) if name.startswith("new_"))]:
        setattr(tensor, name, on_cpu(getattr(tensor, name)))
    tensor.cuda = tensor.pin_memory = lambda self, *_arguments, **_options: self
    tensor.is_cuda = posing_unless_meta(True, tensor.is_cuda.__get__)
    tensor.device = posing_unless_meta(torch.device("cuda", 0), tensor.device.__get__)

    class Generator(torch.Generator):  # type: ignore[misc]
        def __new__(cls, device: object = None) -> Any:
            return super().__new__(cls)

    torch.Generator = Generator
    for name, answer in ANSWERS.items():
        setattr(torch.cuda, name, answering(answer, getattr(torch.cuda, name)))
    torch.cuda.Stream, torch.cuda.Event = Stream, Event
