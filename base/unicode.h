/* Turning a file, as an editor or spreadsheet saved it, into plain text. */
#ifndef AJ_BASE_UNICODE_H
#define AJ_BASE_UNICODE_H

#include "base/text.h"

/* Fills an empty `text` from UTF-8, UTF-16 or Windows-1252. The result is UTF-8 with no byte-order
 * mark, lines end in LF, and typographic spaces, dashes and quotes become ASCII. Binary
 * data is refused under `name`. */
bool aj_text_decode(aj_text *text, const char *name, const char *bytes, size_t length,
                    aj_error *error);

/* Appends the string, with U+FFFD in place of each byte that is not part of valid UTF-8. */
void aj_text_add_repaired(aj_text *text, const char *string);

/* Whether a byte of UTF-8 is the second or a later one of its character. */
static inline bool aj_continues_character(char byte) { return (byte & 0xC0) == 0x80; }

/* Unlike <ctype.h>, these ignore the locale. */
static inline bool aj_is_control(char c) { return (unsigned char)c < ' ' && c != '\t'; }
static inline bool aj_is_digit(char c) { return c >= '0' && c <= '9'; }
static inline bool aj_is_letter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }
static inline char aj_lower(char c) { return (char)(aj_is_letter(c) ? c | 0x20 : c); }

/* Whether two strings differ at most in the case of ASCII letters. */
static inline bool aj_same_folded(const char *a, const char *b) {
    while (*a && aj_lower(*a) == aj_lower(*b))
        a++, b++;
    return !*a && !*b;
}

#endif
