#include "frontends/script/machine/machine.h"

#include <math.h>

enum { BITS = 4, WIDTH = 1 << BITS, PATCH_STEPS = 4 };

/* At height 0 it holds elements. A NULL patch at any height stands for the array's own items. */
typedef struct patch {
    size_t holders;
    union {
        struct patch *below[WIDTH];
        aj_value items[WIDTH];
    };
} patch;

static unsigned height_of(const array *a) {
    unsigned height = 0;
    while (a->count > (size_t)WIDTH << BITS * height)
        height++;
    return height;
}

/* The way to an element, from a patch at that height. */
static size_t digit(size_t index, unsigned height) { return (index >> BITS * height) % WIDTH; }

static const patch *below(const patch *p, unsigned height, size_t index) {
    return p ? p->below[digit(index, height)] : NULL;
}

/* The patch that holds an element, or NULL. */
static const patch *patch_of(const array *a, size_t index) {
    const patch *p = a->patches;
    for (unsigned height = p ? height_of(a) : 0; height; height--)
        p = below(p, height, index);
    return p;
}

static aj_value element_in(const array *a, const patch *p, size_t index) {
    return p ? p->items[digit(index, 0)] : a->items[index];
}

aj_value aj_array_get(const array *a, size_t index) {
    return element_in(a, patch_of(a, index), index);
}

/* ---- Holding ---- */

bool aj_array_make(machine *m, size_t count, array *made) {
    if (!aj_machine_reserve(m, count))
        return false;
    storage *held = malloc(sizeof *held + count * sizeof *held->items);
    if (!held)
        return aj_fail_memory(&m->error);
    held->holders = 1;
    m->elements += count;
    *made = (array){held->items, count, held, NULL};
    return true;
}

void aj_array_share(const array *a) {
    if (a->storage)
        a->storage->holders++;
    if (a->patches)
        a->patches->holders++;
}

static void release_patch(machine *m, patch *p, unsigned height) {
    if (--p->holders)
        return;
    for (size_t k = 0; height && k < WIDTH; k++)
        if (p->below[k])
            release_patch(m, p->below[k], height - 1);
    m->elements -= height ? 0 : WIDTH;
    free(p);
}

void aj_array_release(machine *m, const array *a) {
    if (a->patches)
        release_patch(m, a->patches, height_of(a));
    if (a->storage && --a->storage->holders == 0) {
        m->elements -= a->count;
        free(a->storage);
    }
}

bool aj_array_flatten(machine *m, array *a) {
    array flat;
    if (!a->patches)
        return true;
    if (!aj_array_make(m, a->count, &flat))
        return false;
    for (size_t i = 0; i < a->count; i++)
        flat.storage->items[i] = aj_array_get(a, i);
    aj_array_release(m, a);
    *a = flat;
    return true;
}

/* ---- Writing ---- */

static void copy_branch(const patch *from, patch *to) {
    for (size_t k = 0; k < WIDTH; k++) {
        to->below[k] = from ? from->below[k] : NULL;
        if (to->below[k])
            to->below[k]->holders++;
    }
}

static void copy_elements(const array *a, const patch *from, size_t index, patch *to) {
    size_t first = index - digit(index, 0), count = aj_smaller(a->count - first, WIDTH);
    memcpy(to->items, from ? from->items : a->items + first, count * sizeof *to->items);
}

/* Sees that `*link`, on the way to an element, is a patch with no other holder. */
static bool own_patch(machine *m, const array *a, patch **link, unsigned height, size_t index) {
    patch *shared = *link;
    if (shared && shared->holders == 1)
        return true;
    size_t elements = height ? 0 : WIDTH;
    if (!aj_machine_reserve(m, elements) || !aj_machine_spend(m, PATCH_STEPS))
        return false;
    patch *own = malloc(sizeof *own);
    if (!own)
        return aj_fail_memory(&m->error);
    own->holders = 1;
    m->elements += elements;
    if (height)
        copy_branch(shared, own);
    else
        copy_elements(a, shared, index, own);
    if (shared)
        shared->holders--;
    *link = own;
    return true;
}

bool aj_array_set(machine *m, array *a, size_t index, aj_value element) {
    if (a->storage && a->storage->holders == 1 && !patch_of(a, index)) {
        a->storage->items[index] = element;
        return true;
    }
    patch **link = &a->patches;
    for (unsigned height = height_of(a); height; height--) {
        if (!own_patch(m, a, link, height, index))
            return false;
        link = &(*link)->below[digit(index, height)];
    }
    if (!own_patch(m, a, link, 0, index))
        return false;
    (*link)->items[digit(index, 0)] = element;
    return true;
}

/* ---- Comparing ---- */

bool aj_is_same_value(aj_value a, aj_value b) {
    if (a.tape || b.tape)
        return a.tape == b.tape && a.node == b.node;
    return a.number == b.number && !signbit(a.number) == !signbit(b.number);
}

typedef struct search {
    const array *a, *b;
    size_t index, steps;
} search;

/* Moves the index on, through the elements under a patch of each array. True at a difference. */
static bool find_difference(search *s, const patch *of_a, const patch *of_b, unsigned height) {
    size_t span = (size_t)WIDTH << BITS * height;
    size_t end = aj_smaller((s->index | (span - 1)) + 1, s->a->count);
    if (of_a == of_b && s->a->items == s->b->items)
        s->index = end;
    while (height && s->index < end)
        if (find_difference(s, below(of_a, height, s->index), below(of_b, height, s->index),
                            height - 1))
            return true;
    for (; s->index < end; s->index++, s->steps++)
        if (!aj_is_same_value(element_in(s->a, of_a, s->index), element_in(s->b, of_b, s->index)))
            return true;
    return false;
}

size_t aj_array_next_difference(machine *m, const array *a, const array *b, size_t from) {
    search s = {a, b, from, 0};
    find_difference(&s, a->patches, b->patches, height_of(a));
    m->steps += s.steps;
    return s.index;
}
