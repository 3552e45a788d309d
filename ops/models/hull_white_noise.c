/* The noise that Hull-White gathers over a period, from vols that are constant in pieces.
 *
 * The noise in x and in its integral is jointly normal. Its three moments pass from one piece to
 * the next by sums of positive terms, so nothing cancels. Where the pieces of a period are not
 * known while recording, they are looked up, and a step costs the same however many there are. */
#include "ops/interpolation.h"
#include "ops/models/hull_white.h"

/* ---- The arguments ---- */

/* From the times and the vols. */
static aj_memo require_sound_vols(aj_call *call, const aj_operand *arrays) {
    aj_need_not_negative(call, arrays[0].items[0], "vol_times must not be negative");
    aj_need_increasing_times(call, &arrays[0], "vol_times must increase");
    for (size_t i = 0; i < arrays[1].count; i++)
        aj_need_not_negative(call, arrays[1].items[i], "the vols must not be negative");
    return (aj_memo){0};
}

bool aj_read_rate_dynamics(aj_call *call, size_t first, aj_rate_dynamics *dynamics) {
    const aj_operand *times = &call->arguments[first + 1], *vols = times + 1;
    bool fits = times->count && times->count == vols->count;
    aj_need(call, aj_number(fits), "vols needs one value for each of vol_times, and at least one");
    if (!fits)
        return false;
    aj_call_once(call, require_sound_vols, times, 2);
    aj_curve curve = aj_curve_ahead(call, times);
    *dynamics = (aj_rate_dynamics){aj_argument(call, first),
                                   aj_array(times->items, times->count - 1), curve.values};
    return curve.count;
}

void aj_order_term_model(double *reversion) {
    double *vol_times = reversion + 1, *vols = vol_times + AJ_TRIED_PILLARS;
    aj_make_increasing(vol_times, AJ_TRIED_PILLARS);
    aj_make_increasing(vols + AJ_TRIED_PILLARS, AJ_TRIED_PILLARS);
}

/* ---- Moments ---- */

typedef struct moments {
    aj_value variance, covariance, integral_variance;
} moments;

static moments plus(moments a, moments b) {
    return (moments){aj_add(a.variance, b.variance), aj_add(a.covariance, b.covariance),
                     aj_add(a.integral_variance, b.integral_variance)};
}

static moments minus(moments a, moments b) {
    return (moments){aj_sub(a.variance, b.variance), aj_sub(a.covariance, b.covariance),
                     aj_sub(a.integral_variance, b.integral_variance)};
}

/* The variance that x gains in a time `t`, at a vol of 1. */
static aj_value unit_variance(aj_value a, aj_value t) { return aj_reversion_span(aj_mul(2, a), t); }

/* The noise of a time `t`, in which the squared vol is `level`. */
static moments gained(aj_value a, aj_value level, aj_value t) {
    aj_reversion r = aj_reversion_over(a, t);
    aj_value unit = unit_variance(a, t);
    aj_value covariance = aj_half(aj_square(r.span));
    aj_value integral_variance = aj_add(r.bridge, aj_mul(r.weight, covariance));
    return (moments){aj_mul(level, unit), aj_mul(level, covariance),
                     aj_mul(level, integral_variance)};
}

/* Earlier noise, a time `t` later: x has decayed, and its integral has gained `span` times it. */
static moments carried(moments m, aj_value a, aj_value t) {
    aj_value decay = aj_exp(aj_neg(aj_mul(a, t))), span = aj_reversion_span(a, t);
    aj_value covariance = aj_add(m.covariance, aj_mul(span, m.variance));
    aj_value growth = aj_mul(span, aj_add(m.covariance, covariance));
    return (moments){aj_mul(aj_square(decay), m.variance), aj_mul(decay, covariance),
                     aj_add(m.integral_variance, growth)};
}

static moments extended(moments m, aj_value a, aj_value level, aj_value t) {
    moments fresh = gained(a, level, t);
    return aj_is_known_zero(m.variance) ? fresh : plus(carried(m, a, t), fresh);
}

