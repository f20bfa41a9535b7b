"""Correct kernels that cuTile Python 1.5.0 compiles to races. See docs/findings.md."""

import cuda.tile as ct
from exporter import INT, export, f32, i32
from tiles import publish

DEVICE = ct.MemoryScope.DEVICE


@export(mail=f32(1), flag=i32(1), out=f32(1))
def python150_acquire_wait(mail: ct.Array, flag: ct.Array, out: ct.Array) -> None:
    """The wait is deleted, acquire and all, because nothing uses the value that it loads."""
    if ct.bid(0) == 0:
        ct.store(mail, 0, ct.float32(42))
        publish(flag, 0, 1)
    else:
        while ct.load(flag, 0, (), memory_order=ct.MemoryOrder.ACQUIRE, memory_scope=DEVICE) != 1:
            pass
        ct.store(out, 0, ct.load(mail, 0, ()))


@export(mail=f32(1), flags=i32(1), out=f32(1))
def python150_release_in_loop(mail: ct.Array, flags: ct.Array, out: ct.Array) -> None:
    """In a `for`, the release does not wait for the store before it."""
    if ct.bid(0) == 0:
        for i in range(flags.shape[0]):
            ct.store(mail, i, ct.float32(42))
            ct.store(flags, i, 1, memory_order=ct.MemoryOrder.RELEASE, memory_scope=DEVICE)
    else:
        for i in range(flags.shape[0]):
            while ct.atomic_add(flags, i, 0, memory_order=ct.MemoryOrder.ACQUIRE) == 0:
                pass
            ct.store(out, i, ct.load(mail, i, ()))


@export(left=f32(1), right=f32(1), side=INT)
def python150_chosen_array(left: ct.Array, right: ct.Array, side: int) -> None:
    """The loop's stores do not wait for a store through an array that is chosen at run time."""
    chosen = left if side == 0 else right
    ct.store(chosen, 0, ct.float32(0))
    for i in range(left.shape[0]):
        ct.store(left, i, ct.float32(1))
