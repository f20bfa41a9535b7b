"""Idioms from real code that each need a mechanism of their own, with racy twins."""

import cuda.tile as ct
from exporter import INT, export, f32, i32, list_of

RELAXED = ct.MemoryOrder.RELAXED


def finish_splits(partials, tickets, out, period):
    tile, split = ct.bid(0), ct.bid(1)
    ct.store(partials, (tile, split, 0), ct.ones((1, 1, 32), ct.float32))
    if (ct.atomic_add(tickets, tile, 1) + 1) % period == 0:
        total = ct.zeros((1, 1, 32), ct.float32)
        for other in range(ct.num_blocks(1)):
            total += ct.load(partials, (tile, other, 0), (1, 1, 32))
        ct.store(out, (tile, 0), total.reshape((1, 32)))
        ct.scatter(tickets, tile, 0)


@export(partials=f32(3), tickets=i32(1), out=f32(2))
def last_by_remainder(partials, tickets, out):
    finish_splits(partials, tickets, out, 4)


@export(partials=f32(3), tickets=i32(1), out=f32(2))
def last_by_remainder_of_grid(partials, tickets, out):
    finish_splits(partials, tickets, out, ct.num_blocks(1))


@export(partials=f32(3), tickets=i32(1), out=f32(2))
def last_by_remainder_twice(partials, tickets, out):
    finish_splits(partials, tickets, out, 2)


def never_reset(partials, tickets, out):
    tile, split = ct.bid(0), ct.bid(1)
    ct.store(partials, (tile, split, 0), ct.ones((1, 1, 32), ct.float32))
    if ct.atomic_add(tickets, tile, 1) % 4 == 3:
        total = ct.sum(ct.load(partials, (tile, 0, 0), (1, 4, 32)), 1)
        ct.store(out, (tile, 0), total)


@export(partials=f32(3), tickets=i32(1), out=f32(2))
def last_of_an_epoch(partials, tickets, out):
    never_reset(partials, tickets, out)


@export(partials=f32(3), tickets=i32(1), out=f32(2))
def last_of_a_broken_epoch(partials, tickets, out):
    never_reset(partials, tickets, out)


def gather_by_bits(partials, masks, out, bit):
    tile, split = ct.bid(0), ct.bid(1)
    ct.store(partials, (tile, split, 0), ct.ones((1, 1, 32), ct.float32))
    if ct.atomic_or(masks, tile, bit) | bit == (1 << ct.num_blocks(1)) - 1:
        total = ct.sum(ct.load(partials, (tile, 0, 0), (1, 8, 32), padding_mode=ct.PaddingMode.ZERO), 1)
        ct.store(out, (tile, 0), total)


@export(partials=f32(3), masks=i32(1), out=f32(2))
def last_by_bits(partials, masks, out):
    gather_by_bits(partials, masks, out, 1 << ct.bid(1))


@export(partials=f32(3), masks=i32(1), out=f32(2))
def last_by_two_bits(partials, masks, out):
    gather_by_bits(partials, masks, out, (3 << ct.bid(1)) & ((1 << ct.num_blocks(1)) - 1))


def wait_for_bits(parts, mask, out, wanted):
    block = ct.bid(0)
    ct.store(parts, (block, 0), ct.ones((1, 32), ct.float32))
    ct.atomic_or(mask, 0, 1 << block, memory_order=ct.MemoryOrder.RELEASE)
    if block > 0:
        while ct.atomic_or(mask, 0, 0, memory_order=ct.MemoryOrder.ACQUIRE) & wanted == 0:
            pass
        ct.store(out, (block, 0), ct.load(parts, (block - 1, 0), (1, 32)))


@export(parts=f32(2), mask=i32(1), out=f32(2))
def wait_for_a_bit(parts, mask, out):
    wait_for_bits(parts, mask, out, 1 << max(ct.bid(0) - 1, 0))


@export(parts=f32(2), mask=i32(1), out=f32(2))
def wait_for_any_bit(parts, mask, out):
    wait_for_bits(parts, mask, out, (1 << ct.bid(0)) - 1)


def reserve(top, sizes, out, slack):
    size = ct.load(sizes, ct.bid(0), ())
    start = 0
    seen = ct.atomic_cas(top, 0, start, start + size - slack, memory_order=RELAXED)
    while seen != start:
        start = seen
        seen = ct.atomic_cas(top, 0, start, start + size - slack, memory_order=RELAXED)
    lanes = ct.arange(16, dtype=ct.int32)
    ct.scatter(out, start + lanes, ct.bid(0), mask=lanes < size)


@export(top=i32(1), sizes=i32(1), out=i32(1))
def reserve_by_swap(top, sizes, out):
    reserve(top, sizes, out, 0)


@export(top=i32(1), sizes=i32(1), out=i32(1))
def reserve_too_little_by_swap(top, sizes, out):
    reserve(top, sizes, out, 1)


def drain(queue, x, out, rows, step):
    row = ct.atomic_add(queue, 0, 1, memory_order=RELAXED)
    while row < rows:
        ct.store(out, (row, 0), ct.load(x, (row, 0), (1, 32)))
        row = ct.atomic_add(queue, 0, step, memory_order=RELAXED)


@export(queue=i32(1), x=f32(2), out=f32(2), rows=INT)
def draw_before_and_in_a_loop(queue, x, out, rows):
    drain(queue, x, out, rows, 1)


