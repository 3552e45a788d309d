/* The consts that shaped a recording. They are kept for the run record, and so that a market cannot
 * change one on a saved tape unnoticed. */
#include "engine/dates/civil.h"
#include "engine/tape/tape.h"

static void keep(aj_tape *tape, aj_kept_const kept) {
    const char *name = kept.setting.name;
    kept.setting.name = aj_arena_string(&tape->arena, name ? name : "");
    aj_tape_allocated(tape, !tape->arena.failed && aj_push(&tape->consts, kept));
}

void aj_tape_note_const(aj_tape *tape, const aj_const *setting) {
    if (!aj_tape_recording(tape))
        return;
    aj_const copy = *setting;
    copy.values = aj_arena_copy(&tape->arena, setting->values, setting->count, sizeof(double));
    keep(tape, (aj_kept_const){.setting = copy});
}

void aj_tape_note_const_array(aj_tape *tape, const char *name, const aj_axis *axes,
                              size_t axis_count, const double *values) {
    aj_axes shape = {axes, axis_count};
    if (tape && aj_tape_add_array(tape, AJ_CONST_ARRAYS, name, shape, tape->consts.count))
        aj_tape_note_const(tape, &(aj_const){name, values, aj_axes_size(shape), true});
}

static bool is_valid(aj_datum datum) {
    if (datum.kind == AJ_DATE_DATUM)
        return datum.day >= AJ_FIRST_DAY && datum.day <= AJ_LAST_DAY;
    return datum.kind == AJ_TEXT_DATUM ? datum.text != NULL
                                       : (unsigned)datum.kind <= AJ_MISSING_DATUM;
}

static const aj_datum *copy_data(aj_tape *tape, const aj_datum *elements, size_t count) {
    aj_datum *data = aj_arena_copy(&tape->arena, elements, count, sizeof *data);
    for (size_t i = 0; data && i < count; i++) {
        if (!is_valid(data[i]))
            aj_tape_fail(tape, "a const holds what is no number, date, tenor or text");
        else if (data[i].kind == AJ_TEXT_DATUM)
            data[i].text = aj_arena_string(&tape->arena, data[i].text);
        else if (data[i].kind == AJ_MISSING_DATUM)
            data[i].text = NULL;
    }
    return data;
}

void aj_tape_keep_const(aj_tape *tape, aj_const shape, const aj_datum *elements) {
    if (!aj_tape_recording(tape))
        return;
    double *numbers = aj_arena_array(&tape->arena, shape.count, double);
    bool is_all_numbers = true;
    for (size_t i = 0; numbers && i < shape.count; i++) {
        bool is_number = elements[i].kind == AJ_NUMBER_DATUM;
        numbers[i] = is_number ? elements[i].number : NAN;
        is_all_numbers &= is_number;
    }
    shape.values = numbers;
    keep(tape,
         (aj_kept_const){shape, is_all_numbers ? NULL : copy_data(tape, elements, shape.count)});
}

void aj_tape_note_const_data(aj_tape *tape, const char *name, const aj_axis *axes,
                             size_t axis_count, const aj_datum *elements) {
    aj_axes shape = {axes, axis_count};
    bool is_plain = axis_count == 0 || (axis_count == 1 && axes && !axes->labels);
    if (is_plain ||
        (tape && aj_tape_add_array(tape, AJ_CONST_ARRAYS, name, shape, tape->consts.count)))
        aj_tape_keep_const(tape, (aj_const){name, NULL, aj_axes_size(shape), axis_count > 0},
                           elements);
}

size_t aj_tape_consts(const aj_tape *tape) { return tape->consts.count; }

const aj_const *aj_tape_const(const aj_tape *tape, size_t index) {
    return index < tape->consts.count ? &tape->consts.items[index].setting : NULL;
}

const aj_datum *aj_tape_const_data(const aj_tape *tape, size_t index) {
    return index < tape->consts.count ? tape->consts.items[index].data : NULL;
}

aj_datum aj_tape_const_datum(const aj_tape *tape, size_t index, size_t element) {
    const aj_const *setting = aj_tape_const(tape, index);
    if (!setting || element >= setting->count)
        return (aj_datum){.kind = AJ_MISSING_DATUM};
    const aj_datum *data = aj_tape_const_data(tape, index);
    return data ? data[element] : (aj_datum){AJ_NUMBER_DATUM, .number = setting->values[element]};
}
