"""What the tracer needs to know of CUDA Tile C++ behind `cuda.core`. It cannot run nvcc, so it follows only the
paths to kernels that the program has built."""

import copy
import sys
import types
from collections.abc import Callable, Sequence
from typing import Any

import numpy

from tileverify_trace import pointers, sandbox, stubs, terms, views
from tileverify_trace.cpp_recorder import ANSWERS, KERNELS, SPELLERS, TRIED, Kernel
from tileverify_trace.launches import Family, Launch
from tileverify_trace.run import Run, Untraceable, current
from tileverify_trace.scalars import Number, is_symbolic, term_of, value_of
from tileverify_trace.tensor import RULES, Array
from tileverify_trace.terms import Term

INTEGERS = ("int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64")

restate = pointers.restate
ADDRESSES: dict[Term, Array] = {}  # the last array that was asked for each


def _address(array: Array) -> Term:
    address = views.address(array)
    ADDRESSES[address] = copy.copy(array)
    return address


def _rivals(launch: Launch) -> list[tuple[Kernel, tuple[int, ...]]]:
    """The other candidates of an autotuner that has made its choice, with their grids. Those are known only for the
    recorded sizes, so this needs a path that allows no others."""
    run, own = current(), id(launch.request.handle)
    numbers = [
        *launch.grid,
        *launch.scalars.values(),
        *(size for each in launch.arrays.values() for size in each.sizes),
    ]
    if not run.is_recorded or not all(run.same(each, terms.term(run.value(each))) for each in numbers):
        return []
    found = {
        rival: grid
        for (_, *arguments), grids in TRIED.items()
        if grids.get(own) == tuple(map(run.value, launch.grid))
        and all(arguments[int(name[3:])] == run.value(term) for name, term in launch.scalars.items())
        for rival, grid in grids.items()
    }
    return [(KERNELS[rival], grid) for rival, grid in found.items() if rival != own]


def _launch(_stream: object, config: Any, handle: object, *arguments: Any) -> None:
    if not (kernel := KERNELS.get(id(handle))):
        raise Untraceable("it launches a kernel that is not CUDA Tile C++, or that the program has not launched")
    arrays, scalars, floats = {}, {}, {}
    for name, value in ((f"arg{slot}", each) for slot, each in enumerate(arguments)):
        if isinstance(value, float | numpy.floating):
            floats[name] = float(value_of(value))
        elif not isinstance(value, int | numpy.integer | numpy.bool_):
            raise Untraceable(f"it passes a {type(value).__name__}")
        elif (term := term_of(value if is_symbolic(value) else int(value))) in ADDRESSES:
            arrays[name] = copy.copy(ADDRESSES[term])
        elif any("address" in each for each in term.variables):
            raise Untraceable("it computes an address")
        elif not isinstance(value, numpy.uint64) or value:  # That zero is a null pointer.
            scalars[name] = term
    grid = [*(config.grid if isinstance(config.grid, Sequence) else [config.grid]), 1, 1][:3]

    def launch_of(chosen: Kernel, sizes: Sequence[Any]) -> Launch:
        family, is_trial = family_of_signature(chosen.function, chosen), chosen is not kernel
        own = {name: copy.copy(array) for name, array in arrays.items()}
        return Launch(family, [*map(term_of, sizes)], own, scalars, chosen, {}, (), is_trial, floats=floats)

    launch = launch_of(kernel, grid)
    for rival, sizes in _rivals(launch):
        pointers.record(launch_of(rival, sizes))
    pointers.record(launch)


def _keeping_symbols(kind: Any) -> Any:
    """Stands for one of NumPy's scalar types, which tell `launch` an argument's width."""

    def convert(value: Any = 0) -> Any:
        if not is_symbolic(value):
            return kind(value)
        if kind.__name__ not in INTEGERS:
            return stubs.to_float(value)
        if kind.__name__[-2:] != "64":
            fits = terms.at_least(terms.term(int(numpy.iinfo(kind).max)), term_of(value))
            current().demand(fits, f"it does not fit {kind.__name__}")
        return value

    stub = stubs.stub(kind, convert)
    stub.dtype = numpy.dtype(kind)  # type: ignore[attr-defined]
    return stub


def _spelling_values(spell: Callable[..., str]) -> Callable[..., str]:
    """In the module that launches, and in the function that calls it, a number's text is a template argument."""

    def spelling(number: Number, *form: str) -> str:
        frame = sys._getframe(1)
        is_argument = frame.f_code in SPELLERS or any(
            frame.f_globals is each.function.__globals__ for each in KERNELS.values()
        )
        return format(number.fix(), *form) if is_argument else spell(number, *form)

    return spelling


def prepare() -> None:
    core, device = sys.modules["cuda.core"], sandbox.Idle()
    vars(device).update(ANSWERS)
    sandbox.replace(core, "launch", _launch)
    sandbox.replace(core, "LaunchConfig", lambda grid, *_more, **_options: types.SimpleNamespace(grid=grid))
    sandbox.replace(core, "Device", lambda *_number: device)
    sandbox.replace(core, "Stream", sandbox.Idle())
    sandbox.replace(sys.modules["cuda.bindings.driver"], "cuCtxGetCurrent", lambda: ANSWERS["context"])
    scalar_types = {name: _keeping_symbols(getattr(numpy, name)) for name in (*INTEGERS, "float32", "float64")}
    sandbox.replacements[id(numpy)] = numpy, types.SimpleNamespace(**vars(numpy) | scalar_types)
    RULES["data_ptr"] = _address
    for name, spell in (("__str__", Number.__repr__), ("__format__", Number.__format__)):
        setattr(Number, name, _spelling_values(spell))


def function_of(kernel: Kernel) -> Any:
    return kernel.function


def least_specialised(uses: Sequence[tuple[Run, Launch]]) -> Kernel:
    kernel: Kernel = uses[0][1].request
    return kernel


def describe(_function: Any, kernel: Kernel) -> dict[str, Any]:
    return {"identity": kernel.name}


def without_alignment(identity: str) -> str:
    return identity


def compile_bytecode(_launch: Launch, _kernel: Kernel, _capability: object) -> tuple[bytes, str]:
    raise Untraceable("other template arguments, which only nvcc can compile")


def family_of_signature(function: Any, kernel: Kernel) -> Family:
    return Family(kernel.name, (), function.__name__)


def may_reach(_run: Run, _launch: Launch, _is_recorded: bool, _function: Any, _kernel: Kernel) -> bool:
    return True
