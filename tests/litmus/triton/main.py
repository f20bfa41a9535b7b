"""Runs the Triton litmus kernels.

main.py dump FOLDER [NAME...]   write their TTIR, contracts and labels; needs no GPU
main.py gpu                     count the programs whose results differ from those with barriers
"""

import re
import sys
from pathlib import Path

import triton
from programs import BARRIERS, CASES, DRIFTING, PLAIN, SPAN
from triton._C.libtriton import ir

ROOT = Path(__file__).resolve().parents[3]
TARGET = triton.backends.compiler.GPUTarget("cuda", 90, 32)
PROGRAMS = 2048
RUNS = 20


def source_of(case, mode):
    signature = {"x": "*" + case.types[0], "y": "*" + case.types[1], "MODE": "constexpr"}
    aligned = {(slot,): [["tt.divisibility", 16]] for slot in ((0, 1) if case.is_x_aligned else (1,))}
    return triton.compiler.ASTSource(case.kernel, signature, {"MODE": mode}, aligned)


def compiled(case, mode):
    return triton.compile(source_of(case, mode), target=TARGET, options={"num_warps": case.num_warps})


def ttir_of(case, mode):
    """Stops after the first stage, which is many times quicker."""
    backend = triton.compiler.make_backend(TARGET)
    options, context = backend.parse_options({"num_warps": case.num_warps}), ir.context()
    ir.load_dialects(context)
    backend.load_dialects(context)
    helpers = backend.get_codegen_implementation(options), backend.get_module_map()
    module = source_of(case, mode).make_ir(TARGET, options, *helpers, context)
    return str(backend.make_ttir(module, {}, options, TARGET.arch))


def without_paths(text):
    return re.sub(r'"/[^"]*/(triton/language/)', r'"\1', text.replace(f'"{ROOT}/', '"'))


def contract(case):
    lines = [f'compiler: {{name: triton, version: "{triton.__version__}", num_warps: {case.num_warps}}}']
    lines += ["params: [x, y]", "grid: [any]", *([f"requires: [{case.requires}]"] if case.requires else [])]
    return "\n".join(lines) + "\n"


def dump(folder, names):
    rows = ["stem\tverdict\tkind\treason"]
    for case in CASES:
        name = case.kernel.__name__
        kinds = "-" if case.verdict != "race" else "between-blocks" if case.requires else "within-block"
        verdict = "open" if case.verdict == "unknown" else case.verdict
        variants = [(name, PLAIN, f"{verdict}\t{kinds}\t{case.reason}")]
        variants += [(f"{name}_mended", BARRIERS, "race-free\t-\twith a barrier")] if case.has_twin else []
        for stem, mode, label in variants if not names or name in names else []:
            (folder / f"{stem}.ttir").write_text(without_paths(ttir_of(case, mode)))
            (folder / f"{stem}.yaml").write_text(contract(case))
            rows.append(f"{stem}\t{label}")
    (folder / "expected.tsv").write_text("\n".join(rows) + "\n")


def count_wrong(case, modes, runs):
    """For each mode, the programs whose results differ from those of a run with barriers."""
    import torch

    types = {"i8": torch.int8, "i16": torch.int16, "i32": torch.int32, "i64": torch.int64}
    types |= {"fp16": torch.float16, "fp32": torch.float32}
    triton.set_allocator(lambda size, *_: torch.empty(size, dtype=torch.int8, device="cuda"))
    size = PROGRAMS * SPAN.value
    noise = torch.randint(0, 8, (2, size), device="cuda")

    def results(mode, kernel):
        x = torch.empty(size + 1, dtype=types[case.types[0]], device="cuda")[0 if case.is_x_aligned else 1 :][:size]
        x.copy_(noise[0])
        y = (noise[1] * (not case.requires)).to(types[case.types[1]])
        kernel[(PROGRAMS, 1, 1)](x, y, mode)
        return x.view(PROGRAMS, -1), y.view(PROGRAMS, -1)

    def wrong(x, y):
        return int(((x != right[0]) | (y != right[1])).any(1).sum())

    right = results(BARRIERS, compiled(case, BARRIERS))
    kernels = {mode: compiled(case, mode) for mode in modes}
    return [sum(wrong(*results(mode, kernel)) for _ in range(runs)) for mode, kernel in kernels.items()]


def run_on_gpu():
    print(f"Triton {triton.__version__}: wrong of {RUNS * PROGRAMS} programs")
    print(f"{'':24} {'verdict':10} {'barriers':>8} {'plain':>8} {'drifting':>8}")
    is_sound = True
    for case in CASES:
        counts = count_wrong(case, (BARRIERS, PLAIN, DRIFTING), RUNS)
        is_sound &= not any(counts) or case.verdict != "race-free"
        print(f"{case.kernel.__name__:24} {case.verdict:10}", *(f"{count:8}" for count in counts), flush=True)
    return is_sound


if __name__ == "__main__":
    if sys.argv[1:] == ["gpu"]:
        sys.exit(0 if run_on_gpu() else "a kernel that the rule orders gave wrong results")
    elif sys.argv[1:2] == ["dump"] and len(sys.argv) > 2:
        dump(Path(sys.argv[2]), sys.argv[3:])
    else:
        sys.exit(__doc__)
