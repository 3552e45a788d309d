/* What a backend is: a short table of functions that compile a program and sum ranges of paths.
 * Chunking, threads, merging, progress and cancellation belong to risk/run/. */
#ifndef AJ_BACKENDS_BACKEND_H
#define AJ_BACKENDS_BACKEND_H

#include "codegen/plan.h"
#include "engine/random/stream.h"

/* What to compile. It lasts as long as the code does. */
typedef struct aj_build {
    const aj_tape *tape;
    /* What codegen/pipeline.c ends with: no dead node, and no primitive marked AJ_NO_KERNEL. Its
     * inputs are the table. Its results are the columns before the bins; none is a leaf, though two
     * may be the same node. The oracle gets NULL. */
    const aj_program *program;
    size_t table_size;
    size_t columns;
    size_t values;          /* how many columns, from the first, are outputs and not derivatives */
    size_t bins;            /* how many, at the end, are the sums of deposits and collects */
    const aj_pairs *greeks; /* for the oracle: the output and input of each later column */
    aj_precision precision;
    int device;
} aj_build;

/* A backend's compiled code starts with this. Several runs may read it at once. */
typedef struct aj_code {
    char device[256];
    char compiler[256];
} aj_code;

/* One run. Every scenario sees the same draws. */
typedef struct aj_task {
    const aj_stream *stream;
    const double *tables; /* [scenario][table_size] */
    size_t scenarios;
    double nudge; /* for the oracle: see aj_job */
} aj_task;

/* A chunk's sums for one scenario: the mean of each column, and then, for each value, its sum of
 * squared deviations from that mean. An antithetic sample is the average of its pair of paths. */
static inline size_t aj_sums_size(const aj_build *build) { return build->columns + build->values; }

typedef struct aj_probe {
    bool available;
    bool has_gpu;     /* that is not software, whether or not it can be used */
    bool discrete;    /* a GPU of its own, neither software nor integrated */
    double fp64_rate; /* of a GPU at its best, in multiply-adds a second */
    char detail[500];
} aj_probe;

static inline aj_probe aj_probe_refusal(const aj_error *why) {
    aj_probe probe = {0};
    aj_format(probe.detail, sizeof probe.detail, "%s", why->message);
    return probe;
}

typedef struct aj_backend {
    const char *name;
    bool is_oracle; /* runs the tape as recorded: no pass comes first */
    bool is_gpu;    /* has one worker, which takes many chunks at a time */
    bool has_fp32;
    aj_plan_target target;

    aj_probe (*probe)(int device);
    /* The code as text, with no need of a device. */
    bool (*emit)(const aj_build *build, aj_text *text, aj_error *error);
    aj_code *(*compile)(const aj_build *build, aj_error *error);
    void (*release)(aj_code *code);
    /* Optional, for "auto". From bytecode's build, the seconds that this backend would save on so
     * many paths, less those that it would take to compile. */
    double (*gain)(const aj_build *build, double paths);
    /* Optional. A limit of this backend that could make the build give NaN where the oracle does
     * not, in words for an error message; NULL if there is none. */
    const char *(*nan_hint)(const aj_build *build);

    /* A worker is one thread's state for one task. */
    void *(*open)(const aj_code *code, const aj_task *task, aj_error *error);
    /* Fills sums[chunk][scenario][aj_sums_size]. A chunk's bits depend on that chunk alone, and a
     * column that is constant, and no bin, has exactly that mean. */
    bool (*sum)(void *worker, const aj_chunk *chunks, size_t count, double *sums, aj_error *error);
    /* Fills values[chunk][value][stride] with the first scenario's values on each path. An
     * antithetic sample is two paths, side by side. */
    bool (*rows)(void *worker, const aj_chunk *chunks, size_t count, double *values, size_t stride,
                 aj_error *error);
    /* Optional. How many chunks of so many samples the worker would like next; else it is 1. */
    size_t (*take)(void *worker, size_t samples);
    void (*close)(void *worker);
} aj_backend;

/* The oracle first; NULL past the last. */
const aj_backend *aj_backend_at(size_t index);
const aj_backend *aj_backend_named(const char *name, aj_error *error);
/* Fails, with the probe's reason, for a backend that cannot run here. */
bool aj_backend_require(const aj_backend *backend, int device, aj_error *error);

#endif
