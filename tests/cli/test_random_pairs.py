#!/usr/bin/env python3
"""Verdicts on random pairs of launches against brute force. PAIRS=FIRST:COUNT picks other seeds."""

import collections
import itertools
import os
import random

from harness import CommandTest, main
from pairs import kernel, touched
from view_pairs import RandomViewPair

GRIDS = {"[n]": lambda n: (n, 1), "[2]": lambda _: (2, 1), "[2, n]": lambda n: (2, n), "[1]": lambda _: (1, 1)}
SIZES = {"1 <= n <= 5": range(1, 6), "n == 2": [2], "3 <= n <= 4": [3, 4]}
RELATIONS = {"1": lambda *_: True, "first.n == second.n": int.__eq__, "first.n < second.n + 2": lambda a, b: a < b + 2}


def random_steps(dice, depth=0):
    steps = []
    for _ in range(dice.randint(1, 3)):
        kind = dice.choice(["load", "store", "store", "add", "wait", "signal", *["if", "for"] * (depth < 2)])
        if kind in ("if", "for"):
            steps.append((kind, random_steps(dice, depth + 1)))
        elif kind in ("wait", "signal"):
            steps.append(kind)
        else:
            steps.append((kind, *map(dice.choice, ("pq", [0, 1, 2, 4], [0, 0, 1, 2], range(4)))))
    return steps


class RandomPair:
    may_pass_wait = False

    def __init__(self, seed):
        dice = random.Random(seed)
        self.steps = [random_steps(dice), random_steps(dice)]
        self.grids = dice.choices(list(GRIDS), k=2)
        self.sizes = dice.choices(list(SIZES), k=2)
        self.is_dependent = dice.random() < 0.6
        self.same = dice.choice([["pp"], ["pq"], ["pp", "qq"], ["pq", "qp"]])
        self.relation = dice.choice(list(RELATIONS))
        if not self.launches():
            self.relation = "1"
        self.recorded = dice.choice(self.launches()) if dice.random() < 0.5 else None

    def launches(self):
        every = itertools.product(*(SIZES[size] for size in self.sizes))
        return [sizes for sizes in every if RELATIONS[self.relation](*sizes)]

    def conflicts(self, sizes):
        """As the element of each side."""
        first, second = (
            touched(self.steps[side], GRIDS[self.grids[side]](n), n, side and self.is_dependent)
            for side, n in enumerate(sizes)
        )
        return {
            (a[2], b[2])
            for a, b in itertools.product(first, second)
            if a[1] + b[1] in self.same and a[2] == b[2] and (a[0] != b[0] or a[0] == "store")
        }

    def sizes_of(self, launch):
        return launch["args"]["n"]

    def launch(self, side):
        n = self.recorded[side]
        grid = list(GRIDS[self.grids[side]](n))
        return f"{{grid: {grid}, args: {{p: {{elements: 64}}, q: {{elements: 64}}, n: {n}}}}}"

    def files(self, stem):
        for side, name in enumerate("ab"):
            yield f"{stem}{name}.tir", kernel(name, self.steps[side])
            yield f"{stem}{name}.yaml", f"params: [p, q, n]\ngrid: {self.grids[side]}\nrequires: [{self.sizes[side]}]\n"
        text = f"first: {stem}a.tir\nsecond: {stem}b.tir\norder: {'dependent' if self.is_dependent else 'none'}\n"
        text += f"same: {[list(link) for link in self.same]}\nrequires: ['{self.relation}']\n"
        if self.recorded:
            text += f"launches: [{{first: {self.launch(0)}, second: {self.launch(1)}}}]\n"
        yield f"{stem}.pair", text


class RandomPairs(CommandTest):
    def test_bare_pointers(self):
        self.hold_to_brute_force(RandomPair, "0:200")

    def test_arrays_and_views(self):
        self.hold_to_brute_force(RandomViewPair, "0:100")

    def hold_to_brute_force(self, make, seeds):
        first, count = map(int, os.environ.get("PAIRS", seeds).split(":"))
        pairs = {f"{seed}.pair": make(seed) for seed in range(first, first + count)}
        for name, pair in pairs.items():
            for file in pair.files(name.removesuffix(".pair")):
                self.write(*file)
        tally = collections.Counter()
        for record in self.records(1, "*.pair", "--jobs", 1):
            pair, verdict = pairs.pop(record["file"]), record["verdict"]
            is_racy = any(map(pair.conflicts, pair.launches()))
            tally[is_racy, verdict] += 1
            self.assertIn(verdict, ("race" if is_racy else "race-free", "unknown"), record)
            if pair.recorded and (verdict == "race" or not pair.may_pass_wait):
                self.assertEqual(verdict == "race", bool(pair.conflicts(pair.recorded)), record)
            for race in record["races"]:
                sizes = tuple(map(pair.sizes_of, race["launches"]))
                self.assertIn(sizes, pair.launches(), record)
                self.assertIn((race["first"]["offset"], race["second"]["offset"]), pair.conflicts(sizes), record)
        print(sorted(tally.items()))
        self.assertEqual(pairs, {})
        self.assertGreater(tally[False, "race-free"], 10 * tally[False, "unknown"])
        self.assertGreater(tally[True, "race"], 4 * tally[True, "unknown"])


main()
