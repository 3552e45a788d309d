/* One bump and a fixed tolerance cannot judge a Greek. A tiny bump crosses no jump, so it agrees
 * with a digital's delta of 0; a large one differs from any honest Greek by the payoff's bend.
 *
 * Here each bump's difference is first allowed what the bend can explain, which the Greeks at its
 * two ends measure, and the rest must be significant against its paired error. It must also stay
 * the same size as the bump shrinks, as only a real fault does. There are two such faults: a slope
 * that is wrong along each path, which the smallest bumps show, and a jump, which larger ones show
 * and a single path then proves. */
#include "conformance/verdict.h"

enum { BUMPS_PER_ROUND = AJ_MOST_BUMPS_PER_ROUND, RATIO = 8 };
enum { FEWEST_SEARCHED = 4096 }; /* paths, in a search for a jump */

/* ---- One bump ---- */

/* There is none where both ends agree with each other and with the bump, for then the Greek is
 * wrong at the centre alone; but a narrow ramp looks the same until the bumps are tiny. */
static double bend_allowance(const aj_bump_ladder *ladder, const aj_bump_ends *ends) {
    double bend = aj_bend(ladder, ends);
    bool is_tiny = ladder->summary.bump_count > BUMPS_PER_ROUND;
    bool ends_match_bump = fabs(ends->difference.value - bend) < 1e-3 * fabs(bend);
    bool ends_match_each_other = fabs(ends->greek_above - ends->greek_below) < 0.1 * fabs(bend);
    bool is_point_fault = is_tiny && ends_match_bump && ends_match_each_other;
    return is_point_fault ? 0 : aj_bound_by_bend(ladder, bend);
}

static double difference(const aj_bump_ladder *ladder, size_t k) {
    return ladder->bumps[k].difference.value;
}

static double error_of(const aj_bump_ladder *ladder, size_t k) {
    return ladder->bumps[k].difference.error;
}

/* What a fault is measured against. */
static double greek_size(const aj_bump_ladder *ladder) {
    double mean = fmax(fabs(ladder->summary.greek.value), fabs(ladder->bumps[1].slope));
    return fmax(mean, aj_least_greek_size(ladder));
}

/* ---- A slope that is wrong along each path ---- */

/* The smallest bump that rounding leaves readable, if it and the one before show the same
 * significant difference; else 0. */
static size_t steady_difference(const aj_bump_ladder *ladder) {
    for (size_t k = ladder->summary.bump_count - 1; k > 0; k--) {
        double drift = fabs(difference(ladder, k - 1) - difference(ladder, k));
        double slack =
            0.1 * fabs(difference(ladder, k)) + ladder->rounding[k] + 3 * error_of(ladder, k - 1);
        if (aj_is_significant(ladder, k) && aj_is_significant(ladder, k - 1) && drift <= slack)
            return k;
        bool is_readable = ladder->rounding[k] < fabs(difference(ladder, k - 1)) / 4;
        if (is_readable)
            break;
    }
    return 0;
}

/* Larger bumps that agree with the Greek overrule small ones, which rounding may have swallowed. */
static bool is_overruled(const aj_bump_ladder *ladder, size_t small) {
    for (size_t k = 0; k < small; k++)
        if (aj_doubt(ladder, k) < fabs(difference(ladder, small)) / 2)
            return true;
    return false;
}

static bool is_coarse(const aj_bump_ladder *ladder) {
    size_t last = ladder->summary.bump_count - 1;
    if (!isfinite(ladder->summary.greek.value) || steady_difference(ladder))
        return false;
    double resolution = fmax(aj_noise(ladder, error_of(ladder, last)), 2 * ladder->rounding[last]);
    double negligible = fmax(resolution, 1e-3 * greek_size(ladder));
    return aj_is_significant(ladder, last) || ladder->bumps[last].allowance > negligible;
}

const aj_ladder_kind aj_pathwise_ladder = {BUMPS_PER_ROUND, RATIO, bend_allowance, is_coarse};

/* ---- A jump ---- */

