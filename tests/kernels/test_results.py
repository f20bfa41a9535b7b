"""Runs every kernel and pipeline on the interpreter, and compares with formulas.py."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import yaml
from formulas import FORMULAS, NO_KEY, SCRATCH, causal, silu_of, softmax_of
from narrow import from_nvfp4, to_nvfp4

sys.path.append(str(Path(__file__).resolve().parents[1] / "cli"))
from harness import PROGRAM, ROOT, main

# Relative to the element, and to the array's root mean square where the element is smaller.
TOLERANCES = {np.dtype(np.float16): 2e-3, np.dtype(np.float32): 2e-5}
# These round the weights of their second product to f16.
ROUGH = {"attention_splitk", "attention_decode", "triton_attention"}


def tolerance_of(kernel, dtype):
    if dtype.kind != "f" or kernel.startswith(("convert_", "kv_")):
        return 0
    return TOLERANCES[np.dtype(np.float16) if kernel in ROUGH else dtype]


def load(folder, name, moment):
    """An array, or the list of them that a list or a table of pointers names."""
    path = folder / f"{name}.{moment}.npy"
    if path.exists():
        return np.load(path)
    count = len(list(folder.glob(f"{name}.*.{moment}.npy")))
    return [np.load(folder / f"{name}.{item}.{moment}.npy") for item in range(count)]


def widen(array):
    if isinstance(array, list):
        return [widen(item) for item in array]
    return array.astype(np.float64 if array.dtype.kind == "f" else np.int64)


def compare(found, expected, name, kernel=""):
    if isinstance(found, list):
        for item, pair in enumerate(zip(found, expected, strict=True)):
            compare(*pair, f"{name}[{item}]", kernel)
        return
    expected = widen(expected)
    tolerance = tolerance_of(kernel, found.dtype)
    floor = tolerance * np.sqrt(np.mean(expected[expected > NO_KEY] ** 2))
    np.testing.assert_allclose(widen(found), expected, tolerance, floor, equal_nan=False, err_msg=name, strict=True)


def check_launch(kernel, launch, folder):
    scalars = {key: value for key, value in launch["args"].items() if isinstance(value, int | float)}
    before = {key: load(folder, key, "in") for key in launch["args"] if key not in scalars}
    arrays = {key: widen(array) for key, array in before.items()}
    changed = FORMULAS[kernel](SimpleNamespace(grid=launch["grid"], **scalars, **arrays))
    assert changed.keys() <= arrays.keys()
    for name, array in before.items():
        if name not in changed:
            np.testing.assert_equal(load(folder, name, "out"), array, f"{name} was changed")
        elif changed[name] is not SCRATCH:
            compare(load(folder, name, "out"), changed[name], name, kernel)


class Results(unittest.TestCase):
    def run_and_save(self, command, path):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        arguments = [PROGRAM, command, "--save", self.folder, path]
        run = subprocess.run(arguments, capture_output=True, text=True, check=False)
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)

    def array(self, number, name, moment="in"):
        return load(self.folder / str(number), name, moment)

    def check_expectations(self, dump):
        """The interpreter cannot run a library, so `confirm` goes by these files."""
        (launch,) = yaml.safe_load(dump.with_suffix(".yaml").read_text())["launches"]
        given = {name: np.array(array["values"]) for name, array in launch["args"].items() if "values" in array}
        for name, expected in FORMULAS[dump.stem](SimpleNamespace(**given)).items():
            compare(np.load(dump.parent / launch["args"][name]["expect"]), expected, name)

    def check_kernel(self, dump):
        if "preview$call" in dump.read_text():
            self.check_expectations(dump)
            return
        self.run_and_save("run", dump)
        launches = yaml.safe_load(dump.with_suffix(".yaml").read_text())["launches"]
        self.assertTrue(launches)
        for number, launch in enumerate(launches, 1):
            check_launch(dump.stem, launch, self.folder / str(number))

    def check_stages(self, name):
        path = ROOT / "pipelines" / name
        self.run_and_save("pipeline", path)
        for number, stage in enumerate(yaml.safe_load(path.read_text())["stages"], 1):
            check_launch(Path(stage["dump"]).stem, stage, self.folder / str(number))

    def test_splitk_prefill_pipeline(self):
        self.check_stages("splitk_prefill.yaml")
        q, k, v = (widen(self.array(1, name)) for name in "qkv")
        compare(self.array(2, "out", "out"), causal(q, k, v, 0.5), "out")

    def test_pipelines_of_launches_that_overlap(self):
        self.check_stages("decode_projection.yaml")
        self.check_stages("sharded_logits.yaml")
        weights = np.hstack([widen(self.array(number, "weights")) for number in (1, 2)])
        compare(self.array(3, "out", "out"), softmax_of(widen(self.array(1, "hidden")) @ weights), "out")

    def test_moe_pipeline(self):
        """Against every expert on every token, with no routing."""

        def rounded(x):
            return from_nvfp4(*to_nvfp4(widen(x)))

        self.check_stages("moe.yaml")
        w1, w2 = rounded(self.array(1, "weights")), rounded(self.array(2, "weights"))
        pairs = np.einsum("eoi,ti->teo", w1, rounded(self.array(5, "x")))
        hidden = rounded(silu_of(pairs[..., ::2]) * pairs[..., 1::2])
        logits = widen(self.array(3, "logits"))
        places = np.argsort(np.argsort(-logits, 1, kind="stable"), 1)
        gates = softmax_of(np.where(places < 2, logits, -np.inf))
        compare(self.array(8, "out", "out"), np.einsum("te,eoi,tei->to", gates, w2, hidden), "out")


for kernel_dump in sorted((ROOT / "kernels").glob("*tir")):
    setattr(Results, f"test_{kernel_dump.stem}", lambda self, d=kernel_dump: self.check_kernel(d))

if __name__ == "__main__":
    main()
