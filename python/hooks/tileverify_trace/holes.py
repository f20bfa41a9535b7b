"""Results that stay unwritten whatever the kernels do: no launch is given some part, or one is given a copy."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from tileverify_trace import terms
from tileverify_trace.launches import Launch, aliasing_of
from tileverify_trace.run import Run, Site, current
from tileverify_trace.tensor import Array, Storage, array_of, is_tensor
from tileverify_trace.terms import ZERO

MAX_DEPTH = 4


@dataclass(frozen=True)
class Hole:
    """It is one if the kernel writes to the parameter `name`."""

    name: str
    place: Site
    text: str
    fix: str
    unless_read: bool = False  # a kernel that reads the array too may use it as scratch space


def _demand_filling(storage: Storage) -> None:
    """A launch must fill its part, unless the host or another launch may write there too."""
    for part in storage.parts:
        others = [
            each for each in storage.parts if each is not part and aliasing_of(part.array, each.array) != "slices"
        ]
        if part.launch and "[" not in part.name and ZERO not in part.array.strides and all(o.launch for o in others):
            part.launch.outputs[part.name] = [(each.launch.family.key, each.name) for each in others]


def _compare_counts(storage: Storage, whole: Array) -> None:
    """The comparison is a branch, so exploring looks for sizes at which the parts fall short."""
    run = current()
    given = [part for part in storage.parts if part.launch]
    if not given or not storage.place or not all(part.array.cuts for part in storage.parts):
        return
    total = run.ranges.simplify(sum((part.array.count for part in storage.parts), ZERO))
    if not run.probe(terms.at_least(total, whole.count), storage.place):
        text = f"the slices that kernels are given have {run.value(total)} of its {run.value(whole.count)} elements"
        given[-1].launch.holes.append(Hole(given[-1].name, storage.place, text, "launch a kernel on the rest too"))


def note_read(whole: Array) -> None:
    """The host uses all of an array that started empty."""
    storage = whole.storage
    if storage.parts:
        _demand_filling(storage)
        _compare_counts(storage, whole)
        storage.is_empty, storage.parts = False, []


def reconcile(runs: Iterable[tuple[object, Run]]) -> None:
    """A launch's case has only the branches before it, and a later one may launch a kernel on the tail. Where two
    runs of one variation part only after a launch, its line owes no more than both ask of it."""
    alike: dict[object, list[Launch]] = defaultdict(list)
    for variation, run in runs:
        for at, launch in enumerate(run.launches):
            earlier = tuple(guard.condition for guard in run.guards[: launch.guard_count])
            alike[variation, at, launch.family, launch.place, earlier].append(launch)
    optional: set[tuple[Site, str]] = set()
    writers: dict[tuple[Site, str], set[tuple[str, str]]] = defaultdict(set)
    for launch, other in (pair for each in alike.values() for pair in itertools.permutations(each, 2)):
        for name, others in launch.outputs.items():
            if name in other.outputs:
                writers[launch.place, name] |= {*others} - {*other.outputs[name]}
            else:
                optional.add((launch.place, name))
    for launch in itertools.chain.from_iterable(alike.values()):
        launch.outputs = {
            name: sorted({*others, *writers[launch.place, name]})
            for name, others in launch.outputs.items()
            if (launch.place, name) not in optional
        }


def arrays_within(value: Any, depth: int = MAX_DEPTH) -> Iterator[Array]:
    """In containers and in the attributes of objects."""
    if is_tensor(value):
        yield array_of(value)
    elif depth and not isinstance(value, type) and not hasattr(value, "__file__"):
        members = value if isinstance(value, list | tuple | dict) else getattr(value, "__dict__", ())
        for member in members.values() if isinstance(members, dict) else members:
            yield from arrays_within(member, depth - 1)


def _lost_store(launch: Launch, at: int, name: str, returned: set[Storage], kept: set[Storage]) -> Hole | None:
    copy = launch.arrays[name].storage
    if not copy.copy_of or copy.used_at > at or copy in returned or copy in kept:
        return None
    original, place = copy.copy_of
    is_result = original.storage in returned or (bool(original.origin) and not returned)
    is_seen = bool(original.origin) or original.storage.used_at > at or original.storage in kept
    if original.storage.written_at > at or not (is_result or (is_seen and all(name not in p for p in launch.aliasing))):
        return None
    what = f"`{original.origin}`" if original.origin else "the result"
    text = f"this makes a copy of {what}, and what the kernel stores to `{name}` never leaves the copy"
    return Hole(
        name, place, text, "refuse such a tensor, or make it dense first, or copy the result back", not is_result
    )


def find_lost_stores(run: Run, first: int, result: Any, holders: Any) -> None:
    """Among the launches from `first` on, of a function that has ended. `holders` may keep tensors for later."""
    returned, kept = ({array.storage for array in arrays_within(each)} for each in (result, holders))
    for at, launch in enumerate(run.launches[first:], first):
        for name in launch.arrays if not launch.is_trial else ():
            if hole := _lost_store(launch, at, name, returned, kept):
                launch.holes.append(hole)
