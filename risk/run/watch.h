/* Counting the paths that break a user's requirement on a draw, and warning of them.
 *
 * The kernel is compiled from a copy of the tape that has one more result for each `require` line:
 * 1 on a path that breaks it, and else 0. Its mean is tallied like any figure, so the share is the
 * same at any thread or rank count. It has no slope, and no analysis of conditions sees it. */
#ifndef AJ_RISK_RUN_WATCH_H
#define AJ_RISK_RUN_WATCH_H

#include "codegen/plan.h"
#include "engine/statistics/tally.h"
#include "engine/tape/conditions.h"

enum { AJ_MOST_WATCHED = 64 }; /* the last one stands for any further lines too */

/* Starts zeroed. */
typedef struct aj_watch {
    aj_tape *tape;                  /* the copy, or NULL if there is nothing to watch */
    size_t count;                   /* of lines */
    aj_node lines[AJ_MOST_WATCHED]; /* the first `require` of each */
    bool has_further_lines;
    aj_marks *outputs, *inputs; /* the lines that each is concerned in */
    size_t first_figure;        /* of the shares, among a scenario's figures */
} aj_watch;

/* False without memory. The caller frees the watch either way. */
bool aj_watch_make(const aj_tape *tape, aj_watch *watch);
void aj_watch_free(aj_watch *watch);

/* Sets the shares among a scenario's `moments`, from its sums for one chunk. */
void aj_watch_tally(const aj_watch *watch, const aj_plan *plan, const double *sums,
                    aj_moment *moments);
/* Warns `requirement` of each line that some path broke. False without memory. */
bool aj_warn_of_broken_requirements(aj_result *result);

#endif
