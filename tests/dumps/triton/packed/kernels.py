"""Two kernels over packed sequences with two heads. Writes their TTIR beside itself."""

import re
from pathlib import Path

import triton
import triton.language as tl

HEADS = tl.constexpr(2)
CHUNK = tl.constexpr(16)


@triton.jit
def chunk_cumsum(x, out, starts, chunks, total):
    """A program for each head and row of `chunks`, which has a sequence's number and a chunk's within it."""
    row, head = tl.program_id(0).to(tl.int64) // HEADS, tl.program_id(0) % HEADS
    sequence, chunk = tl.load(chunks + 2 * row).to(tl.int32), tl.load(chunks + 2 * row + 1)
    start, end = tl.load(starts + sequence), tl.load(starts + sequence + 1)
    tokens = chunk * CHUNK + tl.arange(0, CHUNK)
    at, is_live = (start + tokens) * HEADS + head, tokens < end - start
    tl.store(out + at, tl.cumsum(tl.load(x + at, mask=is_live, other=0.0), 0), mask=is_live)


@triton.jit
def chunk_carries(x, carries, starts, first_chunks, total):
    """A program for each head and sequence. It saves the sum of what precedes each chunk."""
    sequence, head = tl.program_id(0).to(tl.int64) // HEADS, tl.program_id(0) % HEADS
    start, end = tl.load(starts + sequence), tl.load(starts + sequence + 1)
    first, carry = tl.load(first_chunks + sequence), 0.0
    for chunk in range(tl.cdiv(end - start, CHUNK)):
        tl.store(carries + (first + chunk) * HEADS + head, carry)
        tokens = chunk * CHUNK + tl.arange(0, CHUNK)
        carry += tl.sum(tl.load(x + (start + tokens) * HEADS + head, mask=tokens < end - start, other=0.0))


if __name__ == "__main__":
    for kernel in (chunk_cumsum, chunk_carries):
        signature = dict(zip(kernel.arg_names, ("*fp32", "*fp32", "*i64", "*i64", "i32"), strict=True))
        source = triton.compiler.ASTSource(kernel, signature)
        text = triton.compile(source, target=triton.backends.compiler.GPUTarget("cuda", 90, 32)).asm["ttir"]
        text = re.sub(r'"/[^"]*/(tests/dumps/|triton/language/)', r'"\1', text)
        Path(__file__).with_name(f"{kernel.__name__}.ttir").write_text(text)
