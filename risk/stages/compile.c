#include "risk/stages/plan.h"

/* ---- Tapes ---- */

/* Warnings show the name, and its number keeps it apart from the rest. */
static bool make_input(aj_tape *tape, aj_node *node) {
    aj_id op = tape->sites.items[node->site].op;
    char name[128];
    size_t input = tape->inputs.count;
    aj_format(name, sizeof name, "(%.40s on line %d, #%zu)",
              op == AJ_NONE ? aj_primitives[node->op].name : tape->strings.items[op],
              aj_site_located(tape, node->site)->line, input);
    *node = (aj_node){AJ_OP_INPUT, AJ_PARAMETRIC, .immediate = (aj_id)input, .site = node->site};
    return aj_names_add(&tape->inputs, name) == input && aj_push(&tape->input_values, 0);
}

aj_tape *aj_plain_tape(const aj_tape *staged) {
    aj_tape *plain = aj_tape_copy(staged);
    bool ok = plain;
    for (size_t i = 0; ok && i < plain->program.nodes.count; i++) {
        aj_node *node = &plain->program.nodes.items[i];
        ok = !aj_has_trait(node->op, AJ_ACROSS) || make_input(plain, node);
    }
    if (!ok) {
        aj_tape_free(plain);
        return NULL;
    }
    plain->is_staged = false;
    plain->notes.count = 0; /* the staged kernel has those warnings */
    return plain;
}

/* A requirement may read a value that is not found yet. The plain kernel checks them all. */
aj_tape *aj_stage_tape(const aj_stages *s) {
    aj_tape *tape = aj_tape_copy(s->plain);
    if (!tape)
        return NULL;
    aj_names_free(&tape->outputs);
    tape->outputs = (aj_names){0};
    tape->program.results.count = tape->arrays[AJ_OUTPUT_ARRAYS].count = 0;
    for (size_t i = 0; i < tape->program.nodes.count; i++) {
        aj_node *node = &tape->program.nodes.items[i];
        if (node->op == AJ_OP_REQUIRE)
            *node = (aj_node){AJ_OP_STOP, node->flags | AJ_IN_RULE, 1, node->first, 0, node->site};
    }
    return tape;
}

/* ---- Kernels ---- */

static aj_kernel *compile(const aj_staging *c, const aj_backend *backend, aj_tape *tape,
                          aj_compile_options options, const bool *wanted) {
    const aj_stages *s = c->stages;
    const char **names = calloc(s->inputs + s->nodes.count, sizeof *names);
    options.greeks = names;
    options.greek_count = 0;
    for (size_t i = 0; names && tape && wanted && i < s->inputs + s->nodes.count; i++)
        if (i < s->inputs ? c->whole->wanted[i] : wanted[i - s->inputs])
            names[options.greek_count++] = tape->inputs.items[i];
    aj_kernel *kernel = NULL;
    if (names && tape)
        kernel = aj_compile_on(backend, tape, &options, c->error);
    else
        (void)aj_fail_memory(c->error);
    free(names);
    aj_tape_free(tape);
    return kernel;
}

aj_kernel *aj_compile_for_means(const aj_staging *c, aj_tape *tape, const bool *wanted) {
    return compile(c, c->backend, tape, c->whole->options, wanted);
}

/* A GPU that was asked for fp32 may have no fp64. */
static aj_kernel *compile_in_fp64(const aj_staging *c, aj_tape *tape, const bool *wanted) {
    aj_compile_options options = c->whole->options;
    bool serves = c->backend && (!c->backend->is_gpu || options.precision == AJ_FP64);
    options.precision = AJ_FP64;
    return compile(c, serves ? c->backend : aj_backend_named("bytecode", NULL), tape, options,
                   wanted);
}

/* Fits and quantiles are worked out in fp64, so their paths run in it too. */
aj_kernel *aj_compile_for_rows(const aj_staging *c, aj_tape *tape) {
    return compile_in_fp64(c, tape, NULL);
}

aj_kernel *aj_compile_for_windows(const aj_staging *c, aj_tape *tape, const bool *wanted) {
    return c->whole->options.precision == AJ_FP32 ? compile_in_fp64(c, tape, wanted)
                                                  : aj_compile_for_means(c, tape, wanted);
}

