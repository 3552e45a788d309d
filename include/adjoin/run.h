/* Compiling a tape for a backend, running it, and reading the result. */
#ifndef ADJOIN_RUN_H
#define ADJOIN_RUN_H

#include <adjoin/record.h>
#include <string.h>

typedef struct aj_kernel aj_kernel;
typedef struct aj_result aj_result;
typedef struct aj_team aj_team;

/* ---- Backends ---- */

typedef struct aj_backend_info {
    bool available;
    char detail[511]; /* what it would run on, or why it cannot run */
} aj_backend_info;

/* The names in turn, from 0, and then NULL. */
AJ_API const char *aj_backend_name(size_t index);
AJ_API aj_backend_info aj_backend_probe(const char *name, int device);
/* A GPU's context and buffers are kept from run to run. This gives back those that no run is using;
 * later runs make them again. */
AJ_API void aj_release_devices(void);

/* ---- Compiling ---- */

typedef enum aj_precision { AJ_FP64, AJ_FP32 } aj_precision;
typedef enum aj_mode { AJ_CHEAPER_MODE, AJ_REVERSE, AJ_TANGENT } aj_mode;
/* Whether Greeks include the term that a jump adds, or are pathwise only, with a warning. */
typedef enum aj_jump_mode { AJ_JUMPS_AUTO, AJ_JUMPS_OFF } aj_jump_mode;

typedef struct aj_compile_options {
    size_t size;
    const char *backend; /* NULL or "auto" chooses one; a named backend never falls back */
    uint64_t paths;      /* how many the kernel will run in all, which guides "auto" */
    /* The inputs that get Greeks, where an array's name stands for its elements. NULL is all of
     * them; any other pointer with a count of 0 is none. */
    const char *const *greeks;
    size_t greek_count;
    aj_precision precision;
    aj_mode mode;
    int device;    /* which GPU, from 0 */
    bool no_hoist; /* run path-independent work in the kernel too */
    aj_jump_mode jumps;
    const char *const *greeks_of; /* the outputs that get Greeks, named in the same way */
    size_t greeks_of_count;
} aj_compile_options;

static inline aj_compile_options aj_compile_defaults(void) {
    aj_compile_options options;
    memset(&options, 0, sizeof options);
    options.size = sizeof options;
    options.paths = 100000;
    return options;
}

/* Sets the mark, among one for each input, of every input that a name in `greeks` would mean. */
AJ_API bool aj_mark_inputs(const aj_tape *tape, const char *name, bool *marks, aj_error *error);

/* The kernel keeps its own copy of the tape. NULL options are the defaults. */
AJ_API aj_kernel *aj_compile(const aj_tape *tape, const aj_compile_options *options,
                             aj_error *error);
AJ_API void aj_kernel_free(aj_kernel *kernel);

/* The listing of a compiler stage, as docs/architecture.md names them, or, where `stage` is NULL,
 * the code for the options' backend. No device is needed. */
AJ_API char *aj_emit(const aj_tape *tape, const aj_compile_options *options, const char *stage,
                     aj_error *error);

/* Only the library makes these, so the struct may grow. */
typedef struct aj_warning {
    const char *kind; /* "jump", "unreliable", "requirement", "factors", or the recorder's */
    const char *message;
    const char *file; /* NULL, and line 0, if the tape was never located */
    int line;
    const size_t *inputs; /* whose Greeks it concerns, by number */
    size_t input_count;
    const size_t *outputs;
    size_t output_count;
} aj_warning;

/* Only the library makes these, so the struct may grow. */
typedef struct aj_kernel_info {
    const aj_tape *tape; /* for its names, consts and hash */
    const char *backend;
    const char *device;
    const char *compiler; /* "" where the backend needs none */
    aj_precision precision;
    const size_t *greeks; /* the inputs that get Greeks, in order */
    size_t greek_count;
    size_t warning_count;
    double compile_seconds;
    aj_jump_mode jumps;
    const char *passed_over; /* why "auto" left out a GPU that the job was long enough for, or "" */
} aj_kernel_info;

AJ_API const aj_kernel_info *aj_kernel_about(const aj_kernel *kernel);
/* NULL past the last one. */
AJ_API const aj_warning *aj_kernel_warning(const aj_kernel *kernel, size_t index);
/* Whether the output is among the options' `greeks_of`. */
AJ_API bool aj_kernel_has_greeks(const aj_kernel *kernel, size_t output);
/* The inputs by which the output's Greek is not always 0, in order from `index` 0, and then
 * AJ_NOT_FOUND. In a book, most trades have few. */
AJ_API size_t aj_kernel_sparse_greek(const aj_kernel *kernel, size_t output, size_t index);

/* ---- Running ---- */

typedef enum aj_sampler { AJ_PHILOX, AJ_ANTITHETIC, AJ_SOBOL } aj_sampler;

