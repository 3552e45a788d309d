#include "codegen/choices.h"

#include "codegen/census.h"

enum { MOST_STEPS = 4 * AJ_MAX_NODES };

typedef struct cost {
    bool fits; /* the budget that it was counted under */
    aj_mode mode;
    size_t steps, instructions;
} cost;

/* In a kernel each entry of a row is a node, but a path does nothing for it. */
static size_t value_instructions(const aj_program *program) {
    size_t entries = 0;
    for (size_t i = 0; i < program->nodes.count; i++)
        entries += program->nodes.items[i].op == AJ_OP_ROW ? program->nodes.items[i].count : 0;
    return program->nodes.count - aj_smaller(entries, program->nodes.count);
}

typedef struct counter {
    aj_sweep sweep;
    aj_census reverse, tangent;
    bool is_long; /* neither mode fitted a budget of a few steps for each node */
} counter;

static cost count_mode(counter *c, aj_mode mode, size_t budget) {
    aj_sweep *sweep = &c->sweep;
    aj_mode asked = sweep->request->mode;
    if (sweep->builder.failed || (asked != AJ_CHEAPER_MODE && asked != mode))
        return (cost){.fits = false};
    aj_census *census = mode == AJ_REVERSE ? &c->reverse : &c->tangent;
    bool is_over = c->is_long && aj_census_count(census, budget) > budget;
    sweep->builder.failed |= census->arena.failed;
    if (is_over)
        return (cost){.fits = false};
    aj_sweep_run(sweep, mode, budget, NULL);
    size_t instructions = value_instructions(sweep->from) + sweep->instructions;
    if (mode == AJ_REVERSE && sweep->request->recomputes)
        instructions += instructions / 12; /* about what that pass adds, on the samples */
    return (cost){aj_sweep_going(sweep), mode, sweep->steps, instructions};
}

static cost cheaper_of(cost reverse, cost tangent, double storage_penalty) {
    if (!reverse.fits || !tangent.fits)
        return reverse.fits ? reverse : tangent;
    bool is_close_enough = tangent.instructions < storage_penalty * reverse.instructions;
    return tangent.steps <= reverse.steps || is_close_enough ? tangent : reverse;
}

/* Either mode can be quadratic where the other is linear, and counting takes a time in proportion
 * to the count. So both are counted up to a budget, which grows until one of them fits. */
static cost count_cheaper(counter *c, double storage_penalty, size_t most_steps) {
    size_t nodes = c->sweep.from->nodes.count;
    for (size_t budget = 4 * nodes + 1000;; budget *= 3) {
        cost reverse = count_mode(c, AJ_REVERSE, aj_smaller(budget, most_steps));
        /* Past this many steps, tangents cannot win. */
        size_t break_even =
            reverse.fits ? (size_t)(1.5 * storage_penalty * (nodes + reverse.steps)) : 2 * budget;
        cost tangent = count_mode(c, AJ_TANGENT, aj_smaller(break_even, most_steps));
        cost cheaper = cheaper_of(reverse, tangent, storage_penalty);
        if (cheaper.fits || budget >= most_steps || c->sweep.builder.failed)
            return cheaper;
        c->is_long = true;
    }
}

/* False without memory. */
static bool count(const aj_program *program, const aj_derivative_request *request,
                  double storage_penalty, size_t most_steps, cost *counted) {
    counter c = {.sweep = {.from = program, .request = request},
                 .reverse = {&c.sweep, AJ_REVERSE},
                 .tangent = {&c.sweep, AJ_TANGENT}};
    c.sweep.builder.failed = !aj_sweep_open(&c.sweep);
    *counted = count_cheaper(&c, storage_penalty, most_steps);
    aj_census_free(&c.reverse);
    aj_census_free(&c.tangent);
    aj_sweep_close(&c.sweep);
    return !c.sweep.builder.failed;
}

/* One reverse sweep is always within the limit. Against several inputs' tangents it seldom loses,
 * and never by enough to repay counting a long program. */
static bool is_plainly_reverse(const aj_program *program, double storage_penalty,
                               const aj_derivative_request *request) {
    enum { LONG_PROGRAM = 200000 };
    size_t several = (size_t)(8 * storage_penalty);
    if (request->mode != AJ_CHEAPER_MODE || request->results != 1 ||
        program->nodes.count < LONG_PROGRAM)
        return false;
    size_t inputs = 0;
    for (size_t i = 0; i < program->nodes.count && inputs < several; i++)
        inputs += program->nodes.items[i].op == AJ_OP_INPUT &&
                  request->wanted[program->nodes.items[i].immediate];
    return inputs == several;
}

bool aj_choose_mode(const aj_program *program, double storage_penalty,
                    aj_derivative_request *request, aj_error *error) {
    if (is_plainly_reverse(program, storage_penalty, request)) {
        request->mode = AJ_REVERSE;
        return true;
    }
    cost cheaper;
    if (!count(program, request, storage_penalty, MOST_STEPS, &cheaper))
        return aj_fail_memory(error);
    request->mode = cheaper.mode;
    return cheaper.fits ||
           aj_fail(error, AJ_INVALID,
                   "these Greeks are past the limit of %d chain-rule steps; ask for fewer",
                   MOST_STEPS);
}

static bool count_kernel(const aj_program *whole, const aj_plan_request *request, bool no_hoist,
                         size_t most_steps, cost *counted) {
    aj_hoisted split;
    bool ok = aj_hoist(whole, request->wanted, no_hoist, &split);
    aj_derivative_request greeks = {split.kernel.results.count, split.wanted,
                                    .mode = request->mode};
    ok = ok && count(&split.kernel, &greeks, request->target.storage_penalty, most_steps, counted);
    aj_hoisted_free(&split);
    return ok;
}

/* Hoisting can turn a few inputs into a table entry per date. With an output per date as well, both
 * modes are then quadratic, where tangents by the inputs are linear. So the kernel is left whole if
 * hoisting makes its derivatives far outgrow both the tape and those of the whole kernel. */
bool aj_choose_hoisting(const aj_program *whole, const aj_plan_request *request, bool *no_hoist) {
    enum { FEW_STEPS = 50000, STEPS_PER_NODE = 16, MANY_STEPS = 4000000 };
    *no_hoist = request->no_hoist;
    if (request->no_hoist || request->mode == AJ_REVERSE || whole->results.count <= STEPS_PER_NODE)
        return true;
    size_t linear = FEW_STEPS + STEPS_PER_NODE * whole->nodes.count;
    cost hoisted, unhoisted = {.fits = false};
    if (!count_kernel(whole, request, false, linear, &hoisted))
        return false;
    if (!hoisted.fits &&
        !count_kernel(whole, request, true, aj_larger(linear, MANY_STEPS), &unhoisted))
        return false;
    bool is_open = unhoisted.fits && 2 * unhoisted.steps > linear;
    if (is_open && !count_kernel(whole, request, false, 2 * unhoisted.steps, &hoisted))
        return false;
    *no_hoist = unhoisted.fits && !hoisted.fits;
    return true;
}
