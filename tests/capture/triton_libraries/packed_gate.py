"""Gates the first half of each row by the second, in place."""

import torch
import triton
import triton.language as tl


@triton.jit
def gate_kernel(values, gates, pitch, n, BLOCK: tl.constexpr):
    row = tl.program_id(0).to(tl.int64)
    cols = tl.program_id(1) * BLOCK + tl.arange(0, BLOCK)
    at, live = row * pitch + cols, cols < n
    tl.store(values + at, tl.load(values + at, live, 0.0) * tl.sigmoid(tl.load(gates + at, live, 0.0)), mask=live)


def gate(packed):
    assert packed.dim() == 2 and packed.is_contiguous() and packed.shape[1] % 2 == 0 and packed.shape[1] <= 1 << 20
    values, gates = packed.chunk(2, dim=1)
    rows, n = values.shape
    gate_kernel[rows, triton.cdiv(n, 128)](values, gates, packed.stride(0), n, BLOCK=128)
    return values


def test_gate():
    packed = torch.randn(4, 512, device="cuda")
    expected = packed[:, :256] * packed[:, 256:].sigmoid()
    torch.testing.assert_close(gate(packed), expected)
