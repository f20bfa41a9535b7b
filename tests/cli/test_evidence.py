#!/usr/bin/env python3
"""Diagnostics, traces and proof reports."""

import json
import shutil

from harness import ONE_BLOCK, RACY, SAFE, STORE_LINE, CommandTest, kernel, main


class Diagnostics(CommandTest):
    def test_carets_stand_under_the_source(self):
        self.write("src/fill.py", "def fill():\r\n\tn = 1; ct.store(out)\r\n")
        self.write("a.tir", kernel(step=48, location='loc("/elsewhere/src/fill.py":2:8)'))
        self.assertIn("      2 | n = 1; ct.store(out)\n        |        ^^^^^^^^\n", self.output(1, "a.tir"))

    def test_the_caller_is_shown_for_a_line_in_a_library(self):
        self.write("mine.cu", "store_all(out);\n")
        self.write("a.tir", kernel(step=48, location='loc(callsite("/opt/tile.h":900:3 at "mine.cu":1:1))'))
        self.assertIn("called from mine.cu:1:1; shown from mine.cu\n      1 | store_all(out);", self.output(1, "a.tir"))
        self.assertIn('"uri": "mine.cu"', self.output(1, "a.tir", "--format=sarif"))

    def test_a_line_in_a_helper_comes_with_the_kernels_own(self):
        self.write("mine.cu", "store(out);\ninner(out);\nouter(out);\n")
        calls = 'callsite("mine.cu":1:1 at callsite("mine.cu":2:1 at "mine.cu":3:1))'
        self.write("a.tir", kernel(step=48, location=f"loc({calls})"))
        shown = "      1 | store(out);\n        | ^^^^^\n      --> mine.cu:3:1 (the call)\n      3 | outer(out);\n"
        self.assertIn(shown, self.output(1, "a.tir", "--counterexamples", "out"))
        self.assertIn("<pre>outer(out);</pre>", self.read("out/a.race1.html"))
        self.assertIn("called from mine.cu:3:1", self.output(1, "a.tir", "--format=sarif"))

    def test_the_dump_is_shown_where_there_is_no_source_code(self):
        self.write("secret.env", "password\n")
        output = self.output(1, self.write("a.tir", kernel(step=48, location='loc("secret.env":1:1)')))
        self.assertIn(f"{STORE_LINE} | %done = store_ptr_tko", output)
        self.assertNotIn("password", output)


class Traces(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("k/a.yaml", "params: [out: pointer]\n")
        self.output(1, self.write("k/a.tir", RACY))
        self.output(1, "k", "--counterexamples", "out")
        self.trace = "out/a.race1.json"

    def edited(self, edit):
        trace = json.loads(self.read(self.trace))
        edit(trace)
        return self.write("out/edited.json", json.dumps(trace))

    def test_a_race_has_a_trace_and_a_page(self):
        self.assertEqual(self.files("out"), ["a.race1.html", "a.race1.json"])
        self.assertIn("two blocks write out", self.output(1, "replay", self.trace))
        page = self.read("out/a.race1.html")
        self.assertEqual(page.count("<svg"), 2)
        self.assertNotRegex(page, r"https?:|src=|href=|<script")

    def test_a_trace_follows_its_files(self):
        shutil.move(self.folder, self.folder.parent / "moved")
        self.folder.mkdir()
        self.output(1, "replay", f"../moved/{self.trace}")
        shutil.copy(self.folder.parent / "moved" / self.trace, self.folder)
        self.assertIn("--dump", self.refusal("replay", "a.race1.json"))
        self.output(1, "replay", "a.race1.json", "--dump=../moved/k/a.tir", "--contract=../moved/k/a.yaml")

    def test_replay_really_runs(self):
        one_block = self.edited(lambda trace: trace["race"]["launch"].update(grid=[1, 1, 1]))
        self.assertIn("does not reproduce", self.output(0, "replay", one_block))
        self.write("k/a.yaml", "params: [out: pointer]\n" + ONE_BLOCK)
        self.assertIn("not allowed", self.output(0, "replay", self.trace))

    def test_a_changed_dump_or_a_damaged_trace_is_an_error(self):
        for change in ({"version": 2}, {"entry": 7}, {"schedule": "x"}, {"race": {}}, {"dump": None}):
            self.refusal("replay", self.edited(lambda trace, change=change: trace.update(change)))
        self.refusal("replay", self.edited(lambda trace: trace["race"]["launch"].update(args={"nobody": 1})))
        self.refusal("replay", self.write("cut.json", self.read(self.trace)[:200]))
        self.write("k/a.tir", kernel("overlap"))
        self.assertIn("has changed", self.refusal("replay", self.trace))

    def test_dumps_of_one_name_keep_their_own_traces(self):
        self.output(1, "k", self.write("other/a.tir", RACY + kernel("second", step=1)), "--counterexamples", "out")
        traces = [name for name in self.files("out") if name.endswith(".json")]
        self.assertEqual(traces, ["a-2.entry1.race1.json", "a-2.entry2.race1.json", "a.race1.json"])

    def test_a_fixed_race_loses_its_trace(self):
        self.output(0, self.write("k/a.tir", SAFE), "--counterexamples", "out")
        self.assertEqual(self.files("out"), [])


class Proofs(CommandTest):
    def test_a_report_has_its_parts_in_order(self):
        self.output(0, self.write("a.tir", SAFE))
        (record,) = self.records(0, "a.tir", "--proofs", "out")
        parts = "race-free.*Scope.*memory model.*The accesses.*store.*ptr.*Lemma 1.*Theorem.*Proof.*Remarks.*\nStamp"
        for name in ("out/a.md", "out/a.tex"):
            self.assertRegex(self.read(name), f"(?s){parts}")
        self.assertEqual(self.read("out/a.md").count("(default)"), len(record["assumptions"]))
        self.assertIn("(check-sat)", self.read("out/a.certificates/0001.smt2"))

    def test_an_old_proof_does_not_outlive_its_kernel_but_other_files_do(self):
        self.output(0, self.write("a.tir", SAFE), "--proofs", "out")
        self.write("out/b.md", "my notes\n")
        self.output(1, self.write("a.tir", RACY), self.write("b.tir", RACY), "--proofs", "out")
        self.assertEqual(self.files("out"), ["b.md"])


main()
