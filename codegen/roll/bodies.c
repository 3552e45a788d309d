/* Makes each span's body. An operand is local or carried only if it is so on every trip; anything
 * else is fetched, which is always right. Spans are taken last to first, so that all the readers of
 * a value are known by the time its span must decide whether to store it. */
#include "codegen/roll/roller.h"

#include <xxhash.h>

typedef struct maker {
    aj_roller *roller;
    aj_rolled *rolled;
    const aj_span *span;
    aj_body draft;
    bool *fetched_early; /* by position: within its own span */
    uint32_t *by_hash;   /* open addressing: a body's number plus 1 */
    size_t hash_mask;
    bool failed;
} maker;

static aj_id read_on(const maker *m, size_t trip, uint32_t reader, uint32_t k) {
    return aj_span_operand(m->roller, m->span, trip, reader, k);
}

/* Which instruction, `lag` trips back, the operand always is; AJ_NONE if no one instruction. */
static uint32_t fixed_source(const maker *m, uint32_t reader, uint32_t k, size_t lag) {
    const aj_span *span = m->span;
    size_t source = AJ_NONE;
    for (size_t trip = lag; trip < span->trips; trip++) {
        size_t position = m->roller->position[read_on(m, trip, reader, k)];
        size_t offset = position - (span->start + (trip - lag) * span->period);
        if (offset >= span->period || (trip > lag && offset != source))
            return AJ_NONE;
        source = offset;
    }
    return (uint32_t)source;
}

static bool reads_same(const maker *m, const aj_fetch *a, const aj_fetch *b) {
    bool same = a->each_trip == b->each_trip;
    for (size_t trip = 0; same && trip < (a->each_trip ? m->span->trips : 1); trip++)
        same = read_on(m, trip, a->reader, a->operand) == read_on(m, trip, b->reader, b->operand);
    return same;
}

static void note_fetched(maker *m, size_t trip, aj_id id) {
    uint32_t position = m->roller->position[id];
    if (position == AJ_NONE)
        return;
    uint32_t *last = &m->roller->last_fetch[position];
    *last = (uint32_t)aj_larger(*last, m->span->start + (trip + 1) * m->span->period - 1);
    m->fetched_early[position] |= position >= m->span->start;
}

/* Fetches the operand on each of the first `trips` trips. */
static uint32_t add_fetch(maker *m, uint32_t reader, uint32_t k, size_t trips) {
    aj_id first = read_on(m, 0, reader, k);
    aj_fetch fetch = {aj_space_of(&m->roller->program->nodes.items[first]), false, reader, k};
    uint32_t position = m->roller->position[first];
    fetch.each_trip = position != AJ_NONE && position >= m->span->start;
    for (size_t trip = 0; trip < trips; trip++) {
        fetch.each_trip |= read_on(m, trip, reader, k) != first;
        note_fetched(m, trip, read_on(m, trip, reader, k));
    }
    for (uint32_t f = 0; f < m->draft.fetches.count; f++)
        if (reads_same(m, &m->draft.fetches.items[f], &fetch))
            return f;
    m->failed |= !aj_push(&m->draft.fetches, fetch);
    return (uint32_t)m->draft.fetches.count - 1;
}

static uint32_t add_carry(maker *m, aj_carry carry) {
    for (uint32_t c = 0; c < m->draft.carries.count; c++)
        if (memcmp(&m->draft.carries.items[c], &carry, sizeof carry) == 0)
            return c;
    m->failed |= !aj_push(&m->draft.carries, carry);
    return (uint32_t)m->draft.carries.count - 1;
}

static aj_use classify(maker *m, uint32_t reader, uint32_t k) {
    uint32_t source = fixed_source(m, reader, k, 0);
    if (source != AJ_NONE)
        return (aj_use){AJ_LOCAL, source};
    uint32_t initial = m->roller->position[read_on(m, 0, reader, k)];
    source =
        initial == AJ_NONE || initial < m->span->start ? fixed_source(m, reader, k, 1) : AJ_NONE;
    if (source != AJ_NONE)
        return (aj_use){AJ_CARRIED, add_carry(m, (aj_carry){source, add_fetch(m, reader, k, 1)})};
    return (aj_use){AJ_FETCHED, add_fetch(m, reader, k, m->span->trips)};
}

static aj_store store_of(const maker *m, uint32_t instruction) {
    const aj_span *span = m->span;
    for (size_t trip = 0; trip < span->trips; trip++) {
        size_t position = span->start + trip * span->period + instruction;
        if (!m->roller->last_fetch[position])
            continue;
        bool at_end = trip > 0 && trip + 1 == span->trips && !m->fetched_early[position];
        return at_end ? AJ_STORE_LAST_TRIP : AJ_STORE_EACH_TRIP;
    }
    return AJ_NO_STORE;
}

