"""NumPy's and SciPy's functions: each that records against NumPy itself, and the rest refused."""

import re
import warnings

import numpy as np
import pandas as pd
import pytest
import scipy
from numpy import linalg
from numpy.testing import overrides
from scipy import special

import adjoin as aj
from adjoin._numpy import functions, ufuncs

INPUTS = {
    "x": 0.37,
    "p": np.array([0.62, 0.11, 0.83]),
    "v": np.array([0.9, -1.7, 0.25]),
    "m": np.array([[0.1, 2.3, -0.7], [-1.9, 0.4, 1.2], [2.8, -0.6, 0.5]]),
}


def after(change, array):
    """A copy of the array, once a statement has changed it."""
    a = array.copy()
    exec(change, {"np": np, "a": a, **after.scope})
    return a


def evaluate(expression, **inputs):
    after.scope = inputs
    modules = {"np": np, "linalg": linalg, "special": special, "scipy": scipy, "aj": aj}
    return eval(expression, {**modules, "after": after, **inputs})


def run(expression, inputs=INPUTS):
    tape = aj.record(lambda **given: evaluate(expression, **given), inputs)
    return tape.compile(backend="scalar").run(paths=1)


def numpys_slopes(expression, inputs, name):
    """By a central difference of fourth order."""

    def moved(index, step):
        value = np.array(inputs[name], float)
        value[index] += step
        return np.asarray(evaluate(expression, **inputs | {name: value[()]}), float)

    def slope(index, h=1e-4):
        near, far = (moved(index, it) - moved(index, -it) for it in (h, 2 * h))
        return (8 * near - far) / (12 * h)

    slopes = np.stack([slope(index) for index in np.ndindex(np.shape(inputs[name]))], -1)
    return slopes.reshape(slopes.shape[:-1] + np.shape(inputs[name]))


def assert_as_numpy(expression, inputs=INPUTS):
    result, want = run(expression, inputs), np.asarray(evaluate(expression, **inputs), float)
    assert np.shape(result.value) == want.shape
    np.testing.assert_allclose(result.value, want, rtol=1e-13, atol=1e-15)
    for name in inputs.keys() & set(re.findall(r"\w+", expression)) | {"x"} & inputs.keys():
        slopes = numpys_slopes(expression, inputs, name)
        np.testing.assert_allclose(result.greeks[name].value, slopes, rtol=1e-8, atol=1e-9)


def calls(arguments, names, module="np"):
    return [f"{module}.{name}({arguments})" for name in names.split()]


