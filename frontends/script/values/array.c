#include "frontends/script/machine/machine.h"

#include <math.h>

enum { BITS = 4, WIDTH = 1 << BITS, COPY_STEPS = 4 };

/* ---- Cells ---- */

/* A value in 16 bytes. Whatever has a tape has the machine's. */
typedef struct cell {
    uint8_t kind;
    bool has_tape : 1, is_label : 1, is_negated : 1, is_flag : 1, is_continuous : 1;
    uint32_t node; /* or the input that a date moves with */
    union {
        double number;
        int32_t day;
        aj_tenor tenor;
        const char *text;
        array *array;
    };
} cell;

static cell pack_number(value_kind kind, aj_value x) {
    return (cell){kind, .has_tape = x.tape, .node = x.node, .number = x.number};
}

static cell pack(const value *v) {
    cell c = {UNSET};
    switch (v->kind) {
    case NUMBER:
        c = pack_number(NUMBER, v->number);
        c.is_label = v->is_label;
        return c;
    case CONDITION:
        c = pack_number(CONDITION, v->condition.margin);
        c.is_negated = v->condition.is_negated;
        c.is_flag = v->condition.is_flag;
        c.is_continuous = v->condition.is_continuous;
        return c;
    case DATE:
        return (cell){DATE, .has_tape = v->date.tape, .node = v->date.input, .day = v->date.day};
    case TENOR: return (cell){TENOR, .tenor = v->tenor};
    case TEXT:
    case MISSING: return (cell){v->kind, .text = v->text};
    case ARRAY: return (cell){ARRAY, .array = v->array};
    default: return c;
    }
}

static value unpack(const machine *m, const cell *c) {
    aj_tape *tape = c->has_tape ? m->tape : NULL;
    switch (c->kind) {
    case NUMBER: return (value){NUMBER, c->is_label, .number = {tape, c->number, c->node}};
    case CONDITION:
        return condition_value((aj_predicate){
            {tape, c->number, c->node}, c->is_negated, c->is_flag, c->is_continuous});
    case DATE: return date_value((aj_date){tape, c->day, c->node});
    case TENOR: return tenor_value(c->tenor);
    case TEXT:
    case MISSING: return (value){c->kind, .text = c->text};
    case ARRAY: return array_value(c->array);
    default: return (value){UNSET};
    }
}

/* ---- Reading ---- */

/* At height 0 it holds cells. What lies past the array's end is zeroed. */
typedef struct branch {
    atomic_size_t holders;
    union {
        struct branch *below[WIDTH];
        cell cells[WIDTH];
    };
} branch;

static size_t span_at(unsigned height) { return (size_t)WIDTH << BITS * height; }

static unsigned height_for(size_t count) {
    unsigned height = 0;
    while (count > span_at(height))
        height++;
    return height;
}

/* The way to an element, from a branch at that height. */
static size_t digit(size_t index, unsigned height) { return (index >> BITS * height) % WIDTH; }

static const branch *branch_above(const array *a, size_t index, unsigned height) {
    const branch *b = a->root;
    for (unsigned above = height_for(a->count); above > height; above--)
        b = b->below[digit(index, above)];
    return b;
}

value aj_array_get(const machine *m, const array *a, size_t index) {
    return unpack(m, &branch_above(a, index, 0)->cells[digit(index, 0)]);
}

bool aj_array_get_numbers(const machine *m, const array *a, aj_value *numbers) {
    for (size_t first = 0; first < a->count; first += WIDTH) {
        const cell *c = branch_above(a, first, 0)->cells;
        for (size_t i = first; i < aj_smaller(first + WIDTH, a->count); i++, c++) {
            if (c->kind != NUMBER)
                return false;
            numbers[i] = (aj_value){c->has_tape ? m->tape : NULL, c->number, c->node};
        }
    }
    return true;
}

size_t aj_array_find(const array *a, const value *label) {
    size_t index = a->labels ? aj_labels_find(a->labels, label) : AJ_NOT_FOUND;
    return index < a->count ? index : AJ_NOT_FOUND;
}

size_t aj_array_match(const array *a, const array *other, size_t index) {
    if (a->labels && other->labels)
        index = aj_labels_match(a->labels, other->labels, index);
    return index < a->count ? index : AJ_NOT_FOUND;
}

/* ---- Holding ---- */

static array *new_array(machine *m, const array *like) {
    array *a = malloc(sizeof *a);
    if (!a) {
        aj_fail_memory(&m->error);
        return NULL;
    }
    *a = (array){
        1, like->count, like->depth, like->is_padded, aj_labels_share(like->labels), like->root};
    if (a->root)
        a->root->holders++;
    return a;
}

bool aj_array_make(machine *m, size_t room, label_list *labels, value *made) {
    array *a = NULL;
    if (aj_machine_reserve(m, room))
        a = new_array(m, &(array){.depth = 1, .labels = labels});
    *made = a ? array_value(a) : (value){UNSET};
    return a;
}

void aj_array_share(array *a) { a->holders++; }

static void release_branch(machine *m, branch *b, unsigned height) {
    if (!b || --b->holders)
        return;
    for (size_t k = 0; k < WIDTH; k++)
        if (height)
            release_branch(m, b->below[k], height - 1);
        else if (b->cells[k].kind == ARRAY)
            aj_array_release(m, b->cells[k].array);
    if (m && !height)
        m->elements -= WIDTH;
    free(b);
}

