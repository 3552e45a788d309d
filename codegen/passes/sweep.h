/* What the two modes of differentiation share: their state, and the chain rule's step. */
#ifndef AJ_CODEGEN_PASSES_SWEEP_H
#define AJ_CODEGEN_PASSES_SWEEP_H

#include "codegen/builder.h"
#include "codegen/passes/differentiate.h"

typedef struct aj_derivative {
    aj_pair pair;
    aj_id node;
} aj_derivative;

typedef struct aj_sweep {
    const aj_program *from;
    const aj_derivative_request *request;
    bool *active;    /* between a wanted input and a differentiated result */
    uint8_t *hazard; /* see guards.h */
    aj_id *names;    /* each node's value in the new program */
    bool in_place;   /* the new program starts as a copy of `from`, rules and all */
    bool reverse;
    aj_builder builder;   /* with no program, the sweep builds nothing and only counts */
    size_t forward, bins; /* as in aj_derivatives */
    size_t steps, budget; /* of the chain rule; the sweep gives up once it is over budget */
    size_t instructions;  /* about how many those steps take; known only when counting */
    AJ_VECTOR(aj_derivative) found;
    aj_arena arena;
} aj_sweep;

/* Allocates and fills `active`, `hazard` and `names`, given `from` and `request`. */
bool aj_sweep_open(aj_sweep *sweep);
/* Differentiates into `program`, or with NULL only counts. The caller closes the builder. */
void aj_sweep_run(aj_sweep *sweep, aj_mode mode, size_t budget, aj_program *program);
void aj_sweep_close(aj_sweep *sweep);

static inline bool aj_sweep_going(const aj_sweep *sweep) {
    return !sweep->builder.failed && sweep->steps <= sweep->budget;
}

static inline bool aj_sweep_builds(const aj_sweep *sweep) { return sweep->builder.program; }

/* ---- For the two modes ---- */

void aj_sweep_reverse(aj_sweep *sweep);
void aj_sweep_tangent(aj_sweep *sweep);

/* The derivative of a value by itself. */
aj_id aj_sweep_unit(aj_sweep *sweep);
/* Builds a node's value in the new program. */
void aj_sweep_value(aj_sweep *sweep, aj_id id);
/* Whether a derivative flows between a node and its operand `k`. */
bool aj_sweep_flows(const aj_sweep *sweep, aj_id id, size_t k);
/* `sum + seed * (the node's partial by operand k)`, where a `sum` of AJ_NONE is 0. The seed is the
 * operand's tangent, or the node's adjoint. */
aj_id aj_sweep_carry(aj_sweep *sweep, aj_id id, size_t k, aj_id seed, aj_id sum);
void aj_sweep_found(aj_sweep *sweep, size_t result, aj_id input, aj_id node);

/* ---- partials.c ---- */

/* aj_sweep_carry's result, with `times` as the product. */
aj_id aj_sweep_add_partial(aj_sweep *sweep, aj_id id, size_t k, aj_opcode times, aj_id seed,
                           aj_id sum);
/* The share of a max or min that goes to operand `k`. */
aj_id aj_sweep_share(aj_sweep *sweep, aj_id id, size_t k);

#endif
