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
 * deviation shrinks, and leaves the score to a subtraction. */
static aj_matched quadratic(aj_value deviation, aj_value z) {
    aj_value room = aj_sub(2, aj_square(deviation));
    aj_value scale = aj_div(1, aj_sqrt(aj_add(room, aj_sqrt(aj_mul(2, room)))));
    aj_value c = aj_mul(scale, deviation), shrink = aj_div(1, aj_add(1, aj_square(c)));
    aj_value ratio = aj_mul(shrink, aj_square(aj_add(1, aj_mul(c, z))));
    aj_value skew = aj_mul(c, aj_sub(aj_square(z), 1));
    aj_value centred = aj_add(aj_mul(2, z), skew);
    return (aj_matched){ratio, aj_mul(aj_mul(scale, shrink), centred)};
}

/* 0 with probability 1 - 1 / mean, and otherwise an exponential of that mean. */
static aj_matched exponential(aj_value deviation, aj_value z) {
    aj_value mean = aj_half(aj_add(1, aj_square(deviation)));
    aj_value standard = aj_neg(aj_log_norm_cdf(aj_neg(z)));
    aj_value ratio = aj_mul(mean, aj_max(aj_sub(standard, aj_log(mean)), 0));
    return (aj_matched){ratio, aj_div(aj_sub(ratio, 1), deviation)};
}

static aj_value blend(aj_value share, aj_value low, aj_value high) {
    aj_value kept = aj_mul(aj_sub(1, share), low);
    return aj_add(kept, aj_mul(share, high));
}

aj_matched aj_match_moments(aj_value deviation, aj_value z) {
    /* Each is held within its range; beyond that its share is 0 anyway. */
    aj_matched low = quadratic(aj_min(deviation, 1.375), z);
    aj_matched high = exponential(aj_max(deviation, 1), z);
    aj_value share = aj_step(aj_sub(aj_square(deviation), SWITCH), BLEND_WIDTH);
    aj_value ratio = blend(share, low.ratio, high.ratio);
    return (aj_matched){ratio, blend(share, low.score, high.score)};
}
