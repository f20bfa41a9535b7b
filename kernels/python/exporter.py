"""Compiles the kernels that `@export` marks to Tile IR bytecode. No GPU is needed."""

import importlib
import inspect
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

import cuda.tile as ct
from cuda.tile import compilation

Function = Callable[..., None]

FLOAT = compilation.ScalarConstraint(ct.float32)
INT = compilation.ScalarConstraint(ct.int32)


@dataclass(frozen=True)
class Export:
    function: Function
    constraints: dict[str, Any]


EXPORTS: list[Export] = []


def array(dtype: ct.DType, rank: int) -> Any:
    """An aligned array of any size whose last axis is dense, as the launcher would describe it."""
    return compilation.ArrayConstraint(
        dtype,
        rank,
        index_dtype=ct.int32,
        stride_lower_bound_incl=0,
        alias_groups=(),
        may_alias_internally=False,
        stride_constant=[None] * (rank - 1) + [1],
        base_addr_divisible_by=16,
    )


def list_of(element: Any) -> Any:
    return compilation.ListConstraint(element, alias_groups=(), elements_may_alias=False)


def f16(rank: int) -> Any:
    return array(ct.float16, rank)


def f32(rank: int) -> Any:
    return array(ct.float32, rank)


def f8(rank: int) -> Any:
    return array(ct.float8_e4m3fn, rank)


def i32(rank: int) -> Any:
    return array(ct.int32, rank)


def u8(rank: int) -> Any:
    return array(ct.uint8, rank)


def export(**constraints: Any) -> Callable[[Function], Function]:
    """Marks a kernel, and gives the type of each parameter or the value of a constant."""

    def mark(function: Function) -> Function:
        EXPORTS.append(Export(function, constraints))
        return function

    return mark


def write_bytecode(entry: Export, folder: Path, version: str) -> None:
    names = inspect.signature(entry.function).parameters
    signature = compilation.KernelSignature(
        [entry.constraints[name] for name in names],
        compilation.CallingConvention.cutile_python_v1(),
    )
    compilation.export_kernel(
        ct.kernel(entry.function),
        [signature],
        folder / f"{entry.function.__name__}.tileirbc",
        gpu_code="sm_100",  # Older releases insist on one.
        output_format="tileir_bytecode",
        bytecode_version=version,
    )


def make_paths_relative(module: ModuleType) -> None:
    """The compiler copies a function's file name into the debug information."""
    for function in vars(module).values():
        if inspect.isfunction(function) and function.__module__ == module.__name__:
            path = os.path.relpath(function.__code__.co_filename)
            function.__code__ = function.__code__.replace(co_filename=path)


def compile_sources(sources: list[Path], output: Path, version: str) -> None:
    """Writes OUTPUT/kernels/NAME.tileirbc for a kernel under kernels/, and so on."""
    folders = {source.parent.resolve() for source in [*sources, Path(__file__)]}
    for source in sources:
        sys.path.append(str(source.parent))
        importlib.import_module(source.stem)
    for module in list(sys.modules.values()):
        if Path(getattr(module, "__file__", None) or "").parent.resolve() in folders:
            make_paths_relative(module)
    for entry in EXPORTS:
        folder = output / Path(entry.function.__code__.co_filename).parts[0]
        folder.mkdir(parents=True, exist_ok=True)
        write_bytecode(entry, folder, version)
