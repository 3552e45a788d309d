#include "risk/jumps/slice.h"

enum trait {
    STEERS = 1, /* a shifting boundary has a slope in it */
    MOVES = 2,
    SLOPED = 4,       /* it has a slope in a moving draw */
    AFTER_SELECT = 8, /* these three lie somewhere above it */
    AFTER_KINK = 16,
    AFTER_DIVISION = 32,
    INHERITED = MOVES | AFTER_SELECT | AFTER_KINK | AFTER_DIVISION
};

static const aj_node *node_at(const aj_slice *s, aj_id id) {
    return &s->survey->program.nodes.items[id];
}

static const aj_id *operands_at(const aj_slice *s, aj_id id) {
    return aj_operands(&s->survey->program, node_at(s, id));
}

static bool allocate(aj_slice *s) {
    const aj_tape *tape = s->survey->tape;
    size_t nodes = s->survey->program.nodes.count;
    s->cone.survey = s->survey;
    s->numbers = aj_arena_array(&s->arena, nodes, aj_id);
    s->traits = aj_arena_array(&s->arena, nodes, uint8_t);
    s->degrees = aj_arena_array(&s->arena, nodes, uint8_t);
    s->values = aj_arena_array(&s->arena, nodes, double);
    s->plateaus = aj_arena_alloc(&s->arena, nodes, sizeof *s->plateaus);
    double *centre = aj_arena_array(&s->arena, tape->draws.count, double);
    if (s->arena.failed)
        return false;
    for (size_t d = 0; d < tape->draws.count; d++)
        centre[d] = tape->draws.items[d] == AJ_OP_UNIFORM ? 0.5 : 0;
    aj_program_evaluate(&s->survey->program, (aj_leaves){tape->input_values.items, centre},
                        s->values);
    return true;
}

static void list_nodes(aj_slice *s) {
    aj_cone_clear(&s->cone);
    for (size_t p = 0; p < s->part_count; p++) {
        aj_part_of_output part = s->terms->parts.items[s->parts[p]];
        for (size_t t = part.first; t < part.first + part.count; t++)
            aj_cone_add(&s->cone, s->terms->summands.items[t].node, AJ_BY_ANY_OPERAND, AJ_ON_PATH);
    }
    aj_cone_sort(&s->cone);
    for (size_t n = 0; n < s->cone.nodes.count; n++)
        s->traits[s->cone.nodes.items[n]] = 0;
}

static void mark_steering(aj_slice *s) {
    for (size_t n = s->cone.nodes.count; n--;) {
        aj_id id = s->cone.nodes.items[n];
        for (size_t k = 0; k < node_at(s, id)->count; k++) {
            aj_id operand = operands_at(s, id)[k];
            bool is_boundary = k == 0 && aj_is_marked(s->survey, id, AJ_SHIFTS);
            bool has_slope = s->traits[id] & STEERS && aj_has_partial(node_at(s, id)->op, k);
            if ((is_boundary || has_slope) && aj_is_marked(s->survey, operand, AJ_ON_PATH))
                s->traits[operand] |= STEERS;
        }
    }
}

static bool is_crossed(const aj_slice *s, aj_id id) {
    return aj_is_marked(s->survey, id, AJ_HARD) && s->traits[operands_at(s, id)[0]] & SLOPED;
}

static uint8_t traits_of(const aj_slice *s, aj_id id) {
    const aj_node *node = node_at(s, id);
    if (aj_is_draw(node->op))
        return s->traits[id] & STEERS ? MOVES | SLOPED : 0;
    uint8_t traits = is_crossed(s, id) ? AFTER_SELECT : 0;
    for (size_t k = 0; k < node->count; k++) {
        uint8_t given = s->traits[operands_at(s, id)[k]];
        traits |= given & (aj_has_partial(node->op, k) ? INHERITED | SLOPED : INHERITED);
        if (given & MOVES && (k < aj_deciding_operands(node->op) || node->op == AJ_OP_CALL))
            traits |= AFTER_KINK;
        if (given & SLOPED && node->op == AJ_OP_DIV && k == 1)
            traits |= AFTER_DIVISION;
    }
    return traits;
}

/* ---- Plateaus ----
 * A max, min or select may give an operand that does not move, and all that follows is then flat.
 * Each node has two such values, from the first and from the last operand that has one, or NaN. */

static double plateau_of(const aj_slice *s, aj_id id, size_t which) {
    return s->traits[id] & MOVES ? s->plateaus[id][which] : s->values[id];
}

static double find_plateau(const aj_slice *s, aj_id id, size_t which) {
    const aj_node *node = node_at(s, id);
    if (node->count == 0 || aj_has_trait(node->op, AJ_VARIADIC))
        return NAN;
    double x[3];
    for (size_t k = 0; k < AJ_COUNT(x); k++)
        x[k] = plateau_of(s, aj_operand_or_last(&s->survey->program, node, k), which);
    bool chooses = aj_has_trait(node->op, AJ_CHOOSES);
    if (!chooses && node->op != AJ_OP_MAX && node->op != AJ_OP_MIN)
        return aj_primitive_value(node->op, x[0], x[1], x[2]);
    double preferred = x[chooses + which], other = x[chooses + 1 - which];
    return isnan(preferred) ? other : preferred;
}

/* A clamp such as `step` has a slope only between its plateaus, which may be close together. */
static bool is_clamped(const aj_slice *s, aj_id condition) {
    return plateau_of(s, condition, 0) * plateau_of(s, condition, 1) < 0;
}

