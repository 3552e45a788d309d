"""The library's errors as exceptions, and its warnings as Python's."""

from collections.abc import Sequence


class AdjoinError(Exception):
    """Any failure that the library reports, but running out of memory."""


class InvalidError(AdjoinError, ValueError):
    """Bad usage or input, or input past a limit."""


class NotFiniteError(AdjoinError, ArithmeticError):
    """An output is NaN or infinite on some path."""


class UnavailableError(AdjoinError, RuntimeError):
    """The backend is missing, refuses the tape, or failed."""


class CancelledError(AdjoinError):
    """The progress callback returned False."""


class AdjoinWarning(UserWarning):
    """A reason for doubt, from the recording or a run, with the figures that it concerns."""

    def __init__(
        self, message: str, inputs: Sequence[str] = (), outputs: Sequence[str] = ()
    ) -> None:
        super().__init__(message)
        self.inputs = list(inputs)
        self.outputs = list(outputs)


class JumpWarning(AdjoinWarning):
    """Greeks miss a jump: `jumps` is "off", or the jump is one that cannot be accounted for."""


class UnreliableWarning(AdjoinWarning):
    """Some figures of a run rest on so few samples that their errors cannot be trusted."""


class RequirementWarning(AdjoinWarning):
    """Some paths broke a `require` that depends on a draw."""


class OnePathWarning(AdjoinWarning):
    """NumPy was asked for a statistic of one path's value, where one across paths may be meant."""


class NotFiniteWarning(AdjoinWarning):
    """A Greek or gamma is NaN, while the other figures stand."""
