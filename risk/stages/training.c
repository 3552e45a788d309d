/* The fits of one stage. Each may need the one before, as a Bermudan's do, so running the training
 * paths for each would be quadratic in the dates. They are run once, and kept as columns. */
#include "risk/run/rows.h"
#include "risk/stages/plan.h"

/* ---- Compiling ---- */

enum { AFTER_FIT = 1, NEEDED = 2 };

static bool is_trained(aj_opcode op) {
    return aj_has_trait(op, AJ_ACROSS) && op != AJ_OP_MEAN && op != AJ_OP_QUANTILE;
}

static bool is_random(const aj_node *node) { return node->flags & AJ_RANDOM; }

/* A value that is not the stage's own is known by now, and so is an input like any other. */
static const aj_program *program_for(const aj_stages *s, const aj_marks *marks, aj_id id) {
    return marks[id] & AFTER_FIT ? &s->tape->program : &s->plain->program;
}

static bool is_kept(const aj_stages *s, const aj_marks *marks, aj_id id) {
    return !(marks[id] & AFTER_FIT) && is_random(&s->plain->program.nodes.items[id]);
}

static void mark_needed(const aj_stages *s, aj_marks *marks) {
    for (aj_id id = (aj_id)s->tape->program.nodes.count; id--;) {
        const aj_program *program = program_for(s, marks, id);
        const aj_node *node = &program->nodes.items[id];
        for (size_t k = 0; marks[id] & NEEDED && !is_kept(s, marks, id) && k < node->count; k++)
            if (aj_depends(node, k, AJ_BY_VALUE))
                marks[aj_operands(program, node)[k]] |= NEEDED;
    }
}

static bool list_steps(const aj_stages *s, const bool *is_own, aj_marks *marks, aj_training *t) {
    for (size_t k = 0; k < s->nodes.count; k++)
        marks[s->nodes.items[k]] = is_own[k] && is_trained(aj_value_node(s, k)->op) ? AFTER_FIT : 0;
    aj_spread_forwards(&s->plain->program, AJ_BY_VALUE, marks);
    for (size_t k = 0; k < s->nodes.count; k++) {
        marks[s->nodes.items[k]] *= AFTER_FIT | NEEDED;
        t->has_live_fit |= is_own[k] && aj_value_node(s, k)->op == AJ_OP_FIT;
    }
    mark_needed(s, marks);
    for (aj_id id = 0; id < s->tape->program.nodes.count; id++) {
        bool is_fitted = marks[id] & AFTER_FIT && is_trained(s->tape->program.nodes.items[id].op);
        aj_ids *list = is_kept(s, marks, id) ? &t->kept : &t->steps;
        if (marks[id] & NEEDED && !(aj_push(list, id) && (!is_fitted || aj_push(&t->own, id))))
            return false;
    }
    return true;
}

bool aj_training_compile(const aj_staging *c, const bool *is_own, aj_training *training) {
    const aj_stages *s = c->stages;
    aj_marks *marks = calloc(s->tape->program.nodes.count, sizeof *marks);
    bool ok = (marks && list_steps(s, is_own, marks, training)) || aj_fail_memory(c->error);
    free(marks);
    if (!ok || !training->kept.count)
        return ok;
    aj_tape *tape = aj_stage_tape(s);
    for (size_t i = 0; tape && i < training->kept.count; i++) {
        char name[48];
        aj_format(name, sizeof name, "(argument %zu of a fit)", i);
        aj_output(tape, name, ((aj_value){tape, NAN, training->kept.items[i]}));
    }
    training->kernel = aj_compile_for_rows(c, tape);
    return training->kernel;
}

/* ---- Columns ---- */

typedef struct trainer {
    aj_trial *trial;
    const aj_training *training;
    size_t paths;
    double *values;   /* by node, for those that no draw goes into */
    double **columns; /* by node, for the others while they are needed */
    aj_id *last_readers;
    aj_column_queue *queue;
    AJ_VECTOR(double *) spare;
    aj_arena arena;
} trainer;

