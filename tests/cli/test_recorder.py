#!/usr/bin/env python3
"""capture checks every launch, by whatever route and of whatever size, or says that it could not."""

import shutil
from pathlib import Path

import binaries
from capturing import DISTINCT, NAMES, PLACE, CaptureTest
from harness import PROGRAM, kernel, main

START = "f, out = load('a.bc', 'place'), array([0] * 8)\n"
GRAPH = "graph = create('cuGraphCreate', 0)\n"
INSTANTIATE = "ready = create('cuGraphInstantiateWithFlags', graph, c.c_uint64(0))\n"
RUN = "call('cuGraphLaunch', ready, None)\n"
ADD = "added = create('cuGraphAddKernelNode', graph, None, c.c_size_t(0), node(f, 2, *{}, *out))\n"
GOOD = "array([0, 1])"

# Each launches `rows`.
ROUTES = {
    "per-thread stream": "launch(f, 2, *rows, *out, flags=2)",
    "cooperative": "call('cuLaunchCooperativeKernel', f, 2, 1, 1, 1, 1, 1, 0, None, parameters(*rows, *out))",
    "cooperative symbol": "cuda.cuLaunchCooperativeKernel_ptsz(f, 2, 1, 1, 1, 1, 1, 0, None, parameters(*rows, *out))",
    "enumerated kernel": "library = create('cuLibraryLoadData', image('a.bc'), None, None, 0, None, None, 0)\n"
    "launch(create('cuLibraryEnumerateKernels', 1, library), 2, *rows, *out)",
    "enumerated function": "module = create('cuModuleLoadData', image('a.bc'))\n"
    "launch(create('cuModuleEnumerateFunctions', 1, module), 2, *rows, *out)",
    "kernel node": GRAPH + ADD.format("rows") + INSTANTIATE + RUN,
    "generic node": GRAPH
    + "create('cuGraphAddNode', graph, None, None, c.c_size_t(0), node(f, 2, *rows, *out, generic=True))\n"
    + INSTANTIATE
    + RUN,
    "changed node": GRAPH
    + ADD.format(GOOD)
    + INSTANTIATE
    + RUN
    + "call('cuGraphKernelNodeSetParams', added, node(f, 2, *rows, *out))\n"
    + INSTANTIATE
    + RUN,
    "changed instance": GRAPH
    + ADD.format(GOOD)
    + INSTANTIATE
    + RUN
    + "call('cuGraphExecNodeSetParams', ready, added, node(f, 2, *rows, *out, generic=True))\n"
    + RUN,
    "node filled later": f"late = {GOOD}\n{GRAPH}{ADD.format('late')}{INSTANTIATE}"
    + "write(late[0], read(rows[0], 2))\n"
    + RUN,
    "captured stream": f"""stream, late = create('cuStreamCreate', 0), array([7, 7])
call('cuStreamBeginCapture', stream, 0)
call('cuMemcpyDtoDAsync', late[0], rows[0], c.c_size_t(8), stream)
launch(f, 2, *late, *out, stream=stream)
call('cuMemsetD32Async', late[0], 7, c.c_size_t(2), stream)
graph = c.c_uint64()
call('cuStreamEndCapture', stream, c.byref(graph))
{INSTANTIATE}{RUN}""",
}


