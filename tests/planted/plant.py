#!/usr/bin/env python3
"""Plant each bug of bugs.txt in a scratch copy, and see that no racy kernel is proved with the race search off."""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "scripts"))

from score import read_cases  # noqa: E402

NOT_SOURCES = shutil.ignore_patterns("build", ".*")
REFUSED = "the checker could not follow"


class Bug(NamedTuple):
    name: str
    file: str
    code: str
    replacement: str

    def planted_in(self, text):
        pattern = r"\s*".join(map(re.escape, self.code.split()))
        text, count = re.subn(pattern, lambda _: self.replacement, text)
        if count != 1:
            raise LookupError(f"{self.file} has the code of '{self.name}' {count} times")
        return text


# Shows that a false proof would be seen.
ALL_KINDS, NOT_THE_FIRST = "for (TvRaceKind kind = 0;", "for (TvRaceKind kind = 1;"
CONTROL = Bug("control: the checker skips races between blocks", "encoder/check/theorem.c", ALL_KINDS, NOT_THE_FIRST)
ACCOMPLICE = Bug("and so does the search", "encoder/search/pair.c", ALL_KINDS, NOT_THE_FIRST)


def search_off(halvings):
    options = f".proof_only = true, .budget_halvings = {halvings},"
    return Bug("the race search is off", "cli/judge.c", ".suggests_fixes = true,", options)


def read_bugs():
    paragraphs = Path(__file__).with_name("bugs.txt").read_text().strip().split("\n\n")[1:]
    return [Bug(*paragraph.split("\n")) for paragraph in paragraphs]


def plant(copy, bug):
    (copy / bug.file).write_text(bug.planted_in((copy / bug.file).read_text()))


def judge(copy, bugs, dumps):
    """The kernels that were proved, and the number whose proof the checker refused."""
    originals = {bug.file: (copy / bug.file).read_text() for bug in bugs}
    for bug in bugs:
        plant(copy, bug)
    subprocess.run(["make", "-s", "CFLAGS=-O1 -w"], cwd=copy, check=True, stdout=subprocess.DEVNULL)
    for file, text in originals.items():
        (copy / file).write_text(text)
    command = [copy / "build/tileverify", "--format=json", "--no-cache", "--no-settings", "--checks=races", *dumps]
    records = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)["kernels"]
    proved = [record["file"] for record in records if record["verdict"] == "race-free"]
    return proved, sum(REFUSED in (record.get("reason") or "") for record in records)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--match", default="", help="only the bugs with this in their name or file")
    parser.add_argument("--halvings", type=int, default=0, help="halve the search's budget this many times")
    arguments = parser.parse_args()
    cases = [case for corpus in arguments.corpora for case in read_cases(corpus.resolve()) if case.verdict == "race"]
    dumps = list({case.path.with_suffix(""): case.path for case in cases}.values())
    bugs = [bug for bug in read_bugs() if arguments.match in bug.name + bug.file]
    failed = 0
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder)
        shutil.copytree(ROOT, copy, ignore=NOT_SOURCES, dirs_exist_ok=True)
        plant(copy, search_off(arguments.halvings))
        print(f"{len(dumps)} racy kernels\nproved  refused  bug")
        for bug in bugs:
            proved, refused = judge(copy, [bug], dumps)
            print(f"{len(proved):6} {refused:8}  {bug.name}", *proved, flush=True)
            failed += bool(proved)
        proved, refused = judge(copy, [CONTROL, ACCOMPLICE], dumps)
        print(f"{len(proved):6} {refused:8}  {CONTROL.name}")
    print(f"{len(bugs)} bugs, {failed} with a false proof")
    return bool(failed) or not proved


if __name__ == "__main__":
    sys.exit(main())
