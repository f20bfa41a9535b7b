"""What the user is told of the limits of a trace: a word, a subject and the detail."""

import os
import traceback
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from tileverify_trace import settings
from tileverify_trace.explore import Path, Wrapper
from tileverify_trace.run import Guard, Kind

Remark = tuple[str, str, str]
MAX_LISTED = 4
REASON = ", because "


def listing(items: Sequence[str]) -> str:
    return ", ".join(items[:MAX_LISTED]) + f" and {len(items) - MAX_LISTED} more" * (len(items) > MAX_LISTED)


def own_fault(error: Exception) -> str:
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"the tracer failed at {os.path.basename(place.filename)}:{place.lineno}: {error!r}"


def _fixings(wrapper: Wrapper) -> Iterator[tuple[Path, Guard]]:
    """Where an input became a plain number, other than to be compiled in."""
    for path in wrapper.paths:
        compiled_in = {name for launch in path.launches for each in launch.varying.values() for name in each}
        for guard in path.run.guards[: max((launch.guard_count for launch in path.launches), default=0)]:
            if guard.kind is Kind.VALUE and guard.subject.variables - compiled_in - wrapper.axes.keys():
                yield path, guard


def stuck_places(wrapper: Wrapper) -> Iterator[tuple[str, str]]:
    """Where a size became a plain number and no other than the tests' and 1 got through, each with a kernel
    function that follows. The contract then has the tests' sizes alone, whatever the wrapper checks later."""
    fixings = [(path, guard) for path, guard in _fixings(wrapper) if not path.outcome.refusal]
    tested = {guard.condition for path, guard in fixings if path.is_recorded}
    passed = {
        guard.site for path, guard in fixings if guard.condition not in tested and path.run.value(guard.subject) != 1
    }
    for path, guard in fixings:
        is_size = guard.condition.op == "eq" and any(".shape[" in name for name in guard.subject.variables)
        if is_size and path.is_recorded and guard.site not in passed:
            later = (each for each in path.launches if guard in path.run.guards[: each.guard_count])
            yield from ((guard.site.quotation, each.family.function) for each in later)


def on_wrappers(name: str, wrappers: Sequence[Wrapper]) -> Iterator[Remark]:
    """The forms of one function."""
    paths = [path for wrapper in wrappers for path in wrapper.paths]
    taken = {(guard.site, guard.truth) for path in paths for guard in path.run.guards}
    unreached = {site.quotation for each in wrappers for site, truth in each.unreached if (site, truth) not in taken}
    fixed = {guard.site.quotation for wrapper in wrappers for _, guard in _fixings(wrapper)}
    limits = sorted({path.outcome.limit for path in paths} - {""})
    parts = [f"a path that the tracer cannot follow{REASON}{limit}" for limit in limits[:1]]
    parts += [f"a branch for which no input was found, at {listing(sorted(unreached))}"] * bool(unreached)
    parts += [f"other sizes or integers than a few, which become plain numbers at {listing(sorted(fixed))}"] * bool(
        fixed
    )
    restless = {s.variable.name for each in wrappers for s in each.form.settings if settings.is_restless(s.variable)}
    parts += [other_values(sorted(restless))] * bool(restless)
    parts += ["paths beyond the budget"] * any(wrapper.is_cut_short for wrapper in wrappers)
    yield from (("uncovered", name, part) for part in parts)


def for_contract(remarks: Iterable[Remark], kernel: str, wrappers: Collection[str]) -> list[str]:
    """What is uncovered of a kernel and its wrappers. Reasons are left out: they have lines and the caller's data."""
    return sorted(
        detail.partition(REASON)[0]
        for word, subject, detail in remarks
        if word == "uncovered" and (subject == kernel or subject in wrappers)
    )


def other_values(constants: Sequence[str]) -> str:
    return f"other values of {', '.join(constants)}"


def on_constants(varying: Mapping[str, Sequence[str]]) -> Iterator[Remark]:
    """Of kernels, the compile-time constants that depend on the inputs."""
    if len(varying) > MAX_LISTED:
        yield "uncovered", listing(sorted(varying)), "other values of the constants that depend on their inputs"
    else:
        yield from (("uncovered", name, other_values(each)) for name, each in varying.items())
