"""What is known of the integers in a tensor.

An *element variable* stands for any element of one tensor, and a fact of the run that mentions it holds of them all.
Elementwise operations build terms over such variables. A selection of elements gets a variable of its own, whose
*parent* is the term that it selects from: what holds of the parent holds of it, but not the other way round.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field

from tileverify_trace import terms
from tileverify_trace.run import Run, current
from tileverify_trace.terms import Term

ELEMENT = "@element"


@dataclass
class Contents:
    element: Term
    is_distinct: bool = False
    is_ascending: bool = False  # along its only axis
    is_computed: bool = False  # by the wrapper, and it may be anything that is not ruled out here
    is_given: bool = False  # by the caller
    cells: dict[int, Term] = field(default_factory=dict)  # of one axis, by Python's index
    steps: Term | None = None  # the element that is the difference of each two neighbours
    summaries: dict[str, Term] = field(default_factory=dict)  # "min", "max", "sum"


def element_variables(a: Term) -> list[str]:
    return sorted(name for name in a.variables if name.startswith(ELEMENT))


def unknown(low: terms.Operand | None = None, high: terms.Operand | None = None) -> Contents:
    run = current()
    run.counts[ELEMENT] += 1
    element = terms.variable(f"{ELEMENT}{run.counts[ELEMENT]}")
    if low is not None:
        run.facts.append(terms.at_least(element, low))
    if high is not None:
        run.facts.append(terms.at_least(high, element))
    return Contents(element)


def selection(source: Contents, repeats: bool = True, keeps_order: bool = False) -> Contents:
    if not element_variables(source.element):
        return Contents(source.element)
    chosen = unknown()
    current().parents[chosen.element] = source.element
    chosen.is_distinct, chosen.is_ascending = source.is_distinct and not repeats, source.is_ascending and keeps_order
    return chosen


def _bounds(run: Run, facts: list[Term], a: Term, side: int) -> Iterator[Term]:
    """Terms without element variables that lie below (-1) or above (1) it."""
    names = element_variables(a)
    if not names:
        yield a
    elif a.op == "variable":
        assert a.atom
        for fact in (
            part for each in facts for part in terms.conjuncts(run.ranges.decide(each) if each.op == "or" else each)
        ):
            isolated = terms.isolate(fact.operands[0], a.atom) if fact.op == "ge" else None
            if isolated and isolated[0] == -side and not element_variables(isolated[1]):
                yield isolated[1] * side
        if a in run.parents:
            yield from _bounds(run, facts, run.parents[a], side)
    elif a.op in terms.CONDITIONS:
        yield terms.term(side > 0)
    elif a.op in ("min", "max"):
        first, second = (list(_bounds(run, facts, operand, side)) for operand in a.operands)
        yield from first + second if (a.op == "min") == (side > 0) else map(terms.BUILDERS[a.op], first, second)
    elif a.atom:
        dividend, divisor = a.operands
        if not element_variables(divisor) and run.knows(terms.at_least(divisor, 1)):
            if a.op == "%":
                yield divisor - 1 if side > 0 else terms.ZERO
            else:
                yield from (terms.BUILDERS[a.op](bound, divisor) for bound in _bounds(run, facts, dividend, side))
    else:
        yield from _bounds_of_sum(run, facts, a, side)


def _bounds_of_sum(run: Run, facts: list[Term], a: Term, side: int) -> Iterator[Term]:
    monomial, factor = next(part for part in a.parts.items() if any(element_variables(x.term) for x in part[0]))
    varying = next(atom for atom in monomial if element_variables(atom.term)).term
    part = terms.polynomial({monomial: factor})
    scale = part // varying
    sign = (
        0 if element_variables(scale) else run.knows(terms.at_least(scale, 0)) or -run.knows(terms.at_least(0, scale))
    )
    if sign:
        for bound in _bounds(run, facts, varying, side * sign):
            yield from (bound * scale + rest for rest in _bounds(run, facts, a - part, side))


def bounds(source: Contents, side: int) -> list[Term]:
    return list(_bounds(current(), current().facts, source.element, side))


def is_natural(source: Contents) -> bool:
    return any(current().knows(terms.at_least(low, 0)) for low in bounds(source, -1))


def conditions(element: Term, cell: Term) -> Iterator[Term]:
    """All that is known now of `cell`, which stands for any value of `element`."""
    run = current()
    if not element_variables(element):
        yield terms.equal(cell, element)
    elif element.op == "variable":
        for fact in run.facts:
            if element_variables(fact) == [element.text]:
                yield terms.replace(fact, element, cell)
        if element in run.parents:
            yield from conditions(run.parents[element], cell)
    else:
        yield from (terms.at_least(cell, low) for low in _bounds(run, run.facts, element, -1))
        yield from (terms.at_least(high, cell) for high in _bounds(run, run.facts, element, 1))


def one_of(source: Contents, what: str, sample: int | None) -> Term:
    """A variable for one of its elements."""
    if not element_variables(source.element):
        return source.element
    run = current()
    lows = bounds(source, -1)
    chosen = run.fresh(what, sample if sample is not None else max(map(run.value, lows), default=0))
    run.facts.extend(list(conditions(source.element, chosen)))
    return chosen


def extreme(source: Contents, what: str, sample: int | None) -> Term:
    """`what` is min or max."""
    if what not in source.summaries:
        value = source.summaries[what] = one_of(source, what, sample)
        current().facts.append(terms.at_least(*(value, source.element)[:: 1 if what == "max" else -1]))
    return source.summaries[what]


def total(source: Contents, count: Term, sample: int | None) -> Term:
    run = current()
    if not element_variables(source.element):
        return source.element * count
    if "sum" not in source.summaries:
        source.summaries["sum"] = run.fresh("sum", run.value(count) if sample is None else sample)
    value = source.summaries["sum"]
    if is_natural(source):
        run.facts += [terms.at_least(value, 0), terms.at_least(value, source.element)]
        run.learn(terms.at_least(value, 0))
    run.facts += [terms.at_least(high * count, value) for high in bounds(source, 1) if high.is_constant]
    return value


def truth(source: Contents) -> Term:
    element = source.element
    return element if element.op in terms.CONDITIONS else terms.negate(terms.equal(element, 0))


def whether_all(condition: Term, sample: int | None) -> Term:
    if not element_variables(condition):
        return condition
    answer = terms.equal(current().fresh("all", 1 if sample is None else sample, 0, 1), 1)
    current().facts.append(terms.any_of([terms.negate(answer), condition]))
    return answer


def running_sum(source: Contents, count: Term, has_one_axis: bool, sample_total: int | None) -> Contents:
    if not has_one_axis:
        return unknown(0 if is_natural(source) else None)
    last = total(source, count, sample_total)
    sums = unknown(0, last) if is_natural(source) else unknown()
    sums.is_ascending, sums.cells[-1] = is_natural(source), last
    sums.steps = source.element
    return sums


def joined(parts: list[Contents], has_one_axis: bool) -> Contents:
    """Of tensors put end to end."""
    run, whole = current(), unknown()
    for side in (-1, 1):
        known = [bounds(part, side) for part in parts]
        for bound in dict.fromkeys(bound for each in known for bound in each):
            if all(any(run.knows(terms.at_least(side * bound, side * own)) for own in each) for each in known):
                run.facts.append(terms.at_least(side * bound, side * whole.element))
    if has_one_axis:
        is_flat = [not element_variables(part.element) for part in parts]
        whole.is_ascending = all(flat or part.is_ascending for flat, part in zip(is_flat, parts, strict=True)) and all(
            any(run.knows(terms.at_least(low, high)) for high in bounds(left, 1) for low in bounds(right, -1))
            for left, right in itertools.pairwise(parts)
        )
        if len(parts) == 2 and parts[0].element is terms.ZERO and -1 in parts[1].cells:  # 0, and a running sum
            whole.steps = parts[1].steps
        for index in (0, -1):
            if is_flat[index] or index in parts[index].cells:
                whole.cells[index] = parts[index].cells.get(index, parts[index].element)
    return whole
