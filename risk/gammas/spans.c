#include "risk/gammas/spans.h"

#include "risk/stages/plan.h"

enum { PATHS = 16, SETTLING_PATHS = 4096 };

/* The sums for one kink's condition. */
typedef struct kink {
    aj_id node, left, right; /* the condition is left less right, which may be AJ_NONE */
    double mean, spread;     /* over the paths */
    double shifts;           /* the sum of the squares of its changes as the inputs are nudged */
    double mean_shift, covariance; /* of those changes, and of them with the condition, as a sum */
} kink;

typedef struct gauge {
    const aj_tape *tape;
    const aj_program *of_path; /* the tape's, or the plain tape's, whose inputs these then are */
    AJ_VECTOR(kink) kinks;
    double *inputs, *nudged_inputs, *draws, *values, *nudged_values;
    aj_spans *spans; /* by node, in nudges */
} gauge;

static double nudge_of(double input) { return 1e-7 * fmax(fabs(input), 1); }

static bool list_kinks(gauge *g, const uint8_t *signs) {
    const aj_program *program = &g->tape->program;
    for (aj_id i = 0; i < program->nodes.count; i++) {
        const aj_node *node = &program->nodes.items[i];
        aj_condition condition = aj_kink_of(program, signs, node);
        if (!condition.count)
            continue;
        kink found = {i, condition.deciding[0], .right = AJ_NONE};
        if (node->op == AJ_OP_FIND)
            found.left = condition.deciding[1];
        else if (condition.count == 2)
            found.right = condition.deciding[1];
        if (!aj_push(&g->kinks, found))
            return false;
    }
    return true;
}

static double condition_of(const kink *k, const double *values) {
    return values[k->left] - (k->right == AJ_NONE ? 0 : values[k->right]);
}

static void add_path(gauge *g, size_t path) {
    aj_stream stream = {.count = g->tape->draws.count, .kinds = g->tape->draws.items};
    aj_stream_sample(&stream, 0, path, g->draws);
    aj_program_evaluate(g->of_path, (aj_leaves){g->inputs, g->draws}, g->values);
    aj_program_evaluate(g->of_path, (aj_leaves){g->nudged_inputs, g->draws}, g->nudged_values);
    for (size_t n = 0; n < g->kinks.count; n++) {
        kink *k = &g->kinks.items[n];
        double value = condition_of(k, g->values), gap = value - k->mean;
        double shift = condition_of(k, g->nudged_values) - value;
        k->mean += gap / (double)(path + 1);
        k->spread += gap * (value - k->mean);
        shift = isfinite(shift) ? shift : 0;
        k->shifts += shift * shift;
        k->mean_shift += (shift - k->mean_shift) / (double)(path + 1);
        k->covariance += gap * (shift - k->mean_shift);
    }
}

/* What `shifts` would be if every path were on the kink, from a line through them by condition. */
static double shifts_at_kink(const kink *k) {
    double slope = k->covariance / k->spread, at_zero = k->mean_shift - slope * k->mean;
    double about_line = k->shifts - PATHS * k->mean_shift * k->mean_shift - slope * k->covariance;
    return PATHS * at_zero * at_zero + fmax(about_line, 0);
}

static void spread_spans(const gauge *g) {
    const aj_program *program = &g->tape->program;
    for (size_t i = 0; i < program->nodes.count; i++)
        g->spans[i] = (aj_spans){INFINITY, 0, INFINITY};
    for (size_t n = 0; n < g->kinks.count; n++) {
        const kink *k = &g->kinks.items[n];
        double span = sqrt(k->spread / k->shifts);
        if (isfinite(span) && span > 0)
            g->spans[k->node] = (aj_spans){span, span, sqrt(k->spread / shifts_at_kink(k))};
    }
    for (size_t i = 0; i < program->nodes.count; i++) {
        const aj_node *node = &program->nodes.items[i];
        for (size_t k = 0; k < node->count; k++) {
            aj_spans above = g->spans[aj_operands(program, node)[k]];
            g->spans[i].shortest = fmin(g->spans[i].shortest, above.shortest);
            g->spans[i].longest = fmax(g->spans[i].longest, above.longest);
            g->spans[i].shortest_at_kink =
                fmin(g->spans[i].shortest_at_kink, above.shortest_at_kink);
        }
    }
}