static bool are_alike(const aj_bump_ladder *ladder, size_t k, size_t other) {
    if (other >= ladder->summary.bump_count)
        return false;
    double ratio = difference(ladder, other) / difference(ladder, k);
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
        double least_error = is_ruled ? error * sqrt(RATIO) / 2 : 0;
        error = fmax(error_of(ladder, k), least_error);
        double strength = error > 0 ? aj_unexplained(ladder, k) / aj_noise(ladder, error) : 0;
        bool is_shared = are_alike(ladder, k, k + 1) || are_alike(ladder, k, k - 1);
        if (is_shared && strength > best_strength) {
            best = k;
            best_strength = strength;
        }
    }
    return best;
}

static bool jumps_within(const aj_bump_ladder *ladder, size_t k, bool is_for_proof,
                         aj_jump_finder *finder, aj_jump *jump) {
    const aj_greek_check *greek = &ladder->summary;
    aj_jump_search search = aj_search_within(finder, greek, ladder->bumps[k].size);
    search.finest = 0x1p-15 * ladder->bumps[greek->bump_count - 1].size;
    search.paths = aj_larger(ladder->paths, FEWEST_SEARCHED);
    search.is_for_proof = is_for_proof;
    return aj_find_jump(finder, &search, jump);
}

static bool may_jump(const aj_bump_ladder *ladder, aj_jump_finder *finder) {
    aj_jump jump;
    if (!ladder->is_random || !finder->has_branches)
        return false;
    return !aj_are_enough_paths(ladder->threshold) ||
           jumps_within(ladder, 0, false, finder, &jump) ||
           jumps_within(ladder, 1, false, finder, &jump);
}

/* The difference is worth some number of jumps, and chance moves such a count by its square root.
 * Whether that could account for all of it. */
static bool could_be_chance(const aj_bump_ladder *ladder, size_t k, const aj_jump *jump) {
    double width = aj_bump_width(ladder, k);
    double jumps = fabs(difference(ladder, k) / jump->size) * width * (double)ladder->paths;
    return ladder->is_across || sqrt(jumps) < ladder->threshold;
}

/* ---- Verdicts ---- */

static const char *describe_jump(aj_check *check, const aj_bump_ladder *ladder,
                                 const aj_jump *jump) {
    aj_text place = {0};
    aj_site_describe(check->tape, jump->site, &place);
    const char *reason = aj_check_text(
        check, "%sthe Greek misses a jump: on path %llu %s moves by %.3g at %s = %.6g",
        place.data ? place.data : "", (unsigned long long)jump->path,
        ladder->is_across ? "what it is estimated from" : "the output", jump->size,
        aj_tape_input_name(check->tape, ladder->summary.input), jump->at);
    check->arena.failed |= place.failed;
    aj_text_free(&place);
    return reason;
}

/* The bump that would show a jump best: the second, unless only the first has seen anything, or the
 * payoff bends too much within it. */
static size_t wide_bump(const aj_bump_ladder *ladder) {
    bool second_sees_nothing = error_of(ladder, 1) < error_of(ladder, 0) / RATIO;
    if (aj_unexplained(ladder, 0) > 0 && second_sees_nothing)
        return 0;
    size_t k = 1;
    while (k + 1 < ladder->summary.bump_count &&
           ladder->bumps[k].allowance - ladder->rounding[k] > greek_size(ladder) / 10)
        k++;
    return k;
}

/* What a ladder in which nothing failed is held to. */
typedef struct standard {
    size_t wide, best; /* the bumps that best show a jump, and a wrong slope */
    double size;       /* of the Greek */
    double goal;       /* the smallest fault that should have shown */
    bool is_flat;      /* the Greek is lost in rounding, so the goal means nothing */
} standard;

static standard standard_for(const aj_bump_ladder *ladder) {
    size_t wide = ladder->is_random ? wide_bump(ladder) : 0;
    double wide_slope = ladder->is_random ? fabs(ladder->bumps[wide].slope) : 0;
    double size = fmax(greek_size(ladder), wide_slope);
    return (standard){.wide = wide,
                      .best = aj_least_doubtful_bump(ladder, ladder->summary.bump_count),
                      .size = size,
                      .goal = AJ_SETTLED * size,
                      .is_flat = size <= ladder->rounding[1]};
}

