#include "base/error.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

const char *aj_version(void) { return AJ_VERSION; }

void aj_string_free(char *text) { free(text); }

void aj_error_set(aj_error *error, aj_status status, const char *format, ...) {
    if (!error)
        return;
    char message[sizeof error->message]; /* an argument may be the old message */
    va_list arguments;
    va_start(arguments, format);
    aj_vformat(message, sizeof message, format, arguments);
    va_end(arguments);
    error->status = status;
    memcpy(error->message, message, strlen(message) + 1);
}

bool aj_options_read(void *defaults, const void *given, aj_error *error) {
    if (!given)
        return true;
    size_t ours = *(const size_t *)defaults, theirs = *(const size_t *)given;
    if (theirs <= sizeof theirs)
        return aj_fail(error, AJ_INVALID, "options must start from their _defaults() function");
    if (theirs > ours)
        return aj_fail(error, AJ_INVALID, "these options need a newer library than " AJ_VERSION);
    memcpy((size_t *)defaults + 1, (const size_t *)given + 1, theirs - sizeof theirs);
    return true;
}
