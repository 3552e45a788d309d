/* European options on coupon bonds under Hull-White, by Jamshidian's decomposition.
 *
 * Under the forward measure of the expiry, x is a normal z times its deviation, and payment i is
 * worth its present value times exp(-s z - s^2 / 2), where s is that bond's deviation. If the sum
 * changes sign at one z only, the price is a sum of normal tails from there.
 *
 * The price is stationary in that boundary. So Newton's method finds it with no derivatives, and
 * takes one more step that has them. The boundary is then right to first order in the arguments,
 * with an error of second order, and the price's error is of fourth order. A solve inside another
 * needs higher derivatives still, and there one more step makes it of eighth order. */
#include "ops/interpolation.h"
#include "ops/models/hull_white.h"

#include <float.h>

enum { SEARCH_STEPS = 5 };

static const double FARTHEST = 50;      /* no normal tail is left beyond this z */
static const double LEAST_SLOPE = 1e-9; /* below it, rounding swamps the boundary's derivatives */
static const double MOST_MISS = 1e-5;   /* before the last step; within reach of fp32 */

/* Payment i is worth (gains[i] - losses[i]) exp(-deviations[i] z), and one of the two is 0. */
typedef struct bond {
    size_t count;
    aj_value *present_values, *deviations, *gains, *losses;
    aj_value direction; /* 1 if the bond's value falls through 0 as z rises, or else -1 */
} bond;

/* ---- The exercise boundary ---- */

/* The value at some z of the gains or the losses, and minus the slope of its log. */
typedef struct leg {
    aj_value value, duration;
} leg;

/* An empty leg is tiny, which sends the boundary far away. */
static leg leg_of(const bond *b, const aj_value *amounts, const aj_value *factors) {
    aj_value value = aj_number(FLT_MIN), moment = aj_number(0);
    for (size_t i = 0; i < b->count; i++) {
        if (aj_is_known_zero(amounts[i]))
            continue;
        aj_value term = aj_mul(amounts[i], factors[i]);
        value = aj_add(value, term);
        moment = aj_add(moment, aj_mul(b->deviations[i], term));
    }
    return (leg){value, aj_div(moment, value)};
}

/* log(gains / losses) and minus its slope. Unlike the bond's value, it is nearly linear in z. */
typedef struct balance {
    aj_value miss, slope;
} balance;

/* Fills `factors` with exp(-s z). */
static balance balance_at(const bond *b, aj_value z, aj_value *factors) {
    aj_value fall = aj_neg(z);
    for (size_t i = 0; i < b->count; i++)
        factors[i] = aj_is_known_zero(z) ? aj_number(1) : aj_exp(aj_mul(b->deviations[i], fall));
    leg gains = leg_of(b, b->gains, factors);
    leg losses = leg_of(b, b->losses, factors);
    aj_value miss = aj_log(aj_div(gains.value, losses.value));
    miss = aj_sub(miss, aj_rounding_in(miss, aj_number(AJ_PRICE_SLACK)));
    return (balance){miss, aj_sub(gains.duration, losses.duration)};
}

/* With no variance the step goes all the way, or at the money nowhere, which splits the tie. */
static aj_value newton_step(const bond *b, aj_value z, balance at) {
    aj_value steepness = aj_max(aj_mul(b->direction, at.slope), FLT_MIN);
    aj_value step = aj_div(aj_mul(b->direction, at.miss), steepness);
    return aj_min(aj_max(aj_add(z, step), -FARTHEST), FARTHEST);
}

/* A step that has derivatives. */
static aj_value refined(const bond *b, aj_value z, balance at) {
    aj_value next = newton_step(b, z, at);
    return aj_piecewise(aj_sub(aj_abs(at.slope), LEAST_SLOPE), next, z);
}

/* Laguerre's rule of signs: if the running totals of the payments at a root keep one sign, there is
 * no other root. Where the search stopped at FARTHEST, they may reach the whole sum. */
