#!/usr/bin/env python3
"""What `accept` and a baseline excuse, and what they must not."""

import json
import shutil

from harness import BROKEN, RACY, SAFE, UNDECIDED, CommandTest, kernel, main

KNOWN = ("--baseline", "known.json")
WRITE = ("--write-baseline", "known.json")
STORE = "%again{n} = store_ptr_tko weak %address, %lane token={after} : tile<64xptr<i32>>, tile<64xi32> -> token\n"
LOCKED = """entry @update(%data: tile<ptr<i32>>, %flag: tile<ptr<i32>>, %stats: tile<ptr<i32>>) {
  %none = make_token : token
  %c0 = constant <i32: 0> : tile<i32>
  %c1 = constant <i32: 1> : tile<i32>
  %known = store_ptr_tko weak %stats, %c1 : tile<ptr<i32>>, tile<i32> -> token
  %held = loop iter_values(%t1 = %none) : token -> token {
    %old, %t2 = atomic_cas_tko acquire device %flag, %c0, %c1 token=%t1 : tile<ptr<i32>>, tile<i32> -> tile<i32>, token
    %got = cmpi equal %old, %c0, signed : tile<i32> -> tile<i1>
    if %got {
      break %t2 : token
    }
    continue %t2 : token
  }
  %t3 = store_ptr_tko weak %data, %c1 token=%held : tile<ptr<i32>>, tile<i32> -> token
  %t4 = store_ptr_tko release device %flag, %c0 token=%t3 : tile<ptr<i32>>, tile<i32> -> token
  return
}
"""
SECOND_UNLOCK = "%t5 = store_ptr_tko release device %flag, %c0 token=%t4 : tile<ptr<i32>>, tile<i32> -> token\nreturn"


def stores(count, name="overlap"):
    """Ordered stores that overlap the next block's: each races with itself and with each of the others."""
    more = "".join(STORE.format(n=n, after=f"%again{n - 1}" if n else "%done") for n in range(count - 1))
    return kernel(name, step=48).replace("  return", more + "  return")


def scrambled(*arrays):
    """Each block stores at a bijection of its id, which is race-free but beyond the prover."""
    lines = ["%h0, %y, %z = get_tile_block_id : tile<i32>", "%odd = constant <i32: 73244475> : tile<i32>"]
    lines.append("%half = constant <i32: 16> : tile<i32>")
    for n in range(3):
        lines += [f"%s{n} = shri %h{n}, %half unsigned : tile<i32>", f"%x{n} = xori %h{n}, %s{n} : tile<i32>"]
        lines.append(f"%h{n + 1} = muli %x{n}, %odd : tile<i32>")
    for array in arrays:
        lines.append(f"%at_{array} = offset %{array}, %h3 : tile<ptr<i32>>, tile<i32> -> tile<ptr<i32>>")
        lines.append(f"%to_{array} = store_ptr_tko weak %at_{array}, %h0 : tile<ptr<i32>>, tile<i32> -> token")
    return "entry @scrambled(%a: tile<ptr<i32>>, %b: tile<ptr<i32>>) {\n" + "\n".join(lines) + "\nreturn\n}\n"


def specialisation(constant, step, convention="t1"):
    return kernel(f"fill_K{convention}_P0i32_I{constant}", step=step)


def uncounted(*findings):
    """A baseline as release 0.1.0 wrote it."""
    return json.dumps({"format": "tileverify-baseline", "version": 1, "findings": findings})


def old_race(function):
    stored = {"verdict": "race", "kind": "between-blocks", "array": "arg0", "operations": ["store_ptr_tko"] * 2}
    return {"function": function} | stored


ACCEPT = "accept: [{data_dependent: true, reason: in place}]\n"


