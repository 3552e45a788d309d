/* Running a flat program on one set of numbers. */
#include "engine/tape/system.h"

double aj_native_value(const aj_native *native, const double *arguments) {
    double results[AJ_MAX_NATIVE_VALUES];
    results[native->result] = NAN; /* in case the function leaves it out */
    native->function(arguments, native->arguments, results, native->data);
    return results[native->result];
}

static double call_value(const aj_program *program, const aj_node *node, const double *values) {
    double arguments[AJ_MAX_NATIVE_VALUES];
    for (size_t k = 0; k < node->count; k++)
        arguments[k] = values[aj_operands(program, node)[k]];
    return aj_native_value(&program->natives[node->immediate], arguments);
}

/* How many knots are below x, plus how many are not above it. */
static double find_value(const aj_program *program, const aj_node *row, double x,
                         const double *values) {
    const aj_id *knots = aj_operands(program, row);
    size_t low = 0;
    for (size_t left = row->count; left > 1; left -= left / 2)
        if (values[knots[low + left / 2]] <= x)
            low += left / 2;
    return 2.0 * (double)low + (values[knots[low]] <= x) + (values[knots[low]] < x);
}

/* A row has no value of its own: its entries are found where it was put together. */
static double read_value(const aj_program *program, const aj_node *row, double cell,
                         const double *values) {
    if (row->op == AJ_OP_ROW)
        return values[aj_operands(program, row)[(size_t)cell]];
    double sum = 0;
    while (row->op == AJ_OP_SCATTER) {
        const aj_id *operands = aj_operands(program, row);
        sum += values[operands[1]] == cell ? values[operands[2]] : 0;
        row = &program->nodes.items[operands[0]];
    }
    return sum;
}

static double look_up_value(const aj_program *program, const aj_node *node, const double *values) {
    const aj_id *operands = aj_operands(program, node);
    const aj_node *row = &program->nodes.items[operands[0]];
    return (node->op == AJ_OP_FIND ? find_value : read_value)(program, row, values[operands[1]],
                                                              values);
}

typedef struct held_solution {
    aj_id solve;
    aj_solution *solution;
    bool lacked_memory;
} held_solution;

/* The numbers of one solution are read in a run, so the caller holds on to the latest. */
static double solution_value(const aj_program *program, const aj_node *node, const double *values,
                             held_solution *held) {
    aj_id solve = aj_operands(program, node)[0];
    if (!held->solution || held->solve != solve) {
        aj_solution_release(held->solution);
        held->solve = solve;
        held->solution = aj_solution_of(program, solve, values);
        held->lacked_memory |= !held->solution;
    }
    return held->solution ? held->solution->numbers[node->immediate] : NAN;
}

/* The commonest primitives have cases of their own, which makes a long program twice as fast. */
static inline __attribute__((always_inline)) double
node_value(const aj_program *program, const aj_node *node, aj_leaves leaves, const double *values,
           held_solution *held) {
    const aj_id *x = program->operands.items;
    switch (node->op) {
    case AJ_OP_ADD: return values[x[node->first]] + values[x[node->first + 1]];
    case AJ_OP_SUB: return values[x[node->first]] - values[x[node->first + 1]];
    case AJ_OP_MUL: return values[x[node->first]] * values[x[node->first + 1]];
    case AJ_OP_CONST: return program->constants.items[node->immediate];
    case AJ_OP_INPUT: return leaves.inputs[node->immediate];
    case AJ_OP_NORMAL:
    case AJ_OP_UNIFORM: return leaves.draws[node->immediate];
    case AJ_OP_CALL: return call_value(program, node, values);
    case AJ_OP_FIND:
    case AJ_OP_READ: return look_up_value(program, node, values);
    case AJ_OP_SOLVE: return aj_solve_key(program, node, values);
    case AJ_OP_SOLUTION: return solution_value(program, node, values, held);
    default: break;
    }
    double a = values[aj_operand_or_last(program, node, 0)];
    double b = values[aj_operand_or_last(program, node, 1)];
    double c = values[aj_operand_or_last(program, node, 2)];
    return aj_primitive_value(node->op, a, b, c);
}

bool aj_program_evaluate(const aj_program *program, aj_leaves leaves, double *values) {
    held_solution held = {0};
    for (size_t i = 0; i < program->nodes.count; i++)
        values[i] = node_value(program, &program->nodes.items[i], leaves, values, &held);
    aj_solution_release(held.solution);
    return !held.lacked_memory;
}

void aj_program_update(const aj_program *program, const aj_ids *nodes, aj_leaves leaves,
                       double *values) {
    held_solution held = {0};
    for (size_t n = 0; n < nodes->count; n++) {
        aj_id i = nodes->items[n];
        values[i] = node_value(program, &program->nodes.items[i], leaves, values, &held);
    }
    aj_solution_release(held.solution);
}
