/* Dupire's local vol. Its square is the rate at which the total implied variance w grows at a fixed
 * moneyness, over the density ratio.
 *
 * At each spot, w and the log of the forward are linear between expiries, so that rate jumps at
 * each. A row of the grid therefore has its mean over the times that are nearest to the row's. The
 * variance of a step then moves smoothly as an expiry passes through it, and theta sees that. */
#include "ops/models/smiles.h"

/* These bind only where the smiles' checks have found that it matters little. */
static const double LEAST_DENSITY_RATIO = 0.01, LEAST_FORWARD_VARIANCE = 1e-8;

/* ---- The surface by time ---- */

enum { VALUE, SLOPE, CURVATURE, JET_VALUES };

/* Its times are 0, the expiries, and a horizon up to which the last period carries on. */
typedef struct surface {
    aj_operand times, log_forwards;
    aj_value last_expiry;
    aj_value *series; /* [spot][JET_VALUES][time] */
    bool can_enter_rows;
} surface;

static aj_operand series_of(const surface *s, size_t spot, size_t which) {
    return aj_array(s->series + (spot * JET_VALUES + which) * s->times.count, s->times.count);
}

/* Fills the last of the values, on the line through the two before it. */
static void carry_on(const aj_operand *times, aj_value *values) {
    size_t last = times->count - 1;
    aj_value period = aj_sub(times->items[last - 1], times->items[last - 2]);
    aj_value rate = aj_div(aj_sub(values[last - 1], values[last - 2]), period);
    aj_value more = aj_sub(times->items[last], times->items[last - 1]);
    values[last] = aj_add(values[last - 1], aj_mul(rate, more));
}

static void fill_series(surface *s, const aj_jet *smiles, size_t spots) {
    size_t n = s->times.count;
    for (size_t spot = 0; spot < spots; spot++) {
        aj_value *series = s->series + spot * JET_VALUES * n;
        for (size_t t = 1; t + 1 < n; t++) {
            aj_jet w = smiles[(t - 1) * spots + spot];
            series[VALUE * n + t] = w.value;
            series[SLOPE * n + t] = w.slope;
            series[CURVATURE * n + t] = w.curvature;
        }
        for (size_t which = 0; which < JET_VALUES; which++)
            carry_on(&s->times, series + which * n);
    }
}

static bool build_surface(aj_call *call, const aj_quotes *q, const aj_operand *spots, aj_value end,
                          surface *s) {
    size_t n = q->expiries.count + 2, cells = spots->count * JET_VALUES * n;
    const aj_jet *smiles = aj_smiles_at(call, q, spots);
    aj_value *times = aj_call_scratch(call, n), *log_forwards = aj_call_scratch(call, n);
    *s = (surface){aj_array(times, n), aj_array(log_forwards, n), q->expiries.items[n - 3],
                   aj_call_scratch(call, cells), false};
    if (!smiles || !times || !log_forwards || !s->series)
        return false;
    log_forwards[0] = aj_log(q->spot);
    for (size_t t = 1; t + 1 < n; t++) {
        times[t] = q->expiries.items[t - 1];
        log_forwards[t] = aj_log(q->forwards.items[t - 1]);
    }
    times[n - 1] = aj_add(s->last_expiry, end);
    carry_on(&s->times, log_forwards);
    fill_series(s, smiles, spots->count);
    aj_operand all = aj_array(s->series, cells);
    s->can_enter_rows = aj_all_can_enter_row(&all) && aj_all_can_enter_row(&s->log_forwards);
    return true;
}

/* A time, placed once for all the series that are read there. */
typedef struct moment {
    aj_value time, log_forward;
    aj_knot_stencil stencil;
} moment;

static moment moment_at(aj_call *call, const surface *s, aj_value time) {
    moment m = {.time = aj_onto_knot(call, time, &s->times)};
    m.stencil = aj_stencil_at(call, m.time, &s->times, s->can_enter_rows);
    m.log_forward = aj_apply_stencil(call, &m.stencil, &s->log_forwards);
    return m;
}

