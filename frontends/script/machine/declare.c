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

/* ---- From the machine's values ---- */

static bool add_axis(machine *m, axis given, aj_setting *setting) {
    aj_axis_label *labels = NULL;
    if (given.labels)
        labels = aj_arena_array(&setting->arena, given.length, aj_axis_label);
    for (size_t i = 0; labels && i < given.length; i++) {
        aj_date_text room;
        labels[i] = aj_label_from_datum(aj_value_datum(&given.labels->values.items[i]), &room);
        labels[i].text = aj_arena_string(&setting->arena, labels[i].text);
    }
    return (!setting->arena.failed && aj_push(&setting->axes, (aj_axis){given.length, labels})) ||
           aj_fail_memory(&m->error);
}

static bool add_axes(machine *m, const shape *s, aj_setting *setting) {
    for (size_t a = 0; a < s->rank; a++)
        if (!add_axis(m, s->axes[a], setting))
            return false;
    return true;
}

static bool need_finite(machine *m, const aj_setting *setting, aj_value x, double *number) {
    const char *what = setting->is_const ? "const" : "input";
    if (!aj_machine_known(m, x, number))
        return aj_machine_refuse(m,
                                 "the %s '%s' needs a value that is known while recording, but "
                                 "this depends on an input or a draw; make it a plain variable",
                                 what, setting->name);
    return isfinite(*number) ||
           aj_machine_refuse(m, "the %s '%s' must be finite, not %s", what, setting->name,
                             isnan(*number) ? "NaN" : "infinite");
}

static bool add_element(machine *m, const value *cell, void *context) {
    aj_setting *setting = context;
    aj_element element = {.datum = aj_value_datum(cell)};
    return (cell->kind != NUMBER || need_finite(m, setting, cell->number, &element.datum.number)) &&
           (aj_push(&setting->elements, element) || aj_fail_memory(&m->error));
}

/* The values of {} and [] are alike, but only the first is waiting for labels. */
static void label_empty_default(const machine *m, aj_setting *setting) {
    static const aj_axis_label none_yet[1];
    const instruction *root = m->frame->at - 1;
    if (root->opcode == I_LABELLED && !root->n)
        setting->axes.items[0].labels = none_yet;
}

/* Takes the script's default from the top of the stack. */
static bool read_default(machine *m, aj_setting *setting) {
    shape s;
    aj_shape_of(m, peek(m, 0), &s);
    setting->has_shape = peek(m, 0)->kind != UNSET;
    if (!setting->has_shape)
        return true;
    if (!add_axes(m, &s, setting))
        return false;
    if (s.rank == 1 && !s.axes[0].length)
        label_empty_default(m, setting);
    return aj_cells_visit(m, peek(m, 0), &s, add_element, setting);
}

/* ---- To the machine's values ---- */

/* Its text is copied, to last as long as the script. A failure shows in the script's arena. */
static value lasting(machine *m, aj_datum datum) {
    value made = aj_value_from_datum(datum);
    if (made.kind == TEXT || made.kind == MISSING) {
        const char *copy = aj_arena_string(&m->script->arena, made.text);
        made.text = copy ? copy : "this reads a cell that is empty";
    }
    return made;
}

/* The caller releases the labels, even on failure. */
static bool read_axis(machine *m, aj_axis given, axis *made) {
    *made = (axis){given.length, NULL};
    for (size_t i = 0; given.labels && i < given.length; i++) {
        value label = lasting(m, aj_datum_from_label(given.labels[i].text));
        if (made->labels && aj_labels_find(made->labels, &label) != AJ_NOT_FOUND)
            return aj_machine_refuse(m, "the label '%s' is given twice", given.labels[i].text);
        if (!aj_labels_extend(m, &made->labels, i, &label))
            return false;
    }
    if (made->labels)
        made->labels->is_frozen = true;
    return true;
}

/* A setting's elements in turn. Its numbers are `inputs`, unless that is NULL. */
typedef struct reader {
    machine *m;
    const aj_setting *setting;
    const aj_value *inputs;
    size_t next;
} reader;

static value next_element(void *context) {
    reader *r = context;
    size_t i = r->next++;
    aj_datum datum = r->setting->elements.items[i].datum;
    return r->inputs && datum.kind == AJ_NUMBER_DATUM ? number_value(r->inputs[i])
                                                      : lasting(r->m, datum);
}

