/* Heston: dS/S = rate dt + sqrt(v) dW, dv = kappa (theta - v) dt + xi sqrt(v) dZ, dW dZ = rho dt.
 */
#include "engine/tape/signs.h"
#include "ops/models/model.h"

typedef struct step {
    aj_value log_spot, variance, rate, kappa, theta, xi, rho, dt, z1, z2;
} step;

static step read_step(aj_call *call) {
    step s = {aj_argument(call, 0), aj_argument(call, 1), aj_argument(call, 2),
              aj_argument(call, 3), aj_argument(call, 4), aj_argument(call, 5),
              aj_argument(call, 6), aj_argument(call, 7), aj_argument(call, 8),
              aj_argument(call, 9)};
    aj_need_not_negative(call, s.xi, "xi must not be negative");
    aj_need_correlation(call, s.rho);
    s.dt = aj_need_duration(call, s.dt, "dt must not be negative");
    return s;
}

/* exp(noise) has the mean exp(variance / 2). */
static aj_value next_log_spot(const step *s, aj_value variance, aj_value noise) {
    aj_value growth = aj_mul(s->rate, s->dt);
    aj_value drift = aj_sub(growth, aj_half(variance));
    return aj_add(s->log_spot, aj_add(drift, noise));
}

static void full_truncation(aj_call *call) {
    step s = read_step(call);
    aj_need_not_negative(call, s.kappa, "kappa must not be negative");
    aj_need_not_negative(call, s.theta, "theta must not be negative");
    aj_value level = aj_max(s.variance, 0), integral = aj_mul(level, s.dt);
    aj_value deviation = aj_sqrt(integral), gap = aj_sub(s.theta, level);
    aj_value pull = aj_mul(aj_mul(s.kappa, s.dt), gap);
    aj_value z = aj_correlated(s.rho, s.z1, s.z2);
    aj_value move = aj_add(pull, aj_mul(aj_mul(s.xi, deviation), z));
    aj_value log_spot = next_log_spot(&s, integral, aj_mul(deviation, s.z1));
    aj_return_pair(call, log_spot, aj_add(s.variance, move));
}

typedef struct next_variance {
    aj_value value;
    aj_value growth; /* exp(A value) over its mean, for an A of `exposure` / xi */
} next_variance;

/* Has the exact mean and variance of the square-root process. Nothing is divided by xi. */
static next_variance draw_variance(const step *s, aj_reversion r, aj_value exposure) {
    static const double LEAST_GAIN = 1e-30; /* so that a step of no length is not 0 / 0 */
    aj_value gained = aj_max(aj_mul(aj_mul(s->kappa, s->theta), r.span), LEAST_GAIN);
    aj_value kept = aj_mul(r.decay, s->variance), mean = aj_add(kept, gained);
    aj_value per_xi = aj_sqrt(aj_mul(r.span, aj_add(kept, aj_half(gained))));
    aj_value deviation = aj_div(aj_mul(s->xi, per_xi), mean);
    aj_tilted drawn = aj_match_and_tilt(deviation, aj_mul(exposure, per_xi), s->z1);
    aj_value value = aj_mul(mean, drawn.ratio);
    aj_promise_never_negative(value);
    return (next_variance){value, drawn.growth};
}

/* Andersen recovers the integral of sqrt(v) dZ as (v' - v - kappa theta dt + kappa I) / xi, with a
 * trapezoid for I, the integral of v. Here I = weight (v + v') + theta (dt - 2 weight), whose mean
 * is exact. The ends of the step explain none of the noise from its second term, so all of that
 * goes to the independent draw.
 *
 * Given v', the spot then grows in proportion to exp(A v'). Dividing that by its mean is Andersen's
 * martingale correction, and cancels every term that v' is not in. */
