"""The caller's tensors that a kernel may be meant to fill, whatever their names. `capture` decides, since it sees what
the kernel does with them."""

from collections.abc import Iterable
from typing import Any

from tileverify_trace.calls import TensorInput, members
from tileverify_trace.cases import conditions_of
from tileverify_trace.explore import Path
from tileverify_trace.launches import Launch
from tileverify_trace.run import Kind


def _positions(path: Path, related: frozenset[str]) -> set[str]:
    """The integer arguments that are neither a size nor always the same constant. One may say where to write."""
    guards = (guard for guard in path.run.guards if guard.kind is Kind.VALUE)
    fixed = {guard.subject.text for guard in guards if not path.wrapper.may_vary(path, guard.subject)}
    return {name for each in path.builder.integers.values() for name in each.variables} - related - fixed


def _demand(path: Path, launch: Launch, name: str) -> tuple[set[tuple[str, str]], set[str]] | None:
    """The parameters of other launches that must not be written, and the scalars that must not steer. None unless it
    is all of an argument whose sizes follow from the others, or alone decide the grid, and PyTorch never writes it."""
    array = launch.arrays[name]
    if name in launch.outputs and not array.origin:
        return set(launch.outputs[name]), set()
    origin = array.storage.copy_of[0].origin if array.storage.copy_of else array.origin
    inputs = (each for each in members(path.wrapper.form.arguments) if isinstance(each, TensorInput))
    is_argument = any(each.name == origin and not each.is_state for each in inputs)
    if not is_argument or array.cuts or array.storage.version or "[" in name or name in launch.overlapping:
        return None
    own = path.builder.arrays[origin].count.variables
    equalities = [each for each in [*conditions_of(path, launch), *path.ties] if each.op == "eq"]
    related = frozenset[str]().union(
        *(each.variables for each in equalities if each.variables - own and each.variables & own)
    )
    in_grid = frozenset[str]().union(*(size.variables for size in launch.grid))
    is_alone = not any(other.origin and other is not array for other in launch.arrays.values())
    positions = _positions(path, related)
    if not own <= related and not (is_alone and own & in_grid):
        return None
    if positions & in_grid.union(*launch.varying.values()):
        return None
    others = {(each.family.key, its) for each, its in array.storage.launches if (each, its) != (launch, name)}
    return others, {scalar for scalar, value in launch.scalars.items() if value.variables & positions}


def candidates(uses: Iterable[tuple[Path, Launch]]) -> list[dict[str, Any]]:
    """Those that are so at all these launches of one kernel function, as entries of a case's `outputs`."""
    uses = [(path, launch) for path, launch in uses if not launch.is_trial]
    found = []
    for name in sorted({name for _, launch in uses for name, array in launch.arrays.items() if array.origin}):
        demands = []
        for path, launch in (use for use in uses if name in use[1].arrays):
            if (demand := _demand(path, launch, name)) is None:
                break
            demands.append(demand)
        else:
            others, scalars = (sorted(set().union(*each)) for each in zip(*demands, strict=True))
            found.append({"array": name, "unwritten": others, "is_callers": True, "unless_steered_by": scalars})
    return found