static void need_one_boundary(aj_call *call, const bond *b, const aj_value *factors) {
    aj_value total = aj_number(0), highest = aj_number(0);
    for (size_t i = 0; i < b->count; i++) {
        highest = aj_max(highest, total);
        aj_value amount = aj_mul(b->direction, aj_sub(b->gains[i], b->losses[i]));
        total = aj_add(total, aj_mul(amount, factors[i]));
    }
    aj_value room = aj_sub(aj_max(total, 0), highest);
    aj_need(call, aj_add(room, FLT_MIN),
            "the running total of the payments changes sign more than once, so the exercise "
            "boundary may not be one point");
}

/* Sets the bond's direction too. */
static aj_value find_boundary(aj_call *call, bond *b, aj_value *factors) {
    aj_value z = aj_number(0);
    balance at = balance_at(b, z, factors);
    b->direction = aj_piecewise(aj_neg(at.slope), -1, 1);
    for (int k = 0; k < SEARCH_STEPS; k++) {
        z = aj_stop(newton_step(b, z, at));
        at = balance_at(b, z, factors);
    }
    bool is_nested = call->tape && call->tape->solves.count > 1;
    if (is_nested) {
        z = refined(b, z, at);
        at = balance_at(b, z, factors);
    }
    aj_value move = aj_sub(newton_step(b, z, at), z);
    aj_value miss = aj_piecewise(aj_abs(move), aj_abs(at.miss), 0);
    aj_need(call, aj_sub(MOST_MISS, miss),
            "the search for the exercise boundary failed: it may not be one point, or the bonds' "
            "vols are too high");
    need_one_boundary(call, b, factors);
    return refined(b, z, at);
}

/* ---- The price ---- */

static aj_value put_value(const bond *b, aj_value boundary) {
    aj_value price = aj_number(0), side = aj_neg(b->direction);
    for (size_t i = 0; i < b->count; i++) {
        aj_value chance = aj_norm_cdf(aj_mul(side, aj_add(boundary, b->deviations[i])));
        price = aj_sub(price, aj_mul(b->present_values[i], chance));
    }
    return price;
}

/* An amount of known sign joins only one leg. */
static void set_payment(bond *b, size_t i, aj_value amount, aj_value discount, aj_value deviation) {
    b->present_values[i] = aj_mul(amount, discount);
    b->deviations[i] = deviation;
    aj_value convexity = aj_exp(aj_minus_half_square(deviation));
    aj_value value = aj_mul(b->present_values[i], convexity);
    b->gains[i] = aj_piecewise(amount, value, 0);
    b->losses[i] = aj_piecewise(amount, 0, aj_neg(value));
}

/* Both ops have their expiry first, and their model from this argument on. */
enum { MODEL = 3, RATES = MODEL + 3 };

static aj_value read_expiry(aj_call *call) {
    return aj_need_duration(call, aj_argument(call, 0), "the expiry must not be negative");
}

static void price_put(aj_call *call, aj_value expiry, aj_curve payments) {
    enum { ARRAYS = 5 };
    size_t n = payments.count;
    aj_rate_dynamics dynamics;
    aj_value *room = aj_call_scratch(call, ARRAYS * n);
    if (!room || !aj_read_rate_dynamics(call, MODEL, &dynamics))
        return;
    aj_curve rates = aj_curve_argument(call, RATES);
    aj_value deviation = aj_state_deviation(call, &dynamics, expiry);
    bond b = {n, room, room + n, room + 2 * n, room + 3 * n, aj_number(1)};
    for (size_t i = 0; i < n; i++) {
        aj_value wait = aj_duration(aj_sub(payments.times[i], expiry));
        aj_value span = aj_reversion_span(dynamics.reversion, wait);
        aj_value discount = aj_curve_discount(call, rates, payments.times[i]);
        set_payment(&b, i, payments.values[i], discount, aj_mul(span, deviation));
    }
    aj_value boundary = find_boundary(call, &b, room + 4 * n);
    aj_return_number(call, put_value(&b, boundary));
}

static void bond_put(aj_call *call) {
    const aj_operand *dates = &call->arguments[1], *amounts = dates + 1;
    bool fits = dates->count && dates->count == amounts->count;
    aj_need(call, aj_number(fits), "there must be one amount for each date, and at least one");
    if (!fits)
        return;
    aj_value expiry = read_expiry(call);
    aj_need_not_negative(call, aj_sub(dates->items[0], expiry),
                         "the dates must not come before the expiry");
    aj_need_increasing_times(call, dates, "the dates must increase");
    price_put(call, expiry, (aj_curve){dates->items, amounts->items, dates->count});
}

