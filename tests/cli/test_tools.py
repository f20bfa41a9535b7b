#!/usr/bin/env python3
"""The scorer, the man page and completion."""

import subprocess

from harness import PROGRAM, RACY, ROOT, SAFE, UNDECIDED, CommandTest, main


class Scorer(CommandTest):
    def score(self, dump, label, *options):
        self.write("corpus/part/a.tir", dump)
        self.write("corpus/expected.tsv", f"stem\tverdict\tkind\treason\npart/a\t{label}\t\n")
        command = [ROOT / "scripts/score.py", "corpus", "--program", PROGRAM, *options]
        run = subprocess.run(command, cwd=self.folder, env=self.environment, capture_output=True, text=True)
        return run.returncode, run.stdout.partition(":")[0] if ": " in run.stdout else "right"

    def test_grades(self):
        self.assertEqual(self.score(SAFE, "race-free\t-"), (0, "right"))
        self.assertEqual(self.score(RACY, "open\t-"), (0, "right"))
        self.assertEqual(self.score(RACY, "race\twithin-op"), (0, "other kind"))
        self.assertEqual(self.score(UNDECIDED, "race\t-"), (0, "undecided"))
        for dump, label in ((SAFE, "race\t-"), (RACY, "race-free\t-"), ("nonsense", "open\t-")):
            self.assertEqual(self.score(dump, label), (1, "WRONG"))

    def test_as_a_test_only_listed_kernels_may_be_undecided(self):
        for status, listed in ((1, ""), (0, "part/a  its cause\n")):
            self.assertEqual(self.score(UNDECIDED, "race\t-", "--undecided", self.write("list", listed))[0], status)


class Manual(CommandTest):
    def complete(self, *words):
        call = 'COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _tileverify "$1" "${@: -1}" "${@: -2:1}"'
        script = f'{self.output(0, "manual", "bash")}\n{call}\necho "${{COMPREPLY[@]}}"'
        return subprocess.check_output(["bash", "-c", script, "bash", "tileverify", *words], text=True).split()

    def test_bash_completion(self):
        self.assertEqual(self.complete("rep"), ["replay"])
        self.assertEqual(self.complete("a.tir", "--str"), ["--strict"])
        self.assertEqual(self.complete("print", "--d"), ["--debug-info"])
        self.assertEqual(self.complete("--format", "j"), ["json", "junit"])

    def test_the_man_page_and_the_docs_have_every_option_of_check(self):
        page = self.output(0, "manual", "man").replace("\\-", "-")
        docs = (ROOT / "docs/commands.md").read_text()
        options = [word for word in self.output(0, "check", "--help").split() if word.startswith("--")]
        self.assertGreater(len(options), 15)
        self.assertEqual([option for option in options if option not in page or option not in docs], [])


main()
