"""Integer terms in a normal form: polynomials over atoms, which print as a contract's expressions.

A condition is a term whose value is 0 or 1. Equal terms are the same object.
"""

import itertools
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property
from typing import Union

Values = Mapping[str, int]
Monomial = tuple["Atom", ...]
Operand = Union["Term", int]

RELATIONS = {"ge": ">=", "eq": "==", "ne": "!="}
CONDITIONS = {*RELATIONS, "and", "or"}


class Atom:
    """A variable, or an operation that polynomials cannot absorb. A relation compares its one operand with zero."""

    def __init__(self, op: str, operands: tuple["Term", ...], name: str = "") -> None:
        self.op, self.operands = op, operands
        self.variables: frozenset[str] = frozenset([name] if name else ()).union(*(a.variables for a in operands))
        self.text = name or self.spell(lambda term: term.text)
        self.code = f"v[{name!r}]" if name else self.spell(lambda term: term.code)

    def spell(self, text_of: Callable[["Term"], str]) -> str:
        def enclosed(term: Term) -> str:
            return text_of(term) if term.is_primary else f"({text_of(term)})"

        def summand(term: Term) -> str:
            return enclosed(term) if term.op in CONDITIONS else text_of(term)

        if self.op in RELATIONS:
            [difference] = self.operands
            left = polynomial({m: c for m, c in difference.parts.items() if m and c > 0})
            if left is ZERO:
                return f"{summand(difference.constant - difference)} <= {difference.constant}"
            right = left - difference
            if self.op == "ge" and right.variables:
                is_strict = right.constant > 0
                return f"{summand(right - is_strict)} {'<' if is_strict else '<='} {summand(left)}"
            return f"{summand(left)} {RELATIONS[self.op]} {summand(right)}"
        if self.op in ("and", "or"):
            return f" {self.op} ".join(text_of(a) if a.op in RELATIONS else enclosed(a) for a in self.operands)
        if self.op in ("//", "%"):
            return f" {self.op} ".join(map(enclosed, self.operands))
        return f"{self.op}({', '.join(map(text_of, self.operands))})"

    @property
    def is_primary(self) -> bool:
        return self.op not in CONDITIONS and self.op not in ("//", "%")

    @cached_property
    def term(self) -> "Term":
        return polynomial({(self,): 1})


