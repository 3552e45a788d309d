/* Carrying Greeks back through the live values.
 *
 * Each such value solves an equation in a mean over paths, so its derivative is the mean derivative
 * of some function of a path:
 *
 *     a mean of x       x
 *     a quantile of x   x clamped to a window around it, over the share of paths in that window
 *     a fit of y on X   inverse(X'X) X' (y - X b), with b held still
 *
 * A sweep is a kernel with an output for each of the tape's: the sum of those functions, each
 * weighted by that output's adjoint. The weights are more inputs. Its ordinary Greeks, jump terms
 * included, are then the output's Greeks through those values, at the cost of one reverse sweep. */
#include "risk/stages/plan.h"

static bool is_head(aj_opcode op) {
    return op == AJ_OP_MEAN || op == AJ_OP_QUANTILE || op == AJ_OP_FIT;
}

static size_t coefficients_of(const aj_stages *s, size_t value) {
    const aj_node *node = aj_value_node(s, value);
    return node->op == AJ_OP_FIT ? aj_basis_size(node) : 0;
}

/* ---- Which outputs need which values ---- */

/* The most live values on a chain from a wanted input to each node, plus 1; or 0 with no chain. */
static aj_id find_depths(const aj_staging *c, aj_id *depths) {
    const aj_program *program = &c->stages->tape->program;
    aj_id deepest = 0;
    for (size_t i = 0; i < program->nodes.count; i++) {
        const aj_node *node = &program->nodes.items[i];
        depths[i] = node->op == AJ_OP_INPUT && c->whole->wanted[node->immediate];
        for (size_t k = 0; k < node->count; k++)
            if (aj_depends(node, k, AJ_BY_SLOPE_OR_CONDITION))
                depths[i] = (aj_id)aj_larger(depths[i], depths[aj_operands(program, node)[k]]);
        depths[i] += depths[i] && is_head(node->op);
        deepest = (aj_id)aj_larger(deepest, depths[i]);
    }
    return deepest;
}

/* For up to 64 outputs from `first`. */
static bool link_outputs(aj_stages *s, size_t first, aj_marks *marks) {
    const aj_program *program = &s->tape->program;
    size_t count = aj_smaller(program->results.count - first, 64);
    memset(marks, 0, program->nodes.count * sizeof *marks);
    for (size_t bit = 0; bit < count; bit++)
        marks[program->results.items[first + bit]] |= (aj_marks)1 << bit;
    aj_spread_backwards(program, AJ_BY_SLOPE_OR_CONDITION, marks);
    for (size_t bit = 0; bit < count; bit++)
        for (aj_id k = 0; k < s->nodes.count; k++) {
            if (!(marks[s->nodes.items[k]] >> bit & 1) || !s->is_active[k] ||
                !is_head(aj_value_node(s, k)->op))
                continue;
            if (!aj_push(&s->links, (aj_link){{(aj_id)(first + bit), k}, s->adjoints}))
                return false;
            s->adjoints += 1 + coefficients_of(s, k);
        }
    return true;
}

/* ---- A sweep's tape ---- */

static aj_value node_on(aj_tape *tape, aj_id node) { return (aj_value){tape, NAN, node}; }

static aj_value new_input(aj_tape *tape) {
    char name[48];
    aj_format(name, sizeof name, "(weight %zu)", tape->inputs.count);
    return aj_input(tape, name, 0);
}

static aj_value fit_term(const aj_stages *s, size_t value, aj_tape *tape) {
    aj_value weighed = aj_number(0);
    aj_value residual = node_on(tape, aj_value_operand(s, value, AJ_FIT_TARGET));
    for (size_t j = 0; j < coefficients_of(s, value); j++) {
        aj_value function = node_on(tape, aj_value_operand(s, value, AJ_FIT_BASIS + j));
        aj_value coefficient = node_on(tape, s->nodes.items[value + 1 + j]);
        residual = aj_sub(residual, aj_mul(coefficient, function));
        weighed = aj_add(weighed, aj_mul(new_input(tape), function));
    }
    aj_value included = node_on(tape, aj_value_operand(s, value, AJ_FIT_INCLUDED));
    aj_value term = aj_mul(weighed, residual);
    return aj_is_random(included) ? aj_select(included, term, 0) : term;
}

