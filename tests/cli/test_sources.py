#!/usr/bin/env python3
"""Only a file that can be shown to be the source is quoted, or blamed."""

import shutil

from harness import ROOT, CommandTest, kernel, main

SOURCE = "def fill(out):\n    ct.store(out)  # quoted\n"


class Sources(CommandTest):
    def dump(self, path, name="k/a.tir"):
        """The kernel itself starts in that file, as compilers have it."""
        place = f'loc("{path}":2:4)'
        return self.write(name, kernel(step=48, location=place).rstrip() + f" {place}\n")

    def everything(self, path, **options):
        """All that a run says and writes, and the file that its annotation blames."""
        self.environment |= {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(self.folder / "out/summary.md")}
        self.dump(path)
        out = self.folder / "out"
        reports = f"--counterexamples={out}", f"--sarif={out}/log.sarif", f"--junit={out}/junit.xml"
        text = self.output(1, self.folder / "k/a.tir" if options else "k/a.tir", *reports, **options)
        blamed = text.partition("::error file=")[2].partition(",")[0]
        return text + "".join(self.read(f"out/{name}") for name in self.files("out")), blamed

    def assert_quoted(self, path, file, **options):
        text, blamed = self.everything(path, **options)
        self.assertIn("2 | ct.store(out)  # quoted", text)
        self.assertTrue(blamed.endswith(file), blamed)
        return blamed

    def assert_not_quoted(self, path):
        text, blamed = self.everything(path)
        self.assertNotIn("quoted", text)
        self.assertEqual(blamed, "k/a.tir")

    def test_a_file_of_the_project_is_found_from_any_checkout(self):
        self.write("lib/ops.py", SOURCE)
        for path in ("lib/ops.py", self.folder / "lib/ops.py", "/build/checkout/lib/ops.py", "../lib/ops.py"):
            self.assertEqual(self.assert_quoted(path, "lib/ops.py"), "lib/ops.py")

    def test_the_project_is_the_checkout_around_the_dump(self):
        self.write("lib/ops.py", SOURCE)
        self.write(".git/HEAD", "")
        self.assert_quoted("lib/ops.py", str(self.folder / "lib/ops.py"), cwd=self.folder / "k")
        self.assert_quoted("lib/ops.py", "lib/ops.py", cwd="/")

    def test_a_file_outside_is_not_quoted_even_if_it_matches(self):
        self.write("../private/ops.py", SOURCE)
        (self.folder / "linked.py").symlink_to("../private/ops.py")
        (self.folder / "door").symlink_to("../private")
        private = self.folder.parent / "private"
        for path in (private / "ops.py", "../../private/ops.py", "../private/ops.py", "private/ops.py", "linked.py"):
            self.assert_not_quoted(path)
        for path in ("door/ops.py", "door/../private/ops.py", "site-packages/../../private/ops.py"):
            self.assert_not_quoted(path)

    def test_a_link_does_not_make_source_code_of_another_file(self):
        self.write(".env", SOURCE)
        (self.folder / "ops.py").symlink_to(".env")
        self.assert_not_quoted("ops.py")

    def test_a_home_folder_is_no_project(self):
        self.environment["HOME"] = str(self.folder)
        self.write(".git/HEAD", "")
        self.assert_not_quoted(self.write("private/ops.py", SOURCE))

    def test_a_file_of_the_same_name_must_match(self):
        unrelated = SOURCE.replace("def fill", "def refill")
        moved = "import os\n\n" + SOURCE
        shifted = SOURCE.replace("    ct", "  cuda")
        for text in (unrelated, moved, shifted, "def fill(): pass  # quoted"):
            self.write("ops.py", text)
            for path in ("ops.py", "/elsewhere/ops.py"):
                self.assert_not_quoted(path)

    def test_a_package_is_found_where_it_is_installed_here(self):
        self.write("ops.py", SOURCE)
        paths = "site-packages/theirs/ops.py", "/opt/old/lib/python3.10/site-packages/theirs/ops.py"
        for path in paths:
            self.assert_not_quoted(path)
        installed = self.write("../env/lib/python3.12/site-packages/theirs/ops.py", SOURCE)
        self.assert_quoted((self.folder / installed).resolve(), "site-packages/theirs/ops.py")
        self.environment["VIRTUAL_ENV"] = str(self.folder.parent / "env")
        for path in paths:
            self.assert_quoted(path, "env/lib/python3.12/site-packages/theirs/ops.py")

    def test_a_compilers_own_places_fit_its_source_until_that_is_edited(self):
        for name, source in (
            ("undeclared_in_place", "python/tilegym_shapes.py"),
            ("argmax_blocks_ignored_axis", "rust/faulty.rs"),
        ):
            for extension in ("tir", "yaml"):
                shutil.copy(ROOT / f"counterexamples/{name}.{extension}", self.folder)
            text = (ROOT / "counterexamples" / source).read_text()
            for content, is_quoted in (
                (text, True),
                ("\ufeff" + text.replace("\n", "\r\n"), True),
                ("\n" + text, False),
            ):
                self.write(f"counterexamples/{source}", content)
                access = self.records(1, f"{name}.tir", "--checks=races")[0]["races"][0]["first"]
                self.assertEqual(access["source"]["file"].endswith(source), is_quoted, name)


main()
