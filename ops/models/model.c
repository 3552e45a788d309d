/* The family of model steps, and the arithmetic that they share. */
#include "ops/models/model.h"

#include "engine/tape/signs.h"

#include <float.h>

static const aj_op *const ops[] = {&aj_discount_op,
                                   &aj_forward_rate_op,
                                   &aj_forward_vol_op,
                                   &aj_cash_dividends_op,
                                   &aj_black_scholes_step_op,
                                   &aj_local_vol_op,
                                   &aj_local_vol_step_op,
                                   &aj_dupire_op,
                                   &aj_heston_step_op,
                                   &aj_heston_qe_step_op,
                                   &aj_heston_call_op,
                                   &aj_sabr_step_op,
                                   &aj_poisson_op,
                                   &aj_poisson_weight_op,
                                   &aj_merton_step_op,
                                   &aj_hull_white_step_op,
                                   &aj_hull_white_bond_op,
                                   &aj_hull_white_term_step_op,
                                   &aj_hull_white_term_bond_op,
                                   &aj_hull_white_swaption_op,
                                   &aj_hull_white_bond_put_op};
const aj_family aj_model_ops = {"Curves and model steps", ops, AJ_COUNT(ops)};

void aj_make_increasing(double *numbers, size_t count) {
    for (size_t i = 1; i < count; i++)
        numbers[i] += numbers[i - 1];
}

/* There is no slack, since the root of 1 - rho^2 is taken. */
void aj_need_correlation(aj_call *call, aj_value rho) {
    aj_need(call, aj_add(aj_sub(1, aj_square(rho)), FLT_MIN), "rho must be from -1 to 1");
}

aj_value aj_correlated(aj_value rho, aj_value z1, aj_value z2) {
    aj_value rest = aj_sqrt(aj_mul(aj_sub(1, rho), aj_add(1, rho)));
    aj_value shared = aj_mul(rho, z1);
    return aj_add(shared, aj_mul(rest, z2));
}

aj_value aj_log_return(aj_value rate, aj_value vol, aj_value dt, aj_value z) {
    aj_value drift = aj_mul(aj_sub(rate, aj_half(aj_square(vol))), dt);
    return aj_add(drift, aj_mul(aj_mul(vol, aj_sqrt(dt)), z));
}

aj_value aj_grow_spot(aj_call *call, aj_value spot, aj_value log_return) {
    aj_need_not_negative(call, spot, "the spot must not be negative");
    aj_value grown = aj_mul(spot, aj_exp(log_return));
    aj_promise_never_negative(grown);
    return grown;
}

/* (h - tanh h) / h^3. Lambert's continued fraction is tanh h = h / (1 + h^2 / k), where
 * k = 3 + h^2 / (5 + h^2 / (7 + ...)), so this is 1 / (k + h^2) with nothing subtracted. */
static aj_value tanh_shortfall(aj_value h) {
    enum { LAST_TERM = 25, LARGEST_SQUARE = 4 };
    aj_value square = aj_square(h), k = aj_number(LAST_TERM);
    for (int term = LAST_TERM - 2; term >= 3; term -= 2)
        k = aj_add(term, aj_div(square, k));
    aj_value near = aj_div(1, aj_add(k, square));
    aj_value far = aj_div(aj_sub(1, aj_div(aj_tanh(h), h)), square);
    return aj_piecewise(aj_sub(square, LARGEST_SQUARE), far, near);
}

aj_value aj_reversion_span(aj_value a, aj_value t) {
    return aj_mul(t, aj_exprel(aj_neg(aj_mul(a, t))));
}

aj_reversion aj_reversion_over(aj_value a, aj_value t) {
    aj_value exponent = aj_neg(aj_mul(a, t));
    aj_value decay = aj_exp(exponent), span = aj_reversion_span(a, t);
    aj_value weight = aj_div(span, aj_add(1, decay));
    aj_value shortfall = tanh_shortfall(aj_half(exponent));
    return (aj_reversion){decay, span, weight, aj_mul(aj_mul(t, aj_square(aj_half(t))), shortfall)};
}

void aj_return_pair(aj_call *call, aj_value first, aj_value second) {
    aj_value pair[] = {first, second};
    aj_return(call, aj_array(pair, AJ_COUNT(pair)));
}

aj_state_pair aj_apply_for_pair(const aj_op *op, const aj_operand *arguments) {
    aj_operand result = aj_apply_to_operands(op, arguments);
    aj_state_pair pair = result.is_array ? (aj_state_pair){result.items[0], result.items[1]}
                                         : (aj_state_pair){result.value, result.value};
    aj_operand_free(result);
    return pair;
}
