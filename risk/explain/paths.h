/* The paths that every run of an explain shares.
 *
 * A part is a sum over many runs, of up to two kernels, whose noise largely cancels. So the paths
 * fall into fixed groups, each run keeps every figure's mean in each group, and sums are taken
 * group by group. The spread of the groups then gives the error of any sum. */
#ifndef AJ_RISK_EXPLAIN_PATHS_H
#define AJ_RISK_EXPLAIN_PATHS_H

#include "risk/progress.h"
#include "risk/run/result.h"

enum { AJ_MOST_GROUPS = 64 };

/* Set `options` and zero the rest. Once open it must not move. */
typedef struct aj_paths {
    aj_run_options options;
    aj_phases phases;
    aj_schedule schedule;
    bool has_draws;
    unsigned level; /* a group is 2^level chunks */
    size_t groups;
    double weights[AJ_MOST_GROUPS]; /* each group's share of the paths */
    size_t runs;                    /* so far */
} aj_paths;

/* Cuts the paths as this kernel would. */
bool aj_paths_open(aj_paths *paths, const aj_kernel *kernel, aj_error *error);

/* Some sets of inputs for one kernel, and what running them gives. */
typedef struct aj_points {
    const aj_kernel *kernel;
    size_t count;
    const double *inputs; /* [point][input] */
    double *means;        /* [point][figure][group] */
    aj_result **results;  /* one for each, which the caller frees */
    size_t failed;        /* on failure, the point at fault, or AJ_NOT_FOUND */
} aj_points;

/* `share` is theirs of the work that is left. On failure no result is made. */
bool aj_paths_run(aj_paths *paths, aj_points *points, double share, aj_error *error);

/* A figure's mean in each group. */
typedef struct aj_means {
    double of[AJ_MOST_GROUPS];
} aj_means;

/* Adds `weight` times one figure's means to another's. */
void aj_add_means(const aj_paths *paths, double *sum, double weight, const double *means);
aj_estimate aj_estimate_means(const aj_paths *paths, const double *means);

#endif
