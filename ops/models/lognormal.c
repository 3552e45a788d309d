/* The Black-Scholes step. */
#include "engine/tape/signs.h"
#include "ops/models/model.h"

/* A firm pays no more than it is worth. With nothing to pay the floor is out of reach, so that a
 * spot of 0 keeps its whole slope. */
static aj_value less_dividend(aj_value spot, aj_value dividend) {
    if (aj_is_known_zero(dividend))
        return spot;
    aj_value least = aj_piecewise(dividend, 0, -1), rest = aj_max(aj_sub(spot, dividend), least);
    aj_promise_never_negative(rest);
    return rest;
}

static void black_scholes_step(aj_call *call) {
    aj_value spot = aj_argument(call, 0), rate = aj_argument(call, 1), vol = aj_argument(call, 2),
             dividend = aj_argument(call, 3), z = aj_argument(call, 5);
    aj_need_vol(call, vol, "the vol must not be negative");
    aj_value dt = aj_need_duration(call, aj_argument(call, 4), "dt must not be negative");
    spot = aj_grow_spot(call, spot, aj_log_return(rate, vol, dt, z));
    aj_return_number(call, less_dividend(spot, dividend));
}

const aj_op aj_black_scholes_step_op = {
    AJ_OP("black_scholes_step", AJ_SPOT, AJ_RATE, AJ_VOL("vol"), AJ_WITHIN("dividend", 0, 5), AJ_DT,
          AJ_NORMAL("z")),
    .macro = black_scholes_step,
    .description = "the spot after dt, less a cash dividend that is paid then, and never below 0",
    .domain = "spot, vol, dt >= 0", .accuracy = "exact in law, for any dt"};

aj_value(aj_black_scholes_step)(aj_value spot, aj_value rate, aj_value vol, aj_value dividend,
                                aj_value dt, aj_value z) {
    return aj_apply_to_numbers(&aj_black_scholes_step_op,
                               (aj_value[]){spot, rate, vol, dividend, dt, z});
}