/* Near enough that the edge of the plateau may fall in the last bracket with the crossing. */
static bool rests_at_zero(const aj_slice *s, aj_id condition) {
    static const double NEAR = 2e-3;
    bool is_difference = node_at(s, condition)->op == AJ_OP_SUB;
    for (size_t which = 0; which < 2; which++) {
        double size = is_difference ? plateau_of(s, operands_at(s, condition)[0], which) : 0;
        if (fabs(plateau_of(s, condition, which)) <= NEAR * fabs(size))
            return true;
    }
    return false;
}

/* ---- Degrees ----
 * A node's degree as a polynomial in the outcomes of the conditions, up to HIGH_DEGREE. A range
 * accrual's is 2, and a barrier's is its number of fixings. */

enum { HIGH_DEGREE = 5 };

static unsigned degree_at(const aj_slice *s, aj_id id) {
    return s->traits[id] & MOVES ? s->degrees[id] : 0;
}

/* The degree of a - b, which for `if c { total += x }` is that of x. */
static unsigned degree_of_gap(const aj_slice *s, aj_id a, aj_id b) {
    for (size_t k = 0; node_at(s, a)->op == AJ_OP_ADD && k < 2; k++)
        if (operands_at(s, a)[k] == b)
            return degree_at(s, operands_at(s, a)[1 - k]);
    return (unsigned)aj_larger(degree_at(s, a), degree_at(s, b));
}

static size_t find_degree(const aj_slice *s, aj_id id) {
    const aj_id *x = operands_at(s, id);
    size_t highest = 0, sum = 0;
    for (size_t k = 0; k < node_at(s, id)->count; k++) {
        highest = aj_larger(highest, degree_at(s, x[k]));
        sum += degree_at(s, x[k]);
    }
    switch (node_at(s, id)->op) {
    case AJ_OP_ADD:
    case AJ_OP_SUB:
    case AJ_OP_NEG: return highest;
    case AJ_OP_MUL: return sum;
    case AJ_OP_DIV: return degree_at(s, x[1]) ? HIGH_DEGREE : highest;
    case AJ_OP_SELECT: {
        size_t gap = aj_smaller(degree_of_gap(s, x[1], x[2]), degree_of_gap(s, x[2], x[1]));
        return aj_larger(highest, is_crossed(s, id) + degree_at(s, x[0]) + gap);
    }
    default: return highest ? HIGH_DEGREE : 0;
    }
}

static bool is_accrual(const aj_slice *s) {
    for (size_t n = 0; n < s->moving.count; n++)
        if (s->degrees[s->moving.items[n]] == HIGH_DEGREE)
            return false;
    return aj_smaller(s->conditions.count, s->draws.count) > 2 * (size_t)HIGH_DEGREE;
}

/* ---- The slice ---- */

static bool add_condition(aj_slice *s, aj_id condition) {
    if (s->numbers[condition] != AJ_NONE)
        return true;
    s->numbers[condition] = (aj_id)s->conditions.count;
    s->is_nested |= (s->traits[condition] & AFTER_SELECT) != 0;
    s->is_kinked |= (s->traits[condition] & AFTER_KINK) != 0;
    s->has_pole |= (s->traits[condition] & AFTER_DIVISION) != 0;
    s->rests_at_zero |= rests_at_zero(s, condition) || is_clamped(s, condition);
    return aj_push(&s->conditions, condition);
}

static bool place(aj_slice *s, aj_id id) {
    s->traits[id] = traits_of(s, id);
    s->numbers[id] = AJ_NONE;
    if (!(s->traits[id] & MOVES))
        return aj_push(&s->fixed, id);
    s->degrees[id] = (uint8_t)aj_smaller(find_degree(s, id), HIGH_DEGREE);
    for (size_t which = 0; which < 2; which++)
        s->plateaus[id][which] = find_plateau(s, id, which);
    if (aj_is_draw(node_at(s, id)->op) && !aj_push(&s->draws, id))
        return false;
    return aj_push(&s->moving, id) &&
           (!is_crossed(s, id) || add_condition(s, operands_at(s, id)[0]));
}

bool aj_slice_cut(aj_slice *slice, const aj_groups *groups, size_t group) {
    if (!slice->traits && !allocate(slice))
        return false;
    slice->parts = groups->parts.items + groups->starts.items[group];
    slice->part_count = groups->starts.items[group + 1] - groups->starts.items[group];
    slice->fixed.count = slice->moving.count = slice->draws.count = slice->conditions.count = 0;
    slice->is_nested = slice->is_kinked = slice->has_pole = slice->rests_at_zero = false;
    list_nodes(slice);
    mark_steering(slice);
    bool ok = !slice->cone.failed;
    for (size_t n = 0; ok && n < slice->cone.nodes.count; n++)
        ok = place(slice, slice->cone.nodes.items[n]);
    slice->is_accrual = is_accrual(slice);
    return ok;
}

aj_id aj_slice_condition(const aj_slice *slice, aj_id id) {
    return is_crossed(slice, id) ? slice->numbers[operands_at(slice, id)[0]] : AJ_NONE;
}

void aj_slice_free(aj_slice *slice) {
    free(slice->fixed.items);
    free(slice->moving.items);
    free(slice->draws.items);
    free(slice->conditions.items);
    aj_cone_free(&slice->cone);
    aj_arena_free(&slice->arena);
}
