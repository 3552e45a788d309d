#include "frontends/market/columns.h"

#include "base/level.h"
#include "frontends/market/match.h"
#include "frontends/market/shift.h"

/* A target's labels, indexed once a heading needs them. */
typedef struct aj_indexed_target {
    aj_setting setting;
    aj_locator locator;
} shape;

typedef struct aj_slot {
    aj_datum base, value; /* in the base run, and in the row being read */
    const char *name;     /* in the rows' arena */
    bool is_bound, has_level;
} slot;

typedef struct aj_column {
    const char *heading, *name; /* with any operation, and without */
    char operation;
    const aj_target *target;
    aj_block block;
    const char *cell; /* in the row being read */
    aj_datum value;
    bool is_doubted;
} column;

static bool take_base(aj_columns *c, aj_error *error) {
    const aj_tape *tape = c->source.tape;
    for (size_t i = 0; i < aj_tape_inputs(tape); i++)
        c->slots[i].base = aj_input_datum(tape, i, aj_tape_input_value(tape, i));
    for (size_t i = 0; i < c->source.base_count; i++) {
        aj_binding given = c->source.base[i];
        size_t input = aj_tape_find_input(tape, given.name);
        if (input == AJ_NOT_FOUND)
            return aj_fail(error, AJ_INVALID, "there is no input named '%s'",
                           given.name ? given.name : "");
        c->slots[input].base = aj_input_datum(tape, input, given.value);
    }
    return true;
}

bool aj_columns_start(aj_columns *c, aj_columns_source source, aj_error *error) {
    c->source = source;
    if (!aj_targets_find(&c->targets, source.tape))
        return aj_fail_memory(error);
    for (size_t i = 0; i < c->targets.names.count; i++)
        aj_finder_add(&c->finder, c->targets.names.items[i], i);
    c->shapes = aj_arena_array(&c->arena, c->targets.list.count, shape);
    c->slots = aj_arena_array(&c->arena, aj_tape_inputs(source.tape), slot);
    return aj_columns_lack_memory(c) ? aj_fail_memory(error) : take_base(c, error);
}

bool aj_columns_lack_memory(const aj_columns *c) { return c->arena.failed || c->finder.key.failed; }

void aj_columns_free(aj_columns *c) {
    for (size_t i = 0; c->shapes && i < c->targets.list.count; i++) {
        aj_locator_free(&c->shapes[i].locator);
        aj_setting_free(&c->shapes[i].setting);
    }
    aj_targets_free(&c->targets);
    aj_finder_free(&c->finder);
    aj_names_free(&c->shifts);
    free(c->list.items);
    free(c->bound.items);
    aj_arena_free(&c->arena);
}

/* ---- Headings ---- */

typedef struct heading {
    aj_entry entry;
    size_t target, taken; /* the target's number or AJ_NOT_FOUND, and the subscripts in its name */
} heading;

/* As in "spot*" or "spot *=", unless a name ends that way. */
static heading read_heading(aj_columns *c, const char *text, aj_arena *arena) {
    heading h = {.entry = {.file = c->source.file, .dates.stated = c->source.options->date_order},
                 .target = AJ_NOT_FOUND};
    char *name = aj_arena_string(arena, text);
    if (!name)
        return h;
    if (aj_finder_find(&c->finder, name) == AJ_NOT_FOUND) {
        size_t length = strlen(name);
        if (length > 2 && name[length - 1] == '=' && strchr("*/+-", name[length - 2]))
            name[length - 1] = '\0';
        h.entry.operation = aj_cut_operation(name);
    }
    h.entry.name = aj_name_read(aj_trim(name), arena);
    if (!arena->failed)
        h.target = aj_finder_find_start(&c->finder, &h.entry.name, &h.taken);
    return h;
}

bool aj_columns_know(aj_columns *c, const char *text) {
    aj_arena scratch = {0};
    heading h = read_heading(c, text, &scratch);
    const aj_target *target = h.target == AJ_NOT_FOUND ? NULL : &c->targets.list.items[h.target];
    bool is_whole_array =
        target && target->axis_count && h.taken == h.entry.name.count && !h.entry.operation;
    c->arena.failed |= scratch.failed;
    aj_arena_free(&scratch);
    return target && !target->is_const && !is_whole_array;
}

