"""`verify`: trace one function, prove its kernels, and raise on a finding."""

import os
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tileverify.location import program


class Finding(AssertionError):
    """A kernel of the function races or is unsafe, or could not be proved. The message is the gate's report."""


class NotTraced(RuntimeError):
    """Nothing was proved, since the function's launches could not be read off it."""


def _run(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    environment = {name: value for name, value in os.environ.items() if name != "TILEVERIFY_CAPTURE"}
    return subprocess.run([program(), *arguments], env=environment, capture_output=True, text=True, check=False)


def verify(function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> list[str]:
    """Proves the kernels that `function` launches, for these arguments and for all others of the same types and ranks
    that it accepts. The function runs only on symbolic tensors, in another process. Returns what is left uncovered."""
    __tracebackhide__ = True
    from tileverify_trace import single

    with tempfile.TemporaryDirectory(prefix="tileverify-") as scratch:
        traced, kernels = Path(scratch, "traced"), Path(scratch, "kernels")
        traced.mkdir()
        result = single.trace(function, arguments, keywords, traced)
        remarks = [(word, f"{subject}: {detail}") for word, subject, detail in result.get("remarks", ())]
        hand_over = "sh", "-c", 'cp -R "$0"/. "$TILEVERIFY_CAPTURE"', traced
        captured = _run("capture", "--no-gpu", "--output", kernels, "--", *hand_over)
        reasons = [text for word, text in remarks if word == "untraced"]
        if reasons or captured.returncode or "\nuntraced " in captured.stderr:
            raise NotTraced("\n".join(reasons) or captured.stderr)
        judged = _run("check", "--no-settings", "--quiet", kernels)
        if judged.returncode:
            raise Finding((judged.stdout + judged.stderr).replace(f"{kernels}/", ""))
    return [text for _, text in remarks]
