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
    LEAST_SAVING = 32, /* instructions that a loop must keep out of the code */
    SHORTEST_PIECE = 48,
    LONGEST_PIECE = 160
};

typedef struct search {
    aj_roller *roller;
    uint64_t *tokens;
    uint32_t *echo;    /* the next position with the same phrase, or 0 */
    uint32_t *matched; /* by period: where its last comparison found a difference */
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
static void link_echoes(search *s) {
    uint32_t latest[1 << 13] = {0};
    for (size_t i = s->roller->length; i--;) {
        uint32_t *slot = &latest[phrase_at(s, i) % AJ_COUNT(latest)];
        s->echo[i] = *slot;
        *slot = (uint32_t)i;
    }
}

static uint32_t count_trips(search *s, size_t start, size_t period) {
    size_t end = aj_larger(s->matched[period], start);
    while (end + period < s->roller->length && s->tokens[end] == s->tokens[end + period])
        end++;
    s->matched[period] = (uint32_t)end;
    return (uint32_t)((end - start) / period + 1);
}

static size_t saving(aj_span span) { return (size_t)(span.trips - 1) * span.period; }

static aj_span best_loop(search *s, uint32_t start) {
    aj_span best = {.start = start, .period = 1, .trips = 1};
    uint32_t echo = s->echo[start];
    for (int tried = 0; echo && echo - start <= LONGEST_PERIOD && tried < CANDIDATES; tried++) {
        aj_span loop = {start, echo - start, count_trips(s, start, echo - start), 0};
        best = saving(loop) > saving(best) ? loop : best;
        echo = s->echo[echo];
    }
    return best;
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

static bool cut(search *s) {
    aj_roller *r = s->roller;
    uint32_t piece = 0;
    for (uint32_t at = 0; at < r->length;) {
        aj_span loop = best_loop(s, at);
        if (saving(loop) >= LEAST_SAVING) {
            if (!add_piece(r, piece, at) || !aj_push(&r->spans, loop))
                return false;
            piece = at += loop.period * loop.trips;
        } else if (ends_piece(s, piece, ++at)) {
            if (!add_piece(r, piece, at))
                return false;
            piece = at;
        }
    }
    return add_piece(r, piece, (uint32_t)r->length);
}

bool aj_find_spans(aj_roller *roller) {
    aj_arena scratch = {0};
    search s = {.roller = roller,
                .tokens = aj_arena_array(&scratch, roller->length + PHRASE, uint64_t),
                .echo = aj_arena_array(&scratch, roller->length, uint32_t),
                .matched = aj_arena_array(&scratch, LONGEST_PERIOD + 1, uint32_t)};
    bool ok = !scratch.failed;
    for (size_t i = 0; ok && i < roller->length; i++)
        s.tokens[i] = token_at(roller, i);
    if (ok) {
        link_echoes(&s);
        ok = cut(&s);
    }
    aj_arena_free(&scratch);
    return ok;
}
