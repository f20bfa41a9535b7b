"""Writes each token's key to its slot of a cache. The slots come from a sort, so they differ."""

import torch
import triton
import triton.language as tl


@triton.jit
def append_kernel(keys, slots, cache, pitch, n, BLOCK: tl.constexpr):
    token = tl.program_id(0).to(tl.int64)
    cols = tl.arange(0, BLOCK)
    key = tl.load(keys + token * pitch + cols, mask=cols < n)
    tl.store(cache + tl.load(slots + token) * n + cols, key, mask=cols < n)


def append(keys, priorities):
    tokens, n = keys.shape
    assert priorities.shape == (tokens,) and keys.stride(1) == 1 and n <= 1024
    slots = priorities.argsort()
    cache = keys.new_zeros(tokens, n)
    append_kernel[(tokens,)](keys, slots, cache, keys.stride(0), n, BLOCK=triton.next_power_of_2(n))
    return cache


def test_append():
    keys = torch.randn(8, 3, 64, device="cuda")[:, 1]
    assert torch.equal(append(keys, torch.arange(8.0, device="cuda")), keys)
