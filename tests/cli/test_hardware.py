#!/usr/bin/env python3
"""The `hardware` group of checks. docs/assembler.md has the runs on a GPU that the expectations come from."""

import re

from harness import CORPUS, ROOT, CommandTest, main

I32, POINTER = "tile<i32>", "tile<ptr<i32>>"
MATRIX = "tensor_view<?x?xi32, strides=[?,1]>"


def rows_kernel(rows=1, row_axis="y", column_axis="x"):
    view = f"partition_view<tile=({rows}x64), {MATRIX}>"
    return f"""entry @rows(%out: {POINTER}, %m: {I32}, %n: {I32}, %pitch: {I32}, %unit: {I32}) {{
  %x, %y, %z = get_tile_block_id : {I32}
  %v = make_tensor_view %out, shape = [%m, %n], strides = [%pitch, 1] : {I32} -> {MATRIX}
  %w = make_partition_view %v : {view}
  %c = constant <i32: 7> : tile<{rows}x64xi32>
  %t = store_view_tko weak %c, %w[%{row_axis}, %{column_axis}] : tile<{rows}x64xi32>, {view}, {I32} -> token
  return
}}
"""


def counter_kernel(use, read=f"load_ptr_tko relaxed device %count : {POINTER}", raises=True):
    """Reads a counter that other blocks raise into %seen. `use` may store to %own."""
    add = f"%old, %added = atomic_rmw_tko relaxed device %count, add, %one : {POINTER}, {I32} -> {I32}, token"
    return f"""entry @count(%count: {POINTER}, %out: {POINTER}) {{
  %x, %y, %z = get_tile_block_id : {I32}
  %zero = constant <i32: 0> : {I32}
  %one = constant <i32: 1> : {I32}
  %own = offset %out, %x : {POINTER}, {I32} -> {POINTER}
  {add if raises else ""}
  %seen, %read = {read} -> {I32}, token
  {use}
  return
}}
"""


def store(value):
    return f"%stored = store_ptr_tko weak %own, %{value} : {POINTER}, {I32} -> token"


BRANCH = f"%is = cmpi equal %seen, %one, signed : {I32} -> tile<i1>\nif %is {{\n{store('one')}\n}}"
SPREAD = f"""%cell = reshape %seen : {I32} -> tile<1xi32>
  %row = broadcast %cell : tile<1xi32> -> tile<128xi32>
  %part = extract %row[%zero] : tile<128xi32> -> tile<1xi32>
  %back = reshape %part : tile<1xi32> -> {I32}
  {store("back")}"""
TRIPS = f"for %i in (%zero to %seen, step %one) : {I32} {{\n}}"
CARRIED = f"""%last = for %i in (%zero to %one, step %one) : {I32} iter_values(%a = %zero) -> ({I32}) {{
    continue %seen : {I32}
  }}
  {BRANCH.replace("%seen", "%last")}"""

ROW = "partition_view<tile=(64), tensor_view<64xi32, strides=[1]>>"
NO_TMA = "optimization_hints = <sm_90 = {allow_tma = false}>"


def read_back_kernel(first=NO_TMA, write="", second=NO_TMA, alignment=16):
    """Loads a row, stores it, loads it again and sums it up. The arguments are the three accesses' hints."""
    return f"""entry @again(%base: {POINTER}) {{
  %p = assume div_by<{alignment}>, %base : {POINTER}
  %zero = constant <i32: 0> : {I32}
  %v = make_tensor_view %p, shape = [64], strides = [1] : tensor_view<64xi32, strides=[1]>
  %w = make_partition_view %v : {ROW}
  %old, %a = load_view_tko weak %w[%zero] {first} : {ROW}, {I32} -> tile<64xi32>, token
  %b = store_view_tko weak %old, %w[%zero] token = %a {write} : tile<64xi32>, {ROW}, {I32} -> token
  %new, %c = load_view_tko weak %w[%zero] token = %b {second} : {ROW}, {I32} -> tile<64xi32>, token
  %sum = reduce %new dim=0 identities=[0 : i32] : tile<64xi32> -> {I32}
  (%l: {I32}, %r: {I32}) {{
    %s = addi %l, %r : {I32}
    yield %s : {I32}
  }}
  return
}}
"""


