#!/usr/bin/env python3
"""Includes run one way, and each library stays behind one door."""

import re
import unittest

from harness import ROOT, main

# The prover and the interpreter check each other, so neither may include the other.
MAY_INCLUDE = {
    "model": set(),
    "reader": {"model"},
    "encoder": {"model"},
    "runner": {"model"},
    "report": {"model"},
    "shims": set(),
    "cli": {"model", "reader", "encoder", "runner", "report", "shims"},
}
DOORS = {"z3.h": "encoder/logic/", "yaml.h": "reader/yaml.c", "jansson.h": "report/json.h", "sha2.h": "model/digest.c"}


def includes(folder):
    """Pairs of a file and a header that it names."""
    return [
        (str(path.relative_to(ROOT)), header)
        for path in sorted((ROOT / folder).rglob("*.[ch]"))
        for header in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', path.read_text(), re.MULTILINE)
    ]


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


main()
