/* Black-Scholes, and local volatility as Black-Scholes steps at a vol read from a grid. */
#include "ops/models/model.h"

static void black_scholes_step(aj_call *call) {
    aj_value spot = aj_argument(call, 0), rate = aj_argument(call, 1), vol = aj_argument(call, 2),
             dividend = aj_argument(call, 3), dt = aj_argument(call, 4), z = aj_argument(call, 5);
    aj_need_at_least_zero(call, spot, "the spot must not be negative");
    aj_need_at_least_zero(call, vol, "the vol must not be negative");
    aj_need_at_least_zero(call, dt, "dt must not be negative");
    spot = aj_mul(spot, aj_exp(aj_log_return(rate, vol, dt, z)));
    /* A firm pays no more than it is worth. Without a dividend, spare the path that kink. */
    if (!aj_is_known_zero(dividend))
        spot = aj_max(aj_sub(spot, dividend), 0);
    aj_return_number(call, spot);
}

/* The surface whose spots are argument `first`; its times and vols come next. Empty if refused. */
static aj_surface surface_argument(aj_call *call, size_t first) {
    const aj_operand *spots = &call->arguments[first], *times = spots + 1, *vols = spots + 2;
    bool fits = vols->count && vols->count == spots->count * times->count;
    aj_call_require(call, aj_number(fits),
                    "vols needs a row for each of the times, with a vol for each of the spots");
    if (!fits)
        return (aj_surface){0};
    for (size_t i = 0; i < vols->count; i++)
        aj_need_at_least_zero(call, vols->items[i], "the vols must not be negative");
    return (aj_surface){spots->items, times->items, vols->items, spots->count, times->count};
}

/* Time comes first because all paths share it: each then interpolates along one row only. */
static aj_value vol_at(aj_call *call, aj_surface surface, aj_value spot, aj_value time) {
    aj_value *row = aj_call_scratch(call, surface.spot_count + surface.time_count);
    if (!row || !surface.vols)
        return aj_number(NAN);
    aj_value *column = row + surface.spot_count;
    for (size_t s = 0; s < surface.spot_count; s++) {
        for (size_t t = 0; t < surface.time_count; t++)
            column[t] = surface.vols[t * surface.spot_count + s];
        row[s] = aj_interp(time, surface.times, column, surface.time_count);
    }
    return aj_interp(spot, surface.spots, row, surface.spot_count);
}

static void local_vol(aj_call *call) {
    aj_surface surface = surface_argument(call, 2);
    aj_return_number(call, vol_at(call, surface, aj_argument(call, 0), aj_argument(call, 1)));
}

static void local_vol_step(aj_call *call) {
    aj_value spot = aj_argument(call, 0), rate = aj_argument(call, 1), start = aj_argument(call, 2),
             end = aj_argument(call, 3), z = aj_argument(call, 7);
    aj_value dt = aj_sub(end, start), middle = aj_add(start, aj_half(dt));
    aj_need_at_least_zero(call, dt, "the end must not come before the start");
    aj_value vol = vol_at(call, surface_argument(call, 4), spot, middle);
    aj_return_number(call, aj_black_scholes_step(spot, rate, vol, 0, dt, z));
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

const aj_op aj_black_scholes_step_op = {
    AJ_OP("black_scholes_step", AJ_SPOT, AJ_RATE, AJ_VOL("vol"), AJ_WITHIN("dividend", 0, 5), AJ_DT,
          AJ_NORMAL("z")),
    .macro = black_scholes_step,
    .description = "the spot after dt, less a cash dividend that is paid then, and never below 0",
    .domain = "spot, vol, dt >= 0", .accuracy = "exact in law, for any dt"};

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

aj_value(aj_black_scholes_step)(aj_value spot, aj_value rate, aj_value vol, aj_value dividend,
                                aj_value dt, aj_value z) {
    return aj_apply_to_numbers(&aj_black_scholes_step_op,
                               (aj_value[]){spot, rate, vol, dividend, dt, z});
}

#define SURFACE_OPERANDS(surface)                                                                  \
    aj_array((surface).spots, (surface).spot_count),                                               \
        aj_array((surface).times, (surface).time_count),                                           \
        aj_array((surface).vols, (surface).spot_count *(surface).time_count)

aj_value(aj_local_vol)(aj_value spot, aj_value time, aj_surface surface) {
    aj_operand arguments[] = {aj_scalar(spot), aj_scalar(time), SURFACE_OPERANDS(surface)};
    return aj_apply_to_operands(&aj_local_vol_op, arguments).value;
}

aj_value(aj_local_vol_step)(aj_value spot, aj_value rate, aj_value start, aj_value end,
                            aj_surface surface, aj_value z) {
    aj_operand arguments[] = {aj_scalar(spot), aj_scalar(rate),           aj_scalar(start),
                              aj_scalar(end),  SURFACE_OPERANDS(surface), aj_scalar(z)};
    return aj_apply_to_operands(&aj_local_vol_step_op, arguments).value;
}
