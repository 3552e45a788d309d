/* The machine's steps that declare inputs, consts and outputs. */
#include "frontends/script/machine/machine.h"

#include <adjoin/arrays.h>
#include <math.h>

static variable *declared(machine *m) { return &m->file->top.variables.items[m->frame->at->n]; }

static bool may_declare(machine *m, const char *keyword) {
    if (!aj_machine_need_every_path(m, keyword))
        return false;
    if (declared(m)->is_declared)
        return aj_machine_refuse(m, "'%s' is defined twice", variable_name(m));
    declared(m)->is_declared = true;
    return true;
}

static aj_value element_of(const value *given, size_t index) {
    return given->kind == ARRAY ? aj_array_get(&given->array, index) : given->number;
}

/* Takes the script's default from the top of the stack. */
static bool read_default(machine *m, aj_setting *setting) {
    const value *given = peek(m, 0);
    setting->has_shape = given->kind != UNSET;
    size_t count = setting->has_shape ? aj_machine_operand(given).count : 0;
    if (given->kind == ARRAY && !aj_push(&setting->axes, (aj_axis){.length = count}))
        return aj_fail_memory(&m->error);
    const char *what = setting->is_const ? "const" : "input";
    for (size_t i = 0; i < count; i++) {
        aj_element element = {0};
        if (!aj_machine_known(m, element_of(given, i), &element.datum.number))
            return aj_machine_refuse(m,
                                     "the %s '%s' needs a value that is known while recording, but "
                                     "this depends on an input or a draw; make it a plain variable",
                                     what, setting->name);
        if (!isfinite(element.datum.number))
            return aj_machine_refuse(m, "the %s '%s' must be finite, not %s", what, setting->name,
                                     isnan(element.datum.number) ? "NaN" : "infinite");
        if (!aj_push(&setting->elements, element))
            return aj_fail_memory(&m->error);
    }
    return aj_machine_spend(m, count);
}

/* Lays the market over the default. A script loaded for its ops needs no real inputs. */
static bool settle(machine *m, aj_setting *setting) {
    if (!may_declare(m, setting->is_const ? "const" : "input") || !read_default(m, setting) ||
        !aj_match_apply(&m->match, declared(m)->setting, setting, &m->error))
        return false;
    if (m->consts_only && !setting->is_const && !setting->has_shape)
        return aj_push(&setting->elements, (aj_element){.datum.number = 1}) ||
               aj_fail_memory(&m->error);
    if (m->file->is_library && !setting->has_shape)
        return aj_machine_refuse(m,
                                 "the const '%s' has no default, and no value from outside reaches "
                                 "a file that another one uses; give it one here, or make it a "
                                 "parameter of the ops that read it",
                                 setting->name);
    aj_error missing;
    return aj_match_complete(&m->match, setting, &missing) ||
           aj_machine_refuse(m, "%s", missing.message);
}

static bool record_input_array(machine *m, const aj_setting *setting) {
    size_t count = setting->elements.count;
    aj_value *items = aj_machine_push_array(m, count);
    if (!items)
        return false;
    double *numbers = malloc((count + 1) * sizeof *numbers);
    if (!numbers)
        return aj_fail_memory(&m->error);
    for (size_t i = 0; i < count; i++)
        numbers[i] = setting->elements.items[i].datum.number;
    locate(m);
    aj_input_array(m->tape, setting->name, &(aj_axis){.length = count}, 1, numbers, items);
    free(numbers);
    return aj_machine_recorded(m) && aj_machine_keep_top(m, 1);
}

static bool record_input(machine *m, const aj_setting *setting) {
    if (setting->axes.count)
        return record_input_array(m, setting);
    locate(m);
    aj_value number = aj_input(m->tape, setting->name, setting->elements.items[0].datum.number);
    return aj_machine_recorded(m) && aj_machine_yield(m, 1, number_value(number));
}

/* A const's numbers outlive the machine, for the ops that read it. */
static bool record_const(machine *m, const aj_setting *setting) {
    size_t count = setting->elements.count;
    if (!aj_machine_reserve(m, count))
        return false;
    m->elements += count;
    aj_value *items = aj_arena_array(&m->script->arena, count, aj_value);
    if (!items)
        return aj_fail_memory(&m->error);
    for (size_t i = 0; i < count; i++)
        items[i] = aj_number(setting->elements.items[i].datum.number);
    if (!m->file->is_library)
        aj_setting_note_const(setting, m->tape);
    declared(m)->value = setting->axes.count ? aj_array(items, count) : aj_scalar(items[0]);
    return aj_machine_yield(m, 1, aj_machine_value(declared(m)->value));
}

static bool declare(machine *m, bool is_const) {
    aj_setting setting = {.name = variable_name(m), .is_const = is_const};
    bool ok = settle(m, &setting) && (is_const ? record_const : record_input)(m, &setting);
    aj_setting_free(&setting);
    if (ok)
        aj_machine_store(m);
    return ok;
}

bool aj_machine_input(machine *m) { return declare(m, false); }
bool aj_machine_const(machine *m) { return declare(m, true); }

bool aj_machine_output(machine *m) {
    const value *given = peek(m, 0);
    if (!may_declare(m, "output") || !aj_machine_flatten(m, 1))
        return false;
    locate(m);
    if (given->kind == ARRAY)
        aj_output_array(m->tape, variable_name(m), &(aj_axis){.length = given->array.count}, 1,
                        given->array.items);
    else
        aj_output(m->tape, variable_name(m), given->number);
    aj_machine_store(m);
    return aj_machine_recorded(m);
}
