#include "risk/run/spelling.h"

#include "base/unicode.h"
#include "engine/dates/arithmetic.h"

#include <string.h>

static bool read_tenor(const char *label, size_t length, aj_tenor *tenor) {
    char capitals[32] = "";
    if (length >= sizeof capitals || !aj_is_digit(*label))
        return false;
    for (size_t i = 0; i < length; i++)
        capitals[i] = (char)(aj_is_letter(label[i]) ? label[i] & ~0x20 : label[i]);
    return aj_tenor_parse(capitals, tenor, NULL);
}

static void add_label(aj_text *key, const char *label, size_t length) {
    aj_tenor tenor;
    size_t start = key->length;
    if (read_tenor(label, length, &tenor))
        aj_text_printf(key, "%dM%dD", aj_tenor_months(tenor), aj_tenor_days(tenor));
    else
        aj_text_printf(key, "%.*s", (int)length, label);
    for (size_t i = start; i < key->length; i++)
        key->data[i] = aj_lower(key->data[i]);
}

const char *aj_spelling_key(const char *name, aj_text *key) {
    key->length = 0;
    for (const char *open; (open = strchr(name, '['));) {
        size_t length = strcspn(open + 1, "]");
        aj_text_printf(key, "%.*s[", (int)(open - name), name);
        add_label(key, open + 1, length);
        name = open + 1 + length;
    }
    aj_text_add(key, name);
    return key->failed ? NULL : key->data;
}
