"""Finds a wrapper's paths: those of the recorded calls, and then others, by negating guards and varying the inputs."""

import dataclasses
import functools
import heapq
import itertools
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from tileverify_trace import sandbox, settings, terms, ties
from tileverify_trace.calls import Call, Form, IntInput, Layout, Literal, TensorInput, members
from tileverify_trace.inputs import GRADIENT, STRIDED, Builder, ConstructorDiffers, Variation
from tileverify_trace.launches import Launch
from tileverify_trace.ranges import Ranges
from tileverify_trace.run import Guard, Kind, Run, Site
from tileverify_trace.solve import equated, solve
from tileverify_trace.terms import Term

MAX_RUNS = 64  # for one form of call, besides those of the recorded calls
MAX_QUERIES = 256
MAX_FLAGS = 6
MAX_STEPS = 10_000  # of those runs together
LARGE = 1 << 20  # for a size that is compiled in
AXIS_NAMES = ("dim", "axis")
SPARE_STEPS, SPARE_LAUNCHES = 1000, 16


@dataclass(eq=False)
class Path:
    run: Run
    builder: Builder
    outcome: sandbox.Outcome
    wrapper: "Wrapper"
    is_recorded: bool
    changed_values: int = 0  # how many VALUE guards were negated on the way here

    @property
    def launches(self) -> list[Launch]:
        return self.run.launches

    @property
    def ties(self) -> list[Term]:
        known, values = self.run.domain.keys(), self.run.values
        near = [*self.wrapper.near_ties, *self.wrapper.have_pieces]
        near = [each for each in near if each.variables <= known and each.holds(values)]
        return ties.holding(self.wrapper.tied, values, known) + near

    @functools.cached_property
    def leftovers(self) -> list[Term]:
        """The remainders that its constants drop. A prover is poor at finding such sizes."""
        guards = (guard for guard in self.run.guards if guard.kind is Kind.VALUE)
        return [each for guard in guards for each in _remainders(guard) if each.holds(self.run.values)]

    def caps_reached(self, launch: Launch) -> list[Site]:
        guards = (guard for guard in self.run.guards[: launch.guard_count] if guard.kind is Kind.VALUE)
        return [guard.site for guard in guards if any(each.holds(self.run.values) for each in _caps(guard))]

    def with_ones(self) -> Run:
        """Its run, narrowed so that as many sizes are 1 as the path allows."""
        run = self.run
        conditions = [
            *run.domain.values(),
            *run.facts_of_numbers(),
            *(each.condition for each in run.guards),
            *self.ties,
        ]
        narrowed = dataclasses.replace(run, ranges=Ranges(run.ranges.conditions))
        narrowed.equalities = dict(run.equalities)
        for is_one in (terms.equal(terms.variable(name), 1) for name in run.domain if ".shape[" in name):
            if values := solve([is_one, *conditions], narrowed.values):
                narrowed.values = values
                narrowed.learn(is_one)
                conditions.append(is_one)
        return narrowed

    def covers(self, values: dict[str, int]) -> bool:
        return all(guard.condition.holds(values) for guard in self.run.guards)


@dataclass(order=True)
class Task:
    """Run with a variation, or with values that meet `goal` in place of a guard."""

    priority: tuple[int, ...]
    parent: Path = field(compare=False)
    variation: Variation = field(compare=False)
    index: int | None = field(compare=False, default=None)
    goals: Sequence[Term] = field(compare=False, default=())  # the first that can be met
    axis: tuple[str, int] | None = field(compare=False, default=None)  # an argument's new value


def _axes(form: Form, calls: Sequence[dict[str, int]]) -> dict[str, int]:
    """The arguments that name an axis, each with the rank. With a second tensor, the caller might have to match it."""
    ranks = [each.rank for each in members(form.arguments) if isinstance(each, TensorInput)]
    names = [f"@{name}" for name, each in form.arguments if name in AXIS_NAMES and isinstance(each, IntInput)]
    if len(ranks) != 1:
        return {}
    return {name: ranks[0] for name in names if all(-ranks[0] <= values.get(name, 0) < ranks[0] for values in calls)}


def _remainders(guard: Guard) -> list[Term]:
    """What is left over where a constant is one input's share of another, such as the channels of a group."""
    return [each for each in terms.remainders([guard.subject]) if each.op == "%" and each.operands[1].variables]


