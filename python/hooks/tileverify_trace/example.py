"""The call that makes a launch, for reports: text in which `${expression}` stands for its value at that launch."""

import itertools
import math
import re
from collections.abc import Callable, Sequence
from typing import Any

from tileverify_trace import lacking, terms
from tileverify_trace.calls import (
    Arguments,
    Collection,
    Input,
    Instance,
    IntInput,
    Literal,
    TensorInput,
    plain_text,
    spelling,
)
from tileverify_trace.eliminate import Elimination, Equation, eliminate, own
from tileverify_trace.explore import Path
from tileverify_trace.inputs import GRADIENT
from tileverify_trace.launches import Launch
from tileverify_trace.run import Run
from tileverify_trace.tensor import Array, dense_strides
from tileverify_trace.terms import FALSE, Term

MAX_TRIALS = 24
NAME = r"[A-Za-z_]\w{0,15}"  # a string that may be shown


def _choose(
    path: Path, equations: Sequence[Equation], conditions: list[Term], known: Run
) -> tuple[Elimination, list[Term]] | None:
    """Gives a value to each variable that the launch does not tell, preferably one that excludes no launch. Also
    returns what a launch must meet besides `known` for those values to lead to it."""
    builder, values = path.builder, path.run.values
    wanted = [*builder.integers.values(), *(each for a in builder.arrays.values() for each in a.sizes + a.strides)]
    outer = {name for known, term in equations if known.text in ("grid[1]", "grid[2]") for name in own(term)}
    trials = itertools.count()

    def search(chosen: list[Term], allowed: float) -> tuple[Elimination, list[Term]] | None:
        try:
            found = eliminate(equations, chosen)
            names = sorted({name for each in wanted for name in own(found.restate(each))})
        except ZeroDivisionError:
            return None
        extra = [clause for clause in found.clauses if not known.knows(clause)]
        if FALSE in extra or len(extra) > allowed or not names:
            return (found, extra) if not names and FALSE not in extra and len(extra) <= allowed else None
        relevant = {name for _, term in found.equations for name in own(term)}
        relevant |= {name for each in found.conditions if len(each.variables) > 1 for name in own(each)}
        if idle := [name for name in names if name not in relevant and name in values]:
            return search([*chosen, *(terms.equal(terms.variable(name), values[name]) for name in idle)], allowed)
        told = [terms.variable(name) for name in sorted(relevant) if name not in names]
        lows = {name: int(max(found.ranges.of(terms.variable(name))[0], 1)) for name in names}
        options: list[tuple[str, terms.Operand]] = [(name, values.get(name, lows[name])) for name in names]
        if allowed == math.inf:  # A long axis of the grid stays free, so that a refused grid still has its call.
            options = [each for each in options if each[0] not in outer] + [*lows.items(), *options]
        else:
            sizes: list[tuple[str, terms.Operand]] = [(name, low) for name, low in lows.items() if ".shape[" in name]
            inside = {name for _, term in found.equations for atom in term.atoms if atom.operands for name in own(atom)}
            cancelling = [(name, other) for name in names if name in inside for other in told if other.text in inside]
            quotients = [m[0].operands for m, _ in found.defined if m[0].op in ("cdiv", "//")]
            sizes += [
                (a.text, b * terms.variable(f"{a.text}/")) for a, b in quotients if a.text in names and not own(b)
            ]
            options = [*sizes, *cancelling, *lows.items(), *itertools.product(names, told), *options]
        for name, value in dict.fromkeys(options):
            choice = terms.equal(terms.variable(name), value)
            if choice not in chosen and next(trials) < MAX_TRIALS and (result := search([*chosen, choice], allowed)):
                return result
        return None

    cut_short = [terms.at_least(wanted, size) for size, wanted in lacking.clipped(term for _, term in equations)]
    exact = search(conditions, sum(not known.knows(clause) for clause in eliminate(equations, conditions).clauses))
    trials = itertools.count()
    if not exact and cut_short and (found := search([*conditions, *cut_short], math.inf)):
        return found
    trials = itertools.count()
    return exact or search(conditions, math.inf)


