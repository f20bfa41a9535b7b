#!/usr/bin/env python3
"""Calls into tile libraries, and multicast memory. Each proved kernel has racy twins."""

from pathlib import Path

from harness import PROGRAM, CommandTest, kernel, main, npy

TILE, POINTERS = "tile<8xi32>", "tile<8xptr<i32>>"
MULTICAST = "tensor_view<?xi32, strides=[1], #cuda_tile.ptr_attr<multicast>>"
SHARED, PLAIN = (f"partition_view<tile=(8), {view}>" for view in (MULTICAST, "tensor_view<?xi32, strides=[1]>"))
POINTER_CONTRACT = """params: [a, b]
grid: [any]
requires: ["grid[0] <= 1000", "len(a) == 8 * grid[0]", "len(b) == 8 * grid[0]"]
"""
OWN_TILE = "{operand: 0, effect: write, offset: '8 * block[0]', shape: [8]}"


def pointers(name, base, offsets):
    return f"""%{name}1 = reshape {base} : tile<ptr<i32>> -> tile<1xptr<i32>>
  %{name}8 = broadcast %{name}1 : tile<1xptr<i32>> -> {POINTERS}
  %{name} = offset %{name}8, {offsets} : {POINTERS}, {TILE} -> {POINTERS}"""


def caller(*body):
    """`%own_a` and `%own_b` are the block's eight elements, and `%common` the first eight of `b`."""
    lines = "\n  ".join(body)
    return f"""entry @k(%a: tile<ptr<i32>>, %b: tile<ptr<i32>>) {{
  %x, %y, %z = get_tile_block_id : tile<i32>
  %eight = constant <i32: 8> : tile<i32>
  %start = muli %x, %eight : tile<i32>
  %one = reshape %start : tile<i32> -> tile<1xi32>
  %starts = broadcast %one : tile<1xi32> -> {TILE}
  %lane = iota : {TILE}
  %index = addi %starts, %lane : {TILE}
  {pointers("own_a", "%a", "%index")}
  {pointers("own_b", "%b", "%index")}
  {pointers("common", "%b", "%lane")}
  %none = make_token : token
  {lines}
  return
}}
"""


def store(name, target, value="%lane", token="%none"):
    return f"%{name} = store_ptr_tko weak {target}, {value} token={token} : {POINTERS}, {TILE} -> token"


def load(name, target, token="%none"):
    return f"%{name}, %{name}_read = load_ptr_tko weak {target} token={token} : {POINTERS} -> {TILE}, token"


def on_tiles(token="%none", value="%lane"):
    return f'%r, %called = preview$call @f<[8, "x", i32]>({value}, {token}) : ({TILE}, token) -> ({TILE}, token)'


def with_pointer(pointer="%a", token="%none", name="put"):
    return f"%{name} = preview$call @put<[8]>({token}, {pointer}, %start) : (token, tile<ptr<i32>>, tile<i32>) -> token"


def branch(*body):
    """On what a function returns."""
    lines = "\n".join(body)
    return f"%c = preview$call @g(%x) : (tile<i32>) -> tile<i1>\n  if %c {{\n{lines}\n}}"


class LibraryTest(CommandTest):
    def judge(self, status, text, contract, *options):
        self.write("k.yaml", contract)
        return self.records(status, self.write("k.tir", text), *options)[0]

    def race(self, text, contract):
        record = self.judge(1, text, contract)
        self.assertEqual(record["verdict"], "race")
        return record["races"][0]

    def assumptions(self, text, contract):
        return {each["text"]: each["source"] for each in self.judge(0, text, contract, "--strict")["assumptions"]}


