#!/usr/bin/env python3
"""The trusted folders stand alone, have no circle, and are the only source of a proof."""

import graphlib
import re
import subprocess
import sys
import unittest
from pathlib import Path

from harness import PROGRAM, ROOT, main

sys.path.insert(0, str(ROOT / "tests/planted"))

import plant

MAY_USE = {
    "encoder/semantics": {"base", "model", "encoder/semantics"},
    "encoder/check": {"base", "model", "encoder/semantics", "encoder/check"},
}
FILES = [path.relative_to(ROOT) for folder in MAY_USE for path in sorted((ROOT / folder).glob("*.[ch]"))]


def includes(file):
    return [Path(header) for header in re.findall(r'^#include "(.+)"', (ROOT / file).read_text(), re.MULTILINE)]


def symbols(source, kinds):
    compiled = Path(PROGRAM).parent / source.with_suffix(".o")
    lines = subprocess.run(["nm", "-P", compiled], capture_output=True, text=True, check=True).stdout.splitlines()
    return {line.split()[0] for line in lines if line.split()[1] in kinds}


def calls():
    """For each trusted source file, those of the library whose functions it uses."""
    sources = [path.relative_to(ROOT) for top in ("base", "model", "encoder") for path in (ROOT / top).rglob("*.c")]
    home = {name: source for source in sources for name in symbols(source, "TDRB")}
    trusted = [file for file in FILES if file.suffix == ".c"]
    return {file: {home[name] for name in symbols(file, "U") if name in home} for file in trusted}


class Boundary(unittest.TestCase):
    def assert_stands_alone(self, uses):
        self.assertGreater(len(uses), 20)
        pairs = [(file, used) for file in uses for used in uses[file]]
        strays = [(file, used) for file, used in pairs if str(used.parent) not in MAY_USE[str(file.parent)]]
        self.assertEqual(strays, [])
        graphlib.TopologicalSorter(uses).prepare()

    def test_includes_stay_inside_and_run_one_way(self):
        self.assert_stands_alone({file: includes(file) for file in FILES})

    def test_calls_stay_inside_and_run_one_way(self):
        self.assert_stands_alone(calls())

    def test_semantics_calls_no_solver(self):
        sources = [file for file in FILES if file.suffix == ".c" and file.parent.name == "semantics"]
        self.assertEqual([name for file in sources for name in symbols(file, "U") if name.startswith("Z3_")], [])

    def test_only_the_checker_makes_a_verdict_race_free(self):
        uses = re.compile(r"(?<![=!]= )(?<!case )(?<!\[)\bTV_RACE_FREE\b")
        files = [path for top in ("encoder", "cli") for path in (ROOT / top).rglob("*.[ch]")]
        makers = [path for path in files if uses.search(re.sub(r"\s+", " ", path.read_text()))]
        claims_for_the_seal = ROOT / "encoder/certificate/recheck.c"
        self.assertEqual(set(makers), {ROOT / "encoder/check/theorem.c", claims_for_the_seal})

    def test_each_planted_bug_fits_the_code(self):
        bugs = plant.read_bugs()
        self.assertGreaterEqual(len(bugs), 40)
        self.assertEqual([bug.name for bug in bugs if str(Path(bug.file).parent) in MAY_USE], [])
        for bug in (*bugs, plant.CONTROL, plant.ACCOMPLICE, plant.search_off(0)):
            with self.subTest(bug.name):
                text = (ROOT / bug.file).read_text()
                self.assertNotEqual(bug.planted_in(text), text)


main()
