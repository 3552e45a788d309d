#include "risk/grid.h"

#include "base/text.h"
#include "risk/run/job.h"

/* Inner rungs are rounded to 14 digits of the ends, so that 0.1 to 0.5 has 0.3 and not a neighbour
 * of it, and -0.3 to 0.6 has 0. */
static double rung(const aj_ladder *ladder, size_t index) {
    if (index == 0 || index + 1 == ladder->count)
        return index ? ladder->to : ladder->from;
    double step = (ladder->to - ladder->from) / (double)(ladder->count - 1);
    double exact = ladder->from + step * (double)index;
    double larger_end = fmax(fabs(ladder->from), fabs(ladder->to));
    double scale = pow(10, 13 - floor(log10(larger_end)));
    if (scale < 1 || scale > 1e22) /* a double holds no other power of ten exactly */
        return exact;
    return round(exact * scale) / scale + 0.0; /* adding 0 turns -0 into 0 */
}

/* ---- Checking ---- */

static bool check_ladder(const aj_grid_axis *axis, aj_error *error) {
    const aj_ladder *ladder = &axis->ladder;
    if ((unsigned)axis->move > AJ_MOVE_PLUS)
        return aj_fail(error, AJ_INVALID, "there is no kind of ladder %d", (int)axis->move);
    if (!isfinite(ladder->to - ladder->from))
        return aj_fail(error, AJ_INVALID, "a ladder's ends must be finite");
    return ladder->count >= (ladder->from == ladder->to ? 1 : 2) ||
           aj_fail(error, AJ_INVALID, "a ladder needs a count of 2 or more, for its two ends");
}

static bool count_points(aj_grid *grid, aj_error *error) {
    double points = grid->axis_count > 0;
    for (size_t a = 0; a < grid->axis_count; a++) {
        if (!check_ladder(&grid->axes[a], error))
            return false;
        points *= (double)grid->axes[a].ladder.count;
    }
    if (points > AJ_MAX_SCENARIOS)
        return aj_fail(error, AJ_INVALID, "%.15g scenarios are past the limit of %d", points,
                       AJ_MAX_SCENARIOS);
    grid->points = (size_t)points;
    return true;
}

static bool check_days(const aj_grid_axis *axis, aj_error *error) {
    const aj_ladder *ladder = &axis->ladder;
    if (axis->move == AJ_MOVE_TIMES)
        return aj_fail(error, AJ_INVALID, "'%s' is a date, which cannot be multiplied; add days",
                       ladder->input);
    for (size_t r = 0; r < ladder->count; r++)
        if (rung(ladder, r) != floor(rung(ladder, r)))
            return aj_fail(error, AJ_INVALID,
                           "'%s' is a date and moves by whole days, which %zu rungs over %g days "
                           "do not",
                           ladder->input, ladder->count, fabs(ladder->to - ladder->from));
    return true;
}

/* `is_moved` marks the inputs of the earlier axes. */
static bool check_input(const aj_grid_axis *axis, const aj_tape *tape, size_t input,
                        const bool *is_moved, aj_error *error) {
    const char *name = axis->ladder.input;
    if (axis->move == AJ_MOVE_TO && strcmp(name, aj_tape_input_name(tape, input)) != 0)
        return aj_fail(error, AJ_INVALID,
                       "'%s' is an array, so a ladder must shift it, as %s*= or %s+= does, or name "
                       "an element such as '%s'",
                       name, name, name, aj_tape_input_name(tape, input));
    if (axis->move == AJ_MOVE_TO && is_moved[input])
        return aj_fail(error, AJ_INVALID, "a ladder of levels of '%s' would undo an earlier one",
                       name);
    return !aj_tape_input_is_date(tape, input) || check_days(axis, error);
}

static bool names_const(const aj_tape *tape, const char *name) {
    for (size_t i = 0; name && i < aj_tape_consts(tape); i++) {
        const char *own = aj_tape_const(tape, i)->name;
        if (strlen(own) == strcspn(name, "[") && strncmp(own, name, strlen(own)) == 0)
            return true;
    }
    return false;
}

static bool mark_inputs(const aj_tape *tape, const char *name, bool *marks, aj_error *error) {
    if (aj_mark_inputs(tape, name, marks, error))
        return true;
    return names_const(tape, name) &&
           aj_fail(error, AJ_INVALID,
                   "'%s' is a const, which shapes the tape; only an input can move in a ladder",
                   name);
}

static size_t count_subscripts(const char *name) {
    size_t count = 0;
    for (; *name; name++)
        count += *name == '[';
    return count;
}

/* A ladder of one element takes the tape's spelling of its name. */
static void respell(aj_ladder *ladder, const char *own, aj_arena *arena) {
    if (count_subscripts(own) == count_subscripts(ladder->input))
        ladder->input = aj_arena_string(arena, own);
}

