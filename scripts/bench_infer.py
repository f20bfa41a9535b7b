#!/usr/bin/env python3
"""Measure `tileverify infer` on the race-free kernels of a corpus, from contracts that have only launches."""

import argparse
import csv
import os
import re
import resource
import shutil
import statistics
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

PROGRAM = os.environ.get("TILEVERIFY", "build/tileverify")


@dataclass
class Outcome:
    proved: bool
    seconds: float  # of CPU time
    contract: str
    clauses: int  # that a user would have to confirm


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def check(dump: Path, contract: str) -> bool:
    dump.with_suffix(".yaml").write_text(contract)
    return subprocess.run([PROGRAM, "--no-cache", dump], capture_output=True, check=False).returncode == 0


def infer(dump: Path, contract: str, timeout: str) -> Outcome:
    dump.with_suffix(".yaml").write_text(contract)
    started = children_seconds()
    run = subprocess.run([PROGRAM, "infer", "--timeout", timeout, dump], capture_output=True, text=True, check=False)
    clauses = sum(line.startswith("  ") for line in run.stderr.splitlines())
    return Outcome(run.returncode == 0, children_seconds() - started, run.stdout, clauses)


def split_last_launch(contract: str) -> tuple[str, str]:
    """Launches come last in the file, each starting with its grid. The second part is empty for a lone one."""
    starts = [match.start() for match in re.finditer(r"^ *- grid:", contract, re.MULTILINE)]
    cut = starts[-1] if len(starts) > 1 else len(contract)
    return contract[:cut], contract[cut:]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="has expected.tsv and STEM.tileirbc")
    parser.add_argument("launches", type=Path, help="has STEM.yaml")
    parser.add_argument("--match", default="", help="only the stems with this word")
    parser.add_argument("--every", type=int, default=1, help="only every so many of those")
    parser.add_argument("--timeout", default="600", help="in seconds, for each inference")
    arguments = parser.parse_args()
    with (arguments.corpus / "expected.tsv").open() as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    stems = [row["stem"] for row in rows if row["verdict"] == "race-free" and arguments.match in row["stem"]]

    outcomes, admitted = [], []
    with tempfile.TemporaryDirectory() as scratch:
        dump = Path(scratch) / "kernel.tileirbc"
        for stem in stems[:: arguments.every]:
            shutil.copyfile(arguments.corpus / f"{stem}.tileirbc", dump)
            recorded = (arguments.launches / f"{stem}.yaml").read_text()
            outcome = infer(dump, recorded, arguments.timeout)
            outcome.proved = outcome.proved and check(dump, outcome.contract)
            outcomes.append(outcome)
            remark = f"proved, {outcome.clauses} to confirm" if outcome.proved else "NOT PROVED"
            others, last = split_last_launch(recorded)
            if last and outcome.proved:
                partial = infer(dump, others, arguments.timeout)
                admitted.append(partial.proved and check(dump, partial.contract + last))
                remark += "" if admitted[-1] else ", LAST LAUNCH NOT ADMITTED"
            print(f"{stem:32} {outcome.seconds:7.2f} s  {remark}", flush=True)

    seconds = [outcome.seconds for outcome in outcomes]
    exact = sum(outcome.proved and "last resort" in outcome.contract for outcome in outcomes)
    print(f"proved: {sum(outcome.proved for outcome in outcomes)} of {len(outcomes)}, {exact} with exact values")
    print(f"with nothing to confirm: {sum(outcome.proved and outcome.clauses == 0 for outcome in outcomes)}")
    print(f"CPU time: median {statistics.median(seconds):.2f} s, greatest {max(seconds):.1f} s")
    print(f"a launch that was left out is admitted: {sum(admitted)} of {len(admitted)}")


if __name__ == "__main__":
    main()