/* The same for the variance alone, which is all that a bond or an option reads. */
static aj_value extended_variance(aj_value variance, aj_value a, aj_value level, aj_value t) {
    aj_value fresh = aj_mul(level, unit_variance(a, t));
    if (aj_is_known_zero(variance))
        return fresh;
    aj_value decay = aj_exp(aj_mul(aj_mul(-2, a), t));
    return aj_add(aj_mul(decay, variance), fresh);
}

/* ---- Piece by piece ---- */

static aj_value level_of(const aj_rate_dynamics *d, size_t piece) {
    return aj_square(d->vols[piece]);
}

static aj_value start_of(const aj_rate_dynamics *d, size_t piece) {
    return piece ? d->ends.items[piece - 1] : aj_number(0);
}

static moments moments_by_piece(const aj_rate_dynamics *d, aj_value start, aj_value end) {
    moments m = {0};
    for (size_t piece = 0; piece <= d->ends.count; piece++) {
        aj_value from = aj_within_piece(&d->ends, piece, start);
        aj_value overlap = aj_sub(aj_within_piece(&d->ends, piece, end), from);
        if (!aj_is_known_zero(overlap))
            m = extended(m, d->reversion, level_of(d, piece), overlap);
    }
    return m;
}

static aj_value variance_by_piece(const aj_rate_dynamics *d, aj_value time) {
    aj_value variance = aj_number(0);
    for (size_t piece = 0; piece <= d->ends.count; piece++) {
        aj_value overlap = aj_sub(aj_within_piece(&d->ends, piece, time), start_of(d, piece));
        variance = extended_variance(variance, d->reversion, level_of(d, piece), overlap);
    }
    return variance;
}

/* ---- Work that is recorded once ---- */

enum { REVERSION, ENDS, VOLS, DYNAMICS_ARRAYS };

static const aj_value *once(aj_call *call, aj_array_work work, const aj_rate_dynamics *d) {
    aj_operand arrays[] = {aj_array(&d->reversion, 1), d->ends,
                           aj_array(d->vols, d->ends.count + 1)};
    return aj_call_once(call, work, arrays, DYNAMICS_ARRAYS).array;
}

static aj_rate_dynamics dynamics_of(const aj_operand *arrays) {
    return (aj_rate_dynamics){arrays[REVERSION].items[0], arrays[ENDS], arrays[VOLS].items};
}

/* y at the start of each piece. */
static aj_memo record_variances(aj_call *call, const aj_operand *arrays) {
    aj_rate_dynamics d = dynamics_of(arrays);
    aj_value *variances = aj_call_keep(call, d.ends.count + 1);
    for (size_t piece = 0; variances && piece < d.ends.count; piece++) {
        aj_value length = aj_sub(start_of(&d, piece + 1), start_of(&d, piece));
        variances[piece + 1] =
            extended_variance(variances[piece], d.reversion, level_of(&d, piece), length);
    }
    return (aj_memo){.array = variances};
}

/* A cell has a time at each end, and the moments from time 0 to there. The last has its left end
 * twice. */
enum { TIME, VARIANCE, COVARIANCE, INTEGRAL_VARIANCE, END_ROWS };
enum { LEFT = 0, RIGHT = END_ROWS, LEVELS = 2 * END_ROWS, KNOTS, ROWS };

/* Fills END_ROWS numbers for the start of each piece. */
static void accumulate(const aj_rate_dynamics *d, aj_value *starts) {
    moments m = {0};
    for (size_t piece = 1; piece <= d->ends.count; piece++) {
        aj_value *at = starts + piece * END_ROWS;
        at[TIME] = start_of(d, piece);
        aj_value length = aj_sub(at[TIME], start_of(d, piece - 1));
        m = extended(m, d->reversion, level_of(d, piece - 1), length);
        at[VARIANCE] = m.variance;
        at[COVARIANCE] = m.covariance;
        at[INTEGRAL_VARIANCE] = m.integral_variance;
    }
}