class Calls(LibraryTest):
    def test_a_call_on_tiles_touches_nothing_and_hands_its_token_on(self):
        text = caller(load("v", "%own_a"), on_tiles("%v_read", "%v"), store("s", "%own_a", "%r", "%called"))
        self.assertEqual(
            self.assumptions(text, POINTER_CONTRACT)["the library function `f` touches no memory"], "default"
        )
        twin = caller(load("v", "%own_a"), on_tiles("%none", "%v"), store("s", "%own_a", "%r", "%called"))
        race = self.race(twin, POINTER_CONTRACT)
        self.assertEqual((race["kind"], race["data_dependent"]), ("within-block", False))

    def test_each_of_several_tokens_stays_in_its_place(self):
        def second_store_after(token, second_operand="%none"):
            call = f"%t0, %t1, %r = preview$call @f(%s, {second_operand}, %lane) : (token, token, {TILE}) -> "
            return caller(store("s", "%own_a"), call + f"(token, token, {TILE})", store("u", "%own_a", "%r", token))

        self.judge(0, second_store_after("%t0"), POINTER_CONTRACT)
        self.judge(0, second_store_after("%t1", "%s"), POINTER_CONTRACT)
        self.judge(3, second_store_after("%t1"), POINTER_CONTRACT)
        self.race(second_store_after("%none"), POINTER_CONTRACT)

    def test_no_proof_and_no_alarm_rests_on_a_result(self):
        scatter = [on_tiles(), pointers("p", "%b", "%r"), store("s", "%p")]
        read_back = [on_tiles(), store("s", "%own_a", "%r"), load("v", "%own_a", "%s"), pointers("p", "%b", "%v")]
        for body in (scatter, [*read_back, store("u", "%p")], [branch(store("s", "%common"))]):
            self.assertEqual(self.judge(3, caller(*body), POINTER_CONTRACT)["verdict"], "unknown")
        promise = f"%q = assume bounded<1, ?>, %r : {TILE}"
        self.judge(0, caller(on_tiles(), promise, store("s", "%own_a", "%q")), POINTER_CONTRACT)
        self.judge(0, caller(branch(store("s", "%own_a"))), POINTER_CONTRACT + "outputs: [a]\n")

    def test_a_race_beside_what_a_result_steers_is_found(self):
        gather = [on_tiles(), pointers("p", "%a", "%r"), load("v", "%p")]
        for body in (gather, [branch(store("u", "%own_a"))]):
            self.assertEqual(
                self.race(caller(*body, store("s", "%common")), POINTER_CONTRACT)["kind"], "between-blocks"
            )
        self.race(caller(store("s", "%common"), branch("return")), POINTER_CONTRACT)
        self.judge(3, caller(branch("return"), store("s", "%common")), POINTER_CONTRACT)

    def test_a_pointer_needs_a_footprint(self):
        record = self.judge(3, caller(with_pointer()), POINTER_CONTRACT + "outputs: [a]\n")
        self.assertIn("calls: {put: [{operand: 0, effect: write", record["advice"])
        as_integer = ["%i = ptr_to_int %a : tile<ptr<i32>> -> tile<i64>", "preview$call @f(%i) : (tile<i64>) -> ()"]
        self.assertIn("calls: {f: []}", self.judge(3, caller(*as_integer), POINTER_CONTRACT)["advice"])
        self.judge(0, caller(with_pointer()), POINTER_CONTRACT + "calls: {put: []}")

    def test_an_address_is_one_however_it_travels(self):
        made = ["%i = ptr_to_int %a : tile<ptr<i32>> -> tile<i64>", "%o = constant <i64: 0> : tile<i64>"]
        branched = "%j = if %c -> (tile<i64>) {\nyield %i : tile<i64>\n} else {\nyield %o : tile<i64>\n}"
        for way, width in (
            ("%c = constant <i1: 1> : tile<i1>\n" + branched, 64),
            ("%j = loop : tile<i64> {\nbreak %i : tile<i64>\n}", 64),
            ("%j = trunci %i : tile<i64> -> tile<i32>", 32),
        ):
            with self.subTest(way):
                self.judge(3, caller(*made, way, f"preview$call @f(%j) : (tile<i{width}>) -> ()"), POINTER_CONTRACT)

    def test_an_unstated_call_hides_only_the_races_that_it_could_order(self):
        self.race(caller(with_pointer(), store("s", "%common", token="%put")), POINTER_CONTRACT)
        self.race(caller(store("s", "%common"), with_pointer(token="%s")), POINTER_CONTRACT)
        locked = [with_pointer(), store("s", "%common", token="%put"), with_pointer(token="%s", name="unlock")]
        barrier = [store("s", "%own_b"), with_pointer(token="%s"), load("v", "%common", "%put")]
        filled = [with_pointer(), load("v", "%own_a", "%put"), pointers("p", "%b", "%v"), store("s", "%p")]
        for body in (locked, barrier, filled):
            self.judge(3, caller(*body), POINTER_CONTRACT)
        self.judge(3, caller(with_pointer(), store("s", "%own_b")), "")
        accepted = POINTER_CONTRACT + "accept: [{array: b, reason: x}]"
        self.assertIn("put", self.judge(3, caller(with_pointer(), store("s", "%common")), accepted)["reason"])

    def test_a_baselined_race_does_not_excuse_a_new_unstated_call(self):
        self.race(caller(store("s", "%common")), POINTER_CONTRACT)
        self.start("k.tir", "--write-baseline", "baseline.json").communicate()
        self.output(0, "k.tir", "--baseline", "baseline.json")
        text = caller(store("s", "%common"), with_pointer())
        self.assertIn("put", self.judge(3, text, POINTER_CONTRACT, "--baseline", "baseline.json")["reason"])

    def test_a_function_may_give_an_address_or_combine_a_reduction(self):
        made = f"%p = preview$call @f() : () -> {POINTERS}"
        self.judge(3, caller(made, store("s", "%p")), POINTER_CONTRACT)
        view = "partition_view<tile=(8), tensor_view<8xi32, strides=[1]>>"
        through = f"%s = store_view_tko weak %lane, %w[%x] : {TILE}, {view}, tile<i32> -> token"
        self.judge(3, caller(f"%w = preview$call @f() : () -> {view}", through), POINTER_CONTRACT)
        fold = f"""%r = scan %lane dim=0 reverse=false identities=[0 : i32] : {TILE} -> {TILE}
        (%u: tile<i32>, %v: tile<i32>) {{
          %w = preview$call @f(%u, %v) : (tile<i32>, tile<i32>) -> tile<i32>
          yield %w : tile<i32>
        }}"""
        self.judge(0, caller(fold, store("s", "%own_a", "%r")), POINTER_CONTRACT)
        self.judge(3, caller(fold, pointers("p", "%b", "%r"), store("s", "%p")), POINTER_CONTRACT)
        self.race(caller(fold, store("s", "%common", "%r")), POINTER_CONTRACT)

    def test_a_footprint_takes_part_in_races_and_bounds(self):
        def stating(*footprints):
            return POINTER_CONTRACT + f"outputs: [a]\ncalls: {{put: [{', '.join(footprints)}]}}"

        text = caller(with_pointer(), load("v", "%own_a", "%put"))
        claim = "the library function `put` touches only what `calls` states"
        self.assertEqual(self.assumptions(text, stating(OWN_TILE))[claim], "contract")
        rows = "{operand: 0, effect: write, offset: 'operand[1]', shape: [2, 'constant[0] // 2'], stride: [1, 2]}"
        self.judge(0, text, stating(rows, OWN_TILE.replace("write", "read")), "--strict")
        race = self.race(text, stating(OWN_TILE.replace("8 *", "7 *")))
        self.assertEqual((race["kind"], race["first"]["array"]), ("between-blocks", "a"))
        self.assertEqual(
            self.race(caller(with_pointer(), load("v", "%own_a")), stating(OWN_TILE))["kind"], "within-block"
        )
        beyond = self.judge(1, caller(with_pointer()), stating(OWN_TILE.replace("[0]'", "[0] + 1'")))
        self.assertIn("out-of-bounds", [violation["kind"] for violation in beyond["violations"]])
        reads = POINTER_CONTRACT + "calls: {put: [{operand: 0, effect: read, shape: [8]}]}"
        self.judge(0, caller(with_pointer(), store("s", "%own_b")), reads)
        self.race(caller(with_pointer(), store("s", "%own_a", token="%put")), reads)

    def test_a_wrong_footprint_is_an_error(self):
        for footprint, words in [
            (OWN_TILE.replace("operand: 0", "operand: 1"), "no pointer"),
            (OWN_TILE.replace("write", "writes"), "`read` or `write`"),
            (OWN_TILE.replace("block[0]", "len(a)"), "a footprint takes only"),
            (OWN_TILE.replace("[8]", "[8], stride: [1, 2]"), "a stride for each"),
            ("{operand: 0, effect: read}", "needs"),
        ]:
            contract = POINTER_CONTRACT + f"calls: {{put: [{footprint}]}}"
            self.assertIn(words, self.judge(2, caller(with_pointer()), contract)["reason"])

    def test_a_proof_can_be_checked_again_and_a_race_replayed(self):
        contract = POINTER_CONTRACT + f"calls: {{put: [{OWN_TILE}]}}"
        self.judge(0, caller(with_pointer(), on_tiles()), contract, "--proofs", "proofs")
        self.output(0, "recheck", "proofs")
        self.judge(1, caller(with_pointer(), store("s", "%common")), POINTER_CONTRACT, "--counterexamples", "traces")
        self.output(1, "replay", *(self.folder / "traces").glob("*.race1.json"))

    def test_bytecode_keeps_a_call(self):
        self.output(0, "print", "--bytecode", "-o", "k.tileirbc", self.write("k.tir", caller(on_tiles())))
        self.assertIn('preview$call @f<[8, "x", i32]>(', self.output(0, "print", "k.tileirbc"))

    def test_confirm_links_the_library_and_counts_what_it_skips(self):
        self.write("tileiras", '#!/bin/sh\n[ "$1" = --version ] || { echo "$@" > words; printf sm_90 > "$3"; }\n')
        (self.folder / "tileiras").chmod(0o755)
        self.environment.pop("CUDA_VISIBLE_DEVICES", None)
        self.environment["LD_LIBRARY_PATH"] = str(Path(PROGRAM).parent / "tests/stand-in")
        call = "%new = preview$call @twice(%lane) : (tile<64xi32>) -> tile<64xi32>"
        self.write("k.tir", kernel().replace("%new = addi %lane, %lane : tile<64xi32>", call))

        def confirm(status, expected=None, *options):
            more = f", expect: {self.write('out.npy', npy(expected))}" if expected else ""
            self.write("k.yaml", f"params: [out]\nlaunches: [{{grid: [2], args: {{out: {{elements: 128{more}}}}}}}]")
            return self.records(status, "confirm", "--tileiras", "./tileiras", "k.tir", *options)[0]["gpu"]

        self.assertIn("no library for `twice`", confirm(5)["text"])
        self.assertIn("`expect`", confirm(3, None, "--tilelib", self.write("k.tilelib", ""))["text"])
        elements = confirm(0, [2 * (i % 64) for i in range(128)])["elements"]
        self.assertEqual((elements["library"], elements["exact"]), (128, 128))
        self.assertIn("--preview=simt -l k.tilelib", self.read("words"))
        self.assertIn("out[1]", confirm(4, [0, 1] + [2 * (i % 64) for i in range(2, 128)])["text"])


