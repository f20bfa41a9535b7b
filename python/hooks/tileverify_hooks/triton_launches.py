"""Tells the recorder of each Triton launch. The driver sees only addresses, so the tensors' extents come from here."""

import contextlib
import ctypes
import functools
import importlib
import operator
import os
import re
import struct
import sys
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from typing import Any

from tileverify_hooks import FOLDER, POSE, compiler
from tileverify_hooks.buffers import noted_buffers
from tileverify_hooks.host_streams import launching_on
from tileverify_hooks.triton_specialisation import Specialisation

OLDEST = (3, 4)
MAX_RANK = 8
FLOATS = {"fp16": "<e6x", "fp32": "<f4x", "fp64": "<d"}
RUNNER_ARGUMENTS = 5  # between the stream and the kernel's own: the function, two of metadata and two hooks

# An autotuner's trial is recorded once and not run. The launches that time it are run and not recorded.
IS_TRIAL, IS_TIMING = ContextVar("is_trial", default=False), ContextVar("is_timing", default=False)
PLANS: dict[tuple[str, str], ctypes.c_void_p] = {}


class RawTensor(ctypes.Structure):
    """A TvRawTensor of shims/protocol.h."""

    _fields_ = (
        ("slot", ctypes.c_uint32),
        ("rank", ctypes.c_uint32),
        ("shape", ctypes.c_int64 * MAX_RANK),
        ("stride", ctypes.c_int64 * MAX_RANK),
    )


@functools.cache
def recorder() -> ctypes.CDLL:
    return ctypes.CDLL("libcuda.so.1")


def report_unrecorded(kernel: str, reason: str) -> None:
    text = f"{kernel} was launched and not recorded: {reason}"
    if FOLDER.is_dir():
        (FOLDER / "misfits" / f"{os.getpid()}-{kernel[:100]}").write_text(text, encoding="utf-8")


@contextlib.contextmanager
def setting(flag: ContextVar[bool]) -> Iterator[None]:
    token = flag.set(True)
    try:
        yield
    finally:
        flag.reset(token)


@contextlib.contextmanager
def announced() -> Iterator[None]:
    """Code that is loaded meanwhile is Triton's, and the recorder objects to a launch of it at any other time."""
    recorder().tileverify_announce(ctypes.c_bool(True))
    try:
        yield
    finally:
        recorder().tileverify_announce(ctypes.c_bool(False))


def tensor_behind(value: Any) -> Any:
    """`triton.reinterpret` wraps one."""
    return value.base if type(value).__name__ == "TensorWrapper" else value


def axes_of(tensor: Any) -> list[tuple[int, int]]:
    """The size and stride of as few axes as have the same elements, from the outermost."""
    if not tensor.numel():
        return [(0, 1)]
    axes, span = [(1, 1)], 1
    overlaps = False
    for stride, size in sorted(zip(tensor.stride(), tensor.shape, strict=True)):
        if size > 1 and stride > 0:
            overlaps |= stride < span
            span += (size - 1) * stride
            inner_size, inner_stride = axes[0]
            if stride == inner_size * inner_stride:
                axes[0] = size * inner_size, inner_stride
            else:
                axes.insert(0, (size, stride))
    return [(span, 1)] if overlaps or len(axes) > MAX_RANK else [axis for axis in axes if axis[0] > 1] or axes


def raw_tensor(slot: int, tensor: Any) -> RawTensor:
    sizes, strides = zip(*axes_of(tensor), strict=True)
    return RawTensor(slot, len(sizes), sizes, strides)


def bits_of(kind: str, value: Any) -> int:
    if kind.startswith("*"):
        return int(value.data_ptr() if hasattr(value, "data_ptr") else value or 0)
    if kind == "bf16":
        return bits_of("fp32", value) >> 16
    if kind in FLOATS:
        try:
            return int.from_bytes(struct.pack(FLOATS[kind], value), "little")
        except OverflowError:
            return bits_of(kind, value * float("inf"))
    return operator.index(value) % 2**64


def plan_of(kernel: Specialisation) -> ctypes.c_void_p:
    """Null where `capture` cannot read the kernel, which it then reports."""
    key = kernel.identity, kernel.ttir
    if key not in PLANS:
        name, plan = uuid.uuid4().hex.encode(), ctypes.c_void_p()
        compiler.save(kernel.ttir.encode(), name, {"entries": {kernel.entry: kernel.describe()}})
        recorder().tileverify_plan(name, kernel.entry.encode(), ctypes.byref(plan))
        PLANS[key] = plan
    return PLANS[key]


