#include "risk/jumps/arc.h"

enum { START, END, FIXED }; /* of aj_arcs.draws */

aj_value(aj_pick)(aj_value condition, aj_value a, aj_value b) {
    if (!condition.tape)
        return condition.number > 0 ? a : b;
    aj_node node = {.op = AJ_OP_PICK, .count = 3};
    return aj_record_node(condition.tape, node, (aj_value[]){condition, a, b});
}

aj_value *aj_arc_values(aj_arcs *arcs, size_t count) {
    aj_value *values = aj_arena_array(&arcs->scratch, count, aj_value);
    aj_tape_allocated(arcs->tape, values != NULL);
    return aj_tape_recording(arcs->tape) ? values : NULL;
}

static aj_value on_tape(const aj_arcs *arcs, aj_id node) {
    return (aj_value){arcs->tape, NAN, node};
}

static aj_value latest(const aj_arcs *arcs, aj_id id) { return on_tape(arcs, arcs->names[id]); }

aj_value aj_arc_uniform(aj_arcs *arcs) {
    if (arcs->uniforms_taken == arcs->uniforms.count &&
        !aj_tape_allocated(arcs->tape, aj_push(&arcs->uniforms, aj_uniform(arcs->tape).node)))
        return on_tape(arcs, AJ_NONE);
    return on_tape(arcs, arcs->uniforms.items[arcs->uniforms_taken++]);
}

/* Made when it is first needed, so that the second tape draws no more than it uses. */
static aj_value draw_for(aj_arcs *arcs, aj_id id, size_t role) {
    const aj_node *node = &arcs->slice->survey->program.nodes.items[id];
    bool is_uniform = node->op == AJ_OP_UNIFORM && role == FIXED;
    aj_id *draw = &arcs->draws[node->immediate][role];
    if (*draw == AJ_NONE)
        *draw = (is_uniform ? aj_uniform : aj_normal)(arcs->tape).node;
    return on_tape(arcs, *draw);
}

void aj_arc_copy(aj_arcs *arcs, aj_id id) {
    arcs->names[id] = aj_record_like(arcs->tape, &arcs->slice->survey->program, id, arcs->names);
}

void aj_arc_begin(aj_arcs *arcs) {
    const aj_slice *slice = arcs->slice;
    aj_arena_free(&arcs->scratch);
    arcs->uniforms_taken = 0;
    for (size_t n = 0; n < slice->fixed.count; n++) {
        aj_id id = slice->fixed.items[n];
        if (aj_is_draw(slice->survey->program.nodes.items[id].op))
            arcs->names[id] = draw_for(arcs, id, FIXED).node;
        else
            aj_arc_copy(arcs, id);
    }
}

static bool is_known(aj_value x, double number) { return !x.tape && x.number == number; }

static aj_value normal_at(aj_arcs *arcs, aj_id id, aj_value cos, aj_value sin) {
    aj_value z = draw_for(arcs, id, START), w = draw_for(arcs, id, END);
    if (is_known(sin, 0) || is_known(cos, 0))
        return is_known(sin, 0) ? aj_mul(z, cos) : aj_mul(w, sin);
    aj_value from_z = aj_mul(z, cos);
    return aj_add(from_z, aj_mul(w, sin));
}

aj_value *aj_arc_normals(aj_arcs *arcs, aj_value cos, aj_value sin) {
    const aj_ids *draws = &arcs->slice->draws;
    aj_value *normals = aj_arc_values(arcs, draws->count);
    for (size_t d = 0; normals && d < draws->count; d++)
        normals[d] = normal_at(arcs, draws->items[d], cos, sin);
    return normals;
}

static void force_select(aj_arcs *arcs, aj_id id, aj_value outcome) {
    const aj_program *program = &arcs->slice->survey->program;
    const aj_id *operands = aj_operands(program, &program->nodes.items[id]);
    arcs->names[id] = aj_pick(outcome, latest(arcs, operands[1]), latest(arcs, operands[2])).node;
}

static void record_moving(aj_arcs *arcs, const aj_arc_point *point, const aj_value *normals,
                          const aj_value *forced) {
    const aj_slice *slice = arcs->slice;
    for (size_t n = 0, d = 0; n < slice->moving.count && aj_tape_recording(arcs->tape); n++) {
        aj_id id = slice->moving.items[n], condition = aj_slice_condition(slice, id);
        aj_opcode op = slice->survey->program.nodes.items[id].op;
        if (aj_is_draw(op)) {
            aj_value z = normals ? normals[d++] : normal_at(arcs, id, point->cos, point->sin);
            arcs->names[id] = (op == AJ_OP_UNIFORM ? aj_norm_cdf(z) : z).node;
        } else if (forced && condition != AJ_NONE) {
            force_select(arcs, id, forced[condition]);
        } else {
            aj_arc_copy(arcs, id);
        }
    }
}

static aj_value value_of_part(const aj_arcs *arcs, aj_part_of_output part) {
    aj_value sum = aj_number(0);
    for (size_t t = 0; t < part.count; t++) {
        const aj_summand *summand = &arcs->slice->terms->summands.items[part.first + t];
        aj_value term = latest(arcs, summand->node);
        if (summand->factor != AJ_NONE)
            term = aj_mul(term, latest(arcs, summand->factor));
        sum = t ? aj_add(sum, term) : term;
    }
    return sum;
}

void aj_arc_evaluate(aj_arcs *arcs, aj_arc_point *point, const aj_value *normals,
                     const aj_value *forced) {
    const aj_slice *slice = arcs->slice;
    record_moving(arcs, point, normals, forced);
    point->conditions = aj_arc_values(arcs, slice->conditions.count);
    point->parts = aj_arc_values(arcs, slice->part_count);
    for (size_t c = 0; point->conditions && c < slice->conditions.count; c++)
        point->conditions[c] = latest(arcs, slice->conditions.items[c]);
    for (size_t p = 0; point->parts && p < slice->part_count; p++)
        point->parts[p] = value_of_part(arcs, slice->terms->parts.items[slice->parts[p]]);
}