class Term:
    def __init__(self, parts: dict[Monomial, int]) -> None:
        self.parts = parts
        self.constant = parts.get((), 0)
        self.variables: frozenset[str] = frozenset().union(*(atom.variables for m in parts for atom in m))
        [(first, factor), *others] = parts.items() or [((), 0)]
        self.atom = first[0] if len(first) == 1 and factor == 1 and not others else None
        self.op = self.atom.op if self.atom else ""
        self.operands = self.atom.operands if self.atom else ()
        self.is_constant = not self.variables
        self.is_primary = self.atom.is_primary if self.atom else self.is_constant

    def spell(self, text_of: Callable[[Atom], str]) -> str:
        text = ""
        for monomial, factor in sorted(self.parts.items(), key=lambda part: part[1] < 0):
            is_bare = len(monomial) == 1 and (factor == 1 or (factor == -1 and bool(text)))
            words = [
                text_of(a) if a.is_primary or self.atom or (is_bare and a.op not in CONDITIONS) else f"({text_of(a)})"
                for a in monomial
            ]
            product = " * ".join([str(abs(factor))] * (abs(factor) != 1 or not monomial) + words)
            text += (" - " if factor < 0 else " + ") + product if text else "-" * (factor < 0) + product
        return text or "0"

    @cached_property
    def text(self) -> str:
        return self.spell(lambda atom: atom.text)

    @cached_property
    def code(self) -> str:
        return self.spell(lambda atom: atom.code)

    @cached_property
    def at(self) -> Callable[[Values], int]:
        """Its value. Raises ZeroDivisionError."""
        function: Callable[[Values], int] = eval(f"lambda v: {self.code}", {"cdiv": lambda a, b: -(-a // b)})
        return function

    def holds(self, values: Values) -> bool:
        try:
            return bool(self.at(values))
        except (ZeroDivisionError, KeyError):
            return False

    @cached_property
    def atoms(self) -> dict[Atom, None]:
        """At every depth, inner ones first."""
        found: dict[Atom, None] = {}
        for atom in (atom for monomial in self.parts for atom in monomial):
            for operand in atom.operands:
                found |= operand.atoms
            found[atom] = None
        return found

    def __repr__(self) -> str:
        return self.text

    def __add__(self, other: Operand) -> "Term":
        return _sum(self, term(other))

    def __mul__(self, other: Operand) -> "Term":
        return _product(self, term(other))

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "Term":
        return self * -1

    def __sub__(self, other: Operand) -> "Term":
        return self + -term(other)

    def __rsub__(self, other: Operand) -> "Term":
        return -self + other

    def __floordiv__(self, other: Operand) -> "Term":
        return divide(self, term(other))

    def __mod__(self, other: Operand) -> "Term":
        return modulo(self, term(other))


_terms: dict[frozenset[tuple[Monomial, int]], Term] = {}
_atoms: dict[tuple[str, tuple[Term, ...], str], Atom] = {}


def polynomial(parts: Mapping[Monomial, int]) -> Term:
    key = frozenset(part for part in parts.items() if part[1])
    if key not in _terms:
        _terms[key] = Term(dict(sorted(key, key=lambda part: (not part[0], [atom.text for atom in part[0]]))))
    return _terms[key]


def term(value: Operand) -> Term:
    return value if isinstance(value, Term) else _constant(value)


@cache
def _constant(value: int) -> Term:
    return polynomial({(): int(value)})


@cache
def _sum(a: Term, b: Term) -> Term:
    parts = dict(a.parts)
    for monomial, factor in b.parts.items():
        parts[monomial] = parts.get(monomial, 0) + factor
    return polynomial(parts)


@cache
def _product(a: Term, b: Term) -> Term:
    parts: dict[Monomial, int] = {}
    for (left, x), (right, y) in itertools.product(a.parts.items(), b.parts.items()):
        monomial = tuple(sorted(left + right, key=lambda atom: atom.text))
        parts[monomial] = parts.get(monomial, 0) + x * y
    return polynomial(parts)


def _atom(op: str, *operands: Term, name: str = "") -> Term:
    key = op, operands, name
    if key not in _atoms:
        _atoms[key] = Atom(op, operands, name)
    return _atoms[key].term


ZERO, ONE = term(0), term(1)
FALSE, TRUE = ZERO, ONE


@cache
def variable(name: str) -> Term:
    return _atom("variable", name=name)


def product(factors: Iterable[Operand]) -> Term:
    return term(math.prod(factors, start=ONE))


def without(monomial: Monomial, factors: Monomial) -> Monomial | None:
    rest = list(monomial)
    for atom in factors:
        if atom not in rest:
            return None
        rest.remove(atom)
    return tuple(rest)


def _split(a: Term, b: Term) -> tuple[Term, Term]:
    """q and r with a == q * b + r, where q takes the parts that b plainly divides."""
    lead, factor = max(b.parts.items(), key=lambda part: len(part[0]))
    quotient = polynomial(
        {rest: c // factor for m, c in a.parts.items() if c % factor == 0 and (rest := without(m, lead)) is not None}
    )
    remainder = a - quotient * b
    return (quotient, remainder) if len(b.parts) == 1 or len(remainder.parts) < len(a.parts) else (ZERO, a)


def _common_factor(a: Term, b: Term) -> Term:
    monomials = [*a.parts, *b.parts]
    shared: Monomial = ()
    for atom in monomials[0]:
        if all(without(monomial, (*shared, atom)) is not None for monomial in monomials):
            shared += (atom,)
    return polynomial({shared: math.gcd(*a.parts.values(), *b.parts.values())})


@cache
def divide(a: Term, b: Term) -> Term:
    if b.is_constant and (a.is_constant or b is ZERO):
        return term(a.constant // b.constant)
    if all(factor < 0 for factor in b.parts.values()):
        return divide(-a, -b)
    quotient, rest = _split(a, b)
    if b.is_constant:
        carry = (rest.constant + 1) // b.constant if rest.variables else rest.constant // b.constant
        quotient, rest = quotient + carry, rest - carry * b
        if rest.is_constant:
            return quotient
    if rest is ZERO:
        return quotient
    if (shared := _common_factor(rest, b)) is not ONE:
        return quotient + divide(_split(rest, shared)[0], _split(b, shared)[0])
    if rest.variables and all(factor < 0 for monomial, factor in rest.parts.items() if monomial):
        return quotient - cdiv(-rest, b)
    if rest.variables and rest.constant == -1:
        return quotient + _ceiling(rest + 1, b) - 1
    if b.is_constant and rest.op == "//" and rest.operands[1].is_constant:
        return quotient + divide(rest.operands[0], rest.operands[1] * b)
    return quotient + _atom("//", rest, b)


def _ceiling(a: Term, b: Term) -> Term:
    shared = _common_factor(a, b)
    a, b = _split(a, shared)[0], _split(b, shared)[0]
    return a if b is ONE else _atom("cdiv", a, b)


@cache
def cdiv(a: Term, b: Term) -> Term:
    """Like all that rewrites a division, for a divisor that is positive."""
    if b.is_constant:
        return divide(a + b - 1, b)
    quotient, rest = _split(a, b)
    return quotient if rest is ZERO else quotient + _ceiling(rest, b)


@cache
def modulo(a: Term, b: Term) -> Term:
    if b.is_constant and (a.is_constant or b is ZERO):
        return term(a.constant % b.constant)
    rest = _split(a, b)[1]
    if rest.is_constant and b.is_constant:
        return modulo(rest, b)
    return rest if rest is ZERO else _atom("%", rest, b)


def divides(divisor: Term, a: Term) -> Term:
    """For a divisor that is not 0."""
    shared = _common_factor(a, divisor)
    return equal(_split(a, shared)[0] % _split(divisor, shared)[0], 0)


def remainders(quantities: Iterable[Term]) -> list[Term]:
    """What is left over by each division in them that rounds down."""
    divisions = {atom: None for each in quantities for atom in each.atoms if atom.op == "//"}
    return [modulo(*atom.operands) for atom in divisions]


def _extreme(op: str, a: Term, b: Term) -> Term:
    if (a - b).is_constant:
        return a if ((a - b).constant <= 0) == (op == "min") else b
    for outer, inner in (a, b), (b, a):
        if outer.op == op and inner in outer.operands:
            return outer
    return _atom(op, *sorted((a, b), key=lambda each: each.text))


def minimum(a: Term, b: Term) -> Term:
    return _extreme("min", a, b)


def maximum(a: Term, b: Term) -> Term:
    return _extreme("max", a, b)


@cache
def primitive(a: Term) -> tuple[int, Term]:
    """k and p with a == k * p + a.constant, where p's factors share no divisor and its first is positive."""
    factors = [factor for monomial, factor in a.parts.items() if monomial]
    scale = math.gcd(*factors) * (1 if factors[0] > 0 else -1)
    return scale, polynomial({monomial: factor // scale for monomial, factor in a.parts.items() if monomial})


@cache
def at_least(a: Operand, b: Operand) -> Term:
    difference = term(a) - b
    if difference.is_constant:
        return term(difference.constant >= 0)
    scale, base = primitive(difference)
    return _atom("ge", (base if scale > 0 else -base) + difference.constant // abs(scale))


@cache
def equal(a: Operand, b: Operand) -> Term:
    difference = term(a) - b
    if difference.is_constant:
        return term(difference is ZERO)
    scale, base = primitive(difference)
    if difference.constant % scale:
        return FALSE
    value = -difference.constant // scale
    if base.op in CONDITIONS:
        return base if value == 1 else negate(base) if value == 0 else FALSE
    for atom in (atom for monomial in base.parts for atom in monomial if atom.op == "//"):
        whole, divisor = atom.operands
        if difference in (whole - atom.term * divisor, atom.term * divisor - whole):
            return equal(whole % divisor, 0)
    return _atom("eq", base - value)


@cache
def negate(condition: Term) -> Term:
    operands = condition.operands
    match condition.op:
        case "ge":
            return at_least(-1, operands[0])
        case "eq":
            return _atom("ne", *operands)
        case "ne":
            return _atom("eq", *operands)
        case "and":
            return any_of(map(negate, operands))
        case "or":
            return all_of(map(negate, operands))
    return equal(condition, 0)


def _connect(op: str, neutral: Term, conditions: Iterable[Term]) -> Term:
    members = {m for each in conditions for m in (each.operands if each.op == op else [each])} - {neutral}
    if any(member.is_constant for member in members):
        return 1 - neutral
    return _atom(op, *sorted(members, key=lambda m: m.text)) if len(members) > 1 else next(iter(members), neutral)


def all_of(conditions: Iterable[Term]) -> Term:
    return _connect("and", TRUE, conditions)


def any_of(conditions: Iterable[Term]) -> Term:
    return _connect("or", FALSE, conditions)


def conjuncts(condition: Term) -> Sequence[Term]:
    return condition.operands if condition.op == "and" else [] if condition is TRUE else [condition]


BUILDERS: dict[str, Callable[..., Term]] = {
    "//": divide,
    "%": modulo,
    "cdiv": cdiv,
    "min": minimum,
    "max": maximum,
    "ge": lambda a: at_least(a, 0),
    "eq": lambda a: equal(a, 0),
    "ne": lambda a: negate(equal(a, 0)),
    "and": lambda *operands: all_of(operands),
    "or": lambda *operands: any_of(operands),
}


def substitute(a: Term, rules: Iterable[tuple[Monomial, Term]]) -> Term:
    """Replaces products, by one rule after the other."""
    for pattern, replacement in rules:
        if pattern[0] in a.atoms:
            a = _substitute(a, pattern, replacement)
    return a


@cache
def _substitute(a: Term, pattern: Monomial, replacement: Term) -> Term:
    total = ZERO
    for monomial, factor in a.parts.items():
        part = term(factor)
        while (rest := without(monomial, pattern)) is not None:
            monomial, part = rest, part * replacement
        for atom in monomial:
            operands = tuple(substitute(operand, [(pattern, replacement)]) for operand in atom.operands)
            part *= atom.term if operands == atom.operands else BUILDERS[atom.op](*operands)
        total += part
    return total


def replace(a: Term, old: Term, new: Operand) -> Term:
    assert old.atom
    return substitute(a, [((old.atom,), term(new))])


@cache
def isolate(difference: Term, atom: Atom) -> tuple[int, Term] | None:
    """k and r with difference == k * atom + r, where r does not depend on the atom."""
    factor = difference.parts.get((atom,), 0)
    rest = difference - factor * atom.term
    return (factor, rest) if factor and atom not in rest.atoms else None
