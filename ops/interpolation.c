#include "ops/interpolation.h"

#include "ops/numerics.h"

bool aj_all_known(const aj_operand *array) {
    for (size_t i = 0; i < array->count; i++)
        if (array->items[i].tape)
            return false;
    return true;
}

bool aj_all_can_enter_row(const aj_operand *array) {
    for (size_t i = 0; i < array->count; i++)
        if (!aj_can_enter_row(array->items[i]))
            return false;
    return true;
}

bool aj_can_search(const aj_operand *knots) {
    return knots->count >= AJ_FEWEST_LOOKED_UP && aj_cell_count(knots->count) <= AJ_MAX_OPERANDS &&
           aj_all_can_enter_row(knots);
}

void aj_need_increasing(aj_call *call, const aj_operand *xs, const char *message) {
    for (size_t i = 1; i < xs->count; i++)
        aj_need(call, aj_sub(xs->items[i], xs->items[i - 1]), message);
}

void aj_need_increasing_times(aj_call *call, const aj_operand *times, const char *message) {
    for (size_t i = 1; i < times->count; i++) {
        aj_value gap = aj_sub(times->items[i], times->items[i - 1]);
        aj_need(call, aj_sub(gap, AJ_ROUNDING_SLACK), message);
    }
}

/* ---- Hat functions ---- */

/* How much of the segment lies left of x: exactly 0 or 1 outside it. At a knot, the ties of two
 * segments give the mean of their slopes. */
static aj_value share_passed(aj_value x, aj_value from, aj_value to) {
    aj_value inside = aj_min(aj_max(x, from), to), length = aj_sub(to, from);
    return aj_div(aj_sub(inside, from), length);
}

/* A point's weight, and so its Greek, is exactly 0 away from its two segments. */
aj_value *aj_hat_weights(aj_call *call, aj_value x, const aj_operand *xs) {
    aj_value *weights = aj_call_scratch(call, xs->count);
    if (!weights)
        return NULL;
    aj_value before = xs->count > 1 ? aj_number(1) : aj_piecewise(x, 1, 1); /* or NaN */
    for (size_t i = 0; i + 1 < xs->count; i++) {
        aj_value after = share_passed(x, xs->items[i], xs->items[i + 1]);
        weights[i] = aj_sub(before, after);
        before = after;
    }
    weights[xs->count - 1] = before;
    return weights;
}

/* ---- Look-up ---- */

enum { KNOTS_ROW, KNOT_OF_CELL_ROW };

static aj_memo record_knots(aj_call *call, const aj_operand *xs) {
    size_t cells = aj_cell_count(xs->count);
    aj_value *knot_of_cell = aj_call_scratch(call, cells);
    if (!knot_of_cell)
        return (aj_memo){0};
    for (size_t cell = 0; cell < cells; cell++)
        knot_of_cell[cell] = xs->items[aj_knot_of_cell(cell)];
    aj_value knots = aj_record_row(call->tape, xs->items, xs->count);
    return (aj_memo){.values = {knots, aj_record_row(call->tape, knot_of_cell, cells)}};
}

aj_value aj_hold_between_knots(aj_value x, const aj_operand *xs) {
    return aj_min(aj_max(x, xs->items[0]), xs->items[xs->count - 1]);
}

aj_location aj_locate(aj_call *call, aj_value x, const aj_operand *xs) {
    aj_memo rows = aj_call_once(call, record_knots, xs, 1);
    aj_value inside = aj_hold_between_knots(x, xs);
    aj_value cell = aj_record_find(rows.values[KNOTS_ROW], inside);
    return (aj_location){cell, aj_sub(inside, aj_record_read(rows.values[KNOT_OF_CELL_ROW], cell))};
}

static aj_value less_rounding(aj_value time, aj_value knot) {
    return aj_sub(time, aj_rounding_in(aj_sub(time, knot), aj_number(AJ_ROUNDING_SLACK)));
}

/* The last of some known knots that is not above x, or else the first. */
static aj_value known_knot_below(double x, const aj_operand *knots) {
    size_t low = 0;
    for (size_t left = knots->count; left > 1; left -= left / 2)
        if (knots->items[low + left / 2].number <= x)
            low += left / 2;
    return knots->items[low];
}

aj_value aj_onto_knot(aj_call *call, aj_value time, const aj_operand *knots) {
    if (!knots->count || aj_is_random(time) || !aj_all_can_enter_row(knots))
        return time;
    aj_value latest = aj_add(time, AJ_ROUNDING_SLACK);
    if (!time.tape && aj_all_known(knots))
        return less_rounding(time, known_knot_below(latest.number, knots));
    if (aj_can_search(knots)) {
        aj_memo rows = aj_call_once(call, record_knots, knots, 1);
        aj_value cell = aj_record_find(rows.values[KNOTS_ROW], latest);
        return less_rounding(time, aj_record_read(rows.values[KNOT_OF_CELL_ROW], cell));
    }
    for (size_t k = 0; k < knots->count; k++)
        time = less_rounding(time, knots->items[k]);
    return time;
}

