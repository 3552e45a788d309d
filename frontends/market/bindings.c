#include "frontends/market/bindings.h"

void aj_bindings_free(aj_bindings *bindings) {
    if (!bindings)
        return;
    free(bindings->cells.items);
    free(bindings->labels.items);
    aj_doubts_free(&bindings->doubts);
    aj_arena_free(&bindings->arena);
    free(bindings);
}

size_t aj_bindings_rows(const aj_bindings *bindings) { return bindings->rows; }
size_t aj_bindings_columns(const aj_bindings *bindings) { return bindings->columns; }

const aj_binding *aj_bindings_row(const aj_bindings *bindings, size_t row) {
    return row < bindings->rows ? bindings->cells.items + row * bindings->columns : NULL;
}

const char *aj_bindings_label(const aj_bindings *bindings, size_t row) {
    return row < bindings->labels.count ? bindings->labels.items[row] : NULL;
}

const aj_warning *aj_bindings_warning(const aj_bindings *bindings, size_t index) {
    return index < bindings->doubts.list.count ? &bindings->doubts.list.items[index].warning : NULL;
}

void aj_bindings_pass_warnings(const aj_bindings *bindings, aj_tape *tape) {
    aj_doubts_pass(&bindings->doubts, tape);
}
