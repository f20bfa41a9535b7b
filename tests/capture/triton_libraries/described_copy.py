"""Doubles a matrix through descriptors that the host makes."""

import torch
import triton
import triton.language as tl
from triton.tools.tensor_descriptor import TensorDescriptor


@triton.jit
def double_kernel(source, target, TILE: tl.constexpr):
    row, col = tl.program_id(0) * TILE, tl.program_id(1) * TILE
    target.store([row, col], source.load([row, col]) * 2)


def double(x):
    x = x.contiguous()
    assert x.shape[1] % 4 == 0 and max(x.shape) <= 1 << 20
    out = torch.empty_like(x)
    source, target = (TensorDescriptor.from_tensor(each, [32, 32]) for each in (x, out))
    double_kernel[triton.cdiv(len(x), 32), triton.cdiv(x.shape[1], 32)](source, target, 32)
    return out


def test_double():
    x = torch.randn(64, 96, device="cuda")
    assert torch.equal(double(x), 2 * x)
