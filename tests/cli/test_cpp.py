#!/usr/bin/env python3
"""CUDA Tile C++: names, constant tables, and the Tile IR inside what nvcc builds."""

import json

from binaries import CUBIN, LZ4, PLAIN, ZSTD, archive, cubin, elf, entry, fatbin
from harness import ONE_BLOCK, RACY, SAFE, CommandTest, kernel, main

FILL_32, FILL_64 = "_Z4fillILi32EEvPi", "_Z4fillILi64EEvPi"


def racy(*names):
    return "".join(kernel(name, step=48) for name in names)


class CppTest(CommandTest):
    def judged(self, status, *arguments):
        return [(record["function"], record["verdict"]) for record in self.records(status, *arguments)]


class Names(CppTest):
    def test_namespaces_template_arguments_and_overloads_stay_apart(self):
        names = {
            FILL_32: "fill<32>",
            FILL_64: "fill<64>",
            "_ZN1a6kernelEPi": "a::kernel",
            "_ZN1b6kernelEPi": "b::kernel(int*)",
            "_ZN1b6kernelEPj": "b::kernel(unsigned int*)",
            "_ZN38_GLOBAL__N__8a1f2c3d_8_names_cu_keep_06hiddenEPi": "(anonymous namespace)::hidden",
            "_Zigzag": "_Zigzag",
        }
        dump = self.write("a.tir", "".join(map(kernel, names)))
        self.assertEqual({record["kernel"]: record["function"] for record in self.records(0, dump)}, names)

    def test_a_name_that_doubles_at_each_step_stays_mangled(self):
        name = (
            "_Z1fI1aIiiE"
            + "".join(f"S0_IS{digit}_S{digit}_E" for digit in "123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ")
            + "Evv"
        )
        self.assertGreater(len(self.judged(0, self.write("a.tir", kernel(name[:11] + "S0_IS1_S1_EEvv")))[0][0]), 30)
        self.assertEqual(self.judged(0, self.write("a.tir", kernel(name)))[0][0], name)

    def test_an_entry_takes_the_most_exact_document(self):
        names = "_ZN1a4fillILi32ELi2EEEvPi", "_ZN1a4fillILi32ELi2EEEvPj", "_ZN1a4fillILi64ELi2EEEvPi", FILL_32
        keys = "a::fill<32,2>(int *)", "a::fill<32, 2>", "a::fill", "fill"
        self.write("a.tir", racy(*names))
        for chosen in keys:
            documents = [f'kernel: "{key}"\n' + ONE_BLOCK * (key == chosen) for key in keys]
            self.write("a.yaml", "---\n".join(documents))
            self.assertEqual(
                [verdict == "race-free" for _, verdict in self.judged(1, "a.tir")], [key == chosen for key in keys]
            )

    def test_infer_writes_a_document_for_each_instance(self):
        self.write("a.tir", kernel(FILL_32, step=48) + kernel(FILL_64))
        launch = "launches: [{grid: [1], args: {out: {elements: 64}}}]\n"
        self.write("a.yaml", "---\n".join(f"kernel: fill<{n}>\nparams: [out: pointer]\n{launch}" for n in (32, 64)))
        self.output(0, "infer", "--write", "a.tir")
        self.assertEqual(self.judged(0, "a.tir"), [("fill<32>", "race-free"), ("fill<64>", "race-free")])

    def test_a_baseline_does_not_pass_from_one_instance_to_another(self):
        dump = self.write("a.tir", racy(FILL_32, "_ZN1a6kernelEPi"))
        self.output(0, dump, "--write-baseline", "known.json")
        self.assertEqual(
            [each["function"] for each in json.loads(self.read("known.json"))["findings"]], ["a::kernel", "fill<32>"]
        )
        for status, name in (0, "_Z4fillILi32EEvPj"), (1, FILL_64), (1, "_ZN1b6kernelEPi"):
            self.output(status, self.write("a.tir", racy(name)), "--baseline", "known.json")

    def test_baselines_with_bare_names_still_serve(self):
        self.output(0, self.write("a.tir", racy(FILL_32)), "--write-baseline", "known.json")
        stored = json.loads(self.read("known.json").replace("fill<32>", "fill"))
        self.output(0, "a.tir", "--baseline", self.write("known.json", json.dumps(stored)))
        self.output(1, self.write("a.tir", racy(FILL_32, FILL_64)), "--baseline", "known.json")
        for key in "kernel", "file", "count":
            del stored["findings"][0][key]
        self.output(0, "a.tir", "--baseline", self.write("known.json", json.dumps(stored)))


