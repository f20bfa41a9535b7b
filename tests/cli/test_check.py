#!/usr/bin/env python3
"""Verdicts, exit statuses, options, and how paths become dumps and contracts."""

import os
import pty

from harness import BROKEN, CORPUS, ONE_BLOCK, RACY, ROOT, SAFE, STORE_LINE, UNDECIDED, CommandTest, kernel, main

LAUNCH = "params: [out: pointer]\nlaunches: [{grid: [%d], args: {out: {elements: 256}}}]\n"


class Verdicts(CommandTest):
    def test_a_proof_lists_its_assumptions(self):
        self.assertRegex(self.output(0, "-v", self.write("a.tir", SAFE)), r"^a.tir: fill: race-free\n  assumes ")
        (record,) = self.records(0, "check", "a.tir")
        self.assertEqual((record["kernel"], record["races"], record["passed"]), ("fill", [], True))
        self.assertIn("default", {assumption["source"] for assumption in record["assumptions"]})

    def test_self_overlap_says_that_it_leaves_out_negative_strides(self):
        self.assertIn("no stride is negative in x", self.output(0, "-v", CORPUS / "labelled/data/expanded_copy_b.tir"))

    def test_a_race_has_its_launch_and_both_accesses(self):
        (race,) = self.records(1, self.write("a.tir", RACY))[0]["races"]
        self.assertEqual(race["kind"], "between-blocks")
        self.assertGreater(race["launch"]["grid"][0], 1)
        self.assertNotEqual(race["first"]["block"], race["second"]["block"])
        for event in (race["first"], race["second"]):
            self.assertEqual((event["op"], event["line"]), ("store_ptr_tko", STORE_LINE))
            self.assertEqual(48 * event["block"][0] + event["lane"][0], race["first"]["offset"])

    def test_the_exit_status_is_the_gravest_and_every_kernel_is_judged(self):
        dumps = [self.write(f"{i}.tir", text) for i, text in enumerate((SAFE, UNDECIDED, BROKEN, RACY))]
        for count, status in enumerate((0, 3, 2, 1), 1):
            verdicts = [verdict for _, verdict in self.verdicts(status, *dumps[:count])]
            self.assertEqual(verdicts, ["race-free", "unknown", "error", "race"][:count])

    def test_bad_input_has_a_place(self):
        self.assertRegex(self.refusal(self.write("a.tir", BROKEN)), r"a.tir:\d+:\d+: expected")
        self.assertIn("No such file", self.refusal("missing.tir"))
        self.refusal(self.write("empty.tir", ""))
        self.refusal(self.write("no_entry.tir", "cuda_tile.module @nothing {\n}\n"))

    def test_each_entry_gets_a_verdict_in_order(self):
        self.write("a.tir", "".join(kernel(f"k{i}", step=48 if i == 3 else 64) for i in range(6)))
        for _ in ("judged", "cached"):
            found = [(record["kernel"], record["verdict"]) for record in self.records(1, "a.tir", "-j3")]
            self.assertEqual(found, [(f"k{i}", "race" if i == 3 else "race-free") for i in range(6)])

    def test_standard_input(self):
        self.assertEqual(self.verdicts(1, "-", given=RACY), [("<stdin>", "race")])

    def test_output_is_the_same_for_any_number_of_jobs(self):
        dumps = sorted((CORPUS / "labelled/tokens").glob("[l-m]*.tir"))
        self.assertEqual(*(self.output(1, "--no-cache", "--jobs", jobs, *dumps) for jobs in (1, 5)))

    def test_launches(self):
        self.assertIn("--launches needs", self.refusal("--launches", self.write("a.tir", RACY)))
        self.write("a.yaml", LAUNCH % 1)
        self.output(0, "--launches", "a.tir")
        self.output(1, "a.tir")
        self.write("a.yaml", LAUNCH % 2)
        self.output(1, "--launches", "a.tir")

    def test_assumptions_that_contradict_each_other_are_named(self):
        self.write("a.tir", SAFE.replace("%out:", "%n: tile<i32>, %m: tile<i32>, %out:"))
        for clauses, named in (
            ("n>5, m>3, n<m, m<6", "these cannot all hold: [contract] n>5; [contract] n<m; [contract] m<6"),
            ('n > 5, "grid[1] > 1"', "these cannot all hold: [default] grid[1] == 1; [contract] grid[1] > 1"),
            ("n > 5, m > 2**31", "this cannot hold: [contract] m > 2**31"),
        ):
            self.write("a.yaml", f"params: [n, m, out]\nrequires: [{clauses}]\n")
            reason = self.records(2, "a.tir")[0]["reason"]
            self.assertEqual(reason, "no launch meets the assumptions; for this kernel " + named)

    def test_strict_fails_a_proof_that_assumes_bounds(self):
        self.assertTrue(self.records(0, self.write("b.tir", SAFE))[0]["bounds_assumed"])
        self.assertIn("--strict", self.records(3, "--strict", "b.tir")[0]["reason"])
        dump = CORPUS / "labelled/index/scale_1d_b.tir"
        self.write("a.yaml", 'params: [x, y]\ngrid: ["cdiv(x.shape[0], 128)"]\nrequires: ["y.shape[0] == x.shape[0]"]')
        self.output(0, "--strict", "--contract", "a.yaml", dump)

    def test_quiet_shows_only_failures(self):
        output = self.output(1, "-q", self.write("good.tir", SAFE), self.write("bad.tir", RACY))
        self.assertNotIn("good.tir", output)
        self.assertTrue(output.endswith("2 kernels: 1 race-free, 1 with a race\n"))


