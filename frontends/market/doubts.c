#include "frontends/market/doubts.h"

enum { MOST_ENTRIES = 10 };

static void add(aj_doubts *doubts, const char *kind, const char *file, int line,
                const char *cause) {
    aj_arena *arena = &doubts->arena;
    aj_error located;
    aj_refuse_line(&located, file, line, "%s", cause);
    aj_doubt doubt = {
        {kind, aj_arena_string(arena, located.message), aj_arena_string(arena, file), .line = line},
        aj_arena_string(arena, cause)};
    arena->failed = arena->failed || !aj_push(&doubts->list, doubt);
}

void aj_doubt_entry(aj_doubts *doubts, const aj_entry *entry) {
    aj_sentence cause;
    if (entry->doubt && doubts->list.count < MOST_ENTRIES)
        add(doubts, "ambiguous", entry->file, entry->line,
            aj_say(&cause, "'%s' %s", aj_excerpt_of(entry->name.text).text, entry->doubt));
}

void aj_doubt_shift(aj_doubts *doubts, const char *file, int line, const char *cause) {
    if (*cause && doubts->list.count < MOST_ENTRIES)
        add(doubts, "level", file, line, cause);
}

void aj_doubt_unit(aj_doubts *doubts, const char *file, int line) {
    if (line)
        add(doubts, "ambiguous", file, line,
            "this line names a unit, but the values were read as they are written");
}

void aj_doubt_use(aj_doubts *doubts, const aj_market_file *file, int line) {
    add(doubts, "unused", file->name, line,
        file->is_table ? "the payoff has no input or const of this table's name"
                       : "the payoff uses nothing in this file; each row should hold one of its "
                         "names and a value");
}

void aj_doubts_pass(const aj_doubts *doubts, aj_tape *tape) {
    for (size_t i = 0; i < doubts->list.count; i++) {
        const aj_doubt *doubt = &doubts->list.items[i];
        aj_tape_locate(tape, doubt->warning.file, doubt->warning.line);
        aj_tape_warn(tape, doubt->warning.kind, doubt->cause);
        aj_tape_locate(tape, NULL, 0);
    }
}

void aj_doubts_free(aj_doubts *doubts) {
    free(doubts->list.items);
    aj_arena_free(&doubts->arena);
}
