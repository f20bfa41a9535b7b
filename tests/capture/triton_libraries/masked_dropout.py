"""Dropout that keeps its mask, and whose tests draw few elements."""

import torch
import triton
import triton.language as tl


@triton.jit
def dropout_kernel(x, out, kept, n, p, seed, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    keep = tl.rand(seed, at) > p
    tl.store(out + at, tl.where(keep, tl.load(x + at, mask=at < n) / (1 - p), 0.0), mask=at < n)
    tl.store(kept + at, keep, mask=at < n)


def dropout(x, p, seed):
    x = x.contiguous()
    out, kept = torch.empty_like(x), torch.empty_like(x, dtype=torch.bool)
    dropout_kernel[lambda meta: (triton.cdiv(x.numel(), meta["BLOCK"]),)](x, out, kept, x.numel(), p, seed, BLOCK=256)
    return out, kept


def test_dropout():
    x = torch.randn(4, 256, device="cuda")
    out, kept = dropout(x, 0.5, 7)
    assert torch.equal(out, 2 * x * kept) and 400 < kept.sum() < 600
