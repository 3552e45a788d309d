/* What a calendar holds: yearly holidays, and the exceptions to them. */
#ifndef AJ_ENGINE_DATES_CALENDAR_H
#define AJ_ENGINE_DATES_CALENDAR_H

#include "engine/dates/civil.h"

#include <adjoin/dates.h>

typedef enum aj_holiday_kind {
    AJ_ON_DATE,    /* `month` and `day` */
    AJ_ON_WEEKDAY, /* the first `weekday` on or after that date */
    AJ_FROM_EASTER /* `day` days after Easter Sunday */
} aj_holiday_kind;

typedef struct aj_holiday {
    aj_holiday_kind kind;
    int month, day;
    aj_weekday weekday;
    int from_saturday, from_sunday; /* days by which a date that falls on one moves */
    int since;                      /* its first year */
} aj_holiday;

/* In order, each written as the number 20270315. */
typedef struct aj_date_list {
    const int32_t *items;
    size_t count;
} aj_date_list;

struct aj_calendar {
    const char *name; /* NULL for a user's own */
    const aj_holiday *holidays;
    size_t holiday_count;
    aj_date_list closed, open;
    unsigned joined; /* a bit for each named calendar that closes this one too */
};

enum { AJ_NAMED_CALENDARS = 6 };
extern const aj_calendar aj_named_calendars[AJ_NAMED_CALENDARS];

bool aj_calendar_is_open(const aj_calendar *calendar, int32_t day);

#endif
