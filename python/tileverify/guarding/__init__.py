"""`guard`: hold a running program's launches to the proofs of a sealed folder."""

import os
from typing import Literal


def guard(
    folder: str | os.PathLike[str],
    action: Literal["raise", "warn", "log"] = "raise",
    *,
    contents: bool = False,
    log: str | os.PathLike[str] | None = None,
) -> None:
    """From now on, a cuTile or Triton launch that no proof in `folder` covers raises `Unproved`, warns, or goes to the
    logger "tileverify". `contents` also checks conditions on arrays' contents, which waits for the GPU. `log` is a file
    for `tileverify capture --guard-log`. Call it before the program first uses cuTile. A later call replaces it."""
    if action not in ("raise", "warn", "log"):
        raise ValueError(f'action is {action!r}, and must be "raise", "warn" or "log"')
    from tileverify.guarding import cutile_hooks, policy, triton_hooks

    chosen = policy.Policy(os.path.abspath(folder), action, contents, log)
    cutile_hooks.install()
    policy.enforce(chosen)
    triton_hooks.install()