def multicaster(*body):
    """`%all` is a view of multicast memory, and `%own` one of ordinary memory."""
    lines = "\n  ".join(body)
    return f"""entry @k(%p: tile<ptr<i32, <multicast>>>, %q: tile<ptr<i32>>, %n: tile<i32>) {{
  %x, %y, %z = get_tile_block_id : tile<i32>
  %zero = constant <i32: 0> : tile<i32>
  %two = constant <i32: 2> : tile<i32>
  %half = divi %x, %two signed : tile<i32>
  %lane = iota : {TILE}
  %tp = make_tensor_view %p, shape = [%n], strides = [1] : tile<ptr<i32, <multicast>>>, tile<i32> -> {MULTICAST}
  %all = make_partition_view %tp : {SHARED}
  %tq = make_tensor_view %q, shape = [%n], strides = [1] : tile<i32> -> tensor_view<?xi32, strides=[1]>
  %own = make_partition_view %tq : {PLAIN}
  %none = make_token : token
  {lines}
  return
}}
"""


def multicast(kind, order, index="%x", token="%none", name="m"):
    return (
        f"%{name} = multimem_{kind}_view_tko {order} %all, %lane[{index}] token = {token}"
        f" : {SHARED}, {TILE}, tile<i32>, token -> token"
    )


