#include "base/unicode.h"

#include "base/memory.h"

#include <errno.h>
#include <iconv.h>

static const struct twin {
    const char *typographic, *plain;
} twins[] = {
    {"\u00A0", " "},  {"\u2002", " "},  {"\u2003", " "},  {"\u2007", " "},  {"\u2009", " "},
    {"\u202F", " "},  {"\u3000", " "},  {"\uFEFF", ""},   {"\u200B", ""},   {"\u200E", ""},
    {"\u200F", ""},   {"\u2060", ""},   {"\u2212", "-"},  {"\u2010", "-"},  {"\u2011", "-"},
    {"\u2013", "-"},  {"\u00D7", "*"},  {"\u2264", "<="}, {"\u2265", ">="}, {"\u2260", "!="},
    {"\u2018", "'"},  {"\u2019", "'"},  {"\u201C", "\""}, {"\u201D", "\""}, {"\u201E", "\""},
    {"\u2028", "\n"}, {"\u2029", "\n"},
};

static const struct twin *twin_at(const char *at) {
    for (size_t i = 0; *at & 0x80 && !aj_continues_character(*at) && i < AJ_COUNT(twins); i++)
        if (strncmp(at, twins[i].typographic, strlen(twins[i].typographic)) == 0)
            return &twins[i];
    return NULL;
}

/* East Asian keyboards type ASCII at full width, as U+FF01 to U+FF5E. 0 for anything else. */
static char narrow_twin(const char *at) {
    const unsigned char *bytes = (const unsigned char *)at;
    if (bytes[0] != 0xEF || (bytes[1] != 0xBC && bytes[1] != 0xBD))
        return 0;
    int twin = ' ' + 64 * (bytes[1] & 1) + (bytes[2] & 63);
    return (char)(twin <= '~' ? twin : 0);
}

/* In place, since no twin is longer than what it replaces. */
static void make_plain(aj_text *text) {
    char *to = text->data;
    bool quoted = false; /* between straight quotes, a curly one is just text */
    for (const char *from = to; *from;) {
        const struct twin *twin = twin_at(from);
        if (twin && !(quoted && *twin->plain == '"')) {
            from += strlen(twin->typographic);
            to = mempcpy(to, twin->plain, strlen(twin->plain));
            continue;
        }
        char c = *from++;
        if (narrow_twin(from - 1)) {
            c = narrow_twin(from - 1);
            from += 2;
        }
        if (c == '\r') {
            from += *from == '\n';
            c = '\n';
        }
        quoted = c != '\n' && quoted != (c == '"');
        *to++ = c;
    }
    *to = '\0';
    text->length = (size_t)(to - text->data);
}

/* False if the bytes are not in that encoding; lack of memory shows in `text`. */
static bool convert(aj_text *text, const char *encoding, const char *bytes, size_t length) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1) {
        text->failed |= errno == ENOMEM;
        return false;
    }
    text->length = 0;
    char *from = (char *)bytes;
    bool valid = true;
    do {
        char buffer[1 << 14], *to = buffer;
        size_t room = sizeof buffer;
        if (length && iconv(converter, &from, &length, &to, &room) == (size_t)-1)
            valid = errno == E2BIG;
        aj_text_bytes(text, buffer, sizeof buffer - room);
    } while (valid && length);
    iconv_close(converter);
    return valid;
}

/* UTF-16 shows itself by its mark, or by the zero half of a first character in ASCII. */
static const char *wide_encoding(const unsigned char *bytes, size_t length) {
    if (length < 2)
        return NULL;
    if ((bytes[0] == 0xFF && bytes[1] == 0xFE) || (bytes[0] && !bytes[1]))
        return "UTF-16LE";
    return (bytes[0] == 0xFE && bytes[1] == 0xFF) || (!bytes[0] && bytes[1]) ? "UTF-16BE" : NULL;
}

/* glibc's UTF-8 still takes code points past Unicode's last. */
static bool is_text(const aj_text *text) {
    const unsigned char *bytes = (const unsigned char *)text->data;
    for (size_t i = 0; i < text->length; i++)
        if (!bytes[i] || bytes[i] > 0xF4 || (bytes[i] == 0xF4 && bytes[i + 1] > 0x8F))
            return false;
    return true;
}

bool aj_text_decode(aj_text *text, const char *name, const char *bytes, size_t length,
                    aj_error *error) {
    const char *wide = wide_encoding((const unsigned char *)bytes, length);
    bool valid = wide ? convert(text, wide, bytes, length)
                      : convert(text, "UTF-8", bytes, length) ||
                            convert(text, "WINDOWS-1252", bytes, length);
    if (text->failed)
        return aj_fail_memory(error);
    if (!valid || !is_text(text))
        return aj_fail(error, AJ_INVALID, "%s is not a text file; save it as UTF-8 text", name);
    make_plain(text);
    return true;
}
