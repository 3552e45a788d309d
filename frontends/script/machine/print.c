/* The machine's step for `print`. What is known goes on the tape as text. */
#include "frontends/script/machine/machine.h"

/* The tape keeps each piece for good. */
static bool show_text(machine *m, const char *text) {
    size_t weight = 2 + strlen(text) / 16;
    aj_print_text(m->tape, text);
    return aj_machine_hold(m, weight) && aj_machine_spend(m, weight);
}

static bool show(machine *m, const value *shown);

static bool show_array(machine *m, const array *a) {
    bool ok = show_text(m, a->labels ? "{" : "[");
    for (size_t i = 0; ok && i < a->count; i++) {
        value element = aj_array_get(m, a, i);
        ok = (!i || show_text(m, ", ")) &&
             (!a->labels || (show(m, &a->labels->values.items[i]) && show_text(m, ": "))) &&
             show(m, &element);
    }
    return ok && show_text(m, a->labels ? "}" : "]");
}

static bool show(machine *m, const value *shown) {
    switch (shown->kind) {
    case ARRAY: return show_array(m, shown->array);
    case NUMBER: aj_print_value(m->tape, shown->number); return aj_machine_hold(m, 2);
    case TEXT: return show_text(m, shown->text);
    case MISSING: return show_text(m, "N/A");
    default: return show_text(m, aj_value_spell(shown).text);
    }
}

bool aj_machine_print(machine *m) {
    size_t count = m->frame->at->n;
    aj_machine_guard(m);
    bool ok = true;
    for (size_t i = 0; ok && !m->trials && i < count; i++) /* the unknowns have no value yet */
        ok = (!i || show_text(m, " ")) && show(m, argument_at(m, i));
    ok = ok && (m->trials || show_text(m, "\n")) && aj_machine_recorded(m);
    aj_machine_drop(m, count);
    return ok;
}
