/* Term structures. A zero rate is the average of the forward rate from time 0, and an implied
 * variance that of the forward variance, so one integral serves both. */
#include "ops/interpolation.h"
#include "ops/models/model.h"

static aj_memo require_sound_times(aj_call *call, const aj_operand *times) {
    aj_need_not_negative(call, times->items[0], "a curve's times must not be negative");
    aj_need_increasing_times(call, times, "a curve's times must increase");
    return (aj_memo){0};
}

/* From the times and the values. Theta looks a moment ahead, when a pillar on today has passed. It
 * then takes the next pillar's value, which is the same as leaving it out. */
static aj_memo drop_past_pillar(aj_call *call, const aj_operand *arrays) {
    const aj_operand *values = &arrays[1];
    aj_value *kept = aj_call_keep(call, values->count);
    if (!kept)
        return (aj_memo){0};
    for (size_t i = 0; i < values->count; i++)
        kept[i] = values->items[i];
    aj_value age = aj_neg(aj_duration(arrays[0].items[0]));
    kept[0] = aj_piecewise(age, kept[1], kept[0]);
    return (aj_memo){.array = kept};
}

static bool may_pass(aj_value time) {
    return time.tape && time.tape->dates.count && !aj_is_random(time);
}

aj_curve aj_curve_ahead(aj_call *call, const aj_operand *arrays) {
    const aj_operand *times = &arrays[0];
    if (times->count == 1 || !may_pass(times->items[0]))
        return (aj_curve){times->items, arrays[1].items, times->count};
    const aj_value *kept = aj_call_once(call, drop_past_pillar, arrays, 2).array;
    return kept ? (aj_curve){times->items, kept, times->count} : (aj_curve){0};
}

aj_curve aj_curve_argument(aj_call *call, size_t first) {
    const aj_operand *times = &call->arguments[first], *values = times + 1;
    bool fits = times->count && times->count == values->count;
    aj_need(call, aj_number(fits), "a curve needs one value for each time, and at least one");
    if (!fits)
        return (aj_curve){0};
    aj_call_once(call, require_sound_times, times, 1);
    return aj_curve_ahead(call, times);
}

aj_value aj_within_piece(const aj_operand *pillars, size_t i, aj_value time) {
    time = i > 0 ? aj_max(time, pillars->items[i - 1]) : time;
    return i < pillars->count ? aj_min(time, pillars->items[i]) : time;
}

/* The constant level on piece i that gives both of its pillars their averages. */
static aj_value level_on_piece(aj_curve curve, size_t i) {
    if (i == 0 || i == curve.count)
        return curve.values[i ? i - 1 : 0];
    aj_value lever = aj_div(curve.times[i - 1], aj_sub(curve.times[i], curve.times[i - 1]));
    return aj_add(curve.values[i], aj_mul(lever, aj_sub(curve.values[i], curve.values[i - 1])));
}

/* Summed by piece, since a difference of two integrals from 0 loses digits on a short step. */
static aj_value sum_over_pieces(aj_curve averages, aj_value start, aj_value end) {
    aj_operand pillars = aj_array(averages.times, averages.count);
    aj_value total = aj_number(0);
    for (size_t i = 0; averages.count && i <= averages.count; i++) {
        aj_value from = aj_within_piece(&pillars, i, start);
        aj_value overlap = aj_sub(aj_within_piece(&pillars, i, end), from);
        if (!aj_is_known_zero(overlap))
            total = aj_add(total, aj_mul(level_on_piece(averages, i), overlap));
    }
    return total;
}

/* Rows by cell, after the pillars themselves. Each cell has a level, and at each of its two ends a
 * time and the integral from 0 to it. A cell that lacks an end has the other one twice. */
enum { PILLARS, LEVELS, LEFT_TIMES, RIGHT_TIMES, LEFT_INTEGRALS, RIGHT_INTEGRALS, ROWS };

