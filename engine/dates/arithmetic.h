/* Adding months and days. */
#ifndef AJ_ENGINE_DATES_ARITHMETIC_H
#define AJ_ENGINE_DATES_ARITHMETIC_H

#include <adjoin/dates.h>

static inline int aj_tenor_months(aj_tenor tenor) { return 12 * tenor.years + tenor.months; }
static inline int aj_tenor_days(aj_tenor tenor) { return 7 * tenor.weeks + tenor.days; }

typedef struct aj_offset {
    int months, days;
    bool keeps_month_end; /* the last day of a month goes to the last of another */
} aj_offset;

/* The sum may be outside the years allowed. */
aj_date aj_add_offset(aj_date date, aj_offset offset);

#endif
