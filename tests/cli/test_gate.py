#!/usr/bin/env python3
"""What excuses a finding, and the formats that CI services read."""

import json
from xml.etree import ElementTree

from harness import BROKEN, RACY, SAFE, STORE_LINE, UNDECIDED, CommandTest, kernel, main

ACCEPT = "accept: [{data_dependent: true, reason: in place}]\n"


class Excuses(CommandTest):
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
        self.assertEqual(
            json.loads(self.read("known.json"))["findings"], [{"function": "opaque", "verdict": "unknown"}]
        )

    def test_a_bad_baseline_is_an_error_and_no_other_file_is_overwritten(self):
        self.write("a.tir", SAFE)
        stored = '{"format": "tileverify-baseline", "version": %d, "findings": [%s]}'
        for text in ("", "[]", stored % (2, ""), stored % (1, '{"verdict": "race", "function": "f"}')):
            self.assertIn("known.json", self.refusal("a.tir", "--baseline", self.write("known.json", text)))
        self.refusal("a.tir", "--baseline", "missing.json")
        self.output(0, "a.tir", "--baseline", self.write("known.json", (stored % (1, "")).encode("utf-16")))
        self.refusal("--write-baseline", "a.tir", "a.tir")
        self.assertEqual(self.read("a.tir"), SAFE)


class Formats(CommandTest):
    def setUp(self):
        super().setUp()
        for name, text in {"a b": RACY, "b": SAFE, "c": UNDECIDED, "d": BROKEN}.items():
            self.write(f"k/{name}.tir", text)

    def test_sarif_points_at_lines(self):
        (run,) = json.loads(self.output(1, "--format", "sarif", self.folder / "k"))["runs"]
        results = [result for result in run["results"] if result["level"] == "error"]
        self.assertEqual([result["ruleId"] for result in results], ["between-blocks", "unknown", "error"])
        self.assertLessEqual({r["ruleId"] for r in results}, {rule["id"] for rule in run["tool"]["driver"]["rules"]})
        race, _, error = (result["locations"][0]["physicalLocation"] for result in results)
        self.assertEqual((race["artifactLocation"]["uri"], race["region"]["startLine"]), ("k/a%20b.tir", STORE_LINE))
        self.assertGreater(error["region"]["startLine"], 1)

    def test_sarif_suppresses_what_is_excused(self):
        self.output(0, "k/a b.tir", "--write-baseline", "known.json", "--sarif", "log.sarif")
        self.assertIn("suppressions", json.loads(self.read("log.sarif"))["runs"][0]["results"][0])

    def test_junit_has_a_case_for_each_kernel(self):
        suite = ElementTree.fromstring(self.output(1, "--format", "junit", "k")).find("testsuite")
        self.assertEqual([suite.get(key) for key in ("tests", "failures", "errors")], ["4", "2", "1"])
        self.assertEqual([case[0].tag for case in suite], ["failure", "system-out", "failure", "error"])

    def test_github_gets_annotations_and_a_summary(self):
        self.assertNotIn("::error", self.output(1, "k"))
        self.environment |= {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": self.write("summary.md", "before\n")}
        self.assertIn(f"\n::error file=k/a b.tir,line={STORE_LINE},", self.output(1, "k"))
        self.assertRegex(self.read("summary.md"), r"(?s)^before\n.*4 kernels.*between-blocks")
        self.assertEqual(len(self.records(1, "k")), 4)

    def test_names_stay_text_in_every_format(self):
        name = r'"../../x\0A::error::<script>\1B[31m|\FF ##[group] ![a](b) \\input{y}"'
        self.write("h/a\n::warning::.tir", kernel(name, step=48, location=f"loc({name}:1:1)"))
        self.write("h/b.tir", kernel(name))
        self.environment |= {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": "summary.md"}
        text = self.output(1, "h", "--counterexamples=out", "--proofs=out", "--junit=junit.xml", "--sarif=log.sarif")
        self.assertIn("<script>", text)
        lines = [line for line in text.splitlines() if not line.startswith(("::error file=", "::warning file="))]
        self.assertNotRegex("\n".join(lines), r"\033|##\[|(?m:^\s*::)")
        self.assertIn("<script>", ElementTree.parse(self.folder / "junit.xml").find("*/testcase").get("name"))
        json.loads(self.read("log.sarif"))
        for file in ("summary.md", "out/b.md", "out/a___warning__.race1.html"):
            self.assertIn("script", self.read(file))
            self.assertNotIn("<script", self.read(file))
        self.assertNotIn("![a](b)", self.read("summary.md") + self.read("out/b.md"))
        self.assertNotIn("\\input{y}", self.read("out/b.tex"))
        self.assertEqual({path.name for path in self.folder.parent.iterdir()} - {"cache"}, {"project"})


main()
