"""What the tracer needs to know of Triton: its launches, its autotuner, and how to compile a specialisation."""

import copy
import importlib
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from tileverify_hooks import specialisation, triton_launches
from tileverify_hooks.host_device import PROPERTIES
from tileverify_hooks.triton_specialisation import ALIGNED, Parameter, Specialisation, spell_constant

from tileverify_trace import pointers, terms
from tileverify_trace.launches import Family, Launch
from tileverify_trace.ranges import Ranges
from tileverify_trace.run import Run, Untraceable, current
from tileverify_trace.scalars import fixed, is_symbolic, term_of, value_of
from tileverify_trace.tensor import Array, array_of, is_tensor, leaves
from tileverify_trace.terms import Term

ALIGNMENT = 16  # of addresses in bytes, and of integers
WIDE = 2**31  # from here on an integer has 64 bits
OPTIONS = ("num_warps", "num_ctas", "num_stages")  # also where a kernel has such a parameter

ORIGINAL: dict[str, Any] = {}
PREPARED: dict[int, Any] = {}  # the kernels that have forgotten what the program compiled
restate = pointers.restate


@dataclass
class Request:
    kernel: Any
    arguments: list[Any]  # one for each parameter, with the constants fixed
    options: dict[str, Any]
    language = "triton"


@dataclass
class ExamplePointer:
    dtype: Any
    address: int

    def data_ptr(self) -> int:
        return self.address


def _map(convert: Callable[[tuple[int, ...], Any], Any], value: Any, path: tuple[int, ...] = ()) -> Any:
    """Over the members of tuples."""
    if not isinstance(value, tuple):
        return convert(path, value)
    items = [_map(convert, item, (*path, at)) for at, item in enumerate(value)]
    return getattr(type(value), "_make", tuple)(items)


def _example(value: Any, is_one: bool = False, is_multiple: bool = False, is_wide: bool = False) -> Any:
    """A plain argument from which Triton's own launcher concludes just that much."""
    if hasattr(value, "block_shape"):
        value = copy.copy(value)
        value.base = _example(value.base, is_multiple=True)
        value.block_shape = list(map(fixed, value.block_shape))
        return value
    if is_tensor(triton_launches.tensor_behind(value)):
        return ExamplePointer(value.dtype, ALIGNMENT + (not is_multiple))
    if isinstance(value, int) and not isinstance(value, bool):
        return 1 if is_one else ALIGNMENT + (not is_multiple) + WIDE * is_wide
    return value_of(value)


def _specialise(request: Request, example: Callable[[tuple[int, ...], Any], Any]) -> Any:
    """The compiled kernel, whose TTIR is made only on demand."""
    kernel = request.kernel
    if id(kernel) not in PREPARED:
        PREPARED[id(kernel)] = kernel
        kernel.device_caches.clear()
    named = {
        each.name: value if each.is_constexpr else _map(example, value, (at,))
        for at, (each, value) in enumerate(zip(kernel.params, request.arguments, strict=True))
    }
    return ORIGINAL["run"](kernel, grid=None, warmup=True, **request.options | named)


def _launch(request: Request, grid: Sequence[Any], varying: dict[str, frozenset[str]], is_trial: bool) -> None:
    general: Specialisation = _specialise(request, lambda _, value: _example(value)).specialisation
    arrays: dict[str, Array] = {}
    scalars: dict[str, Term] = {}
    floats: dict[str, float] = {}
    for name, kind, value in (slot for each in general.parameters for slot in each.slots_in(request.arguments)):
        if kind.startswith("*"):
            if not is_tensor(tensor := triton_launches.tensor_behind(value)):
                raise Untraceable(f"it passes a {type(value).__name__} for a pointer")
            arrays[name] = copy.copy(array_of(tensor))
        elif isinstance(value, int) and "f" not in kind:
            scalars[name] = term_of(value)
        elif isinstance(value, int | float):
            floats[name] = value_of(value)
    family, sizes = family_of_signature(general.function, general), [term_of(size) for size in grid]
    launch = Launch(family, sizes, arrays, scalars, request, varying, (), is_trial, floats=floats)
    launch.is_dependent = bool(request.options.get("launch_pdl"))
    pointers.record(launch)


def _request(kernel: Any, named: dict[str, Any], options: dict[str, Any]) -> tuple[Request, dict[str, frozenset[str]]]:
    """With the constants that depend on the inputs."""
    constants = {each.name: named[each.name] for each in kernel.params if each.is_constexpr}
    varying = {
        name: frozenset[str]().union(*(each.variables for each in symbolic))
        for name, value in (constants | options).items()
        if (symbolic := list(filter(is_symbolic, leaves(value))))
    }
    constants, options = ({n: _map(lambda _, v: fixed(v), each[n]) for n in each} for each in (constants, options))
    return Request(kernel, [(named | constants)[each.name] for each in kernel.params], options), varying


def _run(kernel: Any, *arguments: Any, grid: Any, warmup: bool, **keywords: Any) -> Any:
    bound = kernel.signature.bind(*arguments, **{n: v for n, v in keywords.items() if n in kernel.arg_names})
    bound.apply_defaults()
    options = {name: value for name, value in keywords.items() if name not in kernel.arg_names or name in OPTIONS}
    request, varying = _request(kernel, dict(bound.arguments), options)
    if not warmup:
        named = dict(zip(kernel.arg_names, request.arguments, strict=True))
        _launch(request, grid(named) if callable(grid) else grid, varying, triton_launches.IS_TRIAL.get())
    return _specialise(request, lambda _, value: _example(value))