def lookup(words, blocks, kind="constant", after=""):
    """Block x stores to out[table[x]], where the table has 16-bit words."""
    data = [byte for word in words for byte in word.to_bytes(2, "little")]
    return f"""global {kind} @table <i8: {data}> : tile<{len(data)}xi8>
entry @lookup(%out: tile<ptr<i16>>) {{
  %x, %y, %z = get_tile_block_id : tile<i32>
  %bytes = get_global @table : tile<ptr<i8>>
  %words = ptr_to_ptr %bytes : tile<ptr<i8>> -> tile<ptr<i16>>
  %blocks = constant <i32: {blocks}> : tile<i32>
  %works = cmpi less_than %x, %blocks, unsigned : tile<i32> -> tile<i1>
  if %works {{
    %from = offset %words, %x : tile<ptr<i16>>, tile<i32> -> tile<ptr<i16>>
    %word, %read = load_ptr_tko weak %from : tile<ptr<i16>> -> tile<i16>, token
    %to = offset %out, %word : tile<ptr<i16>>, tile<i16> -> tile<ptr<i16>>
    %done = store_ptr_tko weak %to, %word : tile<ptr<i16>>, tile<i16> -> token
    {after}
  }}
  return
}}
"""


class Constants(CppTest):
    def verdict(self, status, text, *options):
        return self.judged(status, self.write("a.tir", text), *options)[0][1]

    def test_contents_decide(self):
        self.assertEqual(self.verdict(0, lookup([2, 258, 513, 1], 4)), "race-free")
        self.assertEqual(self.verdict(1, lookup([2, 258, 513, 258], 4)), "race")
        self.assertEqual(self.verdict(0, lookup([2, 258, 513, 258], 3)), "race-free")

    def test_nothing_is_known_past_the_end_or_of_a_variable(self):
        self.assertNotEqual(self.verdict(1, lookup([2, 0, 3, 1], 5)), "race-free")
        self.assertEqual(self.verdict(1, lookup([2, 0, 3, 1], 4, kind="")), "race")

    def test_a_store_to_a_constant_is_never_proved(self):
        """Each block reads its word first, so only the next launch would see the change."""
        store = "%lost = store_ptr_tko weak %from, %word token=%read : tile<ptr<i16>>, tile<i16> -> token"
        [record] = self.records(1, self.write("a.tir", lookup([2, 0, 3, 1], 4, after=store)))
        self.assertEqual([each["kind"] for each in record["violations"]], ["broken-assumption"])
        self.assertIn("constant global", self.records(3, "a.tir", "--checks", "races")[0]["reason"])


