/* Showing a Monte Carlo figure with only the digits that its error supports. */
#ifndef AJ_BASE_ROUNDING_H
#define AJ_BASE_ROUNDING_H

#include "base/text.h"

typedef struct aj_rounded {
    aj_digits value, error;
} aj_rounded;

/* The error to two digits, and the value to the same place: 5.29987 and 0.02514 give "5.300" and
 * "0.025". Without an error the value has 15 digits, and with an unknown one, 6. */
aj_rounded aj_round_to_error(double value, double error);

#endif
