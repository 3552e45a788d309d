/* The machine's steps on correlations, which keep the names of the assets. */
#include "frontends/script/machine/machine.h"

#include <math.h>

/* What may stand between two names in the label of their pair. */
static const char *const SEPARATORS[] = {"_", "/", "-", " ", ":", ""};

typedef struct source_of_pairs {
    value given;
    const array *names; /* or NULL */
    size_t count;       /* of assets */
} source_of_pairs;

static bool need_label_in(machine *m, const value *table, const value *label, value *element) {
    size_t index = table->kind == ARRAY ? aj_array_find(table->array, label) : AJ_NOT_FOUND;
    if (index == AJ_NOT_FOUND)
        return aj_machine_refuse(m, "the correlations have no row or column labelled '%s'",
                                 aj_value_spell(label).text);
    *element = aj_array_get(m, table->array, index);
    return true;
}

static size_t find_pair(const array *pairs, const value *a, const value *b) {
    size_t index = AJ_NOT_FOUND;
    for (size_t s = 0; index == AJ_NOT_FOUND && s < AJ_COUNT(SEPARATORS); s++) {
        char label[2 * sizeof(phrase)];
        aj_format(label, sizeof label, "%s%s%s", aj_value_spell(a).text, SEPARATORS[s],
                  aj_value_spell(b).text);
        value text = text_value(label);
        index = aj_array_find(pairs, &text);
    }
    return index;
}

static bool pair_by_label(machine *m, const array *pairs, const value *a, const value *b,
                          value *found) {
    size_t index = find_pair(pairs, a, b), mirrored = find_pair(pairs, b, a);
    if ((index == AJ_NOT_FOUND) == (mirrored == AJ_NOT_FOUND))
        return aj_machine_refuse(m, "the correlations need one element labelled %s_%s or %s_%s",
                                 aj_value_spell(a).text, aj_value_spell(b).text,
                                 aj_value_spell(b).text, aj_value_spell(a).text);
    *found = aj_array_get(m, pairs, aj_smaller(index, mirrored));
    return aj_machine_spend(m, 100);
}

static bool entry_of_table(machine *m, const source_of_pairs *s, size_t i, size_t j, value *found) {
    value row = aj_array_get(m, s->given.array, aj_smaller(i, s->given.array->count - 1));
    if (!s->names || !s->given.array->labels) {
        if (s->given.array->count != s->count || row.kind != ARRAY || row.array->count != s->count)
            return aj_machine_refuse(m, "the correlations need %zu rows of %zu", s->count,
                                     s->count);
        *found = aj_array_get(m, row.array, j);
        return true;
    }
    const value *names = s->names->labels->values.items;
    return need_label_in(m, &s->given, &names[i], &row) && need_label_in(m, &row, &names[j], found);
}

/* A table may leave one triangle empty. */
static bool entry(machine *m, const source_of_pairs *s, size_t i, size_t j, value *found) {
    size_t rank = aj_rank_of(m, &s->given);
    if (rank > 1)
        return entry_of_table(m, s, i, j, found) &&
               (found->kind != MISSING || entry_of_table(m, s, j, i, found));
    size_t row = aj_smaller(i, j), column = aj_larger(i, j);
    *found = i == j ? number_value(aj_number(1)) : s->given;
    if (i == j || !rank)
        return true;
    if (s->names && s->given.array->labels) {
        const value *names = s->names->labels->values.items;
        return pair_by_label(m, s->given.array, &names[row], &names[column], found);
    }
    *found = aj_array_get(m, s->given.array, row * (2 * s->count - row - 1) / 2 + column - row - 1);
    return true;
}

/* The names, as the labels of an array on top of the stack. */
static bool push_names(machine *m, const array *given) {
    value names;
    bool ok = aj_array_make(m, given->count, NULL, &names) && aj_machine_yield(m, 0, names);
    for (size_t i = 0; ok && i < given->count; i++) {
        value name = aj_array_get(m, given, i);
        ok = aj_machine_add_label(m, &name, &(value){.kind = NUMBER});
    }
    return ok;
}