static bool locate(aj_columns *c, const heading *h, aj_block *block, aj_error *error) {
    shape *s = &c->shapes[h->target];
    s->locator.setting = &s->setting;
    s->locator.market = c->source.options;
    aj_portion part = aj_portion_after(&h->entry, h->taken);
    bool has_memory =
        (s->setting.has_shape || aj_targets_setting(&c->targets, h->target, &s->setting)) &&
        aj_locator_ready(&s->locator);
    bool ok = has_memory &&
              aj_locate_part(&s->locator, &part, c->source.options->ignore_unknown, block, error);
    return has_memory && aj_locator_ready(&s->locator) ? ok : aj_fail_memory(error);
}

static slot *slot_of(const aj_columns *c, const column *col, size_t offset) {
    return &c->slots[aj_target_input(col->target, col->block.first + offset)];
}

/* Marks what the column changes, and gives NULL or what is wrong with its heading. */
static const char *claim(aj_columns *c, const column *col) {
    static const char repeated[] = "is a duplicate: it heads a column twice";
    if (col->operation) {
        aj_sentence key;
        size_t count = c->shifts.count;
        aj_say(&key, "%td %zu %zu %c", col->target - c->targets.list.items, col->block.first,
               col->block.count, col->operation);
        size_t number = aj_names_add(&c->shifts, key.text);
        c->arena.failed |= number == AJ_NOT_FOUND;
        c->shifted += col->block.count;
        return number < count ? repeated : NULL;
    }
    if (col->block.axis_count)
        return "is an array; give each element a column, headed like 'name[0]' or 'name[SPX]', or "
               "shift them all under 'name*' or 'name+'";
    if (slot_of(c, col, 0)->base.kind == AJ_MISSING_DATUM)
        return AJ_WAS_EMPTY;
    bool is_repeated = slot_of(c, col, 0)->has_level;
    slot_of(c, col, 0)->has_level = true;
    return is_repeated ? repeated : NULL;
}

static bool keep(aj_columns *c, const column *col) {
    for (size_t i = 0; i < col->block.count; i++) {
        slot *s = slot_of(c, col, i);
        if (!s->is_bound && !aj_push(&c->bound, (size_t)(s - c->slots)))
            return false;
        s->is_bound = true;
    }
    return aj_push(&c->list, *col);
}

bool aj_columns_add(aj_columns *c, const char *text, int line, bool may_be_other, bool *is_added,
                    aj_error *error) {
    heading h = read_heading(c, text, &c->arena);
    h.entry.line = line;
    if (aj_columns_lack_memory(c))
        return aj_fail_memory(error);
    if (h.target == AJ_NOT_FOUND)
        return may_be_other || c->source.options->ignore_unknown ||
               aj_refuse_unknown(&c->finder, c->source.options, &h.entry, error);
    column col = {text, h.entry.name.text, h.entry.operation,
                  .target = &c->targets.list.items[h.target]};
    if (!locate(c, &h, &col.block, error))
        return false;
    if (col.block.first == AJ_NOT_FOUND)
        return true;
    h.entry.fault =
        col.target->is_const
            ? "is a const, which shapes the tape; only an input can change in a scenario"
            : claim(c, &col);
    if (h.entry.fault)
        return aj_refuse_fault(&h.entry, error);
    *is_added = true;
    return aj_columns_within_limit(c, 1, error) && (keep(c, &col) || aj_fail_memory(error));
}

bool aj_columns_within_limit(const aj_columns *c, size_t rows, aj_error *error) {
    return c->shifted <= AJ_MAX_TABLE_CELLS / rows ||
           aj_fail(error, AJ_INVALID,
                   "%s shifts more values, over all its rows, than the limit of %d", c->source.file,
                   AJ_MAX_TABLE_CELLS);
}

/* ---- A row ---- */

void aj_columns_fill(aj_columns *c, size_t number, const char *cell, aj_datum value) {
    c->list.items[number].cell = cell;
    c->list.items[number].value = value;
}