static aj_value read_at(aj_call *call, const surface *s, const moment *m, size_t spot,
                        size_t which) {
    aj_operand series = series_of(s, spot, which);
    return aj_apply_stencil(call, &m->stencil, &series);
}

/* ---- The grid ---- */

/* Half way to the next time. The last row lasts as long after its time as before it. */
static aj_value end_of_row(const aj_operand *times, size_t row) {
    static const double SHORTEST = 1e-6; /* for a lone row at time 0 */
    const aj_value *time = times->items + row;
    if (row + 1 < times->count)
        return aj_half(aj_add(time[0], time[1]));
    if (row == 0)
        return aj_max(aj_add(time[0], time[0]), SHORTEST);
    return aj_add(time[0], aj_half(aj_sub(time[0], time[-1])));
}

static aj_value local_vol_of(aj_jet w, aj_value moneyness, aj_value growth_at_strike,
                             aj_value drift) {
    aj_value forward_variance = aj_add(growth_at_strike, aj_mul(drift, w.slope));
    aj_value ratio = aj_max(aj_density_ratio(w, moneyness), LEAST_DENSITY_RATIO);
    return aj_sqrt(aj_div(aj_max(forward_variance, LEAST_FORWARD_VARIANCE), ratio));
}

typedef struct row {
    moment start, end;
    const aj_value *log_spots;
    aj_value *variances; /* w at each spot: at the start, until the row moves it to the end */
    size_t count;
} row;

/* After the last expiry the smile is held still, and so is the local vol. */
static void fill_row(aj_call *call, const surface *s, const row *r, aj_value *vols) {
    aj_value length = aj_sub(r->end.time, r->start.time);
    aj_value drift = aj_div(aj_sub(r->end.log_forward, r->start.log_forward), length);
    aj_value time = aj_add(r->start.time, aj_half(length));
    moment middle = moment_at(call, s, aj_min(time, s->last_expiry));
    for (size_t spot = 0; spot < r->count; spot++) {
        aj_value at_end = read_at(call, s, &r->end, spot, VALUE);
        aj_value growth = aj_div(aj_sub(at_end, r->variances[spot]), length);
        r->variances[spot] = at_end;
        aj_jet w = {.value = read_at(call, s, &middle, spot, VALUE)};
        w.slope = read_at(call, s, &middle, spot, SLOPE);
        w.curvature = read_at(call, s, &middle, spot, CURVATURE);
        vols[spot] = local_vol_of(w, aj_sub(r->log_spots[spot], middle.log_forward), growth, drift);
    }
}

static void return_grid(aj_call *call, const surface *s, const aj_operand *spots,
                        const aj_operand *times) {
    size_t n = spots->count;
    aj_value *log_spots = aj_call_scratch(call, n), *vols = aj_call_scratch(call, times->count * n);
    row r = {.end.log_forward = s->log_forwards.items[0], .log_spots = log_spots, .count = n};
    r.variances = aj_call_scratch(call, n);
    if (!log_spots || !vols || !r.variances)
        return;
    for (size_t spot = 0; spot < n; spot++)
        log_spots[spot] = aj_log(spots->items[spot]);
    for (size_t t = 0; t < times->count; t++) {
        r.start = r.end;
        r.end = moment_at(call, s, end_of_row(times, t));
        fill_row(call, s, &r, vols + t * n);
    }
    aj_return(call, aj_array(vols, times->count * n));
}

/* ---- The op ---- */

static bool need_shapes(aj_call *call, const aj_quotes *q, const aj_operand *spots,
                        const aj_operand *times) {
    bool has_forwards = q->forwards.count == q->expiries.count;
    bool has_vols = q->vols.count && q->vols.count == q->expiries.count * q->strikes.count;
    bool has_grid = spots->count && times->count;
    aj_need(call, aj_number(has_forwards), "there must be one forward for each expiry");
    aj_need(call, aj_number(has_vols),
            "vols needs a row for each of the expiries, with a vol for each of the strikes");
    aj_need(call, aj_number(has_grid), "the grid needs at least one spot and one time");
    return has_forwards && has_vols && has_grid;
}

