"""What becomes of a launch that has not been seen before."""

import ctypes
import hashlib
import json
import logging
import os
import sys
import warnings
import weakref
from collections.abc import Callable, Sequence
from typing import Any

from tileverify.guarding import device, native
from tileverify.guarding.checker import Checker, Message
from tileverify.guarding.errors import GuardError, UncheckedWarning, Unproved, UnprovedWarning

LOG_HEAD = {"format": "tileverify-guard-log", "version": 1}
MOST_REPORTS, MOST_LOGGED_DIGITS, MOST_SHOWN = 1 << 16, 1 << 21, 600
LIBRARIES = ("tileverify", "tileverify_hooks", "triton", "cuda")
DEPENDENT = "it is a dependent launch, and its proof assumes that no other kernel touches its memory meanwhile"


class Kernel:
    """One compilation. `describe` gives its code, its entry, and what capture's hooks would say of it."""

    def __init__(self, function: str, describe: Callable[[], tuple[bytes, str, Message]]) -> None:
        self.function, self.describe = function, describe
        self.source: Message = {}
        self.digest = ""
        self.positions: Sequence[int] = ()  # of its slots in a Triton launcher's call
        self.policy: Policy | None = None  # which gave the next two
        self.layout: Message = {}
        self.plan = 0

    def introduce(self, policy: "Policy") -> None:
        if not self.digest:
            code, entry, about = self.describe()
            self.source = {"code": code.hex(), "entry": entry, "about": about}
            self.digest = hashlib.sha256(json.dumps(self.source).encode()).hexdigest()
        if self.policy is not policy:
            layout, _ = policy.checker.ask(self.digest, self.source)
            plan = ctypes.addressof(native.new_plan(layout["slots"], self.positions)) if layout["has_key"] else 0
            self.layout, self.plan, self.policy = layout, plan, policy


def signed(bits: int, width: int = 8) -> int:
    """The low bytes of a slot, as JSON can hold them."""
    return (bits % (1 << 8 * width) + 2**63) % 2**64 - 2**63


def open_log(path: str | os.PathLike[str]) -> int:
    if os.path.isfile(path):
        with open(path, "rb") as file:
            if not json.dumps(LOG_HEAD).encode().startswith(file.read(32)):
                raise GuardError(f"{os.fspath(path)} is not a log of the guard's; write somewhere else, or delete it")
    return os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o666)


def depth_of_caller() -> int:
    """The `stacklevel`, for this function's caller, of the line that made the launch."""
    frame, depth = sys._getframe(1), 1
    while frame.f_back and str(frame.f_globals.get("__name__")).partition(".")[0] in LIBRARIES:
        frame, depth = frame.f_back, depth + 1
    return depth


class Policy:
    def __init__(self, folder: str, action: str, contents: bool, log: str | os.PathLike[str] | None) -> None:
        self.action, self.contents = action, contents
        self.checker = Checker(folder)
        native.load(self.checker.library)
        self.log = None if log is None else open_log(log)
        if self.log is not None:
            weakref.finalize(self, os.close, self.log).atexit = False
        self.logged_kernels: set[str] = set()
        self.reported: set[bytes] = set()
        self.mentioned: set[tuple[str, str]] = set()

    def say(self, text: str, category: type[Warning]) -> None:
        if self.action == "log":
            logging.getLogger("tileverify").warning("%s", text)
        else:
            warnings.warn(text, category, stacklevel=depth_of_caller())

    def mention(self, kernel: Kernel, why: str, assumptions: Sequence[str]) -> None:
        if new := [text for text in assumptions if (kernel.function, text) not in self.mentioned]:
            self.say(f"{kernel.function}: not checked{why}: {'; '.join(new)}", UncheckedWarning)
            self.mentioned.update((kernel.function, text) for text in new)

    def write(self, kernel: Kernel, launch: Message, answer: Message) -> None:
        """In one piece, so that processes can share the file."""
        if self.log is None:
            return
        line = {**LOG_HEAD, "function": kernel.function, "reason": answer["reason"], "text": answer.get("text")}
        if launch:
            spans = [span for span in launch["spans"] if len(span[1]) <= MOST_LOGGED_DIGITS]
            line |= {"id": kernel.digest, "launch": launch | {"spans": spans}}
        if launch and kernel.digest not in self.logged_kernels:
            line["kernel"] = kernel.source
        try:
            os.write(self.log, json.dumps(line).encode() + b"\n")
        except OSError as error:
            logging.getLogger("tileverify").error("the guard's log could not be written: %s", error)
            return
        if launch:
            self.logged_kernels.add(kernel.digest)

    def report(self, kernel: Kernel, launch: Message, answer: Message) -> None:
        whole = f"no proof covers this launch of {kernel.function}: {answer['reason']}"
        text = whole + (f", in the launch {answer['text'][:MOST_SHOWN]}" if "text" in answer else "")
        identity = hashlib.sha256(repr((kernel.digest, whole, answer.get("text"))).encode()).digest()
        if identity not in self.reported:
            self.write(kernel, launch, answer)
            if self.action != "raise":
                self.say(text, UnprovedWarning)
            if len(self.reported) >= MOST_REPORTS:
                self.reported.clear()
            self.reported.add(identity)
        if self.action == "raise":
            raise Unproved(text)

    def ask(self, kernel: Kernel, launch: Message) -> Message:
        layout, answer = self.checker.ask(kernel.digest, kernel.source, launch)
        if layout != kernel.layout:
            raise GuardError(f"{self.checker.folder} has changed while the program ran; call `guard` again")
        return answer

    def check(self, kernel: Kernel, read: Callable[[], Message], stream: int | None, is_dependent: bool) -> bool:
        """Raises if the launch is not to be made. Returns whether one with the same key needs no look."""
        launch: Message = {}
        answer: Message = {}
        try:
            kernel.introduce(self)
            launch = read()
            answer = self.ask(kernel, launch)
            is_settled = not (self.contents and answer["check"] == "lacks contents")
            if not is_settled:
                launch["spans"] += [[at, device.read(at, length, stream).hex()] for at, length in answer["needed"]]
                answer = self.ask(kernel, launch)
        except Exception as error:
            cause = error if isinstance(error, GuardError) else repr(error)
            answer, is_settled = answer | {"check": "unchecked", "reason": f"it could not be checked: {cause}"}, False
        if answer["check"] == "allowed" or (answer["check"] == "lacks contents" and not self.contents):
            self.mention(kernel, " without contents=True", [f"`{clause}`" for clause in answer["lacking"]])
            self.mention(kernel, ", as one launch cannot show it", answer["unchecked"] + [DEPENDENT] * is_dependent)
        else:
            self.report(kernel, launch, answer)
        return is_settled


current: Any = None


def enforce(policy: Policy) -> None:
    global current
    native.retire_plans()
    current = policy
