#include "codegen/roll/constancy.h"

static const uint32_t *observe(uint32_t *known, const uint32_t *words, size_t count,
                               bool is_first) {
    for (size_t i = 0; i < count; i++)
        known[i] = is_first || known[i] == words[i] ? words[i] : AJ_NONE;
    return words + count;
}

uint32_t **aj_constant_words(const aj_rolled *rolled, aj_arena *arena) {
    uint32_t **bodies = aj_arena_array(arena, rolled->bodies.count, uint32_t *);
    const uint32_t *schedule = rolled->schedule.items, *at = schedule + 1;
    while (bodies && at < schedule + schedule[0]) {
        uint32_t body = at[0], trips = at[1];
        aj_run_layout layout = aj_body_layout(&rolled->bodies.items[body]);
        bool is_first = !bodies[body];
        if (is_first)
            bodies[body] = aj_arena_array(arena, layout.head + layout.trip + layout.tail, uint32_t);
        if (!bodies[body])
            return NULL;
        at = observe(bodies[body], at, layout.head, is_first);
        for (uint32_t trip = 0; trip < trips; trip++)
            at = observe(bodies[body] + layout.head, at, layout.trip, is_first && trip == 0);
        at = observe(bodies[body] + layout.head + layout.trip, at, layout.tail, is_first);
    }
    return bodies;
}
