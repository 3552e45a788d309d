/* Local volatility: Black-Scholes steps at a vol read from a grid. */
#include "ops/interpolation.h"
#include "ops/models/model.h"

/* A grid is three arguments in a row. Its vols have a row for each time. */
enum { SPOTS, TIMES, VOLS, GRID_ARRAYS };

static aj_memo require_sound_grid(aj_call *call, const aj_operand *grid) {
    for (size_t i = 0; i < grid[VOLS].count; i++)
        aj_need_not_negative(call, grid[VOLS].items[i], "the vols must not be negative");
    aj_need_increasing_times(call, &grid[TIMES], "the times must increase");
    aj_need_increasing(call, &grid[SPOTS], "the spots must increase");
    return (aj_memo){0};
}

/* For a grid that depends on a draw, or has few spots. Time comes first because paths usually share
 * it, and each then interpolates along one row only. */
static aj_value time_then_spot(aj_call *call, const aj_operand *grid, aj_value spot,
                               aj_value time) {
    size_t spots = grid[SPOTS].count, times = grid[TIMES].count;
    aj_value *row = aj_call_scratch(call, spots + times);
    if (!row)
        return aj_number(NAN);
    aj_value *column = row + spots;
    for (size_t s = 0; s < spots; s++) {
        for (size_t t = 0; t < times; t++)
            column[t] = grid[VOLS].items[t * spots + s];
        aj_operand by_time = aj_array(column, times);
        row[s] = aj_interpolate(call, time, &grid[TIMES], &by_time);
    }
    aj_operand by_spot = aj_array(row, spots);
    return aj_interpolate(call, spot, &grid[SPOTS], &by_spot);
}

/* For a time that is known, or a grid of one or two times: a look-up in each row that has weight.
 */
static aj_value spot_then_time(aj_call *call, const aj_operand *grid, aj_value spot,
                               aj_value time) {
    size_t spots = grid[SPOTS].count, times = grid[TIMES].count;
    aj_value *weights = aj_hat_weights(call, time, &grid[TIMES]);
    aj_value *at_spot = aj_call_scratch(call, times);
    if (!weights || !at_spot)
        return aj_number(NAN);
    for (size_t t = 0; t < times; t++) {
        aj_operand row = aj_array(grid[VOLS].items + t * spots, spots);
        if (!aj_is_known_zero(weights[t]))
            at_spot[t] = aj_interpolate(call, spot, &grid[SPOTS], &row);
    }
    return aj_dot(weights, at_spot, times);
}

/* Each pair of a time's cell and a spot's has four coefficients. */
enum { LEVEL, BY_SPOT, BY_TIME, BY_BOTH, COEFFICIENTS };

static size_t cells_of_grid(const aj_operand *grid) {
    return aj_cell_count(grid[TIMES].count) * aj_cell_count(grid[SPOTS].count);
}

/* A row for each coefficient, time by time. */
static aj_memo record_surface(aj_call *call, const aj_operand *grid) {
    size_t spots = grid[SPOTS].count, width = aj_cell_count(spots), cells = cells_of_grid(grid);
    size_t times = grid[TIMES].count;
    aj_value *levels = aj_call_scratch(call, times * width);
    aj_value *slopes = aj_call_scratch(call, times * width);
    aj_value *all = aj_call_scratch(call, COEFFICIENTS * cells);
    aj_memo rows = {0};
    if (!levels || !slopes || !all)
        return rows;
    for (size_t t = 0; t < times; t++)
        aj_line_by_cell(&grid[SPOTS], grid[VOLS].items + t * spots, 1, levels + t * width,
                        slopes + t * width);
    for (size_t s = 0; s < width; s++) {
        aj_value *at = all + s;
        aj_line_by_cell(&grid[TIMES], levels + s, width, at + LEVEL * cells, at + BY_TIME * cells);
        aj_line_by_cell(&grid[TIMES], slopes + s, width, at + BY_SPOT * cells,
                        at + BY_BOTH * cells);
    }
    for (size_t k = 0; k < COEFFICIENTS; k++)
        rows.values[k] = aj_record_row(call->tape, all + k * cells, cells);
    return rows;
}

/* For a time that depends on an input or a draw. */
static aj_value both_looked_up(aj_call *call, const aj_operand *grid, aj_value spot,
                               aj_value time) {
    aj_memo surface = aj_call_once(call, record_surface, grid, GRID_ARRAYS);
    const aj_value *rows = surface.values;
    aj_location when = aj_locate(call, time, &grid[TIMES]);
    aj_location where = aj_locate(call, spot, &grid[SPOTS]);
    aj_value first_cell = aj_mul(when.cell, (double)aj_cell_count(grid[SPOTS].count));
    where.cell = aj_add(first_cell, where.cell);
    aj_value level = aj_read_line(rows[LEVEL], rows[BY_SPOT], where);
    aj_value slope = aj_read_line(rows[BY_TIME], rows[BY_BOTH], where);
    return aj_add(level, aj_mul(when.offset, slope));
}

