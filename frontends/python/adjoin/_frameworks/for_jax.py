"""Runs are callbacks. The derivative of each order is a rule that calls the next."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NoReturn

import jax
import jax.numpy as jnp
import numpy as np

from ..errors import InvalidError
from .flat import Flat, Runner


def _without_derivative(x: Any, why: str) -> Any:
    def refuse(*_: object) -> NoReturn:
        raise InvalidError(why)

    same = jax.custom_jvp(lambda x: x)
    same.defjvp(refuse)
    return same(x)


def _call_back(flat: Flat, order: int, x: Any) -> list[Any]:
    """Numbers cross as words, since JAX may call back on a thread that has not enabled doubles."""
    dtype, shapes = x.dtype, flat.shapes(order)

    def run(words: Any) -> list[Any]:
        found = flat.derivatives(np.asarray(words).view(dtype).astype(float), order)
        return [it.astype(dtype).ravel().view(np.uint32) for it in found]

    like = [np.empty(math.prod(shape), dtype).view(np.uint32) for shape in shapes]
    words = jax.pure_callback(run, like, x.view(np.uint32), vmap_method="sequential")
    return [it.view(dtype).reshape(shape) for it, shape in zip(words, shapes, strict=True)]


def _derivatives(flat: Flat, order: int, x: Any) -> Any:
    """`flat.derivatives`, which JAX can differentiate again."""

    def rule(primals: Any, tangents: Any) -> Any:
        found = _derivatives(flat, order + 1, *primals)
        return found[:-1], [jnp.matmul(it, *tangents, precision="highest") for it in found[1:]]

    function = jax.custom_jvp(partial(_call_back, flat, order))
    function.defjvp(rule)
    return function(x)


def _vector(flat: Flat) -> Any:
    """The variables, in the widest of their precisions but at least single."""
    kinds = [x.dtype for x in flat.variables.values()]
    if any(jnp.issubdtype(kind, jnp.complexfloating) for kind in kinds):
        raise InvalidError("the inputs must be real")
    floats = [kind for kind in kinds if jnp.issubdtype(kind, jnp.floating)]
    dtype = jnp.result_type(*floats, jnp.float32) if floats else jnp.result_type(float)
    parts = [jnp.zeros(0, dtype)]
    for name, x in flat.variables.items():
        why = flat.why_no_greek(name)
        parts.append((_without_derivative(x, why) if why else x).astype(dtype).ravel())
    return jnp.concatenate(parts)


def function_of(runner: Runner) -> Callable[..., Any]:
    def price(**inputs: Any) -> Any:
        flat = Flat(runner, inputs, lambda x: isinstance(x, jax.Array))
        (values,) = _derivatives(flat, 0, _vector(flat))
        return runner.shaped(values)

    return price
