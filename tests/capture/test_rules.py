#!/usr/bin/env python3
"""The tracer's rules against Python and PyTorch themselves: at other sizes that meet a trace's guards, its terms must
give the real result."""

import itertools
import math
import operator
import random
import sys
import unittest
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "cli"))
sys.path.insert(0, str(Path(__file__).parents[2] / "python/hooks"))

import torch
from harness import main
from tileverify_trace import contents, sandbox, stubs, tensor, terms
from tileverify_trace.eliminate import eliminate
from tileverify_trace.ranges import Ranges
from tileverify_trace.run import Run, active
from tileverify_trace.scalars import Int, term_of

NUMBERS = """
-(-a // b); (a + b - 1) // b * b; (a + 15) & ~15; a & 7; a % b + a // b; (a * b + c) // b; (a - c) // 3; divmod(a, c)[1]
math.ceil(a / b); math.floor(a / 2.5); int(a * 0.75); int((c - a) / 2); round(a / b); abs(a - b); a ** 2; 1 << c; a >> 2
1 << (a - 1).bit_length(); min(1 << (a - 1).bit_length(), 4); max(4, 1 << a.bit_length()) + b; smear(a); smear(a) // 2
2 ** math.ceil(math.log2(a)); int(math.log2(a)); int(math.sqrt(a)); int(a & (a - 1) == 0); a ^ b; a | 1; max([a, b, 3])
sum(1 for _ in range(0, a, b)); int(a in range(2, 5)); {3: 7}.get(a, 0) * 0; min(a, 2.5) > 2; int(a / b > 1.5)
math.isqrt(a * b); math.ceil(math.sqrt(a)); round(a ** 0.5); int(math.pow(a / c, 0.5)); int(math.sqrt(a).is_integer())
int(math.sqrt(a) < b); math.gcd(a, 12); math.gcd(a, b, c); math.lcm(a, b); math.lcm(4, a); round((c - a) / 2)
"""

# x is [a, b, c], and i has a integers from 0 to 4.
TENSORS = """
x.view(-1, c); x.transpose(0, 1).reshape(b, -1); x.permute(2, 0, 1).flatten(1); x[:, 1:].reshape(a, -1); x[..., ::2]
x[:, :, : c // 2].view(a * b, -1); x.unsqueeze(1).expand(a, 3, b, c); x[None, -1, :, None]
x.mT.contiguous(); x[2:]; x[:-1]
x.unflatten(2, (1, c)).squeeze(2); x.narrow(1, 1, b - 1); x.chunk(2, -1)[-1]; x.split(2, 1)[-1]; x.movedim(0, 2); x[:3]
x[-2:]; x[:, -a:]; x.unfold(2, 2, 3); x.unfold(0, 2, 1) + 1; x.diagonal(1, 0, 2); x.diagonal(-1)
x.tensor_split(3, 1)[1]; x.tensor_split([1, b], 2)[1]; torch.broadcast_tensors(x[0], x)[0]; F.unfold(x, 1)
x.view(torch.int16); torch.empty_like(x.transpose(0, 2)); x.new_zeros(b, a)
x.transpose(1, 2).half(); x.mT * 2; 2**x / a
x + x[0]; x.sum(1); x.amax((0, 2), keepdim=True); x.max(-1).indices; x @ x.mT; x.softmax(-1); torch.where(x > 0, x, 0)
torch.cat([x, x[:1]]); torch.stack([x, x], 1); F.pad(x, (1, b)); x.repeat(2, 1, a); x.repeat_interleave(b, 0); x[i % a]
x[:, i % b, i % c]; F.linear(x, x[0]); x.gather(0, (i % a).view(-1, 1, 1)); torch.outer(i, i)
F.conv1d(x, x.new_ones(c, b, 3), padding=1); F.conv1d(x, x.new_ones(b, 1, 2), None, 2, a, 2, b); F.conv1d(x.mT, x.mT)
F.conv2d(x[:, None], x.new_ones(c, 1, 2, 2), stride=(1, 2), padding=1); F.conv1d(x, x[:1], padding="valid")
aten.convolution_backward(x[..., :1] + 1, x, x.new_ones(b, b, c), None, [1], [0], [1], False, [0], 1, [True] * 3)[1]
x.std(1); torch.einsum("abc->ca", x)
F.avg_pool1d(x, 2); x.topk(c).indices; x.flatten().argsort(); x.argmax(1); torch.arange(2, a + b, 3); torch.randperm(a)
torch.arange(a).flip(0) * b + 1; torch.arange(a + 1) * c; torch.randint(2, b + 2, (a,))
torch.full((a, b), c); i.sort().values
i.clamp(1, c); (i % c).int(); (i > 1).long(); F.pad(i.clamp(min=0).cumsum(0), (1, 0)); torch.randperm(a * b)[:a] // b
x.diff(dim=1); i.diff(prepend=i[:1])
torch.cat([torch.zeros(1, dtype=torch.long), torch.arange(a) + 1]); torch.tensor([a, b])
torch.zeros(a, dtype=int).add_(2)
torch.zeros(int(torch.tensor([a, b]).prod()), torch.tensor([c, c]).sum().item())
torch.searchsorted(torch.arange(a), i); a - torch.arange(a); torch.arange(a * b).view(a, b).T.flatten()
"""


