/* The edges of the standard ops' domains, and the rounding that blurs them.
 *
 * A grid summed from 1/52 ends just past 1, and 1.1 - 0.8 is not 0.3. So wherever an op compares
 * times or prices, it first takes the rounding out of their difference. That moves a value and
 * leaves its slopes, so a Greek at the edge is the one from inside the domain. */
#ifndef AJ_OPS_DOMAIN_H
#define AJ_OPS_DOMAIN_H

#include "ops/family.h"

/* In years, this is 3 ms. A daily grid that is summed over a century is off by 6e-11. */
#define AJ_ROUNDING_SLACK 1e-10
/* Between two prices, as a share of their size: some 50 roundings. */
#define AJ_PRICE_SLACK 1e-14

/* `gap` where its size is below `slack`, and else 0. It has no slope, and is no kink. */
aj_value aj_rounding_in(aj_value gap, aj_value slack);
/* A length of time, which is exactly 0 if only rounding parts it from 0. */
aj_value aj_duration(aj_value time);

/* It allows AJ_ROUNDING_SLACK below 0, and records nothing for what cannot be negative. */
void aj_need_not_negative(aj_call *call, aj_value x, const char *message);
/* The same for a length of time, and gives its aj_duration. */
aj_value aj_need_duration(aj_call *call, aj_value time, const char *message);
/* For an op that gives a negative vol a meaning. Only one from the inputs is then a mistake. */
void aj_need_vol(aj_call *call, aj_value vol, const char *message);

#endif
