"""One execution of a wrapper. Every variable has a value, which decides the branches; each decision leaves a guard."""

import enum
import functools
import linecache
import math
import os
import sys
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

from tileverify_trace import terms
from tileverify_trace.ranges import Ranges, within
from tileverify_trace.terms import Monomial, Term
from tileverify_trace.watch import is_users

MAX_STEPS = 20_000  # guards and tensor operations in one run
MAX_LAUNCHES = 256
MAX_QUOTED = 60
ROOT = "isqrt("  # starts the name of a square root


class Untraceable(BaseException):
    """The tracer's own limit. A wrapper's `except Exception` must not take it for a refusal."""


class Seen(int):
    """A number that the real contents of a recorded call give."""


class Kind(enum.Enum):
    BRANCH = enum.auto()  # the wrapper's code may go either way
    DEMAND = enum.auto()  # PyTorch raises otherwise
    VALUE = enum.auto()  # a term had to become a number, such as a compile-time constant
    CHOICE = enum.auto()  # an autotuner's, for one


@dataclass(frozen=True, order=True)
class Site:
    file: str
    line: int
    instruction: int

    def __str__(self) -> str:
        return f"{os.path.basename(self.file)}:{self.line}"

    @property
    def quotation(self) -> str:
        """For contracts, which must not change when lines move."""
        text = linecache.getline(self.file, self.line).partition("  #")[0].strip().removesuffix(":")
        return f"`{text[:MAX_QUOTED]}{'...' * (len(text) > MAX_QUOTED)}` in {os.path.basename(self.file)}"


@dataclass(frozen=True)
class Guard:
    condition: Term
    kind: Kind
    site: Site
    subject: Term = terms.ZERO  # of a VALUE or CHOICE
    truth: bool = True  # which way the branch went
    is_probe: bool = False
    cap: int = 0  # of a VALUE: from this subject on, the number grows no further


def site() -> Site:
    frame = sys._getframe(1)
    while frame.f_back and not is_users(frame.f_code.co_filename):
        frame = frame.f_back
    return Site(frame.f_code.co_filename, frame.f_lineno, frame.f_lasti)


