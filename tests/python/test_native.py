"""C functions as ops, from cffi and from ctypes."""

import ctypes
import gc
import math
import pickle
import subprocess

import cffi
import numpy as np
import pytest
from scipy import special

import adjoin as aj

SOURCE = """
#include <stddef.h>
void sum_and_product(const double *x, size_t count, double *results, void *data) {
    results[0] = 0, results[1] = 1;
    for (size_t i = 0; i < count; i++)
        results[0] += x[i], results[1] *= x[i];
}
"""
ffi = cffi.FFI()
ffi.cdef("""
    double erf(double), hypot(double, double), ldexp(double, int);
    float erff(float);
    void sum_and_product(const double *, size_t, double *, void *);
""")
libm = ffi.dlopen("libm.so.6")


def by_ctypes(library, name, result, *parameters):
    return ctypes.CFUNCTYPE(result, *parameters)((name, ctypes.CDLL(str(library))))


def erf_rule(x):
    return 2 / math.sqrt(math.pi) * aj.exp(-x * x)


@pytest.mark.parametrize(
    "function", [libm.erf, by_ctypes("libm.so.6", "erf", ctypes.c_double, ctypes.c_double)]
)
def test_a_function_of_doubles_has_values_greeks_and_gammas(function):
    erf, x = aj.native_op("c_erf", function, erf_rule, smooth=True), np.array([0.3, -1.2])
    erf.check(backend="bytecode")
    result = aj.record(lambda x: erf(x).sum(), {"x": x}).compile().run(gammas="x")
    slopes = 2 / math.sqrt(math.pi) * np.exp(-x * x)
    assert result.value == pytest.approx(special.erf(x).sum(), rel=1e-15)
    np.testing.assert_allclose(result.greeks["x"].value, slopes, rtol=1e-14)
    np.testing.assert_allclose(result.gammas["x"]["x"].value, np.diag(-2 * x * slopes), rtol=1e-14)
    assert erf(0.5) == math.erf(0.5)


@pytest.mark.parametrize("backend", ["bytecode", "simd"])
def test_a_kernel_outlives_its_op(backend):
    def kernel():
        length = aj.native_op("length", libm.hypot, lambda a, b, result: (a / result, b / result))
        tape = aj.record(
            lambda scale: length(scale * aj.normal(), scale * aj.normal()), {"scale": 2}
        )
        return tape.compile(backend=backend)

    made = kernel()
    gc.collect()
    result = made.run(20_000, threads=2)
    for got, want in (result, 2), (result.greeks["scale"], 1):
        assert abs(got.value - want * math.sqrt(math.pi / 2)) < 4 * got.error < 0.05


def test_the_general_form_takes_and_gives_arrays(tmp_path):
    library, doubles = tmp_path / "ops.so", ctypes.POINTER(ctypes.c_double)
    command = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", library]
    subprocess.run(command, input=SOURCE, text=True, check=True)
    loaded, parameters = (
        ffi.dlopen(str(library)),
        (doubles, ctypes.c_size_t, doubles, ctypes.c_void_p),
    )
    for function in (
        loaded.sum_and_product,
        by_ctypes(library, "sum_and_product", None, *parameters),
    ):
        both = aj.native_op("both", function, lambda x, result: [1, 1, 1, result[1] / x], results=2)
        result = aj.record(both, {"x": [2, 3, 5]}).compile().run()
        assert result.value.tolist() == [10, 30]
        assert result.greeks["x"].value.tolist() == [[1, 1, 1], [15, 10, 6]]


def test_a_saved_tape_and_a_script_link_to_it_by_name(tmp_path):
    erf = aj.native_op("c_erf", libm.erf, erf_rule, version=2)
    tape = aj.script("input x = 0.5\noutput y = c_erf(x)", ops=[erf])
    tape.save(tmp_path / "erf.tape")
    assert aj.load(tmp_path / "erf.tape", ops=[erf]).compile().run().value == math.erf(0.5)
    with pytest.raises(aj.AdjoinError, match="version"):
        aj.load(tmp_path / "erf.tape", ops=[aj.native_op("c_erf", libm.erf, erf_rule, version=3)])
    with pytest.raises(aj.AdjoinError, match="c_erf"):
        pickle.loads(pickle.dumps(tape))


def test_a_wrong_rule_is_caught():
    with pytest.raises(aj.InvalidError, match="fails"):
        aj.native_op("c_erf", libm.erf, lambda x: aj.exp(-x * x)).check(backend="bytecode")


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (libm.erff, r"this is float f\(float\)"),
        (libm.ldexp, r"this is double f\(double, int\)"),
        (libm.hypot, "takes 2 numbers"),
        (by_ctypes("libm.so.6", "erf", ctypes.c_int, ctypes.c_double), "this is .*c_int"),
        (ctypes.CDLL("libm.so.6").erf, "set the argtypes"),
        (math.erf, "use @adjoin.op"),
    ],
)
def test_a_function_of_another_type_is_refused(function, message):
    with pytest.raises(TypeError, match=message):
        aj.native_op("f", function, erf_rule)