class CommandLine(CommandTest):
    def test_help_and_version(self):
        self.assertRegex(self.output(0, "--version"), r"^tileverify \d+\.\d+\.\d+ ")
        self.assertIn("Exit status", self.output(0, "--help"))
        self.assertEqual(self.output(0, "help", "print"), self.output(0, "print", "-h"))

    def test_mistakes(self):
        self.write("a.tir", SAFE)
        self.assertIn("no kernel given", self.refusal())
        self.assertIn("did you mean `check`", self.refusal("chekc", "a.tir"))
        self.assertIn("did you mean `strict`", self.refusal("--stict", "a.tir"))
        bad = "--jobs=0 -j1.5 --timeout=-1 --timeout=nan --format=xml --strict=no --contract --shard=0/2 --shard=3/2 -Z"
        for option in bad.split():
            self.assertIn(option.split("=")[0][:2], self.refusal("a.tir", option))

    def test_checks_takes_a_list_and_each_list_has_its_own_cache_entry(self):
        self.write("a.tir", SAFE)
        for checks, cached in (("races", 0), ("races", 1), ("values, races", 0), ("values", 1)):
            self.assertEqual(self.report(0, "a.tir", "--checks", checks)["cached"], cached, checks)
        self.write("tileverify.yaml", "options: {checks: [races, values]}\n")
        self.assertEqual(self.report(0, "a.tir")["cached"], 1)
        self.assertEqual(self.report(0, "a.tir", "--checks=all")["cached"], 0)
        for checks in ("", ",", "race", "races,bound", "races|bounds"):
            self.assertIn("some of races,bounds,values,hardware", self.refusal("a.tir", f"--checks={checks}"))
        self.assertIn("needs --launches", self.refusal("a.tir", "--recorded-contents"))

    def test_a_path_may_look_like_an_option(self):
        self.output(1, "--", self.write("--strict", RACY))

    def test_print_reads_back_and_keeps_locations_on_request(self):
        dump = CORPUS / "labelled/index/scale_1d_a.tileirbc"
        text = self.output(0, "print", dump)
        self.assertNotIn("index.py", text)
        self.assertIn("index.py", self.output(0, "print", "--debug-info", dump))
        self.output(0, "print", "--bytecode", "-o", "again.bin", "-", given=text)
        self.assertEqual(self.output(0, "print", "again.bin"), text)
        self.refusal("print", self.write("a.tir", BROKEN))

    def on_terminal(self, *arguments, **variables):
        ours, theirs = pty.openpty()
        with self.start("--no-cache", *arguments, stdout=theirs, stderr=theirs, env=self.environment | variables):
            os.close(theirs)
            seen = b""
            try:
                while chunk := os.read(ours, 4096):
                    seen += chunk
            except OSError:
                os.close(ours)
        return seen.decode()

    def test_colour_and_progress_only_on_a_terminal(self):
        self.write("a.tir", SAFE)
        self.assertNotIn("\033", "".join(self.run_program(0, "a.tir")))
        self.assertIn("[0/1] a.tir", self.on_terminal("a.tir"))
        self.assertIn("\033[1;32mrace-free", self.on_terminal("a.tir"))
        self.assertNotRegex(self.on_terminal("a.tir", NO_COLOR="1"), r"\033\[[\d;]*m")
        self.assertNotIn("\033", self.on_terminal("a.tir", TERM="dumb"))


