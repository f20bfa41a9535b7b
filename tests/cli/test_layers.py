#!/usr/bin/env python3
"""Includes run one way, each library stays behind one door, and a type's name means one thing."""

import re
import unittest
from collections import defaultdict

from harness import ROOT, main

# The prover and the interpreter check each other, so neither may include the other.
MAY_INCLUDE = {
    "base": set(),
    "model": {"base"},
    "reader": {"base", "model"},
    "encoder": {"base", "model"},
    "runner": {"base", "model"},
    "report": {"base", "model"},
    "shims": set(),
    "cli": {"base", "model", "reader", "encoder", "runner", "report", "shims"},
}
DOORS = {"yaml.h": "reader/yaml.c", "jansson.h": "report/json.h", "sha2.h": "base/digest.c"}


def includes(folder):
    """Pairs of a file and a header that it names."""
    return [
        (str(path.relative_to(ROOT)), header)
        for path in sorted((ROOT / folder).rglob("*.[ch]"))
        for header in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', path.read_text(), re.MULTILINE)
    ]


def defined_types(text):
    """Tags that have a body, and the names of typedefs other than `typedef struct Name Name`."""
    text = re.sub(r"""/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'""", "", text, flags=re.DOTALL)
    names = set(re.findall(r"\b(?:struct|union|enum) (\w+) \{", text))
    for rest in re.split(r"\btypedef\b", text)[1:]:
        while "{" in (declaration := rest.partition(";")[0]):
            rest = re.sub(r"\{[^{}]*\}", " ", rest, count=1)
        if not re.fullmatch(r" (?:struct|union) (\w+) \1", declaration):
            pointer = re.search(r"\(\*(\w+)\)", declaration)
            names.add((pointer or re.search(r"(\w+)(\[.*\]|\([^;]*\))?$", declaration))[1])
    return names


class Layers(unittest.TestCase):
    def test_includes_run_one_way(self):
        for folder, allowed in MAY_INCLUDE.items():
            ours = [(file, header) for file, header in includes(folder) if (ROOT / header).exists() or ".." in header]
            self.assertTrue(ours, folder)
            self.assertEqual([pair for pair in ours if pair[1].split("/")[0] not in allowed | {folder}], [])

    def test_each_library_has_one_door(self):
        everything = [pair for folder in MAY_INCLUDE for pair in includes(folder)]
        for library, door in DOORS.items():
            (file,) = [file for file, header in everything if header == library]
            self.assertTrue(file.startswith(door), file)

    def test_no_type_name_is_defined_twice(self):
        files = defaultdict(list)
        for folder in (*MAY_INCLUDE, "tests"):
            for path in sorted((ROOT / folder).rglob("*.[ch]")):
                for name in defined_types(path.read_text()):
                    files[name].append(str(path.relative_to(ROOT)))
        self.assertLessEqual({"TvArena", "TvInt", "TvNames", "TvOutcome", "TvReplayer", "TvVerdict"}, set(files))
        self.assertEqual({name: paths for name, paths in files.items() if len(paths) > 1}, {})


main()
