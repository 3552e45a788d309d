"""The library's warnings, read into Python's classes and issued."""

import warnings
from collections.abc import Iterable

from ._layout import Layout
from ._library import Pointer, text, user_frame
from .errors import AdjoinWarning, JumpWarning, RequirementWarning, UnreliableWarning

_CLASSES: dict[str, type[AdjoinWarning]] = {
    "jump": JumpWarning,
    "requirement": RequirementWarning,
    "unreliable": UnreliableWarning,
}


def read_warnings(found: Iterable[Pointer], inputs: Layout, outputs: Layout) -> list[AdjoinWarning]:
    return [
        _CLASSES.get(text(it.kind), AdjoinWarning)(
            text(it.message),
            [inputs.names[it.inputs[i]] for i in range(it.input_count)],
            [outputs.names[it.outputs[o]] for o in range(it.output_count)],
        )
        for it in found
    ]


def warn(*found: AdjoinWarning) -> None:
    for warning in found:
        warnings.warn(warning, stacklevel=user_frame()[1])
