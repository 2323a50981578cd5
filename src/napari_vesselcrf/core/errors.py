"""The error that users see."""


class VesselError(ValueError):
    """Bad input. The message is one plain sentence that names the cause."""
