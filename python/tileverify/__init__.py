"""Proves GPU tile kernels free of data races and memory faults, from Python."""

from tileverify.location import program
from tileverify.verification import Finding, NotTraced, verify

__all__ = ["Finding", "NotTraced", "program", "verify"]
