"""Routing, sampling, rotary embeddings and caches."""

import cuda.tile as ct
from common import RELAXED, lanes
from exporter import FLOAT, INT, export, f16, f32, i32, list_of


@export(logits=f32(2), ids=i32(1), gates=f32(1), load=i32(1), top_k=INT, BM=4, E=8)
def top_k_router(logits, ids, gates, load, top_k, BM, E):
    """Picks the best experts of each token into flat arrays, and counts the load of each expert."""
    tokens = ct.bid(0) * BM + lanes(BM)
    live = tokens < logits.shape[0]
    z = ct.gather(logits, (tokens[:, None], lanes(E)[None, :]), padding_value=-1e30)
    p = ct.exp(z - ct.max(z, 1, keepdims=True))
    total = ct.zeros((BM,), ct.float32)
    for rank in range(top_k):
        best, gate = ct.argmax(p, 1), ct.max(p, 1)
        ct.scatter(ids, tokens * top_k + rank, best, mask=live)
        ct.scatter(gates, tokens * top_k + rank, gate, mask=live)
        ct.atomic_add(load, best, live.astype(ct.int32), memory_order=RELAXED)
        p = ct.where(lanes(E)[None, :] == best[:, None], -1.0, p)
        total = total + gate
    for rank in range(top_k):
        slots = tokens * top_k + rank
        ct.scatter(gates, slots, ct.gather(gates, slots, mask=live) / total, mask=live)


@export(ids=i32(1), offsets=i32(1), order=i32(1), position=i32(1), T=4)
def sort_slots_by_expert(ids, offsets, order, position, T):
    """A stable counting sort of token slots, with a block for each expert."""
    expert = ct.bid(0)
    base = ct.gather(offsets, expert)
    for j in range(ct.cdiv(ids.shape[0], T)):
        slots = j * T + lanes(T)
        mine = ct.gather(ids, slots, padding_value=-1) == expert
        places = base + ct.cumsum(mine.astype(ct.int32), 0) - 1
        ct.scatter(order, places, slots, mask=mine)
        ct.scatter(position, slots, places, mask=mine)
        base = base + ct.sum(mine.astype(ct.int32))


@export(logits=f32(2), seen=i32(2), counts=i32(1), penalty=FLOAT, T=4)
def repetition_penalty(logits, seen, counts, penalty, T):
    """Penalises the logits of the distinct tokens that each request has seen."""
    row = ct.bid(0)
    count = ct.gather(counts, row)
    for j in range(ct.cdiv(count, T)):
        at = j * T + lanes(T)
        live = at < count
        tokens = ct.gather(seen, (row, at), mask=live)
        z = ct.gather(logits, (row, tokens))
        z = ct.where(z > 0.0, z / penalty, z * penalty)
        ct.scatter(logits, (row, tokens), z, mask=live)


@export(logits=f32(2), seen=i32(2), counts=i32(1), penalty=FLOAT, T=4)
def repetition_penalty_padding_lanes(logits, seen, counts, penalty, T):
    """A repetition penalty that masks its load of the tokens but not its store."""
    row = ct.bid(0)
    count = ct.gather(counts, row)
    for j in range(ct.cdiv(count, T)):
        at = j * T + lanes(T)
        live = at < count
        tokens = ct.gather(seen, (row, at), mask=live)
        z = ct.gather(logits, (row, tokens))
        z = ct.where(z > 0.0, z / penalty, z * penalty)
        ct.scatter(logits, (row, tokens), z)


@export(draft=i32(1), target=i32(1), bonus=i32(1), cu_drafts=i32(1), out=i32(1), accepted=i32(1))
def verify_draft_tokens(draft, target, bonus, cu_drafts, out, accepted):
    """Greedy speculative verification into a packed output, with one more slot for each request."""
    request = ct.bid(0)
    start, stop = ct.gather(cu_drafts, request), ct.gather(cu_drafts, request + 1)
    at = start
    while at < stop:
        token = ct.gather(target, at)
        ct.scatter(out, at + request, token)
        if token != ct.gather(draft, at):
            break
        at += 1
    if at == stop:
        ct.scatter(out, stop + request, ct.gather(bonus, request))
    ct.scatter(accepted, request, at - start + 1)


