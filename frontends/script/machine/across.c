/* The machine's steps for the ops across paths, on single values and arrays of states. */
#include "frontends/script/machine/machine.h"

#include <adjoin/across.h>

/* Gives the first `count` arguments, and tells the tape where the op stands. */
static bool need_numbers(machine *m, size_t count, aj_value *numbers) {
    char what[64];
    for (size_t i = 0; i < count; i++) {
        aj_format(what, sizeof what, "argument %zu of %s", i + 1, m->frame->at->builtin->name);
        if (!aj_machine_need_kind(m, argument_at(m, i), NUMBER, what))
            return false;
        numbers[i] = argument_at(m, i)->number;
    }
    locate(m);
    aj_machine_guard(m);
    return true;
}

static bool yield(machine *m, aj_value result) {
    return aj_machine_recorded(m) && aj_machine_yield(m, m->frame->at->n, number_value(result));
}

bool aj_machine_expected(machine *m) {
    aj_value x;
    return need_numbers(m, 1, &x) && yield(m, aj_expected(x));
}

/* A known `x` becomes a node, so that there is a tape to refuse a wrong probability. */
static bool tail_figure(machine *m, aj_value (*figure)(aj_value x, aj_value p)) {
    aj_value given[2];
    return need_numbers(m, 2, given) &&
           yield(m, figure(given->tape ? *given : aj_constant(m->tape, given->number), given[1]));
}

bool aj_machine_quantile(machine *m) { return tail_figure(m, aj_quantile); }
bool aj_machine_shortfall(machine *m) { return tail_figure(m, aj_shortfall); }

bool aj_machine_control(machine *m) {
    aj_value given[3];
    return need_numbers(m, 3, given) && yield(m, aj_control(given[0], given[1], given[2]));
}

typedef aj_value (*fitter)(const aj_value *numbers, const aj_value *states, size_t count);

/* The states come last. One may stand alone, in place of an array. */
static bool fit(machine *m, fitter record) {
    aj_value numbers[2] = {0};
    aj_operand states;
    shape s;
    aj_shape_of(m, peek(m, 0), &s);
    bool ok = aj_flatten(m, peek(m, 0), &s, "a state or a function of a basis", &states) &&
              need_numbers(m, m->frame->at->n - 1, numbers) &&
              yield(m, record(numbers, s.rank ? states.items : &states.value, s.cells));
    aj_flat_release(m, states);
    return ok;
}

static aj_value regress(const aj_value *y, const aj_value *states, size_t count) {
    return aj_regress(*y, states, count);
}

static aj_value regress_on(const aj_value *y, const aj_value *basis, size_t count) {
    return aj_regress_on(*y, basis, count);
}

static aj_value exercise(const aj_value *choices, const aj_value *states, size_t count) {
    return aj_exercise(choices[0], choices[1], states, count);
}

bool aj_machine_regress(machine *m) { return fit(m, regress); }
bool aj_machine_regress_on(machine *m) { return fit(m, regress_on); }
bool aj_machine_exercise(machine *m) { return fit(m, exercise); }