CASES = [
    *calls("v", "absolute arcsinh arctan cbrt conjugate cos cosh deg2rad degrees exp exp2 expm1"),
    *calls("v", "fabs negative positive rad2deg radians reciprocal sign sin sinh square tan tanh"),
    *calls("p", "log log10 log1p log2 sqrt"),
    *calls("v / 2", "arccos arcsin arctanh"),
    *calls("1 + p", "arccosh"),
    *calls("m, v", "add arctan2 copysign divide fmax fmin heaviside hypot logaddexp logaddexp2"),
    *calls("m, v", "maximum minimum multiply subtract greater greater_equal less less_equal"),
    *calls("m, v", "matmul matvec vecdot dot inner kron outer cross append"),
    *calls("v, m", "vecmat"),
    *calls("p, m", "power float_power"),
    *calls("m > 0, v > 0", "bitwise_and bitwise_or bitwise_xor equal not_equal"),
    *calls("m > 0, v > 0", "logical_and logical_or logical_xor"),
    *calls("v > 0", "invert logical_not"),
    *calls("v", "cosm1 erf erfc exp10 expit exprel log_expit log_ndtr ndtr", "special"),
    *calls("p", "erfcinv logit ndtri", "special"),
    *calls("p, v", "boxcox boxcox1p", "special"),
    *calls("np.stack([x, 0, -x]), p", "xlog1py xlogy", "special"),
    *calls("v", "cbrt exp2 expm1 softplus", "special"),
    "np.fmax(v, [np.nan, 0, 0]) + np.fmin([np.nan, 0, 0], p) + np.copysign(x, -0.0)",
    # Reductions, over everything and along an axis.
    *(
        case
        for arguments in ("m", "m, 0", "m, axis=-1, keepdims=True", "np.stack([m, m**2]), (0, 2)")
        for case in calls(arguments, "amax amin average max mean median min prod ptp std sum var")
    ),
    *(
        case
        for arguments in ("m", "m, 0", "m, axis=-1, keepdims=True", "m > 1, 1")
        for case in calls(arguments, "argmax argmin")
    ),
    *calls("m > 0.45, 1", "all any count_nonzero"),
    *calls("m, 1", "cumprod cumsum sort diff"),
    *calls("m, axis=0", "cumulative_prod cumulative_sum sort trapezoid"),
    "np.diff(m > 0, 2, prepend=True) + np.diff(m > 0, prepend=0)[:, 1:]",
    *calls("m, None", "sort cumsum"),
    *calls("m, ddof=1, axis=1", "std var"),
    "np.partition(m, 1, axis=0)[1]",
    "np.quantile(m, [[0, 0.3], [0.62, 1]], 1, keepdims=True)",
    "np.quantile(m, 0.3, method='hazen') + np.quantile(m, 0.3, method='higher')",
    "np.percentile(m, [10, 95])",
    "np.average(m, 0, p) + np.average([1, 2, 4], weights=p, returned=True)[1]",
    *calls("m", "cov corrcoef"),
    "np.corrcoef(p, v) + np.cov(m[:, 1:], rowvar=False, bias=True) + np.cov(v, ddof=0)",
    "np.logaddexp.reduce(m, 1) + np.maximum.accumulate(v) + np.minimum.outer(p, v)",
    "m.std(0) + m.var(ddof=1) + m.mean(1) + m.argmax(0) + m.argmin() + m.prod(0, dtype=float)",
    "after('a.sort(0)', m) + after('np.exp(a, out=a)', m)",
    "after('np.mean(a * a, 0, out=a[1])', m)",
    # Choosing.
    "np.where(m > 0, v, x) + np.where([1, 0, 2], v, x)",
    "np.select([m > 1, m > 0], [v, p], x)",
    "np.piecewise(v, [v < 0, v < 0.5], [np.exp, np.sin, np.cos]) + np.piecewise(v, v < 0, [2])",
    "np.choose(np.argmax(m, 0), [x, p, v]) + m[np.argmin(v)]",
    "np.clip(m, -x, p) + np.clip(m, min=x) + np.clip(m, max=x) + m.clip(1, x) + m.clip(min=v)",
    "np.searchsorted([0, 0.3, 1], v) + np.searchsorted(np.sort(p), x, 'right')",
    "np.interp(v, np.sort(p), m[0]) + np.interp(v, [0, 0.5], p[:2], left=x, right=-x)",
    "np.linspace(x, v, 4) + np.linspace(0, x, 3, endpoint=False)",
    "np.logspace(x, v, 4) + np.geomspace(-x, -p, 4)",
    "np.astype(v > 0, float) * v.astype(float) + (v[0] > 0).astype(int)",
    # Masks.
    *calls("m, 1, where=m > 0", "sum prod mean std var"),
    "np.max(m, 0, where=v < 0.5, initial=-1) + m.sum(where=[True, False, True])",
    "np.sum(np.arange(3.0), where=v > 0) + np.all(m > 0, 1, where=m > -1)",
    *calls("m[m > 0]", "sum prod mean std var max min"),
    "np.log(m[m > 0]).sum() + (x * v[v < 0] ** 2).mean() + m[m < 0].size + m[m > 0].std(ddof=1)",
    "after('a[a < 0] = x', m) + after('a[a > 1] *= x', m)",
    "after('k = a > 0; a[k] = np.sqrt(a[k]) + (2 * m)[k]', m)",
    "after('np.putmask(a, a > 0, v)', m) + after('np.copyto(a, p, where=a < 0)', m)",
    "np.divide(x, m, out=np.zeros_like(m), where=m > 0)",
    # Linear algebra.
    *calls("m", "det inv norm matrix_norm vector_norm matrix_transpose trace diagonal", "linalg"),
    *calls("np.stack([m, m.T + x])", "det inv", "linalg"),
    *calls("m, v", "solve matmul vecdot cross", "linalg"),
    *calls("m, m.T[:, :2]", "solve", "linalg"),
    *calls("[[0, 2, 1], [1, 0, 0], [3, 1, 0]], v", "solve", "linalg"),
    *calls("m, -2", "matrix_power", "linalg"),
    *calls("m, m", "tensordot", "linalg"),
    *calls("p, v", "outer", "linalg"),
    "np.stack(linalg.slogdet(m)) + linalg.slogdet(m * -1e-150).sign",
    "linalg.multi_dot([m, m.T, v])",
    "linalg.cholesky(m + 6 * np.eye(3)) + linalg.cholesky(m + 6 * np.eye(3), upper=True)",
    *(f"linalg.norm(m, {order}, 1)" for order in (1, 2, 3, -1, "np.inf", "-np.inf")),
    *(f"linalg.norm(m, {order})" for order in (1, -1, "'fro'", "np.inf", "-np.inf")),
    "np.einsum('ij,j,k->ik', m, v, p) + np.tensordot(m, m, 1) + np.vdot(p, v) + np.dot(x, m)",
    # Polynomials.
    *calls("p, v", "convolve correlate polyadd polysub polyval"),
    *calls("v", "polyder polyint vander ediff1d"),
    *calls("p, v, m", "polyval2d polygrid2d", "np.polynomial.polynomial"),
    # Moving elements.
    *calls("m", "atleast_3d copy diag diagonal flip fliplr flipud imag matrix_transpose ones_like"),
    *calls("m", "ravel real rot90 trace transpose tril triu unstack zeros_like"),
    *calls("x", "atleast_1d atleast_2d"),
    *calls("v", "diagflat fft.fftshift fft.ifftshift"),
    *calls("[p, v]", "block column_stack concatenate dstack hstack stack vstack"),
    *calls("p, v", "meshgrid"),
    *calls("m, v", "broadcast_arrays"),
    *calls("m, 3", "array_split hsplit split vsplit"),
    *calls("m, 1", "delete expand_dims pad roll rollaxis take"),
    *calls("m, 2", "repeat resize tile"),
    *calls("m, 0, 1", "moveaxis swapaxes"),
    *calls("v, (3, 3)", "broadcast_to"),
    *calls("m, 9", "reshape"),
    *calls("m, x", "full_like"),
    *calls("v, 1, x", "insert"),
    *calls("m[None], 3", "dsplit"),
    *calls("m[None]", "squeeze"),
    *calls("v, 2", "lib.stride_tricks.sliding_window_view"),
    "np.apply_along_axis(np.cumsum, 0, m) + np.apply_over_axes(np.sum, m, [1])",
    "np.take_along_axis(m, np.array([[2], [0], [1]]), 1)",
    "after('np.put(a, 4, x)', m) + after('np.fill_diagonal(a, v)', m)",
    "after('np.put_along_axis(a, np.array([[2], [0], [1]]), x, 1)', m)",
    # Plain arrays and lists of values, which NumPy does not hand to us.
    "np.exp(np.array([x, 2 * x])) + np.arcsinh([x, -x]) + np.std([x, p[0]])",
]


