/* Heston's European call, by Lewis's integral. With k = log(F / K),
 *
 *     call = F - sqrt(F K) / pi  Re Int_0^inf exp(i u k) phi(u - i/2) / (u^2 + 1/4) du.
 *
 * On the real axis this may oscillate hundreds of times before it fades. So the contour bends to
 * u = scale sinh(y + i angle), where it fades fast and the midpoint rule in y converges
 * geometrically: the sinh-acceleration of Boyarchenko and Levendorskii. It bends up for low strikes
 * and down for high ones. Both contours depend on the model alone, so all strikes share them.
 *
 * The integral is the same on any such contour, which therefore has no derivative. Its constants
 * were tuned against a far finer rule, on random models from all over the domain. */
#include "ops/complex.h"
#include "ops/memo.h"
#include "ops/models/model.h"

#include <float.h>

enum { NODES = 40 };

static const double MOST_RHO = 0.995, MOST_STEP = 0.24;

/* ---- The characteristic function ---- */

/* The model up to one expiry. */
typedef struct expiry {
    aj_value time, variance, kappa, theta, xi, rho;
} expiry;

/* log(1 + c z) / c, with a series where 1 + c z would round c z away. */
static aj_complex scaled_log1p(aj_value c, aj_complex z) {
    static const double SMALL = 1e-4;
    aj_complex w = aj_cscale(c, z);
    aj_complex bend = aj_cmul(w, aj_cshift(aj_number(-0.5), aj_cscale(aj_number(1.0 / 3), w)));
    aj_complex near = aj_cmul(z, aj_cshift(aj_number(1), bend));
    aj_complex far = aj_clog(aj_cshift(aj_number(1), w));
    aj_value is_far = aj_sub(aj_cnorm(w), SMALL * SMALL);
    aj_value re = aj_piecewise(is_far, aj_div(far.re, c), near.re);
    return (aj_complex){re, aj_piecewise(is_far, aj_div(far.im, c), near.im)};
}

/* log phi(u - i/2), given q = u^2 + 1/4. With a `side` of -1 it is the conjugate of that at the
 * conjugate of u. This is the form with exp(-d time), whose logarithm never meets its cut, and
 * nothing in it cancels as xi goes to 0. */
static aj_complex log_characteristic(const expiry *m, double side, aj_complex u, aj_complex q) {
    aj_value skew = aj_mul(m->rho, m->xi), xi_squared = aj_square(m->xi);
    aj_complex minus_iu = {u.im, aj_neg(u.re)};
    aj_value pull = aj_sub(m->kappa, aj_half(skew));
    aj_complex beta = aj_cshift(pull, aj_cscale(aj_mul(side, skew), minus_iu));
    aj_complex beta_squared = aj_cmul(beta, beta);
    aj_complex d = aj_csqrt(aj_cadd(beta_squared, aj_cscale(xi_squared, q)));
    aj_complex decay = aj_cexp(aj_cscale(aj_neg(m->time), d));

    /* The coefficient of the variance goes from 0 at expiry to -limit long before it. */
    aj_complex limit = aj_cdiv(q, aj_cadd(beta, d));
    aj_complex minus_span = aj_cdiv(aj_cshift(aj_number(-1), decay), d);
    aj_complex lag = aj_cmul(limit, minus_span);
    aj_value bend = aj_half(xi_squared);
    aj_complex damping = aj_cshift(aj_number(1), aj_cscale(bend, lag));
    aj_complex per_variance = aj_cdiv(aj_cmul(q, minus_span), damping);
    aj_complex logarithm = scaled_log1p(bend, lag);
    aj_complex per_drift = aj_cadd(aj_cscale(m->time, limit), logarithm);
    aj_complex now = aj_cscale(aj_half(m->variance), per_variance);
    return aj_csub(now, aj_cscale(aj_mul(m->kappa, m->theta), per_drift));
}

/* ---- The contour ---- */

typedef struct contour {
    aj_value scale, angle, step;
    aj_complex heading; /* scale exp(i angle) */
    aj_value turn;      /* the k above which it bends up */
} contour;

static expiry held_still(const expiry *m) {
    return (expiry){aj_stop(m->time),  aj_stop(m->variance), aj_stop(m->kappa),
                    aj_stop(m->theta), aj_stop(m->xi),       aj_stop(m->rho)};
}

/* The root of the mean integrated variance. */
static aj_value deviation_of(const expiry *m) {
    aj_value span = aj_reversion_span(m->kappa, m->time);
    aj_value inherited = aj_mul(m->variance, span);
    return aj_sqrt(aj_add(inherited, aj_mul(m->theta, aj_sub(m->time, span))));
}

