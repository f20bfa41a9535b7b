"""Short names and small routines that the kernels of this folder share."""

import cuda.tile as ct

ACQUIRE = ct.MemoryOrder.ACQUIRE
DEVICE = ct.MemoryScope.DEVICE
RELAXED = ct.MemoryOrder.RELAXED
RELEASE = ct.MemoryOrder.RELEASE
ZERO = ct.PaddingMode.ZERO


def lanes(count):
    return ct.arange(count, dtype=ct.int32)


def wait_for(counters, index, target):
    while ct.load(counters, (index,), (), memory_order=ACQUIRE, memory_scope=DEVICE) < target:
        pass
