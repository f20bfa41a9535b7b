#!/usr/bin/env python3
"""Triton's IR: what its operations mean, what is never proved, and what the contract changes.

The order inside a program is tested by the kernels in tests/corpus/triton.
"""

import codecs
import json
import math
import struct
from itertools import accumulate

from harness import CORPUS, ROOT, CommandTest, main

A = [-77, 300, 5, -1, 128, 0, -300, 41, 9, 1000, -6, 255, 64, -129, 17, 2]
B = [5, -7, 5, 3, -1, 9, 11, -2, 4, 13, -6, 8, 21, 6, 1, 12]
SAMPLES = sorted((ROOT / "tests/dumps/triton").glob("*.ttir"))


def unsigned(number):
    return number % 2**32


def signed(number, bits=32):
    return (number + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1)


def affine_scan(pairs):
    shifts = []
    for shift, scale in pairs:
        shifts.append(shifts[-1] * scale + shift if shifts else shift)
    return shifts


def expected_rows(n):
    """Of tests/dumps/triton/operations.py, with 0 where nothing is stored."""
    b_row = B[:n] + [7] * (16 - n)
    pairs = list(zip(A, b_row, strict=True))

    def each(function):
        return [function(a, b, unsigned(a), unsigned(b)) for a, b in pairs]

    steps, value = sum(100 * (8 if k > 8 else k - 1) for k in range(n, 0, -3)), n
    while value != 1:
        steps, value = steps + 1, 3 * value + 1 if value % 2 else value // 2
    window = [*B[:4], *A[:4], *A[8:12], *B[:4]]
    rows = [
        each(lambda a, b, *_: max(int(a / b) - int(math.fmod(a, b)) * 1000, b if a > 0 else -(2**31))),
        [
            b if lane % 2 == 0 else unsigned(a) // unsigned(b) - unsigned(a) % unsigned(b)
            for lane, (a, b) in enumerate(pairs)
        ],
        each(lambda a, b, ua, ub: (a >> 3) - (ua >> 5) + (a << 28)),
        each(lambda a, b, ua, ub: min(a, b) - max(ua, ub)),
        each(lambda a, b, ua, ub: (a < b) + 2 * (ua <= ub) + 4 * (ua > ub) + 8 * (a >= b)),
        [signed(a, 8) * 1000 + a % 256 for a in A],
        each(lambda a, b, ua, ub: ua * ub >> 32),
        [int(min(max(a / 4, -9.5), 30.5)) for a in A],
        affine_scan(pairs),
        affine_scan(pairs[::-1])[::-1],
        [A.index(max(A)) * 100 + b_row.index(min(b_row)) + 16 + lane for lane in range(16)],
        [A[8 * i + 4 * j + k] for k in range(4) for i in range(2) for j in range(2)],
        [A[lane + 1] if lane % 2 == 0 else 2 * A[lane - 1] for lane in range(16)],
        [A[b & 15] + 1000 * sum(a & 15 == lane for a in A) for lane, b in enumerate(b_row)],
        [steps] * 16,
        window,
        [int(n > 5 and n != 7)] * 16,
        [2 * (n != 7)] * 16,
    ]
    return [[signed(number) for number in row] for row in rows]


def kernel(body="", index="%own", name="k"):
    """Each program stores one element at `index`."""
    return f"""module {{
  tt.func public @{name}(%out: !tt.ptr<i32>) {{
    %own = tt.get_program_id x : i32
    {body}
    %at = tt.addptr %out, {index} : !tt.ptr<i32>, i32
    tt.store %at, %own : !tt.ptr<i32>
    tt.return
  }}
}}
"""


def assembly(text, is_pure):
    attributes = f'constraints = "=r,r", packed_element = 1 : i32, pure = {is_pure}'
    return f'%new = tt.elementwise_inline_asm "{text}" {{{attributes}}} %own : i32 -> i32'


def library_call(symbol, is_pure):
    attributes = f'libname = "", libpath = "", pure = {is_pure}, symbol = "{symbol}"'
    return f"%new = tt.extern_elementwise %own {{{attributes}}} : (i32) -> i32"


REORDERED = """tt.func public @k(%out: !tt.ptr<i32>) {
  %lanes = tt.make_range {end = 64 : i32, start = 0 : i32} : tensor<64xi32>
  %grid = tt.reshape %lanes : tensor<64xi32> -> tensor<8x8xi32>
  %same = tt.reshape %grid FLAG : tensor<8x8xi32> -> tensor<64xi32>
  %first = arith.cmpi eq, %lanes, %same : tensor<64xi32>
  %zero = arith.constant dense<0> : tensor<64xi32>
  %index = arith.select %first, %lanes, %zero : tensor<64xi1>, tensor<64xi32>
  %base = tt.splat %out : !tt.ptr<i32> -> tensor<64x!tt.ptr<i32>>
  %at = tt.addptr %base, %index : tensor<64x!tt.ptr<i32>>, tensor<64xi32>
  tt.store %at, %lanes : tensor<64x!tt.ptr<i32>>
  tt.return
}
"""