class Writer:
    """Of a call in brief, or as Python."""

    def __init__(self, path: Path, restate: Callable[[Term], Term], passed: dict[str, str] | None) -> None:
        """For Python, `passed` has the kernel's names for the integer tensors that reach it unchanged."""
        self.builder, self.restate, self.passed = path.builder, restate, passed
        self.lines: list[str] = []
        self.imports: set[str] = set()
        self.is_complete = True
        self.tested = {name for guard in path.run.guards for name in guard.condition.variables}
        self.tested |= {name for tie in path.ties for name in tie.variables}

    def hidden(self) -> str:
        """Contracts get committed, so the caller's own data stays out of them."""
        self.is_complete = False
        return "..."

    def is_data(self, member: Input) -> bool:
        if isinstance(member, IntInput):
            return not self.builder.integers[member.name].variables & self.tested
        return isinstance(member, Literal) and isinstance(member.value, int | float | str)

    def number(self, term: Term) -> str:
        value = self.restate(term)
        return value.text if value.is_constant else f"${{{value.text}}}"

    def numbers(self, each: Sequence[Term]) -> str:
        return f"[{', '.join(map(self.number, each))}]"

    def array(self, name: str, array: Array, requires_grad: bool = False) -> str:
        sizes, is_dense = self.numbers(array.sizes), array.strides == dense_strides(array.sizes)
        if self.passed is None:
            return sizes if is_dense else f"{sizes} with strides {self.numbers(array.strides)}"
        options = f'dtype={array.dtype}, device="{array.device.type}"'
        if not is_dense:
            text = f"torch.empty_strided({sizes}, {self.numbers(array.strides)}, {options})"
            text += f".fill_({int(not array.is_integer)})"
        elif name in self.passed:
            text = f"torch.tensor(${{{self.passed[name]}[:]}}, {options}).view({sizes})"
        else:
            text = f"torch.{'zeros' if array.is_integer else 'ones'}({sizes}, {options})"
        return text + ".requires_grad_()" * requires_grad

    def value(self, node: Input) -> str:
        match node:
            case TensorInput(same_as=name) if name.isidentifier():
                return name
            case TensorInput():
                return self.array(node.name, self.builder.arrays[node.name], node.requires_grad)
            case IntInput():
                return self.number(self.builder.integers[node.name])
            case Literal() if isinstance(node.value, str) and not re.fullmatch(NAME, node.value):
                return self.hidden()
            case Collection(keys=None) if any(map(self.is_data, node.items)):
                return self.hidden()
            case Literal(has_spelling=False):
                return self.hidden()
            case Collection() if not all(re.fullmatch(NAME, key) for key in node.keys or ()):
                return self.hidden()
            case Literal():
                return (
                    str(not node.value)
                    if node.name and node.name == self.builder.variation.flipped
                    else node.text.replace("${", "$\\x7b")
                )
            case Collection(keys=None):
                items = ", ".join(map(self.value, node.items))
                return f"[{items}]" if node.kind is list else f"({items}{',' * (len(node.items) == 1)})"
            case Collection():
                pairs = zip(node.keys or (), node.items, strict=True)
                return f"{{{', '.join(f'{key!r}: {self.value(item)}' for key, item in pairs)}}}"
            case Instance():
                if not node.construction or not self.builder.constructs:
                    self.is_complete = False
                    return node.kind.__name__
                self.imports.add(f"from {node.kind.__module__} import {node.kind.__name__}")
                moved = ".cuda()" * (self.passed is not None and hasattr(node.kind, "cuda"))
                return f"{node.kind.__name__}({self.arguments(node.construction)}){moved}"

    def argument(self, name: str, node: Input, is_keyword: bool) -> str:
        text, is_tensor = self.value(node), isinstance(node, TensorInput)
        if self.passed is None:
            return f"{name}: {text}" if is_tensor else f"{name}={text}"
        if is_tensor and text != name:
            self.lines.append(f"{name} = {text}")
        return f"{name}=" * is_keyword + (name if is_tensor else text)

    def arguments(self, node: Arguments) -> str:
        """In brief, the arguments that never vary are left out."""
        texts = [
            self.argument(name, each, at >= len(node.positional))
            for at, (name, each) in enumerate(node)
            if self.passed is not None or not isinstance(each, Literal) or each.name == self.builder.variation.flipped
        ]
        return ", ".join(texts)

    def assignments(self, path: Path) -> list[str]:
        """To the library's variables that the program set for this call."""
        found = []
        for setting in path.wrapper.changed:
            variable, value = setting.variable, setting.value
            if setting.text != plain_text(variable.get()):
                text = self.value(Literal("", setting.text, spelling(value) is not None, value))
                found.append(f"{variable.name} = {text}")
                self.imports.add(f"import {variable.module}")
                self.is_complete &= bool(variable.module)
        self.lines += found
        return found

    def call(self, path: Path) -> str:
        form = path.wrapper.form
        arguments, (first, *_) = form.arguments, [*form.arguments, ("", None)]
        owner, _, method = form.name.partition(".")
        self.imports.add(f"from {form.module} import {owner}")
        if first[0] in ("self", "cls") and first[1]:
            arguments = Arguments(arguments.positional[1:], arguments.keywords)
            owner = self.value(first[1]) if first[0] == "self" else owner
            method = "" if method in ("forward", "__call__") else method
        return f"{owner}{'.' * bool(method)}{method}({self.arguments(arguments)})"


