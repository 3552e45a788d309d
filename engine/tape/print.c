/* Recording what a path is to show. */
#include "engine/tape/tape.h"

static void add_piece(aj_tape *tape, const char *text, aj_value value) {
    if (!aj_tape_recording(tape) || aj_always_holds(aj_not(tape->guard)))
        return;
    if (value.tape && value.tape != tape)
        aj_tape_fail(tape, "values from two tapes were mixed");
    aj_printed piece = {aj_arena_string(&tape->arena, text), value, tape->guard};
    aj_tape_allocated(tape, !tape->arena.failed && aj_push(&tape->printed, piece));
}

void aj_print_text(aj_tape *tape, const char *text) {
    add_piece(tape, text ? text : "", aj_number(0));
}

void aj_print_value(aj_tape *tape, aj_value value) { add_piece(tape, NULL, value); }

bool aj_tape_prints(const aj_tape *tape) { return tape && tape->printed.count; }
