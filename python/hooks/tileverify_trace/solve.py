"""Finds values that meet some conditions, by changing few of those that almost do. Failing proves nothing."""

from collections.abc import Callable, Iterator, Sequence

from tileverify_trace.run import ROOT, solve_for_variable
from tileverify_trace.terms import RELATIONS, Term, replace

LARGEST = 1 << 31
MAX_NODES = 40  # partial solutions tried for one query
WIDTH = 3


def _crossings(function: Callable[[int], int], start: int) -> Iterator[int]:
    """Next to where its sign first changes, on either side."""

    def sign(at: int) -> int | None:
        try:
            return (function(at) > 0) - (function(at) < 0)
        except ZeroDivisionError:
            return None

    first = sign(start)
    for direction in (1, -1):
        near, far = 0, 1
        while far < LARGEST and sign(start + direction * far) == first and start + direction * far > -2:
            near, far = far, 2 * far
        while far - near > 1:
            middle = (near + far) // 2
            near, far = (middle, far) if sign(start + direction * middle) == first else (near, middle)
        yield from (start + direction * far, start + direction * (far + 1))


def _candidates(condition: Term, values: dict[str, int], group: Sequence[str]) -> list[int]:
    start = values[group[0]]
    found = [start + 1, start - 1, 1, 2, 3, 2 * start, start // 2]
    for atom in condition.atoms:
        if not atom.variables.intersection(group):
            continue
        if atom.op in RELATIONS:
            function = atom.operands[0].at
            found += _crossings(lambda at: function(values | dict.fromkeys(group, at)), start)  # noqa: B023
        elif atom.op == "%" and atom.operands[1].holds(values):
            dividend, divisor = (operand.at(values) for operand in atom.operands)
            found += [start + -start % divisor, start + -dividend % divisor, dividend]
    if condition.op in ("ne", "or"):  # the other members of a set that the wrapper accepts, perhaps
        found += [1 << bits for bits in range(3, 11)]
    return [value for value in dict.fromkeys(found) if abs(value) < LARGEST]


def _groups(conditions: Sequence[Term]) -> dict[str, list[str]]:
    """Variables that must be equal move together."""
    groups = {name: [name] for condition in conditions for name in sorted(condition.variables)}
    for condition in conditions:
        if (pair := equated(condition)) and condition.op == "eq" and groups[pair[0]] is not groups[pair[1]]:
            merged = sorted(groups[pair[0]] + groups[pair[1]])
            groups |= dict.fromkeys(merged, merged)
    return groups


def equated(condition: Term) -> tuple[str, str] | None:
    """The two variables of `a == b` or `a != b`."""
    parts = condition.operands[0].parts if condition.op in ("eq", "ne") else {}
    if sorted(parts.values()) != [-1, 1] or any(len(m) != 1 or m[0].op != "variable" for m in parts):
        return None
    first, second = sorted(condition.variables)
    return first, second


def solve(conditions: Sequence[Term], start: dict[str, int]) -> dict[str, int] | None:
    for square in (each for each in conditions if each.op == "eq" and ROOT in each.text):  # The root moves first.
        if (solved := solve_for_variable(square)) and ROOT not in solved[0].text:
            found = solve([replace(each, *solved) for each in conditions], start)
            return found and found | {solved[0].text: solved[1].at(found)}
    groups = _groups(conditions)
    nodes = 0

    def search(values: dict[str, int], moved: frozenset[str]) -> dict[str, int] | None:
        nonlocal nodes
        broken = next((condition for condition in conditions if not condition.holds(values)), None)
        if broken is None:
            return values
        nodes += 1
        options: list[tuple[int, bool, int, str, dict[str, int]]] = []
        for name in sorted({groups[name][0] for name in broken.variables} - moved) if nodes <= MAX_NODES else ():
            group = groups[name]
            affected = [condition for condition in conditions if condition.variables.intersection(group)]
            for value in dict.fromkeys([*(values[each] for each in group), *_candidates(broken, values, group)]):
                trial = values | dict.fromkeys(group, value)
                if broken.holds(trial):
                    failed = [each for each in affected if not each.holds(trial)]
                    if all(each.variables - moved - set(group) for each in failed):
                        options.append((len(failed), value.bit_length() > 20, len(options), name, trial))
        for *_, name, trial in sorted(options)[:WIDTH]:
            if solution := search(trial, moved | set(groups[name])):
                return solution
        return None

    return search(start, frozenset())
