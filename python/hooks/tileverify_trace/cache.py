"""Keeps a trace for the next capture that has the same code, settings, calls, GPU and environment."""

import contextlib
import hashlib
import json
import os
import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from tileverify_trace import calls, languages, sandbox, watch
from tileverify_trace.recorder import Record

SECONDS_KEPT = 30 * 24 * 60 * 60
ADDRESS = re.compile(r"\b\d{14,15}\b")  # as an `id` is
FLEETING = ("_", "OLDPWD", "SHLVL")


Stamps = dict[str, list[int]]  # by file: its size, and when it last changed


def _stamps(files: Iterable[object]) -> Stamps:
    """By the time of the inode, which a copy or a build cannot set back."""
    private, found = os.environ["TILEVERIFY_CAPTURE"], {}
    for file in sorted(file for file in files if isinstance(file, str) and watch.is_users(file)):
        with contextlib.suppress(OSError):
            status = os.stat(file)
            found[file.replace(private, "")] = [status.st_size, status.st_ctime_ns * (private not in file)]
    return found


def _sources() -> Stamps:
    files = {vars(module).get("__file__") for module in list(sys.modules.values()) if hasattr(module, "__dict__")}
    # A script has lost its `__file__` by the time that it exits.
    files.add(getattr(getattr(sys.modules.get("__main__"), "__loader__", None), "path", None))
    return _stamps(files | watch.sources)


def _were_edited_meanwhile(stamps: Stamps) -> bool:
    """Then the program may have run the old text. This file was unpacked when the capture began."""
    start = os.stat(__file__).st_ctime_ns
    return any(changed > start for _, changed in stamps.values())


def _text(value: object) -> str:
    """A table of plain data counts at any size and depth, since it may have been read from a file."""
    if type(value) in (dict, list, tuple):
        with contextlib.suppress(TypeError, ValueError, RecursionError):
            return ADDRESS.sub("address", json.dumps(value))
    return calls.plain_text(value)


def _ingredients(seen: Record, budget: int) -> Iterator[object]:
    private = os.environ["TILEVERIFY_CAPTURE"]
    yield budget, sys.version, seen.gpu | {"mem_get_info": None} if seen.gpu else None, sorted(seen.unreadable.items())
    yield [getattr(sys.modules.get(name), "__version__", None) for name in ("torch", "cuda.tile", "triton")]
    yield [hashlib.sha256(path.read_bytes()).digest() for path in sorted(Path(watch.OURS).glob("tileverify_*/*.py"))]
    for names in sorted(sandbox.modules_of(seen.packages), key=lambda names: str(names.get("__name__"))):
        for owner in (names, *(vars(each) for each in names.values() if sandbox.is_own_class(each, names))):
            values = [(key, _text(value)) for key, value in owner.items() if key[:2] not in ("__", "@p")]
            yield repr(values).replace(private, "")
    yield sys.orig_argv if "-c" in sys.orig_argv else None
    for environment in sorted(sorted(each) for each in {form.environment for form in seen.calls}):
        yield [(name, value.replace(private, "")) for name, value in environment if name not in FLEETING]
    yield sorted(repr((form, sorted(call.values for call in own))) for form, own in seen.calls.items())
    yield sorted(repr((family.key, forms, is_backward)) for (family, forms), is_backward in seen.launched.items())
    yield sorted({languages.of(each[1]).describe(*each)["identity"] for each in seen.compiled})


def _store(path: Path, result: dict[str, Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    for old in path.parent.glob("*.trace"):
        if old.stat().st_mtime < time.time() - SECONDS_KEPT:
            old.unlink()
    with tempfile.NamedTemporaryFile("w", dir=path.parent, suffix=".trace", delete=False) as draft:
        json.dump(result, draft)
    os.replace(draft.name, path)


def cached(seen: Record, budget: int, trace: Callable[[Record, int], dict[str, Any]]) -> dict[str, Any]:
    if not (folder := os.environ.get("TILEVERIFY_CACHE")):
        return trace(seen, budget)
    sources = _sources()
    key = hashlib.sha256(repr([sources, *_ingredients(seen, budget)]).encode()).hexdigest()
    path = Path(folder, "traces", f"{key}.trace")
    with contextlib.suppress(OSError, ValueError):
        result = dict(json.loads(path.read_text()))
        if _stamps(result["imported"]) == result["imported"]:
            path.touch()
            return result
    result = trace(seen, budget)
    imported = result["imported"] = _stamps(result.get("imported", ()))
    if "failure" not in result and not result["reads_files"] and not _were_edited_meanwhile(sources | imported):
        with contextlib.suppress(OSError):
            _store(path, result)
    return result
