"""A kernel as one differentiable function of JAX or PyTorch. Each is imported when asked for."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from .._kernel import Kernel
from .._options import RunAndPathOptions, check_keywords
from .flat import Runner

if TYPE_CHECKING:
    from typing_extensions import Unpack


def to_jax(
    kernel: Kernel, paths: float | None = None, **options: Unpack[RunAndPathOptions]
) -> Callable[..., Any]:
    """A function that takes inputs by name, and returns what the recorded function did.

    Each call is `kernel.run(paths, **options)`, so all are on the same draws. It works under `jit`
    and `vmap`. Its first derivatives are the Greeks and its second the gammas; a third is refused.
    """
    from .for_jax import function_of

    check_keywords("to_jax", options, RunAndPathOptions)
    return function_of(Runner(kernel, paths, options))


def to_torch(
    kernel: Kernel, paths: float | None = None, **options: Unpack[RunAndPathOptions]
) -> Callable[..., Any]:
    """As `to_jax`, for PyTorch's reverse mode."""
    from .for_torch import function_of

    check_keywords("to_torch", options, RunAndPathOptions)
    return function_of(Runner(kernel, paths, options))
