"""The numbers that a wrapper computes with. They are not `int`s, so no C code can read one without leaving a guard."""

import math
import operator
import sys
from collections.abc import Callable
from fractions import Fraction
from types import FrameType
from typing import Any

from tileverify_trace import terms
from tileverify_trace.run import Kind, active, current
from tileverify_trace.terms import ONE, Term
from tileverify_trace.watch import is_users

MAX_BITS = 64
SIZE_BITS = 31
MAX_KEYS = 32

Ratio = tuple[Term, Term]  # with a positive denominator

RELATIONS: dict[str, Callable[[Term, Term], Term]] = {
    "eq": terms.equal,
    "ne": lambda a, b: terms.negate(terms.equal(a, b)),
    "ge": terms.at_least,
    "gt": lambda a, b: terms.at_least(a, b + 1),
    "le": lambda a, b: terms.at_least(b, a),
    "lt": lambda a, b: terms.at_least(b, a + 1),
}


class Number:
    """One that an earlier run left in a cache counts as a constant."""

    def __init__(self, value: Any) -> None:
        self.value, self.run = value, current()

    @property
    def is_live(self) -> bool:
        return bool(active) and self.run is active[-1]

    @property
    def variables(self) -> frozenset[str]:
        raise NotImplementedError

    def fix(self) -> Any:
        raise NotImplementedError

    def __hash__(self) -> int:
        return hash(self.value)

    def __bool__(self) -> bool:
        return bool(apply("ne", self, 0))

    def __float__(self) -> float:
        return float(self.fix())

    def __format__(self, _form: str) -> str:
        """Not its value: that would find a cache's entry for one size, and keep it for all."""
        return f"<{self.value} at {id(self):x}>"

    def __repr__(self) -> str:
        return format(self)

    def __neg__(self) -> Any:
        return apply("mul", self, -1)

    def __pos__(self) -> Any:
        return self

    def __abs__(self) -> Any:
        return self if apply("ge", self, 0) else -self

    @classmethod
    def __torch_function__(cls, *_arguments: object, **_keywords: object) -> object:
        """With this, PyTorch's parser lets it pass for a tensor, and hands the call to the mode."""
        return NotImplemented

    def __divmod__(self, other: Any) -> tuple[Any, Any]:
        return apply("floordiv", self, other), apply("mod", self, other)

    def __rdivmod__(self, other: Any) -> tuple[Any, Any]:
        return apply("floordiv", other, self), apply("mod", other, self)

    def __deepcopy__(self, _memo: object) -> "Number":
        return self


def _table_keys(frame: FrameType) -> list[int]:
    if not is_users(frame.f_code.co_filename):
        return []
    named: list[Any] = [
        *frame.f_code.co_consts,
        *frame.f_locals.values(),
        *map(frame.f_globals.get, frame.f_code.co_names),
    ]
    tables = [each for each in named if type(each) in (dict, set, frozenset) and len(each) <= MAX_KEYS]
    return sorted({key for table in tables for key in table if type(key) is int})[:MAX_KEYS]


def passing_for(kind: type) -> Any:
    """A base for `isinstance`. Under a profiler, Python drops `__class__` from the body of a class statement."""
    return type("Passing", (), {"__class__": property(lambda _: kind)})


class Int(Number, passing_for(int)):  # type: ignore[misc]
    def __init__(self, term: Term) -> None:
        super().__init__(current().value(term))
        self.source = term

    @property
    def variables(self) -> frozenset[str]:
        return self.source.variables

    @property
    def term(self) -> Term:
        return self.source if self.is_live else terms.term(self.value)

    def fix(self) -> int:
        return current().fix(self.term) if self.is_live else int(self.value)

    def __hash__(self) -> int:
        """A look-up that misses compares nothing, so the keys of the tables within reach are tried first."""
        if self.is_live and type(self) is Int:
            any(self == key for key in _table_keys(sys._getframe(1)))
        return hash(self.value)

    def __index__(self) -> int:
        return self.fix()

    def __invert__(self) -> Any:
        return apply("sub", -1, self)

    def __ceil__(self, *_digits: object) -> "Int":
        return self

    __floor__ = __trunc__ = __round__ = __ceil__

    def bit_length(self) -> Any:
        return Step(self.term, lambda bits: bits) if self.value >= 0 else self.fix().bit_length()

    def bit_count(self) -> int:
        return self.fix().bit_count()


