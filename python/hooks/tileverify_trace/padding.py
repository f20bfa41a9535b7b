"""Results that are allocated in whole tiles. Where the tests got padding and passed, it may be unwritten on purpose."""

import dataclasses
import functools

from tileverify_trace.explore import Wrapper
from tileverify_trace.run import Site
from tileverify_trace.tensor import Array
from tileverify_trace.terms import Term


def _before_rounding(size: Term) -> Term:
    rounded = (atom for atom in size.atoms if atom.op == "cdiv" and atom.term * atom.operands[1] is size)
    return next((atom.operands[0] for atom in rounded), size)


def without_padding(array: Array) -> Array:
    return dataclasses.replace(array, sizes=tuple(map(_before_rounding, array.sizes)))


@functools.cache
def places(wrapper: Wrapper) -> frozenset[Site]:
    """Of the `empty` arrays that a recorded call returned with padding."""
    runs = (path.run for path in wrapper.paths if path.is_recorded)
    results = ((run, step.arrays["read"]) for run in runs for step in run.steps if step.is_returned)
    return frozenset(
        array.storage.place
        for run, array in results
        if array.storage.place and run.value(without_padding(array).count) < run.value(array.count)
    )
