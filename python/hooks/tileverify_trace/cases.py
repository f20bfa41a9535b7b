"""A contract's `host` key: one case for each way in which wrappers launch a kernel, with those that agree merged."""

import dataclasses
import itertools
import json
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from tileverify_trace import example, handovers, padding, terms
from tileverify_trace.eliminate import Equation, eliminate, tidy
from tileverify_trace.explore import Path
from tileverify_trace.launches import Launch, cell_of, step_of
from tileverify_trace.ranges import ANY, Ranges, bound_of, within
from tileverify_trace.run import Run
from tileverify_trace.tensor import dense_strides
from tileverify_trace.terms import ONE, Term

# Its text; the array whose contents it is about, if any; and the parameters that must not have been written.
Statement = tuple[str, str, tuple[tuple[str, str], ...]]
# Each with such parameters, and with the integer arrays that must not pick its elements.
Outputs = frozenset[tuple[str, tuple[tuple[str, str], ...], tuple[str, ...]]]
MAX_PIECES = 8
GRID = [terms.variable(f"grid[{axis}]") for axis in range(3)]


def extents(name: str, what: str, rank: int) -> list[Term]:
    return [terms.variable(f"{name}.{what}[{axis}]") for axis in range(rank)]


def equations_of(launch: Launch) -> list[Equation]:
    found: list[Equation] = []
    for name, array in launch.arrays.items():
        found += zip(extents(name, "shape", array.rank), array.sizes, strict=True)
    scalars = [(terms.variable(name), value) for name, value in launch.scalars.items()]
    found = scalars + found if launch.has_pointers else found + scalars  # The first names a size in the contract.
    for name, array in launch.arrays.items():
        axes = zip(extents(name, "stride", array.rank), array.strides, array.sizes, strict=True)
        found += ((known, stride) for known, stride, size in axes if size is not ONE and name not in launch.row_major)
    found += zip(GRID, [*launch.grid, ONE, ONE], strict=False)
    return found


def conditions_of(path: Path, launch: Launch) -> list[Term]:
    guards = [guard.condition for guard in path.run.guards[: launch.guard_count]]
    return [*path.run.domain.values(), *guards, *launch.facts, *_spacing(path, launch)]


def _spacing(path: Path, launch: Launch) -> Iterator[Term]:
    """That a strided input does not overlap itself is not assumed of it where the kernel gets only a part."""
    for name, layout in path.builder.variation.layouts:
        whole = path.builder.arrays.get(name) if layout.order is None else None
        if whole and any(each.origin == name and each.cuts for each in launch.arrays.values()):
            for outer, inner, size in zip(whole.strides, whole.strides[1:], whole.sizes[1:], strict=False):
                yield terms.at_least(outer, inner * size)


@dataclass
class Case:
    path: Path
    launch: Launch
    clauses: frozenset[Term]
    observed: frozenset[Term]  # those of them that the wrapper does not enforce
    statements: frozenset[Statement]  # about layouts and contents
    aliasing: dict[tuple[str, str], str]
    overlapping: frozenset[str]
    outputs: Outputs
    wrappers: frozenset[str]
    sources: frozenset[tuple[str, str, str]]
    handovers: frozenset[str]
    is_inexact: bool
    pieces: tuple["Case", ...] = ()  # of which it is the union, if none of them has all its launches

    @cached_property
    def knowledge(self) -> Run:
        known = Run({})
        for name in sorted(self.launch.row_major):
            rank = self.launch.arrays[name].rank
            for stride, dense in zip(
                extents(name, "stride", rank), dense_strides(extents(name, "shape", rank)), strict=True
            ):
                known.learn(terms.equal(stride, dense))
        clauses = sorted(self.clauses, key=lambda each: (each.op != "eq", len(each.text), each.text))
        for clause in clauses * 2:  # the second time under all the equalities
            known.learn(clause)
        return known

    @property
    def is_plain(self) -> bool:
        return not self.path.builder.variation.layouts or self.launch.row_major == self.launch.arrays.keys()

    def implies(self, other: "Case") -> bool:
        if not other.statements <= self.statements or self.overlapping != other.overlapping:
            return False
        try:
            return all(clause in self.clauses or self.knowledge.knows(clause) for clause in other.clauses)
        except ZeroDivisionError:  # The other divides by what is 0 here.
            return False

    def joined(self, other: "Case", clauses: Iterable[Term] | None = None) -> "Case":
        """Without clauses, its own cover the other."""
        joint = dataclasses.replace(
            self,
            observed=self.observed | other.observed,
            wrappers=self.wrappers | other.wrappers,
            sources=self.sources | other.sources,
            handovers=self.handovers | other.handovers,
        )
        if clauses is not None:
            joint.is_inexact |= other.is_inexact
            joint.clauses, joint.pieces = frozenset(clauses), (*(self.pieces or [self]), *(other.pieces or [other]))
        return joint

    def example(self) -> dict[str, Any]:
        """One call stands for all its pieces where each has that call for all its launches."""
        path, launch = self.path, self.launch
        found = example.describe(path, launch, equations_of(launch), conditions_of(path, launch), self.knowledge)
        if found.get("given") and 0 < len(self.pieces) <= MAX_PIECES:
            texts: tuple[object, ...] = found["call"], found.get("test"), []
            if all((e.get("call"), e.get("test"), e.get("given")) == texts for e in map(Case.example, self.pieces)):
                found["given"] = []
        return found | {"inexact": self.is_inexact and found.get("given") != []}


