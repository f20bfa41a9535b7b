"""One compilation of a Triton kernel: its parameters in our own words, and its TTIR."""

import functools
import importlib
import inspect
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from tileverify_hooks import specialisation

ALIGNED = " aligned"
TEXTS: dict[object, str] = {}


def contract_name(name: str) -> str:
    return f"{name}_" if name == "max_elements" else specialisation.contract_name(name)


def plain(value: Any) -> Any:
    return plain(value.value) if type(value).__name__ == "constexpr" else value


def spell_constant(value: Any) -> str:
    """The same in every process."""
    value = plain(value)
    if isinstance(value, tuple | list):
        return f"({', '.join(map(spell_constant, value))})"
    function: Any = getattr(value, "fn", value)
    if inspect.isfunction(function):
        return specialisation.function_identity(function)
    return re.sub(r" at 0x[0-9a-f]+", "", str(value))


@dataclass(frozen=True)
class Parameter:
    """The members of a tuple are parameters of their own."""

    name: str
    path: tuple[int, ...]
    kind: str  # Triton's: "*fp16", "i32", "tensordesc<fp16[64, 64]>", "constexpr"
    constant: Any
    is_unit: bool  # a constant only because this integer argument was 1
    divisor: int

    @property
    def is_integer(self) -> bool:
        return self.is_unit or bool(re.fullmatch(r"[iu](8|16|32|64)", self.kind))

    @property
    def descriptor_rank(self) -> int:
        return self.kind.count(",") + 1 if self.kind.startswith("tensordesc") else 0

    @property
    def slot_names(self) -> list[str]:
        """A descriptor is followed by its sizes and strides."""
        extents = [f"{self.name}_{what}_{axis}" for what in ("shape", "stride") for axis in range(self.descriptor_rank)]
        return [] if self.kind == "constexpr" else [self.name, *extents]

    def value_in(self, arguments: Sequence[Any]) -> Any:
        return functools.reduce(lambda value, index: value[index], self.path, arguments)

    def slots_in(self, arguments: Sequence[Any]) -> Iterator[tuple[str, str, Any]]:
        """The name, kind and value of each."""
        if rank := self.descriptor_rank:
            descriptor = self.value_in(arguments)
            values = descriptor.base, *descriptor.shape, *descriptor.strides
            yield from zip(self.slot_names, ["*", *["i32"] * rank, *["i64"] * rank], values, strict=True)
        elif self.slot_names:
            yield self.name, self.kind, self.value_in(arguments)

    def spell(self) -> str:
        if self.kind == "constexpr":
            return f"{self.name}={spell_constant(self.constant)}"
        fact = "" if self.divisor == 1 else f" multiple of {self.divisor}" if self.is_integer else ALIGNED
        return f"{self.name}: {self.kind}{fact}"


class Specialisation:
    language = "triton"

    def __init__(self, source: Any, options: Mapping[str, Any], target: Any) -> None:
        self.source, self.options, self.target = source, dict(options), target

    @property
    def function(self) -> Any:
        return self.source.fn.fn

    @property
    def ordering(self) -> dict[str, int]:
        """The options that decide what is ordered inside a program. All pipelining counts alike."""
        options = {name: int(self.options[name]) for name in ("num_warps", "num_ctas", "num_stages")}
        is_said = {"num_warps": True, "num_ctas": options["num_ctas"] > 1, "num_stages": options["num_stages"] == 1}
        return {name: value for name, value in options.items() if is_said[name]}

    def _leaves(self, name: str, path: tuple[int, ...], kind: Any, is_declared: bool) -> Iterator[Parameter]:
        constants = self.source.constants
        if isinstance(kind, tuple) and path not in constants:
            for at, each in enumerate(kind):
                yield from self._leaves(f"{name}_{at}", (*path, at), each, is_declared)
            return
        constant = plain(constants.get(path))
        is_unit = not is_declared and type(constant) is int and constant == 1
        divisor = dict(self.source.attrs.get(path, ())).get("tt.divisibility", 1)
        yield Parameter(
            contract_name(name), path, "constexpr" if path in constants else kind, constant, is_unit, divisor
        )

    @functools.cached_property
    def parameters(self) -> list[Parameter]:
        kinds = self.source.signature
        return [
            leaf
            for at, each in enumerate(self.source.fn.params)
            for leaf in self._leaves(each.name, (at,), kinds.get(each.name, "constexpr"), each.is_constexpr)
        ]

    @functools.cached_property
    def identity(self) -> str:
        parts = [specialisation.function_identity(self.function), *(each.spell() for each in self.parameters)]
        return "; ".join([*parts, *(f"{name}={value}" for name, value in self.ordering.items())])

    def describe(self) -> dict[str, Any]:
        constants = [each for each in self.parameters if type(each.constant) is int and abs(each.constant) < 2**63]
        version = sys.modules["triton"].__version__.partition("+")[0]
        options = ", ".join(f"{name}: {value}" for name, value in self.ordering.items())
        return {
            "identity": self.identity,
            "params": [{"name": name} for each in self.parameters for name in each.slot_names],
            "constants": {each.name: each.constant for each in constants},
            "compiler": f'{{name: triton, version: "{version}", {options}}}',
        }

    def _compile(self) -> str:
        ir = importlib.import_module("triton._C.libtriton").ir
        backend = sys.modules["triton.compiler"].make_backend(self.target)
        options, context = backend.parse_options(self.options), ir.context()
        ir.load_dialects(context)
        backend.load_dialects(context)
        stages: dict[str, Any] = {}
        backend.add_stages(stages, options, self.source.language)
        if "ttir" not in stages:
            raise NotImplementedError("a Gluon kernel has no TTIR")
        target = [self.target] * ("target" in inspect.signature(self.source.make_ir).parameters)  # since 3.5
        parts = options, backend.get_codegen_implementation(options), backend.get_module_map(), context
        return str(stages["ttir"](self.source.make_ir(*target, *parts), {}))

    @functools.cached_property
    def ttir(self) -> str:
        """Made afresh, since Triton's cache may have the text of another checkout. Later stages use `num_stages`."""
        options = {name: value for name, value in self.options.items() if name not in ("num_stages", "hash")}
        key = id(self.source.fn), tuple(each.spell() for each in self.parameters), self.source.hash(), repr(options)
        if key not in TEXTS:
            TEXTS[key] = self._compile()
        return TEXTS[key]

    @property
    def entry(self) -> str:
        return "".join(re.findall(r'tt\.func public @(?:"([^"]*)"|([^(]*))', self.ttir)[0])
