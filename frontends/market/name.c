#include "frontends/market/name.h"

#include "base/unicode.h"

#include <adjoin/arrays.h>

#define BLANKS " \t\n"

enum { POSITION_DIGITS = 9 };

char *aj_trim(char *text) {
    text += strspn(text, BLANKS);
    size_t length = strlen(text);
    while (length && strchr(BLANKS, text[length - 1]))
        text[--length] = '\0';
    return text;
}

const char *aj_find_equals(const char *assignment) {
    bool is_inside = false;
    for (const char *at = assignment; *at; at++) {
        if (*at == '=' && !is_inside)
            return at;
        is_inside = *at == '[' || (is_inside && *at != ']');
    }
    return strchr(assignment, '=');
}

/* ---- Subscripts ---- */

/* A label may hold brackets, so the one that closes a subscript is the last, or is before another.
 */
static char *closing_bracket(char *open) {
    char *from = open + 1 + strspn(open + 1, " ");
    char *end_quote = *from == '"' ? strchr(from + 1, '"') : NULL;
    for (char *at = end_quote ? end_quote : from; (at = strchr(at, ']')); at++) {
        char next = at[1 + strspn(at + 1, " ")];
        if (!next || next == '[')
            return at;
    }
    return NULL;
}

static aj_subscript unquote(char *text) {
    size_t length = strlen(text);
    bool is_quoted = length >= 2 && *text == '"' && text[length - 1] == '"';
    if (is_quoted)
        text[length - 1] = '\0';
    return (aj_subscript){text + is_quoted, is_quoted};
}

/* Cuts the text up in place. Gives how many subscripts it is, or 0 if it is anything else. */
static size_t cut_subscripts(char *open, aj_subscript subscripts[AJ_MAX_AXES]) {
    size_t count = 0;
    while (open) {
        char *close = closing_bracket(open);
        if (!close || count == AJ_MAX_AXES)
            return 0;
        *close = '\0';
        subscripts[count] = unquote(aj_trim(open + 1));
        if (!*subscripts[count++].text)
            return 0;
        open = strchr(close + 1, '[');
    }
    return count;
}

aj_name aj_name_read(const char *text, aj_arena *arena) {
    const char *copy = aj_arena_string(arena, text);
    aj_name whole = {.text = copy, .stem = copy};
    char *pieces = *text && strchr(text + 1, '[') ? aj_arena_string(arena, text) : NULL;
    if (!pieces)
        return whole;
    aj_subscript subscripts[AJ_MAX_AXES];
    char *open = strchr(pieces + 1, '[');
    size_t count = cut_subscripts(open, subscripts);
    if (!count)
        return whole;
    *open = '\0';
    return (aj_name){copy, aj_trim(pieces),
                     aj_arena_copy(arena, subscripts, count, sizeof *subscripts), count};
}

const char *aj_name_key(const aj_name *name, size_t count, aj_text *key) {
    key->length = 0;
    aj_text_add(key, name->stem);
    for (size_t i = 0; i < count; i++) {
        aj_text_add(key, "[");
        aj_text_add(key, name->subscripts[i].text);
        aj_text_add(key, "]");
    }
    return key->failed ? NULL : key->data;
}

size_t aj_position_of(aj_subscript subscript) {
    size_t digits = strspn(subscript.text, "0123456789");
    bool is_whole_number = digits && digits <= POSITION_DIGITS && !subscript.text[digits];
    return is_whole_number ? (size_t)strtol(subscript.text, NULL, 10) : AJ_NOT_FOUND;
}

/* ---- The finder ---- */

static const char *fold(aj_text *key) {
    for (size_t i = 0; i < key->length; i++)
        key->data[i] = aj_lower(key->data[i]);
    return key->data;
}

static bool load_key(aj_finder *finder, const char *text) {
    return aj_name_key(&(aj_name){.stem = text}, 0, &finder->key);
}

/* The number that the text has, which is `number` if it is new. NULL without memory. */
static size_t *enter(struct aj_spellings *spellings, const char *text, size_t number) {
    if (!aj_reserve(&spellings->numbers, spellings->numbers.count + 1))
        return NULL;
    size_t at = aj_names_add(&spellings->texts, text);
    if (at == spellings->numbers.count)
        spellings->numbers.items[spellings->numbers.count++] = number;
    return at == AJ_NOT_FOUND ? NULL : &spellings->numbers.items[at];
}

void aj_finder_add(aj_finder *finder, const char *text, size_t number) {
    size_t *folded = load_key(finder, text) && enter(&finder->exact, text, number)
                         ? enter(&finder->folded, fold(&finder->key), number)
                         : NULL;
    if (!folded)
        finder->key.failed = true;
    else if (*folded != number)
        *folded = AJ_NOT_FOUND;
}

static size_t look_up(const struct aj_spellings *spellings, const char *text) {
    size_t at = aj_names_find(&spellings->texts, text);
    return at < spellings->numbers.count ? spellings->numbers.items[at] : AJ_NOT_FOUND;
}

static size_t find_key(aj_finder *finder) {
    size_t number = look_up(&finder->exact, finder->key.data);
    return number != AJ_NOT_FOUND ? number : look_up(&finder->folded, fold(&finder->key));
}

size_t aj_finder_find(aj_finder *finder, const char *text) {
    return load_key(finder, text) ? find_key(finder) : AJ_NOT_FOUND;
}

size_t aj_finder_find_start(aj_finder *finder, const aj_name *name, size_t *taken) {
    *taken = name->count;
    size_t number = aj_finder_find(finder, name->text);
    for (size_t count = name->count + 1; number == AJ_NOT_FOUND && count--;) {
        *taken = count;
        number = aj_name_key(name, count, &finder->key) ? find_key(finder) : AJ_NOT_FOUND;
    }
    return number;
}

const char *aj_finder_nearest(const aj_finder *finder, const char *text) {
    aj_suggestion nearest = {.wanted = text};
    for (size_t i = 0; i < finder->exact.texts.count; i++)
        aj_suggest(&nearest, finder->exact.texts.items[i]);
    return nearest.best;
}

static void free_spellings(struct aj_spellings *spellings) {
    aj_names_free(&spellings->texts);
    free(spellings->numbers.items);
}

void aj_finder_free(aj_finder *finder) {
    free_spellings(&finder->exact);
    free_spellings(&finder->folded);
    aj_text_free(&finder->key);
    *finder = (aj_finder){0};
}
