/* adjoin::real as the scalar of Eigen's matrices and arrays, for Eigen 3.4.
 *
 * Arithmetic, products, reductions, triangular solves, and the inverses and determinants of fixed
 * sizes up to 4 all record, and mix with doubles element by element. Eigen's decompositions branch
 * on their entries, so they do not compile: use `cholesky` below. */
#ifndef ADJOIN_EIGEN_HPP
#define ADJOIN_EIGEN_HPP

#include <adjoin/adjoin.hpp>

#include <Eigen/Core>

namespace adjoin::detail {

/* Whether they are equal on every path and for all inputs. */
inline bool is_same(aj_value a, aj_value b) noexcept {
    return a.tape == b.tape && (a.tape ? a.node == b.node : a.number == b.number);
}

/* Eigen's product of a matrix and a vector needs a bool from comparing this with 0. */
struct imaginary_part {
    operator real() const noexcept { return 0; }
    bool operator==(real x) const noexcept { return is_same(x, real(0)); }
};

} // namespace adjoin::detail

namespace Eigen {

template <> struct NumTraits<adjoin::real> : GenericNumTraits<adjoin::real> {
    /* The costs make Eigen keep a shared subexpression, and not record it again. */
    enum { AddCost = 100, MulCost = 100 };
    static adjoin::real dummy_precision() { return NumTraits<double>::dummy_precision(); }
};

template <class Op> struct ScalarBinaryOpTraits<adjoin::real, double, Op> {
    using ReturnType = adjoin::real;
};

template <class Op> struct ScalarBinaryOpTraits<double, adjoin::real, Op> {
    using ReturnType = adjoin::real;
};

namespace internal {

template <> struct imag_retval<adjoin::real> { using type = adjoin::detail::imaginary_part; };

template <> struct imag_impl<adjoin::real> {
    static adjoin::detail::imaginary_part run(const adjoin::real &) { return {}; }
};

} // namespace internal

/* Eigen asks this only to skip work on a zero, so "maybe" can be "yes". */
template <> inline bool numext::not_equal_strict(const adjoin::real &x, const adjoin::real &y) {
    return !adjoin::detail::is_same(x, y);
}

} // namespace Eigen

namespace adjoin {

/* The lower factor of a symmetric matrix of reals or doubles, from its lower triangle. A matrix
 * that is not positive definite is refused as by `require`. */
template <class Matrix> auto cholesky(const Eigen::MatrixBase<Matrix> &symmetric) {
    using scalar = typename Matrix::Scalar;
    if (symmetric.rows() != symmetric.cols())
        throw error("cholesky needs a square matrix");
    typename Matrix::PlainObject factor = symmetric.template triangularView<Eigen::Lower>();
    for (Eigen::Index i = 0; i < factor.rows(); i++)
        for (Eigen::Index j = 0; j <= i; j++) {
            scalar rest = factor(i, j);
            for (Eigen::Index k = 0; k < j; k++)
                rest -= factor(i, k) * factor(j, k);
            if (i == j)
                require(rest > 0, "cholesky needs a positive definite matrix");
            factor(i, j) = i == j ? sqrt(rest) : rest / factor(j, j);
        }
    return factor;
}

} // namespace adjoin

#endif
