/* How standard ops are written. Each is one static aj_op, listed in its family's table; a new
 * family is one more table, named here and in ops/family.c. */
#ifndef AJ_OPS_FAMILY_H
#define AJ_OPS_FAMILY_H

#include "base/memory.h"

#include <adjoin/ops.h>
#include <adjoin/standard.h>
#include <math.h>

typedef struct aj_family {
    const char *title;
    const aj_op *const *ops;
    size_t count;
} aj_family;

extern const aj_family aj_elementary_ops, aj_trigonometric_ops, aj_inverse_ops, aj_normal_ops,
    aj_smoother_ops, aj_black_ops, aj_array_ops, aj_model_ops;

/* Both give NULL past the last. */
const aj_family *aj_family_at(size_t index);
const aj_op *aj_standard_op_at(size_t index);
size_t aj_standard_op_count(void);

/* Starts a definition: `static const aj_op op = {AJ_OP("f", {.name = "x"}), .macro = f};` */
#define AJ_OP(op_name, ...)                                                                        \
    .size = sizeof(aj_op), .name = (op_name), .parameters = (const aj_parameter[]){__VA_ARGS__},   \
    .parameter_count = AJ_COUNT(((const aj_parameter[]){__VA_ARGS__}))
#define AJ_ANY(parameter)                                                                          \
    { .name = (parameter) }
#define AJ_WITHIN(parameter, from, to)                                                             \
    { .name = (parameter), .low = (from), .high = (to) }
#define AJ_POSITIVE(parameter) AJ_WITHIN(parameter, 0, INFINITY)

static inline aj_value aj_argument(const aj_call *call, size_t index) {
    return call->arguments[index].value;
}

enum { AJ_MOST_NUMBERS = 12 };

/* For an op's C wrapper: applies it on the tape of its arguments, if any has one. The first is for
 * an op from at most AJ_MOST_NUMBERS numbers to a number. */
aj_value aj_apply_to_numbers(const aj_op *op, const aj_value *arguments);
aj_operand aj_apply_to_operands(const aj_op *op, const aj_operand *arguments);

/* A standard op is defined only where `condition > 0`. That is checked before the run if it can be.
 * If a draw decides, the op's result is NaN on the paths that break it. See also ops/domain.h. */
void aj_need(aj_call *call, aj_value condition, const char *message);
/* The sum of the call's `domain` nodes so far, which is added to its result; or a known number. */
aj_value *aj_call_domain(aj_call *call);
void aj_call_narrow_domain(aj_call *call, aj_value domain);

/* Room for `count` values, each the number 0, until the macro ends. Without memory the call fails
 * and this gives NULL. */
aj_value *aj_call_scratch(aj_call *call, size_t count);

#endif
