#!/usr/bin/env python3
"""`tileverify pipeline`. The results of the repository's pipelines are checked in tests/kernels."""

import array

from capturing import NAMES, PLACE
from harness import RACY, ROOT, SAFE, CommandTest, main

# `fill` leaves 0, 2, 4, ... in each block's 64 elements.
FILL = "  - {dump: fill.tir, grid: [1], args: {out: data}}\n"
SUM = "  - {dump: sum.tir, grid: [1], args: {out: data}}\n"
BUFFERS = "buffers: {data: {elements: 64, cells: [[1, 7]]}}\nstages:\n"


class Pipelines(CommandTest):
    def setUp(self):
        super().setUp()
        for name in "fill", "sum":
            self.write(f"{name}.tir", SAFE)
            self.write(f"{name}.yaml", "params: [out: pointer]\ngrid: [any]\n")

    def require(self, name, clause):
        self.write(f"{name}.yaml", self.read(f"{name}.yaml") + f"requires: ['{clause}']\n")

    def pipeline(self, text):
        return "pipeline", self.write("p.yaml", text)

    def saved(self, name):
        return list(array.array("i", (self.folder / name).read_bytes()[-256:]))

    def test_a_stage_sees_what_the_last_one_left(self):
        self.require("fill", "out[1] == 7")
        self.require("sum", "out[1] == 2")
        output = self.output(0, *self.pipeline(BUFFERS + FILL + SUM), "--save", "arrays")
        self.assertIn("p.yaml: fill: stage 2 ran", output)
        self.assertEqual(self.saved("arrays/1/out.in.npy"), [0, 7] + [0] * 62)
        self.assertEqual(self.saved("arrays/2/out.in.npy"), list(range(0, 128, 2)))

    def test_produced_data_that_breaks_a_contract_is_an_error(self):
        self.require("sum", "out[1] == 7")
        self.output(0, *self.pipeline(BUFFERS + SUM))
        message = self.refusal(*self.pipeline(BUFFERS + FILL + SUM))
        self.assertRegex(message, r"p.yaml:4:5: this stage breaks the contract .*out\[1\] == 7")

    def test_seeded_data_is_held_to_the_contract_too(self):
        self.require("fill", "out[5] == -12345")
        self.assertIn("breaks", self.refusal(*self.pipeline("buffers: {data: {elements: 64}}\nstages:\n" + FILL)))

    def test_each_kernel_is_judged_once(self):
        self.write("sum.tir", RACY)
        verdicts = self.verdicts(1, *self.pipeline(BUFFERS + FILL + SUM + FILL))
        self.assertEqual(verdicts, [("fill.tir", "race-free"), ("sum.tir", "race")])

    def test_a_stage_that_leaves_its_buffer_stops_the_run(self):
        errors = self.run_program(3, *self.pipeline(BUFFERS + FILL.replace("[1]", "[2]") + SUM))[1]
        self.assertIn("stage 1 did not finish", errors)

    def test_the_result_is_held_against_expect(self):
        self.output(0, *self.pipeline(BUFFERS + FILL), "--save", "arrays")
        for status, moment in (0, "out"), (4, "in"):
            use = f"{{buffer: data, expect: arrays/1/out.{moment}.npy}}"
            self.output(status, *self.pipeline(BUFFERS + FILL.replace("data", use)))

    def test_kernel_picks_an_entry(self):
        self.write("fill.tir", SAFE + SAFE.replace("@fill", "@other"))
        self.assertIn("several entries", self.refusal(*self.pipeline(BUFFERS + FILL)))
        named = FILL.replace("grid", "kernel: other, grid")
        self.assertIn("other: stage 1 ran", self.output(0, *self.pipeline(BUFFERS + named)))

    def test_one_buffer_for_two_parameters_is_aliasing(self):
        stage = f"{{dump: {ROOT}/kernels/axpy.tir, grid: [1], args: {{x: v, y: v, alpha: 2}}}}"
        message = self.refusal(*self.pipeline(f"buffers: {{v: {{shape: [8]}}}}\nstages: [{stage}]"))
        self.assertIn("breaks the contract of `axpy`", message)

    def test_a_buffer_keeps_its_type(self):
        out = "{buffer: v, tile: [128]}"
        stage = f"  - {{dump: {ROOT}/kernels/%s.tir, grid: [1], args: {{out: {out}, x: {{shape: [8]}}}}}}\n"
        text = "buffers: {v: {shape: [8]}}\nstages:\n" + stage % "gelu" + stage % "convert_f32_f16"
        self.assertIn("`v` holds f32, but `out` takes f16", self.refusal(*self.pipeline(text)))

    def test_mistakes_are_named(self):
        for text, message in [
            ("", "expected one YAML document"),
            ("version: 2\n" + BUFFERS + FILL, "version 1 only"),
            (BUFFERS, "needs `stages`"),
            (BUFFERS.replace("stages", "stage") + FILL, "did you mean `stages`"),
            (BUFFERS.replace("elements", "element") + FILL, "did you mean `elements`"),
            (BUFFERS + FILL.replace("data", "date"), "no buffer `date`; did you mean `data`"),
            (BUFFERS + FILL.replace("data", "{buffer: data, offset: 1}"), "offset"),
            (BUFFERS + FILL.replace("data", "{elements: 64, value: 1}"), "did you mean `values`"),
            (BUFFERS + FILL.replace("out: data", ""), "does not give `out`"),
            (BUFFERS + FILL.replace("out:", "oute:"), "did you mean `out`"),
            (BUFFERS + FILL.replace("dump: fill.tir, ", ""), "needs `dump`"),
            (BUFFERS + FILL.replace("grid: [1], ", ""), "needs a `grid`"),
            (BUFFERS + FILL.replace("fill.tir", "gone.tir"), "no file gone.tir"),
        ]:
            with self.subTest(message):
                self.assertIn(message, self.refusal(*self.pipeline(text)))

    def test_a_check_that_gives_up_is_no_pass(self):
        self.write("place.tir", PLACE)
        launch = "grid: [1], args: {rows: {values: [0, 1]}, out: {shape: [2]}}"
        self.write("p.yaml", f"stages: [{{dump: place.tir, {launch}}}]")
        for exponent, status in ((20, 0), (200, 3)):
            clause = f"len(rows) ** {exponent} > 0"
            self.write("place.yaml", f"{NAMES}grid: [1]\nrequires: ['{clause}']\nlaunches: [{{{launch}}}]")
            for command in (["place.tir"], ["--launches", "place.tir"], ["pipeline", "p.yaml"]):
                said = "".join(self.run_program(status, *command, "--checks", "races"))
                self.assertEqual(f"`{clause}` was not checked" in said, status == 3)

    def test_a_long_array_is_checked_in_full(self):
        self.write("place.tir", PLACE)
        clause = "all(rows[i] != rows[j] for i in range(len(rows)) for j in range(i))"
        self.write("place.yaml", f"{NAMES}grid: [1]\nrequires: ['{clause}']")
        for last, status in ((9000, 0), (8999, 2)):
            arguments = f"rows: {{values: {[*range(9000), last]}}}, out: {{shape: [2]}}"
            self.write("p.yaml", f"stages: [{{dump: place.tir, grid: [1], args: {{{arguments}}}}}]")
            self.output(status, "pipeline", "p.yaml", "--checks", "races")


if __name__ == "__main__":
    main()
