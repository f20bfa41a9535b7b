"""Helpers that several families share."""

from typing import Annotated

import cuda.tile as ct

Size = Annotated[int, ct.ConstantAnnotation()]
ZERO = ct.PaddingMode.ZERO

# Stands for minus infinity where a difference of two of them must not be NaN.
LOWEST = -1e30


def load_f32(source: ct.Array, index: tuple[int, ...], shape: tuple[int, ...]) -> ct.Tile:
    return ct.load(source, index, shape, padding_mode=ZERO).astype(ct.float32)


def positions(tile: int, size: int) -> ct.Tile:
    """The coordinates that one tile covers along an axis."""
    return tile * size + ct.arange(size, dtype=ct.int32)


def wait_for(flags: ct.Array, index: int, value: int) -> None:
    """Spins until a flag holds `value`, and acquires what was published with it."""
    # Not a load: tileiras 13.5 has each warp load for itself, and they can then leave the loop in different passes.
    while ct.atomic_add(flags, index, 0, memory_order=ct.MemoryOrder.ACQUIRE) != value:
        pass


def publish(flags: ct.Array, index: int, value: int) -> None:
    """Sets a flag, and releases all that this block has done so far."""
    ct.atomic_xchg(flags, index, value, memory_order=ct.MemoryOrder.RELEASE)


def lock(locks: ct.Array, index: int) -> None:
    while ct.atomic_cas(locks, index, 0, 1, memory_order=ct.MemoryOrder.ACQUIRE) != 0:
        pass


def unlock(locks: ct.Array, index: int) -> None:
    publish(locks, index, 0)