def record(kernel: Specialisation, grid: Sequence[int], stream: int | None, arguments: Sequence[Any]) -> None:
    if not (plan := plan_of(kernel)):
        return
    slots = [(kind, tensor_behind(value)) for each in kernel.parameters for _, kind, value in each.slots_in(arguments)]
    tensor_type = getattr(sys.modules.get("torch"), "Tensor", ())
    tensors = [raw_tensor(at, value) for at, (_, value) in enumerate(slots) if isinstance(value, tensor_type)]
    posing = launching_on(stream, kernel.function, {"torch"}) if POSE else contextlib.nullcontext()
    with noted_buffers([value for _, value in slots]), posing:
        recorder().tileverify_record(
            plan,
            (ctypes.c_uint64 * 3)(*(max(operator.index(size), 0) for size in grid)),
            (ctypes.c_uint64 * len(slots))(*(bits_of(*slot) for slot in slots)),
            len(slots),
            (RawTensor * len(tensors))(*tensors),
            len(tensors),
            ctypes.c_bool(IS_TRIAL.get()),
            ctypes.c_void_p(stream),
            ctypes.c_bool(kernel.options.get("launch_pdl")),
        )


def launch(kernel: Specialisation, call: Sequence[Any], run: Callable[[], object]) -> None:
    """`call` has the arguments of a compiled kernel's `run`. The tracer replaces this function."""
    x, y, z, stream, *rest = call
    try:
        if not IS_TIMING.get() and FOLDER.is_dir():
            record(kernel, (x, y, z), stream, rest[RUNNER_ARGUMENTS:])
    except Exception as error:
        report_unrecorded(kernel.source.name, f"{type(error).__name__}: {error}")
    if not IS_TRIAL.get():
        with announced():
            run()


def watch_launcher(launcher: Any) -> None:
    """Every launch comes here, also that of a compiled kernel which a library keeps."""
    make, call = launcher.__init__, launcher.__call__

    def make_and_note(self: Any, source: Any, metadata: Any) -> None:
        make(self, source, metadata)
        self.specialisation = Specialisation(source, metadata._asdict(), metadata.target)

    def call_and_record(self: Any, *arguments: Any) -> None:
        launch(self.specialisation, arguments, lambda: call(self, *arguments))

    launcher.__init__, launcher.__call__ = make_and_note, call_and_record


def watch_loading(compiled: Any) -> None:
    load = compiled._init_handles

    def announce_and_load(self: Any) -> None:
        with announced():
            load(self)

    compiled._init_handles = announce_and_load


def watch_autotuner(autotuner: Any) -> None:
    bench = autotuner._bench

    def record_and_bench(self: Any, *arguments: Any, **keywords: Any) -> Any:
        measure = self.do_bench

        def try_once(call: Callable[[], object], **options: Any) -> Any:
            with setting(IS_TRIAL):
                call()
            with setting(IS_TIMING):
                return [1.0, 1.0, 1.0] if POSE else measure(call, **options)

        self.do_bench = try_once
        try:
            return bench(self, *arguments, **keywords)
        finally:
            self.do_bench = measure

    def without_disk_cache(_self: Any, _key: object, _configurations: object, benchmark: Callable[[], None]) -> bool:
        benchmark()
        return False

    autotuner._bench, autotuner.check_disk_cache = record_and_bench, without_disk_cache


def refuse(kernel_class: Any, reason: str) -> None:
    run = kernel_class.run

    @functools.wraps(run)
    def report_and_run(self: Any, *arguments: Any, **keywords: Any) -> Any:
        report_unrecorded(self.fn.__name__, reason)
        return run(self, *arguments, **keywords)

    kernel_class.run = report_and_run


def refuse_interpreter(module: Any) -> None:
    refuse(module.InterpretedFunction, "TRITON_INTERPRET is set; unset it, and use --no-gpu")


def is_supported(triton: Any) -> bool:
    return tuple(map(int, re.findall(r"\d+", triton.__version__)[:2])) >= OLDEST


def watch_launches(triton: Any) -> None:
    """PyTorch imports Triton for programs that never use it, so an old one is an error only at a launch."""
    if not is_supported(triton):
        refuse(triton.JITFunction, "capture needs Triton {}.{} or later".format(*OLDEST))
        return
    watch_launcher(importlib.import_module("triton.backends.nvidia.driver").CudaLauncher)
    watch_autotuner(triton.runtime.Autotuner)
    if not POSE:
        watch_loading(triton.compiler.CompiledKernel)
    else:
        importlib.import_module("tileverify_hooks.triton_stub").install(triton)
