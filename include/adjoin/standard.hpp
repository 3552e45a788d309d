/* The standard ops, as docs/ops.md describes them, on reals and on doubles. Plain numbers outside
 * an op's domain give NaN, or throw if its result is an array.
 *
 * Made by scripts/make_cpp_ops.py. */
#ifndef ADJOIN_STANDARD_HPP
#define ADJOIN_STANDARD_HPP

#include <adjoin/apply.hpp>

#include <cmath>

namespace adjoin {

inline real relu(real x) {
    static const detail::standard_op standard("relu");
    return standard.number(x);
}

inline double relu(double x) { return detail::to_plain(relu(real(x))); }

inline real clamp(real x, real lo, real hi) {
    static const detail::standard_op standard("clamp");
    return standard.number(x, lo, hi);
}

inline double clamp(double x, double lo, double hi) {
    return detail::to_plain(clamp(real(x), real(lo), real(hi)));
}

inline real sigmoid(real x) {
    static const detail::standard_op standard("sigmoid");
    return standard.number(x);
}

inline double sigmoid(double x) { return detail::to_plain(sigmoid(real(x))); }

inline real softplus(real x) {
    static const detail::standard_op standard("softplus");
    return standard.number(x);
}

inline double softplus(double x) { return detail::to_plain(softplus(real(x))); }

inline real logaddexp(real a, real b) {
    static const detail::standard_op standard("logaddexp");
    return standard.number(a, b);
}

inline double logaddexp(double a, double b) {
    return detail::to_plain(logaddexp(real(a), real(b)));
}

inline real tanh(real x) {
    static const detail::standard_op standard("tanh");
    return standard.number(x);
}

using std::tanh;

inline real expm1(real x) {
    static const detail::standard_op standard("expm1");
    return standard.number(x);
}

using std::expm1;

inline real exprel(real x) {
    static const detail::standard_op standard("exprel");
    return standard.number(x);
}

inline double exprel(double x) { return detail::to_plain(exprel(real(x))); }

inline real log1p(real x) {
    static const detail::standard_op standard("log1p");
    return standard.number(x);
}

using std::log1p;

inline real pow(real x, real y) {
    static const detail::standard_op standard("pow");
    return standard.number(x, y);
}

using std::pow;

inline real sin(real x) {
    static const detail::standard_op standard("sin");
    return standard.number(x);
}

using std::sin;

inline real cos(real x) {
    static const detail::standard_op standard("cos");
    return standard.number(x);
}

using std::cos;

inline real tan(real x) {
    static const detail::standard_op standard("tan");
    return standard.number(x);
}

using std::tan;

inline real atan(real x) {
    static const detail::standard_op standard("atan");
    return standard.number(x);
}

using std::atan;

inline real atan2(real y, real x) {
    static const detail::standard_op standard("atan2");
    return standard.number(y, x);
}

using std::atan2;

inline real sinh(real x) {
    static const detail::standard_op standard("sinh");
    return standard.number(x);
}

using std::sinh;

inline real cosh(real x) {
    static const detail::standard_op standard("cosh");
    return standard.number(x);
}

using std::cosh;

inline real log10(real x) {
    static const detail::standard_op standard("log10");
    return standard.number(x);
}

using std::log10;

inline real sign(real x) {
    static const detail::standard_op standard("sign");
    return standard.number(x);
}

inline double sign(double x) { return detail::to_plain(sign(real(x))); }

inline real asin(real x) {
    static const detail::standard_op standard("asin");
    return standard.number(x);
}

using std::asin;

inline real acos(real x) {
    static const detail::standard_op standard("acos");
    return standard.number(x);
}

using std::acos;

inline real asinh(real x) {
    static const detail::standard_op standard("asinh");
    return standard.number(x);
}

using std::asinh;

inline real acosh(real x) {
    static const detail::standard_op standard("acosh");
    return standard.number(x);
}

using std::acosh;

inline real atanh(real x) {
    static const detail::standard_op standard("atanh");
    return standard.number(x);
}

using std::atanh;

inline real cbrt(real x) {
    static const detail::standard_op standard("cbrt");
    return standard.number(x);
}

using std::cbrt;

inline real hypot(real x, real y) {
    static const detail::standard_op standard("hypot");
    return standard.number(x, y);
}

using std::hypot;

inline real norm_pdf(real x) {
    static const detail::standard_op standard("norm_pdf");
    return standard.number(x);
}

inline double norm_pdf(double x) { return detail::to_plain(norm_pdf(real(x))); }

inline real norm_cdf(real x) {
    static const detail::standard_op standard("norm_cdf");
    return standard.number(x);
}

inline double norm_cdf(double x) { return detail::to_plain(norm_cdf(real(x))); }

inline real log_norm_cdf(real x) {
    static const detail::standard_op standard("log_norm_cdf");
    return standard.number(x);
}

inline double log_norm_cdf(double x) { return detail::to_plain(log_norm_cdf(real(x))); }

inline real norm_quantile(real p) {
    static const detail::standard_op standard("norm_quantile");
    return standard.number(p);
}

inline double norm_quantile(double p) { return detail::to_plain(norm_quantile(real(p))); }

inline real erf(real x) {
    static const detail::standard_op standard("erf");
    return standard.number(x);
}

using std::erf;

inline real erfc(real x) {
    static const detail::standard_op standard("erfc");
    return standard.number(x);
}

using std::erfc;

inline real step(real x, real width) {
    static const detail::standard_op standard("step");
    return standard.number(x, width);
}

inline double step(double x, double width) { return detail::to_plain(step(real(x), real(width))); }

inline real ramp(real x, real width) {
    static const detail::standard_op standard("ramp");
    return standard.number(x, width);
}

inline double ramp(double x, double width) { return detail::to_plain(ramp(real(x), real(width))); }

inline real between(real x, real lo, real hi, real width) {
    static const detail::standard_op standard("between");
    return standard.number(x, lo, hi, width);
}

inline double between(double x, double lo, double hi, double width) {
    return detail::to_plain(between(real(x), real(lo), real(hi), real(width)));
}

inline real survival(real a, real b, real variance) {
    static const detail::standard_op standard("survival");
    return standard.number(a, b, variance);
}

inline double survival(double a, double b, double variance) {
    return detail::to_plain(survival(real(a), real(b), real(variance)));
}

inline real black(real forward, real strike, real vol, real time) {
    static const detail::standard_op standard("black");
    return standard.number(forward, strike, vol, time);
}

inline double black(double forward, double strike, double vol, double time) {
    return detail::to_plain(black(real(forward), real(strike), real(vol), real(time)));
}

inline real implied_vol(real price, real forward, real strike, real time) {
    static const detail::standard_op standard("implied_vol");
    return standard.number(price, forward, strike, time);
}

inline double implied_vol(double price, double forward, double strike, double time) {
    return detail::to_plain(implied_vol(real(price), real(forward), real(strike), real(time)));
}

inline real bachelier(real forward, real strike, real vol, real time) {
    static const detail::standard_op standard("bachelier");
    return standard.number(forward, strike, vol, time);
}

inline double bachelier(double forward, double strike, double vol, double time) {
    return detail::to_plain(bachelier(real(forward), real(strike), real(vol), real(time)));
}

inline real interp(real x, const array &xs, const array &ys) {
    static const detail::standard_op standard("interp");
    return standard.number(x, xs, ys);
}

inline double interp(double x, const std::vector<double> &xs, const std::vector<double> &ys) {
    return detail::to_plain(interp(real(x), array(xs), array(ys)));
}

inline real spline(real x, const array &xs, const array &ys) {
    static const detail::standard_op standard("spline");
    return standard.number(x, xs, ys);
}

inline double spline(double x, const std::vector<double> &xs, const std::vector<double> &ys) {
    return detail::to_plain(spline(real(x), array(xs), array(ys)));
}

inline reals correlate(const array &corr, const array &z) {
    static const detail::standard_op standard("correlate");
    return standard.numbers(corr, z);
}

inline std::vector<double> correlate(const std::vector<double> &corr,
                                     const std::vector<double> &z) {
    return detail::to_plain(correlate(array(corr), array(z)));
}

inline real discount(real time, const array &times, const array &rates) {
    static const detail::standard_op standard("discount");
    return standard.number(time, times, rates);
}

inline double discount(double time, const std::vector<double> &times,
                       const std::vector<double> &rates) {
    return detail::to_plain(discount(real(time), array(times), array(rates)));
}

inline real forward_rate(real start, real end, const array &times, const array &rates) {
    static const detail::standard_op standard("forward_rate");
    return standard.number(start, end, times, rates);
}

inline double forward_rate(double start, double end, const std::vector<double> &times,
                           const std::vector<double> &rates) {
    return detail::to_plain(forward_rate(real(start), real(end), array(times), array(rates)));
}

inline real forward_vol(real start, real end, const array &times, const array &vols) {
    static const detail::standard_op standard("forward_vol");
    return standard.number(start, end, times, vols);
}

inline double forward_vol(double start, double end, const std::vector<double> &times,
                          const std::vector<double> &vols) {
    return detail::to_plain(forward_vol(real(start), real(end), array(times), array(vols)));
}

inline real cash_dividends(real start, real end, real rate, const array &dates,
                           const array &amounts) {
    static const detail::standard_op standard("cash_dividends");
    return standard.number(start, end, rate, dates, amounts);
}

inline double cash_dividends(double start, double end, double rate,
                             const std::vector<double> &dates, const std::vector<double> &amounts) {
    return detail::to_plain(
        cash_dividends(real(start), real(end), real(rate), array(dates), array(amounts)));
}

inline real black_scholes_step(real spot, real rate, real vol, real dividend, real dt, real z) {
    static const detail::standard_op standard("black_scholes_step");
    return standard.number(spot, rate, vol, dividend, dt, z);
}

inline double black_scholes_step(double spot, double rate, double vol, double dividend, double dt,
                                 double z) {
    return detail::to_plain(
        black_scholes_step(real(spot), real(rate), real(vol), real(dividend), real(dt), real(z)));
}

inline real local_vol(real spot, real time, const array &spots, const array &times,
                      const array &vols) {
    static const detail::standard_op standard("local_vol");
    return standard.number(spot, time, spots, times, vols);
}

inline double local_vol(double spot, double time, const std::vector<double> &spots,
                        const std::vector<double> &times, const std::vector<double> &vols) {
    return detail::to_plain(
        local_vol(real(spot), real(time), array(spots), array(times), array(vols)));
}

inline real local_vol_step(real spot, real rate, real start, real end, const array &spots,
                           const array &times, const array &vols, real z) {
    static const detail::standard_op standard("local_vol_step");
    return standard.number(spot, rate, start, end, spots, times, vols, z);
}

inline double local_vol_step(double spot, double rate, double start, double end,
                             const std::vector<double> &spots, const std::vector<double> &times,
                             const std::vector<double> &vols, double z) {
    return detail::to_plain(local_vol_step(real(spot), real(rate), real(start), real(end),
                                           array(spots), array(times), array(vols), real(z)));
}

inline reals dupire(real spot, const array &forwards, const array &strikes, const array &expiries,
                    const array &vols, const array &spots, const array &times) {
    static const detail::standard_op standard("dupire");
    return standard.numbers(spot, forwards, strikes, expiries, vols, spots, times);
}

inline std::vector<double> dupire(double spot, const std::vector<double> &forwards,
                                  const std::vector<double> &strikes,
                                  const std::vector<double> &expiries,
                                  const std::vector<double> &vols, const std::vector<double> &spots,
                                  const std::vector<double> &times) {
    return detail::to_plain(dupire(real(spot), array(forwards), array(strikes), array(expiries),
                                   array(vols), array(spots), array(times)));
}

inline reals heston_step(real log_spot, real variance, real rate, real kappa, real theta, real xi,
                         real rho, real dt, real z1, real z2) {
    static const detail::standard_op standard("heston_step");
    return standard.numbers(log_spot, variance, rate, kappa, theta, xi, rho, dt, z1, z2);
}

inline std::vector<double> heston_step(double log_spot, double variance, double rate, double kappa,
                                       double theta, double xi, double rho, double dt, double z1,
                                       double z2) {
    return detail::to_plain(heston_step(real(log_spot), real(variance), real(rate), real(kappa),
                                        real(theta), real(xi), real(rho), real(dt), real(z1),
                                        real(z2)));
}

inline reals heston_qe_step(real log_spot, real variance, real rate, real kappa, real theta,
                            real xi, real rho, real dt, real z1, real z2) {
    static const detail::standard_op standard("heston_qe_step");
    return standard.numbers(log_spot, variance, rate, kappa, theta, xi, rho, dt, z1, z2);
}

inline std::vector<double> heston_qe_step(double log_spot, double variance, double rate,
                                          double kappa, double theta, double xi, double rho,
                                          double dt, double z1, double z2) {
    return detail::to_plain(heston_qe_step(real(log_spot), real(variance), real(rate), real(kappa),
                                           real(theta), real(xi), real(rho), real(dt), real(z1),
                                           real(z2)));
}

inline real heston_call(real forward, real strike, real time, real variance, real kappa, real theta,
                        real xi, real rho) {
    static const detail::standard_op standard("heston_call");
    return standard.number(forward, strike, time, variance, kappa, theta, xi, rho);
}

inline double heston_call(double forward, double strike, double time, double variance, double kappa,
                          double theta, double xi, double rho) {
    return detail::to_plain(heston_call(real(forward), real(strike), real(time), real(variance),
                                        real(kappa), real(theta), real(xi), real(rho)));
}

inline reals sabr_step(real forward, real alpha, real beta, real nu, real rho, real dt, real z1,
                       real z2) {
    static const detail::standard_op standard("sabr_step");
    return standard.numbers(forward, alpha, beta, nu, rho, dt, z1, z2);
}

inline std::vector<double> sabr_step(double forward, double alpha, double beta, double nu,
                                     double rho, double dt, double z1, double z2) {
    return detail::to_plain(sabr_step(real(forward), real(alpha), real(beta), real(nu), real(rho),
                                      real(dt), real(z1), real(z2)));
}

inline real poisson(real mean, real u) {
    static const detail::standard_op standard("poisson");
    return standard.number(mean, u);
}

inline double poisson(double mean, double u) {
    return detail::to_plain(poisson(real(mean), real(u)));
}

inline real poisson_weight(real count, real mean, real sampled_mean) {
    static const detail::standard_op standard("poisson_weight");
    return standard.number(count, mean, sampled_mean);
}

inline double poisson_weight(double count, double mean, double sampled_mean) {
    return detail::to_plain(poisson_weight(real(count), real(mean), real(sampled_mean)));
}

inline real merton_step(real spot, real rate, real vol, real intensity, real jump_mean,
                        real jump_vol, real dt, real count, real z1, real z2) {
    static const detail::standard_op standard("merton_step");
    return standard.number(spot, rate, vol, intensity, jump_mean, jump_vol, dt, count, z1, z2);
}

inline double merton_step(double spot, double rate, double vol, double intensity, double jump_mean,
                          double jump_vol, double dt, double count, double z1, double z2) {
    return detail::to_plain(merton_step(real(spot), real(rate), real(vol), real(intensity),
                                        real(jump_mean), real(jump_vol), real(dt), real(count),
                                        real(z1), real(z2)));
}

inline reals hull_white_step(real x, real discount, real start, real end, real reversion, real vol,
                             const array &times, const array &rates, real z1, real z2) {
    static const detail::standard_op standard("hull_white_step");
    return standard.numbers(x, discount, start, end, reversion, vol, times, rates, z1, z2);
}

inline std::vector<double> hull_white_step(double x, double discount, double start, double end,
                                           double reversion, double vol,
                                           const std::vector<double> &times,
                                           const std::vector<double> &rates, double z1, double z2) {
    return detail::to_plain(hull_white_step(real(x), real(discount), real(start), real(end),
                                            real(reversion), real(vol), array(times), array(rates),
                                            real(z1), real(z2)));
}

inline real hull_white_bond(real x, real time, real maturity, real reversion, real vol,
                            const array &times, const array &rates) {
    static const detail::standard_op standard("hull_white_bond");
    return standard.number(x, time, maturity, reversion, vol, times, rates);
}

inline double hull_white_bond(double x, double time, double maturity, double reversion, double vol,
                              const std::vector<double> &times, const std::vector<double> &rates) {
    return detail::to_plain(hull_white_bond(real(x), real(time), real(maturity), real(reversion),
                                            real(vol), array(times), array(rates)));
}

inline reals hull_white_term_step(real x, real discount, real start, real end, real reversion,
                                  const array &vol_times, const array &vols, const array &times,
                                  const array &rates, real z1, real z2) {
    static const detail::standard_op standard("hull_white_term_step");
    return standard.numbers(x, discount, start, end, reversion, vol_times, vols, times, rates, z1,
                            z2);
}

inline std::vector<double>
hull_white_term_step(double x, double discount, double start, double end, double reversion,
                     const std::vector<double> &vol_times, const std::vector<double> &vols,
                     const std::vector<double> &times, const std::vector<double> &rates, double z1,
                     double z2) {
    return detail::to_plain(hull_white_term_step(real(x), real(discount), real(start), real(end),
                                                 real(reversion), array(vol_times), array(vols),
                                                 array(times), array(rates), real(z1), real(z2)));
}

inline real hull_white_term_bond(real x, real time, real maturity, real reversion,
                                 const array &vol_times, const array &vols, const array &times,
                                 const array &rates) {
    static const detail::standard_op standard("hull_white_term_bond");
    return standard.number(x, time, maturity, reversion, vol_times, vols, times, rates);
}

inline double hull_white_term_bond(double x, double time, double maturity, double reversion,
                                   const std::vector<double> &vol_times,
                                   const std::vector<double> &vols,
                                   const std::vector<double> &times,
                                   const std::vector<double> &rates) {
    return detail::to_plain(hull_white_term_bond(real(x), real(time), real(maturity),
                                                 real(reversion), array(vol_times), array(vols),
                                                 array(times), array(rates)));
}

inline real hull_white_swaption(real expiry, const array &dates, real strike, real reversion,
                                const array &vol_times, const array &vols, const array &times,
                                const array &rates) {
    static const detail::standard_op standard("hull_white_swaption");
    return standard.number(expiry, dates, strike, reversion, vol_times, vols, times, rates);
}

inline double hull_white_swaption(double expiry, const std::vector<double> &dates, double strike,
                                  double reversion, const std::vector<double> &vol_times,
                                  const std::vector<double> &vols, const std::vector<double> &times,
                                  const std::vector<double> &rates) {
    return detail::to_plain(hull_white_swaption(real(expiry), array(dates), real(strike),
                                                real(reversion), array(vol_times), array(vols),
                                                array(times), array(rates)));
}

inline real hull_white_bond_put(real expiry, const array &dates, const array &amounts,
                                real reversion, const array &vol_times, const array &vols,
                                const array &times, const array &rates) {
    static const detail::standard_op standard("hull_white_bond_put");
    return standard.number(expiry, dates, amounts, reversion, vol_times, vols, times, rates);
}

inline double hull_white_bond_put(double expiry, const std::vector<double> &dates,
                                  const std::vector<double> &amounts, double reversion,
                                  const std::vector<double> &vol_times,
                                  const std::vector<double> &vols, const std::vector<double> &times,
                                  const std::vector<double> &rates) {
    return detail::to_plain(hull_white_bond_put(real(expiry), array(dates), array(amounts),
                                                real(reversion), array(vol_times), array(vols),
                                                array(times), array(rates)));
}

} // namespace adjoin

#endif
