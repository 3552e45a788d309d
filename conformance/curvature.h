/* Judging one gamma by second differences of its output's value. */
#ifndef AJ_CONFORMANCE_CURVATURE_H
#define AJ_CONFORMANCE_CURVATURE_H

#include "conformance/conformance.h"

enum { AJ_FEWEST_DIFFERENCES = 4, AJ_MOST_DIFFERENCES = 20 };

typedef struct aj_second_difference {
    double by_step, input_step; /* each is half the one before */
    aj_estimate estimate;
    double rounding;
    double one_crossing; /* roughly what one more path across a kink would add */
} aj_second_difference;

typedef struct aj_curvature {
    aj_gamma_check summary;
    aj_second_difference differences[AJ_MOST_DIFFERENCES]; /* from wide to narrow */
    size_t count;
    bool is_nested, is_one_sided;
    bool is_random;     /* whether a draw goes into the output */
    bool is_unreliable; /* whether the run that gave the gamma warned so */
    uint64_t paths;
    double threshold; /* see aj_significance */
} aj_curvature;

/* Completes the summary. The gamma is finite, and there are at least the fewest differences. */
void aj_judge_curvature(aj_curvature *curvature, aj_check *check);

#endif
