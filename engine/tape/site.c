/* Remembering and describing where nodes were recorded. */
#include "engine/tape/tape.h"

#include <xxhash.h>

static void move_to(aj_tape *tape, aj_site site) {
    aj_id *recent =
        &tape->recent_sites[XXH3_64bits(&site, sizeof site) % AJ_COUNT(tape->recent_sites)];
    if (memcmp(&tape->sites.items[*recent], &site, sizeof site) != 0) {
        if (!aj_tape_allocated(tape, aj_push(&tape->sites, site)))
            return;
        *recent = (aj_id)tape->sites.count - 1;
    }
    tape->scope.site = *recent;
}

void aj_tape_locate(aj_tape *tape, const char *file, int line) {
    if (!aj_tape_recording(tape))
        return;
    aj_site site = tape->sites.items[tape->scope.site];
    bool same_file =
        file && site.file != AJ_NONE && strcmp(tape->strings.items[site.file], file) == 0;
    if (same_file && site.line == line)
        return;
    if (!same_file)
        site.file = file ? aj_tape_string(tape, file) : AJ_NONE;
    site.line = line;
    move_to(tape, site);
}

aj_scope aj_tape_enter(aj_tape *tape, const char *op, uint8_t flags) {
    aj_scope outer = tape->scope;
    if (aj_tape_recording(tape))
        move_to(tape, (aj_site){AJ_NONE, 0, aj_tape_string(tape, op), outer.site});
    tape->scope.flags |= flags;
    tape->scope.depth++;
    tape->scope.rule_depth += (flags & AJ_IN_RULE) != 0;
    return outer;
}

static aj_id string_like(aj_tape *tape, const aj_tape *other, aj_id string) {
    return string == AJ_NONE ? AJ_NONE : aj_tape_string(tape, other->strings.items[string]);
}

void aj_tape_locate_like(aj_tape *tape, const aj_tape *other, aj_id site) {
    aj_site like = other->sites.items[site];
    if (like.caller != AJ_NONE) {
        aj_tape_locate_like(tape, other, like.caller);
        like.caller = tape->scope.site;
    }
    like.file = string_like(tape, other, like.file);
    like.op = string_like(tape, other, like.op);
    move_to(tape, like);
}

bool aj_same_place(const aj_tape *tape, aj_id a, aj_id b) {
    while (a != b && a != AJ_NONE && b != AJ_NONE) {
        const aj_site *x = &tape->sites.items[a], *y = &tape->sites.items[b];
        if (x->file != y->file || x->line != y->line || x->op != y->op)
            return false;
        a = x->caller;
        b = y->caller;
    }
    return a == b;
}

const aj_site *aj_site_located(const aj_tape *tape, aj_id site) {
    while (site != AJ_NONE && tape->sites.items[site].file == AJ_NONE)
        site = tape->sites.items[site].caller;
    return &tape->sites.items[site == AJ_NONE ? 0 : site];
}

static void describe_one(const aj_tape *tape, const aj_site *site, aj_text *text) {
    char *const *strings = tape->strings.items;
    if (site->op != AJ_NONE && site->file != AJ_NONE)
        aj_text_printf(text, "in op %s (%s:%d): ", strings[site->op], strings[site->file],
                       site->line);
    else if (site->op != AJ_NONE)
        aj_text_printf(text, "in op %s: ", strings[site->op]);
    else if (site->file != AJ_NONE)
        aj_text_printf(text, "%s:%d: ", strings[site->file], site->line);
}

size_t aj_site_describe(const aj_tape *tape, aj_id site, aj_text *text) {
    enum { SHOWN = 6 }; /* the innermost ones, with the outermost in the last place */
    const aj_site *chain[SHOWN];
    size_t count = 0;
    for (; site != AJ_NONE; site = tape->sites.items[site].caller) {
        count = aj_smaller(count + 1, SHOWN);
        chain[count - 1] = &tape->sites.items[site];
    }
    if (!count)
        return 0;
    size_t start = text->length;
    describe_one(tape, chain[--count], text);
    size_t outermost = text->length - start;
    while (count--)
        describe_one(tape, chain[count], text);
    return outermost;
}
