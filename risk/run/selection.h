/* Which inputs and outputs a kernel's Greeks are for. */
#ifndef AJ_RISK_RUN_SELECTION_H
#define AJ_RISK_RUN_SELECTION_H

#include "risk/run/kernel.h"

/* Sets the kernel's `wanted`, `has_greeks` and `tape`, from its `recorded` tape. */
bool aj_select_greeks(aj_kernel *kernel, const aj_compile_options *options, aj_error *error);

/* The kernel's tape with 0 for each output that gets no Greeks, so that an analysis of values
 * passes over those too. It borrows all but `program.results.items`, which the caller frees. False
 * without memory. */
bool aj_view_selected_outputs(const aj_kernel *kernel, aj_tape *view);

#endif
