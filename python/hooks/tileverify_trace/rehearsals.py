"""Calls at small sizes, as steps for `capture` to run on the interpreter. No single launch shows whether a result
depends on scratch memory that nothing wrote, or on what lies between the elements of a strided tensor."""

import dataclasses
import hashlib
import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch

from tileverify_trace import cases, example, padding, terms
from tileverify_trace.explore import Path, Wrapper
from tileverify_trace.launches import Launch
from tileverify_trace.run import Kind, Site
from tileverify_trace.solve import solve
from tileverify_trace.tensor import Array, Step, Storage
from tileverify_trace.terms import Term

MAX_CALLS = 48  # for one form of call
MAX_SIZES = 8  # that are varied
MAX_LAUNCHES = 16
MAX_BYTES = 1 << 22
MAX_INDICES = 1 << 14  # of one array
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
        about: dict[str, Any] = {"function": launch.family.function, "array": name}
        is_output = launch.outputs.get(name) == [] and (name, (), ()) in cases.outputs_of(path, launch)
        is_output &= storage.place not in padding.places(path.wrapper)
        if storage.place and (path.leftovers or not is_output) and not storage.is_opaque:
            place = {"file": storage.place.file, "line": storage.place.line}
            found.setdefault(storage, about | place | {"is_output": is_output})
        elif launch.has_pointers and whole and _has_free_strides(whole) and sharers[storage] == 1:
            place = {"file": launch.place.file, "line": launch.place.line}
            found.setdefault(storage, about | place | {"input": array.origin})
    for storage, about in found.items():  # A rehearsal says nothing of a path that gives it to other kernels.
        about["key"] = str(sorted({(launch.family.function, name) for launch, name in _given(steps, storage)}))
    return found


def _given(steps: Sequence[Step], storage: Storage) -> list[tuple[Launch, str]]:
    return [(s.launch, name) for s in steps if s.launch for name, each in s.arrays.items() if each.storage is storage]


def _carriers(path: Path, launch: Launch, array: Array) -> list[list[str]]:
    """For each stride that the caller is free to choose, the scalars that have it."""
    guards = (guard.condition for guard in path.run.guards)
    equalities = [part for each in guards for part in terms.conjuncts(each) if part.op == "eq"]
    settled = frozenset[str]().union(*launch.varying.values(), *(each.variables for each in equalities))
    strides = (stride for size, stride in zip(array.sizes, array.strides, strict=True) if size is not terms.ONE)
    free = sorted({name for stride in strides for name in stride.variables if ".stride[" in name} - settled)
    return [[scalar for scalar, value in launch.scalars.items() if name in value.variables] for name in free]


def _uses(path: Path, steps: Sequence[Step], storage: Storage) -> Iterator[dict[str, Any]]:
    """What `capture` needs to make up for a rehearsal that gives up. A launch `sees_more` if its view is
    not within one that PyTorch filled, or within those that launches were the first to get."""
    first, sliced, given = list[Array](), terms.ZERO, _given(steps, storage)
    fillers: set[tuple[Site, str]] = set()
    for step, name, array in ((s, *each) for s in steps for each in s.arrays.items() if each[1].storage is storage):
        if not (launch := step.launch):
            first += [array] * (name == "filled")
            continue
        about = {"function": launch.family.function, "family": launch.family.key, "array": name}
        is_next_chunk = bool(array.cuts) and (launch.place, name) in fillers
        if (name in launch.empty or is_next_chunk) and all(each.geometry != array.geometry for each in first):
            first.append(array)
            fillers.add((launch.place, name))
            sliced += array.count
        if storage.place:
            is_seen = any(each.is_whole or each.geometry == array.geometry for each in first)
            is_seen |= path.run.same(path.run.ranges.simplify(sliced), storage.count or terms.ZERO)
            others = sorted(
                {(each.family.key, its) for each, its in given if (each.family, its) != (launch.family, name)}
            )
            yield about | {"sees_more": not is_seen, "others": others}
        elif launch.has_pointers:
            yield about | {"strides": _carriers(path, launch, array)}


def _has_indices(step: Step) -> bool:
    arrays = step.arrays.values() if step.launch else ()
    return any(array.is_integer and array.storage.initial is None and not array.storage.place for array in arrays)


def needs_contents(path: Path) -> bool:
    """It has something to rehearse, and integers that cannot be made up."""
    uses_indices = any(map(_has_indices, path.run.steps)) or any("#" in name for name in path.run.domain)
    return uses_indices and bool(_suspects(path, next(_configurations(path))))


def conditions_of(path: Path) -> list[Term]:
    run = path.run
    return [*run.domain.values(), *run.facts_of_numbers(), *(each.condition for each in run.guards), *path.ties]