@pytest.mark.parametrize("expression", CASES)
def test_value_and_gradient_are_numpys(expression):
    assert_as_numpy(expression)


RECORDED = {
    *(f"np.{name}" for name in [*ufuncs.NUMPY, *ufuncs.ARITHMETIC]),
    *(f"np.{name}" for name in [*functions.AS_THEY_ARE, *functions.OUR_OWN]),
    *(f"special.{name}" for name in ufuncs.SCIPY),
}


def test_everything_that_records_has_a_case():
    called = re.findall(r"([\w.]+)\(", " ".join(CASES))
    assert {re.sub(r"^linalg", "np.linalg", name) for name in called} >= RECORDED


def outcome(function, *arguments):
    """What a call on recorded values gives, or the error that it raises."""
    found = []

    def attempt(**given):
        try:
            found.append(function(*(evaluate(it, **given) for it in arguments)))
        except Exception as error:
            found.append(error)
        return 0

    aj.record(attempt, INPUTS)
    return found[0]


def test_every_other_ufunc_is_refused_by_name():
    scipys = {it for it in vars(special).values() if isinstance(it, np.ufunc)}
    every = overrides.get_overridable_numpy_ufuncs() | scipys
    others = [it for it in every if not {f"np.{it.__name__}", f"special.{it.__name__}"} & RECORDED]
    assert len(others) > 200
    for ufunc in others:
        assert f"{ufunc.__name__} cannot be recorded; " in str(outcome(ufunc, *["v"] * ufunc.nin))


