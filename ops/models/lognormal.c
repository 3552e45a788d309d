/* The Black-Scholes step. */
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
