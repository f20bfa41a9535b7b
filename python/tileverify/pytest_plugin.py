"""`pytest --tileverify DIR` captures the kernels that the tests launch, and then judges them."""

import os
import signal
import subprocess
import sys

import pytest

from tileverify import program

KILLED = 128


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("tileverify")
    group.addoption("--tileverify", metavar="DIR", help="capture the launched kernels in DIR, and prove them race-free")
    group.addoption("--tileverify-check", action="store_true", help="write nothing, and fail if DIR is out of date")
    group.addoption("--tileverify-no-gpu", action="store_true", help="use a stub driver; kernels do not run")


def this_run(config: pytest.Config) -> list[str]:
    arguments = [str(argument) for argument in config.invocation_params.args]
    is_whole_process = arguments == sys.argv[1:]
    return [sys.executable, *(sys.orig_argv[1:] if is_whole_process else ["-m", "pytest", *arguments])]


def run_program(*arguments: str) -> int:
    """Ctrl-C reaches the child too, which has a report to finish."""
    with subprocess.Popen([program(), *arguments]) as child:
        try:
            return child.wait()
        except KeyboardInterrupt:
            child.wait()
            return KILLED + signal.SIGINT


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """A process cannot change its driver, so pytest starts again under capture, before any conftest is imported."""
    options = early_config.known_args_namespace
    flags = [flag for flag in ("check", "no-gpu") if getattr(options, "tileverify_" + flag.replace("-", "_"))]
    if flags and not options.tileverify:
        raise pytest.UsageError(f"--tileverify-{flags[0]} goes with --tileverify DIR")
    runs_no_test = options.help or options.version or options.collectonly
    if not options.tileverify or runs_no_test or "TILEVERIFY_CAPTURE" in os.environ:
        return
    if manager := early_config.pluginmanager.getplugin("capturemanager"):
        manager.suspend_global_capture(in_=True)
    folder = options.tileverify
    status = run_program("capture", f"--output={folder}", *(f"--{f}" for f in flags), "--", *this_run(early_config))
    verdict = run_program("check", "--quiet", "--", folder) if status < KILLED and os.path.isdir(folder) else 0
    sys.exit(status or verdict)
