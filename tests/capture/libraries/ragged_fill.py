"""Writes each token's position within its sequence."""

import cuda.tile as ct
import torch

TILE = 64


@ct.kernel
def positions_kernel(starts, out):
    first, last = ct.load(starts, ct.bid(1), ()), ct.load(starts, ct.bid(1) + 1, ())
    position = ct.bid(0) * TILE + ct.arange(TILE, dtype=ct.int32)
    ct.scatter(out, first + position, position, mask=position < last - first, check_bounds=False)


def positions(lengths):
    assert len(lengths) < 65536 and (lengths >= 0).all()
    starts = torch.zeros(len(lengths) + 1, dtype=torch.int32, device=lengths.device)
    starts[1:] = torch.cumsum(lengths, 0)
    total, longest = int(starts[-1]), lengths.max().item()
    assert longest <= 1 << 20
    out = torch.zeros(total, dtype=torch.int32, device=lengths.device)
    if longest > 0:
        ct.launch(
            torch.cuda.current_stream(), ((longest + TILE - 1) // TILE, len(lengths)), positions_kernel, (starts, out)
        )
    return out


def test_positions():
    assert positions(torch.tensor([64, 128], device="cuda"))[64:67].tolist() == [0, 1, 2]
