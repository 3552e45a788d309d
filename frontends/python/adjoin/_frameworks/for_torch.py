"""Runs are autograd functions. The `backward` of each order applies the next."""

from collections.abc import Callable
from functools import cache, reduce
from typing import Any, NoReturn

import numpy as np
import torch

from ..errors import InvalidError
from .flat import Flat, Runner

Derivatives = Callable[[bytes, int], list[Any]]  # at the doubles in those bytes, up to that order


class _WithoutDerivative(torch.autograd.Function):  # type: ignore[misc]
    generate_vmap_rule = True

    @staticmethod
    def forward(x: Any, why: str) -> Any:
        return x.clone()

    @staticmethod
    def setup_context(context: Any, inputs: tuple[Any, str], output: Any) -> None:
        context.why = inputs[1]

    @staticmethod
    def backward(context: Any, gradient: Any) -> NoReturn:
        raise InvalidError(context.why)


class _Derivative(torch.autograd.Function):  # type: ignore[misc]
    """That of some order, at a vector of doubles.

    It has no `jvp`, since PyTorch would take the forward derivative of one to be 0.
    """

    @staticmethod
    def forward(x: Any, derivatives: Derivatives, order: int) -> Any:
        # The Greeks come with the value, so `backward` finds them in the cache.
        return torch.tensor(derivatives(x.detach().numpy().tobytes(), max(order, 1))[order])

    @staticmethod
    def setup_context(context: Any, inputs: tuple[Any, Derivatives, int], output: Any) -> None:
        x, context.derivatives, context.order = inputs
        context.save_for_backward(x)

    @staticmethod
    def backward(context: Any, gradient: Any) -> tuple[Any, None, None]:
        slopes = _Derivative.apply(*context.saved_tensors, context.derivatives, context.order + 1)
        return torch.tensordot(gradient, slopes, gradient.ndim), None, None

    @staticmethod
    def vmap(info: Any, axes: tuple[Any, ...], x: Any, *rest: Any) -> tuple[Any, int]:
        return torch.stack([_Derivative.apply(row, *rest) for row in x.unbind(axes[0])]), 0


def _vector(flat: Flat) -> Any:
    parts = [torch.zeros(0, dtype=torch.float64, device="cpu")]
    for name, x in flat.variables.items():
        if x.is_complex():
            raise InvalidError("the inputs must be real")
        why = flat.why_no_greek(name)
        parts.append((_WithoutDerivative.apply(x, why) if why else x).cpu().double().ravel())
    return torch.cat(parts)


def _like(values: Any, tensors: list[Any]) -> Any:
    """On their device, and in the widest of their precisions but at least single."""
    floats = [x.dtype for x in tensors if x.is_floating_point()]
    dtype = reduce(torch.promote_types, floats, torch.float32) if floats else torch.float64
    return values.to(tensors[0].device if tensors else "cpu", dtype)


def function_of(runner: Runner) -> Callable[..., Any]:
    def price(**inputs: Any) -> Any:
        flat = Flat(runner, inputs, torch.is_tensor)
        derivatives = cache(lambda x, order: flat.derivatives(np.frombuffer(x), order))
        values = _Derivative.apply(_vector(flat), derivatives, 0)
        return runner.shaped(_like(values, list(flat.variables.values())))

    return price
