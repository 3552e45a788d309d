/* Recording requirements, each of which holds only where the tape's guard does. */
#include "engine/tape/tape.h"

void aj_tape_set_guard(aj_tape *tape, aj_predicate guard) {
    if (tape)
        tape->guard = guard;
}

aj_predicate aj_tape_guard(const aj_tape *tape) { return tape ? tape->guard : aj_truth(true); }

static aj_value record(aj_tape *tape, aj_opcode op, aj_value condition, const char *message) {
    if (!aj_tape_recording(tape))
        return aj_number(0);
    aj_node node = {.op = op, .count = 1, .immediate = aj_tape_string(tape, message)};
    return aj_record_node(tape, node, &condition);
}

void(aj_require)(aj_tape *tape, aj_value condition, const char *message) {
    if (!condition.tape && condition.number > 0)
        return;
    condition = aj_where(aj_continuous(aj_tape_guard(tape)), condition, 1);
    if (condition.tape)
        record(tape, AJ_OP_REQUIRE, condition, message);
    else if (!(condition.number > 0))
        aj_tape_fail(tape, message);
}

/* Those with one message become one, so that a long array costs each later guard a few nodes. */
static void defer(aj_tape *tape, aj_value condition, const char *message) {
    aj_id string = aj_tape_string(tape, message);
    for (size_t i = 0; i < tape->deferred->count; i++) {
        aj_requirement *earlier = &tape->deferred->items[i];
        if (earlier->message == string) {
            earlier->condition = aj_min(earlier->condition, condition);
            return;
        }
    }
    aj_tape_allocated(tape, aj_push(tape->deferred, (aj_requirement){condition, string}));
}

/* A `domain` node needs no guard: where the guard fails, the op's result is not selected. */
aj_value aj_record_domain(aj_tape *tape, aj_value condition, const char *message) {
    if (!aj_tape_recording(tape))
        return aj_number(0);
    if (aj_is_random(condition) || (!tape->deferred && aj_is_random(tape->guard.margin)))
        return record(tape, AJ_OP_DOMAIN, condition, message);
    if (tape->deferred)
        defer(tape, condition, message);
    else
        aj_require(tape, condition, message);
    return aj_number(0);
}
