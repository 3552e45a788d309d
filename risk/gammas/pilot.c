#include "risk/gammas/pilot.h"

#include "risk/gammas/spans.h"
#include "risk/stages/plan.h"

enum { RATIO = 4, FEWEST_PATHS = 4096, MOST_PATHS = 1 << 18, FEWEST_CROSSINGS = 20 };

/* One short run, for the rows whose size is not 0. */
typedef struct trial {
    double *sizes;
    aj_sides sides;
    aj_estimate *slopes; /* each row's, from its `first` */
} trial;

typedef struct row_state {
    size_t first;             /* of its slopes in a trial */
    double start;             /* the size of level 0, the same for all rows of an input */
    double widest, narrowest; /* that this row tries */
    double least_bias;        /* so far, as a multiple of what is acceptable */
} row_state;

typedef struct pilot {
    aj_risk *risk;
    aj_gamma_group group;
    size_t point, slope_count;
    uint64_t paths;
    aj_spans *spans;
    row_state *states;
    trial wide, narrow, anchor;
    aj_slope_queue queue;
} pilot;

static double input_of(const pilot *p, size_t r) {
    size_t by = p->group.rows[r].by;
    return aj_input_level(p->risk->kernel->tape, by,
                          p->risk->values[p->point * p->risk->inputs + by]);
}

static bool is_by_date(const pilot *p, size_t r) {
    return aj_tape_input_is_date(p->risk->kernel->tape, p->group.rows[r].by);
}

/* Theta may jump at a date that is on a kink, and only the way forward counts. */
static bool must_go_forward(const pilot *p) {
    for (size_t r = 0; r < p->group.count; r++)
        if (is_by_date(p, r))
            return p->risk->results[p->point]->has_date_ties;
    return false;
}

/* ---- Sizes ---- */

/* A kink that the input barely moves has a huge span, and adds next to nothing to the gamma. */
static double widest_size(aj_spans spans, double input) {
    double ordinary = fmax(fabs(input), 1);
    if (!spans.longest)
        return ordinary / 8;
    return fmin(spans.longest, fmax(ordinary, 16 * spans.shortest)) / 2;
}

/* The two ends of a bump have different exercise rules, so their noise hardly cancels. */
static double widening_of(const pilot *p, size_t r) {
    const aj_stages *stages = p->risk->kernel->stages;
    return stages && stages->noises[p->group.rows[r].output] & AJ_FROM_EXERCISE ? 2 : 1;
}

static void set_ranges(const pilot *p) {
    const aj_gamma_row *rows = p->group.rows;
    for (size_t r = 0; r < p->group.count; r++) {
        row_state *state = &p->states[r];
        state->start = state->widest = widening_of(p, r) * widest_size(p->spans[r], input_of(p, r));
        state->narrowest = 1e-6 * fmin(state->widest, aj_input_scale(input_of(p, r)));
        state->least_bias = INFINITY;
        if (r && rows[r].by == rows[r - 1].by)
            state->start = fmax(state->start, state[-1].start);
    }
    for (size_t r = p->group.count - 1; r--;)
        if (rows[r].by == rows[r + 1].by)
            p->states[r].start = p->states[r + 1].start;
}

/* Sets the narrow trial's sizes. False once no row has any left to try. */
static bool set_level(const pilot *p, int level) {
    bool any_left = false;
    for (size_t r = 0; r < p->group.count; r++) {
        const row_state *state = &p->states[r];
        double size = state->start / pow(RATIO, level);
        bool is_left =
            p->group.rows[r].is_bumped && state->least_bias > 1 && size >= state->narrowest;
        p->narrow.sizes[r] = is_left && size <= 2 * state->widest ? size : 0;
        any_left |= is_left;
    }
    return any_left;
}

/* ---- Trials ---- */

static bool run_trial_on(pilot *p, const trial *t, aj_error *error) {
    memset(t->slopes, 0, p->slope_count * sizeof *t->slopes);
    aj_queue_bump(&p->queue, p->point);
    for (size_t r = 0; r < p->group.count; r++)
        if (t->sizes[r])
            aj_queue_row(&p->queue, &p->group.rows[r], p->point, t->sizes[r], t->sides,
                         t->slopes + p->states[r].first);
    return aj_phases_poll(&p->risk->phases, error) && aj_queue_run(&p->queue, p->paths, error);
}