class Meaning(CommandTest):
    def test_each_version_computes_what_python_does(self):
        self.assertEqual(len(SAMPLES), 3)
        sizes = (4, 7, 14)
        arrays = f"x: {{elements: 32, values: {A + B}}}, out: {{elements: 288, values: {[0] * 288}}}"
        launches = "".join(f"  - {{grid: [1], args: {{{arrays}, n: {n}}}}}\n" for n in sizes)
        self.write("k.yaml", f"params: [x, out, n]\nlaunches:\n{launches}")
        for sample in SAMPLES:
            self.output(0, "run", "--save", sample.stem, self.write("k.ttir", sample.read_text()))
            for launch, n in enumerate(sizes, 1):
                found = struct.unpack(
                    "<288i", (self.folder / f"{sample.stem}/{launch}/out.out.npy").read_bytes()[-4 * 288 :]
                )
                for row, expected in enumerate(expected_rows(n)):
                    with self.subTest(sample=sample.name, n=n, row=row):
                        self.assertEqual(list(found[16 * row : 16 * row + 16]), expected)

    def test_what_is_printed_is_tile_ir_that_reads_back(self):
        for sample in SAMPLES:
            printed = self.output(0, "print", "-g", sample)
            self.assertIn("atomic_cas_tko acq_rel device", printed)
            self.assertEqual(self.output(0, "print", "-g", self.write("k.tir", printed)), printed)

    def test_a_reordering_reshape_is_not_taken_to_keep_the_order(self):
        self.output(0, self.write("kept.ttir", REORDERED.replace("FLAG", "")))
        self.output(3, self.write("any.ttir", REORDERED.replace("FLAG", "allow_reorder")))

    def test_a_promise_about_a_scalar_is_checked(self):
        self.write("k.yaml", "launches: [{grid: [2], args: {out: {elements: 8}}}]\n")
        for divisor, status in ((2, 0), (4, 1)):
            body = f"%twice = arith.addi %own, %own {{tt.divisibility = dense<{divisor}> : tensor<1xi32>}} : i32"
            (record,) = self.records(status, "--launches", self.write("k.ttir", kernel(body, "%twice")))
            self.assertEqual([each["kind"] for each in record["violations"]], ["broken-assumption"] * status)


class WhatIsNotKnown(CommandTest):
    def test_effects_that_are_not_in_the_dump_are_never_proved(self):
        for body, reason in [
            ("%new = tt.teleport %own : i32", "tt.teleport is an operation"),
            ("%new = tt.load %out {isSpeculative = true} : !tt.ptr<i32>", "`isSpeculative`"),
            ("%new = tt.bitcast %out : !tt.ptr<i32> -> !tt.ptr<tensor<8xi32>>", "the type !tt.ptr<tensor<8xi32>>"),
            ("ttg.barrier local", "not for all memory"),
            ("tt.call @elsewhere() : () -> ()", "not in the dump"),
            ("tt.call @k(%out) : (!tt.ptr<i32>) -> ()", "recursive"),
            ("cf.br ^again\n  ^again:\n    cf.br ^again\n  ^after:", "cycle"),
            (assembly("mov.b32 $0, $1;", "false"), "not pure"),
            (assembly("st.global.b32 [$1], $1;", "true"), "more than compute"),
            (assembly("mov.b32 $0, %tid.x;", "true"), "more than compute"),
            (library_call("__nv_abs", "false"), "__nv_abs"),
            (library_call("nvshmem_int_g", "true"), "nvshmem_int_g"),
        ]:
            with self.subTest(body):
                lost, other = self.records(3, self.write("k.ttir", kernel(body) + kernel(name="other")))
                self.assertIn(reason, lost["reason"])
                self.assertEqual(other["verdict"], "race-free")

    def test_a_pure_function_is_harmless_but_its_result_is_not_known(self):
        for body in (assembly("mov.b32 $0, 0;", "true"), library_call("__nv_popc", "true")):
            self.output(0, self.write("k.ttir", kernel(body)))
            self.output(3, self.write("k.ttir", kernel(body, "%new")))


