/* From the last bracket to the term of one crossing.
 *
 * The candidates are the conditions that cross 0 within the bracket, and one is picked evenly. The
 * jump is the output just after its crossing less the output just before, with every condition
 * forced: those that cross earlier to their far state, and later ones to their near state. So the
 * jumps of all the candidates add up to the bracket's, and several spellings of one boundary share
 * out one jump with nothing to detect. */
#include "codegen/passes/gradient.h"
#include "risk/jumps/arc.h"
#include "risk/jumps/jumps.h"

/* All flags are 1 or 0. */
typedef struct candidate {
    aj_value is_candidate;
    aj_value time;           /* of its crossing, from 0 at the near end to 1 at the far one */
    aj_value rank;           /* how many candidates there are, up to and including it */
    aj_value follows_picked; /* in the order of the conditions */
} candidate;

typedef struct crossing {
    aj_arcs *arcs;
    const aj_slice *slice;
    size_t count;         /* of conditions */
    aj_value *near, *far; /* their values */
    candidate *candidates;
    aj_value *is_picked;
    aj_value candidate_count, time;
    aj_value rises; /* 1 if the picked condition turns true, and -1 if it turns false */
} crossing;

static aj_value unless_nan(aj_value x, aj_value otherwise) {
    return aj_pick(aj_add(aj_abs(x), 1), x, otherwise);
}

static aj_value unless_not_finite(aj_value x, aj_value otherwise) {
    return aj_pick(aj_add(aj_sub(x, x), 1), x, otherwise);
}

static aj_value differ(aj_value a, aj_value b) {
    aj_value state = aj_pick(a, 1, 0);
    return aj_abs(aj_sub(state, aj_pick(b, 1, 0)));
}

/* ---- Picking ---- */

/* By linear interpolation. An end that is all but 0 may lie on a plateau, where the condition has
 * no gradient, so the crossing is then put at the other end. */
static aj_value crossing_time(aj_value near, aj_value far) {
    static const double EDGE = 1e-4;
    aj_value time = unless_nan(aj_div(near, aj_sub(near, far)), aj_number(0.5));
    aj_value is_inside = aj_sub(0.5 - EDGE, aj_abs(aj_sub(time, 0.5)));
    return aj_pick(is_inside, time, aj_sub(1, time));
}

/* A condition that depends on another's outcome may change only because that one did. Its crossing
 * is its own if it also changes with every outcome held as at the near end. */
static void find_candidates(crossing *x, const aj_bracket *b) {
    aj_arc_point held = b->far;
    if (x->slice->is_nested)
        aj_arc_evaluate(x->arcs, &held, NULL, x->near);
    x->candidate_count = aj_number(0);
    for (size_t c = 0; aj_tape_recording(x->arcs->tape) && c < x->count; c++) {
        candidate *own = &x->candidates[c];
        aj_value far = x->slice->is_nested ? unless_nan(held.conditions[c], x->near[c]) : x->far[c];
        own->is_candidate = differ(x->near[c], x->far[c]);
        if (x->slice->is_nested)
            own->is_candidate = aj_mul(own->is_candidate, differ(x->near[c], far));
        own->time = crossing_time(x->near[c], far);
        own->rank = x->candidate_count = aj_add(x->candidate_count, own->is_candidate);
    }
}

/* The picked one is the first whose rank is above a uniform point among them. */
static void pick_candidate(crossing *x) {
    aj_value point = aj_mul(aj_arc_uniform(x->arcs), x->candidate_count);
    aj_value has_passed = aj_number(0);
    x->time = x->rises = aj_number(0);
    for (size_t c = 0; c < x->count; c++) {
        candidate *own = &x->candidates[c];
        own->follows_picked = has_passed;
        has_passed = aj_pick(aj_sub(own->rank, point), 1, 0);
        x->is_picked[c] = aj_sub(has_passed, own->follows_picked);
        x->time = aj_pick(x->is_picked[c], own->time, x->time);
        x->rises = aj_pick(x->is_picked[c], aj_pick(x->far[c], 1, -1), x->rises);
    }
}

/* ---- The states on either side ---- */

