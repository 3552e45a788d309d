/* Recording one group's arc on the second tape.
 *
 * For independent normal vectors z and w, each point z cos a + w sin a is standard normal too, and
 * its velocity is a standard normal vector that is independent of it. So by Rice's formula, the
 * term that pathwise Greeks miss is the mean over arcs of
 *
 *     sqrt(pi / 2) / length * the sum, over crossings of g = 0, of J (dg/dinput) / |grad g|
 *
 * with the gradient by the draws. All of it is straight-line code: a choice is a `pick`. */
#ifndef AJ_RISK_JUMPS_ARC_H
#define AJ_RISK_JUMPS_ARC_H

#include "risk/jumps/slice.h"

#include <adjoin/standard.h>

/* What all the groups share. Failures stick to the tape. */
typedef struct aj_arcs {
    aj_tape *tape;
    const aj_slice *slice;
    aj_id *names;      /* by node of the survey's program: its latest value on the tape */
    aj_id (*draws)[3]; /* by draw: z, w, and the draw as it is where it stays fixed; or AJ_NONE */
    aj_value *flags;   /* likewise by node, for crossing.c; each is the number 0 between uses */
    aj_ids uniforms;   /* for the random choices, of which each group takes the first few */
    size_t uniforms_taken;
    aj_arena scratch; /* for one group */
} aj_arcs;

/* A place on the arc, with the value there of each condition and each part. */
typedef struct aj_arc_point {
    aj_value cos, sin;
    aj_value *conditions, *parts;
} aj_arc_point;

/* A short stretch of the arc, and one over the chance of choosing it, times Rice's constant. */
typedef struct aj_bracket {
    aj_arc_point near, far;
    aj_value weight;
} aj_bracket;

/* ---- arc.c ---- */

/* `a` where `condition > 0`, else `b`, even where it is NaN. */
aj_value aj_pick(aj_value condition, aj_value a, aj_value b);
#define aj_pick(c, a, b) aj_pick(AJ_VALUE(c), AJ_VALUE(a), AJ_VALUE(b))

/* Room for values until the group is done. Without memory the tape fails, and this gives NULL. */
aj_value *aj_arc_values(aj_arcs *arcs, size_t count);
aj_value aj_arc_uniform(aj_arcs *arcs);
/* Records a node of the survey's program, from the latest values of its operands. */
void aj_arc_copy(aj_arcs *arcs, aj_id id);
/* Records the nodes of the slice that do not move. */
void aj_arc_begin(aj_arcs *arcs);
/* z cos + w sin, for each moving draw. */
aj_value *aj_arc_normals(aj_arcs *arcs, aj_value cos, aj_value sin);
/* Fills the point's conditions and parts. `normals` may be NULL, for those of its angle. Unless
 * `forced` is NULL, each hard select goes by that value in place of its condition's. */
void aj_arc_evaluate(aj_arcs *arcs, aj_arc_point *point, const aj_value *normals,
                     const aj_value *forced);

/* ---- bracket.c ---- */

/* How many times the slice is recorded for one arc, at most. */
size_t aj_arc_evaluations(const aj_slice *slice);
aj_bracket aj_narrow_arc(aj_arcs *arcs);

/* ---- crossing.c ---- */

/* Adds to `sums`, by output, each part's term. */
void aj_add_crossing(aj_arcs *arcs, const aj_bracket *bracket, aj_value *sums);

#endif
