/* Gammas of a kinked payoff: the slope of its Greeks over a bump, on the same draws.
 *
 * No one bump suits all payoffs. A small one is noisy, since few paths cross a kink within it, and
 * 1% of spot flattens the gamma of an option that expires tomorrow. So a short pilot run takes the
 * largest bump whose bias is lost in its noise, measuring the bias against a bump four times as
 * large. */
#include "risk/risk.h"

enum { RATIO = 4, PILOT_LEVELS = 8, FEWEST_PILOT_PATHS = 4096, MOST_PILOT_PATHS = 1 << 18 };

typedef struct bump {
    size_t point;
    double size; /* 0 where the input cannot move */
    int side;    /* 0 for both; at the edge of a domain, 1 for up and -1 for down */
} bump;

typedef struct bumper {
    aj_risk *risk;
    size_t input;
    const bool *is_bumped; /* by output */
    size_t figures;        /* outputs times Greeks */
    double *values;
    aj_term *terms;
    aj_estimate *slopes; /* [bump][figure] */
    bump *chosen;
} bumper;

/* Fills the bumper's slopes. */
static bool run_bumps(const bumper *b, const bump *bumps, size_t count, uint64_t paths,
                      aj_error *error) {
    const aj_risk *risk = b->risk;
    aj_job job = {risk->run, b->values, 2 * count, b->terms, .contrasts = count * b->figures};
    job.options.paths = paths;
    if (paths < risk->run.paths) /* a pilot run is no part of the progress shown */
        job.options.progress = NULL;
    for (size_t k = 0; k < count; k++) {
        double *below = b->values + 2 * k * risk->inputs, *above = below + risk->inputs;
        memcpy(below, risk->values + bumps[k].point * risk->inputs, risk->inputs * sizeof *below);
        memcpy(above, below, risk->inputs * sizeof *above);
        below[b->input] -= bumps[k].side > 0 ? 0 : bumps[k].size;
        above[b->input] += bumps[k].side < 0 ? 0 : bumps[k].size;
        double weight = 1 / (above[b->input] - below[b->input]);
        for (size_t f = 0; f < b->figures; f++) {
            size_t output = f / risk->greeks, input = risk->kernel->info.greeks[f % risk->greeks];
            if (!b->is_bumped[output])
                continue;
            size_t contrast = k * b->figures + f;
            b->terms[job.term_count++] = (aj_term){contrast, 2 * k + 1, output, input, weight};
            b->terms[job.term_count++] = (aj_term){contrast, 2 * k, output, input, -weight};
        }
    }
    return aj_job_contrasts(risk->kernel, &job, b->slopes, error);
}

/* ---- Choosing a bump ---- */

/* How far one figure moves between the pilot's narrow bump and its wide one. */
static double move_of(const bumper *b, size_t figure) {
    return fabs(b->slopes[figure].value - b->slopes[b->figures + figure].value);
}

/* That move over what is acceptable, so above 1 the bump is too large. A central bump's bias is a
 * fifteenth of the move, and a one-sided bump's a third. */
static double bias_ratio(const bumper *b, size_t figure, int side) {
    aj_estimate narrow = b->slopes[figure], wide = b->slopes[b->figures + figure];
    double noise = fmax(narrow.error, sqrt(RATIO) * wide.error);
    double acceptable = (side ? 3 : 5) * noise + 1e-3 * fabs(narrow.value);
    double move = move_of(b, figure);
    return move > 0 ? move / acceptable : 0;
}

/* A figure that is only the rounding of its Greek says nothing about the bump. */
static bool is_rounding(const bumper *b, const bump *narrow, size_t figure) {
    const aj_risk *risk = b->risk;
    const aj_result *result = risk->results[narrow->point];
    size_t output = figure / risk->greeks, input = risk->kernel->info.greeks[figure % risk->greeks];
    double greek = aj_result_greek_at(result, output, input).value;
    double value = aj_result_value_at(result, output).value;
    double scale = aj_input_scale(aj_result_about(result)->inputs[input]);
    double size = fabs(greek) + fabs(value) / scale;
    double precision = risk->kernel->info.precision == AJ_FP32 ? 1e-6 : 1e-13;
    return move_of(b, figure) * narrow->size <= precision * size;
}

static double worst_bias_ratio(const bumper *b, const bump *narrow) {
    double worst = 0;
    for (size_t f = 0; f < b->figures; f++)
        if (!is_rounding(b, narrow, f))
            worst = fmax(worst, bias_ratio(b, f, narrow->side));
    return worst;
}

/* Where no bump settles a figure, as at a kink that every path shares, its error will say so. */
static void note_doubts(const bumper *b, const bump *narrow, aj_estimate *gammas) {
    for (size_t f = 0; f < b->figures; f++)
        gammas[f].error = bias_ratio(b, f, narrow->side) > 1 ? move_of(b, f) : 0;
}

