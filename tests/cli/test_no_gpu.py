#!/usr/bin/env python3
"""capture --no-gpu runs launches on the interpreter, and derives nothing from those that it does not run."""

from capturing import COPY, DISTINCT, NAMES, PLACE, CaptureTest
from harness import SAFE, main

START = "place, copy = load('a.bc', 'place'), load('a.bc', 'copy')\nout = array([0] * 4)\n"
TOO_BIG = """rows = array([1, 1])
call('cuLaunchKernel', copy, 2**24 - 1, 2**15, 1, 1, 1, 1, 0, None, parameters(*array([0, 1]), *rows), None)
"""
UNCHECKED = "`distinct(rows)` was not checked"


class NoGpu(CaptureTest):
    def setUp(self):
        super().setUp()
        self.compile(PLACE + COPY + SAFE)
        self.share_contracts(place=DISTINCT, copy=NAMES, fill="", spin="")

    def test_later_launches_see_what_earlier_ones_stored(self):
        errors = self.capture(0, START + """
rows = array([1, 1, 1])
launch(copy, 3, *array([3, 0, 2]), *rows)
launch(place, 3, *rows, *out)
assert read(out[0], 4) == [1, 0, 2, 0]
""")  # fmt: skip
        self.assertNotIn("not run", errors)

    def test_only_the_elements_of_arrays_are_written(self):
        errors = self.capture(0, START + """
spaced = array([9] * 6)[0]
launch(copy, 3, *array([1, 2, 3]), spaced, 2, 3)
assert read(spaced, 6) == [1, 9, 9, 2, 9, 9]
short = array([9] * 100)[0]
launch(load('a.bc', 'fill'), 2, short)
assert read(short, 100) == [9] * 100
launch(copy, 1, c.c_uint64(4096), 1, 1, *out)
""")  # fmt: skip
        self.assertRegex(errors, "not run   k/fill-.*1 of 1 launches.* outside")
        self.assertRegex(errors, "not run   k/copy-.*1 of 2 launches.* not in the program's memory")

    def test_a_kernel_that_waits_for_ever(self):
        self.compile("entry @spin() {\n  loop {\n    continue\n  }\n  return\n}\n")
        self.assertIn("spins for ever", self.capture(0, "launch(load('a.bc', 'spin'), 1)"))

    def test_the_outputs_of_a_launch_that_is_too_big_are_unknown(self):
        errors = self.capture(2, START + TOO_BIG + "launch(place, 2, *rows, *out)")
        self.assertIn("too big", errors)
        self.assertIn(UNCHECKED, errors)

    def test_so_is_what_is_made_from_them(self):
        for step in ("launch(copy, 2, *rows, *made)", "write(made[0], read(rows[0], 2))"):
            errors = self.capture(2, f"{START}made = array([0, 0])\n{TOO_BIG}{step}\nlaunch(place, 2, *made, *out)")
            self.assertIn(UNCHECKED, errors)

    def test_they_are_known_again_once_they_are_rewritten(self):
        test = "os.environ['PYTEST_CURRENT_TEST'] = 'test_next (call)'\n"
        use = "launch(place, 2, *rows, *out)"
        self.assertIn(UNCHECKED, self.capture(2, START + TOO_BIG + test + use))
        self.capture(0, f"{START}{TOO_BIG}{test}write(rows[0], [2, 3])\n{use}")
        self.assertIn("both 1", self.capture(1, f"{START}{TOO_BIG}{test}launch(copy, 2, *array([1, 1]), *rows)\n{use}"))

    def test_uninitialised_memory_is_unknown(self):
        program = START + "rows = [memory(12), 3, 1]\nwrite(rows[0], {})\nlaunch(place, 2, *rows, *out)"
        self.assertIn(UNCHECKED, self.capture(2, program.format([0, 1])))
        self.share_contracts(place=NAMES + "requires: ['rows[0] != rows[1]']")
        self.capture(0, program.format([0, 1]))
        self.capture(1, program.format([1, 1]))


if __name__ == "__main__":
    main()
