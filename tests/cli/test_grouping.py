#!/usr/bin/env python3
"""The default text: kernels by function, each finding once, and what a pass rests on."""

import json

from harness import BROKEN, ONE_BLOCK, RACY, SAFE, UNDECIDED, CommandTest, kernel, main

AT = 'loc("ops.py":7:4)'


def unordered_stores(count):
    lines = kernel("many").splitlines()
    stores = [lines[-3].replace("%done", f"%done{number}") for number in range(count)]
    return "\n".join([*lines[:-3], *stores, *lines[-2:]])


class Grouping(CommandTest):
    def headlines(self, status, *arguments):
        return [line for line in self.output(status, *arguments).splitlines() if not line.startswith(" ")]

    def test_the_worst_comes_first_and_a_pass_takes_one_line(self):
        for name, dump in {"a-1": SAFE, "a-2": SAFE, "b": UNDECIDED, "c": BROKEN, "d": RACY}.items():
            self.write(f"k/{name}.tir", dump)
        lines = self.output(1, "k").splitlines()
        self.assertEqual(
            [line for line in lines if not line.startswith(" ")][:3],
            ["k/d.tir: overlap: race", "k/c.tir: error", "k/b.tir: opaque: unknown"],
        )
        self.assertEqual(
            lines[-3:],
            [
                "k/a-*.tir: fill: race-free in 2 specialisations; bounds not proved",
                "proofs by contract: 0 traced, 0 observed, 0 written, 2 on the defaults alone",
                "5 kernels: 2 race-free, 1 with a race, 1 unknown, 1 with an error",
            ],
        )
        self.assertNotIn("fill", self.output(1, "-q", "k"))
        self.assertEqual(self.output(1, "-v", "k").count("fill: race-free\n  assumes "), 2)

    def test_specialisations_share_a_finding(self):
        for step in (32, 48, 64):
            self.write(f"k/{step}.tir", kernel(step=step, location=AT))
        self.write("k/other.tir", kernel(step=48, location=AT.replace("7", "9")))
        text = self.output(1, "k")
        self.assertTrue(text.startswith("k/*.tir: fill: race in 3, race-free in 1 of 4 specialisations"), text)
        self.assertEqual(text.count("race[between-blocks]"), 2)
        self.assertIn("= in: k/32.tir, k/48.tir\n", text)
        self.assertIn("= in: k/other.tir\n", text)

    def test_functions_of_one_name_in_two_modules_stay_apart(self):
        for module in "ab":
            self.write(f"k/{module}.tir", f'{SAFE.rstrip()} loc("{module}.py":1:0)\n')
        self.assertEqual([line.split(":")[0] for line in self.headlines(0, "k")[:2]], ["k/a.tir", "k/b.tir"])

    def test_proofs_are_counted_by_their_least_certain_condition(self):
        contracts = {
            "traced": "host: {grid: [1]}\n",
            "observed": "observed: {grid: [1]}\n",
            "written": ONE_BLOCK,
        }
        for name, contract in contracts.items():
            self.write(f"k/{name}.tir", RACY)
            self.write(f"k/{name}.yaml", contract)
        self.assertEqual([record["basis"] for record in self.records(0, "k")], sorted(contracts))
        self.assertIn("proofs by contract: 1 traced, 1 observed, 1 written\n", self.output(0, "k"))

    def test_a_pass_names_what_is_excused(self):
        self.write("a.yaml", "accept: [{kind: between-blocks, count: 1, reason: known}]\n")
        self.assertRegex(
            self.output(0, self.write("a.tir", RACY)),
            r"\Aa.tir: overlap: race \(accepted\); accepted race\[between-blocks\] on arg0.*\n\Z",
        )

    def test_many_races_alike_are_shown_briefly_and_counted_in_full(self):
        dump = self.write("a.tir", unordered_stores(12))
        text = self.output(1, dump, "--counterexamples", "t")
        self.assertEqual(text.count("race[within-block]"), 3)
        self.assertIn("63 more of this kind on this array", text)
        self.assertEqual(len(self.files("t")), 40)
        races = self.records(1, dump, "--counterexamples", "t")[0]["races"]
        self.assertEqual(len(races), 66)
        self.output(1, "replay", races[-1]["trace"])
        self.output(0, dump, "--write-baseline", "b.json")
        self.assertEqual([finding["count"] for finding in json.loads(self.read("b.json"))["findings"]], [66])


main()
