#include "conformance/bumper.h"

#include "conformance/inputs.h"
#include "engine/tape/conditions.h"

#include <float.h>

enum { MOST_SCENARIOS = 1 + 2 * AJ_MOST_BUMPS_PER_ROUND, MOST_TERMS_PER_CONTRAST = 6 };

/* Each bump has these contrasts for each output: its slope less the Greek, and aj_bend. */
enum { DIFFERENCE, BEND, CONTRAST_KINDS };

typedef struct round_of_bumps {
    size_t input;
    double largest;
    int side; /* as in aj_greek_check */
} round_of_bumps;

static const aj_kernel *kernel_of(const aj_bumper *b) { return aj_result_about(b->centre)->kernel; }

/* Scenario 0 is the centre. */
static size_t lower_end(size_t bump) { return 1 + 2 * bump; }
static size_t upper_end(size_t bump) { return 2 + 2 * bump; }

static double *bumped(const aj_bumper *b, size_t scenario, size_t input) {
    return &b->scenarios[scenario * b->inputs + input];
}

/* From the ends as they were rounded, since they do not lie exactly `size` from the centre. */
static double width_of(const aj_bumper *b, size_t k, size_t input) {
    return *bumped(b, upper_end(k), input) - *bumped(b, lower_end(k), input);
}

static double size_of(const aj_bumper *b, const round_of_bumps *r, size_t k) {
    return r->largest / pow(b->kind->ratio, (double)k);
}

static size_t contrast_of(const aj_bumper *b, size_t kind, size_t k, size_t output) {
    return (k * b->outputs + output) * CONTRAST_KINDS + kind;
}

static size_t contrast_count(const aj_bumper *b) {
    return b->kind->per_round * b->outputs * CONTRAST_KINDS;
}

static void add_term(aj_bumper *b, aj_term term) { b->terms[b->term_count++] = term; }

/* The term, and the same for the mirror of its input. */
static void add_greek(aj_bumper *b, aj_term term) {
    add_term(b, term);
    term.input = b->check->mirrors[term.input];
    if (term.input != AJ_NOT_FOUND)
        add_term(b, term);
}

static void lay_out_terms(aj_bumper *b, size_t k, size_t output, size_t input) {
    size_t difference = contrast_of(b, DIFFERENCE, k, output);
    size_t bend = contrast_of(b, BEND, k, output);
    double weight = 1 / width_of(b, k, input);
    add_term(b, (aj_term){difference, upper_end(k), output, AJ_NOT_FOUND, weight});
    add_term(b, (aj_term){difference, lower_end(k), output, AJ_NOT_FOUND, -weight});
    add_greek(b, (aj_term){difference, 0, output, input, -1});
    add_greek(b, (aj_term){bend, upper_end(k), output, input, 0.5});
    add_greek(b, (aj_term){bend, lower_end(k), output, input, 0.5});
    add_greek(b, (aj_term){bend, 0, output, input, -1});
}

static void lay_out(aj_bumper *b, const round_of_bumps *r) {
    b->term_count = 0;
    for (size_t s = 0; s < aj_round_scenarios(b->kind); s++)
        memcpy(bumped(b, s, 0), b->check->inputs, b->inputs * sizeof(double));
    for (size_t k = 0; k < b->kind->per_round; k++) {
        double size = size_of(b, r, k);
        aj_shift_input(b->check, r->input, r->side > 0 ? 0 : -size, bumped(b, lower_end(k), 0));
        aj_shift_input(b->check, r->input, r->side < 0 ? 0 : size, bumped(b, upper_end(k), 0));
        for (size_t o = 0; o < b->outputs; o++)
            lay_out_terms(b, k, o, r->input);
    }
}