/* ---- Stages ---- */

static bool compile_reduction(const aj_staging *c, const bool *is_own, aj_opcode op,
                              aj_reduction *r) {
    const aj_stages *s = c->stages;
    for (aj_id k = 0; k < s->nodes.count; k++)
        if (is_own[k] && aj_value_node(s, k)->op == op && !aj_push(&r->values, k))
            return aj_fail_memory(c->error);
    if (!r->values.count)
        return true;
    aj_tape *tape = aj_stage_tape(s);
    for (size_t i = 0; tape && i < r->values.count; i++) {
        size_t k = r->values.items[i];
        aj_value operand = {tape, NAN, aj_value_operand(s, k, 0)};
        /* Arithmetic that is compared is never fused, so it rounds as it does in the sweep. */
        if (op == AJ_OP_QUANTILE)
            operand = aj_min(operand, INFINITY);
        aj_output(tape, tape->inputs.items[s->inputs + k], operand);
    }
    r->kernel =
        op == AJ_OP_MEAN ? aj_compile_for_means(c, tape, NULL) : aj_compile_for_rows(c, tape);
    return r->kernel;
}

/* A node's stage is the most means and quantiles on any one chain above it. Gives the last. */
static aj_id number_stages(const aj_program *program, aj_id *stage_of) {
    aj_id last = 0;
    for (size_t i = 0; i < program->nodes.count; i++) {
        const aj_node *node = &program->nodes.items[i];
        for (size_t k = 0; k < node->count; k++)
            stage_of[i] = (aj_id)aj_larger(stage_of[i], stage_of[aj_operands(program, node)[k]]);
        stage_of[i] += node->op == AJ_OP_MEAN || node->op == AJ_OP_QUANTILE;
        last = (aj_id)aj_larger(last, stage_of[i]);
    }
    return last;
}

static bool compile_stages(const aj_staging *c, aj_arena *scratch) {
    aj_stages *s = c->stages;
    aj_id *stage_of = aj_arena_array(scratch, s->tape->program.nodes.count, aj_id);
    bool *is_own = aj_arena_array(scratch, s->nodes.count, bool);
    if (scratch->failed)
        return aj_fail_memory(c->error);
    aj_id last = number_stages(&s->tape->program, stage_of);
    if (last > AJ_MAX_STAGES)
        return aj_fail(c->error, AJ_INVALID,
                       "means and quantiles are nested %u deep, past the limit of %d", last,
                       AJ_MAX_STAGES);
    for (aj_id number = 0; number <= last; number++) {
        for (size_t k = 0; k < s->nodes.count; k++)
            is_own[k] = stage_of[s->nodes.items[k]] == number;
        if (!aj_push(&s->stages, (aj_stage){0}))
            return aj_fail_memory(c->error);
        aj_stage *stage = &s->stages.items[number];
        if (!compile_reduction(c, is_own, AJ_OP_MEAN, &stage->means) ||
            !compile_reduction(c, is_own, AJ_OP_QUANTILE, &stage->quantiles) ||
            !aj_training_compile(c, is_own, &stage->training))
            return false;
    }
    return true;
}

/* ---- The whole ---- */

/* Its Greeks by the tape's own inputs, and its warnings. */
static bool adopt_kernel(aj_kernel *whole, const aj_kernel *part, const aj_ids *outputs) {
    const aj_stages *s = whole->stages;
    for (size_t g = 0; g < part->figures.greeks.count; g++) {
        aj_pair pair = part->figures.greeks.items[g];
        pair.result = outputs ? outputs->items[pair.result] : pair.result;
        if (pair.input < s->inputs && !aj_push(&whole->figures.greeks, pair))
            return false;
    }
    for (size_t w = 0; aj_kernel_warning(part, w); w++)
        if (!aj_adopt_warning(s, aj_kernel_warning(part, w), outputs, &whole->warnings))
            return false;
    return true;
}

