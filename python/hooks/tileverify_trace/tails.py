"""Launches that may skip the tail of an array that starts with values: an update in place, or a result of `zeros`.
`capture` runs each at a round size and at a ragged one, and compares what they write."""

from collections.abc import Iterable, Iterator
from typing import Any

from tileverify_trace import example, rehearsals, terms
from tileverify_trace.explore import Path
from tileverify_trace.launches import Launch
from tileverify_trace.solve import solve
from tileverify_trace.tensor import Array
from tileverify_trace.terms import Term

MIN_TILE = 8  # a smaller divisor may count pairs or the like, and leave the odd one out on purpose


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


def _of_launch(path: Path, launch: Launch, choose: rehearsals.Chooser) -> Iterator[dict[str, Any]]:
    [step] = (each for each in path.run.steps if each.launch is launch)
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
        about = {"key": "unwritten", "file": launch.place.file, "line": launch.place.line}
        about |= {"fix": "round the count of tiles up"} | example.describe_at(path, launch, ragged)
        about["round"], about["ragged"] = (rehearsals.Script(path, at, choose).step(step) for at in (round_, ragged))
        for name in names:
            storage = step.arrays[name].storage
            others = [(each.family.key, its) for each, its in storage.launches if (each, its) != (launch, name)]
            text = f"the launch writes all of `{name}` at round sizes, and skips its tail at this one"
            yield about | {"array": name, "text": text, "others": others, "is_callers": bool(step.arrays[name].origin)}


def of_launches(uses: Iterable[tuple[Path, Launch]], choose: rehearsals.Chooser) -> list[dict[str, Any]]:
    found: dict[object, dict[str, Any]] = {}
    for path, launch in uses:
        is_plain = not any("[" in name for name in launch.arrays) and not path.builder.variation.layouts
        if is_plain and not (launch.is_trial or path.outcome.limit or path.outcome.refusal):
            for tail in _of_launch(path, launch, choose):
                found.setdefault(repr([tail[key] for key in ("array", "line", "others", "lacks")]), tail)
    return list(found.values())
