/* The host's program, from the kernel's means back to the inputs.
 *
 * The kernel differentiates by table entries. So the host stands in for each output with
 * `mean + sum of (mean derivative * d entry)`, recorded with `attach`, and the same pass that made
 * the kernel's derivatives then gives the Greeks. */
#ifndef AJ_CODEGEN_HOST_H
#define AJ_CODEGEN_HOST_H

#include "codegen/plan.h"

/* Sets the plan's `host` and `late`. It overwrites `whole`, the program that was hoisted. */
bool aj_make_host(const aj_plan_request *request, aj_program *whole, aj_plan *plan,
                  aj_error *error);

#endif