class Binaries(CppTest):
    def setUp(self):
        super().setUp()
        self.safe, self.racy = self.bytecode(SAFE), self.bytecode(RACY)
        self.both = fatbin(entry(self.safe)) + bytes(8) + fatbin(entry(cubin("overlap"), CUBIN), entry(self.racy))

    def bytecode(self, text):
        self.output(0, "print", "--bytecode", "-o", "made.bc", "-", given=text)
        made = (self.folder / "made.bc").read_bytes()
        (self.folder / "made.bc").unlink()
        return made

    def reason(self, contents):
        [record] = self.records(2, self.write("k.so", contents))
        return record["reason"]

    def test_every_module_of_every_container_is_judged_once(self):
        one, other = (fatbin(entry(self.safe, packing=PLAIN)), fatbin(entry(self.racy, packing=LZ4)))
        for contents in (
            self.both + self.both,
            elf({".text": b"code", ".nv_fatbin": self.both}),
            elf({"__nv_relfatbin": one, ".rodata": b"\x50\xed\x55\xba is no header" + other}),
            archive(host=elf({".text": b"odd"}), a=elf({".nv_fatbin": one}), b=other),
        ):
            self.assertEqual(self.judged(1, self.write("k.so", contents)), [("fill", "race-free"), ("overlap", "race")])

    def test_the_other_commands_take_a_library(self):
        library = self.write("build/libk.so", elf({".nv_fatbin": self.both}))
        self.write("build/other.o", elf({".text": b"code"}))
        self.output(1, library, "--counterexamples", "out", "--proofs", "out")
        self.output(1, "replay", "out/libk.entry2.race1.json")
        self.output(0, "recheck", "out")
        self.assertEqual(self.judged(1, self.write("k.tir", self.output(0, "print", library))), self.judged(1, library))
        self.write("build/libk.yaml", "kernel: overlap\n" + ONE_BLOCK)
        self.assertEqual(self.judged(0, "build"), [("fill", "race-free"), ("overlap", "race-free")])
        self.assertEqual(self.report(0, "build")["cached"], 2)

    def test_a_kernel_without_its_tile_ir_does_not_pass(self):
        assembled = fatbin(entry(cubin("lost"), CUBIN), entry(cubin("threads", is_tile=False), CUBIN))
        self.assertIn("-arch=sm_", self.reason(elf({".nv_fatbin": assembled})))
        library = self.write("k.so", elf({".nv_fatbin": fatbin(entry(self.safe)) + assembled}))
        self.assertEqual(self.judged(3, library), [("fill", "race-free"), ("lost", "unknown")])

    def test_tile_ir_does_not_speak_for_the_machine_code_of_another_architecture(self):
        self.write("k.yaml", "kernel: fill\nparams: [out]\n")
        for target in {}, {"architecture": 100}, {"variant": 0x100000}:
            library = self.write("k.so", fatbin(entry(self.safe), entry(cubin("fill"), CUBIN, **target)))
            more = [("fill", "unknown")] if target else []
            self.assertEqual(self.judged(3 if target else 0, library), [("fill", "race-free"), *more])

    def test_kernels_of_one_name_do_not_share_a_baseline_entry(self):
        """As `static` kernels of two source files are."""
        one, other = (fatbin(entry(self.bytecode(kernel(step=step)))) for step in (48, 32))
        self.output(0, self.write("k.so", one), "--write-baseline", "known.json")
        self.output(1, self.write("k.so", one + other), "--baseline", "known.json")
        for contents in one + other, fatbin(entry(self.safe)) + other:
            self.output(0, self.write("k.so", contents), "--write-baseline", "known.json")
            self.output(0, "k.so", "--baseline", "known.json")

    def test_what_cannot_be_read_is_an_error(self):
        good = fatbin(entry(self.safe))
        whole, members = elf({".nv_fatbin": good}), archive(a=good, b=self.both)
        for contents, words in (
            (good + fatbin(entry(self.racy, packing=ZSTD, length=9)), "packed entry"),
            (good + fatbin(entry(self.racy, packing=LZ4, length=9999)), "packed entry"),
            (good + fatbin(entry(self.racy, packing=0x4000)), "packed entry"),
            (good + fatbin(entry(cubin("k"), CUBIN, length=9)), "packed entry"),
            (good + fatbin(entry(self.racy, length=1 << 40)), "over the limit"),
            (good + fatbin(entry(self.racy[:-9])), "k.so, module 2: byte"),
            (good + fatbin(entry(RACY.encode())), "magic number"),
            (good + fatbin(entry(self.racy)[:-8]), "cut off"),
            (self.both[:-8], "cut off"),
            (elf({".nv_fatbin": good + b"rest"}), "damaged"),
            (whole[:-1], "cut off"),
            (members[:-9], "cut off"),
            (members[: -60 - len(self.both)], "cut off"),
            (members + b"rest", "cut off"),
            (archive(a=good, b=whole[:-1]), "k.so(b.o): "),
            (archive(a=good, b=b"BC\xc0\xde"), "neither"),
            (archive(a=good, b=elf({".gnu.lto_.asm.1": b"code"})), "-flto"),
            (b"!<thin>\n", "thin archive"),
        ):
            with self.subTest(words):
                self.assertIn(words, self.reason(contents))


if __name__ == "__main__":
    main()
