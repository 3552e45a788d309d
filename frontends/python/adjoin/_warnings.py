"""The library's warnings, read into Python's classes."""

from collections.abc import Iterable

from ._library import Pointer, text
from .errors import AdjoinWarning, JumpWarning, RequirementWarning, UnreliableWarning

_CLASSES: dict[str, type[AdjoinWarning]] = {
    "jump": JumpWarning,
    "requirement": RequirementWarning,
    "unreliable": UnreliableWarning,
}


def read_warnings(
    found: Iterable[Pointer], inputs: list[str], outputs: list[str]
) -> list[AdjoinWarning]:
    return [
        _CLASSES.get(text(it.kind), AdjoinWarning)(
            text(it.message),
            [inputs[it.inputs[i]] for i in range(it.input_count)],
            [outputs[it.outputs[o]] for o in range(it.output_count)],
        )
        for it in found
    ]
