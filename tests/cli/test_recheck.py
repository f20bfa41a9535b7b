#!/usr/bin/env python3
"""scripts/recheck.sh passes only when cvc5 has confirmed every step."""

import shutil
import subprocess
import unittest

from harness import CORPUS, ROOT, SAFE, CommandTest, main


@unittest.skipUnless(shutil.which("cvc5"), "needs cvc5")
class Recheck(CommandTest):
    def setUp(self):
        super().setUp()
        self.output(0, self.write("a.tir", SAFE), "--proofs=out")
        self.first = "out/a.certificates/0001.smt2"

    def recheck(self, status, *folders):
        command = [ROOT / "scripts/recheck.sh", *folders]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout

    def test_every_script_is_confirmed(self):
        self.assertEqual(self.recheck(0, "out"), f"cvc5 confirmed {len(self.files('out/a.certificates'))} scripts\n")

    def test_bit_vector_scripts_are_confirmed(self):
        for name in ("gray_code_a", "wide_xor_a", "xor_scalar_a"):
            self.output(0, CORPUS / f"bits/{name}.tir", "--checks=races", "--proofs=bits")
            self.assertTrue(any("QF_BV" in path.read_text() for path in self.folder.glob(f"bits/{name}.*/*")), name)
        self.recheck(0, "bits")

    def test_a_false_step_fails(self):
        lines = self.read(self.first).splitlines(keepends=True)
        self.write(self.first, "".join(line for line in lines if not line.startswith("(assert")))
        self.assertRegex(self.recheck(1, "out"), r"0001.smt2: cvc5 says:.* sat\b")

    def test_a_step_with_no_certificate_fails(self):
        self.write("out/a.certificates/0099.smt2", "; Written by tileverify. This step has no certificate: x < 1\n")
        self.assertIn("no certificate: x < 1", self.recheck(1, "out"))
        (self.folder / "out/a.certificates/0099.smt2").unlink()
        self.write("out/a.md", self.read("out/a.md") + "- 1 of the steps have no certificate: not found again.\n")
        self.assertIn("out/a.md: 1 of the steps", self.recheck(1, "out"))

    def test_a_lost_script_fails(self):
        self.output(0, self.write("b.tir", SAFE), "--proofs=out")
        (self.folder / self.first).unlink()
        self.assertIn("out/a.md: names", self.recheck(1, "out"))

    def test_a_folder_with_no_script_fails_beside_one_that_has_some(self):
        self.output(0, "a.tir", "--proofs=bare", "--no-certificates")
        for folder in ("bare", "absent"):
            self.assertIn(f"{folder}: has no script", self.recheck(1, folder, "out"))


main()
