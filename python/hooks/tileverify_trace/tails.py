"""Launches that may skip the tail of an array that starts with values: an update in place, or a result of `zeros`.
`capture` runs each at a round size and at a ragged one, or at the tests' sizes and at others, and compares what
they write."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

from tileverify_trace import example, rehearsals, terms
from tileverify_trace.explore import Path
from tileverify_trace.launches import Launch
from tileverify_trace.solve import solve
from tileverify_trace.tensor import Array, Step
from tileverify_trace.terms import Term

MIN_TILE = 8  # a smaller divisor may count pairs or the like, and leave the odd one out on purpose
SMALL_TILE, LARGE_TILE = 128, 2048


def _untested_remainders(path: Path, launch: Launch) -> list[Term]:
    """Of the counts of tiles that round down. Where a test had a tail and passed, it may be skipped on purpose."""
    found = [each for each in terms.remainders([*launch.grid, *launch.scalars.values()]) if each.op == "%"]
    found = [each for each in found if each.operands[1].is_constant and each.operands[1].constant >= MIN_TILE]
    calls = [*path.wrapper.relatives, *(each.run.values for each in path.wrapper.paths if each.is_recorded)]
    return [each for each in found if not any(map(each.holds, calls)) and not path.run.knows(terms.equal(each, 0))]


def _is_left_to_kernels(path: Path, array: Array) -> bool:
    """The caller gets all of it, and PyTorch neither writes it nor takes it apart."""
    steps = (step for step in path.run.steps if "read" in step.arrays and not step.launch)
    reads = [step.arrays["read"] for step in steps if step.arrays["read"].storage is array.storage]
    is_seen = bool(array.origin or reads) and not any(each.cuts for each in reads)
    return is_seen and not array.storage.place and not array.storage.version


def _step_of(path: Path, launch: Launch) -> Step:
    steps: list[Step] = path.run.steps
    return next(each for each in steps if each.launch is launch)


def _about(launch: Launch, name: str, array: Array) -> dict[str, Any]:
    others = [(each.family.key, its) for each, its in array.storage.launches if (each, its) != (launch, name)]
    place = {"file": launch.place.file, "line": launch.place.line}
    return {"key": "unwritten", **place, "array": name, "others": others, "is_callers": bool(array.origin)}


def _of_launch(path: Path, launch: Launch, choose: rehearsals.Chooser) -> Iterator[dict[str, Any]]:
    step = _step_of(path, launch)
    names = [name for name, array in step.arrays.items() if _is_left_to_kernels(path, array)]
    remainders, conditions = _untested_remainders(path, launch), rehearsals.conditions_of(path)
    exact = [terms.equal(each, 0) for each in remainders]
    for remainder in remainders if names else ():
        small = next(rehearsals.valuations(path))
        has_tail = [terms.at_least(remainder, 1), terms.at_least(*remainder.operands)]  # after at least one tile
        ragged = solve([*has_tail, *conditions], small)
        rest = [each for each in conditions if remainder.atom not in each.atoms]  # The path may be for tails alone.
        if not ragged or not (round_ := solve([*exact, *rest], ragged)):
            continue
        about = {"fix": "round the count of tiles up"} | example.describe_at(path, launch, ragged)
        about["round"], about["ragged"] = (rehearsals.Script(path, at, choose).step(step) for at in (round_, ragged))
        for name in names:
            text = f"the launch writes all of `{name}` at round sizes, and skips its tail at this one"
            yield about | _about(launch, name, step.arrays[name]) | {"text": text}


def _is_spanned_by_grid(launch: Launch, array: Array) -> bool:
    """It has the inputs' own sizes, so no padding, and the grid follows nothing else."""
    is_plain = all(size.is_constant or [*size.parts.values()] == [1] for size in array.sizes)
    is_plain &= all(atom.op == "variable" for atom in array.count.atoms)
    return is_plain and all(size.variables <= array.count.variables for size in launch.grid)


def _other_calls(path: Path, step: Step, varied: set[str]) -> Iterator[rehearsals.Values]:
    """Each size in turn is past a small tile, then past a large one and the test's. The rest are small."""
    small, conditions = next(rehearsals.valuations(path)), rehearsals.conditions_of(path)
    for name in sorted(varied):
        for least in SMALL_TILE + 1, max(LARGE_TILE, 2 * path.run.values[name]) + 1:
            if values := solve([terms.at_least(terms.variable(name), least), *conditions], small):
                size = sum(each.count.at(values) * each.dtype.itemsize for each in step.arrays.values())
                yield from [values] * (size <= rehearsals.MAX_BYTES)


def _tested_steps(path: Path, launch: Launch, choose: rehearsals.Chooser) -> Iterator[dict[str, Any]]:
    """Of the recorded calls that take this path, those with the fewest and with the most blocks."""
    conditions = rehearsals.conditions_of(path)
    calls = (path.run.values | values for values in path.wrapper.relatives)
    calls = (values for values in calls if all(each.holds(values) for each in conditions))
    by_blocks = {math.prod(size.at(values) for size in launch.grid): values for values in [*calls, path.run.values]}
    for blocks in sorted({min(by_blocks), max(by_blocks)}):
        yield rehearsals.Script(path, by_blocks[blocks], choose).step(_step_of(path, launch))


def _short_grids(recorded: list[tuple[Path, Launch]], choose: rehearsals.Chooser) -> Iterator[dict[str, Any]]:
    """A grid with the wrong size or tile. One that rounds down or has a cap may leave a part out on purpose."""
    path, launch = recorded[0]
    step = _step_of(path, launch)
    arrays = {name: each for name, each in step.arrays.items() if _is_left_to_kernels(path, each)}
    arrays = {name: each for name, each in arrays.items() if _is_spanned_by_grid(launch, each)}
    if not arrays or any(atom.op in ("//", "min") for size in launch.grid for atom in size.atoms):
        return
    tested = [step for use in recorded for step in _tested_steps(*use, choose)]
    axes = [axis for axis, size in enumerate(launch.grid) if size.variables]
    for values in _other_calls(path, step, {name for each in arrays.values() for name in each.count.variables}):
        about = example.describe_at(path, launch, values) | {"axes": axes, "tested": tested, "lacks": ""}
        about["fix"] = "give each axis of the grid the size and the tile that the kernel uses for it"
        about["other"] = rehearsals.Script(path, values, choose).step(step)
        for name, array in arrays.items():
            text = f"the launch writes all of `{name}` at the tests' sizes, and has too few blocks for that at this one"
            yield about | _about(launch, name, array) | {"text": text}


def of_launches(uses: Iterable[tuple[Path, Launch]], choose: rehearsals.Chooser) -> list[dict[str, Any]]:
    found: dict[object, dict[str, Any]] = {}
    recorded: dict[object, list[tuple[Path, Launch]]] = {}
    for path, launch in uses:
        is_plain = not any("[" in name for name in launch.arrays) and not path.builder.variation.layouts
        if is_plain and not (launch.is_trial or path.outcome.limit or path.outcome.refusal):
            for tail in _of_launch(path, launch, choose):
                found.setdefault(repr([tail[key] for key in ("array", "line", "others", "lacks")]), tail)
            if path.is_recorded:
                recorded.setdefault((launch.place, tuple(launch.grid)), []).append((path, launch))
    return [*found.values(), *(each for alike in recorded.values() for each in _short_grids(alike, choose))]