/* Where every side leaves the domain, the sizes become 0. */
static bool run_trial(pilot *p, trial *t, aj_error *error) {
    bool is_forward = must_go_forward(p);
    aj_sides last = is_forward ? AJ_UP_ONLY : AJ_DOWN_ONLY;
    for (t->sides = is_forward ? AJ_UP_ONLY : AJ_BOTH_SIDES; t->sides <= last; t->sides++) {
        if (run_trial_on(p, t, error))
            return true;
        if (!aj_is_outside_domain(error))
            return false;
    }
    memset(t->sizes, 0, p->group.count * sizeof *t->sizes);
    return true;
}

/* A bump near or beyond the input's own size can step over smooth curvature, such as that of 1 /
 * input. The anchor is a small bump that sees it. */
static bool run_anchor(pilot *p, aj_error *error) {
    for (size_t r = 0; r < p->group.count; r++) {
        double input = fabs(input_of(p, r));
        bool is_needed = p->group.rows[r].is_bumped && RATIO * p->states[r].widest > input;
        p->anchor.sizes[r] = is_needed ? 1e-5 * fmin(aj_input_scale(input), p->states[r].start) : 0;
    }
    return run_trial(p, &p->anchor, error);
}

/* ---- Bias ---- */

/* How much of a slope over a bump of 1 may be only the rounding of its Greek. */
static double rounding_of(const pilot *p, size_t r, size_t n) {
    const aj_gamma_row *row = &p->group.rows[r];
    const aj_result *result = p->risk->results[p->point];
    size_t input = aj_row_input(p->risk, row, n);
    double greek = aj_result_greek_at(result, row->output, input).value;
    double value = aj_result_value_at(result, row->output).value;
    double size = fabs(greek) + fabs(value) / aj_scale_in_run(&result->info, input);
    return size * (p->risk->kernel->info.precision == AJ_FP32 ? 1e-6 : 1e-13);
}

typedef struct disagreement {
    double gap, ratio; /* the second is over what is acceptable, so above 1 the bump is too large */
} disagreement;

/* Between the nth slopes of two trials. The smaller bump may have met no kink, so its noise is also
 * foretold from the larger one's, up to all that the paths which cross can amount to. A central
 * bump's bias is a fifteenth of its gap from the bump before, and a one-sided bump's a third. */
static disagreement compare(const pilot *p, const trial *smaller, const trial *larger, size_t r,
                            size_t n) {
    aj_estimate a = smaller->slopes[p->states[r].first + n];
    aj_estimate b = larger->slopes[p->states[r].first + n];
    double growth = fmin(larger->sizes[r] / smaller->sizes[r], (double)p->paths / 25);
    double noise = fmax(a.error, b.error * sqrt(fmax(growth, RATIO)));
    double errors = smaller->sides == AJ_BOTH_SIDES ? 5 : 3;
    double acceptable =
        errors * fmax(noise, 0) + 1e-3 * fabs(a.value) + rounding_of(p, r, n) / smaller->sizes[r];
    double gap = fabs(a.value - b.value);
    return (disagreement){gap, gap > 0 ? gap / acceptable : 0};
}

static disagreement bias_of(const pilot *p, size_t r, size_t n) {
    disagreement worst = compare(p, &p->narrow, &p->wide, r, n);
    if (!p->anchor.sizes[r] || p->anchor.sizes[r] >= p->narrow.sizes[r])
        return worst;
    disagreement with_anchor = compare(p, &p->anchor, &p->narrow, r, n);
    return with_anchor.ratio > worst.ratio ? with_anchor : worst;
}

/* Takes the narrow bump if it is the least biased so far. Where none settles a gamma, as at a kink
 * that every path shares, its error and a warning will say so. */
