/* The pipeline up to the backends: simplify, hoist, differentiate. It ends in two programs.
 *
 * The kernel differentiates by table entries, not by inputs. To carry its means back, the host
 * stands in for each output with `mean + sum of (mean derivative * d entry)`, recorded with
 * `attach`, and the same pass differentiates that. */
#ifndef AJ_CODEGEN_PLAN_H
#define AJ_CODEGEN_PLAN_H

#include "codegen/passes/differentiate.h"
#include "codegen/passes/hoist.h"

typedef struct aj_plan_request {
    const aj_tape *tape;
    const bool *wanted; /* for each input, whether it gets a Greek */
    bool no_hoist;
    aj_mode mode;
    double storage_penalty;
} aj_plan_request;

typedef struct aj_plan {
    size_t inputs, outputs, table_size;
    size_t columns, values; /* as in aj_build */
    aj_hoisted hoisted;
    bool *wanted_entries;
    aj_derivatives kernel; /* hopeful */
    /* Its inputs are the tape's and then each column's mean. Its results are the outputs, the
     * table, and the Greeks, which its pairs name. */
    aj_derivatives host;
    aj_ids late; /* the host's nodes that depend on a mean */
} aj_plan;

/* The caller frees the plan, whether or not these succeed. */
bool aj_plan_make(const aj_plan_request *request, aj_plan *plan, aj_error *error);
/* The oracle's plan, with no pass run: the table is the inputs, and the columns are the outputs and
 * then, output by output, every wanted Greek. */
bool aj_plan_direct(const aj_plan_request *request, aj_plan *plan, aj_error *error);
/* The careful twin of the plan's kernel, with the same columns. */
bool aj_plan_careful(const aj_plan *plan, aj_derivatives *kernel, aj_error *error);
void aj_plan_free(aj_plan *plan);

/* A figure is an output's value or one of the host's pairs, in that order. */
static inline size_t aj_plan_figures(const aj_plan *plan) {
    return plan->outputs + plan->host.pairs.count;
}

/* AJ_NOT_FOUND for a Greek that is always 0. An `input` of AJ_NOT_FOUND asks for the value. */
size_t aj_plan_figure(const aj_plan *plan, size_t output, size_t input);

#endif
