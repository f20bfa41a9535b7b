#!/usr/bin/env python3
"""`tileverify infer`."""

from harness import CORPUS, RACY, ROOT, SAFE, UNDECIDED, CommandTest, kernel, main

PITCHED = kernel("rows").replace("%out: tile<ptr<i32>>", "%out: tile<ptr<i32>>, %step: tile<i32>")
PITCHED = PITCHED.replace("  %step = constant <i32: 64> : tile<i32>\n", "")
NAMES = "params: [out, pitch]\n"


def launches(*sizes):
    lines = [f"  - {{grid: [{rows}], args: {{out: {{elements: 999999}}, pitch: {pitch}}}}}\n" for rows, pitch in sizes]
    return "launches:\n" + "".join(lines)


def launches_of(stem):
    """A labelled kernel's contract without its grid and conditions."""
    kept, is_kept = [], True
    for line in (CORPUS / "labelled" / f"{stem}.yaml").read_text().splitlines(keepends=True):
        is_kept = line.startswith(("kernel", "params", "launches")) if line[0].isalpha() else is_kept
        kept += [line] if is_kept else []
    return "".join(kept)


class Infer(CommandTest):
    def infer_labelled(self, stem):
        self.write("k.tileirbc", (CORPUS / "labelled" / f"{stem}.tileirbc").read_bytes())
        self.write("k.yaml", launches_of(stem))
        self.output(0, "infer", "--write", "k.tileirbc")
        self.output(0, "k.tileirbc")
        return self.read("k.yaml")

    def test_the_contract_is_weak_and_says_why(self):
        self.write("k.tir", PITCHED)
        self.write("k.yaml", NAMES + launches((3, 100), (5, 70)))
        contract = self.output(0, "infer", self.folder / "k.tir")
        self.assertNotIn("/", contract)
        self.assertRegex(contract, r"- pitch >= 64  # else two blocks race on `out` at k.tir:13\n")
        self.assertEqual(self.read("k.yaml"), NAMES + launches((3, 100), (5, 70)))
        self.write("k.yaml", contract + launches((4000, 64), (2, 4000)).removeprefix("launches:\n"))
        self.output(0, "k.tir")

    def test_write_keeps_what_the_user_wrote_and_then_changes_nothing(self):
        self.write("k.tir", PITCHED)
        written = "# ours\n" + NAMES + "requires:\n  - pitch % 2 == 0  # aligned\n\n# seen\n" + launches((3, 100))
        self.write("k.yaml", written)
        self.assertIn("wrote k.yaml", self.output(0, "infer", "--write", "k.tir"))
        contract = self.read("k.yaml")
        lines = iter(contract.splitlines())
        self.assertTrue(all(line in lines for line in written.splitlines()), contract)
        self.output(0, "k.tir")
        self.assertNotIn("wrote", self.output(0, "infer", "--write", "k.tir"))
        self.assertEqual(self.read("k.yaml"), contract)

    def test_a_racing_launch_is_shown_and_not_hidden(self):
        self.write("k.tir", PITCHED)
        written = NAMES + launches((3, 100), (2, 48))
        self.write("k.yaml", written)
        self.assertIn("a recorded launch races", self.output(1, "infer", "--write", "k.tir"))
        self.assertEqual(self.read("k.yaml"), written)

    def test_without_launches_conditions_are_offered(self):
        self.write("k.tir", PITCHED)
        contract, report = self.run_program(0, "infer", "k.tir")
        self.assertIn("- arg1 >= 64  # to confirm: ", contract)
        self.assertIn("confirm each", report)
        self.assertEqual(self.files("."), ["k.tir"])

    def test_without_launches_a_single_block_is_no_answer(self):
        self.write("k.tir", RACY)
        self.output(1, "infer", "--write", "k.tir")
        self.assertEqual(self.files("."), ["k.tir"])

    def test_each_entry_gets_a_document(self):
        self.write("k.tir", SAFE + PITCHED)
        self.output(0, "infer", "--write", "k.tir")
        self.assertRegex(self.read("k.yaml"), r"(?s)^kernel: fill\n.*---\nkernel: rows\n")
        self.output(0, "k.tir")

    def test_shared_storage_is_admitted(self):
        self.assertIn("in_place:\n  - [x, out]", self.infer_labelled("data/relu_c"))

    def test_contents_are_guessed(self):
        self.assertIn("distinct(rows)", self.infer_labelled("data/place_rows_b"))

    def test_write_confirms_what_was_unconfirmed(self):
        self.write("k.tir", PITCHED)
        listed = "unconfirmed:\n  - 64 <= pitch <= 999  # why\n"
        self.write("k.yaml", NAMES + "grid: [3]\n" + listed + launches((3, 100)))
        self.assertIn("64 <= pitch <= 999", self.output(3, "k.tir"))
        self.assertIn("64 <= pitch <= 999  # why", self.output(0, "infer", "--write", "k.tir"))
        confirmed = listed.replace("unconfirmed", "requires")
        self.assertEqual(self.read("k.yaml"), NAMES + "grid: [3]\n" + confirmed + launches((3, 100)))
        self.output(0, "k.tir")

    def test_no_alarm_breaks_a_likely_fact_and_no_proof_uses_one(self):
        self.write("k.tileirbc", (CORPUS / "labelled/data/place_rows_b.tileirbc").read_bytes())
        traced = 'params: [x, rows, out]\nhost: {grid: ["rows.shape[0]"]}\n'
        facts = ["distinct(rows)", "all(rows[i] >= 0 for i in range(len(rows)))", "len(rows) < 2**30"]
        likely = f"likely: {facts}\n"
        repeats = "launches: [{grid: [2], args: {x: {shape: [2, 32]}, out: {shape: [2, 32]}, rows: ROWS}}]\n"
        repeats = repeats.replace("ROWS", "{shape: [2], values: [1, 1]}")
        for status, rest in (1, ""), (1, f"likely: {facts[1:]}\n"), (1, likely + repeats), (3, likely):
            self.write("k.yaml", traced + rest)
            (record,) = self.records(status, "--checks=races,bounds", "k.tileirbc")
        self.assertIn("safe only if `distinct(rows)`", record["reason"])
        self.assertNotIn(facts[2], self.output(0, "infer", "--write", "--checks=races,bounds", "k.tileirbc"))
        self.output(0, "--checks=races,bounds", "k.tileirbc")

    def test_only_real_contents_refute_a_likely_fact(self):
        self.write("k.tileirbc", (CORPUS / "labelled/data/place_rows_b.tileirbc").read_bytes())
        traced = 'params: [x, rows, out]\nhost: {grid: ["rows.shape[0]"]}\nlikely: [distinct(rows)]\n'
        arguments = "x: {shape: [2, 32]}, out: {shape: [2, 32]}, rows: {shape: [2], values: [1, 1]}"
        for status, marks in (3, "made_up: true"), (1, "made_up: true, faulty: true"):
            self.write("k.yaml", f"{traced}launches: [{{grid: [2], args: {{{arguments}}}, {marks}}}]\n")
            self.output(status, "--checks=races", "k.tileirbc")

    def test_guesses_that_no_launch_meets_are_no_error(self):
        self.write("k.tileirbc", (CORPUS / "labelled/data/place_rows_b.tileirbc").read_bytes())
        traced = 'params: [x, rows, out]\nhost: {grid: ["rows.shape[0]"], requires: ["len(rows) >= 3"]}\n'
        self.write("k.yaml", traced + 'unconfirmed: ["len(rows) < 2"]\n')
        self.assertIn("no launch meets", self.output(3, "k.tileirbc"))

    def test_a_finding_does_not_stop_confirming_and_checks_can_leave_it_out(self):
        self.write("k.tir", PITCHED)
        short = launches((3, 100)).replace("999999", "200")
        self.write("k.yaml", NAMES + "grid: [3]\nunconfirmed: [64 <= pitch <= 999]\n" + short)
        self.assertIn("a recorded launch is unsafe", self.output(1, "infer", "--write", "k.tir"))
        self.assertNotIn("unconfirmed", self.read("k.yaml"))
        self.assertIn("- 64 <= pitch <= 999", self.output(0, "infer", "--checks", "races", "k.tir"))

    def test_write_follows_a_link_and_keeps_line_ends(self):
        self.write("k.tir", PITCHED)
        self.write("real.yaml", (NAMES + launches((3, 100))).replace("\n", "\r\n").encode())
        (self.folder / "k.yaml").symlink_to("real.yaml")
        self.output(0, "infer", "--write", "k.tir")
        self.assertTrue((self.folder / "k.yaml").is_symlink())
        self.assertRegex((self.folder / "real.yaml").read_bytes(), rb"pitch >= 64[^\n]*\r\n")

    def test_a_contract_in_braces_gets_its_sections(self):
        self.write("k.tileirbc", (CORPUS / "labelled/data/place_rows_b.tileirbc").read_bytes())
        arguments = "x: {shape: [3, 32]}, rows: {shape: [3], values: [4, 0, 2]}, out: {shape: [5, 32]}"
        self.write("k.yaml", "{params: [x, rows, out], launches: [{grid: [3], args: {" + arguments + "}}]}")
        self.output(0, "infer", "--write", "k.tileirbc")
        self.assertRegex(self.output(0, "-v", "k.tileirbc"), r"\[observed\] +grid\[0\] == \w+.shape\[0\]")

    def test_made_up_contents_are_not_called_recorded(self):
        self.write("k.tileirbc", (CORPUS / "labelled/data/place_rows_b.tileirbc").read_bytes())
        arguments = "x: {shape: [3, 32]}, rows: {shape: [3], values: [1, 0, 1]}, out: {shape: [5, 32]}"
        contract = "params: [x, rows, out]\nlaunches: [{grid: [3], args: {" + arguments + "}, made_up: %s}]"
        self.write("k.yaml", contract % "false")
        self.assertIn("a recorded launch races", self.output(1, "infer", "k.tileirbc"))
        self.write("k.yaml", contract % "true")
        self.assertNotIn("recorded launch", self.output(1, "infer", "k.tileirbc"))

    def test_refusals(self):
        self.write("a.tir", SAFE)
        self.write("b.tir", UNDECIDED)
        self.output(3, "infer", "b.tir")
        large = ROOT / "kernels/layernorm_backward.tir"
        self.assertIn("within 1 MiB; raise --memory", self.run_program(3, "infer", "--memory=1", large)[1])
        self.assertIn("--write", self.refusal("infer", "a.tir", "b.tir"))
        self.assertIn("--contract", self.refusal("infer", "--write", "-", given=SAFE))
        self.write("a.yaml", "kernel: other\n")
        self.assertIn("no `kernel`", self.refusal("infer", "--write", "a.tir"))
        self.assertIn("no `kernel`", self.refusal("run", "a.tir"))
        self.assertIn("not read", self.refusal("infer", "--write", "--no-contract", "a.tir"))
        self.assertEqual(self.read("a.yaml"), "kernel: other\n")


if __name__ == "__main__":
    main()