static void judge_row(const pilot *p, size_t r, int level, aj_bump_choice *choice) {
    const aj_gamma_row *row = &p->group.rows[r];
    double worst = 0;
    for (size_t n = 0; n < row->count; n++)
        worst = fmax(worst, bias_of(p, r, n).ratio);
    if (choice->size && worst >= p->states[r].least_bias)
        return;
    p->states[r].least_bias = worst;
    *choice = (aj_bump_choice){p->narrow.sizes[r], p->narrow.sides, level, false};
    aj_estimate *gammas = aj_gammas_at(p->risk, p->point, row);
    for (size_t n = 0; n < row->count; n++) {
        disagreement bias = bias_of(p, r, n);
        gammas[n].error = bias.ratio > 1 ? bias.gap : 0;
    }
}

static bool descend(pilot *p, aj_bump_choice *choices, aj_error *error) {
    for (int level = 0; level < AJ_PILOT_LEVELS && set_level(p, level); level++) {
        if (!run_trial(p, &p->narrow, error))
            return false;
        for (size_t r = 0; r < p->group.count; r++)
            if (p->narrow.sizes[r] && p->wide.sizes[r])
                judge_row(p, r, level, &choices[r]);
        trial spare = p->wide;
        p->wide = p->narrow;
        p->narrow = spare;
    }
    return true;
}

/* The full run has less noise than the pilot, so the bump shrinks to keep bias in proportion. Noise
 * goes as (size * paths)^-1/2, and bias as size^2 or, one-sided, as size. */
static void scale_to_full_run(const pilot *p, size_t r, aj_bump_choice *choice) {
    double paths = (double)p->risk->run.paths;
    bool is_central = choice->sides == AJ_BOTH_SIDES;
    choice->size *= pow((double)p->paths / paths, is_central ? 0.2 : 1.0 / 3);
    double span = is_by_date(p, r) ? p->spans[r].shortest_at_kink : p->spans[r].shortest;
    double width = (is_central ? 2 : 1) * choice->size / span;
    bool few_cross = width > 0 && paths * width / sqrt(2 * M_PI) < FEWEST_CROSSINGS;
    choice->is_unreliable = choice->size && (few_cross || p->states[r].least_bias > 1);
}

/* ---- The whole ---- */

static trial new_trial(const pilot *p, aj_arena *arena) {
    return (trial){.sizes = aj_arena_array(arena, p->group.count, double),
                   .slopes = aj_arena_array(arena, p->slope_count, aj_estimate)};
}

static bool prepare(pilot *p, aj_arena *arena) {
    p->spans = aj_arena_array(arena, p->group.count, aj_spans);
    p->states = aj_arena_array(arena, p->group.count, row_state);
    for (size_t r = 0; p->states && r < p->group.count; r++) {
        const aj_gamma_row *row = &p->group.rows[r];
        p->states[r].first = p->slope_count;
        p->slope_count += row->count;
        for (size_t n = 0; row->is_bumped && n < row->count; n++)
            aj_gammas_at(p->risk, p->point, row)[n] = (aj_estimate){NAN, NAN};
    }
    p->wide = new_trial(p, arena);
    p->narrow = new_trial(p, arena);
    p->anchor = new_trial(p, arena);
    if (arena->failed || !aj_measure_spans(p->risk, p->group, p->point, p->spans))
        return false;
    set_ranges(p);
    return true;
}

bool aj_choose_bumps(aj_risk *risk, aj_gamma_group group, size_t point, aj_bump_choice *choices,
                     aj_error *error) {
    uint64_t share = aj_smaller(risk->run.paths / 16, MOST_PATHS);
    aj_arena arena = {0};
    pilot p = {.risk = risk,
               .group = group,
               .point = point,
               .paths = aj_smaller(aj_larger(share, FEWEST_PATHS), risk->run.paths),
               .queue.risk = risk};
    memset(choices, 0, group.count * sizeof *choices);
    bool ok = (prepare(&p, &arena) || aj_fail_memory(error)) && run_anchor(&p, error) &&
              descend(&p, choices, error);
    for (size_t r = 0; ok && r < group.count; r++)
        scale_to_full_run(&p, r, &choices[r]);
    aj_queue_free(&p.queue);
    aj_arena_free(&arena);
    return ok;
}
