"""Compiles the kernels that `@export` marks to TTIR. No GPU is needed.

Usage, from the repository's root: python -c 'import triton_exporter; triton_exporter.main()' SOURCE...
"""

import importlib
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path

import triton
from tileverify_hooks.triton_specialisation import Specialisation
from triton.backends.compiler import GPUTarget

Function = Callable[..., None]

TARGET = GPUTarget("cuda", 90, 32)
F16, F32, I32 = "*fp16", "*fp32", "*i32"
FLOAT = "fp32"


def export(**given: str | int) -> Callable[[Function], Function]:
    """Gives the type of each parameter that is no 32-bit integer, or the value of a constant. Pointers are aligned.
    The dump goes to kernels/ for a source under kernels/, and so on."""

    def write(function: Function) -> Function:
        kernel = triton.jit(function)
        kinds = {name: given.get(name, "i32") for name in kernel.arg_names}
        signature = {name: kind if isinstance(kind, str) else "constexpr" for name, kind in kinds.items()}
        constants = {name: value for name, value in given.items() if isinstance(value, int)}
        aligned = {(at,): [["tt.divisibility", 16]] for at, kind in enumerate(signature.values()) if "*" in kind}
        text = Specialisation(
            triton.compiler.ASTSource(kernel, signature, constants, aligned), {"num_warps": 4}, TARGET
        ).ttir
        text = re.sub(r'"/[^"]*/site-packages/', '"site-packages/', text).replace(f'"{os.getcwd()}/', '"')
        folder = Path(os.path.relpath(function.__code__.co_filename)).parts[0]
        Path(folder, f"{function.__name__}.ttir").write_text(text)
        return function

    return write


def main() -> None:
    for source in map(Path, sys.argv[1:]):
        sys.path.append(str(source.parent.absolute()))
        importlib.import_module(source.stem)
