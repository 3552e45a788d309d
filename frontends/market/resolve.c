/* Laying a market over a tape that is already recorded. */
#include "frontends/market/bindings.h"
#include "frontends/market/match.h"
#include "frontends/market/targets.h"

static bool is_same_axis(aj_axis recorded, aj_axis given) {
    bool is_same = recorded.length == given.length && (!recorded.labels || given.labels);
    for (size_t i = 0; is_same && recorded.labels && i < recorded.length; i++)
        is_same = strcmp(recorded.labels[i].text, given.labels[i].text) == 0;
    return is_same;
}

static bool has_same_shape(const aj_target *target, const aj_setting *setting) {
    bool is_same = target->axis_count == setting->axes.count;
    for (size_t a = 0; is_same && a < target->axis_count; a++)
        is_same = is_same_axis(target->axes[a], setting->axes.items[a]);
    return is_same;
}

static bool is_unchanged(const aj_tape *tape, const aj_target *target, const aj_setting *setting,
                         aj_error *error) {
    const aj_element *elements = setting->elements.items;
    size_t count = setting->elements.count, same = 0;
    while (same < count && same < target->count &&
           aj_datum_equal(elements[same].datum, aj_tape_const_datum(tape, target->index, same)))
        same++;
    if (same == count && has_same_shape(target, setting))
        return true;
    const aj_entry *cause = count ? elements[aj_smaller(same, count - 1)].from : NULL;
    return aj_fail_at(error, cause ? cause->file : NULL, cause ? cause->line : 0,
                      "the const '%s' cannot change on a saved tape; record the script again",
                      setting->name);
}

/* The payoff may have asked which cells are empty, so just the same ones must be. */
static bool check_emptiness(const aj_tape *tape, size_t input, aj_element element,
                            aj_error *error) {
    bool is_empty = element.datum.kind == AJ_MISSING_DATUM;
    if (is_empty == aj_tape_input_is_empty(tape, input))
        return true;
    if (is_empty)
        return aj_fail(error, AJ_INVALID,
                       "%s; a saved tape needs every element that it was recorded with",
                       element.datum.text);
    const aj_entry *cause = element.from;
    return aj_fail_at(error, cause->file, cause->line,
                      "'%s' " AJ_WAS_EMPTY "; record the script again",
                      aj_tape_input_name(tape, input));
}

/* Binds each element that the market gives or shifts. */
static bool bind(const aj_tape *tape, const aj_target *target, const aj_setting *setting,
                 aj_bindings *row, aj_error *error) {
    for (size_t i = 0; i < target->count; i++) {
        aj_element element = setting->elements.items[i];
        size_t input = aj_target_input(target, i);
        if (!check_emptiness(tape, input, element, error))
            return false;
        double value = aj_input_value_of(element.datum);
        if (!element.from && value == aj_tape_input_value(tape, input))
            continue;
        aj_binding bound = {aj_arena_string(&row->arena, aj_tape_input_name(tape, input)), value};
        if (!bound.name || !aj_push(&row->cells, bound))
            return aj_fail_memory(error);
    }
    return true;
}

static bool resolve_one(const aj_targets *targets, const aj_match *match, size_t number,
                        aj_bindings *row, aj_error *error) {
    const aj_target *target = &targets->list.items[number];
    aj_setting setting = {0};
    bool ok = (aj_targets_setting(targets, number, &setting) || aj_fail_memory(error)) &&
              aj_match_apply(match, number, &setting, error);
    if (ok && target->is_const)
        ok = is_unchanged(targets->tape, target, &setting, error);
    else if (ok)
        ok = aj_match_complete(match, &setting, error) &&
             bind(targets->tape, target, &setting, row, error);
    aj_setting_free(&setting);
    return ok;
}

static bool resolve_all(const aj_targets *targets, const aj_market *market, aj_bindings *row,
                        aj_error *error) {
    aj_match match;
    bool ok = aj_match_start(&match, market, &targets->names, error);
    for (size_t i = 0; ok && i < targets->list.count; i++)
        if (!targets->list.items[i].is_const || (market && match.firsts[i] != AJ_NOT_FOUND))
            ok = resolve_one(targets, &match, i, row, error);
    if (ok)
        aj_match_doubt(&match, &row->doubts);
    aj_match_free(&match);
    return ok && (!row->doubts.arena.failed || aj_fail_memory(error));
}

aj_bindings *aj_market_resolve(const aj_market *market, const aj_tape *tape, aj_error *error) {
    if (!aj_tape_ok(tape, error))
        return NULL;
    aj_targets targets = {0};
    aj_bindings *row = calloc(1, sizeof *row);
    bool has_memory = row && aj_reserve(&row->cells, 1) && aj_targets_find(&targets, tape);
    bool ok = has_memory ? resolve_all(&targets, market, row, error) : aj_fail_memory(error);
    aj_targets_free(&targets);
    if (!ok) {
        aj_bindings_free(row);
        return NULL;
    }
    row->rows = 1;
    row->columns = row->cells.count;
    return row;
}
