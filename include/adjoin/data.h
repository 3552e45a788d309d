/* Values that are known while recording: numbers, dates, tenors and text. */
#ifndef ADJOIN_DATA_H
#define ADJOIN_DATA_H

#include <adjoin/arrays.h>
#include <adjoin/dates.h>

typedef enum aj_datum_kind {
    AJ_NUMBER_DATUM,
    AJ_DATE_DATUM,
    AJ_TENOR_DATUM,
    AJ_TEXT_DATUM,
    AJ_MISSING_DATUM /* an empty or bad cell, which is an error only if it is read */
} aj_datum_kind;

/* What a const, or a cell of a table, can be. An input is numbers, or one date. */
typedef struct aj_datum {
    aj_datum_kind kind;
    union {
        double number;
        int32_t day; /* as in aj_date */
        aj_tenor tenor;
        const char *text;
    };
} aj_datum;

/* A number in the fewest digits that are exact, and "N/A" for what is missing. The text lasts as
 * long as the datum's own and as `room`. */
AJ_API const char *aj_datum_format(aj_datum datum, aj_date_text *room);
/* Two missing ones are equal, and so are 12M and 1Y. */
AJ_API bool aj_datum_equal(aj_datum a, aj_datum b);

/* Notes a const of any kind: a single value, with no axes, or an array from its elements, row by
 * row. All is copied but the text of a missing element. */
AJ_API void aj_tape_note_const_data(aj_tape *tape, const char *name, const aj_axis *axes,
                                    size_t axis_count, const aj_datum *elements);
/* An element of any const, which is missing past the end. Its aj_const has NaN for each that is
 * not a number. */
AJ_API aj_datum aj_tape_const_datum(const aj_tape *tape, size_t index, size_t element);
/* All of them, or NULL if they are numbers. */
AJ_API const aj_datum *aj_tape_const_data(const aj_tape *tape, size_t index);

#endif