@export(qkv=f32(2), cos_sin=f32(2), positions=i32(1), heads=INT, head_size=INT, half=INT, H=4, T=16)
def rope_fused_qkv(qkv, cos_sin, positions, heads, head_size, half, H, T):
    """Rotates part of each query and key head of a fused projection, in place."""
    token = ct.bid(0)
    head, i = ct.bid(1) * H + lanes(H)[:, None], lanes(T)[None, :]
    live = (head < heads) & (i < half)
    position = ct.gather(positions, token)
    cos, sin = ct.gather(cos_sin, (position, i)), ct.gather(cos_sin, (position, half + i))
    low = head * head_size + i
    a, b = ct.gather(qkv, (token, low), mask=live), ct.gather(qkv, (token, low + half), mask=live)
    ct.scatter(qkv, (token, low), a * cos - b * sin, mask=live)
    ct.scatter(qkv, (token, low + half), b * cos + a * sin, mask=live)


@export(qkv=f32(2), cos_sin=f32(2), positions=i32(1), heads=INT, head_size=INT, half=INT, H=4, T=16)
def rope_fused_qkv_mask_by_head_size(qkv, cos_sin, positions, heads, head_size, half, H, T):
    """An in-place rotation whose mask takes the head size for the rotary half."""
    token = ct.bid(0)
    head, i = ct.bid(1) * H + lanes(H)[:, None], lanes(T)[None, :]
    live = (head < heads) & (i < head_size)
    position = ct.gather(positions, token)
    cos, sin = ct.gather(cos_sin, (position, i)), ct.gather(cos_sin, (position, half + i))
    low = head * head_size + i
    a, b = ct.gather(qkv, (token, low), mask=live), ct.gather(qkv, (token, low + half), mask=live)
    ct.scatter(qkv, (token, low), a * cos - b * sin, mask=live)
    ct.scatter(qkv, (token, low + half), b * cos + a * sin, mask=live)


