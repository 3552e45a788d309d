/* Which inputs a check bumps, and which must move in pairs. */
#ifndef AJ_CONFORMANCE_INPUTS_H
#define AJ_CONFORMANCE_INPUTS_H

#include "conformance/conformance.h"

/* Sets the check's `is_read` and `mirrors`, once it has a runner. */
bool aj_survey_inputs(aj_check *check, aj_error *error);

/* Adds `shift` to one of `inputs`, and to its mirror if it has one. */
void aj_shift_input(const aj_check *check, size_t input, double shift, double *inputs);
/* The output's slope as they move so. With a mirror, the error is an upper bound. */
aj_estimate aj_joint_greek(const aj_check *check, const aj_result *result, size_t output,
                           size_t input);

#endif
