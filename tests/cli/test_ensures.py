#!/usr/bin/env python3
"""A contract's `ensures`: each rule of docs/postconditions.md, with a twin for each side condition."""

import hashlib
import json
import os
import random
from functools import partial

from harness import ROOT, CommandTest, main
from programs import LANES, spell

PROVED, BROKEN, OPEN = "race-free", "unsafe", "unknown"
ZEROED = "zeroed(out)"
IN_RANGE = "all(0 <= out[i] < n for i in range(len(out)))"
TILED = {"grid": [f"cdiv(n, {LANES})"], "requires": ["1 <= n == len(out) == len(x) < 2**30"]}
COUNTED = {"grid": ["any"], "requires": [ZEROED, "len(out) == 4"]}
CHECKS = "--checks", "races"


def contract(base, *ensures, requires=(), **more):
    keys = {"params": ["x: pointer", "out: pointer", "n"], **base, "ensures": ensures, **more}
    keys["requires"] = [*keys["requires"], *requires]
    return json.dumps(keys).replace('"x: pointer", "out: pointer"', "x: pointer, out: pointer")


def counter(p, last=-1, step=1, reset=0, cell=0, ordered=True, masked=False, idle=False, subtracts=False, after=False):
    if idle:
        p.leave_if(p.block.equals(2))
    found = p.update("add", 0, step, p.block < 3 if masked else None)
    if not ordered:
        p.forget_token()
    with p.when(found.equals((p.grid + last) * step)):
        if subtracts:
            p.update("add", 0, p.grid * -step + reset)
        else:
            p.publish(cell, reset)
    if after:
        p.update("max", 0, p.block)


def subtract_then_add(p):
    with p.when(p.update("add", 0, 1).equals(p.grid - 1)):
        p.update("add", 0, p.grid * -1)
        p.update("add", 0, 1)


def set_bits(p):
    for bit in 1, 2, 4:
        p.update("or", 0, bit)


def store_after_loop(p, leaves):
    p.repeat(0, p.n, 1, lambda i, _: p.leave_if(i.equals(1)) if leaves else p.wait(lambda: p.update("max", 1, 0) < 1))
    p.publish(0, 1)


def by_remainder(p, period):
    with p.when(((p.update("add", 0, 1) + 1) % period).equals(0)):
        p.publish(0, 0)


def tile_counters(p, tile, count):
    with p.when(p.update("add", tile(p), 1).equals(count(p) - 1)):
        p.publish(tile(p), 0)


def lock(p, free=0, leaves=False, ordered=True, cell=0, exchanges=False):
    p.wait(lambda: (p.update("xchg", 0, 1) if exchanges else p.swap(0, 0, 1)).equals(0))
    if leaves:
        p.leave_if(p.block.equals(p.grid - 1))
    if not ordered:
        p.forget_token()
    p.publish(cell, free)


def flag(p, consumer=1, waits=True, twice=False, swaps=False):
    with p.when(p.block < 1 + 2 * twice if not twice else (p.block % 2).equals(0)):
        p.publish(0, 1)
    with p.when(p.block.equals(consumer)):
        if swaps:
            p.wait(lambda: p.swap(0, 1, 0).equals(1))
            return
        if waits:
            p.wait(lambda: p.load(p.out, 0, order="acquire device").equals(1))
        p.publish(0, 0)


def clamp(p, high=-1, short=0, spoils=False):
    index = p.block * LANES + p.lane
    value = p.load(p.x, index, index < p.n).at_least(0).at_most(p.n + high)
    p.store(index, value, index < p.n - short)
    if spoils:
        p.store(index, -1, index < p.n, pointer=p.x)


def strided_fill(p, stride=0):
    def body(start, _):
        p.store(start + p.lane, p.n - 1 - (start + p.lane), start + p.lane < p.n)

    p.repeat(p.block * LANES, p.n, (p.grid + stride) * LANES, body)


def overwrite(p, first=-1, second=0):
    p.store(p.block, first)
    p.store(p.block, second)