/* The probability moves a quantile by the window's width over its share. */
static aj_value quantile_term(const aj_stages *s, size_t value, aj_tape *tape) {
    aj_value weight = new_input(tape), low = new_input(tape);
    aj_value high = new_input(tape), x = node_on(tape, aj_value_operand(s, value, 0));
    aj_value shift = aj_mul(node_on(tape, aj_value_operand(s, value, 1)), aj_sub(high, low));
    return aj_mul(weight, aj_add(aj_min(aj_max(x, low), high), shift));
}

/* fill_weights gives the new inputs their values, in the same order. */
static aj_value term_of(const aj_stages *s, size_t value, aj_tape *tape) {
    tape->scope.site = aj_value_node(s, value)->site;
    switch (aj_value_node(s, value)->op) {
    case AJ_OP_FIT: return fit_term(s, value, tape);
    case AJ_OP_QUANTILE: return quantile_term(s, value, tape);
    default: return aj_mul(new_input(tape), node_on(tape, aj_value_operand(s, value, 0)));
    }
}

static aj_tape *record_sweep(const aj_stages *s, aj_sweep *sweep) {
    aj_tape *tape = aj_stage_tape(s);
    for (size_t i = 0; tape && i < sweep->links.count;) {
        aj_id output = s->links.items[sweep->links.items[i]].pair.result;
        aj_value sum = aj_number(0);
        for (; i < sweep->links.count; i++) {
            aj_pair pair = s->links.items[sweep->links.items[i]].pair;
            if (pair.result != output)
                break;
            sum = aj_add(sum, term_of(s, pair.input, tape));
        }
        aj_output(tape, s->tape->outputs.items[output], sum);
        aj_tape_allocated(tape, aj_push(&sweep->outputs, output));
    }
    return tape;
}

/* For the values of one depth, if any, that are found on one set of paths. */
static bool compile_sweep(const aj_staging *c, const aj_id *depths, aj_id depth, bool is_trained,
                          bool *wanted) {
    aj_stages *s = c->stages;
    aj_sweep found = {.is_on_training_paths = is_trained};
    bool ok = true;
    for (aj_id l = 0; ok && l < s->links.count; l++) {
        size_t value = s->links.items[l].pair.input;
        aj_opcode op = aj_value_node(s, value)->op;
        if (depths[s->nodes.items[value]] != depth || (op == AJ_OP_FIT) != is_trained)
            continue;
        ok = aj_push(&found.links, l);
        found.has_quantile |= op == AJ_OP_QUANTILE;
    }
    if (!ok || !found.links.count || !aj_push(&s->sweeps, found)) {
        free(found.links.items);
        return (ok && !found.links.count) || aj_fail_memory(c->error);
    }
    for (size_t k = 0; k < s->nodes.count; k++)
        wanted[k] = s->is_active[k] && depths[s->nodes.items[k]] < depth;
    aj_sweep *sweep = &s->sweeps.items[s->sweeps.count - 1];
    aj_tape *tape = record_sweep(s, sweep);
    sweep->kernel = sweep->has_quantile ? aj_compile_for_windows(c, tape, wanted)
                                        : aj_compile_for_means(c, tape, wanted);
    return sweep->kernel;
}

static bool compile_sweeps(const aj_staging *c, aj_id *depths, aj_marks *marks, bool *wanted) {
    aj_stages *s = c->stages;
    aj_id deepest = find_depths(c, depths);
    if (deepest > AJ_MAX_STAGES + 1)
        return aj_fail(c->error, AJ_INVALID,
                       "Greeks go through regressions, means and quantiles that are nested %u "
                       "deep, past the limit of %d; `exercise` has no such limit",
                       deepest - 1, AJ_MAX_STAGES);
    for (size_t k = 0; k < s->nodes.count; k++)
        s->is_active[k] = depths[s->nodes.items[k]] > 0;
    for (size_t first = 0; deepest > 1 && first < s->tape->outputs.count; first += 64)
        if (!link_outputs(s, first, marks))
            return aj_fail_memory(c->error);
    for (aj_id depth = deepest; depth > 1; depth--)
        if (!compile_sweep(c, depths, depth, false, wanted) ||
            !compile_sweep(c, depths, depth, true, wanted))
            return false;
    return true;
}

bool aj_sweeps_compile(const aj_staging *c) {
    aj_stages *s = c->stages;
    aj_arena scratch = {0};
    aj_id *depths = aj_arena_array(&scratch, s->tape->program.nodes.count, aj_id);
    aj_marks *marks = aj_arena_array(&scratch, s->tape->program.nodes.count, aj_marks);
    bool *wanted = aj_arena_array(&scratch, s->nodes.count, bool);
    s->is_active = aj_arena_array(&s->arena, s->nodes.count, bool);
    bool ok = ((!scratch.failed && s->is_active) || aj_fail_memory(c->error)) &&
              compile_sweeps(c, depths, marks, wanted);
    aj_arena_free(&scratch);
    return ok;
}

