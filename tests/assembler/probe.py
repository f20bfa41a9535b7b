#!/usr/bin/env python3
"""Tests what tileverify assumes of NVIDIA's assembler; see docs/assembler.md."""

import argparse
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import accesses
import blocks
import views
from gpu import Fault, Gpu, Refused

EXPECTED = Path(__file__).with_name("expected.txt")
KERNELS_PER_MODULE = 24
WORKERS = 6


def assemble_module(options, chosen):
    """For each kernel: its cubin, and the kinds of instruction by which it reaches global memory."""
    stem = options.folder / chosen[0].name
    text, bytecode, cubin = (stem.with_suffix(suffix) for suffix in (".tir", ".tileirbc", ".cubin"))
    text.write_text("cuda_tile.module @probe {\n" + "".join(each.text for each in chosen) + "}\n")
    subprocess.run([options.tileverify, "print", "--bytecode", text, "-o", bytecode], check=True)
    subprocess.run(["tileiras", "--gpu-name", options.gpu_name, bytecode, "-o", cubin], check=True)
    code = subprocess.run(["nvdisasm", "-c", "-ndf", cubin], check=True, capture_output=True, text=True).stdout
    parts = re.split(r"^\.text\.(\w+):", code, flags=re.MULTILINE)
    return {
        name: {"cubin": cubin.name, "instructions": sorted(set(re.findall(r"\b(UTMA(?:LDG|STG|REDG)|LDGSTS)\b", part)))}
        for name, part in zip(parts[1::2], parts[2::2], strict=True)
    }


def assemble(options, chosen):
    options.folder.mkdir(parents=True, exist_ok=True)
    index = options.folder / "index.json"
    kernels = json.loads(index.read_text()) if index.exists() and options.only else {}
    for first in range(0, len(chosen), KERNELS_PER_MODULE):
        kernels |= assemble_module(options, chosen[first : first + KERNELS_PER_MODULE])
        index.write_text(json.dumps(kernels, indent=1))
    return 0


def work(folder, kernels, jobs, pipe):
    gpu = Gpu()
    for experiment, case in jobs:
        gpu.select(folder / kernels[experiment.name]["cubin"], experiment.name)
        try:
            pipe.send(experiment.observe(gpu, case))
        except Refused as refusal:
            pipe.send(f"refused:{refusal}")
        except Fault as fault:
            pipe.send(f"fault:{fault}")
            return


def run_share(folder, kernels, jobs):
    """A fault ends its process, and another takes over."""
    results, context = [], get_context("fork")
    while (done := len(results)) < len(jobs):
        ours, theirs = context.Pipe(duplex=False)
        worker = context.Process(target=work, args=(folder, kernels, jobs[done:], theirs))
        worker.start()
        while worker.is_alive() or ours.poll():
            if ours.poll(0.02):
                results.append(ours.recv())
        if len(results) == done:
            sys.exit(f"{jobs[done][0].name} could not be run")
    return {(experiment.name, case): result for (experiment, case), result in zip(jobs, results, strict=True)}


def run(options, chosen):
    kernels = json.loads((options.folder / "index.json").read_text())

    def jobs(experiments):
        return [
            (each, case)
            for each in experiments
            for case in each.cases
            if not each.is_skipped(case, any("TMA" in word for word in kernels[each.name]["instructions"]))
        ]

    with ThreadPoolExecutor(WORKERS) as pool:
        shares = pool.map(lambda k: run_share(options.folder, kernels, jobs(chosen[k::WORKERS])), range(WORKERS))
        results = {key: result for share in shares for key, result in share.items()}
    lines = [
        " ".join(
            [each.name, f"[{','.join(kernels[each.name]['instructions'])}]"]
            + [f"{case}={results[each.name, case]}" for _, case in jobs([each])]
        )
        for each in chosen
    ]
    (options.folder / "results.txt").write_text("\n".join(lines) + "\n")
    expected = {line.split()[0]: line.split() for line in EXPECTED.read_text().splitlines()}
    changed = 0
    for name, *words in map(str.split, lines):
        if news := [word for word in words if word not in expected.get(name, ())]:
            print(name, *news)
            changed += 1
    print(f"{len(chosen)} kernels, {len(results)} cases; {changed} kernels differ from {EXPECTED.name}")
    return changed > 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=["assemble", "run"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", default="", help="a regular expression for the kernels' names")
    parser.add_argument("--gpu-name", default="sm_90")
    parser.add_argument("--tileverify", default=os.environ.get("TILEVERIFY", "build/tileverify"))
    options = parser.parse_args()
    everything = [each for family in (views, accesses, blocks) for each in family.experiments()]
    chosen = [each for each in everything if re.search(options.only, each.name)]
    return (assemble if options.command == "assemble" else run)(options, chosen)


if __name__ == "__main__":
    sys.exit(main())
