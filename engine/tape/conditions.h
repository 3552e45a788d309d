/* The analysis of conditions: where a tape's values jump and its slopes kink, what those places
 * depend on, and what depends on them. Jumps, warnings, gammas and the check all read it.
 *
 * A set of inputs or conditions for every node would be quadratic. So a caller marks the nodes that
 * it asks about, up to 64 groups of them at once, and one sweep carries the marks to the rest. */
#ifndef AJ_ENGINE_TAPE_CONDITIONS_H
#define AJ_ENGINE_TAPE_CONDITIONS_H

#include "engine/tape/tape.h"

/* What may happen at a node as its deciding operands move. A hard select has the first three. */
enum aj_effect {
    AJ_JUMP = 1,          /* its value jumps, and pathwise Greeks miss that */
    AJ_KINK = 2,          /* a slope jumps, so differentiating twice is wrong */
    AJ_MAY_HIDE_JUMP = 4, /* a select or a native op, which only trying it can clear of a jump */
    AJ_SETS_SLOPE = 8     /* a stop or a rule, whose slope need not be that of its value */
};

typedef struct aj_condition {
    unsigned effects;
    const aj_id *deciding; /* operands of the node */
    size_t count;
} aj_condition;

/* The one place that classifies a node. It reads the flags that a tape's nodes have. */
aj_condition aj_condition_of(const aj_program *program, const aj_node *node);
/* The operand at whose zero node `jump` jumps, or AJ_NONE if it does not. */
aj_id aj_jump_condition(const aj_program *program, aj_id jump);
/* Whether a node that has all of `flags` has the effect. */
bool aj_has_effect(const aj_program *program, enum aj_effect effect, unsigned flags);

/* Which of its operands a node depends on. */
typedef enum aj_dependence {
    AJ_BY_ANY_OPERAND,
    AJ_BY_VALUE,      /* those that its value reads: a stop's, but not the rest of a rule */
    AJ_BY_ARITHMETIC, /* those, less a condition: the ones that its value moves smoothly with */
    AJ_BY_SLOPE,      /* those that it has a partial derivative by: not a stop's, nor a condition */
    AJ_BY_SLOPE_OR_CONDITION /* those that a Greek must follow a jump from */
} aj_dependence;

bool aj_depends(const aj_node *node, size_t operand, aj_dependence by);

/* One for each node, with a bit for each question that the caller asks. */
typedef uint64_t aj_marks;

/* Each node gains the marks of all that it depends on. Mark inputs or draws to find what has a
 * slope in them, or conditions to find the outputs that they reach. */
void aj_spread_forwards(const aj_program *program, aj_dependence by, aj_marks *marks);
/* Each node gains the marks of all that depend on it. Mark a node to find its inputs and draws. */
void aj_spread_backwards(const aj_program *program, aj_dependence by, aj_marks *marks);

enum { AJ_ON_DRAW = 1, AJ_ON_INPUT = 2 };

/* Gives the first of those to each draw, and the second to each input that is true in `inputs`. */
void aj_mark_leaves(const aj_program *program, const bool *inputs, aj_marks *marks);

/* Fills the empty `jumps` with the nodes that jump, in order, where an output reads the node and a
 * draw goes into its condition. False without memory. */
bool aj_list_jumps(const aj_program *program, aj_ids *jumps);

/* Fills the empty `guards` with the user's selects whose conditions read inputs and no draw. False
 * without memory. */
bool aj_list_guards(const aj_tape *tape, aj_ids *guards);

/* The operands that place the node's kink, if a draw goes into them; else it has none. Unless
 * `signs` is NULL, the zero of a root, logarithm or divisor is a kink until engine/tape/signs.h
 * rules it out, since (x * x)^0.5 and its like have one. */
aj_condition aj_kink_of(const aj_program *program, const uint8_t *signs, const aj_node *node);
/* From a mark for each input, sets the marks of the inputs that node `id` depends on, and of those
 * whose moving can make its Greeks jump along a path. Its operands must have theirs. */
void aj_trace_kinks(const aj_program *program, const uint8_t *signs, const aj_marks *by_input,
                    size_t id, aj_marks *moves, aj_marks *kinked);
/* That for one input and each output, with no signs. */
bool aj_find_kinks(const aj_program *program, size_t input, bool *is_kinked, aj_error *error);

#endif
