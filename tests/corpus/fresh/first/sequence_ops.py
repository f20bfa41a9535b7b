"""Scans, convolutions, pooling and sparse formats."""

import cuda.tile as ct
from common import ACQUIRE, DEVICE, RELAXED, RELEASE, ZERO, lanes, wait_for
from exporter import INT, export, f16, f32, i32


@export(k=f16(3), v=f16(3), gate=f32(2), cu_seqlens=i32(1), cu_chunks=i32(1), states=f32(4), final=f32(4), C=16, D=16)
def gated_state_chunks(k, v, gate, cu_seqlens, cu_chunks, states, final, C, D):
    """The state of gated linear attention at the start of each chunk of packed sequences."""
    seq, head = ct.bid(0), ct.bid(1)
    start, stop = ct.gather(cu_seqlens, seq), ct.gather(cu_seqlens, seq + 1)
    first = ct.gather(cu_chunks, seq)
    state = ct.zeros((D, D), ct.float32)
    for j in range(ct.cdiv(stop - start, C)):
        ct.store(states, (first + j, head, 0, 0), state.reshape((1, 1, D, D)))
        keys = ct.load(k.slice(0, start, stop), (j, head, 0), (C, 1, D), padding_mode=ZERO).reshape((C, D))
        values = ct.load(v.slice(0, start, stop), (j, head, 0), (C, 1, D), padding_mode=ZERO).reshape((C, D))
        g = ct.load(gate.slice(0, start, stop), (j, head), (C, 1), padding_mode=ZERO)
        keys = (keys * ct.exp(ct.sum(g) - ct.cumsum(g, 0))).astype(ct.float16)
        state = ct.mma(keys.transpose(), values, state * ct.exp(ct.sum(g)))
    ct.store(final, (seq, head, 0, 0), state.reshape((1, 1, D, D)))


@export(x=f32(3), taps=f32(2), ring=f32(3), line_of=i32(1), lengths=i32(1), T=16)
def causal_conv_ring_update(x, taps, ring, line_of, lengths, T):
    """Decodes with a causal convolution in place, keeping each request's history in a ring buffer."""
    request, n = ct.bid(0), ct.bid(1)
    line, length = ct.gather(line_of, request), ct.gather(lengths, request)
    if line == -1:
        return
    for t in range(x.shape[1]):
        ct.store(ring, (line, (length + t) % ring.shape[1], n), ct.load(x, (request, t, n), (1, 1, T)))
        acc = ct.zeros((1, 1, T), ct.float32)
        for back in range(min(taps.shape[0], length + t + 1)):
            past = ct.load(ring, (line, (length + t - back) % ring.shape[1], n), (1, 1, T))
            acc = acc + past * ct.load(taps, (back, n), (1, T)).reshape((1, 1, T))
        ct.store(x, (request, t, n), acc / (1.0 + ct.exp(-acc)))


