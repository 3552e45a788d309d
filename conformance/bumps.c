/* Bumping each input in turn. One job runs the centre and a round of bumps on the same draws. */
#include "conformance/verdict.h"
#include "engine/tape/conditions.h"

#include <float.h>

/* Scenario 0 is the centre, and each bump adds its lower end and then its upper end. */
enum { SCENARIOS = 1 + 2 * AJ_BUMPS_PER_ROUND, TERMS_PER_BUMP = 3 };

typedef struct bumper {
    aj_check *check;
    size_t outputs, inputs;
    double *scenarios;
    aj_term *terms;
    aj_estimate *contrasts;  /* [bump][output] */
    aj_bump_ladder *ladders; /* by output, for the current input */
    bool *is_kinked;         /* likewise */
    aj_jump_finder finder;
} bumper;

typedef struct round_of_bumps {
    size_t input;
    double largest;
    int side; /* as in aj_greek_check */
} round_of_bumps;

static size_t lower_end(size_t bump) { return 1 + 2 * bump; }
static size_t upper_end(size_t bump) { return 2 + 2 * bump; }

static double *bumped(const bumper *b, size_t scenario, size_t input) {
    return &b->scenarios[scenario * b->inputs + input];
}

/* From the ends as they were rounded, since they do not lie exactly `size` from the centre. */
static double width_of(const bumper *b, size_t k, size_t input) {
    return *bumped(b, upper_end(k), input) - *bumped(b, lower_end(k), input);
}

static double size_of(const round_of_bumps *r, size_t k) {
    return r->largest / pow(AJ_BUMP_RATIO, (double)k);
}

/* Each contrast is a bump's slope less the Greek at the centre. */
static void lay_out(bumper *b, const round_of_bumps *r) {
    for (size_t s = 0; s < SCENARIOS; s++)
        memcpy(bumped(b, s, 0), b->check->inputs, b->inputs * sizeof(double));
    aj_term *term = b->terms;
    for (size_t k = 0; k < AJ_BUMPS_PER_ROUND; k++) {
        *bumped(b, lower_end(k), r->input) -= r->side > 0 ? 0 : size_of(r, k);
        *bumped(b, upper_end(k), r->input) += r->side < 0 ? 0 : size_of(r, k);
        double weight = 1 / width_of(b, k, r->input);
        for (size_t o = 0; o < b->outputs; o++) {
            size_t contrast = k * b->outputs + o;
            *term++ = (aj_term){contrast, upper_end(k), o, AJ_NOT_FOUND, weight};
            *term++ = (aj_term){contrast, lower_end(k), o, AJ_NOT_FOUND, -weight};
            *term++ = (aj_term){contrast, 0, o, r->input, -1};
        }
    }
}

static void read_bump(bumper *b, const round_of_bumps *r, size_t k, aj_result *const *results) {
    const aj_result *below = results[lower_end(k)], *above = results[upper_end(k)];
    double width = width_of(b, k, r->input);
    for (size_t o = 0; o < b->outputs; o++) {
        double low = aj_result_value_at(below, o).value, high = aj_result_value_at(above, o).value;
        double magnitude = fmax(b->check->magnitudes[o], fmax(fabs(low), fabs(high)));
        aj_bump_ends ends = {.size = size_of(r, k),
                             .slope = (high - low) / width,
                             .greek_below = aj_result_greek_at(below, o, r->input).value,
                             .greek_above = aj_result_greek_at(above, o, r->input).value,
                             .difference = b->contrasts[k * b->outputs + o],
                             .rounding = 32 * DBL_EPSILON * magnitude / width};
        b->ladders[o].summary.side = r->side;
        aj_bump_ladder_add(&b->ladders[o], &ends);
    }
}

/* A short run gives up a little of the test's power, so that its batches still fill vectors. */
static uint64_t batches_for(uint64_t paths) {
    enum { FULL_BATCH = 32, FEWEST = 32, MOST = 128 };
    return aj_smaller(aj_larger(paths / FULL_BATCH, FEWEST), MOST);
}

