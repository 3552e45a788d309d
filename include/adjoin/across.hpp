/* Values that depend on all the paths of a run, as across.h describes them. A double is one path,
 * so these have no form for it. */
#ifndef ADJOIN_ACROSS_HPP
#define ADJOIN_ACROSS_HPP

#include <adjoin/across.h>
#include <adjoin/real.hpp>

namespace adjoin {

inline real expected(real x) { return detail::recorded(aj_expected(x)); }
inline real quantile(real x, real p) { return detail::recorded(aj_quantile(x, p)); }
inline real shortfall(real x, real p) { return detail::recorded(aj_shortfall(x, p)); }

inline real regress(real y, const array &states) {
    return detail::recorded(aj_regress(y, states.data(), states.size()));
}

inline real regress_on(real y, const array &basis) {
    return detail::recorded(aj_regress_on(y, basis.data(), basis.size()));
}

inline real exercise(real now, real later, const array &states) {
    return detail::recorded(aj_exercise(now, later, states.data(), states.size()));
}

inline real control(real y, real c, real mean) { return detail::recorded(aj_control(y, c, mean)); }

/* On doubles, `exercise` would see the future, and the rest would return their argument. */
void expected(double) = delete;
void quantile(double, double) = delete;
void shortfall(double, double) = delete;
void regress(double, const std::vector<double> &) = delete;
void regress_on(double, const std::vector<double> &) = delete;
void exercise(double, double, const std::vector<double> &) = delete;
void control(double, double, double) = delete;

} // namespace adjoin

#endif
