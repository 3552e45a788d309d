/* A second difference is biased where its steps are wide. Where they are narrow, few paths cross a
 * kink or a jump within them, and it is then wrong and sure of it.
 *
 * So a difference counts only where halving the steps has stopped changing it, and it is allowed
 * the change that remains. Its error is never taken as less than that of a wider one. */
#include "conformance/curvature.h"

#include "conformance/ladder.h"

/* Shares of a gamma. An op's exact rule may differ by the first from the curvature of its
 * approximate value, and a bumped gamma with no noise is biased by up to the second. */
static const double IMMATERIAL_IF_NESTED = 1e-4, IMMATERIAL_IF_BUMPED = 2e-3;
static const double CHANCE = 3.5; /* errors within which two differences are alike */

typedef struct judge {
    aj_curvature *curvature;
    const aj_second_difference *d;
    aj_estimate gamma;
    double errors[AJ_MOST_DIFFERENCES]; /* those of the differences, made safe */
} judge;

static double value_of(const judge *j, size_t k) { return j->d[k].estimate.value; }

/* From difference k to the next narrower one. */
static double change_after(const judge *j, size_t k) {
    return fabs(value_of(j, k + 1) - value_of(j, k));
}

/* ---- Noise ---- */

/* The widest steps may reach far wilder values than the rest, and say nothing of their noise. */
static size_t first_typical(const judge *j) {
    size_t k = 0;
    while (k + 1 < j->curvature->count && j->d[k + 1].estimate.error < j->d[k].estimate.error &&
           j->d[k + 1].estimate.error > j->d[k + 1].rounding)
        k++;
    return k;
}

/* Across a kink the error grows by the root of 2 at each halving. Once it is seen to grow, a lesser
 * growth can only mean that too few paths crossed. */
static void make_errors_safe(judge *j) {
    const aj_curvature *c = j->curvature;
    size_t first = first_typical(j);
    for (size_t k = 0; c->is_random && k < c->count; k++) {
        j->errors[k] = hypot(j->d[k].estimate.error, c->is_nested ? 0 : j->d[k].one_crossing);
        if (k <= first)
            continue;
        bool is_growing = k > first + 1 && j->errors[k - 1] > 1.25 * j->errors[k - 2];
        j->errors[k] = fmax(j->errors[k], (is_growing ? M_SQRT2 : 1) * j->errors[k - 1]);
    }
}

/* Where a payoff is smooth, each path's own difference settles, and with it the error. */
static bool has_settled_on_each_path(const judge *j, size_t k) {
    double error = j->d[k].estimate.error;
    for (size_t other = k - 1; other < j->curvature->count; other++)
        if (fabs(j->d[other].estimate.error - error) > 0.1 * error + j->d[other].rounding)
            return false;
    return true;
}

/* A nested gamma then shares its noise with the difference, but for what one has beyond the other.
 * A bumped gamma rests on rare events, as the difference does, and may have had too few. */
static double error_of_gap(const judge *j, size_t k) {
    double own = j->gamma.error, error = j->d[k].estimate.error;
    if (!j->curvature->is_random)
        return own;
    if (j->curvature->is_nested)
        return has_settled_on_each_path(j, k) ? sqrt(fabs(own * own - error * error))
                                              : hypot(own, j->errors[k]);
    bool had_many = fabs(j->gamma.value) > j->curvature->threshold * own;
    return hypot(fmax(own, (had_many ? 1 : 2) * j->errors[k]), j->errors[k]);
}

/* ---- One difference, which is neither the first nor the last ---- */

static double gap_of(const judge *j, size_t k) { return fabs(value_of(j, k) - j->gamma.value); }

static double noise_of(const judge *j, size_t k) {
    double error = error_of_gap(j, k);
    return error == 0 ? 0 : isnan(error) ? INFINITY : j->curvature->threshold * error;
}

/* The bias of central steps is a third of the change from the wider difference, and that of
 * one-sided steps all of it. */
static double allowance_of(const judge *j, size_t k) {
    const aj_curvature *c = j->curvature;
    double bias = (c->is_one_sided ? 2 : 1) * fmax(change_after(j, k - 1), change_after(j, k));
    double immaterial = c->is_nested ? IMMATERIAL_IF_NESTED : IMMATERIAL_IF_BUMPED;
    return bias + j->d[k].rounding + immaterial * fabs(j->gamma.value);
}

static double slack_of(const judge *j, size_t k) {
    return CHANCE * j->errors[k] + j->d[k].rounding;
}