/* It must stay inside both the width of phi and the order of the first infinite moment. */
static aj_value scale_of(const expiry *m, aj_value deviation) {
    aj_value room = aj_add(aj_div(0.8, m->time), aj_mul(0.1, m->kappa));
    return aj_add(0.35, aj_div(1, aj_add(deviation, aj_div(m->xi, room))));
}

/* phi starts as a normal's. Far out, its log is -(sqrt(1 - rho^2) + i rho) u mass / xi. */
static contour contour_of(const expiry *m) {
    aj_value deviation = deviation_of(m);
    aj_value mass = aj_add(m->variance, aj_mul(aj_mul(m->kappa, m->theta), m->time));
    aj_value fading = aj_mul(mass, aj_sqrt(aj_sub(1, aj_square(m->rho))));
    aj_value normal_reach = aj_div(9, deviation);
    aj_value reach = aj_add(normal_reach, aj_div(aj_mul(16, m->xi), fading));
    contour c = {.scale = scale_of(m, deviation)};
    c.step = aj_div(aj_log(aj_div(aj_add(reach, reach), c.scale)), NODES);
    c.step = aj_max(c.step, 1.0 / NODES);
    c.angle = aj_min(aj_mul(4, c.step), 0.75);
    c.heading = aj_cexp((aj_complex){aj_log(c.scale), c.angle});
    aj_value frequency = aj_mul(m->rho, mass), widest = aj_mul(3, deviation);
    frequency = aj_div(frequency, aj_max(m->xi, FLT_MIN));
    c.turn = aj_max(aj_min(frequency, widest), aj_neg(widest));
    return c;
}

/* The rule's error from a pole at u = i/2 is its residue times this, where the contour leans by
 * `angle` towards it. It goes from 0 to 1 as the contour crosses the pole. */
static aj_value pole_share(const contour *c, aj_value angle) {
    aj_value sine = aj_min(aj_div(0.5, c->scale), 1);
    aj_value cosine = aj_sqrt(aj_sub(1, aj_square(sine)));
    aj_value bearing = aj_mul(2, aj_atan(aj_div(sine, aj_add(1, cosine))));
    return aj_sigmoid(aj_div(aj_mul(2 * M_PI, aj_sub(angle, bearing)), c->step));
}

/* ---- What the strikes of an expiry share ---- */

/* At each node: u on the upper contour, and the log of the term at k = 0 on each contour. */
enum { U_RE, U_IM, UP_RE, UP_IM, DOWN_RE, DOWN_IM, NODE_VALUES };
enum { TURN, NEAR_POLE, FAR_POLE };

static void record_node(const expiry *m, const contour *c, size_t index, aj_value *node) {
    aj_value rise = aj_exp(aj_mul((double)index + 0.5, c->step)), fall = aj_div(1, rise);
    aj_value sinh_y = aj_half(aj_sub(rise, fall)), cosh_y = aj_half(aj_add(rise, fall));
    aj_value along = c->heading.re, across = c->heading.im;
    aj_complex u = {aj_mul(along, sinh_y), aj_mul(across, cosh_y)};
    aj_complex slope = {aj_mul(along, cosh_y), aj_mul(across, sinh_y)};
    aj_complex q = aj_cshift(aj_number(0.25), aj_cmul(u, u));
    aj_complex weight = aj_cscale(aj_mul(M_1_PI, c->step), aj_cdiv(slope, q));
    aj_complex log_weight = aj_clog(weight);
    aj_complex up = aj_cadd(log_weight, log_characteristic(m, 1, u, q));
    aj_complex down = aj_cadd(log_weight, log_characteristic(m, -1, u, q));
    aj_value values[NODE_VALUES] = {u.re, u.im, up.re, up.im, down.re, down.im};
    memcpy(node, values, sizeof values);
}

static void need_sound_model(aj_call *call, const expiry *m) {
    aj_need(call, aj_duration(m->time), "the time must be positive");
    aj_need_not_negative(call, m->variance, "the variance must not be negative");
    aj_need_not_negative(call, m->kappa, "kappa must not be negative");
    aj_need_not_negative(call, m->theta, "theta must not be negative");
    aj_need_not_negative(call, m->xi, "xi must not be negative");
    aj_need_not_negative(call, aj_sub(MOST_RHO, aj_abs(m->rho)),
                         "rho must be from -0.995 to 0.995");
    aj_value deviation = deviation_of(m);
    aj_need(call, deviation, "the variance and kappa * theta must not both be 0");
    aj_value pace = aj_add(m->kappa, aj_div(m->xi, deviation));
    aj_need(call, aj_sub(aj_mul(pace, m->time), 1e-6),
            "kappa and xi must not both be nearly 0; use black");
}

