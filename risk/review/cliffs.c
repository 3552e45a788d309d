#include "risk/review/cliffs.h"

#include "engine/tape/conditions.h"
#include "risk/review/probes.h"

enum { POINTS = 16, DEEPEST = 36, MOST_BISECTIONS = 200 /* on one circle */ };
static const double RADII[] = {2.5, 1.2, 3.2, 1.8}, SPACING = 2 * M_PI / POINTS;

/* A rise this many times the range is a pole, which the tails of the run will show. */
static const double POLE = 4;

/* What one circle has shown of a probe. */
typedef struct extent {
    double lowest, highest;
    double before, after; /* its largest change between two points, */
    int point;            /* the second of which is this */
} extent;

/* A probe that is being followed, and its values at the two ends of an interval. */
typedef struct rise {
    aj_probe probe;
    double before, after, most;
} rise;

typedef struct search {
    const aj_program *program;
    const double *inputs;
    double widest;
    aj_probes probes;
    double *before, *after;
    bool *has_jumped; /* by node, between those two sets of values, at a known jump */
    extent *extents;  /* by probe */
    rise *rises;
    aj_circle circle;
    int bisections_left;
    aj_cliffs *cliffs;
    bool failed;
} search;

static void evaluate(const search *s, double angle, double *values) {
    aj_leaves leaves = {s->inputs, aj_circle_draws(&s->circle, angle)};
    aj_program_update(s->program, &s->probes.moving, leaves, values);
}

/* A division that is known to jump is a sign, and so is its own condition. */
static bool flips(const search *s, aj_id jump) {
    bool is_sign = s->program->nodes.items[jump].op == AJ_OP_DIV;
    aj_id condition = is_sign ? jump : aj_jump_condition(s->program, jump);
    return (s->before[condition] > 0) != (s->after[condition] > 0);
}

static void trace_known_jumps(const search *s) {
    if (!s->probes.jumps.count)
        return;
    memset(s->has_jumped, 0, s->program->nodes.count * sizeof *s->has_jumped);
    for (size_t n = 0; n < s->probes.jumps.count; n++)
        s->has_jumped[s->probes.jumps.items[n]] = flips(s, s->probes.jumps.items[n]);
    for (size_t n = 0; n < s->probes.moving.count; n++) {
        const aj_node *node = &s->program->nodes.items[s->probes.moving.items[n]];
        for (size_t k = 0; k < node->count; k++)
            s->has_jumped[s->probes.moving.items[n]] |=
                s->has_jumped[aj_operands(s->program, node)[k]];
    }
}

/* ---- Once round ---- */

static void widen_extents(const search *s, int point) {
    for (size_t n = 0; n < s->probes.list.count; n++) {
        aj_probe probe = s->probes.list.items[n];
        extent *e = &s->extents[n];
        double before = aj_probe_read(probe, s->before), after = aj_probe_read(probe, s->after);
        e->lowest = after < e->lowest ? after : e->lowest;
        e->highest = after > e->highest ? after : e->highest;
        if (fabs(after - before) > fabs(e->after - e->before) && !s->has_jumped[probe.node])
            *e = (extent){e->lowest, e->highest, before, after, point};
    }
}

static void go_round(search *s) {
    for (size_t n = 0; n < s->probes.list.count; n++)
        s->extents[n] = (extent){.lowest = INFINITY, .highest = -INFINITY};
    evaluate(s, 0, s->after);
    for (int point = 1; point <= POINTS; point++) {
        double *spare = s->before;
        s->before = s->after;
        s->after = spare;
        evaluate(s, point * SPACING, s->after);
        trace_known_jumps(s);
        widen_extents(s, point);
    }
}

static double range_of(const search *s, size_t probe) {
    return s->extents[probe].highest - s->extents[probe].lowest;
}

/* ---- Bisection ---- */

/* Records the outputs that rise over the interval by far more than an ordinary slope would give.
 * They are read a little way outside it, since (exp(x) - 1) / x is all rounding right beside 0. */
