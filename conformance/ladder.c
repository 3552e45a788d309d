#include "conformance/ladder.h"

void aj_bump_ladder_add(aj_bump_ladder *ladder, const aj_ladder_kind *kind,
                        const aj_bump_ends *ends) {
    size_t k = ladder->summary.bump_count++;
    double allowance = kind->bend_allowance(ladder, ends) + ends->rounding +
                       AJ_IMMATERIAL * fabs(ladder->summary.greek.value);
    ladder->bumps[k] = (aj_bump){ends->size, ends->slope, ends->difference, allowance};
    ladder->rounding[k] = ends->rounding;
    if (!ladder->is_random)
        ladder->bumps[k].difference.error = 0;
}

/* Wallace's approximation to Student's quantile, from the normal one. */
double aj_significance(uint64_t batches) {
    double normal = 5.33, freedom = (double)batches - 1;
    return freedom < 1 ? INFINITY : sqrt(freedom * expm1(normal * normal / (freedom - 0.5)));
}

bool aj_are_enough_paths(double threshold) { return threshold < 8; }

/* ---- One bump ---- */

double aj_bend(const aj_bump_ladder *ladder, const aj_bump_ends *ends) {
    return (ends->greek_below + ends->greek_above) / 2 - ladder->summary.greek.value;
}

double aj_bound_by_bend(const aj_bump_ladder *ladder, double bend) {
    return isfinite(bend) ? (ladder->summary.side ? 3 : 1.5) * fabs(bend) : INFINITY;
}

double aj_bump_width(const aj_bump_ladder *ladder, size_t k) {
    return ladder->bumps[k].size * (ladder->summary.side ? 1 : 2);
}

/* A run of one path has NaN for an error, and chance then explains anything. */
double aj_noise(const aj_bump_ladder *ladder, double error) {
    if (error == 0)
        return 0;
    return isnan(error) ? INFINITY : ladder->threshold * error;
}

double aj_unexplained(const aj_bump_ladder *ladder, size_t k) {
    return fabs(ladder->bumps[k].difference.value) - ladder->bumps[k].allowance;
}

bool aj_is_significant(const aj_bump_ladder *ladder, size_t k) {
    return aj_unexplained(ladder, k) > aj_noise(ladder, ladder->bumps[k].difference.error);
}

double aj_doubt(const aj_bump_ladder *ladder, size_t k) {
    const aj_bump *bump = &ladder->bumps[k];
    return fabs(bump->difference.value) + bump->allowance +
           aj_noise(ladder, bump->difference.error);
}

size_t aj_least_doubtful_bump(const aj_bump_ladder *ladder, size_t count) {
    size_t best = 0;
    for (size_t k = 1; k < count; k++)
        if (aj_doubt(ladder, k) < aj_doubt(ladder, best))
            best = k;
    return best;
}

/* ---- The whole ladder ---- */

double aj_least_greek_size(const aj_bump_ladder *ladder) {
    return ladder->summary.greek.error * sqrt((double)ladder->paths) / 10;
}

double aj_unseen_jump(const aj_bump_ladder *ladder, uint64_t samples) {
    double spread = ladder->value.error * sqrt((double)ladder->paths);
    return 3 * spread / (ladder->bumps[0].size * (double)samples);
}

void aj_conclude(aj_bump_ladder *ladder, aj_check_verdict verdict, size_t k, const char *reason) {
    ladder->summary.verdict = verdict;
    ladder->summary.telling_bump = k;
    ladder->summary.reason = reason;
}

void aj_leave_open(aj_bump_ladder *ladder, size_t k, const char *reason, double times_the_paths) {
    aj_conclude(ladder, AJ_CHECK_OPEN, k, reason);
    double paths = fmin(times_the_paths * (double)ladder->paths, AJ_MAX_PATHS);
    double unit = paths ? pow(10, floor(log10(paths))) : 1;
    ladder->summary.paths_to_settle = ceil(paths / unit) * unit; /* rounded up to one digit */
}

bool aj_leave_open_if_blind(aj_bump_ladder *ladder, size_t k, double size) {
    bool never_moved = ladder->is_random && ladder->value.error == 0 && size == 0;
    bool has_too_few = ladder->is_random && !aj_are_enough_paths(ladder->threshold);
    if (never_moved)
        aj_leave_open(ladder, 0, "the output is the same on every path tried", AJ_MANY_TIMES);
    else if (has_too_few)
        aj_leave_open(ladder, k, "there are too few paths", 1e4 / (double)ladder->paths);
    return never_moved || has_too_few;
}
