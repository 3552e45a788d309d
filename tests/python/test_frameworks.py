"""Kernels as functions of JAX and PyTorch. PyTorch's cases are skipped unless it is installed."""

import datetime
import math
import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import special

import adjoin as aj


class Jax:
    wrap = staticmethod(aj.to_jax)

    def __init__(self):
        self.jax = pytest.importorskip("jax")
        self.jax.config.update("jax_enable_x64", True)
        self.array, self.vmap = self.jax.numpy.asarray, self.jax.vmap

    def derivative(self, function):
        return self.jax.jacrev(function)


class Torch:
    wrap = staticmethod(aj.to_torch)

    def __init__(self):
        self.torch = pytest.importorskip("torch")
        self.vmap = self.torch.vmap

    def array(self, x):
        return self.torch.tensor(np.asarray(x))

    def derivative(self, function):
        return partial(self.torch.autograd.functional.jacobian, function, create_graph=True)


@pytest.fixture(params=[Jax, Torch], ids=["jax", "torch"])
def it(request):
    return request.param()


def numbers(x):
    return np.array(x.tolist())


def kernel_of(function, inputs, **options):
    return aj.record(function, inputs).compile(backend="bytecode", **options)


def call(spot, vol):
    return aj.max(spot * aj.exp(vol * aj.normal() - vol**2 / 2) - 100, 0)


def cubic(a, v):
    return {"y": a**2 * v[0] * v[1] ** 3, "scaled": a * v}


CALL = kernel_of(call, {"spot": 100, "vol": 0.2})
CUBIC = kernel_of(cubic, {"a": 2, "v": [3, 5]})


def test_a_call_has_blacks_price_vega_and_gamma(it):
    price = it.wrap(CALL, paths=1 << 16, sampler="sobol")
    density = math.exp(-(0.1**2) / 2) / math.sqrt(2 * math.pi)
    vega = it.derivative(lambda vol: price(spot=100.0, vol=vol))(it.array(0.2))
    gamma = it.derivative(it.derivative(lambda spot: price(spot=spot)))(it.array(100.0))
    assert numbers(price()) == pytest.approx(100 * (2 * special.ndtr(0.1) - 1), rel=1e-3)
    assert numbers(vega) == pytest.approx(100 * density, rel=1e-3)
    assert numbers(gamma) == pytest.approx(density / 20, rel=0.02)  # each path's is 0


def test_derivatives_chain_through_a_larger_model(it):
    price = it.wrap(CUBIC)

    def model(x):
        return price(v=x[1:], a=2 * x[0])["y"]  # 4 x0^2 x1 x2^3

    at = it.array([1.0, 3.0, 5.0])
    assert numbers(it.derivative(model)(at)).tolist() == [3000, 500, 900]
    hessian = it.derivative(it.derivative(model))(at)
    assert numbers(hessian).tolist() == [[3000, 1000, 1800], [1000, 0, 300], [1800, 300, 360]]
    with pytest.raises(aj.InvalidError, match="no third"):
        it.derivative(it.derivative(it.derivative(model)))(at)


def test_it_returns_what_the_function_did(it):
    outputs = it.wrap(CUBIC, inputs={"a": 7})(**{"v[1]": it.array(1.0)})
    assert {name: x.tolist() for name, x in outputs.items()} == {"y": 147, "scaled": [21, 7]}
    named = pickle.loads(pickle.dumps(kernel_of(lambda x: {"price": x}, {"x": 1})))
    assert list(it.wrap(named)()) == ["price"]
    assert it.wrap(kernel_of(lambda x: x.T, {"x": np.ones((2, 3))}))().shape == (3, 2)


def test_vmap_gives_a_run_for_each_row(it):
    price = it.wrap(CUBIC)
    mapped = it.vmap(lambda a: price(a=a)["scaled"])(it.array([1.0, 10.0]))
    assert mapped.tolist() == [[3, 5], [30, 50]]


def test_an_input_without_a_greek_can_move_but_has_no_derivative(it):
    price = it.wrap(kernel_of(cubic, {"a": 2, "v": [3, 5]}, greeks=["a"]))
    a, v = it.array(2.0), it.array([1.0, 2.0])
    assert it.derivative(it.derivative(lambda a: price(a=a, v=v)["y"]))(a).tolist() == 16
    with pytest.raises(aj.InvalidError, match="no derivative by 'v'"):
        it.derivative(lambda v: price(a=a, v=v)["y"])(v)
    with pytest.raises(aj.InvalidError, match="no derivative by 'v'"):
        it.derivative(lambda v: it.derivative(lambda a: price(a=a, v=v)["y"])(a))(v)
    with pytest.raises(aj.InvalidError, match="greeks_of"):
        it.wrap(kernel_of(cubic, {"a": 2, "v": [3, 5]}, greeks_of=["y"]))


