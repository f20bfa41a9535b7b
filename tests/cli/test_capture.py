#!/usr/bin/env python3
"""capture, of a producer that knows only the assembler and the driver. tests/capture/ has cuTile Python."""

import signal
import subprocess
import sys
from pathlib import Path

from capturing import CaptureTest
from harness import CORPUS, PROGRAM, RACY, SAFE, main

# Each block stores 64 elements, `pitch` after the last block's.
ROWS = SAFE.replace("%out: tile<ptr<i32>>", "%out: tile<ptr<i32>>, %step: tile<i32>").replace(
    "  %step = constant <i32: 64> : tile<i32>\n", ""
)
FILL = "launch(load('a.bc', 'fill'), 2, memory(512))"


def rows(*pitches):
    return f"fill = load('a.bc', 'fill')\nfor pitch in {list(pitches)}: launch(fill, 3, memory(12 * pitch), pitch)"


class Capture(CaptureTest):
    def test_saves_the_exact_bytecode_and_a_contract_once(self):
        self.capture(0, FILL)
        self.assertEqual(self.saved("tileirbc").read_bytes(), (self.folder / "a.bc").read_bytes())
        self.assertRegex(self.saved("tileirbc").name, r"^fill-[0-9a-f]{8}\.")
        contract = self.saved("yaml").read_text()
        self.assertIn("a guess", contract)
        self.assertIn("- {grid: [2, 1, 1], args: {arg0: {elements: 128}}}", contract)
        self.output(0, "k")
        before = self.snapshot()
        self.capture(0, FILL)
        self.capture(0, FILL, "--check")
        self.assertEqual(self.snapshot(), before)

    def test_an_edit_keeps_the_name_and_the_contract(self):
        self.capture(0, FILL)
        before = self.snapshot()
        self.compile(RACY.replace("overlap", "fill"))
        self.assertIn("stale", self.capture(1, FILL, "--check"))
        self.assertEqual(self.snapshot(), before)
        self.capture(0, FILL)
        self.assertEqual(self.snapshot()[self.saved("yaml").name], before[self.saved("yaml").name])
        self.output(1, "k")

    def test_a_contract_over_the_memory_limit_is_not_written(self):
        self.assertIn("within 1 MiB; raise --memory", self.capture(2, FILL, "--memory=1"))
        self.assertFalse([name for name in self.files("k") if name.endswith(".yaml")])

    def test_missing_and_orphaned(self):
        self.assertIn("missing", self.capture(1, FILL, "--check"))
        self.assertFalse((self.folder / "k").exists())
        self.capture(0, FILL)
        self.compile(SAFE, "k/gone.tileirbc")
        self.assertIn("orphaned  k/gone.tileirbc", self.capture(1, FILL, "--check"))
        self.assertNotIn("orphaned", self.capture(9, FILL + "; sys.exit(9)", "--check"))
        self.assertIn("orphaned", self.capture(0, FILL))
        (self.folder / "k/gone.tileirbc").unlink()
        self.saved("yaml").unlink()
        self.assertIn("has no contract", self.capture(1, FILL, "--check"))

    def test_a_launch_outside_the_contract_fails_the_gate(self):
        self.compile(ROWS)
        self.assertRegex(self.capture(0, rows(64, 100)), "it proves the kernel, given .*arg1")
        mine = "# mine\nparams: [out, pitch]\ngrid: [3]\nrequires: [64 <= pitch <= 100]\n"
        self.saved("yaml").write_text(mine)
        self.capture(0, rows(70))
        self.assertIn("pitch: 48", self.capture(1, rows(70, 48), "--check"))
        self.assertEqual(self.saved("yaml").read_text(), mine)
        self.capture(1, rows(70, 48))
        self.assertTrue(self.saved("yaml").read_text().startswith(mine))
        self.assertIn("breaks the contract", self.refusal("k"))
        before = self.snapshot()
        self.capture(1, rows(70, 48))
        self.assertEqual(self.snapshot(), before)

    def test_one_racy_launch_among_many_is_not_inferred_away(self):
        self.compile(ROWS)
        program = "f = load('a.bc', 'fill')\nfor n in range(2, 40): launch(f, n, memory(16384), 48 if n == 4 else 64)"
        self.assertIn("a recorded launch races", self.capture(0, program))
        self.assertIn("arg1: 48", self.saved("yaml").read_text())
        self.assertLess(self.saved("yaml").read_text().count("{grid:"), 10)
        self.output(1, "k")

    def test_a_shared_contract_is_used_and_left_alone(self):
        self.write("tileverify.yaml", "contracts: {'k/*': shared.yaml}\n")
        self.write("shared.yaml", "grid: [1]\n")
        self.assertIn("outside   shared.yaml", self.capture(1, FILL))
        self.assertEqual(self.read("shared.yaml"), "grid: [1]\n")
        self.assertEqual(list(self.folder.glob("k/*.yaml")), [])
        self.assertIn("a launch outside a contract that it may not edit", self.output(2, "k"))

    def test_the_gate_fails_until_a_failed_capture_is_repeated(self):
        self.capture(0, FILL)
        whole = self.files("k")
        for status, program, why in (
            (7, FILL + "; sys.exit(7)", "ran a command that failed with status 7"),
            (2, "", "ended with an error"),
        ):
            self.capture(status, program)
            self.capture(0, FILL, "--check")
            for paths in (["k"], ["k/*.tileirbc"], ["k", "--shard", "2/2"], ["k", "--write-baseline", "b.json"]):
                self.assertIn(why, self.output(2, *paths))
            self.capture(0, FILL)
            self.assertEqual(self.files("k"), whole)
            self.output(0, "k")

    def test_different_code_under_one_name(self):
        self.compile(SAFE.replace("i32: 64", "i32: 128"), "b.bc")
        other = FILL.replace("a.bc", "b.bc")
        self.capture(0, f"{FILL}\n{other}")
        before = self.snapshot()
        self.assertEqual(len(before), 4)
        self.capture(0, other)
        self.capture(0, f"{other}\n{FILL}", "--check")
        self.assertEqual(self.snapshot(), before)

    def test_bytecode_given_to_the_driver_with_two_entries_and_a_fork(self):
        self.compile(SAFE + RACY)
        self.capture(0, "f = load('a.bc', 'fill', False)\nos.wait() if os.fork() else launch(f, 2, memory(512))")
        self.assertEqual([record["kernel"] for record in self.records(0, "k")], ["fill"])

    def test_no_assembler(self):
        (self.folder / "bin/tileiras").unlink()
        self.capture(0, FILL)
        self.output(0, "k")

    def test_guesses_the_layout_of_cutile_rust(self):
        self.output(0, "print", "--bytecode", "-o", "a.bc", CORPUS / "rust/attention.tir")
        self.capture(0, """
array = lambda: [memory(6144), 3, 32, 16, 512, 16, 1]
out, q = array(), array()
launch(load('a.bc', 'attention_entry'), 3, *out, 1, 16, 16, 512, 16, 1, *q, *q, *array(), c.c_float(0.25))
""")  # fmt: skip
        contract = self.saved("yaml").read_text()
        self.assertIn("arg0: partition(3)\n  - arg1: array(3)\n  - arg2: array(3)\n  - arg3: array(3)\n", contract)
        self.assertIn("stride: [512, 16, 1], tile: [1, 16, 16]}", contract)
        self.assertRegex(contract, r"arg2: \{[^}]*same_as: arg1\}, .* arg4: 0.25")

    def test_calls_reach_the_driver_behind(self):
        self.environment["LD_LIBRARY_PATH"] = str(Path(PROGRAM).parent / "tests/stand-in")
        self.environment.pop("CUDA_VISIBLE_DEVICES", None)
        self.capture(0, """
def call(name, *arguments):
    assert getattr(cuda, name)(*arguments) == 0, name
import producer; producer.call = call
out, result = create("cuMemAlloc_v2", c.c_size_t(512)), (c.c_int * 128)()
subprocess.run(["tileiras", "--gpu-name", "sm_90", "a.bc", "-o", "a.cubin"], check=True)
launch(create("cuModuleGetFunction", create("cuModuleLoadData", open("a.cubin", "rb").read()), b"fill"), 2, out)
call("cuMemcpyDtoH_v2", result, out, c.c_size_t(512))
assert result[65] == 2
""", driver=())  # fmt: skip
        self.assertIn("grid: [2, 1, 1]", self.saved("yaml").read_text())

    def test_the_command_keeps_its_status_streams_and_sitecustomize(self):
        self.write("site/sitecustomize.py", "print('mine')")
        self.environment["PYTHONPATH"] = str(self.folder / "site")
        command = [sys.executable, "-c", "print(input()); raise SystemExit(7)"]
        self.assertEqual(self.output(7, "capture", "-o", "k", "--", *command, given="in"), "mine\nin\n")
        self.capture(7, FILL + "; sys.exit(7)")
        self.assertIn("1 race-free", self.output(2, "k"))
        self.capture(128 + signal.SIGKILL, "os.kill(os.getpid(), 9)")
        self.assertIn("launched no Tile IR or Triton kernel", self.capture(2, ""))
        self.output(127, "capture", "-o", "k", "--", "no-such-command")

    def test_termination_is_passed_on_and_saves_nothing(self):
        program = f"import sys\nfrom producer import *\n{FILL}\nprint(flush=True)\nsys.stdin.read()"
        command = ["capture", "--no-gpu", "-o", "k", "--", sys.executable, "-c", program]
        with self.start(*command, stdin=subprocess.PIPE) as process:
            process.stdout.readline()
            process.terminate()
            self.assertEqual(process.wait(), 128 + signal.SIGTERM)
        self.assertFalse((self.folder / "k").exists())
        self.assertEqual(list(self.temporary.iterdir()), [])

    def test_a_release_that_has_changed(self):
        self.write("cuda/tile/__init__.py", "__version__ = '99.0'")
        self.write("cuda/tile/_compile.py", "def compile_tile(kernel): pass")
        self.assertIn("cuda.tile 99.0 differs", self.capture(2, "import cuda.tile._compile"))

    def test_bad_command_lines(self):
        self.assertIn("needs a folder and a command", self.refusal("capture", "--", "true"))
        self.assertIn("needs a folder and a command", self.refusal("capture", "-o", "k"))
        self.assertEqual(self.output(2, "capture", "--no-gpu", "-o", "k", "echo", "-n", "--check"), "--check")
        self.assertIn("is not a folder", self.refusal("capture", "-o", "a.bc", "--", "true"))
        self.assertIn("goes with --no-gpu", self.refusal("capture", "-o", "k", "--gpu-name", "sm_90", "true"))
        self.assertIn("such as sm_100", self.refusal("capture", "-o", "k", "--no-gpu", "--gpu-name", "h100", "true"))
        self.assertIn("already runs", self.refusal("capture", "-o", "k", "--", PROGRAM, "capture", "-o", "k", "true"))


if __name__ == "__main__":
    main()
