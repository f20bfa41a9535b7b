#!/usr/bin/env python3
"""`recheck` passes a proof only if all of it holds, and says what was proved."""

import hashlib
import json
import os
import random
import re
import shutil
import subprocess
import unittest

from harness import CORPUS, RACY, ROOT, SAFE, CommandTest, kernel, main

LAUNCH = "params: [out: pointer]\nlaunches:\n  - {grid: [1], args: {out: {elements: 64}}}\n"
MUTANTS = int(os.environ.get("MUTANTS", "60"))


class Certificates(CommandTest):
    def certify(self, dump, *options, folder="out"):
        (record,) = self.records(0, dump, f"--proofs={folder}", *options)
        return json.loads(self.read(record["certificate"]))

    def save(self, name, certificate, proof=None):
        return self.write(name, json.dumps(certificate | {"proof": proof or certificate["proof"]}))

    def aimed_at(self, certificate, dump):
        """With every digest repaired."""
        files = {"dump": self.folder / dump, "contract": (self.folder / dump).with_suffix(".yaml")}
        (record,) = self.records(1, dump, "--checks=races")
        return {k: v for k, v in certificate.items() if k != "contract"} | {
            "kernel": record["kernel"],
            **{
                key: {"path": str(path), "sha256": hashlib.sha256(path.read_bytes()).hexdigest()}
                for key, path in files.items()
                if path.exists()
            },
        }


class Recheck(Certificates):
    def setUp(self):
        super().setUp()
        self.certificate = self.certify(self.write("a.tir", SAFE))

    def test_it_says_what_was_proved(self):
        self.assertEqual(self.files("out"), ["a.certificate", "a.md", "a.tex"])
        text = self.output(0, "recheck", "out")
        self.assertRegex(text, r"holds \([1-9].*\n.*fill in a.tir is race-free, if it stays in bounds\n  for: all l")
        self.assertEqual(self.output(0, "recheck", "out/a.certificate"), text)

    def test_it_takes_only_the_solver_from_the_search(self):
        paths = [path for path in (ROOT / "encoder/certificate").iterdir() if path.stem not in ("certify", "log")]
        used = {name for path in paths for name in re.findall(r"encoder/search/(\w+)", path.read_text())}
        self.assertEqual(used, {"solver", "budgets"})

    def test_it_travels_with_its_dump_and_survives_an_editor(self):
        self.write("out/a.certificate", self.read("out/a.certificate").replace("\n", "\r\n").encode("utf-16"))
        self.output(0, "recheck", self.folder / "out", cwd="/")

    def test_files_that_changed_or_are_gone(self):
        self.write("a.yaml", "grid: [4]\n")
        self.certify("a.tir")
        for name, role in (("a.yaml", "contract"), ("a.tir", "dump")):
            self.write(name, self.read(name) + "\n")
            self.assertIn(f"the {role} {name} has changed", self.refusal("recheck", "out"))
            (self.folder / name).unlink()
            self.assertIn(f"its {role}, {name}, is not there", self.refusal("recheck", "out"))

    def test_a_report_needs_its_certificate_and_a_folder_needs_one(self):
        self.output(0, self.write("b.tir", SAFE), "--proofs=out/deeper", "--no-certificates")
        self.assertEqual(self.files("out/deeper"), ["b.md", "b.tex"])
        self.assertIn("out/deeper/b.certificate, is not there", self.refusal("recheck", "out"))
        self.write("notes/b.md", "mine\n")
        self.assertIn("notes: has no certificate", self.refusal("recheck", "out/a.certificate", "notes"))
        self.refusal("recheck", "absent")

    def test_a_proof_for_recorded_launches_is_none_for_all(self):
        self.write("b.yaml", LAUNCH)
        certificate = self.certify(self.write("b.tir", RACY), "--launches", folder="some")
        self.assertIn("for: only the launches that b.yaml records (1)", self.output(0, "recheck", "some"))
        proof = [line.replace("recorded-launches", "all-launches") for line in certificate["proof"]]
        self.assertIn("do not cover", self.output(3, "recheck", self.save("b.certificate", certificate, proof)))

    def test_bounds_cannot_be_claimed_for_free(self):
        proof = [line.replace("claim races", "claim races bounds") for line in self.certificate["proof"]]
        self.assertIn("do not cover", self.output(3, "recheck", self.save("b.certificate", self.certificate, proof)))

    def test_accepted_pairs_are_named_and_need_their_entry(self):
        self.write("b.yaml", "accept: [{kind: within-block, reason: known}]\n")
        certificate = self.certify(self.write("b.tir", kernel(update=True)), folder="some")
        self.assertRegex(
            self.output(0, "recheck", "some"), r"(?s)outside the pairs.*not proved.*b.tir:12 with b.tir:14"
        )
        self.write("b.yaml", "accept: [{kind: between-blocks, reason: known}]\n")
        self.assertIn(
            "nothing proves", self.output(3, "recheck", self.save("b.certificate", self.aimed_at(certificate, "b.tir")))
        )

    def test_every_case_of_a_split_is_needed(self):
        self.write(
            "a.yaml", "params: [out: pointer]\ngrid: [2]\nunconfirmed: ['grid[0] < 9']\nrequires: ['len(out) > 200']\n"
        )
        self.write(
            "b.yaml",
            "params: [out: pointer]\nhost: {cases: [{requires: ['grid[0] == 2']}, {requires: ['grid[0] == 5']}]}\n",
        )
        dumps = {
            "unconfirmed": "a.tir",
            "disjunction": self.write("b.tir", SAFE),
            "values": CORPUS / "soundness/arithmetic/few_widths_d.tir",
        }
        for kind, dump in dumps.items():
            certificate = self.certify(dump, "--checks=races")
            self.output(0, "recheck", "out")
            proof = certificate["proof"]
            self.assertIn(f"split {kind} 0", proof[1])
            last = max(i for i, line in enumerate(proof) if line.startswith("theorem"))
            self.assertIn(
                "do not cover", self.output(3, "recheck", self.save("b.certificate", certificate, proof[:last]))
            )


