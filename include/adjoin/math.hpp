/* The <cmath> functions that are not standard ops. Call them unqualified, or as adjoin::exp, which
 * takes a double too. Rounding functions, such as floor and fmod, have no form on a tape. */
#ifndef ADJOIN_MATH_HPP
#define ADJOIN_MATH_HPP

#include <adjoin/conditions.hpp>
#include <adjoin/standard.hpp>

#include <cmath>

namespace adjoin {

using std::abs, std::fabs, std::fmax, std::fmin, std::fdim, std::fma, std::copysign;
using std::exp, std::exp2, std::log, std::log2, std::sqrt;

inline real exp(real x) noexcept { return aj_exp(x); }
inline real log(real x) noexcept { return aj_log(x); }
inline real sqrt(real x) noexcept { return aj_sqrt(x); }
inline real abs(real x) noexcept { return aj_abs(x); }
inline real fabs(real x) noexcept { return aj_abs(x); }

/* At a tie each operand gets half the slope. NaN in either passes on, even through fmax. */
inline real max(real a, real b) noexcept { return aj_max(a, b); }
inline real min(real a, real b) noexcept { return aj_min(a, b); }
inline double max(double a, double b) noexcept { return a > b || std::isnan(a) ? a : b; }
inline double min(double a, double b) noexcept { return a < b || std::isnan(a) ? a : b; }
inline real fmax(real a, real b) noexcept { return max(a, b); }
inline real fmin(real a, real b) noexcept { return min(a, b); }
inline real fdim(real a, real b) noexcept { return max(a - b, 0); }

/* It rounds twice. */
inline real fma(real a, real b, real c) noexcept { return a * b + c; }
/* -0 counts as positive. */
inline real copysign(real size, real y) noexcept { return where(y < 0, -abs(size), abs(size)); }

inline real exp2(real x) { return pow(2, x); }
inline real log2(real x) noexcept { return log(x) / std::log(2.0); }

} // namespace adjoin

#endif
