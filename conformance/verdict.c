/* One bump and a fixed tolerance cannot judge a Greek. A tiny bump crosses no jump, so it agrees
 * with a digital's delta of 0; a large one differs from any honest Greek by the payoff's bend.
 *
 * Here each bump's difference is first allowed what the bend can explain, which the Greeks at its
 * two ends measure, and the rest must be significant against its paired error. It must also stay
 * the same size as the bump shrinks, as only a real fault does. There are two such faults: a slope
 * that is wrong along each path, which the smallest bumps show, and a jump, which larger ones show
 * and a single path then proves. */
#include "conformance/verdict.h"

#define IMMATERIAL 1e-5 /* of a Greek: an exact rule may differ so from a value's approximation */
#define SETTLED 0.01    /* of a Greek: the fault that a plain pass rules out */

enum { FEWEST_SEARCHED = 4096 }; /* paths */

/* Wallace's approximation to Student's quantile, from the normal one. */
double aj_significance(uint64_t batches) {
    double normal = 5.33, freedom = (double)batches - 1;
    return freedom < 1 ? INFINITY : sqrt(freedom * expm1(normal * normal / (freedom - 0.5)));
}

/* Few paths may all behave alike by chance, and then claim an error of 0. */
static bool has_enough_paths(const aj_bump_ladder *ladder) { return ladder->threshold < 8; }

/* ---- One bump ---- */

/* The mean slope over a bump lies between the Greek at its centre and the mean of the Greeks at its
 * ends: a third of the way for a smooth bend, and up to all of it for a kink near the centre. The
 * allowance is half as much again. There is none where both ends agree with each other and with the
 * bump, for then the Greek is wrong at the centre alone; but a narrow ramp looks the same until
 * the bumps are tiny. */
static double bend_allowance(const aj_bump_ladder *ladder, const aj_bump_ends *ends) {
    double bend = (ends->greek_below + ends->greek_above) / 2 - ladder->summary.greek.value;
    bool is_point_fault = ladder->summary.bump_count > AJ_BUMPS_PER_ROUND &&
                          fabs(ends->difference.value - bend) < 1e-3 * fabs(bend) &&
                          fabs(ends->greek_above - ends->greek_below) < 0.1 * fabs(bend);
    if (!isfinite(bend))
        return INFINITY;
    return is_point_fault ? 0 : (ladder->summary.side ? 3 : 1.5) * fabs(bend);
}

void aj_bump_ladder_add(aj_bump_ladder *ladder, const aj_bump_ends *ends) {
    size_t k = ladder->summary.bump_count++;
    double allowance = bend_allowance(ladder, ends) + ends->rounding +
                       IMMATERIAL * fabs(ladder->summary.greek.value);
    ladder->bumps[k] = (aj_bump){ends->size, ends->slope, ends->difference, allowance};
    ladder->rounding[k] = ends->rounding;
    if (!ladder->is_random)
        ladder->bumps[k].difference.error = 0;
}

static double difference(const aj_bump_ladder *ladder, size_t k) {
    return ladder->bumps[k].difference.value;
}

static double error_of(const aj_bump_ladder *ladder, size_t k) {
    return ladder->bumps[k].difference.error;
}

/* The most that chance makes of an error. One path has no error, and chance can make anything. */
static double noise(const aj_bump_ladder *ladder, double error) {
    return error == 0 ? 0 : isnan(error) ? INFINITY : ladder->threshold * error;
}

static double unexplained(const aj_bump_ladder *ladder, size_t k) {
    return fabs(difference(ladder, k)) - ladder->bumps[k].allowance;
}

static bool is_significant(const aj_bump_ladder *ladder, size_t k) {
    return unexplained(ladder, k) > noise(ladder, error_of(ladder, k));
}

/* The largest fault that this bump could be hiding. */
static double doubt(const aj_bump_ladder *ladder, size_t k) {
    return fabs(difference(ladder, k)) + ladder->bumps[k].allowance +
           noise(ladder, error_of(ladder, k));
}

/* What a fault is measured against: the Greek, or if it nets to little, a tenth of its spread. */
static double greek_size(const aj_bump_ladder *ladder) {
    aj_estimate greek = ladder->summary.greek;
    return fmax(fmax(fabs(greek.value), fabs(ladder->bumps[1].slope)),
                greek.error * sqrt((double)ladder->paths) / 10);
}

/* ---- A slope that is wrong along each path ---- */

/* The smallest bump that rounding leaves readable, if it and the one before show the same
 * significant difference; else 0. */