static bool refuse_cell(const aj_columns *c, const column *col, int line, const char *fault,
                        aj_error *error) {
    return aj_fail_at(error, c->source.file, line, "'%s' has the value '%s', which %s",
                      aj_excerpt_of(col->heading).text, aj_excerpt_of(col->cell).text, fault);
}

static bool set_level(const aj_columns *c, const column *col, int line, aj_error *error) {
    slot *s = slot_of(c, col, 0);
    aj_sentence fault;
    if (col->value.kind != s->base.kind)
        return refuse_cell(c, col, line,
                           s->base.kind == AJ_DATE_DATUM ? "is not a date" : "is not a number",
                           error);
    if (*col->cell == '+' && strchr(col->cell, '%'))
        return refuse_cell(c, col, line,
                           aj_say(&fault,
                                  "looks like a shift; head a column of amounts to add "
                                  "'%.200s+', and one of factors '%.200s*'",
                                  col->name, col->name),
                           error);
    s->value = col->value;
    return true;
}

static bool shift(const aj_columns *c, const column *col, int line, aj_error *error) {
    const char *fault = aj_fault_of_shift(col->operation, col->cell, col->value);
    if (fault)
        return refuse_cell(c, col, line, fault, error);
    for (size_t i = 0; i < col->block.count; i++) {
        slot *s = slot_of(c, col, i);
        fault = aj_shift_datum(&s->value, col->operation, col->value);
        if (fault)
            return aj_fail_at(error, c->source.file, line, "cannot shift '%s', which %s",
                              aj_excerpt_of(s->name).text, fault);
    }
    return true;
}

/* Once for a column. The advice for an assignment ends in "; ...", and a file needs its own. */
static void doubt(const aj_columns *c, column *col, int line, aj_doubts *doubts) {
    if (col->is_doubted || !col->block.count || col->value.kind != AJ_NUMBER_DATUM)
        return;
    aj_datum base = slot_of(c, col, 0)->base;
    aj_level_doubt level = {.operation = '*'};
    aj_sentence percentage, cause;
    const char *said = level.cause;
    if (col->operation)
        said = aj_doubt_percentage(&percentage, col->name, col->operation, col->cell, col->value,
                                   base);
    else
        level = aj_doubt_level(col->name, col->cell, col->value.number, base.number);
    const char *advice = strrchr(said, ';');
    if (!advice)
        return;
    col->is_doubted = true;
    aj_doubt_shift(doubts, c->source.file, line,
                   aj_say(&cause, "%.*s; a column headed '%.200s%c' holds %s", (int)(advice - said),
                          said, col->name, level.operation,
                          level.operation == '*' ? "factors, such as 0.9" : "amounts to add"));
}

static bool start_row(aj_columns *c, aj_bindings *rows) {
    for (size_t i = 0; i < c->bound.count; i++) {
        slot *s = &c->slots[c->bound.items[i]];
        s->value = s->base;
        if (!s->name)
            s->name = aj_arena_string(&rows->arena,
                                      aj_tape_input_name(c->source.tape, c->bound.items[i]));
    }
    return !rows->arena.failed && aj_reserve(&rows->cells, rows->cells.count + c->bound.count);
}

bool aj_columns_bind(aj_columns *c, int line, aj_bindings *rows, aj_error *error) {
    if (!start_row(c, rows))
        return aj_fail_memory(error);
    column *first = c->list.items, *end = first + c->list.count;
    for (const column *col = first; col < end; col++)
        if (!col->operation && !set_level(c, col, line, error))
            return false;
    for (column *col = first; col < end; col++) {
        if (col->operation && !shift(c, col, line, error))
            return false;
        doubt(c, col, line, &rows->doubts);
    }
    for (size_t i = 0; i < c->bound.count; i++) {
        const slot *s = &c->slots[c->bound.items[i]];
        rows->cells.items[rows->cells.count++] = (aj_binding){s->name, aj_input_value_of(s->value)};
    }
    rows->columns = c->bound.count;
    rows->rows++;
    return true;
}
