"""What the recorded calls show of the caller's duties: sizes of different inputs that were always equal."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence

from tileverify_trace import terms
from tileverify_trace.calls import Call
from tileverify_trace.solve import equated
from tileverify_trace.terms import Term


def owner(name: str) -> str:
    """The tensor that has this size, or else the integer itself."""
    return name.rpartition(".shape[")[0] or name


def floors(calls: Sequence[Mapping[str, int]]) -> dict[str, float]:
    """A size or integer that was always positive stays so, and likewise one that was never negative."""
    least: dict[str, int] = {}
    for values in calls:
        for name, value in values.items():
            least[name] = min(value, least.get(name, value))
    return {name: min(value, 1) if value >= 0 else -math.inf for name, value in least.items()}


def are_offsets(name: str, call: Call) -> bool:
    """They rise from 0 to a size of another input, and are no mere count of their own places."""
    sample, sizes = call.samples.get(name), {v for n, v in call.values if owner(n) not in (n, f"@{name}")}
    cells = sample.tolist() if sample is not None and sample.dim() == 1 else []
    return cells[:1] == [0] and cells == sorted(cells) and cells[-1] >= len(cells) and cells[-1] in sizes


def classes(
    names: Iterable[str], calls: Sequence[Mapping[str, int]], guards: Iterable[Term], apart: Sequence[frozenset[str]]
) -> list[list[str]]:
    """Two axes of one tensor end up in one class only where the wrapper's guards put them there. The same goes for
    two sizes in one set of `apart`: a wrapper that allocates `(m, n)` or `m + n` elements tells them apart."""
    names = [name for name in names if ".stride[" not in name and any(name in values for values in calls)]
    groups = {name: [name] for name in names}
    axes = {tensor: list(own) for tensor, own in itertools.groupby(names, owner)}

    def join(first: str, second: str) -> None:
        merged = sorted({*groups[first], *groups[second]})
        groups.update(dict.fromkeys(merged, merged))

    def agree(first: str, second: str) -> bool:
        return all(values[first] == values[second] for values in calls if first in values and second in values)

    def preference(pair: tuple[str, str]) -> tuple[bool, ...]:
        ours, theirs = (axes[owner(name)] for name in pair)
        from_start = ours.index(pair[0]) == theirs.index(pair[1])
        from_end = ours[::-1].index(pair[0]) == theirs[::-1].index(pair[1])
        alike = from_start and from_end and all(map(agree, ours, theirs))
        return any(owner(name) == name for name in pair), not alike, not from_end, not from_start

    for guard in guards:
        if guard.op == "eq" and (pair := equated(guard)) and set(pair) <= groups.keys() and agree(*pair):
            join(*pair)
    for first, second in sorted((pair for pair in itertools.combinations(names, 2) if agree(*pair)), key=preference):
        integers = [name for name in (first, second) if owner(name) == name]
        if len(integers) == 2 or (integers and all(values.get(integers[0], 1) == 1 for values in calls)):
            continue
        if any(each.intersection(groups[first]) and each.intersection(groups[second]) for each in apart):
            continue
        if not {*map(owner, groups[first])} & {*map(owner, groups[second])}:
            join(first, second)
    return [group for name, group in groups.items() if len(group) > 1 and name == group[0]]


def near_ties(tied: Sequence[Sequence[str]], names: Iterable[str], calls: Sequence[Mapping[str, int]]) -> list[Term]:
    """A size that was always one more than another input's, as offsets are, or twice it. Small numbers, and a
    double that was seen at one size only, are taken for coincidences."""
    sizes = [name for name in names if owner(name) != name and not any(name in group[1:] for group in tied)]
    owners = {name: {owner(name)} for name in sizes} | {group[0]: set(map(owner, group)) for group in tied}
    found: dict[str, Term] = {}
    for large, small in itertools.permutations(sizes, 2):
        seen = {(values[large], values[small]) for values in calls if large in values and small in values}
        if seen and not owners[large] & owners[small]:
            if all(a == b + 1 for a, b in seen) and (len(seen) > 1 or min(seen)[1] > 3):
                found.setdefault(large, terms.equal(terms.variable(large), terms.variable(small) + 1))
            elif all(a == 2 * b for a, b in seen) and len(seen) > 1:
                found.setdefault(large, terms.equal(terms.variable(large), 2 * terms.variable(small)))
    return list(found.values())


def holding(tied: Sequence[Sequence[str]], values: Mapping[str, int], known: Iterable[str]) -> list[Term]:
    """The equalities that these values keep."""
    known, found = set(known), []
    for group in tied:
        first: dict[int, str] = {}
        for name in (name for name in group if name in known):
            found.append(terms.equal(terms.variable(first.setdefault(values[name], name)), terms.variable(name)))
    return [condition for condition in found if condition is not terms.TRUE]