static bool run_round(bumper *b, const round_of_bumps *r, aj_error *error) {
    lay_out(b, r);
    size_t contrasts = AJ_BUMPS_PER_ROUND * b->outputs;
    aj_job job = {.options = b->check->run,
                  .inputs = b->scenarios,
                  .scenarios = SCENARIOS,
                  .terms = b->terms,
                  .term_count = TERMS_PER_BUMP * contrasts,
                  .contrasts = contrasts,
                  .batches = batches_for(b->check->run.paths)};
    aj_result *results[SCENARIOS];
    aj_outcome outcome = {.results = results, .contrasts = b->contrasts};
    if (!aj_job_run(b->check->runner, &job, &outcome, error))
        return false;
    b->check->info.threshold = aj_significance(outcome.batches);
    for (size_t k = 0; k < AJ_BUMPS_PER_ROUND; k++)
        read_bump(b, r, k, results);
    for (size_t s = 0; s < SCENARIOS; s++)
        aj_result_free(results[s]);
    return true;
}

/* ---- Sizes ---- */

/* An input that is all but 0, and too small to move any output, is bumped as 0 is. */
static double scale_of(const bumper *b, size_t input) {
    double value = b->check->inputs[input];
    bool matters = fabs(value) > 1e-6;
    for (size_t o = 0; o < b->outputs; o++) {
        double effect = fabs(b->ladders[o].summary.greek.value * value);
        matters |= effect > 1e-6 * b->check->magnitudes[o];
    }
    return matters ? aj_input_scale(value) : 1;
}

/* Near the edge of a domain the bumps shrink, and then go to one side. An input that cannot move at
 * all, such as a correlation matrix's diagonal, leaves the ladders empty. */
static bool run_first_round(bumper *b, round_of_bumps *r, aj_error *error) {
    static const struct {
        int side, halvings;
    } attempts[] = {{0, 3}, {0, 5},  {0, 7},  {1, 3},  {-1, 3},
                    {1, 7}, {-1, 7}, {0, 13}, {1, 13}, {-1, 13}};
    for (size_t i = 0; i < AJ_COUNT(attempts); i++) {
        r->side = attempts[i].side;
        r->largest = ldexp(scale_of(b, r->input), -attempts[i].halvings);
        if (run_round(b, r, error))
            return true;
        if (!aj_is_outside_domain(error))
            return false;
    }
    return true;
}

static bool needs_smaller_bumps(const bumper *b) {
    size_t count = b->ladders[0].summary.bump_count;
    if (count == 0 || count >= AJ_MOST_BUMPS)
        return false;
    for (size_t o = 0; o < b->outputs; o++)
        if (aj_bump_ladder_is_coarse(&b->ladders[o]))
            return true;
    return false;
}

static bool run_rounds(bumper *b, size_t input, aj_error *error) {
    round_of_bumps r = {.input = input};
    if (!run_first_round(b, &r, error))
        return false;
    for (;;) {
        for (size_t o = 0; o < b->outputs; o++)
            b->ladders[o].threshold = b->check->info.threshold;
        r.largest = size_of(&r, AJ_BUMPS_PER_ROUND);
        double smallest = size_of(&r, AJ_BUMPS_PER_ROUND - 1);
        bool is_lost_in_rounding = smallest < 4 * DBL_EPSILON * fabs(b->check->inputs[input]);
        if (is_lost_in_rounding || !needs_smaller_bumps(b))
            return true;
        if (!run_round(b, &r, error))
            return aj_is_outside_domain(error);
    }
}

/* ---- Greeks ---- */

static void start_ladders(bumper *b, size_t input) {
    const aj_program *program = &b->check->tape->program;
    const aj_result *result = b->check->result;
    for (size_t o = 0; o < b->outputs; o++)
        b->ladders[o] = (aj_bump_ladder){
            .summary = {.output = o, .input = input, .greek = aj_result_greek_at(result, o, input)},
            .value = aj_result_value_at(result, o),
            .is_random = program->nodes.items[program->results.items[o]].flags & AJ_RANDOM,
            .is_kinked = b->is_kinked[o],
            .paths = aj_result_about(result)->paths};
}

/* Whether the output ignores the input, as most trades of a book ignore most inputs. With a kink
 * between them, a 0 may only mean that no path took the other branch. */
