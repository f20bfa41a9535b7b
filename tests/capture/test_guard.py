#!/usr/bin/env python3
"""`tileverify.guard`, with the real cuTile Python and Triton. `make test-capture` sets up the environment.

It captures guarded_kernels.py, and then runs itself under `capture --check --no-gpu`, which stands in for a GPU.
"""

# Only the second run needs the libraries, which are slow to import.
# ruff: noqa: E402

import json
import os
import shutil
import subprocess
import sys
import tempfile
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

sys.path.append(str(Path(__file__).parents[1] / "cli"))

from harness import PROGRAM, CommandTest, main


def capture_and_run_again():
    here = Path(__file__).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        options = {"cwd": scratch, "env": os.environ | {"TILEVERIFY_CACHE_DIR": scratch + "/cache"}, "text": True}
        python, capture = (sys.executable, "-B"), (PROGRAM, "capture", "--no-gpu", "-o", "k")
        subprocess.run(
            [*capture, "--explore=0", "--", *python, here.with_name("guarded_kernels.py")], check=True, **options
        )
        noting_status = "sh", "-c", '"$@" 2>&1; echo $? > status', "sh"
        again = [*capture, "--check", "--no-trace", "--", *noting_status, *python, here, *sys.argv[1:]]
        subprocess.run(again, stderr=subprocess.DEVNULL, check=False, **options)
        sys.exit(int(Path(scratch, "status").read_text()))


if "TILEVERIFY_CAPTURE" not in os.environ:
    capture_and_run_again()

import cuda.tile as ct
import tileverify
import torch
from cuda.tile import launch as early_launch
from guarded_kernels import clear, collide, describe, double, fill_each, ones_kernel, scatter, shift, shifted
from tileverify import GuardError, UncheckedWarning, Unproved, UnprovedWarning
from tileverify.guarding import checker, policy

SHIFT = """
compiler: {name: triton, version: "3.6.0", num_warps: 4}
params: [x, out, n, amount]
"""
SIZED = SHIFT + 'grid: ["cdiv(n, 64)"]\nrequires: [n <= len(x), n <= len(out)]\n'
SCATTER = """
params: [slots, out]
grid: ["len(slots)"]
{}: {}["distinct(slots)", "all(0 <= slots[i] < len(out) for i in range(len(slots)))"]{}
"""
DOUBLE = 'params: [x, out]\ngrid: ["cdiv(x.shape[0], 64)"]\nrequires: ["x.shape[0] <= 1000"]\n'


def zeros(*shape):
    return torch.zeros(shape)


def indices(*values):
    return torch.tensor(values, dtype=torch.int32)


def run_shift(x, out, n=100, amount=3, grid=(2,), **options):
    return shift[grid](x, out, n, amount, 64, **options)


def run_double(x, out, grid=2, launch=None):
    (launch or ct.launch)(0, (grid,), double, (x, out, 64))


