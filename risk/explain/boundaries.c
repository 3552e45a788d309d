#include "risk/explain/boundaries.h"

#include "risk/bumping.h"

enum { LOOKS = 16, HALVINGS = 64 }; /* a band narrower than one look can go unseen */

/* ---- The conditions ---- */

/* A node's counterpart that reads no draw, or AJ_NONE. That of `min(spot, s)` is `spot`, since a
 * barrier on a running minimum is met on many paths at once when the spot reaches it. */
static bool add_counterpart(aj_program *to, const aj_program *from, aj_id id, aj_id *names) {
    const aj_node *node = &from->nodes.items[id];
    const aj_id *operands = aj_operands(from, node);
    size_t known = 0;
    for (size_t k = 0; k < node->count; k++)
        known += names[operands[k]] != AJ_NONE;
    if (node->op == AJ_OP_ATTACH)
        names[id] = names[operands[0]];
    else if (known == 1 && (node->op == AJ_OP_MIN || node->op == AJ_OP_MAX))
        names[id] = names[operands[names[operands[0]] == AJ_NONE]];
    else if (known < node->count || aj_is_draw(node->op) || aj_has_trait(node->op, AJ_ACROSS))
        names[id] = AJ_NONE;
    else
        return (names[id] = aj_program_append_like(to, from, id, names)) != AJ_NONE;
    return true;
}

static bool add_jump(aj_program *to, const aj_program *from, aj_id id, const aj_id *names) {
    aj_id condition = aj_jump_condition(from, id);
    return condition == AJ_NONE || names[condition] == AJ_NONE ||
           aj_push(&to->results, names[condition]);
}

static bool add_kink(aj_program *to, const aj_program *from, aj_id id, const aj_id *names) {
    const aj_node *node = &from->nodes.items[id];
    aj_condition kink = aj_condition_of(from, node);
    bool is_plain = kink.effects & AJ_KINK && !aj_has_trait(node->op, AJ_TAKES_ROW);
    if (!is_plain || names[kink.deciding[0]] == AJ_NONE ||
        names[kink.deciding[kink.count - 1]] == AJ_NONE)
        return true;
    aj_id sides[] = {names[kink.deciding[0]], names[kink.deciding[kink.count - 1]]};
    aj_id margin =
        kink.count == 1 ? sides[0] : aj_program_append(to, (aj_node){AJ_OP_SUB, .count = 2}, sides);
    return margin != AJ_NONE && aj_push(&to->results, margin);
}

static bool may_be_boundary(const aj_node *node) {
    return (node->flags & (AJ_PARAMETRIC | AJ_SMOOTH | AJ_IN_RULE)) == AJ_PARAMETRIC;
}

static bool make_program(aj_boundaries *b, const aj_program *tape, aj_id *names) {
    aj_program *program = &b->program;
    program->natives = tape->natives;
    bool ok = true;
    for (aj_id id = 0; ok && id < tape->nodes.count; id++)
        ok = add_counterpart(program, tape, id, names) &&
             (!may_be_boundary(&tape->nodes.items[id]) || add_jump(program, tape, id, names));
    b->jumps = program->results.count;
    for (aj_id id = 0; ok && id < tape->nodes.count; id++)
        ok = !may_be_boundary(&tape->nodes.items[id]) || add_kink(program, tape, id, names);
    return ok && aj_program_prune(program);
}

bool aj_boundaries_open(aj_boundaries *b, const aj_line *line) {
    const aj_tape *tape = line->kernel->recorded;
    aj_id *names = calloc(tape->program.nodes.count, sizeof *names);
    bool ok = names && make_program(b, &tape->program, names);
    free(names);
    b->line = line;
    b->inputs = aj_arena_array(&b->arena, tape->inputs.count, double);
    b->values = aj_arena_array(&b->arena, b->program.nodes.count, double);
    b->marks = aj_arena_array(&b->arena, b->program.nodes.count, aj_marks);
    b->sides = aj_arena_array(&b->arena, b->program.results.count, bool);
    return ok && !b->arena.failed;
}

