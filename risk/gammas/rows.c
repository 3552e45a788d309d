#include "risk/gammas/gammas.h"

#include "engine/tape/conditions.h"
#include "engine/tape/signs.h"
#include "risk/gammas/pattern.h"

enum { AT_ONCE = 64 }; /* inputs, a mark for each */

typedef struct lister {
    aj_risk *risk;
    size_t *greek_starts; /* by output, and one more: where its Greeks start among the kernel's */
    bool *is_opaque;      /* by output: its Greeks have terms that no one path shows */
    aj_id *input_nodes;
    aj_reach reach; /* of the inputs in hand; other nodes have no marks */
    aj_marks *by_input, *moves, *kinked, *meets;
} lister;

static void study_outputs(const lister *l) {
    const aj_kernel *kernel = l->risk->kernel;
    for (size_t g = 0; g < kernel->figures.greeks.count; g++)
        l->greek_starts[kernel->figures.greeks.items[g].result + 1]++;
    for (size_t o = 0; o < l->risk->outputs; o++)
        l->greek_starts[o + 1] += l->greek_starts[o];
    for (size_t n = 0; n < kernel->jumps.outputs.count; n++)
        l->is_opaque[kernel->jumps.outputs.items[n]] = true;
    if (kernel->stages)
        memset(l->is_opaque, true, l->risk->outputs * sizeof *l->is_opaque);
}

static bool study_nodes(lister *l, aj_arena *arena) {
    const aj_program *program = &l->risk->kernel->tape->program;
    aj_marks *is_read = aj_arena_array(arena, program->nodes.count, aj_marks);
    if (!is_read)
        return false;
    for (size_t o = 0; o < program->results.count; o++)
        is_read[program->results.items[o]] |= l->greek_starts[o] < l->greek_starts[o + 1];
    aj_spread_backwards(program, AJ_BY_ANY_OPERAND, is_read);
    for (aj_id id = 0; id < program->nodes.count; id++)
        if (program->nodes.items[id].op == AJ_OP_INPUT)
            l->input_nodes[program->nodes.items[id].immediate] = id;
    return aj_reach_open(&l->reach, program, is_read, arena);
}

static void trace(lister *l, const size_t *inputs, size_t count) {
    aj_reach *reach = &l->reach;
    for (size_t n = 0; n < reach->count; n++)
        l->moves[reach->nodes[n]] = l->meets[reach->nodes[n]] = 0;
    aj_id sources[AT_ONCE];
    for (size_t n = 0; n < count; n++) {
        l->by_input[inputs[n]] = (aj_marks)1 << n;
        sources[n] = l->input_nodes[inputs[n]];
    }
    aj_reach_from(reach, sources, count);
    for (size_t n = 0; n < reach->count; n++)
        aj_trace_kinks(reach->program, l->risk->signs, l->by_input, reach->nodes[n], l->moves,
                       l->kinked);
    aj_trace_meetings(reach, l->moves, l->meets);
    for (size_t n = 0; n < count; n++)
        l->by_input[inputs[n]] = 0;
}

/* Arcs give an estimate even where the true gamma is 0, so such an output keeps them all. */
static bool note_zeros(const lister *l, const aj_gamma_row *row, aj_marks mark) {
    aj_risk *risk = l->risk;
    bool has_any = false;
    for (size_t n = 0; n < row->count; n++) {
        aj_marks meets = l->meets[l->input_nodes[aj_row_input(risk, row, n)]];
        bool is_zero = !(meets & mark) && !l->is_opaque[row->output];
        has_any |= !is_zero;
        if (!aj_push(&risk->zero_gammas, is_zero))
            return false;
    }
    return !has_any || aj_push(&risk->sparse_rows, (aj_pair){(aj_id)row->output, (aj_id)row->by});
}

/* The nested method differentiates along each path, so it would miss a kink's or a jump's term,
 * and all that goes through a stage. */
static bool add_row(const lister *l, size_t by, aj_marks mark, size_t output) {
    aj_risk *risk = l->risk;
    bool is_kinked = l->kinked[risk->kernel->tape->program.results.items[output]] & mark;
    aj_gamma_row row = {.by = by,
                        .output = output,
                        .first = risk->gammas_per_point,
                        .first_greek = l->greek_starts[output],
                        .count = l->greek_starts[output + 1] - l->greek_starts[output],
                        .is_bumped = is_kinked || l->is_opaque[output]};
    risk->gammas_per_point += row.count;
    return !row.count || (aj_push(&risk->rows, row) && note_zeros(l, &row, mark));
}