def describe(
    path: Path, launch: Launch, equations: Sequence[Equation], conditions: list[Term], known: Run
) -> dict[str, Any]:
    if not (choice := _choose(path, equations, [*conditions, *path.ties], known)):
        return {}
    found, given = choice
    passed = {
        name: parameter
        for name, source in path.builder.arrays.items()
        for parameter, array in launch.arrays.items()
        if source.held and array.held and array.held.element is source.held.element and array.count is source.count
    }
    texts = _texts(path, launch, found.restate, passed) | {"aliased": bool(launch.aliasing)}
    checks = lacking.checks(path, launch, found.restate, known)
    return texts | {"given": sorted(clause.text for clause in given), "unchecked": checks}


def describe_at(path: Path, launch: Launch, values: dict[str, int]) -> dict[str, Any]:
    texts = _texts(path, launch, lambda term: terms.term(term.at(values)), {})
    return texts | {"lacks": lacking.broken(path, values)}


def _texts(path: Path, launch: Launch, restate: Callable[[Term], Term], passed: dict[str, str]) -> dict[str, Any]:
    summary, writer = Writer(path, restate, None).call(path), Writer(path, restate, passed)
    assignments = writer.assignments(path)
    call = writer.call(path)
    depends_on_contents = any(array.is_integer for array in launch.arrays.values())
    guards = path.run.guards[: launch.guard_count]
    depends_on_contents |= any("#" in name for guard in guards for name in guard.condition.variables)
    if depends_on_contents and any(each.is_integer for name, each in path.builder.arrays.items() if name not in passed):
        writer.is_complete = False
    if launch.is_backward:
        gradient = path.builder.arrays[f"{GRADIENT}1"]
        is_dense = gradient.strides == dense_strides(gradient.sizes)
        summary += f".backward({'' if is_dense else Writer(path, restate, None).array('', gradient)})"
        first = "out[0]" if path.run.counts[GRADIENT] > 1 else "out"
        writer.lines += [f"out = {call}", f"{first}.backward({writer.array('', gradient)})"]
    else:
        writer.lines.append(call)
    summary += f" with {', '.join(assignments)}" * bool(assignments)
    name = path.wrapper.form.name.partition(".")[0].strip("_").lower()
    test = [
        "import torch",
        *sorted(writer.imports),
        "",
        f"def test_{name}():",
        *(f"    {line}" for line in writer.lines),
    ]
    return {"call": summary} | ({"test": test} if writer.is_complete else {})
