/* SABR: dF = alpha F^beta dW, d alpha = nu alpha dZ, dW dZ = rho dt, with F absorbed at 0.
 *
 * Flooring an Euler step at 0 adds to the forward, and a lognormal step explodes near 0. So the
 * forward takes Euler's mean and variance from a law that is never negative and has an atom at 0.
 */
#include "engine/tape/signs.h"
#include "ops/models/model.h"

/* These keep the deviation and its slopes within fp32 as the forward is absorbed. */
static const double LEAST_FORWARD = 1e-15, MOST_DEVIATION = 1e4;

/* Absorbed Brownian motion near 0 has a relative variance of this times Euler's deviation. */
static const double ABSORBED_SLOPE = 4 / AJ_SQRT_2PI;

/* The deviation of the next forward, relative to this one. Near 0 its square should grow as 1 / F.
 * Euler's grows faster if beta < 1/2, which would leave the mean to leaps far too rare and
 * large. So it is damped there, by just the power in excess. */
static aj_value relative_deviation(aj_value forward, aj_value alpha, aj_value beta, aj_value dt) {
    aj_value low_beta = aj_min(beta, 0.5), root_dt = aj_sqrt(dt);
    aj_value excess = aj_sub(2, aj_div(1, aj_sub(1, low_beta)));
    aj_value log_forward = aj_log(aj_max(forward, LEAST_FORWARD));
    aj_value vol = aj_mul(alpha, aj_exp(aj_mul(aj_sub(beta, 1), log_forward)));
    aj_value euler = aj_min(aj_mul(vol, root_dt), MOST_DEVIATION);
    aj_value onset = aj_log(aj_add(1, aj_square(aj_square(aj_mul(euler, 1 / ABSORBED_SLOPE)))));
    return aj_mul(euler, aj_exp(aj_mul(aj_mul(-0.125, excess), onset)));
}

static void sabr_step(aj_call *call) {
    aj_value forward = aj_argument(call, 0), alpha = aj_argument(call, 1),
             beta = aj_argument(call, 2), nu = aj_argument(call, 3), rho = aj_argument(call, 4),
             dt = aj_argument(call, 5), z1 = aj_argument(call, 6), z2 = aj_argument(call, 7);
    aj_need_not_negative(call, forward,
                         "the forward must not be negative; shift it for negative rates");
    aj_need_not_negative(call, alpha, "alpha must not be negative");
    aj_need_not_negative(call, aj_mul(beta, aj_sub(1, beta)), "beta must be from 0 to 1");
    aj_need_vol(call, nu, "nu must not be negative");
    aj_need_correlation(call, rho);
    dt = aj_need_duration(call, dt, "dt must not be negative");

    forward = aj_mul(forward, aj_match_moments(relative_deviation(forward, alpha, beta, dt), z1));
    aj_promise_never_negative(forward);
    aj_value growth = aj_exp(aj_log_return(aj_number(0), nu, dt, aj_correlated(rho, z1, z2)));
    aj_return_pair(call, forward, aj_mul(alpha, growth));
}

const aj_op aj_sabr_step_op = {
    AJ_OP("sabr_step", AJ_WITHIN("forward", 0.005, 2), AJ_VOL("alpha"),
          AJ_WITHIN("beta", 0.01, 0.99), AJ_WITHIN("nu", 0.01, 1), AJ_RHO, AJ_DT, AJ_NORMAL("z1"),
          AJ_NORMAL("z2")),
    .macro = sabr_step,
    .description = "[forward, alpha] after dt under SABR, with the forward absorbed at 0. It "
                   "can neither start nor go below 0, so shift it for negative rates",
    .domain = "forward, alpha, nu, dt >= 0; 0 <= beta <= 1; -1 <= rho <= 1",
    .accuracy =
        "exact in the mean of the forward and the law of alpha; other bias shrinks with dt"};

aj_sabr_state(aj_sabr_step)(aj_sabr_state state, aj_sabr model, aj_value dt, aj_value z1,
                            aj_value z2) {
    aj_operand arguments[] = {aj_scalar(state.forward),
                              aj_scalar(state.alpha),
                              aj_scalar(model.beta),
                              aj_scalar(model.nu),
                              aj_scalar(model.rho),
                              aj_scalar(dt),
                              aj_scalar(z1),
                              aj_scalar(z2)};
    aj_state_pair next = aj_apply_for_pair(&aj_sabr_step_op, arguments);
    return (aj_sabr_state){next.first, next.second};
}
