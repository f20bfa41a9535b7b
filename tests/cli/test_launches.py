#!/usr/bin/env python3
"""Launches that run at once: what a dump alone assumes of the previous kernel, and the verdict on a pair."""

import hashlib
import json
import re

from harness import CommandTest, main, npy
from pairs import kernel

LOAD = "%v{0}, %l{0} = load_ptr_tko weak %p token=%{1} : tile<ptr<i32>> -> tile<i32>, token"
WAITS = f"""entry @waits(%p: tile<ptr<i32>>, %n: tile<i32>, %c: tile<i1>) {{
  %none = make_token : token
  %zero = constant <i32: 0> : tile<i32>
  %one = constant <i32: 1> : tile<i32>
  {LOAD.format(1, "none")}  // early
  %wait = gdc_wait_tko -> token
  {LOAD.format(2, "none")}  // early
  %join = join_tokens %none, %wait : token
  {LOAD.format(3, "join")}
  {LOAD.format(4, "l3")}
  %some, %all = if %c -> (token, token) {{
    yield %wait, %wait : token, token
  }} else {{
    yield %none, %l4 : token, token
  }}
  {LOAD.format(5, "some")}  // early
  {LOAD.format(6, "all")}
  %kept, %lost, %late = for %i in (%zero to %n, step %one) : tile<i32>
      iter_values(%a = %wait, %b = %wait, %d = %none) -> (token, token, token) {{
    {LOAD.format(7, "a")}
    {LOAD.format(8, "b")}  // early
    continue %l7, %none, %wait : token, token, token
  }}
  {LOAD.format(9, "kept")}
  {LOAD.format(10, "lost")}  // early
  {LOAD.format(11, "late")}  // early
  return
}}
"""
WAIT = (
    'tt.elementwise_inline_asm "griddepcontrol.wait; // dummy $0" '
    '{constraints = "=r", packed_element = 1 : i32, pure = false} -> i32'
)
TRITON_WAITS = f"""module {{
  tt.func public @waits(%p: !tt.ptr<i32>, %c: i1) {{
    %a = tt.load %p : !tt.ptr<i32>  // early
    scf.if %c {{
      %maybe = {WAIT}
      %b = tt.load %p : !tt.ptr<i32>
    }}
    %d = tt.load %p : !tt.ptr<i32>  // early
    %signal = {WAIT.replace("wait", "launch_dependents")}
    %e = tt.load %p : !tt.ptr<i32>  // early
    %wait = {WAIT}
    %f = tt.load %p : !tt.ptr<i32>
    tt.return
  }}
}}
"""


class DumpAlone(CommandTest):
    def test_each_access_that_may_precede_the_wait_is_listed(self):
        for name, text in (("k.tir", WAITS), ("k.ttir", TRITON_WAITS)):
            [record] = self.records(0, self.write(name, text))
            listed = re.findall(r":(\d+), which is not after gdc_wait", str(record["assumptions"]))
            marked = [str(at) for at, line in enumerate(text.splitlines(), 1) if line.endswith("// early")]
            self.assertEqual(listed, marked)

    def test_other_assembly_beside_the_wait_is_not_passed_over(self):
        self.write("k.ttir", TRITON_WAITS.replace("wait; //", "wait; trap; //"))
        self.assertEqual(self.verdicts(3, "k.ttir"), [("k.ttir", "unknown")])


CONTRACT = "params: [p, q, n]\ngrid: [n]\n"
STORE, LOAD_OWN, LOAD_NEXT = ("store", "p", 2, 0, 0), ("load", "p", 2, 0, 0), ("load", "p", 2, 0, 1)

