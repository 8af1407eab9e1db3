"""The one error that bytes from the network can cause."""


class Malformed(ValueError):
    """The bytes break the specification."""
