"""For --no-gpu: the device that array libraries are told of."""

from types import SimpleNamespace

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