def load_reduce(index="%x", token="%none"):
    return (
        f"%sum, %summed = multimem_load_reduce_view_tko weak %all[{index}] token = {token}"
        f" : {SHARED}, tile<i32>, token -> {TILE}, token"
    )


def load_own(token):
    return f"%v, %read = load_view_tko weak %own[%x] token = {token} : {PLAIN}, tile<i32> -> {TILE}, token"


GROUP = 'params: [p, q, n]\ngrid: ["cdiv(n, 8)"]\n'
ALIASED = GROUP + "in_place: [[p, q]]\n"


class Multicast(LibraryTest):
    def test_stores(self):
        self.assertIn(
            "no other GPU's access", " ".join(self.assumptions(multicaster(multicast("store", "weak")), GROUP))
        )
        self.assertEqual(self.race(multicaster(multicast("store", "weak", "%half")), GROUP)["kind"], "between-blocks")

    def test_reductions(self):
        self.judge(0, multicaster(multicast("reduce", "relaxed sys", "%half")), GROUP)
        self.race(multicaster(multicast("reduce", "relaxed sys", "%half"), multicast("store", "weak", name="s")), GROUP)

    def test_load_reduces(self):
        self.judge(0, multicaster(load_reduce(), multicast("store", "weak", token="%summed")), GROUP)
        self.race(multicaster(load_reduce(), multicast("store", "weak")), GROUP)
        self.race(multicaster(load_reduce("%half"), multicast("store", "weak", token="%summed")), GROUP)

    def test_what_a_load_reduce_gives_is_not_this_gpus_contents(self):
        scatter = [load_reduce(), pointers("to", "%q", "%sum"), store("s", "%to")]
        contract = 'params: [p, q, n]\ngrid: [1]\nrequires: [n == 8, "len(p) == 8", distinct(p)]\n'
        self.judge(3, multicaster(*scatter), contract, "--checks", "races")

    def test_two_addresses_of_one_byte_need_a_fence_between(self):
        write, fence = multicast("store", "weak"), "%fenced = memory_fence_alias_tko %m"
        self.judge(0, multicaster(write, load_own("%none")), GROUP)
        self.judge(0, multicaster(write, fence, load_own("%fenced")), ALIASED)
        self.assertIn("memory_fence_alias_tko", self.race(multicaster(write, load_own("%m")), ALIASED)["explanation"])
        too_early = ["%fenced = memory_fence_alias_tko %none", multicast("store", "weak", token="%fenced")]
        self.race(multicaster(*too_early, load_own("%m")), ALIASED)
        self.race(multicaster(write, fence, load_own("%none")), ALIASED)
        self.judge(3, multicaster(write, fence, load_own("%m")), ALIASED)

    def test_a_fence_in_a_loop_orders_its_own_iteration_and_later_ones(self):
        def rounds(last):
            body = [multicast("store", "weak", token="%t"), "%f = memory_fence_alias_tko %m", load_own("%f")]
            head = "%end = for %i in (%zero to %n, step %two) : tile<i32> iter_values(%t = %none) -> (token) {"
            return multicaster(head, *body, "%g = memory_fence_alias_tko %read", f"continue {last} : token", "}")

        self.judge(0, rounds("%g"), ALIASED)
        self.judge(3, rounds("%read"), ALIASED)
        self.race(rounds("%m"), ALIASED)

    def test_confirm_does_not_run_it(self):
        self.write("k.yaml", GROUP)
        (record,) = self.records(5, "confirm", self.write("k.tir", multicaster(multicast("store", "weak"))))
        self.assertIn("Hopper cannot run", record["gpu"]["text"])


main()