/* From the times and the averages. A pillar's own level is the mean of its neighbours'. */
static aj_memo record_cells(aj_call *call, const aj_operand *arrays) {
    aj_curve curve = {arrays[0].items, arrays[1].items, arrays[0].count};
    size_t cells = aj_cell_count(curve.count);
    aj_value *integrals = aj_call_scratch(call, curve.count), *rows[ROWS];
    bool ok = integrals;
    for (size_t r = LEVELS; r < ROWS; r++)
        ok &= (rows[r] = aj_call_scratch(call, cells)) != NULL;
    aj_memo memo = {0};
    if (!ok)
        return memo;
    for (size_t i = 0; i < curve.count; i++)
        integrals[i] = aj_mul(curve.times[i], curve.values[i]);
    for (size_t i = 0; i <= curve.count; i++)
        rows[LEVELS][2 * i] = level_on_piece(curve, i);
    for (size_t cell = 0; cell < cells; cell++) {
        size_t left = aj_knot_of_cell(cell), right = aj_smaller(cell / 2, curve.count - 1);
        if (aj_cell_is_knot(cell))
            rows[LEVELS][cell] = aj_half(aj_add(rows[LEVELS][cell - 1], rows[LEVELS][cell + 1]));
        rows[LEFT_TIMES][cell] = curve.times[left];
        rows[RIGHT_TIMES][cell] = curve.times[right];
        rows[LEFT_INTEGRALS][cell] = integrals[left];
        rows[RIGHT_INTEGRALS][cell] = integrals[right];
    }
    memo.values[PILLARS] = aj_record_row(call->tape, curve.times, curve.count);
    for (size_t r = LEVELS; r < ROWS; r++)
        memo.values[r] = aj_record_row(call->tape, rows[r], cells);
    return memo;
}

/* The rest of the start's cell, the whole cells between, and the end's cell so far. On a short step
 * the middle term is exactly 0, so no digits are lost. */
static aj_value look_up_integral(const aj_value *rows, aj_value start, aj_value end) {
    aj_value first = aj_record_find(rows[PILLARS], start),
             last = aj_record_find(rows[PILLARS], end);
    aj_value first_level = aj_record_read(rows[LEVELS], first);
    aj_value last_level = aj_record_read(rows[LEVELS], last);
    aj_value head = aj_sub(aj_record_read(rows[RIGHT_TIMES], first), start);
    aj_value tail = aj_sub(end, aj_record_read(rows[LEFT_TIMES], last));
    aj_value up_to_first = aj_record_read(rows[RIGHT_INTEGRALS], first);
    aj_value middle = aj_sub(aj_record_read(rows[LEFT_INTEGRALS], last), up_to_first);
    aj_value across = aj_add(middle, aj_mul(first_level, head));
    across = aj_add(across, aj_mul(last_level, tail));
    aj_value within = aj_mul(last_level, aj_sub(end, start));
    return aj_piecewise(aj_abs(aj_sub(last, first)), across, within);
}

static aj_value integral_with_ties(aj_call *call, aj_curve averages, aj_value start, aj_value end) {
    aj_operand arrays[] = {AJ_CURVE_OPERANDS(averages)};
    bool are_pieces_known = !start.tape && !end.tape && aj_all_known(&arrays[0]);
    if (are_pieces_known || !aj_can_search(&arrays[0]) || !aj_all_can_enter_row(&arrays[1]))
        return sum_over_pieces(averages, start, end);
    aj_memo rows = aj_call_once(call, record_cells, arrays, AJ_COUNT(arrays));
    return look_up_integral(rows.values, start, end);
}

/* Its value is 0. It has the slopes of a time and the first pillar, where both of them are 0. */
static aj_value corner(aj_value time, aj_value first_pillar) {
    if (aj_is_random(time))
        return aj_number(0);
    aj_value sum = aj_duration(aj_add(time, first_pillar));
    return aj_piecewise(sum, 0, sum);
}

/* The first piece lasts for min(time, first pillar). At a tie, each has half the slope of that. But
 * where both are 0 they can only rise, and then it stays 0, so those halves are taken out. */
