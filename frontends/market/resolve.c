/* Laying a market over a tape that is already recorded. */
#include "frontends/market/bindings.h"
#include "frontends/market/match.h"

#include <adjoin/arrays.h>

/* One of the tape's consts, numbers or arrays. */
typedef struct target {
    const aj_const *constant;
    size_t first, count; /* of its inputs, in `inputs` */
    bool is_array;
} target;

typedef struct resolver {
    const aj_tape *tape;
    aj_names names;
    AJ_VECTOR(target) targets; /* one per name */
    AJ_VECTOR(size_t) inputs;
    bool *is_taken; /* for each input: an array holds it */
    aj_match match;
} resolver;

/* These four give false without memory. Of two targets with one name, the first is kept. */
static bool add_target(resolver *r, const char *name, target added) {
    size_t number = aj_names_add(&r->names, name);
    return number < r->targets.count || (number != AJ_NOT_FOUND && aj_push(&r->targets, added));
}

/* An entry's index is a position, so the elements of a labelled array stay targets of their own. */
static bool add_array(resolver *r, const aj_array_info *array) {
    if (array->has_labels || !array->count)
        return true;
    target added = {.first = r->inputs.count, .count = array->count, .is_array = true};
    for (size_t i = 0; i < array->count; i++) {
        r->is_taken[array->elements[i]] = true;
        if (!aj_push(&r->inputs, array->elements[i]))
            return false;
    }
    return add_target(r, array->name, added);
}

static bool add_number(resolver *r, size_t input) {
    target number = {.first = r->inputs.count, .count = 1};
    return add_target(r, aj_tape_input_name(r->tape, input), number) && aj_push(&r->inputs, input);
}

static bool find_targets(resolver *r) {
    size_t inputs = aj_tape_inputs(r->tape);
    r->is_taken = calloc(inputs + 1, sizeof *r->is_taken);
    aj_arrays *arrays = aj_tape_arrays(r->tape, AJ_INPUT_ARRAYS, NULL);
    bool ok = r->is_taken && arrays;
    for (size_t i = 0; ok && aj_arrays_at(arrays, i); i++)
        ok = add_array(r, aj_arrays_at(arrays, i));
    aj_arrays_free(arrays);
    for (size_t i = 0; ok && i < inputs; i++)
        ok = r->is_taken[i] || add_number(r, i);
    for (size_t i = 0; ok && i < aj_tape_consts(r->tape); i++) {
        const aj_const *constant = aj_tape_const(r->tape, i);
        ok = add_target(r, constant->name,
                        (target){constant, 0, constant->count, constant->is_array});
    }
    return ok;
}

static bool is_unchanged(const aj_const *constant, const aj_setting *setting, aj_error *error) {
    size_t count = setting->elements.count, same = 0;
    while (same < count && same < constant->count &&
           setting->elements.items[same].datum.number == constant->values[same])
        same++;
    if (same == count && count == constant->count)
        return true;
    const aj_entry *cause =
        count ? setting->elements.items[aj_smaller(same, count - 1)].from : NULL;
    return aj_fail_at(error, cause ? cause->file : NULL, cause ? cause->line : 0,
                      "the const '%s' cannot change on a saved tape; record the script again",
                      constant->name);
}

static bool bind(const resolver *r, const target *t, const aj_setting *setting, aj_bindings *row) {
    for (size_t i = 0; i < t->count; i++) {
        if (!setting->elements.items[i].from)
            continue;
        const char *name = aj_tape_input_name(r->tape, r->inputs.items[t->first + i]);
        aj_binding bound = {aj_arena_string(&row->arena, name),
                            setting->elements.items[i].datum.number};
        if (!bound.name || !aj_push(&row->cells, bound))
            return false;
    }
    return true;
}

static bool resolve_one(const resolver *r, size_t number, aj_bindings *row, aj_error *error) {
    const target *t = &r->targets.items[number];
    aj_setting setting = {
        .name = r->names.items[number], .is_const = t->constant, .has_shape = true};
    bool ok = !t->is_array || aj_push(&setting.axes, (aj_axis){.length = t->count}) ||
              aj_fail_memory(error);
    for (size_t i = 0; ok && i < t->count; i++) {
        double value = t->constant ? t->constant->values[i]
                                   : aj_tape_input_value(r->tape, r->inputs.items[t->first + i]);
        ok = aj_push(&setting.elements, (aj_element){.datum.number = value}) ||
             aj_fail_memory(error);
    }
    ok = ok && aj_match_apply(&r->match, number, &setting, error);
    if (ok && t->constant)
        ok = is_unchanged(t->constant, &setting, error);
    else if (ok)
        ok = aj_match_complete(&r->match, &setting, error) &&
             (bind(r, t, &setting, row) || aj_fail_memory(error));
    aj_setting_free(&setting);
    return ok;
}

aj_bindings *aj_market_resolve(const aj_market *market, const aj_tape *tape, aj_error *error) {
    if (!aj_tape_ok(tape, error))
        return NULL;
    resolver r = {.tape = tape};
    aj_bindings *row = calloc(1, sizeof *row);
    bool allocated = row && aj_reserve(&row->cells, 1) && find_targets(&r);
    bool ok =
        (allocated || aj_fail_memory(error)) && aj_match_start(&r.match, market, &r.names, error);
    for (size_t i = 0; ok && i < r.targets.count; i++)
        ok = resolve_one(&r, i, row, error);
    if (ok)
        aj_match_doubt(&r.match, &row->doubts);
    ok = ok && (!row->doubts.arena.failed || aj_fail_memory(error));
    aj_match_free(&r.match);
    aj_names_free(&r.names);
    free(r.targets.items);
    free(r.inputs.items);
    free(r.is_taken);
    if (!ok) {
        aj_bindings_free(row);
        return NULL;
    }
    row->rows = 1;
    row->columns = row->cells.count;
    return row;
}