static void record_cliff(search *s, aj_id node, double angle, int depth) {
    const double margin = 1e-5;
    double span = ldexp(SPACING, -depth), width = span * s->circle.radius;
    evaluate(s, angle - margin, s->before);
    evaluate(s, angle + span + margin, s->after);
    s->bisections_left -= 2;
    trace_known_jumps(s);
    for (aj_id o = 0; o < s->program->results.count; o++) {
        aj_id result = s->program->results.items[o];
        double change = fabs(s->after[result] - s->before[result]);
        double ordinary = 8 * (span + 2 * margin) * s->circle.radius * range_of(s, o);
        double rounding = 1e-12 * fabs(s->after[result]);
        aj_cliff cliff = {node, depth == DEEPEST ? 0 : width, o};
        bool is_pole = change > POLE * range_of(s, o);
        if (change > fmax(ordinary, rounding) && !is_pole && !s->has_jumped[result])
            s->failed |= !aj_push(s->cliffs, cliff);
    }
}

/* Moves to the front the rises that keep to one half, with their new ends, and counts them. */
static size_t keep_half(const search *s, bool is_first, rise *rises, size_t count) {
    size_t kept = 0;
    for (size_t n = 0; n < count; n++) {
        rise half = rises[n];
        *(is_first ? &half.after : &half.before) = aj_probe_read(half.probe, s->after);
        double change = fabs(half.after - half.before);
        if (change > 0.75 * fabs(rises[n].after - rises[n].before) && change < half.most) {
            rises[n] = rises[kept];
            rises[kept++] = half;
        }
    }
    return kept;
}

static aj_id first_node(const rise *rises, size_t count) {
    aj_id first = AJ_NONE;
    for (size_t n = 0; n < count; n++)
        first = rises[n].probe.node < first ? rises[n].probe.node : first;
    return first;
}

static void bisect(search *s, rise *rises, size_t count, double angle, int depth) {
    if (!count || s->bisections_left-- <= 0)
        return;
    double half = ldexp(SPACING, -depth - 1);
    size_t first = 0, second = 0;
    if (depth < DEEPEST) {
        evaluate(s, angle + half, s->after);
        first = keep_half(s, true, rises, count);
        second = keep_half(s, false, rises + first, count - first);
    }
    size_t kept = first + second;
    if (kept < count && 2 * half * s->circle.radius < s->widest)
        record_cliff(s, first_node(rises + kept, count - kept), angle, depth);
    bisect(s, rises, first, angle, depth + 1);
    bisect(s, rises + first, second, angle + half, depth + 1);
}

/* Rounding alone makes a staircase of a value that hardly moves. */
static void follow_rises_to(search *s, int point) {
    size_t count = 0;
    for (size_t n = 0; n < s->probes.list.count; n++) {
        const extent *e = &s->extents[n];
        double change = fabs(e->after - e->before), range = range_of(s, n);
        if (e->point == point && change > range / 2 && change > 1e-12 * fabs(e->after))
            s->rises[count++] = (rise){s->probes.list.items[n], e->before, e->after, POLE * range};
    }
    bisect(s, s->rises, count, (point - 1) * SPACING, 0);
}

/* ---- The whole ---- */

static void search_circle(search *s, unsigned number) {
    if (number == 0) { /* the nodes that no draw moves */
        aj_program_evaluate(s->program, (aj_leaves){s->inputs, s->circle.draws}, s->after);
        memcpy(s->before, s->after, s->program->nodes.count * sizeof *s->before);
    }
    go_round(s);
    s->bisections_left = MOST_BISECTIONS;
    for (int point = 1; point <= POINTS; point++)
        follow_rises_to(s, point);
}

bool aj_find_cliffs(const aj_tape *tape, const double *inputs, unsigned circles, double widest,
                    aj_cliffs *cliffs) {
    size_t nodes = tape->program.nodes.count;
    aj_arena arena = {0};
    search s = {.program = &tape->program,
                .inputs = inputs,
                .widest = widest,
                .before = aj_arena_array(&arena, nodes, double),
                .after = aj_arena_array(&arena, nodes, double),
                .has_jumped = aj_arena_array(&arena, nodes, bool),
                .cliffs = cliffs};
    s.failed = !aj_probes_make(tape, &s.probes);
    s.extents = aj_arena_array(&arena, s.probes.list.count, extent);
    s.rises = aj_arena_array(&arena, s.probes.list.count, rise);
    for (unsigned number = 0; number < aj_smaller(circles, AJ_COUNT(RADII)); number++) {
        s.circle = aj_circle_make(tape, number, RADII[number], &arena);
        s.failed |= arena.failed;
        if (!s.failed)
            search_circle(&s, number);
    }
    aj_probes_free(&s.probes);
    aj_arena_free(&arena);
    return !s.failed;
}
