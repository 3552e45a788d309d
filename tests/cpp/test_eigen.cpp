/* adjoin::real as Eigen's scalar, against closed forms. */
#include <adjoin/eigen.hpp>

#include <Eigen/LU>

#include "tests/cpp/testing.hpp"

using matrix = Eigen::Matrix<real, Eigen::Dynamic, Eigen::Dynamic>;
using vector = Eigen::Matrix<real, Eigen::Dynamic, 1>;

/* With ones on the diagonal and rho off it, the vector of ones has the eigenvalue
 * 1 + (n - 1) rho. The size is large enough for Eigen's blocked products. */
TEST(products_and_solves_of_dynamic_size_have_greeks) {
    const int n = 12;
    const double eigenvalue = 1 + (n - 1) * 0.5;
    adjoin::tape tape;
    matrix corr = matrix::Constant(n, n, tape.input("rho", 0.5));
    corr.diagonal().setOnes();
    vector ones = vector::Ones(n), product = corr * ones;
    matrix squared = corr * corr, factor = adjoin::cholesky(corr);
    vector whitened = factor.triangularView<Eigen::Lower>().solve(ones);
    tape.outputs("product", product);
    tape.output("squared", squared.sum());
    tape.output("inverse", whitened.squaredNorm());

    adjoin::kernel kernel = interpreted(tape);
    adjoin::result result = kernel.run(1);
    assert_close(result.greek("product[3]", "rho").value, n - 1, 1e-14);
    assert_close(result.greek("squared", "rho").value, 2 * n * (n - 1) * eigenvalue, 1e-14);
    assert_close(result.value("inverse").value, n / eigenvalue, 1e-14);
    assert_close(result.greek("inverse", "rho").value, -n * (n - 1) / pow(eigenvalue, 2), 1e-13);
    assert_throws(kernel.run(1, {{"rho", -0.5}}), "positive definite");
}

TEST(fixed_sizes_mix_with_doubles_and_have_inverses) {
    adjoin::tape tape;
    real x = tape.input("x", 3);
    Eigen::Matrix<real, 2, 2> m{{x, 1}, {1, 1}};
    Eigen::Matrix<real, 2, 1> v(x, 4);
    tape.output("inverse", m.inverse()(0, 0));
    tape.output("norm", (2.0 * v).norm());
    tape.output("mixed", Eigen::Vector2d(10, 1).dot(v));
    tape.output("largest", (-v).array().exp().maxCoeff());

    adjoin::result result = interpreted(tape).run(1);
    assert_close(result.greek("inverse", "x").value, -0.25, 1e-15);
    assert_close(result.greek("norm", "x").value, 1.2, 1e-15);
    assert_close(result.value("mixed").value, 34, 0);
    assert_close(result.greek("largest", "x").value, -std::exp(-3), 1e-15);
}

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(products_and_solves_of_dynamic_size_have_greeks),
        cmocka_unit_test(fixed_sizes_mix_with_doubles_and_have_inverses),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
