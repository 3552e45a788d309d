/* The machine's steps on arrays. */
#include "frontends/script/machine/machine.h"

value aj_machine_value(aj_operand operand) {
    return operand.is_array ? (value){.kind = ARRAY, .array = {operand.items, operand.count}}
                            : number_value(operand.value);
}

aj_operand aj_machine_operand(const value *viewed) {
    return viewed->kind == ARRAY ? aj_array(viewed->array.items, viewed->array.count)
                                 : aj_scalar(viewed->number);
}

value aj_machine_share(const value *shared) {
    if (shared->kind == ARRAY)
        aj_array_share(&shared->array);
    return *shared;
}

void aj_machine_release(machine *m, value *released) {
    if (released->kind == ARRAY)
        aj_array_release(m, &released->array);
    released->kind = UNSET;
}

bool aj_machine_flatten(machine *m, size_t count) {
    for (size_t depth = 0; depth < count; depth++)
        if (peek(m, depth)->kind == ARRAY && !aj_array_flatten(m, &peek(m, depth)->array))
            return false;
    return true;
}

static bool refuse_length(machine *m) {
    return aj_machine_refuse(m, "an array is past the limit of %d elements", AJ_MAX_SCRIPT_ARRAY);
}

bool aj_machine_reserve(machine *m, size_t count) {
    if (count > AJ_MAX_SCRIPT_ARRAY)
        return refuse_length(m);
    if (m->elements + count > AJ_MAX_SCRIPT_ELEMENTS)
        return aj_machine_refuse(m, "the script's arrays are past the limit of %d elements in all",
                                 AJ_MAX_SCRIPT_ELEMENTS);
    return aj_machine_spend(m, count);
}

aj_value *aj_machine_push_array(machine *m, size_t count) {
    value made = {.kind = ARRAY};
    bool ok = aj_array_make(m, count, &made.array) && aj_machine_yield(m, 0, made);
    return ok ? made.array.storage->items : NULL;
}

bool aj_machine_keep_top(machine *m, size_t taken) {
    return aj_machine_yield(m, taken, m->stack.items[--m->stack.count]);
}

static bool need_element(machine *m, size_t depth) {
    return peek(m, depth)->kind == NUMBER ||
           aj_machine_refuse(m, "arrays cannot be nested; keep a matrix in one array, row by row");
}

static bool need_array(machine *m, const value *given) {
    return given->kind == ARRAY || aj_machine_refuse(m, "this needs an array, not a number");
}

bool aj_machine_list(machine *m) {
    size_t taken = m->frame->at->n, count = 0;
    for (size_t depth = 0; depth < taken; depth++) {
        if (m->frame->at->opcode == I_LIST && !need_element(m, depth))
            return false;
        count += aj_machine_operand(peek(m, depth)).count;
    }
    aj_value *to = aj_machine_push_array(m, count);
    for (size_t depth = taken; to && depth > 0; depth--) {
        const value *part = peek(m, depth);
        if (part->kind == NUMBER)
            *to++ = part->number;
        for (size_t i = 0; part->kind == ARRAY && i < part->array.count; i++)
            *to++ = aj_array_get(&part->array, i);
    }
    return to && aj_machine_keep_top(m, taken);
}

static bool need_index(machine *m, size_t depth, const value *given, size_t *index) {
    double number;
    if (!need_array(m, given) || !aj_machine_need_whole(m, depth, "an index", &number))
        return false;
    size_t count = given->array.count;
    if (number < 0)
        return aj_machine_refuse(m, "the index %s is negative; the last element is a[len(a) - 1]",
                                 aj_shortest(number).text);
    if (number >= (double)count)
        return aj_machine_refuse(
            m, "the index %s is out of range: the array has %zu element%s, counted from 0",
            aj_shortest(number).text, count, count == 1 ? "" : "s");
    *index = (size_t)number;
    return true;
}

bool aj_machine_index(machine *m) {
    size_t index;
    return need_index(m, 0, peek(m, 1), &index) &&
           aj_machine_yield(m, 2, number_value(aj_array_get(&peek(m, 1)->array, index)));
}

/* Checks the instruction's variable, and the index `depth` below the top. */
static bool need_assignable_element(machine *m, size_t depth, size_t *index) {
    size_t number = m->frame->at->n;
    if (variable_at(m, number)->kind == UNSET)
        return aj_machine_refuse(m,
                                 m->frame->function->variables.items[number].outer
                                     ? "'%s' is a const, so its elements cannot be assigned"
                                     : "'%s' is used before it is set; make the array with fill",
                                 variable_name(m));
    return aj_machine_need_unambiguous(m) && need_index(m, depth, variable_at(m, number), index);
}

bool aj_machine_element(machine *m) {
    const array *elements = &variable_at(m, m->frame->at->n)->array;
    size_t index;
    return need_assignable_element(m, 0, &index) &&
           aj_machine_yield(m, 0, number_value(aj_array_get(elements, index)));
}

bool aj_machine_store_at(machine *m) {
    uint32_t number = m->frame->at->n;
    size_t index;
    if (!need_assignable_element(m, 1, &index) || !need_element(m, 0) ||
        !aj_machine_will_set(m, number) ||
        !aj_array_set(m, &variable_at(m, number)->array, index, peek(m, 0)->number))
        return false;
    aj_machine_drop(m, 2);
    return true;
}

/* Pushes an array as long as the value `depth` below the top says. */
static aj_value *push_counted(machine *m, size_t depth) {
    double count;
    if (!aj_machine_need_whole(m, depth, "an array's length", &count))
        return NULL;
    if (count < 0)
        aj_machine_set_error(m, "an array's length cannot be negative, as %g is", count);
    else if (count > AJ_MAX_SCRIPT_ARRAY)
        refuse_length(m);
    else
        return aj_machine_push_array(m, (size_t)count);
    return NULL;
}

bool aj_machine_fill(machine *m) {
    if ((double)aj_tape_draws(m->tape) != peek(m, 2)->number.number)
        return aj_machine_refuse(m, "a draw inside fill would be made once and repeated; use "
                                    "normals(n), or a loop");
    aj_value *items = need_element(m, 0) ? push_counted(m, 1) : NULL;
    for (size_t i = 0; items && i < peek(m, 0)->array.count; i++)
        items[i] = peek(m, 1)->number;
    return items && aj_machine_keep_top(m, 3);
}

bool aj_machine_normals(machine *m) {
    aj_value *items = push_counted(m, 0);
    locate(m);
    for (size_t i = 0; items && i < peek(m, 0)->array.count; i++)
        items[i] = aj_normal(m->tape);
    return items && aj_machine_keep_top(m, 1) && aj_machine_recorded(m);
}

bool aj_machine_len(machine *m) {
    return need_array(m, peek(m, 0)) &&
           aj_machine_yield(m, 1, number_value(aj_number((double)peek(m, 0)->array.count)));
}

bool aj_machine_sum(machine *m) {
    const array *terms = &peek(m, 0)->array;
    if (!need_array(m, peek(m, 0)) || !aj_machine_spend(m, terms->count))
        return false;
    aj_value total = terms->count ? aj_array_get(terms, 0) : aj_number(0);
    for (size_t i = 1; i < terms->count; i++)
        total = aj_machine_compute(m, I_ADD, total, aj_array_get(terms, i));
    return aj_machine_yield(m, 1, number_value(total)) && aj_machine_recorded(m);
}