@export(dy=f32(3), winner=i32(3), dx=f32(3), size=INT, stride=INT, T=8)
def max_pool_backward(dy, winner, dx, size, stride, T):
    """The gradient of max pooling with windows that do not overlap, scattered to the winners."""
    plane = ct.bid(1)
    at = ct.bid(0) * T + lanes(T)
    live = at < dy.shape[1] * dy.shape[2]
    i, j = at // dy.shape[2], at % dy.shape[2]
    best = ct.gather(winner, (plane, i, j), mask=live)
    grad = ct.gather(dy, (plane, i, j), mask=live)
    ct.scatter(dx, (plane, i * stride + best // size, j * stride + best % size), grad, mask=live)


@export(row_starts=i32(1), values=f32(1), T=8)
def csr_row_softmax(row_starts, values, T):
    """Softmax over the stored entries of each row of a CSR matrix, in place."""
    start, stop = ct.gather(row_starts, ct.bid(0)), ct.gather(row_starts, ct.bid(0) + 1)
    top, total = ct.full((T,), -1e30, ct.float32), ct.zeros((T,), ct.float32)
    for base in range(start, stop, T):
        at = base + lanes(T)
        z = ct.gather(values, at, mask=at < stop, padding_value=-1e30)
        new_top = ct.maximum(top, ct.max(z))
        total = total * ct.exp(top - new_top) + ct.sum(ct.exp(z - new_top))
        top = new_top
    for base in range(start, stop, T):
        at = base + lanes(T)
        z = ct.gather(values, at, mask=at < stop)
        ct.scatter(values, at, ct.exp(z - top) / total, mask=at < stop)


@export(row_starts=i32(1), values=f32(1), T=8)
def csr_row_softmax_unmasked_reload(row_starts, values, T):
    """An in-place sparse softmax that masks its store but not its second load."""
    start, stop = ct.gather(row_starts, ct.bid(0)), ct.gather(row_starts, ct.bid(0) + 1)
    top, total = ct.full((T,), -1e30, ct.float32), ct.zeros((T,), ct.float32)
    for base in range(start, stop, T):
        at = base + lanes(T)
        z = ct.gather(values, at, mask=at < stop, padding_value=-1e30)
        new_top = ct.maximum(top, ct.max(z))
        total = total * ct.exp(top - new_top) + ct.sum(ct.exp(z - new_top))
        top = new_top
    for base in range(start, stop, T):
        at = base + lanes(T)
        z = ct.gather(values, at)
        ct.scatter(values, at, ct.exp(z - top) / total, mask=at < stop)


@export(x=i32(1), out=i32(1), aggregate=i32(1), inclusive=i32(1), status=i32(1), ticket=i32(1), T=16)
def look_back_scan(x, out, aggregate, inclusive, status, ticket, T):
    """A single-pass prefix sum with decoupled look-back, whose tiles are drawn from a counter."""
    tile = ct.atomic_add(ticket, 0, 1, memory_order=RELAXED)
    value = ct.load(x, (tile,), (T,), padding_mode=ZERO)
    total = ct.sum(value)
    ct.scatter(aggregate, tile, total)
    ct.atomic_xchg(status, tile, 1, memory_order=RELEASE)
    prefix, back = 0, tile - 1
    while back >= 0:
        state = ct.load(status, (back,), (), memory_order=ACQUIRE, memory_scope=DEVICE)
        if state == 2:
            prefix += ct.gather(inclusive, back)
            break
        if state == 1:
            prefix += ct.gather(aggregate, back)
            back -= 1
    ct.scatter(inclusive, tile, prefix + total)
    ct.atomic_xchg(status, tile, 2, memory_order=RELEASE)
    ct.store(out, (tile,), prefix + ct.cumsum(value, 0))


@export(x=i32(1), out=i32(1), aggregate=i32(1), inclusive=i32(1), status=i32(1), ticket=i32(1), T=16)
def look_back_scan_shared_cell(x, out, aggregate, inclusive, status, ticket, T):
    """A look-back scan that keeps both of a tile's sums in one cell."""
    tile = ct.atomic_add(ticket, 0, 1, memory_order=RELAXED)
    value = ct.load(x, (tile,), (T,), padding_mode=ZERO)
    total = ct.sum(value)
    ct.scatter(aggregate, tile, total)
    ct.atomic_xchg(status, tile, 1, memory_order=RELEASE)
    prefix, back = 0, tile - 1
    while back >= 0:
        state = ct.load(status, (back,), (), memory_order=ACQUIRE, memory_scope=DEVICE)
        if state == 2:
            prefix += ct.gather(aggregate, back)
            break
        if state == 1:
            prefix += ct.gather(aggregate, back)
            back -= 1
    ct.scatter(aggregate, tile, prefix + total)
    ct.atomic_xchg(status, tile, 2, memory_order=RELEASE)
    ct.store(out, (tile,), prefix + ct.cumsum(value, 0))


@export(inputs=f32(2), weight=f32(2), state=f32(2), outputs=f32(2), barrier=i32(1), T=16)
def persistent_rnn(inputs, weight, state, outputs, barrier, T):
    """A persistent recurrent layer with a double-buffered state and one grid barrier for each step."""
    n, blocks = ct.bid(0), ct.num_blocks(0)
    for t in range(inputs.shape[0]):
        acc = ct.load(inputs, (t, n), (1, T), padding_mode=ZERO)
        for j in range(blocks):
            previous = ct.load(state, (t % 2, j), (1, T), padding_mode=ZERO)
            acc = ct.mma(previous, ct.load(weight, (j, n), (T, T), padding_mode=ZERO), acc)
        hidden = ct.tanh(acc)
        ct.store(state, ((t + 1) % 2, n), hidden)
        ct.store(outputs, (t, n), hidden)
        ct.atomic_add(barrier, 0, 1, memory_order=RELEASE)
        wait_for(barrier, 0, (t + 1) * blocks)


@export(inputs=f32(2), weight=f32(2), state=f32(2), outputs=f32(2), barrier=i32(1), T=16)
def persistent_rnn_stale_barrier(inputs, weight, state, outputs, barrier, T):
    """A persistent recurrent layer that waits for the same count at every step."""
    n, blocks = ct.bid(0), ct.num_blocks(0)
    for t in range(inputs.shape[0]):
        acc = ct.load(inputs, (t, n), (1, T), padding_mode=ZERO)
        for j in range(blocks):
            previous = ct.load(state, (t % 2, j), (1, T), padding_mode=ZERO)
            acc = ct.mma(previous, ct.load(weight, (j, n), (T, T), padding_mode=ZERO), acc)
        hidden = ct.tanh(acc)
        ct.store(state, ((t + 1) % 2, n), hidden)
        ct.store(outputs, (t, n), hidden)
        ct.atomic_add(barrier, 0, 1, memory_order=RELEASE)
        wait_for(barrier, 0, blocks)


@export(row_starts=i32(1), columns=i32(1), values=f32(1), diagonal=f32(1), x=f32(2), solved=i32(1), T=8)
def sparse_triangular_solve(row_starts, columns, values, diagonal, x, solved, T):
    """Solves a sparse lower-triangular system in place, where a row waits for those that it depends on."""
    row = ct.bid(0)
    acc = ct.load(x, (row, 0), (1, T), padding_mode=ZERO)
    for p in range(ct.gather(row_starts, row), ct.gather(row_starts, row + 1)):
        column = ct.gather(columns, p)
        wait_for(solved, column, 1)
        acc = acc - ct.gather(values, p) * ct.load(x, (column, 0), (1, T), padding_mode=ZERO)
    ct.store(x, (row, 0), acc / ct.gather(diagonal, row))
    ct.store(solved, (row,), 1, memory_order=RELEASE, memory_scope=DEVICE)