void aj_array_release(machine *m, array *a) {
    if (--a->holders)
        return;
    release_branch(m, a->root, height_for(a->count));
    aj_labels_release(m, a->labels);
    free(a);
}

/* ---- Writing ---- */

static void copy_branch(const branch *from, unsigned height, branch *to) {
    memcpy(to->cells, from->cells, sizeof to->cells);
    for (size_t k = 0; k < WIDTH; k++)
        if (height && to->below[k])
            to->below[k]->holders++;
        else if (!height && to->cells[k].kind == ARRAY)
            aj_array_share(to->cells[k].array);
}

/* Sees that `*link` is a branch with no other holder. */
static bool own_branch(machine *m, branch **link, unsigned height) {
    branch *shared = *link;
    if (shared && shared->holders == 1)
        return true;
    size_t cells = height ? 0 : WIDTH;
    if (!aj_machine_hold(m, cells) || !aj_machine_spend(m, shared ? cells + COPY_STEPS : 0))
        return false;
    branch *own = calloc(1, sizeof *own);
    if (!own)
        return aj_fail_memory(&m->error);
    own->holders = 1;
    if (shared)
        copy_branch(shared, height, own);
    release_branch(m, shared, height);
    *link = own;
    return true;
}

static bool own_array(machine *m, array **a) {
    if ((*a)->holders == 1)
        return true;
    array *own = new_array(m, *a);
    if (!own)
        return false;
    aj_array_release(m, *a);
    *a = own;
    return true;
}

bool aj_array_note_padding(machine *m, array **a) {
    return own_array(m, a) && ((*a)->is_padded = true);
}

static bool nest(machine *m, array *a, const value *element) {
    if (element->kind == ARRAY && element->array->depth >= a->depth)
        a->depth = element->array->depth + 1;
    return a->depth <= AJ_MAX_AXES ||
           aj_machine_refuse(m, "arrays are nested past the limit of %d deep", AJ_MAX_AXES);
}

/* An element's cell, with no other holder; NULL on failure. */
static cell *own_cell(machine *m, array **a, size_t index) {
    if (!own_array(m, a))
        return NULL;
    branch **link = &(*a)->root;
    for (unsigned height = height_for((*a)->count); height; height--) {
        if (!own_branch(m, link, height))
            return NULL;
        link = &(*link)->below[digit(index, height)];
    }
    return own_branch(m, link, 0) ? &(*link)->cells[digit(index, 0)] : NULL;
}

bool aj_array_swap(machine *m, array **a, size_t index, value *element) {
    cell *c = own_cell(m, a, index), packed = pack(element);
    if (!c || !nest(m, *a, element))
        return false;
    *element = unpack(m, c);
    *c = packed;
    return true;
}

/* Adds a place at the end, and a new root if the tree is full. */
static bool lengthen(machine *m, array *a) {
    unsigned height = height_for(a->count + 1);
    if (a->count == AJ_MAX_SCRIPT_ARRAY)
        return aj_machine_refuse_length(m);
    if (height > height_for(a->count)) {
        branch *root = NULL;
        if (!own_branch(m, &root, height))
            return false;
        root->below[0] = a->root;
        a->root = root;
    }
    a->count++;
    return true;
}

bool aj_array_append(machine *m, array **a, value element) {
    bool ok = own_array(m, a) && lengthen(m, *a) && aj_array_swap(m, a, (*a)->count - 1, &element);
    aj_value_release(m, &element);
    return ok;
}

bool aj_array_put_numbers(machine *m, array **a, const aj_value *numbers, size_t count) {
    for (size_t first = 0; first < count; first += WIDTH) {
        cell *c = lengthen(m, *a) ? own_cell(m, a, first) : NULL;
        if (!c)
            return false;
        (*a)->count = aj_smaller(first + WIDTH, count);
        for (size_t i = first; i < (*a)->count; i++)
            *c++ = pack_number(NUMBER, numbers[i]);
    }
    return true;
}

bool aj_array_add(machine *m, array **a, const value *label, value element) {
    if (own_array(m, a) && aj_labels_extend(m, &(*a)->labels, (*a)->count, label))
        return aj_array_append(m, a, element);
    aj_value_release(m, &element);
    return false;
}

/* ---- Comparing ---- */

typedef struct search {
    machine *m;
    size_t index, end;
} search;

/* Moves the index on, through the elements under a branch of each array. True at a difference. */
static bool find_difference(search *s, const branch *a, const branch *b, unsigned height) {
    size_t end = aj_smaller((s->index | (span_at(height) - 1)) + 1, s->end);
    if (a == b)
        s->index = end;
    while (height && s->index < end) {
        size_t k = digit(s->index, height);
        if (find_difference(s, a->below[k], b->below[k], height - 1))
            return true;
    }
    for (; s->index < end; s->index++, s->m->steps++) {
        value of_a = unpack(s->m, &a->cells[digit(s->index, 0)]);
        value of_b = unpack(s->m, &b->cells[digit(s->index, 0)]);
        if (!aj_value_is_same(&of_a, &of_b))
            return true;
    }
    return false;
}

size_t aj_array_next_difference(machine *m, const array *a, const array *b, size_t from) {
    search s = {m, from, aj_smaller(a->count, b->count)};
    unsigned height = height_for(s.end);
    if (from < s.end)
        find_difference(&s, branch_above(a, 0, height), branch_above(b, 0, height), height);
    return aj_smaller(s.index, s.end);
}
