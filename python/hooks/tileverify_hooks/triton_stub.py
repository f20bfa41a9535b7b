"""Triton with no GPU: its own launcher still binds and specialises the arguments, and compiling stops at TTIR."""

import collections
import hashlib
import sys
from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any

import triton.compiler
from triton.backends.compiler import GPUTarget

from tileverify_hooks import triton_launches
from tileverify_hooks.host_device import PROPERTIES
from tileverify_hooks.host_streams import current_stream
from tileverify_hooks.triton_specialisation import Specialisation

# Launchers size a persistent grid by these, which only the assembler knows.
REGISTERS, SHARED_BYTES = 32, 1024


class Driver:
    def __init__(self, gpu: Any) -> None:
        self.target = GPUTarget("cuda", 10 * gpu.major + gpu.minor, gpu.warp_size)
        properties = {
            "max_shared_mem": gpu.shared_memory_per_block_optin,
            "max_num_regs": 65536,
            "multiprocessor_count": gpu.multi_processor_count,
            "warpSize": gpu.warp_size,
        }
        self.utils = SimpleNamespace(get_device_properties=lambda _device=0: properties)

    def get_current_target(self) -> Any:
        return self.target

    def get_device_capability(self, _device: object = 0) -> tuple[int, int]:
        return divmod(int(self.target.arch), 10)

    def get_current_device(self) -> int:
        return 0

    def set_current_device(self, _device: object) -> None:
        pass

    def get_current_stream(self, _device: object = 0) -> int:
        return current_stream().ptr

    def get_active_torch_device(self) -> Any:
        return sys.modules["torch"].device("cuda", 0)

    def get_device_interface(self) -> Any:
        return sys.modules["torch"].cuda

    def get_benchmarker(self) -> Callable[..., Any]:
        return run_once


def run_once(call: Callable[[], object], *_arguments: object, quantiles: Sequence[float] = (), **_options: Any) -> Any:
    call()
    return [1.0] * len(quantiles) if quantiles else 1.0


class Kernel(triton.compiler.CompiledKernel):  # type: ignore[misc]
    module = function = packed_metadata = None
    n_regs, n_spills, n_max_threads = REGISTERS, 0, 1024

    def __init__(self, source: Any, target: Any = None, options: Any = None, **_options: object) -> None:
        target = target or triton.runtime.driver.active.get_current_target()
        options = vars(triton.compiler.make_backend(target).parse_options(dict(options or {})))
        self.specialisation, self.src, self.name = Specialisation(source, options, target), source, source.name
        self.hash = hashlib.sha256(repr((self.specialisation.identity, options)).encode()).hexdigest()
        fields = options | {"name": self.name, "target": target, "shared": SHARED_BYTES, "hash": self.hash}
        self.metadata = collections.namedtuple("KernelMetadata", fields)(**fields)

    def _init_handles(self) -> None:
        pass

    def launch_metadata(self, *_arguments: object) -> None:
        pass

    def run(self, *call: Any) -> None:
        triton_launches.launch(self.specialisation, call, lambda: None)


def compile_to_ttir(*arguments: Any, **keywords: Any) -> Kernel:
    kernel = Kernel(*arguments, **keywords)
    kernel.asm = {"ttir": kernel.specialisation.ttir}
    return kernel


def install(package: Any, gpu: Any = PROPERTIES, compiler: Callable[..., Kernel] = compile_to_ttir) -> None:
    package.runtime.driver.set_active(Driver(gpu))
    package.compile = package.compiler.compile = sys.modules["triton.compiler.compiler"].compile = compiler  # type: ignore[attr-defined]
    package.testing.do_bench = package.testing.do_bench_cudagraph = run_once
