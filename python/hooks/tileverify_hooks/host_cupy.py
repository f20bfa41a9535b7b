"""For --no-gpu: where CuPy is installed, `import cupy` gives NumPy under CuPy's names."""

import functools
import importlib
import importlib.abc
import importlib.machinery
import sys
from collections.abc import Sequence
from types import ModuleType, SimpleNamespace
from typing import Any

from tileverify_hooks import POSE
from tileverify_hooks.host_device import PROPERTIES
from tileverify_hooks.host_streams import HANDLES, Event, Stream, current_stream, synchronising, synchronize

MIRRORED = ("cupy", "cupy.fft", "cupy.linalg", "cupy.random", "cupy.testing")


class OwnStream(Stream):
    def __init__(self, null: bool = False, non_blocking: bool = False, *_arguments: object, **_options: object) -> None:
        super().__init__(handle=0 if null else next(HANDLES) + non_blocking)


class ExternalStream(Stream):
    def __init__(self, ptr: int, *_arguments: object, **_options: object) -> None:
        super().__init__(handle=ptr)


class Device:
    id = 0
    compute_capability = POSE.removeprefix("sm_")
    attributes = {"MultiProcessorCount": PROPERTIES.multi_processor_count}  # noqa: RUF012
    mem_info = (PROPERTIES.total_memory, PROPERTIES.total_memory)
    synchronize = synchronize

    def __init__(self, *_arguments: object, **_options: object) -> None:
        pass

    def use(self) -> "Device":
        return self

    __enter__ = use

    def __exit__(self, *_error: object) -> None:
        pass


@functools.cache
def array_class() -> Any:
    numpy = importlib.import_module("numpy")

    class ndarray(numpy.ndarray):  # type: ignore[misc,name-defined]
        device = Device()

        def __getitem__(self, index: object) -> Any:
            return on_device(super().__getitem__(index))

        def __repr__(self) -> str:
            return repr(self.get())

        def __str__(self) -> str:
            return str(self.get())

        def get(self, *_arguments: object, **_options: object) -> Any:
            current_stream().synchronize()
            return numpy.array(self)

        def set(self, contents: object, *_arguments: object, **_options: object) -> None:
            self[...] = contents

        @property
        def data(self) -> SimpleNamespace:
            return SimpleNamespace(ptr=self.__array_interface__["data"][0])

        @property
        def __cuda_array_interface__(self) -> Any:
            return self.__array_interface__

    return ndarray


def on_device(value: Any, dtype: object = None) -> Any:
    """CuPy has arrays where NumPy has scalars."""
    numpy = importlib.import_module("numpy")
    if isinstance(value, numpy.ndarray | numpy.generic):
        return numpy.asarray(value, dtype).view(array_class())
    if isinstance(value, numpy.random.Generator | numpy.random.RandomState):
        return Mirror("generator", value)
    return type(value)(map(on_device, value)) if type(value) in (list, tuple) else value


class Mirror(ModuleType):
    def __init__(self, name: str, original: object) -> None:
        super().__init__(name)
        self._original = original

    def __getattr__(self, name: str) -> Any:
        if f"{self.__name__}.{name}" in MIRRORED:
            return importlib.import_module(f"{self.__name__}.{name}")
        if name.startswith("__"):
            raise AttributeError(name)
        member = getattr(self._original, name)
        if not callable(member) or isinstance(member, type):
            return member

        def call(*arguments: object, **options: object) -> Any:
            # CuPy's random functions all take a type.
            dtype = options.pop("dtype", None) if self.__name__ in ("cupy.random", "generator") else None
            return on_device(member(*arguments, **options), dtype)

        return call


def to_device(value: Any, dtype: object = None, order: str = "K", **_options: object) -> Any:
    """An array of the host's is copied."""
    numpy = importlib.import_module("numpy")
    return on_device((numpy.asarray if isinstance(value, array_class()) else numpy.array)(value, dtype, order=order))


def own_members(name: str) -> dict[str, Any]:
    if name == "cupy":
        pool = SimpleNamespace(free_all_blocks=lambda: None)
        return {
            "__version__": "13.0.0",
            "ndarray": array_class(),
            "cuda": importlib.import_module("cupy.cuda"),
            "asarray": to_device,
            "asnumpy": synchronising(lambda value, *_rest, **_options: importlib.import_module("numpy").array(value)),
            "is_available": lambda: True,
            "get_default_memory_pool": lambda: pool,
        }
    if name == "cupy.cuda":
        return {
            "Device": Device,
            "Event": Event,
            "Stream": OwnStream,
            "ExternalStream": ExternalStream,
            "get_current_stream": current_stream,
            "get_elapsed_time": Event.elapsed_time,
            "is_available": lambda: True,
            "runtime": importlib.import_module("cupy.cuda.runtime"),
        }
    if name == "cupy.cuda.runtime":
        properties = {
            "name": PROPERTIES.name.encode(),
            "major": PROPERTIES.major,
            "minor": PROPERTIES.minor,
            "multiProcessorCount": PROPERTIES.multi_processor_count,
        }
        return {
            "getDeviceCount": lambda: 1,
            "getDevice": lambda: 0,
            "getDeviceProperties": lambda _device: properties,
            "deviceSynchronize": synchronize,
        }
    return {}


class Finder(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if name not in (*MIRRORED, "cupy.cuda", "cupy.cuda.runtime"):
            return None
        is_installed = name != "cupy" or importlib.machinery.PathFinder.find_spec(name, path, target)
        return importlib.machinery.ModuleSpec(name, self, is_package=True) if is_installed else None

    def create_module(self, spec: importlib.machinery.ModuleSpec) -> ModuleType | None:
        if spec.name not in MIRRORED:
            return None
        return Mirror(spec.name, importlib.import_module(spec.name.replace("cupy", "numpy")))

    def exec_module(self, module: ModuleType) -> None:
        vars(module).update(own_members(module.__name__))


def install() -> None:
    sys.meta_path.insert(0, Finder())
