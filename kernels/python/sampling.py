"""From logits to probabilities."""

import cuda.tile as ct
from exporter import FLOAT, export, f32
from tiles import LOWEST, Size


@export(logits=f32(2), out=f32(2), temperature=FLOAT, TILE=128)
def softmax(logits: ct.Array, out: ct.Array, temperature: float, TILE: Size) -> None:
    """Rows of any length, in two passes."""
    row, chunks = ct.bid(0), ct.cdiv(logits.shape[1], TILE)
    source = logits.tiled_view((1, TILE), padding_mode=ct.PaddingMode.NEG_INF)
    peak, mass = ct.float32(LOWEST), ct.float32(0)
    for chunk in range(chunks):
        x = source.load((row, chunk)) / temperature
        higher = ct.maximum(peak, ct.max(x))
        mass = mass * ct.exp(peak - higher) + ct.sum(ct.exp(x - higher))
        peak = higher
    for chunk in range(chunks):
        ct.store(out, (row, chunk), ct.exp(source.load((row, chunk)) / temperature - peak) / mass)