/* Steps that are wide against a feature of the payoff miss it, and narrower ones then show it. */
static bool has_converged(const judge *j, size_t k) {
    if (change_after(j, k) > 0.6 * change_after(j, k - 1) + slack_of(j, k + 1))
        return false;
    for (size_t narrower = k + 1; narrower < j->curvature->count; narrower++)
        if (fabs(value_of(j, narrower) - value_of(j, k)) >
            allowance_of(j, k) + slack_of(j, narrower))
            return false;
    return true;
}

static bool refutes(const judge *j, size_t k) {
    return gap_of(j, k) > allowance_of(j, k) + noise_of(j, k);
}

/* The largest fault that the difference could be hiding, with a kink that no path crossed. */
static double doubt_of(const judge *j, size_t k) {
    double unseen = j->curvature->is_random ? CHANCE * j->d[k].one_crossing : 0;
    return gap_of(j, k) + allowance_of(j, k) + fmax(noise_of(j, k), unseen);
}

/* ---- Verdicts ---- */

static bool tells_more(const judge *j, size_t k, size_t other) {
    if (refutes(j, k) != refutes(j, other))
        return refutes(j, k);
    return doubt_of(j, k) < doubt_of(j, other);
}

/* The converged difference with the least doubt, among those that refute the gamma if any does. */
static size_t telling_difference(const judge *j) {
    size_t best = AJ_NOT_FOUND;
    for (size_t k = 1; k + 1 < j->curvature->count; k++)
        if (has_converged(j, k) && (best == AJ_NOT_FOUND || tells_more(j, k, best)))
            best = k;
    return best;
}

static void conclude(const judge *j, size_t k, aj_check_verdict verdict, const char *reason) {
    aj_gamma_check *summary = &j->curvature->summary;
    summary->verdict = verdict;
    summary->reason = reason;
    summary->second_difference = j->d[k].estimate;
    summary->by_step = j->d[k].by_step;
    summary->input_step = j->d[k].input_step;
    summary->tolerance = allowance_of(j, k) + noise_of(j, k);
}

/* A narrow difference is also flat where no path lands on a steep part, which a wide one spans. */
static bool is_flat_throughout(const judge *j) {
    for (size_t k = 0; k < j->curvature->count; k++)
        if (fabs(value_of(j, k)) > j->d[k].rounding)
            return false;
    return true;
}

static void pass_or_leave_open(const judge *j, size_t k, aj_check *check) {
    const aj_curvature *c = j->curvature;
    double size = fmax(fabs(j->gamma.value), fabs(value_of(j, k)));
    double percent = ceil(100 * doubt_of(j, k) / size);
    bool is_flat = size <= j->d[k].rounding;
    bool may_be_flat = !c->is_random || (c->is_nested && is_flat_throughout(j));
    if (is_flat ? may_be_flat : doubt_of(j, k) <= AJ_SETTLED * size)
        conclude(j, k, AJ_CHECK_PASSED, "");
    else if (is_flat)
        conclude(j, k, AJ_CHECK_OPEN, "too few paths reach the place where the output bends");
    else if (j->d[k].rounding > doubt_of(j, k) / 4)
        conclude(j, k, AJ_CHECK_OPEN, "rounding hides the curvature");
    else if (percent < 100)
        conclude(j, k, AJ_CHECK_OPEN,
                 aj_check_text(check, "noise and bias could hide a fault of %.0f%%", percent));
    else
        conclude(j, k, AJ_CHECK_OPEN, "noise could hide a fault as large as the gamma");
}

void aj_judge_curvature(aj_curvature *curvature, aj_check *check) {
    judge j = {curvature, curvature->differences, .gamma = curvature->summary.gamma};
    make_errors_safe(&j);
    size_t k = telling_difference(&j);
    if (curvature->is_random && !aj_are_enough_paths(curvature->threshold))
        conclude(&j, 1, AJ_CHECK_OPEN, "there are too few paths");
    else if (k == AJ_NOT_FOUND)
        conclude(&j, 1, AJ_CHECK_OPEN, "second differences do not settle at this point");
    else if (curvature->is_unreliable)
        conclude(&j, k, AJ_CHECK_OPEN, "its run warns that it rests on too little");
    else if (!refutes(&j, k))
        pass_or_leave_open(&j, k, check);
    else
        conclude(&j, k, AJ_CHECK_FAILED, "it is not the curvature of the output's value");
}