def _run_compiled(compiled: Specialisation, call: Sequence[Any], _run: object) -> None:
    """Its constants are those that it was compiled with."""
    kernel, constants = compiled.source.fn, compiled.source.constants
    named = dict(zip(kernel.arg_names, call[4 + triton_launches.RUNNER_ARGUMENTS :], strict=True))
    for each in kernel.params:
        if each.is_constexpr and value_of(named[each.name]) != constants[(each.num,)]:
            named[each.name] = constants[(each.num,)]
    request, varying = _request(kernel, named, compiled.ordering)
    _launch(request, call[:3], varying, triton_launches.IS_TRIAL.get())


def _tune(tuner: Any, *arguments: Any, **keywords: Any) -> Any:
    """Each configuration is a trial, since any may win. Deeper pipelining makes no difference."""
    tuner.nargs = dict(zip(tuner.arg_names, arguments, strict=False))
    configurations = tuner.prune_configs(keywords) if tuner.configs[1:] else tuner.configs
    distinct = {repr(each.all_kwargs() | {"num_stages": each.num_stages == 1}): each for each in configurations[::-1]}

    def launch(configuration: Any) -> Any:
        if configuration.pre_hook:
            configuration.pre_hook(tuner.nargs | keywords | configuration.all_kwargs())
        return tuner.fn.run(*arguments, **keywords, **configuration.all_kwargs())

    launches = current().launches
    first = len(launches)
    with triton_launches.setting(triton_launches.IS_TRIAL):
        for configuration in (each for each in distinct.values() if each is not configurations[0]):
            launch(configuration)
    tuner.best_config = configurations[0]
    compiled = launch(tuner.best_config)
    if launches[first:]:
        launches[-1].rivals = launches[first:-1]
    return compiled


def prepare(gpu: dict[str, Any]) -> None:
    triton = sys.modules["triton"]
    if not triton_launches.is_supported(triton):
        return
    stub = importlib.import_module("tileverify_hooks.triton_stub")
    stub.install(triton, gpu.get("get_device_properties", PROPERTIES), stub.Kernel)
    ORIGINAL["run"] = triton.JITFunction.run
    triton.JITFunction.run, triton.runtime.Autotuner.run = _run, _tune
    triton_launches.launch = _run_compiled  # type: ignore[assignment]


def function_of(request: Request) -> Any:
    return request.kernel.fn


def _slot_at(general: Specialisation, path: tuple[int, ...]) -> str:
    return next(each.name for each in general.parameters if each.path == path)


def least_specialised(uses: Sequence[tuple[Run, Launch]]) -> Specialisation:
    """The one that assumes only what holds of all these launches of one family, at every size."""
    request = uses[0][1].request
    general = _specialise(request, lambda _, value: _example(value)).specialisation

    def always(condition: Callable[[Run, Launch], Term]) -> bool:
        return all(run.knows(condition(run, launch)) for run, launch in uses)

    def is_aligned(array: Array) -> Term:
        address = array.storage.address
        is_known = address is not None
        return terms.equal((address + array.offset * array.dtype.itemsize) % ALIGNMENT, 0) if is_known else terms.FALSE

    def example(path: tuple[int, ...], value: Any) -> Any:
        name = _slot_at(general, path)
        if name in uses[0][1].arrays:
            return _example(value, is_multiple=always(lambda _, launch: is_aligned(launch.arrays[name])))
        if name not in uses[0][1].scalars:
            return _example(value)
        is_one = always(lambda _, launch: terms.equal(launch.scalars[name], 1))
        is_multiple = always(lambda _, launch: terms.equal(launch.scalars[name] % ALIGNMENT, 0))
        is_wide = all(not -WIDE <= run.value(launch.scalars[name]) < WIDE for run, launch in uses)
        return _example(value, is_one, is_multiple, is_wide)

    found: Specialisation = _specialise(request, example).specialisation
    return found


def describe(_function: Any, signature: Specialisation) -> dict[str, Any]:
    return signature.describe()


def without_alignment(identity: str) -> str:
    return identity.replace(f"{ALIGNED};", ";")


def compile_bytecode(_launch: Launch, signature: Specialisation, _capability: object) -> tuple[bytes, str]:
    return signature.ttir.encode(), signature.entry


def _spell(parameter: Parameter) -> str:
    if parameter.is_integer:
        return "int"
    return spell_constant(parameter.constant) if parameter.kind == "constexpr" else parameter.kind


def family_of_signature(function: Any, signature: Specialisation) -> Family:
    options = ((name, str(value)) for name, value in signature.ordering.items())
    parameters = (*((each.name, _spell(each)) for each in signature.parameters), *options)
    return Family(specialisation.function_identity(function), parameters, function.__name__)


def family_to_trace(kernel: Specialisation) -> Family:
    if kernel.function.__module__.startswith("torch._inductor."):
        raise Untraceable("torch.compile made it, and checks its sizes elsewhere")
    return family_of_signature(kernel.function, kernel)


def may_reach(run: Run, launch: Launch, _is_recorded: bool, _function: Any, signature: Specialisation) -> bool:
    """False where the launcher would never choose this specialisation for the launch."""
    ranges = Ranges([*run.domain.values(), *(guard.condition for guard in run.guards[: launch.guard_count])])
    for each in (each for each in signature.parameters if each.name in launch.scalars):
        low, high = ranges.of(launch.scalars[each.name])
        if (each.is_unit and not low <= 1 <= high) or (low == high and low % each.divisor):
            return False
    return True
