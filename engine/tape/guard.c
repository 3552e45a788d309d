/* Recording requirements, each of which holds only where the tape's guard does. */
#include "engine/tape/tape.h"

void aj_tape_set_guard(aj_tape *tape, aj_predicate guard) {
    if (tape)
        tape->guard = guard;
}

aj_predicate aj_tape_guard(const aj_tape *tape) { return tape ? tape->guard : aj_truth(true); }

static void record(aj_tape *tape, aj_value condition, const char *message) {
    if (!condition.tape && !(condition.number > 0))
        aj_tape_fail(tape, message);
    if (!aj_tape_recording(tape) || !condition.tape)
        return;
    aj_node node = {.op = AJ_OP_REQUIRE, .count = 1, .immediate = aj_tape_string(tape, message)};
    aj_record_node(tape, node, &condition);
}

void(aj_require)(aj_tape *tape, aj_value condition, const char *message) {
    aj_predicate guard = aj_tape_guard(tape);
    if (aj_is_random(condition))
        aj_tape_fail(tape, "a requirement cannot depend on a draw");
    else if (!condition.tape && (condition.number > 0 || aj_is_random(guard.margin)))
        record(tape, condition, message);
    else if (aj_is_random(guard.margin))
        aj_tape_fail(tape, "a requirement cannot depend on a draw, and a draw decides whether this "
                           "one is reached; move it outside that condition");
    else
        record(tape, aj_where(aj_continuous(guard), condition, 1), message);
}

/* Those with one message become one, so that a long array costs each later guard a few nodes. */
static void defer(aj_tape *tape, aj_value condition, const char *message) {
    aj_id string = aj_tape_string(tape, message);
    for (size_t i = 0; i < tape->deferred->count; i++) {
        aj_requirement *earlier = &tape->deferred->items[i];
        if (earlier->message == string) {
            earlier->condition = aj_piecewise(earlier->condition, condition, 0);
            return;
        }
    }
    aj_tape_allocated(tape, aj_push(tape->deferred, (aj_requirement){condition, string}));
}

void aj_require_of_op(aj_tape *tape, aj_value condition, const char *message) {
    if (!aj_tape_recording(tape) || aj_is_random(condition))
        return;
    if (!condition.tape) /* an op does not go on past such a failure */
        record(tape, condition, message);
    else if (tape->deferred)
        defer(tape, condition, message);
    else if (!aj_is_random(tape->guard.margin))
        aj_require(tape, condition, message);
}
