"""A correct kernel that cuTile Python 1.7.0 compiles to a race. See docs/findings.md."""

import cuda.tile as ct
from exporter import export, f32, i32
from tiles import publish

DEVICE = ct.MemoryScope.DEVICE


@export(mail=f32(1), flag=i32(1), out=f32(1))
def python170_relaxed_wait(mail: ct.Array, flag: ct.Array, out: ct.Array) -> None:
    """The relaxed wait is deleted, so the acquire after it may come before the release."""
    if ct.bid(0) == 0:
        ct.store(mail, 0, ct.float32(42))
        publish(flag, 0, 1)
    else:
        while ct.load(flag, 0, (), memory_order=ct.MemoryOrder.RELAXED, memory_scope=DEVICE) == 0:
            pass
        ct.load(flag, 0, (), memory_order=ct.MemoryOrder.ACQUIRE, memory_scope=DEVICE)
        ct.store(out, 0, ct.load(mail, 0, ()))