/* Times that differ by rounding alone are a tie, which the order of the conditions breaks. */
static aj_value crosses_first(const crossing *x, size_t c) {
    static const double TIE = 1e-9;
    const candidate *own = &x->candidates[c];
    aj_value lead = aj_sub(x->time, own->time);
    aj_value margin = aj_add(lead, aj_pick(own->follows_picked, -TIE, TIE));
    return aj_pick(margin, aj_sub(own->is_candidate, x->is_picked[c]), 0);
}

static aj_value either(aj_value a, aj_value b) {
    bool are_same = a.tape && b.tape && a.node == b.node;
    return !a.tape ? b : !b.tape || are_same ? a : aj_max(a, b);
}

/* A condition that changes without a crossing of its own does so with the first of those above it.
 * `above` has a flag for each moving node, and the number 0 for the others. */
static void follow_crossings(const crossing *x, aj_value *has_crossed, aj_value *above) {
    const aj_program *program = &x->slice->survey->program;
    for (size_t n = 0, seen = 0; n < x->slice->moving.count; n++) {
        aj_id id = x->slice->moving.items[n], c = aj_slice_condition(x->slice, id);
        const aj_node *node = &program->nodes.items[id];
        aj_value flag = aj_number(0);
        for (size_t k = 0; k < node->count; k++)
            flag = either(flag, above[aj_operands(program, node)[k]]);
        if (c == seen) { /* its first select, since they are numbered in that order */
            aj_value follows = above[x->slice->conditions.items[seen++]];
            has_crossed[c] = aj_pick(x->candidates[c].is_candidate, has_crossed[c], follows);
        }
        if (c != AJ_NONE)
            flag = either(flag, aj_mul(has_crossed[c], x->candidates[c].is_candidate));
        above[id] = flag;
    }
    for (size_t n = 0; n < x->slice->moving.count; n++)
        above[x->slice->moving.items[n]] = aj_number(0);
}

/* Each part's value at the crossing, just before it or just after. */
static const aj_value *parts_beside(const crossing *x, const aj_value *normals, bool is_after) {
    aj_value *states = aj_arc_values(x->arcs, x->count);
    if (!states)
        return NULL;
    for (size_t c = 0; c < x->count; c++)
        states[c] = is_after ? aj_add(crosses_first(x, c), x->is_picked[c]) : crosses_first(x, c);
    if (x->slice->is_nested)
        follow_crossings(x, states, x->arcs->flags);
    for (size_t c = 0; c < x->count; c++)
        states[c] = aj_pick(states[c], x->far[c], x->near[c]);
    aj_arc_point point = {0};
    aj_arc_evaluate(x->arcs, &point, normals, states);
    return point.parts;
}

/* ---- The boundary ---- */

typedef struct boundary {
    aj_value condition; /* the picked one, with its derivatives by the inputs */
    aj_value scale;     /* what turns those into how fast the far side grows */
} boundary;

static aj_value dot(const aj_value *a, const aj_value *b, size_t count) {
    aj_value sum = aj_number(0);
    for (size_t d = 0; d < count; d++)
        sum = d ? aj_add(sum, aj_mul(a[d], b[d])) : aj_mul(a[d], b[d]);
    return sum;
}

/* Where a condition changes sign through infinity, as 1 / z does, its gradient points from the true
 * side to the false one. So the slope along the arc tells which side is the far one. */
static aj_value orientation(const crossing *x, const aj_arc_point *at, const aj_value *gradient) {
    if (!x->slice->has_pole)
        return x->rises;
    aj_value *velocity = aj_arc_normals(x->arcs, aj_neg(at->sin), at->cos);
    return velocity ? aj_pick(dot(gradient, velocity, x->slice->draws.count), 1, -1) : x->rises;
}

/* The entries are scaled first, so that their squares neither overflow nor vanish. */
static aj_value length_of(const aj_value *vector, size_t count) {
    aj_value largest = aj_abs(vector[0]), squares = aj_number(0);
    for (size_t d = 1; d < count; d++)
        largest = aj_max(largest, aj_abs(vector[d]));
    aj_value inverse = aj_div(1, largest);
    for (size_t d = 0; d < count; d++) {
        aj_value scaled = aj_mul(vector[d], inverse);
        squares = aj_add(squares, aj_mul(scaled, scaled));
    }
    return aj_mul(largest, aj_sqrt(squares));
}