static bool is_plainly_zero(const aj_bump_ladder *ladder) {
    bool is_zero =
        ladder->summary.greek.value == 0 && ladder->summary.bump_count && !ladder->is_kinked;
    for (size_t k = 0; k < ladder->summary.bump_count; k++)
        is_zero &= ladder->bumps[k].slope == 0 && ladder->bumps[k].difference.error == 0;
    return is_zero;
}

static bool keep_verdict(bumper *b, aj_bump_ladder *ladder) {
    aj_check *check = b->check;
    aj_greek_check *summary = &ladder->summary;
    if (is_plainly_zero(ladder)) {
        check->info.zero_greeks++;
        return true;
    }
    if (summary->bump_count || !isfinite(summary->greek.value)) {
        aj_bump_ladder_judge(ladder, check, &b->finder);
    } else {
        summary->verdict = AJ_CHECK_SKIPPED;
        summary->reason = "the input cannot move alone without leaving its domain";
    }
    aj_bump *bumps =
        aj_arena_copy(&check->arena, ladder->bumps, summary->bump_count, sizeof *bumps);
    return bumps && aj_push(&check->greeks, (aj_checked_greek){*summary, bumps});
}

static bool bump_input(bumper *b, size_t input, aj_error *error) {
    if (!aj_find_kinks(&b->check->tape->program, input, b->is_kinked, error))
        return false;
    start_ladders(b, input);
    bool ok = run_rounds(b, input, error);
    for (size_t o = 0; ok && o < b->outputs; o++)
        ok = keep_verdict(b, &b->ladders[o]) || aj_fail_memory(error);
    return ok;
}

static int by_output(const void *left, const void *right) {
    const aj_greek_check *a = left, *b = right;
    if (a->output != b->output)
        return a->output < b->output ? -1 : 1;
    return (a->input > b->input) - (a->input < b->input);
}

static bool bump_inputs(bumper *b, aj_error *error) {
    aj_check *check = b->check;
    const aj_kernel_info *kernel = aj_kernel_about(check->runner);
    if (!aj_jump_finder_open(&b->finder, check, error))
        return false;
    bool ok = true;
    for (size_t g = 0; ok && g < kernel->greek_count; g++) {
        double share = (double)(g + 1) / (double)kernel->greek_count;
        ok = aj_stages_next(&check->stages, 0.25 + 0.7 * share, error) &&
             bump_input(b, kernel->greeks[g], error);
    }
    aj_jump_finder_close(&b->finder);
    if (check->greeks.count)
        qsort(check->greeks.items, check->greeks.count, sizeof *check->greeks.items, by_output);
    return ok;
}

static uint64_t budgeted_paths(const aj_check *check) {
    double runs = SCENARIOS * (double)aj_kernel_about(check->runner)->greek_count + 1;
    double work = runs * aj_path_work(check->runner) * check->slowness;
    return check->is_random ? aj_paths_within(AJ_BUMP_BUDGET, work, 256, 1 << 20) : 64;
}

bool aj_bump_greeks(aj_check *check, aj_error *error) {
    check->run.paths = check->paths ? check->paths : budgeted_paths(check);
    if (aj_stages_next(&check->stages, 0.25, error))
        check->result = aj_check_replay(check, check->runner, check->run.paths, 0, error);
    if (!check->result)
        return false;
    aj_arena arena = {0};
    size_t outputs = aj_tape_outputs(check->tape), inputs = aj_tape_inputs(check->tape);
    size_t contrasts = AJ_BUMPS_PER_ROUND * outputs;
    bumper b = {.check = check,
                .outputs = outputs,
                .inputs = inputs,
                .scenarios = aj_arena_array(&arena, SCENARIOS * inputs, double),
                .terms = aj_arena_array(&arena, TERMS_PER_BUMP * contrasts, aj_term),
                .contrasts = aj_arena_array(&arena, contrasts, aj_estimate),
                .is_kinked = aj_arena_array(&arena, outputs, bool),
                .ladders = aj_arena_array(&arena, outputs, aj_bump_ladder)};
    bool ok = (!arena.failed || aj_fail_memory(error)) && bump_inputs(&b, error);
    aj_arena_free(&arena);
    return ok;
}
