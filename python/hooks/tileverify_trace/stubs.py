"""Stubs for the built-in functions that would turn a symbolic number into a plain one."""

import functools
import math
from collections.abc import Callable, Iterator
from typing import Any

from tileverify_trace import terms
from tileverify_trace.run import current
from tileverify_trace.scalars import Int, Real, apply, fixed, is_symbolic, ratio_of, square_root, value_of
from tileverify_trace.tensor import Tensor

MAX_FACTORED = 1 << 12


class Stub(type):
    """A class that answers for `original` in all but being called."""

    original: Any
    convert: Callable[..., Any]

    def __call__(cls, *arguments: Any, **keywords: Any) -> Any:
        return cls.convert(*arguments, **keywords)

    def __instancecheck__(cls, value: object) -> bool:
        return isinstance(value, cls.original) or type(value) is getattr(cls, "also", None)

    def __subclasscheck__(cls, other: type) -> bool:
        return issubclass(getattr(other, "original", other), cls.original)

    def __eq__(cls, other: object) -> bool:
        return other is cls or other is cls.original

    def __hash__(cls) -> int:
        return hash(cls.original)

    def __getattr__(cls, name: str) -> Any:
        return getattr(cls.original, name)

    def __getitem__(cls, item: object) -> Any:
        return cls.original[item]


def stub(original: type, convert: Callable[..., Any], also: type | None = None) -> Stub:
    return Stub(original.__name__, (), {"original": original, "convert": staticmethod(convert), "also": also})


def to_int(value: Any = 0, *base: Any) -> Any:
    value = value.item() if type(value) is Tensor else value
    return math.trunc(value) if is_symbolic(value) else int(value, *base)


def to_float(value: Any = 0.0) -> Any:
    value = value.item() if type(value) is Tensor else value
    if issubclass(type(value), Int):
        return Real(float(value.value), value, ratio=ratio_of(value))
    return value if is_symbolic(value) else float(value)


def type_of(*arguments: Any, **keywords: Any) -> Any:
    if len(arguments) != 1:
        return type(*arguments, **keywords)
    kind = arguments[0].__class__ if is_symbolic(arguments[0]) else type(arguments[0])
    return BUILTINS[kind.__name__] if kind in (int, float) else Tensor.__base__ if kind is Tensor else kind


class Range:
    """A loop over it leaves bounds, where `range` would fix its arguments."""

    def __init__(self, *arguments: Any) -> None:
        self.start, self.stop, self.step = (0, *arguments, 1) if len(arguments) == 1 else (*arguments, 1)[:3]

    def plain(self) -> range:
        return range(self.start, self.stop, self.step)

    def __iter__(self) -> Iterator[Any]:
        at = self.start
        while at < self.stop if self.step > 0 else at > self.stop:
            yield at
            at += self.step

    def __contains__(self, value: Any) -> bool:
        return bool(self.start <= value < self.stop) if self.step == 1 else value in self.plain()

    def __len__(self) -> int:
        return len(self.plain())

    def __getitem__(self, index: Any) -> Any:
        return self.plain()[index]


def extreme(original: Callable[..., Any]) -> Callable[..., Any]:
    def pick(*arguments: Any, **keywords: Any) -> Any:
        values = list(arguments[0]) if len(arguments) == 1 else arguments
        if (
            "key" in keywords
            or not any(map(is_symbolic, values))
            or not all(isinstance(v, int | float) for v in values)
        ):
            return original(values, **keywords)
        return functools.reduce(functools.partial(apply, original.__name__), values)

    return pick


BUILTINS: dict[str, Any] = {
    "int": stub(int, to_int),
    "float": stub(float, to_float),
    "type": stub(type, type_of),
    "range": stub(range, lambda *bounds: Range(*bounds) if any(map(is_symbolic, bounds)) else range(*bounds), Range),
    "len": lambda value: value.size(0) if type(value) is Tensor else len(value),
    "min": extreme(min),
    "max": extreme(max),
}


def real_function(original: Callable[..., Any]) -> Callable[..., Any]:
    def call(*arguments: Any) -> Any:
        value = original(*map(value_of, arguments))
        if type(value) is bool and type(arguments[0]) is Real and arguments[0].is_data:
            return current().decide(terms.equal(current().fresh("comparison", value, 0, 1), 1))
        if not any(map(is_symbolic, arguments)) or type(value) is bool:
            return value
        if original.__name__ == "sqrt" or (
            original.__name__ == "pow" and type(arguments[1]) is float and arguments[1] == 0.5
        ):
            return square_root(value, arguments[0])
        is_log2 = original.__name__ == "log2" or (original.__name__ == "log" and [*map(fixed, arguments[1:])] == [2])
        return Real(value, *arguments, log2_of=arguments[0] if is_log2 and isinstance(arguments[0], int) else None)

    return call


def isqrt(value: Any) -> Any:
    if value < 0:
        raise ValueError("isqrt() argument must be nonnegative")
    return math.floor(square_root(math.sqrt(value.value), value))


def gcd(a: Any, b: Any) -> Any:
    """By branches: on each prime factor of a constant, or else on the steps of Euclid's algorithm."""
    a, b = (abs(b), abs(a)) if is_symbolic(b) and not is_symbolic(a) else (abs(a), abs(b))
    if is_symbolic(b) or not 0 < b <= MAX_FACTORED:
        while b:
            a, b = b, a % b
        return a
    common = 1
    for prime in range(2, b + 1):
        power = 1
        while b % prime == 0:
            b, power = b // prime, power * prime
            common *= prime if a % power == 0 else 1
    return common


def lcm(a: Any, b: Any) -> Any:
    return a and b and abs(a) // gcd(a, b) * abs(b)


def integer_function(ours: Callable[..., Any]) -> Callable[..., Any]:
    original = getattr(math, ours.__name__)

    def call(*arguments: Any) -> Any:
        if not any(is_symbolic(each) and each.is_live for each in arguments):
            return original(*map(value_of, arguments))
        return ours(*arguments) if ours is isqrt else functools.reduce(ours, arguments, original())

    return call


MATH = {
    name: real_function(getattr(math, name))
    for name in ("sqrt", "log", "log2", "exp", "pow", "isfinite", "isnan", "isinf")
}
MATH |= {ours.__name__: integer_function(ours) for ours in (isqrt, gcd, lcm)}
