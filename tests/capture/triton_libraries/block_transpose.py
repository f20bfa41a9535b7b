"""A batched transpose through block pointers."""

import torch
import triton
import triton.language as tl


@triton.jit
def transpose_kernel(x, out, m, n, TILE: tl.constexpr):
    base = tl.program_id(0).to(tl.int64) * m * n
    row, col = tl.program_id(1) * TILE, tl.program_id(2) * TILE
    source = tl.make_block_ptr(x + base, (m, n), (n, 1), (row, col), (TILE, TILE), (1, 0))
    target = tl.make_block_ptr(out + base, (n, m), (m, 1), (col, row), (TILE, TILE), (1, 0))
    tl.store(target, tl.trans(tl.load(source, boundary_check=(0, 1))), boundary_check=(0, 1))


def transpose(x):
    batch, m, n = x.shape
    assert max(m, n) <= 1 << 20
    out = x.new_empty(batch, n, m)
    transpose_kernel[batch, triton.cdiv(m, 32), triton.cdiv(n, 32)](x.contiguous(), out, m, n, 32)
    return out


def test_transpose():
    x = torch.randn(2, 64, 96, device="cuda")
    assert torch.equal(transpose(x), x.mT)
