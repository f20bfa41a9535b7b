"""Streams and events in a run: which earlier launches may still be running when one starts."""

import contextlib
import itertools
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

import torch
from tileverify_hooks.host_streams import handle_of

from tileverify_trace.run import Run, active

HANDLES = itertools.count(1 << 44)
REFUSED_QUERIES = 3


@dataclass
class Order:
    run: Run | None
    before: dict[object, set[Any]] = field(default_factory=lambda: defaultdict(set))  # by handle, or an event's id
    done: set[Any] = field(default_factory=set)  # as the host knows
    selected: list[Any] = field(default_factory=list)
    queries: Counter[object] = field(default_factory=Counter)
    answers: int = 0  # the numbers that the host has fetched from the GPU


ORDERS = [Order(None)]


def order() -> Order:
    run = active[-1] if active else None
    if ORDERS[0].run is not run:
        ORDERS[0] = Order(run)
    return ORDERS[0]


def _key(subject: Any) -> object:
    return handle_of(subject) if hasattr(subject, "wait_stream") else ("event", id(subject))


def _wait_on_host(subject: Any) -> None:
    order().done |= order().before[_key(subject)]


def _query(subject: Any) -> bool:
    """As in shims/ordering.h, only a wrapper that keeps asking has waited."""
    pending = frozenset(order().before[_key(subject)] - order().done)
    order().queries[_key(subject), pending] += 1
    if pending and order().queries[_key(subject), pending] <= REFUSED_QUERIES:
        return False
    _wait_on_host(subject)
    return True


def _wait(stream: Any, other: Any) -> None:
    order().before[_key(stream)] |= order().before[_key(other)]


class Event:
    def __init__(self, *_arguments: object, **_options: object) -> None:
        order().before.pop(_key(self), None)

    def record(self, stream: Any = None) -> None:
        order().before[_key(self)] = set(order().before[_key(stream or current_stream())])

    def wait(self, stream: Any = None) -> None:
        _wait(stream or current_stream(), self)

    def elapsed_time(self, _end: object) -> float:
        return 1.0

    synchronize, query = _wait_on_host, _query


class Stream:
    device = torch.device("cuda", 0)

    def __init__(self, *_arguments: object, handle: int | None = None, **_options: object) -> None:
        self.cuda_stream = next(HANDLES) if handle is None else handle

    def record_event(self, event: Any = None) -> Any:
        event = event or Event()
        event.record(self)
        return event

    def __cuda_stream__(self) -> tuple[int, int]:
        return 0, self.cuda_stream

    def __enter__(self) -> "Stream":
        order().selected.append(self)
        return self

    def __exit__(self, *_error: object) -> None:
        order().selected.pop()

    wait_stream = wait_event = _wait
    synchronize, query = _wait_on_host, _query


DEFAULT = Stream(handle=0)


def current_stream(*_device: object, **_options: object) -> Any:
    return order().selected[-1] if order().selected else DEFAULT


def synchronize(*_device: object, **_options: object) -> None:
    order().done.update(*order().before.values())


def set_stream(stream: Any) -> None:
    order().selected[-1:] = [stream]


def replacements(cuda: Any) -> dict[str, Any]:
    """For `torch.cuda`. The streams and events that the program has already made get the same methods."""
    for real, ours in ((cuda.Stream, Stream), (cuda.Event, Event)):
        for name, method in vars(ours).items():
            if callable(method) and name != "__init__":
                setattr(real, name, method)
    return {
        "Stream": Stream,
        "Event": Event,
        "current_stream": current_stream,
        "default_stream": lambda *_device, **_options: DEFAULT,
        "stream": lambda stream: stream or contextlib.nullcontext(),
        "set_stream": set_stream,
        "synchronize": synchronize,
    }


def enqueue(run: Run, launch: Any) -> list[tuple[Any, bool]]:
    """The earlier launches that it may meet, each with whether it is a dependent launch of that one."""
    state = order()
    answers = run.counts.total() - run.counts["steps"]
    if answers != state.answers:
        state.answers = answers
        synchronize()
    own = state.before[handle_of(launch.stream)]
    running = [(each, False) for each in run.launches if not (each.is_trial or each in own or each in state.done)]
    previous = run.steps[-1].launch if run.steps else None
    follows = previous and launch.is_dependent and handle_of(previous.stream) == handle_of(launch.stream)
    if follows and previous in own - state.done:
        running.append((previous, True))
    own.add(launch)
    return running