static boundary find_boundary(const crossing *x, aj_arc_point at, const aj_value *normals) {
    aj_tape *tape = x->arcs->tape;
    size_t draws = x->slice->draws.count, first = tape->program.nodes.count;
    aj_value *gradient = aj_arc_values(x->arcs, draws);
    aj_arc_evaluate(x->arcs, &at, normals, x->near);
    boundary found = {aj_number(0), aj_number(0)};
    if (!gradient || !draws || !aj_tape_recording(tape))
        return found;
    for (size_t c = 0; c < x->count; c++)
        found.condition = aj_add(found.condition, aj_pick(x->is_picked[c], at.conditions[c], 0));
    aj_record_gradient(found.condition, first, normals, draws, gradient);
    aj_value size = length_of(gradient, draws);
    aj_value scale = aj_div(orientation(x, &at, gradient), size);
    found.scale = aj_pick(size, scale, 0); /* it is NaN where there is no candidate, or no slope */
    return found;
}

/* ---- The term ---- */

/* The angle has no derivative: the boundary's motion is measured at a fixed point. */
static aj_arc_point point_at(const aj_bracket *b, aj_value time) {
    aj_value cos = aj_add(b->near.cos, aj_mul(time, aj_sub(b->far.cos, b->near.cos)));
    aj_value sin = aj_add(b->near.sin, aj_mul(time, aj_sub(b->far.sin, b->near.sin)));
    aj_arc_point point = {.cos = aj_stop(cos)};
    point.sin = aj_stop(sin);
    return point;
}

static bool open_crossing(crossing *x, aj_arcs *arcs, const aj_bracket *b) {
    size_t count = arcs->slice->conditions.count;
    *x = (crossing){arcs, arcs->slice, count, .near = aj_arc_values(arcs, count)};
    x->candidates = aj_arena_array(&arcs->scratch, count, candidate);
    x->far = aj_arc_values(arcs, count);
    x->is_picked = aj_arc_values(arcs, count);
    aj_tape_allocated(arcs->tape, !arcs->scratch.failed);
    if (!x->candidates || !x->near || !x->far || !x->is_picked || !aj_tape_recording(arcs->tape))
        return false;
    /* A condition may be NaN where it is not read, as in `x > 0 and log(x) < 1`. */
    for (size_t c = 0; c < count; c++) {
        x->near[c] = unless_nan(b->near.conditions[c], b->far.conditions[c]);
        x->far[c] = unless_nan(b->far.conditions[c], b->near.conditions[c]);
    }
    return true;
}

void aj_add_crossing(aj_arcs *arcs, const aj_bracket *bracket, aj_value *sums) {
    crossing x;
    if (!open_crossing(&x, arcs, bracket))
        return;
    find_candidates(&x, bracket);
    pick_candidate(&x);
    aj_arc_point at = point_at(bracket, x.time);
    const aj_value *normals = aj_arc_normals(arcs, at.cos, at.sin);
    const aj_value *before = parts_beside(&x, normals, false);
    const aj_value *after = parts_beside(&x, normals, true);
    boundary moved = find_boundary(&x, at, normals);
    if (!before || !after)
        return;
    aj_value weight = aj_mul(bracket->weight, moved.scale);
    aj_value score = aj_pick(aj_abs(weight), 1, -AJ_MEETINGS_PER_LOSS);
    for (size_t p = 0; p < x.slice->part_count; p++) {
        /* A branch may be undefined just across its boundary, as where(v > 0, sqrt(v), 1) is. */
        aj_value whole = aj_sub(bracket->far.parts[p], bracket->near.parts[p]);
        aj_value jump = aj_mul(aj_sub(after[p], before[p]), x.candidate_count);
        jump = aj_pick(x.candidate_count, unless_not_finite(jump, whole), 0);
        aj_value size = aj_pick(aj_abs(weight), aj_mul(weight, jump), 0);
        aj_value term = aj_attach(aj_pick(aj_abs(jump), score, 0), moved.condition, size);
        aj_value *sum = &sums[aj_output_of_part(x.slice->terms, x.slice->parts[p])];
        *sum = sum->tape ? aj_add(*sum, term) : term;
    }
}
