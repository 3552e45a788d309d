/* Linear interpolation, in two forms with the same values and derivatives.
 *
 * A sum of hat functions works for any points, but a path pays for every knot whose weight is not
 * known while recording. A look-up finds the cell that holds x (engine/tape/lookup.h), and reads
 * the line's level and slope there from rows that the host computes once. A knot is a cell of its
 * own, whose slope is the mean of its neighbours', as the ties of the hat functions make it. */
#ifndef AJ_OPS_INTERPOLATION_H
#define AJ_OPS_INTERPOLATION_H

#include "engine/tape/lookup.h"
#include "ops/memo.h"

/* With fewer knots than this, the hat functions are faster. */
enum { AJ_FEWEST_LOOKED_UP = 6 };

static inline size_t aj_cell_count(size_t knots) { return 2 * knots + 1; }
static inline bool aj_cell_is_knot(size_t cell) { return cell % 2; }
/* The knot that a cell is, or lies just above. Cell 0 has the first. */
static inline size_t aj_knot_of_cell(size_t cell) { return cell ? (cell - 1) / 2 : 0; }

bool aj_all_known(const aj_operand *array);
/* Whether the array's elements can be the entries of a row. */
bool aj_all_can_enter_row(const aj_operand *array);
/* Whether an array is fit and long enough to be the knots of a look-up. */
bool aj_can_search(const aj_operand *knots);
/* Whether x is placed among such knots by a search, as it is unless all are known. */
bool aj_is_looked_up(aj_value x, const aj_operand *xs);

void aj_need_increasing(aj_call *call, const aj_operand *xs, const char *message);
/* Two times that only rounding parts are one time given twice. */
void aj_need_increasing_times(aj_call *call, const aj_operand *times, const char *message);

/* The weight of each knot at x, until the macro ends; NULL if the call failed. */
aj_value *aj_hat_weights(aj_call *call, aj_value x, const aj_operand *xs);

aj_value aj_hold_between_knots(aj_value x, const aj_operand *xs);

/* Where x lies, once it is held between the first knot and the last. */
typedef struct aj_location {
    aj_value cell;
    aj_value offset; /* from the cell's knot */
} aj_location;

aj_location aj_locate(aj_call *call, aj_value x, const aj_operand *xs);

/* The time, or the knot if only rounding parts them, so that it has that knot's slopes. A time that
 * depends on a draw meets a knot only by chance, and is left alone. */
aj_value aj_onto_knot(aj_call *call, aj_value time, const aj_operand *knots);

/* Fills the level and the slope of each cell, for the ys that lie `stride` apart. Both go `stride`
 * apart too. */
void aj_line_by_cell(const aj_operand *xs, const aj_value *ys, size_t stride, aj_value *levels,
                     aj_value *slopes);
/* level + offset * slope, from those rows. */
aj_value aj_read_line(aj_value levels, aj_value slopes, aj_location at);

/* One x among some knots, in either form, for interpolating several sets of ys there. */
typedef struct aj_knot_stencil {
    const aj_operand *xs;
    bool is_looked_up;
    aj_location location;
    const aj_value *weights;
} aj_knot_stencil;

aj_knot_stencil aj_stencil_at(aj_call *call, aj_value x, const aj_operand *xs,
                              bool ys_can_enter_rows);
aj_value aj_apply_stencil(aj_call *call, const aj_knot_stencil *stencil, const aj_operand *ys);

/* The op `interp`, for arrays whose lengths and order the caller has checked. */
aj_value aj_interpolate(aj_call *call, aj_value x, const aj_operand *xs, const aj_operand *ys);

/* ---- For an op of x, xs and ys ---- */

enum { AJ_TRIED_KNOTS = 4 };

#define AJ_POINT_PARAMETERS                                                                        \
    AJ_WITHIN("x", -3, 3), {"xs", AJ_ARRAY, 0.1, 2, AJ_TRIED_KNOTS}, {                             \
        "ys", AJ_ARRAY, 0, 0, AJ_TRIED_KNOTS                                                       \
    }

/* Its `into_domain`. */
void aj_place_knots(double *numbers, size_t count, void *data);
/* Requires that the xs increase. False if the lengths are refused. */
bool aj_need_points(aj_call *call);

extern const aj_op aj_interp_op;

#endif
