"""Which axes of a grid round down, read off the source of a wrapper that has no trace. At round sizes the launches
cannot tell `n // 64` from `cdiv(n, 64)`."""

import ast
import functools
import inspect
import linecache
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from tileverify_trace import watch

MAX_DEPTH = 8


@functools.cache
def _functions(file: str) -> list[ast.AST]:
    """Inner ones last."""
    try:
        module = ast.parse("".join(linecache.getlines(file)) if watch.is_users(file) else "")
    except (SyntaxError, ValueError):
        module = ast.parse("")
    return [module, *(node for node in ast.walk(module) if isinstance(node, ast.FunctionDef))]


@functools.cache
def _module(file: str) -> Any:
    """A script has lost its `__file__` by the time that it exits."""
    modules = (each for each in list(sys.modules.values()) if type(each) is type(sys))
    return next((each for each in modules if vars(each).get("__file__") == file), sys.modules["__main__"])


def _definition(file: str, dotted: str) -> tuple[str, ast.FunctionDef] | None:
    """Of a function or method of this file, or of a function that it imports."""
    value, name = _module(file), dotted.rpartition(".")[2]
    for part in dotted.split("."):
        value = inspect.getattr_static(value, part, None)
    if inspect.isfunction(value := inspect.getattr_static(value, "__wrapped__", value)):
        file, name = value.__code__.co_filename, value.__code__.co_name
    found = [each for each in _functions(file) if isinstance(each, ast.FunctionDef) and each.name == name]
    return (file, found[0]) if len(found) == 1 else None


def _has_line(node: ast.AST, line: int) -> bool:
    return getattr(node, "lineno", line) <= line <= getattr(node, "end_lineno", line)


def _is_call(node: ast.AST, *names: str) -> bool:
    return isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] in names


class Scope:
    """A function as it is at this line, with the calls that may have led to it."""

    def __init__(self, file: str, function: ast.AST, line: int, callers: "Iterable[tuple[Scope, ast.Call]]") -> None:
        self.file, self.function, self.nodes, self.line = file, function, list(ast.walk(function)), line
        self.values: dict[str, ast.expr] = {}
        self.callers = callers
        for node in sorted(self.nodes, key=lambda node: getattr(node, "lineno", 0)):
            if getattr(node, "lineno", line) < line and node is not function:
                self.values.update(self.definitions(node))

    def definitions(self, node: ast.AST) -> Iterator[tuple[str, ast.expr]]:
        match node:
            case ast.Assign(targets=[ast.Name(id=name)], value=value):
                yield name, value
            case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Tuple(elts=values)):
                yield from zip(map(ast.unparse, targets), values, strict=False)
            case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Call() as call):
                yield from ((ast.unparse(each), ast.Subscript(call, ast.Constant(n))) for n, each in enumerate(targets))
            case ast.AugAssign(target=ast.Name(id=name) as target, op=op, value=value):
                yield name, ast.BinOp(self.values.get(name, target), op, value)
            case ast.FunctionDef(name=name, body=[*_, ast.Return(value=ast.expr() as value)]):
                yield name, value

    @functools.cached_property
    def arguments(self) -> "dict[str, tuple[Scope, ast.expr]]":
        for caller, call in self.callers:
            assert isinstance(self.function, ast.FunctionDef)
            parameters = [*self.function.args.posonlyargs, *self.function.args.args]
            names = [each.arg for each in parameters if each.arg not in ("self", "cls")]
            passed = [*zip(names, call.args, strict=False), *((each.arg or "", each.value) for each in call.keywords)]
            return {name: (caller, value) for name, value in passed}
        return {}

    def resolve(self, node: ast.expr, depth: int = MAX_DEPTH) -> "tuple[Scope, ast.expr]":
        """Through names, and into helpers that have no `%`."""
        match node if depth else None:
            case ast.Name(id=name) if name in self.values or name in self.arguments:
                scope, value = (self, self.values[name]) if name in self.values else self.arguments[name]
                return scope.resolve(value, depth - 1)
            case ast.Lambda(body=body):
                return self.resolve(body, depth - 1)
            case ast.Subscript(whole, ast.Constant(int(at))):
                scope, whole = self.resolve(whole, depth - 1)
                if isinstance(whole, ast.Tuple) and at < len(whole.elts):
                    return scope.resolve(whole.elts[at], depth - 1)
            case ast.Call(func=name) as call if found := _definition(self.file, ast.unparse(name)):
                last = found[1].body[-1]
                helper = Scope(*found, last.lineno, [(self, call)])
                if isinstance(last, ast.Return) and last.value and not helper.minds_remainder:
                    return helper.resolve(last.value, depth - 1)
        return self, node

    def is_padded(self, node: ast.expr) -> bool:
        """As the idioms of rounding up have it: a sum, a negation, or a count of tiles times their size."""
        scope, node = self.resolve(node)
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult):
            factors = (scope.resolve(each)[1] for each in (node.left, node.right))
            return any(_is_call(e, "cdiv", "ceil") or isinstance(getattr(e, "op", None), ast.FloorDiv) for e in factors)
        return isinstance(getattr(node, "op", None), ast.Add | ast.Sub | ast.USub)

    def rounds_down(self, node: ast.expr, depth: int = MAX_DEPTH) -> bool:
        scope, node = self.resolve(node)
        match node:
            case ast.BinOp(left, ast.FloorDiv() | ast.RShift()) | ast.Call(
                ast.Name("int"), [ast.BinOp(left, ast.Div())]
            ):
                return not scope.is_padded(left) and not scope.minds_remainder
            case ast.BinOp(left, ast.Mult(), right) if depth:
                return scope.rounds_down(left, depth - 1) or scope.rounds_down(right, depth - 1)
            case ast.Call(args=operands) if depth and _is_call(node, "max", "int"):
                return any(scope.rounds_down(each, depth - 1) for each in operands)
        return False

    def calls(self) -> list[ast.Call]:
        return [node for node in self.nodes if isinstance(node, ast.Call) and _has_line(node, self.line)]

    def grids(self) -> "Iterator[tuple[Scope, ast.expr]]":
        for node in self.calls():
            if isinstance(node.func, ast.Subscript):
                yield self.resolve(node.func.slice)
            elif _is_call(node, "launch") and len(node.args) > 1:
                yield self.resolve(node.args[1])

    @property
    def minds_remainder(self) -> bool:
        """It may refuse a tail, or launch something else on it."""
        return any(isinstance(node, ast.Mod) or _is_call(node, "divmod") for node in self.nodes)


def _scope_of(stack: Sequence[tuple[str, int]]) -> Scope:
    (file, line), *callers = stack
    function = [each for each in _functions(file) if _has_line(each, line)][-1]

    def calls() -> Iterator[tuple[Scope, ast.Call]]:
        if callers and isinstance(function, ast.FunctionDef):
            caller = _scope_of(callers)
            yield from ((caller, each) for each in caller.calls() if _is_call(each, function.name))

    return Scope(file, function, line, calls())


def axes_rounded_down(stack: Sequence[tuple[str, int]]) -> list[int]:
    """`stack` has the file and line of the launch, and then those of its callers."""
    if not stack or (launcher := _scope_of(stack)).minds_remainder:
        return []
    return [
        axis
        for scope, grid in launcher.grids()
        for axis, size in enumerate(getattr(grid, "elts", [grid]))
        if scope.rounds_down(size)
    ]