class Input(CommandTest):
    def test_faults_have_their_place(self):
        for body, message in [
            ("%new = arith.addi %own, %missing : i32", "k.ttir:4:29: expected a value that is defined"),
            ("%new = arith.addi %own : i32", "k.ttir:4:5: arith.addi: expected 2 operands, found 1"),
            ("%new = arith.addi %own, %own : i64", "k.ttir:4:5: arith.addi: expected tile<i64>, found tile<i32>"),
            ("%own = arith.constant 1 : i32", "%own is already defined"),
            ("%new = arith.constant 1x : i32", "k.ttir:4:28: expected the number to end"),
            ("%new = tt.splat %own : i32 -> tensor<3xi32>", "powers of two"),
            ("tt.return", "the last operation of its block"),
        ]:
            with self.subTest(body):
                self.assertIn(message, self.refusal(self.write("k.ttir", kernel(body))))

    def test_a_dump_that_is_cut_off_is_refused(self):
        text = (CORPUS / "triton/swap.ttir").read_text()
        for length in range(text.index("tt.func") + 8, text.rindex("\n#loc"), 197):
            self.refusal(self.write("k.ttir", text[:length]))

    def test_a_file_as_people_save_it_reads_the_same(self):
        text = SAMPLES[-1].read_text()
        printed = self.output(0, "print", "-g", SAMPLES[-1])
        for saved in (
            codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
            text.replace("\n", "\r\n").encode("utf-16"),
            f"compiling module one\n\x1b[1m{text.replace('  ', chr(9))}\x1b[0m\ndone {{\n",
        ):
            self.assertEqual(self.output(0, "print", "-g", self.write("saved.txt", saved)), printed)

    def test_a_file_as_people_save_it_is_the_same_code_to_the_guard(self):
        text = (CORPUS / "triton/swap.ttir").read_text()
        for encoding in ("utf-8", "utf-8-sig", "utf-16"):
            self.write(f"k/{encoding}.ttir", text.encode(encoding))
        with self.start("seal", "k") as process:
            process.communicate()
        first, *others = (each["fingerprint"] for each in json.loads(self.read("k/seal.json"))["kernels"])
        self.assertEqual(others, [first, first])

    def test_a_race_names_the_source_and_its_parameter(self):
        (record,) = self.records(1, "--no-contract", CORPUS / "triton/cursor.ttir")
        race = record["races"][0]
        self.assertEqual(
            [race["first"][key] for key in ("op", "array", "file")], ["tt.load", "x", "tests/litmus/triton/programs.py"]
        )
        self.assertIn("put tl.debug_barrier() between", race["fix"])


class Inference(CommandTest):
    def test_a_label_is_below_the_pitch_of_its_row(self):
        body = """%place = tt.addptr %labels, %own : !tt.ptr<i32>, i32
    %label = tt.load %place : !tt.ptr<i32>
    %row = arith.muli %own, %pitch : i32
    %index = arith.addi %row, %label : i32"""
        slots = "%out: !tt.ptr<i32>, %labels: !tt.ptr<i32>, %pitch: i32"
        self.write("k.ttir", kernel(body, "%index").replace("%out: !tt.ptr<i32>", slots))
        self.write("k.yaml", """params: [out, labels, pitch]
launches:
  - {grid: [3], args: {out: {elements: 21}, labels: {elements: 3, values: [5, 2, 5]}, pitch: 7}}
  - {grid: [2], args: {out: {elements: 18}, labels: {elements: 2, values: [1, 0]}, pitch: 9}}
""")  # fmt: skip
        self.assertIn("all(0 <= labels[i] < pitch for", self.output(0, "infer", "--checks=races", "k.ttir"))

    def test_a_count_of_blocks_may_be_compiled_in(self):
        body = """%head = tt.get_program_id y : i32
    %two = arith.constant 2 : i32
    %three = arith.constant 3 : i32
    %pair = arith.muli %own, %two : i32
    %row = arith.muli %pair, %three : i32
    %index = arith.addi %row, %head : i32"""
        self.write("k.ttir", kernel(body, "%index"))
        launches = ", ".join(f"{{grid: [{rows}, 6], args: {{out: {{elements: 99}}}}}}" for rows in (5, 7))
        self.write("k.yaml", f"params: [out]\nlaunches: [{launches}]\n")
        contract = self.output(0, "infer", "--checks=races", "k.ttir")
        self.assertRegex(contract, r"grid\[1\] <= 6  # else two blocks race")


