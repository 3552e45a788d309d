/* Which columns of a table are read, and what their cells together say about how to read them. */
#ifndef AJ_MARKET_SURVEY_H
#define AJ_MARKET_SURVEY_H

#include "frontends/market/outline.h"

/* Dates and tenors may share a column, as a book's expiries do. */
typedef enum aj_content { AJ_HOLDS_NUMBERS, AJ_HOLDS_TIMES, AJ_HOLDS_TEXT, AJ_CONTENTS } aj_content;

typedef struct aj_surveyed {
    size_t at; /* in the sheet */
    size_t counts[AJ_CONTENTS];
    bool has_codes; /* such as 0700, which make all its digits text */
    aj_content holds;
    aj_date_style dates;
} aj_surveyed;

/* Starts zeroed but for its first four fields. Release it with free(survey.columns.items). */
typedef struct aj_survey {
    const char *file;
    const aj_outline *outline;
    aj_style style;
    aj_error *error;
    AJ_VECTOR(aj_surveyed) columns; /* at least one */
    aj_unit unit;                   /* that any text around the values names */
} aj_survey;

/* Of all the columns of values, or of the one that is `wanted`. */
bool aj_survey_columns(aj_survey *survey, const char *wanted);

#endif
