/* A standard error assumes that no few paths decide the sum. When one batch of paths holds much of
 * the variance of all of them, the next run may well meet a larger one. */
#include "risk/bumping.h"
#include "risk/review/review.h"

typedef struct cure {
    const char *op, *advice;
} cure;

static const cure cures[] = {
    {"heston_step", "Euler's scheme has such tails where the variance reaches 0: use "
                    "heston_qe_step, or bump the inputs"},
    {"sabr_step", "SABR has such tails near a forward of 0 at a low beta, and at a large vol of "
                  "vol: bump the inputs, or use sabr_vol"},
    {"step", "Run more paths, or widen step(), or write the hard condition with where()"},
};

static const char *cure_for(const aj_tape *tape) {
    for (size_t c = 0; c < AJ_COUNT(cures); c++)
        if (aj_names_find(&tape->strings, cures[c].op) != AJ_NOT_FOUND)
            return cures[c].advice;
    return "Run more paths; if the error does not fall, the payoff's tails are too heavy";
}

/* Among 128 normal batches a share of 0.2 takes five standard deviations. Fewer batches reach a
 * larger one by chance, and so do batches of a few skewed paths. */
static bool is_dominated(const aj_result *result, size_t figure) {
    double of_few_batches = 20 / (double)result->batches;
    double of_few_paths = fmin(500 / (double)result->info.paths, 0.9);
    return result->largest_shares[figure] > fmax(0.2, fmax(of_few_batches, of_few_paths));
}

/* The error that any option has from this many independent paths. A smaller one misleads nobody. */
static double ordinary_error(const aj_result *result, size_t output) {
    return fabs(result->figures[output].value) / sqrt((double)result->info.paths);
}

static bool is_value_unreliable(const aj_result *result, size_t output) {
    return is_dominated(result, output) &&
           result->figures[output].error > ordinary_error(result, output);
}

static bool has_jump_terms(const aj_result *result, aj_id output) {
    const aj_ids *jumping = &result->info.kernel->jumps.outputs;
    return jumping->count &&
           bsearch(&output, jumping->items, jumping->count, sizeof output, aj_id_order);
}

/* Few paths visit a far knot of a surface, but its Greek is then small beside the value's noise. An
 * arc that grazes a boundary is large by design, and counts only if it swamps the Greek. */
static bool is_greek_unreliable(const aj_result *result, size_t figure, aj_pair pair) {
    if (!is_dominated(result, figure))
        return false;
    aj_estimate value = result->figures[pair.result], greek = result->figures[figure];
    double stake = greek.error * aj_scale_in_run(&result->info, pair.input);
    if (has_jump_terms(result, pair.result))
        return greek.error > fabs(greek.value) / 3 && stake > fabs(value.value);
    return stake > fmax(value.error, ordinary_error(result, pair.result));
}

static bool warn(aj_result *result, aj_concern *concern) {
    if (!concern->outputs.count)
        return !concern->failed;
    char rest[512];
    aj_format(rest, sizeof rest, AJ_UNTRUSTED ": a few paths decide them. %s",
              cure_for(result->info.kernel->tape));
    return aj_result_warn(result, concern, rest);
}

static bool review_values(aj_result *result) {
    aj_concern concern = {.kind = "unreliable", .figures = "values"};
    for (size_t o = 0; o < result->info.kernel->figures.outputs; o++)
        if (is_value_unreliable(result, o))
            aj_concern_add(&concern, o, AJ_NOT_FOUND);
    return warn(result, &concern);
}

static bool review_greeks(aj_result *result) {
    const aj_figures *figures = &result->info.kernel->figures;
    aj_concern concern = {.kind = "unreliable", .figures = "Greeks"};
    for (size_t g = 0; g < figures->greeks.count; g++) {
        aj_pair greek = figures->greeks.items[g];
        if (is_greek_unreliable(result, figures->outputs + g, greek))
            aj_concern_add(&concern, greek.result, greek.input);
    }
    return warn(result, &concern);
}

bool aj_review_tails(aj_result *result) { return review_values(result) && review_greeks(result); }
