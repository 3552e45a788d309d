/* The natural cubic spline. Its coefficients are recorded once for each set of points, and a call
 * finds its piece as ops/interpolation.h does. */
#ifndef AJ_OPS_SPLINE_H
#define AJ_OPS_SPLINE_H

#include "ops/interpolation.h"

/* A function and its first two derivatives at a point. */
typedef struct aj_jet {
    aj_value value, slope, curvature;
} aj_jet;

/* At x, once it is held between the first knot and the last. The caller has checked the points. */
aj_jet aj_spline_jet(aj_call *call, aj_value x, const aj_operand *xs, const aj_operand *ys);

extern const aj_op aj_spline_op;

#endif
