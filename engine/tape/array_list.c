/* Listing a tape's arrays: those declared, and those that the names of single elements imply. The
 * latter are worked out when asked for, since any later input or output can change them. */
#include "engine/tape/tape.h"

struct aj_arrays {
    AJ_VECTOR(aj_array_info) list;
    aj_arena arena;
};

/* Of inputs, or of outputs. */
typedef struct lister {
    aj_arrays *arrays;
    const aj_array_table *declared;
    const aj_names *names;
    bool *is_declared; /* for each name: a declared array holds it */
    size_t *elements;  /* where the next array's go; no name is in two arrays */
    aj_text stem, key;
} lister;

static aj_array_info describe(const char *name, aj_axes axes) {
    return (aj_array_info){.name = name,
                           .axes = axes.items,
                           .axis_count = axes.count,
                           .has_labels = aj_axes_have_labels(axes),
                           .count = aj_axes_size(axes),
                           .const_index = AJ_NOT_FOUND};
}

/* The functions that give a bool give false without memory. */
static bool describe_plain(aj_arrays *arrays, const char *name, size_t length,
                           aj_array_info *info) {
    aj_axis *axis = aj_arena_copy(&arrays->arena, &(aj_axis){length, NULL}, 1, sizeof *axis);
    const char *copy = aj_arena_string(&arrays->arena, name);
    if (!axis || !copy)
        return false;
    *info = describe(copy, (aj_axes){axis, 1});
    return true;
}

/* Takes the elements that have just been written. */
static bool add(lister *l, aj_array_info info) {
    info.elements = l->elements;
    l->elements += info.count;
    return aj_push(&l->arrays->list, info);
}

static bool add_declared(lister *l, size_t index) {
    const aj_declared_array *array = &l->declared->items[index];
    aj_array_info info = describe(l->declared->names.items[index], array->axes);
    if (aj_names_find(l->names, info.name) != AJ_NOT_FOUND)
        return true;
    for (size_t i = 0; i < info.count; i++)
        l->elements[i] = array->first + i;
    return add(l, info);
}

/* Writes the numbers of "stem[0]", "stem[1]" and so on, up to a gap, and returns how many. */
static size_t collect_elements(lister *l, const char *stem) {
    for (size_t count = 0;; count++) {
        const char *name = aj_element_name(stem, (aj_axes){0}, count, &l->key);
        size_t number = aj_names_find(l->names, name);
        if (number == AJ_NOT_FOUND || l->is_declared[number])
            return count;
        l->elements[count] = number;
    }
}

/* Adds the array that starts with this element, if its name is "stem[0]" and the stem is free. */
static bool add_implied(lister *l, const char *element) {
    const char *subscript = strrchr(element, '[');
    if (!subscript || subscript == element || strcmp(subscript, "[0]") != 0)
        return true;
    l->stem.length = 0;
    aj_text_bytes(&l->stem, element, (size_t)(subscript - element));
    if (l->stem.failed)
        return false;
    const char *stem = l->stem.data;
    if (aj_names_find(l->names, stem) != AJ_NOT_FOUND ||
        aj_names_find(&l->declared->names, stem) != AJ_NOT_FOUND)
        return true;
    size_t count = collect_elements(l, stem);
    aj_array_info info;
    return !l->key.failed && describe_plain(l->arrays, stem, count, &info) && add(l, info);
}

static void mark_declared(lister *l) {
    for (size_t d = 0; d < l->declared->count; d++) {
        const aj_declared_array *array = &l->declared->items[d];
        memset(l->is_declared + array->first, true, aj_axes_size(array->axes));
    }
}

static bool add_in_order(lister *l) {
    size_t next = 0; /* of the declared arrays, where an empty one may follow the last name */
    for (size_t i = 0; i <= l->names->count; i++) {
        while (next < l->declared->count && l->declared->items[next].first == i)
            if (!add_declared(l, next++))
                return false;
        if (i < l->names->count && !l->is_declared[i] && !add_implied(l, l->names->items[i]))
            return false;
    }
    return true;
}

static bool list_named(aj_arrays *arrays, const aj_array_table *declared, const aj_names *names) {
    lister l = {.arrays = arrays,
                .declared = declared,
                .names = names,
                .is_declared = aj_arena_array(&arrays->arena, names->count, bool),
                .elements = aj_arena_array(&arrays->arena, names->count, size_t)};
    if (!l.is_declared || !l.elements)
        return false;
    mark_declared(&l);
    bool ok = add_in_order(&l);
    aj_text_free(&l.stem);
    aj_text_free(&l.key);
    return ok;
}

static bool list_consts(aj_arrays *arrays, const aj_tape *tape) {
    const aj_array_table *declared = &tape->arrays[AJ_CONST_ARRAYS];
    for (size_t i = 0, next = 0; i < tape->consts.count; i++) {
        const aj_const *setting = aj_tape_const(tape, i);
        if (!setting->is_array)
            continue;
        aj_array_info info;
        if (next < declared->count && declared->items[next].first == i)
            info = describe(setting->name, declared->items[next++].axes);
        else if (!describe_plain(arrays, setting->name, setting->count, &info))
            return false;
        info.const_index = i;
        if (!aj_push(&arrays->list, info))
            return false;
    }
    return true;
}

static bool list(aj_arrays *arrays, const aj_tape *tape, aj_array_role role) {
    if (role == AJ_CONST_ARRAYS)
        return list_consts(arrays, tape);
    return list_named(arrays, &tape->arrays[role], aj_tape_element_names(tape, role));
}

aj_arrays *aj_tape_arrays(const aj_tape *tape, aj_array_role role, aj_error *error) {
    if (!aj_tape_ok(tape, error))
        return NULL;
    if ((unsigned)role >= AJ_ARRAY_ROLES) {
        aj_error_set(error, AJ_INVALID, "there is no role %d for an array", (int)role);
        return NULL;
    }
    aj_arrays *arrays = calloc(1, sizeof *arrays);
    if (arrays && list(arrays, tape, role))
        return arrays;
    aj_arrays_free(arrays);
    aj_fail_memory(error);
    return NULL;
}

const aj_array_info *aj_arrays_at(const aj_arrays *arrays, size_t index) {
    return index < arrays->list.count ? &arrays->list.items[index] : NULL;
}

void aj_arrays_free(aj_arrays *arrays) {
    if (!arrays)
        return;
    free(arrays->list.items);
    aj_arena_free(&arrays->arena);
    free(arrays);
}
