/* The browser's own JSON takes the place of Jansson's. */
#include "frontends/cli/escape.h"

#include <emscripten.h>

/* clang-format off */
EM_JS(char *, escape_in_javascript, (const char *string), {
    const escaped = JSON.stringify(UTF8ToString(string));
    const size = lengthBytesUTF8(escaped) + 1;
    const copy = _malloc(size);
    if (copy)
        stringToUTF8(escaped, copy, size);
    return copy;
})
/* clang-format on */

char *cli_json_escape(const char *string) { return escape_in_javascript(string); }
