/* What a compiled kernel holds. */
#ifndef AJ_RISK_RUN_KERNEL_H
#define AJ_RISK_RUN_KERNEL_H

#include "codegen/plan.h"
#include "engine/tape/requirements.h"
#include "engine/tape/warnings.h"
#include "risk/jumps/jumps.h"
#include "risk/run/figures.h"
#include "risk/run/job.h"
#include "risk/run/theta.h"
#include "risk/run/watch.h"

#include <pthread.h>
#include <stdatomic.h>

/* All that changes after compiling. */
typedef struct aj_kernel_state {
    atomic_size_t references; /* the caller's, and one for each result */
    pthread_mutex_t lock;     /* guards the rest, which is made when a run first needs it */
    aj_derivatives guarded;
    aj_build build;
    aj_code *code;
    aj_kernel *in_fp64; /* to hold a kernel in fp32 to */
} aj_kernel_state;

struct aj_kernel {
    aj_kernel_info info;
    aj_compile_options options; /* less its pointers */
    aj_tape *recorded;
    aj_tape *tape;    /* the same, or a copy with a stop on each output that gets no Greeks */
    bool *wanted;     /* by input */
    bool *has_greeks; /* by output */
    aj_requirements requirements;
    aj_watch watch;
    aj_warnings warnings;
    aj_ids guards; /* see aj_list_guards */
    aj_date_kinks date_kinks;
    const aj_backend *backend;
    char passed_over[512]; /* for the info */
    aj_plan plan;
    aj_build build;
    aj_code *code;
    aj_jumps jumps;  /* less its tape, which is the next one's */
    aj_kernel *arcs; /* for the jump terms, on the same backend; NULL if there are none */
    aj_figures figures;
    /* NULL, or the kernels that run in place of this one, which then has no code, and of its plan
     * only the counts of inputs and outputs. */
    struct aj_stages *stages;
    aj_kernel_state *state;
    aj_arena arena;
};

/* The steps of compiling: what any backend needs, then the plan for one, then its code. The last
 * two may be tried again with another backend. Unless `stage` is NULL, planning prints that stage.
 */
aj_kernel *aj_kernel_new(const aj_tape *tape, const aj_compile_options *options, aj_error *error);
bool aj_kernel_plan(aj_kernel *kernel, const aj_backend *backend, const char *stage,
                    aj_text *listing, aj_error *error);
bool aj_kernel_build(aj_kernel *kernel, aj_error *error);
/* The last two, for "auto". */
bool aj_kernel_build_auto(aj_kernel *kernel, aj_error *error);

/* The backend that the options name, or NULL for "auto". */
bool aj_backend_asked(const aj_compile_options *options, const aj_backend **backend,
                      aj_error *error);

/* The code of the guarded program: see codegen/passes/differentiate.h. */
const aj_code *aj_kernel_guarded(const aj_kernel *kernel, aj_error *error);

#endif
