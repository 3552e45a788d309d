/* The search for periods. Each instruction becomes a token of its opcode and, for each operand, its
 * space or, if it is close by, its distance. A loop is a stretch where tokens repeat. Distant
 * operands do not count, since an address from the schedule can reach anything.
 *
 * The only periods tried at a position are the distances to the next few places that start with the
 * same few tokens, and a comparison is never repeated, which keeps the search near linear. */
#include "codegen/roll/roller.h"

enum {
    CLOSE_BY = 24,
    PHRASE = 4, /* tokens */
    CANDIDATES = 12,
    LONGEST_PERIOD = 640,
    SHORTEST_PIECE = 48,
    LONGEST_PIECE = 160
};

/* Short, busy loops are found first, so that an outer loop never swallows them unrolled. Longer and
 * lesser ones are then sought in the gaps. */
static const struct tier {
    size_t longest_period, fewest_trips;
    size_t least_saving; /* instructions that the loop keeps out of the code */
} tiers[] = {{128, 6, 128}, {LONGEST_PERIOD, 2, 32}};

typedef struct search {
    aj_roller *roller;
    uint64_t *tokens;
    uint32_t *next_alike; /* the next position with the same phrase, or 0 */
    /* By tier and period: where the last comparison found a difference. */
    uint32_t matched[AJ_COUNT(tiers)][LONGEST_PERIOD + 1];
} search;

aj_space aj_space_of(const aj_node *node) {
    switch (node->op) {
    case AJ_OP_INPUT: return AJ_TABLE;
    case AJ_OP_CONST: return AJ_CONSTANTS;
    case AJ_OP_NORMAL: return AJ_NORMALS;
    case AJ_OP_UNIFORM: return AJ_UNIFORMS;
    default: return AJ_WORK;
    }
}

/* Distinct for distinct shapes up to seven operands, past which a call's wraps like a hash. */
static uint64_t token_at(const aj_roller *r, size_t position) {
    const aj_node *node = aj_roller_node(r, position);
    uint64_t token = node->immediate;
    for (size_t k = 0; k < node->count; k++) {
        aj_id operand = r->program->operands.items[node->first + k];
        aj_space space = aj_space_of(&r->program->nodes.items[operand]);
        size_t distance = position - r->position[operand];
        token = token * 37 + (space == AJ_WORK && distance <= CLOSE_BY ? 8 + distance : space);
    }
    return token * 37 + node->op;
}

static uint32_t phrase_at(const search *s, size_t position) {
    uint64_t hash = 0;
    for (size_t i = position; i < position + PHRASE; i++)
        hash = (hash + s->tokens[i]) * 0x9E3779B97F4A7C15;
    return (uint32_t)(hash >> 32);
}

/* A collision in the small table only costs a candidate that fails. */
static void link_equal_phrases(search *s) {
    uint32_t latest[1 << 13] = {0};
    for (size_t i = s->roller->length; i--;) {
        uint32_t *slot = &latest[phrase_at(s, i) % AJ_COUNT(latest)];
        s->next_alike[i] = *slot;
        *slot = (uint32_t)i;
    }
}

/* Where the tokens from `start` stop repeating with this period, `limit` at most. */
static size_t repeats_until(search *s, size_t tier, size_t start, size_t period, size_t limit) {
    size_t end = aj_larger(s->matched[tier][period], start);
    while (end + period < limit && s->tokens[end] == s->tokens[end + period])
        end++;
    s->matched[tier][period] = (uint32_t)end;
    return end + period;
}

/* How far into its period a loop should start so that the fewest values cross from trip to trip:
 * found by tokens alone it would start mid-statement. */
