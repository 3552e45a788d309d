#include "ops/domain.h"

#include "engine/tape/signs.h"

static aj_value small_part(aj_value gap, aj_value slack) {
    return aj_stop(aj_piecewise(aj_sub(slack, aj_abs(gap)), gap, 0));
}

aj_value aj_rounding_in(aj_value gap, aj_value slack) {
    aj_tape *tape = gap.tape ? gap.tape : slack.tape;
    if (!tape)
        return small_part(gap, slack);
    uint8_t flags = tape->scope.flags;
    tape->scope.flags |= AJ_SMOOTH;
    aj_value rounding = small_part(gap, slack);
    tape->scope.flags = flags;
    return rounding;
}

aj_value aj_duration(aj_value time) {
    return aj_sub(time, aj_rounding_in(time, aj_number(AJ_ROUNDING_SLACK)));
}

void aj_need_not_negative(aj_call *call, aj_value x, const char *message) {
    if (aj_is_never_negative(x))
        return;
    aj_need(call, aj_add(x, AJ_ROUNDING_SLACK), message);
    bool is_checked_before_run = !aj_is_random(x) && aj_always_holds(aj_tape_guard(call->tape));
    if (is_checked_before_run)
        aj_promise_never_negative(x);
}

aj_value aj_need_duration(aj_call *call, aj_value time, const char *message) {
    aj_need_not_negative(call, time, message);
    return aj_duration(time);
}

void aj_need_vol(aj_call *call, aj_value vol, const char *message) {
    if (!aj_is_random(vol))
        aj_need_not_negative(call, vol, message);
}