def mutate(proof, dice):
    proof = list(proof)
    at, other = dice.randrange(len(proof)), dice.randrange(len(proof))
    words, more = proof[at].split(" "), proof[other].split(" ")
    place = dice.randrange(len(words))
    match dice.randrange(8):
        case 0:
            del proof[at]
            return proof
        case 1:
            proof[at], proof[other] = proof[other], proof[at]
            return proof
        case 2:
            words[2:] = more[2:]
        case 3:
            words[place] = dice.choice(more)
        case 4:
            del words[place : place + dice.randint(1, 2)]
        case 5:
            words[-1] = str(dice.choice((-1, 1)) * 2 ** dice.choice((0, 7, 31, 64, 99, 119, 200)))
        case _:
            place = dice.choice([place] + [i for i, word in enumerate(words) if i and re.fullmatch(r"[ts-]?\d+", word)])
            words[place] = re.sub(r"\d+", lambda n: str(abs(int(n[0]) + dice.choice((-2, -1, 1)))), words[place])
    proof[at] = " ".join(words)
    return proof


class Tampering(Certificates):
    TWINS = os.environ.get("TWINS", "bits/gray_code labelled/sync/locked_sum labelled/data/ragged_rows").split()

    def outcomes(self, folder):
        with self.start("recheck", folder) as process:
            text = "".join(process.communicate())
        found = re.findall(rf"^(?:tileverify: )?{folder}/\d+.certificate: (\w+)", text, re.MULTILINE)
        self.assertEqual(len(found), len(self.files(folder)), text)
        self.assertLessEqual(set(found), {"holds", "rejected", "damaged"}, re.findall(".*not checked.*", text))
        return found

    def test_no_change_crashes_or_proves_a_racy_twin(self):
        dice = random.Random(16)
        for number, stem in enumerate(self.TWINS):
            twins = {record["verdict"]: record["file"] for record in self.twins_of(stem)}
            safe = self.certify(twins["race-free"], "--checks=races")
            racy = self.aimed_at(safe, twins["race"])
            self.save(f"racy{number}/{MUTANTS}.certificate", racy)
            for i in range(MUTANTS):
                proof = mutate(safe["proof"], dice)
                self.save(f"safe{number}/{i}.certificate", safe, proof)
                self.save(f"racy{number}/{i}.certificate", racy, proof)
            self.assertLess(self.outcomes(f"safe{number}").count("holds"), MUTANTS / 2, stem)
            outcomes = self.outcomes(f"racy{number}")
            self.assertNotIn("holds", outcomes, stem)
            self.assertIn("rejected", outcomes, stem)

    def twins_of(self, stem):
        return self.records(1, *sorted(CORPUS.glob(f"{stem}_[ab].tir")), "--checks=races")

    def test_every_step_is_needed_and_checked(self):
        certificate = self.certify(self.write("a.tir", SAFE))
        proof = certificate["proof"]
        steps = [i for i, line in enumerate(proof) if line.startswith("step")]
        for i in steps:
            self.save(f"less/{i}.certificate", certificate, proof[:i] + proof[i + 1 :])
            false = " ".join([*proof[i].split()[:2], "combination -1 1"])
            self.save(f"false/{i}.certificate", certificate, [*proof[:i], false, *proof[i + 1 :]])
        self.assertEqual(set(self.outcomes("less")), {"rejected"})
        self.assertEqual(self.output(3, "recheck", "false").count("-1 1`: the step does not hold"), len(steps))

    def test_a_file_that_is_cut_or_garbled_gets_a_message(self):
        self.certify(self.write("a.tir", SAFE))
        whole, dice = (self.folder / "out/a.certificate").read_bytes(), random.Random(1)
        for i in range(MUTANTS):
            at = dice.randrange(len(whole) - 2)
            self.write(f"bad/{i}.certificate", whole[:at] + dice.randbytes(1) + whole[at + 1 :] * (i % 3 > 0))
        output, errors = self.run_program(2, "recheck", "bad")
        self.assertNotIn("not checked", output)
        self.assertEqual(len(set(re.findall(r"bad/(\d+).certificate", output + errors))), MUTANTS)


@unittest.skipUnless(shutil.which("cvc5"), "needs cvc5")
class SecondSolver(Certificates):
    def confirm(self, status, *folders):
        command = [ROOT / "scripts/recheck.sh", *folders]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout

    def test_it_confirms_integers_and_bit_vectors(self):
        for dump in (self.write("a.tir", SAFE), CORPUS / "bits/gray_code_a.tir", CORPUS / "bits/wide_xor_a.tir"):
            self.certify(dump, "--checks=races")
        self.output(0, "recheck", "out", "--export=smt")
        self.assertIn("BitVec", self.read("smt/gray_code_a.smt2"))
        self.assertEqual(self.confirm(0, "smt"), "cvc5 confirmed 3 scripts\n")
        self.assertIn("out: has no script", self.confirm(1, "out", "smt"))
        self.write("smt/a.smt2", self.read("smt/a.smt2").replace("(assert (not", "(assert (and true"))
        self.assertRegex(self.confirm(1, "smt"), r"a.smt2: cvc5 says:.* sat\b")


main()
