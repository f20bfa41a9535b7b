"""What the tracer needs to know of cuTile Python: its launches, its autotuner, and how to compile a specialisation."""

import dataclasses
import importlib
import inspect
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from tileverify_hooks import specialisation

from tileverify_trace import launches, sandbox, terms
from tileverify_trace.launches import Family, Launch
from tileverify_trace.ranges import Ranges
from tileverify_trace.run import Run, Untraceable, current
from tileverify_trace.scalars import fixed, is_symbolic, term_of, value_of
from tileverify_trace.tensor import Array, array_of, is_tensor
from tileverify_trace.terms import ONE, ZERO, Term

ALIGNMENT = 16  # in bytes for addresses and strides, and in elements for sizes
MAX_SPECIALISED_RANK = 5


@dataclass
class Request:
    kernel: Any
    arguments: list[Any]  # with a `Leaf` in place of each array, list and scalar


@dataclass
class Leaf:
    name: str
    value: Any
    annotation: Any


def _leaves(name: str, value: Any, annotation: Any) -> Any:
    """The same tuples and dataclasses, around leaves."""
    if isinstance(value, tuple):
        inner = getattr(annotation, "items", None) or [getattr(annotation, "each", annotation)] * len(value)
        return tuple(
            _leaves(f"{name}_{at}", item, each) for at, (item, each) in enumerate(zip(value, inner, strict=True))
        )
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        raise Untraceable("it passes a dataclass to a kernel")
    return Leaf(specialisation.contract_name(name), value, annotation)


def _flat(node: Any) -> Iterator[Leaf]:
    if isinstance(node, Leaf):
        yield node
    else:
        for item in node:
            yield from _flat(item)


def request_of(kernel: Any, arguments: Sequence[Any]) -> Request:
    function = kernel._annotated_function
    parts = zip(function.pysig.parameters, arguments, function.parameter_annotations, strict=True)
    return Request(kernel, [_leaves(*part) for part in parts])


def _native(value: Any) -> Any:
    """cuTile's own type in place of PyTorch's."""
    if not isinstance(value, sys.modules["torch"].dtype):
        return value
    name = str(value).removeprefix("torch.")
    return getattr(sys.modules["cuda.tile"], "bool_" if name == "bool" else name)


def _spell(leaf: Leaf) -> str:
    value = leaf.value
    if leaf.annotation.constant:
        return str(getattr(_native(value), "name", value))
    if isinstance(value, list):
        return "list of " + _spell(Leaf("", value[0], leaf.annotation))
    if is_tensor(value):
        return f"{_native(value.dtype).name}[{len(value.shape)}]"
    return "bool" if isinstance(value, bool) else "int" if isinstance(value, int) else "float"


def family_of(request: Request) -> Family:
    function = request.kernel._pyfunc
    parameters = tuple((leaf.name, _spell(leaf)) for leaf in _flat(request.arguments))
    return Family(specialisation.function_identity(function), parameters, function.__name__)


def _annotation(leaf: Leaf) -> Any:
    return getattr(getattr(leaf.annotation, "list", None), "element", getattr(leaf.annotation, "array", None))


def _is_narrow(leaf: Leaf) -> bool:
    return getattr(_annotation(leaf), "index_dtype", None) in (None, sys.modules["cuda.tile"].int32)


def _static_axes(leaf: Leaf, what: str, rank: int) -> list[int]:
    return [axis % rank for axis in getattr(_annotation(leaf), f"static_{what}_dims", ())]


def _arrays(leaf: Leaf) -> dict[str, Any]:
    if isinstance(leaf.value, list):
        return {f"{leaf.name}[{at}]": item for at, item in enumerate(leaf.value)}
    return {leaf.name: leaf.value} if is_tensor(leaf.value) else {}