typedef struct aj_binding {
    const char *name;
    double value;
} aj_binding;

/* Called on the thread that started the run, every so often. Returning false cancels the run. */
typedef bool (*aj_progress)(double fraction_done, void *data);

/* As the options' `factors`: find their number from the tape. */
enum { AJ_AUTO_FACTORS = -1 };
/* The `paths` that the command and Python give a run that has only a target error. */
enum { AJ_USUAL_CAP = 1000000000 };

typedef struct aj_run_options {
    size_t size;
    uint64_t paths; /* the antithetic sampler rounds an odd count up */
    uint64_t seed;
    const aj_binding *inputs; /* those not named keep their recorded values */
    size_t input_count;
    aj_progress progress;
    void *progress_data;
    int threads; /* 0 is every core that the process may use; the result does not depend on it */
    aj_sampler sampler;
    int factors;             /* how many normals make one step of Sobol's Brownian bridge */
    const aj_team *team;     /* NULL, or the processes that share the run: see parts.h */
    uint64_t training_paths; /* for the fits of across.h; 0 leaves it to `paths` */
    /* NULL, or your own draws in place of a sampler's, as [row][column]. There is a path for each
     * row, whatever `paths` is, and a column for each of the tape's draws. Greeks then miss jumps,
     * and warn of it. */
    const double *draws;
    size_t draw_rows, draw_columns;
    /* Unless 0, run until every output's error is at most this, in every scenario. `paths` is then
     * a cap, and stopping at it warns. The result is that of a plain run of its own paths. */
    double target_error;
} aj_run_options;

static inline aj_run_options aj_run_defaults(void) {
    aj_run_options options;
    memset(&options, 0, sizeof options);
    options.size = sizeof options;
    options.paths = 100000;
    options.seed = 42;
    options.factors = 1;
    return options;
}

/* Several threads may run one kernel at once. An output that is not finite fails the run; a Greek
 * that is not finite is NaN in the result while the others stand. NULL options are the defaults. */
AJ_API aj_result *aj_run(const aj_kernel *kernel, const aj_run_options *options, aj_error *error);
AJ_API void aj_result_free(aj_result *result);

/* Fills samples[output][path] with each output on each path of such a run, which must have no
 * target error. Paths count as in aj_print_path, so an antithetic pair is two. A GPU's kernel is
 * run on the CPU for this, and a team is ignored. */
AJ_API bool aj_run_samples(const aj_kernel *kernel, const aj_run_options *options, double *samples,
                           aj_error *error);
/* How many paths a run with these options has, or at most has. It is 0 on failure. */
AJ_API uint64_t aj_count_paths(const aj_kernel *kernel, const aj_run_options *options,
                               aj_error *error);

/* What the tape prints on one path of such a run, in fp64; "" if nothing. Sobol's path n is point
 * n / 32 of scramble n % 32. Free it with aj_string_free. */
AJ_API char *aj_print_path(const aj_tape *tape, const aj_run_options *options, uint64_t path,
                           aj_error *error);

/* ---- Results ---- */

/* A mean and its standard error. The error is 0 without draws, and NaN for a single sample. */
typedef struct aj_estimate {
    double value;
    double error;
} aj_estimate;

/* Both fields are NaN for a NULL result, an unknown name or number, and a Greek not asked for. */
AJ_API aj_estimate aj_result_value(const aj_result *result, const char *output);
AJ_API aj_estimate aj_result_greek(const aj_result *result, const char *output, const char *input);
AJ_API aj_estimate aj_result_value_at(const aj_result *result, size_t output);
AJ_API aj_estimate aj_result_greek_at(const aj_result *result, size_t output, size_t input);
/* All at once: fills values[output], and greeks[n] with those that aj_kernel_sparse_greek lists,
 * output by output. Returns how many Greeks that is. */
AJ_API size_t aj_result_estimates(const aj_result *result, aj_estimate *values,
                                  aj_estimate *greeks);

/* Only the library makes these, so the struct may grow. */
typedef struct aj_run_info {
    const aj_kernel *kernel; /* lasts as long as the result, even after aj_kernel_free */
    const double *inputs;    /* the value of each input in this run */
    uint64_t paths;
    uint64_t seed;
    aj_sampler sampler;
    int factors;
    int threads;
    double run_seconds;
    uint64_t arcs; /* behind the jump terms of its Greeks, or 0 if they have none */
    size_t warning_count;
    uint64_t training_paths; /* behind its fits, or 0 if it has none */
    double target_error;     /* 0 if there was none */
    bool has_own_draws;      /* in place of the sampler's */
} aj_run_info;

AJ_API const aj_run_info *aj_result_about(const aj_result *result);
/* What the run found, beside its kernel's warnings. NULL past the last one. */
AJ_API const aj_warning *aj_result_warning(const aj_result *result, size_t index);

#endif