/* ---- Running ---- */

typedef struct reversal {
    const aj_trial *trial;
    const aj_figures *layout;
    double *figures, *adjoints;
    bool *is_lost; /* by output: an adjoint is not finite, and so nor are its Greeks */
} reversal;

/* Adds a result's Greeks to the figures, or to the adjoints of the values that they are by. */
static void absorb(const reversal *r, const aj_result *result, const aj_ids *outputs) {
    const aj_stages *s = r->trial->stages;
    const aj_figures *own = &result->info.kernel->figures;
    for (size_t g = 0; g < own->greeks.count; g++) {
        aj_pair pair = own->greeks.items[g];
        double greek = result->figures[own->outputs + g].value;
        pair.result = outputs ? outputs->items[pair.result] : pair.result;
        if (pair.input < s->inputs) {
            r->figures[aj_figure_of(r->layout, pair.result, pair.input)] += greek;
            continue;
        }
        size_t value = pair.input - s->inputs, head = aj_value_head(s, value);
        aj_pair key = {pair.result, (aj_id)head};
        const aj_link *link = s->links.count ? bsearch(&key, s->links.items, s->links.count,
                                                       sizeof *link, aj_pair_order)
                                             : NULL;
        r->is_lost[pair.result] |= !isfinite(greek);
        if (link && isfinite(greek))
            r->adjoints[link->first + value - head] += greek;
    }
}

static void fill_weights(const reversal *r, const aj_sweep *sweep, double *weights) {
    const aj_trial *t = r->trial;
    for (size_t i = 0; i < sweep->links.count; i++) {
        const aj_link *link = &t->stages->links.items[sweep->links.items[i]];
        const double *adjoints = r->adjoints + link->first;
        size_t value = link->pair.input, count = coefficients_of(t->stages, value);
        if (aj_value_node(t->stages, value)->op == AJ_OP_QUANTILE) {
            *weights++ = *adjoints / t->windows[value].span.share;
            *weights++ = t->windows[value].span.low;
            *weights++ = t->windows[value].span.high;
        } else if (!count) {
            *weights++ = *adjoints;
        } else {
            aj_fit_solve(&t->fits[value], adjoints + 1, count, weights);
            while (count--)
                *weights++ *= (double)t->training_paths; /* the kernel gives a mean, not a sum */
        }
    }
}

/* The review would take a quantile's window for a steep step. */
static bool run_sweep(const reversal *r, const aj_sweep *sweep, aj_error *error) {
    const aj_trial *t = r->trial;
    size_t known = t->stages->inputs + t->stages->nodes.count;
    double *inputs = calloc(sweep->kernel->plan.inputs, sizeof *inputs);
    if (!inputs)
        return aj_fail_memory(error);
    memcpy(inputs, t->inputs, known * sizeof *inputs);
    fill_weights(r, sweep, inputs + known);
    aj_result *result = aj_trial_run(t, sweep->kernel, inputs, sweep->is_on_training_paths, error);
    free(inputs);
    if (!result)
        return false;
    absorb(r, result, &sweep->outputs);
    if (!sweep->has_quantile)
        return aj_trial_keep(t, result, &sweep->outputs, error);
    aj_result_free(result);
    return true;
}

bool aj_sweep_back(const aj_trial *t, const aj_figures *layout, const aj_result *plain,
                   double *figures, aj_error *error) {
    const aj_stages *s = t->stages;
    reversal r = {t, layout, figures, calloc(s->adjoints + 1, sizeof *r.adjoints),
                  calloc(layout->outputs, sizeof *r.is_lost)};
    bool ok = (r.adjoints && r.is_lost) || aj_fail_memory(error);
    for (size_t f = 0; f < layout->count; f++)
        figures[f] = f < layout->outputs ? plain->figures[f].value : 0;
    if (ok)
        absorb(&r, plain, NULL);
    for (size_t i = 0; ok && i < s->sweeps.count; i++)
        ok = run_sweep(&r, &s->sweeps.items[i], error);
    for (size_t g = 0; ok && g < layout->greeks.count; g++)
        if (r.is_lost[layout->greeks.items[g].result])
            figures[layout->outputs + g] = NAN;
    free(r.adjoints);
    free(r.is_lost);
    return ok;
}
