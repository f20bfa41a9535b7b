"""Checks that a wrapper does not make. A finding that breaks one names it, in the terms of the wrapper's arguments."""

from collections.abc import Callable, Iterator

from tileverify_trace import terms
from tileverify_trace.eliminate import own
from tileverify_trace.explore import Path
from tileverify_trace.launches import Launch
from tileverify_trace.run import Kind, Run
from tileverify_trace.terms import Term
from tileverify_trace.ties import owner

GRID_LIMIT = 65535  # of axes 1 and 2

# The array whose findings it explains, or "" for the grid's; the condition on a launch; and that on the arguments.
Check = tuple[str, str, str]


def _spelt(condition: Term) -> str:
    return condition.text.replace("@", "")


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
    heeded = _heeded(path)
    for name, array in launch.arrays.items():
        for size in (size for size in own(array.count) if size not in heeded and owner(size) != size):
            seen = {values[size] for values in path.wrapper.relatives if size in values}
            if len(seen) == 1:
                check = terms.equal(terms.variable(size), *seen)
                if (condition := terms.equal(restate(terms.variable(size)), *seen)).variables or not condition.constant:
                    yield name, condition.text, _spelt(check)


def checks(path: Path, launch: Launch, restate: Callable[[Term], Term], known: Run) -> list[Check]:
    """Where the caller gives indices, those and not a size are what a finding is likely to be about."""
    has_indices = any(array.is_integer and array.origin for array in launch.arrays.values())
    return [*_of_grid(path, launch, known), *(() if has_indices else _of_sizes(path, launch, restate))]
