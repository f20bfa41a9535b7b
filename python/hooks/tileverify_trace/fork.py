"""Traces in a child process, so that nothing that the wrappers change or print reaches the program."""

import base64
import gc
import json
import os
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tileverify_trace import remarks
from tileverify_trace.recorder import Record
from tileverify_trace.session import Session

DEFAULT_BUDGET = 8


def _progress_meter(parent: int) -> Callable[[str], None]:
    """On a terminal only. Everything else that the child prints is dropped."""
    terminal, nowhere = os.dup(2), os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)

    def progress(text: str) -> None:
        if os.getppid() != parent:
            os._exit(0)
        if os.isatty(terminal):
            os.write(terminal, f"\r\x1b[K{text[:70]}".encode(errors="replace"))

    return progress


def trace(seen: Record, budget: int) -> dict[str, Any]:
    """The result has a `failure` if there is nothing else."""
    with tempfile.TemporaryFile("w+") as answer:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)  # about threads, of which the child needs none
            parent, child = os.getpid(), os.fork()
        if child == 0:
            try:
                gc.freeze()
                progress = _progress_meter(parent)
                try:
                    result = Session(seen, budget, progress).conclude()
                except Exception as error:
                    result = {"failure": remarks.own_fault(error)}
                progress("")
                json.dump(result, answer)
                answer.flush()
                os._exit(0)
            finally:
                os._exit(1)
        if status := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]):
            return {"failure": f"the tracer's process ended with status {status}"}
        answer.seek(0)
        return dict(json.load(answer))


def deliver(result: dict[str, Any], folder: Path) -> None:
    """As `capture` expects it in its private folder."""
    for part in ("modules", "traces"):
        (folder / part).mkdir(exist_ok=True)
    for each in (each for each in result.get("specialisations", ()) if "bytecode" in each):
        module, bytecode = Path(tempfile.mkdtemp(dir=folder / "modules")), base64.b64decode(each.pop("bytecode"))
        (module / "about").write_text(json.dumps({"entries": {each["entry"]: each.pop("about")}}))
        (module / "bytecode").write_bytes(bytecode)
        (module / "image").write_bytes(bytecode)
        each["module"] = module.name
    (folder / "traces" / str(os.getpid())).write_text(json.dumps(result))