static void draft_body(maker *m) {
    aj_body *body = &m->draft;
    body->instructions.count = body->operands.count = body->fetches.count = body->carries.count = 0;
    for (uint32_t i = 0; !m->failed && i < m->span->period; i++) {
        const aj_node *node = aj_roller_node(m->roller, m->span->start + i);
        aj_body_instruction instruction = {node->op, node->count, (uint32_t)body->operands.count,
                                           node->immediate, AJ_NO_STORE};
        m->failed |= !aj_push(&body->instructions, instruction);
        for (uint32_t k = 0; k < node->count; k++) {
            aj_use operand = classify(m, i, k);
            m->failed |= !aj_push(&body->operands, operand);
        }
    }
    for (uint32_t i = 0; i < body->instructions.count; i++)
        body->instructions.items[i].store = store_of(m, i);
}

#define BYTES(vector) ((vector).count * sizeof *(vector).items)
#define SAME(a, b)                                                                                 \
    ((a).count == (b).count && (!(a).count || !memcmp((a).items, (b).items, BYTES(a))))
#define HASH(vector, seed) XXH3_64bits_withSeed((vector).items, BYTES(vector), seed)

static bool same_body(const aj_body *a, const aj_body *b) {
    return SAME(a->instructions, b->instructions) && SAME(a->operands, b->operands) &&
           SAME(a->fetches, b->fetches) && SAME(a->carries, b->carries);
}

/* The number of the body equal to the draft, which is adopted if there is none. */
static uint32_t intern(maker *m) {
    const aj_body *draft = &m->draft;
    size_t at = HASH(draft->instructions, HASH(draft->operands, HASH(draft->fetches, 0)));
    for (at &= m->hash_mask; m->by_hash[at]; at = (at + 1) & m->hash_mask)
        if (same_body(&m->rolled->bodies.items[m->by_hash[at] - 1], draft))
            return m->by_hash[at] - 1;
    m->failed = !aj_reserve(&m->draft.literals, draft->fetches.count + 1) ||
                !aj_push(&m->rolled->bodies, m->draft);
    if (m->failed)
        return 0;
    m->draft = (aj_body){0};
    m->by_hash[at] = (uint32_t)m->rolled->bodies.count;
    return m->by_hash[at] - 1;
}

static void note_use(const maker *m, aj_body *body) {
    body->literals.count = body->fetches.count;
    for (size_t f = 0; f < body->fetches.count; f++) {
        const aj_fetch *fetch = &body->fetches.items[f];
        aj_id id = read_on(m, 0, fetch->reader, fetch->operand);
        uint32_t constant = m->roller->program->nodes.items[id].immediate;
        bool fixed = fetch->space == AJ_CONSTANTS && !fetch->each_trip &&
                     (body->runs == 0 || body->literals.items[f] == constant);
        body->literals.items[f] = fixed ? constant : AJ_NONE;
    }
    body->runs++;
    body->trips += m->span->trips;
}

bool aj_make_bodies(aj_roller *roller, aj_rolled *rolled) {
    aj_arena scratch = {0};
    maker m = {.roller = roller, .rolled = rolled, .hash_mask = 1};
    while (m.hash_mask < 2 * roller->spans.count)
        m.hash_mask = 2 * m.hash_mask + 1;
    m.by_hash = aj_arena_array(&scratch, m.hash_mask + 1, uint32_t);
    m.fetched_early = aj_arena_array(&scratch, roller->length, bool);
    m.failed = scratch.failed;
    memset(roller->last_fetch, 0, roller->length * sizeof *roller->last_fetch);
    for (size_t r = 0; r < roller->program->results.count; r++)
        roller->last_fetch[roller->position[roller->program->results.items[r]]] = AJ_NONE;
    for (size_t s = roller->spans.count; !m.failed && s--;) {
        aj_span *span = &roller->spans.items[s];
        m.span = span;
        draft_body(&m);
        span->body = m.failed ? 0 : intern(&m);
        if (!m.failed)
            note_use(&m, &rolled->bodies.items[span->body]);
    }
    aj_body_free(&m.draft);
    aj_arena_free(&scratch);
    return !m.failed;
}

void aj_body_free(aj_body *body) {
    free(body->instructions.items);
    free(body->operands.items);
    free(body->fetches.items);
    free(body->carries.items);
    free(body->literals.items);
}

aj_run_layout aj_body_layout(const aj_body *body) {
    aj_run_layout layout = {.head = 2};
    for (size_t f = 0; f < body->fetches.count; f++)
        ++*(body->fetches.items[f].each_trip ? &layout.trip : &layout.head);
    for (size_t i = 0; i < body->instructions.count; i++) {
        layout.trip += body->instructions.items[i].store == AJ_STORE_EACH_TRIP;
        layout.tail += body->instructions.items[i].store == AJ_STORE_LAST_TRIP;
    }
    return layout;
}
