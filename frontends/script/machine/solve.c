/* The machine's steps for `solve` and `match`. The block runs twice: on the unknowns, to record the
 * residuals, and then on the solution, so that its variables hold their values there. */
#include "frontends/script/machine/machine.h"

#include <adjoin/solve.h>

/* Sets the variable to the guess on top of the stack, as `replace` leaves its numbers. */
static bool set_unknowns(machine *m, void (*replace)(machine *, aj_value *, size_t)) {
    aj_operand flat;
    shape s;
    value made;
    aj_shape_of(m, peek(m, 0), &s);
    bool ok = aj_flatten(m, peek(m, 0), &s, "a guess", &flat);
    if (ok) {
        locate(m);
        replace(m, s.rank ? (aj_value *)flat.items : &flat.value, s.cells);
    }
    ok = ok && aj_machine_recorded(m) && aj_unflatten(m, flat, &s, &made);
    aj_flat_release(m, flat);
    return ok && aj_machine_yield(m, 0, made) && aj_machine_assign(m);
}

static void begin(machine *m, aj_value *x, size_t count) {
    aj_solve_begin(m->tape, variable_name(m), x, count);
}

static void end(machine *m, aj_value *x, size_t count) { aj_solve_end(m->tape, x, count); }

bool aj_machine_solve(machine *m) {
    aj_machine_guard(m);
    return aj_machine_open_trial(m) && set_unknowns(m, begin);
}

bool aj_machine_end_solve(machine *m, size_t *next) {
    const instruction *opening = &m->frame->function->code.items[m->frame->at->n];
    if (aj_machine_trial(m) != opening) {
        aj_machine_drop(m, 1);
        return true;
    }
    *next = m->frame->at->n + 1;
    m->frame->at = opening;
    return aj_machine_undo_trial(m) && set_unknowns(m, end);
}

static bool match_pair(machine *m) {
    if (!aj_machine_need_kind(m, peek(m, 1), NUMBER, "each side of a match") ||
        !aj_machine_need_kind(m, peek(m, 0), NUMBER, "each side of a match"))
        return false;
    locate(m);
    aj_solve_match(m->tape, peek(m, 1)->number, peek(m, 0)->number);
    aj_machine_drop(m, 1);
    return aj_machine_recorded(m);
}

/* A pair with an empty cell makes no match. */
static bool review_pair(machine *m, const value *cell, void *context) {
    (void)context;
    return aj_machine_need_no_bad_cell(m, cell);
}

bool aj_machine_match(machine *m) {
    const instruction *opening = &m->frame->function->code.items[m->frame->at->n];
    if (aj_machine_trial(m) != opening) {
        aj_machine_drop(m, 2);
        return true;
    }
    if (!aj_machine_need_whole_trial(m) || !aj_machine_map(m, 2, match_pair) ||
        !aj_cells_visit(m, peek(m, 0), NULL, review_pair, NULL))
        return false;
    aj_machine_drop(m, 1);
    return true;
}
