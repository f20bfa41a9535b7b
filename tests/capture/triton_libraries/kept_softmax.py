"""A persistent softmax that sizes its grid by the compiled kernel, and launches that directly."""

import torch
import triton
import triton.language as tl


@triton.jit
def softmax_kernel(x, out, rows, n, BLOCK: tl.constexpr):
    cols = tl.arange(0, BLOCK)
    for row in tl.range(tl.program_id(0), rows, tl.num_programs(0)):
        v = tl.load(x + row * n + cols, mask=cols < n, other=-float("inf"))
        e = tl.exp(v - tl.max(v))
        tl.store(out + row * n + cols, e / tl.sum(e), mask=cols < n)


def softmax(x):
    x = x.contiguous()
    (rows, n), out = x.shape, torch.empty_like(x)
    assert n <= 1 << 14 and rows <= 1 << 30
    block = triton.next_power_of_2(n)
    kernel = softmax_kernel.warmup(x, out, rows, n, block, grid=(1,))
    kernel._init_handles()
    gpu = triton.runtime.driver.active.utils.get_device_properties(x.device.index)
    kernel[min(rows, gpu["multiprocessor_count"] * 2), 1, 1](x, out, rows, n, block)
    return out


def test_softmax():
    x = torch.randn(8, 128, device="cuda")
    torch.testing.assert_close(softmax(x), x.softmax(1))