@dataclass
class Run:
    """A variable's name starts with `@`, which keeps it apart from a kernel's parameters."""

    values: dict[str, int]
    domain: dict[str, Term] = field(default_factory=dict)  # of each variable that the run has met
    guards: list[Guard] = field(default_factory=list)
    facts: list[Term] = field(default_factory=list)  # true by construction; see `contents`
    parents: dict[Term, Term] = field(default_factory=dict)  # see `contents`
    launches: list[Any] = field(default_factory=list)
    steps: list[Any] = field(default_factory=list)  # see `rehearsals`
    addressed: set[Any] = field(default_factory=set)  # the storage of integer arrays whose `data_ptr` was asked for
    ranges: Ranges = field(default_factory=Ranges)  # without the VALUE guards, so that later branches still show
    equalities: dict[Monomial, Term] = field(default_factory=dict)
    allocations: list[frozenset[str]] = field(default_factory=list)  # of each, what its sizes add or multiply
    fixed: set[Term] = field(default_factory=set)
    counts: Counter[object] = field(default_factory=Counter)
    seen: set[str] = field(default_factory=set)  # the fresh variables that start as a `Seen`
    picked_at: int = 0  # how many steps came before PyTorch last chose among elements
    is_recorded: bool = False
    is_backward: bool = False
    max_steps: int = MAX_STEPS
    max_launches: int = MAX_LAUNCHES

    def declare(self, name: str, default: int, low: float = -math.inf, high: float = math.inf) -> Term:
        self.values[name] = int(min(max(self.values.get(name, default), low), high))
        self.domain[name] = terms.all_of(within(terms.variable(name), (low, high)))
        self.ranges.learn(self.domain[name])
        return terms.variable(name)

    def fresh(self, what: str, default: int, low: float = -math.inf, high: float = math.inf) -> Term:
        """A variable for something that only shows at run time. Another run gives it the same name."""
        place = site()
        self.counts[what, place.line] += 1
        name = f"@{what}#{place.line}.{self.counts[what, place.line]}"
        if isinstance(default, Seen):
            self.seen.add(name)
        return self.declare(name, default, low, high)

    def square_root(self, top: Term, bottom: Term) -> Term:
        """Of a fraction that is not negative, rounded down: a variable, which two facts tie to it."""
        name = f"@{ROOT}{(top // bottom).text.replace('@', '')})"
        if name not in self.domain:
            self.values[name] = math.isqrt(self.value(top) // self.value(bottom))
            root = self.declare(name, 0, int(self.knows(terms.at_least(top, bottom))))
            self.facts.append(terms.at_least(top, root * root * bottom))
            self.facts.append(terms.at_least((root + 1) * (root + 1) * bottom, top + 1))
        return terms.variable(name)

    def facts_of_numbers(self) -> list[Term]:
        """Those without element variables."""
        return [fact for fact in self.facts if fact.variables <= self.domain.keys()]

    def step(self) -> None:
        self.counts["steps"] += 1
        if self.counts["steps"] > self.max_steps:
            raise Untraceable(f"it takes more than {self.max_steps} steps")

    def value(self, a: Term) -> int:
        return a.constant if a.is_constant else int(a.at(self.values))

    def normal(self, a: Term) -> Term:
        return terms.substitute(a, self.equalities.items())

    def same(self, a: Term, b: Term) -> bool:
        """Whether the two are equal whatever the sizes, as far as the path shows."""
        return a is b or self.normal(a - b) is terms.ZERO

    def knows(self, condition: Term) -> bool:
        return self.ranges.decide(self.normal(condition)) is terms.TRUE

    def learn(self, condition: Term) -> None:
        for part in terms.conjuncts(condition):
            self.ranges.learn(part)
            self.ranges.learn(part := self.normal(part))
            if part.op == "eq" and (solved := solve_for_variable(part)):
                self.equalities = {m: terms.replace(t, *solved) for m, t in self.equalities.items()}
                self.equalities[next(iter(solved[0].parts))] = solved[1]

    def decide(self, condition: Term, kind: Kind = Kind.BRANCH) -> bool:
        truth = bool(self.value(condition))
        taken = condition if truth else terms.negate(condition)
        if not self.knows(taken):
            self.step()
            self.guards.append(Guard(taken, kind, site(), truth=truth))
            self.learn(taken)
        return truth

    def probe(self, condition: Term, place: Site) -> bool:
        """A branch that is explored like the wrapper's own, though it is not in its code."""
        count, truth = len(self.guards), self.decide(condition)
        self.guards[count:] = [replace(guard, site=place, is_probe=True) for guard in self.guards[count:]]
        return truth

    def demand(self, condition: Term, message: str) -> None:
        if not self.decide(condition, Kind.DEMAND if self.value(condition) else Kind.BRANCH):
            raise RuntimeError(message)

    def confine(self, a: Term, low: float, high: float, kind: Kind = Kind.VALUE, cap: int = 0) -> None:
        condition = terms.all_of(within(a, (low, high)))
        if condition not in self.fixed and not self.knows(condition):
            self.step()
            self.fixed.add(condition)
            self.guards.append(Guard(condition, kind, site(), a, cap=cap))

    def fix(self, a: Term) -> int:
        value = self.value(a)
        self.confine(a, value, value)
        return value

    def choose(self, what: str, count: int) -> int:
        choice = self.fresh(what, 0, 0, count - 1)
        self.confine(choice, self.value(choice), self.value(choice), Kind.CHOICE)
        return self.value(choice)


@functools.cache
def solve_for_variable(equation: Term) -> tuple[Term, Term] | None:
    """A variable, and what the equation makes it. Of two, the later in the alphabet goes."""
    [difference] = equation.operands
    for monomial in reversed(difference.parts):
        if len(monomial) == 1 and monomial[0].op == "variable":
            factor, rest = terms.isolate(difference, monomial[0]) or (0, difference)
            if abs(factor) == 1:
                return monomial[0].term, -factor * rest
    return None


active: list[Run] = []


def current() -> Run:
    return active[-1]