def _launch(
    stream: object, grid: Any, kernel: Any, arguments: Any, /, is_trial: bool = False, **options: object
) -> None:
    request, run = request_of(kernel, arguments), current()
    arrays: dict[str, Array] = {}
    scalars, floats, varying, statics = {}, {}, {}, []
    for leaf in _flat(request.arguments):
        if leaf.annotation.constant:
            if is_symbolic(leaf.value):
                varying[leaf.name] = leaf.value.variables
            leaf.value = fixed(leaf.value)
        elif isinstance(leaf.value, int):
            scalars[leaf.name] = term_of(leaf.value)
        elif isinstance(leaf.value, float):
            floats[leaf.name] = value_of(leaf.value)
        elif not isinstance(leaf.value, list) and not is_tensor(leaf.value):
            raise TypeError(f"a kernel cannot take a {type(leaf.value).__name__}")
        for name, tensor in _arrays(leaf).items():
            array = arrays[name] = dataclasses.replace(array_of(tensor))
            if _is_narrow(leaf) and max(map(run.value, array.sizes + array.strides), default=0) >= 1 << 31:
                raise OverflowError("a size or stride does not fit 32 bits")
            for what, extents in (("shape", array.sizes), ("stride", array.strides)):
                for axis in _static_axes(leaf, what, array.rank):
                    statics.append(run.fix(extents[axis]))
                    varying[f"{name}.{what}[{axis}]"] = extents[axis].variables
    sizes = [term_of(size) for size in (grid if isinstance(grid, tuple | list) else [grid])]
    family = family_of(request)
    launch = Launch(family, sizes, arrays, scalars, request, varying, tuple(statics), is_trial, floats=floats)
    launch.stream, launch.is_dependent = stream, bool(options.get("programmatic_dependent_launch"))
    launches.record(launch)


def _search(
    search_space: Any, stream: Any, grid_fn: Any, kernel: Any, args_fn: Any, hints_fn: Any = None, **_options: Any
) -> Any:
    """Each configuration is tried, and any may win."""
    tune = sys.modules["cuda.tile.tune._tune"]
    run, trials = current(), []
    for config in search_space:
        _launch(
            stream,
            grid_fn(config),
            kernel if hasattr(kernel, "_pyfunc") else kernel(config),
            args_fn(config),
            is_trial=True,
        )
        trials.append(tune.Measurement(config=config, mean_us=1.0, num_samples=1, error_margin_us=0.0))
    best = trials[run.choose("configuration", len(trials))]
    return tune.TuningResult(best=best, successes=(best, *(each for each in trials if each is not best)), failures=())


def prepare() -> None:
    tile = importlib.import_module("cuda.tile")
    sandbox.replace(tile, "launch", _launch)
    if hasattr(getattr(tile, "tune", None), "exhaustive_search"):
        sandbox.replace(tile.tune, "exhaustive_search", _search)
    for name, module in list(sys.modules.items()):
        if name.startswith("cuda.tile") and id(getattr(module, "launch", None)) in sandbox.replacements:
            module.launch = _launch  # type: ignore[attr-defined]


