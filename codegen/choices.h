/* The compiler's two choices. Each is made from a count of the chain rule's steps, taken before any
 * derivative is built. */
#ifndef AJ_CODEGEN_CHOICES_H
#define AJ_CODEGEN_CHOICES_H

#include "codegen/plan.h"

/* Settles the request's mode: tangent, if it takes fewer than `storage_penalty` times the
 * instructions of reverse. Fails if no mode that it allows is within the limit of steps. */
bool aj_choose_mode(const aj_program *program, double storage_penalty,
                    aj_derivative_request *request, aj_error *error);

/* Sets `no_hoist` as the request has it, or where hoisting would make the Greeks quadratic. False
 * without memory. */
bool aj_choose_hoisting(const aj_program *whole, const aj_plan_request *request, bool *no_hoist);

#endif