static int by_input_then_output(const void *left, const void *right) {
    const aj_gamma_row *a = left, *b = right;
    if (a->by != b->by)
        return a->by > b->by ? 1 : -1;
    return (a->output > b->output) - (a->output < b->output);
}

static bool add_rows(const lister *l, const size_t *inputs) {
    const aj_ids *results = &l->risk->kernel->tape->program.results;
    for (size_t o = 0; o < results->count; o++)
        for (aj_marks left = l->moves[results->items[o]]; left; left &= left - 1) {
            int n = __builtin_ctzll(left);
            if (!add_row(l, inputs[n], (aj_marks)1 << n, o))
                return false;
        }
    return true;
}

bool aj_list_gamma_rows(aj_risk *risk, size_t most, aj_error *error) {
    size_t count = risk->info.gamma_count, nodes = risk->kernel->tape->program.nodes.count;
    if (!count)
        return true;
    aj_arena scratch = {0};
    lister l = {.risk = risk,
                .greek_starts = aj_arena_array(&scratch, risk->outputs + 1, size_t),
                .is_opaque = aj_arena_array(&scratch, risk->outputs, bool),
                .input_nodes = aj_arena_array(&scratch, risk->inputs, aj_id),
                .by_input = aj_arena_array(&scratch, risk->inputs, aj_marks),
                .moves = aj_arena_array(&scratch, nodes, aj_marks),
                .kinked = aj_arena_array(&scratch, nodes, aj_marks),
                .meets = aj_arena_array(&scratch, nodes, aj_marks)};
    risk->signs = aj_find_signs(risk->kernel->tape, risk->values, risk->points);
    bool ok = risk->signs && !scratch.failed;
    if (ok)
        study_outputs(&l);
    ok = ok && study_nodes(&l, &scratch);
    for (size_t g = 0; ok && g < count && risk->gammas_per_point <= most; g += AT_ONCE) {
        trace(&l, risk->info.gammas + g, aj_smaller(AT_ONCE, count - g));
        ok = add_rows(&l, risk->info.gammas + g);
    }
    aj_arena_free(&scratch);
    if (risk->rows.count)
        qsort(risk->rows.items, risk->rows.count, sizeof(aj_gamma_row), by_input_then_output);
    if (risk->sparse_rows.count)
        qsort(risk->sparse_rows.items, risk->sparse_rows.count, sizeof(aj_pair), aj_pair_order);
    return ok || aj_fail_memory(error);
}

const aj_gamma_row *aj_find_gamma_row(const aj_risk *risk, size_t output, size_t by) {
    aj_gamma_row key = {.by = by, .output = output};
    if (!risk->rows.count)
        return NULL;
    return bsearch(&key, risk->rows.items, risk->rows.count, sizeof key, by_input_then_output);
}

/* ---- Groups ---- */

/* The longest group from row `first` that holds all the rows of each of its inputs. `taken_by` has,
 * for each output, the last group that took it. */
static aj_gamma_group group_from(const aj_risk *risk, size_t first, const aj_gamma_row **taken_by) {
    aj_gamma_group group = {risk->rows.items + first, 0};
    size_t left = risk->rows.count - first;
    for (size_t r = 0; r < left && taken_by[group.rows[r].output] != group.rows; r++) {
        taken_by[group.rows[r].output] = group.rows;
        if (r + 1 == left || group.rows[r + 1].by != group.rows[r].by)
            group.count = r + 1;
    }
    return group;
}

static bool run_group(aj_risk *risk, aj_gamma_group group, aj_error *error) {
    size_t bumped = 0;
    for (size_t r = 0; r < group.count; r++)
        bumped += group.rows[r].is_bumped;
    return (bumped == 0 || aj_gammas_bumped(risk, group, error)) &&
           (bumped == group.count || aj_gammas_nested(risk, group, error));
}

bool aj_run_gammas(aj_risk *risk, double done, aj_error *error) {
    const aj_gamma_row **taken_by =
        aj_arena_array(&risk->arena, risk->outputs, const aj_gamma_row *);
    if (!taken_by)
        return aj_fail_memory(error);
    for (size_t first = 0; first < risk->rows.count;) {
        aj_gamma_group group = group_from(risk, first, taken_by);
        first += group.count;
        double progress = done + (1 - done) * (double)first / (double)risk->rows.count;
        if (!aj_phases_next(&risk->phases, progress, error) || !run_group(risk, group, error))
            return false;
    }
    return true;
}
