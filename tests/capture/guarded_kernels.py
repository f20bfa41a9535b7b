"""The kernels of test_guard.py. Run as a program, it makes the launches that a project's tests would."""

import cuda.tile as ct
import torch
import triton
import triton.language as tl
from triton.tools.tensor_descriptor import TensorDescriptor


@triton.jit
def shift(x, out, n, amount, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + at, tl.load(x + at, mask=at < n) + amount, mask=at < n)


@triton.jit
def scatter(slots, out):
    tl.store(out + tl.load(slots + tl.program_id(0)), 1.0)


@triton.jit
def collide(out):
    tl.store(out, tl.program_id(0).to(tl.float32))


@triton.jit
def clear(target):
    target.store([tl.program_id(0) * 8, 0], tl.zeros((8, 16), tl.float32))


@ct.kernel
def double(x, out, TILE: ct.Constant[int]):
    ct.store(out, (ct.bid(0),), ct.load(x, (ct.bid(0),), (TILE,), padding_mode=ct.PaddingMode.ZERO) * 2)


@ct.kernel
def fill_each(outs):
    ct.store(outs[ct.bid(0)], (0,), ct.ones((16,), ct.float32))


def ones_kernel(allows_tma):
    @ct.kernel
    def ones(out):
        ct.store(out, (ct.bid(0),), ct.ones((16,), ct.float32), allow_tma=allows_tma)

    return ones


def shifted(x):
    assert x.is_contiguous()
    out = torch.empty_like(x)
    shift[(triton.cdiv(len(x), 64),)](x, out, len(x), 3, 64)
    return out


def describe(tensor, rows):
    return TensorDescriptor(tensor, [rows, 16], [16, 1], [8, 16])


if __name__ == "__main__":
    shifted(torch.zeros(100))
    scatter[(3,)](torch.tensor([2, 0, 1], dtype=torch.int32), torch.zeros(4))
    collide[(2,)](torch.zeros(4))
    clear[(2,)](describe(torch.zeros(16, 16), 16))
    ct.launch(0, (2,), double, (torch.zeros(100), torch.zeros(100), 64))
    ct.launch(0, (2,), fill_each, ([torch.zeros(16), torch.zeros(16)],))
    ct.launch(0, (1,), ones_kernel(False), (torch.zeros(16),))
