/* Both sides are sums of rare events here: the paths that cross a boundary within a bump, and the
 * arcs that meet it. The paired error has the noise of both, but only of the events that happened,
 * so a side that had few is wrong and sure of it.
 *
 * A difference therefore fails only if it is significant, the next smaller bump confirms it, and it
 * is worth many of the largest jump that the output could make. */
#include "conformance/whole.h"

/* A jump's noise doubles from each bump to the next, so tiny ones tell nothing. */
enum { BUMPS_PER_ROUND = 3, RATIO = 4 };

/* Arcs make the bend noisy too. A smooth one goes a third into the difference, so one error covers
 * a bend that came out three errors too small. */
static double bend_allowance(const aj_bump_ladder *ladder, const aj_bump_ends *ends) {
    return aj_bound_by_bend(ladder, aj_bend(ladder, ends)) + fmax(ends->bend_error, 0);
}

static double noise_of(const aj_bump_ladder *ladder, size_t k) {
    return aj_noise(ladder, ladder->bumps[k].difference.error);
}

/* A wide bump may span a boundary that is far from its centre and its ends, where no Greek feels
 * it. The difference then changes with the width, as that of a fault does not. */
static bool is_confirmed(const aj_bump_ladder *ladder, size_t k) {
    if (k + 1 >= ladder->summary.bump_count || !aj_is_significant(ladder, k))
        return false;
    double ratio = ladder->bumps[k + 1].difference.value / ladder->bumps[k].difference.value;
    return ratio > 0 && ratio < 3 && aj_unexplained(ladder, k + 1) > aj_unexplained(ladder, k) / 3;
}

static size_t first_where(const aj_bump_ladder *ladder,
                          bool (*holds)(const aj_bump_ladder *, size_t)) {
    for (size_t k = 0; k < ladder->summary.bump_count; k++)
        if (holds(ladder, k))
            return k;
    return AJ_NOT_FOUND;
}

/* Smaller bumps help only where the bend, and not the noise, is what hides a fault. */
static bool is_coarse(const aj_bump_ladder *ladder) {
    size_t last = ladder->summary.bump_count - 1;
    double greek = ladder->summary.greek.value;
    if (!isfinite(greek) || first_where(ladder, is_confirmed) != AJ_NOT_FOUND)
        return false;
    double resolution = fmax(noise_of(ladder, last), 2 * ladder->rounding[last]);
    double negligible = fmax(resolution, AJ_SETTLED / 2 * fabs(greek));
    return aj_is_significant(ladder, last) || ladder->bumps[last - 1].allowance > negligible;
}

const aj_ladder_kind aj_whole_ladder = {BUMPS_PER_ROUND, RATIO, bend_allowance, is_coarse};

/* ---- A fault ---- */

/* How many jumps the difference is worth on the side with fewer samples. No jump is larger than the
 * output's range. Chance moves such a count by its square root. */
static bool is_beyond_chance(const aj_bump_ladder *ladder, size_t k, aj_jump_finder *finder) {
    if (ladder->is_across) /* no path shows what its jump is worth to such an output */
        return false;
    aj_jump_search search = aj_search_within(finder, &ladder->summary, ladder->bumps[k].size);
    search.paths = ladder->paths;
    aj_output_range range = aj_sample_range(finder, &search);
    double samples = (double)aj_smaller(range.paths, ladder->arcs);
    double jumps = aj_unexplained(ladder, k) * aj_bump_width(ladder, k) * samples / range.size;
    return range.size > 0 && sqrt(jumps) > ladder->threshold;
}

/* Whether a held bump, of about this one's size or more, rules out that the difference is the
 * pathwise term's. On a steep stretch that few paths land on, it may be. */
static bool is_not_pathwise(const aj_bump *bump, const aj_bump_ladder *pathwise) {
    for (size_t k = 0; k < pathwise->summary.bump_count; k++) {
        bool is_wide = pathwise->bumps[k].size > bump->size / 10;
        if (is_wide && aj_doubt(pathwise, k) < fabs(bump->difference.value) / 2)
            return true;
    }
    return !pathwise->summary.bump_count;
}

static size_t bump_that_fails(const aj_bump_ladder *ladder, const aj_bump_ladder *pathwise,
                              aj_jump_finder *finder) {
    for (size_t k = 0; k < ladder->summary.bump_count; k++)
        if (is_confirmed(ladder, k) && is_not_pathwise(&ladder->bumps[k], pathwise) &&
            is_beyond_chance(ladder, k, finder))
            return k;
    return AJ_NOT_FOUND;
}

