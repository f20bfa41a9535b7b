"""Calls at small sizes, as steps for `capture` to run on the interpreter. No single launch shows whether a result
depends on scratch memory that nothing wrote, or on what lies between the elements of a strided tensor."""

import dataclasses
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from tileverify_trace import example, terms
from tileverify_trace.explore import Path, Wrapper
from tileverify_trace.launches import Launch
from tileverify_trace.run import Kind
from tileverify_trace.solve import solve
from tileverify_trace.tensor import Array, Step, Storage
from tileverify_trace.terms import Term

MAX_CALLS = 48  # for one form of call
MAX_SIZES = 8  # that are varied
MAX_LAUNCHES = 16
MAX_BYTES = 1 << 22
SMALL = (3, 2)
CEILINGS = (64, 1024)

Values = dict[str, int]
Chooser = Callable[[Path, Launch], list[str]]  # the specialisations that may serve a launch of constant sizes


def _has_free_strides(array: Array) -> bool:
    return any(".stride[" in name for stride in array.strides for name in stride.variables)


def _suspects(path: Path, steps: Sequence[Step]) -> dict[Storage, dict[str, Any]]:
    """The memory whose first contents must not matter, unless the contract of a launch says as much."""
    found: dict[Storage, dict[str, Any]] = {}
    inputs = path.builder.arrays
    sharers = Counter(array.storage for array in set(inputs.values()))
    for launch, name, array in ((s.launch, *each) for s in steps if s.launch for each in s.arrays.items()):
        storage, whole = array.storage, inputs.get(array.origin)
        if storage.place and launch.outputs.get(name) != [] and not storage.is_opaque:
            found.setdefault(storage, {"file": storage.place.file, "line": storage.place.line})
        elif launch.has_pointers and whole and _has_free_strides(whole) and sharers[storage] == 1:
            found.setdefault(storage, {"file": launch.place.file, "line": launch.place.line, "input": array.origin})
    return found