static bool new_column(trainer *t, aj_id id) {
    t->columns[id] = t->spare.count ? t->spare.items[--t->spare.count]
                                    : aj_arena_array(&t->arena, t->paths + AJ_COLUMN_BLOCK, double);
    return t->columns[id];
}

static aj_column column_of(const trainer *t, aj_id id) {
    return t->columns[id] ? (aj_column){t->columns[id], 1} : (aj_column){&t->values[id], 0};
}

static bool keep_rows(void *context, size_t thread, const aj_rows *rows) {
    (void)thread;
    const trainer *t = context;
    for (size_t c = 0; rows->first < t->paths && c < t->training->kept.count; c++)
        memcpy(t->columns[t->training->kept.items[c]] + rows->first, rows->columns[c],
               aj_smaller(rows->count, t->paths - rows->first) * sizeof(double));
    return true;
}

static bool simulate(trainer *t, aj_error *error) {
    const aj_ids *kept = &t->training->kept;
    if ((double)kept->count * (double)t->paths > AJ_MAX_TRAINING_NUMBERS)
        return aj_fail(error, AJ_INVALID,
                       "the fits need %zu numbers from each of %zu training paths, past the limit "
                       "of %d in all; ask for fewer training paths",
                       kept->count, t->paths, AJ_MAX_TRAINING_NUMBERS);
    for (size_t c = 0; c < kept->count; c++)
        if (!new_column(t, kept->items[c]))
            return aj_fail_memory(error);
    aj_job job = aj_training_job(t->trial);
    aj_error cause;
    if (!kept->count || aj_job_rows(t->training->kernel, &job, t->paths, keep_rows, t, &cause))
        return true;
    return cause.status == AJ_NOT_FINITE
               ? aj_fail(error, cause.status, "on the training paths, %s", cause.message)
               : aj_fail_as(error, &cause);
}

static void compute_one(const trainer *t, aj_id id) {
    aj_program_update(&t->trial->stages->plain->program, &(aj_ids){&id, 1, 1},
                      (aj_leaves){t->trial->inputs, NULL}, t->values);
}

static void compute_column(const trainer *t, const aj_program *program, aj_id id) {
    const aj_node *node = &program->nodes.items[id];
    const aj_id *operands = aj_operands(program, node);
    aj_column x[3];
    for (size_t k = 0; k < 3; k++)
        x[k] = column_of(t, aj_operand_or_last(program, node, k));
    if (aj_columns_queue(t->queue, node->op, x, t->columns[id]))
        return;
    aj_columns_flush(t->queue);
    for (size_t i = 0; i < t->paths; i++) {
        for (size_t k = 0; k < node->count; k++)
            if (t->columns[operands[k]])
                t->values[operands[k]] = t->columns[operands[k]][i];
        compute_one(t, id);
        t->columns[id][i] = t->values[id];
    }
}

/* ---- Fits ---- */

/* A path that a guard keeps from the op may hold NaN. */
static double least_of(aj_column x, size_t paths) {
    double least = INFINITY;
    for (size_t i = 0; i < paths; i++)
        least = x.values[i * x.stride] < least ? x.values[i * x.stride] : least;
    return least;
}

static bool fit_value(trainer *t, size_t value, double *found, aj_error *error) {
    const aj_stages *s = t->trial->stages;
    const aj_node *node = aj_value_node(s, value);
    aj_column columns[AJ_FIT_BASIS + AJ_MAX_BASIS] = {column_of(t, aj_value_operand(s, value, 0))};
    for (size_t k = 1; k < node->count; k++)
        columns[k] = column_of(t, aj_value_operand(s, value, k));
    aj_columns_flush(t->queue);
    if (node->op == AJ_OP_LEAST) {
        *found = least_of(columns[0], t->paths);
        return true;
    }
    aj_fit *fit = &t->trial->fits[value];
    aj_arena *arena = node->op == AJ_OP_FIT ? &t->trial->arena : &t->arena;
    bool ok = aj_fit_make(fit, columns, aj_basis_size(node), t->paths, found + 1, arena, error);
    *found = (double)fit->included;
    return ok;
}

