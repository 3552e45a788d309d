/* One Greek's bumps, from large to small, and what each of them shows. */
#ifndef AJ_CONFORMANCE_LADDER_H
#define AJ_CONFORMANCE_LADDER_H

#include "conformance/conformance.h"

/* Bumps come in rounds, and one usually suffices. */
enum { AJ_MOST_BUMPS_PER_ROUND = 5, AJ_MOST_BUMPS = 15 };

/* Both are shares of a Greek. An op's exact rule may differ by the first from the slope of its
 * approximate value. A Greek passes only if a fault as large as the second would have shown. */
#define AJ_IMMATERIAL 1e-5
#define AJ_SETTLED 0.01

enum { AJ_MANY_TIMES = 100 }; /* the paths to suggest when nothing tells how many would do */

typedef struct aj_bump_ladder {
    aj_greek_check summary;
    aj_bump bumps[AJ_MOST_BUMPS];
    double rounding[AJ_MOST_BUMPS]; /* its part of each allowance */
    aj_estimate value;              /* of the output */
    bool is_random;                 /* whether a draw goes into the output */
    bool is_across;                 /* see aj_reads_live_value */
    bool is_kinked;                 /* see aj_find_kinks */
    uint64_t paths, arcs;
    double threshold; /* see aj_significance */
} aj_bump_ladder;

/* The figures at the two ends of a bump. One end of a one-sided bump is the centre. */
typedef struct aj_bump_ends {
    double size, slope;
    double greek_below, greek_above;
    aj_estimate difference;
    double bend_error; /* of the mean of those Greeks, less the centre's */
    double rounding;
} aj_bump_ends;

/* How a ladder is spaced and grown. */
typedef struct aj_ladder_kind {
    size_t per_round;
    double ratio; /* of each bump to the next */
    /* How much of a bump's difference the payoff's bend can explain. */
    double (*bend_allowance)(const aj_bump_ladder *ladder, const aj_bump_ends *ends);
    /* Whether smaller bumps would tell more than those so far. */
    bool (*is_coarse)(const aj_bump_ladder *ladder);
} aj_ladder_kind;

void aj_bump_ladder_add(aj_bump_ladder *ladder, const aj_ladder_kind *kind,
                        const aj_bump_ends *ends);

/* The standard errors that noise alone exceeds once in ten million, from so many batches. */
double aj_significance(uint64_t batches);
/* Few paths may all behave alike by chance, and then claim an error of 0. */
bool aj_are_enough_paths(double threshold);

/* ---- One bump ---- */

/* The mean of the Greeks at the ends, less the Greek at the centre. */
double aj_bend(const aj_bump_ladder *ladder, const aj_bump_ends *ends);
/* The mean slope over a bump lies between the Greek at its centre and the mean of the Greeks at its
 * ends: a third of the way for a smooth bend, and up to all of it for a kink near the centre. This
 * is half as much again. */
double aj_bound_by_bend(const aj_bump_ladder *ladder, double bend);
double aj_bump_width(const aj_bump_ladder *ladder, size_t k);
/* The largest difference that chance explains, given its standard error. */
double aj_noise(const aj_bump_ladder *ladder, double error);
/* The size of a bump's difference, less its allowance. */
double aj_unexplained(const aj_bump_ladder *ladder, size_t k);
bool aj_is_significant(const aj_bump_ladder *ladder, size_t k);
/* The largest fault that a bump could be hiding, and which of the first `count` has the least. */
double aj_doubt(const aj_bump_ladder *ladder, size_t k);
size_t aj_least_doubtful_bump(const aj_bump_ladder *ladder, size_t count);

/* ---- The whole ladder ---- */

/* A tenth of the Greek's spread over paths: what a fault is measured against if the Greek nets to
 * less than that. */
double aj_least_greek_size(const aj_bump_ladder *ladder);
/* What a jump as large as the output's spread could add, and yet be crossed by none of so many
 * samples. */
double aj_unseen_jump(const aj_bump_ladder *ladder, uint64_t samples);

/* These complete the summary, with bump `k` as the one that tells. */
void aj_conclude(aj_bump_ladder *ladder, aj_check_verdict verdict, size_t k, const char *reason);
void aj_leave_open(aj_bump_ladder *ladder, size_t k, const char *reason, double times_the_paths);
/* Leaves the verdict open if the run can have shown nothing, and returns whether it did. `size` is
 * the Greek's. */
bool aj_leave_open_if_blind(aj_bump_ladder *ladder, size_t k, double size);

#endif
