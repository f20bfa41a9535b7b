#!/usr/bin/env python3
"""The `bounds` checks: what is proved, what is shown, and that each suggested clause gives a proof."""

import re

from harness import CORPUS, ROOT, SAFE, CommandTest, main

I32, POINTER = "tile<i32>", "tile<ptr<i32>>"
SLOTS = f"%x: {POINTER}, %size: {I32}, %step: {I32}, %ids: {POINTER}, %count: {I32}, %gap: {I32}"
PARAMS = "params: [x: array(1), ids: array(1), n]\n"
DENSE = ["x.stride[0] == 1", "ids.stride[0] == 1"]


def entry(body):
    return f"""entry @k({SLOTS}, %n: tile<i32>) {{
  %b, %y, %z = get_tile_block_id : tile<i32>
  %zero = constant <i32: 0> : tile<i32>
  %c8 = constant <i32: 8> : tile<i32>
{body}
  return
}}
"""


def load_at(index):
    return f"""  %p = offset %x, {index} : tile<ptr<i32>>, tile<i32> -> tile<ptr<i32>>
  %v, %t = load_ptr_tko weak %p : tile<ptr<i32>> -> tile<i32>, token"""


def view_load(index, extent="%size", marks=""):
    tensor = f"tensor_view<{'?' if extent == '%size' else extent}xi32, strides=[1]>"
    view = f"partition_view<tile=(8), {tensor}>"
    operand = f"{I32} -> " if extent == "%size" else ""
    return f"""  %a = make_tensor_view %x, shape = [{extent}], strides = [1] : {operand}{tensor}
  %w = make_partition_view %a : {view}
  %v, %t = load_view_tko weak %w[{index}] {marks} : {view}, tile<i32> -> tile<8xi32>, token"""


TILE_STORE = """  %start = muli %b, %c8 : tile<i32>
  %first = offset %x, %start : tile<ptr<i32>>, tile<i32> -> tile<ptr<i32>>
  %one = reshape %first : tile<ptr<i32>> -> tile<1xptr<i32>>
  %all = broadcast %one : tile<1xptr<i32>> -> tile<8xptr<i32>>
  %lane = iota : tile<8xi32>
  %p = offset %all, %lane : tile<8xptr<i32>>, tile<8xi32> -> tile<8xptr<i32>>
  %t = store_ptr_tko weak %p, %lane : tile<8xptr<i32>>, tile<8xi32> -> token"""
LOADED_ID = """  %q = offset %ids, %b : tile<ptr<i32>>, tile<i32> -> tile<ptr<i32>>
  %id, %u = load_ptr_tko weak %q : tile<ptr<i32>> -> tile<i32>, token
"""
SCALED = "  %m = muli %b, %size : tile<i32>\n  %i = divi %m, %n signed : tile<i32>\n"
DIFFERING = "  %l = iota : tile<8xi32>\n  %i = assume same_elements<[2]>, %l : tile<8xi32>"
BY_ZERO = "  %r = divi %zero, %n signed : tile<i32>\n  %i = andi %r, %c8 : tile<i32>\n"
BOUNDS, BROKEN = "out-of-bounds", "broken-assumption"

# The body, the grid, more conditions, the violation, and a part of its fix.
FAULTS = {
    "missing tail mask": (TILE_STORE, "cdiv(x.shape[0], 8)", [], BOUNDS, "`x.shape[0] % 8 == 0`"),
    "shorter array": (load_at("%b"), "n", [], BOUNDS, "`n <= x.shape[0]`"),
    "loaded index": (LOADED_ID + load_at("%id"), "len(ids)", [], BOUNDS, "ids[i] < x.shape[0] for i in"),
    "wrapping product": (SCALED + load_at("%i"), "n", ["len(x) >= 1"], BOUNDS, "in 64 bits"),
    "static extent": (view_load("%b", "32"), "n", [], BROKEN, "`n <= 4`"),
    "negative view index": ("  %i = subi %b, %c8 : tile<i32>\n" + view_load("%i"), "n", [], BROKEN, None),
    "inbounds": (view_load("%b", marks="inbounds=[true]"), "cdiv(len(x), 8)", [], BROKEN, "% 8 == 0`"),
    "assume": ("  %i = assume bounded<0, 99>, %b : tile<i32>", "n", [], BROKEN, "`n <= 100`"),
    "no-wrap flag": ("  %i = muli %b, %n overflow<no_signed_wrap> : tile<i32>", "4", [], BROKEN, None),
    "lanes that differ": (DIFFERING, "1", [], BROKEN, None),
    "zero divisor": (BY_ZERO + load_at("%i"), "1", ["len(x) > 8"], BROKEN, None),
}


