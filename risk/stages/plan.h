/* What a staged kernel holds, and what its parts ask of one another.
 *
 * The values across paths are numbered in the tape's order. Value `k` is input `inputs + k` of the
 * plain tape, and of every tape that is made from it. */
#ifndef AJ_RISK_STAGES_PLAN_H
#define AJ_RISK_STAGES_PLAN_H

#include "engine/tape/across.h"
#include "risk/run/result.h"
#include "risk/stages/fit.h"
#include "risk/stages/quantile.h"
#include "risk/stages/stages.h"

#include <adjoin/across.h>

/* A kernel with an output for each of some values: what it is the mean or quantile of. */
typedef struct aj_reduction {
    aj_kernel *kernel; /* NULL if there are none */
    aj_ids values;
} aj_reduction;

/* The training paths are run once, for the columns that the fits need and that need no fit. What
 * lies between one fit and the next is then worked out a column at a time. */
typedef struct aj_training {
    aj_kernel *kernel; /* NULL if no column is kept */
    aj_ids kept;       /* the node behind each of its outputs */
    aj_ids steps;      /* the nodes to work out, in order; empty if the stage has no fit */
    aj_ids own;        /* the fits, coefficients and leasts among those */
    bool has_live_fit;
} aj_training;

/* Its means and quantiles need only earlier stages. Its fits may need those too, and one another.
 */
typedef struct aj_stage {
    aj_reduction means, quantiles;
    aj_training training;
} aj_stage;

/* An output whose Greeks go through a mean, a quantile or a fit. */
typedef struct aj_link {
    aj_pair pair; /* the output, and the value */
    size_t first; /* of its adjoints: one for the value, and one for each of a fit's coefficients */
} aj_link;

/* Carries the adjoints of some values back to the inputs, and to earlier values. */
typedef struct aj_sweep {
    aj_kernel *kernel;
    bool is_on_training_paths, has_quantile;
    aj_ids outputs; /* the staged tape's, for each of the kernel's */
    aj_ids links;
} aj_sweep;

/* What an output reads, beyond the paths. A live value adds noise to its value and its Greeks. An
 * exercise rule is best only to first order, so its noise shows in the Greeks. */
enum aj_noise { AJ_FROM_LIVE_VALUE = 1, AJ_FROM_EXERCISE = 2 };

struct aj_stages {
    const aj_tape *tape;
    aj_tape *plain;
    size_t inputs;
    aj_ids nodes;           /* of each value */
    uint8_t *noises;        /* by output */
    unsigned noise;         /* all of those that reach a figure */
    bool *is_active;        /* by value: Greeks go through it */
    bool *is_read_by_paths; /* by value */
    bool *looks_ahead;      /* by value: a rule whose payoff reads the result of another exercise */
    size_t largest_basis;
    aj_kernel *kernel; /* of the plain tape */
    AJ_VECTOR(aj_stage) stages;
    AJ_VECTOR(aj_link) links; /* in order */
    size_t adjoints;
    AJ_VECTOR(aj_sweep) sweeps; /* in the order that they run */
    aj_arena arena;
};

static inline const aj_node *aj_value_node(const aj_stages *s, size_t value) {
    return &s->tape->program.nodes.items[s->nodes.items[value]];
}

static inline aj_id aj_value_operand(const aj_stages *s, size_t value, size_t k) {
    return aj_operands(&s->tape->program, aj_value_node(s, value))[k];
}

static inline size_t aj_value_of_node(const aj_stages *s, aj_id node) {
    return s->plain->program.nodes.items[node].immediate - s->inputs;
}

/* The value itself, or for a coefficient its fit. */
static inline size_t aj_value_head(const aj_stages *s, size_t value) {
    bool is_coefficient = aj_value_node(s, value)->op == AJ_OP_COEFFICIENT;
    return is_coefficient ? aj_value_of_node(s, aj_value_operand(s, value, 0)) : value;
}