static size_t steady_difference(const aj_bump_ladder *ladder) {
    for (size_t k = ladder->summary.bump_count - 1; k > 0; k--) {
        double drift = fabs(difference(ladder, k - 1) - difference(ladder, k));
        double slack =
            0.1 * fabs(difference(ladder, k)) + ladder->rounding[k] + 3 * error_of(ladder, k - 1);
        if (is_significant(ladder, k) && is_significant(ladder, k - 1) && drift <= slack)
            return k;
        if (ladder->rounding[k] < fabs(difference(ladder, k - 1)) / 4)
            break;
    }
    return 0;
}

/* Larger bumps that agree with the Greek overrule small ones, which rounding may have swallowed. */
static bool is_overruled(const aj_bump_ladder *ladder, size_t small) {
    for (size_t k = 0; k < small; k++)
        if (doubt(ladder, k) < fabs(difference(ladder, small)) / 2)
            return true;
    return false;
}

bool aj_bump_ladder_is_coarse(const aj_bump_ladder *ladder) {
    size_t last = ladder->summary.bump_count - 1;
    if (!isfinite(ladder->summary.greek.value) || steady_difference(ladder))
        return false;
    double floor = fmax(noise(ladder, error_of(ladder, last)), 2 * ladder->rounding[last]);
    return is_significant(ladder, last) ||
           ladder->bumps[last].allowance > fmax(floor, 1e-3 * greek_size(ladder));
}

/* ---- A jump ---- */

static bool are_alike(const aj_bump_ladder *ladder, size_t k, size_t other) {
    double ratio =
        other < ladder->summary.bump_count ? difference(ladder, other) / difference(ladder, k) : 0;
    return ratio > 1.0 / 3 && ratio < 3;
}

/* The most significant bump whose difference a neighbour shares, or AJ_NOT_FOUND.
 *
 * A rule may make up for a jump on purpose, as a likelihood ratio does. Then a bump that too few
 * paths cross looks wrong and sure of it, so where rules differ from slopes (`is_ruled`), each
 * error is held to at least half of what a jump in the bump before would give it. */
static size_t lasting_difference(const aj_bump_ladder *ladder, bool is_ruled) {
    size_t best = AJ_NOT_FOUND;
    double error = 0, best_strength = 1;
    for (size_t k = 0; k < ladder->summary.bump_count; k++) {
        error = fmax(error_of(ladder, k), is_ruled ? error * sqrt(AJ_BUMP_RATIO) / 2 : 0);
        double strength = error > 0 ? unexplained(ladder, k) / noise(ladder, error) : 0;
        if (strength > best_strength &&
            (are_alike(ladder, k, k + 1) || are_alike(ladder, k, k - 1))) {
            best = k;
            best_strength = strength;
        }
    }
    return best;
}

static bool jumps_within(const aj_bump_ladder *ladder, size_t k, aj_jump_finder *finder,
                         aj_jump *jump) {
    const aj_greek_check *greek = &ladder->summary;
    double centre = finder->check->inputs[greek->input], size = ladder->bumps[k].size;
    aj_jump_search search = {.output = greek->output,
                             .input = greek->input,
                             .from = greek->side > 0 ? centre : centre - size,
                             .to = greek->side < 0 ? centre : centre + size,
                             .finest = 0x1p-15 * ladder->bumps[greek->bump_count - 1].size,
                             .paths = aj_larger(ladder->paths, FEWEST_SEARCHED)};
    return aj_find_jump(finder, &search, jump);
}

static bool may_jump(const aj_bump_ladder *ladder, aj_jump_finder *finder) {
    aj_jump jump;
    return ladder->is_random && finder->has_branches &&
           (!has_enough_paths(ladder) || jumps_within(ladder, 0, finder, &jump) ||
            jumps_within(ladder, 1, finder, &jump));
}

/* Whether the difference amounts to so few jumps that their count could be off by that many. */
static bool could_be_chance(const aj_bump_ladder *ladder, size_t k, const aj_jump *jump) {
    double width = ladder->bumps[k].size * (ladder->summary.side ? 1 : 2);
    double jumps = fabs(difference(ladder, k) / jump->size) * width * (double)ladder->paths;
    return sqrt(jumps) < ladder->threshold;
}

/* ---- Verdicts ---- */

static void conclude(aj_bump_ladder *ladder, aj_check_verdict verdict, size_t k,
                     const char *reason) {
    ladder->summary.verdict = verdict;
    ladder->summary.telling_bump = k;
    ladder->summary.reason = reason;
}

static void leave_open(aj_bump_ladder *ladder, size_t k, const char *reason,
                       double times_the_paths) {
    conclude(ladder, AJ_CHECK_OPEN, k, reason);
    double paths = fmin(times_the_paths * (double)ladder->paths, AJ_MAX_PATHS);
    double unit = paths ? pow(10, floor(log10(paths))) : 1;
    ladder->summary.paths_to_settle = ceil(paths / unit) * unit;
}

