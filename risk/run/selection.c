#include "risk/run/selection.h"

#include "risk/run/spelling.h"

/* ---- Names ---- */

/* Whether `element` belongs to the array `name`. */
static bool is_part_of(const char *element, const char *name) {
    size_t length = strlen(name);
    return strncmp(element, name, length) == 0 && element[length] == '[';
}

static bool mark_as_spelt(const aj_names *names, const char *name, bool *marks) {
    size_t number = aj_names_find(names, name);
    bool found = number != AJ_NOT_FOUND;
    if (found)
        return marks[number] = true;
    for (size_t i = 0; name && i < names->count; i++)
        if (is_part_of(names->items[i], name))
            found = marks[i] = true;
    return found;
}

/* False without memory. */
static bool mark_in_any_spelling(const aj_names *names, const char *name, bool *marks,
                                 bool *found) {
    aj_text wanted = {0}, key = {0};
    bool ok = aj_spelling_key(name, &wanted);
    for (size_t i = 0; ok && i < names->count; i++) {
        ok = aj_spelling_key(names->items[i], &key);
        if (ok && (strcmp(key.data, wanted.data) == 0 || is_part_of(key.data, wanted.data)))
            *found = marks[i] = true;
    }
    aj_text_free(&wanted);
    aj_text_free(&key);
    return ok;
}

static bool mark_named(const aj_names *names, const char *what, const char *name, bool *marks,
                       aj_error *error) {
    bool found = mark_as_spelt(names, name, marks);
    if (!found && name && strchr(name, '[') && !mark_in_any_spelling(names, name, marks, &found))
        return aj_fail_memory(error);
    return found || aj_names_refuse(names, what, name, error);
}

bool aj_mark_inputs(const aj_tape *tape, const char *name, bool *marks, aj_error *error) {
    return mark_named(&tape->inputs, "input", name, marks, error);
}

/* A NULL list stands for every name. */
static bool mark_listed(const aj_names *names, const char *what, const char *const *list,
                        size_t count, bool *marks, aj_error *error) {
    memset(marks, !list, names->count * sizeof *marks);
    for (size_t i = 0; list && i < count; i++)
        if (!mark_named(names, what, list[i], marks, error))
            return false;
    return true;
}

bool aj_mark_greeks(const aj_tape *tape, const aj_compile_options *options, bool *inputs,
                    bool *outputs, aj_error *error) {
    return mark_listed(&tape->inputs, "input", options->greeks, options->greek_count, inputs,
                       error) &&
           mark_listed(&tape->outputs, "output", options->greeks_of, options->greeks_of_count,
                       outputs, error);
}

/* ---- Outputs without Greeks ---- */

/* No pass and no backend differentiates through a stop, so none needs to know of the selection. The
 * last node is the 0 that aj_view_selected_outputs uses. */
static bool stop_other_outputs(aj_program *program, const bool *has_greeks) {
    for (size_t o = 0; o < program->results.count; o++) {
        if (has_greeks[o])
            continue;
        aj_id value = program->results.items[o];
        const aj_node *node = &program->nodes.items[value];
        unsigned inherited = node->flags & (AJ_RANDOM | AJ_PARAMETRIC | AJ_PER_PATH);
        aj_node stop = {AJ_OP_STOP, inherited | AJ_IN_RULE, .count = 1, .site = node->site};
        program->results.items[o] = aj_program_append(program, stop, &value);
        if (program->results.items[o] == AJ_NONE)
            return false;
    }
    return aj_program_append_constant(program, 0) != AJ_NONE;
}

static bool choose_tape(aj_kernel *kernel) {
    kernel->tape = kernel->recorded;
    if (!memchr(kernel->has_greeks, false, kernel->recorded->outputs.count))
        return true;
    kernel->tape = aj_tape_copy(kernel->recorded);
    return kernel->tape && stop_other_outputs(&kernel->tape->program, kernel->has_greeks);
}

bool aj_view_selected_outputs(const aj_kernel *kernel, aj_tape *view) {
    const aj_program *program = &kernel->tape->program;
    *view = *kernel->tape;
    view->program.results = (aj_ids){0};
    aj_id zero = (aj_id)program->nodes.count - 1;
    for (size_t o = 0; o < program->results.count; o++) {
        aj_id result = kernel->has_greeks[o] ? program->results.items[o] : zero;
        if (!aj_push(&view->program.results, result))
            return false;
    }
    return true;
}

/* ---- The selection ---- */

bool aj_select_greeks(aj_kernel *kernel, const aj_compile_options *options, aj_error *error) {
    const aj_names *inputs = &kernel->recorded->inputs, *outputs = &kernel->recorded->outputs;
    size_t *greeks = aj_arena_array(&kernel->arena, inputs->count, size_t);
    kernel->wanted = aj_arena_array(&kernel->arena, inputs->count, bool);
    kernel->has_greeks = aj_arena_array(&kernel->arena, outputs->count, bool);
    if (!greeks || !kernel->wanted || !kernel->has_greeks)
        return aj_fail_memory(error);
    if (!aj_mark_greeks(kernel->recorded, options, kernel->wanted, kernel->has_greeks, error))
        return false;
    for (size_t i = 0; i < inputs->count; i++)
        if (kernel->wanted[i])
            greeks[kernel->info.greek_count++] = i;
    kernel->info.greeks = greeks;
    return choose_tape(kernel) || aj_fail_memory(error);
}

bool aj_kernel_has_greeks(const aj_kernel *kernel, size_t output) {
    return output < kernel->tape->outputs.count && kernel->has_greeks[output];
}

size_t aj_kernel_sparse_greek(const aj_kernel *kernel, size_t output, size_t index) {
    return aj_nth_input(&kernel->figures.greeks, output, index);
}
