/* What the tools that study a tape ask of a kernel that may be staged. */
#ifndef AJ_RISK_STAGES_INSPECT_H
#define AJ_RISK_STAGES_INSPECT_H

#include "risk/stages/plan.h"

/* The kernels that its Greeks come from, and then NULL: itself, or else its plain kernel and its
 * sweeps. Each tape starts with the nodes of the kernel's own. */
const aj_kernel *aj_greek_source(const aj_kernel *kernel, size_t index);
/* Whether any of those has jump terms. */
bool aj_has_arcs(const aj_kernel *kernel);

/* Whether the output reads a mean, a quantile or a regression. No one path then gives its value. */
bool aj_reads_live_value(const aj_kernel *kernel, size_t output);
/* Whether its value has noise: it reads a draw, or one of those. */
bool aj_is_estimated(const aj_kernel *kernel, size_t output);

#endif
