/* What the stages of a check share. */
#ifndef AJ_CONFORMANCE_CONFORMANCE_H
#define AJ_CONFORMANCE_CONFORMANCE_H

#include "risk/bumping.h"
#include "risk/progress.h"
#include "risk/stages/inspect.h"

#include <adjoin/check.h>

/* Budgets count instructions of the differentiated program, so that a check's path counts, and with
 * them its verdicts, do not depend on how busy the machine is. */
#define AJ_ORACLE_BUDGET 2e8
#define AJ_REPLICATE_BUDGET 8 /* as a multiple of the run whose errors they give */
#define AJ_BUMP_BUDGET 1e11
#define AJ_TIMING_BUDGET 4e8
#define AJ_ORACLE_SLOWNESS 32 /* against vector code; a software GPU is taken to be as slow */

enum { AJ_CONVERGENCE_RUNS = 8 };

typedef struct aj_checked_greek {
    aj_greek_check summary;
    const aj_bump *bumps;
} aj_checked_greek;

struct aj_check {
    aj_check_info info;
    AJ_VECTOR(aj_backend_check) backends;
    AJ_VECTOR(aj_checked_greek) greeks;
    AJ_VECTOR(aj_gamma_check) gammas;
    aj_result *result;
    aj_risk *risk;                               /* NULL unless gammas were asked for */
    aj_result *convergence[AJ_CONVERGENCE_RUNS]; /* at doubling path counts; the rest are NULL */
    aj_arena arena;

    /* Used only while checking. */
    const aj_tape *tape;
    aj_compile_options compile;
    aj_run_options run;
    aj_phases phases;
    uint64_t paths; /* as asked, so perhaps 0 */
    bool is_random; /* whether a draw goes into any output */
    /* For following one path: the tape, or if it is staged its plain copy. `inputs` are that one's,
     * so they go on with the values across paths, as a short run settled them. */
    const aj_tape *of_path;
    double *inputs;
    aj_kernel *settler; /* these two stay zeroed unless the tape is staged */
    aj_trial settled;
    uint64_t compared_training_paths; /* the most, when backends are compared */
    double *magnitudes;               /* by output: see engine/tape/magnitude.h */
    aj_kernel *runner;                /* the fastest fp64 kernel that matched the oracle */
    double slowness;                  /* the least among those that did: 1 for compiled code */
    aj_kernel *plain;                 /* on the runner's backend, without Greeks */
    /* By input. */
    bool *has_gammas;
    bool *is_read;   /* false if only outputs without Greeks can depend on it */
    size_t *mirrors; /* the input that must move with it, or AJ_NOT_FOUND */
};

/* aj_check_run on these backends, of which the first is the oracle. */
aj_check *aj_check_on(const aj_backend *const *backends, size_t count, const aj_tape *tape,
                      const aj_check_options *options, aj_error *error);

/* The stages, in order. */
bool aj_measure_magnitudes(aj_check *check, aj_error *error);
bool aj_compare_backends(aj_check *check, const aj_backend *const *backends, size_t count,
                         aj_error *error);
bool aj_bump_greeks(aj_check *check, aj_error *error);
bool aj_check_gammas(aj_check *check, const aj_check_options *options, aj_error *error);
bool aj_measure_cost(aj_check *check, aj_error *error);
bool aj_summarise_check(aj_check *check, aj_error *error);

/* See aj_input_level. */
static inline double aj_check_level(const aj_check *check, size_t input) {
    return aj_input_level(check->tape, input, check->inputs[input]);
}

bool aj_asks_for_gammas(const aj_check *check);
size_t aj_outputs_with_greeks(const aj_check *check);
/* How many inputs get Greeks and are read. */
size_t aj_bumped_inputs(const aj_check *check);

/* Text that lasts as long as the check. Without memory it is "", and the arena has failed. */
AJ_PRINTF(2) const char *aj_check_text(aj_check *check, const char *format, ...);

/* The instructions that a run costs, roughly, with its arcs. For `batches` see aj_job. */
double aj_run_work(const aj_kernel *kernel, uint64_t paths, uint64_t batches);
typedef double aj_work(const void *context, uint64_t paths);
/* The most paths whose work is within the budget, as a power of two between the bounds. */
uint64_t aj_paths_within(double budget, aj_work *work, const void *context, uint64_t least,
                         uint64_t most);
uint64_t aj_paths_of_one_run(double budget, const aj_kernel *kernel, uint64_t least, uint64_t most);
/* The training paths on which the oracle can afford the Greeks of the tape's regressions. */
uint64_t aj_oracle_training_paths(const aj_kernel *oracle);
/* `usual`, or more for a staged tape, whose shorter runs cost no less. */
uint64_t aj_fewest_paths(const aj_check *check, uint64_t usual);

/* aj_run on the check's inputs, seed and sampler. */
aj_result *aj_check_replay(const aj_check *check, const aj_kernel *kernel, uint64_t paths,
                           aj_error *error);
/* The same, for comparing backends: on few training paths, with few replicates, and with none for
 * the noise of exercise rules. For `nudge` see aj_job. */
aj_result *aj_check_sample(const aj_check *check, const aj_kernel *kernel, uint64_t paths,
                           double nudge, aj_error *error);

#endif