/* The grid's spots are argument `first`. */
static aj_value vol_at(aj_call *call, size_t first, aj_value spot, aj_value time) {
    const aj_operand *grid = &call->arguments[first];
    bool fits = grid[VOLS].count && grid[VOLS].count == grid[SPOTS].count * grid[TIMES].count;
    aj_need(call, aj_number(fits),
            "vols needs a row for each of the times, with a vol for each of the spots");
    if (!fits)
        return aj_number(NAN);
    aj_call_once(call, require_sound_grid, grid, GRID_ARRAYS);
    time = aj_onto_knot(call, time, &grid[TIMES]);
    if (!aj_can_search(&grid[SPOTS]) || !aj_all_can_enter_row(&grid[VOLS]))
        return time_then_spot(call, grid, spot, time);
    if (grid[TIMES].count <= 2 || (!time.tape && aj_all_known(&grid[TIMES])))
        return spot_then_time(call, grid, spot, time);
    if (cells_of_grid(grid) > AJ_MAX_OPERANDS || !aj_all_can_enter_row(&grid[TIMES]))
        return time_then_spot(call, grid, spot, time);
    return both_looked_up(call, grid, spot, time);
}

static void local_vol(aj_call *call) {
    aj_return_number(call, vol_at(call, 2, aj_argument(call, 0), aj_argument(call, 1)));
}

static void local_vol_step(aj_call *call) {
    aj_value spot = aj_argument(call, 0), rate = aj_argument(call, 1), start = aj_argument(call, 2),
             end = aj_argument(call, 3), z = aj_argument(call, 7);
    aj_value dt =
        aj_need_duration(call, aj_sub(end, start), "the end must not come before the start");
    aj_value vol = vol_at(call, 4, spot, aj_add(start, aj_half(dt)));
    aj_return_number(call, aj_grow_spot(call, spot, aj_log_return(rate, vol, dt, z)));
}

#define SURFACE                                                                                    \
    AJ_PILLARS("spots", 30, 60), AJ_TIMES("times"),                                                \
        AJ_TRIED_ARRAY("vols", 0.05, 0.8, (size_t)AJ_TRIED_PILLARS *AJ_TRIED_PILLARS)

static void order_axes(double *spots) {
    aj_make_increasing(spots, AJ_TRIED_PILLARS);
    aj_make_increasing(spots + AJ_TRIED_PILLARS, AJ_TRIED_PILLARS);
}

static void order_lookup(double *numbers, size_t count, void *data) {
    (void)count, (void)data;
    order_axes(numbers + 2);
}

static void order_step(double *numbers, size_t count, void *data) {
    (void)count, (void)data;
    aj_make_increasing(numbers + 2, 2);
    order_axes(numbers + 4);
}

const aj_op aj_local_vol_op = {
    AJ_OP("local_vol", AJ_SPOT, AJ_TIME("time"), SURFACE),
    .macro = local_vol,
    .into_domain = order_lookup,
    .description =
        "the vol on a grid with a row for each time: bilinear inside it, and flat outside",
    .domain = "spots and times increase; vols >= 0",
    .accuracy = AJ_ROUNDING_ONLY};

const aj_op aj_local_vol_step_op = {
    AJ_OP("local_vol_step", AJ_SPOT, AJ_RATE, AJ_TIME("start"), AJ_WITHIN("end", 0.01, 1), SURFACE,
          AJ_NORMAL("z")),
    .macro = local_vol_step,
    .into_domain = order_step,
    .description =
        "the spot at end, by a lognormal step at the local vol of the spot and the middle time",
    .domain = "spot >= 0; start <= end; spots and times increase; vols >= 0",
    .accuracy = "exact in the forward; other bias is of order end - start"};

aj_value(aj_local_vol)(aj_value spot, aj_value time, aj_surface surface) {
    aj_operand arguments[] = {aj_scalar(spot), aj_scalar(time), AJ_SURFACE_OPERANDS(surface)};
    return aj_apply_to_operands(&aj_local_vol_op, arguments).value;
}

aj_value(aj_local_vol_step)(aj_value spot, aj_value rate, aj_value start, aj_value end,
                            aj_surface surface, aj_value z) {
    aj_operand arguments[] = {aj_scalar(spot),
                              aj_scalar(rate),
                              aj_scalar(start),
                              aj_scalar(end),
                              AJ_SURFACE_OPERANDS(surface),
                              aj_scalar(z)};
    return aj_apply_to_operands(&aj_local_vol_step_op, arguments).value;
}