/* Noise falls as the square root of the paths. It must fall to the goal, or only far enough to show
 * a difference that is already suspected. */
static void leave_noisy(aj_bump_ladder *ladder, const standard *by, double wide_noise) {
    double suspected = aj_unexplained(ladder, by->wide) / 2;
    double excess = wide_noise / fmax(by->goal, suspected);
    aj_leave_open(ladder, by->wide, "noise could hide a jump", fmax(2, pow(excess, 2)));
}

/* Leaves the verdict open if more paths could bring a fault to light, and returns whether it did.
 */
static bool leave_open_for_paths(aj_bump_ladder *ladder, const standard *by, bool has_branches) {
    if (aj_leave_open_if_blind(ladder, by->wide, by->size))
        return true;
    double wide_noise = aj_noise(ladder, error_of(ladder, by->wide));
    double unseen = has_branches && ladder->is_kinked ? aj_unseen_jump(ladder, ladder->paths) : 0;
    if (!by->is_flat && wide_noise > by->goal) {
        leave_noisy(ladder, by, wide_noise);
    } else if (unseen > fmax(by->goal, ladder->rounding[0])) {
        double times = by->is_flat ? AJ_MANY_TIMES : fmax(2, unseen / by->goal);
        aj_leave_open(ladder, 0, "too few paths cross a branch", times);
    } else {
        return false;
    }
    return true;
}

/* No bump showed a fault. That is a pass only if a fault of 1% would have shown. */
static void pass_or_leave_open(aj_bump_ladder *ladder, bool has_branches) {
    standard by = standard_for(ladder);
    if (leave_open_for_paths(ladder, &by, has_branches))
        return;
    double least_doubt = aj_doubt(ladder, by.best);
    if (by.is_flat || least_doubt <= by.goal)
        aj_conclude(ladder, AJ_CHECK_PASSED, ladder->is_random ? by.wide : by.best, "");
    else if (ladder->rounding[by.best] > least_doubt / 4)
        aj_leave_open(ladder, by.best, "rounding hides the slope", 0);
    else
        aj_leave_open(ladder, by.best, "the output has no single slope at this point", 0);
}

/* Bump k differs from the Greek as a jump would make it. It fails only once a path shows the jump.
 */
static void judge_suspected_jump(aj_bump_ladder *ladder, size_t k, bool is_ruled, aj_check *check,
                                 aj_jump_finder *finder) {
    aj_jump jump;
    if (!jumps_within(ladder, k, true, finder, &jump))
        aj_leave_open(ladder, k, "too few paths land on a steep stretch of the payoff",
                      AJ_MANY_TIMES);
    else if (is_ruled && could_be_chance(ladder, k, &jump))
        aj_leave_open(ladder, k, "too few paths cross a jump that a rule may make up for",
                      AJ_MANY_TIMES);
    else
        aj_conclude(ladder, AJ_CHECK_FAILED, k, describe_jump(check, ladder, &jump));
}

void aj_judge_pathwise(aj_bump_ladder *ladder, aj_check *check, aj_jump_finder *finder) {
    size_t steady = steady_difference(ladder);
    if (steady && !is_overruled(ladder, steady) && !may_jump(ladder, finder)) {
        aj_conclude(ladder, AJ_CHECK_FAILED, steady,
                    "it is not the output's slope along each path: a rule is wrong, or stops it");
        return;
    }
    size_t smallest = ladder->summary.bump_count - 1;
    bool is_ruled = finder->has_rules && (steady || aj_is_significant(ladder, smallest));
    bool can_see_jumps = ladder->is_random && aj_are_enough_paths(ladder->threshold);
    size_t lasting = can_see_jumps ? lasting_difference(ladder, is_ruled) : AJ_NOT_FOUND;
    if (lasting == AJ_NOT_FOUND)
        pass_or_leave_open(ladder, finder->has_branches);
    else
        judge_suspected_jump(ladder, lasting, is_ruled, check, finder);
}