def group_barrier(size):
    return f"""entry @meet(%count: {POINTER}) {{
  %x, %y, %z = get_tile_block_id : {I32}
  %zero = constant <i32: 0> : {I32}
  %one = constant <i32: 1> : {I32}
  %size = constant <i32: {size}> : {I32}
  %group = divi %x, %size signed : {I32}
  %p = offset %count, %group : {POINTER}, {I32} -> {POINTER}
  %old, %t = atomic_rmw_tko relaxed device %p, add, %one : {POINTER}, {I32} -> {I32}, token
  loop {{
    %seen, %u = atomic_rmw_tko relaxed device %p, add, %zero token=%t : {POINTER}, {I32} -> {I32}, token
    %all = cmpi equal %seen, %size, signed : {I32} -> tile<i1>
    if %all {{
      break
    }}
  }}
  return
}}
"""


def polling_with_an_add(text):
    text = re.sub(
        r"load_ptr_tko (acquire|relaxed) device (%\w+)( token=%\w+)? : tile<ptr<i32>>",
        rf"atomic_rmw_tko \1 device \2, add, %nought\3 : {POINTER}, {I32}",
        text,
    )
    return text.replace("{\n", f"{{\n  %nought = constant <i32: 0> : {I32}\n", 1)


class Hardware(CommandTest):
    def judge(self, status, text, contract, checks="hardware"):
        self.write("k.yaml", contract)
        return self.records(status, "--checks", checks, self.write("k.tir", text))[0]

    def assumed(self, record, words):
        return [each["text"] for each in record["assumptions"] if words in each["text"]]

    def protocol(self, status, name, edit=polling_with_an_add, more=""):
        (stem,) = CORPUS.glob(f"protocols/*/{name}.tir")
        contract = stem.with_suffix(".yaml").read_text().replace("requires:\n", f"requires:\n{more}")
        return self.judge(status, edit(stem.with_suffix(".tir").read_text()), contract)

    def test_rows_on_a_short_axis_are_a_violation(self):
        for rows, axis, grid in [
            (1, "y", '"out.shape[0]"'),
            (1, "z", '1, "out.shape[0]"'),
            (16, "y", '"cdiv(out.shape[0], 16)"'),
        ]:
            contract = f'params: [out: array(2)]\ngrid: ["cdiv(out.shape[1], 64)", {grid}]\n'
            record = self.judge(1, rows_kernel(rows, axis), contract)
            (violation,) = record["violations"]
            self.assertEqual((record["verdict"], violation["kind"]), ("unsafe", "launch-limit"))
            self.assertEqual(violation["launch"]["grid"]["xyz".index(axis)], 65536)
            self.judge(0, rows_kernel(rows, axis), contract, "races")
            bounded = self.judge(0, rows_kernel(rows, axis), contract + 'requires: ["out.shape[0] <= 65535"]\n')
            self.assertEqual(self.assumed(bounded, "driver"), [])

    def test_a_limit_at_an_absurd_size_is_only_listed(self):
        for text, grid in [
            (rows_kernel(1, "x", "y"), '"out.shape[0]", "cdiv(out.shape[1], 64)"'),
            (rows_kernel(64), '"cdiv(out.shape[1], 64)", "cdiv(out.shape[0], 64)"'),
            (rows_kernel(), "any, any"),
        ]:
            record = self.judge(0, text, f"params: [out: array(2)]\ngrid: [{grid}]\n")
            self.assertEqual(self.assumed(record, "driver"), ["grid[1] <= 65535, or the driver refuses the launch"])

    def test_a_recorded_grid_past_the_limit_is_a_violation(self):
        contract = (
            "params: [out: array(2)]\ngrid: [any, any]\nlaunches: [{grid: [1, %d], args: {out: {shape: [4, 4]}}}]"
        )
        self.judge(0, rows_kernel(), contract % 65535)
        self.assertEqual(self.judge(1, rows_kernel(), contract % 65536)["violations"][0]["kind"], "launch-limit")

    def test_a_grid_that_is_always_past_the_limit_is_a_violation(self):
        record = self.judge(1, rows_kernel(), "params: [out: array(2)]\ngrid: [1, 70000]\n")
        self.assertEqual(record["violations"][0]["launch"]["grid"], [1, 70000, 1])

    def test_the_trace_of_a_refused_launch_replays(self):
        self.output(1, "--counterexamples", "t", ROOT / "counterexamples/embedding_lookup_tokens_on_axis_1.tir")
        (trace,) = [name for name in self.files("t") if name.endswith(".json")]
        self.assertIn("the driver refuses", self.output(1, "replay", f"t/{trace}"))

    def test_an_atomic_load_that_threads_must_agree_on_is_unknown(self):
        contract, add = "grid: [any]\n", f"atomic_rmw_tko relaxed device %count, add, %zero : {POINTER}, {I32}"
        for use in (BRANCH, SPREAD, TRIPS, CARRIED):
            record = self.judge(3, counter_kernel(use), contract)
            self.assertIn("miscompiles the atomic load", record["reason"])
            self.assertIn("atomic add of 0", record["advice"])
            self.judge(0, counter_kernel(use), contract, "races")
            self.judge(0, counter_kernel(use, add), contract)
            self.judge(0, counter_kernel(use, raises=False), contract)
            self.judge(0, counter_kernel(use), "grid: [1]\n")
        self.judge(0, counter_kernel(store("seen")), contract)
        self.assertIn("miscompiles", self.protocol(3, "semaphore", edit=str)["reason"])

    def test_reading_back_what_tma_may_have_written_is_unknown(self):
        record = self.judge(3, read_back_kernel(), "grid: [1]\n")
        self.assertIn("L1 cache", record["reason"])
        for mended in ({"write": NO_TMA}, {"first": ""}, {"second": ""}, {"alignment": 4}):
            self.judge(0, read_back_kernel(**mended), "grid: [1]\n")

    def test_locks_and_tickets_need_nothing_of_the_gpu(self):
        for name in ("lock", "lock_owner", "lock_polite", "ticket_lock_add", "look_back_drawn", "once", "queue"):
            self.assertEqual(self.assumed(self.protocol(0, name), "for the wait"), [], name)

    def test_a_wait_for_lower_ids_needs_dispatch_in_order(self):
        for name in ("chain", "look_back", "semaphore", "semaphore_at_least", "semaphore_by_cas"):
            self.assertEqual(len(self.assumed(self.protocol(0, name), "axis 0 fastest, for the wait")), 1, name)

    def test_a_wait_for_later_blocks_needs_a_bounded_grid(self):
        for name in ("barrier", "barrier_leader", "barrier_loop", "semaphore_downwards"):
            self.assertIn("hangs if the grid is larger", self.protocol(3, name)["reason"], name)
        bounded = self.protocol(0, "barrier", more="  - grid[0] <= 132\n")
        self.assertEqual(len(self.assumed(bounded, "all blocks at once, up to 132")), 1)

    def test_every_way_to_poll_is_a_wait(self):
        poll = "atomic_rmw_tko relaxed device %p, add, %zero"
        for other in (
            poll.replace("add", "or"),
            poll.replace("add", "max"),
            poll.replace("add", "umax"),
            "atomic_cas_tko relaxed device %p, %size, %size",
            "atomic_cas_tko relaxed device %p, %zero, %zero",
        ):
            self.assertIn("hangs", self.judge(3, group_barrier(4096).replace(poll, other), "grid: [any]\n")["reason"])

    def test_a_few_waiting_blocks_need_little_room(self):
        self.assertEqual(len(self.assumed(self.protocol(0, "gather"), "two blocks at once")), 1)
        self.assertEqual(len(self.assumed(self.judge(0, group_barrier(4), "grid: [any]\n"), "16 run at once")), 1)
        self.judge(3, group_barrier(4096), "grid: [any]\n")


if __name__ == "__main__":
    main()
