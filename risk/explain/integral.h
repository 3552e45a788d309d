/* The integral of each Greek along the line, times its input's move.
 *
 * The line is cut into panels. Each takes Gauss's rule of 3 points and, if that is not enough,
 * Kronrod's 7, and is split if that is not enough either. Enough means that, beyond the noise, the
 * rule agrees with the one before it, and the parts add up to the change of value over the panel.
 * Neither rule uses the ends, where a Greek may be infinite or on a tie. */
#ifndef AJ_RISK_EXPLAIN_INTEGRAL_H
#define AJ_RISK_EXPLAIN_INTEGRAL_H

#include "risk/explain/line.h"
#include "risk/explain/paths.h"

/* Some of one input's part of one output's change. */
typedef struct aj_share {
    aj_pair of;
    double *means;
    double bias; /* a bound on the error of the quadrature */
} aj_share;

/* What one output's parts can be held to. */
typedef struct aj_output_scale {
    double rounding;
    double one_jump; /* about what one path adds to the mean by crossing a jump */
    bool is_whole;   /* whether its Greeks are complete, as far as the kernel knows */
} aj_output_scale;

/* Set the first two fields and zero the rest. */
typedef struct aj_integral {
    aj_line line;
    aj_paths *paths;
    /* One for each of the kernel's Greeks, in its order, and then those of jumps on the line. */
    AJ_VECTOR(aj_share) shares;
    aj_output_scale *scales;
    double significance;   /* in errors, so that chance passes it in no figure */
    double precision;      /* that is asked for, as a share of the sizes of an output's parts */
    bool has_missed_jumps; /* for lack of runs */
    aj_arena arena;
} aj_integral;

/* One end of the line, which has been run. */
typedef struct aj_end {
    const aj_result *result;
    const double *means; /* [figure][group] */
} aj_end;

/* The caller frees the integral either way. */
bool aj_integrate(aj_integral *integral, aj_end from, aj_end to, aj_error *error);
void aj_integral_free(aj_integral *integral);

/* A small move takes few paths across a jump, or none, so their spread understates the noise of the
 * change. This is the noise of as many crossings as would make up the `rest` that the parts leave.
 */
double aj_unseen_noise(const aj_integral *integral, size_t output, double rest);
/* That rest, with both kinds of noise. */
aj_estimate aj_estimate_rest(const aj_integral *integral, size_t output, const double *means);
/* How much of a figure's size its noise cannot account for. */
double aj_beyond_noise(const aj_integral *integral, aj_estimate estimate);
/* The error that is not worth removing from a figure of this `noise`, where the sizes of the
 * output's parts add up to `gross`. */
double aj_negligible(const aj_integral *integral, size_t output, double noise, double gross);

#endif
