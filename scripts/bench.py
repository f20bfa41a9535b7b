#!/usr/bin/env python3
"""Time tileverify on a corpus, beside NVIDIA's assembler on the same kernels in the same run."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

REPEATS = 3
CACHED_KERNELS = 1000
HEADER = f"{'':12} kernels   total s   mean ms  median ms    max ms   peak MB"


@dataclass
class Run:
    seconds: float
    peak_megabytes: float  # of the largest process
    status: int
    output: bytes

    @property
    def report(self) -> dict[str, Any]:
        report: dict[str, Any] = json.loads(self.output)
        return report


def measure(command: list[str], environment: dict[str, str] | None = None) -> Run:
    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, stderr=subprocess.DEVNULL, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        return Run(seconds, usage.ru_maxrss / 1024, process.returncode, output.read())


def verify(program: str, *arguments: str | Path) -> Run:
    return measure([program, "--format", "json", "--no-settings", *map(str, arguments)])


def median_run(program: str, *arguments: str | Path) -> Run:
    runs = sorted((verify(program, "--no-cache", *arguments) for _ in range(REPEATS)), key=lambda run: run.seconds)
    return runs[REPEATS // 2]


def print_row(name: str, seconds: list[float], total: float, peak_megabytes: float) -> None:
    mean, median, most = (1000 * figure(seconds) for figure in (statistics.fmean, statistics.median, max))
    print(f"{name:12}{len(seconds):8}{total:10.2f}{mean:10.1f}{median:11.1f}{most:10.0f}{peak_megabytes:10.0f}")


def assemble(tileiras: Path, dumps: list[Path], scratch: Path) -> list[Run]:
    """The runs that succeed. Some kernels need a newer architecture, and text cannot be assembled."""
    environment = {name: value for name, value in os.environ.items() if name != "CUDA_HOME"}
    environment["LD_LIBRARY_PATH"] = str(tileiras.resolve().parent.parent / "lib")
    command = [str(tileiras), "--gpu-name", "sm_90", "-o", str(scratch / "kernel.cubin")]
    return [run for dump in dumps if (run := measure([*command, str(dump)], environment)).status == 0]


def compare_with_assembler(program: str, corpus: Path, tileiras: Path, scratch: Path) -> list[Path]:
    one, two = (median_run(program, "--jobs", jobs, corpus) for jobs in ("1", "2"))
    records = one.report["kernels"]
    dumps = sorted({Path(record["file"]) for record in records})
    print(HEADER)
    print_row("all checks", [record["seconds"] for record in records], one.seconds, one.peak_megabytes)
    assembled = assemble(tileiras, dumps, scratch)
    if not assembled:
        sys.exit(f"{tileiras} assembled none of the dumps; the corpus must be bytecode")
    seconds = [run.seconds for run in assembled]
    print_row("tileiras", seconds, sum(seconds), max(run.peak_megabytes for run in assembled))

    all_in = one.seconds / len(records)
    share = all_in / statistics.median(seconds)
    slowest = sorted(records, key=lambda record: -record["seconds"])[:5]
    decided = sum(record["verdict"] in ("race-free", "race", "unsafe") for record in records)
    print(f"\ndecided: {decided} of {len(records)}")
    print(f"mean with start-up and output: {1000 * all_in:.1f} ms, {share:.3f} of the assembler's median")
    print("slowest:", ", ".join(f"{Path(r['file']).stem} {1000 * r['seconds']:.0f} ms" for r in slowest))
    print(f"two jobs: {two.seconds:.2f} s, {one.seconds / two.seconds:.2f} times as fast as one")
    return dumps


def compare_with_release(program: str, release: str, corpus: Path) -> None:
    """The runs take turns, so that a change of load falls on all alike."""
    options = ["--format=json", "--no-settings", "--no-cache", "--jobs=1", str(corpus)]
    commands = {
        "races": [program, "--checks=races", *options],
        "all checks": [program, *options],
        "release": [release, *options],
    }
    rounds = [{name: measure(command) for name, command in commands.items()} for _ in range(REPEATS)]
    print(f"\n{HEADER}")
    for name in commands:
        run = sorted((runs[name] for runs in rounds), key=lambda run: run.seconds)[REPEATS // 2]
        print_row(name, [record["seconds"] for record in run.report["kernels"]], run.seconds, run.peak_megabytes)
    print()


def unrolled_stores(stores: int, lanes: int) -> str:
    """Each block stores to neighbouring tiles of its own, with no token between the stores."""
    index, pointers = f"tile<{lanes}xi64>", f"tile<{lanes}xptr<i64>>"
    lines = [
        "entry @stores(%out: tile<ptr<i64>>) {",
        "%x, %y, %z = get_tile_block_id : tile<i32>",
        "%wide = exti %x signed : tile<i32> -> tile<i64>",
        "%single = reshape %wide : tile<i64> -> tile<1xi64>",
        f"%block = broadcast %single : tile<1xi64> -> {index}",
        f"%pitch = constant <i64: {stores * lanes}> : {index}",
        f"%start = muli %block, %pitch : {index}",
        f"%lane = iota : {index}",
        f"%first = addi %start, %lane : {index}",
        "%one = reshape %out : tile<ptr<i64>> -> tile<1xptr<i64>>",
        f"%base = broadcast %one : tile<1xptr<i64>> -> {pointers}",
    ]
    for k in range(stores):
        lines += [
            f"%step{k} = constant <i64: {k * lanes}> : {index}",
            f"%index{k} = addi %first, %step{k} : {index}",
            f"%address{k} = offset %base, %index{k} : {pointers}, {index} -> {pointers}",
            f"%token{k} = store_ptr_tko weak %address{k}, %lane : {pointers}, {index} -> token",
        ]
    return "\n".join([*lines, "return", "}", ""])


def time_stores(program: str, scratch: Path, stores: int, lanes: int) -> float:
    dump = scratch / "stores.tir"
    dump.write_text(unrolled_stores(stores, lanes))
    (record,) = median_run(program, "--checks=races", dump).report["kernels"]
    if record["verdict"] != "race-free":
        sys.exit(f"{stores} stores of {lanes} lanes: {record['verdict']} {record.get('reason', '')}")
    return 1000 * float(record["seconds"])


def measure_scaling(program: str, scratch: Path) -> None:
    few, many = (time_stores(program, scratch, stores, 64) for stores in (50, 500))
    print(f"unordered stores: 50 take {few:.1f} ms and 500 take {many:.1f} ms, {many / few:.1f} times as long")
    times = (f"{lanes} lanes {time_stores(program, scratch, 8, lanes):.1f} ms" for lanes in (16, 1024, 1 << 20))
    print("tile size:", ", ".join(times))


VIEW = "partition_view<tile=(32), tensor_view<?xf32, strides=[1]>>"
CONTRACT = "params: [p: pointer, n, s]\ngrid: [any]\nrequires: ['grid[0] <= 65536']\n"


def entry(body: str, name: str = "k") -> str:
    return f"""entry @{name}(%p: tile<ptr<f32>>, %n: tile<i32>, %s: tile<i32>) {{
%t0 = make_token : token
%size = assume bounded<0, ?>, %n : tile<i32>
%x, %y, %z = get_tile_block_id : tile<i32>
%whole = make_tensor_view %p, shape = [%size], strides = [1] : tile<i32> -> tensor_view<?xf32, strides=[1]>
%view = make_partition_view %whole : {VIEW}
%zero = constant <i32: 0> : tile<i32>
%one = constant <i32: 1> : tile<i32>
{body}
return
}}
"""


def update(k: int, token: str, result: str, index: str = "%x") -> str:
    """Loads a tile and stores it back."""
    return f"""%v{k}, %l{k} = load_view_tko weak %view[{index}] token = {token}
    : {VIEW}, tile<i32> -> tile<32xf32>, token
{result} = store_view_tko weak %v{k}, %view[{index}] token = %l{k} : tile<32xf32>, {VIEW}, tile<i32> -> token
"""


def loop(k: int, token: str, result: str, body: str) -> str:
    """The body takes %inK and gives %outK."""
    head = f"for %i{k} in (%zero to %s, step %one) : tile<i32> iter_values(%in{k} = {token}) -> (token)"
    return f"{result} = {head} {{\n{body}continue %out{k} : token\n}}\n"


def entries(count: int) -> str:
    return "".join(entry(update(0, "%t0", "%t1"), f"k{k}") for k in range(count))


def token_chain(count: int) -> str:
    return entry("".join(update(k, f"%t{k}", f"%t{k + 1}") for k in range(count)))


def loops_in_a_row(count: int) -> str:
    return entry("".join(loop(k, f"%t{k}", f"%t{k + 1}", update(k, f"%in{k}", f"%out{k}")) for k in range(count)))


def nested_loops(depth: int) -> str:
    body = update(0, f"%in{depth}", f"%out{depth}")
    for k in range(depth, 0, -1):
        body = loop(k, f"%in{k - 1}" if k > 1 else "%t0", f"%out{k - 1}", body)
    return entry(body)


def unrolled_updates(count: int) -> str:
    body = f"%pitch = constant <i32: {count}> : tile<i32>\n%first = muli %x, %pitch : tile<i32>\n"
    for k in range(count):
        body += f"%c{k} = constant <i32: {k}> : tile<i32>\n%at{k} = addi %first, %c{k} : tile<i32>\n"
        body += update(k, "%t0", f"%done{k}", f"%at{k}")
    return entry(body)


def measure_growth(program: str, scratch: Path) -> None:
    """With all checks, at a usual size and at ten times that."""
    dump = scratch / "growth.tir"
    dump.with_suffix(".yaml").write_text(CONTRACT)
    sizes = {entries: 100, token_chain: 100, loops_in_a_row: 100, nested_loops: 4, unrolled_updates: 50}
    for shape, usual in sizes.items():
        figures = []
        for size in (usual, 10 * usual):
            dump.write_text(shape(size))
            run = measure([program, "--no-settings", "--no-cache", "--jobs=1", str(dump)])
            if run.status:
                sys.exit(f"{shape.__name__}({size}): {run.output.decode()}")
            figures.append(f"{size} take {run.seconds:.2f} s and {run.peak_megabytes:.0f} MB")
        print(f"{shape.__name__.replace('_', ' ')}: {'; '.join(figures)}")


def measure_cache(program: str, dumps: list[Path], scratch: Path) -> None:
    """Paths are part of the cache's key, so each copy has an entry of its own."""
    copies = scratch / "copies"
    for number in range(CACHED_KERNELS):
        dump = dumps[number % len(dumps)]
        folder = copies / str(number // len(dumps)) / str(dump.parent).replace("/", "_")
        folder.mkdir(parents=True, exist_ok=True)
        for file in (dump, dump.with_suffix(".yaml")):
            if file.exists():
                shutil.copyfile(file, folder / file.name)
    first, second = (verify(program, "--checks=races", "--cache-dir", scratch / "cache", copies) for _ in range(2))
    print(
        f"cache: {CACHED_KERNELS} kernels take {first.seconds:.1f} s, then {second.seconds:.2f} s"
        f" with {second.report['cached']} from the cache"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--program", default=os.environ.get("TILEVERIFY", "build/tileverify"))
    parser.add_argument("--tileiras", type=Path, required=True)
    parser.add_argument("--release", help="an earlier tileverify to time as well, with its default options")
    options = parser.parse_args()
    version = measure([options.program, "--version"]).output.decode().strip()
    print(f"{version}; {os.cpu_count()} processors; load {os.getloadavg()[0]:.2f}; the median of {REPEATS} runs\n")
    with tempfile.TemporaryDirectory() as scratch:
        dumps = compare_with_assembler(options.program, options.corpus, options.tileiras, Path(scratch))
        if options.release:
            compare_with_release(options.program, options.release, options.corpus)
        measure_scaling(options.program, Path(scratch))
        measure_growth(options.program, Path(scratch))
        measure_cache(options.program, dumps, Path(scratch))


if __name__ == "__main__":
    main()
