"""The library's variables that a call may read, as they were at that call."""

import contextlib
import dis
import functools
import inspect
import operator
import types
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import torch

from tileverify_trace import watch

MAX_DEPTH = 3  # of attributes and keys, as in `config.tiles["rows"]`
MAX_VALUES = 8  # of one variable. One with more, such as a counter, is left as the program leaves it.
NOT_SETTINGS = (torch.Tensor, dict, list, set, types.ModuleType)


@dataclass(frozen=True)
class Variable:
    name: str  # as Python
    module: str = field(compare=False)  # that the name starts from; "" where it cannot be assigned to
    get: Callable[[], Any] = field(compare=False, repr=False)
    set: Callable[[Any], object] = field(compare=False, repr=False)


@dataclass(frozen=True)
class Setting:
    variable: Variable
    text: str
    value: Any = field(compare=False, repr=False)


OF_PYTORCH = [
    Variable(f"torch.{get.__name__}()", "", get, put)
    for get, put in (
        (torch.get_default_dtype, torch.set_default_dtype),
        (torch.are_deterministic_algorithms_enabled, torch._C._set_deterministic_algorithms),
    )
]


def _codes(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for inner in (each for each in code.co_consts if isinstance(each, types.CodeType)):
        yield from _codes(inner)


@functools.cache
def _words(code: types.CodeType) -> tuple[frozenset[str], frozenset[str]]:
    """The names and strings that it mentions, and the names that it assigns."""
    mentioned = {word for each in _codes(code) for word in each.co_names + each.co_consts if type(word) is str}
    steps = (step for each in _codes(code) for step in dis.get_instructions(each))
    return frozenset(mentioned), frozenset(s.argval for s in steps if s.opname in ("STORE_GLOBAL", "STORE_ATTR"))


def _is_library(names: dict[str, Any]) -> bool:
    """Of a module's names. A tool may be installed anywhere, and the tracer changes its variables."""
    name = str(names.get("__name__"))
    is_users = name == "__main__" or watch.is_users(names.get("__file__") or "<frozen")
    return is_users and name.partition(".")[0] not in watch.TOOLS


def _is_users(kind: type) -> bool:
    return _is_library(getattr(inspect.getmodule(kind), "__dict__", {}))


class Search:
    """Follows the names in a function to the library's other functions and to its variables."""

    def __init__(self) -> None:
        self.found: dict[Variable, str] = {}  # with the last word of each name
        self.assigned: set[str] = set()
        self.visited: set[object] = set()

    def function(self, code: types.CodeType, names: dict[str, Any]) -> None:
        if code not in self.visited and _is_library(names):
            self.visited.add(code)
            mentioned, assigned = _words(code)
            self.assigned |= assigned
            module = str(names.get("__name__"))
            self.members(names, names.__setitem__, module, f"{module}.{{}}", mentioned, MAX_DEPTH)

    def members(self, names: Any, put: Any, module: str, form: str, words: frozenset[str], depth: int) -> None:
        for key in sorted(word for word in words if word in names and not word.startswith("__")):
            name = form.replace("{}", key)
            self.found[Variable(name, module, functools.partial(names.get, key), functools.partial(put, key))] = key
            self.value(names[key], module, name, words, depth - 1)

    def value(self, value: Any, module: str, name: str, words: frozenset[str], depth: int) -> None:
        kind = type(value)
        if kind is types.FunctionType:
            self.function(value.__code__, value.__globals__)
        elif kind is types.ModuleType:
            if depth and _is_library(vars(value)):
                names, module = vars(value), value.__name__
                self.members(names, names.__setitem__, module, f"{module}.{{}}", words, depth)
        elif kind is dict and depth:
            self.members(value, value.__setitem__, module, f'{name}["{{}}"]', words, depth)
        elif issubclass(kind, type):
            for owner in filter(_is_users, value.__mro__) if depth else ():
                put = functools.partial(type.__setattr__, owner)
                self.members(vars(owner), put, module, f"{name}.{{}}", words | {"forward", "backward"}, depth)
        elif depth and kind.__dictoffset__ and (kind is types.SimpleNamespace or _is_users(kind)):
            self.members(vars(value), vars(value).__setitem__, module, f"{name}.{{}}", words, depth)
        for inner in ("__wrapped__", "_pyfunc", "fn") if depth >= 0 else ():  # decorated functions, and kernels
            if (wrapped := _own_attribute(value, inner)) is not None:
                self.value(wrapped, module, name, words, max(depth - 1, -1))


def _own_attribute(value: Any, name: str) -> Any:
    """Without the object's `__getattr__`, which may import or make things."""
    with contextlib.suppress(AttributeError):
        return object.__getattribute__(value, name)
    return None


_variables: dict[object, list[Variable]] = {}
_texts: dict[Variable, set[str]] = defaultdict(set)


def _class_of(entry: watch.Entry) -> type:
    owner = entry.locals.get("cls")
    return owner if isinstance(owner, type) else type(entry.locals.get("self"))


def _variables_of(entries: Iterable[watch.Entry]) -> list[Variable]:
    """What these functions assign to is their own state, such as a cache, and no setting."""
    owners = [(entry, _class_of(entry)) for entry in entries]
    key = tuple((entry.code, owner) for entry, owner in owners)
    if key not in _variables:
        search = Search()
        for entry, owner in owners:
            search.function(entry.code, entry.globals)
            name = f"{owner.__module__}.{owner.__name__}"
            search.value(owner, owner.__module__, name, _words(entry.code)[0], MAX_DEPTH)
        found = [variable for variable, word in search.found.items() if word not in search.assigned]
        _variables[key] = sorted(found + OF_PYTORCH, key=operator.attrgetter("name"))
    return _variables[key]


def of_call(entries: Iterable[watch.Entry], text_of: Callable[[Any], str]) -> tuple[Setting, ...]:
    """`entries` are the call, and those that it has under way."""
    found = []
    for variable in _variables_of(entries):
        if not issubclass(type(value := variable.get()), NOT_SETTINGS) and not is_restless(variable):
            found.append(Setting(variable, text_of(value), value))
            _texts[variable].add(found[-1].text)
    return tuple(found)


def is_restless(variable: Variable) -> bool:
    return len(_texts[variable]) > MAX_VALUES


def changed(settings: Iterable[Setting]) -> list[Setting]:
    """Since the call."""
    return [each for each in settings if each.variable.get() is not each.value]


@contextlib.contextmanager
def restored(settings: Iterable[Setting]) -> Iterator[None]:
    with contextlib.ExitStack() as undo:
        for setting in settings:
            undo.callback(setting.variable.set, setting.variable.get())
            setting.variable.set(setting.value)
        yield