def _quantified(name: str, rank: int, conditions: Sequence[Term]) -> str:
    texts, cell = spell(conditions), cell_of(name, rank).text
    for low in [text for text in texts if re.fullmatch(rf"{re.escape(cell)} >= -?\d+", text)]:
        if high := next((text for text in texts if text.startswith(f"{cell} <") and " or " not in text), None):
            texts = [f"{low.split()[-1]} <= {high}", *(text for text in texts if text not in (low, high))]
    body = " and ".join(f"({text})" if " or " in text and texts[1:] else text for text in texts)
    text = f"all({body} {' '.join(f'for _{axis} in range({name}.shape[{axis}])' for axis in range(rank))})"
    letters = [letter for letter in "ijklmnpqrstuvw" if not re.search(rf"\b{letter}\b", text)]
    return re.sub(r"\b_(\d)\b", lambda match: letters[int(match[1])], text)


def outputs_of(path: Path, launch: Launch) -> Outputs:
    """An autotuner's trial has those of the launch that follows it. There are none where the wrapper derives the grid
    or the places from contents in a way that the case cannot state: a hole would be the contract's fault."""
    stated = [name for name, holding in launch.holdings.items() if holding.is_exact]
    integers = {name: array for name, array in launch.arrays.items() if array.is_integer}
    derived = {name for name, array in integers.items() if array.held and not array.origin}
    unstated = derived - {*stated, *launch.outputs}
    counts = [*launch.grid, *(launch.scalars.values() if unstated else ())]
    if (unstated or not stated) and any("#" in name for count in counts for name in count.variables):
        return frozenset()
    later = path.launches[path.launches.index(launch) :]
    final = next((e for e in later if e.family.function == launch.family.function and not e.is_trial), launch)
    filled = [name for name in final.outputs if launch.arrays[name].storage is final.arrays[name].storage]
    owed = [name for name in filled if not launch.arrays[name].origin or _is_to_be_filled(path, launch, name)]

    def pickers(name: str) -> tuple[str, ...]:
        """The caller may mean its indices to leave out a part of its own buffer."""
        found = integers.keys() - {name} if launch.arrays[name].origin else unstated
        return tuple(sorted({each.partition("[")[0] for each in found}))

    return frozenset((name, tuple(sorted(set(final.outputs[name]))), pickers(name)) for name in owed)


def _is_to_be_filled(path: Path, launch: Launch, name: str) -> bool:
    """Of the caller's `out`: its sizes follow from the other inputs."""
    equalities = [each for each in [*conditions_of(path, launch), *path.ties] if each.op == "eq"]
    own = launch.arrays[name].count.variables
    return all(any(size in each.variables and each.variables - own for each in equalities) for size in own)


def key_of(path: Path, launch: Launch) -> object:
    """Launches with the same key have the same case."""
    conditions = [*conditions_of(path, launch), *path.ties]
    about = (
        sorted(outputs_of(path, launch)),
        sorted(launch.row_major),
        launch.aliasing,
        launch.holdings,
        sorted(launch.sources),
        handovers.key_of(launch, equations_of),
        launch.is_trial,
    )
    return path.wrapper.form.full_name, tuple(equations_of(launch)), frozenset(conditions), repr(about)


