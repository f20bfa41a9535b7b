"""Describes a kernel's signature in our own words, so that a dump's name owes nothing to the compiler's mangling."""

import contextlib
import dataclasses
import inspect
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import FunctionType
from typing import Any

# What the launcher specialises an array or list on, each with the value that says nothing.
FACTS = {
    "shape_constant": None,
    "shape_divisible_by": 1,
    "stride_constant": None,
    "stride_divisible_by": 1,
    "base_addr_divisible_by": 1,
    "may_alias_internally": False,
    "elements_may_alias": False,
    "alias_groups": None,
}


def leaves(name: str, constraint: Any) -> Iterator[tuple[str, Any]]:
    """The members of a tuple or dataclass are parameters of their own."""
    if hasattr(constraint, "items"):
        for index, item in enumerate(constraint.items):
            yield from leaves(f"{name}_{index}", item)
    elif hasattr(constraint, "fields"):
        for field, item in zip(dataclasses.fields(constraint.cls), constraint.fields, strict=True):
            yield from leaves(f"{name}_{field.name}", item)
    else:
        yield name, constraint


def stated_facts(constraint: Any) -> Iterator[str]:
    for fact, nothing in FACTS.items():
        values = getattr(constraint, fact, nothing)
        for axis, value in enumerate(values if isinstance(values, tuple | list) else [values]):
            if value != nothing:
                yield f"{fact}[{axis}]={value}"


def spell(constraint: Any) -> str:
    if hasattr(constraint, "value"):
        return str(getattr(constraint.value, "name", constraint.value))
    if hasattr(constraint, "element"):
        return " ".join(["list", *stated_facts(constraint), "of", spell(constraint.element)])
    if hasattr(constraint, "ndim"):
        kind = f"{constraint.dtype.name}[{constraint.ndim}:{constraint.index_dtype.name}]"
        return " ".join([kind, *stated_facts(constraint)])
    return str(constraint.dtype.name) if hasattr(constraint, "dtype") else type(constraint).__name__


def module_name(function: FunctionType) -> str:
    """The same whether the file is run or imported."""
    if function.__module__ not in ("__main__", "__mp_main__"):
        return function.__module__
    spec = getattr(sys.modules[function.__module__], "__spec__", None)
    return spec.name if spec else Path(function.__code__.co_filename).stem


def full_name(function: FunctionType) -> str:
    return f"{module_name(function)}.{function.__qualname__}"


def captured_values(function: FunctionType) -> Iterator[str]:
    """A function that makes kernels specialises them through their closures."""
    for cell in function.__closure__ or ():
        with contextlib.suppress(ValueError):  # an empty cell
            value = cell.cell_contents
            if isinstance(value, int | float | str) or inspect.isfunction(value):
                yield str(getattr(value, "__qualname__", value))


def function_identity(function: FunctionType) -> str:
    return "; ".join([module_name(function), function.__qualname__, *captured_values(function)])


def contract_name(name: str) -> str:
    """In a contract, `grid` is the launch's."""
    return "grid_" if name == "grid" else name


def parameters(function: FunctionType, constraints: Sequence[Any]) -> list[tuple[str, Any]]:
    pairs = zip(inspect.signature(function).parameters, constraints, strict=True)
    return [(contract_name(name), leaf) for pair in pairs for name, leaf in leaves(*pair)]


def describe(function: FunctionType, constraints: Sequence[Any]) -> dict[str, Any]:
    params = parameters(function, constraints)
    return {
        "identity": "; ".join([function_identity(function), *(spell(constraint) for _, constraint in params)]),
        "params": [{"name": name, "is_constant": hasattr(constraint, "value")} for name, constraint in params],
    }