def _array_constraint(leaf: Leaf, uses: Sequence[tuple[Run, Array]]) -> Any:
    """What the launcher would find true of every one of them."""
    tile, (first_run, first) = sys.modules["cuda.tile"], uses[0]
    rank, size = first.rank, first.dtype.itemsize

    def value(run: Run, term: Term) -> Term:
        return terms.term(run.value(term)) if terms.equal(term, run.value(term)) in run.fixed else run.normal(term)

    def always(what: str, axis: int, condition: Any) -> bool:
        return rank <= MAX_SPECIALISED_RANK and all(
            run.knows(condition(value(run, getattr(array, what)[axis]))) for run, array in uses
        )

    def constants(what: str, extents: str) -> list[int | None]:
        static = _static_axes(leaf, what, rank)
        ones = (
            []
            if static and what == "stride"
            else [a for a in range(rank) if always(extents, a, lambda t: terms.equal(t, 1))]
        )
        return [
            first_run.value(getattr(first, extents)[axis]) if axis in static + ones else None for axis in range(rank)
        ]

    def divisors(extents: str, unit: int) -> list[int]:
        return [unit if always(extents, axis, lambda t: terms.equal(t % unit, 0)) else 1 for axis in range(rank)]

    is_aligned = all(
        array.storage.address is not None
        and run.knows(terms.equal((array.storage.address + value(run, array.offset) * size) % ALIGNMENT, 0))
        for run, array in uses
    )
    shape_constant = constants("shape", "sizes")
    return tile.compilation.ArrayConstraint(
        _native(first.dtype),
        rank,
        index_dtype=getattr(_annotation(leaf), "index_dtype", tile.int32),
        stride_lower_bound_incl=0,
        alias_groups=(),
        may_alias_internally=any(ZERO in array.strides for _, array in uses),
        stride_constant=constants("stride", "strides"),
        stride_divisible_by=divisors("strides", max(ALIGNMENT // size, 1)),
        shape_divisible_by=divisors("sizes", ALIGNMENT),
        base_addr_divisible_by=ALIGNMENT if is_aligned else 1,
        **({"shape_constant": shape_constant} if any(shape_constant) else {}),
    )


def least_specialised(uses: Sequence[tuple[Run, Launch]]) -> Any:
    """The signature that assumes only what holds of all these launches of one family, at every size."""
    tile = sys.modules["cuda.tile"]
    compilation = importlib.import_module("cuda.tile.compilation")

    def constraint(node: Any) -> Any:
        if isinstance(node, tuple):
            return compilation.TupleConstraint([constraint(item) for item in node])
        if node.annotation.constant:
            return compilation.ConstantConstraint(_native(node.value))
        if _arrays(node):
            arrays = [
                (run, a) for run, each in uses for name, a in each.arrays.items() if name.partition("[")[0] == node.name
            ]
            array = _array_constraint(node, arrays)
            return (
                array
                if is_tensor(node.value)
                else compilation.ListConstraint(array, alias_groups=(), elements_may_alias=True)
            )
        integer = getattr(getattr(node.annotation, "scalar", None), "dtype", tile.int32)
        return compilation.ScalarConstraint({"bool": tile.bool_, "int": integer, "float": tile.float32}[_spell(node)])

    parameters = [constraint(node) for node in uses[0][1].request.arguments]
    conventions = [name for name in dir(compilation.CallingConvention) if name.startswith("cutile_python_v")]
    for name in conventions:
        try:
            return compilation.KernelSignature(parameters, getattr(compilation.CallingConvention, name)())
        except ValueError:
            if name == conventions[-1]:
                raise


def function_of(request: Request) -> Any:
    return request.kernel._pyfunc


def restate(case: dict[str, Any]) -> dict[str, Any]:
    return case


def describe(kernel_function: Any, signature: Any) -> dict[str, Any]:
    return specialisation.describe(kernel_function, signature.parameters)


def without_alignment(identity: str) -> str:
    return identity.replace(f" base_addr_divisible_by[0]={ALIGNMENT}", "")


def compile_bytecode(launch: Launch, signature: Any, capability: tuple[int, int]) -> tuple[bytes, str]:
    """With the entry's name."""
    kernel = launch.request.kernel
    for leaf in (leaf for leaf in _flat(launch.request.arguments) if _is_narrow(leaf)):
        for array in (launch.arrays[name] for name in _arrays(leaf)):
            if array.run.value(array.count) >= 1 << 31:
                raise Untraceable(f"a specialisation in which `{leaf.name}` has 2**31 elements and 32-bit sizes")
    compile_tile = inspect.unwrap(importlib.import_module("cuda.tile._compile").compile_tile)
    arguments = kernel._annotated_function, [signature], "sm_{}{}".format(*capability), kernel._compiler_options
    result = compile_tile(*arguments, return_bytecode=True, return_cubin=False)
    return bytes(result.bytecode), result.kernel_signatures[0].symbol


def family_of_signature(function: Any, signature: Any) -> Family:
    def spell(constraint: Any) -> str:
        if hasattr(constraint, "element"):
            return "list of " + spell(constraint.element)
        if hasattr(constraint, "ndim"):
            return f"{constraint.dtype.name}[{constraint.ndim}]"
        text = specialisation.spell(constraint)
        return text if hasattr(constraint, "value") else text.rstrip("_0123456789")

    parameters = tuple(
        (name, spell(constraint)) for name, constraint in specialisation.parameters(function, signature.parameters)
    )
    return Family(specialisation.function_identity(function), parameters, function.__name__)


def may_reach(run: Run, launch: Launch, is_recorded: bool, function: Any, signature: Any) -> bool:
    """False where the launcher would never choose this specialisation for the launch."""
    constraints = dict(specialisation.parameters(function, signature.parameters))
    ranges = Ranges([*run.domain.values(), *(g.condition for g in run.guards[: launch.guard_count])])
    for name, array in launch.arrays.items():
        stated = constraints[name.partition("[")[0]]
        stated = getattr(stated, "element", stated)
        has_free_strides = any(".stride[" in each for stride in array.strides for each in stride.variables)
        if ZERO in array.strides and not stated.may_alias_internally:
            return False
        if stated.may_alias_internally and has_free_strides and ZERO not in array.strides and not is_recorded:
            return False
        for what, extents in (("shape", array.sizes), ("stride", array.strides)):
            constants = getattr(stated, f"{what}_constant", [None] * array.rank)
            for size, extent, constant, unit in zip(
                array.sizes, extents, constants, getattr(stated, f"{what}_divisible_by"), strict=True
            ):
                low, high = ranges.of(extent)
                if what == "stride" and size is ONE:
                    continue
                if (constant is not None and not low <= constant <= high) or (low == high and low % unit):
                    return False
    return True
