#!/usr/bin/env python3
"""What `capture` makes of launches that have no trace, with the real cuTile Python."""

import re
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "cli"))

from harness import CommandTest, main

PLACE = "launch(place, ({count},), ints({slots}), floats(50000, 16), {tile})"


def place(slots, tile=16):
    return PLACE.format(count=f"len({slots})", slots=slots, tile=tile)


class Inference(CommandTest):
    def setUp(self):
        super().setUp()
        self.environment["PYTHONDONTWRITEBYTECODE"] = "1"
        self.write("kernels.py", Path(__file__).with_name("inference_kernels.py").read_text())

    def capture(self, program, *options, status=0):
        self.write("main.py", "from kernels import *\n" + program)
        return self.run_program(status, "capture", "--no-gpu", "-o", "k", *options, "--", sys.executable, "main.py")[1]

    def path(self, function):
        [path] = self.folder.glob(f"k/{function}-*.yaml")
        return path

    def clauses(self, function, key):
        section = re.search(rf"(?m)^{key}:.*\n((?: .*\n)*)", self.path(function).read_text())
        return re.findall(r"(?m)^ +- (.*?)(?:  #.*)?$", section[1]) if section else []

    def gate(self, status):
        return {record["function"]: record["verdict"] for record in self.records(status, "k")}

    def snapshot(self):
        return {path.name: path.read_bytes() for path in (self.folder / "k").iterdir()}

    def test_correct_kernels_are_proved_from_one_round_launch(self):
        self.capture("""
launch(matmul, (2, 2), floats(64, 64), floats(64, 64), floats(64, 64), 32)
launch(transpose, (2, 2), floats(64, 64), floats(64, 64), 32)
launch(partial_sums, (4,), floats(256), floats(4), 64)
launch(persistent, (4,), floats(256), floats(256), 64)
launch(flat, (64, 2), floats(4096), floats(4096), 64, 64, 32)
fused = floats(6, 96)
launch(double_both, (6,), fused[:, :32], fused[:, 32:64], 32)
""")
        self.assertEqual(list(self.gate(0).values()), ["race-free"] * 6)
        self.assertIn("[q, k]", self.clauses("double_both", "observed"))
        self.capture(
            """
launch(matmul, (3, 5), floats(80, 16), floats(16, 144), floats(80, 144), 32)
launch(transpose, (3, 5), floats(80, 144), floats(144, 80), 32)
launch(partial_sums, (12,), floats(720), floats(12), 64)
launch(persistent, (3,), floats(1040), floats(1040), 64)
launch(flat, (16, 2), floats(16 * 33), floats(16 * 33), 16, 33, 32)
fused = floats(7, 96)
launch(double_both, (7,), fused[:, :32], fused[:, 32:64], 32)
""",
            "--check",
        )

    def test_what_round_sizes_hide_is_not_observed(self):
        self.capture("""
for n in 32, 64:
    launch(flat_transpose_if_square, (n, n // 32), floats(n * n), floats(n * n), n, n, 32)
    launch(rows_unmasked, (5, n // 32), floats(5 * n), n, 32)
launch(persistent_wrapping, (4,), floats(256), floats(256), 64)
launch(ragged_unmasked, (3,), floats(64), floats(64), ints([0, 16, 48, 64]), 16)
""")
        self.assertEqual(list(self.gate(3).values()), ["unknown"] * 4)
        self.assertEqual(self.clauses("rows_unmasked", "unconfirmed"), ["cols % T == 0"])
        self.assertEqual(self.clauses("flat_transpose_if_square", "unconfirmed"), ["cols == rows", "rows % T == 0"])

    def test_whole_chunks_and_unused_remainders_are_not_observed(self):
        self.capture("""
for n, per in (256, 64), (768, 96):
    blocks = n // per
    launch(chunks, (blocks,), floats(n), floats(n), per, 32)
    launch(chunks_unmasked, (blocks,), floats(n), floats(n), per, 32)
    launch(chunk_sums_unmasked, (blocks,), floats(n), floats(blocks), per)
    launch(shared_slots, (blocks,), floats(blocks, 32), floats(blocks, 32), 32)
    launch(heads, (blocks,), floats(1, blocks, 32), floats(1, blocks, 32), blocks, 32)
""")
        proved = {function for function, verdict in self.gate(3).items() if verdict == "race-free"}
        self.assertEqual(proved, {"chunks", "heads"})
        self.assertIn("grid[0] == cdiv(y.shape[0], per)", self.clauses("chunks", "observed"))
        summary = self.output(0, "infer", "--write", "k").partition("confirmed 3 conditions")[2]
        self.assertEqual(
            summary.splitlines()[1:],
            [
                "  chunk_sums_unmasked: x.shape[0] % per == 0",
                "  chunks_unmasked: y.shape[0] % per == 0",
                "  shared_slots: grid[0] <= part.shape[0]",
            ],
        )

    def test_a_padded_routing_table(self):
        self.capture("launch(routed, (2,), ints([2, 0, 5, 5, 4, 1, 3, 5, 5, 5, 5, 5]), ints([8]), floats(5), 4)")
        clauses = self.clauses("routed", "unconfirmed")
        self.assertIn("count[0] % T == 0", clauses)
        self.assertRegex("\n".join(clauses), r"slots\[i\] != slots\[j\] .* if 0 <= slots\[i\] < out.shape\[0\]")
        self.output(0, "infer", "--write", "k")
        self.gate(0)

    def test_other_random_contents_change_no_file(self):
        program = "launch(place, (3,), ints({}), floats(9, 16), 16)\nlaunch(collide, (3,), ints({}), floats(9), {})"
        self.capture(program.format([1, 4, 7], [2, 2, 5], 0.25))
        self.assertEqual(self.gate(1), {"place": "unknown", "collide": "race"})
        before = self.snapshot()
        for cache in ("first", "second"):
            self.capture(program.format([7, 1, 4], [5, 0, 2], 0.75))
            self.assertEqual(self.snapshot(), before)
            self.environment["TILEVERIFY_CACHE_DIR"] = str(self.cache / cache)

    def test_a_mended_caller_renews_the_contract(self):
        self.capture(place("[0, *range(299)]"))
        self.gate(1)
        self.capture(place("range(300)"))
        self.assertEqual(self.clauses("place", "unconfirmed")[-1], "distinct(slots)")

    def test_contents_are_guessed_as_people_mean_them(self):
        program = """
random = np.random.default_rng({})
offsets = [0, *sorted(random.integers(1, 99, 4)), 99]
launch(ragged, (5,), floats(99), floats(99), ints(offsets), 16)
slots = random.permutation(1024)[:600]
slots[::3] = -1
launch(append, (600,), floats(64, 16, 32), floats(600, 32), ints(slots), 32)
labels = random.integers(0, 1000, 9)
labels[2:4] = -100
launch(pick, (9,), floats(9, 1000), ints(labels), floats(9), -100)
"""
        self.capture(program.format(1))
        self.assertEqual(self.clauses("ragged", "unconfirmed"), ["ascending(cu)"])
        self.assertRegex(*self.clauses("append", "unconfirmed"), r"slots\[i\] != slots\[j\] .* if slots\[i\] >= 0")
        self.assertRegex(*self.clauses("pick", "unconfirmed"), r"0 <= labels\[i\] < logits.shape\[1\] .* != ignore")
        self.gate(3)
        self.output(0, "infer", "--write", "k")
        self.gate(0)
        before = self.snapshot()
        self.capture(program.format(2))
        self.assertEqual(self.snapshot(), before)

    def test_contents_stay_private(self):
        self.capture(place([48213, 17, 30977]) + "\n" + place("range(20001, 40002)"))
        before = self.snapshot()
        text = b"".join(before.values())
        self.assertNotRegex(text, rb"48213|30977|20002")
        self.assertIn(b"made_up: true", text)
        self.assertLess(sum(len(path.read_text()) for path in self.folder.glob("k/*.yaml")), 3000)
        self.capture(place([41522, 5, 39000]) + "\n" + place("range(1, 20002)"))
        self.assertEqual(self.snapshot(), before)
        self.output(0, "infer", "--write", "k")
        self.capture(place([48213, 17, 30977]), "--keep-values")
        self.assertIn(b"48213", b"".join(self.snapshot().values()))
        self.capture(place([48213, 17, 30977]))
        self.assertNotIn(b"48213", b"".join(self.snapshot().values()))

    def test_a_launch_that_breaks_a_confirmed_clause_fails_the_gate_until_it_is_gone(self):
        self.capture(place([3, 1, 2]))
        self.output(0, "infer", "--write", "k")
        self.assertIn("distinct(slots)", self.capture(place([48213, 1, 48213]), status=1))
        self.assertNotIn("48213", self.path("place").read_text())
        self.assertIn("breaks the contract", self.refusal("k"))
        self.capture(place([3, 1, 2]))
        self.gate(0)

    def test_a_capture_rewrites_only_its_own(self):
        self.capture("launch(persistent, (4,), floats(256), floats(256), 64)")
        self.assertIn("x.shape[0] == y.shape[0]", self.clauses("persistent", "observed"))
        mine = "  - {grid: [1], args: {x: {shape: [16]}, y: {shape: [16]}}}\nrequires:  # mine\n  - grid[0] < 99\n"
        self.path("persistent").write_text(self.path("persistent").read_text() + mine)
        longer = "launch(persistent, (4,), floats(256), floats(512), 64)"
        self.assertIn("outside", self.capture(longer, "--check", status=1))
        self.capture(longer)
        self.assertEqual(self.clauses("persistent", "observed"), [])
        text = self.path("persistent").read_text()
        self.assertTrue(all(line in text for line in mine.splitlines()), text)
        self.assertEqual(text.count("# captured"), 1)

    def test_what_was_confirmed_carries_over(self):
        self.capture(place([3, 1, 2]) + "\nlaunch(rows_unmasked, (5, 2), floats(320), 64, 32)")
        self.output(0, "infer", "--write", "k")
        self.capture(place([3, 1, 2], tile=8) + "\nlaunch(rows_unmasked, (5, 2), floats(640), 128, 64)")
        self.assertEqual([record["verdict"] for record in self.records(0, "k")], ["race-free"] * 4)

    def test_what_carries_over_takes_the_new_scale(self):
        program = "launch(lookup, (2,), ints([5, 0]), floats(6 * {0}), floats(2, {0}), {0})"
        self.capture(program.format(16))
        self.assertIn("ids[i] < table.shape[0] // 16", self.output(0, "infer", "--write", "k"))
        self.capture(program.format(16) + "\n" + program.format(32))
        self.assertEqual([record["verdict"] for record in self.records(0, "k")], ["race-free"] * 2)

    def test_nothing_carries_over_to_a_namesake_in_another_file(self):
        self.capture(place([3, 1, 2]))
        self.output(0, "infer", "--write", "k")
        self.write("other.py", (self.folder / "kernels.py").read_text())
        self.capture("from other import place\n" + place([3, 1, 2], tile=8))
        self.assertEqual(sorted(record["verdict"] for record in self.records(3, "k")), ["race-free", "unknown"])

    def test_a_launch_that_stores_nothing_vouches_for_nothing(self):
        self.capture(
            "launch(first_blocks_collide, (8,), ints([0]), floats(8))\nlaunch(long_rows_collide, (8,), floats(8), 5)"
        )
        self.assertEqual(self.gate(1), {"first_blocks_collide": "race", "long_rows_collide": "race"})

    def test_a_free_pitch_or_offset_is_a_doubt_and_no_race(self):
        self.capture("""
launch(later_rows, (4,), floats(50), 1, 40, 16)
for pitch in 21, 50:
    launch(three_planes, (2,), floats(900), 3 * pitch, pitch, 16)
for starts in (0, 17, 40), (31, 77, 3):
    launch(three_pieces, (3,), floats(900), *starts, 16)
""")
        self.assertEqual(list(self.gate(3).values()), ["unknown"] * 3)
        self.assertEqual(self.clauses("later_rows", "unconfirmed"), ["pitch >= T"])
        self.assertIn("item_pitch >= 3 * plane_pitch", self.clauses("three_planes", "unconfirmed"))
        self.assertIn("b == 17", self.clauses("three_pieces", "unconfirmed")[-1])
        self.output(0, "infer", "--write", "k")
        self.output(0, "k")

    def test_one_race_breeds_no_others(self):
        program = "x = floats(5, 64)\nlaunch(halve, (5,), x, x, floats(5, 64), 64)"
        self.assertIn("a recorded launch races", self.capture(program))
        [record] = self.records(1, "k")
        self.assertEqual({race["kind"] for race in record["races"]}, {"within-block"})
        self.assertEqual(record["violations"], [])

    def test_running_out_of_time_writes_no_contract(self):
        self.assertIn("raise --timeout", self.capture(place([3, 1, 2]), "--timeout", "0.0001", status=2))
        self.assertEqual(list(self.folder.glob("k/*.yaml")), [])


if __name__ == "__main__":
    main()
