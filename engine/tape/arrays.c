/* Declaring arrays on a tape. */
#include "engine/tape/tape.h"

static bool check_array(aj_tape *tape, aj_array_role role, const char *name, aj_axes axes) {
    if (!aj_tape_recording(tape))
        return false;
    aj_error cause;
    if (!name || !*name)
        aj_tape_fail(tape, "an array needs a name");
    else if (aj_names_find(&tape->arrays[role].names, name) != AJ_NOT_FOUND)
        aj_tape_refuse(tape, AJ_INVALID, "the array '%s' is defined twice", name);
    else if (!aj_axes_check(axes, name, &cause))
        aj_tape_refuse(tape, cause.status, "%s", cause.message);
    return aj_tape_recording(tape);
}

bool aj_tape_add_array(aj_tape *tape, aj_array_role role, const char *name, aj_axes axes,
                       size_t first) {
    if (!check_array(tape, role, name, axes))
        return false;
    aj_array_table *table = &tape->arrays[role];
    aj_declared_array array = {aj_axes_copy(axes, &tape->arena), first};
    bool ok = !tape->arena.failed && aj_names_add(&table->names, name) != AJ_NOT_FOUND &&
              aj_push(table, array);
    return aj_tape_allocated(tape, ok);
}

/* NULL once the tape has failed, and then the calls that take it do nothing. */
static const char *name_element(aj_tape *tape, const char *array, aj_axes axes, size_t element,
                                aj_text *text) {
    if (!aj_tape_recording(tape))
        return NULL;
    const char *name = aj_element_name(array, axes, element, text);
    aj_tape_allocated(tape, name != NULL);
    return name;
}

/* A failed tape still gives a value for each element, so that the caller can go on. */
static size_t elements_to_fill(aj_axes axes) {
    size_t size = axes.items && axes.count ? aj_axes_size(axes) : 0;
    return size <= UINT32_MAX ? size : 0;
}

void aj_input_array(aj_tape *tape, const char *name, const aj_axis *axes, size_t axis_count,
                    const double *values, aj_value *elements) {
    aj_axes shape = {axes, axis_count};
    if (tape)
        aj_tape_add_array(tape, AJ_INPUT_ARRAYS, name, shape, tape->inputs.count);
    aj_text text = {0};
    size_t count = elements_to_fill(shape);
    for (size_t i = 0; i < count; i++)
        elements[i] = aj_input(tape, name_element(tape, name, shape, i, &text), values[i]);
    aj_text_free(&text);
}

void aj_output_array(aj_tape *tape, const char *name, const aj_axis *axes, size_t axis_count,
                     const aj_value *values) {
    aj_axes shape = {axes, axis_count};
    if (!tape || !aj_tape_add_array(tape, AJ_OUTPUT_ARRAYS, name, shape, tape->outputs.count))
        return;
    aj_text text = {0};
    size_t count = aj_axes_size(shape);
    for (size_t i = 0; i < count; i++)
        aj_output(tape, name_element(tape, name, shape, i, &text), values[i]);
    aj_text_free(&text);
}