static inline bool aj_value_is_live(const aj_stages *s, size_t value) {
    aj_opcode op = aj_value_node(s, aj_value_head(s, value))->op;
    return op != AJ_OP_RULE && op != AJ_OP_LEAST;
}

/* ---- Compiling ---- */

typedef struct aj_staging {
    aj_stages *stages;
    const aj_kernel *whole;
    const aj_backend *backend;
    aj_error *error;
} aj_staging;

/* Lists the values, and what reads them. False without memory. */
bool aj_stages_survey(aj_stages *s, const aj_kernel *whole, aj_arena *scratch);

/* A copy of the plain tape with no output and no requirement; NULL without memory. */
aj_tape *aj_stage_tape(const aj_stages *s);
/* Both free the tape, which may be NULL. The first gives Greeks by the whole's inputs and by the
 * values that are true in `wanted`, or none if that is NULL. The second is for aj_job_rows. */
aj_kernel *aj_compile_for_means(const aj_staging *c, aj_tape *tape, const bool *wanted);
aj_kernel *aj_compile_for_rows(const aj_staging *c, aj_tape *tape);
/* As for means, but never in fp32, which would round paths into and out of a quantile's window. */
aj_kernel *aj_compile_for_windows(const aj_staging *c, aj_tape *tape, const bool *wanted);

/* `is_own` says which values are this stage's. */
bool aj_training_compile(const aj_staging *c, const bool *is_own, aj_training *training);
/* Also finds the active values, and so comes before the plain kernel. */
bool aj_sweeps_compile(const aj_staging *c);

/* ---- Running ---- */

/* One scenario on one set of paths: a job's own, or a replicate. */
typedef struct aj_trial {
    const aj_stages *stages;
    aj_job job; /* for the paths; its inputs are `inputs` */
    uint64_t training_paths;
    const struct aj_trial *whole; /* for a replicate, the job's own; or NULL */
    uint32_t scrambles;           /* for a replicate under Sobol, or 0 */
    bool keeps_frozen;            /* the frozen values are known already */
    double *inputs;               /* of the plain tape */
    aj_window *windows;           /* by value, for quantiles */
    aj_fit *fits;                 /* by value, for live fits */
    aj_result *result;            /* NULL, or where to keep the results that it rests on */
    aj_arena arena;
} aj_trial;

/* The caller closes the trial either way. */
bool aj_trial_open(aj_trial *t, const aj_stages *s, const aj_job *job, const double *inputs,
                   aj_error *error);
void aj_trial_close(aj_trial *t);
/* Takes the frozen values of a trial that has settled. */
void aj_trial_freeze(aj_trial *t, const aj_trial *from);
/* Runs a kernel on the trial's paths or its training paths. NULL on failure. */
aj_result *aj_trial_run(const aj_trial *t, const aj_kernel *kernel, const double *inputs,
                        bool is_on_training_paths, aj_error *error);
/* Keeps a result for the review, or frees it. `outputs` is as in aj_result_part. */
bool aj_trial_keep(const aj_trial *t, aj_result *result, const aj_ids *outputs, aj_error *error);
aj_job aj_training_job(const aj_trial *t);

/* These fill the trial's inputs: with every value, and with those of one stage's fits. */
bool aj_settle(aj_trial *t, aj_error *error);
bool aj_train(aj_trial *t, const aj_training *training, aj_error *error);
/* Fills the whole kernel's figures, from the plain kernel's result. */
bool aj_sweep_back(const aj_trial *t, const aj_figures *layout, const aj_result *plain,
                   double *figures, aj_error *error);

/* Seeds for streams that share no draw with the job's: see docs/draws.md. */
static inline uint64_t aj_seed_beyond(uint64_t seed, uint64_t steps) {
    return seed + steps * UINT64_C(0x9E3779B97F4A7C15);
}

/* Copies a warning about one of the kernels behind a staged one. */
bool aj_adopt_warning(const aj_stages *s, const aj_warning *warning, const aj_ids *outputs,
                      aj_warnings *into);
bool aj_warn_of_values(const aj_trial *t);

#endif