class Recorder(CaptureTest):
    def setUp(self):
        super().setUp()
        self.compile(PLACE)
        self.share_contracts(place=DISTINCT)

    def check_routes(self, driver):
        for name, route in ROUTES.items():
            with self.subTest(name):
                self.capture(0, f"{START}rows = array([3, 2])\n{route}", driver=driver)
                errors = self.capture(1, f"{START}rows = array([3, 3])\n{route}", "--check", driver=driver)
                self.assertIn("`distinct(rows)` does not hold", errors)

    def test_every_route_without_a_gpu(self):
        self.check_routes(("--no-gpu",))

    def test_every_route_in_front_of_a_driver(self):
        """The stub serves as the driver, so contents are read as they are from a GPU."""
        (self.folder / "driver").mkdir()
        shutil.copy(Path(PROGRAM).parent / "shims/stub.so", self.folder / "driver/libcuda.so.1")
        self.environment["LD_LIBRARY_PATH"] = str(self.folder / "driver")
        self.check_routes(())

    def test_a_long_array(self):
        self.capture(0, START + "launch(f, 2, *array(range(40000)), *out)")
        self.assertIn("are both 5", self.capture(1, START + "launch(f, 2, *array([*range(40000), 5]), *out)"))

    def test_a_late_launch(self):
        program = "for i in range(4200, -1, -1): launch(f, 1, write(out[0], [0, i]), 2, 1, *place)"
        self.assertIn("are both 0", self.capture(1, f"{START}place = array([0])\n{program}"))

    def test_contents_that_only_the_contract_speaks_of(self):
        self.share_contracts(place=NAMES + "requires: [zeroed(out)]")
        self.capture(0, f"{START}launch(f, 2, *{GOOD}, *out)")
        self.assertIn("element 1 is not zero", self.capture(1, START + f"launch(f, 2, *{GOOD}, *out)\n" * 2))

    def test_contents_that_another_node_may_write_are_not_checked(self):
        errors = self.capture(2, START + GRAPH + ADD.format(GOOD) * 2 + INSTANTIATE + RUN)
        self.assertRegex(errors, r"unchecked place.yaml: `distinct\(rows\)` was not checked")

    def test_a_clause_that_cannot_be_evaluated(self):
        self.share_contracts(place=NAMES + "requires: ['len(rows) ** 200 > 0']")
        self.assertIn("was not checked", self.capture(2, f"{START}launch(f, 2, *{GOOD}, *out)"))

    def test_launches_that_cannot_be_recorded(self):
        start = f"{START}launch(f, 2, *{GOOD}, *out)\n"
        self.assertIn("cuLaunchGrid, which", self.capture(2, start + "cuda.cuLaunchGrid(f, 2, 1)"))
        no_parameters = "call('cuLaunchKernel', f, 2, 1, 1, 1, 1, 1, 0, None, None, None)"
        self.assertIn("could not find", self.capture(2, start + no_parameters))
        self.write("old.cubin", (self.folder / "header").read_bytes() + b"___NV_TILE_LAUNCH_META_DATA___".ljust(64))
        old = "old = load('old.cubin', 'saved', False)\n"
        self.capture(0, start + old)
        self.assertIn("saved was launched, but", self.capture(2, start + old + "launch(old, 1)"))
        self.write("old.fatbin", binaries.fatbin(binaries.entry(binaries.cubin("packed"), binaries.CUBIN)))
        fat = start + "fat = load('old.fatbin', 'packed', False)\n"
        self.capture(0, fat + "call('cuLaunchKernel', fat, 1, 1, 1, 32, 1, 1, 0, None, None, None)")
        self.assertIn("packed was launched, but", self.capture(2, fat + "launch(fat, 1)"))
        no_descriptors = "import resource\nresource.setrlimit(resource.RLIMIT_NOFILE, (3, 3))\n"
        self.assertIn("could not tell", self.capture(2, f"{start}{no_descriptors}launch(f, 2, *{GOOD}, *out)"))

    def test_slices_of_one_buffer(self):
        program = START + "both = array([0, 9, 1, 9])[0]\nlaunch(f, 2, both, 2, 2, c.c_uint64(both.value + {}), 2, 2)"
        self.assertRegex(self.capture(1, program.format(4)), "`slices` would allow.*same_as: rows, offset: 1")
        self.share_contracts(place=NAMES + "slices: [[rows, out]]")
        self.capture(0, program.format(4))
        self.assertIn("share an element", self.capture(1, program.format(8)))

    def test_dumps_have_no_absolute_path(self):
        (self.folder / ".git").mkdir()
        self.write("../elsewhere/package/__init__.py", "")
        paths = {
            f"{self.folder}/src/ops.py": "src/ops.py",
            f"{self.folder}/.venv/lib/site-packages/lib/ops.py": "site-packages/lib/ops.py",
            f"{self.folder.parent}/elsewhere/package/ops.py": "external/package/ops.py",
            f"{self.folder.parent}/elsewhere/ops.cu": "external/ops.cu",
        }
        self.share_contracts(fill="")
        for path, relative in paths.items():
            shutil.rmtree(self.folder / "k", ignore_errors=True)
            self.compile(kernel(step=48, location=f'loc("{path}":5:1)'))
            program = "launch(load('a.bc', 'fill'), 2, memory(512))"
            self.capture(0, program)
            dump = self.saved("tileirbc").read_bytes()
            self.assertNotIn(bytes(self.folder.parent), dump)
            self.assertEqual(self.records(1, "k")[0]["races"][0]["first"]["file"], relative)
        shutil.copy(self.folder / "a.bc", self.saved("tileirbc"))
        self.capture(0, program, "--check")
        self.assertIn("now relative", self.capture(0, program))
        self.assertEqual(self.saved("tileirbc").read_bytes(), dump)


if __name__ == "__main__":
    main()