static void quadratic_exponential(aj_call *call) {
    step s = read_step(call);
    aj_need_not_negative(call, s.variance, "the variance must not be negative");
    aj_need(call, s.kappa, "kappa must be positive");
    aj_need(call, s.theta, "theta must be positive");
    aj_reversion r = aj_reversion_over(s.kappa, s.dt);
    aj_value between = aj_mul(aj_mul(s.theta, aj_square(s.kappa)), r.bridge);
    aj_value pull = aj_sub(s.kappa, aj_half(aj_mul(s.rho, s.xi)));
    aj_value exposure = aj_mul(s.rho, aj_add(1, aj_mul(pull, r.weight))); /* A xi */
    aj_value independence = aj_mul(aj_sub(1, aj_square(s.rho)), r.weight);
    /* This bounds tilt * deviation, whatever the variance. */
    aj_need(call, aj_sub(1, aj_mul(aj_mul(exposure, s.xi), r.span)),
            "dt is too long for so large a rho * xi, and the spot may have no mean; take shorter "
            "steps");

    next_variance next = draw_variance(&s, r, exposure);
    aj_value own = aj_add(aj_mul(independence, aj_add(s.variance, next.value)), between);
    aj_value shared = aj_log(next.growth);
    aj_value noise = aj_add(shared, aj_mul(aj_sqrt(own), s.z2));
    aj_return_pair(call, next_log_spot(&s, own, noise), next.value);
}

#define PARAMETERS(least_variance)                                                                 \
    AJ_WITHIN("log_spot", -5, 5), AJ_WITHIN("variance", least_variance, 0.2), AJ_RATE,             \
        AJ_WITHIN("kappa", 0.1, 5), AJ_WITHIN("theta", 0.01, 0.2), AJ_WITHIN("xi", 0.001, 1.5),    \
        AJ_RHO, AJ_DT, AJ_NORMAL("z1"), AJ_NORMAL("z2")

const aj_op aj_heston_step_op = {
    AJ_OP("heston_step", PARAMETERS(-0.02)), .macro = full_truncation,
    .description = "[log_spot, variance] after dt under Heston, by Euler with full truncation",
    .domain = "kappa, theta, xi, dt >= 0; -1 <= rho <= 1",
    .accuracy =
        "exact in the forward; other bias is of order dt, or worse where xi^2 > 2 kappa theta"};

const aj_op aj_heston_qe_step_op = {
    AJ_OP("heston_qe_step", PARAMETERS(0.0001)), .macro = quadratic_exponential,
    .description = "[log_spot, variance] after dt under Heston, by Andersen's "
                   "quadratic-exponential scheme with its martingale correction, and its branches "
                   "blended so that nothing jumps",
    .domain = "variance, xi, dt >= 0; kappa, theta > 0; -1 <= rho <= 1; rho * xi * dt < 1, or "
              "somewhat more",
    .accuracy =
        "exact in the forward and the mean of the variance; no cancellation at small xi or kappa"};

static aj_heston_state apply(const aj_op *op, aj_heston_state state, aj_value rate, aj_heston model,
                             aj_value dt, aj_value z1, aj_value z2) {
    aj_operand arguments[] = {aj_scalar(state.log_spot),
                              aj_scalar(state.variance),
                              aj_scalar(rate),
                              aj_scalar(model.kappa),
                              aj_scalar(model.theta),
                              aj_scalar(model.xi),
                              aj_scalar(model.rho),
                              aj_scalar(dt),
                              aj_scalar(z1),
                              aj_scalar(z2)};
    aj_state_pair next = aj_apply_for_pair(op, arguments);
    return (aj_heston_state){next.first, next.second};
}

aj_heston_state(aj_heston_step)(aj_heston_state state, aj_value rate, aj_heston model, aj_value dt,
                                aj_value z1, aj_value z2) {
    return apply(&aj_heston_step_op, state, rate, model, dt, z1, z2);
}

aj_heston_state(aj_heston_qe_step)(aj_heston_state state, aj_value rate, aj_heston model,
                                   aj_value dt, aj_value z1, aj_value z2) {
    return apply(&aj_heston_qe_step_op, state, rate, model, dt, z1, z2);
}
