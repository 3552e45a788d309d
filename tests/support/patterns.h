/* A program that has every primitive in every form, and every pattern that the bytecode fuses. */
#ifndef AJ_TESTS_PATTERNS_H
#define AJ_TESTS_PATTERNS_H

#include "codegen/bytecode/instructions.h"
#include "engine/tape/program.h"

/* It reads AJ_MOST_OPERANDS table entries and draw 0, a uniform, though no column depends on the
 * draw's value. A mean cannot tell the infinities apart, nor the zeros, so each pattern has two
 * columns: its value and its reciprocal, both clamped to finite numbers unless they are NaN. */
aj_program program_of_patterns(void);

/* Such as "ADD MUL _ RSR". */
const char *pattern_of_column(size_t column);

#endif
