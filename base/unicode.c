#include "base/unicode.h"

#include "base/memory.h"

#include <errno.h>
#include <iconv.h>

/* Typographic characters that editors and spreadsheets put where a person typed ASCII. */
static const struct lookalike {
    const char *typographic, *plain;
} lookalikes[] = {
    {"\u00A0", " "},  {"\u2002", " "},  {"\u2003", " "},  {"\u2007", " "},  {"\u2009", " "},
    {"\u202F", " "},  {"\u3000", " "},  {"\uFEFF", ""},   {"\u200B", ""},   {"\u200E", ""},
    {"\u200F", ""},   {"\u2060", ""},   {"\u2212", "-"},  {"\u2010", "-"},  {"\u2011", "-"},
    {"\u2013", "-"},  {"\u00D7", "*"},  {"\u2264", "<="}, {"\u2265", ">="}, {"\u2260", "!="},
    {"\u2018", "'"},  {"\u2019", "'"},  {"\u201C", "\""}, {"\u201D", "\""}, {"\u201E", "\""},
    {"\u2028", "\n"}, {"\u2029", "\n"},
};

static const struct lookalike *lookalike_at(const char *at) {
    bool starts_multibyte = *at & 0x80 && !aj_continues_character(*at);
    if (!starts_multibyte)
        return NULL;
    for (size_t i = 0; i < AJ_COUNT(lookalikes); i++)
        if (strncmp(at, lookalikes[i].typographic, strlen(lookalikes[i].typographic)) == 0)
            return &lookalikes[i];
    return NULL;
}

/* East Asian keyboards type ASCII at full width, as U+FF01 to U+FF5E, which take three bytes. Gives
 * the ASCII character, or 0 for anything else. */
static char from_full_width(const char *at) {
    const unsigned char *bytes = (const unsigned char *)at;
    if (bytes[0] != 0xEF || (bytes[1] != 0xBC && bytes[1] != 0xBD))
        return 0;
    int past_ff00 = 64 * (bytes[1] & 1) + (bytes[2] & 63);
    int ascii = ' ' + past_ff00;
    return (char)(ascii <= '~' ? ascii : 0);
}

/* In place, since no replacement is longer than what it replaces. */
static void make_plain(aj_text *text) {
    char *to = text->data;
    bool quoted = false; /* between straight quotes, a curly one is just text */
    for (const char *from = to; *from;) {
        const struct lookalike *lookalike = lookalike_at(from);
        if (lookalike && !(quoted && *lookalike->plain == '"')) {
            from += strlen(lookalike->typographic);
            to = mempcpy(to, lookalike->plain, strlen(lookalike->plain));
            continue;
        }
        char narrowed = from_full_width(from);
        char c = (char)(narrowed ? narrowed : *from);
        from += narrowed ? 3 : 1;
        if (c == '\r') {
            from += *from == '\n';
            c = '\n';
        }
        if (c == '"')
            quoted = !quoted;
        else if (c == '\n')
            quoted = false;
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

/* UTF-16 shows itself by its byte-order mark, or by the zero half of a first character in ASCII. */
static const char *wide_encoding(const unsigned char *bytes, size_t length) {
    if (length < 2)
        return NULL;
    if ((bytes[0] == 0xFF && bytes[1] == 0xFE) || (bytes[0] && !bytes[1]))
        return "UTF-16LE";
    return (bytes[0] == 0xFE && bytes[1] == 0xFF) || (!bytes[0] && bytes[1]) ? "UTF-16BE" : NULL;
}

/* Refuses a NUL, and a code point past U+10FFFF, which glibc's iconv lets through. */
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

/* The bytes in the valid character that starts here, or 0. */
static size_t character_length(const char *at, aj_text *scratch) {
    for (size_t length = 1; length <= strnlen(at, 4); length++)
        if (convert(scratch, "UTF-8", at, length) && is_text(scratch))
            return length;
    return 0;
}

void aj_text_add_repaired(aj_text *text, const char *string) {
    aj_text scratch = {0};
    while (*string) {
        size_t length = character_length(string, &scratch);
        if (length)
            aj_text_bytes(text, string, length);
        else
            aj_text_add(text, "\uFFFD");
        string += aj_larger(length, 1);
    }
    text->failed |= scratch.failed;
    aj_text_free(&scratch);
}
