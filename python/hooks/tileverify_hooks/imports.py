"""Changes each module of interest as soon as it has been imported, before anyone can keep a name from it."""

import importlib
import importlib.abc
import importlib.machinery
import os
import sys
from collections.abc import Sequence
from types import ModuleType
from typing import Any

from tileverify_hooks import FOLDER, POSE

# A module, and our module and function that change it, in the order of application.
HOOKS = [
    ("cuda.tile._compile", "tileverify_hooks.compiler", "keep_bytecode"),
    ("cuda.tile._execution", "tileverify_hooks.compiler", "mark_launches"),
    ("cuda.tile._cext", "tileverify_hooks.host_arrays", "accept_host_arrays"),
    ("cuda.core", "tileverify_hooks.core_launches", "watch_launches"),
    ("cuda.core", "tileverify_hooks.core_launches", "watch_addresses"),
    ("torch", "tileverify_hooks.core_launches", "watch_addresses"),
    ("triton", "tileverify_hooks.triton_launches", "watch_launches"),
    ("triton.runtime.interpreter", "tileverify_hooks.triton_launches", "refuse_interpreter"),
]
if POSE:
    HOOKS += [
        ("numpy", "tileverify_hooks.host_numpy", "mark_empty"),
        ("torch", "tileverify_hooks.host_torch", "pose_as_cuda"),
    ]
if os.environ.get("TILEVERIFY_EXPLORE") != "off":
    HOOKS += [
        ("torch", "tileverify_trace.watch", "start"),
        ("cuda.tile._cext", "tileverify_trace.recorder", "watch_launches"),
        ("cuda.tile._execution", "tileverify_trace.recorder", "watch_kernels"),
        ("triton", "tileverify_trace.recorder", "watch_triton"),
        ("cuda.core", "tileverify_trace.cpp_recorder", "watch_launches"),
    ]
HOOKED = {module for module, _, _ in HOOKS}


def apply_hooks(name: str, module: ModuleType) -> None:
    """A hook that does not fit fails the capture, and leaves the program to run."""
    for ours, function in (hook[1:] for hook in HOOKS if hook[0] == name):
        try:
            getattr(importlib.import_module(ours), function)(module)
        except Exception as error:
            report_misfit(name, error)


def report_misfit(module: str, error: Exception) -> None:
    package = "cuda.tile" if module.startswith("cuda.") else module.partition(".")[0]
    version = getattr(sys.modules.get(package), "__version__", "(version unknown)")
    text = f"{package} {version} differs from the releases that capture knows: {module}: {error!r}"
    (FOLDER / "misfits" / str(os.getpid())).write_text(text, encoding="utf-8")


class Loader(importlib.abc.Loader):
    def __init__(self, original: Any) -> None:
        self.original = original

    def create_module(self, spec: importlib.machinery.ModuleSpec) -> Any:
        return self.original.create_module(spec)

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__
        module.__loader__ = module.__spec__.loader = self.original
        name = module.__name__  # which `cuda.core` changes as it runs
        self.original.exec_module(module)
        apply_hooks(name, module)


class Finder(importlib.abc.MetaPathFinder):
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if name not in HOOKED:
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            if hasattr(finder, "find_spec") and (spec := finder.find_spec(name, path, target)) and spec.loader:
                spec.loader = Loader(spec.loader)
                return spec
        return None


def install() -> None:
    if "TILEVERIFY_CAPTURE" in os.environ:
        sys.meta_path.insert(0, Finder())
        # torch.compile's own launcher goes round Triton's, and its workers send kernels back without their source.
        os.environ.update(TORCHINDUCTOR_USE_STATIC_CUDA_LAUNCHER="0", TORCHINDUCTOR_COMPILE_THREADS="1")
        # The cubins that TileGym has cached outside a capture hide their Tile IR.
        cubins = "tileverify-unassembled" if POSE else "assembled"  # see shims/tileiras.sh
        cache = os.environ.get("TILEVERIFY_CACHE", FOLDER)
        os.environ.setdefault("TILECPP_CACHE_DIR", os.path.join(cache, "cubins", cubins))
        if POSE:
            importlib.import_module("tileverify_hooks.host_cupy").install()