def _caps(guard: Guard) -> list[Term]:
    """Where a constant stops growing with the input, as `min(next_power_of_2(n), 4096)` does. Only there is the kernel
    given more than one tile's worth."""
    found = [terms.at_least(guard.subject, guard.cap)] if guard.cap else []
    for operands in (atom.operands for atom in guard.subject.atoms if atom.op == "min"):
        found += (terms.at_least(size, limit) for size, limit in itertools.permutations(operands) if limit.is_constant)
    return found


class Wrapper:
    """The calls of one form. `relatives` has the values of all calls of the same function, and `changed`
    the library's variables that were different at these calls."""

    def __init__(
        self,
        calls: Sequence[Call],
        relatives: Sequence[dict[str, int]],
        state: sandbox.State,
        changed: Sequence[settings.Setting],
    ) -> None:
        self.form, self.state = calls[0].form, state
        self.relatives, self.changed = relatives, changed
        self.floors, self.constructs = ties.floors(relatives), True
        self.axes = _axes(self.form, relatives)
        self.floors = {name: low for name, low in self.floors.items() if name not in self.axes}
        self.paths: list[Path] = []
        self.replays: list[tuple[Path, str]] = []  # see `replays`
        self.tied: list[list[str]] = []
        self.queue: list[Task] = []
        self.order = itertools.count()
        self.asked: set[object] = set()
        self.taken: Counter[object] = Counter()
        self.unreached: set[tuple[Site, bool]] = set()
        self.is_cut_short = False
        self.trace_recorded(calls)
        first = self.paths[0].run
        names = [name for name in first.domain if ties.owner(name)[1:] not in self.paths[0].builder.leftovers]
        offsets = [f"@{n}.shape[0]" for n in calls[0].samples if all(ties.are_offsets(n, call) for call in calls)]
        inner = [name for name in names if ties.owner(name) != name and not name.endswith("[0]")]
        apart = [*first.allocations, *map(frozenset, itertools.product(offsets, inner))]  # such as a count of heads
        self.tied = ties.classes(names, relatives, (guard.condition for guard in first.guards), apart)
        self.near_ties = ties.near_ties(self.tied, names, relatives)
        self.have_pieces = [terms.at_least(terms.variable(name), 2) for name in offsets]

    def run(self, values: dict[str, int], variation: Variation, samples: dict[str, Any] | None) -> Path:
        run = Run(dict(values), is_recorded=samples is not None)
        builder = Builder(variation, self.floors, samples, self.constructs)
        if samples is None:  # A few more iterations of a loop are enough.
            recorded = [path.run for path in self.paths if path.is_recorded]
            run.max_steps = 2 * max(each.counts["steps"] for each in recorded) + SPARE_STEPS
            run.max_launches = max(len(each.launches) for each in recorded) + SPARE_LAUNCHES
        self.state.restore()
        with settings.restored(self.changed):
            outcome = sandbox.execute(self.form, run, builder)
        return Path(run, builder, outcome, self, samples is not None)

    def trace(self, values: dict[str, int], variation: Variation, samples: dict[str, Any] | None = None) -> Path:
        self.paths.append(self.run(values, variation, samples))
        return self.paths[-1]

    def trace_recorded(self, calls: Sequence[Call]) -> None:
        """A constructor that does not lead to the recorded object is left out."""
        try:
            for call in calls:
                path = self.trace(dict(call.values), Variation(), call.samples)
                if self.constructs and not path.launches and any(":" in name for name in path.run.domain):
                    raise ConstructorDiffers
        except ConstructorDiffers:
            self.paths, self.constructs = [], False
            self.trace_recorded(calls)

    def goals(self, path: Path, guard: Guard) -> Iterator[list[Term]]:
        if guard.kind is Kind.BRANCH:
            yield [terms.negate(guard.condition)]
        elif guard.kind is Kind.CHOICE:
            yield [terms.equal(guard.subject, path.run.value(guard.subject) + 1)]
        elif guard.kind is Kind.VALUE and path.changed_values == 0 and self.may_vary(path, guard.subject):
            low, high = Ranges([guard.condition]).of(guard.subject)
            if high < math.inf:
                yield [terms.at_least(guard.subject, int(high) + 1)]
                yield [terms.at_least(guard.subject, 4 * int(high) + 3)]
            yield [terms.at_least(edge, guard.subject) for edge in (1, int(low) - 1) if edge < low]
            yield [terms.at_least(each, 1) for each in _remainders(guard)]
            yield [each for each in _caps(guard) if not each.holds(path.run.values)]

    def may_vary(self, path: Path, subject: Term) -> bool:
        """An integer that the wrapper never tests may be an axis, or a tile size that the caller must match. One
        from which a constructor sizes a tensor is neither."""
        tested = {name for guard in path.run.guards if guard.kind is Kind.BRANCH for name in guard.condition.variables}
        tested |= {name for group in self.tied for name in group}
        tested |= {name for array in path.builder.arrays.values() for name in array.count.variables}
        return any(".shape[" in name or ".stride[" in name or name in tested for name in subject.variables)

    def push(self, rank: int, parent: Path, variation: Variation, index: int | None = None, goals: Any = ()) -> None:
        heapq.heappush(self.queue, Task((rank, next(self.order)), parent, variation, index, goals))

    def plan_guards(self, path: Path) -> None:
        variation, guards = path.builder.variation, path.run.guards
        plain = {
            launch.family for each in self.paths if each.builder.variation == Variation() for launch in each.launches
        }
        launches_more = any(launch.family not in plain for launch in path.launches)
        for index, guard in enumerate(guards):
            is_about_strides = any(".stride[" in name for name in guard.condition.variables)
            is_branch = not variation.layouts and guard.kind is Kind.BRANCH and launches_more
            is_new = is_branch or (bool(variation.dropped) and guard.kind is Kind.VALUE)
            if variation != Variation() and not is_about_strides and not is_new and guard.site in self.taken:
                continue
            earlier = frozenset(each.condition for each in guards[:index] if each.kind is Kind.BRANCH)
            for number, goals in enumerate(self.goals(path, guard)):
                key = (variation, earlier, *((guard.site, number) if guard.kind is Kind.VALUE else goals))
                key = (variation, *goals) if guard.kind is Kind.CHOICE else key
                if goals and key not in self.asked:
                    self.asked.add(key)
                    self.taken[guard.site, number, guard.subject, variation.dropped] += 1
                    repeats = self.taken[guard.site, number, guard.subject, variation.dropped]
                    if guard.kind is Kind.BRANCH or repeats <= 2 or guard.kind is Kind.CHOICE:
                        self.push(2 * repeats + (guard.kind is not Kind.BRANCH), path, variation, index, goals)
        self.taken.update(guard.site for guard in guards)

    def variations(self, path: Path) -> Iterator[Variation]:
        inputs = list(members(self.form.arguments))
        tensors = [each for each in inputs if isinstance(each, TensorInput) and each.rank and not each.is_state]
        free = [each for each in tensors if not each.same_as and not each.shares]
        yield Variation(tuple((each.name, STRIDED) for each in free))
        swapped = (
            (each.name, Layout((*range(each.rank - 2), each.rank - 1, each.rank - 2))) for each in free if each.rank > 1
        )
        if transposed := tuple(swapped):  # PyTorch keeps a dense layout in `empty_like` and in results.
            yield Variation(transposed)
        flags = [each.name for each in inputs if isinstance(each, Literal) and type(each.value) is bool]
        yield from (Variation(flipped=name) for name in flags[:MAX_FLAGS] if "._" not in name)
        if path.run.counts["dtype"]:
            yield Variation(is_retyped=True)
        if free:
            values = path.run.values
            shapes = {t.name: [values[f"@{t.name}.shape[{axis}]"] for axis in range(t.rank)] for t in tensors}
            alike = [name for name, shape in shapes.items() if shape == shapes[free[0].name]]
            if all(shape == shapes[free[0].name][-1:] for name, shape in shapes.items() if name not in alike):
                counts = [free[0].rank - 1] * (free[0].rank > 1) + [-1] * bool(path.run.counts["rank"])
                yield from (Variation(dropped=tuple((name, count) for name in alike)) for count in counts)

    def plan(self, path: Path) -> None:
        self.plan_guards(path)
        variation = path.builder.variation
        places = frozenset((launch.place, launch.family.function) for launch in path.launches)
        tests_strides = any(".stride[" in name for guard in path.run.guards for name in guard.condition.variables)
        has_backward = any(launch.is_backward for launch in path.launches)
        if variation == Variation() and has_backward and (path.is_recorded or not places <= self.asked):
            for layout in (STRIDED, Layout(None, (0,))):  # The recorded gradient may have been either.
                self.push(0 if path.is_recorded else 2, path, Variation(((GRADIENT, layout),)))
        if variation == Variation() and not places <= self.asked:
            self.asked |= places
            for each in self.variations(path):
                self.push(2, path, each)
        elif len(variation.layouts) > 1 and variation not in self.asked and (path.outcome.refusal or tests_strides):
            self.asked.add(variation)
            for single in variation.layouts:
                self.push(4, path, Variation((single,)))

    def values_for(self, task: Task) -> dict[str, int] | None:
        """As much as possible stays as it was. A tie gives way only where the wrapper itself compares the two sizes."""
        assert task.index is not None
        path, guards = task.parent, task.parent.run.guards
        before, after = guards[: task.index], guards[task.index + 1 :]
        needed = [*path.run.domain.values(), *path.run.facts_of_numbers()]
        needed += [each for each in self.have_pieces if each in path.ties]
        needed += [guard.condition for guard in before if guard.kind is not Kind.VALUE]
        kept = [guard.condition for guard in before if guard.kind is Kind.VALUE]
        later = [guard.condition for guard in after if guard.kind in (Kind.BRANCH, Kind.DEMAND)]
        compiled_in = {each.subject for each in guards if each.kind is Kind.VALUE and each.subject.op == "variable"}
        for goal in task.goals:
            is_needless = bool(goal.variables - {each.text for each in compiled_in})  # another size can grow instead
            modest = [terms.at_least(max(LARGE, path.run.value(each)), each) for each in compiled_in if is_needless]
            modest.sort(key=lambda each: each.text)
            if Ranges(needed).decide(goal) is terms.FALSE:
                continue
            choices = [path.ties]
            compared = [each for each in later if each.op == "eq" and goal.variables < set(equated(each) or ())]
            if goal.op == "eq" and compared:  # as in `w.shape[0] in (1, x.shape[0])`
                choices.insert(0, ties.holding(self.tied, path.run.values, path.run.domain.keys() - goal.variables))
                later = [each for each in later if each not in compared]
            for name in reversed(equated(goal) or ()) if goal.op == "ne" else ():
                choices.append(ties.holding(self.tied, path.run.values, path.run.domain.keys() - {name}))
            if any(each.variables <= goal.variables for each in self.near_ties):
                choices.append([each for each in path.ties if each not in self.near_ties])
            for tied, wishes in itertools.product(choices, ([*kept, *later], later, [])):
                if values := solve([goal, *needed, *modest, *tied, *wishes], path.run.values):
                    return values
            if guards[task.index].kind is Kind.BRANCH and not guards[task.index].is_probe:
                self.unreached.add((guards[task.index].site, not guards[task.index].truth))
        return None

    def explore(self) -> None:
        for path in list(self.paths):
            self.plan(path)
        for name, rank in self.axes.items():
            for axis in (axis for axis in range(-1, rank) if axis != self.paths[0].run.values[name]):
                heapq.heappush(self.queue, Task((1, next(self.order)), self.paths[0], Variation(), axis=(name, axis)))
        limit = len(self.paths) + MAX_RUNS
        for _ in range(MAX_QUERIES):
            steps = sum(path.run.counts["steps"] for path in self.paths if not path.is_recorded)
            if not self.queue or len(self.paths) == limit or steps > MAX_STEPS:
                break
            task = heapq.heappop(self.queue)
            if task.index is None:
                values = task.parent.run.values | dict([task.axis] if task.axis else [])
                if task.variation.layouts:
                    varied = tuple(f"@{name}" for name, _ in task.variation.layouts)
                    values = {n: v for n, v in values.items() if ".stride[" not in n or not n.startswith(varied)}
                self.plan(self.trace(values, task.variation))
            elif found := self.values_for(task):
                if any(p.builder.variation == task.variation and p.covers(found) for p in self.paths):
                    continue
                path = self.trace(found, task.variation)
                is_value = task.parent.run.guards[task.index].kind is Kind.VALUE
                path.changed_values = task.parent.changed_values + is_value
                self.plan(path)
        self.is_cut_short = bool(self.queue)