class Guard(CommandTest):
    def setUp(self):
        super().setUp()
        self.environment = {name: value for name, value in self.environment.items() if name != "TILEVERIFY_CAPTURE"}
        self.enterContext(warnings.catch_warnings())
        warnings.simplefilter("error")
        warnings.filterwarnings("ignore", ".*one launch cannot show", UncheckedWarning)

    def take(self, function, contract=None):
        """Copies the function's dump, with its captured contract or another, which is returned."""
        for path in Path("k").glob(f"{function}-*"):
            name = self.write(f"k/{path.name}", path.read_bytes())
        name = str(Path(name).with_suffix(".yaml"))
        return name if contract is None else self.write(name, contract)

    def guard(self, *arguments, status=0, **options):
        self.run_program(status, "seal", "k")
        tileverify.guard(self.folder / "k", *arguments, **options)

    def refused(self, reason):
        return self.assertRaisesRegex(Unproved, reason)

    def questions(self):
        return mock.patch.object(checker.Checker, "ask", autospec=True, side_effect=checker.Checker.ask)

    def test_a_traced_contract_covers_new_sizes_and_names_the_clause_that_a_launch_breaks(self):
        self.take("shift")
        self.guard()
        self.assertEqual(shifted(zeros(1001)).tolist(), [3] * 1001)
        out = zeros(100)
        with self.refused(r"launch of shift: .*shift-\w+\.yaml: `n == len\(x\)` does not hold: 100 is not 99, in the"):
            run_shift(zeros(99), out)
        with self.refused("`amount == 3` does not hold"):
            run_shift(zeros(100), out, amount=5)
        with self.refused(r"grid\[0\] is 3, but the contract's `cdiv\(n, 64\)` gives 2"):
            run_shift(zeros(100), out, grid=(3,))
        self.assertFalse(out.any())
        run_shift(zeros(99), out, grid=(0,))

    def test_a_known_shape_asks_nothing_wherever_its_arrays_lie(self):
        self.take("shift", SIZED)
        self.take("double", DOUBLE)
        self.guard()
        kept = [zeros(100) for _ in range(8)]
        run_shift(*kept[:2])
        run_double(*kept[:2])
        with self.questions() as asked:
            for at in range(7):
                run_shift(kept[at + 1], kept[at], amount=17 + at)
                run_double(kept[at + 1], kept[at])
            self.assertEqual(asked.call_count, 0)
            run_shift(*kept[:2], n=99)
            run_double(kept[0][:99], kept[1][:99])
            self.assertEqual(asked.call_count, 2)

    def test_a_known_shape_is_not_taken_for_one_that_aliases_or_has_gaps(self):
        self.take("shift", SIZED)
        self.take("double", DOUBLE)
        self.guard()
        x, wide = zeros(100), zeros(300)
        foreign = torch.from_dlpack(torch.utils.dlpack.to_dlpack(wide[96:196]))
        for _ in range(2):
            run_shift(x, zeros(100))
            run_double(wide[:100], wide[100:200])
            for pair in (x, x), (wide[:100], foreign), (foreign, wide[:100]):
                for run in run_shift, run_double:
                    with self.refused("share an allocation"):
                        run(*pair)
            with self.refused("`x` and `out` share an allocation; `slices` would allow that"):
                run_shift(wide[:100], wide[200:])
            with self.refused("it has gaps"):
                run_shift(wide[::3], x)
        self.take("shift", SIZED + "slices: [[x, out]]\n")
        self.guard()
        run_shift(wide[:100], wide[100:200])
        with self.refused("share an element"):
            run_shift(wide[:100], wide[96:196])

    def test_a_traced_case_that_never_aliases_does_not_cover_a_launch_that_does(self):
        cases = "[{requires: [n < 100]}, {requires: [n >= 100], separate: [[x, out]]}]"
        self.take("shift", SIZED + f"host:\n  in_place: [[x, out]]\n  cases: {cases}\n")
        self.guard()
        x = zeros(100)
        run_shift(x, x, n=99)
        run_shift(x, zeros(100))
        with self.refused("share memory"):
            run_shift(x, x)

    def test_the_defaults_of_the_grid_are_checked(self):
        self.take("shift", SHIFT + "requires: [n <= len(x), n <= len(out)]\n")
        self.guard()
        run_shift(zeros(100), zeros(100), grid=(5,))
        with self.refused(r"grid\[1\] is not 1"):
            run_shift(zeros(100), zeros(100), grid=(2, 2))

    def test_what_the_dump_states_is_checked_when_a_compiled_kernel_is_launched_directly(self):
        self.take("shift", SIZED)
        self.guard()
        compiled = run_shift(zeros(100), zeros(100))
        with self.refused("`x` is not aligned to 16 bytes"):
            compiled[2, 1, 1](zeros(101)[1:], zeros(100), 100, 3, 64)
        with self.refused(r"`n <= len\(x\)` does not hold: 100 is above 50"):
            compiled[2, 1, 1](zeros(100).half(), zeros(100), 100, 3, 64)
        with self.refused("`x` is not a PyTorch tensor"):
            compiled[2, 1, 1](4096, zeros(100), 100, 3, 64)

    def test_only_the_very_specialisation_is_covered(self):
        self.take("shift", SIZED)
        self.take("double", DOUBLE)
        self.take("ones")
        self.guard()
        for launch in (
            lambda: run_shift(zeros(128), zeros(128), n=128),
            lambda: run_double(zeros(100).half(), zeros(100).half()),
            lambda: ct.launch(0, (1,), ones_kernel(True), (zeros(16),)),
        ):
            with self.refused("no sealed dump of this specialisation"):
                launch()
        ct.launch(0, (1,), ones_kernel(False), (zeros(16),))
        with self.refused("proved for another `compiler` than Triton 3.6 with num_warps=8"):
            run_shift(zeros(100), zeros(100), num_warps=8)
        with self.refused("collide: .* no sealed dump of it"):
            collide[(1,)](zeros(4))

    def test_a_dump_that_only_passes_the_gate_is_not_proved(self):
        self.take("collide")
        self.take("scatter")
        self.run_program(0, "k", "--write-baseline", "known.json")
        self.write("tileverify.yaml", "baseline: known.json\n")
        self.run_program(0, "k")
        self.guard(status=1)
        with self.refused("is not proved: its verdict is `race`"):
            collide[(1,)](zeros(4))
        with self.refused("its verdict is `unknown`: safe only if"):
            scatter[(3,)](indices(0, 1, 2), zeros(4))

    def test_a_seal_counts_only_for_the_files_and_the_build_that_made_it(self):
        contract = self.take("shift", SIZED)
        with self.assertRaisesRegex(GuardError, "has no seal"):
            tileverify.guard(self.folder / "k")
        self.run_program(0, "seal", "k")
        self.write(contract, SHIFT)
        tileverify.guard(self.folder / "k")
        with self.refused(r"\.yaml has changed since it was proved"):
            run_shift(zeros(100), zeros(100))
        self.write("k/seal.json", json.dumps(json.loads(self.read("k/seal.json")) | {"build": "0"}))
        with self.assertRaisesRegex(GuardError, "another build"):
            tileverify.guard(self.folder / "k")
        self.write("k/seal.json", "mine")
        self.assertIn("not replaced", self.refusal("seal", "k"))

    def test_contents_are_checked_at_each_launch_or_named_once(self):
        for owner in ("requires", "", ""), ("host", "{requires: ", "}"):
            self.take("scatter", SCATTER.format(*owner))
            self.guard()
            with self.assertWarnsRegex(
                UncheckedWarning, r"scatter: not checked without contents=True: `distinct\(slots\)`; `all"
            ):
                scatter[(3,)](indices(0, 0, 0), zeros(4))
            scatter[(2,)](indices(0, 0), zeros(4))
            self.guard(contents=True)
            slots = indices(2, 0, 1)
            scatter[(3,)](slots, zeros(4))
            slots[0] = 1
            with self.refused(r"`distinct\(slots\)` does not hold"):
                scatter[(3,)](slots, zeros(4))
            slots[0] = 0xA5A5A5A5 - 2**32
            with self.refused("was not checked"):
                scatter[(3,)](slots, zeros(4))

    def test_descriptors_and_lists(self):
        params = "params: [target, rows, columns, pitch, step]\n"
        sizes = "requires: [columns == 16, pitch == 16, step == 1, rows >= 1, rows < 1000, len(target) >= 16 * rows]\n"
        self.take("clear", params + 'grid: ["cdiv(rows, 8)"]\n' + sizes)
        self.take("fill_each", 'params: [outs]\ngrid: ["len(outs)"]\nrequires: [disjoint(outs)]\n')
        self.guard()
        clear[(3,)](describe(zeros(24, 16), 24))
        with self.questions() as asked:
            clear[(3,)](describe(zeros(24, 16), 24))
            self.assertEqual(asked.call_count, 0)
        with self.refused(r"`len\(target\) >= 16 \* rows` does not hold"):
            clear[(3,)](describe(zeros(16, 16), 24))
        first = zeros(16)
        ct.launch(0, (3,), fill_each, ([first, zeros(16), zeros(16)],))
        with self.refused(r"outs\[0\].*outs\[2\]|outs\[2\].*outs\[0\]"):
            ct.launch(0, (3,), fill_each, ([first, zeros(16), first],))

    def test_every_way_into_cutile_is_guarded(self):
        self.take("double", DOUBLE)
        self.guard()
        x, out = torch.ones(1001), zeros(1001)
        with self.assertRaisesRegex(RuntimeError, r"`x.shape\[0\] <= 1000` does not hold"):
            run_double(x, out, 16, early_launch)
        with self.assertRaisesRegex(RuntimeError, r"`x.shape\[0\] <= 1000` does not hold"):
            ct._cext._benchmark(0, (16,), double, (x, out, 64), False)
        self.assertFalse(out.any())
        with self.assertWarnsRegex(UncheckedWarning, "it is a dependent launch"):
            ct.launch(0, (2,), double, (x[:100], out[:100], 64), programmatic_dependent_launch=True)

    def test_warning_and_logging_let_the_launch_run_and_say_so_once(self):
        self.take("shift")
        self.guard("warn")
        out = zeros(100)
        with self.assertWarnsRegex(UnprovedWarning, "`amount == 3`") as caught:
            run_shift(zeros(100), out, amount=5)
        self.assertEqual((caught.filename, out.tolist()), (__file__, [5] * 100))
        run_shift(zeros(100), out, amount=5)
        self.guard("log")
        with self.assertLogs("tileverify") as logged:
            for amount in 5, 6, 5:
                run_shift(zeros(100), out, amount=amount)
        self.assertEqual(len(logged.output), 2)

    def test_a_log_fed_to_capture_gets_its_launches_proved(self):
        def serve():
            run_shift(zeros(128), zeros(128), n=128)
            run_shift(zeros(256), zeros(256), n=256, grid=(4,))
            run_double(zeros(100).half(), zeros(100).half())

        self.take("ones")
        with self.assertLogs("tileverify"):
            self.guard("log", log=self.folder / "guard.log")
            serve()
        lines = [json.loads(line) for line in self.read("guard.log").splitlines()]
        self.assertEqual(
            [(line["function"], "kernel" in line) for line in lines],
            [("shift", True), ("shift", False), ("double", True)],
        )
        self.write("edited.log", self.read("guard.log").replace("\n", "\r\n\r\n").encode("utf-8-sig"))
        self.run_program(0, "capture", "--no-gpu", "--guard-log", "edited.log", "-o", "k", "--", "true")
        self.assertIn("n: 256", next(self.folder.glob("k/shift-*.yaml")).read_text())
        self.guard()
        serve()
        self.write("cut.log", self.read("guard.log").partition("\n")[2])
        self.assertIn(
            "cut.log, line 1", self.refusal("capture", "--no-gpu", "--guard-log", "cut.log", "-o", "c", "--", "true")
        )
        with self.assertRaisesRegex(GuardError, "is not a log"):
            tileverify.guard(self.folder / "k", log=self.folder / "k/seal.json")

    def test_threads_and_forks_get_their_own_answers(self):
        def is_covered(n):
            try:
                return bool(run_shift(zeros(100), zeros(100), n=n))
            except Unproved:
                return False

        self.take("shift", SIZED)
        self.guard()
        sizes = range(81, 121, 2)
        expected = [n <= 100 for n in sizes]
        run_shift(zeros(100), zeros(100))
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            child = os.fork()
        if child == 0:
            try:
                os._exit([is_covered(n) for n in reversed(sizes)] != expected[::-1])
            finally:
                os._exit(2)
        with ThreadPoolExecutor(4) as pool:
            self.assertEqual(list(pool.map(is_covered, sizes)), expected)
        self.assertEqual(os.waitpid(child, 0)[1], 0)

    def test_a_checker_that_ends_is_replaced_and_one_that_cannot_be_lets_nothing_pass(self):
        self.take("shift", SIZED)
        self.guard()
        run_shift(zeros(100), zeros(100))
        policy.current.checker.process.child.kill()
        run_shift(zeros(100), zeros(100), n=99)
        policy.current.checker.process.child.kill()
        shutil.rmtree(self.folder / "k")
        with self.refused("it could not be checked"):
            run_shift(zeros(100), zeros(100), n=98)


main()
