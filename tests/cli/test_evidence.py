#!/usr/bin/env python3
"""Diagnostics, traces and proof reports."""

import json
import os
import re
import shutil

from harness import ONE_BLOCK, RACY, ROOT, SAFE, STORE_LINE, CommandTest, kernel, main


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
        self.assertRegex(page, r"<dt>damage</dt><dd>.*out\[")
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


def array_kernel(text):
    return text.replace("%out: tile<ptr<i32>>", "%out: tile<ptr<i32>>, %size: tile<i32>, %stride: tile<i32>")


def array_contract(size, more=""):
    requires = f"requires: ['out.shape[0] == {size}', 'out.stride[0] == 1']"
    launches = f"launches: [{{grid: [2], args: {{out: {{shape: [{size}]}}}}}}]"
    return f"params: [out: array(1)]\ngrid: [2]\n{requires}\n{launches}\n{more}"


# Of a tile of 8 x 16, the 5 x 12 in the corner are loaded, and all are stored.
RAGGED = """entry @copy(%in: tile<ptr<f32>>, %out: tile<ptr<f32>>) {
  %zero = constant <i32: 0> : tile<i32>
  %from = make_tensor_view %in, shape = [5, 12], strides = [12, 1] : tensor_view<5x12xf32, strides=[12,1]>
  %to = make_tensor_view %out, shape = [8, 16], strides = [16, 1] : tensor_view<8x16xf32, strides=[16,1]>
  %source = make_partition_view %from : partition_view<tile=(8x16), tensor_view<5x12xf32, strides=[12,1]>>
  %target = make_partition_view %to : partition_view<tile=(8x16), tensor_view<8x16xf32, strides=[16,1]>>
  %tile, %read = load_view_tko weak %source[%zero, %zero]
    : partition_view<tile=(8x16), tensor_view<5x12xf32, strides=[12,1]>>, tile<i32> -> tile<8x16xf32>, token
  %done = store_view_tko weak %tile, %target[%zero, %zero]
    : tile<8x16xf32>, partition_view<tile=(8x16), tensor_view<8x16xf32, strides=[16,1]>>, tile<i32> -> token
  return
}
"""
RAGGED_CONTRACT = (
    "params: [x, out]\ngrid: [1]\nlaunches: [{grid: [1], args: {x: {elements: 60}, out: {elements: 128}}}]\n"
)


