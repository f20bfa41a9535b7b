"""A convolution that keeps the length. Its tests have only odd widths."""

import cuda.tile as ct
import torch


@ct.kernel
def convolve(padded, taps, out, WIDTH: ct.Constant[int]):
    row, times = ct.bid(0), ct.bid(1) * 64 + ct.arange(64, dtype=ct.int32)
    inside, total = times < out.shape[1], ct.zeros((64,), ct.float32)
    for tap in range(WIDTH):
        total += ct.gather(padded, (row, times + tap), mask=inside, check_bounds=False) * ct.gather(taps, tap)
    ct.scatter(out, (row, times), total)


def same_length(x, taps):
    width = taps.numel()
    assert width <= 8
    padded, out = torch.nn.functional.pad(x, (width // 2, (width - 1) // 2)), torch.empty_like(x)
    ct.launch(0, (len(x), ct.cdiv(x.shape[1], 64)), convolve, (padded, taps, out, width))
    return out


def test_same_length():
    assert same_length(torch.ones(2, 64), torch.ones(3))[0, 1] == 3