static bool refuse_fit(const aj_stages *s, size_t value, aj_error *error) {
    aj_text site = {0};
    aj_site_describe(s->tape, aj_value_node(s, value)->site, &site);
    aj_error_set(error, AJ_NOT_FINITE, "%san argument is not finite on some training paths",
                 site.data ? site.data : "");
    aj_text_free(&site);
    return false;
}

static bool find_value(trainer *t, aj_id id, aj_error *error) {
    const aj_stages *s = t->trial->stages;
    const aj_run_options *options = &t->trial->job.options;
    size_t value = aj_value_of_node(s, id);
    double *found = &t->trial->inputs[s->inputs + value];
    bool is_known = aj_value_node(s, value)->op == AJ_OP_COEFFICIENT ||
                    (t->trial->keeps_frozen && !aj_value_is_live(s, value));
    if (!is_known && !aj_report_progress(options, 0, error))
        return false;
    return (is_known || fit_value(t, value, found, error)) &&
           (isfinite(*found) || refuse_fit(s, value, error));
}

/* ---- The steps in order ---- */

/* The fits have their operands only on the staged tape. */
static const aj_program *program_at(const trainer *t, size_t own, aj_id id) {
    const aj_stages *s = t->trial->stages;
    bool is_own = own < t->training->own.count && t->training->own.items[own] == id;
    return is_own ? &s->tape->program : &s->plain->program;
}

static void find_last_readers(trainer *t) {
    for (size_t step = 0, own = 0; step < t->training->steps.count; step++) {
        aj_id id = t->training->steps.items[step];
        const aj_program *program = program_at(t, own, id);
        const aj_node *node = &program->nodes.items[id];
        own += aj_has_trait(node->op, AJ_ACROSS);
        for (size_t k = 0; k < node->count; k++)
            t->last_readers[aj_operands(program, node)[k]] = id;
    }
}

static bool free_operands(trainer *t, const aj_program *program, aj_id id) {
    const aj_node *node = &program->nodes.items[id];
    for (size_t k = 0; k < node->count; k++) {
        aj_id operand = aj_operands(program, node)[k];
        if (!t->columns[operand] || t->last_readers[operand] != id)
            continue;
        if (!aj_push(&t->spare, t->columns[operand]))
            return false;
        t->columns[operand] = NULL;
    }
    return true;
}

static bool take_step(trainer *t, const aj_program *program, aj_id id, aj_error *error) {
    const aj_node *node = &program->nodes.items[id];
    if (aj_has_trait(node->op, AJ_ACROSS) && !find_value(t, id, error))
        return false;
    if (!is_random(node))
        compute_one(t, id);
    else if (new_column(t, id))
        compute_column(t, program, id);
    return (!t->arena.failed && free_operands(t, program, id)) || aj_fail_memory(error);
}

bool aj_train(aj_trial *trial, const aj_training *training, aj_error *error) {
    if (!training->steps.count || (trial->keeps_frozen && !training->has_live_fit))
        return true;
    size_t nodes = trial->stages->tape->program.nodes.count;
    trainer t = {trial, training, .paths = trial->training_paths};
    t.values = aj_arena_array(&t.arena, nodes, double);
    t.columns = aj_arena_array(&t.arena, nodes, double *);
    t.last_readers = aj_arena_array(&t.arena, nodes, aj_id);
    t.queue = aj_arena_array(&t.arena, 1, aj_column_queue);
    bool ok = (!t.arena.failed || aj_fail_memory(error)) && simulate(&t, error);
    if (ok) {
        t.queue->paths = t.paths;
        find_last_readers(&t);
    }
    for (size_t step = 0, own = 0; ok && step < training->steps.count; step++) {
        aj_id id = training->steps.items[step];
        const aj_program *program = program_at(&t, own, id);
        own += aj_has_trait(program->nodes.items[id].op, AJ_ACROSS);
        ok = take_step(&t, program, id, error);
    }
    free(t.spare.items);
    aj_arena_free(&t.arena);
    return ok;
}