# Block 0 counts in q, and block 1 then stores to p[n + 1].
CHOSEN_COUNTER = """entry @a(%p: tile<ptr<i32>>, %q: tile<ptr<i32>>, %r: tile<ptr<i32>>, %n: tile<i32>) {
%x, %y, %z = get_tile_block_id : tile<i32>
%zero = constant <i32: 0> : tile<i32>
%one = constant <i32: 1> : tile<i32>
%lead = cmpi equal %x, %zero, signed : tile<i32> -> tile<i1>
%w = select %lead, %q, %r : tile<i1>, tile<ptr<i32>>
%u, %t = atomic_rmw_tko relaxed device %w, add, %one : tile<ptr<i32>>, tile<i32> -> tile<i32>, token
%v, %t2 = load_ptr_tko relaxed device %q : tile<ptr<i32>> -> tile<i32>, token
%s = muli %x, %n : tile<i32>
%o = addi %s, %v : tile<i32>
%at = offset %p, %o : tile<ptr<i32>>, tile<i32> -> tile<ptr<i32>>
if %lead {
} else {
%t3 = store_ptr_tko weak %at, %one : tile<ptr<i32>>, tile<i32> -> token
}
return
}
"""


def launch(blocks, p="", q=""):
    return f"{{grid: [{blocks}], args: {{p: {{elements: 64{p}}}, q: {{elements: 64{q}}}, n: {blocks}}}}}"


def recorded(first, second, rest=""):
    return f"launches: [{{first: {first}, second: {second}{rest}}}]\n"


