#!/usr/bin/env python3
"""Times launches on a GPU with `tileverify.guard` and without. It needs the package, PyTorch, Triton and cuTile Python.

The guard cannot be taken off again, so two processes take turns. Each turn is a batch of launches, timed on the host.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cuda.tile as ct
import tileverify
import torch
import triton
import triton.language as tl

BATCH, ROUNDS, SIZE, ARRAY_SETS = 200, 200, 1001, 16


@triton.jit  # type: ignore[untyped-decorator]
def triton_add(x: tl.tensor, y: tl.tensor, out: tl.tensor, n: tl.tensor, BLOCK: tl.constexpr) -> None:
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + at, tl.load(x + at, mask=at < n) + tl.load(y + at, mask=at < n), mask=at < n)


@ct.kernel  # type: ignore[untyped-decorator]
def cutile_add(x: Any, y: Any, out: Any, TILE: ct.Constant[int]) -> None:
    zero = ct.PaddingMode.ZERO
    a, b = ct.load(x, ct.bid(0), TILE, padding_mode=zero), ct.load(y, ct.bid(0), TILE, padding_mode=zero)
    ct.store(out, ct.bid(0), a + b)


def launchers(size: int) -> dict[str, Callable[..., object]]:
    grid, stream = (triton.cdiv(size, 128),), torch.cuda.current_stream()
    return {
        "Triton": lambda x, y, out: triton_add[grid](x, y, out, size, 128),
        "cuTile": lambda x, y, out: ct.launch(stream, grid, cutile_add, (x, y, out, 128)),
    }


def arrays(size: int) -> list[Any]:
    return [torch.zeros(size, device="cuda") for _ in range(3)]


def work(folder: str) -> None:
    """Answers each line with the microseconds of one launch. `new` asks for sizes that no launch has had."""
    if folder:
        tileverify.guard(folder)
    sets, size = [arrays(SIZE) for _ in range(ARRAY_SETS)], SIZE
    for line in sys.stdin:
        language, shape = line.split()
        batch = [(launchers(SIZE)[language], sets[at % ARRAY_SETS]) for at in range(BATCH)]
        if shape == "new":
            batch = [(launchers(size := size + 16)[language], arrays(size)) for _ in range(BATCH // 10)]
        torch.cuda.synchronize()
        start = time.perf_counter()
        for launch, arguments in batch:
            launch(*arguments)
        print((time.perf_counter() - start) / len(batch) * 1e6, flush=True)
        torch.cuda.synchronize()


def take_turn(worker: "subprocess.Popen[str]", request: str) -> float:
    assert worker.stdin and worker.stdout
    print(request, file=worker.stdin, flush=True)
    return float(worker.stdout.readline())


def compare(folder: str) -> None:
    workers = [
        subprocess.Popen(
            [sys.executable, __file__, f"--worker={each}"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        for each in ("", folder)
    ]
    print(f"Microseconds of host time for a launch, as medians of batches\n{'':14}Unguarded   Guarded     Added")
    for request in ("Triton seen", "cuTile seen", "Triton new", "cuTile new"):
        turns = [[take_turn(each, request) for each in workers] for _ in range(ROUNDS if "seen" in request else 20)]
        bare, guarded = (statistics.median(times) for times in zip(*turns[1:], strict=True))
        print(f"{request:14}{bare:9.2f}{guarded:10.2f}{guarded / bare - 1:10.1%}")
    for each in workers:
        each.communicate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kernels", help="keep the dumps in this folder, or use those that it has")
    parser.add_argument("--worker", help=argparse.SUPPRESS)
    parser.add_argument("--examples", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.examples:
        for size in (SIZE, 77, 5003):
            for launch in launchers(size).values():
                launch(*arrays(size))
    elif options.worker is not None:
        work(options.worker)
    else:
        with tempfile.TemporaryDirectory() as scratch:
            folder = options.kernels or str(Path(scratch, "kernels"))
            if not Path(folder).exists():
                capture = "capture", "--no-gpu", "--no-trace", "-o", folder, "--", sys.executable, __file__
                subprocess.run([tileverify.program(), *capture, "--examples"], check=True)
            subprocess.run([tileverify.program(), "seal", folder], check=True)
            compare(folder)


if __name__ == "__main__":
    main()
