#!/usr/bin/env python3
"""Command lines as users type them, and files as they save them."""

import codecs

from harness import RACY, SAFE, CommandTest, main

CONTRACT = "grid:\n  - 1\naccept:\n  - kind: within-op\n    reason: café 😀\n"


class Options(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("a.tir", SAFE)

    def test_options_stand_anywhere_in_any_spelling(self):
        self.environment["POSIXLY_CORRECT"] = "1"
        for words in ("a.tir --format json -j 1", "--format=json -j1 a.tir", "check -qj1 a.tir --format json --"):
            self.assertIn('"verdict": "race-free"', self.output(0, *words.split()), words)

    def test_two_dashes_end_the_options(self):
        self.write("--strict", RACY)
        self.assertIn("overlap", self.output(1, "a.tir", "--", "--strict"))

    def test_a_value_may_start_with_dashes_when_it_is_attached(self):
        self.output(0, "a.tir", "--junit=--out", "--sarif", "-out")
        self.assertEqual(self.files("."), ["--out", "-out", "a.tir"])

    def test_a_command_keeps_its_own_options(self):
        for dashes in ([], ["--"]):
            command = ["sh", "-c", 'echo "$@" > words', "sh", "--help", "--", "-o"]
            with self.start("capture", "-o", "out", *dashes, *command) as process:
                process.communicate()
            self.assertEqual(self.read("words"), "--help -- -o\n")
            (self.folder / "words").unlink()

    def test_mistakes_are_named(self):
        for words, message in {
            "--stric": "no option --stric; did you mean `strict`",
            "--s": "no option --s",
            "--form=json": "no option --form",
            "-quiet": "no option -quiet",
            "--strict=": "--strict takes no value",
            "--sarif --strict": "--sarif needs a value",
            "--sarif --": "--sarif needs a value",
            "-j": "--jobs needs a value",
            "-Z --jobs=0": "no option -Z",
        }.items():
            self.assertIn(message, self.refusal("a.tir", *words.split()))


class Files(CommandTest):
    def test_a_byte_order_mark_tells_the_encoding(self):
        for encoding in ("utf-8", "utf-16-le", "utf-16-be"):
            self.write("a.tir", ("\ufeff" + RACY).replace("\n", "\r\n").encode(encoding))
            contract = "\ufeffaccept: [{array: arg0, reason: café 😀}]\r\n"
            self.write("a.yaml", contract.encode(encoding))
            self.assertEqual(self.records(0, "a.tir")[0]["races"][0]["accepted_reason"], "café 😀")

    def test_no_encoding_is_guessed(self):
        for name, text in (("a.tir", SAFE), ("a.yaml", CONTRACT), ("known.json", '{"version": 1}')):
            cut = text.encode("utf-16")[:-1]
            unpaired = codecs.BOM_UTF16_LE + (text + "\ud800 ").encode("utf-16-le", "surrogatepass")
            for content in (text.encode("utf-16-le"), text.encode("utf-16-be"), cut, unpaired):
                self.write("a.tir", SAFE)
                self.write("a.yaml", "")
                self.write(name, content)
                options = ["--baseline", name] if name == "known.json" else []
                self.assertRegex(self.refusal("a.tir", *options), f"{name}: .*UTF-16 must be whole")

    def test_tabs_alone_indent(self):
        self.write("a.tir", RACY)
        tabs = CONTRACT.replace("  ", "\t")
        for text in (tabs, tabs.replace("- ", "-\t"), tabs + "  # note\n \n", CONTRACT + "\t# note\n\t\n"):
            self.write("a.yaml", text)
            self.output(0, "a.tir")

    def test_a_mix_of_tabs_and_spaces_is_named(self):
        self.write("a.tir", RACY)
        for old, new, line in (("    ", "\t", 5), ("  - 1", "\t- 1", 2), ("    ", "\t  ", 5), ("    ", "  \t", 5)):
            self.write("a.yaml", CONTRACT.replace(old, new))
            self.assertRegex(self.refusal("a.tir"), rf"a.yaml:{line}:\d+: the indentation mixes tabs and spaces")

    def test_tabs_that_yaml_allows_are_no_mix(self):
        self.write("a.tir", RACY)
        self.write("a.yaml", "grid: [\n\t1]\nrequires:\n  - 1 > 0\n")
        self.output(0, "a.tir")


main()
