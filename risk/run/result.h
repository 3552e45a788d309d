/* What a result holds. */
#ifndef AJ_RISK_RUN_RESULT_H
#define AJ_RISK_RUN_RESULT_H

#include "risk/run/kernel.h"

#include <adjoin/solve.h>

/* One of the results that a staged kernel's rests on. `outputs` has the staged tape's for each of
 * its own. It is NULL where they are the same, and empty where they are a stage's means. */
typedef struct aj_result_part {
    aj_result *result;
    const aj_ids *outputs;
} aj_result_part;

struct aj_result {
    aj_run_info info;
    aj_warnings warnings;
    AJ_VECTOR(aj_result_part) parts;
    const aj_result *plain; /* the part that gives the outputs, or NULL if there are none */
    AJ_VECTOR(aj_solve_report) solves; /* from the review */
    aj_arena arena;                    /* for their numbers */
    uint64_t batches;
    bool has_date_ties;     /* a date is on a kink: see theta.h */
    double *largest_shares; /* by figure: see aj_largest_share */
    aj_estimate figures[];  /* the kernel's; those shares and a copy of the inputs follow */
};

/* Keeps the kernel alive, and leaves the figures to the caller. NULL without memory. */
aj_result *aj_result_new(const aj_run_info *info);

/* As aj_warn_of. */
bool aj_result_warn(aj_result *result, aj_concern *concern, const char *rest);
/* How that goes on for every `unreliable` figure. */
#define AJ_UNTRUSTED "cannot be trusted, nor can their errors"

#endif
