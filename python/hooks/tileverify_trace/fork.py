"""Traces in a child process, so that nothing that the wrappers change or print reaches the program."""

import contextlib
import fcntl
import gc
import json
import os
import signal
import tempfile
import warnings
from collections.abc import Callable
from typing import Any

from tileverify_trace import remarks
from tileverify_trace.recorder import Record
from tileverify_trace.session import Session

SECONDS_UNTIL_STUCK = 600  # in one wrapper or compilation


def _silence(kept: tuple[int, ...]) -> None:
    """Logs, pipes and connections that the program has open get nothing from the child."""
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in set(map(int, os.listdir("/proc/self/fd"))) - {nowhere, *kept}:
        with contextlib.suppress(OSError):  # the listing's own
            if descriptor == 0 or fcntl.fcntl(descriptor, fcntl.F_GETFL) & (os.O_WRONLY | os.O_RDWR):
                os.dup2(nowhere, descriptor)


def _progress_meter(parent: int, terminal: int) -> Callable[[str], None]:
    """It shows on a terminal only. It also ends a child that is stuck, as on a lock of another thread's."""
    signal.signal(signal.SIGALRM, signal.SIG_DFL)

    def progress(text: str) -> None:
        signal.alarm(SECONDS_UNTIL_STUCK)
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
                terminal = os.dup(2)
                _silence((terminal, answer.fileno()))
                progress = _progress_meter(parent, terminal)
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