class Excuses(CommandTest):
    def test_a_run_of_the_recorded_launches_fixes_nothing(self):
        self.write("a.yaml", "launches: [{grid: [1], args: {arg0: {elements: 64}}}]\n")
        self.output(0, self.write("a.tir", RACY), *WRITE)
        old = json.dumps({"format": "tileverify-baseline", "version": 1, "findings": [old_race("overlap")]})
        for stored in (self.read("known.json"), old):
            self.write("known.json", stored)
            for options in (KNOWN, WRITE):
                self.assertEqual(self.report(0, "a.tir", "--launches", *options)["fixed"], [])
            self.output(0, "a.tir", *KNOWN)

    def test_an_accepted_race_passes_and_the_next_one_does_not(self):
        self.write("a.yaml", ACCEPT)
        (record,) = self.records(0, self.write("a.tir", kernel(update=True)))
        self.assertEqual((record["verdict"], record["races"][0]["accepted"], record["warnings"]), ("race", True, []))
        self.assertIn("race (accepted)", self.output(0, "a.tir"))
        self.output(1, self.write("a.tir", kernel(update=True, step=48)))

    def test_an_entry_that_matches_nothing_is_a_warning(self):
        self.write("a.yaml", "\n" + ACCEPT)
        (warning,) = self.records(0, self.write("a.tir", SAFE))[0]["warnings"]
        self.assertEqual((warning["kind"], warning["file"], warning["line"]), ("unused-accept", "a.yaml", 2))

    def test_a_baseline_passes_what_is_known_and_nothing_else(self):
        self.write("k/a.tir", RACY)
        self.write("k/b.tir", UNDECIDED)
        self.output(0, "k", "--write-baseline", "known.json")
        (self.folder / "k/a.tir").unlink()
        self.write("k/moved.tir", "\n\n" + kernel("overlap", step=32))
        self.assertIn("race (in the baseline)", self.output(0, "k", "--baseline", "known.json"))
        for status, text in ((1, kernel("overlap", step=48, update=True)), (1, kernel("new", step=48)), (2, BROKEN)):
            self.output(status, "k", self.write("c.tir", text), "--baseline", "known.json")
        self.output(3, self.write("c.tir", UNDECIDED.replace("opaque", "overlap")), "--baseline", "known.json")

    def test_fixed_findings_are_reported_and_those_not_judged_are_kept(self):
        self.output(0, self.write("a.tir", RACY), self.write("b.tir", UNDECIDED), "--write-baseline", "known.json")
        self.write("tileverify.yaml", "baseline: known.json\n")
        self.assertNotIn("fixed", self.output(0, "b.tir"))
        self.write("a.tir", kernel("overlap"))
        self.assertIn("fixed since the baseline: overlap: between-blocks race", self.output(0, "a.tir"))
        self.output(0, "a.tir", "--write-baseline", "known.json")
        (kept,) = json.loads(self.read("known.json"))["findings"]
        self.assertEqual((kept["function"], kept["verdict"]), ("opaque", "unknown"))

    def test_a_bad_baseline_is_an_error_and_no_other_file_is_overwritten(self):
        self.write("a.tir", SAFE)
        stored = '{"format": "tileverify-baseline", "version": %d, "findings": [%s]}'
        findings = ['"race"', '"unsafe"', '"error"', '"unknown", "count": 0', '"unknown", "kernel": "f"']
        for text in (
            "",
            "[]",
            stored % (2, ""),
            *(stored % (1, f'{{"function": "f", "verdict": {f}}}') for f in findings),
        ):
            self.assertIn("known.json", self.refusal("a.tir", "--baseline", self.write("known.json", text)))
        self.refusal("a.tir", "--baseline", "missing.json")
        self.output(0, "a.tir", "--baseline", self.write("known.json", (stored % (1, "")).encode("utf-16")))
        self.refusal("--write-baseline", "a.tir", "a.tir")
        self.assertEqual(self.read("a.tir"), SAFE)


