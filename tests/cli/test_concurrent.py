#!/usr/bin/env python3
"""Which launches capture finds to run at once. Each launch passes its own number as `n`."""

import itertools
import random
import re

from capturing import CaptureTest
from harness import main
from pairs import kernel

STORE, LOAD = ("store", "p", 1, 0, 0), ("load", "p", 1, 0, 0)
KERNELS = {
    "writes": [STORE],
    "reads": [LOAD],
    "peeks": [LOAD, "wait"],
    "waits": ["wait", LOAD],
    "holds": ["wait", "signal"],
    "releases": ["signal", "wait"],
    "wavers": [("if", ["wait"]), "signal"],
    "idles": [],
}
PRELUDE = """shared = memory(64)
streams = [None, create('cuStreamCreate', 0), *(create('cuStreamCreate', 1) for _ in range(2))]
events = [create('cuEventCreate', 0) for _ in range(2)]
def run(name, n, stream=0, p=shared, is_dependent=False):
    arguments = load(name + '.bc', name, assemble=False), 2, p, memory(64), n
    launch_dependent(*arguments) if is_dependent else launch(*arguments, stream=streams[stream])
def chain(*names, n):
    run('writes', n)
    for name in names:
        run(name, n, p=memory(64), is_dependent=True) if name else call('cuMemsetD8Async', shared, 0, 1, None)
    run('peeks', n, is_dependent=True)
    call('cuCtxSynchronize')
"""
# An edge's third number is 0 if it comes with its node, 1 if later, and 2 if it is programmatic.
GRAPHS = """def build(names, edges, is_child=False):
    graph, nodes = create('cuGraphCreate', 0), []
    for n, name in enumerate(names):
        after = [nodes[a] for a, b, how in edges if b == n and not how]
        place = graph, (c.c_uint64 * len(after))(*after), c.c_size_t(len(after))
        made = name and node(load(name + '.bc', name, assemble=False), 2, shared, memory(64), n)
        nodes.append(create('cuGraphAddKernelNode', *place, made) if name else create('cuGraphAddEmptyNode', *place))
    for a, b, how in edges:
        data = bytes([how == 2, 0, how == 2, 0, 0, 0, 0, 0])
        how and call('cuGraphAddDependencies', graph, c.byref(nodes[a]), c.byref(nodes[b]), data, c.c_size_t(1))
    if is_child:
        child, graph = graph, create('cuGraphCreate', 0)
        create('cuGraphAddChildGraphNode', graph, None, c.c_size_t(0), child)
    ready = create('cuGraphInstantiateWithFlags', graph, c.c_uint64(0))
    call('cuGraphLaunch', ready, None); call('cuGraphLaunch', ready, None)
"""


def random_program(dice, name):
    """Its lines, and the pairs of its four launches with no path between them. Streams 0 and 1 block each other."""
    lines, before, host, tails, events = [], [], set(), [set() for _ in range(4)], [set(), set()]
    while len(before) < 4:
        kind = dice.choice(["launch"] * 3 + ["record", "wait"] * 3 + ["stream", "event", "work"])
        stream, event = dice.randrange(4), dice.randrange(2)
        if kind == "event":
            lines.append(f"call('cuEventSynchronize', events[{event}])")
            host |= events[event]
            continue
        tails[stream] |= host | (tails[1 - stream] if stream < 2 else set())
        if kind == "launch":
            lines.append(f"run('{name}', {len(before)}, {stream})")
            before.append(set(tails[stream]))
            tails[stream].add(len(before) - 1)
        elif kind == "record":
            lines.append(f"call('cuEventRecord', events[{event}], streams[{stream}])")
            events[event] = set(tails[stream])
        elif kind == "wait":
            lines.append(f"call('cuStreamWaitEvent', streams[{stream}], events[{event}], 0)")
            tails[stream] |= events[event]
        elif kind == "stream":
            lines.append(f"call('cuStreamSynchronize', streams[{stream}])")
            host |= tails[stream]
        else:
            lines.append(f"call('cuMemsetD8Async', shared, 0, 1, streams[{stream}])")
    return [*lines, "call('cuCtxSynchronize')"], {(a, b) for b in range(4) for a in range(b) if a not in before[b]}


