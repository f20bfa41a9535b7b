"""Kernels for test_inference.py, and short ways to launch them."""

import cuda.tile as ct
import numpy as np

Int = ct.Constant[int]
ZERO = ct.PaddingMode.ZERO


def floats(*shape):
    return np.ones(shape, np.float32)


def ints(values):
    return np.asarray(values, np.int32)


def launch(kernel, grid, *arguments):
    ct.launch(0, grid, kernel, arguments)


@ct.kernel
def matmul(a, b, c, T: Int):
    acc = ct.zeros((T, T), ct.float32)
    for k in range(ct.cdiv(a.shape[1], T)):
        acc = ct.mma(
            ct.load(a, (ct.bid(0), k), (T, T), padding_mode=ZERO),
            ct.load(b, (k, ct.bid(1)), (T, T), padding_mode=ZERO),
            acc,
        )
    ct.store(c, (ct.bid(0), ct.bid(1)), acc)


@ct.kernel
def transpose(x, y, T: Int):
    ct.store(y, (ct.bid(1), ct.bid(0)), ct.transpose(ct.load(x, (ct.bid(0), ct.bid(1)), (T, T))))


@ct.kernel
def partial_sums(x, part, T: Int):
    ct.scatter(part, ct.bid(0), ct.sum(ct.load(x, (ct.bid(0),), (T,), padding_mode=ZERO)), check_bounds=False)


@ct.kernel
def persistent(x, y, T: Int):
    for t in range(ct.bid(0), ct.cdiv(x.shape[0], T), ct.num_blocks(0)):
        ct.store(y, (t,), ct.load(x, (t,), (T,)))


@ct.kernel
def persistent_wrapping(x, y, T: Int):
    for t in range(ct.bid(0), ct.cdiv(x.shape[0], T), ct.num_blocks(0)):
        ct.store(y, (t % 8,), ct.load(x, (t,), (T,)))


@ct.kernel
def ragged(x, y, cu, T: Int):
    s, e = ct.load(cu, ct.bid(0), ()), ct.load(cu, ct.bid(0) + 1, ())
    for t in range(ct.cdiv(e - s, T)):
        at = s + t * T + ct.arange(T, dtype=ct.int32)
        ct.scatter(y, at, ct.gather(x, at), mask=at < e)


@ct.kernel
def ragged_unmasked(x, y, cu, T: Int):
    s, e = ct.load(cu, ct.bid(0), ()), ct.load(cu, ct.bid(0) + 1, ())
    for t in range(ct.cdiv(e - s, T)):
        at = s + t * T + ct.arange(T, dtype=ct.int32)
        ct.scatter(y, at, ct.gather(x, at))