static const char *name_cause(const aj_bump_ladder *pathwise, aj_check *check,
                              bool takes_on_trust) {
    if (!pathwise->summary.bump_count)
        return "its pathwise term or its jump term is wrong: they cannot be told apart, since a "
               "branch is not finite past its condition";
    return aj_check_text(check,
                         "its jump term is wrong: bumps that hold each hard condition show no "
                         "fault in the rest%s",
                         takes_on_trust ? "; suspect a rule, a piecewise() or a native op that "
                                          "goes into a condition"
                                        : "");
}

/* The bumps that showed the fault, with the jump term added to each slope. */
static void fail_as(aj_bump_ladder *ladder, const aj_bump_ladder *pathwise) {
    aj_estimate greek = ladder->summary.greek;
    *ladder = *pathwise;
    ladder->summary.greek = greek;
    for (size_t k = 0; k < ladder->summary.bump_count; k++)
        ladder->bumps[k].slope += greek.value - pathwise->summary.greek.value;
}

/* Whether held bumps differ from the pathwise term, though no path proves a fault. */
static bool is_in_question(const aj_bump_ladder *pathwise) {
    return pathwise->summary.verdict == AJ_CHECK_OPEN &&
           first_where(pathwise, aj_is_significant) != AJ_NOT_FOUND;
}

/* ---- No fault ---- */

/* More paths favour smaller bumps, so the widest is no guide to how many would do. */
static void leave_noisy(aj_bump_ladder *ladder, size_t best, double size, aj_check *check) {
    double percent = ceil(100 * aj_doubt(ladder, best) / size);
    double excess = aj_doubt(ladder, aj_larger(best, 1)) / (AJ_SETTLED * size);
    const char *reason = percent < 100
                             ? aj_check_text(check, "noise could hide a fault of %.0f%%", percent)
                             : "noise could hide a fault as large as the Greek";
    aj_leave_open(ladder, best, reason,
                  isfinite(excess) ? fmax(2, excess * excess) : AJ_MANY_TIMES);
}

/* The last bump has none to confirm it, so it could have shown no fault. */
static void pass_or_leave_open(aj_bump_ladder *ladder, const aj_bump_ladder *pathwise,
                               aj_check *check) {
    static const char TOO_FEW[] = "too few paths or arcs cross a jump";
    size_t best = aj_least_doubtful_bump(ladder, ladder->summary.bump_count - 1);
    double mean = fmax(fabs(ladder->summary.greek.value), fabs(ladder->bumps[best].slope));
    double size = fmax(mean, aj_least_greek_size(pathwise)), goal = AJ_SETTLED * size;
    double unseen = aj_unseen_jump(ladder, aj_smaller(ladder->paths, ladder->arcs));
    bool is_settled = aj_doubt(ladder, best) <= goal;
    if (aj_leave_open_if_blind(ladder, best, size))
        return;
    if (is_settled && unseen <= goal)
        aj_conclude(ladder, AJ_CHECK_PASSED, best, "");
    else if (is_in_question(pathwise))
        aj_leave_open(ladder, best, pathwise->summary.reason, AJ_MANY_TIMES);
    else if (aj_is_significant(ladder, best) && ladder->is_across)
        aj_leave_open(ladder, best, "a bump differs, but no one path can bear that out", 0);
    else if (aj_is_significant(ladder, best))
        aj_leave_open(ladder, best, "a bump differs, but too few paths or arcs bear it out",
                      AJ_MANY_TIMES);
    else if (size == 0)
        aj_leave_open(ladder, best, TOO_FEW, AJ_MANY_TIMES);
    else if (is_settled)
        aj_leave_open(ladder, best, TOO_FEW, fmax(2, unseen / goal));
    else
        leave_noisy(ladder, best, size, check);
}

void aj_judge_whole(aj_bump_ladder *ladder, const aj_bump_ladder *pathwise, aj_check *check,
                    aj_jump_finder *finder, bool takes_on_trust) {
    if (pathwise->summary.verdict == AJ_CHECK_FAILED) {
        fail_as(ladder, pathwise);
        return;
    }
    bool can_fail = aj_are_enough_paths(ladder->threshold) && !is_in_question(pathwise);
    size_t k = can_fail ? bump_that_fails(ladder, pathwise, finder) : AJ_NOT_FOUND;
    if (k == AJ_NOT_FOUND)
        pass_or_leave_open(ladder, pathwise, check);
    else
        aj_conclude(ladder, AJ_CHECK_FAILED, k, name_cause(pathwise, check, takes_on_trust));
}