class Inputs(CommandTest):
    def test_a_folder_stands_for_its_dumps(self):
        for name in ("k/b.mlir", "k/a é.tir", "k/deep/c.cutile", "k/notes.txt"):
            self.write(name, SAFE)
        self.write("k/compose.yaml", "services: {}\n")
        (self.folder / "k/deep/loop").symlink_to("..")
        self.assertEqual([file for file, _ in self.verdicts(0, "k/")], ["k/a é.tir", "k/b.mlir", "k/deep/c.cutile"])

    def test_bytecode_is_judged_rather_than_its_text(self):
        self.write("k/a.tir", SAFE)
        self.output(0, "print", "--bytecode", "-o", "k/a.tileirbc", self.write("racy.tir", RACY))
        self.assertEqual(self.verdicts(1, "k"), [("k/a.tileirbc", "race")])
        self.write("k/a.tileirbc", "")
        self.assertIn(("k/a.tileirbc", "error"), self.verdicts(2, "k"))

    def test_nothing_to_judge_is_never_green(self):
        self.write("empty/notes.txt", "")
        self.assertIn("holds no dump", self.refusal("empty", self.write("k/a.tir", SAFE)))
        for contract in (ONE_BLOCK, "outputs: [out]\n", "host: {in_place: [[x, out]]}\n", "grid: [1]\nslip: 1\n"):
            self.write("k/b.yaml", contract)
            self.assertIn("k/b.yaml: this contract serves no dump", self.refusal("k"))
        self.write("k/b.yaml", "name: build\noutputs: [log]\n")
        self.output(0, "k")

    def test_what_another_command_takes_is_named(self):
        for path, command in (
            ("kernels/python/gemm.py", "capture"),
            ("counterexamples/traces/axpy_fixed_step.race1.json", "replay"),
            ("pipelines/moe.yaml", "pipeline"),
        ):
            self.assertIn(f"`tileverify {command}", self.refusal(ROOT / path))

    def test_which_contract_applies(self):
        self.write("a.tir", RACY)
        self.write("a.yml", ONE_BLOCK)
        self.output(0, "a.tir")
        self.output(1, "--no-contract", "a.tir")
        self.output(1, "--contract", self.write("two.yaml", "grid: [2]\n"), "a.tir")
        self.refusal("--contract", "missing.yaml", "a.tir")
        self.write("a.yaml", ONE_BLOCK)
        self.assertIn("two contracts", self.refusal("a.tir"))

    def test_a_contract_must_match_an_entry(self):
        self.write("a.tir", RACY)
        self.write("a.yaml", "kernel: overlpa\n" + ONE_BLOCK)
        for options in ([], ["--contract", "a.yaml"]):
            self.assertIn("did you mean `overlap`", self.refusal("a.tir", *options))

    def test_a_shared_contract_may_match_in_another_dump_or_shard(self):
        dumps = self.write("a.tir", SAFE), self.write("b.tir", RACY)
        self.write("shared.yaml", "kernel: overlap\n" + ONE_BLOCK)
        for options in (["--shard=1/2"], ["--shard=2/2"], []):
            self.output(0, "--contract", "shared.yaml", *dumps, *options)
        self.refusal("--contract", "shared.yaml", "a.tir")

    def test_shards_divide_the_run(self):
        names = [self.write(f"k/{i}.tir", SAFE) for i in range(5)]
        parts = [[file for file, _ in self.verdicts(0, "k", "--shard", f"{i}/3")] for i in (1, 2, 3)]
        self.assertEqual(sorted(file for part in parts for file in part), names)
        self.assertEqual(self.verdicts(0, "k", "--shard", "9/9"), [])