/* The group's inputs are nudged together, since each output depends on only one of them. */
static void nudge_inputs(gauge *g, aj_gamma_group group) {
    for (size_t r = 0; r < group.count; r++) {
        size_t by = group.rows[r].by;
        g->nudged_inputs[by] = g->inputs[by] + nudge_of(g->inputs[by]);
    }
}

/* A kink may move only as a mean or a regression does, so both sets of inputs are settled, on a few
 * paths. Where those are too few, the values stay 0 and the pilot starts from a cruder size. */
static bool settle_inputs(gauge *g, const aj_risk *risk) {
    const aj_stages *stages = risk->kernel->stages;
    aj_job job = {.options = risk->run};
    job.options.paths = aj_smaller(job.options.paths, SETTLING_PATHS);
    job.options.training_paths = 0;
    job.options.progress = NULL;
    aj_trial centre = {0}, nudged = {0};
    aj_error error = {0};
    bool ok = aj_trial_open(&centre, stages, &job, g->inputs, &error) &&
              aj_trial_open(&nudged, stages, &job, g->nudged_inputs, &error) &&
              aj_settle(&centre, &error);
    if (ok)
        aj_trial_freeze(&nudged, &centre);
    if (ok && aj_settle(&nudged, &error)) {
        memcpy(g->inputs, centre.inputs, stages->plain->inputs.count * sizeof(double));
        memcpy(g->nudged_inputs, nudged.inputs, stages->plain->inputs.count * sizeof(double));
    }
    aj_trial_close(&centre);
    aj_trial_close(&nudged);
    return error.status != AJ_NO_MEMORY;
}

static void measure(gauge *g, aj_gamma_group group, aj_spans *spans) {
    for (size_t path = 0; path < PATHS; path++)
        add_path(g, path);
    spread_spans(g);
    for (size_t r = 0; r < group.count; r++) {
        aj_spans found = g->spans[g->tape->program.results.items[group.rows[r].output]];
        double nudge = nudge_of(g->inputs[group.rows[r].by]);
        spans[r] = (aj_spans){found.shortest * nudge, found.longest * nudge,
                              found.shortest_at_kink * nudge};
    }
}

bool aj_measure_spans(const aj_risk *risk, aj_gamma_group group, size_t point, aj_spans *spans) {
    const aj_tape *tape = risk->kernel->tape;
    const aj_tape *of_path = risk->kernel->stages ? risk->kernel->stages->plain : tape;
    size_t nodes = tape->program.nodes.count;
    aj_arena arena = {0};
    gauge g = {.tape = tape,
               .of_path = &of_path->program,
               .inputs = aj_arena_array(&arena, of_path->inputs.count, double),
               .nudged_inputs = aj_arena_array(&arena, of_path->inputs.count, double),
               .draws = aj_arena_array(&arena, tape->draws.count, double),
               .values = aj_arena_array(&arena, nodes, double),
               .nudged_values = aj_arena_array(&arena, nodes, double),
               .spans = aj_arena_array(&arena, nodes, aj_spans)};
    bool ok = !arena.failed && list_kinks(&g, risk->signs);
    for (size_t i = 0; ok && i < risk->inputs; i++)
        g.inputs[i] = g.nudged_inputs[i] = risk->values[point * risk->inputs + i];
    if (ok)
        nudge_inputs(&g, group);
    ok = ok && (!risk->kernel->stages || settle_inputs(&g, risk));
    if (ok)
        measure(&g, group, spans);
    free(g.kinks.items);
    aj_arena_free(&arena);
    return ok;
}
