#include "frontends/market/targets.h"

/* These give false without memory. Of two targets with one name, the first is kept. */
static bool add(aj_targets *targets, const char *name, aj_target added) {
    size_t number = aj_names_add(&targets->names, name);
    return number < targets->list.count ||
           (number != AJ_NOT_FOUND && aj_push(&targets->list, added));
}

static bool add_array(aj_targets *targets, const aj_array_info *array) {
    return add(targets, array->name,
               (aj_target){array->axes, array->axis_count, array->count, array->elements,
                           array->const_index, array->const_index != AJ_NOT_FOUND});
}

static bool add_inputs(aj_targets *targets) {
    size_t inputs = aj_tape_inputs(targets->tape);
    bool *is_in_array = calloc(inputs + 1, sizeof *is_in_array), ok = is_in_array;
    const aj_array_info *array;
    for (size_t i = 0; ok && (array = aj_arrays_at(targets->input_arrays, i)); i++) {
        for (size_t k = 0; k < array->count; k++)
            is_in_array[array->elements[k]] = true;
        ok = add_array(targets, array);
    }
    for (size_t i = 0; ok && i < inputs; i++)
        ok = is_in_array[i] || add(targets, aj_tape_input_name(targets->tape, i),
                                   (aj_target){.count = 1, .index = i});
    free(is_in_array);
    return ok;
}

static bool add_consts(aj_targets *targets) {
    bool ok = true;
    for (size_t i = 0, arrays = 0; ok && i < aj_tape_consts(targets->tape); i++) {
        const aj_const *constant = aj_tape_const(targets->tape, i);
        ok = constant->is_array ? add_array(targets, aj_arrays_at(targets->const_arrays, arrays++))
                                : add(targets, constant->name,
                                      (aj_target){.count = 1, .index = i, .is_const = true});
    }
    return ok;
}

bool aj_targets_find(aj_targets *targets, const aj_tape *tape) {
    targets->tape = tape;
    targets->input_arrays = aj_tape_arrays(tape, AJ_INPUT_ARRAYS, NULL);
    targets->const_arrays = aj_tape_arrays(tape, AJ_CONST_ARRAYS, NULL);
    return targets->input_arrays && targets->const_arrays && add_inputs(targets) &&
           add_consts(targets);
}

aj_datum aj_input_datum(const aj_tape *tape, size_t input, double value) {
    if (aj_tape_input_is_empty(tape, input))
        return (aj_datum){AJ_MISSING_DATUM, .text = NULL};
    bool is_day = aj_tape_input_is_date(tape, input) && fabs(value) < INT32_MAX;
    return is_day ? (aj_datum){AJ_DATE_DATUM, .day = (int32_t)value} : (aj_datum){.number = value};
}

static aj_datum recorded(const aj_tape *tape, const aj_target *target, size_t element) {
    if (target->is_const)
        return aj_tape_const_datum(tape, target->index, element);
    size_t input = aj_target_input(target, element);
    return aj_input_datum(tape, input, aj_tape_input_value(tape, input));
}

bool aj_targets_setting(const aj_targets *targets, size_t number, aj_setting *setting) {
    const aj_target *target = &targets->list.items[number];
    setting->name = targets->names.items[number];
    setting->is_const = target->is_const;
    if (!aj_setting_reset(setting, target->axes, target->axis_count))
        return false;
    for (size_t i = 0; i < target->count; i++)
        setting->elements.items[i].datum = recorded(targets->tape, target, i);
    return true;
}

void aj_targets_free(aj_targets *targets) {
    aj_names_free(&targets->names);
    free(targets->list.items);
    aj_arrays_free(targets->input_arrays);
    aj_arrays_free(targets->const_arrays);
}
