#!/usr/bin/env python3
"""No command replaces an input, or a file that it did not write."""

import json
import os
import stat

from harness import RACY, SAFE, CommandTest, main, npy

NOTES = "my notes; see what was Written by tileverify. later\n"
LAUNCH = "params: [out: pointer]\nlaunches: [{grid: [2], args: {out: {elements: 128%s}}}]\n"
NUMPYS = npy([1]).replace(b", )}  ", b",), } ")


class Outputs(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("a.tir", SAFE)

    def assert_kept(self, name, *arguments, content=NOTES, status=2):
        """With no content, the file is there already."""
        if content is not None:
            self.write(name, content)
        before = (self.folder / name).read_bytes()
        said = "".join(self.run_program(status, *arguments))
        self.assertEqual((self.folder / name).read_bytes(), before)
        if status == 2:
            self.assertIn(os.path.basename(name), said)

    def test_a_report_whose_name_is_forgotten_does_not_take_a_dump(self):
        for option in ("--sarif", "--junit", "--write-baseline"):
            self.assert_kept("racy.tir", option, "racy.tir", "a.tir", content=RACY)

    def test_a_report_replaces_only_its_own_kind(self):
        for _ in range(2):
            self.output(0, "a.tir", "--sarif=log.sarif", "--junit=junit.xml", "--write-baseline=known.json")
        self.assert_kept("junit.xml", "a.tir", "--sarif=junit.xml", content=None)
        self.assert_kept("known.json", "a.tir", "--sarif=known.json", content=None)
        self.assert_kept(
            "log.sarif", "a.tir", "--sarif=log.sarif", content=self.read("log.sarif").replace("tileverify", "lint")
        )
        self.assert_kept(
            "tests.xml", "a.tir", "--junit=tests.xml", content='<?xml version="1.0"?><testsuites name="pytest"/>'
        )

    def test_a_report_is_still_ours_as_other_tools_save_it(self):
        compact = json.dumps(json.loads(self.output(0, "a.tir", "--format=sarif")), separators=(",", ":"))
        with_crlf = "\ufeff" + self.output(0, "a.tir", "--format=junit").replace("\n", "\r\n")
        self.output(0, "a.tir", "--sarif", self.write("log.sarif", compact), "--junit", self.write("j.xml", with_crlf))

    def test_an_empty_file_or_a_stream_serves_as_a_report(self):
        self.output(0, "a.tir", "--sarif", self.write("empty", ""), "--junit=/dev/null")
        self.assertIn("runs", json.loads(self.read("empty")))
        self.assertIn("<testsuites", self.output(0, "a.tir", "--junit=/dev/stdout"))
        (self.folder / "link").symlink_to("/dev/stdout")
        with open(self.folder / self.write("log", NOTES), "a") as log:
            self.run_program(0, "a.tir", "--junit=link", stdout=log)
        self.assertRegex(self.read("log"), f"(?s)^{NOTES}.*<testsuites")

    def test_an_empty_contract_is_an_input_under_any_name(self):
        os.link(self.folder / self.write("a.yaml", ""), self.folder / "same")
        self.assert_kept("same", "a.tir", "--sarif=same", content=None)

    def test_evidence_leaves_other_files_alone(self):
        self.write("racy.tir", RACY)
        for name in ("a.md", "a.tex", "a.certificate"):
            self.assert_kept(f"out/{name}", "a.tir", "--proofs=out")
            self.assertEqual(self.files("out"), [name])
            (self.folder / "out" / name).unlink()
        for name in ("racy.race1.html", "racy.race1.json"):
            self.assert_kept(f"{name}/{name}", "racy.tir", "--counterexamples", name, status=1)
        self.assert_kept("out/racy.md", "racy.tir", "--proofs=out", status=1)

    def test_a_run_removes_the_proofs_of_entries_that_are_gone(self):
        self.output(
            0, self.write("a.tir", SAFE + SAFE.replace("@fill", "@more")), self.write("b.tir", SAFE), "--proofs=out"
        )
        self.output(1, self.write("a.tir", RACY), "--proofs=out")
        self.assertEqual({name.partition(".")[0] for name in self.files("out")}, {"b"})

    def test_print_replaces_only_what_it_printed(self):
        for options in ((), ("-g",), ("--bytecode",), ("--bytecode", "-g"), ()):
            self.output(0, "print", *options, "-o", "printed", "a.tir")
        self.assertEqual(self.read("printed"), self.output(0, "print", "a.tir"))
        self.assert_kept("printed", "print", "--bytecode", "-o", "printed", "printed", content=None)
        self.assert_kept("racy.tir", "print", "-o", "racy.tir", "a.tir", content=RACY)
        self.assert_kept("notes", "print", "-o", "notes", "a.tir")

    def test_saved_arrays_replace_neither_a_users_array_nor_an_expected_one(self):
        self.write("a.yaml", LAUNCH % "")
        self.assert_kept("mine/1/out.out.npy", "run", "a.tir", "--save=mine", content=NUMPYS, status=2)
        for _ in range(2):
            self.output(0, "run", "a.tir", "--save=arrays")
        self.write(
            "p.yaml", "stages: [{dump: a.tir, grid: [2], args: {out: {elements: 128, expect: arrays/1/out.out.npy}}}]"
        )
        self.write("a.tir", SAFE.replace("addi %lane, %lane", "muli %lane, %lane"))
        self.assert_kept("arrays/1/out.out.npy", "pipeline", "p.yaml", "--save=arrays", content=None)
        self.write("a.yaml", LAUNCH % ", expect: arrays/1/out.out.npy")
        self.assert_kept("arrays/1/out.out.npy", "run", "a.tir", "--save=arrays", content=None)

    def test_a_bundle_leaves_other_files_alone(self):
        (self.folder / self.write("tileiras", '#!/bin/sh\n[ "$1" = --version ] || echo code > "$3"\n')).chmod(0o755)
        self.write("a.yaml", LAUNCH % "")
        command = "confirm", "a.tir", "--gpu-name=sm_90", "--tileiras=./tileiras", "--bundle"
        self.assert_kept("mine/run", *command, "mine")
        self.assert_kept("other/a.trial", *command, "other")
        for _ in range(2):
            self.output(0, *command, "bundle")
        self.assertEqual(self.files("bundle"), ["a.trial", "run"])

    def test_the_cache_removes_only_its_entries(self):
        self.output(0, "a.tir", "--cache-dir=.")
        mine = self.write("verdicts/" + "ab" * 32, NOTES)
        for path in self.folder.glob("verdicts/*"):
            os.utime(path, (0, 0))
        self.assert_kept(mine, self.write("b.tir", SAFE), "--cache-dir=.", content=None, status=0)
        self.assertEqual(len(self.files("verdicts")), 3)

    def test_an_edit_follows_links_and_keeps_the_mode(self):
        self.write("a.tir", RACY)
        self.output(0, "a.tir", "--write-baseline=real.json")
        self.write("shared/real.yaml", LAUNCH.replace("[2]", "[1]") % "")
        for link, target in (
            ("a.yaml", "shared/hop.yaml"),
            ("shared/hop.yaml", "real.yaml"),
            ("known.json", "real.json"),
        ):
            (self.folder / link).symlink_to(target)
        for link, command in (("a.yaml", ("infer", "--write")), ("known.json", ("--write-baseline=known.json",))):
            path = self.folder / link
            path.chmod(0o640)
            before = path.read_text()
            self.output(0, *command, "a.tir")
            self.assertTrue(path.is_symlink())
            self.assertNotEqual(path.read_text(), before)
            self.assertEqual(stat.S_IMODE(path.stat().st_mode), 0o640)

    def test_a_link_is_judged_by_what_it_leads_to(self):
        (self.folder / "log.sarif").symlink_to("reports/real.sarif")
        self.assert_kept("reports/real.sarif", "a.tir", "--sarif=reports/../reports/real.sarif")
        self.refusal("a.tir", "--sarif=log.sarif")
        (self.folder / "reports/real.sarif").unlink()
        for _ in range(2):
            self.output(0, "a.tir", "--sarif=log.sarif")
        self.assertTrue((self.folder / "log.sarif").is_symlink())
        self.assertIn("runs", json.loads(self.read("reports/real.sarif")))
        (self.folder / "loop").symlink_to("loop")
        self.assertIn("symbolic links", self.refusal("a.tir", "--sarif=loop"))


main()
