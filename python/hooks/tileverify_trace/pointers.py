"""For kernels that take bare pointers: each tensor becomes the stretch of memory that it spans, which is `len(p)`."""

import dataclasses
import re
from collections.abc import Iterator
from typing import Any

from tileverify_trace import launches, terms
from tileverify_trace.launches import Holding, Launch, cell_of, step_of
from tileverify_trace.ranges import Ranges
from tileverify_trace.run import current, solve_for_variable
from tileverify_trace.tensor import Array
from tileverify_trace.terms import ONE, ZERO, Term

ROWS_PER_BLOCK = (1, 2, 4, 8, 16)
DEFAULT_LIMIT = 2**31
LIMIT = terms.variable("max_elements")


def _axes(array: Array) -> list[tuple[Term, Term]]:
    """The sizes and strides that move the address."""
    return [axis for axis in zip(array.sizes, array.strides, strict=True) if axis[0] is not ONE and axis[1] is not ZERO]


def _span(axes: list[tuple[Term, Term]]) -> Term:
    return sum(((size - 1) * stride for size, stride in axes), ONE)


def _free_strides(term: Term) -> list[str]:
    return sorted(name for name in term.variables if ".stride[" in name)


def _nesting(axes: list[tuple[Term, Term]]) -> Iterator[tuple[Term, Term]]:
    """Each stride that the caller chooses, from the innermost, and the least with which nothing overlaps."""
    run = current()
    by_value = sorted(axes, key=lambda axis: run.value(axis[1]))
    is_nested = all(run.value(axis[1]) >= run.value(_span(by_value[:at])) for at, axis in enumerate(by_value))
    order = by_value if is_nested else sorted(axes[::-1], key=lambda axis: _free_strides(axis[1]), reverse=True)
    for at, (_, stride) in enumerate(order):
        if _free_strides(stride):
            yield stride, _span(order[:at])


def _told(launch: Launch) -> set[str]:
    """The variables whose values the kernel gets, or that the wrapper's checks settle."""
    told = {name for each in (*launch.scalars.values(), *launch.grid) for name in each.variables}
    equalities = [part for guard in current().guards for part in terms.conjuncts(guard.condition) if part.op == "eq"]
    return told.union(*launch.varying.values(), *(each.variables for each in equalities if solve_for_variable(each)))


def _measure(array: Array, told: set[str]) -> tuple[Term, list[Term]]:
    """Its span, and that it does not overlap itself. A stride that the kernel is not told only adds memory, so the
    least one stands for all."""
    axes = _axes(array)
    rules: list[tuple[terms.Monomial, Term]] = []
    facts = []
    for stride, least in _nesting(axes):
        least = terms.substitute(least, rules)
        if stride.op == "variable" and stride.text not in told:
            rules.append((next(iter(stride.parts)), least))
        else:
            facts.append(terms.at_least(stride, least))
    return terms.substitute(_span(axes), rules), facts


def _is_meant_to_be_huge(span: Term) -> bool:
    """A test passed such a tensor, or the wrapper has this path for them."""
    run = current()
    if run.value(span) < DEFAULT_LIMIT:
        return False
    conditions = [guard.condition for guard in run.guards]
    bounds = [each.operands[0] for each in conditions if each.op == "ge" and each.variables & span.variables]
    least = max([Ranges([*run.domain.values(), *conditions]).of(span)[0], *(-each.constant for each in bounds)])
    return run.is_recorded or least >= DEFAULT_LIMIT - 1


def _is_limited(span: Term, launch: Launch) -> bool:
    """Not where it strides over an axis that no argument has, as `logits[:, -1]` does: small tensors reach far then."""
    sizes = {name for array in launch.arrays.values() for size in array.sizes for name in size.variables}
    is_cut = any(".shape[" in name and name not in sizes for name in span.variables)
    return not span.is_constant and not is_cut and not _is_meant_to_be_huge(span)


def _row_axes(launch: Launch) -> list[int]:
    """As in docs/assembler.md, with the wrapper's own tensors for the results. A pointer shows no rows."""
    given = list(launch.arrays.values())
    results = [array for array in [each for each in given if not each.origin] or given if array.rank > 1]
    leading = [array.sizes[:-1] for array in results] or [array.sizes for array in given if array.rank == 1]
    rows = [terms.product(sizes) for sizes in leading if not sizes[0].is_constant]
    counts = [terms.cdiv(each, terms.term(tile)) for each in rows for tile in ROWS_PER_BLOCK]
    return [axis for axis, size in enumerate(launch.grid) if axis and any(current().same(size, n) for n in counts)]


def _flat_holding(name: str, holding: Holding, rank: int, has_gaps: bool) -> Holding:
    """Bounds are said of the gaps too, which the kernel is assumed not to read."""
    conditions = [terms.replace(each, cell_of(name, rank), cell_of(name, 1)) for each in holding.conditions]
    if not has_gaps:
        return dataclasses.replace(holding, conditions=conditions)
    conditions = [each for each in conditions if step_of(name).text not in each.variables]
    shorthands = [each for each in holding.shorthands if each.startswith("zeroed")]
    return dataclasses.replace(holding, shorthands=shorthands, conditions=conditions, cells={}, is_exact=False)


def record(launch: Launch) -> None:
    """Afterwards each array has one axis, and is in `row_major` unless it has gaps."""
    run = current()
    launches.record(launch)
    if launch not in run.launches[-1:]:
        return
    told, flat, limited = _told(launch), {}, set()
    launch.row_major, launch.has_pointers, launch.row_axes = set(), True, _row_axes(launch)
    for name, array in launch.arrays.items():
        span, length = terms.product(size for size, _ in _axes(array)), terms.variable(f"{name}.shape[0]")
        if run.same(span, _span(_axes(array))):
            launch.row_major.add(name)
        else:
            launch.facts.append(terms.at_least(length, span))  # of use where the exact span cannot be put
            span, facts = _measure(array, told)
            launch.facts += facts
        if span not in limited and _is_limited(span, launch):
            limited.add(span)
            launch.facts.append(terms.at_least(LIMIT, length + 1))
        if holding := launch.holdings.get(name):
            launch.holdings[name] = _flat_holding(name, holding, array.rank, name not in launch.row_major)
        flat[name] = dataclasses.replace(array, sizes=(span,), strides=(ONE,))
    launch.arrays = flat


def _respell(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _respell(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_respell(item) for item in value]
    if not isinstance(value, str):
        return value
    value = re.sub(r"\bmax_elements > (\w+\.shape\[0\])$", r"\1 < max_elements", value)
    return re.sub(r"\b(\w+)\.shape\[0\]", r"len(\1)", re.sub(r"\b(\w+)\[-(\d+)\]", r"\1[len(\1) - \2]", value))


def restate(case: dict[str, Any]) -> dict[str, Any]:
    """From a case about arrays of one axis to one about pointers."""
    marks = [re.fullmatch(r"(\w+)\.stride\[0\] == 1", text) for text in case["requires"] + case["observed"]]
    strided = sorted(mark[1] for mark in marks if mark)
    requires, observed = (
        [text for text in case[key] if ".stride[" not in text and not text.startswith("contiguous(")]
        for key in ("requires", "observed")
    )
    changes = {
        "requires": [text for text in requires if LIMIT.text not in text.split()],
        "observed": observed + [text for text in requires if LIMIT.text in text.split()],
        "outputs": [each for each in case["outputs"] if each["array"] not in strided],
        "strided": strided,
    }
    checks = [[array, _respell(ours), wrappers] for array, ours, wrappers in case.get("unchecked", ())]
    return dict(_respell(case | changes), unchecked=checks)
