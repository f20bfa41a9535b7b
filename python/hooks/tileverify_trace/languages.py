"""Finds the module that knows a kernel language: `cutile`, `triton` or `cpp`. All have the same functions."""

import importlib
import importlib.util
import sys
from typing import Any


def of(subject: Any) -> Any:
    """For a launch's request, or a specialisation's signature."""
    return importlib.import_module(f"tileverify_trace.{getattr(subject, 'language', 'cutile')}")


def prepare(gpu: dict[str, Any]) -> None:
    if importlib.util.find_spec("cuda") and importlib.util.find_spec("cuda.tile"):
        importlib.import_module("tileverify_trace.cutile").prepare()
    if "triton" in sys.modules:
        importlib.import_module("tileverify_trace.triton").prepare(gpu)
    if "cuda.core" in sys.modules and importlib.import_module("tileverify_trace.cpp_recorder").KERNELS:
        importlib.import_module("tileverify_trace.cpp").prepare()
