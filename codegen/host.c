#include "codegen/host.h"

#include "codegen/builder.h"
#include "codegen/choices.h"
#include "engine/tape/conditions.h"

/* The mean of the kernel's result `result`, as an input of the host. */
static aj_id mean_of(const aj_plan *plan, aj_builder *builder, size_t result) {
    return aj_build_input(builder, plan->inputs + plan->kernel_columns.items[result]);
}

static bool stand_in_for_kernel(const aj_plan *plan, aj_program *whole) {
    aj_builder builder = {.program = whole};
    const aj_pairs *pairs = &plan->kernel.pairs;
    for (size_t o = 0, p = 0; o < plan->outputs; o++) {
        aj_id value = plan->hoisted.columns.items[o];
        if (value == AJ_NONE)
            continue;
        aj_id output = mean_of(plan, &builder, value);
        for (; p < pairs->count && pairs->items[p].result == value; p++) {
            aj_id entry = plan->hoisted.table.items[pairs->items[p].input];
            aj_id slope = mean_of(plan, &builder, plan->values + p);
            output = aj_build3(&builder, AJ_OP_ATTACH, output, entry, slope);
        }
        whole->results.items[o] = output;
    }
    whole->results.count = plan->outputs;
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

bool aj_make_host(const aj_plan_request *request, aj_program *whole, aj_plan *plan,
                  aj_error *error) {
    bool *wanted = calloc(plan->inputs + plan->columns + 1, sizeof *wanted);
    if (!wanted)
        return aj_fail_memory(error);
    memcpy(wanted, request->wanted, plan->inputs * sizeof *wanted);
    aj_derivative_request greeks = {plan->outputs, wanted, .mode = request->mode};
    bool ok = (stand_in_for_kernel(plan, whole) || aj_fail_memory(error)) &&
              aj_choose_mode(whole, 1, &greeks, error);
    if (ok && !(aj_differentiate(whole, &greeks, &plan->host) && list_late_nodes(plan)))
        ok = aj_fail_memory(error);
    free(wanted);
    return ok;
}

/* ---- The oracle's host, which only passes its columns on ---- */

static bool pass_through(aj_program *host, size_t first_input, size_t count) {
    for (size_t i = first_input; i < first_input + count; i++) {
        aj_id id =
            aj_program_append(host, (aj_node){.op = AJ_OP_INPUT, .immediate = (aj_id)i}, NULL);
        if (id == AJ_NONE || !aj_push(&host->results, id))
            return false;
    }
    return true;
}

static bool is_stopped(const aj_program *tape, size_t output) {
    return tape->nodes.items[tape->results.items[output]].op == AJ_OP_STOP;
}

/* The wanted inputs that the output has a slope in. `marks` is room for one to a node. */
static bool list_greeks_of(const aj_plan_request *request, aj_id output, aj_marks *marks,
                           aj_pairs *greeks) {
    const aj_program *tape = &request->tape->program;
    memset(marks, 0, tape->nodes.count * sizeof *marks);
    marks[tape->results.items[output]] = 1;
    aj_spread_backwards(tape, AJ_BY_SLOPE, marks);
    for (size_t i = 0; i < tape->nodes.count; i++) {
        const aj_node *node = &tape->nodes.items[i];
        bool is_greek = marks[i] && node->op == AJ_OP_INPUT && request->wanted[node->immediate];
        if (is_greek && !aj_push(greeks, (aj_pair){output, node->immediate}))
            return false;
    }
    return true;
}

static bool list_greeks(const aj_plan_request *request, aj_pairs *greeks, aj_error *error) {
    const aj_program *tape = &request->tape->program;
    size_t inputs = 0, outputs = 0;
    for (size_t i = 0; i < request->tape->inputs.count; i++)
        inputs += request->wanted[i];
    for (size_t o = 0; o < request->tape->outputs.count; o++)
        outputs += !is_stopped(tape, o);
    if ((uint64_t)inputs * outputs > AJ_MAX_NODES)
        return aj_fail(error, AJ_INVALID, "the scalar backend has a limit of %d Greeks in all",
                       AJ_MAX_NODES);
    aj_marks *marks = calloc(tape->nodes.count, sizeof *marks);
    bool ok = marks;
    for (aj_id o = 0; ok && inputs && o < request->tape->outputs.count; o++)
        ok = is_stopped(tape, o) || list_greeks_of(request, o, marks, greeks);
    free(marks);
    return ok || aj_fail_memory(error);
}

bool aj_plan_direct(const aj_plan_request *request, aj_plan *plan, aj_error *error) {
    size_t inputs = request->tape->inputs.count, outputs = request->tape->outputs.count;
    size_t values = request->tape->program.results.count;
    *plan = (aj_plan){inputs, outputs, inputs, .values = values, .hoisted.is_bare = true};
    if (!list_greeks(request, &plan->host.pairs, error))
        return false;
    size_t greeks = plan->host.pairs.count;
    plan->columns = values + greeks;
    aj_program *host = &plan->host.program;
    bool ok = pass_through(host, inputs, outputs) && pass_through(host, 0, inputs) &&
              pass_through(host, inputs + values, greeks) && list_late_nodes(plan);
    for (aj_id o = 0; ok && o < values; o++)
        ok = aj_push(&plan->hoisted.columns, o);
    return ok || aj_fail_memory(error);
}