class AcceptCounts(CommandTest):
    def accept(self, count=None):
        self.write(
            "a.yaml", "accept: [{kind: between-blocks, reason: meant%s}]\n" % (f", count: {count}" if count else "")
        )

    def test_one_more_than_the_count_fails(self):
        self.accept(1)
        self.assertEqual(self.records(0, self.write("a.tir", stores(1)))[0]["warnings"], [])
        self.assertIn(
            "a.yaml:1 accepts 1 like this, and there are now 3", self.output(1, self.write("a.tir", stores(2)))
        )
        self.accept(3)
        self.output(0, "a.tir")
        self.assertIn("matches only 1", self.output(0, self.write("a.tir", stores(1))))

    def test_a_count_may_not_stand_over_a_proved_kernel(self):
        self.accept(1)
        self.assertIn("would hide a new race", self.refusal(self.write("a.tir", SAFE)))

    def test_an_entry_with_no_count_says_when_it_excuses_several(self):
        self.accept()
        self.assertNotIn("warning", self.output(0, "-q", self.write("a.tir", stores(1))))
        self.assertIn("give it `count: 3`", self.output(0, "-q", self.write("a.tir", stores(2))))


class BaselineCounts(CommandTest):
    def test_one_more_race_of_a_known_kind_fails(self):
        self.output(0, self.write("a.tir", stores(1)), *WRITE)
        self.assertIn(
            "has 1 like this in this kernel, and there are now 3",
            self.output(1, self.write("a.tir", stores(2)), *KNOWN),
        )
        self.output(0, "a.tir", *WRITE)
        self.output(0, "a.tir", *KNOWN)
        (fixed,) = self.report(0, self.write("a.tir", stores(1)), *KNOWN)["fixed"]
        self.assertEqual(fixed["count"], 2)

    def test_every_race_of_a_kernel_is_counted(self):
        self.output(0, self.write("a.tir", stores(6)), *WRITE)
        self.assertEqual([finding["count"] for finding in json.loads(self.read("known.json"))["findings"]], [21])
        self.output(1, self.write("a.tir", stores(7)), *KNOWN)

    def test_a_known_race_does_not_end_the_search(self):
        self.write(
            "a.yaml", "params: [data: pointer, flag: pointer, stats: pointer]\ngrid: [any]\nrequires: [zeroed(flag)]"
        )
        self.output(0, self.write("a.tir", LOCKED), *WRITE)
        self.assertEqual([finding["array"] for finding in json.loads(self.read("known.json"))["findings"]], ["stats"])
        with self.start(self.write("a.tir", LOCKED.replace("return", SECOND_UNLOCK)), *KNOWN) as process:
            self.assertIn("data", process.communicate()[0])
        self.assertIn(process.returncode, (1, 3))

    def test_an_unknown_excuses_neither_a_race_nor_another_cause(self):
        self.output(0, self.write("a.tir", UNDECIDED), *WRITE)
        self.output(0, "a.tir", *KNOWN)
        self.output(1, self.write("a.tir", kernel("opaque", step=48)), *KNOWN)
        self.write("a.tir", kernel("opaque"))
        self.assertIn("for another cause", self.output(3, "a.tir", "--strict", *KNOWN))
        self.output(0, "a.tir", "--strict", *WRITE)
        self.assertEqual(self.report(0, "a.tir", *WRITE)["fixed"], [])
        self.output(0, "a.tir", "--strict", *KNOWN)
        self.output(3, self.write("a.tir", UNDECIDED), "--strict", *KNOWN)

    def test_an_unknown_excuses_no_more_open_pairs_than_it_had(self):
        options = "--checks=races", "--timeout=600"
        self.output(0, self.write("a.tir", scrambled("a")), *options, *WRITE)
        self.output(0, "a.tir", *options, *KNOWN)
        text = self.output(3, self.write("a.tir", scrambled("a", "b")), *options, *KNOWN)
        self.assertIn("has 1 undecided in this kernel, and there are now 2", text)

    def test_old_entries_still_excuse_and_say_that_they_have_no_count(self):
        self.write("known.json", uncounted(old_race("overlap"), {"function": "opaque", "verdict": "unknown"}))
        self.write("k/a.tir", stores(2))
        self.write("k/b.tir", UNDECIDED)
        self.assertIn("entries with no count excuse 3 findings", self.output(0, "-q", "k", *KNOWN))
        self.assertEqual(self.report(0, "k", *WRITE)["fixed"], [])
        self.assertNotIn("no count", self.output(0, "k", *KNOWN))
        self.output(1, "k", self.write("k/c.tir", RACY), *KNOWN)


