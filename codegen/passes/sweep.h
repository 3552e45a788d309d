/* What the two modes of differentiation share: their state, and each primitive's calculus. */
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
    uint8_t *hazard; /* where a hopeful program expects a singularity */
    aj_id *names;    /* each node's value in the new program */
    bool in_place;   /* the new program starts as a copy of `from`, rules and all */
    bool reverse;
    aj_builder builder;  /* with no program, the sweep is a rehearsal that only counts its work */
    size_t forward;      /* how many new nodes come before the backward sweeps */
    size_t work, budget; /* a sweep gives up once it has carried more derivatives than this */
    AJ_VECTOR(aj_derivative) found;
    aj_arena arena;
} aj_sweep;

/* Allocates and fills `active`, `hazard` and `names`, given `from` and `request`. */
bool aj_sweep_open(aj_sweep *sweep);
void aj_sweep_close(aj_sweep *sweep);

static inline bool aj_sweep_going(const aj_sweep *sweep) {
    return !sweep->builder.failed && sweep->work <= sweep->budget;
}

/* The derivative of a value by itself. */
static inline aj_id aj_sweep_unit(aj_sweep *sweep) {
    return sweep->builder.program ? aj_build_constant(&sweep->builder, 1) : 0;
}

/* Builds a node's value in the new program. */
void aj_sweep_value(aj_sweep *sweep, aj_id id);
/* Whether a derivative flows between a node and its operand `k`. */
bool aj_sweep_flows(const aj_sweep *sweep, aj_id id, size_t k);
/* `sum + seed * (the node's partial by operand k)`, where a `sum` of AJ_NONE is 0. The seed is the
 * operand's tangent, or the node's adjoint. */
aj_id aj_sweep_carry(aj_sweep *sweep, aj_id id, size_t k, aj_id seed, aj_id sum);
void aj_sweep_found(aj_sweep *sweep, size_t result, aj_id input, aj_id node);

/* `seed` times the node's partial by operand `k`, with `times` as the product. */
aj_id aj_sweep_partial(aj_sweep *sweep, aj_id id, size_t k, aj_opcode times, aj_id seed);
/* The share of a max or min that goes to operand `k`. */
aj_id aj_sweep_share(aj_sweep *sweep, aj_id id, size_t k);

void aj_sweep_reverse(aj_sweep *sweep);
void aj_sweep_tangent(aj_sweep *sweep);

#endif