def case_of(path: Path, launch: Launch) -> Case:
    equations, conditions = equations_of(launch), conditions_of(path, launch)
    enforced = eliminate(equations, conditions).clauses if path.ties else None
    about: dict[str, str] = {}  # the array, for each variable that stands for contents
    for name, holding in launch.holdings.items():
        conditions += holding.conditions
        about[cell_of(name, launch.arrays[name].rank).text] = about[step_of(name).text] = name
        for index, value in holding.cells.items():
            about[f"{name}[{index}]"] = name
            conditions.append(terms.equal(terms.variable(f"{name}[{index}]"), value))
    elimination = eliminate(equations, [*conditions, *path.ties])
    found = elimination.clauses
    statements: set[Statement] = {
        (f"contiguous({name})", "", ()) for name in launch.row_major if launch.arrays[name].rank
    }
    lists = {name.partition("[")[0] for name in launch.arrays if "[" in name}
    for name in lists:
        statements.add((f"len({name}) == {sum(each.startswith(f'{name}[') for each in launch.arrays)}", "", ()))
        if not any(each.startswith(f"{name}[") for pair in launch.aliasing for each in pair):
            statements.add((f"disjoint({name})", "", ()))
    for name, holding in launch.holdings.items():
        rank = launch.arrays[name].rank
        own = [clause for clause in found if {about[each] for each in clause.variables & about.keys()} == {name}]
        general = [clause for clause in own if cell_of(name, rank).text in clause.variables]
        steps = [clause for clause in own if step_of(name).text in clause.variables]
        general = [clause for clause in general if clause not in steps]
        texts = [*holding.shorthands, *spell([clause for clause in own if clause not in general + steps])]
        for clause in (each for each in steps if not any(v in about for v in each.variables - {step_of(name).text})):
            texts.append(_quantified(name, 1, [clause]).replace(".shape[0]))", ".shape[0] - 1))"))
        statements |= {
            (text, name, tuple(holding.unwritten))
            for text in texts + [_quantified(name, rank, general)] * bool(general)
        }
    clauses = frozenset(clause for clause in found if not clause.variables & about.keys())
    observed = {clause for clause in clauses if enforced is not None and clause not in enforced}
    observed |= {c for c in clauses if c.op == "ge" and (b := bound_of(c)) and b[0].op == "variable" and b[1][0] == 1}
    observed = {clause for clause in observed if not clause.variables <= {axis.text for axis in GRID}}
    aliasing = {(a.partition("[")[0], b.partition("[")[0]): kind for (a, b), kind in launch.aliasing.items()}
    overlapping = frozenset(name.partition("[")[0] for name in launch.overlapping)
    return Case(
        path,
        launch,
        clauses,
        frozenset(observed),
        frozenset(statements),
        aliasing,
        overlapping,
        outputs_of(path, launch),
        frozenset([path.wrapper.form.full_name]),
        frozenset(launch.sources),
        frozenset(handovers.describe(launch, equations_of, [*conditions_of(path, launch), *path.ties])),
        elimination.is_inexact,
    )


def _union(a: Case, b: Case) -> Case | None:
    """One case for exactly the launches of the two, if there is a plain one."""
    if (a.aliasing, a.outputs, a.is_plain) != (b.aliasing, b.outputs, b.is_plain):  # the last for the calls' sake
        return None
    for wide, narrow in (a, b), (b, a):  # An exact case is kept apart, since its findings are certain.
        if narrow.implies(wide) and (narrow.is_inexact or not wide.is_inexact):
            return wide.joined(narrow)
    if a.implies(b) or b.implies(a):
        return None
    if a.statements != b.statements or a.overlapping != b.overlapping:
        return None
    shared, ours, theirs = a.clauses & b.clauses, a.clauses - b.clauses, b.clauses - a.clauses
    if len(ours) == 1 and theirs == set(map(terms.negate, ours)):
        return a.joined(b, shared)
    bounds = [bound_of(clause) for clause in ours | theirs]
    if len({bound and bound[0] for bound in bounds}) == 1 and bounds[0]:
        base = bounds[0][0]
        first, second = sorted(Ranges(each.clauses).known.get(base, ANY) for each in (a, b))
        if second[0] <= first[1] + 1:
            rest = frozenset(clause for clause in shared if (bound_of(clause) or [None])[0] is not base)
            return a.joined(b, tidy([*rest, *within(base, (first[0], max(first[1], second[1])))]))
    return None