void aj_boundaries_close(aj_boundaries *b) {
    aj_program_free(&b->program);
    aj_arena_free(&b->arena);
}

/* ---- Finding ---- */

static void evaluate(aj_boundaries *b, const double *inputs) {
    aj_program_evaluate(&b->program, (aj_leaves){inputs, NULL}, b->values);
}

static void evaluate_at(aj_boundaries *b, double at) {
    aj_line_point(b->line, at, b->inputs);
    evaluate(b, b->inputs);
}

static double margin(const aj_boundaries *b, size_t condition) {
    return b->values[b->program.results.items[condition]];
}

static void note_sides(aj_boundaries *b) {
    for (size_t c = 0; c < b->program.results.count; c++)
        b->sides[c] = margin(b, c) > 0;
}

/* The first such condition that is on the other side at the point `at`, or AJ_NOT_FOUND. */
static size_t first_crossed(aj_boundaries *b, enum aj_effect effect, double at) {
    evaluate_at(b, at);
    size_t end = effect == AJ_JUMP ? b->jumps : b->program.results.count;
    for (size_t c = effect == AJ_JUMP ? 0 : b->jumps; c < end; c++)
        if (b->sides[c] != (margin(b, c) > 0))
            return c;
    return AJ_NOT_FOUND;
}

static aj_stretch bisect(aj_boundaries *b, enum aj_effect effect, aj_stretch s) {
    for (int i = 0; i < HALVINGS; i++) {
        double middle = (s.from + s.to) / 2;
        *(first_crossed(b, effect, middle) == AJ_NOT_FOUND ? &s.from : &s.to) = middle;
    }
    return s;
}

bool aj_find_boundary(aj_boundaries *b, enum aj_effect effect, aj_stretch *stretch) {
    if (effect == AJ_JUMP ? !b->jumps : b->jumps == b->program.results.count)
        return false;
    evaluate_at(b, stretch->from);
    note_sides(b);
    double step = (stretch->to - stretch->from) / LOOKS;
    aj_stretch look = {.to = stretch->from};
    for (int left = LOOKS - 1; left >= 0; left--) {
        look = (aj_stretch){look.to, stretch->to - step * left};
        if (first_crossed(b, effect, look.to) != AJ_NOT_FOUND) {
            *stretch = bisect(b, effect, look);
            return true;
        }
    }
    return false;
}

/* ---- Crossing ---- */

static double slope(aj_boundaries *b, size_t condition, double *inputs, size_t input) {
    double value = inputs[input], bump = 1e-6 * aj_input_scale(value), margins[2];
    for (int side = 0; side < 2; side++) {
        inputs[input] = value + (side ? bump : -bump);
        evaluate(b, inputs);
        margins[side] = margin(b, condition);
    }
    inputs[input] = value;
    return (margins[1] - margins[0]) / (2 * bump);
}

static void normalise(double *shares, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += shares[i];
    for (size_t i = 0; i < count; i++)
        shares[i] = isnormal(sum) ? shares[i] / sum : 0;
}

bool aj_cross_jump(aj_boundaries *b, double at, double *inputs, double *shares) {
    const aj_program *program = &b->program;
    evaluate(b, inputs);
    note_sides(b);
    size_t condition = first_crossed(b, AJ_JUMP, at), count = b->line->kernel->plan.inputs;
    if (condition == AJ_NOT_FOUND)
        return false;
    memset(shares, 0, count * sizeof *shares);
    memset(b->marks, 0, program->nodes.count * sizeof *b->marks);
    b->marks[program->results.items[condition]] = 1;
    aj_spread_backwards(program, AJ_BY_VALUE, b->marks);
    for (size_t id = 0; id < program->nodes.count; id++) {
        size_t input = program->nodes.items[id].immediate;
        if (!b->marks[id] || program->nodes.items[id].op != AJ_OP_INPUT)
            continue;
        inputs[input] = b->inputs[input];
        double move = aj_line_move(b->line, input);
        shares[input] = move ? move * slope(b, condition, inputs, input) : 0;
    }
    normalise(shares, count);
    return true;
}