/* The end knots take their one segment's slope: holding x between them has halved it already. */
void aj_line_by_cell(const aj_operand *xs, const aj_value *ys, size_t stride, aj_value *levels,
                     aj_value *slopes) {
    size_t cells = aj_cell_count(xs->count), last = cells - 1;
    for (size_t k = 0; k + 1 < xs->count; k++) {
        aj_value rise = aj_sub(ys[(k + 1) * stride], ys[k * stride]);
        slopes[(2 * k + 2) * stride] = aj_div(rise, aj_sub(xs->items[k + 1], xs->items[k]));
    }
    slopes[0] = slopes[last * stride] = aj_number(0);
    slopes[stride] = slopes[2 * stride];
    slopes[(last - 1) * stride] = slopes[(last - 2) * stride];
    for (size_t cell = 3; cell + 1 < last; cell += 2)
        slopes[cell * stride] =
            aj_mul(0.5, aj_add(slopes[(cell - 1) * stride], slopes[(cell + 1) * stride]));
    for (size_t cell = 0; cell < cells; cell++)
        levels[cell * stride] = ys[aj_knot_of_cell(cell) * stride];
}

aj_value aj_read_line(aj_value levels, aj_value slopes, aj_location at) {
    aj_value level = aj_record_read(levels, at.cell), slope = aj_record_read(slopes, at.cell);
    return aj_add(level, aj_mul(at.offset, slope));
}

enum { LEVELS_ROW, SLOPES_ROW };

/* From the xs and the ys. */
static aj_memo record_line(aj_call *call, const aj_operand *points) {
    size_t cells = aj_cell_count(points->count);
    aj_value *levels = aj_call_scratch(call, 2 * cells);
    if (!levels)
        return (aj_memo){0};
    aj_value *slopes = levels + cells;
    aj_line_by_cell(&points[0], points[1].items, 1, levels, slopes);
    aj_value level_row = aj_record_row(call->tape, levels, cells);
    return (aj_memo){.values = {level_row, aj_record_row(call->tape, slopes, cells)}};
}

bool aj_is_looked_up(aj_value x, const aj_operand *xs) {
    bool are_weights_known = !x.tape && aj_all_known(xs);
    return !are_weights_known && aj_can_search(xs);
}

aj_knot_stencil aj_stencil_at(aj_call *call, aj_value x, const aj_operand *xs,
                              bool ys_can_enter_rows) {
    aj_knot_stencil stencil = {.xs = xs,
                               .is_looked_up = ys_can_enter_rows && aj_is_looked_up(x, xs)};
    if (stencil.is_looked_up)
        stencil.location = aj_locate(call, x, xs);
    else
        stencil.weights = aj_hat_weights(call, x, xs);
    return stencil;
}

aj_value aj_apply_stencil(aj_call *call, const aj_knot_stencil *stencil, const aj_operand *ys) {
    if (!stencil->is_looked_up)
        return stencil->weights ? aj_dot(stencil->weights, ys->items, ys->count) : aj_number(NAN);
    aj_memo line = aj_call_once(call, record_line, (aj_operand[]){*stencil->xs, *ys}, 2);
    return aj_read_line(line.values[LEVELS_ROW], line.values[SLOPES_ROW], stencil->location);
}

aj_value aj_interpolate(aj_call *call, aj_value x, const aj_operand *xs, const aj_operand *ys) {
    aj_knot_stencil stencil = aj_stencil_at(call, x, xs, aj_all_can_enter_row(ys));
    return aj_apply_stencil(call, &stencil, ys);
}

/* ---- The op ---- */

static aj_memo require_order(aj_call *call, const aj_operand *xs) {
    aj_need_increasing(call, xs, "xs must increase");
    return (aj_memo){0};
}

bool aj_need_points(aj_call *call) {
    const aj_operand *xs = &call->arguments[1], *ys = &call->arguments[2];
    if (xs->count != ys->count || !xs->count) {
        aj_tape_refuse(call->tape, AJ_INVALID,
                       "xs and ys need the same length, of at least 1, but have %zu and %zu",
                       xs->count, ys->count);
        return false;
    }
    aj_call_once(call, require_order, xs, 1);
    return true;
}

static void interp(aj_call *call) {
    const aj_operand *xs = &call->arguments[1], *ys = &call->arguments[2];
    if (aj_need_points(call))
        aj_return_number(call, aj_interpolate(call, aj_argument(call, 0), xs, ys));
}

/* xs are sampled as the gaps between them. */
void aj_place_knots(double *numbers, size_t count, void *data) {
    (void)count, (void)data;
    numbers[1] -= AJ_TRIED_KNOTS / 2.0;
    for (size_t i = 2; i <= AJ_TRIED_KNOTS; i++)
        numbers[i] += numbers[i - 1];
}

const aj_op aj_interp_op = {AJ_OP("interp", AJ_POINT_PARAMETERS),
                            .macro = interp,
                            .into_domain = aj_place_knots,
                            .description = "linear through the points and flat outside them, "
                                           "with the mean of the two slopes at a knot",
                            .domain = "xs increasing, and as long as ys",
                            .accuracy = AJ_ROUNDING_ONLY};

aj_value(aj_interp)(aj_value x, const aj_value *xs, const aj_value *ys, size_t count) {
    aj_operand arguments[] = {aj_scalar(x), aj_array(xs, count), aj_array(ys, count)};
    return aj_apply_to_operands(&aj_interp_op, arguments).value;
}
