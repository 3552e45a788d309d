/* The named calendars. They hold from 1990, or from the start of TARGET in 1999 and SOFR in 2018.
 */
#include "base/memory.h"
#include "engine/dates/calendar.h"

#define NEXT_MONDAY .from_saturday = 2, .from_sunday = 1
#define NEAREST_WEEKDAY .from_saturday = -1, .from_sunday = 1
#define TWO_DAYS_ON .from_saturday = 2, .from_sunday = 2

static const aj_holiday TARGET[] = {
    {AJ_ON_DATE, .month = 1, .day = 1},        {AJ_FROM_EASTER, .day = -2, .since = 2000},
    {AJ_FROM_EASTER, .day = 1, .since = 2000}, {AJ_ON_DATE, .month = 5, .day = 1, .since = 2000},
    {AJ_ON_DATE, .month = 12, .day = 25},      {AJ_ON_DATE, .month = 12, .day = 26, .since = 2000},
};
static const int32_t TARGET_CLOSED[] = {19981231, 19991231, 20011231};

/* The bank holidays of England and Wales. */
static const aj_holiday UK[] = {
    {AJ_ON_DATE, .month = 1, .day = 1, NEXT_MONDAY},
    {AJ_FROM_EASTER, .day = -2},
    {AJ_FROM_EASTER, .day = 1},
    {AJ_ON_WEEKDAY, 5, 1, .weekday = AJ_MONDAY},  /* early May */
    {AJ_ON_WEEKDAY, 5, 25, .weekday = AJ_MONDAY}, /* spring */
    {AJ_ON_WEEKDAY, 8, 25, .weekday = AJ_MONDAY}, /* summer */
    {AJ_ON_DATE, .month = 12, .day = 25, TWO_DAYS_ON},
    {AJ_ON_DATE, .month = 12, .day = 26, TWO_DAYS_ON},
};
static const int32_t UK_CLOSED[] = {
    19950508,           /* VE Day */
    19991231,           /* the millennium */
    20020603, 20020604, /* the Golden Jubilee */
    20110429,           /* a royal wedding */
    20120604, 20120605, /* the Diamond Jubilee */
    20200508,           /* VE Day */
    20220602, 20220603, /* the Platinum Jubilee */
    20220919,           /* the Queen's funeral */
    20230508,           /* the coronation */
};
/* The May holidays that moved for VE Day and the jubilees. */
static const int32_t UK_OPEN[] = {19950501, 20020527, 20120528, 20200504, 20220530};

/* The federal holidays. */
static const aj_holiday US[] = {
    {AJ_ON_DATE, .month = 1, .day = 1, NEAREST_WEEKDAY},
    {AJ_ON_WEEKDAY, 1, 15, .weekday = AJ_MONDAY, .since = 1986}, /* Martin Luther King Day */
    {AJ_ON_WEEKDAY, 2, 15, .weekday = AJ_MONDAY},                /* Washington's Birthday */
    {AJ_ON_WEEKDAY, 5, 25, .weekday = AJ_MONDAY},                /* Memorial Day */
    {AJ_ON_DATE, .month = 6, .day = 19, NEAREST_WEEKDAY, .since = 2022},
    {AJ_ON_DATE, .month = 7, .day = 4, NEAREST_WEEKDAY},
    {AJ_ON_WEEKDAY, 9, 1, .weekday = AJ_MONDAY},  /* Labor Day */
    {AJ_ON_WEEKDAY, 10, 8, .weekday = AJ_MONDAY}, /* Columbus Day */
    {AJ_ON_DATE, .month = 11, .day = 11, NEAREST_WEEKDAY},
    {AJ_ON_WEEKDAY, 11, 22, .weekday = AJ_THURSDAY}, /* Thanksgiving */
    {AJ_ON_DATE, .month = 12, .day = 25, NEAREST_WEEKDAY},
};

static const aj_holiday NYSE[] = {
    {AJ_ON_DATE, .month = 1, .day = 1, .from_sunday = 1},
    {AJ_ON_WEEKDAY, 1, 15, .weekday = AJ_MONDAY, .since = 1998},
    {AJ_ON_WEEKDAY, 2, 15, .weekday = AJ_MONDAY},
    {AJ_FROM_EASTER, .day = -2},
    {AJ_ON_WEEKDAY, 5, 25, .weekday = AJ_MONDAY},
    {AJ_ON_DATE, .month = 6, .day = 19, NEAREST_WEEKDAY, .since = 2022},
    {AJ_ON_DATE, .month = 7, .day = 4, NEAREST_WEEKDAY},
    {AJ_ON_WEEKDAY, 9, 1, .weekday = AJ_MONDAY},
    {AJ_ON_WEEKDAY, 11, 22, .weekday = AJ_THURSDAY},
    {AJ_ON_DATE, .month = 12, .day = 25, NEAREST_WEEKDAY},
};
static const int32_t NYSE_CLOSED[] = {
    19940427,                               /* President Nixon's funeral */
    20010911, 20010912, 20010913, 20010914, /* the attacks of 11 September */
    20040611,                               /* President Reagan's funeral */
    20070102,                               /* President Ford's */
    20121029, 20121030,                     /* Hurricane Sandy */
    20181205,                               /* President Bush's funeral */
    20250109,                               /* President Carter's */
};

/* The days without a SOFR fixing: those on which SIFMA closes the bond market, and every Good
 * Friday, even one on which that market opens for the morning. */
static const aj_holiday SOFR[] = {
    {AJ_ON_DATE, .month = 1, .day = 1, .from_sunday = 1},
    {AJ_ON_WEEKDAY, 1, 15, .weekday = AJ_MONDAY},
    {AJ_ON_WEEKDAY, 2, 15, .weekday = AJ_MONDAY},
    {AJ_FROM_EASTER, .day = -2},
    {AJ_ON_WEEKDAY, 5, 25, .weekday = AJ_MONDAY},
    {AJ_ON_DATE, .month = 6, .day = 19, NEAREST_WEEKDAY, .since = 2022},
    {AJ_ON_DATE, .month = 7, .day = 4, NEAREST_WEEKDAY},
    {AJ_ON_WEEKDAY, 9, 1, .weekday = AJ_MONDAY},
    {AJ_ON_WEEKDAY, 10, 8, .weekday = AJ_MONDAY},
    {AJ_ON_DATE, .month = 11, .day = 11, .from_sunday = 1},
    {AJ_ON_WEEKDAY, 11, 22, .weekday = AJ_THURSDAY},
    {AJ_ON_DATE, .month = 12, .day = 25, NEAREST_WEEKDAY},
};
static const int32_t SOFR_CLOSED[] = {
    20040611, /* President Reagan's funeral */
    20121030, /* Hurricane Sandy */
    20181205, /* President Bush's funeral */
};

#define ALL(array) array, AJ_COUNT(array)

const aj_calendar aj_named_calendars[AJ_NAMED_CALENDARS] = {
    {"TARGET", ALL(TARGET), .closed = {ALL(TARGET_CLOSED)}},
    {"UK", ALL(UK), .closed = {ALL(UK_CLOSED)}, .open = {ALL(UK_OPEN)}},
    {"US", .holidays = ALL(US)},
    {"NYSE", ALL(NYSE), .closed = {ALL(NYSE_CLOSED)}},
    {"SOFR", ALL(SOFR), .closed = {ALL(SOFR_CLOSED)}},
    {.name = "weekends"},
};
