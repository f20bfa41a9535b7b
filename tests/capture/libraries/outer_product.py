"""An outer product. Its test is square, but the allocation shows that the two lengths may differ."""

import cuda.tile as ct
import torch


@ct.kernel
def outer_kernel(a, b, out):
    i, j = ct.bid(0), ct.bid(1)
    ct.store(out, (i, j), ct.load(a, (i,), (32,))[:, None] * ct.load(b, (j,), (32,))[None, :])


def outer(a, b):
    m, n = len(a), len(b)
    assert max(m, n) <= 1 << 15
    out = a.new_empty(m, n)
    ct.launch(0, (ct.cdiv(m, 32), ct.cdiv(n, 32)), outer_kernel, (a, b, out))
    return out


def test_outer():
    a, b = torch.randn(2, 64, device="cuda")
    assert torch.equal(outer(a.clone(), b.clone()), torch.outer(a, b))
