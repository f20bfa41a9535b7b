"""Reads contracts off a PyTorch program's wrappers, by running them again on symbolic sizes. See docs/tracing.md.

`watch` notes the calls while the program runs, and imports nothing heavy. All else happens in a fork, from `fork`.
Only `cutile`, `triton` and `cpp` know a kernel language.

PYTEST_DONT_REWRITE: the wheel is a pytest plugin, and pytest warns of its packages that were imported before it.
"""