@export(queue=i32(1), x=f32(2), out=f32(2), rows=INT)
def draw_and_then_peek(queue, x, out, rows):
    drain(queue, x, out, rows, 0)


def copy_in_sequence(x, starts, tile_starts, out, sequence):
    first, end = ct.load(starts, sequence, ()), ct.load(starts, sequence + 1, ())
    tile = ct.bid(0) - ct.load(tile_starts, sequence, ())
    at = first + tile * 32 + ct.arange(32, dtype=ct.int32)
    ct.scatter(out, at, ct.gather(x, at), mask=at < end)


SEARCH = {"x": f32(1), "starts": i32(1), "tile_starts": i32(1), "out": f32(1)}


@export(**SEARCH)
def search_between_bounds(x, starts, tile_starts, out):
    low, high = 0, starts.shape[0] - 1
    while high - low > 1:
        middle = (low + high) // 2
        if ct.load(tile_starts, middle, ()) <= ct.bid(0):
            low = middle
        else:
            high = middle
    copy_in_sequence(x, starts, tile_starts, out, low)


@export(**SEARCH)
def search_upper_bound(x, starts, tile_starts, out):
    low, high = 0, starts.shape[0] - 1
    while low < high:
        middle = (low + high) // 2
        if ct.load(tile_starts, middle, ()) <= ct.bid(0):
            low = middle + 1
        else:
            high = middle
    copy_in_sequence(x, starts, tile_starts, out, low - 1)


@export(**SEARCH)
def search_for_the_end(x, starts, tile_starts, out):
    low, high = 0, starts.shape[0] - 2
    while low < high:
        middle = (low + high) >> 1
        is_later = ct.load(tile_starts, middle + 1, ()) <= ct.bid(0)
        low = ct.where(is_later, middle + 1, low)
        high = ct.where(is_later, high, middle)
    copy_in_sequence(x, starts, tile_starts, out, low)


@export(**SEARCH)
def search_in_fixed_steps(x, starts, tile_starts, out):
    low, high = 0, starts.shape[0] - 1
    for _ in range(12):
        middle = (low + high) // 2
        if ct.load(tile_starts, middle, ()) <= ct.bid(0):
            low = middle
        else:
            high = middle
    copy_in_sequence(x, starts, tile_starts, out, low)


@export(**SEARCH)
def search_linearly(x, starts, tile_starts, out):
    sequence = 0
    for candidate in range(starts.shape[0] - 1):
        if ct.load(tile_starts, candidate, ()) <= ct.bid(0):
            sequence = candidate
    copy_in_sequence(x, starts, tile_starts, out, sequence)


@export(**SEARCH)
def search_one_too_far(x, starts, tile_starts, out):
    low, high = 0, starts.shape[0] - 1
    while high - low > 1:
        middle = (low + high) // 2
        if ct.load(tile_starts, middle, ()) <= ct.bid(0) + 1:
            low = middle
        else:
            high = middle
    copy_in_sequence(x, starts, tile_starts, out, low)


def concatenate(pieces, out, gap):
    start = 0
    for earlier in range(ct.bid(0)):
        start += pieces[earlier].shape[0] + gap
    piece = pieces[ct.bid(0)]
    for tile in range(ct.cdiv(piece.shape[0], 32)):
        at = tile * 32 + ct.arange(32, dtype=ct.int32)
        ct.scatter(out, start + at, ct.gather(piece, at), mask=at < piece.shape[0])


@export(pieces=list_of(f32(1)), out=f32(1))
def list_concatenated(pieces, out):
    concatenate(pieces, out, 0)


@export(pieces=list_of(f32(1)), out=f32(1))
def list_overlapped(pieces, out):
    concatenate(pieces, out, -1)


@export(pieces=list_of(f32(2)), out=f32(2))
def list_summed(pieces, out):
    total = ct.zeros((1, 32), ct.float32)
    for each in range(len(pieces)):
        total += ct.load(pieces[each], (ct.bid(0), ct.bid(1)), (1, 32), padding_mode=ct.PaddingMode.ZERO)
    ct.store(out, (ct.bid(0), ct.bid(1)), total)


@export(pieces=list_of(f32(1)), out=f32(2))
def list_stacked(pieces, out):
    tile = ct.load(pieces[ct.bid(0)], ct.bid(1), 32, padding_mode=ct.PaddingMode.ZERO)
    ct.store(out, (ct.bid(0), ct.bid(1)), tile.reshape((1, 32)))


@export(pieces=list_of(f32(1)), outs=list_of(f32(1)))
def list_copied(pieces, outs):
    piece, out = pieces[ct.bid(0)], outs[ct.bid(0)]
    for tile in range(ct.cdiv(out.shape[0], 32)):
        ct.store(out, tile, ct.load(piece, tile, 32, padding_mode=ct.PaddingMode.ZERO))


@export(x=f32(2), kinds=i32(1), out=f32(2))
def update_on_either_path(x, kinds, out):
    row = 0
    while row < x.shape[0]:
        kind = ct.load(kinds, row, ())
        row += 1
        if kind == 0:
            continue
        old = ct.load(out, (ct.bid(0), 0), (1, 32))
        if kind == 1:
            ct.store(out, (ct.bid(0), 0), old * 2)
            continue
        ct.store(out, (ct.bid(0), 0), old + ct.load(x, (row - 1, 0), (1, 32)))