@ct.kernel
def append(cache, new, slots, D: Int):
    s = ct.load(slots, ct.bid(0), ())
    if s >= 0:
        ct.store(cache, (s // 16, s % 16, 0), ct.load(new, (ct.bid(0), 0), (1, D)).reshape((1, 1, D)))


@ct.kernel
def pick(logits, labels, loss, ignore):
    y = ct.load(labels, ct.bid(0), ())
    if y != ignore:
        ct.scatter(loss, ct.bid(0), ct.gather(logits, (ct.bid(0), y), check_bounds=False))
    else:
        ct.scatter(loss, ct.bid(0), 0.0)


@ct.kernel
def flat(x, y, rows, cols, T: Int):
    c = ct.bid(1) * T + ct.arange(T, dtype=ct.int32)
    at = ct.bid(0) * cols + c
    ct.scatter(
        y,
        at,
        ct.gather(x, at, mask=c < cols, check_bounds=False),
        mask=(c < cols) & (ct.bid(0) < rows),
        check_bounds=False,
    )


@ct.kernel
def flat_transpose_if_square(x, y, rows, cols, T: Int):
    c = ct.bid(1) * T + ct.arange(T, dtype=ct.int32)
    ct.scatter(y, c * cols + ct.bid(0), ct.gather(x, ct.bid(0) * cols + c), mask=(c < cols) & (ct.bid(0) < rows))


@ct.kernel
def double_both(q, k, T: Int):
    ct.store(q, (ct.bid(0), 0), ct.load(q, (ct.bid(0), 0), (1, T)) * 2)
    ct.store(k, (ct.bid(0), 0), ct.load(k, (ct.bid(0), 0), (1, T)) * 2)


@ct.kernel
def place(slots, out, T: Int):
    ct.store(out, (ct.load(slots, ct.bid(0), ()), 0), ct.full((1, T), 1.0, ct.float32))


@ct.kernel
def rows_unmasked(out, cols, T: Int):
    ct.scatter(out, ct.bid(0) * cols + ct.bid(1) * T + ct.arange(T, dtype=ct.int32), 1.0)


@ct.kernel
def first_blocks_collide(count, out):
    if ct.bid(0) < ct.load(count, 0, ()):
        ct.scatter(out, 0, 1.0)


@ct.kernel
def halve(x, y, other, T: Int):
    at = (ct.bid(0), ct.arange(T, dtype=ct.int32))
    row = ct.gather(x, at, check_bounds=False)
    ct.scatter(y, at, row * 0.5, check_bounds=False)
    ct.scatter(other, at, row, check_bounds=False)


@ct.kernel
def chunks_unmasked(x, y, per, T: Int):
    for t in range(ct.cdiv(per, T)):
        within = t * T + ct.arange(T, dtype=ct.int32)
        at, mask = ct.bid(0) * per + within, within < per
        ct.scatter(y, at, ct.gather(x, at, mask=mask, check_bounds=False), mask=mask, check_bounds=False)


@ct.kernel
def chunks(x, y, per, T: Int):
    for t in range(ct.cdiv(per, T)):
        within = t * T + ct.arange(T, dtype=ct.int32)
        at = ct.bid(0) * per + within
        ct.scatter(y, at, ct.gather(x, at), mask=within < per)


@ct.kernel
def chunk_sums_unmasked(x, part, per):
    total = ct.zeros((), ct.float32)
    for i in range(per):
        total += ct.gather(x, ct.bid(0) * per + i, check_bounds=False)
    ct.scatter(part, ct.bid(0), total)


@ct.kernel
def shared_slots(x, part, T: Int):
    ct.store(part, (ct.bid(0) % part.shape[0], 0), ct.load(x, (ct.bid(0), 0), (1, T), padding_mode=ZERO))


@ct.kernel
def heads(x, y, count, T: Int):
    at = (ct.bid(0) // count, ct.bid(0) % count, 0)
    ct.store(y, at, ct.load(x, at, (1, 1, T)))


@ct.kernel
def routed(slots, count, out, T: Int):
    for t in range(ct.bid(0), (ct.load(count, 0, ()) + T - 1) // T, ct.num_blocks(0)):
        ct.scatter(out, ct.gather(slots, t * T + ct.arange(T, dtype=ct.int32)), 1.0)


@ct.kernel
def collide(rows, out, value):
    ct.scatter(out, ct.load(rows, ct.bid(0), ()), value)
    ct.scatter(out, 0, value)


@ct.kernel
def lookup(ids, table, out, D: Int):
    at = ct.load(ids, ct.bid(0), ()) * D + ct.arange(D, dtype=ct.int32)
    ct.store(out, (ct.bid(0), 0), ct.gather(table, at, check_bounds=False).reshape((1, D)))


@ct.kernel
def later_rows(out, rows, pitch, T: Int):
    row = ct.bid(0) + 1
    if row < rows:
        ct.scatter(out, ct.astype(row, ct.int64) * pitch + ct.arange(T, dtype=ct.int64), 1.0)


@ct.kernel
def long_rows_collide(out, width):
    if width > 3000:
        ct.scatter(out, 0, 1.0)


@ct.kernel
def three_planes(out, item_pitch, plane_pitch, T: Int):
    at = ct.astype(ct.bid(0), ct.int64) * item_pitch + ct.arange(T, dtype=ct.int64)
    ct.scatter(out, at, 1.0)
    ct.scatter(out, at + plane_pitch, 2.0)
    ct.scatter(out, at + plane_pitch + plane_pitch, 3.0)


@ct.kernel
def three_pieces(out, a, b, c, T: Int):
    start = a if ct.bid(0) == 0 else b if ct.bid(0) == 1 else c
    if ct.bid(0) < 3:
        ct.scatter(out, start + ct.arange(T, dtype=ct.int32), 1.0)
