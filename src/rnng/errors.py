"""The error that users see."""


class RnngError(ValueError):
    """Bad input or a request with no meaning. The message names the place and the remedy."""
