/* Writes the schedule, giving each stored value a slot. A slot is free again after the trip that
 * last fetches it, and the slot freed last is taken first, while it is still in the cache. */
#include "codegen/roll/roller.h"

typedef struct writer {
    const aj_roller *roller;
    aj_rolled *rolled;
    uint32_t *slot; /* by position; 0 once it is free again */
    uint32_t *free_slots;
    size_t free_count;
    size_t most_iterations;
    size_t loops;      /* among the bodies */
    uint32_t deposits; /* so far */
    bool failed;
} writer;

static void put(writer *w, size_t word) {
    w->failed |= !aj_push(&w->rolled->schedule, (uint32_t)word);
}

static void put_stores(writer *w, const aj_span *span, size_t trip, aj_store kind) {
    const aj_body *body = &w->rolled->bodies.items[span->body];
    for (size_t i = 0; i < span->period; i++)
        if (body->instructions.items[i].store == kind)
            put(w, w->slot[span->start + trip * span->period + i]);
}

static void put_fetches(writer *w, const aj_span *span, size_t trip, bool each_trip) {
    const aj_roller *r = w->roller;
    const aj_body *body = &w->rolled->bodies.items[span->body];
    for (size_t f = 0; f < body->fetches.count; f++) {
        const aj_fetch *fetch = &body->fetches.items[f];
        if (fetch->each_trip != each_trip)
            continue;
        aj_id id = aj_span_operand(r, span, trip, fetch->reader, fetch->operand);
        put(w, fetch->space == AJ_WORK ? w->slot[r->position[id]]
                                       : r->program->nodes.items[id].immediate);
    }
}

static void take_slots(writer *w, size_t first, size_t end) {
    for (size_t position = first; position < end; position++)
        if (w->roller->last_fetch[position])
            w->slot[position] =
                w->free_count ? w->free_slots[--w->free_count] : (uint32_t)w->rolled->slots++;
}

static void free_slots(writer *w, const aj_span *span, size_t trip) {
    const aj_roller *r = w->roller;
    const aj_body *body = &w->rolled->bodies.items[span->body];
    size_t end = span->start + (trip + 1) * span->period;
    for (size_t f = 0; f < body->fetches.count; f++) {
        const aj_fetch *fetch = &body->fetches.items[f];
        size_t read_on = fetch->each_trip ? trip : 0;
        uint32_t position =
            r->position[aj_span_operand(r, span, read_on, fetch->reader, fetch->operand)];
        if (position != AJ_NONE && r->last_fetch[position] < end && w->slot[position]) {
            w->free_slots[w->free_count++] = w->slot[position];
            w->slot[position] = 0;
        }
    }
}

static void put_run(writer *w, const aj_span *span) {
    put(w, span->body);
    put(w, span->trips);
    put_fetches(w, span, 0, false);
    for (size_t trip = 0; trip < span->trips; trip++) {
        size_t first = span->start + trip * span->period;
        take_slots(w, first, first + span->period);
        put_fetches(w, span, trip, true);
        put_stores(w, span, trip, AJ_STORE_EACH_TRIP);
        free_slots(w, span, trip);
    }
    put_stores(w, span, span->trips - 1, AJ_STORE_LAST_TRIP);
    w->rolled->runs++;
    w->rolled->trips += span->trips;
}

static void start_segment(writer *w) {
    uint32_t at = (uint32_t)w->rolled->schedule.count;
    w->failed |= !aj_push(&w->rolled->segments, (aj_segment){at, at, w->deposits, 0});
}

static aj_segment *last_segment(const writer *w) {
    return &w->rolled->segments.items[w->rolled->segments.count - 1];
}

/* lavapipe goes once round every loop in each run, even in the bodies that the run skips. */
static void put_run_in_segment(writer *w, const aj_span *span) {
    size_t iterations = span->trips + w->loops, before = last_segment(w)->iterations;
    if (w->most_iterations && before && before + iterations > w->most_iterations)
        start_segment(w);
    put_run(w, span);
    last_segment(w)->iterations += iterations;
    last_segment(w)->to = (uint32_t)w->rolled->schedule.count;
    for (size_t i = 0; i < span->period; i++)
        if (aj_roller_node(w->roller, span->start + i)->op == AJ_OP_DEPOSIT)
            w->deposits += span->trips;
}

bool aj_write_schedule(const aj_roller *roller, size_t most_iterations, aj_rolled *rolled) {
    aj_arena scratch = {0};
    writer w = {.roller = roller,
                .rolled = rolled,
                .most_iterations = most_iterations,
                .slot = aj_arena_array(&scratch, roller->length, uint32_t),
                .free_slots = aj_arena_array(&scratch, roller->length, uint32_t)};
    w.failed = scratch.failed;
    rolled->slots = 1;
    for (size_t b = 0; b < rolled->bodies.count; b++)
        w.loops += rolled->bodies.items[b].trips > rolled->bodies.items[b].runs;
    put(&w, 0);
    start_segment(&w);
    for (size_t s = 0; !w.failed && s < roller->spans.count; s++)
        put_run_in_segment(&w, &roller->spans.items[s]);
    if (!w.failed)
        rolled->schedule.items[0] = (uint32_t)rolled->schedule.count;
    for (size_t r = 0; !w.failed && r < roller->program->results.count; r++)
        put(&w, w.slot[roller->position[roller->program->results.items[r]]]);
    aj_arena_free(&scratch);
    return !w.failed;
}
