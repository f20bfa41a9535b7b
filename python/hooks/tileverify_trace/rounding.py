"""Which axes of a grid round down, read off the source of a wrapper that has no trace. At round sizes the launches
cannot tell `n // 64` from `cdiv(n, 64)`."""

import ast
import functools
import linecache
from collections.abc import Iterator

MAX_DEPTH = 8


@functools.cache
def _functions(file: str) -> list[ast.AST]:
    """Inner ones last."""
    try:
        module = ast.parse("".join(linecache.getlines(file)))
    except (SyntaxError, ValueError):
        return []
    return [module, *(node for node in ast.walk(module) if isinstance(node, ast.FunctionDef))]


def _has_line(node: ast.AST, line: int) -> bool:
    return getattr(node, "lineno", line) <= line <= getattr(node, "end_lineno", line)


def _is_call(node: ast.AST, *names: str) -> bool:
    return isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] in names


class Scope:
    """The function that launches at this line."""

    def __init__(self, function: ast.AST, line: int) -> None:
        self.nodes, self.line = list(ast.walk(function)), line
        self.values: dict[str, ast.expr] = {}
        for node in sorted(self.nodes, key=lambda node: getattr(node, "lineno", 0)):
            if getattr(node, "lineno", line) < line:
                self.values.update(self.definitions(node))

    def definitions(self, node: ast.AST) -> Iterator[tuple[str, ast.expr]]:
        match node:
            case ast.Assign(targets=[ast.Name(id=name)], value=value):
                yield name, value
            case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Tuple(elts=values)):
                yield from zip(map(ast.unparse, targets), values, strict=False)
            case ast.AugAssign(target=ast.Name(id=name) as target, op=op, value=value):
                yield name, ast.BinOp(self.resolve(target), op, value)
            case ast.FunctionDef(name=name, body=[*_, ast.Return(value=ast.expr() as value)]):
                yield name, value

    def resolve(self, node: ast.expr) -> ast.expr:
        for _ in range(MAX_DEPTH):
            node = self.values.get(node.id, node) if isinstance(node, ast.Name) else node
            node = node.body if isinstance(node, ast.Lambda) else node
        return node

    def rounds_down(self, node: ast.expr, depth: int = MAX_DEPTH) -> bool:
        """A sum or a negation that is divided is taken for the idiom of rounding up."""
        match node := self.resolve(node):
            case ast.BinOp(left, ast.FloorDiv() | ast.RShift()) | ast.Call(
                ast.Name("int"), [ast.BinOp(left, ast.Div())]
            ):
                return not isinstance(getattr(self.resolve(left), "op", None), ast.Add | ast.Sub | ast.USub)
            case ast.BinOp(left, ast.Mult(), right) if depth:
                return self.rounds_down(left, depth - 1) or self.rounds_down(right, depth - 1)
            case ast.Call(args=operands) if depth and _is_call(node, "max", "int"):
                return any(self.rounds_down(each, depth - 1) for each in operands)
        return False

    def grids(self) -> Iterator[ast.expr]:
        for node in (node for node in self.nodes if isinstance(node, ast.Call) and _has_line(node, self.line)):
            if isinstance(node.func, ast.Subscript):
                yield self.resolve(node.func.slice)
            elif _is_call(node, "launch") and len(node.args) > 1:
                yield self.resolve(node.args[1])

    @property
    def minds_remainder(self) -> bool:
        """It may refuse a tail, or launch something else on it."""
        return any(isinstance(node, ast.Mod) or _is_call(node, "divmod") for node in self.nodes)


def axes_rounded_down(file: str, line: int) -> list[int]:
    around = [function for function in _functions(file) if _has_line(function, line)]
    if not around or (scope := Scope(around[-1], line)).minds_remainder:
        return []
    axes = (enumerate(getattr(grid, "elts", [grid])) for grid in scope.grids())
    return [axis for each in axes for axis, size in each if scope.rounds_down(size)]
