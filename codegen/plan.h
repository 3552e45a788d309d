/* What the compiler makes of a tape: a kernel for the paths, and a program for the host. */
#ifndef AJ_CODEGEN_PLAN_H
#define AJ_CODEGEN_PLAN_H

#include "codegen/passes/differentiate.h"
#include "codegen/passes/hoist.h"

/* What the passes need to know of a backend. */
typedef struct aj_plan_target {
    /* Tangent mode wins if it has fewer than this many times reverse mode's instructions. */
    double storage_penalty;
    size_t most_kept;    /* values for a reverse sweep, past which it gets checkpoints; 0 is any */
    size_t most_columns; /* of derivatives, past which the kernel collects them itself; 0 is any */
    bool fuses;
} aj_plan_target;

typedef struct aj_plan_request {
    const aj_tape *tape; /* any results past its outputs get columns, which the host ignores */
    const bool *wanted;  /* for each input, whether it gets a Greek */
    bool no_hoist;
    aj_mode mode;
    aj_plan_target target;
    const char *listed_stage; /* NULL, or the stage to print into `listing` */
    aj_text *listing;
} aj_plan_request;

typedef struct aj_plan {
    size_t inputs, outputs, table_size;
    size_t columns, values; /* as in aj_build */
    aj_plan_target target;
    aj_hoisted hoisted;
    aj_derivatives kernel; /* the fast one, whose program is as aj_build describes */
    aj_ids kernel_columns; /* the column of each value, and then of each of the kernel's pairs */
    /* Its inputs are the tape's and then each column's mean. Its results are the outputs, the
     * table, and the Greeks, which its pairs name. */
    aj_derivatives host;
    aj_ids late; /* the host's nodes that depend on a mean */
} aj_plan;

/* The caller frees the plan, whether or not these succeed. */
bool aj_plan_make(const aj_plan_request *request, aj_plan *plan, aj_error *error);
/* The oracle's plan, with no pass run: the table is the inputs, and the columns are the outputs and
 * then, output by output, each wanted Greek that is not always 0. */
bool aj_plan_direct(const aj_plan_request *request, aj_plan *plan, aj_error *error);
/* The guarded kernel, which has the same columns as the plan's. The caller frees it either way. */
bool aj_plan_guarded(const aj_plan *plan, aj_derivatives *kernel, aj_error *error);
void aj_plan_free(aj_plan *plan);

/* Fills the kernel's table from the values of the host's nodes. */
void aj_plan_fill_table(const aj_plan *plan, const double *host_values, double *table);

/* The names of the stages in turn, from 0, and then NULL. */
const char *aj_stage_name(size_t index);

/* The host's figures are its outputs and then its Greeks. */
static inline size_t aj_plan_figures(const aj_plan *plan) {
    return plan->outputs + plan->host.pairs.count;
}

static inline aj_id aj_plan_figure_node(const aj_plan *plan, size_t figure) {
    return plan->host.program.results
        .items[figure < plan->outputs ? figure : plan->table_size + figure];
}

#endif
