"""Which earlier launches were given a launch's integer arrays, and how its sizes are spelt in their terms."""

import functools
import itertools
import json
import math
from collections.abc import Callable, Iterator

from tileverify_trace.eliminate import Equation, eliminate, own
from tileverify_trace.launches import Launch
from tileverify_trace.terms import Term

Equations = Callable[[Launch], list[Equation]]
MAX_CHOICES = 64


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
        (name, each.family.key, parameter, is_same, tuple(equations_of(each)))
        for name, uses in launch.earlier.items()
        for other, parameter, is_same in uses
        for each in (other, *other.rivals)
    )


def describe(launch: Launch, equations_of: Equations, conditions: list[Term]) -> Iterator[str]:
    """As JSON, for each choice that autotuners may make: for each array, the launches from the latest back. Only one
    that had the same view has `names`."""
    others = list(dict.fromkeys(other for uses in launch.earlier.values() for other, _, _ in uses))
    if math.prod(1 + len(other.rivals) for other in others) > MAX_CHOICES:
        yield "{}"
        return

    @functools.cache
    def names(other: Launch) -> list[list[str]]:
        return list(_names(_exact(launch, equations_of), _exact(other, equations_of), conditions))

    for chosen in itertools.product(*([other, *other.rivals] for other in others)):
        found: dict[str, list[dict[str, object]]] = {}
        for name, uses in launch.earlier.items():
            for other, parameter, is_same in reversed(uses):
                number = others.index(other)
                use: dict[str, object] = {"family": chosen[number].family.key, "param": parameter, "launch": number}
                if is_same and other.has_pointers == launch.has_pointers:
                    use["names"] = names(chosen[number])
                found.setdefault(name, []).append(use)
        yield json.dumps(found, sort_keys=True)
