/* Andersen's quadratic-exponential sampler, scaled to a mean of 1 and made continuous.
 *
 * With psi the variance, a squared normal can match both moments while psi <= 2, and an exponential
 * with an atom at 0 can from psi >= 1. Andersen switches at 1.5. The two laws differ there, so
 * paths jump as a parameter moves, and Greeks would need arcs. Here one fades into the other
 * instead. Both rise with the same normal, so the blend keeps the mean and nearly all the variance.
 */
#include "ops/models/model.h"

static const double SWITCH = 1.5, BLEND_WIDTH = 0.5;

/* (1 + c z)^2 / (1 + c^2). The usual a (b + z)^2 has b = 1 / c, which grows without bound as the
 * deviation shrinks. */
typedef struct quadratic {
    aj_value c, ratio;
    aj_value scale; /* (ratio - 1) / deviation is this times 2 z + c (z^2 - 1) */
} quadratic;

/* Each law is held within its range; beyond that its share is 0 anyway. */
static quadratic quadratic_law(aj_value deviation, aj_value z) {
    deviation = aj_min(deviation, 1.375);
    aj_value room = aj_sub(2, aj_square(deviation));
    aj_value c_per_deviation = aj_div(1, aj_sqrt(aj_add(room, aj_sqrt(aj_mul(2, room)))));
    aj_value c = aj_mul(c_per_deviation, deviation), shrink = aj_div(1, aj_add(1, aj_square(c)));
    aj_value ratio = aj_mul(shrink, aj_square(aj_add(1, aj_mul(c, z))));
    return (quadratic){c, ratio, aj_mul(c_per_deviation, shrink)};
}

/* With g = tilt * scale, exp(g (2 z + c z^2)) has the mean exp(2 g^2 / room) / sqrt(room). */
static aj_value quadratic_growth(quadratic law, aj_value tilt, aj_value z) {
    aj_value g = aj_mul(tilt, law.scale), twice = aj_add(g, g), bend = aj_mul(g, law.c);
    aj_value room = aj_sub(1, aj_add(bend, bend));
    aj_value drawn = aj_mul(z, aj_add(twice, aj_mul(bend, z)));
    aj_value factor = aj_exp(aj_sub(drawn, aj_div(aj_mul(twice, g), room)));
    return aj_mul(factor, aj_sqrt(room));
}

/* 0 with probability 1 - 1 / mean, and otherwise an exponential of that mean. */
typedef struct exponential {
    aj_value deviation, mean, ratio;
} exponential;

static exponential exponential_law(aj_value deviation, aj_value z) {
    deviation = aj_max(deviation, 1);
    aj_value mean = aj_half(aj_add(1, aj_square(deviation)));
    aj_value standard = aj_neg(aj_log_norm_cdf(aj_neg(z)));
    aj_value ratio = aj_mul(mean, aj_max(aj_sub(standard, aj_log(mean)), 0));
    return (exponential){deviation, mean, ratio};
}

/* With u = tilt / deviation, exp(u ratio) has the mean 1 + u / room. */
static aj_value exponential_growth(exponential law, aj_value tilt) {
    aj_value u = aj_div(tilt, law.deviation), room = aj_sub(1, aj_mul(u, law.mean));
    aj_value factor = aj_exp(aj_mul(u, law.ratio));
    return aj_mul(factor, aj_div(room, aj_add(room, u)));
}

static aj_value exponential_share(aj_value deviation) {
    return aj_step(aj_sub(aj_square(deviation), SWITCH), BLEND_WIDTH);
}

static aj_value blend(aj_value share, aj_value low, aj_value high) {
    aj_value kept = aj_mul(aj_sub(1, share), low);
    return aj_add(kept, aj_mul(share, high));
}

aj_value aj_match_moments(aj_value deviation, aj_value z) {
    aj_value low = quadratic_law(deviation, z).ratio;
    aj_value high = exponential_law(deviation, z).ratio;
    return blend(exponential_share(deviation), low, high);
}

/* No formula gives the mean of the blend's exponential. So the two laws' growths are blended, each
 * of which has a mean of 1. */
aj_tilted aj_match_and_tilt(aj_value deviation, aj_value tilt, aj_value z) {
    quadratic low = quadratic_law(deviation, z);
    exponential high = exponential_law(deviation, z);
    aj_value share = exponential_share(deviation);
    aj_value low_growth = quadratic_growth(low, tilt, z);
    /* Where the exponential law has no share, its tilt shrinks, so that its mean stays finite. */
    aj_value high_growth = exponential_growth(high, aj_mul(tilt, aj_min(deviation, 1)));
    aj_value ratio = blend(share, low.ratio, high.ratio);
    return (aj_tilted){ratio, blend(share, low_growth, high_growth)};
}