def _valuations(path: Path) -> Iterator[Values]:
    """Small sizes that keep to the path, and then each in turn just past and just short of a round number."""
    run = path.run
    conditions = [*run.domain.values(), *run.facts_of_numbers(), *(each.condition for each in run.guards), *path.ties]
    followers = {name for group in path.wrapper.tied for name in group[1:]}
    integers = {name for each in path.builder.integers.values() for name in each.variables}
    names = [name for name in run.domain if ".shape[" in name or (name in integers and run.values[name] > max(SMALL))]
    sizes = [terms.variable(name) for name in names if name not in followers][:MAX_SIZES]

    def first_met(goals: Sequence[Term], kept: Sequence[Term], start: Values) -> tuple[list[Term], Values]:
        found = (([goal], values) for goal in goals if (values := solve([goal, *kept, *conditions], start)))
        return next(found, ([], start))

    small, reached = run.values, list[Term]()
    for size in sizes:
        goals = [*(terms.equal(size, each) for each in SMALL), *(terms.at_least(each, size) for each in CEILINGS)]
        met, small = first_met([each for each in goals if each.op != "eq" or run.value(size) > 1], reached, small)
        reached += met
    yield small
    for size in sizes if not path.builder.variation.layouts else ():  # A stride would have to grow as well.
        own = run.value(size)
        yield first_met([terms.at_least(size, own + 1), terms.equal(size, own - 1)], [], small)[1]
        almost_round = (2 << own.bit_length()) - 1
        yield first_met([terms.at_least(size, almost_round), terms.equal(size, own // 2 + 1)], [], small)[1]


def _configurations(path: Path) -> Iterator[list[Step]]:
    """Triton's autotuner may choose any of its trials in place of the launch that follows them."""
    steps = path.run.steps
    real = [step for step in steps if not (step.launch and step.launch.is_trial)]
    yield real
    for at, trial in enumerate(steps):
        if trial.launch and trial.launch.is_trial and trial.launch.has_pointers:
            final = next((each for each in steps[at:] if each.launch and not each.launch.is_trial), None)
            yield [trial if step is final else step for step in real]


def _constant(array: Array, values: Values) -> Array:
    sizes, strides = (tuple(terms.term(each.at(values)) for each in axes) for axes in (array.sizes, array.strides))
    return dataclasses.replace(array, sizes=sizes, strides=strides, offset=terms.term(array.offset.at(values)))


class Script:
    """One call, in numbers."""

    def __init__(self, path: Path, values: Values, choose: Chooser) -> None:
        self.path, self.values, self.choose = path, values, choose
        self.buffers: dict[Storage, dict[str, Any]] = {}

    def view(self, symbolic: Array) -> dict[str, Any]:
        array, storage, width = _constant(symbolic, self.values), symbolic.storage, symbolic.dtype.itemsize
        shape, stride = ([each.constant for each in axes] for axes in (array.sizes, array.strides))
        span = 1 + sum((size - 1) * step for size, step in zip(shape, stride, strict=True)) if all(shape) else 0
        about: dict[str, Any] = {
            "number": len(self.buffers),
            "bytes": 0,
            "is_callers": bool(array.origin) and not storage.is_opaque,
        }
        if not storage.is_opaque and (storage.place or storage.initial is not None):
            about["initial"] = str(float(storage.initial or 0))
        buffer, start = self.buffers.setdefault(storage, about), array.offset.constant * width
        buffer["bytes"] = max(buffer["bytes"], start + span * width)
        return {"buffer": buffer["number"], "start": start, "width": width, "shape": shape, "stride": stride}

    def step(self, step: Step) -> dict[str, Any]:
        views = {name: self.view(array) for name, array in step.arrays.items()}
        if not (launch := step.launch):
            return {**views, "value": str(step.value)}
        scalars = {name: int(each.at(self.values)) for name, each in launch.scalars.items()}
        constant = dataclasses.replace(
            launch,
            arrays={name: _constant(array, self.values) for name, array in step.arrays.items()},
            scalars={name: terms.term(value) for name, value in scalars.items()},
        )
        return {
            "kernels": self.choose(self.path, constant),
            "grid": [int(size.at(self.values)) for size in launch.grid],
            "scalars": {name: str(value) for name, value in (scalars | launch.floats).items()},
            "arrays": views,
        }

    def write(self, steps: Sequence[Step]) -> dict[str, Any] | None:
        given = {array.storage: array for step in steps if step.launch for array in step.arrays.values()}
        inputs = [array for array in self.path.builder.arrays.values() if array.storage in given]
        steps = [step for step in steps if all(array.storage in given for array in step.arrays.values())]
        written = [self.step(step) for step in [*steps, *(Step({"read": array}) for array in inputs)]]
        for storage, suspect in _suspects(self.path, steps).items():
            whole = self.path.builder.arrays.get(suspect.get("input", ""))
            self.buffers[storage]["suspect"] = suspect | ({"elements": self.view(whole)} if whole else {})
        if sum(buffer["bytes"] for buffer in self.buffers.values()) > MAX_BYTES:
            return None
        last = [step.launch for step in steps if step.launch][-1]
        call = example.describe_at(self.path, last, self.values)
        return {"buffers": list(self.buffers.values()), "steps": written, "call": call}


def _is_scriptable(path: Path) -> bool:
    """It ran to its end, and no number in it depends on an array's contents."""
    chosen = {name for each in path.run.guards if each.kind is Kind.CHOICE for name in each.subject.variables}
    return (
        not (path.outcome.limit or path.outcome.refusal)
        and all("#" not in name or name in chosen or name.startswith("@address#") for name in path.run.domain)
        and sum(not launch.is_trial for launch in path.launches) <= MAX_LAUNCHES
        and not any("[" in name for launch in path.launches for name in launch.arrays)
    )


def _calls(path: Path, choose: Chooser) -> Iterator[dict[str, Any]]:
    seen: list[Values] = []
    for values in _valuations(path):
        if values not in seen:
            seen.append(values)
            yield from filter(None, (Script(path, values, choose).write(steps) for steps in _configurations(path)))


def of_wrapper(wrapper: Wrapper, choose: Chooser) -> list[dict[str, Any]]:
    """The paths take turns, with one path for each sequence of kernels, layout and branches."""
    paths: dict[object, Path] = {}
    for path in wrapper.paths:
        if _is_scriptable(path) and _suspects(path, next(_configurations(path))):
            branches = tuple(guard.truth for guard in path.run.guards if guard.kind is Kind.BRANCH)
            paths.setdefault((*(each.family for each in path.launches), path.builder.variation, branches), path)
    found: list[dict[str, Any]] = []
    sources = [_calls(path, choose) for path in paths.values()]
    while sources and len(found) < MAX_CALLS:
        source = sources.pop(0)
        if call := next(source, None):
            found.append(call)
            sources.append(source)
    return found