class Step(Int):
    """A function of the bit length of `source`, such as the next power of two. Using it confines the source to the
    widest range over which the result stays the same, so `min(next_power_of_2(n), 1024)` leaves `n > 512`."""

    def __init__(self, source: Term, function: Callable[[int], Any]) -> None:
        self.source, self.function, self.bits = source, function, current().value(source).bit_length()
        Number.__init__(self, function(self.bits))

    def are_alike(self, bits: int, other: int) -> bool:
        try:
            return bool(self.function(bits) == self.function(other))
        except (ArithmeticError, ValueError):
            return False

    @property
    def cap(self) -> int:
        """The least source from which on the result stays the same, or 0."""
        bits = SIZE_BITS
        while bits > self.bits and self.are_alike(bits - 1, MAX_BITS):
            bits -= 1
        return 0 if bits == SIZE_BITS else 1 << bits >> 1

    def settle(self, kind: Kind) -> Any:
        first = last = self.bits
        while first > 0 and self.are_alike(first - 1, self.bits):
            first -= 1
        while last < MAX_BITS and self.are_alike(last + 1, self.bits):
            last += 1
        low, high = 2**first // 2, 2**last - 1 if last < MAX_BITS else math.inf
        if self.is_live and kind is Kind.VALUE:
            current().confine(self.source, low, high, cap=self.cap)
        elif self.is_live:
            current().decide(terms.at_least(self.source, low))
            current().decide(terms.at_least(int(high), self.source) if high < math.inf else terms.TRUE)
        return self.value

    @property
    def term(self) -> Term:
        return terms.term(self.settle(Kind.VALUE))

    def then(self, function: Callable[[Any], Any]) -> "Step":
        return Step(self.source, lambda bits: function(self.function(bits)))


class Bits(Int):
    """The result of a bitwise operation that terms cannot express. `n |= n >> 1; n |= n >> 2; ...` smears the top bit
    of `source` over `width` bits, and `n & (n - 1)` has no width."""

    def __init__(self, value: int, source: Term, width: int = 0) -> None:
        Number.__init__(self, value)
        self.source, self.width = source, width

    @property
    def term(self) -> Term:
        if self.is_live:
            current().fix(self.source)
        return terms.term(self.value)


class Shifted(Int):
    """`base >> count`, which remembers that."""

    def __init__(self, base: Int, count: int) -> None:
        Number.__init__(self, base.value >> count)
        self.base, self.count, self.source = base, count, base.source

    @property
    def term(self) -> Term:
        return self.base.term // (1 << self.count)


class Real(Number, passing_for(float)):  # type: ignore[misc]
    """A float. It is known as a fraction, its square root or a base-2 logarithm, or else only by the numbers that it
    came from. One that came from a tensor may be anything."""

    def __init__(
        self, value: float, *sources: Any, ratio: Ratio | None = None, square: Ratio | None = None, log2_of: Any = None
    ):
        super().__init__(value)
        self.sources, self.ratio, self.square, self.log2_of = sources, ratio, square, log2_of
        self.is_data: bool = not sources or any(type(each) is Real and each.is_data for each in sources)

    @property
    def variables(self) -> frozenset[str]:
        return frozenset().union(*(source.variables for source in self.sources if is_symbolic(source)))

    def fix(self) -> float:
        for source in self.sources:
            fixed(source)
        return float(self.value)

    def rounded(self, function: Callable[[float], int]) -> Any:
        run = current()
        if self.is_live and self.is_data:
            return Int(run.fresh("number", function(self.value)))
        if self.is_live and self.square and self.square[1] is ONE and function is round:
            return (Int(run.square_root(4 * self.square[0], ONE)) + 1) // 2
        if self.is_live and self.square and function is not round:
            root = Int(run.square_root(*self.square))
            return root + (function is math.ceil and self != root)
        if self.is_live and self.ratio and function is round:  # A half goes to the even side.
            nearest, rest = divmod(number(2 * self.ratio[0] + self.ratio[1]), number(2 * self.ratio[1]))
            return nearest if rest else nearest // 2 * 2
        if self.is_live and self.ratio:
            is_up = function is math.ceil or (
                function is math.trunc and not run.decide(terms.at_least(self.ratio[0], 0))
            )
            return number((terms.cdiv if is_up else terms.divide)(*self.ratio))
        if self.is_live and self.log2_of is not None and function is not round:
            return (self.log2_of - 1).bit_length() if function is math.ceil else self.log2_of.bit_length() - 1
        return function(self.fix())

    def __ceil__(self) -> Any:
        return self.rounded(math.ceil)

    def __floor__(self) -> Any:
        return self.rounded(math.floor)

    def __trunc__(self) -> Any:
        return self.rounded(math.trunc)

    def __round__(self, digits: int | None = None) -> Any:
        return self.rounded(round) if digits is None else Real(round(self.value, digits), self)

    def __int__(self) -> int:
        return int(self.fix())

    def is_integer(self) -> bool:
        return bool(self == math.floor(self))


