"""A launch in terms of a run's variables, whatever the kernel's language."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from tileverify_trace import contents, streams, terms
from tileverify_trace.run import Site, Untraceable, current, site
from tileverify_trace.tensor import Array, Part, Step
from tileverify_trace.terms import ZERO, Term

NOWHERE = Site("", 0, 0)
MAX_EARLIER = 8


@dataclass(frozen=True)
class Family:
    """A kernel with its types and compile-time constants. Its specialisations differ only in what they assume of
    sizes, strides and alignment."""

    function: str
    parameters: tuple[tuple[str, str], ...]
    name: str = field(compare=False)

    @property
    def key(self) -> str:
        return "; ".join([self.function, *(spelt for _, spelt in self.parameters)])


@dataclass
class Holding:
    """What an array holds, provided that the earlier launches that were given it did not write to it."""

    shorthands: list[str]
    conditions: list[Term]  # of `cell_of`
    cells: dict[int, Term]
    is_computed: bool
    is_exact: bool  # the wrapper can make about all that these allow
    unwritten: list[tuple[str, str]]  # a family's key, and a parameter


@dataclass(eq=False)
class Launch:
    family: Family
    grid: list[Term]
    arrays: dict[str, Array]  # a list's are `name[0]`, `name[1]`, ...
    scalars: dict[str, Term]
    request: Any  # what the kernel's language needs to compile it
    varying: dict[str, frozenset[str]]  # the constants that depend on the inputs, and on which
    statics: tuple[int, ...]  # the sizes and strides that are compiled in
    is_trial: bool  # an autotuner's, which leaves the arrays as they were
    place: Site = NOWHERE  # until it is recorded
    floats: dict[str, float] = field(default_factory=dict)
    guard_count: int = 0
    facts: list[Term] = field(default_factory=list)
    holdings: dict[str, Holding] = field(default_factory=dict)
    sources: set[tuple[str, str, str]] = field(default_factory=set)  # an array, and one of its `Storage.sources`
    # An integer array's last launches since PyTorch wrote it: each with the parameter, and whether it had this view.
    earlier: "dict[str, list[tuple[Launch, str, bool]]]" = field(default_factory=dict)
    rivals: "list[Launch]" = field(default_factory=list)  # an autotuner's trials, any of which may run in its place
    row_major: set[str] = field(default_factory=set)
    aliasing: dict[tuple[str, str], str] = field(default_factory=dict)
    empty: set[str] = field(default_factory=set)  # what the wrapper allocated so, and no earlier launch was given
    outputs: dict[str, list[tuple[str, str]]] = field(default_factory=dict)  # unless one of these parameters is written
    holes: list[Any] = field(default_factory=list)  # see `holes`
    is_backward: bool = False
    stream: object = field(default_factory=streams.current_stream)
    is_dependent: bool = False
    # Earlier launches that may still run: whether this one waits for it, and their arrays that are the same or overlap.
    beside: "list[tuple[Launch, bool, tuple[tuple[str, str, bool], ...]]]" = field(default_factory=list)
    has_pointers: bool = False  # see `pointers`
    row_axes: list[int] = field(default_factory=list)  # those of the grid that count the rows of a pointer's tensor

    @property
    def overlapping(self) -> list[str]:
        return [name for name, array in self.arrays.items() if ZERO in array.strides]


def cell_of(name: str, rank: int) -> Term:
    return terms.variable(f"{name}[{', '.join(f'_{axis}' for axis in range(rank))}]")


def step_of(name: str) -> Term:
    return terms.variable(f"({name}[_0 + 1] - {name}[_0])")


def _holding(name: str, array: Array) -> Holding | None:
    if not array.is_integer:
        return None
    storage = array.storage
    unwritten = [(launch.family.key, parameter) for launch, parameter in storage.launches]
    held = array.held if array.held_at == (storage.version, 0) else None
    if storage.uniform is ZERO or (held and held.element is ZERO):
        return Holding([f"zeroed({name})"], [], {}, True, True, unwritten)
    if not held and storage.uniform is not None:
        held = contents.Contents(storage.uniform)
    if not held or not array.rank or array.dtype.itemsize < 2:
        return None
    shorthands = [f"distinct({name})"] * held.is_distinct + [f"ascending({name})"] * (
        held.is_ascending and array.rank == 1
    )
    conditions = list(contents.conditions(held.element, cell_of(name, array.rank)))
    if held.steps is not None and array.rank == 1:
        conditions += contents.conditions(held.steps, step_of(name))
    is_exact = held.is_computed or held.steps is not None or held.is_given or not held.element.variables
    cells = dict(held.cells) if array.rank == 1 else {}
    is_computed = held.is_computed or (held.steps is not None and held.is_ascending)
    return Holding(shorthands, conditions, cells, is_computed, is_exact, unwritten)


def aliasing_of(a: Array, b: Array) -> str:
    run = current()
    if a.origin != b.origin:
        return "slices"
    ours, theirs = ([*each.sizes, *each.strides, each.offset] for each in (a, b))
    if a.dtype == b.dtype and len(ours) == len(theirs) and all(map(run.same, ours, theirs)):
        return "in_place"
    for first, second in itertools.product(a.cuts, b.cuts):
        if (first.source, first.axis) == (second.source, second.axis) and ZERO not in first.source[1]:
            apart = terms.at_least(first.start, second.stop), terms.at_least(second.start, first.stop)
            if any(map(run.knows, apart)):
                return "slices"
    return "may_alias"


def _had_view(earlier: Launch, parameter: str, array: Array) -> bool:
    """To a pointer, all dense views of the same memory are alike."""
    run = current()
    theirs = next((step.arrays[parameter] for step in run.steps if step.launch is earlier), None)
    if theirs is None:
        return False
    if earlier.has_pointers:
        is_dense = theirs.dtype == array.dtype and theirs.is_row_major and array.is_row_major
        return is_dense and run.same(theirs.offset, array.offset) and run.same(theirs.count, array.count)
    return aliasing_of(theirs, array) == "in_place"


def _forget_what_it_may_reach(launch: Launch) -> None:
    """By another name: through a twin, or by an address among its scalars or in a table that the wrapper made."""
    given = {array.storage for array in launch.arrays.values()}
    has_table = any(each.is_integer and each.dtype.itemsize == 8 and not each.origin for each in launch.arrays.values())
    passed = frozenset[str]().union(*(value.variables for value in launch.scalars.values()))
    for storage in given:
        storage.forget_twins()
    for storage in current().addressed - given:
        if has_table or storage.address.variables & passed:
            storage.forget()


def _shared(earlier: Launch, launch: Launch) -> Iterator[tuple[str, str, bool]]:
    theirs = next(step.arrays for step in current().steps if step.launch is earlier)
    for (first, a), (second, b) in itertools.product(theirs.items(), launch.arrays.items()):
        if a.storage is b.storage and (aliasing := aliasing_of(a, b)) != "slices":
            yield first, second, aliasing == "in_place"


def record(launch: Launch) -> None:
    run, launch.place = current(), site()
    if sum(not each.is_trial for each in run.launches) == run.max_launches:
        raise Untraceable(f"it makes more than {run.max_launches} launches")
    if any(array.has_windows for array in launch.arrays.values()):
        raise Untraceable("it passes windows that overlap")
    if not all(run.probe(terms.at_least(size, 1), launch.place) for size in launch.grid):
        return
    launch.guard_count, launch.is_backward = len(run.guards), run.is_backward
    launch.facts = run.facts_of_numbers()
    for name, array in launch.arrays.items():
        if holding := _holding(name, array):
            launch.holdings[name] = holding
        if array.is_integer and "[" not in name:
            launch.sources |= {(name, *source) for source in array.storage.sources}
            launch.earlier[name] = [(*use, _had_view(*use, array)) for use in array.storage.launches[-MAX_EARLIER:]]
        if array.is_row_major:
            launch.row_major.add(name)
    for (first, a), (second, b) in itertools.combinations(launch.arrays.items(), 2):
        if a.storage is b.storage:
            launch.aliasing[first, second] = aliasing_of(a, b)
    for name, array in launch.arrays.items() if not launch.is_trial else ():
        storage = array.storage
        storage.launches.append((launch, name))
        if array.is_integer:
            storage.sources |= {(launch.family.key, name)}
        storage.used_at = len(run.launches)
        if storage.is_empty:
            if storage.place and all(aliasing_of(array, part.array) == "slices" for part in storage.parts):
                launch.empty.add(name)
            storage.parts.append(Part(array, launch, name))
    for earlier, is_dependent in streams.enqueue(run, launch) if not launch.is_trial else ():
        if shared := tuple(_shared(earlier, launch)):
            launch.beside.append((earlier, is_dependent, shared))
    if not launch.is_trial:
        _forget_what_it_may_reach(launch)
    run.launches.append(launch)
    run.steps.append(Step(launch.arrays, launch))
