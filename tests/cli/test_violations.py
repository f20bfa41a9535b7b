#!/usr/bin/env python3
"""Violations in every format, and what excuses them."""

import json
from xml.etree import ElementTree

from harness import CORPUS, RACY, SAFE, STORE_LINE, CommandTest, kernel, main

# The second block stores to elements 64 to 127.
SHORT = "params: [out: array(1)]\ngrid: [2]\nrequires: ['out.shape[0] == 100', 'out.stride[0] == 1']\n"
TWICE = "%again = store_ptr_tko weak %address, %lane token=%done : tile<64xptr<i32>>, tile<64xi32> -> token\n  return"


def with_array(text):
    return text.replace("%out: tile<ptr<i32>>", "%out: tile<ptr<i32>>, %size: tile<i32>, %stride: tile<i32>")


class Violations(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("a.tir", with_array(SAFE))
        self.write("a.yaml", SHORT)

    def test_the_record_has_the_launch_and_the_access(self):
        (record,) = self.records(1, "a.tir")
        (violation,) = record["violations"]
        self.assertEqual((record["verdict"], record["passed"], record["races"]), ("unsafe", False, []))
        self.assertEqual((violation["kind"], violation["launch"]["grid"][0]), ("out-of-bounds", 2))
        access = violation["access"]
        self.assertEqual((access["file"], access["line"], access["array"]), ("a.tir", STORE_LINE, "out"))
        self.assertGreaterEqual(access["offset"], 100)
        self.assertEqual(self.records(0, "a.tir", "--checks=races")[0]["violations"], [])

    def test_quiet_text_shows_the_line_and_totals_count_it(self):
        text = self.output(1, "-q", "a.tir")
        self.assertRegex(
            text, rf"(?s)fill: unsafe\n  unsafe\[out-of-bounds\].*{STORE_LINE} \| %done = store.*= launch: grid"
        )
        self.assertTrue(text.endswith("1 kernel: 1 unsafe\n"))

    def test_every_ci_format_has_it(self):
        self.environment |= {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": "summary.md"}
        text = self.output(1, "a.tir", "--sarif=log.sarif", "--junit=junit.xml")
        self.assertRegex(text, rf"::error file=a.tir,line={STORE_LINE},.*\(out-of-bounds\)::fill: unsafe: ")
        self.assertIn(f"| **fails** | out-of-bounds | a.tir:{STORE_LINE} |", self.read("summary.md"))
        (run,) = json.loads(self.read("log.sarif"))["runs"]
        (result,) = run["results"]
        self.assertEqual((result["ruleId"], result["level"]), ("out-of-bounds", "error"))
        self.assertEqual(result["locations"][0]["physicalLocation"]["region"]["startLine"], STORE_LINE)
        kinds = {"out-of-bounds", "broken-assumption", "undefined-value", "unwritten", "launch-limit"}
        self.assertLessEqual(kinds, {rule["id"] for rule in run["tool"]["driver"]["rules"]})
        failure = ElementTree.parse(self.folder / "junit.xml").find("*/testcase/failure")
        self.assertEqual(failure.get("type"), "out-of-bounds")

    def test_accept_excuses_it_by_its_kind_and_count(self):
        self.write("a.yaml", SHORT + "accept: [{array: out, reason: for races}]\n")
        self.output(1, "a.tir")
        self.write("a.yaml", SHORT + "accept: [{kind: out-of-bounds, array: out, count: 1, reason: padded}]\n")
        self.assertIn("unsafe (accepted)", self.output(0, "a.tir"))
        self.assertEqual(self.records(0, "a.tir", "--checks=races")[0]["warnings"], [])
        self.assertIn("there are now 2", self.output(1, self.write("a.tir", with_array(SAFE).replace("return", TWICE))))
        self.output(1, self.write("a.tir", with_array(RACY)))

    def test_a_baseline_excuses_it_and_nothing_more(self):
        self.output(0, "a.tir", "--write-baseline", "known.json")
        self.assertEqual(self.report(0, "a.tir", "--checks=races", "--write-baseline", "known.json")["fixed"], [])
        self.write("tileverify.yaml", "baseline: known.json\n")
        self.assertIn("unsafe (in the baseline)", self.output(0, "a.tir"))
        self.output(1, self.write("a.tir", with_array(SAFE).replace("return", TWICE)))
        self.output(1, self.write("a.tir", with_array(RACY)))
        self.write("a.yaml", SHORT.replace("100", "128"))
        text = self.output(0, self.write("a.tir", with_array(SAFE)))
        self.assertIn("fixed since the baseline: fill: out-of-bounds on out (store_ptr_tko)", text)

    def test_a_refused_grid_blames_no_lane_and_is_known_by_its_kind(self):
        self.write("a.tir", "entry @idle() {\n  return\n}\n")
        self.write("a.yaml", "grid: [1, 70000]\nlaunches: [{grid: [1, 70000], args: {}}]\n")
        text = self.output(1, "a.tir")
        self.assertIn("unsafe[launch-limit]", text)
        self.assertIn("= recorded launch: grid (1, 70000, 1)", text)
        self.assertNotRegex(text, r"block \(|replayed")
        self.output(0, "a.tir", "--write-baseline", "known.json")
        self.write("a.tir", "entry @idle() {\n  %x, %y, %z = get_tile_block_id : tile<i32>\n  return\n}\n")
        self.output(0, "a.tir", "--baseline", "known.json")

    def test_a_known_race_does_not_hide_it(self):
        self.write("a.yaml", SHORT.replace("100", "128"))
        self.output(0, self.write("a.tir", with_array(RACY)), "--write-baseline", "known.json")
        self.write("a.yaml", SHORT)
        (record,) = self.records(1, "a.tir", "--baseline", "known.json")
        self.assertEqual((record["verdict"], record["races"][0]["baselined"]), ("race", True))
        self.assertEqual([violation["kind"] for violation in record["violations"]], ["out-of-bounds"])

    def test_a_violation_replays_though_its_launch_is_too_big_to_watch_for_races(self):
        """Each lane has a page to itself, and only a later store is out of bounds."""
        pages = "%page = constant <i32: 1024> : tile<64xi32>\n%index = muli %lane, %page : tile<64xi32>"
        later = """%far = constant <i32: 536870912> : tile<i32>
%end = offset %out, %far : tile<ptr<i32>>, tile<i32> -> tile<ptr<i32>>
%last = store_ptr_tko weak %end, %x token=%done : tile<ptr<i32>>, tile<i32> -> token
return"""
        text = SAFE.replace("%index = addi %starts, %lane : tile<64xi32>", pages).replace("return", later)
        self.write("a.tir", text.replace("<64x", "<524288x"))
        self.write("a.yaml", "params: [out: pointer]\ngrid: [1]\nrequires: ['len(out) == 2**29']\n")
        [violation] = self.records(1, "a.tir", "--counterexamples", "found")[0]["violations"]
        self.assertEqual(violation["kind"], "out-of-bounds")
        self.output(1, "replay", "found/a.violation1.json")

    def test_a_launch_must_leave_a_zeroed_global_zero(self):
        source = CORPUS / "protocols/counters/last_block_in_global.tir"
        self.write("a.yaml", source.with_suffix(".yaml").read_text())
        self.write("a.tir", source.read_text())
        self.output(0, "a.tir")
        self.write("a.tir", source.read_text().replace("%g, %c0", "%g, %c1"))
        [violation] = self.records(1, "a.tir")[0]["violations"]
        self.assertEqual((violation["kind"], violation["access"]["array"]), ("unwritten", "@count"))
        self.write("a.yaml", self.read("a.yaml") + "accept: [{kind: unwritten, reason: the host clears it}]")
        self.output(0, "a.tir")


class Calls(CommandTest):
    HOST = """host:
  cases:
    - call: "fill(out: [${out.shape[0]}])"
      test: |
        def test_fill():
            fill(torch.ones([${out.shape[0]}]))
        ::error::text
"""

    def test_a_kernel_that_nothing_launched_is_judged_whole_under_launches(self):
        self.write("a.tir", with_array(SAFE))
        self.write("a.yaml", SHORT)
        self.assertIn("this kernel has none", self.refusal("a.tir", "--launches"))
        self.write("a.yaml", SHORT + self.HOST)
        self.assertEqual(self.verdicts(1, "a.tir", "--launches"), [("a.tir", "unsafe")])
        self.write("a.yaml", SHORT.replace("100", "128") + self.HOST)
        self.output(0, "a.tir", "--launches")

    def test_a_finding_names_the_users_call_and_gives_a_test(self):
        self.write("a.yaml", SHORT + self.HOST)
        for step, checks, verb in ((64, "all", "goes out of bounds"), (32, "races", "races")):
            self.write("a.tir", with_array(kernel(step=step, location='loc("lib/ops.py":29:4)')))
            headline = f"`fill(out: [100])` {verb} at ops.py:29: "
            text = self.output(1, "a.tir", "--checks", checks, "--sarif=log.sarif")
            self.assertIn(headline, text)
            self.assertRegex(text, r"\n( +)def test_fill\(\):\n\1    fill\(torch.ones\(\[100\]\)\)\n")
            self.assertNotRegex(text, r"(?m)^\s*::")
            message = json.loads(self.read("log.sarif"))["runs"][0]["results"][0]["message"]["text"]
            self.assertIn(headline, message.splitlines()[0])
            self.assertIn("def test_fill", message)
            (record,) = self.records(1, "a.tir", "--checks", checks)
            self.assertEqual((record["races"] + record["violations"])[0]["call"]["summary"], "fill(out: [100])")


main()