static void sort_uniquely(aj_pairs *pairs) {
    size_t count = 0;
    if (pairs->count)
        qsort(pairs->items, pairs->count, sizeof *pairs->items, aj_pair_order);
    for (size_t i = 0; i < pairs->count; i++)
        if (!count || aj_pair_order(&pairs->items[count - 1], &pairs->items[i]))
            pairs->items[count++] = pairs->items[i];
    pairs->count = count;
}

/* Where every output is a value across paths, the plain kernel has no code to speak of. */
static const aj_kernel *busiest_kernel(const aj_stages *s) {
    const aj_kernel *found = s->kernel;
    for (size_t i = 0; !found->code && i < s->sweeps.count; i++)
        found = s->sweeps.items[i].kernel;
    for (size_t i = 0; !found->code && i < s->stages.count; i++)
        found = s->stages.items[i].means.kernel ? s->stages.items[i].means.kernel : found;
    return found;
}

/* With no noise of their own, the figures are the plain kernel's own. */
static bool describe_whole(aj_kernel *whole) {
    const aj_stages *s = whole->stages;
    const aj_kernel *plain = s->kernel, *busiest = busiest_kernel(s);
    bool ok = adopt_kernel(whole, plain, NULL);
    for (size_t i = 0; ok && i < s->sweeps.count; i++)
        ok = adopt_kernel(whole, s->sweeps.items[i].kernel, &s->sweeps.items[i].outputs);
    sort_uniquely(&whole->figures.greeks);
    whole->plan = (aj_plan){.inputs = s->inputs, .outputs = plain->plan.outputs};
    whole->figures.outputs = plain->plan.outputs;
    whole->figures.count =
        s->noise ? aj_figure_of_meetings(&whole->figures, 0) : plain->figures.count;
    whole->backend = plain->backend;
    whole->build.precision = whole->info.precision = plain->info.precision;
    whole->info.backend = busiest->info.backend;
    whole->info.device = busiest->info.device;
    whole->info.compiler = busiest->info.compiler;
    whole->info.passed_over = busiest->info.passed_over;
    whole->info.warning_count = whole->warnings.list.count;
    return ok;
}

bool aj_stages_compile(aj_kernel *kernel, const aj_backend *backend, aj_error *error) {
    aj_stages *s = kernel->stages = calloc(1, sizeof *s);
    if (!s)
        return aj_fail_memory(error);
    s->tape = kernel->tape;
    s->inputs = kernel->tape->inputs.count;
    s->plain = aj_plain_tape(kernel->tape);
    aj_staging c = {s, kernel, backend, error};
    aj_arena scratch = {0};
    bool ok = ((s->plain && aj_stages_survey(s, kernel, &scratch)) || aj_fail_memory(error)) &&
              compile_stages(&c, &scratch) && aj_sweeps_compile(&c) &&
              (s->kernel = aj_compile_for_means(&c, aj_tape_copy(s->plain), s->is_active)) &&
              (describe_whole(kernel) || aj_fail_memory(error));
    aj_arena_free(&scratch);
    return ok;
}

static void free_stage(aj_stage *stage) {
    aj_kernel_free(stage->means.kernel);
    aj_kernel_free(stage->quantiles.kernel);
    aj_kernel_free(stage->training.kernel);
    free(stage->means.values.items);
    free(stage->quantiles.values.items);
    free(stage->training.kept.items);
    free(stage->training.steps.items);
    free(stage->training.own.items);
}

void aj_stages_free(aj_stages *s) {
    if (!s)
        return;
    for (size_t i = 0; i < s->stages.count; i++)
        free_stage(&s->stages.items[i]);
    for (size_t i = 0; i < s->sweeps.count; i++) {
        aj_kernel_free(s->sweeps.items[i].kernel);
        free(s->sweeps.items[i].outputs.items);
        free(s->sweeps.items[i].links.items);
    }
    aj_kernel_free(s->kernel);
    aj_tape_free(s->plain);
    free(s->nodes.items);
    free(s->stages.items);
    free(s->links.items);
    free(s->sweeps.items);
    aj_arena_free(&s->arena);
    free(s);
}

const aj_kernel *aj_stages_plain(const aj_kernel *kernel) { return kernel->stages->kernel; }