class Bounds(CommandTest):
    def kernel(self, body, grid, requires=(), more=""):
        self.write("k.yaml", f"{PARAMS}grid: ['{grid}']\nrequires: {[*DENSE, *requires]}\n{more}")
        return self.write("k.tir", entry(body))

    def test_each_fault_is_shown_and_its_clauses_give_a_proof(self):
        for name, (body, grid, requires, kind, fix) in FAULTS.items():
            with self.subTest(name):
                (record,) = self.records(1, self.kernel(body, grid, requires))
                self.assertEqual(record["verdict"], "unsafe")
                self.assertEqual(record["violations"][0]["kind"], kind)
                suggested = record["violations"][0].get("fix", "")
                self.assertIn(fix or "", suggested)
                self.output(0, "k.tir", "--checks", "races")
                clauses = re.findall("`(.*?)`", suggested.partition("require")[2])
                if clauses:
                    self.output(0, self.kernel(body, grid, [*requires, *clauses]), "--strict")

    def test_an_overflow_is_named_with_the_size_at_which_it_starts(self):
        (record,) = self.records(1, ROOT / "counterexamples/resample_overflow.tir")
        self.assertRegex(record["violations"][0]["explanation"], "product at .*bounds.py:19.* == 46342` on")

    def test_a_table_bounds_only_the_elements_that_it_defines(self):
        counts = "all(ids[k + 1] == ids[k] + (1 if ids[8 + k] > 0 else 0) for k in range(4))"
        table = ["len(ids) == 12", "ids[0] == 0", counts]
        for status, grid, size in ((0, 5, 5), (1, 5, 4), (1, 6, 5)):
            dump = self.kernel(LOADED_ID + load_at("%id"), grid, [*table, f"len(x) == {size}"])
            self.output(status, dump, "--strict")

    def test_the_ends_of_an_ascending_array_bound_its_elements(self):
        first, last = "ids[0] >= 0", "ids[len(ids) - 1] < len(x)"
        for status, ends in ((0, [first, last]), (1, [first]), (1, [last]), (1, [first, last.replace("<", "<=")])):
            dump = self.kernel(LOADED_ID + load_at("%id"), "len(ids)", ["ascending(ids)", *ends])
            self.output(status, dump, "--strict")

    def test_an_index_that_the_assembler_masks_is_listed_and_passes(self):
        (record,) = self.records(0, self.kernel(view_load("%b"), "n"), "--strict")
        self.assertEqual(record["warnings"], [])
        self.assertIn("on an axis that the assembler masks", str(record["assumptions"]))

    def test_a_recorded_launch_is_the_witness_where_it_shows_the_fault(self):
        launch = "launches: [{grid: [13], args: {x: {shape: [100]}, ids: {shape: [1]}, n: 0}}]"
        (record,) = self.records(1, self.kernel(TILE_STORE, "cdiv(len(x), 8)", more=launch))
        self.assertEqual(record["violations"][0]["launch"]["args"]["x"]["shape"], [100])
        self.assertNotIn("require", record["violations"][0]["fix"])

    def test_no_clause_is_suggested_that_recorded_contents_break(self):
        body, grid = LOADED_ID + load_at("%id"), "n"
        unread = {"values": [0] * 99 + [-1]}, {"values": [0] * 99 + [4]}, {"cells": [[99, 4]]}
        for contents in ({"values": [3] * 100}, {"cells": [[99, 3]]}, *unread):
            with self.subTest(contents):
                args = {"x": {"shape": [4]}, "ids": {"shape": [100], **contents}, "n": 1}
                dump = self.kernel(body, grid, ["n <= len(ids)"], f"launches: {[{'grid': [1], 'args': args}]}")
                fix = self.records(1, dump)[0]["violations"][0].get("fix", "")
                self.assertEqual("require" in fix, contents not in unread)

    def test_no_clause_is_suggested_that_the_others_imply(self):
        body = LOADED_ID + "  %i = muli %id, %c8 : tile<i32>\n" + load_at("%i")
        fix = self.records(1, self.kernel(body, "len(ids)"))[0]["violations"][0]["fix"]
        clauses = re.findall("`(.*?)`", fix.partition("require")[2])
        self.assertEqual(len(clauses), 2, fix)
        self.output(0, self.kernel(body, "len(ids)", clauses), "--strict")

    def test_a_pointer_has_bounds_in_a_recorded_launch_however_large(self):
        dump = self.write("k.tir", entry(TILE_STORE))
        params = "params: [x: pointer, a, b, ids: pointer, c, d, n]\ngrid: ['cdiv(n, 8)']\n"
        for count in (100, 100_000_004):
            launch = {"grid": [count // 8 + 1], "args": {"x": {"elements": count}, "n": count}}
            self.write("k.yaml", f"{params}launches: [{launch}]")
            self.assertEqual(self.records(1, dump)[0]["violations"][0]["access"]["offset"], count)
        self.write("k.yaml", params)
        self.assertTrue(self.records(0, dump)[0]["bounds_assumed"])
        self.output(3, dump, "--strict")
        self.write("k.yaml", params + "requires: [len(x) >= n]")
        self.output(1, dump)
        self.write("k.yaml", params + "requires: ['len(x) >= 8 * grid[0]']")
        self.output(0, dump, "--strict")

    def test_an_entry_of_a_table_has_the_length_that_the_contract_gives(self):
        dump = self.write("k.tir", (ROOT / "kernels/kv_blocks_transpose.tir").read_text())
        contract = (ROOT / "kernels/kv_blocks_transpose.yaml").read_text()
        self.write("k.yaml", contract)
        self.output(0, dump, "--strict")
        self.write("k.yaml", contract.replace("len(targets[b]) >= places", "len(targets[b]) + 1 >= places"))
        self.assertIn("targets", self.records(1, dump)[0]["violations"][0]["access"]["array"])

    def test_a_race_proof_does_not_believe_what_a_recorded_launch_breaks(self):
        body = f"""  %e = assume div_by<8>, %b : {I32}
  %i = divi %e, %c8 signed : {I32}
  %p = offset %x, %i : {POINTER}, {I32} -> {POINTER}
  %t = store_ptr_tko weak %p, %b : {POINTER}, {I32} -> token"""
        launch = "launches: [{grid: [4], args: {x: {shape: [4]}, ids: {shape: [1]}, n: 4}}]"
        dump = self.kernel(body, "len(x)", more=launch)
        self.assertEqual(self.records(1, dump)[0]["violations"][0]["kind"], BROKEN)
        self.assertIn("in a recorded launch", self.records(3, dump, "--checks", "races")[0]["reason"])

    def test_a_broken_inbounds_is_not_reported_as_a_race(self):
        (record,) = self.records(1, CORPUS / "labelled/tokens/inbounds_edge_b.tir")
        self.assertEqual((record["verdict"], record["violations"][0]["kind"]), ("unsafe", BROKEN))

    def test_a_proof_that_needs_an_unconfirmed_clause_is_no_pass(self):
        dump = self.kernel(TILE_STORE, "cdiv(len(x), 8)", more="unconfirmed: ['len(x) % 8 == 0']")
        (record,) = self.records(3, dump)
        self.assertRegex(record["reason"], r"safe only if `len\(x\) % 8 == 0`.*writes `x`")
        self.output(0, dump, "--checks", "races")
        self.output(1, self.kernel(TILE_STORE, "cdiv(len(x), 8)", more="unconfirmed: ['len(x) % 4 == 0']"))
        self.output(0, self.kernel(TILE_STORE, "len(x) // 8", more="unconfirmed: ['len(x) % 8 == 0']"))

    def test_recorded_contents_narrow_a_recorded_launch_on_request(self):
        store = LOADED_ID + TILE_STORE.replace("muli %b,", "muli %id,")
        for count in (3, 300):
            for last, status in ((count - 1, 0), (0, 1), (count, 1)):
                ids = {"shape": [count], "values": [*range(count - 2, -1, -1), last]}
                launch = f"launches: [{{grid: [{count}], args: {{x: {{shape: [{8 * count}]}}, ids: {ids}, n: 0}}}}]"
                self.output(1, self.kernel(store, "len(ids)", more=launch), "--launches")
                self.output(status, "k.tir", "--launches", "--recorded-contents", "--strict")

    def test_a_short_input_is_a_fault_where_the_host_passes_one(self):
        tensor = "tensor_view<?xi32, strides=[1]>"
        store = f"""
  %o = make_tensor_view %ids, shape = [%count], strides = [1] : {I32} -> {tensor}
  %q = make_partition_view %o : partition_view<tile=(8), {tensor}>
  %s = store_view_tko weak %v, %q[%b] : tile<8xi32>, partition_view<tile=(8), {tensor}>, {I32} -> token"""
        dump = self.kernel(view_load("%b") + store, "cdiv(len(ids), 8)")
        self.output(0, dump)
        for sizes, status in (("len(x) == len(ids)", 0), ("len(x) == len(ids) or len(x) == 1", 1)):
            self.kernel(view_load("%b") + store, "cdiv(len(ids), 8)", more=f"host: {{requires: ['{sizes}']}}")
            (record,) = self.records(status, dump)
            self.assertEqual([found["kind"] for found in record["violations"]], ["undefined-value"] * status)

    def test_each_alternative_of_a_traced_contract_is_judged(self):
        whole, ragged, none = "len(x) == 8 * n", "len(x) == 8 * n - 1", "n < 0"
        for cases, status in (([whole], 0), ([none, whole], 0), ([whole, none, ragged], 1), ([none, none], 2)):
            host = {"cases": [{"requires": [case]} for case in cases]}
            self.output(status, self.kernel(TILE_STORE, "n", more=f"host: {host}"), "--strict")

    def test_a_capped_grid_leaves_the_end_of_a_bare_pointer_unwritten(self):
        self.write("p.tir", SAFE)
        contract = "params: [out: pointer]\noutputs: [out]\ngrid: ['%s']\n"
        contract += "requires: [len(out) %% 64 == 0, 0 < len(out) < 2**30]\n"
        self.write("p.yaml", contract % "len(out) // 64")
        self.output(0, "p.tir")
        self.write("p.yaml", contract % "min(len(out) // 64, 264)")
        (hole,) = self.records(1, "p.tir")[0]["violations"]
        self.assertEqual((hole["kind"], hole["access"]["offset"]), ("unwritten", 264 * 64))

    def test_one_block_is_worth_a_warning_only_if_somebody_wrote_the_cause(self):
        self.write("p.tir", SAFE)
        for host, written, warnings in (("len(out) == 64", "", 0), ("len(out) >= 64", "len(out) == 64", 1)):
            traced = f"host: {{grid: ['len(out) // 64'], requires: [{host}]}}"
            self.write("p.yaml", f"params: [out: pointer]\nrequires: [{written}]\n{traced}\n")
            self.assertEqual(len(self.records(0, "p.tir")[0]["warnings"]), warnings)

    def test_a_traced_case_has_outputs_and_aliasing_of_its_own(self):
        sizes = ["len(x) == 8 * grid[0] + 1"]
        cases = [{"requires": ["n == 1"]}, {"requires": ["n == 2"]}]
        self.output(0, self.kernel(TILE_STORE, "any", sizes, f"host: {{cases: {cases}}}"))
        cases[1]["outputs"] = ["x"]
        (record,) = self.records(1, self.kernel(TILE_STORE, "any", sizes, f"host: {{cases: {cases}}}"))
        (hole,) = record["violations"]
        self.assertEqual((hole["kind"], hole["launch"]["args"]["n"]), ("unwritten", 2))

        body = LOADED_ID + TILE_STORE.replace("%p, %lane :", "%p, %lane token=%u :")
        sizes = ["len(x) == len(ids) == 8 * grid[0]"]
        unused = {"requires": ["n == 0", "grid[0] == 1"]}
        aliased = "launches: [{grid: [2], args: {x: {shape: [16]}, ids: {shape: [16], same_as: x}, n: 1}}]"
        for separate, launches, status in (([], "", 1), ([["x", "ids"]], "", 0), ([["x", "ids"]], aliased, 1)):
            host = {"in_place": [["x", "ids"]], "cases": [unused, {"requires": ["n == 1"], "separate": separate}]}
            self.output(status, self.kernel(body, "any", sizes, f"host: {host}\n{launches}"))

    def test_no_way_round_the_checks(self):
        for line in (ROOT / "tests/dumps/bounds/expected.tsv").read_text().splitlines()[1:]:
            stem, status, options, what = line.split("\t")
            with self.subTest(what):
                self.output(int(status), ROOT / f"tests/dumps/bounds/{stem}.tir", *options.split())

    def test_known_violations_do_not_use_up_the_search(self):
        def loads(array, count):
            return "\n".join(
                f"""  %k{array}{i} = constant <i32: {9000 + i}> : tile<i32>
  %is{array}{i} = cmpi equal %n, %k{array}{i}, signed : tile<i32> -> tile<i1>
  %p{array}{i} = offset %{array}, %n : tile<ptr<i32>>, tile<i32> -> tile<ptr<i32>>
  %v{array}{i}, %t{array}{i} = load_ptr_tko weak %p{array}{i}, %is{array}{i}, %zero
    : {POINTER}, tile<i1>, {I32} -> {I32}, token"""
                for i in range(count)
            )

        self.output(0, self.kernel(loads("x", 14), "1"), "--write-baseline", "known.json")
        self.output(0, "k.tir", "--baseline", "known.json")
        self.output(1, self.kernel(loads("x", 14) + "\n" + loads("ids", 1), "1"), "--baseline", "known.json")

    def test_the_library_stays_in_bounds(self):
        records = self.records(0, ROOT / "kernels", "--strict", "--checks", "races,bounds", "--timeout", "600")
        self.assertEqual([record["file"] for record in records if record["bounds_assumed"]], [])


main()
