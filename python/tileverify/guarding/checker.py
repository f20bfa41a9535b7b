"""The process `tileverify guard`, which holds a launch to the contracts. cli/guard.c has the protocol."""

import contextlib
import json
import os
import subprocess
import threading
import weakref
from typing import Any

from tileverify.guarding.errors import GuardError
from tileverify.location import program

Message = dict[str, Any]


class Ended(GuardError):
    pass


def close(process: "subprocess.Popen[bytes]", parent: int) -> None:
    if os.getpid() == parent:
        process.kill()
    for pipe in filter(None, (process.stdin, process.stdout)):
        with contextlib.suppress(OSError):
            pipe.close()
    process.wait()


class Process:
    def __init__(self, folder: str) -> None:
        # In a session of its own, Ctrl-C does not reach it. It ends with its input.
        self.child = subprocess.Popen(
            [program(), "guard", "--", folder], stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
        )
        self.parent, self.is_in_step = os.getpid(), True
        self.kernels: dict[str, Message] = {}
        weakref.finalize(self, close, self.child, self.parent)
        self.greeting = self.ask(None)

    def ask(self, question: Message | None) -> Message:
        """After an interruption, the next answer could be this question's."""
        assert self.child.stdin and self.child.stdout
        unsent = memoryview(json.dumps(question).encode() + b"\n" if question else b"")
        self.is_in_step = False
        try:
            while unsent:
                unsent = unsent[os.write(self.child.stdin.fileno(), unsent) :]
            chunks = [b""]
            while not chunks[-1].endswith(b"\n"):
                chunks.append(os.read(self.child.stdout.fileno(), 1 << 16))
                if not chunks[-1]:
                    raise BrokenPipeError
        except BrokenPipeError:
            raise Ended("the process `tileverify guard` has ended") from None
        answer: Message = json.loads(b"".join(chunks))
        self.is_in_step = True
        if "error" in answer:
            raise GuardError(answer["error"])
        return answer


class Checker:
    """Any thread may ask. A fork gets a process of its own, and one that has ended is replaced."""

    def __init__(self, folder: str) -> None:
        self.folder, self.process = folder, Process(folder)
        self.locks: dict[int, threading.RLock] = {}
        self.library = bytes.fromhex(self.process.greeting["library"])

    def _ask(self, name: str, kernel: Message, launch: Message | None) -> tuple[Message, Message]:
        if self.process.parent != os.getpid() or not self.process.is_in_step:
            self.process = Process(self.folder)
        process = self.process
        if name not in process.kernels:
            process.kernels[name] = process.ask({"kernel": kernel})
        layout = dict(process.kernels[name])
        number = layout.pop("number")
        return layout, process.ask({"number": number, "launch": launch}) if launch else {}

    def ask(self, name: str, kernel: Message, launch: Message | None = None) -> tuple[Message, Message]:
        """The answers to the kernel, which `name` stands for, and to the launch."""
        with self.locks.setdefault(os.getpid(), threading.RLock()):
            try:
                return self._ask(name, kernel, launch)
            except Ended:
                return self._ask(name, kernel, launch)
