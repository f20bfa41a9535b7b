#!/usr/bin/env python3
"""Ways in which a gate could miss a dump or keep an old report, and the formats that CI services read."""

import json
import os
import re
import subprocess
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

from harness import (
    BROKEN,
    CORPUS,
    ONE_BLOCK,
    PROGRAM,
    RACY,
    ROOT,
    SAFE,
    STORE_LINE,
    UNDECIDED,
    CommandTest,
    kernel,
    main,
)


class Globs(CommandTest):
    def setUp(self):
        super().setUp()
        for name, text in {"k/a.tir": SAFE, "k/one/b.tir": SAFE, "k/.deep/er/c.tir": RACY, "k/notes.txt": ""}.items():
            self.write(name, text)
        self.write("k/a.yaml", ONE_BLOCK)
        (self.folder / "k/one/loop").symlink_to("..")

    def test_two_stars_reach_every_dump_once(self):
        for glob in ("k/**/*.tir", "k/**", "k/**/*", "**/*.tir", "k/**.tir", f"{self.folder}/k/**/?.tir"):
            found = sorted(Path(file).name for file, _ in self.verdicts(1, glob))
            self.assertEqual(found, ["a.tir", "b.tir", "c.tir"], glob)
        self.assertEqual(self.verdicts(0, "k/*.tir"), [("k/a.tir", "race-free")])

    def test_a_glob_that_matches_no_dump_is_an_error(self):
        for glob in ("k/**/*.tri", "kk/**", "k/note*"):
            self.assertIn("the glob matches no dump", self.refusal("k/a.tir", glob))

    def test_a_misnamed_contract_beside_a_match_is_an_error(self):
        self.write("k/other.mlir", RACY)
        for name in ("k/other.yaml", "k/.hidden.yaml", "k/one/elsewhere.yaml"):
            self.write(name, ONE_BLOCK)
        self.output(0, "k/*.tir")
        (self.folder / "k/a.yaml").rename(self.folder / "k/aa.yaml")
        for glob in ("k/*.tir", "**/a.tir", "k/a*"):
            self.assertEqual(self.verdicts(2, glob), [("k/a.tir", "race-free"), ("k/aa.yaml", "error")], glob)
        self.output(0, "k/*.tir", "--contract", "k/aa.yaml")
        self.output(0, "k/*.tir", "--no-contract")
        self.write("tileverify.yaml", "paths: ['k/*.tir']\n")
        self.output(2)
        self.write("tileverify.yaml", "paths: ['k/*.tir']\ncontracts: {a.tir: k/aa.yaml}\n")
        self.output(0)

    def test_a_name_that_exists_is_not_a_glob(self):
        self.assertEqual(self.verdicts(1, self.write("k/[a].tir", RACY)), [("k/[a].tir", "race")])

    def test_settings_may_have_globs_and_exclude_their_matches(self):
        self.write("tileverify.yaml", "paths: ['k/**/*.tir']\n")
        self.assertEqual(len(self.records(1, cwd=self.folder / "k/one")), 3)
        self.write("tileverify.yaml", "paths: ['k/**/*.tir']\nexclude: [er]\n")
        self.assertEqual(len(self.records(0)), 2)

    def test_the_action_leaves_globs_to_the_program(self):
        self.write("action/scripts/build-and-run.sh", f'#!/bin/sh\nexec "{PROGRAM}" "$@"\n')
        (self.folder / "action/scripts/build-and-run.sh").chmod(0o755)
        script = " ".join((ROOT / "action.yml").read_text().split("run: >-")[1].split())
        inputs = {"PATHS": "k/a.tir\nk/**/*.tir", "OPTIONS": "-q", "SARIF": "log.sarif", "COUNTEREXAMPLES": "traces"}
        environment = self.environment | inputs | {"GITHUB_ACTION_PATH": "action"}
        run = subprocess.run(
            ["bash", "-ec", script], cwd=self.folder, env=environment, capture_output=True, check=False
        )
        self.assertEqual(run.returncode, 1)
        self.assertIn(b"3 kernels", run.stdout)