def test_single_precision_is_only_at_the_ends(it):
    price = it.wrap(kernel_of(lambda x, big: (x + big) - big, {"x": 1, "big": 1e9}))
    quarter = it.array(np.float32(0.25))
    value, slope = price(x=quarter, big=1e9 + 1), it.derivative(lambda x: price(x=x))(quarter)
    assert (value.tolist(), slope.tolist()) == (0.25, 1)
    assert value.dtype == slope.dtype == quarter.dtype
    assert price(x=it.array(np.float16(0.25))).dtype == quarter.dtype
    assert it.wrap(kernel_of(lambda x: x / 2, {"x": 1}))(x=it.array(3)).tolist() == 1.5


def test_other_inputs_keep_their_labels_and_dates(it):
    def accrued(today, rates, scale):
        return scale * rates["b"] * aj.days(datetime.date(2027, 1, 1), today)

    price = it.wrap(
        kernel_of(accrued, {"today": "2027-01-02", "rates": {"a": 1, "b": 2}, "scale": 1})
    )
    given = {"today": datetime.date(2027, 1, 4), "rates": pd.Series({"b": 5, "a": 0})}
    assert price(scale=it.array(2.0), **given).tolist() == 30
    with pytest.raises(aj.InvalidError, match="is a date"):
        price(today=it.array(1.0))


def test_bad_inputs_are_named(it):
    price = it.wrap(CUBIC)
    for inputs, message in [
        ({"vv": it.array(1.0)}, "no input 'vv'; did you mean 'v'"),
        ({"v": it.array(1.0)}, r"'v' has the shape \(2,\), not \(\)"),
        ({"v": [1, 2], "v[0]": it.array(1.0)}, "given twice"),
        ({"a": it.array(1j)}, "must be real"),
    ]:
        with pytest.raises(aj.InvalidError, match=message):
            price(**inputs)
    with pytest.raises(TypeError, match=rf"{it.wrap.__name__}\(\) got .* 'sed'"):
        it.wrap(CUBIC, sed=1)


def test_jax_compiles_maps_and_goes_forward():
    jax, price = Jax().jax, aj.to_jax(CUBIC)

    def y(a):
        return price(a=a)["y"]  # 375 a^2

    rows = jax.numpy.array([1.0, 2.0])
    assert jax.jit(jax.vmap(jax.grad(y)))(rows).tolist() == [750, 1500]
    assert jax.jit(jax.hessian(y))(3.0) == jax.jacfwd(jax.jacfwd(jax.jit(y)))(3.0) == 750
    with pytest.raises(aj.InvalidError, match="no third"):
        jax.jacfwd(jax.hessian(jax.jit(y)))(3.0)


def test_jax_in_its_default_precision():
    jax, price = Jax().jax, aj.to_jax(CUBIC)
    jax.config.update("jax_enable_x64", False)
    value, slope = jax.jit(jax.value_and_grad(lambda a: price(a=a)["y"]))(2.0)
    assert (value, slope, slope.dtype) == (1500, 1500, np.float32)


def test_jax_with_doubles_on_one_thread_keeps_every_digit():
    jax, price = Jax().jax, aj.to_jax(kernel_of(lambda x: x - 1, {"x": 1}))
    jax.config.update("jax_enable_x64", False)

    def after_other_work(x, matrix):  # enough that JAX leaves it to another thread
        return price(x=x + 0 * (matrix @ matrix).sum())

    with jax.enable_x64(True):
        assert jax.jit(after_other_work)(1 + 2.0**-40, np.ones((500, 500))) == 2.0**-40


def test_torchs_backward_takes_one_run(monkeypatch):
    torch, runs, run = Torch().torch, [], aj.Kernel.run
    monkeypatch.setattr(aj.Kernel, "run", lambda *a, **k: runs.append(1) or run(*a, **k))
    a = torch.tensor(2.0, requires_grad=True)
    aj.to_torch(CUBIC)(a=a)["y"].backward()
    assert (a.grad, len(runs)) == (1500, 1)


def test_torchs_transforms_are_right_or_refused():
    torch, price = Torch().torch, aj.to_torch(CUBIC)

    def y(a):
        return price(a=a)["y"]

    func, a = torch.func, torch.tensor(3.0)
    assert func.jacrev(func.jacrev(y))(a) == 750
    assert func.vmap(func.grad(y))(torch.tensor([1.0, 2.0])).tolist() == [750, 1500]
    for transform in func.hessian, func.jacfwd:
        with pytest.raises(NotImplementedError, match="jvp"):
            transform(y)(a)
