"""What the guard raises and warns of."""


class GuardError(RuntimeError):
    """The guard cannot do its work."""


class Unproved(RuntimeError):
    """No proof covers a launch, which was therefore not made."""


class UnprovedWarning(RuntimeWarning):
    """No proof covers a launch, which was made all the same."""


class UncheckedWarning(RuntimeWarning):
    """A proof rests on something that the guard does not check."""
