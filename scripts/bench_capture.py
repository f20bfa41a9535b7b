#!/usr/bin/env python3
"""Measure a first and a second `capture --no-gpu` of a command against the command's own CPU time.

A program cannot launch kernels without a GPU, so its own time is taken from a run that has the stub driver, traces
nothing and makes no contracts. That gives two baselines: the program's processes alone, in which kernels cost nothing,
and those with capture's process, which runs the kernels on the interpreter and records them.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

PROGRAM = os.path.abspath(os.environ.get("TILEVERIFY", "build/tileverify"))
TIMED = 'report=$1; shift; "$@"; status=$?; times > "$report"; exit $status'


@dataclass
class Seconds:
    program: float  # with the tracer's fork
    total: float


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def read_times(report: Path) -> float:
    """The second line of bash's `times` has the children's user and system time, as in `1m2.5s 0m0.3s`."""
    parts = (word.removesuffix("s").split("m") for word in report.read_text().splitlines()[1].split())
    return sum(60 * int(minutes) + float(seconds) for minutes, seconds in parts)


def capture(scratch: Path, command: list[str], status: int, *options: str) -> Seconds:
    report, started = scratch / "times", children_seconds()
    run = subprocess.run(
        [
            PROGRAM,
            "capture",
            "--no-gpu",
            "-o",
            scratch / "k",
            *options,
            "--",
            "bash",
            "-c",
            TIMED,
            "-",
            report,
            *command,
        ],
        env=os.environ | {"TILEVERIFY_CACHE_DIR": str(scratch / "cache"), "LC_NUMERIC": "C"},
        capture_output=True,
        text=True,
        check=False,
    )
    if run.returncode != status:
        sys.exit(f"{run.stdout}{run.stderr}capture exited with {run.returncode}")
    return Seconds(read_times(report), children_seconds() - started)


def snapshot(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", nargs="+", help="after --")
    command = parser.parse_args().command
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        first = capture(scratch, command, 0)
        before = snapshot(scratch / "k")
        (scratch / "own").mkdir()
        own = capture(scratch / "own", command, 1, "--no-trace", "--check")  # every dump is missing
        second = capture(scratch, command, 0)
        changed = [name for name, _ in snapshot(scratch / "k").items() - before.items()]
    print(f"{'CPU seconds':24}{'program':>9}{'capture':>9}{'in all':>9}")
    for label, seconds in (("baseline", own), ("first capture", first), ("second capture", second)):
        print(f"{label:24}{seconds.program:9.1f}{seconds.total - seconds.program:9.1f}{seconds.total:9.1f}")
    print(f"the second adds {second.total / own.total - 1:.0%} to the program with its kernels on the interpreter,")
    print(f"and {second.total / own.program - 1:.0%} to the program alone")
    print(f"it changed {len(changed)} of {len(before)} files", *sorted(changed), sep="\n  ")


if __name__ == "__main__":
    main()
