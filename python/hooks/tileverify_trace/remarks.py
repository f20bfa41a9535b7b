"""What the user is told of the limits of a trace: a word, a subject and the detail."""

import os
import traceback
from collections.abc import Iterator, Mapping, Sequence

from tileverify_trace.explore import Wrapper
from tileverify_trace.run import Kind

Remark = tuple[str, str, str]
MAX_LISTED = 4


def listing(items: Sequence[str]) -> str:
    return ", ".join(items[:MAX_LISTED]) + f" and {len(items) - MAX_LISTED} more" * (len(items) > MAX_LISTED)


def own_fault(error: Exception) -> str:
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"the tracer failed at {os.path.basename(place.filename)}:{place.lineno}: {error!r}"


def _fixed_places(wrapper: Wrapper) -> Iterator[str]:
    """Where an input became a plain number, other than to be compiled in."""
    for path in wrapper.paths:
        compiled_in = {name for launch in path.launches for each in launch.varying.values() for name in each}
        for guard in path.run.guards[: max((launch.guard_count for launch in path.launches), default=0)]:
            if guard.kind is Kind.VALUE and guard.subject.variables - compiled_in:
                yield str(guard.site)


def on_wrappers(name: str, wrappers: Sequence[Wrapper]) -> Iterator[Remark]:
    """The forms of one function."""
    paths = [path for wrapper in wrappers for path in wrapper.paths]
    taken = {(guard.site, guard.truth) for path in paths for guard in path.run.guards}
    unreached = {str(site) for each in wrappers for site, truth in each.unreached if (site, truth) not in taken}
    fixed = {place for wrapper in wrappers for place in _fixed_places(wrapper)}
    parts = [f"a path on which {limit}" for limit in sorted({path.outcome.limit for path in paths} - {""})[:1]]
    parts += [f"a branch for which no input was found, at {listing(sorted(unreached))}"] * bool(unreached)
    parts += [f"other sizes or integers than a few, which become plain numbers at {listing(sorted(fixed))}"] * bool(
        fixed
    )
    parts += ["paths beyond the budget"] * any(wrapper.is_cut_short for wrapper in wrappers)
    for place in {place for path in paths for place in path.run.lost}:
        yield "unwritten", name, f"for some layouts {place} copies the empty result, and a kernel fills only the copy"
    if parts:
        yield "uncovered", name, "; ".join(parts)


def on_constants(varying: Mapping[str, Sequence[str]]) -> Iterator[Remark]:
    """Of kernels, the compile-time constants that depend on the inputs."""
    if len(varying) > MAX_LISTED:
        yield "uncovered", listing(sorted(varying)), "other values of the constants that depend on their inputs"
    else:
        yield from (("uncovered", name, f"other values of {', '.join(each)}") for name, each in varying.items())