def valuations(path: Path) -> Iterator[Values]:
    """Small sizes that keep to the path, and then each in turn just past and just short of a round number."""
    run, conditions = path.run, conditions_of(path)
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
    if path.leftovers:
        yield run.values
    for size in sizes if not path.builder.variation.layouts else ():  # A stride would have to grow as well.
        own = run.value(size)
        yield first_met([terms.at_least(size, own + 1), terms.equal(size, own - 1)], [], small)[1]
        power = 1 << own.bit_length()
        larger = [terms.at_least(size, each) for each in (2 * power - 1, power + 1)]
        yield first_met([*larger, terms.equal(size, own // 2 + 1)], [], small)[1]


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
    """One call, in numbers. For a replay, `remark` is what its text should add."""

    def __init__(self, path: Path, values: Values, choose: Chooser, remark: str | None = None) -> None:
        self.path, self.values, self.choose, self.remark = path, values, choose, remark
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

    def add_contents(self, array: Array) -> None:
        """Of an input's storage, or of a whole that PyTorch computed from the inputs, if nothing has changed it."""
        builder, storage = self.path.builder, array.storage
        owners = {each for each in builder.arrays.values() if each.storage is storage}
        whole, sample = builder.arrays.get(array.origin, array), (builder.samples or {}).get(array.origin, array.sample)
        is_known = sample is not None and sample.numel() <= MAX_INDICES and not (storage.version or storage.place)
        if is_known and (len(owners) == 1 if array.origin else array.is_whole):
            values = sample.flatten().to(torch.int64).tolist()
            self.buffers[storage].setdefault("contents", self.view(whole) | {"values": values})

    def step(self, step: Step) -> dict[str, Any]:
        if step.is_returned and step.arrays["read"].storage.place in padding.places(self.path.wrapper):
            step = Step({"read": padding.without_padding(step.arrays["read"])})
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

    def write(self, steps: Sequence[Step]) -> dict[str, Any]:
        """It has no steps if it is too big."""
        given = {array.storage: array for step in steps if step.launch for array in step.arrays.values()}
        inputs = [array for array in self.path.builder.arrays.values() if array.storage in given]
        steps = [step for step in steps if all(array.storage in given for array in step.arrays.values())]
        if self.remark is not None:  # Indices may leave out the rows that are padding, after PyTorch has read those.
            everything = self.path.run.steps
            end = max([self.path.run.picked_at, *(at for at, step in enumerate(everything) if _has_indices(step))])
            steps = [
                s for s in steps if s.launch or s.is_returned or "read" not in s.arrays or s not in everything[:end]
            ]
        written = [self.step(step) for step in [*steps, *(Step({"read": array}) for array in inputs)]]
        for storage, suspect in _suspects(self.path, steps).items():
            whole = self.path.builder.arrays.get(suspect.get("input", ""))
            self.buffers[storage]["suspect"] = suspect | ({"elements": self.view(whole)} if whole else {})
        for step in filter(_has_indices, steps) if self.remark is not None else ():
            for array in (array for array in step.arrays.values() if array.is_integer):
                self.add_contents(array)
        if sum(buffer["bytes"] for buffer in self.buffers.values()) > MAX_BYTES:
            return {"buffers": [{"suspect": each["suspect"]} for each in self.buffers.values() if "suspect" in each]}
        last = [step.launch for step in steps if step.launch][-1]
        call = example.describe_at(self.path, last, self.values)
        call["call"] += self.remark or ""
        return {"buffers": list(self.buffers.values()), "steps": written, "call": call}


def _obstacle(path: Path, is_replay: bool = False) -> str:
    """Why it has no script, if it has none."""
    known = {name for each in path.run.guards if each.kind is Kind.CHOICE for name in each.subject.variables}
    known |= path.run.seen if is_replay else set()
    if path.outcome.limit or path.outcome.refusal:
        return "the tracer did not follow the call to its end"
    if any("#" in name and name not in known and not name.startswith("@address#") for name in path.run.domain):
        return "a number in the wrapper depends on an array's contents"
    if sum(not launch.is_trial for launch in path.launches) > MAX_LAUNCHES:
        return f"the call has over {MAX_LAUNCHES} launches"
    return "a kernel takes a list of arrays" * any("[" in name for launch in path.launches for name in launch.arrays)


def _calls(path: Path, choose: Chooser, remark: str | None = None) -> Iterator[dict[str, Any]]:
    seen: list[Values] = []
    for values in valuations(path) if remark is None else [path.run.values]:
        if values not in seen:
            seen.append(values)
            yield from (Script(path, values, choose, remark).write(steps) for steps in _configurations(path))


def of_wrapper(wrapper: Wrapper, choose: Chooser, failure: str = "") -> dict[str, Any] | None:
    """The paths take turns, with one path for each sequence of kernels, layout and branches. Each suspect comes with
    the reason to give if no call has it. After a `failure` there are no calls."""
    sources: dict[object, Iterator[dict[str, Any]]] = {}
    suspects: dict[str, dict[str, Any]] = {}
    for path, remark in [*wrapper.replays, *((path, None) for path in wrapper.paths if not path.outcome.refusal)]:
        steps = next(_configurations(path))
        own, obstacle = _suspects(path, steps), failure or _obstacle(path, remark is not None)
        for storage, each in own.items():
            if remark is None and not each.get("is_output"):
                about = {key: each[key] for key in ("function", "array", "key")} | {"is_input": "input" in each}
                why = obstacle or f"the wrapper has over {MAX_CALLS} calls to try"
                uses = suspects.setdefault(each["key"], about | {"why": why, "uses": []})["uses"]
                uses += (use for use in _uses(path, steps, storage) if use not in uses)
        if own and not obstacle:
            branches = tuple(guard.truth for guard in path.run.guards if guard.kind is Kind.BRANCH)
            key = (*(each.family for each in path.launches), path.builder.variation, branches)
            sources.setdefault(key if remark is None else path, _calls(path, choose, remark))
    found: list[dict[str, Any]] = []
    waiting = list(sources.values())
    while waiting and len(found) < MAX_CALLS:
        source = waiting.pop(0)
        if call := next(source, None):
            found.append(call)
            waiting.append(source)
    if not found and not suspects:
        return None
    text = json.dumps(found, separators=(",", ":"))  # It is parsed only if the outcome is not cached.
    return {
        "wrapper": wrapper.form.full_name,
        "suspects": [*suspects.values()],
        "kernels": sorted(
            {each for call in found for step in call.get("steps", ()) for each in step.get("kernels", ())}
        ),
        "calls": text,
        "digest": hashlib.sha256(text.encode()).hexdigest(),
    }
