"""Restates a path's conditions in a kernel's own terms.

Each of the wrapper's variables, or product of them, is defined by the launch where that can be done: `rows` may be
`grid[0]`, or `x.shape[0] // width`. What is still said of the others is projected away, which can only allow more.
"""

import functools
import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from tileverify_trace import terms
from tileverify_trace.ranges import Ranges, bound_of, within
from tileverify_trace.run import solve_for_variable
from tileverify_trace.terms import FALSE, TRUE, Atom, Monomial, Term

Equation = tuple[Term, Term]  # a quantity of the launch, and its value in the wrapper's variables
MAX_COMBINATIONS = 32
MAX_FACTORS, MAX_QUANTITIES = 3, 6


@functools.cache
def own(a: Term | Atom) -> list[str]:
    return sorted(name for name in a.variables if name.startswith("@"))


@dataclass
class Elimination:
    equations: list[Equation]
    conditions: list[Term]
    solved: list[tuple[Monomial, Term]] = field(default_factory=list)  # by other variables
    defined: list[tuple[Monomial, Term]] = field(default_factory=list)  # by the launch
    clauses: set[Term] = field(default_factory=set)
    ranges: Ranges = field(default_factory=Ranges)  # of the wrapper's variables
    is_inexact: bool = False  # the clauses may allow launches that the conditions do not

    def restate(self, a: Term) -> Term:
        return terms.substitute(terms.substitute(a, self.solved), self.defined)

    def assign(self, monomial: Monomial, value: Term) -> None:
        rule = [(monomial, value)]
        self.solved.append((monomial, value))
        self.equations = [(known, terms.substitute(term, rule)) for known, term in self.equations]
        self.conditions = _parts(terms.substitute(condition, rule) for condition in self.conditions)

    def solve_one(self) -> bool:
        """Uses up one equality among the wrapper's variables."""
        equalities = [each for each in self.conditions if each.op == "eq" and len(own(each)) == len(each.variables)]
        if solved := next(filter(None, map(solve_for_variable, equalities)), None):
            self.assign(next(iter(solved[0].parts)), solved[1])
            return True
        ranges, given = Ranges(self.conditions), {term for _, term in self.equations}
        for base, (low, high) in ranges.known.items():
            if low == high and base.op == "variable" and own(base):
                self.assign(next(iter(base.parts)), terms.term(int(low)))
                return True
        for [difference] in (each.operands for each in equalities):
            if difference.op == "%" and (whole := difference.operands[0]).op == "variable" and whole not in given:
                times = terms.variable(f"{whole.text}/")
                self.conditions += [terms.at_least(times, 1)] * (ranges.of(whole)[0] >= 1)
                self.assign(next(iter(whole.parts)), difference.operands[1] * times)
                return True
        return False

    def dividends(self) -> list[Equation]:
        """The launch tells those whose quotient and divisor it has, if nothing is left over."""
        quotients = [(value, *m[0].operands) for m, value in self.defined if len(m) == 1 and m[0].op == "//"]
        held = [terms.substitute(each, self.defined) for each in self.conditions if quotients and each.op == "eq"]
        exact = [
            (value, a, b) for value, a, b in quotients if terms.substitute(terms.equal(a % b, 0), self.defined) in held
        ]
        return [(known, a) for value, a, b in exact if not own(known := value * terms.substitute(b, self.defined))]

    def define_one(self, equations: Sequence[Equation], ranges: Ranges) -> bool:
        """`ranges` are those of the launch's quantities."""
        options = []
        for number, (known, term) in enumerate(equations):
            value = terms.substitute(term, self.defined)
            parts = [(monomial, factor) for monomial, factor in value.parts.items() if any(map(own, monomial))]
            if len(parts) == 1:
                [(monomial, factor)] = parts
                unknown = tuple(atom for atom in monomial if own(atom))
                divisor = terms.polynomial({terms.without(monomial, unknown) or (): 1})
                if ranges.of(divisor)[0] < 1 or any(atom.op in terms.CONDITIONS for atom in unknown):
                    continue
                is_compound = any(atom.op != "variable" for atom in unknown)
                divides = len(unknown) < len(monomial), abs(factor) != 1
                source = 0 if known.is_constant else 2 if "grid[" in known.text or ".stride[" in known.text else 1
                rank = is_compound, any(divides), source == 2, divides, len(unknown), source, len(value.parts), number
                options.append((rank, known - value + terms.polynomial({monomial: factor}), monomial, factor, unknown))
        if not options:
            return False
        _, multiple, monomial, factor, unknown = min(options, key=lambda option: option[0])
        scale = terms.polynomial({terms.without(monomial, unknown) or (): factor})
        rules = [(monomial, multiple // factor), (unknown, multiple // scale)]
        if len(unknown) == 1:  # A product that has this factor may now tell the other.
            self.defined = [rule for rule in self.defined if unknown[0] not in rule[0]]
        self.defined += rules
        for bound in within(multiple // scale, self.ranges.of(terms.polynomial({unknown: 1}))):
            ranges.learn(bound)
        self.clauses.add(terms.equal(multiple % (scale if factor > 0 else -scale), 0))
        return True


def _parts(conditions: Iterable[Term]) -> list[Term]:
    return list(dict.fromkeys(part for condition in conditions for part in terms.conjuncts(condition)))


def _project(conditions: list[Term]) -> list[Term]:
    """Fourier-Motzkin, with each product that has a variable of the wrapper's taken for an unknown."""
    kept = [condition for condition in conditions if not own(condition)]
    open_ = [condition for condition in conditions if own(condition) and condition.op in ("ge", "eq")]
    sums = [sign * each.operands[0] for each in open_ for sign in ((1,) if each.op == "ge" else (1, -1))]
    while unknowns := [m for each in sums for m in each.parts if any(map(own, m))]:
        lower, upper = ([each for each in sums if each.parts.get(unknowns[0], 0) * sign > 0] for sign in (1, -1))
        sums = [each for each in sums if unknowns[0] not in each.parts]
        for low, high in itertools.islice(itertools.product(lower, upper), MAX_COMBINATIONS):
            combined = low * -high.parts[unknowns[0]] + high * low.parts[unknowns[0]]
            sums += [combined] * (combined not in sums and not combined.is_constant)
    return kept + [terms.at_least(each, 0) for each in sums]


def _by_cases(condition: Term) -> Term:
    """`x * (x != k) < n` reads better as `x == k or x < n`."""
    inner = next((atom for atom in condition.atoms if atom.op in terms.CONDITIONS), None)
    if condition.op not in terms.RELATIONS or inner is None or inner is condition.atom:
        return condition
    ways = [(terms.negate(inner.term), 1), (inner.term, 0)]
    return terms.all_of(terms.any_of([other, _by_cases(terms.replace(condition, inner.term, n))]) for other, n in ways)


def tidy(clauses: Iterable[Term]) -> set[Term]:
    """Without those that simpler ones plainly imply."""
    ranges, kept = Ranges(), []
    for clause in sorted(_parts(clauses), key=lambda each: (len(each.atoms), each.op, each.text)):
        left = ranges.decide(clause)
        if left is not TRUE:
            kept.append(clause if left is FALSE else left)
            ranges.learn(kept[-1])
    bounded = {bound[0] for clause in kept if (bound := bound_of(clause))}
    result = {clause for clause in kept if not bound_of(clause)}
    return result | {c for base in bounded for c in within(base, ranges.known[base])}


def _of_operation(atom: Atom, value: Term, defined: list[tuple[Monomial, Term]]) -> list[Term]:
    """The launch has its result, and may have its operands too."""
    operands = [terms.substitute(operand, defined) for operand in atom.operands]
    if not any(map(own, operands)):
        return [terms.equal(value, terms.BUILDERS[atom.op](*operands))]
    sign = {"min": 1, "max": -1}.get(atom.op, 0)
    return [terms.at_least(sign * operand, sign * value) for operand in operands]


def _products(known: Term, term: Term, stated: Sequence[Equation]) -> Iterator[Term]:
    """A flat array's length is a product of the launch's other quantities, even where those are sums of unknowns."""
    factors = [
        each for each in stated if each[1] is not term and each[1].variables and each[1].variables <= term.variables
    ]
    for count in range(2, MAX_FACTORS + 1):
        for chosen in itertools.combinations_with_replacement(factors[:MAX_QUANTITIES], count):
            if terms.product(value for _, value in chosen) is term:
                yield terms.equal(known, terms.product(quantity for quantity, _ in chosen))


def _has_dropped(found: Elimination, restated: list[Term]) -> bool:
    """Something is still said of a variable that the launch depends on and does not tell, other than its sign."""
    launched = {name for _, term in found.equations for name in own(term)}
    for part in filter(own, restated):
        bound = bound_of(part)
        is_sign = bound and bound[0].op == "variable" and bound[1] in ((0, math.inf), (1, math.inf))
        if not is_sign and (launched.intersection(own(part)) or len(own(part)) < len(part.variables)):
            return True
    return False


def eliminate(equations: Sequence[Equation], conditions: Iterable[Term]) -> Elimination:
    return _eliminate(tuple(equations), tuple(_parts(conditions)))


@functools.cache
def _eliminate(equations: tuple[Equation, ...], conditions: tuple[Term, ...]) -> Elimination:
    found = Elimination(list(equations), list(conditions))
    while found.solve_one():
        pass
    ranges = found.ranges = Ranges(found.conditions)
    fixed = [(terms.term(int(a)), base) for base, (a, b) in ranges.known.items() if a == b and len(base.parts) == 1]
    fixed = [(value, base) for value, base in fixed if base.op != "%" and own(base) == sorted(base.variables)]
    first: dict[Term, Term] = {}
    for known, term in found.equations:
        term = ranges.simplify(term)
        if "grid[" in known.text or term.is_constant:
            fixed.append((known, term))
        elif first.setdefault(term, known) is not known:
            found.clauses.add(terms.equal(first[term], known))
    stated = [*((known, term) for term, known in first.items()), *fixed]
    limits = Ranges(each for known, term in stated for each in within(known, ranges.of(term)))
    for _ in range(4 * len(stated)):
        if not found.define_one(stated, limits) and not found.define_one(found.dividends(), limits):
            break
    restated = [terms.substitute(condition, found.defined) for condition in found.conditions]
    named: list[tuple[Monomial, Term]] = []  # operations whose result the launch has, to say the grid more simply
    for known, term in stated:
        value = first[term] if "grid[" in known.text and term in first else terms.substitute(term, found.defined)
        if "grid[" in known.text:
            value = terms.substitute(value, [(m, slot) for m, slot in named if m[0] in value.atoms][::-1])
        elif len(value.parts) == 1 + bool(value.constant) and (atom := (value - value.constant).atom) and atom.operands:
            named.append(((atom,), known - value.constant))
        restated.append(terms.equal(known, value))
        if own(value) or known.variables & value.variables:
            restated += within(known, ranges.of(term))
        if own(value):
            restated += itertools.islice(_products(known, term, stated), 1)
    for monomial, value in found.defined:
        if len(monomial) == 1 and monomial[0].op == "cdiv" and (divisor := monomial[0].operands[1]).is_constant:
            whole = terms.substitute(monomial[0].operands[0], found.defined)
            restated += [terms.at_least(value * divisor, whole)] * any("#" in name for name in own(whole))
        if len(monomial) == 1 and monomial[0].operands and not own(value):
            restated += _of_operation(monomial[0], value, found.defined)
        if not any(atom.variables - set(own(atom)) for atom in monomial):
            restated += within(value, ranges.of(terms.polynomial({monomial: 1})))
    found.clauses = tidy(map(_by_cases, [*found.clauses, *_project(_parts(restated))]))
    found.is_inexact = _has_dropped(found, _parts(restated))
    return found