static bool list_inputs(aj_grid_axis *axis, const aj_tape *tape, bool *is_moved, aj_ids *inputs,
                        aj_arena *arena, aj_error *error) {
    size_t count = aj_tape_inputs(tape);
    bool *marks = aj_arena_array(arena, count, bool);
    inputs->items = aj_arena_array(arena, count, aj_id);
    if (arena->failed)
        return aj_fail_memory(error);
    if (!mark_inputs(tape, axis->ladder.input, marks, error))
        return false;
    for (aj_id i = 0; i < count; i++) {
        if (!marks[i] || aj_tape_input_is_empty(tape, i))
            continue;
        if (!inputs->count)
            respell(&axis->ladder, aj_tape_input_name(tape, i), arena);
        if (arena->failed)
            return aj_fail_memory(error);
        if (!check_input(axis, tape, i, is_moved, error))
            return false;
        is_moved[i] = true;
        inputs->items[inputs->count++] = i;
    }
    return inputs->count || aj_fail(error, AJ_INVALID, "'%s' " AJ_WAS_EMPTY, axis->ladder.input);
}

static bool copy_axes(aj_grid *grid, const aj_risk_options *options, aj_arena *arena) {
    aj_grid_axis lone = {.ladder = options->ladder ? *options->ladder : (aj_ladder){0}};
    const aj_grid_axis *axes = options->ladder ? &lone : options->grid;
    grid->axes = aj_arena_array(arena, grid->axis_count, aj_grid_axis);
    grid->inputs = aj_arena_array(arena, grid->axis_count, aj_ids);
    for (size_t a = 0; axes && !arena->failed && a < grid->axis_count; a++) {
        grid->axes[a] = axes[a];
        grid->axes[a].ladder.input = aj_arena_string(arena, axes[a].ladder.input);
    }
    return !arena->failed;
}

bool aj_grid_make(aj_grid *grid, const aj_tape *tape, const aj_risk_options *options,
                  aj_arena *arena, aj_error *error) {
    size_t listed = options->grid ? options->grid_count : 0;
    *grid = (aj_grid){.axis_count = options->ladder ? 1 : listed};
    if (options->ladder && listed)
        return aj_fail(error, AJ_INVALID, "a run takes a ladder or a grid, not both");
    if (grid->axis_count && options->scenario_count)
        return aj_fail(error, AJ_INVALID, "a run takes a ladder or scenarios, not both");
    if (listed > AJ_MAX_GRID_AXES)
        return aj_fail(error, AJ_INVALID, "%zu ladders are past the limit of %d", listed,
                       AJ_MAX_GRID_AXES);
    bool *is_moved = aj_arena_array(arena, aj_tape_inputs(tape), bool);
    bool ok =
        (copy_axes(grid, options, arena) || aj_fail_memory(error)) && count_points(grid, error);
    for (size_t a = 0; ok && a < grid->axis_count; a++)
        ok = list_inputs(&grid->axes[a], tape, is_moved, &grid->inputs[a], arena, error);
    return ok;
}

/* ---- Points ---- */

double aj_grid_rung(const aj_grid *grid, size_t point, size_t axis) {
    for (size_t faster = axis + 1; faster < grid->axis_count; faster++)
        point /= grid->axes[faster].ladder.count;
    const aj_ladder *ladder = &grid->axes[axis].ladder;
    return rung(ladder, point % ladder->count);
}

static double moved_value(double value, aj_move move, double by) {
    switch (move) {
    case AJ_MOVE_TIMES: return value * by;
    case AJ_MOVE_PLUS: return value + by;
    default: return by;
    }
}

void aj_grid_move(const aj_grid *grid, size_t point, double *values, bool *moved) {
    for (size_t a = 0; a < grid->axis_count; a++) {
        double by = aj_grid_rung(grid, point, a);
        for (size_t n = 0; n < grid->inputs[a].count; n++) {
            aj_id input = grid->inputs[a].items[n];
            values[input] = moved_value(values[input], grid->axes[a].move, by);
            moved[input] = true;
        }
    }
}

const char *aj_grid_label(const aj_grid *grid, const aj_tape *tape, size_t point, aj_arena *arena) {
    if (grid->axis_count == 1 && grid->axes[0].move == AJ_MOVE_TO)
        return NULL;
    aj_text label = {0};
    for (size_t a = 0; a < grid->axis_count; a++) {
        const aj_grid_axis *axis = &grid->axes[a];
        double by = aj_grid_rung(grid, point, a);
        size_t input = axis->move == AJ_MOVE_TO ? grid->inputs[a].items[0] : AJ_NOT_FOUND;
        aj_text_printf(&label, "%s%s%s=%s", a ? " " : "", axis->ladder.input,
                       aj_move_sign(axis->move), aj_input_format(tape, input, by).text);
    }
    arena->failed |= label.failed;
    const char *copy = aj_arena_string(arena, label.data);
    aj_text_free(&label);
    return copy;
}