static uint32_t best_phase(const aj_roller *r, size_t start, size_t period) {
    int change[LONGEST_PERIOD + 1] = {0};
    aj_id seen[4 * LONGEST_PERIOD];
    size_t count = 0;
    for (size_t user = start + 2 * period; user-- > start + period;) {
        const aj_node *node = aj_roller_node(r, user);
        for (size_t k = 0; k < node->count && count < AJ_COUNT(seen); k++) {
            aj_id id = r->program->operands.items[node->first + k];
            size_t known = 0, length = user - r->position[id];
            while (known < count && seen[known] != id)
                known++;
            if (known < count || r->position[id] == AJ_NONE || length > period)
                continue;
            seen[count++] = id;
            size_t first = (r->position[id] + 1 + period - start) % period;
            change[first]++;
            change[first + length <= period ? first + length : first + length - period]--;
        }
    }
    uint32_t best = 0;
    for (int phase = 1, crossing = 0, fewest = 0; phase < (int)period; phase++) {
        crossing += change[phase];
        if (crossing < fewest) {
            best = (uint32_t)phase;
            fewest = crossing;
        }
    }
    return best;
}

/* The loop that saves most, at or just after `start`; it has no trips if none is worth it. */
static aj_span best_loop(search *s, size_t tier, uint32_t start, size_t limit) {
    const struct tier *rules = &tiers[tier];
    size_t period = 0, end = 0, saving = rules->least_saving - 1;
    uint32_t next = s->next_alike[start];
    for (int tried = 0; tried < CANDIDATES && next && next < limit; tried++) {
        size_t length = next - start;
        if (length > rules->longest_period)
            break;
        size_t until = repeats_until(s, tier, start, length, limit);
        size_t trips = (until - start) / length;
        if (trips >= rules->fewest_trips && (trips - 1) * length > saving) {
            period = length;
            end = until;
            saving = (trips - 1) * length;
        }
        next = s->next_alike[next];
    }
    if (period == 0)
        return (aj_span){0};
    start += saving >= 3 * period ? best_phase(s->roller, start, period) : 0;
    return (aj_span){start, (uint32_t)period, (uint32_t)((end - start) / period), 0};
}

static bool add_piece(aj_roller *r, uint32_t start, uint32_t end) {
    return start == end || aj_push(&r->spans, (aj_span){start, end - start, 1, 0});
}

/* Code between loops is cut where its own tokens say, not at fixed lengths, so that a stretch too
 * long to be a loop's body is cut alike each time it comes, and the pieces are shared. */
static bool ends_piece(const search *s, size_t start, size_t end) {
    return end - start >= LONGEST_PIECE ||
           (end - start >= SHORTEST_PIECE && phrase_at(s, end) >> 27 == 0);
}

static bool cut_pieces(search *s, uint32_t start, uint32_t end) {
    for (uint32_t at = start + 1; at < end; at++) {
        if (!ends_piece(s, start, at))
            continue;
        if (!add_piece(s->roller, start, at))
            return false;
        start = at;
    }
    return add_piece(s->roller, start, end);
}

static bool cut(search *s, size_t tier, uint32_t start, uint32_t end) {
    if (tier == AJ_COUNT(tiers))
        return cut_pieces(s, start, end);
    for (uint32_t at = start; at < end;) {
        aj_span loop = best_loop(s, tier, at++, end);
        if (loop.trips == 0)
            continue;
        if (!cut(s, tier + 1, start, loop.start) || !aj_push(&s->roller->spans, loop))
            return false;
        start = at = loop.start + loop.period * loop.trips;
    }
    return cut(s, tier + 1, start, end);
}

bool aj_find_spans(aj_roller *roller) {
    aj_arena scratch = {0};
    search s = {.roller = roller,
                .tokens = aj_arena_array(&scratch, roller->length + PHRASE, uint64_t),
                .next_alike = aj_arena_array(&scratch, roller->length, uint32_t)};
    bool ok = !scratch.failed;
    for (size_t i = 0; ok && i < roller->length; i++)
        s.tokens[i] = token_at(roller, i);
    if (ok) {
        link_equal_phrases(&s);
        ok = cut(&s, 0, 0, (uint32_t)roller->length);
    }
    aj_arena_free(&scratch);
    return ok;
}
