#include "codegen/passes/checkpoint.h"

enum { SMALLEST_SEGMENT = 256, LEAST_GAIN = 4 };

typedef struct forward_node {
    aj_id last_reader; /* in the forward sweep, or 0 */
    uint32_t segment;
    bool is_needed; /* by the reverse sweep */
} forward_node;

typedef struct segment {
    aj_id start, end;
    aj_id first_need,
        last_need; /* the nodes of the reverse sweep that read those; 0 if none does */
} segment;

typedef struct checkpointer {
    const aj_program *from;
    aj_id forward;
    forward_node *nodes;
    size_t needed;
    AJ_VECTOR(segment) segments;
    aj_arena arena;
} checkpointer;

/* A row lies in the table, and takes no workspace. */
static bool is_value(const checkpointer *c, aj_id id) {
    aj_opcode op = c->from->nodes.items[id].op;
    return id < c->forward && !aj_is_leaf(op) && !aj_has_trait(op, AJ_GIVES_ROW);
}

static void mark_reads(checkpointer *c) {
    for (aj_id id = 0; id < c->from->nodes.count; id++) {
        const aj_node *node = &c->from->nodes.items[id];
        for (size_t k = 0; k < node->count; k++) {
            aj_id read = aj_operands(c->from, node)[k];
            if (!is_value(c, read))
                continue;
            if (id < c->forward) {
                c->nodes[read].last_reader = id;
            } else {
                c->needed += !c->nodes[read].is_needed;
                c->nodes[read].is_needed = true;
            }
        }
    }
}

/* ---- Cutting ---- */

/* Fills in how many values cross a cut before each node, and gives the mean. */
static double count_crossings(const checkpointer *c, int32_t *crossings) {
    for (aj_id id = 0; id < c->forward; id++)
        if (c->nodes[id].last_reader) {
            crossings[id + 1]++;
            crossings[c->nodes[id].last_reader + 1]--;
        }
    double sum = 0;
    for (aj_id id = 1; id < c->forward; id++)
        sum += crossings[id] += crossings[id - 1];
    return sum / c->forward;
}

/* The first of the narrowest places, which in a loop is at the same point of a trip each time. */
static aj_id next_cut(const checkpointer *c, const int32_t *crossings, aj_id start, size_t size) {
    aj_id best = c->forward;
    size_t needed = 0;
    for (aj_id id = start; id < c->forward && needed < size + size / 2; id++) {
        if (needed >= size && (best == c->forward || crossings[id] < crossings[best]))
            best = id;
        needed += c->nodes[id].is_needed;
    }
    return best;
}

/* The workspace is a segment, and the crossings of all the cuts. This size makes those equal. */
static bool cut(checkpointer *c) {
    int32_t *crossings = aj_arena_array(&c->arena, c->forward + 1, int32_t);
    if (!crossings)
        return false;
    size_t size = (size_t)sqrt((double)c->needed * count_crossings(c, crossings));
    for (aj_id start = 0, end; start < c->forward; start = end) {
        end = next_cut(c, crossings, start, aj_larger(size, SMALLEST_SEGMENT));
        for (aj_id id = start; id < end; id++)
            c->nodes[id].segment = (uint32_t)c->segments.count;
        if (!aj_push(&c->segments, (segment){.start = start, .end = end}))
            return false;
    }
    return true;
}

/* The last segment is still at hand when the reverse sweep starts. */
static segment *segment_that_remakes(const checkpointer *c, aj_id id) {
    if (!is_value(c, id))
        return NULL;
    segment *own = &c->segments.items[c->nodes[id].segment];
    return own->end < c->forward && c->nodes[id].last_reader < own->end ? own : NULL;
}

/* ---- Whether it pays ---- */

static void note_needs(checkpointer *c) {
    for (aj_id id = c->forward; id < c->from->nodes.count; id++) {
        const aj_node *node = &c->from->nodes.items[id];
        for (size_t k = 0; k < node->count; k++) {
            segment *s = segment_that_remakes(c, aj_operands(c->from, node)[k]);
            if (s) {
                s->first_need = s->first_need ? s->first_need : id;
                s->last_need = id;
            }
        }
    }
}

/* The sweeps of several outputs may each come back to a segment, which then lasts between them. */
static size_t most_kept_with_cuts(checkpointer *c) {
    int32_t *changes = aj_arena_array(&c->arena, c->from->nodes.count + 1, int32_t);
    size_t kept = 0, most = 0;
    for (aj_id id = 0; changes && id < c->forward; id++) {
        const segment *s = segment_that_remakes(c, id);
        if (s && c->nodes[id].is_needed) {
            changes[s->first_need]++;
            changes[s->last_need + 1]--;
        }
        kept += !s && (c->nodes[id].is_needed ||
                       c->nodes[id].last_reader >= c->segments.items[c->nodes[id].segment].end);
    }
    for (size_t id = c->forward; changes && id < c->from->nodes.count; id++)
        most = aj_larger(most, kept += changes[id]);
    return most;
}

/* ---- Rewriting ---- */

static bool copy(const checkpointer *c, aj_id id, aj_program *to, aj_id *names) {
    return (names[id] = aj_program_append_like(to, c->from, id, names)) != AJ_NONE;
}

static bool remake(const checkpointer *c, segment *s, aj_program *to, aj_id *names) {
    s->first_need = 0;
    for (aj_id id = s->start; id < s->end; id++)
        if (segment_that_remakes(c, id) && !copy(c, id, to, names))
            return false;
    return true;
}

static bool copy_reader(const checkpointer *c, aj_id id, aj_program *to, aj_id *names) {
    const aj_node *node = &c->from->nodes.items[id];
    for (size_t k = 0; k < node->count; k++) {
        segment *s = segment_that_remakes(c, aj_operands(c->from, node)[k]);
        if (s && s->first_need && !remake(c, s, to, names))
            return false;
    }
    return copy(c, id, to, names);
}

/* A result of the forward sweep is taken from its first making. */
static bool rewrite(checkpointer *c, aj_program *to) {
    aj_id *names = aj_arena_array(&c->arena, c->from->nodes.count, aj_id);
    bool ok = names;
    for (aj_id id = 0; ok && id < c->from->nodes.count; id++)
        ok = (id < c->forward ? copy : copy_reader)(c, id, to, names);
    for (aj_id id = 0; ok && id < c->forward; id++)
        names[id] = id;
    return ok && aj_program_append_results(to, c->from, names) && aj_program_prune(to);
}

static bool checkpoint(checkpointer *c, size_t most_kept, aj_program *program) {
    mark_reads(c);
    if (c->needed <= most_kept)
        return true;
    if (!cut(c))
        return false;
    note_needs(c);
    if (LEAST_GAIN * most_kept_with_cuts(c) > c->needed)
        return true;
    aj_program next = aj_program_like(program, 2);
    bool ok = !c->arena.failed && rewrite(c, &next);
    aj_program_free(program);
    *program = next;
    return ok;
}

bool aj_checkpoint(aj_program *program, size_t forward, size_t most_kept) {
    if (forward <= most_kept)
        return true;
    checkpointer c = {.from = program, .forward = (aj_id)forward};
    c.nodes = aj_arena_array(&c.arena, forward, forward_node);
    bool ok = c.nodes && checkpoint(&c, most_kept, program);
    free(c.segments.items);
    aj_arena_free(&c.arena);
    return ok;
}