/* From the numbers of a model. */
static aj_memo record_expiry(aj_call *call, const aj_operand *numbers) {
    const aj_value *x = numbers->items;
    expiry m = {x[0], x[1], x[2], x[3], x[4], x[5]}, still = held_still(&m);
    need_sound_model(call, &still);
    contour c = contour_of(&still);
    aj_need(call, aj_sub(MOST_STEP, c.step),
            "xi is too large beside the variance for the integral to be accurate");
    aj_value *nodes = aj_call_keep(call, (size_t)NODES * NODE_VALUES);
    for (size_t j = 0; nodes && j < NODES; j++)
        record_node(&m, &c, j, nodes + j * NODE_VALUES);
    aj_value near = pole_share(&c, c.angle), far = pole_share(&c, aj_neg(c.angle));
    return (aj_memo){.values = {[TURN] = c.turn, [NEAR_POLE] = near, [FAR_POLE] = far},
                     .array = nodes};
}

/* ---- One strike ---- */

/* Re sum exp(i u k) term(u), on the contour that `is_up` chooses. */
static aj_value sum_of_terms(const aj_value *nodes, aj_value is_up, aj_value k) {
    aj_value sum = aj_number(0), mirrored = aj_piecewise(is_up, k, aj_neg(k));
    for (size_t j = 0; j < NODES; j++) {
        const aj_value *node = nodes + j * NODE_VALUES;
        aj_value size = aj_piecewise(is_up, node[UP_RE], node[DOWN_RE]);
        aj_value phase = aj_piecewise(is_up, node[UP_IM], node[DOWN_IM]);
        size = aj_exp(aj_sub(size, aj_mul(mirrored, node[U_IM])));
        phase = aj_add(phase, aj_mul(mirrored, node[U_RE]));
        sum = aj_add(sum, aj_mul(size, aj_cos(phase)));
    }
    return sum;
}

/* The poles at i/2 and -i/2 have the strike and the forward as their residues. */
static aj_value pole_terms(const aj_value *shares, aj_value is_up, aj_value forward,
                           aj_value strike) {
    aj_value of_strike = aj_piecewise(is_up, shares[NEAR_POLE], shares[FAR_POLE]);
    aj_value of_forward = aj_piecewise(is_up, shares[FAR_POLE], shares[NEAR_POLE]);
    aj_value kept = aj_mul(forward, aj_sub(1, of_forward));
    return aj_sub(kept, aj_mul(strike, of_strike));
}

static void heston_call(aj_call *call) {
    enum { FIRST = 2, NUMBERS = 6 };
    aj_value forward = aj_argument(call, 0), strike = aj_argument(call, 1), numbers[NUMBERS];
    aj_need(call, forward, "the forward must be positive");
    aj_need(call, strike, "the strike must be positive");
    for (size_t i = 0; i < NUMBERS; i++)
        numbers[i] = aj_argument(call, FIRST + i);
    aj_operand of_model = aj_array(numbers, NUMBERS);
    aj_memo shared = aj_call_once(call, record_expiry, &of_model, 1);
    if (!shared.array)
        return;
    aj_value k = aj_log(aj_div(forward, strike)), is_up = aj_sub(k, shared.values[TURN]);
    aj_value middle = aj_sqrt(aj_mul(forward, strike));
    aj_value integral = aj_mul(middle, sum_of_terms(shared.array, is_up, k));
    aj_value price = aj_sub(pole_terms(shared.values, is_up, forward, strike), integral);
    /* Far from the money, the rule's error must not take the price below its bound. */
    aj_value intrinsic = aj_max(aj_sub(forward, strike), 0);
    aj_return_number(call, aj_max(price, intrinsic));
}

const aj_op aj_heston_call_op = {
    AJ_OP("heston_call", AJ_WITHIN("forward", 80, 120), AJ_WITHIN("strike", 60, 150),
          AJ_TIME("time"), AJ_WITHIN("variance", 0.01, 0.2), AJ_WITHIN("kappa", 0.1, 5),
          AJ_WITHIN("theta", 0.01, 0.2), AJ_WITHIN("xi", 0.001, 1.5), AJ_RHO),
    .macro = heston_call,
    .smooth = true,
    .description = "the undiscounted European call under Heston, by a Fourier integral",
    .domain = "forward, strike, time > 0; variance, kappa, theta, xi >= 0; abs(rho) <= 0.995; "
              "xi not extreme beside the variance",
    .accuracy = "1e-8 of the larger of the forward and the strike"};

aj_value(aj_heston_call)(aj_value forward, aj_value strike, aj_value time, aj_value variance,
                         aj_heston model) {
    aj_value arguments[] = {forward,     strike,      time,     variance,
                            model.kappa, model.theta, model.xi, model.rho};
    return aj_apply_to_numbers(&aj_heston_call_op, arguments);
}
