#include "codegen/roll/roller.h"

/* Instructions in all bodies together: about a second of a C compiler's time. */
enum { CODE_BUDGET = 2000 };

typedef struct ranked {
    size_t trips, body;
} ranked;

static int busiest_first(const void *a, const void *b) {
    const ranked *x = a, *y = b;
    if (x->trips != y->trips)
        return x->trips > y->trips ? -1 : 1;
    return (x->body > y->body) - (x->body < y->body);
}

static void free_bodies(aj_rolled *rolled) {
    while (rolled->bodies.count)
        aj_body_free(&rolled->bodies.items[--rolled->bodies.count]);
}

/* Marks the bodies that do not fit the budget once the busier ones have their share. */
static bool mark_excess(const aj_rolled *rolled, ranked *ranks, bool *excess) {
    for (size_t b = 0; b < rolled->bodies.count; b++)
        ranks[b] = (ranked){rolled->bodies.items[b].trips, b};
    qsort(ranks, rolled->bodies.count, sizeof *ranks, busiest_first);
    size_t size = 0;
    for (size_t i = 0; i < rolled->bodies.count; i++) {
        size += rolled->bodies.items[ranks[i].body].instructions.count;
        excess[ranks[i].body] = size > CODE_BUDGET;
    }
    return size > CODE_BUDGET;
}

static bool split_into_instructions(aj_roller *roller, const bool *excess) {
    aj_span *whole = roller->spans.items;
    size_t count = roller->spans.count;
    memset(&roller->spans, 0, sizeof roller->spans);
    bool ok = true;
    for (const aj_span *span = whole; ok && span < whole + count; span++) {
        if (!excess[span->body]) {
            ok = aj_push(&roller->spans, *span);
            continue;
        }
        for (uint32_t i = 0; ok && i < span->period * span->trips; i++)
            ok = aj_push(&roller->spans, (aj_span){span->start + i, 1, 1, 0});
    }
    free(whole);
    return ok;
}

/* Code that will not roll is cut into single instructions, of which there are few kinds. It is then
 * in effect interpreted, which bounds the compile time, and costs little: code that long would not
 * fit the instruction cache. */
static bool fit_budget(aj_roller *roller, aj_rolled *rolled, aj_arena *scratch) {
    ranked *ranks = aj_arena_array(scratch, rolled->bodies.count, ranked);
    bool *excess = aj_arena_array(scratch, rolled->bodies.count, bool);
    if (!ranks || !excess)
        return false;
    if (!mark_excess(rolled, ranks, excess))
        return true;
    free_bodies(rolled);
    return split_into_instructions(roller, excess) && aj_make_bodies(roller, rolled);
}

bool aj_roll(const aj_program *program, size_t most_iterations, aj_rolled *rolled) {
    *rolled = (aj_rolled){.program = program};
    aj_arena scratch = {0};
    aj_roller roller = {.program = program,
                        .at = aj_arena_array(&scratch, program->nodes.count, aj_id),
                        .position = aj_arena_array(&scratch, program->nodes.count, uint32_t),
                        .last_fetch = aj_arena_array(&scratch, program->nodes.count, uint32_t)};
    for (aj_id i = 0; !scratch.failed && i < program->nodes.count; i++) {
        bool is_leaf = aj_is_leaf(program->nodes.items[i].op);
        roller.position[i] = is_leaf ? AJ_NONE : (uint32_t)roller.length;
        if (!is_leaf)
            roller.at[roller.length++] = i;
    }
    bool ok = !scratch.failed && aj_find_spans(&roller) && aj_make_bodies(&roller, rolled) &&
              fit_budget(&roller, rolled, &scratch) &&
              aj_write_schedule(&roller, most_iterations, rolled);
    free(roller.spans.items);
    aj_arena_free(&scratch);
    return ok;
}

void aj_rolled_free(aj_rolled *rolled) {
    free_bodies(rolled);
    free(rolled->bodies.items);
    free(rolled->schedule.items);
    free(rolled->segments.items);
    *rolled = (aj_rolled){0};
}
