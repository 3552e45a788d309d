#include "codegen/roll/constancy.h"

static void observe_firsts(aj_word_pattern *patterns, const uint32_t *words, size_t count,
                           bool is_new) {
    for (size_t i = 0; i < count; i++)
        patterns[i].first = is_new || patterns[i].first == words[i] ? words[i] : AJ_NONE;
}

/* The trip before this one lies just before `words`. */
static void observe_steps(aj_word_pattern *patterns, const uint32_t *words, size_t count,
                          bool is_new) {
    for (size_t i = 0; i < count; i++) {
        aj_word_pattern *p = &patterns[i];
        uint32_t step = words[i] - (words - count)[i];
        p->is_even = is_new || (p->is_even && p->step == step);
        p->step = step ? step : p->step;
    }
}

/* Gives the next run. */
static const uint32_t *observe_run(aj_word_pattern *patterns, aj_run_layout layout,
                                   const uint32_t *at, bool is_new, bool *has_looped) {
    uint32_t trips = at[1];
    observe_firsts(patterns, at, layout.head + layout.trip, is_new);
    at += layout.head + layout.trip;
    for (uint32_t trip = 1; trip < trips; trip++, at += layout.trip) {
        observe_steps(patterns + layout.head, at, layout.trip, !*has_looped);
        *has_looped = true;
    }
    observe_firsts(patterns + layout.head + layout.trip, at, layout.tail, is_new);
    return at + layout.tail;
}

aj_word_pattern **aj_word_patterns(const aj_rolled *rolled, aj_arena *arena) {
    aj_word_pattern **bodies = aj_arena_array(arena, rolled->bodies.count, aj_word_pattern *);
    bool *has_looped = aj_arena_array(arena, rolled->bodies.count, bool);
    const uint32_t *schedule = rolled->schedule.items, *at = schedule + 1;
    while (!arena->failed && at < schedule + schedule[0]) {
        uint32_t body = at[0];
        aj_run_layout layout = aj_body_layout(&rolled->bodies.items[body]);
        bool is_new = !bodies[body];
        if (is_new)
            bodies[body] =
                aj_arena_array(arena, layout.head + layout.trip + layout.tail, aj_word_pattern);
        if (bodies[body])
            at = observe_run(bodies[body], layout, at, is_new, &has_looped[body]);
    }
    return arena->failed ? NULL : bodies;
}