aj_value aj_curve_integral(aj_call *call, aj_curve averages, aj_value start, aj_value end) {
    aj_value integral = integral_with_ties(call, averages, start, end);
    if (averages.count < 2 || aj_is_random(averages.times[0]))
        return integral;
    aj_value first = averages.times[0];
    if (!first.tape && first.number > AJ_ROUNDING_SLACK)
        return integral;
    aj_value at_start = corner(start, first), excess = aj_sub(corner(end, first), at_start);
    if (!excess.tape)
        return integral;
    aj_value step = aj_sub(averages.values[0], level_on_piece(averages, 1));
    return aj_sub(integral, aj_mul(aj_half(step), excess));
}

aj_value aj_curve_time(aj_call *call, aj_curve curve, aj_value time) {
    aj_operand pillars = aj_array(curve.times, curve.count);
    return aj_onto_knot(call, time, &pillars);
}

aj_value aj_curve_discount(aj_call *call, aj_curve rates, aj_value time) {
    aj_value today = aj_curve_time(call, rates, aj_number(0));
    aj_value integral = aj_curve_integral(call, rates, today, aj_curve_time(call, rates, time));
    return aj_exp(aj_neg(integral));
}

static void discount(aj_call *call) {
    aj_value time = aj_need_duration(call, aj_argument(call, 0), "the time must not be negative");
    aj_return_number(call, aj_curve_discount(call, aj_curve_argument(call, 1), time));
}

/* From the first argument to the second. */
static aj_value average_over_period(aj_call *call, aj_curve averages) {
    aj_value start = aj_need_duration(call, aj_argument(call, 0), "the start must not be negative");
    start = aj_curve_time(call, averages, start);
    aj_value end = aj_curve_time(call, averages, aj_argument(call, 1));
    aj_value length = aj_sub(end, start);
    aj_need(call, length, "the end must come after the start");
    return aj_div(aj_curve_integral(call, averages, start, end), length);
}

static void forward_rate(aj_call *call) {
    aj_return_number(call, average_over_period(call, aj_curve_argument(call, 2)));
}

/* From the times and the vols. */
static aj_memo record_variances(aj_call *call, const aj_operand *arrays) {
    const aj_operand *vols = &arrays[1];
    aj_value *squares = aj_call_keep(call, vols->count);
    aj_curve variances = {arrays[0].items, squares, vols->count};
    for (size_t i = 0; squares && i < vols->count; i++) {
        squares[i] = aj_square(vols->items[i]);
        aj_need(call, vols->items[i], "the vols must be positive");
        aj_need(call, level_on_piece(variances, i),
                "vol^2 * time must increase along the curve, or there is a calendar arbitrage");
    }
    return (aj_memo){.array = squares};
}

static void forward_vol(aj_call *call) {
    aj_curve curve = aj_curve_argument(call, 2);
    aj_operand arrays[] = {AJ_CURVE_OPERANDS(curve)};
    curve.values = aj_call_once(call, record_variances, arrays, AJ_COUNT(arrays)).array;
    if (curve.values)
        aj_return_number(call, aj_sqrt(average_over_period(call, curve)));
}

/* A date that only rounding parts from the end of a period belongs to that period, and not to the
 * next. It is moved back before either comparison, so that no grid can pay it twice or never. */
static aj_value falls_within(aj_value date, aj_value start, aj_value end) {
    aj_value moved = aj_sub(date, AJ_ROUNDING_SLACK);
    aj_value is_by_end = aj_select(aj_sub(moved, end), 0, 1);
    return aj_select(aj_sub(moved, start), is_by_end, 0);
}

static void cash_dividends(aj_call *call) {
    aj_value start = aj_argument(call, 0), end = aj_argument(call, 1), rate = aj_argument(call, 2);
    const aj_operand *dates = &call->arguments[3], *amounts = &call->arguments[4];
    bool fits = dates->count == amounts->count;
    aj_need(call, aj_number(fits), "there must be one amount for each date");
    aj_need_not_negative(call, aj_sub(end, start), "the end must not come before the start");
    aj_value total = aj_number(0);
    for (size_t i = 0; fits && i < dates->count; i++) {
        aj_value is_due = falls_within(dates->items[i], start, end);
        if (aj_is_known_zero(is_due))
            continue;
        aj_value early = aj_sub(end, dates->items[i]);
        aj_value grown = aj_mul(amounts->items[i], aj_exp(aj_mul(rate, early)));
        total = aj_add(total, aj_select(is_due, grown, 0));
    }
    aj_return_number(call, total);
}

