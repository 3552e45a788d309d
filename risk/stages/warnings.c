/* What a staged kernel and its results warn of. */
#include "risk/review/review.h"
#include "risk/stages/plan.h"

enum { FEWEST_BEYOND = 30, FEWEST_PER_FUNCTION = 5 * AJ_PATHS_PER_FUNCTION };

static bool has_message(const aj_warnings *warnings, const char *message) {
    for (size_t w = 0; w < warnings->list.count; w++)
        if (strcmp(warnings->list.items[w].message, message) == 0)
            return true;
    return false;
}

/* A warning about means that no output is named after concerns every output that reads one. */
static void map_outputs(const aj_stages *s, const aj_warning *from, const aj_ids *outputs,
                        size_t *to, size_t *count) {
    bool is_of_means = outputs && !outputs->count;
    for (size_t o = 0; is_of_means && o < s->tape->outputs.count; o++)
        if (s->noises[o] & AJ_FROM_LIVE_VALUE)
            to[(*count)++] = o;
    for (size_t i = 0; !is_of_means && i < from->output_count; i++)
        to[(*count)++] = outputs ? outputs->items[from->outputs[i]] : from->outputs[i];
}

bool aj_adopt_warning(const aj_stages *s, const aj_warning *warning, const aj_ids *outputs,
                      aj_warnings *into) {
    if (has_message(into, warning->message))
        return true;
    aj_warning own = {warning->kind, aj_arena_string(&into->arena, warning->message), warning->file,
                      .line = warning->line};
    size_t *inputs = aj_arena_array(&into->arena, warning->input_count, size_t);
    size_t *concerned = aj_arena_array(&into->arena, s->tape->outputs.count, size_t);
    if (into->arena.failed)
        return false;
    for (size_t i = 0; i < warning->input_count; i++)
        if (warning->inputs[i] < s->inputs)
            inputs[own.input_count++] = warning->inputs[i];
    map_outputs(s, warning, outputs, concerned, &own.output_count);
    own.inputs = inputs;
    own.outputs = concerned;
    return aj_push(&into->list, own);
}

bool aj_stages_review(aj_result *result, aj_error *error) {
    for (size_t p = 0; p < result->parts.count; p++) {
        aj_result_part part = result->parts.items[p];
        if (!aj_review_figures(part.result, error))
            return false;
        for (size_t w = 0; aj_result_warning(part.result, w); w++)
            if (!aj_adopt_warning(result->info.kernel->stages, aj_result_warning(part.result, w),
                                  part.outputs, &result->warnings))
                return aj_fail_memory(error);
    }
    result->info.warning_count = result->warnings.list.count;
    return true;
}

/* ---- Values that cannot be trusted ---- */

static bool has_thin_tail(const aj_trial *t, size_t value) {
    double p = t->windows[value].probability;
    return aj_value_node(t->stages, value)->op == AJ_OP_QUANTILE &&
           fmin(p, 1 - p) * (double)t->job.options.paths < FEWEST_BEYOND;
}

/* A rule that few paths are included in is one that few paths meet, so it is judged by them all. */
static bool has_thin_fit(const aj_trial *t, size_t value) {
    const aj_node *node = aj_value_node(t->stages, value);
    size_t paths = node->op == AJ_OP_FIT ? t->fits[value].included : t->training_paths;
    return aj_is_fit(node->op) && paths < FEWEST_PER_FUNCTION * aj_basis_size(node);
}

/* A shortfall has the same value and Greeks on either side. */
static bool is_near_break(const aj_trial *t, size_t value) {
    return t->windows[value].is_near_break && !has_thin_tail(t, value) &&
           !(aj_value_node(t->stages, value)->flags & AJ_SMOOTH);
}

/* Any multiple of a control is right. */
static bool ignores_own_draws(const aj_trial *t, size_t value) {
    aj_opcode op = aj_value_node(t->stages, value)->op;
    return t->job.options.draws && (op == AJ_OP_FIT || op == AJ_OP_LEAST);
}

static bool looks_ahead(const aj_trial *t, size_t value) { return t->stages->looks_ahead[value]; }

/* One warning, at the first value at fault, of the outputs that read any. */
static bool warn_where(const aj_trial *t, bool (*is_at_fault)(const aj_trial *, size_t),
                       const char *advice) {
    const aj_stages *s = t->stages;
    const aj_program *program = &s->tape->program;
    aj_concern concern = {.kind = "unreliable", .figures = "values and Greeks"};
    aj_marks *marks = NULL;
    for (size_t k = s->nodes.count; k--;) {
        if (!is_at_fault(t, k))
            continue;
        if (!marks && !(marks = calloc(program->nodes.count, sizeof *marks)))
            return false;
        marks[s->nodes.items[k]] = 1;
        concern.site = aj_value_node(s, k)->site;
    }
    if (marks)
        aj_spread_forwards(program, AJ_BY_VALUE, marks);
    for (size_t o = 0; marks && o < program->results.count; o++)
        if (marks[program->results.items[o]])
            aj_concern_add(&concern, o, AJ_NOT_FOUND);
    free(marks);
    return aj_result_warn(t->result, &concern, advice);
}

bool aj_warn_of_values(const aj_trial *t) {
    static const struct {
        bool (*is_at_fault)(const aj_trial *, size_t);
        const char *advice;
    } faults[] = {
        {has_thin_tail, AJ_UNTRUSTED ": fewer than 30 paths lie beyond the quantile. Run more"},
        {has_thin_fit, AJ_UNTRUSTED ": the fit has fewer than 100 training paths for each function "
                                    "of its basis. Ask for more training paths"},
        {is_near_break, AJ_UNTRUSTED ": the quantile is within its error of the edge of an atom or "
                                     "a gap, and may lie on either side. Run more paths"},
        {ignores_own_draws, "are wrong unless your draws are independent standard normals and "
                            "uniforms, since the fit is made on such draws and not on yours"},
        {looks_ahead,
         AJ_UNTRUSTED ": `now` reads the result of another exercise, which is not known yet. Write "
                      "`rest + exercise(now, later - rest, states)`"}};
    for (size_t i = 0; i < AJ_COUNT(faults); i++)
        if (!warn_where(t, faults[i].is_at_fault, faults[i].advice))
            return false;
    return true;
}
