#!/usr/bin/env python3
"""Score tileverify on every folder under CORPUS that has an expected.tsv, in text and in bytecode.

The labels are for `--checks races`, which `--flags` can override.
Exits with 1 if a verdict is wrong. An error counts as wrong, except on text that must be refused.
"""

import argparse
import csv
import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

EXTENSIONS = (".tir", ".tileirbc", ".ttir")
BATCH = 2000


@dataclass
class Case:
    name: str  # the stem, from the corpus's root
    path: Path
    verdict: str
    kinds: set[str]


@dataclass
class Result:
    case: Case
    grade: str  # right, undecided or wrong
    remark: str
    seconds: float


def read_cases(corpus: Path) -> list[Case]:
    cases = []
    for table in sorted(corpus.rglob("expected.tsv")):
        with table.open(newline="", encoding="utf-8") as file:
            rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
        for row in rows:
            stem = table.parent / row["stem"]
            paths = [path for extension in EXTENSIONS if (path := Path(f"{stem}{extension}")).exists()]
            if not paths:
                sys.exit(f"{table}: no dump for {row['stem']}")
            for path in paths:
                refused = path.suffix == ".tir" and b"<structural-op>" in path.read_bytes()
                kinds = set((row.get("kind") or "-").split(",")) - {"-"}
                name = stem.relative_to(corpus).as_posix()
                cases.append(Case(name, path, "error" if refused else row["verdict"], kinds))
    return cases


def judge(program: str, flags: list[str], cases: list[Case]) -> dict[str, list[dict[str, Any]]]:
    records = defaultdict(list)
    for start in range(0, len(cases), BATCH):
        paths = [str(case.path) for case in cases[start : start + BATCH]]
        command = [program, "--format", "json", "--no-cache", "--no-settings", "--checks=races", *flags]
        run = subprocess.run([*command, "--", *paths], capture_output=True, check=False)
        if not run.stdout or run.returncode not in range(4):
            sys.exit(f"{program} ended with status {run.returncode}\n{run.stderr.decode(errors='replace')}")
        for record in json.loads(run.stdout)["kernels"]:
            records[record["file"]].append(record)
    return records


def grade(case: Case, records: list[dict[str, Any]]) -> Result:
    severity = ["race", "unsafe", "error", "unknown", "race-free"]
    record = min(records, key=lambda record: severity.index(record["verdict"]))
    verdict = record["verdict"]
    seconds = sum(record["seconds"] for record in records)
    if verdict == "unknown" and case.verdict != "error":
        return Result(case, "undecided", f"expected {case.verdict}: {record['reason']}", seconds)
    if verdict != case.verdict and (case.verdict != "open" or verdict == "error"):
        detail = record.get("reason") or ", ".join(each["kind"] for each in record["races"] + record["violations"])
        return Result(case, "wrong", f"expected {case.verdict}, got {verdict} {detail}".rstrip(), seconds)
    found = {race["kind"] for record in records for race in record["races"]}
    if verdict == "race" and case.kinds - found:
        remark = f"labelled {', '.join(sorted(case.kinds))}, found {', '.join(sorted(found))}"
        return Result(case, "right", remark, seconds)
    return Result(case, "right", "", seconds)


def traces_that_fail(program: str, records: dict[str, list[dict[str, Any]]]) -> list[str]:
    traces = [race["trace"] for group in records.values() for record in group for race in record["races"]]
    failures: list[str] = []
    for start in range(0, len(traces), BATCH):
        batch = traces[start : start + BATCH]
        output = subprocess.run([program, "replay", *batch], stdout=subprocess.PIPE, text=True, check=False).stdout
        failures += (Path(trace).name for trace in batch if f"{trace}: the race reproduces" not in output)
    print(f"{len(traces) - len(failures)} of {len(traces)} traces replay", *failures, sep="\n  not ")
    return failures


def print_table(corpus: Path, results: list[Result]) -> None:
    groups = defaultdict(list)
    for result in results:
        folder = result.case.name.rpartition("/")[0] or corpus.resolve().name
        groups[f"{folder} ({'bytecode' if result.case.path.suffix == '.tileirbc' else 'text'})"].append(result)
    rows = [*sorted(groups.items()), ("all", results)]
    width = max(len(name) for name, _ in rows)
    print(f"{'':{width}}  right  undecided  wrong  decided  total s  mean ms   max ms  slowest")
    for name, group in rows:
        right, undecided, wrong = (sum(r.grade == g for r in group) for g in ("right", "undecided", "wrong"))
        total = sum(result.seconds for result in group)
        slowest = max(group, key=lambda result: result.seconds)
        print(
            f"{name:{width}}  {right:5}  {undecided:9}  {wrong:5}  {1 - undecided / len(group):7.1%}  {total:7.2f}"
            f"  {1000 * total / len(group):7.1f}  {1000 * slowest.seconds:7.0f}  {slowest.case.path.stem}"
        )


def read_excused(path: Path) -> set[str]:
    """One stem a line; what follows it is its cause."""
    lines = path.read_text(encoding="utf-8").splitlines()
    return {line.split()[0] for line in lines if line.strip() and not line.startswith("#")}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--program", default=os.environ.get("TILEVERIFY", "build/tileverify"))
    parser.add_argument("--flags", default="", help="more options for tileverify")
    parser.add_argument("--match", default="", help="only the stems that contain this")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="only every Nth dump")
    parser.add_argument("--replay", action="store_true", help="also save and replay a trace of every race")
    parser.add_argument("--undecided", type=Path, help="run as a test: only the stems listed there may be undecided")
    options = parser.parse_args()

    cases = [case for case in read_cases(options.corpus) if options.match in case.name][:: options.every]
    if not cases:
        sys.exit(f"{options.corpus}: no expected.tsv lists a kernel to score")
    with tempfile.TemporaryDirectory() as traces:
        flags = shlex.split(options.flags) + (["--counterexamples", traces] if options.replay else [])
        records = judge(options.program, flags, cases)
        failed = len(traces_that_fail(options.program, records)) if options.replay else 0
    results = [grade(case, records[str(case.path)]) for case in cases]
    for kind, label in (("right", "other kind"), ("undecided", "undecided"), ("wrong", "WRONG")):
        for result in results:
            if result.grade == kind and result.remark:
                print(f"{label}: {result.case.path}: {result.remark}")
    print_table(options.corpus, results)

    failed += sum(result.grade == "wrong" for result in results)
    if options.undecided:
        excused = read_excused(options.undecided)
        failed += sum(result.grade == "undecided" and result.case.name not in excused for result in results)
        print(f"{sum(result.grade == 'right' for result in results)} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
