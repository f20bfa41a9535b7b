"""Stands before Triton's launcher. Every launch comes there, also that of a compiled kernel which a library keeps."""

import functools
import gc
import importlib
import operator
import os
import sys
import weakref
from collections.abc import Sequence
from typing import Any

from tileverify_hooks.triton_launches import OLDEST, RUNNER_ARGUMENTS, axes_of, bits_of, is_supported, tensor_behind
from tileverify_hooks.triton_specialisation import Specialisation

from tileverify.guarding import native, policy
from tileverify.guarding.checker import Message
from tileverify.guarding.errors import GuardError

GRID_AXES, STREAM = 3, 3
FIRST_ARGUMENT = STREAM + 1 + RUNNER_ARGUMENTS

COMPILED: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()


def owner_of(launcher: object) -> Any:
    """The heap is searched only for a kernel that is older than the guard, or was unpickled."""
    kernel_type = sys.modules["triton.compiler"].CompiledKernel
    if isinstance(launcher, kernel_type):  # under `capture --no-gpu`
        return launcher
    for searches_heap in (False, True):
        if searches_heap:
            COMPILED.update({id(each): each for each in gc.get_objects() if issubclass(type(each), kernel_type)})
        for reference in COMPILED.valuerefs():
            if (kernel := reference()) and any(vars(kernel).get(name) is launcher for name in ("_run", "run")):
                return kernel
    return None


def buffers_of(name: str, tensor: Any) -> list[tuple[int, int]]:
    """Its storage, unless it is empty."""
    if not issubclass(type(tensor), getattr(sys.modules.get("torch"), "Tensor", ())):
        raise GuardError(f"`{name}` is not a PyTorch tensor, so what it reaches is not known")
    native.introduce_torch()
    if not tensor.numel():
        return []
    storage = tensor.untyped_storage()
    if tensor.data_ptr() != storage.data_ptr() + tensor.storage_offset() * tensor.element_size():
        raise GuardError(f"`{name}` is not where its storage is")
    return [(storage.data_ptr(), storage.nbytes())]


def extent_of(name: str, tensor: Any, element_bytes: int) -> list[tuple[int, int]]:
    """In the kernel's elements, which `triton.reinterpret` may have made other than the tensor's."""
    axes = axes_of(tensor)
    span = 1 + sum((size - 1) * stride for size, stride in axes)
    if span and (tensor.storage_offset() + span) * tensor.element_size() > tensor.untyped_storage().nbytes():
        raise GuardError(f"`{name}` is larger than its storage")
    if tensor.element_size() == element_bytes:
        return axes
    if axes != [(span, 1)]:
        raise GuardError(f"`{name}` has gaps, and elements of another size than the kernel's")
    return [(span * tensor.element_size() // element_bytes, 1)]


class Kernel(policy.Kernel):
    def __init__(self, compiled: Any) -> None:
        super().__init__(getattr(compiled, "name", "a Triton kernel"), self.read_source)
        self.compiled = weakref.ref(compiled) if compiled else lambda: None
        self.parameters: Sequence[Any] = ()
        self.is_nested = False  # some slots are inside tuples, descriptors or wrappers

    def read_source(self) -> tuple[bytes, str, Message]:
        """The TTIR is the one that its machine code was made from."""
        compiled = self.compiled()
        if compiled is None or "ttir" not in compiled.asm:
            raise GuardError("its TTIR is not known")
        own = Specialisation(compiled.src, compiled.metadata._asdict(), compiled.metadata.target)
        own.ttir = compiled.asm["ttir"]
        self.parameters = [each for each in own.parameters if each.slot_names]
        self.is_nested = any(len(each.path) > 1 or each.descriptor_rank for each in self.parameters)
        places = [each.path[0] for each in self.parameters for _ in each.slot_names]
        self.positions = [FIRST_ARGUMENT + at for at in (range(len(places)) if self.is_nested else places)]
        return own.ttir.encode(), own.entry, own.describe()

    def slots_in(self, call: Sequence[Any]) -> list[tuple[str, str, Any]]:
        return [slot for each in self.parameters for slot in each.slots_in(call[FIRST_ARGUMENT:])]

    def flatten(self, call: tuple[Any, ...]) -> tuple[Any, ...]:
        """What `positions` count in."""
        values = [value for *_, value in self.slots_in(call)] if self.is_nested else call[FIRST_ARGUMENT:]
        return *call[:FIRST_ARGUMENT], *map(tensor_behind, values)

    def read_launch(self, call: Sequence[Any]) -> Message:
        slots, tensors, buffers = [], [], []
        for at, ((name, kind, given), slot) in enumerate(zip(self.slots_in(call), self.layout["slots"], strict=True)):
            value = tensor_behind(given)
            slots.append(policy.signed(bits_of(kind, value), slot["bytes"]))
            if slot["element_bytes"]:
                buffers += buffers_of(name, value)
                tensors.append([at, *zip(*extent_of(name, value, slot["element_bytes"]), strict=True)])
        grid = [policy.signed(operator.index(size)) for size in call[:GRID_AXES]]
        return {"grid": grid, "slots": slots, "tensors": tensors, "buffers": buffers, "spans": []}


def guard_method(launcher_type: Any, name: str) -> None:
    original = getattr(launcher_type, name)
    is_known, remember = native.triton_functions()

    def check(launcher: Any, call: tuple[Any, ...]) -> None:
        if 0 in call[:GRID_AXES]:
            return
        kernel = vars(launcher).get("_guarded_kernel") or Kernel(owner_of(launcher))
        launcher._guarded_kernel = kernel
        if kernel.plan and is_known(kernel.plan, kernel.flatten(call)):
            return
        is_dependent = bool(getattr(getattr(kernel.compiled(), "metadata", None), "launch_pdl", False))
        if policy.current.check(kernel, lambda: kernel.read_launch(call), call[STREAM] or 0, is_dependent):
            remember(kernel.plan, kernel.flatten(call))
            launcher._guarded_plan = 0 if kernel.is_nested else kernel.plan

    def check_and_launch(self: Any, *call: Any) -> Any:
        if not is_known(self._guarded_plan, call):
            check(self, call)
        return original(self, *call)

    launcher_type._guarded_plan = 0
    setattr(launcher_type, name, check_and_launch)


def note_compilations(kernel_type: Any) -> None:
    make = kernel_type.__init__

    @functools.wraps(make)
    def make_and_note(self: Any, *arguments: Any, **keywords: Any) -> None:
        make(self, *arguments, **keywords)
        COMPILED[id(self)] = self

    kernel_type.__init__ = make_and_note


def route_inductor() -> None:
    """torch.compile's own launcher goes round Triton's, and its workers send kernels back without their source."""
    os.environ.update(TORCHINDUCTOR_USE_STATIC_CUDA_LAUNCHER="0", TORCHINDUCTOR_COMPILE_THREADS="1")
    settings: Any = sys.modules.get("torch._inductor.config")
    for name, value in (("use_static_cuda_launcher", False), ("compile_threads", 1)):
        if hasattr(settings, name):
            setattr(settings, name, value)


@functools.cache
def install() -> None:
    try:
        triton = importlib.import_module("triton")
    except ImportError:
        return
    if not is_supported(triton):
        raise GuardError("the guard needs Triton {}.{} or later".format(*OLDEST))
    note_compilations(importlib.import_module("triton.compiler").CompiledKernel)
    guard_method(importlib.import_module("triton.backends.nvidia.driver").CudaLauncher, "__call__")
    if stub := sys.modules.get("tileverify_hooks.triton_stub"):
        guard_method(stub.Kernel, "run")
    route_inductor()
