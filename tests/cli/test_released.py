#!/usr/bin/env python3
"""What users stored with an earlier release opens whole, and gives the same values."""

import json
import shutil
import subprocess
from pathlib import Path

from harness import PROGRAM, ROOT, CommandTest, main

CAPTURED = "dumps/scatter_rows-25b8a84a"


class Release7dfa202(CommandTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT / "tests/released/7dfa202", self.folder, dirs_exist_ok=True)

    def conditions(self, record):
        return {each["text"] for each in record["assumptions"] if each["source"] == "contract"}

    def test_the_settings_pick_the_dumps_their_contracts_and_the_baseline(self):
        records = json.loads(self.output(1))["kernels"]
        self.assertEqual(
            [(record["file"], record["contract"], record["verdict"]) for record in records],
            [
                ("dumps/opaque.tir", "contracts/shared.yaml", "unknown"),
                ("dumps/overlap.tir", "contracts/shared.yaml", "race"),
                ("dumps/rows.tir", "dumps/rows.yaml", "race-free"),
                (f"{CAPTURED}.tileirbc", f"{CAPTURED}.yaml", "unsafe"),  # its contract allows a negative slot
            ],
        )
        (self.folder / "dumps/rows.yaml").unlink()
        self.assertIn("require_contract", self.refusal("dumps/rows.tir"))

    def test_the_baseline_excuses_its_findings_and_no_others(self):
        opaque, overlap = self.records(0, "dumps/opaque.tir", "dumps/overlap.tir")
        self.assertEqual((opaque["baselined"], [race["baselined"] for race in overlap["races"]]), (True, [True]))
        self.write("dumps/other.tir", self.read("dumps/overlap.tir").replace("@overlap", "@other"))
        self.output(1, "dumps/other.tir", "--contract", self.write("other.yaml", "grid: [3]\n"))

    def test_the_inferred_contract_keeps_its_conditions_and_launches(self):
        (record,) = self.records(0, "dumps/rows.tir")
        self.assertLessEqual({"grid[0] <= 2**16", "pitch <= 2**16", "pitch >= 64"}, self.conditions(record))
        self.output(0, "run", "dumps/rows.tir", "--save", "new")
        last = (self.folder / "new/2/out.out.npy").read_bytes()[-160 * 4 :]
        self.assertEqual(memoryview(last).cast("i")[80:144].tolist(), list(range(0, 128, 2)))

    def test_the_captured_contract_keeps_its_conditions_and_contents(self):
        (record,) = self.records(1, f"{CAPTURED}.tileirbc")
        self.assertLessEqual({"distinct(slots)", "grid[0] <= slots.shape[0]"}, self.conditions(record))
        self.output(0, "run", f"{CAPTURED}.tileirbc", "--save", "new")
        self.assertEqual(
            memoryview((self.folder / "new/1/slots.in.npy").read_bytes()[-12:]).cast("i").tolist(), [5, 0, 2]
        )

    def test_a_finding_in_the_captured_dump_shows_its_source(self):
        self.assertIn(
            "10 | ct.store(out, (slot, 0)", self.output(1, "--no-settings", "--no-contract", f"{CAPTURED}.tileirbc")
        )

    def test_the_trace_replays(self):
        race = json.loads(self.read("evidence/overlap.race1.json"))["race"]
        text = self.output(1, "replay", "evidence/overlap.race1.json")
        self.assertIn("the race reproduces in overlap", text)
        self.assertIn(f"two blocks write out[{race['first']['offset']}]", text)

    def test_the_pipeline_computes_the_same_arrays(self):
        self.assertIn(
            "matches its `expect`", self.output(0, "pipeline", "pipeline.yaml", "--save=new", "--format=text")
        )
        self.assertEqual(self.files("new"), self.files("arrays"))
        for name in self.files("arrays"):
            self.assertEqual((self.folder / "new" / name).read_bytes(), (self.folder / "arrays" / name).read_bytes())

    def test_the_bundle_runs(self):
        """The stand-in for the driver puts each block 64 elements after the last, which is wrong for a pitch of 80."""
        self.environment.pop("CUDA_VISIBLE_DEVICES", None)
        self.environment["LD_LIBRARY_PATH"] = str(Path(PROGRAM).parent / "tests/stand-in")
        command = [f"{PROGRAM}-bundle", self.folder / "bundle"]
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 4, done.stdout + done.stderr)
        self.assertIn("fill.tir: fill: matches: 128 elements exact", done.stdout)
        self.assertRegex(done.stdout, r"rows: differs: launch 2.* out\[64\] ")

    def test_its_outputs_are_still_ours(self):
        outputs = "--counterexamples=evidence", "--proofs=evidence", "--sarif=report.sarif", "--junit=report.xml"
        self.output(0, "dumps/rows.tir", "dumps/overlap.tir", "--write-baseline=baseline.json", *outputs)
        self.assertNotIn("opaque", self.read("report.sarif") + self.read("report.xml"))
        self.assertIn("Bounds", self.read("evidence/rows.md"))
        self.assertFalse((self.folder / "evidence/rows.certificates").exists())
        self.output(0, "recheck", "evidence")
        self.output(0, "pipeline", "pipeline.yaml", "--save=arrays")


main()
