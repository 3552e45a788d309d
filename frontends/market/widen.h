/* Giving a setting the labels and positions that entries such as "vol[1Y][90]" ask for. It is done
 * for many entries at once, since each new column moves every element. */
#ifndef AJ_MARKET_WIDEN_H
#define AJ_MARKET_WIDEN_H

#include "frontends/market/locate.h"

typedef struct aj_widening {
    const aj_portion *parts; /* at least one, and each with a subscript */
    size_t count;
    size_t most_positions; /* by which an axis with no labels may grow */
    bool takes_any_label;  /* else only a const takes one, and only a date */
} aj_widening;

/* A setting with no shape takes its number of axes from the first part. A part that cannot fit is
 * passed over, to be refused when it is located. */
bool aj_setting_widen(aj_setting *setting, aj_widening widening, aj_error *error);

#endif
