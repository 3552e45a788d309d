/* Proving ops right or wrong.
 *
 * At points sampled from an op's domain with a fixed seed, the checks hold its adjoint to an
 * extrapolated bump, its tangent to its adjoint, its rule to its expansion, its second derivatives
 * to a bump of the first, and each available backend, with hoisting off, to the oracle. A
 * search from those points holds the branches of each `piecewise` to meeting. Points
 * where the op is not finite, or where a requirement fails, are outside the domain. */
#ifndef ADJOIN_OP_CHECK_H
#define ADJOIN_OP_CHECK_H

#include <adjoin/ops.h>

typedef struct aj_op_report aj_op_report;

typedef struct aj_op_check_options {
    size_t size;
    const char *op; /* the name of the one op to check; NULL is all of them */
    /* The one backend to hold to the oracle; NULL or "auto" is all that are available. */
    const char *backend;
    /* One point in place of a sample, and first order only: the first argument is `*at`. */
    const double *at;
    int device;
} aj_op_check_options;

static inline aj_op_check_options aj_op_check_defaults(void) {
    aj_op_check_options options;
    memset(&options, 0, sizeof options);
    options.size = sizeof options;
    return options;
}

typedef enum aj_op_verdict {
    AJ_OP_RIGHT,
    AJ_OP_KINKED,   /* right, but at a point where the slopes on the two sides differ */
    AJ_OP_UNTESTED, /* no point was in its domain, or no bump there settled */
    AJ_OP_WRONG
} aj_op_verdict;

/* Only the library makes these, so the struct may grow. */
typedef struct aj_op_finding {
    const aj_op *op;
    aj_op_verdict verdict;
    /* False if it is wrong, and also if it is a rule that a sample of points could not test. */
    bool passed;
    const char *detail; /* which check, argument and point; "" if there is nothing to say */
    size_t nodes;       /* that one use records, its rule included */
    size_t points;
    /* A failing point, or else the first: the first result, and its slope by `argument` from the
     * adjoint and from the bump. They are NaN if there was no point. */
    const char *point, *argument;
    double value, adjoint, bump;
} aj_op_finding;

/* `ops` must outlast the report. A wrong op is a finding, not an error. */
AJ_API aj_op_report *aj_check_ops(const aj_ops *ops, const aj_op_check_options *options,
                                  aj_error *error);
AJ_API void aj_op_report_free(aj_op_report *report);
AJ_API bool aj_op_report_passed(const aj_op_report *report);
/* The findings in the registry's order, and the backends that were held to the oracle. Each gives
 * NULL past the last. */
AJ_API const aj_op_finding *aj_op_report_finding(const aj_op_report *report, size_t index);
AJ_API const char *aj_op_report_backend(const aj_op_report *report, size_t index);

#endif