@export(key=f16(3), value=f16(3), k_cache=f16(5), v_cache=f16(4), slots=i32(1), D=32, X=8)
def write_paged_cache(key, value, k_cache, v_cache, slots, D, X):
    """Writes new keys and values to their slots of a paged cache, and skips padding tokens."""
    token, head = ct.bid(0), ct.bid(1)
    slot = ct.gather(slots, token)
    if slot < 0:
        return
    page, offset = slot // k_cache.shape[3], slot % k_cache.shape[3]
    d = lanes(D)
    ct.scatter(k_cache, (page, head, d // X, offset, d % X), ct.gather(key, (token, head, d)))
    ct.scatter(v_cache, (page, head, d, offset), ct.gather(value, (token, head, d)))


@export(key=f16(3), value=f16(3), k_cache=f16(5), v_cache=f16(4), slots=i32(1), D=32, X=8)
def write_paged_cache_clamped_padding(key, value, k_cache, v_cache, slots, D, X):
    """A cache write that clamps padding slots and does not skip them."""
    token, head = ct.bid(0), ct.bid(1)
    slot = ct.gather(slots, token)
    slot = max(slot, 0)
    page, offset = slot // k_cache.shape[3], slot % k_cache.shape[3]
    d = lanes(D)
    ct.scatter(k_cache, (page, head, d // X, offset, d % X), ct.gather(key, (token, head, d)))
    ct.scatter(v_cache, (page, head, d, offset), ct.gather(value, (token, head, d)))


@export(layers=list_of(f16(2)), pairs=i32(2), T=32)
def copy_on_write_pages(layers, pairs, T):
    """Copies shared pages to fresh ones within the cache of every layer."""
    cache = layers[ct.bid(1)]
    source, target = ct.gather(pairs, (ct.bid(0), 0)), ct.gather(pairs, (ct.bid(0), 1))
    for j in range(ct.cdiv(cache.shape[1], T)):
        ct.store(cache, (target, j), ct.load(cache, (source, j), (1, T)))


@export(x=f16(2), ids=i32(2), filled=i32(1), buffer=f16(2), where=i32(2), capacity=INT, T=32)
def dispatch_with_capacity(x, ids, filled, buffer, where, capacity, T):
    """Sends each token to a reserved row of each of its experts, and drops those beyond the capacity."""
    token = ct.bid(0)
    for choice in range(ids.shape[1]):
        expert = ct.gather(ids, (token, choice))
        rank = ct.atomic_add(filled, expert, 1, memory_order=RELAXED)
        row = -1
        if rank < capacity:
            row = expert * capacity + rank
            for j in range(ct.cdiv(x.shape[1], T)):
                ct.store(buffer, (row, j), ct.load(x, (token, j), (1, T)))
        ct.scatter(where, (token, choice), row)


@export(x=f16(2), ids=i32(2), filled=i32(1), buffer=f16(2), where=i32(2), capacity=INT, T=32)
def dispatch_one_past_capacity(x, ids, filled, buffer, where, capacity, T):
    """A dispatch that admits one token too many."""
    token = ct.bid(0)
    for choice in range(ids.shape[1]):
        expert = ct.gather(ids, (token, choice))
        rank = ct.atomic_add(filled, expert, 1, memory_order=RELAXED)
        row = -1
        if rank <= capacity:
            row = expert * capacity + rank
            for j in range(ct.cdiv(x.shape[1], T)):
                ct.store(buffer, (row, j), ct.load(x, (token, j), (1, T)))
        ct.scatter(where, (token, choice), row)


@export(probs=f32(2), threshold=f32(1), count=i32(1), tokens=i32(2), kept=f32(2), T=16)
def min_p_candidates(probs, threshold, count, tokens, kept, T):
    """Compacts the tokens above a threshold, with one reservation for each tile."""
    row = ct.bid(1)
    ids = ct.bid(0) * T + lanes(T)
    p = ct.gather(probs, (row, ids))
    keep = (ids < probs.shape[1]) & (p >= ct.gather(threshold, row))
    ones = keep.astype(ct.int32)
    total = ct.sum(ones)
    if total > 0:
        places = ct.atomic_add(count, row, total, memory_order=RELAXED) + ct.cumsum(ones, 0) - ones
        ct.scatter(tokens, (row, places), ids, mask=keep)
        ct.scatter(kept, (row, places), p, mask=keep)


@export(new_keys=i32(1), new_rows=f32(2), keys=i32(1), rows=f32(2), slot_of=i32(1), D=16)
def embedding_cache_insert(new_keys, new_rows, keys, rows, slot_of, D):
    """Inserts embeddings into an open-addressed table, where the block that claims a slot fills it."""
    i, size = ct.bid(0), keys.shape[0]
    key = ct.gather(new_keys, i)
    slot, probes, found = (key ^ (key >> 15)) % size, 0, -1
    while probes < size:
        old = ct.atomic_cas(keys, slot, 0, key, memory_order=RELAXED)
        if old == 0:
            ct.store(rows, (slot, 0), ct.load(new_rows, (i, 0), (1, D)))
        if old == 0 or old == key:
            found = slot
            break
        slot = (slot + 1) % size
        probes += 1
    ct.scatter(slot_of, i, found)


@export(page_of=i32(1), cache=f16(2), saved=f16(2), references=i32(1), free_list=i32(1), free_count=i32(1), D=32)
def offload_and_release_pages(page_of, cache, saved, references, free_list, free_count, D):
    """Saves each page and drops a reference to it; the last owner clears the page and puts it on the free list."""
    i = ct.bid(0)
    page = ct.gather(page_of, i)
    ct.store(saved, (i, 0), ct.load(cache, (page, 0), (1, D)))
    if ct.atomic_add(references, page, -1) == 1:
        ct.store(cache, (page, 0), ct.zeros((1, D), ct.float16))
        ct.scatter(free_list, ct.atomic_add(free_count, 0, 1, memory_order=RELAXED), page)
