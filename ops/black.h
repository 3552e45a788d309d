/* What Black's formula and Bachelier's share. Both read the vol and the time only through the
 * deviation vol sqrt(time). */
#ifndef AJ_OPS_BLACK_H
#define AJ_OPS_BLACK_H

#include "ops/numerics.h"

typedef struct aj_deviation_slopes {
    aj_value vol, time;
} aj_deviation_slopes;

/* From a price's slope by the deviation. `root` is that of the time. */
aj_deviation_slopes aj_split_deviation_slope(aj_value slope, aj_value vol, aj_value root);

extern const aj_op aj_bachelier_op;

#endif