static void read_bump(aj_bumper *b, const round_of_bumps *r, size_t k, aj_result *const *results) {
    const aj_result *below = results[lower_end(k)], *above = results[upper_end(k)];
    double width = width_of(b, k, r->input);
    for (size_t o = 0; o < b->outputs; o++) {
        double low = aj_result_value_at(below, o).value, high = aj_result_value_at(above, o).value;
        double magnitude = fmax(b->check->magnitudes[o], fmax(fabs(low), fabs(high)));
        aj_bump_ends ends = {.size = size_of(b, r, k),
                             .slope = (high - low) / width,
                             .greek_below = aj_joint_greek(b->check, below, o, r->input).value,
                             .greek_above = aj_joint_greek(b->check, above, o, r->input).value,
                             .difference = b->contrasts[contrast_of(b, DIFFERENCE, k, o)],
                             .bend_error = b->contrasts[contrast_of(b, BEND, k, o)].error,
                             .rounding = 32 * DBL_EPSILON * magnitude / width};
        b->ladders[o].summary.side = r->side;
        aj_bump_ladder_add(&b->ladders[o], b->kind, &ends);
    }
}

/* A short run gives up a little of the test's power, so that its batches still fill vectors. */
uint64_t aj_round_batches(uint64_t paths) {
    enum { FULL_BATCH = 32, FEWEST = 32, MOST = 128 };
    return aj_smaller(aj_larger(paths / FULL_BATCH, FEWEST), MOST);
}

static bool run_round(aj_bumper *b, const round_of_bumps *r, aj_error *error) {
    lay_out(b, r);
    aj_job job = {.options = b->check->run,
                  .inputs = b->scenarios,
                  .scenarios = aj_round_scenarios(b->kind),
                  .terms = b->terms,
                  .term_count = b->term_count,
                  .contrasts = contrast_count(b),
                  .batches = aj_round_batches(b->check->run.paths),
                  .rule_inputs = b->check->inputs};
    aj_result *results[MOST_SCENARIOS];
    aj_outcome outcome = {.results = results, .contrasts = b->contrasts};
    if (!aj_job_run(kernel_of(b), &job, &outcome, error))
        return false;
    b->check->info.threshold = aj_significance(outcome.batches);
    for (size_t k = 0; k < b->kind->per_round; k++)
        read_bump(b, r, k, results);
    for (size_t s = 0; s < job.scenarios; s++)
        aj_result_free(results[s]);
    return true;
}

/* ---- Sizes ---- */

/* An input that is all but 0, and too small to move any output, is bumped as 0 is. */
static double scale_of(const aj_bumper *b, size_t input) {
    double value = aj_check_level(b->check, input);
    bool matters = fabs(value) > 1e-6;
    for (size_t o = 0; o < b->outputs; o++) {
        double effect = fabs(b->ladders[o].summary.greek.value * value);
        matters |= effect > 1e-6 * b->check->magnitudes[o];
    }
    return matters ? aj_input_scale(value) : 1;
}

/* Near the edge of a domain the bumps shrink, and then go to one side. */
static bool run_first_round(aj_bumper *b, round_of_bumps *r, aj_error *error) {
    static const struct {
        int side, halvings;
    } attempts[] = {{0, 3}, {0, 5},  {0, 7},  {1, 3},  {-1, 3},
                    {1, 7}, {-1, 7}, {0, 13}, {1, 13}, {-1, 13}};
    double room = aj_room_ahead(b->check->tape, r->input, b->check->inputs[r->input]);
    double scale = fmin(scale_of(b, r->input), 7 * room); /* the first bump is an eighth of it */
    for (size_t i = 0; i < AJ_COUNT(attempts); i++) {
        r->side = attempts[i].side;
        r->largest = ldexp(scale, -attempts[i].halvings);
        if (r->side <= 0 && aj_tape_input_is_date(b->check->tape, r->input))
            continue;
        if (run_round(b, r, error))
            return true;
        if (!aj_is_outside_domain(error))
            return false;
    }
    return true;
}

static bool needs_smaller_bumps(const aj_bumper *b, const bool *matters) {
    size_t count = b->ladders[0].summary.bump_count;
    if (count == 0 || count >= AJ_MOST_BUMPS)
        return false;
    for (size_t o = 0; o < b->outputs; o++)
        if ((!matters || matters[o]) && b->kind->is_coarse(&b->ladders[o]))
            return true;
    return false;
}