static uint64_t pilot_paths(uint64_t paths) {
    uint64_t share = aj_smaller(paths / 16, MOST_PILOT_PATHS);
    return aj_smaller(aj_larger(share, FEWEST_PILOT_PATHS), paths);
}

/* Tries ever smaller bumps on the chosen one's side, and keeps the least biased. */
static bool descend(bumper *b, bump *chosen, aj_estimate *gammas, aj_error *error) {
    aj_risk *risk = b->risk;
    double scale = aj_input_scale(risk->values[chosen->point * risk->inputs + b->input]);
    double least = INFINITY;
    for (int level = 0; level < PILOT_LEVELS && least > 1; level++) {
        bump pair[2] = {*chosen, *chosen};
        pair[1].size = scale / 8 / pow(RATIO, level);
        pair[0].size = pair[1].size / RATIO;
        if (!aj_stages_poll(&risk->stages, error))
            return false;
        if (!run_bumps(b, pair, 2, pilot_paths(risk->run.paths), error)) {
            if (!aj_is_outside_domain(error))
                return false;
            continue;
        }
        double worst = worst_bias_ratio(b, pair);
        if (worst < least || !chosen->size) {
            least = worst;
            *chosen = pair[0];
            note_doubts(b, pair, gammas);
        }
    }
    return true;
}

static bool choose_bump(bumper *b, bump *chosen, aj_estimate *gammas, aj_error *error) {
    static const int sides[] = {0, 1, -1};
    for (size_t i = 0; i < AJ_COUNT(sides) && !chosen->size; i++) {
        chosen->side = sides[i];
        if (!descend(b, chosen, gammas, error))
            return false;
    }
    /* The full run has less noise than the pilot, so the bump shrinks to keep bias in proportion.
     * Noise goes as (size * paths)^-1/2, and bias as size^2 or, one-sided, as size. */
    uint64_t paths = b->risk->run.paths;
    double pilot_share = (double)pilot_paths(paths) / (double)paths;
    chosen->size *= pow(pilot_share, chosen->side ? 1.0 / 3 : 0.2);
    return true;
}

/* ---- Running them ---- */

static bool run_points(bumper *b, size_t gamma, size_t first, size_t end, aj_error *error) {
    aj_risk *risk = b->risk;
    size_t count = 0;
    for (size_t point = first; point < end; point++) {
        aj_estimate *gammas = aj_gammas_at(risk, point, gamma);
        b->chosen[count] = (bump){.point = point};
        if (!choose_bump(b, &b->chosen[count], gammas, error))
            return false;
        for (size_t f = 0; f < b->figures; f++)
            gammas[f] = (aj_estimate){NAN, b->chosen[count].size ? gammas[f].error : NAN};
        count += b->chosen[count].size > 0;
    }
    if (count && !run_bumps(b, b->chosen, count, risk->run.paths, error)) {
        if (aj_is_outside_domain(error))
            aj_error_set(error, error->status, "while bumping '%s' for its gammas: %s",
                         aj_tape_input_name(risk->kernel->tape, b->input), error->message);
        return false;
    }
    for (size_t k = 0; k < count; k++) {
        aj_estimate *gammas = aj_gammas_at(risk, b->chosen[k].point, gamma);
        const aj_estimate *slopes = b->slopes + k * b->figures;
        for (size_t f = 0; f < b->figures; f++)
            gammas[f] = (aj_estimate){slopes[f].value, hypot(slopes[f].error, gammas[f].error)};
    }
    return true;
}

/* It writes the gammas of every output, so it runs before the nested ones. */
bool aj_gammas_bumped(aj_risk *risk, size_t gamma, aj_error *error) {
    aj_arena arena = {0};
    size_t figures = risk->outputs * risk->greeks;
    size_t most = aj_smaller(aj_scenarios_per_job(risk->kernel) / 2, (1 << 20) / figures);
    most = aj_larger(2, aj_smaller(most, risk->points));
    bumper b = {.risk = risk,
                .input = risk->info.gammas[gamma],
                .is_bumped = risk->is_bumped + gamma * risk->outputs,
                .figures = figures,
                .values = aj_arena_array(&arena, 2 * most * risk->inputs, double),
                .terms = aj_arena_array(&arena, 2 * most * figures, aj_term),
                .slopes = aj_arena_array(&arena, most * figures, aj_estimate),
                .chosen = aj_arena_array(&arena, most, bump)};
    bool ok = !arena.failed || aj_fail_memory(error);
    for (size_t first = 0; ok && first < risk->points; first += most)
        ok = run_points(&b, gamma, first, aj_smaller(first + most, risk->points), error);
    aj_arena_free(&arena);
    return ok;
}
