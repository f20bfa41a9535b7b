"""Checks that a wrapper does not make. A finding that breaks one names it, in the terms of the wrapper's arguments."""

import contextlib
from collections.abc import Callable, Iterable, Iterator

from tileverify_trace import terms
from tileverify_trace.eliminate import own
from tileverify_trace.explore import Path
from tileverify_trace.launches import Launch
from tileverify_trace.run import Kind, Run
from tileverify_trace.terms import Term, remainders
from tileverify_trace.ties import owner

GRID_LIMIT = 65535  # of axes 1 and 2

# The array whose findings it explains, "" for the grid's or "*" for all others; the condition on a launch; and that on
# the arguments.
Check = tuple[str, str, str]


def _spelt(condition: Term) -> str:
    return condition.text.replace("@", "").replace(":", ".")


def _of_grid(path: Path, launch: Launch, known: Run) -> Iterator[Check]:
    arguments = {name for values in path.wrapper.relatives for name in values}
    for axis, size in enumerate(launch.grid[1:], 1):
        fits = terms.at_least(GRID_LIMIT, terms.variable(f"grid[{axis}]"))
        if size.variables and size.variables <= arguments and not known.knows(fits):
            yield "", fits.text, _spelt(terms.at_least(GRID_LIMIT, size))


def _heeded(path: Path) -> set[str]:
    """The variables that decide a branch, a grid or an allocation, or that are tied to one which does."""
    heeded = {name for guard in path.run.guards if guard.kind is Kind.BRANCH for name in guard.condition.variables}
    for launch in path.launches:
        made = [each for each in launch.arrays.values() if not each.origin and not each.storage.copy_of]
        heeded = heeded.union(*(size.variables for size in [*launch.grid, *(each.count for each in made)]))
    return heeded.union(*(group for group in path.wrapper.tied if heeded.intersection(group)))


def _of_sizes(path: Path, launch: Launch, restate: Callable[[Term], Term]) -> Iterator[Check]:
    """A size that the wrapper pays no heed to, and that was the same in every call."""
    heeded = _heeded(path).union(*(each.variables for each in _relations(path, launch)))
    for name, array in launch.arrays.items():
        for size in (size for size in own(array.count) if size not in heeded and owner(size) != size):
            seen = {values[size] for values in path.wrapper.relatives if size in values}
            if len(seen) == 1:
                check = terms.equal(terms.variable(size), *seen)
                if (condition := terms.equal(restate(terms.variable(size)), *seen)).variables or not condition.constant:
                    yield name, condition.text, _spelt(check)


def clipped(quantities: Iterable[Term]) -> list[tuple[Term, Term]]:
    """For each slice such as `workspace[:n]`, the size that matters to nothing else, and the length asked of it."""
    quantities = list(quantities)
    found: dict[tuple[Term, Term], None] = {}
    for atom in (atom for each in quantities for atom in each.atoms if atom.op == "min"):
        for size, wanted in atom.operands, atom.operands[::-1]:
            elsewhere = (terms.replace(each, atom.term, wanted).variables for each in quantities)
            is_size = size.op == "variable" and owner(size.text) != size.text
            if is_size and wanted.variables and not any(size.text in names for names in elsewhere):
                found[size, wanted] = None
    return list(found)


def _relations(path: Path, launch: Launch) -> list[Term]:
    """That divisions leave nothing over and that slices are not cut short, where that was so in every call."""
    sizes = [size for each in launch.arrays.values() for size in each.sizes]
    quantities = [*launch.grid, *launch.scalars.values(), *sizes]
    compiled_in = [guard.subject for guard in path.run.guards[: launch.guard_count] if guard.kind is Kind.VALUE]
    found = [terms.equal(each, 0) for each in remainders([*quantities, *compiled_in])]
    found += [terms.at_least(size, wanted) for size, wanted in clipped(quantities)]
    held = []
    for condition in dict.fromkeys(found):
        calls = [values for values in path.wrapper.relatives if condition.variables <= values.keys()]
        if calls and all(map(condition.holds, calls)) and not path.run.knows(condition):
            held.append(condition)
    return held


def broken(path: Path, values: dict[str, int]) -> str:
    """Those that one call breaks."""
    conditions = dict.fromkeys(each for launch in path.launches for each in _relations(path, launch))
    return " and ".join(f"`{_spelt(each)}`" for each in conditions if not each.holds(values))


def _of_relations(path: Path, launch: Launch, restate: Callable[[Term], Term]) -> Iterator[Check]:
    for relation in _relations(path, launch):
        with contextlib.suppress(ZeroDivisionError):
            if not own(condition := restate(relation)) and condition is not terms.TRUE:
                yield "*", condition.text, _spelt(relation)


def checks(path: Path, launch: Launch, restate: Callable[[Term], Term], known: Run) -> list[Check]:
    """Where the caller gives indices, those and not a size are what a finding is likely to be about."""
    has_indices = any(array.is_integer and array.origin for array in launch.arrays.values())
    sizes = () if has_indices else _of_sizes(path, launch, restate)
    return [*_of_grid(path, launch, known), *sizes, *_of_relations(path, launch, restate)]