class Twins(CommandTest):
    def setUp(self):
        super().setUp()
        self.output(0, "print", "--bytecode", "-o", "a.tileirbc", self.write("a.tir", SAFE))

    def test_text_is_passed_over_only_while_it_is_the_same_program(self):
        for _ in ("judged", "cached"):
            self.assertEqual(self.verdicts(0, "."), [("a.tileirbc", "race-free")])
        self.write("a.tir", kernel(step=48))
        self.assertEqual(self.verdicts(1, "."), [("a.tileirbc", "race-free"), ("a.tir", "race")])
        self.assertIn("not the same program as a.tileirbc", self.run_program(1, ".")[1])
        self.write("a.tir", BROKEN)
        self.refusal(".")

    def test_the_cache_notices_when_the_bytecode_changes_or_the_text_is_named(self):
        self.output(0, ".")
        self.assertEqual(self.verdicts(0, "a.tir"), [("a.tir", "race-free")])
        (self.folder / "a.tileirbc").unlink()
        self.output(0, "print", "--bytecode", "-o", "a.tileirbc", "-", given=kernel(step=128))
        self.assertIn("not the same program", self.run_program(0, ".")[1])

    def test_text_that_the_compiler_printed_in_part_is_named(self):
        for extension in ("tir", "tileirbc"):
            self.write(f"k/b.{extension}", (CORPUS / f"rust/column_sums.{extension}").read_bytes())
        with self.start("k") as process:
            output, errors = process.communicate()
        self.assertIn("k/b.tir: passed over", errors)
        self.assertNotIn("k/b.tir", output)