def smear(n):
    n -= 1
    for shift in (1, 2, 4, 8, 16, 32):
        n |= n >> shift
    return n + 1


def expressions(text):
    return [each.strip() for line in text.strip().splitlines() for each in line.split(";")]


def names(a, b, c, x=None, i=None):
    return {"torch": torch, "F": torch.nn.functional, "aten": torch.ops.aten, "math": math, "smear": smear} | locals()


def trace(text, sizes):
    run = Run({})
    active.append(run)
    try:
        a, b, c = (run.declare("@" + name, size, 1) for name, size in zip("abc", sizes, strict=True))
        x, i = (
            tensor.allocate(*each, torch.device("cpu")) for each in (([a, b, c], torch.float32), ([a], torch.int64))
        )
        with tensor.Mode():
            result = eval(
                text, stubs.BUILTINS | names(Int(a), Int(b), Int(c), tensor.tensor_of(x), tensor.tensor_of(i))
            )
        if not tensor.is_tensor(result):
            return run, term_of(result), []
        array = result.array
        return run, array, list(contents.conditions(array.contents.element, terms.variable("cell"))) * array.is_integer
    finally:
        active.pop()


def others(run):
    for sizes in itertools.product((1, 2, 3, 4, 5, 8, 9), repeat=3):
        values = dict(zip(("@a", "@b", "@c"), sizes, strict=True))
        for root in (name for name in run.domain if "isqrt" in name):
            facts = [fact for fact in run.facts if root in fact.variables]
            [values[root]] = (n for n in range(20) if all(fact.holds(values | {root: n}) for fact in facts))
        if all(guard.condition.holds(values) for guard in run.guards):
            yield sizes, values