def is_symbolic(value: object) -> bool:
    return issubclass(type(value), Number)


def number(term: Term) -> Any:
    return term.constant if term.is_constant else Int(term)


def term_of(value: Any) -> Term:
    return value.term if issubclass(type(value), Int) else terms.term(operator.index(value))


def value_of(value: Any) -> Any:
    return value.value if is_symbolic(value) else value


def fixed(value: Any) -> Any:
    return value.fix() if is_symbolic(value) else value


def ratio_of(value: Any) -> Ratio | None:
    if type(value) is Real:
        return value.ratio
    if isinstance(value, int):
        return term_of(value), ONE
    if math.isfinite(value) and (fraction := Fraction(value)).denominator <= 1 << 10:
        return terms.term(fraction.numerator), terms.term(fraction.denominator)
    return None


def square_root(value: float, of: Any) -> Real:
    is_term = type(of) in (Int, Shifted, Real) and of.is_live and of.value >= 0
    return Real(value, of, square=ratio_of(of) if is_term else None)


def _squared(value: Any) -> Ratio | None:
    if type(value) is Real and value.square:
        return value.square
    ratio = ratio_of(value)
    return (ratio[0] * ratio[0], ratio[1] * ratio[1]) if ratio and value >= 0 else None


def _apply_to_reals(name: str, a: Any, b: Any, value: Any) -> Any:
    run = current()
    if name == "pow" and not is_symbolic(b) and b == 0.5:
        return square_root(value, a)
    has_root = any(type(each) is Real and each.square for each in (a, b))
    if name in RELATIONS and has_root and (x := _squared(a)) and (y := _squared(b)):
        return run.decide(RELATIONS[name](x[0] * y[1], y[0] * x[1]))
    if name in RELATIONS and any(type(each) is Real and each.is_data for each in (a, b)):
        return run.decide(terms.equal(run.fresh("comparison", value, 0, 1), 1))
    if name in ("add", "sub", "mul", "truediv", *RELATIONS) and (x := ratio_of(a)) and (y := ratio_of(b)):
        if name in RELATIONS:
            return run.decide(RELATIONS[name](x[0] * y[1], y[0] * x[1]))
        if name == "truediv":
            y = (y[1], y[0]) if run.decide(terms.at_least(y[0], 1), Kind.DEMAND) else (-y[1], -y[0])
        top = x[0] * y[0] if name in ("mul", "truediv") else getattr(operator, name)(x[0] * y[1], y[0] * x[1])
        return Real(value, a, b, ratio=(top, x[1] * y[1]))
    return getattr(operator, name)(fixed(a), fixed(b)) if name in RELATIONS else Real(value, a, b)


