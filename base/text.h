/* Building text, and reading and writing numbers, whatever the locale. */
#ifndef AJ_BASE_TEXT_H
#define AJ_BASE_TEXT_H

#include "base/error.h"

#include <stdarg.h>
#include <time.h>

/* snprintf, vsnprintf, strtod and strptime as in the C locale. */
AJ_PRINTF(3) int aj_format(char *buffer, size_t size, const char *format, ...);
int aj_vformat(char *buffer, size_t size, const char *format, va_list arguments);
double aj_parse_number(const char *text, char **end);
const char *aj_parse_time(const char *text, const char *format, struct tm *time);

/* The fewest digits that read back as the same double. Use it as `aj_shortest(x).text`. */
typedef struct aj_digits {
    char text[32];
} aj_digits;
aj_digits aj_shortest(double number);

/* Starts zeroed. `failed` sticks, so that a run of appends needs one check. */
typedef struct aj_text {
    char *data; /* NUL-terminated once anything is appended */
    size_t length, capacity;
    bool failed;
} aj_text;

/* Makes room for `extra` more bytes and a NUL, for a caller that writes them itself. */
bool aj_text_reserve(aj_text *text, size_t extra);
void aj_text_bytes(aj_text *text, const void *bytes, size_t length);
void aj_text_add(aj_text *text, const char *string);
AJ_PRINTF(2) void aj_text_printf(aj_text *text, const char *format, ...);
/* Hands the string to the caller and empties `text`; NULL if an append failed. */
char *aj_text_take(aj_text *text, aj_error *error);
void aj_text_free(aj_text *text);

#endif
