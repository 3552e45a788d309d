/* Tables as their cells, row by row: the form in which ops, inputs and outputs have them. */
#ifndef AJ_SCRIPT_SHAPE_H
#define AJ_SCRIPT_SHAPE_H

#include "frontends/script/values/array.h"

#include <adjoin/ops.h>

typedef struct axis {
    size_t length;
    label_list *labels; /* borrowed, or NULL */
} axis;

typedef struct shape {
    size_t rank;  /* 0 for a single value */
    size_t cells; /* SIZE_MAX if there are more */
    axis axes[AJ_MAX_AXES];
} shape;

static inline axis axis_of(const array *a) { return (axis){a->count, a->count ? a->labels : NULL}; }

/* Whether both have labels, and the same ones in any order. */
bool aj_axes_agree(struct machine *m, axis a, axis b);
/* Refuses two axes whose elements cannot be paired: by label if both have them, else by position.
 * `what` is a plural, such as "the rows". */
bool aj_axes_need_pairing(struct machine *m, axis a, axis b, const char *what);
/* Where an array has the element that pairs with that one of an axis. */
size_t aj_axis_partner(axis along, size_t index, const array *a);

/* Both go by the first row at each depth. */
size_t aj_rank_of(const struct machine *m, const value *v);
void aj_shape_of(const struct machine *m, const value *v, shape *s);
void aj_shape_add_axis(shape *s, axis added);

typedef bool (*cell_visitor)(struct machine *m, const value *cell, void *context);
/* Visits each cell, missing ones too, in the order of the shape's labels. It refuses a row of
 * another shape. With no shape, rows may differ and keep their own order. */
bool aj_cells_visit(struct machine *m, const value *v, const shape *s, cell_visitor visit,
                    void *context);

/* Gives the next cell, with a hold on it. */
typedef value (*cell_source)(void *context);
/* On failure `*made` is UNSET. */
bool aj_cells_build(struct machine *m, const shape *s, cell_source next, void *context,
                    value *made);

/* The numbers of a value of that shape. `what` names them in a refusal. The caller releases the
 * operand, even on failure. */
bool aj_flatten(struct machine *m, const value *v, const shape *s, const char *what,
                aj_operand *flat);
void aj_flat_release(struct machine *m, aj_operand flat);
/* The way back. With no shape, an array has one axis and no labels. */
bool aj_unflatten(struct machine *m, aj_operand flat, const shape *s, value *made);

#endif
