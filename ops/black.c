/* Black's formula and its inverse.
 *
 * F N(d1) - K N(d2) cancels out of the money and at small variance. So the price is the intrinsic
 * value plus min(F, K) times a share that depends on x = |log(F / K)| and s = vol sqrt(time):
 *
 *     share = exp(-a^2 / 2) (M(a) - M(a + s)),   a = x / s - s / 2,
 *
 * where M is the scaled normal tail, whose differences aj_scaled_tails gives without cancelling. */
#include "ops/black.h"

typedef struct moneyness {
    aj_value lead;     /* F - K */
    aj_value smaller;  /* min(F, K), or 0 for a negative strike */
    aj_value distance; /* x */
} moneyness;

static moneyness moneyness_of(aj_value forward, aj_value strike) {
    moneyness m = {.lead = aj_sub(forward, strike)};
    m.smaller = aj_piecewise(m.lead, aj_max(strike, 0), forward);
    aj_value gap = aj_magnitude(m.lead), ratio = aj_div(gap, m.smaller);
    m.distance = aj_log1p(aj_piecewise(m.smaller, ratio, INFINITY));
    return m;
}

/* The share is `factor * exp(exponent)`, which keeps its logarithm within reach in the far tail. */
typedef struct share {
    aj_value a, factor, exponent;
} share;

static share share_of(aj_value x, aj_value s) {
    aj_value ratio = aj_div(x, s), a = aj_sub(ratio, aj_mul(0.5, s)),
             exponent = aj_minus_half_square(a);
    /* Below -1/4, M(a) is out of range, but 1 less two tails no longer cancels. */
    aj_value direct = aj_add(a, 0.25), t = aj_piecewise(direct, a, aj_neg(a));
    aj_tail_pair tails = aj_scaled_tails(t, aj_piecewise(direct, s, aj_add(ratio, ratio)));
    aj_value both = aj_add(aj_add(tails.far, tails.far), tails.fall);
    aj_value rest = aj_sub(1, aj_mul(aj_exp(exponent), both));
    aj_value factor = aj_piecewise(direct, tails.fall, rest);
    return (share){a, factor, aj_piecewise(direct, exponent, 0)};
}

static void black(aj_call *call) {
    aj_value forward = aj_argument(call, 0), vol = aj_argument(call, 2);
    aj_need_not_negative(call, forward, "the forward must not be negative");
    aj_need_vol(call, vol, "the vol must not be negative");
    aj_value time = aj_need_duration(call, aj_argument(call, 3), "the time must not be negative");
    moneyness m = moneyness_of(forward, aj_argument(call, 1));
    aj_value s = aj_mul(vol, aj_sqrt(time));
    share part = share_of(m.distance, s);
    aj_value scale = aj_mul(m.smaller, part.factor), extra = aj_mul(scale, aj_exp(part.exponent));
    extra = aj_piecewise(s, extra, 0);
    aj_return_number(call, aj_add(aj_max(m.lead, 0), extra));
}

typedef struct sensitivities {
    aj_value by_forward, by_strike, by_s;
} sensitivities;

static sensitivities sensitivities_at(aj_value forward, aj_value strike, aj_value s) {
    moneyness m = moneyness_of(forward, strike);
    aj_value log_ratio = aj_piecewise(m.lead, m.distance, aj_neg(m.distance));
    log_ratio = aj_piecewise(strike, log_ratio, INFINITY); /* even where the forward is 0 */
    /* With no variance left d1 is infinite, or at the money 0, which splits the tie evenly. */
    aj_value spread = aj_piecewise(s, s, 0);
    aj_value defined = aj_add(m.distance, aj_sub(spread, AJ_PRICE_SLACK));
    aj_value middle = aj_piecewise(defined, aj_div(log_ratio, spread), 0),
             half = aj_mul(0.5, spread);
    aj_value d1 = aj_add(middle, half), d2 = aj_sub(middle, half);
    sensitivities by = {.by_forward = aj_norm_cdf(d1)};
    by.by_strike = aj_neg(aj_norm_cdf(d2));
    by.by_s = aj_mul(forward, aj_norm_pdf(d1));
    return by;
}

aj_deviation_slopes aj_split_deviation_slope(aj_value slope, aj_value vol, aj_value root) {
    if (aj_is_random(vol)) /* below 0 it counts as 0, and has no slope even at the money */
        slope = aj_piecewise(aj_neg(vol), 0, slope);
    aj_value rate = aj_mul(slope, vol), twice_root = aj_add(root, root);
    aj_value by_time = aj_piecewise(aj_add(rate, root), aj_div(rate, twice_root), 0);
    return (aj_deviation_slopes){aj_mul(slope, root), by_time};
}

static void black_rule(aj_call *call) {
    aj_value vol = aj_argument(call, 2), root = aj_sqrt(aj_duration(aj_argument(call, 3)));
    sensitivities by =
        sensitivities_at(aj_argument(call, 0), aj_argument(call, 1), aj_mul(vol, root));
    aj_deviation_slopes split = aj_split_deviation_slope(by.by_s, vol, root);
    aj_return_partials(call, by.by_forward, by.by_strike, split.vol, split.time);
}

/* Not smooth: at zero vol or time, which a later run may ask for, it is max(F - K, 0). */
static const aj_op black_op = {AJ_OP("black", AJ_POSITIVE("forward"), AJ_POSITIVE("strike"),
                                     AJ_WITHIN("vol", 0, 3), AJ_WITHIN("time", 0, 30)),
                               .macro = black,
                               .rule = black_rule,
                               .description = "Black's undiscounted call",
                               .domain = "forward, vol and time >= 0",
                               .accuracy = "1e-13; 1e-12 beyond 10 standard deviations"};

