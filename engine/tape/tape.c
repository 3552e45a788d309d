/* A tape's life, its tables and its errors. */
#include "engine/tape/system.h"

#include <string.h>

aj_tape *aj_tape_new(const aj_ops *ops) {
    aj_tape *tape = calloc(1, sizeof *tape);
    if (!tape)
        return NULL;
    tape->ops = ops;
    tape->guard = aj_truth(true);
    if (aj_push(&tape->sites, (aj_site){AJ_NONE, 0, AJ_NONE, AJ_NONE}))
        return tape;
    aj_tape_free(tape);
    return NULL;
}

const aj_ops *aj_tape_ops(const aj_tape *tape) { return tape ? tape->ops : NULL; }

void aj_tape_free(aj_tape *tape) {
    if (!tape)
        return;
    aj_program_free(&tape->program);
    aj_names_free(&tape->inputs);
    aj_names_free(&tape->outputs);
    aj_names_free(&tape->strings);
    aj_sharing_free(&tape->sharing);
    aj_names_free(&tape->memo_keys);
    free(tape->memos.items);
    free(tape->has_slope.items);
    free(tape->signs.items);
    free(tape->input_values.items);
    free(tape->dates.items);
    free(tape->empty_inputs.items);
    free(tape->draws.items);
    for (size_t i = 0; i < tape->natives.count; i++)
        aj_system_release(tape->natives.items[i].system);
    free(tape->natives.items);
    free(tape->solves.items);
    free(tape->residuals.items);
    free(tape->sites.items);
    free(tape->notes.items);
    free(tape->printed.items);
    free(tape->consts.items);
    for (size_t role = 0; role < AJ_ARRAY_ROLES; role++) {
        free(tape->arrays[role].items);
        aj_names_free(&tape->arrays[role].names);
    }
    aj_arena_free(&tape->arena);
    free(tape);
}

static void copy_const(aj_tape *copy, const aj_kept_const *kept) {
    if (kept->data)
        aj_tape_keep_const(copy, kept->setting, kept->data);
    else
        aj_tape_note_const(copy, &kept->setting);
}

static void copy_arrays(aj_tape *copy, const aj_tape *tape, aj_array_role role) {
    const aj_array_table *table = &tape->arrays[role];
    for (size_t i = 0; i < table->count; i++)
        aj_tape_add_array(copy, role, table->names.items[i], table->items[i].axes,
                          table->items[i].first);
}

aj_tape *aj_tape_copy(const aj_tape *tape) {
    aj_tape *copy = aj_tape_new(tape->ops);
    if (!copy)
        return NULL;
    copy->sites.count = 0;
    copy->is_staged = tape->is_staged;
    bool ok = aj_program_copy(&tape->program, &copy->program) &&
              aj_names_copy(&copy->inputs, &tape->inputs) &&
              aj_names_copy(&copy->outputs, &tape->outputs) &&
              aj_names_copy(&copy->strings, &tape->strings) &&
              aj_assign(&copy->input_values, &tape->input_values) &&
              aj_assign(&copy->empty_inputs, &tape->empty_inputs) &&
              aj_assign(&copy->dates, &tape->dates) && aj_assign(&copy->draws, &tape->draws) &&
              aj_assign(&copy->sites, &tape->sites) && aj_assign(&copy->notes, &tape->notes);
    for (size_t i = 0; i < tape->natives.count; i++)
        aj_tape_native(copy, &tape->natives.items[i]);
    for (size_t i = 0; i < tape->consts.count; i++)
        copy_const(copy, &tape->consts.items[i]);
    for (size_t role = 0; role < AJ_ARRAY_ROLES; role++)
        copy_arrays(copy, tape, (aj_array_role)role);
    if (ok && aj_tape_recording(copy))
        return copy;
    aj_tape_free(copy);
    return NULL;
}

bool aj_tape_ok(const aj_tape *tape, aj_error *error) {
    if (!tape)
        return aj_fail(error, AJ_NO_MEMORY, "there is no tape; making it ran out of memory");
    return !tape->error.status || aj_fail_as(error, &tape->error);
}

const char *aj_tape_cause(const aj_tape *tape) {
    if (!tape)
        return "there is no tape";
    if (!tape->error.status)
        return NULL;
    /* A very long path may have filled the message by itself. */
    return tape->error.message + strnlen(tape->error.message, tape->cause_offset);
}

