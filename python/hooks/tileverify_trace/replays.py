"""Calls for rehearsing a wrapper whose kernels read the caller's integers. Those cannot be made up, so these are a
recorded call's, changed only in ways that keep whatever they may mean."""

from collections.abc import Iterator
from typing import Any

import torch

from tileverify_trace import terms
from tileverify_trace.explore import Path, Wrapper
from tileverify_trace.inputs import Variation
from tileverify_trace.solve import solve
from tileverify_trace.terms import Term

MAX_RECORDED = 3
MAX_VARIED = 6

Samples = dict[str, Any]
Values = dict[str, int]


def _given(path: Path) -> Values:
    return {name: value for name, value in path.run.values.items() if "#" not in name}


def _extents(path: Path) -> set[Term]:
    """All that an index may be bounded by, or add up to."""
    arrays = [*path.builder.arrays.values(), *(a for step in path.run.steps for a in step.arrays.values())]
    found = {size for array in arrays for size in (*array.sizes, array.count, terms.product(array.sizes[:-1]))}
    return {each for each in found | {*path.builder.integers.values()} if each.variables <= _given(path).keys()}


def _totals(sample: Any) -> set[int]:
    """Offsets end at their total, and the sizes of pieces add up to it."""
    cells = sample.flatten().tolist()
    return {sum(cells), *(cells[-1:] if cells == sorted(cells) else ())}


def _meanings(path: Path, samples: Samples) -> Iterator[Term]:
    """Totals stay totals, and bounds stay bounds. Only the first axis of an index array may change, by shrinking.
    Where a vector is the same throughout, its sum shrinks with it."""
    extents = {each: path.run.value(each) for each in sorted(_extents(path), key=str)}
    for name, sample in samples.items():
        totals, top = _totals(sample), max(sample.flatten().tolist(), default=0)
        sizes = path.builder.arrays[name].sizes
        is_uniform = sample.dim() == 1 and len(sample) > 1 and top > 0 and set(sample.tolist()) == {top}
        for extent, value in extents.items():
            if is_uniform and value == top * len(sample):
                yield from (terms.equal(extent, sizes[0] * top), terms.at_least(extent, top + 1))
            elif value >= top or value in totals:
                yield terms.equal(extent, value) if value in totals else terms.at_least(extent, min(value, top + 1))
        for axis, size in enumerate(sizes):
            is_fixed = axis or not (is_uniform or totals.isdisjoint(extents.values()))
            yield (terms.equal if is_fixed else terms.at_least)(sample.shape[axis], size)


def _resized(path: Path, samples: Samples) -> Iterator[tuple[Values, Samples]]:
    run, start = path.run, _given(path)
    leading = {name: array.sizes[0] for name, array in path.builder.arrays.items() if name in samples and array.rank}
    conditions = [*run.domain.values(), *(each.condition for each in run.guards), *path.ties, *_meanings(path, samples)]
    conditions = [each for each in conditions if each.variables <= start.keys()]
    goals = [terms.at_least(run.value(size) - 1, size) for size in leading.values()]
    goals += [terms.at_least(terms.variable(name), start[name] + 1) for name in start if ".shape[" in name]
    seen: list[Values] = []
    for goal in goals:
        if len(seen) < MAX_VARIED and (values := solve([goal, *conditions], start)) and values not in seen:
            seen.append(values)
            yield values, samples | {name: samples[name][: size.at(values)] for name, size in leading.items()}


def _lengths(path: Path, samples: Samples) -> str | None:
    """The only vector, if it has lengths: it reaches a size, as no index does, or is the same throughout."""
    vectors = [name for name, sample in samples.items() if sample.dim() == 1 and sample.dtype != torch.bool]
    if len(vectors) != 1 or min(cells := samples[vectors[0]].tolist(), default=0) < 2:
        return None
    sizes = {value for name, value in _given(path).items() if ".stride[" not in name}
    if len(set(cells)) == 1 and len(cells) > 1:
        return vectors[0] if sum(cells) not in sizes else None
    return vectors[0] if max(cells) in sizes and sizes.isdisjoint(_totals(samples[vectors[0]])) else None


def of_wrapper(wrapper: Wrapper) -> Iterator[tuple[Path, str]]:
    """Each with what its call's text should add."""
    recorded = [path for path in wrapper.paths if path.is_recorded]
    yield from ((path, "") for path in recorded[:MAX_RECORDED])
    first = recorded[0]
    samples = {name: each for name, each in (first.builder.samples or {}).items() if name in first.builder.arrays}
    if not samples or any(each is None for each in samples.values()):
        return
    if name := _lengths(first, samples):
        shortened = samples[name].clone()
        shortened[-1] = 1
        yield wrapper.run(_given(first), Variation(), samples | {name: shortened}), f" with {name}[-1] = 1"
    yield from ((wrapper.run(values, Variation(), cut), "") for values, cut in _resized(first, samples))
    dense = {name: value for name, value in _given(first).items() if ".stride[" not in name}
    layouts = dict.fromkeys(path.builder.variation for path in wrapper.paths if path.builder.variation.layouts)
    yield from ((wrapper.run(dense, variation, samples), "") for variation in list(layouts)[:MAX_VARIED])
