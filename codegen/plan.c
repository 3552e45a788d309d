#include "codegen/plan.h"

#include "codegen/builder.h"
#include "codegen/passes/simplify.h"

static bool choose_entries(const aj_program *whole, const bool *wanted, aj_plan *plan) {
    bool *active = calloc(whole->nodes.count + 1, sizeof *active);
    plan->table_size = plan->hoisted.table.count;
    plan->wanted_entries = calloc(plan->table_size + 1, sizeof *plan->wanted_entries);
    bool ok = active && plan->wanted_entries;
    if (ok)
        aj_mark_active(whole, wanted, active);
    for (size_t e = 0; ok && e < plan->table_size; e++)
        plan->wanted_entries[e] = active[plan->hoisted.table.items[e]];
    free(active);
    return ok;
}

/* Backends keep each column in a register of its own, which a leaf lacks. */
static bool copy_leaf_results(aj_program *program) {
    for (size_t r = 0; r < program->results.count; r++) {
        aj_id *result = &program->results.items[r];
        if (aj_is_leaf(program->nodes.items[*result].op))
            *result = aj_program_append(program, (aj_node){.op = AJ_OP_STOP, .count = 1}, result);
        if (*result == AJ_NONE)
            return false;
    }
    return true;
}

static bool differentiate_kernel(const aj_plan *plan, aj_derivative_request request,
                                 aj_derivatives *kernel, aj_error *error) {
    request.results = plan->hoisted.kernel.results.count;
    request.wanted = plan->wanted_entries;
    request.recompute = true;
    return aj_differentiate(&plan->hoisted.kernel, &request, kernel, error) &&
           (copy_leaf_results(&kernel->program) || aj_fail_memory(error));
}

/* Turns the whole program into the host's, before differentiation. */
static bool stand_in_for_kernel(const aj_plan *plan, aj_program *whole) {
    aj_builder builder = {.program = whole};
    const aj_pairs *pairs = &plan->kernel.pairs;
    for (size_t o = 0, p = 0; o < plan->outputs; o++) {
        aj_id column = plan->hoisted.columns.items[o];
        if (column == AJ_NONE)
            continue;
        aj_id output = aj_build_input(&builder, plan->inputs + column);
        for (; p < pairs->count && pairs->items[p].result == column; p++) {
            aj_id entry = plan->hoisted.table.items[pairs->items[p].input];
            aj_id slope = aj_build_input(&builder, plan->inputs + plan->values + p);
            output = aj_build3(&builder, AJ_OP_ATTACH, output, entry, slope);
        }
        whole->results.items[o] = output;
    }
    for (size_t e = 0; e < plan->table_size; e++)
        aj_build_result(&builder, plan->hoisted.table.items[e]);
    return aj_builder_finish(&builder);
}

static bool list_late_nodes(aj_plan *plan) {
    const aj_program *host = &plan->host.program;
    bool *late = calloc(host->nodes.count + 1, sizeof *late), ok = late != NULL;
    for (aj_id i = 0; ok && i < host->nodes.count; i++) {
        const aj_node *node = &host->nodes.items[i];
        late[i] = node->op == AJ_OP_INPUT && node->immediate >= plan->inputs;
        for (size_t k = 0; k < node->count; k++)
            late[i] |= late[aj_operands(host, node)[k]];
        ok = !late[i] || aj_push(&plan->late, i);
    }
    free(late);
    return ok;
}

static bool make_host(const aj_plan_request *request, aj_program *whole, aj_plan *plan,
                      aj_error *error) {
    plan->values = plan->hoisted.kernel.results.count;
    plan->columns = plan->kernel.program.results.count;
    bool *wanted = calloc(plan->inputs + plan->columns + 1, sizeof *wanted);
    aj_derivative_request greeks = {
        .results = plan->outputs, .wanted = wanted, .mode = request->mode, .storage_penalty = 1};
    if (wanted)
        memcpy(wanted, request->wanted, plan->inputs * sizeof *wanted);
    bool ok = ((wanted && stand_in_for_kernel(plan, whole)) || aj_fail_memory(error)) &&
              aj_differentiate(whole, &greeks, &plan->host, error) &&
              (list_late_nodes(plan) || aj_fail_memory(error));
    free(wanted);
    return ok;
}

/* Replaces the plan's kernel. It fails as invalid past `most_steps` of the chain rule. */
static bool make_kernel(const aj_plan_request *request, const aj_program *whole, bool no_hoist,
                        size_t most_steps, aj_plan *plan, aj_error *error) {
    aj_plan_free(plan);
    plan->inputs = request->tape->inputs.count;
    plan->outputs = request->tape->outputs.count;
    aj_derivative_request hopeful = {.hopeful = true,
                                     .mode = request->mode,
                                     .storage_penalty = request->storage_penalty,
                                     .most_steps = most_steps};
    bool split =
        aj_hoist(whole, no_hoist, &plan->hoisted) && choose_entries(whole, request->wanted, plan);
    return (split || aj_fail_memory(error)) &&
           differentiate_kernel(plan, hopeful, &plan->kernel, error);
}