void aj_tape_refuse(aj_tape *tape, aj_status status, const char *format, ...) {
    if (!aj_tape_recording(tape))
        return;
    char cause[sizeof tape->error.message];
    va_list arguments;
    va_start(arguments, format);
    aj_vformat(cause, sizeof cause, format, arguments);
    va_end(arguments);
    aj_text place = {0};
    if (status != AJ_NO_MEMORY)
        tape->cause_offset = aj_site_describe(tape, tape->scope.site, &place);
    aj_error_set(&tape->error, status, "%s%s", place.data ? place.data : "", cause);
    aj_text_free(&place);
}

void aj_tape_fail(aj_tape *tape, const char *message) {
    aj_tape_refuse(tape, AJ_INVALID, "%s", message ? message : "recording failed");
}

void aj_tape_fail_memory(aj_tape *tape) { aj_tape_allocated(tape, false); }

bool aj_tape_allocated(aj_tape *tape, bool allocated) {
    if (!allocated)
        aj_tape_refuse(tape, AJ_NO_MEMORY, "out of memory");
    return allocated;
}

aj_id aj_tape_string(aj_tape *tape, const char *string) {
    size_t number = aj_names_add(&tape->strings, string ? string : "");
    return aj_tape_allocated(tape, number != AJ_NOT_FOUND) ? (aj_id)number : AJ_NONE;
}

static bool same_native(const aj_native *a, const aj_native *b) {
    return a->system == b->system && a->function == b->function && a->data == b->data &&
           a->arguments == b->arguments && a->results == b->results && a->result == b->result &&
           a->version == b->version && strcmp(a->name, b->name) == 0;
}

aj_id aj_tape_native(aj_tape *tape, const aj_native *native) {
    for (size_t i = 0; i < tape->natives.count; i++)
        if (same_native(&tape->natives.items[i], native))
            return (aj_id)i;
    aj_native copy = *native;
    copy.name = aj_arena_string(&tape->arena, native->name);
    copy.cuda = aj_arena_string(&tape->arena, native->cuda);
    copy.glsl = aj_arena_string(&tape->arena, native->glsl);
    if (!aj_tape_allocated(tape, !tape->arena.failed && aj_push(&tape->natives, copy)))
        return AJ_NONE;
    aj_system_hold(copy.system);
    tape->program.natives = tape->natives.items;
    return (aj_id)tape->natives.count - 1;
}

void aj_tape_warn(aj_tape *tape, const char *kind, const char *message) {
    if (!aj_tape_recording(tape))
        return;
    aj_note note = {.kind = aj_tape_string(tape, kind), .site = tape->scope.site};
    note.message = aj_tape_string(tape, message);
    aj_tape_allocated(tape, aj_push(&tape->notes, note));
}

size_t aj_tape_nodes(const aj_tape *tape) { return tape->program.nodes.count; }
size_t aj_tape_draws(const aj_tape *tape) { return tape->draws.count; }
size_t aj_tape_inputs(const aj_tape *tape) { return tape->inputs.count; }
size_t aj_tape_outputs(const aj_tape *tape) { return tape->outputs.count; }

const char *aj_tape_input_name(const aj_tape *tape, size_t input) {
    return input < tape->inputs.count ? tape->inputs.items[input] : NULL;
}

double aj_tape_input_value(const aj_tape *tape, size_t input) {
    return input < tape->input_values.count ? tape->input_values.items[input] : NAN;
}

aj_date_span *aj_tape_date_span(const aj_tape *tape, size_t input) {
    _Static_assert(offsetof(aj_date_span, input) == 0, "spans are compared as ids");
    if (!tape->dates.count || input >= tape->inputs.count)
        return NULL;
    aj_id key = (aj_id)input;
    return bsearch(&key, tape->dates.items, tape->dates.count, sizeof(aj_date_span), aj_id_order);
}

bool aj_tape_input_is_date(const aj_tape *tape, size_t input) {
    return aj_tape_date_span(tape, input) != NULL;
}

void aj_tape_note_empty_input(aj_tape *tape, size_t input) {
    if (aj_tape_recording(tape))
        aj_tape_allocated(tape, aj_push(&tape->empty_inputs, (aj_id)input));
}

bool aj_tape_input_is_empty(const aj_tape *tape, size_t input) {
    const aj_ids *empty = &tape->empty_inputs;
    aj_id key = (aj_id)input;
    return empty->count && bsearch(&key, empty->items, empty->count, sizeof key, aj_id_order);
}

const char *aj_tape_output_name(const aj_tape *tape, size_t output) {
    return output < tape->outputs.count ? tape->outputs.items[output] : NULL;
}

size_t aj_tape_find_input(const aj_tape *tape, const char *name) {
    return aj_names_find(&tape->inputs, name);
}

size_t aj_tape_find_output(const aj_tape *tape, const char *name) {
    return aj_names_find(&tape->outputs, name);
}