class PackedSequences(CommandTest):
    ROWS = " for i in range(len(chunks) // 2)"
    DISTINCT = f"all(chunks[2 * i] != chunks[2 * j] or chunks[2 * i + 1] != chunks[2 * j + 1]{ROWS} for j in range(i))"

    def write_launches(self, name, *lengths, spoil=lambda table: table):
        self.write("k.ttir", (ROOT / f"tests/dumps/triton/packed/{name}.ttir").read_text())
        names = ("out", "chunks") if name == "chunk_cumsum" else ("carries", "first_chunks")
        text = f"params: [x, {names[0]}, starts, {names[1]}, total]\nlaunches:\n"
        for each in lengths:
            starts, counts = [0, *accumulate(each)], [-(-length // 16) for length in each]
            if name == "chunk_cumsum":
                table = [cell for number, count in enumerate(counts) for at in range(count) for cell in (number, at)]
                blocks, written = len(table), 2 * starts[-1]
            else:
                table, blocks, written = [0, *accumulate(counts)], 2 * len(each), 2 * sum(counts)
            text += (
                f"  - {{grid: [{blocks}], args: {{x: {{elements: {2 * starts[-1]}}}, total: {starts[-1]},"
                f" {names[0]}: {{elements: {written}}}, starts: {{elements: {len(starts)}, values: {starts}}},"
                f" {names[1]}: {{elements: {len(table)}, values: {spoil(table)}}}}}}}\n"
            )
        self.write("k.yaml", text)

    def infer(self, name):
        self.write_launches(name, (5, 35, 7), (33, 2, 35, 29))
        self.output(0, "infer", "--write", "k.ttir")
        self.output(0, "--strict", "k.ttir")
        contract = self.read("k.yaml")
        self.assertNotRegex(contract, r"<= \d{1,3}\b")
        return contract

    def test_a_table_of_chunks_is_proved_if_no_row_comes_twice(self):
        contract = self.infer("chunk_cumsum")
        for clause in ("2 * (len(chunks) // 2)", "ascending(starts)", f"< len(starts) - 1{self.ROWS}", self.DISTINCT):
            self.assertIn(clause, contract)
        self.write("k.yaml", contract.replace(self.DISTINCT, "total >= 0"))
        self.assertEqual(self.verdicts(1, "--checks=races", "k.ttir"), [("k.ttir", "race")])
        self.write_launches("chunk_cumsum", (5, 35, 7), spoil=lambda table: [*table[:-2], *table[:2]])
        self.assertIn("a recorded launch races", self.output(1, "infer", "--checks=races", "k.ttir"))

    def test_offsets_may_count_the_chunks_of_other_offsets(self):
        contract = self.infer("chunk_carries")
        self.assertIn("2 * (len(starts) - 1)", contract)
        self.assertIn("first_chunks[i + 1] - first_chunks[i] == cdiv(starts[i + 1] - starts[i], 16)", contract)


class Compiler(CommandTest):
    def judge(self, status, name, contract):
        self.write("k.yaml", f"params: [x, y]\ngrid: [any]\n{contract}\n")
        return self.run_program(
            status, "--checks=races", self.write("k.ttir", (CORPUS / f"triton/{name}.ttir").read_text())
        )

    def test_only_a_version_that_fences_its_atomics_proves_the_lock(self):
        for compiler, status in [("{version: 3.9.0}", 0), ("{version: '3.10'}", 0), ("{version: 3.8.1}", 1), ("{}", 1)]:
            self.judge(status, "lock", f"compiler: {compiler}\nrequires: [zeroed(y)]")

    def test_the_order_is_the_weakest_unless_the_warps_are_given(self):
        for name, good, bad, status in [("wide_sum", 4, 1, 1), ("cursor", 1, 4, 1), ("store_then_sum", 2, 4, 3)]:
            self.judge(0, name, f"compiler: {{num_warps: {good}}}")
            self.judge(status, name, f"compiler: {{num_warps: {bad}}}")
            self.judge(status, name, "")

    def test_a_layout_that_is_not_known_gives_neither_a_proof_nor_a_race(self):
        (record,) = self.records(3, "--checks=races", CORPUS / "triton/small_pairs.ttir")
        self.assertIn("whose copies", record["reason"])

    def test_stages_and_clusters_count(self):
        self.judge(0, "pipelined", "compiler: {num_warps: 4, num_stages: 1}")
        self.judge(1, "read_back_mended", "compiler: {num_warps: 4, num_ctas: 2}")

    def test_data_dependent_excuses_no_load_that_warps_repeat(self):
        self.judge(1, "column_in_place", "accept: [{data_dependent: true, reason: in place}]")

    def test_a_bad_compiler_is_refused(self):
        for compiler, message in [
            ("{name: nvcc}", "expected `triton`"),
            ("{version: latest}", "a version such as"),
            ("{num_warps: 0}", "from 1"),
            ("{warps: 4}", "num_warps"),
            ("triton", "`compiler`"),
        ]:
            self.assertIn(message, self.judge(2, "swap", f"compiler: {compiler}")[1])


main()
