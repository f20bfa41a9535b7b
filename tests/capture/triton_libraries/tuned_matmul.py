"""An autotuned product of matrices with any strides."""

import torch
import triton
import triton.language as tl

CONFIGS = [triton.Config({"BM": m, "BN": n}, num_stages=s) for m, n in ((32, 32), (64, 32)) for s in (2, 3)]


@triton.autotune(CONFIGS, key=["m", "n", "k"])
@triton.heuristics({"EVEN": lambda arguments: arguments["k"] % 32 == 0})
@triton.jit
def product(a, b, c, m, n, k, am, ak, bk, bn, BM: tl.constexpr, BN: tl.constexpr, EVEN: tl.constexpr):
    rows = tl.program_id(0) * BM + tl.arange(0, BM)[:, None]
    cols = tl.program_id(1) * BN + tl.arange(0, BN)[None, :]
    inner = tl.arange(0, 32)
    left, right = a + rows % m * am + inner[None, :] * ak, b + inner[:, None] * bk + cols % n * bn
    total = tl.zeros((BM, BN), tl.float32)
    for step in range(tl.cdiv(k, 32)):
        if EVEN:
            total = tl.dot(tl.load(left), tl.load(right), total)
        else:
            live = inner < k - step * 32
            total = tl.dot(tl.load(left, live[None, :], 0.0), tl.load(right, live[:, None], 0.0), total)
        left += 32 * ak
        right += 32 * bk
    tl.store(c + rows * n + cols, total, mask=(rows < m) & (cols < n))


def matmul(a, b):
    (m, k), n = a.shape, b.shape[1]
    assert k == len(b) and max(m, n, k) <= 1 << 20 and max(*a.stride(), *b.stride()) <= 1 << 20
    c = torch.empty(m, n, device=a.device, dtype=a.dtype)
    product[lambda meta: (triton.cdiv(m, meta["BM"]), triton.cdiv(n, meta["BN"]))](
        a, b, c, m, n, k, *a.stride(), *b.stride()
    )
    return c


def test_matmul():
    a, b = (torch.randn(shape, device="cuda", dtype=torch.float16) for shape in ((64, 96), (96, 128)))
    torch.testing.assert_close(matmul(a, b), (a.float() @ b.float()).half(), rtol=0.01, atol=0.01)
