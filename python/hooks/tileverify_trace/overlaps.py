"""Launches that run at once only on a path that no test took, so that the recorder never saw them together."""

from collections.abc import Callable, Iterator
from typing import Any

from tileverify_trace.explore import Path
from tileverify_trace.launches import Launch


def of_paths(paths: list[Path], serving: Callable[[Path, Launch], list[str]]) -> Iterator[dict[str, Any]]:
    """Those that a recorded path has too are left to the recorder, which sees more of what orders them."""
    recorded = set()
    found: dict[tuple[Any, ...], tuple[Path, Launch, Launch]] = {}
    for path in paths:
        for second in path.launches:
            for first, is_dependent, shared in second.beside:
                kind = first.family.function, second.family.function, is_dependent, shared
                if path.is_recorded:
                    recorded.add(kind)
                found.setdefault((kind, first.family, second.family), (path, first, second))
    for (kind, _, _), (path, first, second) in found.items():
        if kind not in recorded:
            for one in serving(path, first):
                for other in serving(path, second):
                    yield {"kernels": [one, other], "is_dependent": kind[2], "shared": kind[3]}
