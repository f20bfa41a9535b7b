"""Notes the C++ kernels that the program launches with `cuda.core`. They have mangled names and no threads."""

import functools
import importlib
import math
import numbers
import re
import sys
from collections import defaultdict
from dataclasses import dataclass
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

from tileverify_trace import recorder

MAX_TRIED = 1 << 16


@dataclass
class Kernel:
    """What the tracer's process cannot ask of the driver."""

    handle: Any  # kept, so that no other object gets its id
    name: str
    function: FunctionType  # with its name, in the module that launches it
    language = "cpp"


KERNELS: dict[int, Kernel] = {}  # by the id of the handle
ANSWERS: dict[str, Any] = {}
SPELLERS: set[CodeType] = set()  # the nearest callers of the launching modules

# An autotuner gives all its candidates the same arguments. By those, each kernel's id and grid.
TRIED: dict[tuple[Any, ...], dict[int, tuple[int, ...]]] = defaultdict(dict)


def _bare_name(mangled: str) -> str:
    name, rest = mangled, mangled.removeprefix("_Z")
    while (length := re.match(r"N?L?(\d+)", rest)) and (name is mangled or mangled.startswith("_ZN")):
        end = length.end() + int(length[1])
        name, rest = rest[length.end() : end], rest[end:]
    return name


def _note(handle: Any, names: dict[str, Any]) -> None:
    driver, core = importlib.import_module("cuda.bindings.driver"), sys.modules["cuda.core"]
    name = (driver.cuKernelGetName(handle.handle)[1] or b"").decode()
    if name.startswith("_Z") and "_GLOBAL__N" not in name:
        function = FunctionType((lambda: None).__code__, names, _bare_name(name))
        kernel = KERNELS[id(handle)] = Kernel(handle, name, function)
        recorder.record.compiled.append((function, kernel))
        device = core.Device()
        ANSWERS.update(context=driver.cuCtxGetCurrent(), compute_capability=device.compute_capability, arch=device.arch)


def _note_call(kernel: Kernel, config: Any, arguments: tuple[Any, ...], frame: FrameType | None) -> None:
    while frame and frame.f_globals is kernel.function.__globals__:
        frame = frame.f_back
    if frame:
        SPELLERS.add(frame.f_code)
    if len(TRIED) < MAX_TRIED and all(isinstance(each, numbers.Number) for each in arguments):
        TRIED[(kernel.function.__name__, *arguments)][id(kernel.handle)] = tuple(config.grid)


def watch_launches(module: ModuleType) -> None:
    if not (launcher := getattr(module, "launch", None)):
        return

    @functools.wraps(launcher)
    def launch(stream: Any, config: Any, handle: Any, *arguments: Any) -> Any:
        result = launcher(stream, config, handle, *arguments)
        if "torch" in sys.modules and math.prod(config.block) == 1 and hasattr(handle, "handle"):
            from tileverify_trace import cpp

            if id(handle) not in KERNELS:
                _note(handle, sys._getframe(1).f_globals)
            if kernel := KERNELS.get(id(handle)):
                _note_call(kernel, config, arguments, sys._getframe(1))
                recorder.note_site(kernel.function)
                recorder.note_launch(kernel.function, lambda: cpp.family_of_signature(kernel.function, kernel))
        return result

    vars(module)["launch"] = launch
