"""Attention kernels."""

import cuda.tile as ct
from common import RELAXED, ZERO, lanes
from exporter import FLOAT, INT, export, f16, f32, i32


def softmax_step(scores, values, top, total, acc):
    new_top = ct.maximum(top, ct.max(scores, 1, keepdims=True))
    p = ct.exp(scores - new_top)
    decay = ct.exp(top - new_top)
    return new_top, total * decay + ct.sum(p, 1, keepdims=True), ct.mma(p.astype(ct.float16), values, acc * decay)


def softmax_start(rows, width):
    return ct.full((rows, 1), -1e30, ct.float32), ct.zeros((rows, 1), ct.float32), ct.zeros((rows, width), ct.float32)


@export(q=f16(3), k=f16(3), v=f16(3), out=f16(3), cu_seqlens=i32(1), max_len=INT, group=INT, scale=FLOAT, BM=16, D=32)
def varlen_prefill(q, k, v, out, cu_seqlens, max_len, group, scale, BM, D):
    """Causal attention over packed sequences, with grouped query heads."""
    tile, seq, head = ct.bid(0), ct.bid(1), ct.bid(2)
    start, stop = ct.gather(cu_seqlens, seq), ct.gather(cu_seqlens, seq + 1)
    if tile * BM >= stop - start:
        return
    queries = ct.load(q.slice(0, start, stop), (tile, head, 0), (BM, 1, D), padding_mode=ZERO).reshape((BM, D))
    rows = tile * BM + lanes(BM)
    top, total, acc = softmax_start(BM, D)
    for j in range(tile + 1):
        keys = ct.load(k.slice(0, start, stop), (j, head // group, 0), (BM, 1, D), padding_mode=ZERO)
        values = ct.load(v.slice(0, start, stop), (j, head // group, 0), (BM, 1, D), padding_mode=ZERO)
        scores = ct.mma(queries, keys.reshape((BM, D)).transpose(), ct.zeros((BM, BM), ct.float32)) * scale
        scores = ct.where(rows[:, None] >= j * BM + lanes(BM)[None, :], scores, -1e30)
        top, total, acc = softmax_step(scores, values.reshape((BM, D)), top, total, acc)
    result = (acc / total).astype(ct.float16).reshape((BM, 1, D))
    ct.store(out.slice(0, start, stop), (tile, head, 0), result)


@export(q=f16(3), k=f16(3), v=f16(3), out=f16(3), cu_seqlens=i32(1), max_len=INT, group=INT, scale=FLOAT, BM=16, D=32)
def varlen_prefill_unclipped_output(q, k, v, out, cu_seqlens, max_len, group, scale, BM, D):
    """Packed causal attention whose output slice runs to the end of the batch."""
    tile, seq, head = ct.bid(0), ct.bid(1), ct.bid(2)
    start, stop = ct.gather(cu_seqlens, seq), ct.gather(cu_seqlens, seq + 1)
    if tile * BM >= stop - start:
        return
    queries = ct.load(q.slice(0, start, stop), (tile, head, 0), (BM, 1, D), padding_mode=ZERO).reshape((BM, D))
    rows = tile * BM + lanes(BM)
    top, total, acc = softmax_start(BM, D)
    for j in range(tile + 1):
        keys = ct.load(k.slice(0, start, stop), (j, head // group, 0), (BM, 1, D), padding_mode=ZERO)
        values = ct.load(v.slice(0, start, stop), (j, head // group, 0), (BM, 1, D), padding_mode=ZERO)
        scores = ct.mma(queries, keys.reshape((BM, D)).transpose(), ct.zeros((BM, BM), ct.float32)) * scale
        scores = ct.where(rows[:, None] >= j * BM + lanes(BM)[None, :], scores, -1e30)
        top, total, acc = softmax_step(scores, values.reshape((BM, D)), top, total, acc)
    result = (acc / total).astype(ct.float16).reshape((BM, 1, D))
    ct.store(out.slice(0, start, out.shape[0]), (tile, head, 0), result)


@export(
    q=f16(3),
    k_pages=f16(4),
    v_pages=f16(4),
    table=i32(2),
    lengths=i32(1),
    partial=f32(4),
    lse=f32(1),
    scale=FLOAT,
    G=8,
    PAGE=16,
    D=32,
)
def paged_decode_split(q, k_pages, v_pages, table, lengths, partial, lse, scale, G, PAGE, D):
    """Split-KV decoding over a paged cache, with a flat log-sum-exp workspace."""
    seq, kv_head, split = ct.bid(0), ct.bid(1), ct.bid(2)
    splits = ct.num_blocks(2)
    length = ct.gather(lengths, seq)
    pages = ct.cdiv(length, PAGE)
    share = ct.cdiv(pages, splits)
    queries = ct.load(q, (seq, kv_head, 0), (1, G, D)).reshape((G, D))
    top, total, acc = softmax_start(G, D)
    for j in range(split * share, min(pages, (split + 1) * share)):
        page = ct.gather(table, (seq, j))
        keys = ct.load(k_pages, (page, kv_head, 0, 0), (1, 1, PAGE, D)).reshape((PAGE, D))
        values = ct.load(v_pages, (page, kv_head, 0, 0), (1, 1, PAGE, D)).reshape((PAGE, D))
        scores = ct.mma(queries, keys.transpose(), ct.zeros((G, PAGE), ct.float32)) * scale
        scores = ct.where(j * PAGE + lanes(PAGE)[None, :] < length, scores, -1e30)
        top, total, acc = softmax_step(scores, values, top, total, acc)
    total = ct.maximum(total, 1e-20)
    ct.store(partial, (seq, split, kv_head, 0), (acc / total).reshape((1, 1, G, D)))
    heads = kv_head * G + lanes(G)
    ct.scatter(lse, (seq * q.shape[1] + heads) * splits + split, (top + ct.log(total)).reshape((G,)))


@export(
    q=f16(3),
    k_pages=f16(4),
    v_pages=f16(4),
    table=i32(2),
    lengths=i32(1),
    partial=f32(4),
    lse=f32(1),
    scale=FLOAT,
    G=8,
    PAGE=16,
    D=32,
)
def paged_decode_split_kv_head_stride(q, k_pages, v_pages, table, lengths, partial, lse, scale, G, PAGE, D):
    """Split-KV decoding that strides its workspace by the number of KV heads."""
    seq, kv_head, split = ct.bid(0), ct.bid(1), ct.bid(2)
    splits = ct.num_blocks(2)
    length = ct.gather(lengths, seq)
    pages = ct.cdiv(length, PAGE)
    share = ct.cdiv(pages, splits)
    queries = ct.load(q, (seq, kv_head, 0), (1, G, D)).reshape((G, D))
    top, total, acc = softmax_start(G, D)
    for j in range(split * share, min(pages, (split + 1) * share)):
        page = ct.gather(table, (seq, j))
        keys = ct.load(k_pages, (page, kv_head, 0, 0), (1, 1, PAGE, D)).reshape((PAGE, D))
        values = ct.load(v_pages, (page, kv_head, 0, 0), (1, 1, PAGE, D)).reshape((PAGE, D))
        scores = ct.mma(queries, keys.transpose(), ct.zeros((G, PAGE), ct.float32)) * scale
        scores = ct.where(j * PAGE + lanes(PAGE)[None, :] < length, scores, -1e30)
        top, total, acc = softmax_step(scores, values, top, total, acc)
    total = ct.maximum(total, 1e-20)
    ct.store(partial, (seq, split, kv_head, 0), (acc / total).reshape((1, 1, G, D)))
    heads = kv_head * G + lanes(G)
    ct.scatter(lse, (seq * ct.num_blocks(1) + heads) * splits + split, (top + ct.log(total)).reshape((G,)))


@export(out=f16(3), lse=f32(2), extra=f16(3), extra_lse=f32(2), token_of=i32(1), D=32)
def merge_attention_states(out, lse, extra, extra_lse, token_of, D):
    """Folds the attention over a shared prefix into the outputs of the tokens that have one, in place."""
    i, head = ct.bid(0), ct.bid(1)
    token = ct.gather(token_of, i)
    own, other = ct.gather(lse, (head, token)), ct.gather(extra_lse, (head, i))
    top = ct.maximum(own, other)
    a, b = ct.exp(own - top), ct.exp(other - top)
    mixed = ct.load(out, (token, head, 0), (1, 1, D)) * a + ct.load(extra, (i, head, 0), (1, 1, D)) * b
    ct.store(out, (token, head, 0), (mixed / (a + b)).astype(ct.float16))
    ct.scatter(lse, (head, token), top + ct.log(a + b))


@export(q=f16(4), k=f16(4), v=f16(4), sinks=f32(1), out=f16(3), window=INT, scale=FLOAT, BM=16, D=32)
def sliding_window_attention(q, k, v, sinks, out, window, scale, BM, D):
    """Sliding-window attention with sinks, which runs the last tiles first and writes the heads side by side."""
    tile = ct.num_blocks(0) - 1 - ct.bid(0)
    batch, head = ct.bid(1) // q.shape[1], ct.bid(1) % q.shape[1]
    queries = ct.load(q, (batch, head, tile, 0), (1, 1, BM, D), padding_mode=ZERO).reshape((BM, D))
    top, total, acc = softmax_start(BM, D)
    for j in range(max(0, tile * BM - window + 1) // BM, tile + 1):
        keys = ct.load(k, (batch, head, j, 0), (1, 1, BM, D), padding_mode=ZERO).reshape((BM, D))
        values = ct.load(v, (batch, head, j, 0), (1, 1, BM, D), padding_mode=ZERO).reshape((BM, D))
        scores = ct.mma(queries, keys.transpose(), ct.zeros((BM, BM), ct.float32)) * scale
        distance = (tile - j) * BM + lanes(BM)[:, None] - lanes(BM)[None, :]
        scores = ct.where((distance >= 0) & (distance < window), scores, -1e30)
        top, total, acc = softmax_step(scores, values, top, total, acc)
    total = total + ct.exp(ct.gather(sinks, head) - top)
    ct.store(out, (batch, tile, head), (acc / total).astype(ct.float16).reshape((1, BM, D)))


@export(
    q=f16(3),
    k=f16(3),
    v=f16(3),
    dout=f16(3),
    lse=f32(2),
    delta=f32(2),
    dq=f32(3),
    dk=f32(3),
    dv=f32(3),
    group=INT,
    BM=16,
    D=32,
)
def attention_backward(q, k, v, dout, lse, delta, dq, dk, dv, group, BM, D):
    """Causal attention backward with a block for each key tile, which adds to dQ atomically."""
    j, kv_head = ct.bid(0), ct.bid(1)
    keys = ct.load(k, (kv_head, j, 0), (1, BM, D), padding_mode=ZERO).reshape((BM, D))
    values = ct.load(v, (kv_head, j, 0), (1, BM, D), padding_mode=ZERO).reshape((BM, D))
    key_grad, value_grad = ct.zeros((BM, D), ct.float32), ct.zeros((BM, D), ct.float32)
    for head in range(kv_head * group, (kv_head + 1) * group):
        for i in range(j, ct.cdiv(q.shape[1], BM)):
            queries = ct.load(q, (head, i, 0), (1, BM, D), padding_mode=ZERO).reshape((BM, D))
            grad = ct.load(dout, (head, i, 0), (1, BM, D), padding_mode=ZERO).reshape((BM, D))
            rows = i * BM + lanes(BM)[:, None]
            scores = ct.mma(queries, keys.transpose(), ct.zeros((BM, BM), ct.float32))
            p = ct.where(rows >= j * BM + lanes(BM)[None, :], ct.exp(scores - ct.gather(lse, (head, rows))), 0.0)
            dp = ct.mma(grad, values.transpose(), ct.zeros((BM, BM), ct.float32))
            ds = (p * (dp - ct.gather(delta, (head, rows)))).astype(ct.float16)
            value_grad = ct.mma(p.astype(ct.float16).transpose(), grad, value_grad)
            key_grad = ct.mma(ds.transpose(), queries, key_grad)
            update = ct.mma(ds, keys, ct.zeros((BM, D), ct.float32))
            where = (head, rows, lanes(D)[None, :])
            ct.atomic_add(dq, where, update, memory_order=RELAXED)
    ct.store(dk, (kv_head, j, 0), key_grad.reshape((1, BM, D)))
    ct.store(dv, (kv_head, j, 0), value_grad.reshape((1, BM, D)))


@export(
    q=f16(3),
    k=f16(3),
    v=f16(3),
    dout=f16(3),
    lse=f32(2),
    delta=f32(2),
    dq=f32(3),
    dk=f32(3),
    dv=f32(3),
    group=INT,
    BM=16,
    D=32,
)
def attention_backward_block_scope(q, k, v, dout, lse, delta, dq, dk, dv, group, BM, D):
    """Attention backward whose dQ atomics have block scope."""
    j, kv_head = ct.bid(0), ct.bid(1)
    keys = ct.load(k, (kv_head, j, 0), (1, BM, D), padding_mode=ZERO).reshape((BM, D))
    values = ct.load(v, (kv_head, j, 0), (1, BM, D), padding_mode=ZERO).reshape((BM, D))
    key_grad, value_grad = ct.zeros((BM, D), ct.float32), ct.zeros((BM, D), ct.float32)
    for head in range(kv_head * group, (kv_head + 1) * group):
        for i in range(j, ct.cdiv(q.shape[1], BM)):
            queries = ct.load(q, (head, i, 0), (1, BM, D), padding_mode=ZERO).reshape((BM, D))
            grad = ct.load(dout, (head, i, 0), (1, BM, D), padding_mode=ZERO).reshape((BM, D))
            rows = i * BM + lanes(BM)[:, None]
            scores = ct.mma(queries, keys.transpose(), ct.zeros((BM, BM), ct.float32))
            p = ct.where(rows >= j * BM + lanes(BM)[None, :], ct.exp(scores - ct.gather(lse, (head, rows))), 0.0)
            dp = ct.mma(grad, values.transpose(), ct.zeros((BM, BM), ct.float32))
            ds = (p * (dp - ct.gather(delta, (head, rows)))).astype(ct.float16)
            value_grad = ct.mma(p.astype(ct.float16).transpose(), grad, value_grad)
            key_grad = ct.mma(ds.transpose(), queries, key_grad)
            update = ct.mma(ds, keys, ct.zeros((BM, D), ct.float32))
            where = (head, rows, lanes(D)[None, :])
            ct.atomic_add(dq, where, update, memory_order=RELAXED, memory_scope=ct.MemoryScope.BLOCK)
    ct.store(dk, (kv_head, j, 0), key_grad.reshape((1, BM, D)))
    ct.store(dv, (kv_head, j, 0), value_grad.reshape((1, BM, D)))


@export(q=f16(3), k=f16(4), v=f16(4), partial=f32(3), stats=f32(3), arrived=i32(1), out=f32(3), BN=16, D=32)
def decode_last_split_merges(q, k, v, partial, stats, arrived, out, BN, D):
    """Split-KV decoding in which the last split to finish merges them all and resets the counter."""
    split, head, seq = ct.bid(0), ct.bid(1), ct.bid(2)
    splits = ct.num_blocks(0)
    row = seq * ct.num_blocks(1) + head
    query = ct.load(q, (seq, head, 0), (1, 1, D)).reshape((1, D))
    top, total, acc = softmax_start(1, D)
    for j in range(split, ct.cdiv(k.shape[2], BN), splits):
        keys = ct.load(k, (seq, head, j, 0), (1, 1, BN, D), padding_mode=ZERO).reshape((BN, D))
        values = ct.load(v, (seq, head, j, 0), (1, 1, BN, D), padding_mode=ZERO).reshape((BN, D))
        scores = ct.mma(query, keys.transpose(), ct.zeros((1, BN), ct.float32))
        scores = ct.where(j * BN + lanes(BN)[None, :] < k.shape[2], scores, -1e30)
        top, total, acc = softmax_step(scores, values, top, total, acc)
    ct.store(partial, (row, split, 0), acc.reshape((1, 1, D)))
    ct.store(stats, (row, split, 0), ct.cat((top, total), 1).reshape((1, 1, 2)))
    if ct.atomic_add(arrived, row, 1) == splits - 1:
        top, total, acc = softmax_start(1, D)
        for s in range(splits):
            part_top = ct.gather(stats, (row, s, 0))
            new_top = ct.maximum(top, part_top)
            old, new = ct.exp(top - new_top), ct.exp(part_top - new_top)
            acc = acc * old + ct.load(partial, (row, s, 0), (1, 1, D)).reshape((1, D)) * new
            total = total * old + ct.gather(stats, (row, s, 1)) * new
            top = new_top
        ct.store(out, (seq, head, 0), (acc / total).reshape((1, 1, D)))
        ct.atomic_xchg(arrived, row, 0, memory_order=RELAXED)


@export(q=f16(3), k=f16(4), v=f16(4), partial=f32(3), stats=f32(3), arrived=i32(1), out=f32(3), BN=16, D=32)
def decode_last_split_counter_per_sequence(q, k, v, partial, stats, arrived, out, BN, D):
    """Split-KV decoding that counts arrivals by sequence and not by head."""
    split, head, seq = ct.bid(0), ct.bid(1), ct.bid(2)
    splits = ct.num_blocks(0)
    row = seq * ct.num_blocks(1) + head
    query = ct.load(q, (seq, head, 0), (1, 1, D)).reshape((1, D))
    top, total, acc = softmax_start(1, D)
    for j in range(split, ct.cdiv(k.shape[2], BN), splits):
        keys = ct.load(k, (seq, head, j, 0), (1, 1, BN, D), padding_mode=ZERO).reshape((BN, D))
        values = ct.load(v, (seq, head, j, 0), (1, 1, BN, D), padding_mode=ZERO).reshape((BN, D))
        scores = ct.mma(query, keys.transpose(), ct.zeros((1, BN), ct.float32))
        scores = ct.where(j * BN + lanes(BN)[None, :] < k.shape[2], scores, -1e30)
        top, total, acc = softmax_step(scores, values, top, total, acc)
    ct.store(partial, (row, split, 0), acc.reshape((1, 1, D)))
    ct.store(stats, (row, split, 0), ct.cat((top, total), 1).reshape((1, 1, 2)))
    if ct.atomic_add(arrived, seq, 1) == splits - 1:
        top, total, acc = softmax_start(1, D)
        for s in range(splits):
            part_top = ct.gather(stats, (row, s, 0))
            new_top = ct.maximum(top, part_top)
            old, new = ct.exp(top - new_top), ct.exp(part_top - new_top)
            acc = acc * old + ct.load(partial, (row, s, 0), (1, 1, D)).reshape((1, D)) * new
            total = total * old + ct.gather(stats, (row, s, 1)) * new
            top = new_top
        ct.store(out, (seq, head, 0), (acc / total).reshape((1, 1, D)))
        ct.atomic_xchg(arrived, seq, 0, memory_order=RELAXED)