/* Hoisting can turn a few inputs into a table entry per date. With an output per date as well, both
 * modes are then quadratic, where tangents by the inputs are linear. So where the hoisted kernel
 * far outgrows the tape, the two take turns under a growing budget. */
static bool choose_kernel(const aj_plan_request *request, const aj_program *whole, aj_plan *plan,
                          aj_error *error) {
    enum { LEAST_STEPS = 50000, STEPS_PER_NODE = 16, LAST_TURN = 2000000 };
    bool contested =
        !request->no_hoist && request->mode != AJ_REVERSE && whole->results.count > STEPS_PER_NODE;
    for (size_t steps = LEAST_STEPS + STEPS_PER_NODE * whole->nodes.count; contested; steps *= 4) {
        for (int no_hoist = 0; no_hoist <= 1; no_hoist++) {
            aj_error refusal;
            if (make_kernel(request, whole, no_hoist, steps, plan, &refusal))
                return true;
            if (refusal.status != AJ_INVALID)
                return aj_fail_as(error, &refusal);
        }
        contested = steps < LAST_TURN;
    }
    return make_kernel(request, whole, request->no_hoist, 0, plan, error);
}

bool aj_plan_make(const aj_plan_request *request, aj_plan *plan, aj_error *error) {
    *plan = (aj_plan){0};
    aj_program whole;
    bool ok = (aj_simplify(&request->tape->program, &whole) || aj_fail_memory(error)) &&
              choose_kernel(request, &whole, plan, error) &&
              make_host(request, &whole, plan, error);
    aj_program_free(&whole);
    return ok;
}

bool aj_plan_careful(const aj_plan *plan, aj_derivatives *kernel, aj_error *error) {
    return differentiate_kernel(plan, (aj_derivative_request){.mode = plan->kernel.mode}, kernel,
                                error);
}

static bool pass_through(aj_program *host, size_t first_input, size_t count) {
    for (size_t i = first_input; i < first_input + count; i++) {
        aj_id id =
            aj_program_append(host, (aj_node){.op = AJ_OP_INPUT, .immediate = (aj_id)i}, NULL);
        if (id == AJ_NONE || !aj_push(&host->results, id))
            return false;
    }
    return true;
}

bool aj_plan_direct(const aj_plan_request *request, aj_plan *plan, aj_error *error) {
    size_t inputs = request->tape->inputs.count, outputs = request->tape->outputs.count, greeks = 0;
    for (size_t i = 0; i < inputs; i++)
        greeks += request->wanted[i] ? outputs : 0;
    *plan = (aj_plan){inputs, outputs, inputs, .columns = outputs + greeks, .values = outputs};
    if (greeks > AJ_MAX_NODES)
        return aj_fail(error, AJ_INVALID, "the scalar backend has a limit of %d Greeks in all",
                       AJ_MAX_NODES);
    aj_program *host = &plan->host.program;
    bool ok = pass_through(host, inputs, outputs) && pass_through(host, 0, inputs) &&
              pass_through(host, inputs + outputs, greeks) && list_late_nodes(plan);
    for (aj_id o = 0; ok && o < outputs; o++) {
        ok = aj_push(&plan->hoisted.columns, o);
        for (aj_id i = 0; ok && greeks && i < inputs; i++)
            ok = !request->wanted[i] || aj_push(&plan->host.pairs, (aj_pair){o, i});
    }
    return ok || aj_fail_memory(error);
}

size_t aj_plan_figure(const aj_plan *plan, size_t output, size_t input) {
    const aj_pairs *pairs = &plan->host.pairs;
    if (input == AJ_NOT_FOUND)
        return output;
    aj_pair pair = {(aj_id)output, (aj_id)input};
    const aj_pair *found =
        pairs->count ? bsearch(&pair, pairs->items, pairs->count, sizeof pair, aj_pair_order)
                     : NULL;
    return found ? plan->outputs + (size_t)(found - pairs->items) : AJ_NOT_FOUND;
}

void aj_plan_free(aj_plan *plan) {
    aj_hoisted_free(&plan->hoisted);
    free(plan->wanted_entries);
    aj_derivatives_free(&plan->kernel);
    aj_derivatives_free(&plan->host);
    free(plan->late.items);
    *plan = (aj_plan){0};
}