static void order_pillars(double *numbers, size_t count, void *data) {
    (void)data;
    aj_make_increasing(numbers + count - 2 * (size_t)AJ_TRIED_PILLARS, AJ_TRIED_PILLARS);
}

static void order_period(double *numbers, size_t count, void *data) {
    aj_make_increasing(numbers, 2);
    order_pillars(numbers, count, data);
}

/* Reads the sampled vols as forward vols. */
static void remove_arbitrage(double *numbers, size_t count, void *data) {
    double *times = numbers + 2, *vols = times + AJ_TRIED_PILLARS, variance = 0, time = 0;
    for (size_t i = 0; i < AJ_TRIED_PILLARS; i++) {
        variance += vols[i] * vols[i] * times[i];
        time += times[i];
        vols[i] = sqrt(variance / time);
    }
    order_period(numbers, count, data);
}

const aj_op aj_discount_op = {AJ_OP("discount", AJ_TIME("time"), AJ_TIMES("times"), AJ_RATES),
                              .macro = discount,
                              .into_domain = order_pillars,
                              .description =
                                  "the discount factor from a curve of zero rates, with flat "
                                  "forwards between its times and a flat zero rate outside them",
                              .domain = "time >= 0; times increase from 0 or more",
                              .accuracy = AJ_ROUNDING_ONLY};

const aj_op aj_forward_rate_op = {
    AJ_OP("forward_rate", AJ_TIME("start"), AJ_TIME("end"), AJ_TIMES("times"), AJ_RATES),
    .macro = forward_rate,
    .into_domain = order_period,
    .description = "the continuously compounded rate from start to end on that curve",
    .domain = "0 <= start < end; times increase from 0 or more",
    .accuracy = AJ_ROUNDING_ONLY};

const aj_op aj_forward_vol_op = {
    AJ_OP("forward_vol", AJ_TIME("start"), AJ_TIME("end"), AJ_TIMES("times"),
          AJ_PILLARS("vols", 0.1, 0.6)),
    .macro = forward_vol,
    .into_domain = remove_arbitrage,
    .description = "the vol from start to end, from implied vols whose total variance is linear "
                   "between their times",
    .domain = "0 <= start < end; vols > 0; times and vol^2 * time increase",
    .accuracy = AJ_ROUNDING_ONLY};

const aj_op aj_cash_dividends_op = {
    AJ_OP("cash_dividends", AJ_TIME("start"), AJ_TIME("end"), AJ_RATE, AJ_TIMES("dates"),
          AJ_PILLARS("amounts", 0, 5)),
    .macro = cash_dividends,
    .into_domain = order_period,
    .description = "the amounts dated after start and up to end, grown at the rate until end",
    .domain = "start <= end; any number of dates, in any order",
    .accuracy = AJ_ROUNDING_ONLY};

aj_value(aj_discount)(aj_value time, aj_curve rates) {
    aj_operand arguments[] = {aj_scalar(time), AJ_CURVE_OPERANDS(rates)};
    return aj_apply_to_operands(&aj_discount_op, arguments).value;
}

aj_value(aj_forward_rate)(aj_value start, aj_value end, aj_curve rates) {
    aj_operand arguments[] = {aj_scalar(start), aj_scalar(end), AJ_CURVE_OPERANDS(rates)};
    return aj_apply_to_operands(&aj_forward_rate_op, arguments).value;
}

aj_value(aj_forward_vol)(aj_value start, aj_value end, aj_curve vols) {
    aj_operand arguments[] = {aj_scalar(start), aj_scalar(end), AJ_CURVE_OPERANDS(vols)};
    return aj_apply_to_operands(&aj_forward_vol_op, arguments).value;
}

aj_value(aj_cash_dividends)(aj_value start, aj_value end, aj_value rate, aj_curve amounts) {
    aj_operand arguments[] = {aj_scalar(start), aj_scalar(end), aj_scalar(rate),
                              AJ_CURVE_OPERANDS(amounts)};
    return aj_apply_to_operands(&aj_cash_dividends_op, arguments).value;
}
