#!/usr/bin/env python3
"""confirm, its bundles, run and replay --gpu. The driver and the assembler are stand-ins: no GPU is involved."""

import os
import pty
import re
import select
import shutil
import subprocess
from pathlib import Path

from harness import PROGRAM, RACY, ROOT, CommandTest, kernel, main, npy

ASSEMBLER = """#!/bin/sh
[ "$1" = --version ] && { echo 'stand-in, release 0'; exit; }
head -c 7 "$1" | grep -q TileIR || exit 1
[ "$5" = sm_80 ] && { echo "error: unsupported type" >&2; exit 5; }
printf %s "$5" > "$3"
"""


def contract(elements=128, more=""):
    return f"params: [out]\nlaunches: [{{grid: [2, 1, 1], seed: 7, args: {{out: {{elements: {elements}{more}}}}}}}]\n"


FILLED = [2 * (i % 64) for i in range(128)]


class Confirm(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("bin/tileiras", ASSEMBLER)
        (self.folder / "bin/tileiras").chmod(0o755)
        for name in ("CUDA_VISIBLE_DEVICES", "CUDA_HOME", "VIRTUAL_ENV", "CONDA_PREFIX"):
            self.environment.pop(name, None)
        self.environment["TILEVERIFY_TILEIRAS"] = str(self.folder / "bin/tileiras")
        self.environment["LD_LIBRARY_PATH"] = str(Path(PROGRAM).parent / "tests/stand-in")

    def add(self, name, text=None):
        self.write(f"{name}.yaml", text or contract())
        return self.write(f"{name}.tir", kernel(name))

    def gpu(self, status, *arguments):
        return [record.get("gpu") for record in self.records(status, "confirm", *arguments)]

    def run_bundle(self, status, *arguments):
        done = subprocess.run(
            [self.folder / "b/run", *arguments], env=self.environment, capture_output=True, text=True, check=False
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout + done.stderr

    def test_a_match_names_the_device_and_counts_the_elements(self):
        (gpu,) = self.gpu(0, self.add("fill", contract(130)))
        self.assertEqual(
            (gpu["result"], gpu["device"], gpu["architecture"]), ("matches", "stand-in, not a GPU", "sm_90")
        )
        self.assertEqual((gpu["elements"]["exact"], gpu["elements"]["untouched"]), (128, 2))
        self.assertIn("GPU: matches: 128 elements exact", self.output(0, "confirm", "fill.tir"))

    def test_text_that_is_not_its_bytecode_must_match_too(self):
        self.output(0, "print", "--bytecode", "-o", "fill.tileirbc", self.add("fill"))
        self.write("fill.tir", kernel().replace("addi %lane, %lane", "subi %lane, %lane"))
        self.assertEqual([gpu["result"] for gpu in self.gpu(4, ".")], ["matches", "differs"])

    def test_a_bundle_whose_output_is_lost_does_not_pass(self):
        self.gpu(0, "--bundle", "b", "--gpu-name", "sm_90", self.add("fill"))
        with open("/dev/full", "w") as full:
            self.assertEqual(subprocess.call(self.folder / "b/run", env=self.environment, stdout=full), 2)

    def add_long(self, name, edit=("", "")):
        """Every block idles first, so that to interpret them all would take a minute or so."""
        idle = """%first = constant <i32: 0> : tile<i32>
  %count = constant <i32: 1000000> : tile<i32>
  for %i in (%first to %count, step %step) : tile<i32> {
    continue
  }
  %start ="""
        launch = "{grid: [65536, 1, 1], args: {out: {elements: 4194304}}}"
        self.write(f"{name}.yaml", f"params: [out]\nrequires: ['len(out) >= 64 * grid[0]']\nlaunches: [{launch}]\n")
        return self.write(f"{name}.tir", kernel(name).replace("%start =", idle).replace(*edit))

    def test_a_long_launch_is_compared_in_a_sample_that_is_named(self):
        sampled = "launch 1 is compared in a sample of 256 of its 65536 blocks"
        self.assertIn(sampled, self.output(0, "confirm", self.add_long("fill"), "--bundle=b", "--gpu-name=sm_90"))
        self.assertRegex(self.run_bundle(0), f"matches: {sampled}: 16384 elements exact, 4177920 skipped as outside")
        (gpu,) = self.gpu(4, self.add_long("other", ("addi %lane, %lane", "subi %lane, %lane")))
        self.assertEqual((gpu["result"], gpu["sampled"]), ("differs", sampled))

    def test_blocks_that_may_communicate_are_not_sampled_and_a_timeout_keeps_the_proof(self):
        dump = self.add_long("fill", ("store_ptr_tko weak", "store_ptr_tko relaxed device"))
        (record,) = self.records(3, "confirm", dump, "--timeout=2")
        self.assertEqual((record["verdict"], record["gpu"]["result"]), ("race-free", "inconclusive"))
        self.assertIn("timeout", record["gpu"]["text"])

    def test_neither_the_assembler_nor_its_files_outlast_a_run_that_is_killed(self):
        os.mkfifo(self.folder / "alive")
        self.write("bin/tileiras", f"#!/bin/sh\nmktemp\nsleep 600 > {self.folder / 'alive'}\n")
        temporary = self.folder / "tmp"
        temporary.mkdir()
        self.environment["TMPDIR"] = str(temporary)
        with self.start("confirm", self.add("fill")) as process, open(self.folder / "alive") as alive:
            self.assertTrue(list(temporary.glob("*/tmp.*")))
            process.kill()
            self.assertTrue(select.select([alive], [], [], 60)[0], "a child of the assembler lives on")
        self.assertEqual(list(temporary.iterdir()), [])

    def test_a_terminal_sees_the_blocks_go_by(self):
        screen, terminal = pty.openpty()
        with self.start("run", self.add_long("fill"), stderr=terminal) as process, open(screen, "rb", 0) as shown:
            os.close(terminal)
            seen = b""
            while not re.search(rb"\[[1-9]\d*/65536\] blocks of fill", seen):
                seen += shown.read(100)
            process.kill()

    def test_a_pair_is_launched_at_once(self):
        """The second launch has one block more, and with `token=%wait` stores only after the first."""

        def pair(name, order, token="token=%wait", ordering="weak"):
            self.write("a.tir", kernel(name).replace("weak", ordering))
            text = kernel(name).replace("  %new", "  %wait = gdc_wait_tko -> token\n  %new").replace("weak", ordering)
            self.write("b.tir", text.replace("%address, %new", f"%address, %new {token}"))
            first, second = (f"{{grid: [{blocks}], args: {{out: {{elements: 192}}}}}}" for blocks in (2, 3))
            keys = f"order: {order}\nsame: [[out, out]]\nlaunches: [{{first: {first}, second: {second}}}]\n"
            return self.write("x.pair", "first: a.tir\nsecond: b.tir\n" + keys)

        for name in "ab":
            self.write(f"{name}.yaml", "params: [out]\n")
        self.assertRegex(self.gpu(0, pair("fill", "dependent"))[0]["text"], "^192 elements exact.*a dependent launch")
        self.assertRegex(self.gpu(4, pair("rare", "dependent"))[0]["text"], r"; 1 of \d+ runs were wrong")
        self.gpu(0, pair("fill", "none", ordering="relaxed device"), "--bundle", "b", "--gpu-name", "sm_90")
        self.assertIn("the two streams overlapped in 0 runs", self.run_bundle(0))
        self.assertEqual(self.gpu(1, pair("wrong", "dependent", token="")), [None])
        self.output(1, "x.pair", "--counterexamples", "t")
        self.assertIn("the damage showed", self.output(1, "replay", "--gpu", "t/x.race1.json"))

    def test_each_kind_of_difference_is_named(self):
        for name, elements, words in [
            ("wrong", 128, "seed 7: out[69] is 11 but should be 10"),
            ("flaky", 128, "out[69] differs from one run on the GPU to the next"),
            ("overruns", 128, "the guard band after `out`"),
            ("overruns", 130, "should not have been written"),
        ]:
            self.assertIn(words, self.gpu(4, self.add(name, contract(elements)))[0]["text"])
        self.assertIn('type="gpu"', self.output(4, "confirm", "wrong.tir", "--format", "junit"))

    def test_a_kernel_with_atomics_runs_often_enough_to_show_a_rare_fault(self):
        def atomic(name):
            path = self.add(name)
            self.write(path, kernel(name).replace("store_ptr_tko weak", "store_ptr_tko relaxed device"))
            return path

        self.assertRegex(self.gpu(4, atomic("rare"))[0]["text"], r"out\[69\] is 11 .*; that was run 20$")
        self.assertRegex(self.gpu(0, atomic("fill"))[0]["text"], r"; \d{2,4} runs each match")

    def test_a_difference_after_an_atomic_load_names_the_known_cause(self):
        path = self.add("wrong")
        self.assertNotIn("atomic load", self.gpu(4, path)[0]["text"])
        text = kernel("wrong", update=True).replace("load_ptr_tko weak", "load_ptr_tko relaxed device")
        self.write(path, text.replace("addi %old", "addi %lane").replace("%new :", "%new token=%read :"))
        self.assertIn("different values of one atomic load", self.gpu(4, path)[0]["text"])

    def test_what_a_kernel_prints_stays_out_of_the_report(self):
        path = self.add("prints")
        self.assertEqual(self.gpu(0, path)[0]["result"], "matches")
        self.output(0, "confirm", "--bundle", "b", "--gpu-name", "sm_90", path)
        self.assertRegex(self.run_bundle(0), r"\AGPU: .*\nprints.tir: .* matches: .*\n1 kernel; matches: 1\n\Z")

    def test_a_fault_or_a_hang_costs_one_kernel(self):
        paths = [self.add(name) for name in ("faults", "hangs", "fill")]
        reports = self.gpu(4, "--gpu-timeout", "0.1", *paths)
        self.assertEqual([gpu["result"] for gpu in reports], ["faults", "faults", "matches"])
        self.assertIn("CUDA_ERROR_ILLEGAL_ADDRESS", reports[0]["text"])
        self.assertIn("still ran after 0.1 s", reports[1]["text"])

    def test_what_is_missing_is_named_and_never_passes(self):
        path = self.add("fill")
        self.assertIn("no assembler", self.gpu(5, path, "--tileiras", "absent")[0]["text"])
        self.assertIn("for sm_80: error: unsupported type", self.gpu(5, path, "--gpu-name", "sm_80")[0]["text"])
        self.assertIn("cannot load code for sm_100", self.gpu(5, path, "--gpu-name", "sm_100")[0]["text"])
        self.environment["CUDA_VISIBLE_DEVICES"] = ""
        self.assertIn("no GPU", self.gpu(5, path)[0]["text"])
        self.write("broken/libcuda.so.1", "not a library")
        self.environment["LD_LIBRARY_PATH"] = str(self.folder / "broken")
        self.assertIn("no CUDA driver", self.gpu(5, path)[0]["text"])

    def test_the_assembler_is_found_in_a_wheel(self):
        wheel = self.folder / "venv/lib/python3.12/site-packages/nvidia/cu13/bin"
        wheel.mkdir(parents=True)
        (self.folder / "venv/bin").mkdir()
        for tool in ("head", "grep"):
            (self.folder / "venv/bin" / tool).symlink_to(shutil.which(tool))
        shutil.copy(self.environment.pop("TILEVERIFY_TILEIRAS"), wheel)
        self.environment["PATH"] = str(self.folder / "venv/bin")
        self.assertEqual(self.gpu(0, self.add("fill"))[0]["assembler"], "tileiras release 0")

    def test_only_a_proved_kernel_that_stays_in_bounds_is_launched(self):
        self.write("racy.yaml", contract())
        self.assertEqual(self.gpu(1, self.write("racy.tir", RACY)), [None])
        path = self.add("crashes", contract(100))
        self.assertEqual(self.gpu(1, path), [None])
        self.assertIn("was not run", self.gpu(3, "--checks", "races", path)[0]["text"])

    def test_a_launch_that_the_hardware_may_not_survive_is_not_run_without_the_checks_either(self):
        view = "partition_view<tile=(64), tensor_view<128xi32, strides=[1]>>"
        text = f"""entry @crashes(%out: tile<ptr<i32>>) {{
          %x, %y, %z = get_tile_block_id : tile<i32>
          %v = make_tensor_view %out, shape = [128], strides = [1] : tensor_view<128xi32, strides=[1]>
          %w = make_partition_view %v : {view}
          %c, %t = load_view_tko weak %w[%x] : {view}, tile<i32> -> tile<64xi32>, token
          return
        }}"""
        self.write("k.tir", text)
        for grid, words in [("3, 1, 1", "index"), ("1, 65536, 1", "the driver refuses")]:
            self.write("k.yaml", "grid: [any, any]\n" + contract(256).replace("2, 1, 1", grid))
            self.assertRegex(self.gpu(3, "--checks", "races", "k.tir")[0]["text"], f"was not run: .*{words}")

    def test_a_bundle_replaces_no_file_of_the_users(self):
        self.write("b/run", "#!/bin/sh\n")
        self.refusal("confirm", "--bundle", "b", "--gpu-name", "sm_90", self.add("fill"))
        self.assertEqual(self.read("b/run"), "#!/bin/sh\n")

    def test_launches_are_picked_where_none_is_recorded(self):
        (gpu,) = self.gpu(0, self.add("fill", "grid: [any]\nrequires: ['grid[0] == 5']\n"))
        self.assertTrue(gpu["launches"] and all("grid (5, 1, 1)" in launch for launch in gpu["launches"]))

    def test_the_solver_picks_where_the_search_finds_none(self):
        for name in ("kv_blocks_gather", "moe_quantize"):
            self.write(f"{name}.yaml", (ROOT / f"kernels/{name}.yaml").read_text().partition("launches:")[0])
            path = self.write(f"{name}.tir", (ROOT / f"kernels/{name}.tir").read_text())
            (gpu,) = self.gpu(0, "--bundle", "b", "--gpu-name", "sm_100", path)
            self.assertEqual((gpu["result"], len(set(gpu["launches"]))), ("bundled", 2))
            self.assertIn("launch 2 ran", self.output(0, "run", path))

    def test_a_users_expected_output_is_held_against_gpu_and_cpu(self):
        path = self.add("fill", contract(more=", expect: want.npy"))
        self.write("want.npy", npy(FILLED))
        self.output(0, "confirm", path)
        self.assertIn("matches its `expect` files", self.output(0, "run", path))
        self.write("want.npy", npy([9, *FILLED[1:]]))
        for command in ("confirm", "run"):
            self.assertIn("out[0] is 0 but should be 9", self.output(4, command, path))

    def test_run_saves_arrays(self):
        self.output(0, "run", "--save", "arrays", self.add("fill"))
        self.assertEqual(self.files("arrays"), ["1/out.in.npy", "1/out.out.npy"])
        self.assertEqual((self.folder / "arrays/1/out.out.npy").read_bytes(), npy(FILLED))

    def test_a_bundle_is_made_without_a_gpu_and_outlives_faults(self):
        paths = [self.add(name) for name in ("crashes", "faults", "fill", "hangs", "wrong")]
        self.environment["CUDA_VISIBLE_DEVICES"] = ""
        self.assertIn("--gpu-name", self.refusal("confirm", "--bundle", "b", *paths))
        self.assertEqual(
            {gpu["result"] for gpu in self.gpu(0, "--bundle", "b", "--gpu-name", "sm_90", *paths)}, {"bundled"}
        )
        self.assertIn("no GPU", self.run_bundle(5))
        del self.environment["CUDA_VISIBLE_DEVICES"]
        self.assertIn("5 kernels; matches: 1; faults: 3; differs: 1", self.run_bundle(4, "--gpu-timeout", "0.1"))
        self.assertIn("stand-in, not a GPU", self.run_bundle(0, self.folder / "b/fill.trial"))
        program = (self.folder / "b/run").read_bytes()
        self.assertNotRegex(program, rb"lib(z3|yaml|jansson|md|utf8proc)[-.0-9]*\.so")

    def test_a_damaged_or_stale_trial_does_not_pass(self):
        options = ["--bundle", "b", "--gpu-name", "sm_90", self.add("fill")]
        self.gpu(0, *options)
        self.write("b/fill.trial", (self.folder / "b/fill.trial").read_bytes()[:-1])
        self.assertIn("is damaged", self.run_bundle(2))
        self.write("fill.tir", kernel(step=48))
        self.gpu(1, *options)
        self.assertIn("no .trial file", self.run_bundle(2))

    def test_replay_says_whether_the_damage_showed(self):
        self.write("racy.yaml", contract())
        self.output(1, "--counterexamples", "traces", self.write("racy.tir", kernel("fill", step=48)))
        trace = "traces/racy.race1.json"
        self.assertIn("the damage showed", self.output(1, "replay", "--gpu", trace))
        self.environment["CUDA_VISIBLE_DEVICES"] = ""
        self.assertIn("not tried on the GPU: no GPU", self.output(1, "replay", "--gpu", trace))

    def test_an_overrun_is_tried_only_if_it_stays_inside_the_guard_bands(self):
        self.output(1, "--counterexamples", "traces", self.add("fill", contract(100)))
        shown = self.output(1, "replay", "--gpu", "traces/fill.violation1.json")
        self.assertRegex(shown, r"damage showed.*the guard band after `out` \(byte 400\).*; 28 elements differ")
        self.write("far.yaml", contract(100))
        self.output(1, "--counterexamples", "traces", self.write("far.tir", kernel("crashes", step=8192)))
        self.assertIn("not tried on the GPU", self.output(1, "replay", "--gpu", "traces/far.violation1.json"))


if __name__ == "__main__":
    main()
