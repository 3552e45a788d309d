/* An op made ready for checking: shapes for its arguments, and points in its domain. */
#ifndef AJ_CONFORMANCE_OPS_CHECKED_OP_H
#define AJ_CONFORMANCE_OPS_CHECKED_OP_H

#include "engine/tape/tape.h"

#include <adjoin/op_check.h>
#include <adjoin/run.h>

/* A script's op may need an argument that is known while recording, such as a count. */
typedef enum aj_form { AJ_AS_NUMBER, AJ_AS_ARRAY, AJ_AS_KNOWN, AJ_FORMS } aj_form;

typedef struct aj_checked_op {
    const aj_ops *ops;
    aj_op_finding finding;
    aj_form *forms; /* one per parameter */
    /* The length of arrays that declare none, and the value of known arguments. */
    size_t open_length;
    size_t inputs, outputs;
    bool is_brief;        /* it is tried at few points on the oracle, with no search for seams */
    aj_tape *tape, *bare; /* the op alone, with rules and without */
    aj_kernel *oracle;    /* of `tape` */
    /* [finding.points][inputs]: as sampled, and after the op's `into_domain`. */
    double *sampled, *points;
    aj_arena arena;
} aj_checked_op;

/* Start from a zeroed struct with `ops` and `finding.op`. An op that cannot be recorded or
 * sampled gets its verdict and no points; false is for lack of memory. */
bool aj_checked_op_prepare(aj_checked_op *checked, aj_error *error);
bool aj_checked_op_sample(aj_checked_op *checked, const double *at, aj_error *error);
void aj_checked_op_free(aj_checked_op *checked);

/* How many inputs a parameter takes. */
size_t aj_checked_op_length(const aj_checked_op *checked, size_t parameter);
/* Whether a node of `bare` lies in a standard op. */
bool aj_is_in_standard_op(const aj_checked_op *checked, aj_id id);
/* Records the op on new inputs and outputs, whose names start with `prefix`. */
void aj_checked_op_record(const aj_checked_op *checked, aj_tape *tape, const char *prefix);

/* Keeps the gravest verdict, and the first of equals. Returns whether this one was kept. */
AJ_PRINTF(3)
bool aj_checked_op_judge(aj_checked_op *checked, aj_op_verdict verdict, const char *format, ...);
/* "x = 0.3, width = 2", which lasts as long as `checked`. */
const char *aj_checked_op_describe(aj_checked_op *checked, const double *point);

/* Compiles with hoisting off. */
aj_kernel *aj_compile_unhoisted(const aj_tape *tape, const char *backend, int device,
                                aj_error *error);
/* Runs one path. Each output has 1 + inputs figures: its value, then its slopes. */
bool aj_run_at_point(const aj_kernel *kernel, const double *point, double *figures,
                     aj_error *error);

/* Whether two ways to the same figure differ by no more than rounding, beside figures of `size`. */
bool aj_figures_alike(double a, double b, double size);
/* The largest finite magnitude, and at least 1. */
double aj_figures_size(const double *figures, size_t count);

/* The checks. A failed one is a verdict; false is an error. */
bool aj_check_derivatives(aj_checked_op *checked, bool second_order, aj_error *error);
bool aj_check_seams(aj_checked_op *checked, aj_error *error);
bool aj_compare_with_oracle(aj_checked_op *checked_ops, size_t count, const char *backend,
                            int device, aj_error *error);

#endif
