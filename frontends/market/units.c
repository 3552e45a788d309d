#include "frontends/market/units.h"

#include "base/unicode.h"

#include <string.h>

// clang-format off
static const char *const units[] = {
    "%", "\u2030", "percent", "per cent", "per-cent", "percentage", "percentages", "pct", "prozent",
    "bp", "bps", "b.p.", "basis point", "basis points", "basis pts", "vol points", "vol pts",
    "x100", "x 100", "x1000", "x 1000", "x1,000", "\u00D7100", "\u00D71000", "in 1000", "in 1,000",
    "000s", "000's", "'000", "1000s", "1,000s", "thousand", "thousands", "tsd", "teur",
    "million", "millions", "mn", "mln", "mio", "billion", "billions", "bn", "bln", "mrd",
    "trillion", "trillions", "lakh", "lakhs", "crore", "crores", NULL};
/* These have other meanings, so they count only alone, or where a unit is expected. */
static const char *const weak_units[] = {"k", "m", "mm", "mil", "000", NULL};
static const char *const currencies[] = {
    "$", "\u20AC", "\u00A3", "\u00A5", "usd", "eur", "gbp", "jpy", "chf", "cad", "aud", NULL};
// clang-format on

/* Some text, and a word in it. */
typedef struct place {
    const char *text, *word, *after;
} place;

/* The words to look for are in lower case, and the text in any. */
static bool starts_with(const char *at, const char *word) {
    while (*word && aj_lower(*at) == *word)
        at++, word++;
    return !*word;
}

static const char *end_of_previous(place p) {
    while (p.word > p.text && p.word[-1] == ' ')
        p.word--;
    return p.word;
}

static bool follows(place p, const char *word) {
    const char *end = end_of_previous(p);
    if ((size_t)(end - p.text) < strlen(word))
        return false;
    const char *start = end - strlen(word);
    bool is_inside_word = start > p.text && aj_is_letter(start[-1]) && aj_is_letter(*word);
    return !is_inside_word && starts_with(start, word);
}

/* The unit in "up 5%" belongs to that number, and the one in "not %" to none. */
static bool is_spoken_for(place p) {
    const char *previous = end_of_previous(p);
    bool follows_number = previous > p.text && aj_is_digit(previous[-1]);
    return follows_number || aj_is_digit(*p.after) || follows(p, "not");
}

static bool is_unit(place p, bool is_weak) {
    bool follows_currency = false, precedes_currency = false; /* as in "USDm" and "k EUR" */
    for (const char *const *currency = currencies; *currency; currency++) {
        follows_currency |= follows(p, *currency);
        precedes_currency |= starts_with(p.after + (*p.after == ' '), *currency);
    }
    bool starts_word = p.word == p.text || !aj_is_letter(p.word[-1]) || follows_currency;
    bool ends_word = !aj_is_letter(*p.after) || precedes_currency;
    if (is_spoken_for(p) || (*p.word != '%' && !(starts_word && ends_word)))
        return false;
    bool is_alone = p.word == p.text && !*p.after;
    bool is_bracketed = (follows(p, "(") || follows(p, "[")) && *p.word != 'K'; /* a strike */
    bool is_expected = is_bracketed || follows(p, "in") || follows_currency || precedes_currency;
    return !is_weak || is_alone || is_expected;
}

static bool has_unit_at(place p, const char *const *words, bool is_weak) {
    for (; *words; words++) {
        if (!starts_with(p.word, *words))
            continue;
        p.after = p.word + strlen(*words);
        bool is_company = strcmp(*words, "bp") == 0 && strncmp(p.word, "BP", 2) == 0;
        if (is_unit(p, is_weak || is_company))
            return true;
    }
    return false;
}

bool aj_names_unit(const char *text) {
    size_t letters = 0; /* just before the place */
    for (place p = {text, .word = text}; *p.word; p.word++) {
        /* Inside a word, a unit can start only after a currency's code. */
        bool may_start = aj_is_letter(*p.word) ? letters == 0 || letters == 3 : *p.word != ' ';
        if (may_start && (has_unit_at(p, units, false) || has_unit_at(p, weak_units, true)))
            return true;
        letters = aj_is_letter(*p.word) ? letters + 1 : 0;
    }
    return false;
}