# These are dispatched by their `like`, never by an operand.
BY_LIKE = {
    "eye",
    "fromfunction",
    "full",
    "genfromtxt",
    "identity",
    "loadtxt",
    "ones",
    "require",
    "tri",
}
# These answer from an array's shape and type, show it, or hand it back as it is.
NEED_NO_NUMBERS = """
    array2string array_equal array_repr array_str can_cast diag_indices_from empty_like iscomplex
    iscomplexobj isreal isrealobj ix_ lexsort may_share_memory min_scalar_type nan_to_num ndim
    real_if_close result_type shape shares_memory size tril_indices_from triu_indices_from
"""


def test_no_other_function_gives_a_number(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    answered, refused = set(), set()
    for function in overrides.get_overridable_numpy_array_functions():
        name = functions.name_of(function)
        if f"np.{name}" in RECORDED or not isinstance(function, type(np.sum)) or name in BY_LIKE:
            continue
        if name.startswith("lib.recfunctions"):  # for arrays with fields, which ours never have
            continue
        for arguments in (["v"], ["m"], ["p", "v"], ["m", "v"], ["m", "1"], ["p", "v", "1"]):
            with warnings.catch_warnings(action="ignore"):
                found = outcome(function, *arguments)
            if not isinstance(found, Exception):
                answered.add(name)
            elif str(found).startswith(f"{name} cannot be recorded; "):
                refused.add(name)
    assert answered <= set(NEED_NO_NUMBERS.split())
    assert len(refused) > 100 and {"argsort", "nanmean", "linalg.eigh", "fft.fft"} <= refused


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("np.floor(x)", "floor cannot be recorded; count the steps"),
        ("v.round(2)", "round cannot be recorded"),
        ("v.argsort()", "argsort cannot be recorded; use np.sort"),
        ("np.where(v > 0)", "nonzero cannot be recorded; no shape may depend"),
        ("linalg.norm(m, 2)", "of a matrix with ord=2 cannot be recorded"),
        ("special.logsumexp(v)", "special.logsumexp cannot be recorded; use adjoin.logsumexp"),
        ("scipy.linalg.cholesky(m)", "linalg.cholesky cannot be recorded; .* np.linalg"),
        ("scipy.linalg.inv(m)", "linalg.inv cannot be recorded; .* np.linalg"),
        ("np.quantile(v, x)", "must be known while recording"),
        ("np.interp(x, p, v, period=1)", r"np.interp records only as interp\(x, .*'period'"),
        ("np.max([x, p[0]])", "np.stack"),
        ("np.max(x, 0)", "use np.maximum"),
        ("v.astype(np.float32)", "cannot become float32"),
        ("v.astype(int)", "cannot become int64"),
        ("x * 1j", "real and imaginary parts"),
        ("len(v[v > 0])", "not known until the run"),
        ("v[v > 0]", "not known until the run"),
        ("np.median(v[v > 0])", "not known until the run"),
        ("(v[v > 0] + p[p > 0.5]).sum()", "same mask"),
        ("(v[v > 0] * [1, 2]).sum()", "same mask"),
        ("after('a[a > 0] = [1, 2]', v)", "same mask"),
        ("np.add(v, 1, where=v > 0)", "needs `out`"),
    ],
)
def test_a_refusal_says_what_to_use(expression, message):
    with pytest.raises(TypeError, match=message):
        run(expression)


