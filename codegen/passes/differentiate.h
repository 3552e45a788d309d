/* Turns a flat program into one that also computes derivatives, so that no backend but the oracle
 * knows any calculus.
 *
 * The chain rule's product must be 0 when either factor is, even against NaN. That instruction,
 * `chain`, costs five of a plain product, and no analysis can prove it needless, since any value
 * may overflow. But a plain product differs from it only by giving NaN. So the fast kernel uses
 * `chain` just where a singularity is likely, and each derivative that it gives is either right or
 * not finite. A chunk of the second kind is run again on the guarded kernel, which uses it always.
 */
#ifndef AJ_CODEGEN_PASSES_DIFFERENTIATE_H
#define AJ_CODEGEN_PASSES_DIFFERENTIATE_H

#include "engine/tape/tape.h"

#include <adjoin/run.h>

/* The derivative of one result by one input. */
typedef struct aj_pair {
    aj_id result, input;
} aj_pair;

typedef AJ_VECTOR(aj_pair) aj_pairs;

/* For qsort and bsearch: by result, then by input. */
int aj_pair_order(const void *a, const void *b);
/* Among pairs in that order, the nth input of one result, or AJ_NOT_FOUND. */
size_t aj_nth_input(const aj_pairs *pairs, size_t result, size_t n);

typedef struct aj_derivative_request {
    size_t results;     /* how many to differentiate, from the first */
    const bool *wanted; /* for each input, whether to differentiate by it */
    aj_mode mode;       /* aj_choose_mode turns AJ_CHEAPER_MODE into one of the others */
    bool few_guards;    /* for the fast kernel */
    bool recomputes;    /* the recompute pass will follow */
} aj_derivative_request;

typedef struct aj_derivatives {
    /* The results that it had, and then one for each pair. It has no `stop` or `attach`. */
    aj_program program;
    aj_pairs pairs; /* in order; one that is absent is 0 whatever the inputs and draws */
    aj_mode mode;
    size_t forward; /* how many nodes come before the backward sweeps, if there are any */
    size_t bins;    /* the entries of all the rows' adjoints together */
} aj_derivatives;

/* False without memory. The caller frees the derivatives either way. */
bool aj_differentiate(const aj_program *program, const aj_derivative_request *request,
                      aj_derivatives *derivatives);
void aj_derivatives_free(aj_derivatives *derivatives);

/* Sets, for each node, whether it has a derivative by some wanted input. */
void aj_mark_active(const aj_program *program, const bool *wanted, bool *active);

/* A program whose results are the derivatives of another's one result by its first `inputs` inputs,
 * all of them wanted. It keeps its rules, so it can be differentiated again. False without memory;
 * the caller frees it either way. */
bool aj_gradient_with_rules(const aj_program *program, const bool *wanted, size_t inputs,
                            aj_program *gradient);

/* A copy of the tape whose Greeks are second derivatives. After its own outputs comes the
 * derivative for each pair. */
aj_tape *aj_tape_with_derivatives(const aj_tape *tape, const aj_pairs *pairs, aj_error *error);
/* That for every output by each input in turn: after the N outputs comes, at N * (1 + g) + o, the
 * derivative of output o by input `inputs[g]`. */
aj_tape *aj_tape_with_tangents(const aj_tape *tape, const size_t *inputs, size_t count,
                               aj_error *error);

#endif
