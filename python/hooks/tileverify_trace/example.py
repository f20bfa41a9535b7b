"""The call that makes a launch, for reports: text in which `${expression}` stands for its value at that launch."""

from collections.abc import Callable, Sequence
from typing import Any

from tileverify_trace import terms
from tileverify_trace.calls import Arguments, Collection, Input, Instance, IntInput, Literal, TensorInput
from tileverify_trace.eliminate import Elimination, Equation, eliminate, own
from tileverify_trace.explore import Path
from tileverify_trace.inputs import GRADIENT
from tileverify_trace.launches import Launch
from tileverify_trace.ranges import Ranges
from tileverify_trace.run import Run
from tileverify_trace.tensor import Array, dense_strides
from tileverify_trace.terms import FALSE, Term

MAX_TRIALS = 24


def _choose(path: Path, equations: Sequence[Equation], conditions: list[Term], known: Run) -> tuple[Elimination, list[Term]]:
    """Gives a value to each variable that the launch does not tell, preferably one that excludes no launch. Also
    returns what a launch must meet besides `known` for those values to lead to it."""
    builder = path.builder
    wanted = [*builder.integers.values(), *(each for a in builder.arrays.values() for each in a.sizes + a.strides)]
    found, trials = eliminate(equations, conditions), 0

    def extra(each: Elimination) -> list[Term]:
        return [clause for clause in each.clauses if not known.knows(clause)]

    while names := sorted({name for each in wanted for name in own(found.restate(each))}):
        relevant = {name for _, term in found.equations for name in own(term)}
        relevant |= {name for each in found.conditions if len(each.variables) > 1 for name in own(each)}
        if idle := [name for name in names if name not in relevant and name in path.run.values]:
            conditions += [terms.equal(terms.variable(name), path.run.values[name]) for name in idle]
            found = eliminate(equations, conditions)
            continue
        ranges = Ranges(found.conditions)
        name = min(names, key=lambda each: ranges.of(terms.variable(each))[1])
        low = int(max(ranges.of(terms.variable(name))[0], 1))
        told = [terms.variable(n) for n in sorted(relevant) if not own(found.restate(terms.variable(n)))]
        options = []
        for value in dict.fromkeys([terms.term(low), terms.term(path.run.values.get(name, low)), *told]):
            choice = terms.equal(terms.variable(name), value)
            trial = eliminate(equations, [*conditions, choice])
            lost = sum(bool(own(trial.restate(term))) for _, term in equations)
            options.append((FALSE in trial.clauses, len(extra(trial)) > len(extra(found)), lost, len(options), choice, trial))
            trials += 1
            if not any(options[-1][:2]) or trials > MAX_TRIALS:
                break
        *_, choice, found = min(options)
        if choice in conditions or trials > 4 * MAX_TRIALS:
            return found, [FALSE]
        conditions.append(choice)
    return found, extra(found)


class Writer:
    """Of a call in brief, or as Python."""

    def __init__(self, path: Path, restate: Callable[[Term], Term], passed: dict[str, str] | None) -> None:
        """For Python, `passed` has the kernel's names for the integer tensors that reach it unchanged."""
        self.builder, self.restate, self.passed = path.builder, restate, passed
        self.lines: list[str] = []
        self.imports: set[str] = set()
        self.is_complete = True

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
            text = f"torch.empty_strided({sizes}, {self.numbers(array.strides)}, {options}).fill_({int(not array.is_integer)})"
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
            case Literal():
                self.is_complete &= node.has_spelling
                return str(not node.value) if node.name == self.builder.variation.flipped else node.text.replace("${", "$\\x7b")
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

    def call(self, path: Path) -> str:
        form = path.wrapper.form
        arguments = form.arguments
        if arguments.positional and isinstance(receiver := arguments.positional[0][1], Instance) and arguments.positional[0][0] == "self":
            method = "" if form.name in ("forward", "__call__") else f".{form.name}"
            return f"{self.value(receiver)}{method}({self.arguments(Arguments(arguments.positional[1:], arguments.keywords))})"
        self.imports.add(f"from {form.module} import {form.name.partition('.')[0]}")
        return f"{form.name}({self.arguments(arguments)})"


def describe(path: Path, launch: Launch, equations: Sequence[Equation], conditions: list[Term], known: Run) -> dict[str, Any]:
    found, given = _choose(path, equations, [*conditions, *path.ties], known)
    if FALSE in given:
        return {}
    passed = {
        name: parameter
        for name, source in path.builder.arrays.items()
        for parameter, array in launch.arrays.items()
        if source.held and array.held and array.held.element is source.held.element and array.count is source.count
    }
    summary, writer = Writer(path, found.restate, None).call(path), Writer(path, found.restate, passed)
    call = writer.call(path)
    if launch.is_backward:
        gradient = path.builder.arrays[f"{GRADIENT}1"]
        is_dense = gradient.strides == dense_strides(gradient.sizes)
        summary += f".backward({'' if is_dense else Writer(path, found.restate, None).array('', gradient)})"
        first = "out[0]" if path.run.counts[GRADIENT] > 1 else "out"
        writer.lines += [f"out = {call}", f"{first}.backward({writer.array('', gradient)})"]
    else:
        writer.lines.append(call)
    name = path.wrapper.form.name.partition(".")[0].strip("_").lower()
    test = ["import torch", *sorted(writer.imports), "", f"def test_{name}():", *(f"    {line}" for line in writer.lines)]
    texts = {"call": summary, "given": sorted(clause.text for clause in given)}
    return texts | ({"test": test} if writer.is_complete else {})