class Specialisations(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("k/a.tir", specialisation(32, step=32))
        self.write("k/b.tir", specialisation(64, step=64))

    def upgrade(self, first, second):
        """New entry names, and files that sort the other way round."""
        shutil.rmtree(self.folder / "k")
        self.write("k/z.tir", specialisation(32, first, "t2"))
        self.write("k/y.tir", specialisation(64, second, "t2"))

    def test_one_that_was_proved_may_not_start_to_race(self):
        self.output(0, "k", *WRITE)
        self.write("k/b.tir", specialisation(64, step=63))
        self.assertEqual([record["passed"] for record in self.records(1, "k", *KNOWN)], [True, False])
        self.assertIn("only for another kernel of the function, in k/a.tir", self.output(1, "k/b.tir", *KNOWN))
        self.write("k/a.tir", specialisation(32, step=64))
        self.output(1, "k", *KNOWN)

    def test_nor_may_a_new_one(self):
        self.output(0, "k", *WRITE)
        self.write("k/0.tir", specialisation(16, step=16))
        for arguments in (["k"], ["k/0.tir"], ["k", "--shard=1/3"]):
            self.output(1, *arguments, *KNOWN)

    def test_a_compiler_upgrade_keeps_each_its_own_findings(self):
        self.output(0, "k", *WRITE)
        self.upgrade(32, 64)
        for shard in ("1/1", "1/2", "2/2"):
            self.assertEqual(self.report(0, "k", "--shard", shard, *KNOWN)["fixed"], [])
        self.upgrade(64, 63)
        for shard in ("1/1", "1/2"):
            self.output(1, "k", "--shard", shard, *KNOWN)

    def test_kernels_of_one_name_are_told_apart_by_their_files(self):
        self.write("k/a.tir", kernel(step=32))
        self.write("k/b.tir", kernel())
        self.output(0, "k", *WRITE)
        (self.folder / "k").rename(self.folder / "moved")
        self.output(0, ".", "--baseline", "../known.json", cwd=self.folder / "moved")
        self.write("moved/a.tir", kernel())
        self.write("moved/b.tir", kernel(step=32))
        self.output(1, "moved", *KNOWN)

    def test_parts_of_a_run_keep_each_others_findings(self):
        self.output(0, "k", *WRITE)
        whole = self.read("known.json")
        for parts in ((["k", "--shard=1/2"], ["k", "--shard=2/2"]), (["k/a.tir"], ["k/b.tir"])):
            for start in ("", uncounted(old_race("fill"))):
                self.write("known.json", start)
                for part in parts:
                    self.assertEqual(self.report(0, *part, *WRITE)["fixed"], [])
                self.assertEqual(self.read("known.json"), whole)
            for part in parts:
                self.assertEqual(self.report(0, *part, *KNOWN)["fixed"], [])

    def test_an_old_entry_lasts_until_every_shard_has_written(self):
        self.write("known.json", uncounted(old_race("fill")))
        self.assertEqual(self.report(0, "k", "--shard=2/2", *WRITE)["fixed"], [])
        self.output(0, "k", *KNOWN)

    def test_shards_may_write_at_the_same_time(self):
        for number in range(4):
            self.write(f"many/{number}.tir", kernel(f"k{number}", step=48))
        for process in [self.start("many", f"--shard={number}/4", *WRITE) for number in range(1, 5)]:
            with process:
                process.communicate()
        self.output(0, "many", *KNOWN)

    def test_the_findings_of_a_deleted_dump_are_fixed(self):
        self.output(0, "k", *WRITE)
        (self.folder / "k/a.tir").unlink()
        self.assertEqual([finding["file"] for finding in self.report(0, "k", *WRITE)["fixed"]], ["k/a.tir"])
        self.assertEqual(json.loads(self.read("known.json"))["findings"], [])


main()