/* A lower bound on s that is exact at the money, from Choi, Huh and Su, "Tighter 'uniform bounds
 * for Black-Scholes implied volatility' and the applications to root-finding". */
static aj_value first_guess(aj_value x, aj_value target) {
    aj_value excess = aj_expm1(x), top = aj_mul(target, aj_add(aj_add(target, 1), excess));
    aj_value d1 = aj_norm_quantile(aj_div(top, aj_add(aj_add(target, target), excess)));
    aj_value twice_x = aj_add(x, x), root = aj_sqrt(aj_add(aj_mul(d1, d1), twice_x));
    aj_value sum = aj_add(root, aj_abs(d1)),
             bound = aj_piecewise(aj_neg(d1), aj_div(twice_x, sum), sum);
    /* The share is at most s / sqrt(2 pi), which takes over where 1 + target rounds to 1. */
    return aj_max(bound, aj_mul(AJ_SQRT_2PI, target));
}

/* One step of Halley's method on log(share), which is concave in s. */
static aj_value refined(aj_value x, aj_value s, aj_value log_target) {
    share part = share_of(x, s);
    aj_value miss = aj_sub(aj_log(part.factor), log_target);
    miss = aj_add(miss, part.exponent);
    aj_value density = aj_exp(aj_sub(aj_minus_half_square(part.a), part.exponent));
    aj_value slope = aj_div(density, aj_mul(AJ_SQRT_2PI, part.factor));
    aj_value d1_d2 = aj_mul(part.a, aj_add(part.a, s)), bend = aj_sub(aj_div(d1_d2, s), slope);
    aj_value correction = aj_mul(aj_mul(0.5, miss), bend);
    return aj_sub(s, aj_div(miss, aj_sub(slope, correction)));
}

/* Out of the money nothing is subtracted, so a positive price is no rounding, however small. */
static aj_value time_value(aj_call *call, aj_value price, aj_value forward, aj_value lead) {
    aj_value extra = aj_sub(price, aj_max(lead, 0)), slack = aj_mul(AJ_PRICE_SLACK, forward);
    aj_need(call, aj_add(extra, slack), "the price must not be below the intrinsic value");
    aj_need(call, aj_sub(aj_sub(forward, price), slack), "the price must be below the forward");
    aj_value rounding = aj_rounding_in(aj_piecewise(lead, extra, aj_min(extra, 0)), slack);
    return aj_sub(extra, rounding);
}

static void implied_vol(aj_call *call) {
    enum { STEPS = 3 };
    aj_value price = aj_argument(call, 0), forward = aj_argument(call, 1);
    aj_value strike = aj_argument(call, 2), time = aj_argument(call, 3);
    aj_need(call, forward, "the forward must be positive");
    aj_need(call, strike, "the strike must be positive");
    aj_need(call, aj_duration(time), "the time must be positive");
    moneyness m = moneyness_of(forward, strike);
    aj_value extra = time_value(call, price, forward, m.lead);
    aj_value target = aj_div(extra, m.smaller), log_target = aj_log(target);
    aj_value s = first_guess(m.distance, target);
    for (int k = 0; k < STEPS; k++)
        s = refined(m.distance, s, log_target);
    s = aj_piecewise(aj_abs(target), s, 0);
    aj_return_number(call, aj_div(s, aj_sqrt(time)));
}

static void implied_vol_rule(aj_call *call) {
    aj_value vol = aj_call_result(call).value, time = aj_argument(call, 3), root = aj_sqrt(time);
    sensitivities by =
        sensitivities_at(aj_argument(call, 1), aj_argument(call, 2), aj_mul(vol, root));
    aj_value by_price = aj_div(1, aj_mul(by.by_s, root)), against = aj_neg(by_price);
    aj_value by_time = aj_div(aj_mul(-0.5, vol), time);
    /* A price of 0 has no vega, but its vol stays 0 as the forward and the strike move. */
    aj_value by_forward = aj_piecewise(by.by_forward, aj_mul(against, by.by_forward), 0);
    aj_value by_strike = aj_piecewise(by.by_forward, aj_mul(against, by.by_strike), 0);
    aj_return_partials(call, by_price, by_forward, by_strike, by_time);
}

/* The price is sampled as a share of its range. */
static void place_price(double *numbers, size_t count, void *data) {
    (void)count, (void)data;
    double intrinsic = fmax(numbers[1] - numbers[2], 0);
    numbers[0] = intrinsic + numbers[0] * (numbers[1] - intrinsic);
}

static const aj_op implied_vol_op = {
    AJ_OP("implied_vol", AJ_WITHIN("price", 0, 1), AJ_WITHIN("forward", 0.5, 2),
          AJ_WITHIN("strike", 0.5, 2), AJ_WITHIN("time", 0, 30)),
    .macro = implied_vol,
    .rule = implied_vol_rule,
    .into_domain = place_price,
    .smooth = true,
    .description = "the vol at which black gives the price",
    .domain = "max(forward - strike, 0) <= price < forward; strike and time > 0",
    .accuracy = "1e-13, or what the price's own rounding leaves"};

aj_value(aj_black)(aj_value forward, aj_value strike, aj_value vol, aj_value time) {
    return aj_apply_to_numbers(&black_op, (aj_value[]){forward, strike, vol, time});
}

aj_value(aj_implied_vol)(aj_value price, aj_value forward, aj_value strike, aj_value time) {
    return aj_apply_to_numbers(&implied_vol_op, (aj_value[]){price, forward, strike, time});
}

static const aj_op *const ops[] = {&black_op, &implied_vol_op, &aj_bachelier_op};
const aj_family aj_black_ops = {"Black's and Bachelier's formulas", ops, AJ_COUNT(ops)};
