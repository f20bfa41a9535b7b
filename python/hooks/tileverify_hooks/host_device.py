"""For --no-gpu: the device that array libraries are told of. Work on it is done at once."""

from types import SimpleNamespace
from typing import ClassVar

from tileverify_hooks import POSE

CAPABILITY = divmod(int((POSE or "sm_90").removeprefix("sm_")), 10)

# As in shims/stub.c.
PROPERTIES = SimpleNamespace(
    name="tileverify stub",
    major=CAPABILITY[0],
    minor=CAPABILITY[1],
    multi_processor_count=132,
    max_threads_per_multi_processor=2048,
    warp_size=32,
    total_memory=80 << 30,
    L2_cache_size=50 << 20,
    regs_per_multiprocessor=65536,
    shared_memory_per_multiprocessor=228 << 10,
    shared_memory_per_block_optin=227 << 10,
)


class Stream:
    cuda_stream = ptr = 0
    null: ClassVar["Stream"]

    def __init__(self, *_arguments: object, **_options: object) -> None:
        pass

    def wait(self, *_arguments: object) -> None:
        pass

    synchronize = wait_stream = wait_event = record = use = wait

    def query(self) -> bool:
        return True

    def __cuda_stream__(self) -> tuple[int, int]:
        return 0, 0

    def __enter__(self) -> "Stream":
        return self

    def __exit__(self, *_error: object) -> None:
        pass


class Event(Stream):
    def elapsed_time(self, _end: "Event") -> float:
        return 0.01


Stream.null = Stream()
