/* The families of standard ops. */
#include "ops/family.h"

static const aj_family *const families[] = {
    &aj_elementary_ops, &aj_trigonometric_ops, &aj_inverse_ops, &aj_normal_ops,
    &aj_smoother_ops,   &aj_black_ops,         &aj_array_ops,   &aj_model_ops};

const aj_family *aj_family_at(size_t index) {
    return index < AJ_COUNT(families) ? families[index] : NULL;
}

const aj_op *aj_standard_op_at(size_t index) {
    for (size_t f = 0; f < AJ_COUNT(families); index -= families[f++]->count)
        if (index < families[f]->count)
            return families[f]->ops[index];
    return NULL;
}

size_t aj_standard_op_count(void) {
    size_t count = 0;
    for (size_t f = 0; f < AJ_COUNT(families); f++)
        count += families[f]->count;
    return count;
}

bool aj_op_is_standard(const aj_op *op) {
    for (size_t i = 0; aj_standard_op_at(i); i++)
        if (aj_standard_op_at(i) == op)
            return true;
    return false;
}