/* Within a moment of a pillar, the ops hold a time on it. */
static double smallest_readable(const aj_check *check, size_t input) {
    bool is_date = aj_tape_input_is_date(check->tape, input);
    return is_date ? AJ_MOMENT : 4 * DBL_EPSILON * fabs(check->inputs[input]);
}

static bool run_rounds(aj_bumper *b, size_t input, const bool *matters, aj_error *error) {
    round_of_bumps r = {.input = input};
    if (!run_first_round(b, &r, error))
        return false;
    for (;;) {
        for (size_t o = 0; o < b->outputs; o++)
            b->ladders[o].threshold = b->check->info.threshold;
        r.largest = size_of(b, &r, b->kind->per_round);
        double smallest = size_of(b, &r, b->kind->per_round - 1);
        bool is_lost_in_rounding = smallest < smallest_readable(b->check, input);
        if (is_lost_in_rounding || !needs_smaller_bumps(b, matters))
            return true;
        if (!run_round(b, &r, error))
            return aj_is_outside_domain(error);
    }
}

/* ---- Ladders ---- */

/* The fewest behind any of its jump terms. A quantile's slope needs none, and rests on the paths.
 */
static uint64_t arcs_of(const aj_result *result) {
    uint64_t fewest = result->plain ? result->info.paths : result->info.arcs;
    for (size_t p = 0; p < result->parts.count; p++) {
        uint64_t arcs = result->parts.items[p].result->info.arcs;
        fewest = arcs ? aj_smaller(fewest, arcs) : fewest;
    }
    return fewest;
}

static void start_ladders(aj_bumper *b, size_t input) {
    const aj_result *result = b->centre;
    for (size_t o = 0; o < b->outputs; o++)
        b->ladders[o] =
            (aj_bump_ladder){.summary = {.output = o,
                                         .input = input,
                                         .greek = aj_joint_greek(b->check, result, o, input),
                                         .mirror = b->check->mirrors[input]},
                             .value = aj_result_value_at(result, o),
                             .is_random = aj_is_estimated(kernel_of(b), o),
                             .is_across = aj_reads_live_value(kernel_of(b), o),
                             .is_kinked = b->is_kinked[o],
                             .paths = aj_result_about(result)->paths,
                             .arcs = arcs_of(result)};
}

bool aj_bumper_run(aj_bumper *bumper, size_t input, const bool *matters, aj_error *error) {
    if (!aj_find_kinks(&bumper->finder.tape->program, input, bumper->is_kinked, error))
        return false;
    start_ladders(bumper, input);
    return run_rounds(bumper, input, matters, error);
}

bool aj_bumper_open(aj_bumper *bumper, aj_check *check, const aj_ladder_kind *kind,
                    const aj_result *centre, aj_error *error) {
    size_t outputs = aj_tape_outputs(check->tape), inputs = aj_tape_inputs(check->tape);
    *bumper = (aj_bumper){check, kind, centre, .outputs = outputs, .inputs = inputs};
    aj_arena *arena = &bumper->arena;
    bumper->ladders = aj_arena_array(arena, outputs, aj_bump_ladder);
    bumper->scenarios = aj_arena_array(arena, aj_round_scenarios(kind) * inputs, double);
    bumper->terms =
        aj_arena_array(arena, MOST_TERMS_PER_CONTRAST * contrast_count(bumper), aj_term);
    bumper->contrasts = aj_arena_array(arena, contrast_count(bumper), aj_estimate);
    bumper->is_kinked = aj_arena_array(arena, outputs, bool);
    return (!arena->failed || aj_fail_memory(error)) &&
           aj_jump_finder_open(&bumper->finder, check, centre, error);
}

void aj_bumper_close(aj_bumper *bumper) {
    aj_jump_finder_close(&bumper->finder);
    aj_arena_free(&bumper->arena);
}