static const char *describe_jump(aj_check *check, const aj_bump_ladder *ladder,
                                 const aj_jump *jump) {
    aj_text place = {0};
    aj_site_describe(check->tape, jump->site, &place);
    const char *reason = aj_check_text(
        check, "%sthe Greek misses a jump: on path %llu the output moves by %.3g at %s = %.6g",
        place.data ? place.data : "", (unsigned long long)jump->path, jump->size,
        aj_tape_input_name(check->tape, ladder->summary.input), jump->at);
    check->arena.failed |= place.failed;
    aj_text_free(&place);
    return reason;
}

/* The bump that would show a jump best: the second, unless only the first has seen anything, or the
 * payoff bends too much within it. */
static size_t wide_bump(const aj_bump_ladder *ladder) {
    if (unexplained(ladder, 0) > 0 && error_of(ladder, 1) < error_of(ladder, 0) / AJ_BUMP_RATIO)
        return 0;
    size_t k = 1;
    while (k + 1 < ladder->summary.bump_count &&
           ladder->bumps[k].allowance - ladder->rounding[k] > greek_size(ladder) / 10)
        k++;
    return k;
}

/* What a jump as large as the output's spread could add, and yet be crossed by no path. */
static double unseen_jump(const aj_bump_ladder *ladder) {
    double paths = (double)ladder->paths, spread = ladder->value.error * sqrt(paths);
    return 3 * spread / (ladder->bumps[0].size * paths);
}

/* Nothing failed. Would a fault of 1% have? */
static void weigh_doubt(aj_bump_ladder *ladder, bool has_branches) {
    size_t wide = ladder->is_random ? wide_bump(ladder) : 0, best = 0;
    for (size_t k = 1; k < ladder->summary.bump_count; k++)
        best = doubt(ladder, k) < doubt(ladder, best) ? k : best;
    double size = fmax(greek_size(ladder), ladder->is_random ? fabs(ladder->bumps[wide].slope) : 0);
    double wide_noise = noise(ladder, error_of(ladder, wide)), goal = SETTLED * size;
    double unseen = has_branches && ladder->is_kinked ? unseen_jump(ladder) : 0;
    bool is_flat = size <= ladder->rounding[1];
    if (ladder->is_random && ladder->value.error == 0 && size == 0)
        leave_open(ladder, 0, "the output is the same on every path tried", 100);
    else if (ladder->is_random && !has_enough_paths(ladder))
        leave_open(ladder, wide, "there are too few paths", 1e4 / (double)ladder->paths);
    else if (!is_flat && wide_noise > goal)
        leave_open(ladder, wide, "noise could hide a jump",
                   fmax(2, pow(wide_noise / fmax(goal, unexplained(ladder, wide) / 2), 2)));
    else if (unseen > fmax(goal, ladder->rounding[0]))
        leave_open(ladder, 0, "too few paths cross a branch",
                   is_flat ? 100 : fmax(2, unseen / goal));
    else if (is_flat || doubt(ladder, best) <= goal)
        conclude(ladder, AJ_CHECK_PASSED, ladder->is_random ? wide : best, "");
    else if (ladder->rounding[best] > doubt(ladder, best) / 4)
        leave_open(ladder, best, "rounding hides the slope", 0);
    else
        leave_open(ladder, best, "the output has no single slope at this point", 0);
}

void aj_bump_ladder_judge(aj_bump_ladder *ladder, aj_check *check, aj_jump_finder *finder) {
    if (!isfinite(ladder->summary.greek.value)) {
        conclude(ladder, AJ_CHECK_FAILED, 0, "the Greek is not finite");
        return;
    }
    size_t steady = steady_difference(ladder);
    if (steady && !is_overruled(ladder, steady) && !may_jump(ladder, finder)) {
        conclude(ladder, AJ_CHECK_FAILED, steady,
                 "it is not the output's slope along each path: a rule is wrong, or stops it");
        return;
    }
    bool is_ruled =
        finder->has_rules && (steady || is_significant(ladder, ladder->summary.bump_count - 1));
    size_t lasting = ladder->is_random && has_enough_paths(ladder)
                         ? lasting_difference(ladder, is_ruled)
                         : AJ_NOT_FOUND;
    aj_jump jump;
    if (lasting == AJ_NOT_FOUND)
        weigh_doubt(ladder, finder->has_branches);
    else if (!jumps_within(ladder, lasting, finder, &jump))
        leave_open(ladder, lasting, "too few paths land on a steep stretch of the payoff", 100);
    else if (is_ruled && could_be_chance(ladder, lasting, &jump))
        leave_open(ladder, lasting, "too few paths cross a jump that a rule may make up for", 100);
    else
        conclude(ladder, AJ_CHECK_FAILED, lasting, describe_jump(check, ladder, &jump));
}
