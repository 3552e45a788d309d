#include "conformance/ops/ladder.h"

#include <float.h>
#include <math.h>

#define TOLERANCE 1e-6 /* relative, in a slope */

enum { LAST = AJ_RUNGS - 1 };

static double central(const aj_difference_ladder *ladder, int k) {
    return (ladder->up[k] - ladder->down[k]) / (2 * ladder->step[k]);
}

/* Richardson's step, from rung k and the one above it. */
static double extrapolated(const aj_difference_ladder *ladder, int k) {
    double fine = central(ladder, k);
    return fine + (fine - central(ladder, k - 1)) / (AJ_RUNG_RATIO * AJ_RUNG_RATIO - 1);
}

static double noise(const aj_difference_ladder *ladder, int k) {
    return (16 * DBL_EPSILON * ladder->size + DBL_MIN) / ladder->step[k];
}

/* Coarse rungs may agree among themselves and yet miss a narrow feature, so an estimate's error
 * also counts its distance from the finest. */
aj_slope_estimate aj_estimate_slope(const aj_difference_ladder *ladder) {
    aj_slope_estimate best = {NAN, INFINITY};
    for (int k = 2; k <= LAST; k++) {
        double slope = extrapolated(ladder, k);
        double from_coarser = fabs(slope - extrapolated(ladder, k - 1));
        double from_finest = fabs(slope - extrapolated(ladder, LAST));
        double error = from_coarser + noise(ladder, k) + fdim(from_finest, noise(ladder, LAST));
        if (error < best.error)
            best = (aj_slope_estimate){slope, error};
    }
    return best;
}

static bool confirms(const aj_difference_ladder *ladder, double slope, double tolerance) {
    for (int k = 1; k <= LAST; k++)
        if (fabs(extrapolated(ladder, k) - slope) <= tolerance * fabs(slope) + noise(ladder, k))
            return isfinite(slope);
    return false;
}

static double right_slope(const aj_difference_ladder *ladder, int k) {
    return (ladder->up[k] - ladder->centre) / ladder->step[k];
}

static double left_slope(const aj_difference_ladder *ladder, int k) {
    return (ladder->centre - ladder->down[k]) / ladder->step[k];
}

static double corner(const aj_difference_ladder *ladder, int k) {
    return fabs(right_slope(ladder, k) - left_slope(ladder, k));
}

static double rise(const aj_difference_ladder *ladder, int k) {
    return fabs(ladder->up[k] - ladder->down[k]);
}

/* Whether the measure stays level over the finest rungs, as it does at a kink or a jump. From
 * curvature it would shrink with the step, and from noise it would grow. */
static bool persists(const aj_difference_ladder *ladder,
                     double (*measure)(const aj_difference_ladder *, int)) {
    double fine = measure(ladder, LAST);
    return fabs(measure(ladder, LAST - 1) - fine) < 0.1 * fine &&
           fabs(measure(ladder, LAST - 2) - fine) < 0.3 * fine;
}

static bool has_kink(const aj_difference_ladder *ladder) {
    return corner(ladder, LAST) > 1000 * noise(ladder, LAST) &&
           (persists(ladder, corner) || persists(ladder, rise));
}

static bool is_between_sides(const aj_difference_ladder *ladder, double slope) {
    double left = left_slope(ladder, LAST), right = right_slope(ladder, LAST);
    double slack = 0.01 * fabs(right - left);
    return fmin(left, right) - slack <= slope && slope <= fmax(left, right) + slack;
}

aj_op_verdict aj_judge_slope(const aj_difference_ladder *ladder, double slope) {
    bool confirmed = confirms(ladder, slope, TOLERANCE);
    if (has_kink(ladder)) {
        bool is_plausible = confirmed || !isfinite(slope) || is_between_sides(ladder, slope);
        return is_plausible ? AJ_OP_KINKED : AJ_OP_WRONG;
    }
    if (confirmed)
        return AJ_OP_RIGHT;
    /* A value from bisection is a staircase, which only the coarse rungs see through. */
    if (central(ladder, LAST) == 0 && confirms(ladder, slope, 0.01))
        return AJ_OP_UNTESTED;
    aj_slope_estimate bump = aj_estimate_slope(ladder);
    double miss = isfinite(slope) ? fabs(slope - bump.slope)
                                  : 0.01 * fabs(bump.slope) + 100 * noise(ladder, LAST);
    return miss > 20 * bump.error ? AJ_OP_WRONG : AJ_OP_UNTESTED;
}