/* Replaces the default, on top of the stack. */
static bool yield_setting(machine *m, const aj_setting *setting, const aj_value *inputs) {
    shape s = {.cells = 1};
    value made;
    bool ok = true;
    for (size_t a = 0; ok && a < setting->axes.count; a++) {
        axis read;
        ok = read_axis(m, setting->axes.items[a], &read);
        aj_shape_add_axis(&s, read);
    }
    ok = ok && aj_cells_build(m, &s, next_element, &(reader){m, setting, inputs, 0}, &made) &&
         aj_machine_yield(m, 1, made);
    for (size_t a = 0; a < s.rank; a++)
        aj_labels_release(m, s.axes[a].labels);
    return ok && (!m->script->arena.failed || aj_fail_memory(&m->error));
}

/* ---- Declarations ---- */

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

static bool need_input_number(machine *m, const aj_setting *setting, aj_datum datum) {
    value given = aj_value_from_datum(datum);
    return given.kind == NUMBER || (given.kind == MISSING && setting->axes.count) ||
           aj_machine_refuse(
               m, "an input holds numbers, or one date, but '%s' has %s; make it a const",
               setting->name, aj_value_describe(&given).text);
}

/* The setting's elements are the tape's last inputs. */
static void note_empty_cells(aj_tape *tape, const aj_setting *setting) {
    size_t first = aj_tape_inputs(tape) - setting->elements.count;
    for (size_t i = 0; i < setting->elements.count; i++)
        if (setting->elements.items[i].datum.kind == AJ_MISSING_DATUM)
            aj_tape_note_empty_input(tape, first + i);
}

static bool record_input_array(machine *m, const aj_setting *setting) {
    size_t count = setting->elements.count;
    double *numbers = calloc(count + 1, sizeof *numbers);
    aj_value *inputs = calloc(count + 1, sizeof *inputs);
    bool ok = (numbers && inputs) || aj_fail_memory(&m->error);
    for (size_t i = 0; ok && i < count; i++) {
        aj_datum datum = setting->elements.items[i].datum;
        numbers[i] = datum.kind == AJ_NUMBER_DATUM ? datum.number : 0;
        ok = need_input_number(m, setting, datum);
    }
    if (ok) {
        aj_input_array(m->tape, setting->name, setting->axes.items, setting->axes.count, numbers,
                       inputs);
        note_empty_cells(m->tape, setting);
    }
    ok = ok && aj_machine_recorded(m) && yield_setting(m, setting, inputs);
    free(numbers);
    free(inputs);
    return ok;
}

static bool record_input_date(machine *m, const aj_setting *setting, int32_t day) {
    aj_date date = aj_date_input(m->tape, setting->name, aj_fixed_date(day));
    return aj_machine_recorded(m) && (aj_push(&m->dates, date) || aj_fail_memory(&m->error)) &&
           aj_machine_yield(m, 1, date_value(date));
}

static bool record_input(machine *m, const aj_setting *setting) {
    locate(m);
    if (setting->axes.count)
        return record_input_array(m, setting);
    aj_datum datum = setting->elements.items[0].datum;
    if (datum.kind == AJ_DATE_DATUM)
        return record_input_date(m, setting, datum.day);
    if (!need_input_number(m, setting, datum))
        return false;
    aj_value number = aj_input(m->tape, setting->name, datum.number);
    return aj_machine_recorded(m) && aj_machine_yield(m, 1, number_value(number));
}

/* A const's value outlives the machine, for the ops that read it. */
static bool record_const(machine *m, const aj_setting *setting) {
    if (!yield_setting(m, setting, NULL) || !aj_machine_need_cell(m, peek(m, 0)))
        return false;
    if (!m->file->is_library)
        aj_setting_note_const(setting, m->tape);
    declared(m)->value = aj_value_share(peek(m, 0));
    return aj_machine_recorded(m);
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

static bool record_output(machine *m, const value *given, const shape *s) {
    aj_setting axes = {0};
    aj_operand flat;
    bool ok = aj_flatten(m, given, s, "an output", &flat) && add_axes(m, s, &axes);
    locate(m);
    if (ok && s->rank)
        aj_output_array(m->tape, variable_name(m), axes.axes.items, s->rank, flat.items);
    else if (ok)
        aj_output(m->tape, variable_name(m), flat.value);
    aj_flat_release(m, flat);
    aj_setting_free(&axes);
    return ok && aj_machine_recorded(m);
}

bool aj_machine_output(machine *m) {
    shape s;
    aj_shape_of(m, peek(m, 0), &s);
    if (!may_declare(m, "output") || !record_output(m, peek(m, 0), &s))
        return false;
    aj_machine_store(m);
    return true;
}
