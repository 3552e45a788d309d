#include "frontends/cli/escape.h"

#include "base/unicode.h"

#include <jansson.h>

/* A file's name may be in any encoding, but JSON must be UTF-8. NULL without memory. */
static json_t *valid_string(const char *string) {
    json_t *value = json_string(string);
    if (value)
        return value;
    aj_text repaired = {0};
    aj_text_add_repaired(&repaired, string);
    value = repaired.failed ? NULL : json_string(repaired.data);
    aj_text_free(&repaired);
    return value;
}

char *cli_json_escape(const char *string) {
    json_t *value = valid_string(string);
    char *escaped = json_dumps(value, JSON_ENCODE_ANY);
    json_decref(value);
    return escaped;
}