static aj_value cell_entry(const aj_rate_dynamics *d, const aj_value *starts, size_t row,
                           size_t cell) {
    if (row == LEVELS && aj_cell_is_knot(cell))
        return aj_half(aj_add(level_of(d, cell / 2), level_of(d, cell / 2 + 1)));
    if (row == LEVELS)
        return level_of(d, cell / 2);
    size_t piece = row < RIGHT ? (cell + 1) / 2 : aj_smaller(cell / 2 + 1, d->ends.count);
    return starts[piece * END_ROWS + row % END_ROWS];
}

static aj_memo record_cells(aj_call *call, const aj_operand *arrays) {
    aj_rate_dynamics d = dynamics_of(arrays);
    size_t cells = aj_cell_count(d.ends.count);
    aj_value *starts = aj_call_scratch(call, (d.ends.count + 1) * END_ROWS);
    aj_value *entries = aj_call_scratch(call, cells), *rows = aj_call_keep(call, ROWS);
    if (!starts || !entries || !rows)
        return (aj_memo){0};
    accumulate(&d, starts);
    for (size_t row = 0; row < KNOTS; row++) {
        for (size_t cell = 0; cell < cells; cell++)
            entries[cell] = cell_entry(&d, starts, row, cell);
        rows[row] = aj_record_row(call->tape, entries, cells);
    }
    rows[KNOTS] = aj_record_row(call->tape, d.ends.items, d.ends.count);
    return (aj_memo){.array = rows};
}

/* ---- Look-up ---- */

static bool can_look_up(const aj_rate_dynamics *d) {
    aj_operand vols = aj_array(d->vols, d->ends.count + 1);
    return aj_can_search(&d->ends) && aj_all_can_enter_row(&vols) && aj_can_enter_row(d->reversion);
}

static aj_value look_up_variance(const aj_value *rows, aj_value a, aj_value time) {
    aj_value cell = aj_record_find(rows[KNOTS], time);
    aj_value elapsed = aj_sub(time, aj_record_read(rows[LEFT + TIME], cell));
    aj_value variance = aj_record_read(rows[LEFT + VARIANCE], cell);
    return extended_variance(variance, a, aj_record_read(rows[LEVELS], cell), elapsed);
}

static moments read_moments(const aj_value *end_rows, aj_value cell) {
    aj_value variance = aj_record_read(end_rows[VARIANCE], cell);
    aj_value covariance = aj_record_read(end_rows[COVARIANCE], cell);
    return (moments){variance, covariance, aj_record_read(end_rows[INTEGRAL_VARIANCE], cell)};
}

static moments where(aj_value condition, moments a, moments b) {
    return (moments){aj_piecewise(condition, a.variance, b.variance),
                     aj_piecewise(condition, a.covariance, b.covariance),
                     aj_piecewise(condition, a.integral_variance, b.integral_variance)};
}

/* The rest of the start's cell, the whole cells between, and the end's cell so far. Only the middle
 * term is a difference, and a step that is shorter than a piece has none. */
static moments look_up_moments(const aj_value *rows, aj_value a, aj_value start, aj_value end) {
    aj_value first = aj_record_find(rows[KNOTS], start);
    aj_value last = aj_record_find(rows[KNOTS], end);
    aj_value is_across = aj_sub(last, first);
    aj_value from = aj_piecewise(is_across, aj_record_read(rows[RIGHT + TIME], first), end);
    aj_value to = aj_record_read(rows[LEFT + TIME], last);
    moments head = gained(a, aj_record_read(rows[LEVELS], first), aj_sub(from, start));

    aj_value between = aj_sub(to, from);
    moments earlier = carried(read_moments(rows + RIGHT, first), a, between);
    moments middle = minus(read_moments(rows + LEFT, last), earlier);
    middle = where(between, middle, (moments){0});
    moments so_far = plus(carried(head, a, between), middle);
    moments across = extended(so_far, a, aj_record_read(rows[LEVELS], last), aj_sub(end, to));
    return where(is_across, across, head);
}

/* ---- The variance of x ---- */

static bool are_pieces_known(const aj_rate_dynamics *d, aj_value start, aj_value end) {
    return !start.tape && !end.tape && aj_all_known(&d->ends);
}

/* A time on an end is in the piece before it. */
static size_t known_piece(const aj_rate_dynamics *d, double time) {
    size_t piece = 0;
    while (piece < d->ends.count && d->ends.items[piece].number < time)
        piece++;
    return piece;
}

