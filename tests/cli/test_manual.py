#!/usr/bin/env python3
"""The README and docs/: the commands that they show, their links, and the files and targets that they name."""

import os
import re
import subprocess
import textwrap
from pathlib import Path

from harness import PROGRAM, ROOT, CommandTest, main

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
OTHER_PAGES = [ROOT / folder / "README.md" for folder in ("ir-dumps", "proofs", "tests/corpus")]
OTHER_PAGES += [ROOT / "CONTRIBUTING.md"]
SAMPLES = ("kernels", "counterexamples", "ir-dumps", "pipelines", "tests")
NEEDS_MORE = re.compile(r"\b(confirm|capture|pytest|make)\b|--gpu")


def transcripts(page):
    """Each `$ ` line of a code block, with the lines shown under it."""
    steps = re.findall(r"^( *)\$ (.*)\n((?:\1(?!\$ |```).+\n)*)", page, re.MULTILINE)
    return [(command, textwrap.dedent(shown) if indent else shown) for indent, command, shown in steps]


def without_code_blocks(path):
    return re.sub(r"^```.*?^```", "", path.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors(path):
    headings = re.findall(r"^#+ (.*)", without_code_blocks(path), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Manual(CommandTest):
    def shell(self, command):
        environment = self.environment | {"PATH": f"{Path(PROGRAM).parent}:{os.environ['PATH']}"}
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.run(command, shell=True, cwd=self.folder, env=environment, text=True, **streams).stdout

    def test_commands_print_what_is_shown(self):
        """The lines shown come in that order, and `...` stands for any text. A YAML block that starts `# NAME` is
        that file. The tutorial needs cuTile Python, so `make test-capture` runs it."""
        for name in SAMPLES:
            (self.folder / name).symlink_to(ROOT / name)
        commands_run = 0
        for path in PAGES:
            page = path.read_text() if path.name != "tutorial.md" else ""
            for text, name in re.findall(r"```yaml\n(# (\S+)\n.*?)```", page, re.DOTALL):
                self.write(name, text)
            for command, shown in transcripts(page):
                if NEEDS_MORE.search(command):
                    continue
                commands_run += 1
                output = self.shell(command)
                unread = iter(output.splitlines())
                for line in shown.splitlines():
                    pattern = re.escape(line).replace(r"\.\.\.", ".*")
                    is_printed = any(re.fullmatch(pattern, printed) for printed in unread)
                    self.assertTrue(is_printed, f"{path.name}: $ {command}\nlacks: {line}\n{output}")
        self.assertGreater(commands_run, 5)

    def test_links_lead_somewhere(self):
        broken = []
        for path in PAGES + OTHER_PAGES:
            prose = re.sub(r"`[^`\n]*`", "", without_code_blocks(path))
            for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose):
                name, _, anchor = link.partition("#")
                target = path.parent / name if name else path
                if not target.exists() or (anchor and anchor not in anchors(target)):
                    broken.append(f"{path.name}: {link}")
        self.assertEqual(broken, [])

    def test_named_files_and_targets_exist(self):
        folders = "cli|encoder|model|reader|report|runner|scripts|shims|tests"
        makefiles = "".join(path.read_text() for path in [ROOT / "Makefile", *ROOT.glob("[!b]*/**/*.mk")])
        targets = set(re.findall(r"^([a-z-]+):.*## ", makefiles, re.MULTILINE))
        for path in PAGES:
            page = path.read_text()
            files = re.findall(rf"`((?:{folders})/[\w./-]+)[` ]", page)
            self.assertEqual([name for name in files if not (ROOT / name).exists()], [], path.name)
            self.assertEqual(set(re.findall(r"`make ([a-z-]+)", page)) - targets, set(), path.name)


main()
