"""For --no-gpu: PyTorch reports one GPU, and keeps on the CPU whatever a program puts there."""

import contextlib
import ctypes
import functools
import importlib
import sys
import weakref
from collections.abc import Callable
from typing import Any

from tileverify_hooks.host_accesses import may_have_waited, tell_operation
from tileverify_hooks.host_device import CAPABILITY, PROPERTIES
from tileverify_hooks.host_numpy import LARGEST_MARKED, UNINITIALISED_BYTE
from tileverify_hooks.host_operations import TALLY
from tileverify_hooks.host_streams import Event, Stream, current_stream, synchronising, synchronize

# The storages that are known to be the host's. Any other counts as the GPU's.
ON_HOST: weakref.WeakSet[Any] = weakref.WeakSet()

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
    "default_stream": Stream.null,
    "device": contextlib.nullcontext(),
    "set_device": None,
    "empty_cache": None,
}
ACTIONS: dict[str, Callable[..., object]] = {
    "current_stream": current_stream,
    "stream": lambda stream: stream if isinstance(stream, Stream) else contextlib.nullcontext(),
    "set_stream": lambda stream: stream.use(),
    "synchronize": synchronize,
}


def is_asked_by_torch() -> bool:
    """PyTorch itself must go on seeing the truth."""
    return str(sys._getframe(2).f_globals.get("__name__")).partition(".")[0] == "torch"


def answering(answer: object, truth: Callable[..., object]) -> Callable[..., object]:
    @functools.wraps(truth, updated=())
    def ask(*arguments: object, **options: object) -> object:
        return truth(*arguments, **options) if is_asked_by_torch() else answer

    return ask


def acting(action: Callable[..., object], truth: Callable[..., object]) -> Callable[..., object]:
    @functools.wraps(truth, updated=())
    def act(*arguments: object, **options: object) -> object:
        return (truth if is_asked_by_torch() else action)(*arguments, **options)

    return act


def follow_host_copies(tensor: Any) -> None:
    """Only where launches may run at once does it matter that these wait for the current one."""
    for name in ("cpu", "item", "tolist"):
        setattr(tensor, name, synchronising(getattr(tensor, name)))


def posing_unless_meta(answer: object, truth: Callable[..., object]) -> property:
    def ask(tensor: Any) -> object:
        return truth(tensor) if is_asked_by_torch() or tensor.is_meta else answer

    return property(ask)


def names_a_gpu(value: object) -> bool:
    return isinstance(value, str | sys.modules["torch"].device) and str(value).startswith("cuda")


def storage_of(tensor: Any) -> Any:
    """None for a tensor that has no memory: a fake one, or one under `vmap`."""
    torch = sys.modules["torch"]
    if type(tensor) in (torch.Tensor, torch.nn.Parameter) and not tensor.is_meta:
        with contextlib.suppress(RuntimeError):
            return tensor.untyped_storage()
    return None


def mark_uninitialised(tensor: Any) -> None:
    storage = storage_of(tensor)
    if storage is not None and "int" in str(tensor.dtype) and 0 < storage.nbytes() <= LARGEST_MARKED:
        ctypes.memset(storage.data_ptr(), UNINITIALISED_BYTE, storage.nbytes())


def place_on_host(tensor: Any) -> Any:
    if (storage := storage_of(tensor)) is not None:
        ON_HOST.add(storage)
    return tensor


def is_on_gpu(tensor: Any) -> bool:
    storage = storage_of(tensor)
    return storage is not None and storage not in ON_HOST


def moved(tensor: Any, to_gpu: bool) -> Any:
    """A kernel that works in place must leave the copy on the other side alone."""
    storage = storage_of(tensor)
    if storage is None or (storage in ON_HOST) != to_gpu:
        return tensor
    return tensor.clone() if to_gpu else place_on_host(tensor.clone())


def on_cpu(function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def call(*arguments: object, **options: object) -> Any:
        options.pop("pin_memory", None)
        if names_a_gpu(options.get("device")) or type(options.get("device")) is int:
            options["device"] = "cpu"
        result = function(*("cpu" if names_a_gpu(value) else value for value in arguments), **options)
        if "empty" in function.__name__ and "out" not in options:
            mark_uninitialised(result)
        return result

    return call


def constructing(function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def construct(*arguments: object, **options: object) -> Any:
        torch = sys.modules["torch"]
        result = function(*arguments, **options)
        takes_tensor = any(isinstance(value, torch.Tensor) for value in (*arguments, *options.values()))
        has_default_device = torch._C._len_torch_function_stack() > 0
        device = options.get("device")
        is_on_host = not has_default_device if device is None else str(device) == "cpu"
        return place_on_host(result) if is_on_host and not takes_tensor else result

    return construct


def moving(convert: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(convert)
    def to(tensor: Any, *arguments: object, **options: object) -> Any:
        if arguments and type(arguments[0]) is int:
            arguments = ("cuda", *arguments[1:])
        device = options.get("device", arguments[0] if arguments else None)
        to_gpu = names_a_gpu(device) or type(device) is int
        result = convert(tensor, *arguments, **options)
        if to_gpu or not isinstance(device, sys.modules["torch"].dtype | None):
            TALLY.count()
        if to_gpu or (isinstance(device, str | sys.modules["torch"].device) and str(device) == "cpu"):
            result = moved(result, to_gpu) if result is tensor else result if to_gpu else place_on_host(result)
            if result is not tensor and TALLY.mode and not options.get("non_blocking"):
                may_have_waited()
        return result

    return to


def pose_as_cuda(torch: Any) -> None:
    devices = importlib.import_module("torch.utils._device")
    constructors = devices._device_constructors()
    for name, function in list(vars(torch).items()):
        if name.endswith("_like") or any(function is constructor for constructor in constructors):
            setattr(torch, name, constructing(on_cpu(function)))
    torch.from_numpy = constructing(torch.from_numpy)
    devices.DeviceContext.__init__ = on_cpu(devices.DeviceContext.__init__)

    tensor = torch.Tensor
    for name in ["to", *(name for name in dir(tensor) if name.startswith("new_"))]:
        setattr(tensor, name, on_cpu(getattr(tensor, name)))
    tensor.to = moving(tensor.to)
    tensor.cuda = lambda self, *_arguments, non_blocking=False, **_options: self.to("cuda", non_blocking=non_blocking)
    tensor.cpu = lambda self, **options: self.to("cpu", **options)
    tensor.pin_memory = lambda self, *_arguments, **_options: self
    tensor.is_cuda = posing_unless_meta(True, tensor.is_cuda.__get__)
    tensor.device = posing_unless_meta(torch.device("cuda", 0), tensor.device.__get__)

    class Generator(torch.Generator):  # type: ignore[misc]
        def __new__(cls, device: object = None) -> Any:
            return super().__new__(cls)

    torch.Generator = Generator
    for name, answer in ANSWERS.items():
        setattr(torch.cuda, name, answering(answer, getattr(torch.cuda, name)))
    for name, action in ACTIONS.items():
        setattr(torch.cuda, name, acting(action, getattr(torch.cuda, name)))
    TALLY.on_first_use.append(lambda: follow_host_copies(tensor))
    TALLY.on_operation.append(functools.partial(tell_operation, is_on_gpu))
    tensor.record_stream = lambda _self, _stream: None
    torch.cuda.Stream, torch.cuda.Event = Stream, Event
