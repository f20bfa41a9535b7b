"""What some conditions say of the least and greatest values of terms."""

import functools
import math
from collections.abc import Iterable, Iterator

from tileverify_trace import terms
from tileverify_trace.terms import CONDITIONS, FALSE, TRUE, Atom, Term

Interval = tuple[float, float]  # of integers, or infinite
ANY: Interval = (-math.inf, math.inf)


def _times(a: Interval, b: Interval) -> Interval:
    corners = [x * y if x and y else 0 for x in a for y in b]
    return min(corners), max(corners)


def _quotient(a: float, b: float) -> float:
    return a if math.isinf(a) else -(a < 0) if math.isinf(b) else a // b


def _meet(a: Interval, b: Interval) -> Interval:
    return max(a[0], b[0]), min(a[1], b[1])


@functools.cache
def bound_of(condition: Term) -> tuple[Term, Interval] | None:
    """The term that the condition confines to an interval."""
    if condition.op not in ("ge", "eq"):
        return None
    [difference] = condition.operands
    scale, base = terms.primitive(difference)
    edge = -difference.constant * scale
    return base, (edge, edge) if condition.op == "eq" else (edge, math.inf) if scale > 0 else (-math.inf, edge)


def within(a: Term, interval: Interval) -> Iterator[Term]:
    low, high = interval
    if low == high:
        yield terms.equal(a, int(low))
        return
    if low > -math.inf:
        yield terms.at_least(a, int(low))
    if high < math.inf:
        yield terms.at_least(int(high), a)


class Ranges:
    def __init__(self, conditions: Iterable[Term] = ()) -> None:
        self.known: dict[Term, Interval] = {}
        self.conditions: set[Term] = set()
        for condition in conditions:
            self.learn(condition)

    def learn(self, condition: Term) -> None:
        for part in terms.conjuncts(condition):
            self.conditions.add(part)
            if bound := bound_of(part):
                self.known[bound[0]] = _meet(self.known.get(bound[0], ANY), bound[1])
                if bound[0].op == "cdiv" and bound[1][0] > 1 and self.of(bound[0].operands[1])[0] >= 1:
                    whole, chunk = bound[0].operands  # So many chunks start inside it.
                    if start := bound_of(terms.at_least(whole, (int(bound[1][0]) - 1) * chunk + 1)):
                        self.known[start[0]] = _meet(self.known.get(start[0], ANY), start[1])
            elif part.op == "ne":
                [difference] = part.operands
                low, high = self.of(difference)
                if low == 0 or high == 0:
                    self.learn(terms.at_least(difference if low == 0 else -difference, 1))

    def of_operation(self, atom: Atom) -> Interval:
        if atom.op in CONDITIONS:
            return 0, 1
        if not atom.operands:
            return ANY
        a, b = map(self.of, atom.operands)
        if atom.op in ("min", "max"):
            pick = min if atom.op == "min" else max
            return pick(a[0], b[0]), pick(a[1], b[1])
        if b[0] < 1:
            return ANY
        if atom.op == "%":
            return 0, min(b[1] - 1, a[1] if a[0] >= 0 else math.inf)
        sign = -1 if atom.op == "cdiv" else 1
        corners = [sign * _quotient(sign * x, y) for x in a for y in b]
        return min(corners), max(corners)

    def of(self, a: Term) -> Interval:
        low: float = 0
        high: float = 0
        for monomial, factor in a.parts.items():
            part: Interval = (1, 1)
            for atom in monomial:
                part = _times(part, _meet(self.of_operation(atom), self.known.get(atom.term, ANY)))
            if len(monomial) > 1:
                part = _meet(part, self.known.get(terms.polynomial({monomial: 1}), ANY))
            part = _times(part, (factor, factor))
            low, high = low + part[0], high + part[1]
        if a.is_constant:
            return low, high
        scale, base = terms.primitive(a)
        least, most = _times(self.known.get(base, ANY), (scale, scale))
        return _meet((low, high), (least + a.constant, most + a.constant))

    def decide(self, condition: Term) -> Term:
        """TRUE, FALSE, or what is left open of it."""
        if condition.is_constant or condition in self.conditions:
            return FALSE if condition is FALSE else TRUE
        if terms.negate(condition) in self.conditions:
            return FALSE
        if condition.op in ("and", "or"):
            return terms.BUILDERS[condition.op](*map(self.decide, condition.operands))
        low, high = self.of(condition.operands[0])
        if condition.op == "ge":
            return TRUE if low >= 0 else FALSE if high < 0 else condition
        if low > 0 or high < 0 or low == high:
            return terms.term((low == high == 0) == (condition.op == "eq"))
        return condition

    def is_natural(self, a: Term, depth: int = 2) -> bool:
        """Whether it is never negative, by cases on the minima and maxima that it adds up."""
        if self.of(a)[0] >= 0:
            return True
        for monomial, factor in a.parts.items() if depth else ():
            if len(monomial) == 1 and (atom := monomial[0]).op in ("min", "max"):
                cases = (self.is_natural(a + factor * (each - atom.term), depth - 1) for each in atom.operands)
                if (all if (atom.op == "min") == (factor > 0) else any)(cases):
                    return True
        return False

    def simplify(self, a: Term) -> Term:
        """Without the choices that are already made."""
        for atom in a.atoms:
            if atom.op in ("min", "max"):
                first, second = atom.operands
                for large, small in (first, second), (second, first):
                    if self.is_natural(large - small):
                        return self.simplify(terms.replace(a, atom.term, large if atom.op == "max" else small))
        return a
