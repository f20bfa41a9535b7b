"""For --no-gpu: PyTorch reports one GPU, and keeps on the CPU whatever a program puts there."""

import contextlib
import functools
import importlib
import sys
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from tileverify_hooks import POSE

CAPABILITY = divmod(int(POSE.removeprefix("sm_")), 10)

# As in shims/stand_in.c.
PROPERTIES = SimpleNamespace(
    name="tileverify stand-in",
    major=CAPABILITY[0],
    minor=CAPABILITY[1],
    multi_processor_count=132,
    max_threads_per_multi_processor=2048,
    warp_size=32,
    total_memory=80 << 30,
    L2_cache_size=50 << 20,
    shared_memory_per_block_optin=227 << 10,
)


class Stream:
    cuda_stream = 0

    def __init__(self, *_arguments: object, **_options: object) -> None:
        pass

    def wait(self, *_arguments: object) -> None:
        pass

    synchronize = wait_stream = wait_event = record = wait

    def query(self) -> bool:
        return True

    def __enter__(self) -> "Stream":
        return self

    def __exit__(self, *_error: object) -> None:
        pass


class Event(Stream):
    def elapsed_time(self, _end: "Event") -> float:
        return 0.01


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


def on_cpu(function: Callable[..., Any]) -> Callable[..., Any]:
    def moved(value: object) -> object:
        names_a_gpu = isinstance(value, str | sys.modules["torch"].device) and str(value).startswith("cuda")
        return "cpu" if names_a_gpu else value

    @functools.wraps(function)
    def call(*arguments: object, **options: object) -> Any:
        options.pop("pin_memory", None)
        if "device" in options:
            options["device"] = "cpu"
        if function.__name__ == "to" and len(arguments) > 1 and type(arguments[1]) is int:
            arguments = (arguments[0], "cpu", *arguments[2:])
        return function(*map(moved, arguments), **options)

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
    tensor.is_cuda = property(answering(True, tensor.is_cuda.__get__))
    tensor.device = property(answering(torch.device("cuda", 0), tensor.device.__get__))

    class Generator(torch.Generator):  # type: ignore[misc]
        def __new__(cls, device: object = None) -> Any:
            return super().__new__(cls)

    torch.Generator = Generator
    for name, answer in ANSWERS.items():
        setattr(torch.cuda, name, answering(answer, getattr(torch.cuda, name)))
    torch.cuda.Stream, torch.cuda.Event = Stream, Event
