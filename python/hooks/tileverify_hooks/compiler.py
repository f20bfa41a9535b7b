"""Keeps the bytecode that cuTile Python compiles, beside the image that the driver will be given."""

import functools
import inspect
import json
import tempfile
from contextvars import ContextVar
from pathlib import Path
from types import ModuleType
from typing import Any

from tileverify_hooks import FOLDER, POSE
from tileverify_hooks.imports import report_misfit
from tileverify_hooks.specialisation import describe

# The launcher asked for this compilation, and not a program that exports a cubin.
FOR_LAUNCH = ContextVar("for_launch", default=False)


def save(bytecode: bytes, image: bytes, about: dict[str, Any]) -> None:
    module = Path(tempfile.mkdtemp(dir=FOLDER / "modules"))
    (module / "bytecode").write_bytes(bytecode)
    (module / "about").write_text(json.dumps(about))
    (module / "draft").write_bytes(image)
    (module / "draft").rename(module / "image")


def keep_bytecode(module: Any) -> None:
    compile_tile = module.compile_tile
    signature = inspect.signature(compile_tile)
    signature.bind_partial(ann_func=None, return_bytecode=True, return_cubin=True)

    @functools.wraps(compile_tile)
    def compile_and_save(*arguments: Any, **keywords: Any) -> Any:
        call = signature.bind(*arguments, **keywords)
        if not call.arguments.get("return_cubin", True) or not FOLDER.is_dir():
            return compile_tile(*arguments, **keywords)
        skips_assembler = bool(POSE) and FOR_LAUNCH.get()
        call.arguments.update(return_bytecode=True, return_cubin=not skips_assembler)
        result = compile_tile(*call.args, **call.kwargs)
        try:
            if skips_assembler:
                result.cubin = bytes(result.bytecode)
            function = getattr(call.arguments["ann_func"], "pyfunc", call.arguments["ann_func"])
            entries = {each.symbol: describe(function, each.parameters) for each in result.kernel_signatures}
            save(result.bytecode, result.cubin, {"entries": entries, "for_launch": FOR_LAUNCH.get()})
        except Exception as error:
            report_misfit(module.__name__, error)
        return result

    module.compile_tile = compile_and_save
    if not POSE and (ask_version := getattr(module, "_try_get_compiler_version", None)):
        # The bytecode is kept here, so a cached image hides nothing, and need not be assembled again.
        mark = f"behind {FOLDER}\n"
        module._try_get_compiler_version = lambda path: (text := ask_version(path)) and text.replace(mark, "")


def mark_launches(module: ModuleType) -> None:
    compile_kernel = module.kernel._compile

    @functools.wraps(compile_kernel)
    def compile_for_launch(*arguments: Any, **keywords: Any) -> Any:
        token = FOR_LAUNCH.set(True)
        try:
            return compile_kernel(*arguments, **keywords)
        finally:
            FOR_LAUNCH.reset(token)

    module.kernel._compile = compile_for_launch
