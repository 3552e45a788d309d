/* The sections of a saved tape that hold its declared arrays. Their elements are in the sections
 * before, so the reader checks that the two agree. */
#include "engine/tape/format.h"

static void put_axis(aj_text *out, const aj_axis *axis) {
    aj_put_u32(out, (uint32_t)axis->length);
    aj_put_u8(out, axis->labels != NULL);
    for (size_t i = 0; axis->labels && i < axis->length; i++) {
        aj_put_u8(out, (uint8_t)axis->labels[i].kind);
        aj_put_string(out, axis->labels[i].text);
    }
}

static void put_table(aj_text *out, const aj_array_table *table) {
    aj_put_u32(out, (uint32_t)table->count);
    for (size_t i = 0; i < table->count; i++) {
        const aj_declared_array *array = &table->items[i];
        aj_put_string(out, table->names.items[i]);
        aj_put_u32(out, (uint32_t)array->first);
        aj_put_u8(out, (uint8_t)array->axes.count);
        for (size_t a = 0; a < array->axes.count; a++)
            put_axis(out, &array->axes.items[a]);
    }
}

void aj_put_arrays(aj_text *out, const aj_tape *tape) {
    for (size_t role = 0; role < AJ_ARRAY_ROLES; role++)
        put_table(out, &tape->arrays[role]);
}

/* The fewest bytes that each takes. */
enum { LABEL_BYTES = 6, ARRAY_BYTES = 15 };

typedef struct array_reader {
    aj_reader *in;
    aj_tape *tape;
    aj_array_role role;
    size_t end; /* of what the arrays so far hold, in elements or consts */
} array_reader;

static bool going(const array_reader *r) { return !r->in->fault && aj_tape_recording(r->tape); }

static aj_axis get_axis(array_reader *r, aj_arena *scratch) {
    aj_axis axis = {.length = aj_get_u32(r->in)};
    uint8_t has_labels = aj_get_u8(r->in);
    aj_expect(r->in, has_labels <= 1, "an axis neither has labels nor lacks them");
    if (!has_labels || !aj_has_left(r->in, (uint64_t)axis.length * LABEL_BYTES))
        return axis;
    aj_axis_label *labels = aj_arena_array(scratch, axis.length, aj_axis_label);
    aj_tape_allocated(r->tape, labels != NULL);
    for (size_t i = 0; labels && i < axis.length && going(r); i++) {
        labels[i].kind = aj_get_u8(r->in);
        labels[i].text = aj_get_string(r->in);
    }
    axis.labels = labels;
    return axis;
}

static void check_const(array_reader *r, const char *name, aj_axes axes, size_t index) {
    const aj_const *setting = aj_tape_const(r->tape, index);
    bool matches = setting && setting->is_array && setting->count == aj_axes_size(axes) &&
                   strcmp(setting->name, name) == 0;
    aj_expect(r->in, matches, "an array does not match its const");
    r->end = index + 1;
}

/* It stops at the first wrong name, so the work is bounded by the names in the file. */
static void check_elements(array_reader *r, const char *name, aj_axes axes, size_t first) {
    const aj_names *names = aj_tape_element_names(r->tape, r->role);
    size_t count = aj_axes_size(axes);
    aj_expect(r->in, first <= names->count && count <= names->count - first,
              "an array's elements are out of range");
    aj_text text = {0};
    for (size_t i = 0; i < count && going(r); i++) {
        const char *expected = aj_element_name(name, axes, i, &text);
        aj_tape_allocated(r->tape, expected != NULL);
        aj_expect(r->in, !expected || strcmp(expected, names->items[first + i]) == 0,
                  "an element does not have the name that its array gives it");
    }
    aj_text_free(&text);
    r->end = first + count;
}

static void get_array(array_reader *r) {
    const char *name = aj_get_string(r->in);
    size_t first = aj_get_u32(r->in);
    aj_expect(r->in, first >= r->end, "arrays overlap, or are out of order");
    aj_axis items[AJ_MAX_AXES];
    aj_axes axes = {items, aj_get_u8(r->in)};
    aj_expect(r->in, axes.count <= AJ_MAX_AXES, "an array has too many axes");
    aj_arena scratch = {0};
    for (size_t a = 0; a < axes.count && going(r); a++)
        items[a] = get_axis(r, &scratch);
    if (going(r) && aj_tape_add_array(r->tape, r->role, name, axes, first))
        (r->role == AJ_CONST_ARRAYS ? check_const : check_elements)(r, name, axes, first);
    aj_arena_free(&scratch);
}

void aj_get_arrays(aj_reader *in, aj_tape *tape) {
    for (size_t role = 0; role < AJ_ARRAY_ROLES; role++) {
        array_reader r = {.in = in, .tape = tape, .role = (aj_array_role)role};
        for (uint32_t left = aj_get_count(in, ARRAY_BYTES); left && going(&r); left--)
            get_array(&r);
    }
}
