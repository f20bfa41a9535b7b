"""Proves GPU tile kernels free of data races and memory faults, from Python."""

from tileverify.guarding import guard
from tileverify.guarding.errors import GuardError, UncheckedWarning, Unproved, UnprovedWarning
from tileverify.location import program
from tileverify.verification import Finding, NotTraced, verify

__all__ = [
    "Finding",
    "GuardError",
    "NotTraced",
    "UncheckedWarning",
    "Unproved",
    "UnprovedWarning",
    "guard",
    "program",
    "verify",
]