def merge(kept: list[Case], case: Case) -> list[Case]:
    while found := next(((old, union) for old in kept if (union := _union(old, case))), None):
        kept, case = [old for old in kept if old is not found[0]], found[1]
    return [*kept, case]


def spell(clauses: Iterable[Term]) -> list[str]:
    """Two bounds on one term become one clause."""
    clauses = list(clauses)
    known = Ranges(clause for clause in clauses if clause.op == "ge").known
    both = {base: edges for base, edges in known.items() if all(map(math.isfinite, edges)) and len(base.parts) == 1}
    texts = [f"{low} <= {base.text} <= {high}" for base, (low, high) in both.items()]
    texts += [each.text for each in clauses if each.op != "ge" or (bound_of(each) or [None])[0] not in both]
    return sorted(texts, key=lambda text: (re.sub(r"^[-\d <=]*", "", text), text))


def _grid(case: Case) -> tuple[list[str], set[Term]]:
    """Each axis as a formula, and the clauses that say no more."""
    axes, used = [], set()
    for axis in GRID:
        assert axis.atom
        formulas = [
            (rest * -factor, clause)
            for clause in case.clauses
            if clause.op == "eq" and (isolated := terms.isolate(clause.operands[0], axis.atom))
            for factor, rest in [isolated]
            if abs(factor) == 1 and "grid[" not in rest.text
        ]
        formula, clause = min(formulas, key=lambda each: each[0].text, default=(None, terms.TRUE))
        axes.append(formula.text if formula else "any")
        used.add(clause)
    while axes[1:] and axes[-1] == "1":
        axes.pop()
    return axes, used


def holes_of(uses: Iterable[tuple[Path, Launch]]) -> list[dict[str, Any]]:
    """Each with the first call that shows it."""
    found: dict[object, dict[str, Any]] = {}
    for path, launch in uses:
        for hole in (hole for hole in launch.holes if hole.place not in padding.places(path.wrapper)):
            about = {"array": hole.name, "file": hole.place.file, "line": hole.place.line, "text": hole.text}
            about |= {"key": "unwritten", "fix": hole.fix, "unless_read": hole.unless_read}
            about |= example.describe_at(path, launch, path.run.values)
            found.setdefault((hole.name, hole.place, hole.unless_read), about)
    return list(found.values())


def to_json(case: Case) -> dict[str, Any]:
    grid, used = _grid(case)
    clauses = case.clauses - used
    statements = sorted(case.statements)
    return {
        "order": [not case.is_plain, bool(case.aliasing)],
        "wrappers": sorted(case.wrappers),
        "grid": grid,
        "requires": spell(clauses - case.observed) + [text for text, array, _ in statements if not array],
        "contents": [
            {"clause": text, "array": name, "unwritten": earlier} for text, name, earlier in statements if name
        ],
        "observed": spell(clauses & case.observed),
        **{
            kind: sorted(p for p, each in case.aliasing.items() if each == kind)
            for kind in ("slices", "in_place", "may_alias")
        },
        "row_axes": [str(axis) for axis in case.launch.row_axes],
        "self_overlap": sorted(case.overlapping),
        "computed": sorted(
            name
            for name, holding in case.launch.holdings.items()
            if holding.is_computed and not holding.unwritten and case.launch.arrays[name].is_integer and "[" not in name
        ),
        "filled": [
            {"array": name, "sources": [source[1:] for source in sources]}
            for name, sources in itertools.groupby(sorted(case.sources), key=lambda source: source[0])
        ],
        "handovers": [json.loads(each) for each in sorted(case.handovers)],
        "empty": sorted(case.launch.empty),
        "outputs": [
            {
                "array": name,
                "unwritten": others,
                "unless_picked_by": pickers,
                "is_callers": bool(case.launch.arrays[name].origin),
                "is_padded": case.launch.arrays[name].storage.place in padding.places(case.path.wrapper),
            }
            for name, others, pickers in sorted(case.outputs)
        ],
        **case.example(),
    }