class Violations(CommandTest):
    def page_of(self, kind, dump, contract):
        self.write("a.yaml", contract)
        (record,) = self.records(1, self.write("a.tir", dump), "--counterexamples=out")
        violation = record["violations"][0]
        self.assertEqual((violation["kind"], violation["trace"]), (kind, "out/a.violation1.json"))
        self.assertIn(
            f"reproduces in {record['function']}\n  unsafe[{kind}]", self.output(1, "replay", violation["trace"])
        )
        page = self.read(violation["page"])
        self.assertNotRegex(page, r"https?:|src=|href=|<script")
        return page

    def cells(self, page, mark):
        """How many of the last figure's cells have that mark."""
        sizes = re.findall(
            rf'class="{mark}" x="\d+" y="\d+" width="(\d+)" height="(\d+)"', page.rpartition("<figure>")[2]
        )
        return sum(int(width) // int(height) for width, height in sizes)

    def test_an_access_is_drawn_against_its_array(self):
        page = self.page_of("out-of-bounds", array_kernel(SAFE), array_contract(100))
        self.assertRegex(page, "(?s)out: offsets 0 to 99.*the access: offsets 64 to 127")
        self.assertEqual([self.cells(page, mark) for mark in ("untouched", "first", "both", "ring")], [64, 36, 28, 1])
        self.assertIn("<pre>%done = store_ptr_tko", page)

    def test_undefined_lanes_are_drawn(self):
        page = self.page_of("undefined-value", RAGGED, RAGGED_CONTRACT)
        self.assertEqual((self.cells(page, "other"), self.cells(page, "both")), (5 * 12, 8 * 16 - 5 * 12))

    def test_holes_are_drawn(self):
        page = self.page_of("unwritten", array_kernel(kernel(step=70)), array_contract(140, "outputs: [out]\n"))
        self.assertEqual((self.cells(page, "other"), self.cells(page, "both")), (128, 12))

    def test_a_broken_assumption_and_a_refused_grid_replay(self):
        assuming = SAFE.replace("%step = ", "%few = assume bounded<0, 0>, %x : tile<i32>\n  %step = ")
        self.page_of("broken-assumption", array_kernel(assuming), array_contract(128))
        tall = SAFE.replace("muli %x", "muli %y")
        self.page_of(
            "launch-limit", tall, "grid: [1, any]\nlaunches: [{grid: [1, 70000], args: {arg0: {elements: 4480000}}}]\n"
        )

    def test_replay_really_runs(self):
        self.page_of("out-of-bounds", array_kernel(SAFE), array_contract(100))
        trace = json.loads(self.read("out/a.violation1.json"))
        self.write("a.yaml", "params: [out: array(1)]\n")
        trace["violation"]["launch"]["args"]["out"] = {"shape": [128]}
        self.assertIn(
            "does not reproduce\n", self.output(0, "replay", self.write("out/edited.json", json.dumps(trace)))
        )
        trace["violation"]["kind"] = "between-blocks"
        self.assertIn(
            "expected a `violation`", self.refusal("replay", self.write("out/edited.json", json.dumps(trace)))
        )

    def test_a_fixed_violation_loses_its_trace(self):
        self.page_of("out-of-bounds", array_kernel(SAFE), array_contract(100))
        self.write("a.yaml", array_contract(128))
        self.output(0, "a.tir", "--counterexamples=out")
        self.assertEqual(self.files("out"), [])


class Proofs(CommandTest):
    def report_under(self, contract, *options):
        self.write("a.yaml", contract)
        self.output(0, self.write("a.tir", array_kernel(SAFE)), "--proofs=out", *options)
        return self.read("out/a.md")

    def test_a_report_says_whether_bounds_are_proved(self):
        self.assertIn("**Bounds: proved.**", self.report_under(array_contract(128)))
        self.assertIn("**Bounds: not proved.**", self.report_under(array_contract(100), "--checks=races"))
        accepted = self.report_under(array_contract(100, "accept: [{kind: out-of-bounds, reason: padded}]\n"))
        self.assertRegex(accepted, r"(?s)Verdict: unsafe, accepted.*Bounds: not proved.*- out-of-bounds, .*: padded")

    def test_a_report_names_the_owner_of_each_condition(self):
        report = self.report_under(array_contract(128, "observed: {requires: ['out.shape[0] >= 64 * grid[0]']}\n"))
        self.assertRegex(report, r"(?s)`out.stride\[0\] == 1` \(contract\).*marked \*\*observed\*\* held in every")
        self.assertIn("- `out.shape[0] >= 64 * grid[0]` (observed)", report)

    def test_a_report_has_its_parts_in_order(self):
        self.output(0, self.write("a.tir", SAFE))
        (record,) = self.records(0, "a.tir", "--proofs", "out")
        parts = "race-free.*Scope.*memory model.*The accesses.*store.*ptr.*Lemma 1.*Theorem.*Proof.*Remarks.*\nStamp"
        for name in ("out/a.md", "out/a.tex"):
            self.assertRegex(self.read(name), f"(?s){parts}")
        self.assertEqual(self.read("out/a.md").count("(default)"), len(record["assumptions"]))
        self.assertEqual(record["certificate"], "out/a.certificate")

    def test_a_lemma_gives_the_argument_of_the_proof(self):
        self.output(0, self.write("a.tir", SAFE), ROOT / "kernels/kv_paged_scatter.tir", "--proofs", "out")
        self.assertIn(
            "Block to tile is one-to-one, since equal `64*block0 + lane0` implies equal `block0`, where `lane0 <= 63`",
            self.read("out/a.md"),
        )
        self.assertRegex(self.read("out/kv_paged_scatter.md"), r"equal `slots\[block0\]`.* draws on .*slots\[t\] != ")

    def test_unrolled_stores_share_one_argument(self):
        *start, store, _, _ = kernel(step=12 * 64).splitlines()
        pointers = "tile<64xptr<i32>>"
        stores = [
            f"%by{n} = constant <i32: {64 * n}> : tile<64xi32>\n"
            f"%at{n} = offset %address, %by{n} : {pointers}, tile<64xi32> -> {pointers}\n"
            + store.replace("%done", f"%done{n}").replace("%address", f"%at{n}")
            for n in range(12)
        ]
        self.write("a.yaml", "grid: [100]\n")
        self.output(0, self.write("a.tir", "\n".join([*start, *stores, "return\n}"])), "--proofs", "out")
        self.assertRegex(self.read("out/a.md"), r"Two blocks: A1 .* taken as one, with `member` .* equal `block0`")

    def test_a_folder_whose_name_is_not_utf8_gets_its_files(self):
        folder = os.fsdecode(b"caf\xe9")
        dumps = self.write("a.tir", SAFE), self.write("b.tir", RACY)
        self.output(1, *dumps, "--proofs", folder, "--counterexamples", folder)
        self.assertEqual(self.files(folder), ["a.certificate", "a.md", "a.tex", "b.race1.html", "b.race1.json"])

    def test_an_old_proof_does_not_outlive_its_kernel_but_other_files_do(self):
        self.output(0, self.write("a.tir", SAFE), "--proofs", "out")
        self.write("out/b.md", "my notes\n")
        self.output(1, self.write("a.tir", RACY), self.write("b.tir", RACY), "--proofs", "out")
        self.assertEqual(self.files("out"), ["b.md"])


main()
