/* A tape has no loops left, but each normal still joins some state that earlier normals made. Two
 * things about those meetings give the step away:
 *
 *  - Their lag: how many normals ago the state was last moved. Ten assets that each take a normal
 *    in turn all have a lag of 10.
 *  - Their period. Heston's two normals meet the variance and the spot, in two different ways.
 *
 * A step is the usual lag, counted in whole periods. */
#include "engine/random/factors.h"

enum { LONGEST_PERIOD = 2048, COMPARED = 4096 };

/* The normals that a node depends on lie between these, counting from 1. Both are 0 for none. */
typedef struct span {
    uint32_t earliest, latest;
} span;

/* How a normal enters the path. */
typedef struct role {
    uint32_t readers;
    uint32_t lag; /* 0 if it joins no state */
    uint32_t op;  /* of the node at which it does */
} role;

typedef struct survey {
    const aj_program *program;
    span *spans; /* by node */
    role *roles; /* by normal, from 1 */
    size_t normals;
} survey;

static void count_readers(survey *s) {
    const aj_program *program = s->program;
    for (size_t i = 0; i < program->nodes.count; i++) {
        const aj_node *node = &program->nodes.items[i];
        if (node->op == AJ_OP_NORMAL) {
            s->normals++;
            s->spans[i] = (span){(uint32_t)s->normals, (uint32_t)s->normals};
        }
        for (size_t k = 0; k < node->count; k++)
            s->roles[s->spans[aj_operands(program, node)[k]].latest].readers++;
    }
}

static span joined(span a, span b) {
    if (!a.latest || !b.latest)
        return a.latest ? a : b;
    return (span){(uint32_t)aj_smaller(a.earliest, b.earliest),
                  (uint32_t)aj_larger(a.latest, b.latest)};
}

/* A normal with several readers may be mixed with its neighbours first, as a correlation does. Then
 * a state is only what reaches far back. */
static bool is_state_for(const survey *s, span older, uint32_t normal) {
    return older.latest && older.latest < normal &&
           (s->roles[normal].readers == 1 || older.earliest <= normal / 2);
}

static void note_meeting(survey *s, const aj_node *node, uint32_t normal) {
    role *own = &s->roles[normal];
    for (size_t k = 0; !own->lag && k < node->count; k++) {
        span older = s->spans[aj_operands(s->program, node)[k]];
        if (is_state_for(s, older, normal))
            *own = (role){own->readers, normal - older.latest, node->op};
    }
}

static void find_meetings(survey *s) {
    for (size_t i = 0; i < s->program->nodes.count; i++) {
        const aj_node *node = &s->program->nodes.items[i];
        for (size_t k = 0; k < node->count; k++)
            s->spans[i] = joined(s->spans[i], s->spans[aj_operands(s->program, node)[k]]);
        note_meeting(s, node, s->spans[i].latest);
    }
}

/* Among the last normals, where every state has begun. A quarter may differ, for dates that are
 * special. */
static bool repeats_after(const survey *s, size_t period) {
    size_t count = aj_smaller(s->normals / 2, COMPARED), misses = 0;
    for (size_t n = s->normals; n > s->normals - count && 4 * misses <= count; n--)
        misses += memcmp(&s->roles[n], &s->roles[n - period], sizeof *s->roles) != 0;
    return 4 * misses <= count;
}

static size_t find_period(const survey *s) {
    for (size_t period = 1; period <= aj_smaller(s->normals / 3, LONGEST_PERIOD); period++)
        if (repeats_after(s, period))
            return period;
    return 1;
}

/* In whole periods: the longest that is at least half as common as any other. `counts` has room for
 * each. */
static size_t usual_lag(const survey *s, size_t period, uint32_t *counts) {
    size_t most = 1, lag = s->normals;
    for (size_t n = 1; n <= s->normals; n++) {
        size_t periods = (n - 1) / period - (n - 1 - s->roles[n].lag) / period;
        if (periods)
            most = aj_larger(most, ++counts[periods]);
    }
    while (lag > 1 && 2 * (size_t)counts[lag] < most)
        lag--;
    return aj_larger(lag, 1);
}

size_t aj_find_factors(const aj_tape *tape) {
    aj_arena arena = {0};
    survey s = {&tape->program, aj_arena_array(&arena, tape->program.nodes.count, span),
                .roles = aj_arena_array(&arena, tape->draws.count + 1, role)};
    uint32_t *counts = aj_arena_array(&arena, tape->draws.count + 1, uint32_t);
    size_t factors = 0;
    if (!arena.failed) {
        count_readers(&s);
        find_meetings(&s);
        size_t period = find_period(&s);
        factors = usual_lag(&s, period, counts) * period;
    }
    aj_arena_free(&arena);
    return factors;
}
