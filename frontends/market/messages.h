/* The pieces of a message about a file or a value. */
#ifndef AJ_MARKET_MESSAGES_H
#define AJ_MARKET_MESSAGES_H

#include "base/text.h"

#include <adjoin/arrays.h>

/* A user's text, cut short if need be, and with no control characters. */
typedef struct aj_excerpt {
    char text[320];
} aj_excerpt;
aj_excerpt aj_excerpt_of(const char *text);
/* The same for the name of an array's element, as "vol[1Y][90]". */
aj_excerpt aj_element_excerpt(const char *name, const aj_axis *axes, size_t axis_count,
                              size_t element);

typedef struct aj_sentence {
    char text[800];
} aj_sentence;
/* Fills the sentence, and gives its text. */
AJ_PRINTF(2) const char *aj_say(aj_sentence *sentence, const char *format, ...);

/* Fails with "file:line: " before the cause, where there is a file. */
AJ_PRINTF(4)
void aj_refuse_line(aj_error *error, const char *file, int line, const char *format, ...);
#define aj_fail_at(...) (aj_refuse_line(__VA_ARGS__), aj_false())

#endif
