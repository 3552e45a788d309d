/* Bachelier's formula.
 *
 * (F - K) N(d) + s n(d) cancels out of the money. So the price is the intrinsic value plus
 *
 *     -s exp(-t^2 / 2) M'(t),   t = |F - K| / s,
 *
 * where s = vol sqrt(time), and M is the scaled normal tail. */
#include "ops/black.h"

static void bachelier(aj_call *call) {
    aj_value vol = aj_argument(call, 2);
    aj_need_vol(call, vol, "the vol must not be negative");
    aj_value time = aj_need_duration(call, aj_argument(call, 3), "the time must not be negative");
    aj_value lead = aj_sub(aj_argument(call, 0), aj_argument(call, 1));
    aj_value s = aj_mul(vol, aj_sqrt(time));
    aj_value t = aj_div(aj_magnitude(lead), s);
    aj_value scale = aj_mul(s, aj_scaled_tail_descent(t));
    aj_value extra = aj_mul(scale, aj_exp(aj_minus_half_square(t)));
    extra = aj_piecewise(s, extra, 0);
    aj_return_number(call, aj_add(aj_max(lead, 0), extra));
}

/* With no variance left d is infinite, or at the money 0, which splits the tie evenly. */
static aj_value deviations_in_the_money(aj_value forward, aj_value strike, aj_value s) {
    aj_value lead = aj_sub(forward, strike);
    aj_value spread = aj_piecewise(s, s, 0);
    aj_value slack = aj_mul(AJ_PRICE_SLACK, aj_abs(forward));
    aj_value is_off_the_money = aj_sub(aj_abs(lead), slack);
    aj_value is_defined = aj_piecewise(s, 1, is_off_the_money);
    return aj_piecewise(is_defined, aj_div(lead, spread), 0);
}

static void bachelier_rule(aj_call *call) {
    aj_value vol = aj_argument(call, 2), root = aj_sqrt(aj_duration(aj_argument(call, 3)));
    aj_value d =
        deviations_in_the_money(aj_argument(call, 0), aj_argument(call, 1), aj_mul(vol, root));
    aj_value by_forward = aj_norm_cdf(d);
    aj_deviation_slopes by = aj_split_deviation_slope(aj_norm_pdf(d), vol, root);
    aj_return_partials(call, by_forward, aj_neg(by_forward), by.vol, by.time);
}

/* Not smooth, as black is not. */
const aj_op aj_bachelier_op = {
    AJ_OP("bachelier", AJ_WITHIN("forward", -1, 1), AJ_WITHIN("strike", -1, 1),
          AJ_WITHIN("vol", 0, 2), AJ_WITHIN("time", 0, 30)),
    .macro = bachelier,
    .rule = bachelier_rule,
    .description = "Bachelier's undiscounted call, on a forward that is normal",
    .domain = "vol and time >= 0",
    .accuracy = "1e-13; 1e-12 beyond 10 standard deviations"};

aj_value(aj_bachelier)(aj_value forward, aj_value strike, aj_value vol, aj_value time) {
    return aj_apply_to_numbers(&aj_bachelier_op, (aj_value[]){forward, strike, vol, time});
}