def prefix_sum(p, carries=True):
    def body(chunk, carry):
        index = chunk * LANES + p.lane
        counts = p.load(p.x, index, index < p.n)
        p.store(index, p.running_total(counts) + carry, index < p.n)
        return carry + p.total(counts) if carries else None

    p.repeat(0, (p.n + (LANES - 1)) // LANES, 1, body)


def serial_sum(p):
    def body(i, carry):
        p.store(i, carry)
        return carry + p.load(p.x, i)

    p.repeat(0, p.n, 1, body)


def count_below(p, padded=False):
    def body(chunk, carry):
        index = chunk * LANES + p.lane
        below = p.load(p.x, index, index < p.n) < p.block
        return carry + p.total(p.select(below if padded else below & (index < p.n), 1, 0))

    p.store(p.block, p.repeat(0, (p.n + (LANES - 1)) // LANES, 1, body))


class Postconditions(CommandTest):
    def add(self, name, build, text):
        self.write(f"{name}.yaml", text)
        return self.write(f"{name}.tir", spell(build))

    def assert_verdicts(self, cases):
        for name, (build, text, _) in cases.items():
            self.add(name, build, text)
        expected = {f"{name}.tir": verdict for name, (_, _, verdict) in cases.items()}
        records = self.records(1, *expected, *CHECKS)
        self.assertEqual({record["file"]: record["verdict"] for record in records}, expected)
        for record in records:
            self.assertEqual(all(each["proved"] for each in record["ensures"]), record["verdict"] == PROVED)
            self.assertLessEqual({each["kind"] for each in record["violations"]}, {"broken-ensures"})

    def test_a_counter_that_the_last_block_resets(self):
        zeroed = contract(COUNTED, ZEROED)
        tiles = {"grid": ["any", "any"], "requires": [ZEROED, "len(out) == grid[0]"]}
        flat = {"grid": ["4 * n"], "requires": [ZEROED, "len(out) == n"]}
        self.assert_verdicts(
            {
                "plain": (counter, zeroed, PROVED),
                "subtracts": (partial(counter, subtracts=True), zeroed, PROVED),
                "downwards": (partial(counter, step=-1), zeroed, PROVED),
                "by_row": (
                    partial(tile_counters, tile=lambda p: p.block, count=lambda p: p.rows),
                    contract(tiles, ZEROED),
                    PROVED,
                ),
                "by_quotient": (
                    partial(tile_counters, tile=lambda p: p.block // 4, count=lambda p: p.n * 0 + 4),
                    contract(flat, ZEROED),
                    PROVED,
                ),
                "by_remainder": (partial(by_remainder, period=4), contract(COUNTED | {"grid": [4]}, ZEROED), PROVED),
                "uneven_period": (partial(by_remainder, period=4), contract(COUNTED | {"grid": [5]}, ZEROED), BROKEN),
                "not_the_only_other": (subtract_then_add, contract(COUNTED, "out[0] == grid[0] + 1"), BROKEN),
                "may_overtake": (
                    partial(counter, ordered=False, reset=-7),
                    contract(COUNTED, "out[0] == -7 or out[0] == grid[0]"),
                    OPEN,
                ),
                "total": (lambda p: p.update("add", 0, 2), contract(COUNTED, "out[0] == 2 * grid[0]"), PROVED),
                "total_wraps": (
                    lambda p: p.update("add", 0, 2**30),
                    contract(COUNTED, "out[0] == 2**30 * grid[0]"),
                    BROKEN,
                ),
                "ragged_tiles": (
                    partial(tile_counters, tile=lambda p: p.block // 4, count=lambda p: p.n * 0 + 4),
                    contract(flat | {"grid": ["4 * n - 1"]}, ZEROED),
                    BROKEN,
                ),
                "nobody_is_last": (partial(counter, last=0), zeroed, BROKEN),
                "too_soon": (partial(counter, last=-2), zeroed, BROKEN),
                "to_one": (partial(counter, reset=1), zeroed, BROKEN),
                "subtracts_less": (partial(counter, subtracts=True, reset=1), zeroed, BROKEN),
                "other_cell": (partial(counter, cell=1), zeroed, BROKEN),
                "masked": (partial(counter, masked=True), zeroed, BROKEN),
                "idle": (partial(counter, idle=True), zeroed, BROKEN),
                "written_after": (partial(counter, after=True), zeroed, BROKEN),
                "dirty": (counter, contract(COUNTED | {"requires": ["len(out) == 1"]}, ZEROED), BROKEN),
                "laps": (partial(counter, step=2**30), zeroed, OPEN),
                "unordered": (partial(counter, ordered=False), zeroed, OPEN),
            }
        )

    def test_locks_and_flags(self):
        zeroed, pair = contract(COUNTED, ZEROED), contract(COUNTED, ZEROED, requires=["grid[0] >= 2"])
        self.assert_verdicts(
            {
                "lock": (lock, zeroed, PROVED),
                "exchange": (partial(lock, exchanges=True), zeroed, PROVED),
                "more_values": (set_bits, contract(COUNTED, "out[0] <= 6"), BROKEN),
                "after_waits": (partial(store_after_loop, leaves=False), contract(COUNTED, "out[0] == 1"), PROVED),
                "after_a_return": (partial(store_after_loop, leaves=True), contract(COUNTED, "out[0] == 1"), BROKEN),
                "kept": (partial(lock, leaves=True), zeroed, BROKEN),
                "not_free": (partial(lock, free=2), zeroed, BROKEN),
                "other_lock": (partial(lock, cell=1), zeroed, BROKEN),
                "unordered": (partial(lock, ordered=False), zeroed, OPEN),
                "flag": (flag, pair, PROVED),
                "swapped": (partial(flag, swaps=True), pair, PROVED),
                "no_consumer": (flag, zeroed, BROKEN),
                "no_wait": (partial(flag, waits=False), pair, BROKEN),
                "two_producers": (partial(flag, twice=True), pair, BROKEN),
            }
        )

    def test_an_index_array_is_in_range(self):
        ranged, each = contract(TILED, IN_RANGE), {"grid": ["n"], "requires": ["len(out) == n"]}
        any_grid = TILED | {"grid": ["any"]}
        self.assert_verdicts(
            {
                "clamped": (clamp, ranged, PROVED),
                "held_before": (partial(clamp, short=1), contract(TILED, IN_RANGE, requires=[IN_RANGE]), PROVED),
                "reversed": (strided_fill, contract(any_grid, IN_RANGE, "distinct(out)"), PROVED),
                "overwritten": (overwrite, contract(each, IN_RANGE), PROVED),
                "greatest": (
                    lambda p: p.update("max", p.block % 4, p.block),
                    contract(COUNTED, "0 <= out[1] < grid[0]"),
                    PROVED,
                ),
                "one_over": (partial(clamp, high=0), ranged, BROKEN),
                "masked_tail": (partial(clamp, short=1), ranged, BROKEN),
                "short_grid": (clamp, contract(TILED | {"grid": [f"n // {LANES}"]}, IN_RANGE), BROKEN),
                "skips": (partial(strided_fill, stride=1), contract(any_grid, IN_RANGE), BROKEN),
                "spoilt": (partial(overwrite, first=0, second=-1), contract(each, IN_RANGE), BROKEN),
                "apart": (partial(clamp, spoils=True), ranged, PROVED),
                "aliased": (partial(clamp, spoils=True), contract(TILED, IN_RANGE, in_place=[["x", "out"]]), OPEN),
                "past_the_end": (clamp, contract(TILED, "out[n] == out[n]"), OPEN),
                "by_zero": (clamp, contract(TILED, "0 // (n - 1) == 0"), OPEN),
                "not_modelled": (clamp, contract(TILED, "sum(0 for i in range(n)) == 0"), OPEN),
            }
        )

    def test_a_prefix_sum_ascends(self):
        one = {"grid": [1], "requires": ["1 <= n == len(out) == len(x) <= 2**20"]}
        small, signed, large = (
            f"all({bounds} for i in range(n))" for bounds in ("0 <= x[i] <= 1000", "-1 <= x[i] <= 9", "0 <= x[i]")
        )
        bins = {"grid": ["len(out)"], "requires": ["1 <= n == len(x) < 2**30"]}
        counted = "all(0 <= out[i] <= n for i in range(len(out)))"
        self.assert_verdicts(
            {
                "serial": (serial_sum, contract(one, "ascending(out)", "out[0] == 0", requires=[small]), PROVED),
                "chunked": (prefix_sum, contract(one, "ascending(out)", requires=[small]), PROVED),
                "bins": (count_below, contract(bins, "ascending(out)", counted), PROVED),
                "negative": (serial_sum, contract(one, "ascending(out)", requires=[signed]), BROKEN),
                "wraps": (serial_sum, contract(one, "ascending(out)", requires=[large]), BROKEN),
                "no_carry": (
                    partial(prefix_sum, carries=False),
                    contract(one, "ascending(out)", requires=[small]),
                    BROKEN,
                ),
                "counts_padding": (partial(count_below, padded=True), contract(bins, counted), BROKEN),
                "tighter": (count_below, contract(bins, counted.replace("<= n", "< n")), BROKEN),
            }
        )

    def test_writes_that_race_leave_nothing_known(self):
        accept = [{"kind": "between-blocks", "reason": "equal values"}]
        dump = self.add("k", lambda p: p.store(0, 0), contract(COUNTED, ZEROED, accept=accept))
        [record] = self.records(3, dump)
        self.assertFalse(record["ensures"][0]["proved"])
        self.assertIn("mend the race", record["advice"])
        self.add("k", lambda p: p.store(0, 0), contract(COUNTED))
        self.output(0, dump, "--write-baseline", "known.json")
        self.add("k", lambda p: p.store(0, 0), contract(COUNTED, ZEROED))
        self.output(3, dump, "--baseline", "known.json")

    def test_a_byte_that_is_stored_to_a_boolean_counts(self):
        body = """
            entry @kernel(%out: tile<ptr<i1>>) {
                %bytes = ptr_to_ptr %out : tile<ptr<i1>> -> tile<ptr<i8>>
                %one = constant <i8: 1> : tile<i8>
                %done = store_ptr_tko weak %bytes, %one : tile<ptr<i8>>, tile<i8> -> token
                return
            }"""
        self.write("k.yaml", "{params: [out: pointer], grid: [1], requires: [len(out) == 1], ensures: ['out[0] == 0']}")
        self.assertEqual(self.verdicts(1, self.write("k.tir", body)), [("k.tir", BROKEN)])

    def test_a_changed_clause_is_judged_again(self):
        dump = self.add("k", counter, contract(COUNTED, ZEROED))
        self.assertIn(ZEROED, self.output(0, dump, "--verbose"))
        self.add("k", counter, contract(COUNTED, ZEROED, "out[0] == 1"))
        for flags in (), CHECKS, ("--strict",):
            self.assertEqual(self.verdicts(1, dump, *flags), [(dump, BROKEN)])

    def test_a_broken_clause_has_a_trace_that_replays(self):
        dump = self.add("k", partial(counter, reset=1), contract(COUNTED, ZEROED))
        [violation] = self.records(1, dump, "--counterexamples", "traces")[0]["violations"]
        self.assertEqual(violation["access"]["array"], "out")
        self.assertIn("false when the launch has ended", self.output(1, "replay", violation["trace"]))
        self.add("k", counter, contract(COUNTED, ZEROED, accept=[{"kind": "broken-ensures", "reason": "no"}]))
        self.assertIn("expected one of", self.refusal(dump))

    def test_recorded_launches_are_judged_by_themselves(self):
        launch = {"grid": [2], "args": {"x": {"elements": 1}, "out": {"elements": 4}, "n": 1}}
        dump = self.add("k", flag, contract(COUNTED, ZEROED, launches=[launch]))
        self.assertEqual(self.verdicts(0, dump, "--launches", *CHECKS), [(dump, PROVED)])

    def test_a_certificate_covers_it(self):
        bins = {"grid": ["len(out)"], "requires": ["1 <= n == len(x) < 2**30"]}
        for name, build, base, clause in ("a", counter, COUNTED, ZEROED), ("b", count_below, bins, "ascending(out)"):
            self.output(0, self.add(name, build, contract(base, clause)), "--proofs", "proofs")
            self.assertIn(clause, self.read(f"proofs/{name}.md"))
        self.assertIn("ensures: ascending(out)", self.output(0, "recheck", "proofs"))

    def test_a_certificate_of_less_does_not_cover_it(self):
        self.output(0, self.add("k", counter, contract(COUNTED)), "--proofs", "proofs")
        certificate = json.loads(self.read("proofs/k.certificate"))
        self.add("k", counter, contract(COUNTED, ZEROED))
        certificate["contract"]["sha256"] = hashlib.sha256(self.read("k.yaml").encode()).hexdigest()
        self.assertIn(
            "do not cover", self.output(3, "recheck", self.write("proofs/k.certificate", json.dumps(certificate)))
        )


def random_value(p, rng, near):
    """Any of the values at hand, changed a little."""
    value = rng.choice([*near, p.block, p.n, p.grid])
    for _ in range(rng.randrange(3)):
        other = rng.choice([0, 1, 1, 2, -1, p.n, p.block])
        value = rng.choice([value.__add__, value.__sub__, value.__mul__, value.at_most, value.at_least])(other)
    return value


def random_stores(p, rng):
    for _ in range(rng.randint(1, 2)):
        index = p.block * LANES + p.lane
        mask = index < p.n - rng.choice([0, 0, 0, 1])
        if rng.random() < 0.3:
            mask &= random_value(p, rng, [index]) < p.n
        loaded = p.load(rng.choice([p.x, p.out]), index, index < p.n)
        value = random_value(p, rng, [index, loaded, p.running_total(loaded & 1)])
        p.store(index, value.at_least(0).at_most(p.n - 1) if rng.random() < 0.5 else value, mask)


def random_atomics(p, rng):
    found = p.update("add", 0, 1) if rng.random() < 0.6 else p.block
    for _ in range(rng.randint(1, 3)):
        guard = rng.choice(
            [found.equals(p.grid - 1)] * 3 + [found.equals(0), p.block.equals(1), found < 2, p.n < 2, p.n < 99]
        )
        cell, value = rng.choice([0, 0, 0, 1, p.block % 2]), rng.choice([0, 0, 0, 1, p.block, p.grid * -1])
        if rng.random() < 0.1:
            p.forget_token()
        with p.when(guard):
            mode = rng.choice(["store", "store", "store", "add", "max", "min", "xchg", "swap", "lock"])
            if mode == "lock":
                p.wait(lambda: p.swap(2, 0, 1).equals(0))
                p.publish(rng.choice([2, 2, 2, 1]), 0)
            elif mode == "store":
                p.publish(cell, value)
            elif mode == "swap":
                p.swap(cell, rng.choice([0, 1, p.grid]), value)
            else:
                p.update(mode, cell, value)


def random_problem(seed):
    """A kernel, its contract but for `ensures`, and clauses to try."""
    rng = random.Random(seed)
    bounds = ["0 <= {}", "{} < n", "{} <= n", "{} == 0", "{} <= grid[0]", "{} != 1", "{} <= 1"]
    if seed % 2:
        clauses = [
            ZEROED,
            "out[0] == grid[0]",
            *(bound.format(f"out[{cell}]") for bound in bounds for cell in range(3)),
        ]
        sizes = [(grid, 4, n) for grid in range(1, 6) for n in (1, 2)]
        build, base = partial(random_atomics, rng=rng), COUNTED
    else:
        clauses = [
            f"all({bound.format('out[i]')} for i in range({stop}))" for bound in bounds for stop in ("n", "n - 1")
        ]
        clauses += ["ascending(out)", "distinct(out)"]
        sizes = [(-(-n // LANES), n, n) for n in (1, 2, 3, 15, 16, 17, 33)]
        build, base = partial(random_stores, rng=rng), TILED

    def contents(count, is_zeroed):
        values = [0 if is_zeroed else rng.choice([0, 1, -1, 2, 40, 2**31 - 1, -(2**31)]) for _ in range(count)]
        return {"elements": count, "values": values}

    launches = [
        {"grid": [grid], "args": {"x": contents(count, False), "out": contents(count, base is COUNTED), "n": n}}
        for grid, count, n in sizes
    ]
    return build, base | {"launches": launches}, rng.sample(clauses, 6)


class RandomKernels(CommandTest):
    def test_the_interpreter_breaks_no_proved_clause(self):
        """A true clause that is never proved makes the interpreter try the others. ENSURES=FIRST:END picks seeds."""
        seeds = range(*map(int, os.environ.get("ENSURES", "0:16").split(":")))
        problems, proved, tried = {seed: random_problem(seed) for seed in seeds}, {}, []
        for seed, (build, base, clauses) in problems.items():
            text = spell(build)
            for number, clause in enumerate(clauses):
                self.write(f"all/{seed}-{number}.tir", text)
                self.write(f"all/{seed}-{number}.yaml", contract(base | {"launches": []}, clause))
        for record in self.records(1, "all", *CHECKS, "--no-cache"):
            tried.append(record["verdict"])
            if record["verdict"] == PROVED:
                proved.setdefault(int(record["file"][4:].split("-")[0]), []).append(record["ensures"][0]["text"])
        for seed, clauses in proved.items():
            self.write(f"proved/{seed}.tir", self.read(f"all/{seed}-0.tir"))
            self.write(f"proved/{seed}.yaml", contract(problems[seed][1], *clauses, "sum(0 for i in range(n)) == 0"))
        self.assertEqual({verdict for _, verdict in self.verdicts(3, "proved", *CHECKS)}, {OPEN})
        self.assertGreater(min(tried.count(PROVED), tried.count(BROKEN)), len(seeds))
        if "ENSURES" in os.environ:
            print("clauses", {verdict: tried.count(verdict) for verdict in set(tried)})


class Handover(CommandTest):
    BUFFERS = "buffers: {keys: &a {elements: 20}, ids: *a, other: *a, count: {elements: 4, values: [0, 0, 0, 0]}}\n"
    PRODUCE = "  - {dump: produce.tir, grid: [2], args: {x: keys, out: ids, n: 20}}\n"
    CONSUME = "  - {dump: consume.tir, grid: [2], args: {x: ids, out: other, n: 20}}\n"
    COUNT = "  - {dump: count.tir, grid: [3], args: {x: keys, out: count, n: 1}}\n"

    def setUp(self):
        super().setUp()
        loose = TILED | {"requires": ["1 <= n <= len(out) == len(x) < 2**30"]}
        for name, build, text in (
            ("produce", clamp, contract(TILED, IN_RANGE)),
            ("consume", clamp, contract(TILED, requires=[IN_RANGE.replace("out", "x")])),
            ("narrow", clamp, contract(loose, requires=[IN_RANGE.replace("out", "x")])),
            ("spoil", clamp, contract(TILED)),
            ("count", counter, contract(COUNTED, ZEROED)),
        ):
            self.write(f"{name}.tir", spell(build))
            self.write(f"{name}.yaml", text)

    def conditions(self, *stages, status=0, more="", flags=()):
        path = self.write("p.yaml", self.BUFFERS + more + "stages:\n" + "".join(stages))
        return self.report(status, "pipeline", path, *flags)["conditions"]

    def statuses(self, *stages, **options):
        return [condition["status"] for condition in self.conditions(*stages, **options)]

    def test_a_fact_lasts_until_a_stage_may_write_its_buffer(self):
        [first, second] = self.conditions(self.PRODUCE, self.CONSUME, self.CONSUME)
        self.assertEqual(first["proof"], {"from": [{"stage": 1, "key": "ensures", "text": IN_RANGE}], "sizes": []})
        self.assertEqual(second["proof"], first["proof"])
        spoil = self.PRODUCE.replace("produce", "spoil")
        self.assertEqual(self.statuses(self.PRODUCE, spoil, self.CONSUME, self.CONSUME), ["checked", "implied"])

    def test_a_write_through_an_alias_ends_it(self):
        self.write("spoil.yaml", contract(TILED, in_place=[["x", "out"]]))
        spoil = "  - {dump: spoil.tir, grid: [2], args: {x: ids, out: {elements: 20, same_as: x}, n: 20}}\n"
        self.assertEqual(self.statuses(self.PRODUCE, spoil, self.CONSUME), ["checked"])

    def test_a_clause_that_is_not_proved_gives_nothing(self):
        self.write("produce.yaml", contract(TILED, IN_RANGE, "sum(0 for i in range(n)) == 0"))
        self.assertEqual(self.statuses(self.PRODUCE, self.CONSUME, status=3), ["checked"])

    def test_sizes_are_related_only_as_the_file_says(self):
        stages = self.PRODUCE, self.CONSUME.replace("consume", "narrow")
        self.assertEqual(self.statuses(*stages), ["checked"])
        [condition] = self.conditions(*stages, more="requires: [stage1.n == stage2.n, len(keys) < 100]\n")
        self.assertEqual((condition["status"], condition["proof"]["sizes"]), ("proved", ["stage1.n == stage2.n"]))
        for relation, message in (
            ("stage1.n < stage2.n", "does not meet"),
            ("ids[0] == 0", "relates sizes"),
            ("n", "`n`"),
        ):
            self.write("p.yaml", f"{self.BUFFERS}requires: ['{relation}']\nstages:\n{''.join(stages)}")
            self.assertIn(message, self.refusal("pipeline", "p.yaml"))

    def test_a_counter_is_ready_for_its_next_launch(self):
        [first, second] = self.conditions(self.COUNT, self.COUNT)
        self.assertEqual((first["status"], second["status"]), ("checked", "proved"))
        self.assertEqual(first["restored"]["from"][0]["stage"], 2)
        self.assertIn("`zeroed(out)` is proved", self.output(0, "pipeline", "p.yaml"))

    def test_the_offsets_of_the_mixture_of_experts(self):
        conditions = self.report(0, "pipeline", ROOT / "pipelines/moe.yaml", *CHECKS)["conditions"]
        self.assertEqual([each["status"] for each in conditions if "offsets" in each["text"]], ["proved"] * 4)


main()