class Settings(CommandTest):
    def test_globs_map_dumps_to_a_contract_from_any_folder(self):
        self.write("tileverify.yaml", "paths: k\nexclude: [old]\ncontracts: {'k/**/one_*.tir': k/one.yaml}\n")
        self.write("k/one.yaml", ONE_BLOCK)
        for name in ("k/one_a.tir", "k/deep/one_b.tir", "k/old/c.tir"):
            self.write(name, RACY)
        self.assertEqual(len(self.records(0)), 2)
        self.output(0, "one_b.tir", cwd=self.folder / "k/deep")
        self.output(1, "--no-settings", "k/one_a.tir")

    def test_a_glob_serves_every_dump_that_it_finds_on_the_disk(self):
        self.write("wide.yaml", "grid: [4, 2]\n")
        self.write("store/deep/a.tir", SAFE)
        (self.folder / "k").symlink_to("store")
        for dump in ("k/deep/a.tir", "k/deep/a.tileirbc"):
            for glob in ("k/deep/*.tir", "store/deep/*.tir", "store/**.tir"):
                self.write("tileverify.yaml", f"paths: k\ncontracts: {{'{glob}': wide.yaml}}\n")
                self.assertEqual(self.verdicts(1), [(dump, "race")], glob)
            self.output(0, "print", "--bytecode", "-o", "k/deep/a.tileirbc", "k/deep/a.tir")
        self.write("tileverify.yaml", "contracts: {k: wide.yaml}\n")
        self.output(0, "k/../" + self.write("b.tir", SAFE))

    def test_to_exclude_a_link_hides_no_dump_under_its_own_name(self):
        self.write("a.tir", SAFE)
        self.write("k/deep/b.tir", RACY)
        (self.folder / "k/deep/loop").symlink_to("..")
        (self.folder / "alias").symlink_to("k")
        for glob in ("alias", "alias/**", "alias/deep/*.tir"):
            self.write("tileverify.yaml", f"exclude: ['{glob}']\n")
            self.assertEqual(self.verdicts(1, "."), [("a.tir", "race-free"), ("k/deep/b.tir", "race")], glob)

    def test_a_slip_in_a_mapping_is_an_error_when_the_whole_project_is_judged(self):
        self.write("tileverify.yaml", "paths: k\nexclude: [old]\ncontracts: {'k/fil_*.tir': wide.yaml}\n")
        self.write("wide.yaml", "grid: [4, 2]\n")
        self.write("k/fill_a.tir", SAFE)
        self.assertIn("`k/fil_*.tir` in the settings matches no file", self.refusal())
        self.output(0, "k/fill_a.tir")
        self.write("tileverify.yaml", self.read("tileverify.yaml").replace("fil_", "fill_"))
        self.output(1)

    def test_the_command_line_overrules_default_options(self):
        self.write("tileverify.yaml", "options: {format: junit, no_contract: true}\n")
        self.assertIn("<testsuite", self.output(1, self.write("a.tir", RACY)))
        self.records(0, "a.tir", "--contract", self.write("one.yaml", ONE_BLOCK))

    def test_require_contract(self):
        self.write("tileverify.yaml", "require_contract: true\n")
        self.assertIn("require_contract", self.refusal(self.write("a.tir", SAFE + kernel("other"))))
        self.write("a.yaml", "kernel: fill\n")
        self.assertEqual([verdict for _, verdict in self.verdicts(2, "a.tir")], ["race-free", "error"])

    def test_mistakes_have_a_place(self):
        self.write("a.tir", SAFE)
        for text in ("require_contrat: true", "options: {jobs: 0}", "options: {write-baseline: b}", "version: 2"):
            self.write("tileverify.yaml", text)
            self.assertRegex(self.refusal("a.tir"), r"tileverify.yaml:1:\d+: ")


main()