def random_term(generator, depth):
    """With a function that computes it plainly. Divisors are positive."""
    if depth == 0:
        leaf = generator.choice(["@a", "@b", "@c", -3, 1, 2, 4, 6])
        return (
            (terms.variable(leaf), operator.itemgetter(leaf))
            if isinstance(leaf, str)
            else (terms.term(leaf), lambda _: leaf)
        )
    (x, f), (y, g) = (random_term(generator, generator.randrange(depth)) for _ in "xy")
    is_positive = Ranges(terms.at_least(terms.variable(name), 1) for name in y.variables).of(y)[0] >= 1
    operations = [(each, each) for each in (operator.add, operator.sub, operator.mul)]
    operations += [
        (terms.minimum, min),
        (terms.maximum, max),
        (terms.at_least, operator.ge),
        (terms.equal, operator.eq),
    ]
    divisions = [(terms.divide, operator.floordiv), (terms.modulo, operator.mod), (terms.cdiv, lambda p, q: -(-p // q))]
    symbolic, plain = generator.choice(operations + divisions * 3 * is_positive)
    return symbolic(x, y), lambda values: plain(f(values), g(values))


class Rules(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        sandbox.prepare({})

    def test_terms_keep_their_values_and_stay_in_their_ranges(self):
        generator = random.Random(1)
        for _ in range(4000):
            term, plain = random_term(generator, 5)
            ranges = Ranges(terms.at_least(terms.variable(name), 1) for name in term.variables)
            values = {name: generator.randint(1, 13) for name in ("@a", "@b", "@c")}
            self.assertEqual(term.at(values), plain(values), term)
            self.assertEqual(ranges.simplify(term).at(values), plain(values), term)
            self.assertTrue(ranges.of(term)[0] <= plain(values) <= ranges.of(term)[1], term)

    def test_elimination_allows_every_launch_of_the_path(self):
        generator = random.Random(2)
        variables = [terms.variable(name) for name in ("@a", "@b", "@c")]
        for _ in range(1500):
            equations = [(terms.variable(name), random_term(generator, 3)[0]) for name in ("p", "q", "r", "grid[0]")]
            values = {each.text: generator.randint(1, 6) for each in variables}
            relations = [generator.choice([terms.at_least, terms.equal])(random_term(generator, 3)[0], 2) for _ in "ab"]
            guards = [each if each.holds(values) else terms.negate(each) for each in relations]
            launch = {known.text: term.at(values) for known, term in equations}
            for clause in eliminate(equations, [*(terms.at_least(each, 1) for each in variables), *guards]).clauses:
                self.assertTrue(clause.holds(launch), (clause, equations, guards, values))

    def test_numbers(self):
        for text, start in itertools.product(expressions(NUMBERS), [(5, 3, 2), (8, 4, 9), (1, 1, 1)]):
            with self.subTest(text, start=start):
                run, term, _ = trace(text, start)
                self.assertIn(start, dict(others(run)))
                for sizes, values in others(run):
                    self.assertEqual(term.at(values), eval(text, names(*sizes)), sizes)

    def test_rounding_up_leaves_a_range(self):
        for text in ("1 << (a - 1).bit_length()", "smear(a)", "2 ** math.ceil(math.log2(a))"):
            self.assertEqual({sizes[0] for sizes, _ in others(trace(text, (8, 1, 1))[0])}, {5, 8})

    def test_tensors(self):
        for text, start in itertools.product(expressions(TENSORS), [(5, 3, 4), (4, 4, 4)]):
            with self.subTest(text, start=start):
                run, array, conditions = trace(text, start)
                self.assertIn(start, dict(others(run)))
                for sizes, values in list(others(run))[::-7]:
                    real = eval(text, names(*sizes, torch.randn(sizes), torch.randint(5, sizes[:1])))
                    self.assertEqual(
                        (real.dtype, [*real.shape]), (array.dtype, [n.at(values) for n in array.sizes]), sizes
                    )
                    for axis in (axis for axis, size in enumerate(real.shape) if size > 1 and real.numel()):
                        self.assertEqual(real.stride(axis), array.strides[axis].at(values), sizes)
                    if array.is_integer:
                        self.check_contents(array.held, conditions, real.flatten().tolist(), values)

    def check_contents(self, held, conditions, cells, values):
        for condition in (each for each in conditions if each.variables <= {*values, "cell"}):
            self.assertTrue(all(condition.holds(values | {"cell": cell}) for cell in cells), condition)
        for index, term in held.cells.items():
            self.assertTrue(not term.variables <= values.keys() or not cells or cells[index] == term.at(values), term)
        self.assertTrue(not held.is_distinct or len(set(cells)) == len(cells))
        self.assertTrue(not held.is_ascending or cells == sorted(cells))


if __name__ == "__main__":
    main()
