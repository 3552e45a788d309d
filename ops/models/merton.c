/* Merton's jump diffusion. The number of jumps is an op of its own, so that a payoff can choose
 * how its Greeks follow the count: across each select, or by a likelihood ratio. */
#include "engine/tape/tape.h"
#include "ops/models/model.h"

/* Up to the largest mean, more jumps than the most are rarer than the rarest uniform draw, and the
 * terms after the spare ones are lost in rounding. */
typedef struct reach {
    double largest_mean;
    int most_jumps;
    const char *message;
} reach;

enum { MOST_JUMPS = 32, SPARE_TERMS = 8 };
static const double RAREST_DRAW = 0x1p-33;

static const reach FIXED_MEAN = {
    AJ_MAX_POISSON_MEAN, 16, "the mean must be from 0 to 2; for more jumps, take shorter steps"};
/* A mean that depends on a draw is given room for its own tail. */
static const reach RANDOM_MEAN = {
    8, MOST_JUMPS, "a random mean must be from 0 to 8; for more jumps, take shorter steps"};

static void need_uniform(aj_call *call, aj_value u) {
    if (aj_value_is(u, AJ_OP_UNIFORM))
        return;
    aj_need_not_negative(call, u, "u must not be negative");
    aj_need(call, aj_sub(1, u), "u must be below 1");
}

/* Counts the k whose tail P(N >= k) is above 1 - u. Tails are summed from their small end, since
 * in fp32 a running total from the other end can stall below the largest draw. */
static void poisson(aj_call *call) {
    aj_value mean = aj_argument(call, 0), u = aj_argument(call, 1), rarity = aj_sub(1, u);
    const reach *limit = aj_is_random(mean) ? &RANDOM_MEAN : &FIXED_MEAN;
    aj_need_not_negative(call, aj_mul(mean, aj_sub(limit->largest_mean, mean)), limit->message);
    need_uniform(call, u);
    int last_term = limit->most_jumps + SPARE_TERMS;
    aj_value chance[MOST_JUMPS + SPARE_TERMS + 1] = {aj_exp(aj_neg(mean))};
    for (int k = 1; k <= last_term; k++)
        chance[k] = aj_mul(chance[k - 1], aj_div(mean, k));
    aj_value tail = aj_number(0), count = aj_number(0);
    for (int k = last_term; k > 0; k--) {
        tail = aj_add(tail, chance[k]);
        if (k <= limit->most_jumps && (tail.tape || tail.number > RAREST_DRAW))
            count = aj_add(count, aj_select(aj_sub(tail, rarity), 1, 0));
    }
    aj_return_number(call, count);
}

static void poisson_weight(aj_call *call) {
    aj_value count = aj_argument(call, 0), mean = aj_argument(call, 1),
             sampled = aj_argument(call, 2);
    aj_need_not_negative(call, count, "the count must not be negative");
    aj_need(call, mean, "the mean must be positive");
    aj_need(call, sampled, "the sampled mean must be positive");
    aj_value per_jump = aj_log(aj_div(mean, sampled)), without_jumps = aj_sub(sampled, mean);
    aj_return_number(call, aj_exp(aj_add(without_jumps, aj_mul(count, per_jump))));
}

static void merton_step(aj_call *call) {
    aj_value spot = aj_argument(call, 0), rate = aj_argument(call, 1), vol = aj_argument(call, 2),
             intensity = aj_argument(call, 3), jump_mean = aj_argument(call, 4),
             jump_vol = aj_argument(call, 5), dt = aj_argument(call, 6),
             count = aj_argument(call, 7), z1 = aj_argument(call, 8), z2 = aj_argument(call, 9);
    aj_need_vol(call, vol, "the vol must not be negative");
    aj_need_not_negative(call, intensity, "the intensity must not be negative");
    aj_need_vol(call, jump_vol, "the jump vol must not be negative");
    dt = aj_need_duration(call, dt, "dt must not be negative");
    aj_need_not_negative(call, count, "the count must not be negative");
    aj_value mean_gain = aj_expm1(aj_add(jump_mean, aj_half(aj_square(jump_vol))));
    aj_value diffusion = aj_log_return(aj_sub(rate, aj_mul(intensity, mean_gain)), vol, dt, z1);
    aj_value scatter = aj_mul(jump_vol, aj_mul(aj_sqrt(count), z2));
    aj_value jumps = aj_add(aj_mul(jump_mean, count), scatter);
    aj_return_number(call, aj_grow_spot(call, spot, aj_add(diffusion, jumps)));
}

#define MEAN(parameter) AJ_WITHIN(parameter, 0.01, 1.99)
#define COUNT AJ_WITHIN("count", 0.5, 5)

const aj_op aj_poisson_op = {AJ_OP("poisson", MEAN("mean"), AJ_WITHIN("u", 0.001, 0.999)),
                             .macro = poisson,
                             .description = "a Poisson count from a uniform draw. Greeks include "
                                            "its steps as the mean moves",
                             .domain = "0 <= mean <= 2, or 8 if it depends on a draw; 0 <= u < 1",
                             .accuracy = "the exact quantile, for every u that a draw can give"};

const aj_op aj_poisson_weight_op = {
    AJ_OP("poisson_weight", COUNT, MEAN("mean"), MEAN("sampled_mean")),
    .macro = poisson_weight,
    .smooth = true,
    .description = "the factor on a payoff that turns a count drawn with sampled_mean into one "
                   "with the given mean",
    .domain = "count >= 0; mean, sampled_mean > 0",
    .accuracy = AJ_ROUNDING_ONLY};

const aj_op aj_merton_step_op = {
    AJ_OP("merton_step", AJ_SPOT, AJ_RATE, AJ_VOL("vol"), MEAN("intensity"),
          AJ_WITHIN("jump_mean", -0.3, 0.2), AJ_WITHIN("jump_vol", 0.01, 0.4), AJ_DT, COUNT,
          AJ_NORMAL("z1"), AJ_NORMAL("z2")),
    .macro = merton_step,
    .smooth = true,
    .description = "the spot after dt under Merton, given the count of its lognormal jumps",
    .domain = "spot, vol, intensity, jump_vol, dt, count >= 0",
    .accuracy = "exact in law, for any dt"};

aj_value(aj_poisson)(aj_value mean, aj_value u) {
    return aj_apply_to_numbers(&aj_poisson_op, (aj_value[]){mean, u});
}

aj_value(aj_poisson_weight)(aj_value count, aj_value mean, aj_value sampled_mean) {
    return aj_apply_to_numbers(&aj_poisson_weight_op, (aj_value[]){count, mean, sampled_mean});
}

aj_value(aj_merton_step)(aj_value spot, aj_value rate, aj_merton model, aj_value dt, aj_value count,
                         aj_value z1, aj_value z2) {
    aj_value arguments[] = {
        spot, rate, model.vol, model.intensity, model.jump_mean, model.jump_vol, dt, count, z1, z2};
    return aj_apply_to_numbers(&aj_merton_step_op, arguments);
}