static aj_value variance_in_known_piece(aj_call *call, const aj_rate_dynamics *d, aj_value time) {
    const aj_value *variances = once(call, record_variances, d);
    if (!variances)
        return aj_number(NAN);
    size_t piece = known_piece(d, time.number);
    aj_value elapsed = aj_sub(time, start_of(d, piece));
    return extended_variance(variances[piece], d->reversion, level_of(d, piece), elapsed);
}

aj_value aj_state_variance(aj_call *call, const aj_rate_dynamics *d, aj_value time) {
    if (!d->ends.count)
        return extended_variance(aj_number(0), d->reversion, level_of(d, 0), time);
    time = aj_onto_knot(call, time, &d->ends);
    if (are_pieces_known(d, time, time))
        return variance_in_known_piece(call, d, time);
    if (!can_look_up(d))
        return variance_by_piece(d, time);
    const aj_value *rows = once(call, record_cells, d);
    return rows ? look_up_variance(rows, d->reversion, time) : aj_number(NAN);
}

aj_value aj_state_deviation(aj_call *call, const aj_rate_dynamics *d, aj_value time) {
    if (d->ends.count)
        return aj_sqrt(aj_state_variance(call, d, time));
    return aj_mul(d->vols[0], aj_sqrt(unit_variance(d->reversion, time)));
}

/* ---- The shock of a period ---- */

/* Given the shock to x, that to the integral is `weight` times it, plus the bridge's own noise. */
static aj_rate_shock shock_at_one_vol(aj_value a, aj_value vol, aj_value length) {
    aj_reversion r = aj_reversion_over(a, length);
    aj_rate_shock s = {.deviation = aj_mul(vol, aj_sqrt(unit_variance(a, length)))};
    s.shared = aj_mul(r.weight, s.deviation);
    s.own = aj_mul(vol, aj_sqrt(r.bridge));
    s.covariance = aj_half(aj_square(aj_mul(vol, r.span)));
    aj_value shared_variance = aj_square(s.shared);
    s.integral_variance = aj_add(shared_variance, aj_square(s.own));
    return s;
}

/* Cholesky's factor. Where vols are 0, the moments may be rounding errors of either sign, which
 * get no slope. A period of no length keeps the infinite one of its root. */
static aj_rate_shock shock_with_moments(moments m, aj_value length) {
    aj_rate_shock s = {.covariance = m.covariance, .integral_variance = m.integral_variance};
    s.deviation = aj_sqrt(aj_piecewise(m.variance, m.variance, aj_min(length, 0)));
    aj_value explained = aj_mul(m.covariance, aj_div(m.covariance, m.variance));
    explained = aj_piecewise(m.variance, explained, 0);
    aj_value rest = aj_sub(m.integral_variance, explained);
    explained = aj_piecewise(rest, explained, m.integral_variance);
    s.shared = aj_sqrt(aj_piecewise(explained, explained, 0));
    s.own = aj_sqrt(aj_piecewise(rest, rest, 0));
    return s;
}

static moments moments_over(aj_call *call, const aj_rate_dynamics *d, aj_value start,
                            aj_value end) {
    if (are_pieces_known(d, start, end) || !can_look_up(d))
        return moments_by_piece(d, start, end);
    const aj_value *rows = once(call, record_cells, d);
    return rows ? look_up_moments(rows, d->reversion, start, end) : (moments){0};
}

aj_rate_shock aj_rate_shock_over(aj_call *call, const aj_rate_dynamics *d, aj_value start,
                                 aj_value length) {
    if (!d->ends.count)
        return shock_at_one_vol(d->reversion, d->vols[0], length);
    aj_value end = aj_onto_knot(call, aj_add(start, length), &d->ends);
    start = aj_onto_knot(call, start, &d->ends);
    if (are_pieces_known(d, start, end)) {
        size_t last = known_piece(d, end.number);
        if (start.number >= start_of(d, last).number)
            return shock_at_one_vol(d->reversion, d->vols[last], length);
    }
    return shock_with_moments(moments_over(call, d, start, end), length);
}
