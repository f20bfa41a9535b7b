"""Kernels with no race and no access out of bounds, whose results are still not defined."""

import cuda.tile as ct
from exporter import export, f32, i32
from tiles import ZERO, Size


@export(logits=f32(2), out=f32(2), TILE=128)
def softmax_undefined_lanes(logits: ct.Array, out: ct.Array, TILE: Size) -> None:
    """The first loop loads with no padding, so the lanes past the end of a row join its sum."""
    row, chunks = ct.bid(0), ct.cdiv(logits.shape[1], TILE)
    mass = ct.float32(0)
    for chunk in range(chunks):
        mass += ct.sum(ct.exp(ct.load(logits, (row, chunk), (1, TILE))))
    for chunk in range(chunks):
        ct.store(out, (row, chunk), ct.exp(ct.load(logits, (row, chunk), (1, TILE))) / mass)


@export(rows=f32(2), starts=i32(1), out=f32(2), WIDTH=64)
def segment_mean_empty_segment(rows: ct.Array, starts: ct.Array, out: ct.Array, WIDTH: Size) -> None:
    """An empty segment is skipped, to spare a division by zero, so its row of `out` keeps what was there."""
    segment = ct.bid(0)
    first, end = ct.load(starts, segment, ()), ct.load(starts, segment + 1, ())
    if first < end:
        total = ct.zeros((1, WIDTH), ct.float32)
        for row in range(first, end):
            total += ct.load(rows, (row, 0), (1, WIDTH), padding_mode=ZERO)
        ct.store(out, (segment, 0), total / (end - first))