@pytest.mark.parametrize(
    ("expression", "error", "message"),
    [
        ("m[v > 0].sum()", IndexError, "mask of the array's own shape"),
        ("m[:, v > 0].sum()", IndexError, "mask of the array's own shape"),
        ("(v * np.ma.array([1, 2, 3], mask=[0, 1, 0])).sum()", aj.InvalidError, "masked"),
        ("aj.max(v, np.ma.array([1, 2, 3], mask=[0, 1, 0]))", aj.InvalidError, "masked"),
        ("v[v > 5].mean()", aj.NotFiniteError, "NaN"),
        ("v[v > 5].max()", aj.NotFiniteError, "inf"),
        ("np.choose((v > 0).sum(), [x, x])", aj.NotFiniteError, "NaN"),
        ("linalg.cholesky(m)", aj.InvalidError, "not positive definite"),
        ("linalg.inv(np.outer([1, 2], p[:2]))", aj.InvalidError, "singular"),
        ("linalg.inv(m[:2])", linalg.LinAlgError, "square"),
        ("scipy.linalg.inv(np.ones((2, 3)))", ValueError, "square"),
    ],
)
def test_what_has_no_answer_fails(expression, error, message):
    with pytest.raises(error, match=message):
        run(expression)


@pytest.mark.parametrize("name", ["arcsin", "arcsinh", "arctanh", "tan"])
@pytest.mark.parametrize("x", [0.0, 1e-20, -1e-20])
def test_odd_functions_keep_their_digits_and_slope_at_zero(name, x):
    result = run(f"np.{name}(x)", {"x": x})
    assert result.value == pytest.approx(x, rel=1e-15, abs=0)
    assert result.greeks["x"].value == pytest.approx(1, rel=1e-15)


def test_the_ends_of_domains_keep_their_digits():
    for expression, points in {
        "np.arccos(x)": [1 - 1e-12, -1 + 1e-12],
        "np.arccosh(x)": [1 + 1e-12, 1e200],
        "np.arcsinh(x)": [-1e9, 1e200],
        "np.hypot(x, 2 * x)": [1e-200, 1e200],
        "special.logit(x)": [1e-300, 0.5 + 1e-12, 1 - 1e-12],
    }.items():
        want = evaluate(expression, x=np.array(points))
        np.testing.assert_allclose(run(expression, {"x": points}).value, want, rtol=1e-13)


def test_logsumexp_does_not_overflow():
    result, shifted = run("aj.logsumexp(m + 900, 1)"), INPUTS["m"] + 900
    np.testing.assert_allclose(result.value, special.logsumexp(shifted, 1), rtol=1e-15)
    np.testing.assert_allclose(result.greeks["m"].value.sum(0), special.softmax(shifted, 1), 1e-12)


def test_one_recording_pivots_and_sorts_for_any_inputs():
    def both(m, v):
        return {"x": linalg.solve(m, v), "det": linalg.det(m), "sorted": np.sort(m, None)}

    kernel = aj.record(both, {"m": np.eye(3), "v": INPUTS["v"]}).compile(backend="bytecode")
    random = np.random.default_rng(1)
    for m in random.integers(-2, 3, (60, 3, 3)).astype(float):  # full of zeros and ties
        if abs(linalg.det(m)) < 0.5:
            continue
        result, inverse = kernel.run(inputs={"m": m}), linalg.inv(m)
        x, close = inverse @ INPUTS["v"], {"rtol": 1e-12, "atol": 1e-13}
        np.testing.assert_allclose(result["x"].value, x, **close)
        by_m = -np.multiply.outer(inverse, x)
        np.testing.assert_allclose(result["x"].greeks["m"].value, by_m, **close)
        by_m = linalg.det(m) * inverse.T
        np.testing.assert_allclose(result["det"].greeks["m"].value, by_m, **close)
        assert result["sorted"].value.tolist() == sorted(m.flat)
        assert (result["sorted"].greeks["m"].value.sum(0) == 1).all()


def test_masks_and_sorts_on_draws_give_greeks_with_their_jumps():
    def payoffs(level):
        z = aj.normals(2)
        raised = z.copy()
        raised[z > level] = 0
        return {
            "tail": z[z > level].sum(),
            "rest": raised.sum(),
            "best": np.sort(z + np.stack([level, 0]))[1],
            "first": np.argmax(np.append(z > level, True)),
            "leader": np.argmin(z + np.stack([level, 0])),
        }

    level, root = 0.4, np.sqrt(2)
    result = aj.record(payoffs, {"level": level}).compile(backend="bytecode").run(250_000)
    density, lead = np.exp(-(level**2) / 2) / np.sqrt(2 * np.pi), special.ndtr(level / root)
    below = special.ndtr(level)
    gap = np.exp(-(level**2) / 4) / np.sqrt(4 * np.pi)  # the density of z[0] - z[1]
    for name, value, slope in [
        ("tail", 2 * density, -2 * level * density),
        ("rest", -2 * density, 2 * level * density),
        ("best", level * lead + 2 * gap, lead),
        ("first", below + below**2, density * (1 + 2 * below)),
        ("leader", lead, gap),
    ]:
        for got, want in (result[name], value), (result[name].greeks["level"], slope):
            assert abs(got.value - want) < 4 * got.error < 0.03