/* The payer gives up a bond with the strike as its coupon, for 1 at the expiry. */
static void swaption(aj_call *call) {
    const aj_operand *dates = &call->arguments[1];
    size_t n = dates->count;
    aj_need(call, aj_number(n > 0), "there must be at least one date");
    aj_value *times = aj_call_scratch(call, n + 1), *amounts = aj_call_scratch(call, n + 1);
    if (!n || !times || !amounts)
        return;
    times[0] = read_expiry(call);
    amounts[0] = aj_number(-1);
    for (size_t i = 1; i <= n; i++) {
        times[i] = dates->items[i - 1];
        amounts[i] = aj_mul(aj_argument(call, 2), aj_sub(times[i], times[i - 1]));
    }
    amounts[n] = aj_add(1, amounts[n]);
    aj_operand schedule = aj_array(times, n + 1);
    aj_need_increasing_times(call, &schedule, "the dates must increase, from after the expiry");
    price_put(call, times[0], (aj_curve){times, amounts, n + 1});
}

/* ---- The ops ---- */

enum { DATES = AJ_TRIED_PILLARS };

static void order_swaption(double *numbers, size_t count, void *data) {
    (void)count, (void)data;
    aj_make_increasing(numbers, 1 + DATES);
    aj_order_term_model(numbers + 1 + DATES + 1);
}

/* The amounts are sampled as coupons, and a notional is exchanged around them. */
static void order_bond_put(double *numbers, size_t count, void *data) {
    (void)count, (void)data;
    double *amounts = numbers + 1 + DATES;
    aj_make_increasing(numbers, 1 + DATES);
    amounts[0] -= 1;
    amounts[DATES - 1] += 1;
    aj_order_term_model(amounts + DATES);
}

#define ACCURACY "1e-15 of the payments, with exact derivatives up to the third"

const aj_op aj_hull_white_swaption_op = {
    AJ_OP("hull_white_swaption", AJ_TIME("expiry"), AJ_TIMES("dates"),
          AJ_WITHIN("strike", -0.02, 0.1), AJ_TERM_MODEL),
    .macro = swaption,
    .into_domain = order_swaption,
    .description = "the price today of the European payer swaption on a notional of 1, whose fixed "
                   "leg accrues from expiry and pays at dates",
    .domain = "expiry >= 0; dates increase from after it; any strike; " AJ_TERM_DOMAIN,
    .accuracy = ACCURACY};

const aj_op aj_hull_white_bond_put_op = {
    AJ_OP("hull_white_bond_put", AJ_TIME("expiry"), AJ_TIMES("dates"),
          AJ_PILLARS("amounts", -0.02, 0.1), AJ_TERM_MODEL),
    .macro = bond_put,
    .into_domain = order_bond_put,
    .description = "the price today of max(-value, 0) at expiry, where value is that of the "
                   "amounts paid at dates; the strike is one of them",
    .domain = "expiry >= 0; dates increase from it; one exercise boundary; " AJ_TERM_DOMAIN,
    .accuracy = ACCURACY};

aj_value(aj_hull_white_swaption)(aj_value expiry, const aj_value *dates, size_t count,
                                 aj_value strike, aj_hull_white_term model) {
    aj_operand arguments[] = {aj_scalar(expiry), aj_array(dates, count), aj_scalar(strike),
                              AJ_TERM_OPERANDS(model)};
    return aj_apply_to_operands(&aj_hull_white_swaption_op, arguments).value;
}

aj_value(aj_hull_white_bond_put)(aj_value expiry, aj_curve amounts, aj_hull_white_term model) {
    aj_operand arguments[] = {aj_scalar(expiry), AJ_CURVE_OPERANDS(amounts),
                              AJ_TERM_OPERANDS(model)};
    return aj_apply_to_operands(&aj_hull_white_bond_put_op, arguments).value;
}