class Concurrent(CaptureTest):
    def setUp(self):
        super().setUp()
        self.write("any.yaml", "params: [p, q, n]\ngrid: any\n")
        self.write("tileverify.yaml", "contracts: {'k/*.tileirbc': any.yaml}\n")
        for name, steps in KERNELS.items():
            self.compile(kernel(name, steps), f"{name}.bc")

    def pairs(self):
        """The two kernels, their order, whether it is sure, and the two numbers."""
        found = set()
        for path in self.folder.glob("k/*.pair"):
            text = path.read_text()
            kind = *re.findall(r"^(?:first|second|order): (\w+)", text, re.MULTILINE), "unseen:" not in text
            numbers = list(map(int, re.findall(r"\bn: (\d+)", text)))
            found |= {(*kind, *pair) for pair in zip(numbers[::2], numbers[1::2], strict=True)}
        return found

    def test_random_programs_of_streams_and_events(self):
        program, expected = [], set()
        for seed in range(60):
            name = f"k{seed}"
            self.compile(kernel(name, [STORE]), f"{name}.bc")
            lines, unordered = random_program(random.Random(seed), name)
            program += lines
            expected |= {(name, name, "none", True, *pair) for pair in unordered}
        self.capture(0, PRELUDE + "\n".join(program))
        self.assertEqual(self.pairs(), expected)
        self.assertTrue(60 < len(expected) < 300, len(expected))

    def test_chains_of_dependent_launches(self):
        chains = [[], ["holds"], ["releases"], ["idles"], ["wavers"], [""], ["releases", "holds"], ["releases"] * 3]
        self.capture(0, PRELUDE + "\n".join(f"chain(*{names}, n={n})" for n, names in enumerate(chains)))
        expected = {("dependent", True): [0, 2, 3, 7], ("dependent", False): [4], ("none", False): [3, 4]}
        self.assertEqual(self.pairs(), {("writes", "peeks", *kind, n, n) for kind in expected for n in expected[kind]})
        self.assertEqual(sorted(verdict for _, verdict in self.verdicts(1, "k/*.pair")), ["race", "unknown", "unknown"])

    def test_what_is_no_pair(self):
        self.capture(
            0,
            PRELUDE
            + """run('writes', 0); run('writes', 1); run('waits', 1, is_dependent=True); read(shared, 1)
run('reads', 2, 2); run('reads', 3, 3); run('writes', 4, 1, p=memory(64)); call('cuCtxSynchronize')
for stream in (2, 3):
    run('writes', 5, stream, p=(pooled := create('cuMemAllocAsync', c.c_size_t(64), streams[stream])))
    call('cuMemFreeAsync', pooled, streams[stream])
streams += [create('cuStreamCreate', 1) for _ in range(200)]
for stream in range(3, 203):
    run('writes', 6, stream)
    call('cuEventRecord', events[0], streams[stream])
    call('cuStreamWaitEvent', streams[stream + 1], events[0], 0)
""",
        )
        self.assertEqual(self.pairs(), set())

    def test_a_query_orders_only_if_its_answer_is_heeded(self):
        program = """from producer import cuda
call('cuStreamQuery', streams[2])
for n, (query, subject) in enumerate([(cuda.cuStreamQuery, streams[2]), (cuda.cuEventQuery, events[0])]):
    for heeds in range(3):
        run('writes', 10 * n + heeds, 2); call('cuEventRecord', events[0], streams[2])
        if query(subject) and heeds == 1:
            call('cuStreamSynchronize', streams[2])
        while heeds == 2 and query(subject):
            pass
        run('reads', 10 * n + heeds, 3); call('cuCtxSynchronize')
        assert query(subject) == 0
"""
        self.capture(0, PRELUDE + program)
        self.assertEqual(self.pairs(), {("writes", "reads", "none", True, n, n) for n in (0, 10)})

    def test_an_ignored_query_orders_nothing_whatever_came_before(self):
        program = """from producer import cuda
run('writes', 0, 2); run('idles', 0, 3, p=memory(64)); call('cuEventRecord', events[0], streams[3])
while cuda.cuEventQuery(events[0]):
    pass
call('cuEventRecord', events[0], streams[2]); cuda.cuEventQuery(events[0])
run('reads', 0, 3); call('cuCtxSynchronize')
call('cuLaunchHostFunc', streams[2], c.CDLL(None).getpid, None)
run('writes', 1, 2); cuda.cuStreamQuery(streams[2]); run('reads', 1, 3); call('cuCtxSynchronize')
"""
        self.capture(0, PRELUDE + program)
        self.assertEqual({pair[-2:] for pair in self.pairs()}, {(0, 0), (1, 1)})

    def test_a_loop_that_launches_until_a_query_succeeds_ends(self):
        program = """from producer import cuda
run('idles', 0, 1)
for _ in range(300):
    run('idles', 0)
    if not cuda.cuStreamQuery(streams[1]):
        break
else:
    sys.exit('it never ends')
"""
        self.capture(0, PRELUDE + program)
        self.assertEqual(self.pairs(), set())

    def test_a_captured_graph_has_the_edges_of_its_streams(self):
        program = """run('writes', 0, 3)
call('cuStreamBeginCapture', streams[2], 0)
run('writes', 1, 2)
call('cuEventRecord', events[0], streams[2]); call('cuStreamWaitEvent', streams[3], events[0], 0)
run('writes', 2, 2); run('reads', 3, 3)
call('cuStreamEndCapture', streams[2], c.byref(graph := c.c_uint64()))
call('cuGraphLaunch', create('cuGraphInstantiateWithFlags', graph, 0), streams[3])
"""
        self.capture(0, PRELUDE + program)
        self.assertEqual(self.pairs(), {("writes", "reads", "none", True, 2, 3)})

    def test_random_graphs_that_are_built_node_by_node(self):
        """Nodes 1 and 4 are empty. Edges come with the nodes or afterwards, and each graph runs twice."""
        program, expected = [PRELUDE, GRAPHS], set()
        for seed in range(30):
            name, dice = f"k{seed}", random.Random(seed)
            self.compile(kernel(name, [STORE]), f"{name}.bc")
            edges = [(a, b, dice.random() < 0.5) for b in range(6) for a in range(b) if dice.random() < 0.35]
            program.append(f"build({[None if n in (1, 4) else name for n in range(6)]}, {edges}, {seed % 2})")
            before = [set() for _ in range(6)]
            for a, b, _ in edges:
                before[b] |= {a} | before[a]
            expected |= {(name, a, b) for a, b in itertools.combinations((0, 2, 3, 5), 2) if a not in before[b]}
        self.capture(0, "\n".join(program))
        self.assertEqual({(name, *sorted(numbers)) for name, _, _, _, *numbers in self.pairs()}, expected)
        self.assertEqual({pair[2:4] for pair in self.pairs()}, {("none", True)})

    def test_programmatic_edges(self):
        program = """build(['writes', 'peeks', 'peeks', 'waits', 'reads'], [(0, 1, 2), (0, 2, 2), (0, 3, 2), (1, 4, 0)])
build([None] * 5 + ['writes', 'releases', 'peeks', 'holds', 'peeks'], [(n, n + 1, 2) for n in range(5, 9)])
"""
        self.capture(0, PRELUDE + GRAPHS + program)
        expected = {("writes", "peeks", "dependent", True, *numbers) for numbers in ((0, 1), (0, 2), (5, 7))}
        self.assertEqual(self.pairs(), expected)

    def test_a_graph_is_held_against_what_is_outside_it(self):
        """But its own launches run in turn."""
        program = """call('cuStreamBeginCapture', streams[2], 0); run('writes', 0, 2); run('writes', 1, 2)
call('cuStreamEndCapture', streams[2], c.byref(graph := c.c_uint64()))
ready = create('cuGraphInstantiateWithFlags', graph, 0)
run('reads', 2, 3); call('cuGraphLaunch', ready, streams[3]); call('cuGraphLaunch', ready, streams[2])
run('reads', 3, 2); call('cuCtxSynchronize')
call('cuGraphLaunch', ready, streams[2]); run('reads', 4, 3); call('cuCtxSynchronize')
run('reads', 5, 3); build(['writes'], [])
"""
        self.capture(0, PRELUDE + GRAPHS + program)
        expected = {("writes", "reads", 0, 4), ("writes", "reads", 1, 4), ("reads", "writes", 5, 0)}
        self.assertEqual({(*pair[:2], *pair[4:]) for pair in self.pairs()}, expected)

    def test_copies_and_fills_on_another_stream(self):
        program = """def copy(to, source, stream): call('cuMemcpyAsync', to, source, c.c_size_t(4), streams[stream])
def wait(): call('cuCtxSynchronize')
call('cuMemsetD8Async', shared, 0, c.c_size_t(4), streams[2]); run('reads', 0, 3); wait()
run('writes', 0, 2); copy(memory(64), shared, 3); wait()
copy(shared, memory(64), 3); run('peeks', 0, 2); wait()
run('waits', 0, 2); copy(memory(64), shared, 3); wait()
"""
        self.capture(0, PRELUDE + program)
        found = {each["function"]: each["verdict"] for each in self.records(3, "k/*.pair")}
        names = "reads beside memset", "writes beside memcpy", "peeks beside memcpy"
        self.assertEqual(found, dict.fromkeys(names, "unknown"))

    def test_a_pointer_into_another_launchs_array_is_a_pair_only_if_they_race(self):
        program = "run('writes', 0, 2); run('reads', 1, 3, p=c.c_uint64(shared.value + {}))"
        self.capture(0, PRELUDE + program.format(32))
        self.assertEqual(self.pairs(), set())
        self.capture(0, PRELUDE + program.format(4))
        self.assertEqual([verdict for _, verdict in self.verdicts(1, "k/*.pair")], ["race"])

    def test_a_host_function_may_order_streams(self):
        callback = "call('cuLaunchHostFunc', streams[2], c.CDLL(None).getpid, None)"
        self.capture(0, f"{PRELUDE}run('writes', 0, 2); {callback}; run('reads', 1, 3)")
        self.assertIn("host functions", self.records(3, "k/*.pair")[0]["reason"])

    def test_the_file_is_kept_up_to_date(self):
        program = PRELUDE + "for n in range(10): run('writes', n, 2); run('reads', n, 3); call('cuCtxSynchronize')"
        self.capture(0, program)
        before, path = self.snapshot(), self.saved("pair")
        self.capture(0, program)
        self.capture(0, program, "--check")
        self.assertEqual((self.snapshot(), len(self.pairs())), (before, 8))
        clauses = "requires:\n  - first.n < 9  # mine\n"
        path.write_text(path.read_text() + clauses)
        self.assertIn("stale", self.capture(1, program, "--check"))
        self.capture(0, program)
        self.assertTrue(path.read_text().endswith(clauses))
        self.assertIn("`first.n < 9` does not hold", self.refusal(path))
        self.assertRegex(self.capture(0, program.replace("n, 3)", "n, 2)")), r"orphaned .*\.pair")
        path.unlink()
        self.assertRegex(self.capture(1, program, "--check"), r"missing .*\.pair")


main()