class StaleReports(CommandTest):
    REPORTS = ("--sarif", "log.sarif", "--junit", "junit.xml")

    def setUp(self):
        super().setUp()
        self.write("a.tir", SAFE)

    def reports(self):
        return [name for name in ("log.sarif", "junit.xml") if (self.folder / name).exists()]

    def test_a_refused_run_leaves_no_earlier_report(self):
        for mistake in ("--baseline=gone.json", "--stict", "--jobs=0", "--shard=3/2", "--proofs=a.tir/out", "chekc"):
            self.output(0, "a.tir", *self.REPORTS)
            self.assertEqual(len(self.reports()), 2)
            self.refusal(mistake, "a.tir", *self.REPORTS)
            self.assertEqual(self.reports(), [], mistake)

    def test_nor_do_faulty_settings_or_a_pipeline(self):
        options = "options: {%s sarif: log.sarif, junit: junit.xml}\n"
        for settings in ("pahts: k\n" + options % "", options % "jobs: 0,"):
            self.output(0, "--no-settings", "a.tir", *self.REPORTS)
            self.write("tileverify.yaml", settings)
            self.refusal("a.tir")
            self.assertEqual(self.reports(), [], settings)
        self.output(0, "--no-settings", "a.tir", *self.REPORTS)
        self.refusal("pipeline", "--no-settings", "missing.yaml", *self.REPORTS)
        self.assertEqual(self.reports(), [])

    def test_nor_does_a_run_that_is_killed(self):
        self.output(0, "a.tir", *self.REPORTS)
        os.mkfifo(self.folder / "slow.tir")
        with self.start("slow.tir", *self.REPORTS) as process, open(self.folder / "slow.tir", "wb"):
            process.kill()
        self.assertEqual(self.reports(), [])

    def test_nor_any_proof_but_those_of_other_shards(self):
        self.output(0, "a.tir", self.write("b.tir", SAFE), "--proofs=out")
        self.refusal("a.tir", "b.tir", "--proofs=out", "--shard=1/2", "--baseline=gone.json")
        self.assertEqual({name.split(".")[0] for name in self.files("out")}, {"b"})

    def test_help_removes_nothing(self):
        self.output(0, "a.tir", *self.REPORTS)
        self.output(0, "--help", *self.REPORTS)
        self.assertEqual(len(self.reports()), 2)

    def test_a_dump_is_never_taken_for_a_report(self):
        self.write("racy.tir", RACY)
        for option in ("--sarif", "--junit", "--write-baseline"):
            self.assertIn("racy.tir", self.refusal(option, "racy.tir", "a.tir"))
            self.assertEqual(self.read("racy.tir"), RACY)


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
        (run,) = json.loads(self.read("log.sarif"))["runs"]
        self.assertIn("suppressions", run["results"][0])
        self.assertTrue(all(rule["fullDescription"]["text"] for rule in run["tool"]["driver"]["rules"]))

    def test_sarif_for_github_has_only_what_is_not_excused(self):
        self.output(0, "k/a b.tir", "--write-baseline", "known.json")
        gate = "k/a b.tir", "k/c.tir", "--baseline", "known.json", "--format=sarif"
        asked = self.output(3, *gate, "--sarif-for-github")
        self.assertEqual([result["ruleId"] for result in json.loads(asked)["runs"][0]["results"]], ["unknown"])
        self.assertEqual(self.output(3, *gate, env=self.environment | {"GITHUB_ACTIONS": "true"}), asked)

    def test_the_page_links_to_the_evidence(self):
        gate = "k", "--counterexamples", "out/t #1", "--proofs", "p", "--html", "out/index.html"
        self.output(1, *gate)
        page = self.read("out/index.html")
        self.assertRegex(page, r"(?s)The gate fails.*4 kernels.*overlap.*opaque.*fill")
        links = {unquote(link) for link in re.findall(r'(?:href|src)="([^#][^"]*)"', page)}
        self.assertEqual(links, {"t #1/a_b.race1.html", "t #1/a_b.race1.json", "../p/b.md", "../p/b.certificate"})
        self.assertTrue(all((self.folder / "out" / link).exists() for link in links))
        self.refusal(*gate, "--baseline", "gone.json")
        self.assertFalse((self.folder / "out/index.html").exists())
        self.assertIn("not replaced", self.refusal("k", "--html", "out/t #1/a_b.race1.html"))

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
        reports = "--junit=junit.xml", "--sarif=log.sarif", "--html=run.html"
        text = self.output(1, "h", "--counterexamples=out", "--proofs=out", *reports)
        self.assertIn("<script>", text)
        lines = [line for line in text.splitlines() if not line.startswith(("::error file=", "::warning file="))]
        self.assertNotRegex("\n".join(lines), r"\033|##\[|(?m:^\s*::)")
        self.assertIn("<script>", ElementTree.parse(self.folder / "junit.xml").find("*/testcase").get("name"))
        json.loads(self.read("log.sarif"))
        for file in ("summary.md", "run.html", "out/b.md", "out/a___warning__.race1.html"):
            self.assertIn("script", self.read(file))
            self.assertNotIn("<script", self.read(file))
        self.assertNotIn("![a](b)", self.read("summary.md") + self.read("out/b.md"))
        self.assertNotIn("\\input{y}", self.read("out/b.tex"))
        self.assertEqual({path.name for path in self.folder.parent.iterdir()} - {"cache"}, {"project"})


class Strict(CommandTest):
    def test_a_proof_that_it_refuses_leaves_no_report(self):
        self.write("a.tir", SAFE)
        (record,) = self.records(3, "a.tir", "--strict", "--proofs", "strict")
        self.assertEqual((record["verdict"], record["doubts"]), ("unknown", {"bounds": 1}))
        self.assertEqual(self.files("strict"), [])
        self.output(0, "a.tir", "--proofs", "lax")
        self.assertIn("a.md", self.files("lax"))

    def test_an_accepted_race_does_not_excuse_assumed_bounds(self):
        self.write("a.tir", RACY)
        self.write("a.yaml", "accept: [{array: arg0, reason: benign}]\n")
        self.output(0, "a.tir")
        (record,) = self.records(3, "a.tir", "--strict")
        self.assertEqual((record["verdict"], record["doubts"]), ("race", {"bounds": 1}))


main()
