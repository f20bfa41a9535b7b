"""Which earlier launches were given a launch's integer arrays, and how its sizes are spelt in their terms."""

import json
from collections.abc import Callable, Iterator

from tileverify_trace.eliminate import Equation, eliminate, own
from tileverify_trace.launches import Launch
from tileverify_trace.terms import Term

Equations = Callable[[Launch], list[Equation]]


def _exact(launch: Launch, equations_of: Equations) -> list[Equation]:
    """The `len` of a pointer with gaps is only the least that it may be."""
    spans = {f"{name}.shape[0]" for name in launch.arrays if launch.has_pointers and name not in launch.row_major}
    return [each for each in equations_of(launch) if each[0].text not in spans and ".stride[" not in each[0].text]


def _names(ours: list[Equation], theirs: list[Equation], conditions: list[Term]) -> Iterator[list[str]]:
    direct = {value: known for known, value in reversed(theirs)}
    for known, value in ours:
        spelt = value if value.is_constant else direct.get(value) or eliminate(theirs, conditions).restate(value)
        if not own(spelt):
            yield [known.text, spelt.text]


def key_of(launch: Launch, equations_of: Equations) -> object:
    return tuple(
        (name, other.family.key, parameter, is_same, tuple(equations_of(other)))
        for name, uses in launch.earlier.items()
        for other, parameter, is_same in uses
    )


def describe(launch: Launch, equations_of: Equations, conditions: list[Term]) -> str:
    """As JSON: for each array, the launches from the latest back. Only one that had the same view has `names`."""
    found: dict[str, list[dict[str, object]]] = {}
    numbers: dict[Launch, int] = {}
    for name, uses in launch.earlier.items():
        for other, parameter, is_same in reversed(uses):
            use: dict[str, object] = {"family": other.family.key, "param": parameter}
            use["launch"] = numbers.setdefault(other, len(numbers))
            if is_same and other.has_pointers == launch.has_pointers:
                use["names"] = list(_names(_exact(launch, equations_of), _exact(other, equations_of), conditions))
            found.setdefault(name, []).append(use)
    return json.dumps(found, sort_keys=True)