static bool count_assets(machine *m, source_of_pairs *s) {
    size_t rank = aj_rank_of(m, &s->given), pairs = rank ? s->given.array->count : 0;
    if (s->names && (rank != 1 || s->given.array->labels))
        return true;
    if (rank != 1)
        return aj_machine_refuse(m, "correlation_matrix takes an array of pairs, or the names of "
                                    "the assets too");
    if (!s->names)
        s->count = (size_t)(1 + sqrt(1 + 8 * (double)pairs)) / 2;
    return pairs == s->count * (s->count - 1) / 2 ||
           aj_machine_refuse(m, "%zu assets have %zu pairs, and %zu have %zu, but there are %zu",
                             s->count, s->count * (s->count - 1) / 2, s->count + 1,
                             s->count * (s->count + 1) / 2, pairs);
}

static bool push_row(machine *m, const source_of_pairs *s, size_t i) {
    value row, found;
    bool ok = aj_array_make(m, s->count, s->names ? s->names->labels : NULL, &row) &&
              aj_machine_yield(m, 0, row);
    for (size_t j = 0; ok && j < s->count; j++)
        ok = entry(m, s, i, j, &found) &&
             aj_machine_need_kind(m, &found, NUMBER, "a correlation") &&
             aj_array_append(m, &peek(m, 0)->array, found);
    return ok;
}

/* Labels such as A_B say which row they are in, and the first row has all but one of the assets. */
static void doubt_order(machine *m, const source_of_pairs *s) {
    const label_list *labels = s->names ? NULL : s->given.array->labels;
    if (!labels || s->count <= 2)
        return;
    const char *first = labels->keys.items[0];
    size_t length = strcspn(first, "_/") + 1;
    for (size_t i = 1; length <= strlen(first) && i + 1 < s->count; i++)
        if (strncmp(labels->keys.items[i], first, length) != 0)
            aj_machine_doubt(m, "the pairs are taken in order, and their labels do not read as an "
                                "upper triangle; give the assets' names too, to match by label");
}

bool aj_machine_correlation_matrix(machine *m) {
    size_t first = m->stack.count - m->frame->at->n;
    source_of_pairs s = {.given = *argument_at(m, 0)};
    if (m->frame->at->n == 2) {
        if (!aj_machine_need_kind(m, peek(m, 0), ARRAY, "the names of the assets") ||
            !push_names(m, peek(m, 0)->array))
            return false;
        s.names = peek(m, 0)->array;
        s.count = s.names->count;
    }
    value matrix;
    bool ok = count_assets(m, &s) &&
              ((uint64_t)s.count * s.count <= AJ_MAX_SCRIPT_ARRAY || aj_machine_refuse_length(m)) &&
              aj_array_make(m, s.count, s.names ? s.names->labels : NULL, &matrix) &&
              aj_machine_yield(m, 0, matrix);
    if (ok)
        doubt_order(m, &s);
    for (size_t i = 0; ok && i < s.count; i++) {
        ok = push_row(m, &s, i);
        value row = ok ? aj_machine_pop(m) : (value){UNSET};
        ok = ok && aj_array_append(m, &peek(m, 0)->array, row);
    }
    return ok && aj_machine_keep_top(m, m->stack.count - first - 1);
}

/* The standard op, whose result takes the labels of the matrix or else of the draws. */
bool aj_machine_correlate(machine *m) {
    shape matrix, draws, result = {.cells = 1};
    aj_shape_of(m, peek(m, 1), &matrix);
    aj_shape_of(m, peek(m, 0), &draws);
    axis names = matrix.rank == 2 ? matrix.axes[0] : (axis){0};
    if (names.labels && !aj_axes_need_pairing(m, names, matrix.axes[1], "its rows and columns"))
        return false;
    if (names.labels && draws.rank == 1 &&
        !aj_axes_need_pairing(m, names, draws.axes[0], "the matrix and the draws"))
        return false;
    if (!names.labels && draws.rank == 1)
        names = draws.axes[0];
    aj_shape_add_axis(&result, names);
    return aj_machine_apply(m, aj_ops_find(NULL, "correlate", NULL), 2,
                            names.labels ? &result : NULL);
}