def _apply_to_bits(name: str, a: Any, b: Any, value: int) -> Any:
    if name in ("lshift", "rshift"):
        return Shifted(a, fixed(b)) if name == "rshift" and is_symbolic(a) else a * 2 ** fixed(b)
    if not is_symbolic(a) or (type(a) is Shifted and a.base is b):
        a, b = b, a
    if name == "or_" and type(b) is Shifted and b.base is a and a.value >= 0:
        source, width = (a.source, a.width) if type(a) is Bits and a.width else (a.term, 1)
        if b.count <= width:
            width += b.count
            return (
                Step(source, lambda bits: 2**bits - 1)
                if width >= 16 and value < 2**width
                else Bits(value, source, width)
            )
    if name == "and_" and not is_symbolic(b) and b >= 0 and b & (b + 1) == 0:
        return a % (b + 1)
    if name == "and_" and not is_symbolic(b) and b < 0 and -b & (-b - 1) == 0:
        return a // -b * -b
    if name == "and_" and (gap := term_of(a) - term_of(b)) in (ONE, -ONE) and value >= 0:
        return Bits(value, term_of(a if gap is ONE else b))
    return getattr(operator, name)(fixed(a), fixed(b))


def _apply_to_steps(name: str, a: Any, b: Any) -> Any:
    """None where the result depends on more than one bit length."""
    function = {"min": min, "max": max}.get(name) or getattr(operator, name)
    if name == "or_" and type(b) is Shifted and b.base is a and type(a) is Step:
        return a.then(lambda x: x | x >> b.count)
    if type(a) is Step and type(b) is Step and a.source is b.source:
        step = Step(a.source, lambda bits: function(a.function(bits), b.function(bits)))
    elif type(a) is Step and not is_symbolic(b) and name != "rshift":
        step = a.then(lambda x: function(x, b))
    elif type(b) is Step and not is_symbolic(a):
        step = b.then(lambda y: function(a, y))
    else:
        return None
    return step.settle(Kind.BRANCH) if name in RELATIONS else step if type(step.value) is int else None


def _settled(value: Any) -> Any:
    if is_symbolic(value) and not value.is_live:
        return value.value
    return value


def apply(name: str, a: Any, b: Any) -> Any:
    """`name` is from the module `operator`, or is min or max."""
    a, b = _settled(a), _settled(b)
    function = {"min": min, "max": max}.get(name) or getattr(operator, name)
    if not is_symbolic(a) and not is_symbolic(b):
        return function(a, b)
    run = current()
    if name in ("floordiv", "mod", "truediv") and issubclass(type(b), Int) and type(b) is not Step:
        run.demand(terms.negate(terms.equal(b.term, 0)), "division by zero")
    value = function(value_of(a), value_of(b))
    if isinstance(a, float) or isinstance(b, float) or type(value) is float:
        if name in ("min", "max") and not any(type(each) is Real for each in (a, b)) and type(value) is int:
            return a if apply("le" if name == "min" else "ge", a, b) else b
        return _apply_to_reals(name, a, b, value)
    if (result := _apply_to_steps(name, a, b)) is not None:
        return result
    if name in ("eq", "ne") and type(a) is Bits and not a.width and not is_symbolic(b) and b == 0:
        powers = terms.any_of(terms.equal(a.source, 2**bits // 2) for bits in range(33))
        return run.decide(powers) == (name == "eq")
    if name in ("and_", "or_", "xor", "lshift", "rshift"):
        return _apply_to_bits(name, a, b, value)
    if name == "pow":
        return number(terms.product([term_of(a)] * fixed(b))) if is_symbolic(a) else a ** fixed(b)
    x, y = term_of(a), term_of(b)
    if name in RELATIONS:
        return run.decide(RELATIONS[name](x, y))
    if name in ("floordiv", "mod") and not y.is_constant and not run.decide(terms.at_least(y, 1), Kind.DEMAND):
        y = terms.term(run.fix(y))
    return number(run.ranges.simplify(terms.BUILDERS.get(name, function)(x, y)))


def _define(name: str) -> None:
    def forward(self: Number, other: Any) -> Any:
        return apply(name, self, other) if isinstance(other, int | float) else NotImplemented

    def backward(self: Number, other: Any) -> Any:
        return apply(name, other, self) if isinstance(other, int | float) else NotImplemented

    setattr(Number, f"__{name.rstrip('_')}__", forward)
    if name not in RELATIONS:
        setattr(Number, f"__r{name.rstrip('_')}__", backward)


for _name in (*RELATIONS, "add", "sub", "mul", "floordiv", "mod", "truediv", "pow"):
    _define(_name)
for _name in ("and_", "or_", "xor", "lshift", "rshift"):
    _define(_name)