def test_pivots_that_change_from_path_to_path_add_no_jump():
    def first_unknown(a):
        z = aj.normal()
        matrix = np.stack([np.stack([a * z, -1]), np.stack([1, a * z])])
        return aj.where(linalg.det(matrix) > 2, linalg.solve(matrix, [1, 1])[0], 0)

    def closed_form(a):
        z = aj.normal()
        return aj.where((a * z) ** 2 + 1 > 2, (a * z + 1) / ((a * z) ** 2 + 1), 0)

    got, want = (
        aj.record(it, {"a": 1.3}).compile(backend="bytecode").run(50_000)
        for it in (first_unknown, closed_form)
    )
    assert got.value == pytest.approx(want.value, rel=1e-12)
    slopes = got.greeks["a"], want.greeks["a"]
    assert (
        abs(slopes[0].value - slopes[1].value) < 4 * np.hypot(*(it.error for it in slopes)) < 0.04
    )


def test_labels_match_in_masks_averages_and_systems():
    names, backward = ["a", "b", "c"], ["c", "b", "a"]
    v, p = pd.Series(INPUTS["v"], names), pd.Series(INPUTS["p"], names)
    inputs = {"v": v, "p": p[backward], "m": pd.DataFrame(INPUTS["m"], names, names)}
    for expression in [
        "v[p > 0.7].sum()",
        "np.sum(v, where=p > 0.7)",
        "np.std(v, where=p < 0.7)",
        "after('a[p > 0.7] = 5', v)",
        "after('k = p > 0.7; a[k] = (v + p)[k]', v)",
        "after('np.putmask(a, p > 0.7, p)', v)",
        "after('np.copyto(a, p, where=p > 0.7)', v)",
        "np.divide(p, v, out=v * 1, where=p > 0.7)",
        "np.average(v, weights=p)",
        "np.average(m, 0, p)",
        "np.var(m, 0, where=np.add.outer([1, 0, 1], [0, 0, 0]) + p > 0.5)",
        "linalg.solve(m, p)",
        "linalg.inv(m) @ p",
    ]:
        want = evaluate(expression, **INPUTS)
        np.testing.assert_allclose(run(expression, inputs).value, want, 1e-13, err_msg=expression)


def test_single_precision_constants_and_inputs_are_widened_exactly():
    tenth = np.float32(0.1)
    result = run("x * np.float32(0.1) + (v * np.full(1, 0.1, 'f')).sum()", {"x": tenth, "v": [1]})
    assert result.value == float(tenth) ** 2 + float(tenth)
    assert result.greeks["x"].value == float(tenth)


@pytest.mark.parametrize("call", ["mean(z)", "median(z)", "std(z)", "max(z)", "quantile(z, 0.9)"])
def test_a_statistic_of_one_paths_value_warns(call):
    with pytest.warns(aj.OnePathWarning, match=r"adjoin\.expected.*adjoin\.quantile") as found:
        aj.record(lambda x: evaluate(f"np.{call}", z=x * aj.normal()), {"x": 1})
    assert [it.filename for it in found] == ["<string>"]


def test_a_statistic_of_an_array_or_an_input_does_not():
    aj.record(lambda x: np.mean(x) + np.mean(x * aj.normals(1)), {"x": 1})
    with pytest.warns(aj.OnePathWarning):
        aj.record(lambda x: np.mean(aj.normal() > x), {"x": 1})


def test_nan_to_num_says_that_it_cannot_help():
    with pytest.warns(aj.AdjoinWarning, match="changes nothing"):
        assert run("np.nan_to_num(x)").value == INPUTS["x"]