static void need_positive(aj_call *call, const aj_operand *array, const char *message) {
    for (size_t i = 0; i < array->count; i++)
        aj_need(call, array->items[i], message);
}

static void need_signs_and_order(aj_call *call, const aj_quotes *q, const aj_operand *spots,
                                 const aj_operand *times) {
    aj_need(call, q->spot, "the spot must be positive");
    need_positive(call, &q->forwards, "the forwards must be positive");
    need_positive(call, &q->vols, "the vols must be positive");
    aj_need(call, q->strikes.items[0], "the strikes must be positive");
    aj_need_increasing(call, &q->strikes, "the strikes must increase");
    aj_need(call, aj_duration(q->expiries.items[0]), "the expiries must be positive");
    aj_need_increasing_times(call, &q->expiries, "the expiries must increase");
    aj_need(call, spots->items[0], "the spots must be positive");
    aj_need_increasing(call, spots, "the spots must increase");
    aj_need_not_negative(call, times->items[0], "the times must not be negative");
    aj_need_increasing_times(call, times, "the times must increase");
}

static void dupire(aj_call *call) {
    const aj_operand *given = call->arguments, *spots = &given[5], *times = &given[6];
    aj_quotes q = {given[0].value, given[1], given[2], given[3], given[4]};
    if (!need_shapes(call, &q, spots, times))
        return;
    need_signs_and_order(call, &q, spots, times);
    surface s;
    if (build_surface(call, &q, spots, end_of_row(times, times->count - 1), &s))
        return_grid(call, &s, spots, times);
}

enum { EXPIRIES = 2, STRIKES = 3, QUOTES = EXPIRIES * STRIKES, SPOTS = 3, TIMES = 2 };

static void order_axes(double *numbers, size_t count, void *data) {
    (void)count, (void)data;
    double *strikes = numbers + 1 + EXPIRIES, *expiries = strikes + STRIKES;
    double *spots = expiries + EXPIRIES + QUOTES;
    strikes[0] += 60;
    aj_make_increasing(strikes, STRIKES);
    aj_make_increasing(expiries, EXPIRIES);
    aj_make_increasing(spots, SPOTS);
    aj_make_increasing(spots + SPOTS, TIMES);
}

const aj_op aj_dupire_op = {
    AJ_OP("dupire", AJ_WITHIN("spot", 95, 105), AJ_TRIED_ARRAY("forwards", 95, 105, EXPIRIES),
          AJ_TRIED_ARRAY("strikes", 15, 25, STRIKES), AJ_TRIED_ARRAY("expiries", 0.5, 1, EXPIRIES),
          AJ_TRIED_ARRAY("vols", 0.2, 0.23, QUOTES), AJ_TRIED_ARRAY("spots", 30, 60, SPOTS),
          AJ_TRIED_ARRAY("times", 0.1, 1, TIMES)),
    .macro = dupire,
    .into_domain = order_axes,
    .description = "the grid of local vols for local_vol_step, from implied vols with a row and a "
                   "forward for each expiry",
    .domain =
        "times >= 0, and all else > 0; strikes, expiries, spots and times increase; no arbitrage",
    .accuracy = "gives back the quotes as the grid and the steps grow fine"};

void(aj_dupire)(aj_value spot, const aj_value *forwards, aj_surface implied, aj_surface grid,
                aj_value *vols) {
    aj_operand arguments[] = {aj_scalar(spot), aj_array(forwards, implied.time_count),
                              AJ_SURFACE_OPERANDS(implied), aj_array(grid.spots, grid.spot_count),
                              aj_array(grid.times, grid.time_count)};
    aj_operand result = aj_apply_to_operands(&aj_dupire_op, arguments);
    for (size_t i = 0; i < grid.spot_count * grid.time_count; i++)
        vols[i] = result.is_array ? result.items[i] : result.value;
    aj_operand_free(result);
}