class Pairs(CommandTest):
    def pair(self, status, first, second, keys, contract=CONTRACT):
        for name, steps in (("a", first), ("b", second)):
            self.write(f"k/{name}.tir", steps if isinstance(steps, str) else kernel(name, steps))
            self.write(f"k/{name}.yaml", contract)
        self.write("k/x.pair", "first: a.tir\nsecond: b.tir\n" + keys)
        return self.records(status, "k/x.pair")[0]

    def test_a_race_has_both_launches_and_both_lines(self):
        keys = "order: dependent\nsame: [[p, p]]\n" + recorded(launch(2), launch(3))
        [race] = self.pair(1, [STORE], [LOAD_OWN, "wait"], keys)["races"]
        self.assertEqual((race["kind"], race["recorded"]), ("between-launches", True))
        self.assertEqual([each["grid"] for each in race["launches"]], [[2, 1, 1], [3, 1, 1]])
        events = {race[key]["launch"]: race[key] for key in ("first", "second")}
        self.assertEqual([events[side]["file"] for side in ("first", "second")], ["k/a.tir", "k/b.tir"])
        self.assertIn("store_ptr_tko", events["first"]["source"]["text"])
        self.assertIn("load_ptr_tko", events["second"]["source"]["text"])
        self.assertEqual(events["first"]["block"], events["second"]["block"])
        self.assertEqual([verdict for _, verdict in self.verdicts(1, "k")], ["race-free", "race-free", "race"])
        run = json.loads(self.output(1, "k", "--format", "sarif"))["runs"][0]
        self.assertEqual([result["ruleId"] for result in run["results"]], ["between-launches"])
        self.assertIn("between-launches", [rule["id"] for rule in run["tool"]["driver"]["rules"]])
        self.output(0, "k", "--write-baseline", "known.json")
        for shard in ("1/2", "2/2"):
            self.assertEqual(self.report(0, "k", "--baseline", "known.json", "--shard", shard)["fixed"], [])
        self.assertNotIn("x.pair", "".join(self.run_program(0, "run", "k")))

    def test_a_race_has_a_trace_that_replays(self):
        for keys in (recorded(launch(2), launch(3)), ""):
            self.pair(1, [STORE], [LOAD_OWN, "wait"], "order: dependent\nsame: [[p, p]]\n" + keys)
            [race] = self.records(1, "k/x.pair", "--counterexamples", "t")[0]["races"]
            self.assertIn("load_ptr_tko", self.read(race["page"]))
            shown = self.output(1, "replay", race["trace"])
            for words in ("the race reproduces", "between-launches", "first launch, block", "second launch, block"):
                self.assertIn(words, shown)
        self.write("k/b.yaml", CONTRACT + "requires: [n == 77]\n")
        self.assertIn("not allowed", self.output(0, "replay", race["trace"]))
        self.write("k/b.tir", kernel("b", ["wait", LOAD_OWN]))
        self.assertIn("has changed", self.refusal("replay", race["trace"]))

    def test_a_proof_has_a_certificate_that_binds_all_its_files(self):
        self.pair(0, [STORE], [LOAD_NEXT], "same: [[p, p]]\n")
        self.output(0, "k/x.pair", "--proofs", "out")
        self.assertIn("a beside b", self.output(0, "recheck", "out"))
        for name in ("k/x.pair", "k/a.tir", "k/b.yaml"):
            text = self.read(name)
            self.write(name, text + "\n")
            self.assertIn("has changed", self.refusal("recheck", "out"))
            self.write(name, text)
        saved = json.loads(self.read("out/x.certificate"))
        racy = self.write("k/b.tir", kernel("b", [LOAD_OWN]))
        saved["second"]["dump"]["sha256"] = hashlib.sha256(self.read(racy).encode()).hexdigest()
        self.write("out/x.certificate", json.dumps(saved))
        self.assertIn("rejected", self.output(3, "recheck", "out"))

    def test_the_cache_knows_both_dumps_and_both_contracts(self):
        contract, steps = CONTRACT + "requires: [n == 1]\n", [("load", "p", 0, 0, 2)]
        self.assertGreater(self.pair(0, [STORE], steps, "same: [[p, p]]\n", contract)["seconds"], 0)
        self.assertEqual(self.records(0, "k/x.pair")[0]["seconds"], 0)
        self.write("k/a.yaml", CONTRACT)
        self.records(1, "k/x.pair")
        self.pair(1, [STORE], [LOAD_OWN], "same: [[p, p]]\n", contract)

    def test_the_cache_knows_the_files_that_a_pair_names(self):
        keys = "same: [[p, p]]\n" + recorded(launch(2, q=", file: q.npy"), launch(2))
        self.write("k/q.npy", npy([0] * 64))
        self.pair(0, [STORE], [LOAD_NEXT], keys)
        self.assertEqual(self.records(0, "k/x.pair")[0]["seconds"], 0)
        self.write("k/q.npy", "not an array")
        self.assertIn("q.npy", self.records(2, "k/x.pair")[0]["reason"])

    def test_a_seal_covers_no_kernel_of_a_pair_that_is_not_proved(self):
        def sealed(status):
            self.output(status, "seal", "k")
            return {each["kernel"]: each["verdict"] for each in json.loads(self.read("k/seal.json"))["kernels"]}

        self.write("k/c.tir", kernel("c", [STORE]))
        self.write("k/c.yaml", CONTRACT)
        self.pair(0, [STORE], [LOAD_NEXT], "same: [[p, p]]\n")
        self.assertEqual(set(sealed(0).values()), {"race-free"})
        self.pair(1, [STORE], [LOAD_OWN], "same: [[p, p]]\n")
        self.assertEqual(sealed(1), {"a": "race", "b": "race", "c": "race-free"})
        self.output(0, "print", "--bytecode", "-o", "k/a.tileirbc", "k/a.tir")
        self.write("k/copy.tir", "// again\n" + self.read("k/b.tir"))
        self.write("k/copy.yaml", CONTRACT)
        self.assertEqual(sealed(1), {"a": "race", "b": "race", "c": "race-free"})
        earlier = self.read("k/seal.json")
        self.write("k/0.tir", "")
        with open("/dev/full", "w") as full:
            self.refusal("seal", "-j1", "k", stdout=full)
        self.assertEqual(self.read("k/seal.json"), earlier)
        self.write("k/x.pair", "[")
        self.assertEqual(set(sealed(2).values()), {"error"})

    def test_the_wait_orders_only_a_dependent_launch(self):
        self.pair(0, [STORE], [LOAD_NEXT, "wait", LOAD_OWN], "order: dependent\nsame: [[p, p]]\n")
        self.pair(1, [STORE], [LOAD_NEXT, "wait", LOAD_OWN], "order: none\nsame: [[p, p]]\n")

    def test_a_race_at_no_recorded_launch_is_unknown_until_a_clause_excludes_it(self):
        """The second stores from element n on."""
        keys = "same: [[p, p]]\n" + recorded(launch(2), launch(2))
        halves = [("store", "p", 1, 0, 0)], [("store", "p", 1, 1, 0)]
        self.assertIn("at none that was recorded", self.pair(3, *halves, keys)["reason"])
        self.pair(0, *halves, keys + 'requires: ["first.grid[0] <= second.n"]\n')
        self.assertIn("does not hold", self.pair(2, *halves, keys + "requires: [first.n < second.n]\n")["reason"])
        self.assertIn("first.grid", self.pair(2, *halves, keys + 'requires: ["grid[0] == 1"]\n')["reason"])

    def test_a_race_that_rests_on_what_was_not_seen_is_unknown(self):
        scatter, keys = [("index", "q", 1, 0, 0), STORE], "same: [[p, p]]\n"
        unknown, zeros = launch(1), launch(1, q=", cells: [[0, 0]]")
        record = self.pair(3, scatter, scatter, keys + recorded(unknown, unknown))
        self.assertRegex(record["reason"], "made-up contents|none that was recorded")
        self.pair(1, scatter, scatter, keys + recorded(zeros, zeros))
        record = self.pair(3, scatter, scatter, keys + "unseen: a spell\n" + recorded(zeros, zeros))
        self.assertIn("a spell", record["reason"])

    def test_explored_specialisations_may_never_run_at_once(self):
        keys = "same: [[p, p]]\nexplored: true\n"
        self.pair(0, [STORE], [LOAD_NEXT], keys)
        self.assertIn("a test that launches them", self.pair(3, [STORE], [LOAD_OWN], keys)["reason"])
        never = "requires: [first.n < second.n < first.n]\n"
        self.pair(0, [STORE], [LOAD_OWN], keys + never)
        self.assertIn("no launch", self.pair(2, [STORE], [LOAD_OWN], "same: [[p, p]]\n" + never)["reason"])

    def test_atomics_may_meet_only_if_neither_kernel_looks(self):
        add, ticket = [("add", "p", 0, 0, 0)], [("ticket", "p", 0, 0, 0), ("store", "q", 0, 0, 0)]
        self.pair(0, add, add, "same: [[p, p]]\n")
        self.pair(3, add, ticket, "same: [[p, p]]\n")

    def test_a_load_may_see_what_another_block_of_its_own_launch_stored(self):
        """Only a block that reads its neighbour's 1 in `q` stores to p[1]."""
        follow, peek = ("index", "q", 1, 0, 1), [("load", "p", 0, 0, 1)]
        contract = CONTRACT + 'requires: [zeroed(q), "n < 99"]\n'
        self.pair(0, [follow, ("store", "p", 0, 0, 0)], peek, "same: [[p, p]]\n", contract)
        mark = [follow, ("add", "q", 1, 0, 0), ("store", "p", 0, 0, 0)]
        self.pair(3, mark, peek, "same: [[p, p]]\n", contract)

    def test_a_load_may_see_what_another_block_stored_after_its_wait(self):
        early = [("index", "q", 0, 0, 0), ("load", "p", 0, 0, 0), "wait", ("add", "q", 0, 0, 0)]
        contract = CONTRACT + 'requires: [zeroed(q), "1 <= len(q)"]\n'
        keys, first = "order: dependent\nsame: [[p, p]]\n", [("store", "p", 0, 0, 1)]
        self.pair(0, first, early[:-1], keys, contract)
        self.pair(3, first, early, keys, contract)

    def test_a_proof_for_each_block_id_keeps_the_writes_of_the_others(self):
        self.write("k/c.yaml", "params: [p, q, r, n]\ngrid: [2]\nrequires: [zeroed(q), 4 <= n <= 99, len(q) == 1]\n")
        self.write("k/c.tir", CHOSEN_COUNTER)
        self.write("k/d.tir", kernel("d", [("load", "p", 0, 1, 1)]))
        self.write("k/d.yaml", "params: [p, q, n]\ngrid: [1]\n")
        self.write("k/x.pair", "first: c.tir\nsecond: d.tir\nsame: [[p, p]]\nrequires: [first.n == second.n]\n")
        self.assertEqual(self.verdicts(3, "k/x.pair"), [("k/x.pair", "unknown")])

    def test_a_write_that_leaves_its_slice_may_change_a_load(self):
        """With q just after r, block 0 counts in q[0]."""
        contract = "params: [p, q, r, n]\ngrid: [2]\nslices: [[q, r]]\n"
        self.write("k/c.yaml", contract + "requires: [zeroed(q), 4 <= n <= 99, len(q) == 1, len(r) == 1]\n")
        beyond = "%end = offset %r, %one : tile<ptr<i32>>, tile<i32> -> tile<ptr<i32>>\n%w = select %lead, %end"
        self.write("k/c.tir", CHOSEN_COUNTER.replace("%w = select %lead, %q", beyond))
        self.write("k/d.tir", kernel("d", [("load", "p", 0, 1, 1)]))
        self.write("k/d.yaml", "params: [p, q, n]\ngrid: [1]\n")
        self.write("k/x.pair", "first: c.tir\nsecond: d.tir\nsame: [[p, p]]\nrequires: [first.n == second.n]\n")
        self.assertEqual(self.verdicts(3, "k/x.pair", "--checks", "races"), [("k/x.pair", "unknown")])

    def test_an_access_below_the_wait_that_lacks_its_token_races(self):
        keys, second = "order: dependent\nsame: [[p, p]]\n", kernel("b", ["wait", LOAD_OWN])
        self.pair(0, [STORE], second, keys)
        self.pair(1, [STORE], second.replace("token=%t0", "token=%start"), keys)

    def test_arrays_that_overlap_are_replayed_at_their_offset(self):
        for status, offset in ((1, 8), (3, 4)):
            keys = "overlap: [[p, p]]\n" + recorded(launch(2), launch(2), f", offsets: [{offset}]")
            self.pair(status, [STORE], [STORE], keys)

    def test_what_cannot_be_composed_is_unknown(self):
        lock = kernel("b", [LOAD_NEXT]).replace("  return", "  %g = get_global @g : tile<ptr<i32>>\n  return")
        record = self.pair(3, [STORE], "global @g <i32: 0> : tile<1xi32>\n" + lock, "same: [[p, p]]\n")
        self.assertIn("global", record["reason"])

    def test_bad_files(self):
        for keys, message in (
            ("", "what is shared"),
            ("same: [[p, r]]\n", "no parameter is named `r`"),
            ("same: [p, p]\n", "an argument of each launch"),
            ("same: [[p, p]]\norder: later\n", "`dependent` or `none`"),
            ("overlap: [[p, p]]\n" + recorded(launch(1), launch(1)), "`offsets`"),
            ("same: [[p, p]]\n" + recorded(launch(1), launch(1).replace("n: 1", "n: 2")), "grid"),
            ("same: [[p, p]]\n" + recorded(launch(1), launch(1, ", vaules: [1]")), "did you mean `values`"),
            ("same: [[p, p]]\n" + recorded(launch(1), "{grid: [1], args: {n: 1}}"), "does not give `p`"),
        ):
            self.assertIn(message, self.pair(2, [STORE], [STORE], keys)["reason"])
        (self.folder / "k/b.tir").unlink()
        self.assertIn("there is no dump", self.refusal("k/x.pair"))


main()
