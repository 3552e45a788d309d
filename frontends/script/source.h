/* A script's text, and errors that point into it. */
#ifndef AJ_SCRIPT_SOURCE_H
#define AJ_SCRIPT_SOURCE_H

#include "base/text.h"

typedef struct source {
    const char *path;
    const char *text; /* decoded, so UTF-8 with no NUL inside */
} source;

typedef struct place {
    uint32_t offset;
    int line;
} place;

/* From 1, in characters. */
int aj_source_column(const source *file, place at);

/* Sets "path:line:column: cause", then the line and a caret, unless `error` is set already. */
void aj_source_refuse(const source *file, place at, aj_error *error, const char *format,
                      va_list arguments);

#endif
